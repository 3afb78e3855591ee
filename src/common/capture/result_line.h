/* SPDX-License-Identifier: MIT */

/* The times of some queries wrap within minutes, and a capture's must not. This puts them, and the
 * clocks that go with them, on one line of time as they are written.
 */

#ifndef GP_RESULT_LINE_H
#define GP_RESULT_LINE_H

#include <gpuprof/monitor.h>

#include "common/result.h"

/* It starts as all zeroes. */
struct gp_result_line {
   /* The bits of the results' times; 0 until one comes that wraps. */
   uint64_t mask;
   /* Of the last result or clocks. */
   uint64_t latest_ticks;
   /* The last clocks as given, if cpu_ns is set, and on the line. */
   struct gpuprof_clocks clocks;
   uint64_t clock_ticks;
};

/* When the result began. It must have ended within half a wrap of what was placed last. */
uint64_t
gp_result_line_place_result(struct gp_result_line *line, const struct gp_totals *totals);

uint64_t
gp_result_line_place_clocks(struct gp_result_line *line, const struct gpuprof_clocks *clocks,
                            const struct gpuprof_plan *plan);

#endif
