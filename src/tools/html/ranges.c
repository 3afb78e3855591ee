/* SPDX-License-Identifier: MIT */

/* Every kind of range in one table, which also places them on the time axis. The ranges view shows
 * only some kinds at a time, and has no ends.
 */

#include <inttypes.h>

#include "tools/html/report.h"
#include "tools/html/shortlist.h"
#include "tools/message.h"
#include "tools/text.h"
#include "tools/views/cursor.h"

/* More would leave room for few ranges. */
#define MAX_COUNTERS 128

static const char *const own_columns[] = {
   "index", "kind",  "name",   "flags", "begin_ns", "end_ns", "duration_ns", "clocks",
   "waves", "frame", "submit", "depth", "pipeline", "groups", NULL,
};

#define NUM_OWN_COLUMNS (ARRAY_SIZE(own_columns) - 1)

struct range_list {
   struct report *report;
   struct shortlist list;
   struct json_object *columns;
   uint32_t num_counters;
   bool is_damaged;
};

static void
add_range(struct range_list *self, const struct cursor *cursor)
{
   const struct gpuprof_range *range = cursor->range;
   char pipeline[VALUE_TEXT_B], groups[VALUE_TEXT_B];

   snprintf(pipeline, sizeof(pipeline), "0x%016" PRIx64, range->pipeline_hash);
   snprintf(groups, sizeof(groups), "%u×%u×%u", range->groups[0], range->groups[1],
            range->groups[2]);

   /* The ends of results are kept in order, and so may be later than their own. */
   const bool has_own_end = !self->report->info->has_results || isnan(range->begin_ns) ||
                            range->kind <= GPUPROF_RANGE_SUBMIT;

   struct cell cells[NUM_OWN_COLUMNS + MAX_COUNTERS] = {
      integer_cell(range->index),
      text_cell(get_range_kind_name(range->kind)),
      name_cell(range->name),
      flags_cell(range->flags | cursor_get_flags(cursor)),
      number_cell(round(range->begin_ns) + 0.0),
      cell_if(has_own_end, number_cell(round(range->end_ns))),
      number_cell(round(range->duration_ns)),
      cell_if(range->has_trace, integer_cell(range->duration_clocks)),
      cell_if(range->has_trace, integer_cell(range->num_waves)),
      cell_if(range->has_frame, integer_cell(range->frame)),
      cell_if(range->has_submit, integer_cell(range->submit)),
      integer_cell(range->depth),
      cell_if(range->has_pipeline, text_cell(pipeline)),
      cell_if(range->has_groups, text_cell(groups)),
   };
   for (uint32_t i = 0; i < self->num_counters; i++)
      cells[NUM_OWN_COLUMNS + i] = number_cell(cursor->batch->columns[i].values[cursor->row]);

   const bool has_only_clocks = range->has_trace && isnan(range->duration_ns);
   shortlist_offer(&self->list,
                   has_only_clocks ? (double)range->duration_clocks : range->duration_ns, cells,
                   NUM_OWN_COLUMNS + self->num_counters);

   shader_clock_add(&self->report->shader_clock, range);
}

static void
name_columns(struct range_list *self, const struct gpuprof_reader *reader, uint32_t num_counters)
{
   self->columns = data_names(own_columns);
   self->num_counters = MIN2(num_counters, MAX_COUNTERS);
   if (self->num_counters < num_counters) {
      say("%s: ranges have only the first %u of %u counters; choose others with -c",
          self->report->input->path, self->num_counters, num_counters);
   }

   for (uint32_t i = 0; i < self->num_counters; i++)
      data_append(self->columns, data_text(gpuprof_reader_get_counter(reader, i)->name));
}

static bool
is_wanted(const struct view_input *input, enum gpuprof_range_kind kind)
{
   static const enum gp_per choices[] = {
      [GPUPROF_RANGE_FRAME] = GP_PER_FRAME,   [GPUPROF_RANGE_SUBMIT] = GP_PER_SUBMIT,
      [GPUPROF_RANGE_LABEL] = GP_PER_LABEL,   [GPUPROF_RANGE_DRAW] = GP_PER_DRAW,
      [GPUPROF_RANGE_DISPATCH] = GP_PER_DRAW,
   };

   return !input->per || input->per == choices[kind];
}

/* Returns a status. */
static int
add_rows(struct range_list *self, enum gpuprof_rows rows)
{
   const struct view_input *input = self->report->input;
   struct cursor cursor;

   const int status = cursor_open(&cursor, input, rows);
   if (status)
      return status;

   if (!self->columns)
      name_columns(self, cursor.reader, cursor.num_counters);
   while (cursor_next(&cursor) && cursor.range) {
      if (is_wanted(input, cursor.range->kind))
         add_range(self, &cursor);
   }
   return cursor_close(&cursor, &self->is_damaged);
}

int
report_add_ranges(struct report *report)
{
   const struct gpuprof_capture_info *info = report->info;
   const bool has_marked_results = info->has_results && (info->has_labels || info->has_draws);
   const struct {
      bool exist;
      enum gpuprof_rows rows;
   } kinds[] = {
      {info->has_frames, GPUPROF_ROWS_FRAMES},
      {info->has_submits, GPUPROF_ROWS_SUBMITS},
      {info->num_trace_pieces, GPUPROF_ROWS_MARKED},
      {has_marked_results, GPUPROF_ROWS_SAMPLES},
   };
   struct range_list self = {report, {get_budget_B(report, SHARE_RANGES)}};
   int status = STATUS_DONE;

   for (size_t i = 0; !status && i < ARRAY_SIZE(kinds); i++)
      status = kinds[i].exist ? add_rows(&self, kinds[i].rows) : STATUS_DONE;

   if (self.columns) {
      struct json_object *table = shortlist_finish(&self.list, self.columns);

      data_set(table, "num_counters", data_number(self.num_counters));
      data_set(report->object, "ranges", table);
   }
   return !status && self.is_damaged ? STATUS_DAMAGED : status;
}
