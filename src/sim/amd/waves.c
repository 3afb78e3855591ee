/* SPDX-License-Identifier: MIT */

#include "sim/amd/waves.h"

#include "util/macros.h"

#define SIMDS_PER_UNIT 4

/* The first wave starts this long after the work does, and the last ends as long before its end. */
#define MARGIN_CLK 8

/* More than any buffer holds, and few enough for the sums below. */
#define MAX_WAVES (UINT64_C(1) << 40)

/* max_waves_per_simd in Mesa's src/amd/common/ac_gpu_info.c. */
static const uint8_t slots_per_simd[SIM_AMD_NUM_GENERATIONS] = {
   [SIM_GFX9] = 10, [SIM_GFX10_1] = 20, [SIM_GFX10_3] = 16, [SIM_GFX11] = 16, [SIM_GFX12] = 16,
};

void
sim_waves_init(struct sim_waves *waves, const struct sim_amd_chip *chip, unsigned se,
               const struct sim_amd_work *work)
{
   *waves = (struct sim_waves){
      .count = MIN2(sim_amd_deal_to_engine(chip, se, work->waves), MAX_WAVES),
      .units_per_wgp = chip->platform->generation == SIM_GFX9 ? 2 : 1,
      .slots_per_simd = slots_per_simd[chip->platform->generation],
      .span_clk = sim_amd_get_duration_clk(work) - 2 * MARGIN_CLK,
   };

   for (unsigned wgp = 0; wgp < chip->count.wgps_per_sa; wgp++) {
      for (unsigned sa = 0; sa < chip->count.sas_per_se; sa++) {
         if (sim_amd_get_wgp_mask(chip, se, sa) >> wgp & 1)
            waves->wgps[waves->num_wgps++] =
               (struct sim_wave_place){.sa = sa, .unit = wgp * waves->units_per_wgp};
      }
   }

   unsigned slots = waves->num_wgps * waves->units_per_wgp * SIMDS_PER_UNIT * waves->slots_per_simd;
   waves->num_resident = MIN2(waves->count, slots);
}

static struct sim_wave_place
get_place(const struct sim_waves *waves, uint64_t wave)
{
   unsigned turn = wave % waves->num_resident;
   struct sim_wave_place place = waves->wgps[turn % waves->num_wgps];

   turn /= waves->num_wgps;
   place.unit += turn % waves->units_per_wgp;
   turn /= waves->units_per_wgp;
   place.simd = turn % SIMDS_PER_UNIT;
   place.slot = turn / SIMDS_PER_UNIT;
   return place;
}

/* Time passes in beats: starts fall on the even ones and ends on the odd ones. */
bool
sim_waves_next(struct sim_waves *waves, struct sim_wave_change *change)
{
   if (waves->num_ended == waves->count)
      return false;

   bool is_start = waves->num_started < MIN2(waves->count, waves->num_ended + waves->num_resident);
   uint64_t wave = is_start ? waves->num_started++ : waves->num_ended++;
   uint64_t life = 2 * waves->num_resident - 1;
   uint64_t beat = 2 * wave + (is_start ? 0 : life), last_beat = 2 * (waves->count - 1) + life;

   *change = (struct sim_wave_change){
      .is_start = is_start,
      .clk = MARGIN_CLK + beat * waves->span_clk / last_beat,
      .place = get_place(waves, wave),
   };
   return true;
}
