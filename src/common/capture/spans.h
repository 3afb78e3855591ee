/* SPDX-License-Identifier: MIT */

/* Gives a capture's spans on its timeline, fitted to the context switches around them. */

#ifndef GP_SPANS_H
#define GP_SPANS_H

#include "common/capture/timeline.h"

/* The time from one context switch to the next. An edge that is no switch is 0 or UINT64_MAX. */
struct gp_stint {
   uint64_t begin_ticks;
   uint64_t end_ticks;
   uint32_t context;
};

struct gp_spans {
   const struct gpuprof_capture *capture;

   /* The span that comes next, and the latest end of those before it. */
   struct gp_cursor span_cursor;
   struct gp_anchor anchor;
   struct gp_span next;
   bool has_next;
   uint64_t previous_end_ticks;

   struct gp_cursor report_cursor;
   struct gp_timeline timeline;
   struct gp_stint stint;
   uint32_t next_context;
};

void
gp_spans_init(struct gp_spans *spans, const struct gpuprof_capture *capture);

/* Returns 1 with the next span in the order of the file, 0 after the last, or a negative errno. */
int
gp_spans_next(struct gp_spans *spans, struct gp_span *span);

void
gp_spans_finish(struct gp_spans *spans);

#endif
