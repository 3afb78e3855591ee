/* SPDX-License-Identifier: MIT */

#include "common/capture/spans.h"

void
gp_spans_init(struct gp_spans *spans, const struct gpuprof_capture *capture)
{
   *spans = (struct gp_spans){.capture = capture};
   gp_timeline_init(&spans->timeline, capture, false);

   spans->anchor = spans->timeline.anchor;
   if (!capture->has_clocks)
      spans->anchor.ticks = capture->first_ticks;
}

void
gp_spans_finish(struct gp_spans *spans)
{
   gp_array_finish(&spans->span_cursor.buffer);
   gp_array_finish(&spans->report_cursor.buffer);
}

static int
find_next(struct gp_spans *spans)
{
   const struct gpuprof_capture *capture = spans->capture;
   struct gp_entry entry;

   while (!spans->has_next) {
      const int result = capture->format->next_entry(capture, &spans->span_cursor,
                                                     GP_ENTRY_CLOCKS | GP_ENTRY_SPAN, &entry);
      if (result || entry.kind == GP_ENTRY_END)
         return result;
      if (entry.kind == GP_ENTRY_CLOCKS) {
         gp_anchor_advance(&spans->anchor, &entry.clocks, capture->timestamp_hz);
         continue;
      }

      /* Without clocks, each span is placed by the one before it. */
      const struct gp_span *span = &entry.span;
      const uint64_t end_ticks = gp_anchor_place_span(&spans->anchor, span->end_ticks);
      if (!capture->has_clocks)
         spans->anchor.ticks = end_ticks;

      uint64_t length_ticks = span->end_ticks - span->begin_ticks;
      if (span->end_ticks < span->begin_ticks)
         length_ticks &= UINT32_MAX;
      spans->next =
         (struct gp_span){span->job, end_ticks - MIN2(length_ticks, end_ticks), end_ticks};
      spans->has_next = true;
   }
   return 0;
}

/* Move to the first stint that ends after the tick. */
static int
find_stint(struct gp_spans *spans, uint64_t ticks)
{
   struct gp_stint *stint = &spans->stint;
   struct gp_pair pair;

   while (stint->end_ticks <= ticks && stint->end_ticks != UINT64_MAX) {
      *stint = (struct gp_stint){stint->end_ticks, UINT64_MAX, spans->next_context};

      int result;
      do {
         result =
            gp_timeline_next_pair(&spans->timeline, spans->capture, &spans->report_cursor, &pair);

         /* The start of the capture is no switch. */
         if (result > 0 && pair.begin_ticks == spans->capture->first_ticks)
            stint->context = pair.context;
      } while (result > 0 && pair.context == stint->context);

      if (result <= 0)
         return result;
      stint->end_ticks = pair.begin_ticks;
      spans->next_context = pair.context;
   }
   return 0;
}

/* A job's timestamps lie a little inside the time that its context ran for it. A switch has a
 * report of its own, so an edge that moves out to one needs no estimate. It may if the switch is
 * within an interval, and no other job lies between.
 */
static int
fit(struct gp_spans *spans, struct gp_span *span)
{
   const uint64_t reach_ticks = spans->capture->layout.set.interval_ticks;
   const struct gp_stint *stint = &spans->stint;

   int result = find_stint(spans, span->begin_ticks);
   if (result)
      return result;
   if (stint->context != GPUPROF_NO_CONTEXT && stint->begin_ticks &&
       stint->begin_ticks >= spans->previous_end_ticks &&
       span->begin_ticks - stint->begin_ticks <= reach_ticks)
      span->begin_ticks = stint->begin_ticks;

   result = find_stint(spans, span->end_ticks - 1);
   if (!result && stint->context != GPUPROF_NO_CONTEXT && stint->begin_ticks < span->end_ticks &&
       (!spans->has_next || stint->end_ticks <= spans->next.begin_ticks) &&
       stint->end_ticks - span->end_ticks <= reach_ticks)
      span->end_ticks = stint->end_ticks;
   return result;
}

int
gp_spans_next(struct gp_spans *spans, struct gp_span *span)
{
   int result = find_next(spans);
   if (result || !spans->has_next)
      return result;

   *span = spans->next;
   spans->has_next = false;
   result = find_next(spans);
   if (!result && span->begin_ticks < span->end_ticks)
      result = fit(spans, span);

   spans->previous_end_ticks = MAX2(spans->previous_end_ticks, span->end_ticks);
   return result ? result : 1;
}
