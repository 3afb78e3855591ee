/* SPDX-License-Identifier: MIT */

/* The instructions of a gfx9 kernel, and which of them each sample falls on. */

#ifndef SIM_KFD_CODE_H
#define SIM_KFD_CODE_H

#include <stdint.h>

#include "util/array.h"

/* To SIM_KFD_OTHER, the types of a stochastic record: parser/gfx9.hpp of rocprofiler-sdk's
 * pc_sampling.
 */
enum sim_kfd_type {
   SIM_KFD_VALU,
   SIM_KFD_MATRIX,
   SIM_KFD_SCALAR,
   SIM_KFD_TEX,
   SIM_KFD_LDS,
   SIM_KFD_FLAT,
   SIM_KFD_EXPORT,
   SIM_KFD_MESSAGE,
   SIM_KFD_BARRIER,
   SIM_KFD_BRANCH_NOT_TAKEN,
   SIM_KFD_BRANCH_TAKEN,
   SIM_KFD_JUMP,
   SIM_KFD_OTHER,
   SIM_KFD_WAITCNT,
};

struct sim_kfd_instruction {
   uint32_t offset_B; /* from the kernel's entry */
   enum sim_kfd_type type;
};

struct sim_kfd_code {
   struct gp_array instructions;
   uint32_t loop_first, loop_count; /* the instructions of the shortest loop; 0 if there is none */
};

/* Returns 0, or a negative errno after reporting a fault. Finish the array in either case. */
int
sim_kfd_read_code(uint64_t entry, struct sim_kfd_code *code);

/* The instruction of a sample, counted from 0, and how many samples it has had before. */
const struct sim_kfd_instruction *
sim_kfd_place_sample(const struct sim_kfd_code *code, uint64_t sample, uint64_t *visits);

#endif
