/* SPDX-License-Identifier: MIT */

/* The survey of a trace: where in each job a filter's window and chosen ranges lie. */

#include <math.h>

#include "common/capture/filter.h"
#include "common/capture/ranges_private.h"
#include "common/log.h"

int
gp_filter_add_part(const struct gpuprof_capture *capture, const struct gp_part *part)
{
   return gp_array_append_large(&capture->filter->parts, part, sizeof(*part))
             ? gp_fail_no_memory(&capture->log)
             : 0;
}

/* Join the job's parts that overlap. They came as their ranges ended, and so by their begin, since
 * none lies inside another. Returns how many are left.
 */
static size_t
merge_parts(struct gp_filter *filter)
{
   const size_t count = gp_array_count(&filter->parts, struct gp_part) - filter->first_job_part;
   if (!count)
      return 0;

   struct gp_part *parts = gp_array_at(&filter->parts, struct gp_part, filter->first_job_part);
   struct gp_part *last = parts;

   for (size_t i = 1; i < count; i++) {
      if (parts[i].begin > last->end) {
         *++last = parts[i];
         continue;
      }
      last->end = MAX2(last->end, parts[i].end);
      last->num_waves += parts[i].num_waves;
      last->shared_ticks += parts[i].shared_ticks;
      last->flags |= parts[i].flags;
   }

   const size_t num_left = last + 1 - parts;
   filter->parts.size_B = (filter->first_job_part + num_left) * sizeof(*parts);
   return num_left;
}

static int
add_run(const struct gp_ranges *ranges, const struct gp_part *part)
{
   struct gp_filter *filter = ranges->capture->filter;
   const struct gp_job_clock *clock = &ranges->clock;
   const double begin = gp_job_clock_get_ticks(clock, part->begin);
   const double end = gp_job_clock_get_ticks(clock, part->end);
   const double base = (double)filter->num_earlier_samples;
   const struct gp_sample_run run = {base + gp_job_clock_count_samples(clock, begin),
                                     base + gp_job_clock_count_samples(clock, end)};
   struct gp_range_row row = {.range.begin_ns = NAN};

   gp_ranges_add_time(ranges, &row, begin, end);
   if (gp_filter_overlaps(filter, row.range.begin_ns, row.range.end_ns)) {
      filter->ticks += row.ticks;
      filter->unsampled_ticks += row.unsampled_ticks;
      filter->shared_ticks += part->shared_ticks;
      filter->part_flags |= part->flags | row.range.flags;
   }
   return run.end > run.begin ? gp_array_append_large(&filter->runs, &run, sizeof(run)) : 0;
}

static double
get_time_ns(const struct gp_ranges *ranges, uint64_t time)
{
   return gp_ranges_get_time_ns(ranges, gp_job_clock_get_ticks(&ranges->clock, time));
}

/* The job's first clock after a time, or UINT64_MAX if it has ended by then. */
static uint64_t
find_clock_after(const struct gp_ranges *ranges, uint64_t time_ns)
{
   uint64_t low = 0, high = ranges->trace.end;

   if (!(get_time_ns(ranges, high) > (double)time_ns))
      return UINT64_MAX;

   while (low < high) {
      const uint64_t middle = low + (high - low) / 2;

      if (get_time_ns(ranges, middle) > (double)time_ns)
         high = middle;
      else
         low = middle + 1;
   }
   return low;
}

static int
add_pieces(const struct gp_ranges *ranges, size_t num_parts)
{
   struct gp_filter *filter = ranges->capture->filter;
   struct gp_piece_filter piece = {
      .from = filter->from_ns ? find_clock_after(ranges, filter->from_ns) : 0,
      .to = find_clock_after(ranges, filter->to_ns),
      .first_part = filter->first_job_part,
      .num_parts = num_parts,
   };

   piece.passes = piece.from < piece.to && (num_parts || !filter->num_patterns);
   gp_array_foreach(&ranges->trace.offsets, const uint64_t, offset) {
      piece.offset = *offset;
      if (gp_array_append_large(&filter->pieces, &piece, sizeof(piece)))
         return -ENOMEM;
   }
   return 0;
}

/* Only the claims that change whether a stage's waves pass are kept. */
static int
add_claims(const struct gp_ranges *ranges)
{
   const struct gp_mark *marks = ranges->trace.marks.data;
   struct gp_claim last = {0};

   gp_array_foreach(&ranges->trace.claims, struct gp_claim, claim) {
      const bool was_chosen =
         last.is_chosen && last.piece == claim->piece && last.stage == claim->stage;

      claim->is_chosen = claim->mark && marks[claim->mark - 1].is_chosen;
      last = *claim;
      if (last.is_chosen != was_chosen &&
          gp_array_append_large(&ranges->capture->filter->claims, &last, sizeof(last)))
         return -ENOMEM;
   }
   return 0;
}

static uint32_t
get_total_flags(const struct gp_filter *filter)
{
   const double limit_ticks = GP_TOLERANCE * filter->ticks;

   return filter->part_flags | (filter->unsampled_ticks > limit_ticks ? GPUPROF_FLAG_LOST : 0) |
          (filter->shared_ticks > limit_ticks ? GPUPROF_FLAG_ESTIMATED : 0);
}

int
gp_filter_end_job(const struct gp_ranges *ranges)
{
   const struct gpuprof_capture *capture = ranges->capture;
   struct gp_filter *filter = capture->filter;
   const double end_ns = get_time_ns(ranges, ranges->trace.end);

   if (isnan(end_ns) && gp_filter_has_window(filter))
      return gp_filter_fail_untimed(capture, "its trace has clocks, but not their rate");
   filter->end_ns = fmax(filter->end_ns, end_ns);

   const size_t num_parts = merge_parts(filter);
   int result = add_pieces(ranges, num_parts);
   if (!result)
      result = add_claims(ranges);

   filter->num_earlier_samples += ranges->clock.num_stray_samples;
   for (size_t i = 0; !result && i < num_parts; i++)
      result =
         add_run(ranges, gp_array_at(&filter->parts, struct gp_part, filter->first_job_part++));
   filter->num_earlier_samples += gp_array_count(&ranges->clock.samples, struct gp_sample_time);
   filter->flags = get_total_flags(filter);
   return result ? gp_fail_no_memory(&capture->log) : 0;
}
