/* SPDX-License-Identifier: MIT */

#include "common/capture/samples.h"

#include "common/chip.h"
#include "common/plan.h"

#define MAX_UNSAMPLED_SHARE 0.05

static uint64_t
get_timestamp(const struct gp_samples *samples, const struct gp_layout *layout, uint32_t index)
{
   return gp_layout_read_timestamp(layout, samples->bytes + (size_t)index * layout->sample_size_B);
}

/* Not every GPU documents which clock stamps its samples. Stamps outside the job cannot be of the
 * clock whose rate is known, and rates computed from them would be wrong by any factor.
 */
static struct gp_spread
choose_spread(const struct gp_segment *segment, const struct gpuprof_plan *plan,
              const struct gp_samples spans[2])
{
   const struct gpuprof_chip_info *chip = &plan->chip->info;
   const struct gp_samples *oldest = &spans[!spans[0].count], *newest = &spans[!!spans[1].count];
   struct gp_spread spread = {segment->begin_ticks, segment->end_ticks,
                              spans[0].count + spans[1].count};

   if (!spread.num_samples || spread.end_ticks < spread.begin_ticks ||
       (get_timestamp(oldest, &plan->layout, 0) >= spread.begin_ticks &&
        get_timestamp(newest, &plan->layout, newest->count - 1) <= spread.end_ticks))
      return (struct gp_spread){0};

   /* What is left of a wrapped job is its end, whose length only the nominal clock can give. */
   if ((segment->flags & GPUPROF_FLAG_WRAPPED) && chip->shader_clock_hz) {
      const double ticks = (double)spread.num_samples * plan->layout.interval_clocks *
                           (double)chip->timestamp_hz / (double)chip->shader_clock_hz;
      if (ticks < (double)(spread.end_ticks - spread.begin_ticks))
         spread.begin_ticks = spread.end_ticks - (uint64_t)ticks;
   }
   return spread;
}

void
gp_segment_get_samples(const struct gp_segment *segment, const struct gpuprof_plan *plan,
                       struct gp_samples spans[2])
{
   struct gp_samples next = {
      .previous_ticks = segment->flags & GPUPROF_FLAG_WRAPPED ? 0 : segment->begin_ticks,
      .flags = segment->flags,
   };

   for (uint32_t i = 0; i < ARRAY_SIZE(segment->spans); i++) {
      next.bytes = segment->spans[i].samples;
      next.count = segment->spans[i].num_samples;
      spans[i] = next;
      gp_samples_skip(&next, &plan->layout, next.count);
   }
   spans[0].spread = spans[1].spread = choose_spread(segment, plan, spans);
}

void
gp_samples_skip(struct gp_samples *samples, const struct gp_layout *layout, uint32_t count)
{
   if (!count)
      return;

   samples->previous_ticks = get_timestamp(samples, layout, count - 1);
   samples->bytes += (size_t)count * layout->sample_size_B;
   samples->first_sample += count;
   samples->count -= count;
}

void
gp_coverage_add(struct gp_coverage *coverage, const struct gp_samples *samples,
                const struct gp_layout *layout, uint64_t end_ticks)
{
   /* A wrapped job has its own flag, and spread samples have no times of their own. */
   if ((samples->flags & GPUPROF_FLAG_WRAPPED) || samples->spread.num_samples ||
       gp_ticks_between(samples->previous_ticks, end_ticks) == GP_UNKNOWN_TICKS)
      return;

   if (samples->first_sample == 0) {
      coverage->job_ticks += end_ticks - samples->previous_ticks;
      coverage->unsampled_ticks += end_ticks - samples->previous_ticks;
   }
   if (samples->count) {
      coverage->unsampled_ticks -=
         get_timestamp(samples, layout, samples->count - 1) - samples->previous_ticks;
   }
}

void
gp_coverage_report(const struct gp_coverage *coverage, struct gpuprof_capture_info *info)
{
   if (coverage->unsampled_ticks > 0)
      info->unsampled_share = coverage->unsampled_ticks / coverage->job_ticks;
   if (info->unsampled_share > MAX_UNSAMPLED_SHARE)
      info->flags |= GPUPROF_FLAG_LOST;
}

/* When so many of the job's samples had been taken. */
static uint64_t
get_spread_ticks(const struct gp_spread *spread, uint64_t count)
{
   const uint64_t length_ticks = spread->end_ticks - spread->begin_ticks;

   return spread->begin_ticks + length_ticks / spread->num_samples * count +
          length_ticks % spread->num_samples * count / spread->num_samples;
}

void
gp_samples_decode(const struct gp_samples *samples, const struct gp_layout *layout,
                  struct gp_rows *rows)
{
   const struct gp_spread *spread = samples->spread.num_samples ? &samples->spread : NULL;
   const uint64_t first = samples->first_sample;
   uint64_t previous_ticks = spread ? get_spread_ticks(spread, first) : samples->previous_ticks;

   rows->num_rows = MIN2(samples->count, GP_BATCH_ROWS);

   for (uint32_t row = 0; row < rows->num_rows; row++) {
      const uint8_t *sample = samples->bytes + (size_t)row * layout->sample_size_B;

      rows->ticks[row] =
         spread ? get_spread_ticks(spread, first + row + 1) : get_timestamp(samples, layout, row);
      rows->duration_ticks[row] = gp_ticks_between(previous_ticks, rows->ticks[row]);
      rows->flags[row] = samples->flags;
      previous_ticks = rows->ticks[row];

      for (uint32_t i = 0; i < layout->num_signals; i++)
         rows->signals[i][row] = gp_signal_read(&layout->signals[i], sample);
   }
}
