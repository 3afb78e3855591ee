/* SPDX-License-Identifier: MIT */

/* Goes through a capture's rows one at a time, for all that need not be quick about a batch. */

#ifndef TOOLS_VIEWS_CURSOR_H
#define TOOLS_VIEWS_CURSOR_H

#include "tools/views/view.h"

struct cursor {
   struct gpuprof_reader *reader;
   uint32_t num_counters;

   /* The row at hand. Its range is NULL if it has none. */
   const struct gpuprof_batch *batch;
   uint32_t row;
   const struct gpuprof_range *range;

   bool has_failed;
};

/* Returns a status. Unless that is a failure, cursor_close() must follow. */
int
cursor_open(struct cursor *cursor, const struct view_input *input, enum gpuprof_rows rows);

/* False after the last row, and at an error. */
bool
cursor_next(struct cursor *cursor);

/* Those of the row's counters. */
uint32_t
cursor_get_flags(const struct cursor *cursor);

/* Returns a status, and sets *is_damaged if a trace was damaged in the rows so far. */
int
cursor_close(struct cursor *cursor, bool *is_damaged);

#endif
