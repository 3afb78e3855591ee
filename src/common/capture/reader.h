/* SPDX-License-Identifier: MIT */

#ifndef GP_READER_H
#define GP_READER_H

#include "common/capture/tally.h"

/* How a reader gets from a format's rows to its results. */
struct gp_reader_ops {
   /* Set the reader's data, the columns of its rows, and its counters. */
   int (*init)(struct gpuprof_reader *reader, const struct gpuprof_reader_desc *desc);
   /* Also called after init has failed. */
   void (*finish)(struct gpuprof_reader *reader);
   /* Add the rows to the totals. */
   void (*accumulate)(struct gpuprof_reader *reader);
   /* Set the results for the rows, or the first result of each counter for the totals. */
   void (*evaluate)(struct gpuprof_reader *reader);
   void (*evaluate_totals)(struct gpuprof_reader *reader);
};

/* Formulas over the hardware's signals, or those signals themselves. */
extern const struct gp_reader_ops gp_signal_reader_ops;
/* Values that another tool computed. */
extern const struct gp_reader_ops gp_series_reader_ops;

struct gpuprof_reader {
   const struct gpuprof_capture *capture;
   const struct gp_reader_ops *ops;
   void *data;

   /* Of struct gpuprof_counter_info. */
   struct gp_array counters;
   uint32_t num_counters;
   struct gp_column *results;
   struct gpuprof_column *columns;

   /* For running signals; otherwise the format gives the rows. */
   struct gp_tally *tally;
   struct gp_rows rows;
   uint64_t time_ns[GP_BATCH_ROWS];
   double duration_ns[GP_BATCH_ROWS];
   struct gpuprof_batch batch;

   /* What has been read so far. */
   uint64_t num_samples;
   uint64_t previous_ticks;
   uint64_t elapsed_ticks;
   uint64_t num_timed_samples;
   uint64_t timed_ticks;
   uint16_t flags;
};

int
gp_reader_create(const struct gpuprof_capture *capture, const struct gp_reader_ops *ops,
                 const struct gpuprof_reader_desc *desc, struct gpuprof_reader **out);

/* Whether every name in a comma list is that of one of the capture's series. */
bool
gp_series_has_all(const struct gpuprof_capture *capture, const char *list);

#endif
