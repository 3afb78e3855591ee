/* SPDX-License-Identifier: MIT */

#ifndef AC_SQTT_H
#define AC_SQTT_H

/* Thread trace.
 *
 * Each shader engine writes tokens to a buffer of its own: the start and end of all its waves, the
 * register writes that it sees, and the instructions of one unit, which is a CU on gfx9 and one
 * SIMD of a WGP after it. A full buffer takes no more tokens.
 */

#include <gpuprof/plan.h>

#include "amd/sqtt/ac_sqtt_generation.h"

struct ac_sqtt_engine {
   uint32_t se;
   uint32_t sa;
   uint32_t unit;
};

struct ac_sqtt {
   const struct ac_chip *chip;
   const struct ac_sqtt_generation *generation;
   bool no_instructions;
   uint32_t simd;

   uint32_t num_engines;
   struct ac_sqtt_engine engines[GPUPROF_AMD_MAX_SE];
};

/* Logs and returns -ERANGE for an engine, unit or SIMD that the chip does not have. */
int
ac_init_sqtt(const struct ac_chip *chip, const struct gpuprof_trace_desc *desc,
             struct ac_sqtt *sqtt);

void
ac_sqtt_print(const struct ac_sqtt *sqtt, FILE *file);

#endif
