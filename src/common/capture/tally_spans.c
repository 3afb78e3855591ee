/* SPDX-License-Identifier: MIT */

/* Rows of frames and submits, from the spans of time that they ran in.
 *
 * What a span counted is the running sum of the pairs at its end, less that at its begin. So the
 * edges of many spans, in any order and overlapping, are sorted and served in one sweep.
 */

#include <stdlib.h>

#include "common/capture/spans.h"
#include "common/capture/tally.h"
#include "common/log.h"

#define MAX_EDGES 2048

struct edge {
   uint64_t ticks;
   uint32_t row;
   bool is_end;
};

/* How far to trust a row. */
struct doubts {
   uint64_t ticks;
   uint64_t sampled_ticks;
   /* The time outside it of the pairs that it begins and ends in. */
   uint64_t shared_ticks;
   uint64_t num_lost_pairs;
};

/* The sums of all pairs before the one at hand. */
struct sweep {
   struct gp_pair pair;
   bool has_pair;
   uint64_t sums[GP_MAX_TOTALS];
   uint64_t sampled_ticks;
   uint64_t num_lost_pairs;
};

struct gp_span_tally {
   struct gp_spans source;
   /* One that has been read, but is in no row yet. */
   struct gp_span span;
   bool has_span;

   struct edge edges[MAX_EDGES];
   uint32_t num_edges;
   struct doubts doubts[GP_BATCH_ROWS];
   /* How many of each row's jobs are running. Time in which several are counts once. */
   uint32_t depths[GP_BATCH_ROWS];

   /* Where the last sweep met its first edge. The next one is unlikely to start earlier. */
   struct {
      uint64_t ticks;
      struct gp_place place;
      struct gp_timeline timeline;
      struct sweep sweep;
   } mark;
};

static void
add_span(struct gp_span_tally *self, struct gp_rows *rows, uint32_t row)
{
   const struct gp_span *span = &self->span;

   if (span->begin_ticks < span->end_ticks) {
      self->edges[self->num_edges++] = (struct edge){span->begin_ticks, row, false};
      self->edges[self->num_edges++] = (struct edge){span->end_ticks, row, true};
   }
   rows->begin_ticks[row] = MIN2(rows->begin_ticks[row], span->begin_ticks);
   rows->ticks[row] = MAX2(rows->ticks[row], span->end_ticks);
   rows->flags[row] |= span->job.flags;
   self->has_span = false;
}

/* Take spans until the rows are full, or the edges are. */
static int
gather_edges(struct gp_tally *tally, struct gp_rows *rows)
{
   struct gp_span_tally *self = tally->spans;

   for (self->num_edges = 0; self->num_edges < MAX_EDGES;) {
      const int result = self->has_span ? 1 : gp_spans_next(&self->source, &self->span);
      if (result <= 0)
         return result;
      self->has_span = true;

      const struct gp_job *job = &self->span.job;
      const uint64_t id = tally->desc.rows == GPUPROF_ROWS_FRAMES ? job->frame : job->submit;
      if (!rows->num_rows || rows->ids[rows->num_rows - 1] != id) {
         if (rows->num_rows == GP_BATCH_ROWS)
            return 0;
         self->doubts[gp_tally_add_row(tally, rows, id)] = (struct doubts){0};
         rows->frames[rows->num_rows - 1] = job->frame;
      }
      add_span(self, rows, rows->num_rows - 1);
   }
   return 0;
}

/* Move to the first pair that ends after the tick. */
static int
advance(struct gp_tally *tally, struct sweep *sweep, uint64_t ticks)
{
   const struct gp_pair *pair = &sweep->pair;

   while (!sweep->has_pair || pair->end_ticks <= ticks) {
      if (sweep->has_pair) {
         for (uint32_t i = 0; gp_tally_wants(tally, pair) && i < tally->timeline.num_signals; i++)
            sweep->sums[i] += pair->deltas[i];
         sweep->sampled_ticks += pair->end_ticks - pair->begin_ticks;
         sweep->num_lost_pairs += !!(pair->flags & GPUPROF_FLAG_LOST);
      }

      const int result =
         gp_timeline_next_pair(&tally->timeline, tally->capture, &tally->cursor, &sweep->pair);
      sweep->has_pair = result > 0;
      if (result <= 0)
         return result;
   }
   return 0;
}

/* The part of a count that falls in the first ticks of its pair. */
static uint64_t
prorate(uint64_t delta, uint64_t ticks, uint64_t pair_ticks)
{
   return delta / pair_ticks * ticks +
          (uint64_t)((double)(delta % pair_ticks) * (double)ticks / (double)pair_ticks);
}

static void
take_edge(const struct gp_tally *tally, const struct sweep *sweep, const struct edge *edge,
          struct gp_rows *rows)
{
   const struct gp_pair *pair = &sweep->pair;
   const uint64_t inner_ticks =
      sweep->has_pair ? edge->ticks - MIN2(edge->ticks, pair->begin_ticks) : 0;
   const uint64_t sign = edge->is_end ? 1 : UINT64_MAX;
   struct doubts *doubts = &tally->spans->doubts[edge->row];

   for (uint32_t i = 0; i < tally->timeline.num_signals; i++) {
      uint64_t sum = sweep->sums[i];
      if (inner_ticks && gp_tally_wants(tally, pair))
         sum += prorate(pair->deltas[i], inner_ticks, pair->end_ticks - pair->begin_ticks);
      rows->signals[i][edge->row] += sign * sum;
   }

   doubts->ticks += sign * edge->ticks;
   doubts->sampled_ticks += sign * (sweep->sampled_ticks + inner_ticks);
   doubts->num_lost_pairs += sign * sweep->num_lost_pairs;
   if (inner_ticks) {
      doubts->shared_ticks += edge->is_end ? pair->end_ticks - edge->ticks : inner_ticks;
      doubts->num_lost_pairs += edge->is_end && (pair->flags & GPUPROF_FLAG_LOST);
   }
}

static int
compare_edges(const void *a, const void *b)
{
   const struct edge *first = a, *second = b;

   if (first->ticks == second->ticks)
      return first->is_end - second->is_end;
   return first->ticks < second->ticks ? -1 : 1;
}

static int
sweep_edges(struct gp_tally *tally, struct gp_rows *rows)
{
   struct gp_span_tally *self = tally->spans;
   struct sweep sweep = {0};

   qsort(self->edges, self->num_edges, sizeof(self->edges[0]), compare_edges);
   if (self->mark.ticks && self->mark.ticks <= self->edges[0].ticks) {
      tally->cursor.place = self->mark.place;
      tally->timeline = self->mark.timeline;
      sweep = self->mark.sweep;
   } else {
      tally->cursor.place = (struct gp_place){0};
      gp_timeline_init(&tally->timeline, tally->capture, true);
   }

   for (uint32_t i = 0; i < self->num_edges; i++) {
      const int result = advance(tally, &sweep, self->edges[i].ticks);
      if (result)
         return result;

      if (i == 0) {
         self->mark.ticks = self->edges[0].ticks;
         self->mark.place = tally->cursor.place;
         self->mark.timeline = tally->timeline;
         self->mark.sweep = sweep;
      }

      const struct edge *edge = &self->edges[i];
      if (edge->is_end ? --self->depths[edge->row] == 0 : self->depths[edge->row]++ == 0)
         take_edge(tally, &sweep, edge, rows);
   }
   return 0;
}

static void
finish_row(const struct gp_tally *tally, struct gp_rows *rows, uint32_t row)
{
   const struct doubts *doubts = &tally->spans->doubts[row];
   const double limit_ticks = GP_TOLERANCE * (double)doubts->ticks;

   if (doubts->num_lost_pairs || (double)(doubts->ticks - doubts->sampled_ticks) > limit_ticks)
      rows->flags[row] |= GPUPROF_FLAG_LOST;
   if ((double)doubts->shared_ticks > limit_ticks)
      rows->flags[row] |= GPUPROF_FLAG_ESTIMATED;
   rows->unknown[row] = doubts->ticks && !doubts->sampled_ticks;
   rows->duration_ticks[row] = rows->signals[tally->capture->layout.set.time_signal][row];
}

int
gp_tally_read_spans(struct gp_tally *tally, struct gp_rows *rows)
{
   const struct gpuprof_capture *capture = tally->capture;

   if (!tally->spans) {
      tally->spans = calloc(1, sizeof(*tally->spans));
      if (!tally->spans)
         return gp_fail_no_memory(&capture->log);
      gp_spans_init(&tally->spans->source, capture);
   }

   do {
      int result = gather_edges(tally, rows);
      if (!result && tally->spans->num_edges)
         result = sweep_edges(tally, rows);
      if (result)
         return result;
   } while (tally->spans->num_edges == MAX_EDGES);

   for (uint32_t row = 0; row < rows->num_rows; row++)
      finish_row(tally, rows, row);
   return 0;
}

void
gp_span_tally_destroy(struct gp_span_tally *self)
{
   if (self)
      gp_spans_finish(&self->source);
   free(self);
}
