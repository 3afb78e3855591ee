/* SPDX-License-Identifier: MIT */

/* One capture's part of the page's data. A table has columns, rows, and a total of the rows before
 * any were left out. A series has times, as pairs of a gap and a length from its start on, and
 * charts, whose values are numbers, null or [min, mean, max].
 */

#ifndef TOOLS_HTML_REPORT_H
#define TOOLS_HTML_REPORT_H

#include "tools/html/data.h"
#include "tools/views/shader_clock.h"
#include "tools/views/view.h"

/* The most that each part takes of a report's size, in percent. */
enum share {
   SHARE_SUMMARY = 3,
   SHARE_TOTALS = 3,
   SHARE_SAMPLES = 36,
   SHARE_OCCUPANCY = 10,
   SHARE_RANGES = 22,
   /* There may be two. */
   SHARE_HEAT_MAP = 3,
   SHARE_USES = 1,
   SHARE_INSTRUCTIONS = 15,
   SHARE_LINES = 3,
   SHARE_KERNELS = 1,
};

struct report {
   const struct view_input *input;
   const struct gpuprof_capture_info *info;
   size_t budget_B;

   struct json_object *object;
   /* Arrays of the object. */
   struct json_object *series;
   struct json_object *heat_maps;

   struct shader_clock shader_clock;
};

static inline size_t
get_budget_B(const struct report *report, enum share share)
{
   return report->budget_B / 100 * share;
}

/* Returns as a view does. *out is NULL if the capture gives nothing to show. */
int
describe_capture(const struct view_input *input, size_t budget_B, struct json_object **out);

/* Each adds a part, and returns as a view does. Waves need the ranges before them. */
typedef int
report_func(struct report *report);

report_func report_add_findings, report_add_samples, report_add_instances, report_add_ranges;
report_func report_add_waves, report_add_pc_samples;

#endif
