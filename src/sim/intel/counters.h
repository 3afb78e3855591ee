/* SPDX-License-Identifier: MIT */

/* What the counters make of a stretch of the render engine's time. */

#ifndef SIM_INTEL_COUNTERS_H
#define SIM_INTEL_COUNTERS_H

#include <stdint.h>

struct sim_oa_config;

/* The first 64 are the A counters, or the PEC counters from Xe2 on. */
enum {
   SIM_COUNTER_B = 64,
   SIM_COUNTER_C = SIM_COUNTER_B + 8,
   SIM_COUNTER_PERFCNT = SIM_COUNTER_C + 8,
   SIM_COUNTER_CLOCK = SIM_COUNTER_PERFCNT + 2,
   SIM_NUM_COUNTERS,
};

/* They have 64 bits here, and are cut when they are read. */
struct sim_counters {
   uint64_t values[SIM_NUM_COUNTERS];
};

struct sim_activity {
   uint64_t clocks;
   uint64_t busy_clocks;
   uint64_t vs_threads, ps_threads, cs_threads;
   uint64_t cs_groups;
   uint64_t vertices, triangles, pixels;
};

/* As they are at power-on. */
void
sim_counters_init(struct sim_counters *counters);

void
sim_counters_measure(const struct sim_oa_config *config, const struct sim_activity *activity,
                     struct sim_counters *counts);

#endif
