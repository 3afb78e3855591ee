/* SPDX-License-Identifier: MIT */

/* What every reader shares: batches, time, and the flags of rows. */

#include "common/capture/reader.h"

#include <math.h>
#include <stdlib.h>

#include "common/capture/filter.h"
#include "common/capture/ranges.h"
#include "common/desc.h"
#include "common/log.h"
#include "util/clock.h"

static bool
gives_ranges(enum gpuprof_rows rows)
{
   return rows != GPUPROF_ROWS_SAMPLES && rows != GPUPROF_ROWS_CONTEXTS;
}

static int
create_columns(struct gpuprof_reader *reader)
{
   reader->num_counters = gp_array_count(&reader->counters, struct gpuprof_counter_info);
   reader->results = calloc(reader->num_counters + 1, sizeof(*reader->results));
   reader->columns = calloc(reader->num_counters + 1, sizeof(*reader->columns));
   reader->terms = calloc(reader->num_terms + 1, sizeof(*reader->terms));
   if (!reader->results || !reader->columns || !reader->terms)
      return gp_fail_no_memory(&reader->capture->log);

   for (uint32_t i = 0; i < reader->num_counters; i++) {
      const struct gp_column *result = &reader->results[i];
      reader->columns[i] = (struct gpuprof_column){result->values, result->flags};
   }

   reader->batch = (struct gpuprof_batch){
      .time_ns = reader->capture->timestamp_hz ? reader->time_ns : NULL,
      .duration_ns = reader->duration_ns,
      .columns = reader->columns,
   };
   if (reader->tally) {
      const bool has_pairs =
         reader->tally->desc.rows == GPUPROF_ROWS_SAMPLES && reader->capture->first_ticks;

      reader->batch.ids = reader->rows.ids;
      reader->batch.cpu_ns = has_pairs && reader->capture->has_clocks ? reader->rows.cpu_ns : NULL;
      reader->batch.ranges = gives_ranges(reader->tally->desc.rows) ? reader->batch_ranges : NULL;
   }
   return 0;
}

int
gp_reader_create(const struct gpuprof_capture *capture, const struct gp_reader_ops *ops,
                 const struct gpuprof_reader_desc *desc, struct gpuprof_reader **out)
{
   struct gpuprof_reader *reader = calloc(1, sizeof(*reader));
   if (!reader)
      return gp_fail_no_memory(&capture->log);

   reader->capture = capture;
   reader->filter = desc->unfiltered ? NULL : capture->filter;
   reader->ops = ops;

   int result = ops ? ops->init(reader, desc) : 0;
   const bool has_own_rows = ops && ops->read_batch;
   if (!result && ops && !has_own_rows && gp_layout_is_running(&capture->layout))
      result = gp_tally_create(capture, desc, &reader->tally);
   if (!result)
      result = create_columns(reader);
   if (!result && !reader->tally && !has_own_rows && gives_ranges(desc->rows))
      result = gp_ranges_create(reader, desc->rows, &reader->ranges);

   if (result)
      gpuprof_reader_destroy(reader);
   else
      *out = reader;
   return result;
}

static bool
wants_series(const struct gpuprof_capture *capture, const struct gpuprof_reader_desc *desc)
{
   if (!capture->series.size_B)
      return false;
   if (!capture->layout.num_signals)
      return true;
   if (desc->raw || capture->has_own_counters)
      return false;
   return !desc->counters || gp_series_has_all(capture, desc->counters);
}

static int
check_rows(const struct gpuprof_capture *capture, const struct gpuprof_reader_desc *desc)
{
   const bool running = gp_layout_is_running(&capture->layout);

   if ((uint32_t)desc->rows > GPUPROF_ROWS_MARKED)
      return gp_fail(&capture->log, -EINVAL, "%d is not a kind of row", desc->rows);
   if ((desc->one_context || desc->rows == GPUPROF_ROWS_CONTEXTS) &&
       (!running || capture->info.has_results))
      return gp_fail(&capture->log, -ENOTSUP, "%s does not tell contexts apart; only OA streams do",
                     capture->path);
   if (desc->rows > GPUPROF_ROWS_CONTEXTS && !capture->info.has_results &&
       (running || !capture->info.num_trace_pieces))
      return gp_fail(
         &capture->log, -ENODATA,
         "%s has no thread trace, which labels and draws come from; record with --trace or --per",
         capture->path);
   return 0;
}

int
gpuprof_reader_create(const struct gpuprof_capture *capture,
                      const struct gpuprof_reader_desc *caller_desc, struct gpuprof_reader **out)
{
   struct gpuprof_reader_desc desc = {0};
   if (caller_desc)
      gp_copy_desc(&desc, caller_desc);

   const bool has_counters = capture->layout.num_signals || capture->series.size_B;
   const bool has_trace = capture->info.num_trace_pieces;
   const bool needs_counters = !has_trace || !gives_ranges(desc.rows) || desc.counters || desc.raw;
   if (needs_counters && !has_counters) {
      return gp_fail(&capture->log, -ENODATA, "%s holds no counters%s", capture->path,
                     has_trace ? ", only a thread trace" : "");
   }

   const int result = check_rows(capture, &desc);
   if (result)
      return result;
   if (!needs_counters && (!has_counters || desc.without_counters))
      return gp_reader_create(capture, NULL, &desc, out);

   if (capture->info.has_results)
      return gp_reader_create(capture, &gp_result_reader_ops, &desc, out);
   return gp_reader_create(
      capture, wants_series(capture, &desc) ? &gp_series_reader_ops : &gp_signal_reader_ops, &desc,
      out);
}

void
gpuprof_reader_destroy(struct gpuprof_reader *reader)
{
   if (!reader)
      return;

   gp_ranges_destroy(reader->ranges);
   if (reader->ops)
      reader->ops->finish(reader);
   gp_tally_destroy(reader->tally);
   gp_array_finish(&reader->counters);
   gp_array_finish(&reader->rows.cursor.buffer);
   free(reader->rows.signals);
   free(reader->rows.series);
   free(reader->results);
   free(reader->columns);
   free(reader->terms);
   free(reader->filtered_sums);
   free(reader);
}

const struct gpuprof_counter_info *
gpuprof_reader_get_counter(const struct gpuprof_reader *reader, uint32_t index)
{
   return gp_array_get(&reader->counters, struct gpuprof_counter_info, index);
}

/* A clock that steps back, as a GPU reset makes it, adds no time. */
void
gp_reader_advance_clock(struct gpuprof_reader *reader, uint32_t row)
{
   const uint64_t hz = reader->capture->timestamp_hz;
   const uint64_t ticks = reader->rows.ticks[row];
   const uint64_t duration_ticks = reader->rows.duration_ticks[row];
   const bool timed = duration_ticks != GP_UNKNOWN_TICKS;

   uint64_t step_ticks = timed ? duration_ticks : 0;
   if (reader->num_samples && ticks >= reader->previous_ticks)
      step_ticks = ticks - reader->previous_ticks;

   /* Rows on a timeline may leave time out, or overlap. */
   const uint64_t first_ticks = reader->capture->first_ticks;
   if (first_ticks)
      step_ticks = ticks - MIN2(ticks, first_ticks + reader->elapsed_ticks);

   /* Samples share the ranges' origin, though the first job may have lost samples, or have none. */
   const uint64_t start_ticks = reader->capture->info.start_ticks;
   if (!reader->num_samples && start_ticks && ticks >= start_ticks)
      step_ticks = ticks - start_ticks;

   reader->elapsed_ticks = gp_add_saturating(reader->elapsed_ticks, step_ticks);
   reader->previous_ticks = ticks;
   reader->num_samples++;
   if (timed) {
      reader->num_timed_samples++;
      reader->timed_ticks = gp_add_saturating(reader->timed_ticks, duration_ticks);
   }

   reader->time_ns[row] = gp_ticks_to_ns(reader->elapsed_ticks, hz);
   reader->duration_ns[row] = timed ? gp_ticks_to_duration_ns(duration_ticks, hz) : NAN;
}

int
gp_reader_fetch_rows(struct gpuprof_reader *reader)
{
   const struct gpuprof_capture *capture = reader->capture;
   struct gp_rows *rows = &reader->rows;

   if (!reader->ops || reader->has_ended)
      return 0;

   const int result =
      reader->tally ? gp_tally_read(reader->tally, rows) : capture->format->read(capture, rows);
   if (result)
      return result;

   for (uint32_t row = 0; row < rows->num_rows; row++) {
      gp_reader_advance_clock(reader, row);
      rows->flags[row] |= capture->row_flags;
   }
   if (reader->filter)
      return gp_filter_add_rows(reader);

   for (uint32_t row = 0; row < rows->num_rows; row++)
      reader->flags |= rows->flags[row];
   if (!capture->sums)
      reader->ops->accumulate(reader, 0, rows->num_rows, reader->terms);
   return 0;
}

static const struct gpuprof_batch *
finish_batch(struct gpuprof_reader *reader, const uint16_t *flags, uint32_t num_rows)
{
   for (uint32_t i = 0; i < reader->num_counters; i++) {
      for (uint32_t row = 0; row < num_rows; row++)
         reader->results[i].flags[row] |= flags[row];
   }
   reader->batch.num_rows = num_rows;
   return &reader->batch;
}

static void
describe_tallied_range(struct gpuprof_reader *reader, uint32_t row)
{
   const struct gpuprof_capture *capture = reader->capture;
   const struct gp_rows *rows = &reader->rows;
   const bool is_frame = reader->tally->desc.rows == GPUPROF_ROWS_FRAMES;
   const double end_ns = capture->timestamp_hz ? (double)reader->time_ns[row] : NAN;
   const double begin_ns = capture->timestamp_hz && rows->begin_ticks[row] <= rows->ticks[row]
                              ? (double)gp_tally_get_time_ns(reader->tally, rows->begin_ticks[row])
                              : NAN;

   reader->tallied_ranges[row] = (struct gpuprof_range){
      .kind = is_frame ? GPUPROF_RANGE_FRAME : GPUPROF_RANGE_SUBMIT,
      .index = rows->ids[row],
      .name = "",
      .pipeline_name = "",
      .flags = rows->flags[row],
      .has_frame = is_frame || capture->info.has_frames,
      .has_submit = !is_frame,
      .frame = rows->frames[row],
      .submit = is_frame ? 0 : rows->ids[row],
      .begin_ns = begin_ns,
      .end_ns = end_ns,
      .duration_ns = reader->duration_ns[row],
   };
   reader->batch_ranges[row] = &reader->tallied_ranges[row];
}

/* Under a filter the batch may be empty though the rows are not. */
static int
evaluate_next_rows(struct gpuprof_reader *reader)
{
   const int result = gp_reader_fetch_rows(reader);

   reader->batch.num_rows = 0;
   if (result || !reader->rows.num_rows)
      return result;
   if (reader->filter && !memchr(reader->passes, true, reader->rows.num_rows))
      return 0;

   for (uint32_t row = 0; reader->batch.ranges && row < reader->rows.num_rows; row++)
      describe_tallied_range(reader, row);

   reader->ops->evaluate(reader);
   finish_batch(reader, reader->rows.flags, reader->rows.num_rows);
   if (reader->filter)
      gp_filter_thin_batch(reader);
   return 0;
}

int
gpuprof_reader_next(struct gpuprof_reader *reader, const struct gpuprof_batch **out)
{
   if (reader->ranges)
      return gp_ranges_next(reader->ranges, out);
   if (reader->ops->read_batch) {
      const int result = reader->ops->read_batch(reader);
      *out = reader->batch.num_rows ? &reader->batch : NULL;
      return result;
   }

   do {
      const int result = evaluate_next_rows(reader);
      if (result)
         return result;
   } while (reader->rows.num_rows && !reader->batch.num_rows);

   *out = reader->batch.num_rows ? &reader->batch : NULL;
   return 0;
}

/* The sample after an overwritten one has no start, but its events are in the totals. All samples
 * span the same number of clocks, so it is taken to have lasted as long as the others.
 */
static double
get_total_duration_ns(const struct gpuprof_reader *reader)
{
   if (!reader->num_timed_samples)
      return NAN;

   const double mean_ticks = (double)reader->timed_ticks / (double)reader->num_timed_samples;
   const double untimed_ticks =
      mean_ticks * (double)(reader->num_samples - reader->num_timed_samples);
   return gp_ticks_to_duration_ns((double)reader->timed_ticks + untimed_ticks,
                                  reader->capture->timestamp_hz);
}

/* Get to the end without reading, by what opening the capture added up. */
static void
skip_rows(struct gpuprof_reader *reader)
{
   const struct gpuprof_capture *capture = reader->capture;
   const struct gp_sample_times *times = &capture->times;

   reader->rows.num_rows = 0;
   reader->has_ended = true;
   if (!times->count)
      return;

   /* Only the first sample's time depends on more than the samples. */
   reader->num_samples = reader->elapsed_ticks = 0;
   reader->rows.ticks[0] = times->first_ticks;
   reader->rows.duration_ticks[0] = times->first_duration_ticks;
   gp_reader_advance_clock(reader, 0);

   reader->elapsed_ticks = gp_add_saturating(reader->elapsed_ticks, times->elapsed_ticks);
   reader->num_samples = times->count;
   reader->num_timed_samples = times->num_timed;
   reader->timed_ticks = times->timed_ticks;
   reader->flags |= capture->row_flags;
   gp_signal_reader_set_terms(reader, capture->sums);
}

int
gpuprof_reader_get_totals(struct gpuprof_reader *reader, const struct gpuprof_batch **out)
{
   if (reader->ops && reader->ops->read_totals) {
      *out = &reader->batch;
      return reader->ops->read_totals(reader);
   }
   if (reader->ranges)
      gp_ranges_stop(reader->ranges);
   if (reader->capture->sums && reader->ops && !reader->filter)
      skip_rows(reader);
   if (reader->tally)
      gp_tally_merge_rows(reader->tally);

   do {
      const int result = gp_reader_fetch_rows(reader);
      if (result)
         return result;
   } while (reader->rows.num_rows);

   const uint16_t flags = reader->flags | reader->capture->info.flags;

   reader->time_ns[0] = gp_reader_get_elapsed_ns(reader);
   reader->duration_ns[0] = get_total_duration_ns(reader);
   reader->batch.ranges = NULL;

   const struct gp_sums sums = {reader->terms, (double)reader->num_samples, reader->duration_ns[0]};
   int result = 0;
   if (reader->ops && reader->filter)
      result = gp_filter_evaluate_totals(reader);
   else if (reader->ops)
      reader->ops->evaluate_sums(reader, &sums);
   *out = finish_batch(reader, &flags, 1);
   return result;
}

void
gpuprof_reader_get_trace_totals(const struct gpuprof_reader *reader,
                                struct gpuprof_trace_totals *caller_totals)
{
   struct gpuprof_trace_totals totals = {0};

   if (reader->ranges)
      totals = *gp_ranges_get_totals(reader->ranges);
   if (reader->ranges && reader->filter) {
      totals.num_waves = reader->filter->num_waves;
      totals.num_traced_waves = reader->filter->num_traced_waves;
   }
   gp_return_desc(caller_totals, &totals);
}
