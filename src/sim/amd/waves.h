/* SPDX-License-Identifier: MIT */

/* Where and when the waves of a draw or dispatch run in one shader engine.
 *
 * They are dealt out to the WGPs as the counters have it, and there to the SIMDs and slots in turn.
 * They start at a steady rate, and each ends just before its slot is needed again.
 */

#ifndef SIM_AMD_WAVES_H
#define SIM_AMD_WAVES_H

#include <stdbool.h>
#include <stdint.h>

#include "sim/amd/model.h"
#include "sim/amd/tokens.h"

#define SIM_WAVES_MAX_WGPS (SIM_AMD_MAX_SAS * 8)

struct sim_waves {
   uint64_t count, num_started, num_ended;

   /* Private. */
   struct sim_wave_place wgps[SIM_WAVES_MAX_WGPS];
   unsigned num_wgps, units_per_wgp, slots_per_simd;
   uint64_t num_resident;
   uint32_t span_clk;
};

struct sim_wave_change {
   bool is_start;
   uint32_t clk; /* from the beginning of the work */
   struct sim_wave_place place;
};

void
sim_waves_init(struct sim_waves *waves, const struct sim_amd_chip *chip, unsigned se,
               const struct sim_amd_work *work);

/* The starts and ends in order of time. Returns false after the last. */
bool
sim_waves_next(struct sim_waves *waves, struct sim_wave_change *change);

#endif
