/* SPDX-License-Identifier: MIT */

/* The views that have a column for each counter: samples, ranges and contexts. */

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "tools/message.h"
#include "tools/text.h"
#include "tools/view.h"

enum own_column {
   COLUMN_NONE,
   COLUMN_TIME,
   COLUMN_FLAGS,
   COLUMN_INDEX,
   COLUMN_KIND,
   COLUMN_NAME,
   COLUMN_CONTEXT,
   COLUMN_CPU_TIME,
   NUM_OWN_COLUMNS,
};

static const char *const own_names[NUM_OWN_COLUMNS] = {
   [COLUMN_TIME] = "time_ns",    [COLUMN_FLAGS] = "flags", [COLUMN_INDEX] = "index",
   [COLUMN_KIND] = "kind",       [COLUMN_NAME] = "name",   [COLUMN_CONTEXT] = "context",
   [COLUMN_CPU_TIME] = "cpu_ns",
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
      columns[count++].name = own_names[*own];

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

static void
add_row(struct table *table, const struct shape *shape, const char *kind,
        const struct gpuprof_batch *batch, uint32_t row, uint32_t num_counters, struct cell *cells)
{
   char context[VALUE_TEXT_B];
   uint32_t flags = 0, count = 0;

   for (uint32_t i = 0; i < num_counters; i++)
      flags |= batch->columns[i].flags[row];

   /* Frames and submits have numbers, but no names. */
   const struct cell own_cells[NUM_OWN_COLUMNS] = {
      [COLUMN_TIME] = optional_cell(batch->time_ns, row),
      [COLUMN_FLAGS] = flags_cell(flags),
      [COLUMN_INDEX] = optional_cell(batch->ids, row),
      [COLUMN_KIND] = text_cell(kind),
      [COLUMN_CONTEXT] = text_cell(batch->ids ? format_context(batch->ids[row], context) : ""),
      [COLUMN_CPU_TIME] = optional_cell(batch->cpu_ns, row),
   };

   for (const enum own_column *own = shape->before; *own; own++)
      cells[count++] = own_cells[*own];
   for (uint32_t i = 0; i < num_counters; i++)
      cells[count++] = number_cell(batch->columns[i].values[row]);
   for (const enum own_column *own = shape->after; *own; own++)
      cells[count++] = own_cells[*own];
   table_add_row(table, cells);
}

static int
add_rows(struct table *table, const struct shape *shape, enum gpuprof_rows rows,
         struct gpuprof_reader *reader, uint32_t num_counters)
{
   const char *kind = rows == GPUPROF_ROWS_FRAMES ? "frame" : "submit";
   struct cell *cells = must(calloc(NUM_OWN_COLUMNS + num_counters, sizeof(*cells)));
   const struct gpuprof_batch *batch;
   int result;

   while (!(result = gpuprof_reader_next(reader, &batch)) && batch && !ferror(table->file)) {
      for (uint32_t row = 0; row < batch->num_rows; row++)
         add_row(table, shape, kind, batch, row, num_counters, cells);
   }
   free(cells);
   return result ? STATUS_FAILED : STATUS_DONE;
}

/* One table, with each kind of row in turn. */
static int
show_rows(const struct view_input *input, struct table *table, const struct shape *shape,
          enum gpuprof_rows first, enum gpuprof_rows last)
{
   struct view_input part = *input;
   bool begun = false;
   int status = STATUS_DONE;

   for (part.reading.rows = first; !status && part.reading.rows <= last; part.reading.rows++) {
      struct gpuprof_reader *reader = NULL;
      uint32_t num_counters = 0;

      status = open_reader(&part, &reader, &num_counters);
      if (!status && !begun) {
         status = begin_rows(table, shape, reader, num_counters);
         begun = !status;
      }
      if (!status)
         status = add_rows(table, shape, part.reading.rows, reader, num_counters);
      gpuprof_reader_destroy(reader);
   }

   if (begun)
      table_end(table);
   return status;
}

int
view_samples(const struct view_input *input, struct table *table)
{
   static const struct shape plain = {{COLUMN_TIME, COLUMN_FLAGS}};
   static const struct shape pairs = {{COLUMN_TIME, COLUMN_FLAGS},
                                      {COLUMN_CONTEXT, COLUMN_CPU_TIME}};
   const struct gpuprof_capture_info *info = gpuprof_capture_get_info(input->capture);

   return show_rows(input, table, *info->report_format && !info->has_results ? &pairs : &plain,
                    GPUPROF_ROWS_SAMPLES, GPUPROF_ROWS_SAMPLES);
}

int
view_ranges(const struct view_input *input, struct table *table)
{
   static const struct shape shape = {{COLUMN_INDEX, COLUMN_KIND, COLUMN_NAME, COLUMN_FLAGS}};
   const struct gpuprof_capture_info *info = gpuprof_capture_get_info(input->capture);
   const bool frames = input->per != GP_PER_SUBMIT, submits = input->per != GP_PER_FRAME;

   const int status =
      show_rows(input, table, &shape, frames ? GPUPROF_ROWS_FRAMES : GPUPROF_ROWS_SUBMITS,
                submits ? GPUPROF_ROWS_SUBMITS : GPUPROF_ROWS_FRAMES);
   if (!status && !(frames && info->has_frames) && !(submits && info->has_submits)) {
      say("%s has no %s", input->path,
          !frames    ? "submits"
          : !submits ? "frames"
                     : "frames or submits; only a capture of a program knows them");
   }
   return status;
}

int
view_contexts(const struct view_input *input, struct table *table)
{
   static const struct shape shape = {{COLUMN_CONTEXT, COLUMN_FLAGS}};

   return show_rows(input, table, &shape, GPUPROF_ROWS_CONTEXTS, GPUPROF_ROWS_CONTEXTS);
}
