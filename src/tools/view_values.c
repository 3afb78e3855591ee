/* SPDX-License-Identifier: MIT */

/* The views of counters: their totals, and their samples. */

#include <stdlib.h>
#include <string.h>

#include "tools/message.h"
#include "tools/view.h"

#define NUM_FIXED_COLUMNS 2

int
open_reader(const struct view_input *input, struct gpuprof_reader **reader, uint32_t *num_counters)
{
   const int result = gpuprof_reader_create(input->capture, &input->reading, reader);
   if (result)
      return input->reading.counters ? status_of_request(result) : STATUS_FAILED;

   *num_counters = 0;
   while (gpuprof_reader_get_counter(*reader, *num_counters))
      ++*num_counters;
   return STATUS_DONE;
}

int
view_counters(const struct view_input *input, struct table *table)
{
   static const struct column columns[] = {{"counter"}, {"value"}, {"unit"}, {"flags"}};
   const struct gpuprof_batch *totals;
   struct gpuprof_reader *reader;
   uint32_t num_counters = 0;

   int status = open_reader(input, &reader, &num_counters);
   if (status)
      return status;

   status = gpuprof_reader_get_totals(reader, &totals)
               ? STATUS_FAILED
               : table_begin(table, columns, ARRAY_SIZE(columns), false);

   for (uint32_t i = 0; !status && i < num_counters; i++) {
      const struct gpuprof_counter_info *info = gpuprof_reader_get_counter(reader, i);
      const struct cell cells[] = {
         text_cell(info->name),
         number_cell(totals->columns[i].values[0]),
         text_cell(gpuprof_unit_get_name(info->unit)),
         flags_cell(totals->columns[i].flags[0]),
      };
      table_add_row(table, cells);
   }

   if (!status)
      table_end(table);
   gpuprof_reader_destroy(reader);
   return status;
}

/* A user's counter may be named like one of the view's own columns. */
static const char *
get_column_name(const char *counter)
{
   static const char *const renamed[][2] = {
      {"time_ns", "time_ns (counter)"},
      {"flags", "flags (counter)"},
      {"file", "file (counter)"},
   };

   for (size_t i = 0; i < ARRAY_SIZE(renamed); i++) {
      if (strcmp(counter, renamed[i][0]) == 0)
         return renamed[i][1];
   }
   return counter;
}

static int
begin_samples(struct table *table, const struct gpuprof_reader *reader, uint32_t num_counters)
{
   struct column *columns = must(calloc(NUM_FIXED_COLUMNS + num_counters, sizeof(*columns)));

   columns[0].name = "time_ns";
   columns[1].name = "flags";
   for (uint32_t i = 0; i < num_counters; i++) {
      columns[NUM_FIXED_COLUMNS + i].name =
         get_column_name(gpuprof_reader_get_counter(reader, i)->name);
   }

   const int status = table_begin(table, columns, NUM_FIXED_COLUMNS + num_counters, false);
   free(columns);
   return status;
}

static void
add_samples(struct table *table, const struct gpuprof_batch *batch, uint32_t num_counters,
            struct cell *cells)
{
   for (uint32_t row = 0; row < batch->num_rows; row++) {
      uint32_t flags = 0;

      for (uint32_t i = 0; i < num_counters; i++) {
         cells[NUM_FIXED_COLUMNS + i] = number_cell(batch->columns[i].values[row]);
         flags |= batch->columns[i].flags[row];
      }
      cells[0] = batch->time_ns ? integer_cell(batch->time_ns[row]) : (struct cell){CELL_UNKNOWN};
      cells[1] = flags_cell(flags);
      table_add_row(table, cells);
   }
}

int
view_samples(const struct view_input *input, struct table *table)
{
   struct gpuprof_reader *reader;
   uint32_t num_counters = 0;

   int status = open_reader(input, &reader, &num_counters);
   if (status)
      return status;

   status = begin_samples(table, reader, num_counters);
   if (!status) {
      struct cell *cells = must(calloc(NUM_FIXED_COLUMNS + num_counters, sizeof(*cells)));
      const struct gpuprof_batch *batch;
      int result;

      while (!(result = gpuprof_reader_next(reader, &batch)) && batch && !ferror(table->file))
         add_samples(table, batch, num_counters, cells);

      status = result ? STATUS_FAILED : STATUS_DONE;
      table_end(table);
      free(cells);
   }
   gpuprof_reader_destroy(reader);
   return status;
}
