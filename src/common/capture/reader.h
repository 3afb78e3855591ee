/* SPDX-License-Identifier: MIT */

#ifndef GP_READER_H
#define GP_READER_H

#include "common/capture/tally.h"
#include "util/clock.h"

struct gp_ranges;

/* What some samples add up to. */
struct gp_sums {
   /* The reader's num_terms values. Any share of a sample adds that share of its terms. */
   const double *terms;
   double num_samples;
   double duration_ns;
};

/* How a reader gets from a format's rows to its results. */
struct gp_reader_ops {
   /* Set the reader's data, the columns of its rows, its counters and num_terms. */
   int (*init)(struct gpuprof_reader *reader, const struct gpuprof_reader_desc *desc);
   /* Also called after init has failed. */
   void (*finish)(struct gpuprof_reader *reader);
   /* Add the rows from first up to end to the terms. */
   void (*accumulate)(const struct gpuprof_reader *reader, uint32_t first, uint32_t end,
                      double *terms);
   /* Set the results for the rows, or the first result of each counter for the sums. */
   void (*evaluate)(struct gpuprof_reader *reader);
   void (*evaluate_sums)(struct gpuprof_reader *reader, const struct gp_sums *sums);

   /* Instead of those three: fill the reader's batch with the next rows or none, or the totals. */
   int (*read_batch)(struct gpuprof_reader *reader);
   int (*read_totals)(struct gpuprof_reader *reader);
};

/* Formulas over the hardware's signals, or those signals themselves. */
extern const struct gp_reader_ops gp_signal_reader_ops;
/* The same for the results of queries. */
extern const struct gp_reader_ops gp_result_reader_ops;
/* Values that another tool computed. */
extern const struct gp_reader_ops gp_series_reader_ops;

struct gpuprof_reader {
   const struct gpuprof_capture *capture;
   /* The capture's, or NULL. */
   struct gp_filter *filter;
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

   /* The ranges of a batch of entries. Those of streams and traces have their own source,
    * which is the only one to fetch rows.
    */
   struct gpuprof_range tallied_ranges[GP_BATCH_ROWS];
   const struct gpuprof_range *batch_ranges[GP_BATCH_ROWS];
   struct gp_ranges *ranges;

   /* What has been read so far. */
   uint32_t num_terms;
   double *terms;
   uint64_t num_samples;
   uint64_t previous_ticks;
   uint64_t elapsed_ticks;
   uint64_t num_timed_samples;
   uint64_t timed_ticks;
   uint16_t flags;
   bool has_ended;

   /* Under a filter: which of the rows pass, and what stands for the terms. */
   bool passes[GP_BATCH_ROWS];
   double *filtered_sums;
   size_t next_run;
   uint64_t last_passed_ns;
};

/* Without ops, it has no counters. */
int
gp_reader_create(const struct gpuprof_capture *capture, const struct gp_reader_ops *ops,
                 const struct gpuprof_reader_desc *desc, struct gpuprof_reader **out);

/* Replace the reader's rows with the next, or with none after the last. */
int
gp_reader_fetch_rows(struct gpuprof_reader *reader);

/* Set a row's time and duration from its ticks. */
void
gp_reader_advance_clock(struct gpuprof_reader *reader, uint32_t row);

static inline uint64_t
gp_reader_get_elapsed_ns(const struct gpuprof_reader *reader)
{
   return gp_ticks_to_ns(reader->elapsed_ticks, reader->capture->timestamp_hz);
}

/* Whether a known value is in doubt, given another that it might have had. */
static inline bool
gp_value_differs(double value, double other)
{
   return !isnan(value) && !(fabs(other - value) <= GP_TOLERANCE * fabs(value));
}

/* For gp_signal_reader_ops: replace the terms with each signal's sum. */
void
gp_signal_reader_set_terms(struct gpuprof_reader *reader, const struct gp_signal_sum *sums);

/* Whether every name in a comma list is that of one of the capture's series. */
bool
gp_series_has_all(const struct gpuprof_capture *capture, const char *list);

#endif
