/* SPDX-License-Identifier: MIT */

#include "common/capture/timeline.h"

#include "common/chip.h"
#include "util/clock.h"

/* It leaves room for what happened before the first anchor. */
#define ORIGIN_TICKS (UINT64_C(1) << 40)
/* Months. A longer step is a clock that went back. */
#define MAX_STEP_TICKS (UINT64_C(1) << 48)
/* So is a step that is short of a whole wrap by less than one in so many parts of it. */
#define BACKWARD_SHARE 16

bool
gp_anchor_advance(struct gp_anchor *anchor, const struct gpuprof_clocks *clocks, uint64_t hz)
{
   uint64_t ticks = ORIGIN_TICKS + (clocks->gpu_ticks & UINT32_MAX);

   if (anchor->ticks) {
      if (clocks->cpu_ns <= anchor->clocks.cpu_ns)
         return false;

      /* A timestamp that has 32 bits, or that has wrapped, needs the CPU's clock to count wraps. */
      uint64_t step_ticks = clocks->gpu_ticks - anchor->clocks.gpu_ticks;
      if (clocks->gpu_ticks <= UINT32_MAX || step_ticks > MAX_STEP_TICKS) {
         const double guess =
            (double)(clocks->cpu_ns - anchor->clocks.cpu_ns) * (double)hz / NS_PER_S;
         step_ticks = (uint64_t)MIN2(guess, (double)MAX_STEP_TICKS);
      }

      ticks = gp_unwrap_ticks(anchor->ticks + step_ticks, clocks->gpu_ticks, UINT32_MAX);
      if (ticks <= anchor->ticks)
         return false;
   }

   *anchor = (struct gp_anchor){*clocks, ticks};
   return true;
}

uint64_t
gp_anchor_unwrap(const struct gp_anchor *anchor, uint64_t wrapped_ticks, uint64_t mask)
{
   return anchor->ticks ? gp_unwrap_ticks(anchor->ticks, wrapped_ticks, mask)
                        : ORIGIN_TICKS + (wrapped_ticks & mask);
}

uint64_t
gp_anchor_place_span(const struct gp_anchor *anchor, uint64_t end_ticks)
{
   const uint64_t ahead_ticks = (end_ticks - anchor->clocks.gpu_ticks) & GP_CLOCKS_MASK;

   return end_ticks > UINT32_MAX && anchor->clocks.cpu_ns
             ? gp_unwrap_ticks(anchor->ticks, anchor->ticks + ahead_ticks, GP_CLOCKS_MASK)
             : gp_anchor_unwrap(anchor, end_ticks, UINT32_MAX);
}

uint64_t
gp_anchor_get_cpu_ns(const struct gp_anchor *a, const struct gp_anchor *b, uint64_t ticks,
                     uint64_t hz)
{
   const double tick_ns = b->ticks > a->ticks ? (double)(b->clocks.cpu_ns - a->clocks.cpu_ns) /
                                                   (double)(b->ticks - a->ticks)
                                              : NS_PER_S / (double)hz;
   const double distance_ns = tick_ns * (double)(MAX2(ticks, a->ticks) - MIN2(ticks, a->ticks));
   const uint64_t step_ns = distance_ns < (double)INT64_MAX ? (uint64_t)distance_ns : INT64_MAX;
   const uint64_t cpu_ns = a->clocks.cpu_ns;

   return ticks < a->ticks ? cpu_ns - MIN2(step_ns, cpu_ns)
                           : cpu_ns + MIN2(step_ns, UINT64_MAX - cpu_ns);
}

void
gp_timeline_set_clock_hz(struct gp_timeline *timeline, const struct gpuprof_capture *capture,
                         uint64_t clock_hz)
{
   const struct gp_layout *layout = &capture->layout;

   timeline->max_pair_ticks = MAX_STEP_TICKS;
   if (clock_hz && gp_layout_is_running(layout)) {
      const double wrap_s =
         (double)gp_signal_get_max(&layout->signals[layout->set.clock_signal]) / (double)clock_hz;
      timeline->max_pair_ticks =
         (uint64_t)MIN2(wrap_s * (double)capture->timestamp_hz, (double)MAX_STEP_TICKS);
   }
}

void
gp_timeline_init(struct gp_timeline *timeline, const struct gpuprof_capture *capture,
                 bool all_signals)
{
   const struct gp_layout *layout = &capture->layout;
   const struct gp_set *set = &layout->set;
   const struct gpuprof_chip *chip = capture->info.chip;

   *timeline = (struct gp_timeline){
      .num_signals =
         all_signals ? layout->num_signals : MAX2(set->time_signal, set->clock_signal) + 1,
   };
   if (!set->for_queries)
      gp_deltas_init(&timeline->deltas, layout->signals, timeline->num_signals);
   if (capture->has_clocks)
      gp_anchor_advance(&timeline->anchor, &capture->first_clocks, capture->timestamp_hz);
   gp_timeline_set_clock_hz(timeline, capture, chip ? chip->info.shader_clock_hz : 0);
}

/* Beyond this, a report is older than the one before, and would seem to have wrapped every counter.
 */
static uint64_t
get_max_forward_ticks(const struct gp_signal *time)
{
   const uint64_t max = gp_signal_get_max(time);

   return max - MIN2(max, UINT32_MAX) / BACKWARD_SHARE;
}

static inline uint32_t
read_context(const struct gp_set *set, const uint8_t *report)
{
   const uint32_t first_dword = gp_field_read((struct gp_field){0, sizeof(uint32_t)}, report);

   if (!set->context.size_B || (first_dword & set->context_valid_mask) != set->context_valid_mask)
      return GPUPROF_NO_CONTEXT;
   return gp_field_read(set->context, report);
}

static uint64_t
place_report(struct gp_timeline *timeline, const struct gp_layout *layout, const uint8_t *report)
{
   const struct gp_signal *signal = &layout->signals[layout->set.time_signal];
   const uint64_t time = gp_signal_read(signal, report);
   const uint64_t mask = MIN2(gp_signal_get_max(signal), UINT32_MAX);
   const uint64_t anchored_ticks = gp_anchor_unwrap(&timeline->anchor, time, mask);
   if (!timeline->ticks)
      return anchored_ticks;

   const uint64_t step_ticks = gp_signal_read_delta(signal, timeline->report, report);
   const bool interrupted = timeline->gap.flags || timeline->gap.starts_run;

   if (step_ticks > MAX_STEP_TICKS ||
       (!interrupted && step_ticks > get_max_forward_ticks(signal))) {
      timeline->gap = (struct gp_break){GPUPROF_FLAG_LOST, true};
      return step_ticks > MAX_STEP_TICKS ? MAX2(timeline->ticks, anchored_ticks) : timeline->ticks;
   }

   /* Only the anchor knows how often the time wrapped while there were no reports. */
   return MAX2(timeline->ticks + step_ticks, interrupted ? anchored_ticks : 0);
}

static bool
add_report(struct gp_timeline *timeline, const struct gp_layout *layout, const uint8_t *report,
           struct gp_pair *pair)
{
   pair->begin_ticks = timeline->ticks;
   pair->end_ticks = timeline->ticks = place_report(timeline, layout, report);
   pair->context = timeline->context;
   timeline->context = read_context(&layout->set, report);

   memset(pair->deltas, 0, timeline->num_signals * sizeof(pair->deltas[0]));
   timeline->deltas.add(&timeline->deltas, timeline->report, report, pair->deltas);
   memcpy(timeline->report, report, layout->sample_size_B);

   /* The counters run on while reports are lost, so a short gap is still counted in full. */
   const bool too_long = pair->end_ticks - pair->begin_ticks > timeline->max_pair_ticks;
   const bool is_pair = pair->begin_ticks && !timeline->gap.starts_run &&
                        !(too_long && (timeline->gap.flags & GPUPROF_FLAG_LOST));

   pair->flags = timeline->gap.flags | (too_long ? GPUPROF_FLAG_LOST : 0);
   timeline->gap = (struct gp_break){.flags = is_pair ? 0 : timeline->gap.flags};
   return is_pair;
}

bool
gp_timeline_add(struct gp_timeline *timeline, const struct gpuprof_capture *capture,
                const struct gp_entry *entry, struct gp_pair *pair)
{
   if (entry->kind == GP_ENTRY_CLOCKS) {
      gp_anchor_advance(&timeline->anchor, &entry->clocks, capture->timestamp_hz);
   } else if (entry->kind == GP_ENTRY_BREAK) {
      timeline->gap.flags |= entry->gap.flags & GP_FLAGS_MASK;
      timeline->gap.starts_run |= entry->gap.starts_run;
   }
   return entry->kind == GP_ENTRY_REPORT &&
          add_report(timeline, &capture->layout, entry->report, pair);
}

uint32_t
gp_timeline_sum_plain(struct gp_timeline *timeline, const struct gp_layout *layout,
                      const struct gp_reports *reports, uint64_t *sums)
{
   const struct gp_signal time = layout->signals[layout->set.time_signal];
   const uint64_t max_step_ticks = MIN2(timeline->max_pair_ticks, get_max_forward_ticks(&time));
   const uint32_t context = timeline->context;
   const uint8_t *earlier = timeline->report, *later = reports->first;
   uint32_t count = 0;

   for (; count < reports->count && timeline->context == context; count++) {
      const uint64_t step_ticks = gp_signal_read_delta(&time, earlier, later);
      if (step_ticks > max_step_ticks)
         break;

      timeline->deltas.add(&timeline->deltas, earlier, later, sums);
      timeline->ticks += step_ticks;
      timeline->context = read_context(&layout->set, later);
      earlier = later;
      later += reports->stride_B;
   }
   if (count)
      memcpy(timeline->report, earlier, layout->sample_size_B);
   return count;
}

int
gp_timeline_next_pair(struct gp_timeline *timeline, const struct gpuprof_capture *capture,
                      struct gp_cursor *cursor, struct gp_pair *pair)
{
   struct gp_entry entry;

   do {
      const int result = capture->format->next_entry(capture, cursor, GP_TIMELINE_ENTRIES, &entry);
      if (result || entry.kind == GP_ENTRY_END)
         return result;
   } while (!gp_timeline_add(timeline, capture, &entry, pair));
   return 1;
}
