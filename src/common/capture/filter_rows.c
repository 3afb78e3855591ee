/* SPDX-License-Identifier: MIT */

/* The samples that pass a filter, and their totals.
 *
 * A window takes whole samples, by their ends. Chosen ranges share a sample by time, as their own
 * rows do, but count once where they nest or overlap.
 */

#include <math.h>
#include <stdlib.h>

#include "common/capture/filter.h"
#include "common/log.h"

/* These terms follow the reader's. */
enum {
   TERM_SAMPLES,
   TERM_TIMED_SAMPLES,
   TERM_NS,
   NUM_OWN_TERMS,
};

/* The reader's filtered_sums, each of all terms. */
enum {
   /* The samples that lie inside. */
   SUM_INSIDE,
   /* The shares that pass of the samples at an edge, and all of those. */
   SUM_SHARES,
   SUM_REACHING,
   SUM_SCRATCH,
   NUM_SUMS,
};

static size_t
count_terms(const struct gpuprof_reader *reader)
{
   return (size_t)reader->num_terms + NUM_OWN_TERMS;
}

static double *
get_sums(const struct gpuprof_reader *reader, size_t which)
{
   return reader->filtered_sums + which * count_terms(reader);
}

/* Samples must be asked for in order. */
static double
get_chosen_share(struct gpuprof_reader *reader, double sample)
{
   const struct gp_array *array = &reader->filter->runs;
   const struct gp_sample_run *runs = array->data;
   const size_t count = gp_array_count(array, struct gp_sample_run);
   double share = 0;

   while (reader->next_run < count && runs[reader->next_run].end <= sample)
      reader->next_run++;
   for (size_t i = reader->next_run; i < count && runs[i].begin < sample + 1; i++)
      share += fmin(runs[i].end, sample + 1) - fmax(runs[i].begin, sample);
   return share;
}

static void
add_whole_rows(const struct gpuprof_reader *reader, uint32_t first, uint32_t end, double *terms)
{
   double *own = terms + reader->num_terms;

   if (first == end)
      return;

   reader->ops->accumulate(reader, first, end, terms);
   for (uint32_t row = first; row < end; row++) {
      own[TERM_SAMPLES]++;
      if (!isnan(reader->duration_ns[row])) {
         own[TERM_TIMED_SAMPLES]++;
         own[TERM_NS] += reader->duration_ns[row];
      }
   }
}

static void
add_edge_row(const struct gpuprof_reader *reader, uint32_t row, double share)
{
   double *sample = memset(get_sums(reader, SUM_SCRATCH), 0, count_terms(reader) * sizeof(double));

   add_whole_rows(reader, row, row + 1, sample);
   for (size_t i = 0; i < count_terms(reader); i++) {
      get_sums(reader, SUM_SHARES)[i] += share * sample[i];
      get_sums(reader, SUM_REACHING)[i] += sample[i];
   }
}

/* Returns the share of a row that passes. */
static double
judge_row(struct gpuprof_reader *reader, uint32_t row, bool *is_at_edge)
{
   const struct gp_filter *filter = reader->filter;
   const enum gpuprof_rows kind = reader->tally ? reader->tally->desc.rows : GPUPROF_ROWS_SAMPLES;
   const double end_ns = (double)reader->time_ns[row];

   /* A context has only its pairs that pass, and no time if there are none. */
   *is_at_edge = false;
   if (kind == GPUPROF_ROWS_CONTEXTS)
      return reader->rows.ticks[row] != 0;
   if (kind != GPUPROF_ROWS_SAMPLES) {
      return gp_filter_overlaps(
         filter, (double)gp_tally_get_time_ns(reader->tally, reader->rows.begin_ticks[row]),
         (double)gp_tally_get_time_ns(reader->tally, reader->rows.ticks[row]));
   }

   const uint64_t sample = reader->num_samples - reader->rows.num_rows + row;
   const double chosen = filter->num_patterns ? get_chosen_share(reader, (double)sample) : 1;
   const double share = gp_filter_has_time(filter, reader->time_ns[row]) ? chosen : 0;

   *is_at_edge = (share > 0 && share < 1) ||
                 (chosen > 0 && gp_filter_cuts(filter, end_ns - reader->duration_ns[row], end_ns));
   return share;
}

int
gp_filter_add_rows(struct gpuprof_reader *reader)
{
   uint32_t first_inside = 0;

   if (!reader->filtered_sums &&
       !(reader->filtered_sums = calloc(NUM_SUMS * count_terms(reader), sizeof(double))))
      return gp_fail_no_memory(&reader->capture->log);

   for (uint32_t row = 0; row < reader->rows.num_rows; row++) {
      bool is_at_edge;
      const double share = judge_row(reader, row, &is_at_edge);

      reader->passes[row] = share > 0;
      if (share > 0) {
         reader->flags |= reader->rows.flags[row];
         reader->last_passed_ns = reader->time_ns[row];
      }
      if (is_at_edge)
         add_edge_row(reader, row, share);
      if (is_at_edge || !reader->passes[row]) {
         add_whole_rows(reader, first_inside, row, get_sums(reader, SUM_INSIDE));
         first_inside = row + 1;
      }
   }
   add_whole_rows(reader, first_inside, reader->rows.num_rows, get_sums(reader, SUM_INSIDE));
   return 0;
}

void
gp_filter_thin_batch(struct gpuprof_reader *reader)
{
   uint32_t count = 0;

   for (uint32_t row = 0; row < reader->batch.num_rows; row++) {
      if (!reader->passes[row])
         continue;

      for (uint32_t i = 0; i < reader->num_counters; i++) {
         reader->results[i].values[count] = reader->results[i].values[row];
         reader->results[i].flags[count] = reader->results[i].flags[row];
      }
      reader->time_ns[count] = reader->time_ns[row];
      reader->duration_ns[count] = reader->duration_ns[row];
      reader->rows.ids[count] = reader->rows.ids[row];
      reader->rows.cpu_ns[count] = reader->rows.cpu_ns[row];
      reader->batch_ranges[count++] = reader->batch_ranges[row];
   }
   reader->batch.num_rows = count;
}

/* Of the samples inside, plus any others. One with no start is taken to be as long as the rest. */
static void
evaluate(struct gpuprof_reader *reader, const double *others)
{
   double *terms = get_sums(reader, SUM_SCRATCH);
   const double *own = terms + reader->num_terms;

   for (size_t i = 0; i < count_terms(reader); i++)
      terms[i] = get_sums(reader, SUM_INSIDE)[i] + (others ? others[i] : 0);

   reader->duration_ns[0] = own[TERM_TIMED_SAMPLES] > 0
                               ? own[TERM_NS] * (own[TERM_SAMPLES] / own[TERM_TIMED_SAMPLES])
                               : NAN;
   reader->ops->evaluate_sums(reader,
                              &(struct gp_sums){terms, own[TERM_SAMPLES], reader->duration_ns[0]});
}

/* Nothing says when within a sample its events fell, so none of them may have passed, or all. */
int
gp_filter_evaluate_totals(struct gpuprof_reader *reader)
{
   const bool has_edges = get_sums(reader, SUM_REACHING)[reader->num_terms + TERM_SAMPLES] > 0;
   double(*bounds)[2] = calloc(reader->num_counters + 1, sizeof(*bounds));
   if (!bounds)
      return gp_fail_no_memory(&reader->capture->log);

   for (size_t bound = 0; has_edges && bound < ARRAY_SIZE(*bounds); bound++) {
      evaluate(reader, bound ? get_sums(reader, SUM_REACHING) : NULL);
      for (uint32_t i = 0; i < reader->num_counters; i++)
         bounds[i][bound] = reader->results[i].values[0];
   }

   evaluate(reader, get_sums(reader, SUM_SHARES));
   for (uint32_t i = 0; i < reader->num_counters; i++) {
      struct gp_column *total = &reader->results[i];

      total->flags[0] |= reader->filter->flags;
      if (has_edges && (gp_value_differs(total->values[0], bounds[i][0]) ||
                        gp_value_differs(total->values[0], bounds[i][1])))
         total->flags[0] |= GPUPROF_FLAG_ESTIMATED;
   }
   reader->time_ns[0] = reader->last_passed_ns;
   free(bounds);
   return 0;
}
