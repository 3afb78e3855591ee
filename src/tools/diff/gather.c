/* SPDX-License-Identifier: MIT */

/* Reads the counters and ranges of both captures into a diff. */

#include <stdlib.h>
#include <string.h>

#include <gpuprof/trace.h>

#include "tools/diff/diff.h"
#include "tools/message.h"
#include "tools/views/cursor.h"

/* With fewer periods, leaving the first out would leave no spread. */
#define MIN_PERIODS_FOR_STARTUP 3

/* The measures that are not counters. */
enum own_measure {
   OWN_DURATION,
   OWN_CLOCKS,
   OWN_WAVES,
   OWN_GROUPS,
   NUM_OWN_MEASURES,
};

static const struct gpuprof_counter_info own_measures[NUM_OWN_MEASURES] = {
   [OWN_DURATION] = {"duration", .unit = GPUPROF_UNIT_NANOSECONDS},
   [OWN_CLOCKS] = {"clocks", .unit = GPUPROF_UNIT_CYCLES},
   [OWN_WAVES] = {"waves"},
   [OWN_GROUPS] = {"groups", .worse = GPUPROF_WORSE_HIGHER},
};

/* Of one measure, over the outermost ranges of a period. */
struct sum {
   bool is_used;
   uint32_t flags;
   double value;
};

struct gatherer {
   struct diff *diff;
   enum side side;
   const struct view_input *input;
   const struct gpuprof_capture_info *info;
   /* NULL for those that the input asks for. */
   const char *counters;
   struct matcher matcher;
   /* Of uint32_t: the measure of each column of the reader. */
   struct gp_array columns;
   /* One more than the index of each, or 0 until it has a value. */
   uint32_t own[NUM_OWN_MEASURES];
   bool is_damaged;

   /* Results of labels or draws have no row for the period, so it is the sum of theirs. */
   bool sums_periods;
   bool only_sums;
   bool is_outermost;
   uint32_t outer_depth;
   uint64_t period;
   /* Of struct sum, for each measure. */
   struct gp_array sums;
};

/* A program that never presents does all its work in frame 0. */
static bool
shows_frames(const struct gpuprof_capture_info *info)
{
   return info->has_frames && (info->last_frame || !info->has_submits);
}

/* An .rgp file may know how many frames it has, but only its trace says which samples are whose. */
static bool
tells_periods_apart(const struct gpuprof_capture_info *info)
{
   return info->num_trace_pieces || strcmp(info->format, "rgp") != 0;
}

static enum period
choose_period(const struct diff *diff)
{
   const struct gpuprof_capture_info *a = diff_get_info(diff, OLD), *b = diff_get_info(diff, NEW);
   const bool wants_frames =
      shows_frames(a) || shows_frames(b) || diff->inputs->per == GP_PER_FRAME;

   if (wants_frames && a->has_frames && b->has_frames)
      return PERIOD_FRAME;
   return a->has_submits && b->has_submits ? PERIOD_SUBMIT : PERIOD_CAPTURE;
}

/* Not a ratio, a rate or a level. */
static bool
adds_up(const struct measure *measure)
{
   const uint32_t ratios = BITFIELD_BIT(GPUPROF_UNIT_PERCENT) | BITFIELD_BIT(GPUPROF_UNIT_RATIO) |
                           BITFIELD_BIT(GPUPROF_UNIT_HERTZ) |
                           BITFIELD_BIT(GPUPROF_UNIT_BYTES_PER_SECOND) |
                           BITFIELD_BIT(GPUPROF_UNIT_GIGABYTES_PER_SECOND);

   return !(ratios & BITFIELD_BIT(measure->unit)) && !strcasestr(measure->name, "flight");
}

static void
add_to_series(const struct gatherer *gatherer, uint32_t range, uint32_t measure, double value,
              uint32_t flags)
{
   const struct diff *diff = gatherer->diff;

   if (diff->has_only_totals && range == WHOLE &&
       adds_up(gp_array_at(&diff->measures, struct measure, measure)))
      value /= (double)diff->num_periods[gatherer->side];
   series_add(range_add_series(diff_get_range(diff, range), measure, gatherer->side), value, flags,
              !gatherer->period && diff->omits_startup[gatherer->side]);
}

static void
add_value(struct gatherer *gatherer, uint32_t range, uint32_t measure, double value, uint32_t flags)
{
   const size_t needed_B = (measure + 1) * sizeof(struct sum);

   if (!gatherer->only_sums)
      add_to_series(gatherer, range, measure, value, flags);
   if (!gatherer->is_outermost ||
       !adds_up(gp_array_at(&gatherer->diff->measures, struct measure, measure)))
      return;

   if (gatherer->sums.size_B < needed_B)
      must(gp_array_grow(&gatherer->sums, needed_B - gatherer->sums.size_B));
   struct sum *sum = gp_array_at(&gatherer->sums, struct sum, measure);
   *sum = (struct sum){true, sum->flags | flags, sum->value + value};
}

static void
end_period(struct gatherer *gatherer)
{
   for (uint32_t i = 0; i < gp_array_count(&gatherer->sums, struct sum); i++) {
      const struct sum *sum = gp_array_at(&gatherer->sums, struct sum, i);

      if (sum->is_used)
         add_to_series(gatherer, WHOLE, i, sum->value, sum->flags);
   }
   gatherer->diff->num_periods[gatherer->side] += gatherer->sums.size_B > 0;
   gatherer->sums.size_B = 0;
}

static void
add_own_value(struct gatherer *gatherer, uint32_t range, enum own_measure own, double value,
              uint32_t flags)
{
   if (!isfinite(value))
      return;
   if (!gatherer->own[own])
      gatherer->own[own] =
         1 + diff_find_measure(gatherer->diff, gatherer->side, &own_measures[own], false);
   add_value(gatherer, range, gatherer->own[own] - 1, value, flags);
}

static void
add_row(struct gatherer *gatherer, uint32_t to, const struct gpuprof_batch *batch, uint32_t row)
{
   const struct gpuprof_range *range = batch->ranges ? batch->ranges[row] : NULL;
   const struct gpuprof_column *column = batch->columns;
   const uint32_t simulated = gatherer->info->flags & GPUPROF_FLAG_SIMULATED;
   uint32_t flags = range ? range->flags | simulated : gatherer->info->flags;

   /* Intel's counters include the time, with the flags that it deserves. */
   if (!*gatherer->info->report_format) {
      add_own_value(gatherer, to, OWN_DURATION,
                    range ? range->duration_ns : batch->duration_ns[row], flags);
   }
   if (range && range->has_trace) {
      add_own_value(gatherer, to, OWN_CLOCKS, (double)range->duration_clocks, flags);
      add_own_value(gatherer, to, OWN_WAVES, (double)range->num_waves, flags);
   }
   if (range && range->has_groups) {
      add_own_value(gatherer, to, OWN_GROUPS,
                    (double)range->groups[0] * range->groups[1] * range->groups[2], simulated);
   }

   gp_array_foreach(&gatherer->columns, const uint32_t, measure) {
      add_value(gatherer, to, *measure, column->values[row], column->flags[row]);
      column++;
   }
}

static uint64_t
get_period(const struct gatherer *gatherer, const struct gpuprof_batch *batch, uint32_t row,
           bool is_period)
{
   if (is_period)
      return batch->ids[row];

   const struct gpuprof_range *range = batch->ranges[row];
   const enum period period = gatherer->diff->period;
   return period == PERIOD_FRAME ? range->frame : period == PERIOD_SUBMIT ? range->submit : 0;
}

/* Under a filter, the labels around a row may have none of their own. */
static bool
is_outermost(struct gatherer *gatherer, const struct gpuprof_range *range)
{
   const bool is_first = !gatherer->sums.size_B;

   if (gatherer->input->filter && (is_first || range->depth < gatherer->outer_depth))
      gatherer->outer_depth = range->depth;
   return gatherer->info->has_draws || range->depth == gatherer->outer_depth;
}

static void
add_range(struct gatherer *gatherer, const struct gpuprof_batch *batch, uint32_t row,
          bool is_period)
{
   const uint64_t period = get_period(gatherer, batch, row, is_period);
   uint32_t to = WHOLE;

   if (period != gatherer->period)
      end_period(gatherer);
   gatherer->period = period;
   gatherer->is_outermost = gatherer->sums_periods && is_outermost(gatherer, batch->ranges[row]);

   if (!is_period && !gatherer->only_sums)
      to = diff_match_range(gatherer->diff, gatherer->side, &gatherer->matcher, batch->ranges[row],
                            period);
   add_row(gatherer, to, batch, row);
}

/* Returns a status. */
static int
add_ranges(struct gatherer *gatherer, struct cursor *cursor, bool are_periods)
{
   int status = STATUS_DONE;

   while (!status && cursor_next(cursor)) {
      add_range(gatherer, cursor->batch, cursor->row, are_periods);
      gatherer->diff->num_periods[gatherer->side] += are_periods;
      status = diff_check_size(gatherer->diff);
   }
   end_period(gatherer);
   return status;
}

/* Samples are read as their totals. Returns a status. */
static int
read_rows(struct gatherer *gatherer, enum gpuprof_rows rows, bool are_periods)
{
   struct view_input input = *gatherer->input;
   const struct gpuprof_batch *totals;
   struct cursor cursor;

   if (gatherer->counters)
      input.reading.counters = gatherer->counters;
   int status = cursor_open(&cursor, &input, rows);
   if (status)
      return status;

   gatherer->columns.size_B = 0;
   for (uint32_t i = 0; i < cursor.num_counters; i++) {
      *(uint32_t *)must(gp_array_add(&gatherer->columns, uint32_t)) = diff_find_measure(
         gatherer->diff, gatherer->side, gpuprof_reader_get_counter(cursor.reader, i), true);
   }

   if (rows != GPUPROF_ROWS_SAMPLES)
      status = add_ranges(gatherer, &cursor, are_periods);
   else if (gpuprof_reader_get_totals(cursor.reader, &totals))
      status = STATUS_FAILED;
   else
      add_row(gatherer, WHOLE, totals, 0);

   return cursor_close(&cursor, &gatherer->is_damaged) ? STATUS_FAILED : status;
}

/* From the first wave to the last, on the engine where that took longest, summed over the jobs. */
struct trace_span {
   uint32_t job;
   uint64_t begin;
   uint64_t job_clocks, earlier_clocks;
};

static int
begin_piece(void *data, const struct gpuprof_trace_piece *piece)
{
   struct trace_span *span = data;

   if (piece->job != span->job) {
      span->earlier_clocks += span->job_clocks;
      span->job_clocks = 0;
   }
   span->job = piece->job;
   span->begin = UINT64_MAX;
   return 0;
}

static int
extend_span(void *data, uint64_t time, uint32_t num_waves)
{
   struct trace_span *span = data;

   span->begin = MIN2(span->begin, time);
   span->job_clocks = MAX2(span->job_clocks, time - span->begin);
   return 0;
}

static int
read_whole_trace(struct gatherer *gatherer)
{
   static const struct gpuprof_trace_visitor visitor = {sizeof(visitor), begin_piece,
                                                        .occupancy = extend_span};
   struct gpuprof_trace_totals totals = {sizeof(totals)};
   struct trace_span span = {0};

   if (gpuprof_capture_decode_trace(gatherer->input->capture, &visitor, &span, &totals))
      return STATUS_FAILED;

   add_own_value(gatherer, WHOLE, OWN_CLOCKS, (double)(span.earlier_clocks + span.job_clocks),
                 totals.flags);
   add_own_value(gatherer, WHOLE, OWN_WAVES, (double)totals.num_waves, totals.flags);
   gatherer->is_damaged |= totals.num_damaged_pieces > 0;
   return STATUS_DONE;
}

static int
read_periods(struct gatherer *gatherer)
{
   const struct gpuprof_capture_info *info = gatherer->info;
   struct diff *diff = gatherer->diff;
   const bool is_frame = diff->period == PERIOD_FRAME;
   const uint64_t first = is_frame ? info->first_frame : info->first_submit;
   const uint64_t last = is_frame ? info->last_frame : info->last_submit;

   if (!diff->has_only_totals) {
      diff->omits_startup[gatherer->side] = !first && last >= MIN_PERIODS_FOR_STARTUP - 1;
      return read_rows(gatherer, is_frame ? GPUPROF_ROWS_FRAMES : GPUPROF_ROWS_SUBMITS, true);
   }

   diff->num_periods[gatherer->side] =
      diff->period == PERIOD_CAPTURE || last <= first ? 1 : last - first + 1;
   const int status =
      info->num_samples ? read_rows(gatherer, GPUPROF_ROWS_SAMPLES, true) : STATUS_DONE;
   return status || !info->num_trace_pieces ? status : read_whole_trace(gatherer);
}

static bool
has_marks(const struct gpuprof_capture_info *info)
{
   return info->num_trace_pieces || info->has_labels || info->has_draws;
}

/* Only the kinds of range that both captures can have. */
static enum gpuprof_rows
choose_marked_rows(const struct gatherer *gatherer, const struct gpuprof_capture_info *other)
{
   const enum gp_per per = gatherer->input->per;

   if (gatherer->info->has_results)
      return GPUPROF_ROWS_MARKED;
   if (per == GP_PER_LABEL || (other->has_labels && !other->has_draws))
      return GPUPROF_ROWS_LABELS;
   return per == GP_PER_DRAW || other->has_draws ? GPUPROF_ROWS_DRAWS : GPUPROF_ROWS_MARKED;
}

static int
read_parts(struct gatherer *gatherer)
{
   const struct gpuprof_capture_info *info = gatherer->info;
   const struct gpuprof_capture_info *other = diff_get_info(gatherer->diff, !gatherer->side);
   const enum gp_per per = gatherer->input->per;
   const bool wants_marks = per != GP_PER_FRAME && per != GP_PER_SUBMIT && has_marks(other);

   if (!info->num_trace_pieces &&
       ((per == GP_PER_LABEL && !info->has_labels) || (per == GP_PER_DRAW && !info->has_draws))) {
      return fail(STATUS_FAILED, "%s has no such ranges; record with that --per or with --trace",
                  gatherer->input->path);
   }

   gatherer->only_sums = gatherer->sums_periods && !wants_marks;
   if (gatherer->sums_periods || (wants_marks && has_marks(info)))
      return read_rows(gatherer, choose_marked_rows(gatherer, other), false);
   if (per != GP_PER_FRAME && !gatherer->diff->has_only_totals &&
       gatherer->diff->period == PERIOD_FRAME && info->has_submits && other->has_submits &&
       !other->has_labels && !other->has_draws)
      return read_rows(gatherer, GPUPROF_ROWS_SUBMITS, false);
   return STATUS_DONE;
}

static int
gather_side(struct diff *diff, enum side side, const char *counters)
{
   struct gatherer gatherer = {diff, side, &diff->inputs[side], diff_get_info(diff, side),
                               counters};
   const struct gpuprof_capture_info *info = gatherer.info;

   if (*info->report_format && !info->has_results)
      diff->includes_idle_time = true;

   int status = read_periods(&gatherer);
   gatherer.sums_periods = !diff->num_periods[side] && (info->has_labels || info->has_draws);
   if (gatherer.sums_periods)
      diff->summed[side] = info->has_draws ? GP_PER_DRAW : GP_PER_LABEL;
   if (!status)
      status = read_parts(&gatherer);

   diff->is_damaged[side] |= gatherer.is_damaged;
   gp_array_finish(&gatherer.columns);
   gp_array_finish(&gatherer.sums);
   gp_array_finish(&gatherer.matcher.labels);
   return status;
}

int
diff_gather(struct diff *diff)
{
   const bool is_pc = has_pc_samples(diff->inputs[OLD].capture);
   int status = STATUS_DONE;

   if (is_pc != has_pc_samples(diff->inputs[NEW].capture)) {
      return fail(STATUS_FAILED, "%s holds PC samples and %s does not, so they share nothing",
                  diff->inputs[is_pc ? OLD : NEW].path, diff->inputs[is_pc ? NEW : OLD].path);
   }

   diff->period = is_pc ? PERIOD_CAPTURE : choose_period(diff);
   for (enum side side = OLD; side < NUM_SIDES; side++) {
      diff->has_only_totals |=
         diff->period == PERIOD_CAPTURE || !tells_periods_apart(diff_get_info(diff, side));
      diff_find_range(diff, side, &(struct diff_range){get_period_name(diff->period), "", ""});
      diff->is_damaged[side] = diff_get_info(diff, side)->num_defects;
   }
   if (is_pc)
      return diff_gather_pc_samples(diff);

   char *counters[NUM_SIDES];
   diff_choose_counters(diff, counters);
   for (enum side side = OLD; !status && side < NUM_SIDES; side++)
      status = gather_side(diff, side, counters[side]);
   if (!status) {
      diff_align_places(diff);
      diff_match_new_pipelines(diff);
   }
   free(counters[OLD]);
   free(counters[NEW]);
   return status;
}
