/* SPDX-License-Identifier: MIT */

#include "common/capture/samples.h"

#include "common/chip.h"
#include "common/plan.h"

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
                const struct gp_sample_times *times, uint64_t end_ticks)
{
   /* A wrapped job has its own flag, and spread samples have no times of their own. */
   if ((samples->flags & GPUPROF_FLAG_WRAPPED) || samples->spread.num_samples ||
       gp_ticks_between(samples->previous_ticks, end_ticks) == GP_UNKNOWN_TICKS)
      return;

   if (samples->first_sample == 0) {
      coverage->job_ticks += end_ticks - samples->previous_ticks;
      coverage->unsampled_ticks += end_ticks - samples->previous_ticks;
   }
   if (samples->count)
      coverage->unsampled_ticks -= times->last_ticks - samples->previous_ticks;
}

void
gp_coverage_report(const struct gp_coverage *coverage, struct gpuprof_capture_info *info)
{
   if (coverage->unsampled_ticks > 0)
      info->unsampled_share = coverage->unsampled_ticks / coverage->job_ticks;
   if (info->unsampled_share > GP_TOLERANCE)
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

/* When the first so many of these samples had been taken. */
static uint64_t
get_ticks_after(const struct gp_samples *samples, const struct gp_layout *layout, uint32_t count)
{
   if (samples->spread.num_samples)
      return get_spread_ticks(&samples->spread, (uint64_t)samples->first_sample + count);
   return count ? get_timestamp(samples, layout, count - 1) : samples->previous_ticks;
}

void
gp_sample_times_append(struct gp_sample_times *times, const struct gp_sample_times *later)
{
   if (!later->count)
      return;
   if (!times->count) {
      *times = *later;
      return;
   }

   uint64_t step_ticks = later->first_ticks - times->last_ticks;
   if (later->first_ticks < times->last_ticks)
      step_ticks =
         later->first_duration_ticks == GP_UNKNOWN_TICKS ? 0 : later->first_duration_ticks;

   times->count += later->count;
   times->last_ticks = later->last_ticks;
   times->elapsed_ticks =
      gp_add_saturating(times->elapsed_ticks, gp_add_saturating(step_ticks, later->elapsed_ticks));
   times->num_timed += later->num_timed;
   times->timed_ticks = gp_add_saturating(times->timed_ticks, later->timed_ticks);
}

struct gp_sample_times
gp_samples_get_times(const struct gp_samples *samples, const struct gp_layout *layout)
{
   struct gp_sample_times times = {0};
   uint64_t previous_ticks = get_ticks_after(samples, layout, 0);

   for (uint32_t i = 0; i < samples->count; i++) {
      const uint64_t ticks = get_ticks_after(samples, layout, i + 1);
      const uint64_t duration_ticks = gp_ticks_between(previous_ticks, ticks);
      const bool timed = duration_ticks != GP_UNKNOWN_TICKS;
      const struct gp_sample_times one = {
         .count = 1,
         .first_ticks = ticks,
         .first_duration_ticks = duration_ticks,
         .last_ticks = ticks,
         .num_timed = timed,
         .timed_ticks = timed ? duration_ticks : 0,
      };

      gp_sample_times_append(&times, &one);
      previous_ticks = ticks;
   }
   return times;
}

static uint16_t
read_word(const uint8_t *bytes)
{
   uint16_t word;

   memcpy(&word, bytes, sizeof(word));
   return word;
}

/* The hardware's signals are one word or two, which have loops of their own. */
static void
decode_signal(const struct gp_signal *signal, const uint8_t *sample, size_t stride_B,
              uint32_t count, uint64_t *values)
{
   const bool has_words = signal->low.size_B == sizeof(uint16_t) && !signal->shift;
   const uint8_t *low = sample + signal->low.offset_B, *high = sample + signal->high.offset_B;

   if (has_words && !signal->high.size_B) {
#pragma GCC unroll 4
      for (uint32_t i = 0; i < count; i++)
         values[i] = read_word(low + i * stride_B);
   } else if (has_words && signal->high.size_B == sizeof(uint16_t)) {
#pragma GCC unroll 4
      for (uint32_t i = 0; i < count; i++)
         values[i] = read_word(low + i * stride_B) | (uint32_t)read_word(high + i * stride_B) << 16;
   } else {
      for (uint32_t i = 0; i < count; i++)
         values[i] = gp_signal_read(signal, sample + i * stride_B);
   }
}

void
gp_samples_decode(const struct gp_samples *samples, const struct gp_layout *layout,
                  struct gp_rows *rows)
{
   uint64_t previous_ticks = get_ticks_after(samples, layout, 0);

   rows->num_rows = MIN2(samples->count, GP_BATCH_ROWS);

   for (uint32_t row = 0; row < rows->num_rows; row++) {
      rows->ticks[row] = get_ticks_after(samples, layout, row + 1);
      rows->duration_ticks[row] = gp_ticks_between(previous_ticks, rows->ticks[row]);
      rows->flags[row] = samples->flags;
      previous_ticks = rows->ticks[row];
   }
   if (rows->wants_only_times || !rows->num_rows)
      return;
   for (uint32_t i = 0; i < layout->num_signals; i++) {
      decode_signal(&layout->signals[i], samples->bytes, layout->sample_size_B, rows->num_rows,
                    rows->signals[i]);
   }
}
