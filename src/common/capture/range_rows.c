/* SPDX-License-Identifier: MIT */

#include "common/capture/range_rows.h"

#include <math.h>
#include <stdlib.h>

#include "common/capture/filter.h"
#include "common/log.h"
#include "util/clock.h"

/* An open row holds back those after it, until they take this much memory. */
#define MAX_HELD_B (32u << 20)

/* These terms follow the reader's. */
enum {
   TERM_SAMPLES,
   TERM_TICKS,
   NUM_OWN_TERMS,
};

/* A row's sums, each of all terms. Whole samples are kept apart so that they add exactly. */
enum {
   /* The samples that lie inside it. */
   SUM_INSIDE,
   /* Its shares of the samples that reach outside it, and all of those. */
   SUM_SHARES,
   SUM_REACHING,
   NUM_SUMS,
};

enum {
   SCRATCH_SO_FAR,
   SCRATCH_SAMPLE,
   SCRATCH_MIX,
   NUM_SCRATCHES,
};

struct edge {
   struct gp_range_row *row;
   size_t sample;
   /* How much of that sample the row gets from this edge. */
   double share;
   enum edge_kind {
      EDGE_BEGIN,
      EDGE_END,
      /* The part lies within the sample. */
      EDGE_BOTH,
   } kind;
};

static size_t
count_terms(const struct gp_range_rows *rows)
{
   return (size_t)rows->reader->num_terms + NUM_OWN_TERMS;
}

static size_t
get_row_size_B(const struct gp_range_rows *rows, const char *name)
{
   return sizeof(struct gp_range_row) +
          rows->reader->num_counters * (sizeof(double) + sizeof(uint16_t)) + strlen(name) + 1;
}

struct gp_range_row *
gp_range_rows_add(struct gp_range_rows *rows, const struct gpuprof_range *range)
{
   const uint32_t num_counters = rows->reader->num_counters;
   const size_t size_B = get_row_size_B(rows, range->name);
   struct gp_range_row *row = calloc(1, size_B);
   if (!row) {
      (void)gp_fail_no_memory(&rows->reader->capture->log);
      return NULL;
   }

   row->range = *range;
   row->values = (double *)(row + 1);
   row->flags = (uint16_t *)(row->values + num_counters);
   row->range.name = memcpy(row->flags + num_counters, range->name, strlen(range->name) + 1);

   *(rows->last ? &rows->last->next : &rows->first) = row;
   rows->last = row;
   rows->held_B += size_B;
   return row;
}

static int
add_edge(struct gp_range_rows *rows, struct edge edge)
{
   if (gp_array_append_large(&rows->edges, &edge, sizeof(edge)))
      return gp_fail_no_memory(&rows->reader->capture->log);

   edge.row->has_open_part = edge.kind == EDGE_BEGIN;
   edge.row->num_unswept_parts += edge.kind != EDGE_BEGIN;
   return 0;
}

int
gp_range_rows_open_part(struct gp_range_rows *rows, struct gp_range_row *row, double begin_samples)
{
   if (!rows->reader->ops || row->has_open_part)
      return 0;

   return add_edge(rows, (struct edge){row, (size_t)begin_samples,
                                       ceil(begin_samples) - begin_samples, EDGE_BEGIN});
}

int
gp_range_rows_add_part(struct gp_range_rows *rows, struct gp_range_row *row, double begin_samples,
                       double end_samples)
{
   if (!rows->reader->ops || !(end_samples > begin_samples))
      return 0;

   const size_t last = (size_t)end_samples;
   if ((size_t)begin_samples == last)
      return add_edge(rows, (struct edge){row, last, end_samples - begin_samples, EDGE_BOTH});

   const int result = gp_range_rows_open_part(rows, row, begin_samples);
   return result ? result
                 : add_edge(rows, (struct edge){row, last, end_samples - (double)last, EDGE_END});
}

/* Leave in the reader's results the counters of the samples inside the row, plus any others. */
static void
evaluate(const struct gp_range_rows *rows, const double *inside, const double *others)
{
   struct gpuprof_reader *reader = rows->reader;
   const uint64_t hz = reader->capture->timestamp_hz;
   const size_t count = count_terms(rows);
   double *terms = rows->scratch + SCRATCH_MIX * count;

   for (size_t i = 0; i < count; i++)
      terms[i] = inside[i] + (others ? others[i] : 0);

   const double *own = terms + reader->num_terms;
   const struct gp_sums sums = {terms, own[TERM_SAMPLES],
                                gp_ticks_to_duration_ns(own[TERM_TICKS], hz)};
   reader->ops->evaluate_sums(reader, &sums);
}

/* Flag the values that the reader's results differ from. */
static void
flag_differences(const struct gp_range_rows *rows, struct gp_range_row *row)
{
   for (uint32_t i = 0; i < rows->reader->num_counters; i++) {
      if (gp_value_differs(row->values[i], rows->reader->results[i].values[0]))
         row->flags[i] |= GPUPROF_FLAG_ESTIMATED;
   }
}

/* Nothing says when within a sample its events fell: a row may have had none of them, or all. */
static void
compute_values(const struct gp_range_rows *rows, struct gp_range_row *row)
{
   const struct gpuprof_reader *reader = rows->reader;
   const size_t count = count_terms(rows);
   const double *inside = row->sums + SUM_INSIDE * count;
   const double *reaching = row->sums + SUM_REACHING * count;

   evaluate(rows, inside, row->sums + SUM_SHARES * count);
   for (uint32_t i = 0; i < reader->num_counters; i++) {
      row->values[i] = reader->results[i].values[0];
      row->flags[i] = reader->results[i].flags[0];
   }

   if (reaching[reader->num_terms + TERM_SAMPLES] > 0) {
      evaluate(rows, inside, NULL);
      flag_differences(rows, row);
      evaluate(rows, inside, reaching);
      flag_differences(rows, row);
   }
}

static void
complete_if_ready(const struct gp_range_rows *rows, struct gp_range_row *row)
{
   if (!row->is_closed || row->num_unswept_parts)
      return;

   if (row->unsampled_ticks > GP_TOLERANCE * row->ticks)
      row->counter_flags |= GPUPROF_FLAG_LOST;
   if (row->shared_ticks > GP_TOLERANCE * row->ticks)
      row->counter_flags |= GPUPROF_FLAG_ESTIMATED;

   for (uint32_t i = 0; i < rows->reader->num_counters; i++)
      row->values[i] = NAN;
   if (row->sums)
      compute_values(rows, row);

   free(row->sums);
   row->sums = NULL;
   row->is_complete = true;
}

void
gp_range_rows_close(struct gp_range_rows *rows, struct gp_range_row *row)
{
   row->is_closed = true;
   complete_if_ready(rows, row);
}

static int
take_edge(const struct gp_range_rows *rows, const struct edge *edge)
{
   const size_t count = count_terms(rows);
   const double *so_far = rows->scratch + SCRATCH_SO_FAR * count;
   const double *sample = rows->scratch + SCRATCH_SAMPLE * count;
   const bool is_shared = edge->share > 0;
   struct gp_range_row *row = edge->row;

   if (!row->sums && !(row->sums = calloc(NUM_SUMS * count, sizeof(*row->sums))))
      return gp_fail_no_memory(&rows->reader->capture->log);

   for (size_t i = 0; i < count; i++) {
      const double shared = is_shared ? sample[i] : 0;

      if (edge->kind == EDGE_BEGIN)
         row->sums[SUM_INSIDE * count + i] -= so_far[i] + shared;
      else if (edge->kind == EDGE_END)
         row->sums[SUM_INSIDE * count + i] += so_far[i];
      row->sums[SUM_SHARES * count + i] += edge->share * shared;
      row->sums[SUM_REACHING * count + i] += shared;
   }

   if (edge->kind != EDGE_BEGIN) {
      row->num_unswept_parts--;
      complete_if_ready(rows, row);
   }
   return 0;
}

/* Add the next samples to the terms, unless those are NULL. */
static int
read_samples(struct gp_range_rows *rows, uint64_t count, double *terms)
{
   struct gpuprof_reader *reader = rows->reader;

   while (count) {
      if (rows->next_sample == reader->rows.num_rows) {
         const int result = gp_reader_fetch_rows(reader);
         if (result)
            return result;
         if (!reader->rows.num_rows) {
            return gp_fail(&reader->capture->log, -EIO, "%s changed while it was read",
                           reader->capture->path);
         }
         rows->next_sample = 0;
      }

      const uint32_t run = MIN2(count, reader->rows.num_rows - rows->next_sample);
      if (terms)
         reader->ops->accumulate(reader, rows->next_sample, rows->next_sample + run, terms);
      rows->next_sample += run;
      count -= run;
   }
   return 0;
}

/* Add the job's samples, from the sweep's place up to end, to the terms. */
static int
sweep_to(struct gp_range_rows *rows, const struct gp_job_clock *clock, size_t end, double *terms)
{
   const struct gp_sample_time *times = clock->samples.data;
   const size_t first = rows->num_swept;
   double *own = terms + rows->reader->num_terms;

   end = MIN2(end, gp_array_count(&clock->samples, struct gp_sample_time));
   if (end <= first)
      return 0;

   for (; rows->num_swept < end; rows->num_swept++) {
      own[TERM_SAMPLES]++;
      own[TERM_TICKS] += times[rows->num_swept].end_ticks - times[rows->num_swept].begin_ticks;
   }
   return read_samples(rows, end - first, terms);
}

static int
compare_edges(const void *a, const void *b)
{
   const struct edge *first = a, *second = b;

   return (first->sample > second->sample) - (first->sample < second->sample);
}

/* Take the edges before the sample end, which are sorted. */
static int
take_edges(struct gp_range_rows *rows, const struct gp_job_clock *clock, size_t end)
{
   const size_t count = count_terms(rows), num_edges = gp_array_count(&rows->edges, struct edge);
   double *so_far = rows->scratch + SCRATCH_SO_FAR * count;
   double *sample = rows->scratch + SCRATCH_SAMPLE * count;
   struct edge *edges = rows->edges.data;
   size_t next = 0;
   int result = 0;

   while (!result && next < num_edges && edges[next].sample < end) {
      const size_t index = edges[next].sample;

      memset(sample, 0, count * sizeof(*sample));
      result = sweep_to(rows, clock, index, so_far);
      if (!result)
         result = sweep_to(rows, clock, index + 1, sample);

      for (; !result && next < num_edges && edges[next].sample == index; next++)
         result = take_edge(rows, &edges[next]);
      for (size_t i = 0; i < count; i++)
         so_far[i] += sample[i];
   }

   gp_array_remove(&rows->edges, 0, next * sizeof(*edges));
   return result;
}

int
gp_range_rows_sweep(struct gp_range_rows *rows, const struct gp_job_clock *clock, size_t end)
{
   const size_t count = count_terms(rows);

   if (!rows->reader->ops || end <= rows->num_swept)
      return 0;
   if ((!rows->scratch && !(rows->scratch = calloc(NUM_SCRATCHES * count, sizeof(double)))) ||
       gp_sort_large(rows->edges.data, gp_array_count(&rows->edges, struct edge),
                     sizeof(struct edge), compare_edges))
      return gp_fail_no_memory(&rows->reader->capture->log);

   double *so_far = rows->scratch + SCRATCH_SO_FAR * count;
   int result = rows->is_in_job ? 0 : read_samples(rows, clock->num_stray_samples, NULL);

   if (!result)
      result = take_edges(rows, clock, end);
   if (!result)
      result = sweep_to(rows, clock, end, so_far);

   rows->is_in_job = end != SIZE_MAX;
   if (!rows->is_in_job) {
      memset(so_far, 0, count * sizeof(*so_far));
      rows->num_swept = 0;
   }
   return result;
}

static void
drop_batch(struct gp_range_rows *rows)
{
   while (rows->batch.num_rows)
      free(rows->given[--rows->batch.num_rows]);
}

static bool
passes(const struct gp_range_rows *rows, const struct gp_range_row *row)
{
   const struct gp_filter *filter = rows->reader->filter;

   return !filter ||
          (!row->is_left_out && gp_filter_overlaps(filter, row->range.begin_ns, row->range.end_ns));
}

static void
give_row(struct gp_range_rows *rows, struct gp_range_row *row)
{
   struct gpuprof_reader *reader = rows->reader;
   const uint32_t index = rows->batch.num_rows++;

   rows->given[index] = row;
   rows->ids[index] = row->range.index;
   reader->batch_ranges[index] = &row->range;
   reader->duration_ns[index] = row->range.duration_ns;

   for (uint32_t i = 0; i < reader->num_counters; i++) {
      reader->results[i].values[index] = row->values[i];
      reader->results[i].flags[index] = row->flags[i] | row->counter_flags | row->range.flags;
   }
}

void
gp_range_rows_fill_batch(struct gp_range_rows *rows)
{
   const struct gpuprof_reader *reader = rows->reader;
   struct gp_range_row *previous = NULL;

   drop_batch(rows);
   rows->batch = (struct gpuprof_batch){
      .duration_ns = reader->duration_ns,
      .columns = reader->columns,
      .ids = rows->ids,
      .ranges = reader->batch_ranges,
   };

   for (struct gp_range_row *row = rows->first, *next; row && rows->batch.num_rows < GP_BATCH_ROWS;
        row = next) {
      next = row->next;
      if (row->is_complete) {
         *(previous ? &previous->next : &rows->first) = row->next;
         if (!row->next)
            rows->last = previous;
         rows->held_B -= get_row_size_B(rows, row->range.name);
         if (passes(rows, row))
            give_row(rows, row);
         else
            free(row);
      } else if (rows->held_B > MAX_HELD_B) {
         previous = row;
      } else {
         break;
      }
   }
}

void
gp_range_rows_finish(struct gp_range_rows *rows)
{
   drop_batch(rows);
   while (rows->first) {
      struct gp_range_row *row = rows->first;

      rows->first = row->next;
      free(row->sums);
      free(row);
   }
   gp_array_finish(&rows->edges);
   free(rows->scratch);
}
