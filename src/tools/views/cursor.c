/* SPDX-License-Identifier: MIT */

#include "tools/views/cursor.h"

#include <gpuprof/trace.h>

#include "tools/message.h"

int
cursor_open(struct cursor *cursor, const struct view_input *input, enum gpuprof_rows rows)
{
   struct view_input part = *input;

   part.reading.rows = rows;
   *cursor = (struct cursor){0};
   return open_reader(&part, &cursor->reader, &cursor->num_counters);
}

bool
cursor_next(struct cursor *cursor)
{
   for (cursor->row++; !cursor->batch || cursor->row >= cursor->batch->num_rows; cursor->row = 0) {
      cursor->has_failed = gpuprof_reader_next(cursor->reader, &cursor->batch);
      if (cursor->has_failed || !cursor->batch)
         return false;
   }
   cursor->range = cursor->batch->ranges ? cursor->batch->ranges[cursor->row] : NULL;
   return true;
}

uint32_t
cursor_get_flags(const struct cursor *cursor)
{
   uint32_t flags = 0;

   for (uint32_t i = 0; i < cursor->num_counters; i++)
      flags |= cursor->batch->columns[i].flags[cursor->row];
   return flags;
}

int
cursor_close(struct cursor *cursor, bool *is_damaged)
{
   struct gpuprof_trace_totals totals = {sizeof(totals)};

   gpuprof_reader_get_trace_totals(cursor->reader, &totals);
   *is_damaged |= totals.num_damaged_pieces > 0;
   gpuprof_reader_destroy(cursor->reader);
   return cursor->has_failed ? STATUS_FAILED : STATUS_DONE;
}
