/* SPDX-License-Identifier: MIT */

/* Puts reports, clocks and spans, whose timestamps all wrap, on one line of time that does not. Its
 * ticks have an arbitrary origin.
 */

#ifndef GP_TIMELINE_H
#define GP_TIMELINE_H

#include "common/capture/capture.h"
#include "common/deltas.h"

/* A monitor's clocks have at least these bits, where its reports may have 31. */
#define GP_CLOCKS_MASK ((UINT64_C(1) << 36) - 1)

/* The latest moment that is known in both clocks. All zeroes is none. */
struct gp_anchor {
   struct gpuprof_clocks clocks;
   uint64_t ticks;
};

/* Returns false, and stays, if either clock has not advanced. */
bool
gp_anchor_advance(struct gp_anchor *anchor, const struct gpuprof_clocks *clocks, uint64_t hz);

/* The moment nearest to the anchor whose low bits are these. */
uint64_t
gp_anchor_unwrap(const struct gp_anchor *anchor, uint64_t wrapped_ticks, uint64_t mask);

/* The same for the end of a span, which may be minutes old. Only its bits above 32 tell how many.
 */
uint64_t
gp_anchor_place_span(const struct gp_anchor *anchor, uint64_t end_ticks);

/* The CPU's time at any tick: on the line between two anchors, or from the first at the nominal
 * rate if they are the same.
 */
uint64_t
gp_anchor_get_cpu_ns(const struct gp_anchor *a, const struct gp_anchor *b, uint64_t ticks,
                     uint64_t hz);

/* What happened between two consecutive reports. */
struct gp_pair {
   uint64_t begin_ticks;
   uint64_t end_ticks;
   uint32_t context;
   uint32_t flags;
   uint64_t deltas[GP_MAX_TOTALS];
};

/* Turns entries into pairs. It can be copied, to go back with a cursor. */
struct gp_timeline {
   struct gp_anchor anchor;
   struct gp_break gap;
   /* How many of the layout's signals the pairs have. */
   uint32_t num_signals;
   struct gp_deltas deltas;
   /* Beyond this, the clock counter could wrap twice. */
   uint64_t max_pair_ticks;

   /* The latest report; ticks is 0 before the first. */
   uint64_t ticks;
   uint32_t context;
   uint8_t report[GP_MAX_REPORT_B];
};

#define GP_TIMELINE_ENTRIES (GP_ENTRY_REPORT | GP_ENTRY_BREAK | GP_ENTRY_CLOCKS)

/* Without all_signals, the pairs have at least the time and the clock. */
void
gp_timeline_init(struct gp_timeline *timeline, const struct gpuprof_capture *capture,
                 bool all_signals);

/* For a capture that has no chip yet to tell the rate of its clock. */
void
gp_timeline_set_clock_hz(struct gp_timeline *timeline, const struct gpuprof_capture *capture,
                         uint64_t clock_hz);

/* Take the next entry. Returns whether it completes a pair. */
bool
gp_timeline_add(struct gp_timeline *timeline, const struct gpuprof_capture *capture,
                const struct gp_entry *entry, struct gp_pair *pair);

/* Right after a pair, take reports for as long as they make plain pairs of the timeline's context,
 * and add those to the sums. Returns how many.
 */
uint32_t
gp_timeline_sum_plain(struct gp_timeline *timeline, const struct gp_layout *layout,
                      const struct gp_reports *reports, uint64_t *sums);

/* Returns 1 with the next pair, 0 after the last, or a negative errno. */
int
gp_timeline_next_pair(struct gp_timeline *timeline, const struct gpuprof_capture *capture,
                      struct gp_cursor *cursor, struct gp_pair *pair);

#endif
