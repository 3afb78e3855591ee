/* SPDX-License-Identifier: MIT */

/* The view of the counters' totals, and how every view gets a reader. */

#include "tools/message.h"
#include "tools/views/view.h"

int
open_reader(const struct view_input *input, struct gpuprof_reader **reader, uint32_t *num_counters)
{
   const int result = gpuprof_reader_create(input->capture, &input->reading, reader);
   if (result)
      return input->reading.counters || input->reading.one_context ? status_of_request(result)
                                                                   : STATUS_FAILED;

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
