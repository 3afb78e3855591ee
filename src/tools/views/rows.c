/* SPDX-License-Identifier: MIT */

/* The views that have a column for each counter: samples, ranges and contexts. */

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include <gpuprof/trace.h>

#include "tools/message.h"
#include "tools/text.h"
#include "tools/views/cursor.h"
#include "tools/views/view.h"

#define MAX_INDENT 32

enum own_column {
   COLUMN_NONE,
   COLUMN_TIME,
   COLUMN_FLAGS,
   COLUMN_INDEX,
   COLUMN_KIND,
   COLUMN_NAME,
   COLUMN_CONTEXT,
   COLUMN_CPU_TIME,
   COLUMN_DEPTH,
   COLUMN_FRAME,
   COLUMN_SUBMIT,
   COLUMN_BEGIN,
   COLUMN_DURATION,
   COLUMN_CLOCKS,
   COLUMN_WAVES,
   COLUMN_PIPELINE,
   COLUMN_GROUPS_X,
   COLUMN_GROUPS_Y,
   COLUMN_GROUPS_Z,
   NUM_OWN_COLUMNS,
};

static const char *const own_names[NUM_OWN_COLUMNS] = {
   [COLUMN_TIME] = "time_ns",      [COLUMN_FLAGS] = "flags",
   [COLUMN_INDEX] = "index",       [COLUMN_KIND] = "kind",
   [COLUMN_NAME] = "name",         [COLUMN_CONTEXT] = "context",
   [COLUMN_CPU_TIME] = "cpu_ns",   [COLUMN_DEPTH] = "depth",
   [COLUMN_FRAME] = "frame",       [COLUMN_SUBMIT] = "submit",
   [COLUMN_BEGIN] = "begin_ns",    [COLUMN_DURATION] = "duration_ns",
   [COLUMN_CLOCKS] = "clocks",     [COLUMN_WAVES] = "waves",
   [COLUMN_PIPELINE] = "pipeline", [COLUMN_GROUPS_X] = "groups_x",
   [COLUMN_GROUPS_Y] = "groups_y", [COLUMN_GROUPS_Z] = "groups_z",
};

/* A view's own columns, before and after the counters. Each list ends with COLUMN_NONE. */
struct shape {
   enum own_column before[NUM_OWN_COLUMNS];
   enum own_column after[NUM_OWN_COLUMNS];
};

/* A user's counter may be named like one of the view's own columns. The caller frees the name. */
static char *
get_column_name(const struct shape *shape, const char *counter)
{
   bool taken = strcmp(counter, "file") == 0;

   for (const enum own_column *own = shape->before; *own; own++)
      taken |= strcmp(counter, own_names[*own]) == 0;
   for (const enum own_column *own = shape->after; *own; own++)
      taken |= strcmp(counter, own_names[*own]) == 0;
   return format_string("%s%s", counter, taken ? " (counter)" : "");
}

static int
begin_rows(struct table *table, const struct shape *shape, const struct gpuprof_reader *reader,
           uint32_t num_counters)
{
   struct column *columns = must(calloc(NUM_OWN_COLUMNS + num_counters, sizeof(*columns)));
   uint32_t count = 0;

   for (const enum own_column *own = shape->before; *own; own++)
      columns[count++].name = own_names[*own];

   struct column *counters = &columns[count];
   for (uint32_t i = 0; i < num_counters; i++)
      columns[count++].name = get_column_name(shape, gpuprof_reader_get_counter(reader, i)->name);
   for (const enum own_column *own = shape->after; *own; own++)
      columns[count++] = (struct column){own_names[*own], .for_programs = *own == COLUMN_DEPTH};

   const int status = table_begin(table, columns, count, false);
   for (uint32_t i = 0; i < num_counters; i++)
      free((char *)counters[i].name);
   free(columns);
   return status;
}

static struct cell
optional_cell(const uint64_t *values, uint32_t row)
{
   return values ? integer_cell(values[row]) : (struct cell){CELL_UNKNOWN};
}

/* The texts of a row's own cells. */
struct texts {
   char context[VALUE_TEXT_B];
   char pipeline[VALUE_TEXT_B];
   char name[MAX_INDENT + GPUPROF_MAX_LABEL_B + 1];
};

static void
describe_range(const struct table *table, const struct gpuprof_range *range, struct texts *texts,
               struct cell cells[NUM_OWN_COLUMNS])
{
   /* People see the depth in the name. */
   const int indent = table->format == &text_format ? (int)MIN2(2 * range->depth, MAX_INDENT) : 0;

   snprintf(texts->name, sizeof(texts->name), "%*s%s", indent, "", range->name);
   snprintf(texts->pipeline, sizeof(texts->pipeline), "0x%016" PRIx64, range->pipeline_hash);

   cells[COLUMN_FLAGS].flags |= range->flags;
   cells[COLUMN_KIND] = text_cell(get_range_kind_name(range->kind));
   cells[COLUMN_NAME] = cell_if(*range->name, text_cell(indent ? texts->name : range->name));
   cells[COLUMN_DEPTH] = integer_cell(range->depth);
   cells[COLUMN_FRAME] = cell_if(range->has_frame, integer_cell(range->frame));
   cells[COLUMN_SUBMIT] = cell_if(range->has_submit, integer_cell(range->submit));
   /* Adding zero keeps a sign off it. */
   cells[COLUMN_BEGIN] = number_cell(round(range->begin_ns) + 0.0);
   cells[COLUMN_DURATION] = number_cell(round(range->duration_ns));
   cells[COLUMN_CLOCKS] = cell_if(range->has_trace, integer_cell(range->duration_clocks));
   cells[COLUMN_WAVES] = cell_if(range->has_trace, integer_cell(range->num_waves));
   cells[COLUMN_PIPELINE] = cell_if(range->has_pipeline, text_cell(texts->pipeline));
   for (size_t i = 0; i < ARRAY_SIZE(range->groups); i++)
      cells[COLUMN_GROUPS_X + i] = cell_if(range->has_groups, integer_cell(range->groups[i]));
}

static void
add_row(struct table *table, const struct shape *shape, const struct cursor *cursor,
        struct cell *cells)
{
   const struct gpuprof_batch *batch = cursor->batch;
   const uint32_t row = cursor->row;
   struct texts texts;
   uint32_t count = 0;

   struct cell own_cells[NUM_OWN_COLUMNS] = {
      [COLUMN_FLAGS] = flags_cell(cursor_get_flags(cursor)),
      [COLUMN_INDEX] = optional_cell(batch->ids, row),
      [COLUMN_CONTEXT] =
         text_cell(batch->ids ? format_context(batch->ids[row], texts.context) : ""),
   };
   if (cursor->range)
      describe_range(table, cursor->range, &texts, own_cells);

   for (const enum own_column *own = shape->before; *own; own++)
      cells[count++] = own_cells[*own];
   for (uint32_t i = 0; i < cursor->num_counters; i++)
      cells[count++] = number_cell(batch->columns[i].values[row]);
   for (const enum own_column *own = shape->after; *own; own++)
      cells[count++] = own_cells[*own];
   table_add_row(table, cells);
}

static void
add_rows(struct table *table, const struct shape *shape, struct cursor *cursor)
{
   struct cell *cells = must(calloc(NUM_OWN_COLUMNS + cursor->num_counters, sizeof(*cells)));

   while (!ferror_unlocked(table->file) && cursor_next(cursor))
      add_row(table, shape, cursor, cells);
   free(cells);
}

/* One table, with each kind of row in turn. */
static int
show_rows(const struct view_input *input, struct table *table, const struct shape *shape,
          enum gpuprof_rows first, enum gpuprof_rows last)
{
   bool begun = false, is_damaged = false;
   int status = STATUS_DONE;

   for (enum gpuprof_rows rows = first; !status && rows <= last; rows++) {
      struct cursor cursor;

      status = cursor_open(&cursor, input, rows);
      if (status)
         break;

      if (!begun) {
         status = begin_rows(table, shape, cursor.reader, cursor.num_counters);
         begun = !status;
      }
      if (begun)
         add_rows(table, shape, &cursor);
      if (cursor_close(&cursor, &is_damaged))
         status = STATUS_FAILED;
   }
   if (begun)
      table_end(table);
   return !status && is_damaged ? STATUS_DAMAGED : status;
}

int
view_samples(const struct view_input *input, struct table *table)
{
   static const struct shape plain = {{COLUMN_TIME, COLUMN_FLAGS}};
   static const struct shape pairs = {{COLUMN_TIME, COLUMN_FLAGS},
                                      {COLUMN_CONTEXT, COLUMN_CPU_TIME}};
   const struct gpuprof_capture_info *info = gpuprof_capture_get_info(input->capture);
   const bool has_pairs = *info->report_format && !info->has_results;
   struct gpuprof_reader *reader = NULL;
   uint32_t num_counters = 0;

   int status = open_reader(input, &reader, &num_counters);
   if (!status)
      status = begin_rows(table, has_pairs ? &pairs : &plain, reader, num_counters);
   if (!status) {
      if (add_sample_rows(table, reader, num_counters, info->num_samples, has_pairs))
         status = STATUS_FAILED;
      table_end(table);
   }
   gpuprof_reader_destroy(reader);
   return status;
}

const char *
get_range_kind_name(enum gpuprof_range_kind kind)
{
   static const char *const names[] = {
      [GPUPROF_RANGE_FRAME] = "frame",       [GPUPROF_RANGE_SUBMIT] = "submit",
      [GPUPROF_RANGE_LABEL] = "label",       [GPUPROF_RANGE_DRAW] = "draw",
      [GPUPROF_RANGE_DISPATCH] = "dispatch",
   };

   return names[kind];
}

/* The kinds of row that a choice of --per gives, and what a capture without any lacks. */
struct choice {
   enum gpuprof_rows first, last;
   const char *subject;
};

int
view_ranges(const struct view_input *input, struct table *table)
{
   static const struct choice choices[] = {
      [GP_PER_NOTHING] = {GPUPROF_ROWS_FRAMES, GPUPROF_ROWS_SUBMITS,
                          "frames or submits; only a capture of a program knows them"},
      [GP_PER_FRAME] = {GPUPROF_ROWS_FRAMES, GPUPROF_ROWS_FRAMES, "frames"},
      [GP_PER_SUBMIT] = {GPUPROF_ROWS_SUBMITS, GPUPROF_ROWS_SUBMITS, "submits"},
      [GP_PER_LABEL] = {GPUPROF_ROWS_LABELS, GPUPROF_ROWS_LABELS, "labels in its trace"},
      [GP_PER_DRAW] = {GPUPROF_ROWS_DRAWS, GPUPROF_ROWS_DRAWS,
                       "markers of draws or dispatches in its trace"},
   };
   static const struct choice marked = {
      GPUPROF_ROWS_MARKED, GPUPROF_ROWS_MARKED,
      "markers of labels, draws or dispatches in its trace; try --per submit or --view waves"};
   static const struct shape plain = {{COLUMN_INDEX, COLUMN_KIND, COLUMN_NAME, COLUMN_FLAGS}};
   static const struct shape timed = {
      {COLUMN_INDEX, COLUMN_KIND, COLUMN_NAME, COLUMN_FLAGS},
      {COLUMN_FRAME, COLUMN_BEGIN, COLUMN_DURATION},
   };
   static const struct shape traced = {
      {COLUMN_INDEX, COLUMN_KIND, COLUMN_NAME, COLUMN_FLAGS},
      {COLUMN_FRAME, COLUMN_BEGIN, COLUMN_DURATION, COLUMN_CLOCKS, COLUMN_WAVES, COLUMN_GROUPS_X,
       COLUMN_GROUPS_Y, COLUMN_GROUPS_Z, COLUMN_SUBMIT, COLUMN_DEPTH, COLUMN_PIPELINE},
   };
   static const struct shape queried = {
      {COLUMN_INDEX, COLUMN_KIND, COLUMN_NAME, COLUMN_FLAGS},
      {COLUMN_FRAME, COLUMN_SUBMIT, COLUMN_DURATION, COLUMN_GROUPS_X, COLUMN_GROUPS_Y,
       COLUMN_GROUPS_Z, COLUMN_DEPTH, COLUMN_PIPELINE},
   };
   static const struct choice results = {GPUPROF_ROWS_SAMPLES, GPUPROF_ROWS_SAMPLES};
   const struct gpuprof_capture_info *info = gpuprof_capture_get_info(input->capture);
   const bool has_marked_results = info->has_labels || info->has_draws;
   const bool lacks_times = strcmp(info->format, "mdapi") == 0;
   const struct choice *choice = input->per               ? &choices[input->per]
                                 : info->num_trace_pieces ? &marked
                                 : has_marked_results     ? &results
                                                          : &choices[GP_PER_NOTHING];
   const struct shape *shape = info->num_trace_pieces ? &traced
                               : has_marked_results   ? &queried
                               : lacks_times          ? &plain
                                                      : &timed;
   const uint64_t num_earlier_rows = table->num_rows;

   const int status = show_rows(input, table, shape, choice->first, choice->last);
   if (!status && table->num_rows == num_earlier_rows && input->filter) {
      say("%s has no such ranges with %s", input->path, input->filter);
   } else if (!status && table->num_rows == num_earlier_rows) {
      const bool needs_no_trace = input->per > GP_PER_SUBMIT && info->has_results;

      say("%s has no %s", input->path,
          needs_no_trace ? "such ranges; record with that --per" : choice->subject);
   }
   warn_of_overflow(input);
   return status;
}

int
view_contexts(const struct view_input *input, struct table *table)
{
   static const struct shape shape = {{COLUMN_CONTEXT, COLUMN_FLAGS}};

   return show_rows(input, table, &shape, GPUPROF_ROWS_CONTEXTS, GPUPROF_ROWS_CONTEXTS);
}
