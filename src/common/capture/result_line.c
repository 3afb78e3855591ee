/* SPDX-License-Identifier: MIT */

#include "common/capture/result_line.h"

#include "common/capture/timeline.h"
#include "common/chip.h"
#include "common/plan.h"
#include "util/clock.h"

uint64_t
gp_result_line_place_result(struct gp_result_line *line, const struct gp_totals *totals)
{
   if (!totals->tick_mask)
      return totals->begin_ticks;

   const uint64_t end_ticks = totals->begin_ticks + totals->duration_ticks;
   const uint64_t near_ticks = line->latest_ticks ? line->latest_ticks : end_ticks;

   line->mask = totals->tick_mask;
   const uint64_t begin_ticks = gp_unwrap_ticks(
      near_ticks - MIN2(totals->duration_ticks, near_ticks), totals->begin_ticks, line->mask);
   line->latest_ticks = begin_ticks + totals->duration_ticks;
   return begin_ticks;
}

uint64_t
gp_result_line_place_clocks(struct gp_result_line *line, const struct gpuprof_clocks *clocks,
                            const struct gpuprof_plan *plan)
{
   if (!line->mask) {
      line->clock_ticks = clocks->gpu_ticks;
   } else if (line->clocks.cpu_ns) {
      const uint64_t elapsed_s =
         (clocks->cpu_ns - MIN2(line->clocks.cpu_ns, clocks->cpu_ns)) / NS_PER_S;

      line->clock_ticks =
         gp_unwrap_ticks(line->clock_ticks + elapsed_s * plan->chip->info.timestamp_hz,
                         line->clock_ticks + clocks->gpu_ticks - line->clocks.gpu_ticks,
                         line->mask | GP_CLOCKS_MASK);
   } else {
      line->clock_ticks = gp_unwrap_ticks(line->latest_ticks, clocks->gpu_ticks, line->mask);
   }

   line->clocks = *clocks;
   line->latest_ticks = line->clock_ticks;
   return line->clock_ticks;
}
