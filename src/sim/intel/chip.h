/* SPDX-License-Identifier: MIT */

#ifndef SIM_INTEL_CHIP_H
#define SIM_INTEL_CHIP_H

#include <stdbool.h>
#include <stdint.h>

enum sim_oa_format {
   SIM_OA_A45,
   SIM_OA_A32U40,
   SIM_OA_A24U40,
   SIM_OA_PEC64,
};

struct sim_intel_chip {
   const char *name;
   bool is_xe;
   uint16_t device_id;
   uint8_t revision;
   uint16_t ip;           /* the graphics version: 750 for Haswell, 1255 for DG2 */
   uint8_t num_subslices; /* all in one slice */
   uint8_t eus_per_subslice;
   uint8_t threads_per_eu;
   uint32_t timestamp_khz;
   enum sim_oa_format format;
   uint8_t local_memory_GiB;
};

/* These return NULL if there is no such chip. A name may be in any case. */
const struct sim_intel_chip *
sim_intel_find_chip(const char *name);
const struct sim_intel_chip *
sim_intel_get_chip(unsigned index);

static inline uint32_t
sim_intel_count_eus(const struct sim_intel_chip *chip)
{
   return chip->num_subslices * chip->eus_per_subslice;
}

/* The bits by which the reports' time outruns the timestamp: i915_perf_oa_timestamp_frequency(). */
static inline unsigned
sim_intel_get_time_shift(const struct sim_intel_chip *chip)
{
   return chip->format == SIM_OA_A24U40;
}

/* As query_engine_cycles() in Linux's xe_query.c states it. */
static inline unsigned
sim_intel_get_timestamp_bits(const struct sim_intel_chip *chip)
{
   return chip->ip >= 2000 ? 64 : 36;
}

#endif
