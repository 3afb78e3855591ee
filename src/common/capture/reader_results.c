/* SPDX-License-Identifier: MIT */

/* Reads a capture of queries: a row for each range, and totals that count no work twice. */

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "common/capture/filter.h"
#include "common/capture/result_columns.h"
#include "common/capture/result_order.h"
#include "common/log.h"
#include "util/clock.h"

#define DRAW_KINDS  (BITFIELD_BIT(GPUPROF_RANGE_DRAW) | BITFIELD_BIT(GPUPROF_RANGE_DISPATCH))
#define NO_DEPTH    UINT32_MAX
#define HASH_TEXT_B sizeof("0x0123456789abcdef")

struct result_reader {
   /* Bits of enum gpuprof_range_kind: those that get rows. */
   uint32_t kinds;
   struct gp_result_columns columns;
   /* NULL once the totals have been taken. */
   struct gp_result_order *order;
   /* One for each pass. */
   struct gp_measurement *measurements;
   /* The label and the pipeline name of each row. */
   char *names[GP_BATCH_ROWS][2];
   /* The depth of the outermost label that a filter chose and that is open; else NO_DEPTH. */
   uint32_t chosen_depth;
   /* The time of the results that the ends of a filter's window lie in. */
   double edge_ns;
};

/* What the ranges of one pass add up to, and in how many turns. */
struct pass_sums {
   uint64_t *values;
   uint64_t num_turns;
};

static uint32_t
get_kinds(enum gpuprof_rows rows)
{
   static const uint32_t kinds[] = {
      [GPUPROF_ROWS_SAMPLES] = UINT32_MAX,
      [GPUPROF_ROWS_FRAMES] = BITFIELD_BIT(GPUPROF_RANGE_FRAME),
      [GPUPROF_ROWS_SUBMITS] = BITFIELD_BIT(GPUPROF_RANGE_SUBMIT),
      [GPUPROF_ROWS_LABELS] = BITFIELD_BIT(GPUPROF_RANGE_LABEL),
      [GPUPROF_ROWS_DRAWS] = DRAW_KINDS,
      [GPUPROF_ROWS_MARKED] = BITFIELD_BIT(GPUPROF_RANGE_LABEL) | DRAW_KINDS,
   };

   return kinds[rows];
}

/* A filter's names need the labels, even if those get no rows. */
static int
create_order(struct gpuprof_reader *reader, struct gp_result_order **out)
{
   const struct gpuprof_capture *capture = reader->capture;
   struct result_reader *self = reader->data;
   const uint32_t labels =
      gp_filter_has_names(reader->filter) ? BITFIELD_BIT(GPUPROF_RANGE_LABEL) : 0;

   self->chosen_depth = NO_DEPTH;
   return gp_result_order_create(capture, self->kinds | (labels & capture->result_kinds), out);
}

static int
init(struct gpuprof_reader *reader, const struct gpuprof_reader_desc *desc)
{
   const struct gpuprof_capture *capture = reader->capture;
   struct result_reader *self = reader->data = calloc(1, sizeof(*self));

   if (self)
      self->measurements = calloc(capture->info.num_passes, sizeof(*self->measurements));
   if (!self || !self->measurements)
      return gp_fail_no_memory(&capture->log);

   self->kinds = get_kinds(desc->rows) & capture->result_kinds;
   const int result = gp_result_columns_init(&self->columns, capture, desc, &reader->counters);
   return result ? result : create_order(reader, &self->order);
}

static void
finish(struct gpuprof_reader *reader)
{
   struct result_reader *self = reader->data;
   if (!self)
      return;

   for (uint32_t row = 0; row < GP_BATCH_ROWS; row++) {
      free(self->names[row][0]);
      free(self->names[row][1]);
   }
   gp_result_order_destroy(self->order);
   gp_result_columns_finish(&self->columns);
   free(self->measurements);
   free(self);
}

/* Whether another range that the reader gives has this one's work in it. */
static bool
is_nested(const struct result_reader *self, const struct gp_range *range)
{
   const uint32_t jobs = BITFIELD_BIT(GPUPROF_RANGE_FRAME) | BITFIELD_BIT(GPUPROF_RANGE_SUBMIT);

   if (range->kind <= GPUPROF_RANGE_SUBMIT)
      return false;
   return (self->kinds & jobs) ||
          (range->depth && (self->kinds & BITFIELD_BIT(GPUPROF_RANGE_LABEL)));
}

static double
ticks_to_ns(const struct gpuprof_capture *capture, uint64_t ticks)
{
   return gp_ticks_to_duration_ns((double)ticks, capture->timestamp_hz);
}

static void
advance_clock(struct gpuprof_reader *reader, const struct gp_range *range, uint32_t row)
{
   const struct gp_totals *totals = &range->totals;

   /* A range around nothing has no time of its own. */
   const bool adds_time = !is_nested(reader->data, range) && totals->num_queries;
   reader->rows.ticks[row] =
      adds_time ? totals->begin_ticks + totals->duration_ticks : reader->previous_ticks;
   reader->rows.duration_ticks[row] = adds_time ? totals->duration_ticks : 0;
   if (adds_time || reader->num_samples)
      gp_reader_advance_clock(reader, row);
   else
      reader->time_ns[row] = 0;
   reader->duration_ns[row] = ticks_to_ns(reader->capture, totals->duration_ticks);
}

static const char *
get_name(const struct gp_range *range, char hash[HASH_TEXT_B])
{
   if (range->label && *range->label)
      return range->label;
   if (range->pipeline_name && *range->pipeline_name)
      return range->pipeline_name;

   snprintf(hash, HASH_TEXT_B, "0x%016" PRIx64, range->pipeline_hash);
   return range->pipeline_hash ? hash : "";
}

enum verdict {
   LEFT_OUT,
   /* Another range that passes has its work in it. */
   NESTED,
   COUNTED,
};

static enum verdict
judge_name(struct result_reader *self, struct gp_filter *filter, const struct gp_range *range)
{
   char hash[HASH_TEXT_B];

   if (range->kind <= GPUPROF_RANGE_SUBMIT)
      return LEFT_OUT;

   const bool by_name = gp_filter_matches(filter, get_name(range, hash));
   const bool matches = gp_filter_matches(filter, range->pipeline_name) || by_name;

   if (range->depth > self->chosen_depth)
      return self->kinds & BITFIELD_BIT(GPUPROF_RANGE_LABEL) ? NESTED : COUNTED;

   self->chosen_depth = matches && range->kind == GPUPROF_RANGE_LABEL ? range->depth : NO_DEPTH;
   return matches ? COUNTED : LEFT_OUT;
}

/* Take the next range in order, and give the row its times. */
static enum verdict
judge(struct gpuprof_reader *reader, const struct gp_range *range, uint32_t row)
{
   struct gp_filter *filter = reader->filter;
   struct result_reader *self = reader->data;
   const enum verdict verdict = gp_filter_has_names(filter) ? judge_name(self, filter, range)
                                : is_nested(self, range)    ? NESTED
                                                            : COUNTED;

   if (!(self->kinds & BITFIELD_BIT(range->kind)))
      return LEFT_OUT;

   advance_clock(reader, range, row);
   if (!filter)
      return verdict;

   /* A nested range has the time of the outermost around it. */
   const double end_ns = (double)reader->time_ns[row];
   if (verdict == COUNTED && gp_filter_cuts(filter, end_ns - reader->duration_ns[row], end_ns))
      self->edge_ns += reader->duration_ns[row];
   return gp_filter_has_time(filter, reader->time_ns[row]) ? verdict : LEFT_OUT;
}

static int
keep_names(struct result_reader *self, const struct gp_range *range, uint32_t row)
{
   char hash[HASH_TEXT_B];
   char **names = self->names[row];

   free(names[0]);
   free(names[1]);
   names[0] = strdup(get_name(range, hash));
   names[1] = strdup(range->pipeline_name ? range->pipeline_name : "");
   return names[0] && names[1] ? 0 : -ENOMEM;
}

static int
describe_range(struct gpuprof_reader *reader, const struct gp_range *range, uint32_t row)
{
   const struct gpuprof_capture *capture = reader->capture;
   struct result_reader *self = reader->data;
   const bool is_frame = range->kind == GPUPROF_RANGE_FRAME;
   const bool is_submit = range->kind == GPUPROF_RANGE_SUBMIT;
   const uint64_t begin_ticks = range->totals.begin_ticks;

   if (keep_names(self, range, row))
      return gp_fail_no_memory(&capture->log);

   reader->rows.ids[row] = range->index;
   reader->tallied_ranges[row] = (struct gpuprof_range){
      .kind = range->kind,
      .depth = range->depth,
      .index = range->index,
      .name = self->names[row][0],
      .pipeline_name = self->names[row][1],
      .flags = (range->totals.flags | capture->row_flags) & GP_FLAGS_MASK,
      .has_frame = is_frame || range->has_job,
      .has_submit = is_submit || range->has_job,
      .has_pipeline = range->pipeline_hash,
      .has_groups = range->has_groups,
      .frame = is_frame ? range->index : range->job.frame,
      .submit = is_submit ? range->index : range->job.submit,
      .begin_ns =
         begin_ticks ? ticks_to_ns(capture, begin_ticks - capture->first_result_ticks) : NAN,
      .end_ns = is_nested(self, range) ? NAN : (double)reader->time_ns[row],
      .duration_ns = reader->duration_ns[row],
      .pipeline_hash = range->pipeline_hash,
      .groups = {range->groups[0], range->groups[1], range->groups[2]},
   };
   reader->batch_ranges[row] = &reader->tallied_ranges[row];
   return 0;
}

static void
evaluate(struct gpuprof_reader *reader, uint32_t own_pass, uint32_t row, uint32_t flags)
{
   struct result_reader *self = reader->data;
   const struct gp_value *values =
      gp_result_columns_evaluate(&self->columns, self->measurements, own_pass);

   for (uint32_t i = 0; i < reader->num_counters; i++) {
      reader->results[i].values[row] = values[i].value;
      reader->results[i].flags[row] = values[i].flags | flags;
   }
}

static int
add_row(struct gpuprof_reader *reader, const struct gp_range *range, uint32_t row)
{
   const struct gpuprof_capture *capture = reader->capture;
   struct result_reader *self = reader->data;
   const uint32_t own_pass = range->turn % capture->info.num_passes;

   for (uint32_t pass = 0; pass < capture->info.num_passes; pass++) {
      const struct gp_range *match = range;
      const int result = pass == own_pass ? 0 : gp_result_order_match(self->order, pass, &match);
      if (result)
         return result;

      self->measurements[pass] = (struct gp_measurement){0};
      if (match) {
         self->measurements[pass] = (struct gp_measurement){
            match->totals.values, ticks_to_ns(capture, match->totals.duration_ticks), 1,
            match->totals.flags};
      }
   }
   evaluate(reader, own_pass, row, range->totals.flags | capture->row_flags);
   return describe_range(reader, range, row);
}

static int
read_batch(struct gpuprof_reader *reader)
{
   struct result_reader *self = reader->data;
   struct gpuprof_batch *batch = &reader->batch;

   batch->ids = reader->rows.ids;
   batch->ranges = reader->batch_ranges;
   for (batch->num_rows = 0; self->order && batch->num_rows < GP_BATCH_ROWS;) {
      const struct gp_range *range;
      int result = gp_result_order_next(self->order, &range);

      if (result || !range)
         return result;

      const enum verdict verdict = judge(reader, range, batch->num_rows);
      struct gpuprof_range *row = &reader->tallied_ranges[batch->num_rows];
      if (verdict != LEFT_OUT && (result = add_row(reader, range, batch->num_rows++)))
         return result;

      /* A filter has left out the label around it, so it counts by itself. */
      if (verdict == COUNTED && is_nested(self, range))
         row->end_ns = round(row->begin_ns + row->duration_ns);
   }
   return 0;
}

static int
add_to_sums(struct gpuprof_reader *reader, const struct gp_range *range, struct pass_sums *sums)
{
   const struct gpuprof_capture *capture = reader->capture;
   struct result_reader *self = reader->data;
   const uint32_t pass = range->turn % capture->info.num_passes;
   const uint32_t num_signals = gp_capture_get_layout(capture, pass)->num_signals;

   if (!sums[pass].values)
      sums[pass].values = calloc(num_signals, sizeof(uint64_t));
   if (!sums[pass].values)
      return gp_fail_no_memory(&capture->log);

   for (uint32_t i = 0; i < num_signals; i++)
      sums[pass].values[i] += range->totals.values[i];
   self->measurements[pass].duration_ns += ticks_to_ns(capture, range->totals.duration_ticks);
   return 0;
}

static int
sum_passes(struct gpuprof_reader *reader, struct pass_sums *sums, uint64_t *num_turns)
{
   struct gp_result_order *order = NULL;
   const struct gp_range *range;
   uint64_t turn = 0;

   int result = create_order(reader, &order);
   while (!result && !(result = gp_result_order_next(order, &range)) && range) {
      const enum verdict verdict = judge(reader, range, 0);
      const bool starts_turn = !*num_turns || range->turn != turn;
      if (verdict == LEFT_OUT)
         continue;

      *num_turns += starts_turn;
      sums[range->turn % reader->capture->info.num_passes].num_turns += starts_turn;
      turn = range->turn;
      if (verdict == COUNTED)
         result = add_to_sums(reader, range, sums);
   }
   gp_result_order_destroy(order);
   return result;
}

/* A pass saw only its share of the turns, so its sums are scaled up to all of them. */
static int
read_totals(struct gpuprof_reader *reader)
{
   const struct gpuprof_capture_info *info = &reader->capture->info;
   struct result_reader *self = reader->data;
   struct pass_sums *sums = calloc(info->num_passes, sizeof(*sums));
   uint64_t num_turns = 0;
   if (!sums)
      return gp_fail_no_memory(&reader->capture->log);

   gp_result_order_destroy(self->order);
   self->order = NULL;
   memset(self->measurements, 0, info->num_passes * sizeof(*self->measurements));
   reader->num_samples = reader->elapsed_ticks = reader->time_ns[0] = 0;
   self->edge_ns = 0;

   const int result = sum_passes(reader, sums, &num_turns);
   reader->duration_ns[0] = num_turns ? 0 : NAN;
   for (uint32_t i = 0; i < info->num_passes; i++) {
      self->measurements[i].values = sums[i].values;
      self->measurements[i].scale = (double)num_turns / (double)MAX2(sums[i].num_turns, 1);
      reader->duration_ns[0] += self->measurements[i].duration_ns;
   }
   evaluate(
      reader, GP_NO_PASS, 0,
      info->flags | (info->num_passes > 1 ? GPUPROF_FLAG_MULTIPASS : 0) |
         (self->edge_ns > GP_TOLERANCE * reader->duration_ns[0] ? GPUPROF_FLAG_ESTIMATED : 0));

   for (uint32_t i = 0; i < info->num_passes; i++)
      free(sums[i].values);
   free(sums);
   reader->batch.num_rows = 1;
   reader->batch.ranges = NULL;
   return result;
}

const struct gp_reader_ops gp_result_reader_ops = {
   .init = init,
   .finish = finish,
   .read_batch = read_batch,
   .read_totals = read_totals,
};
