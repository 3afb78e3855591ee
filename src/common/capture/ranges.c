/* SPDX-License-Identifier: MIT */

/* Turns one job at a time into ranges: all of it for frames and submits, or by its markers. */

#include "common/capture/ranges.h"

#include <math.h>
#include <stdlib.h>

#include "common/capture/filter.h"
#include "common/capture/ranges_private.h"
#include "common/log.h"
#include "util/clock.h"

static double
to_ns(const struct gp_ranges *self, double ticks)
{
   return gp_ticks_to_duration_ns(ticks, self->capture->timestamp_hz);
}

double
gp_ranges_get_time_ns(const struct gp_ranges *self, double ticks)
{
   return to_ns(self, self->job_ticks + ticks);
}

struct gpuprof_range
gp_ranges_describe(const struct gp_ranges *self, enum gpuprof_range_kind kind, uint64_t index)
{
   const struct gpuprof_capture_info *info = &self->capture->info;

   return (struct gpuprof_range){
      .kind = kind,
      .index = index,
      .name = "",
      .pipeline_name = "",
      .flags = self->capture->row_flags,
      .has_frame = info->has_frames,
      .has_submit = info->has_submits && kind != GPUPROF_RANGE_FRAME,
      .has_trace = info->num_trace_pieces,
      .frame = self->job.job.frame,
      .submit = self->job.job.submit,
      .begin_ns = NAN,
      .end_ns = NAN,
   };
}

void
gp_ranges_add_time(const struct gp_ranges *self, struct gp_range_row *row, double begin, double end)
{
   const struct gp_sample_time *samples = self->clock.samples.data;
   const size_t count = gp_array_count(&self->clock.samples, struct gp_sample_time);
   const double sampled =
      count ? fmin(end, samples[count - 1].end_ticks) - fmax(begin, samples[0].begin_ticks) : 0;

   if (isnan(row->range.begin_ns))
      row->range.begin_ns = gp_ranges_get_time_ns(self, begin);
   row->range.end_ns = gp_ranges_get_time_ns(self, end);
   row->ticks += end - begin;
   row->range.duration_ns = to_ns(self, row->ticks);
   row->unsampled_ticks += end - begin - fmax(sampled, 0);
   row->counter_flags |= self->clock.sample_flags;
   row->range.flags |= self->trace.flags;
}

/* Under a filter's names, a frame or submit has only the time in which their ranges ran. */
static int
add_chosen_parts(struct gp_ranges *self, struct gp_range_row *row)
{
   const struct gp_filter *filter = self->rows.reader->filter;
   const struct gp_piece_filter *piece =
      gp_array_at(&filter->pieces, struct gp_piece_filter, self->next_piece - 1);
   int result = 0;

   for (size_t i = 0; !result && i < piece->num_parts; i++) {
      const struct gp_part *part =
         gp_array_at(&filter->parts, struct gp_part, piece->first_part + i);
      const double begin = gp_job_clock_get_ticks(&self->clock, part->begin);
      const double end = gp_job_clock_get_ticks(&self->clock, part->end);

      gp_ranges_add_time(self, row, begin, end);
      row->is_left_out = false;
      row->shared_ticks += part->shared_ticks;
      row->range.flags |= part->flags;
      row->range.num_waves += part->num_waves;
      row->range.duration_clocks += part->end - part->begin;
      result =
         gp_range_rows_add_part(&self->rows, row, gp_job_clock_count_samples(&self->clock, begin),
                                gp_job_clock_count_samples(&self->clock, end));
   }
   return result;
}

static int
add_whole_job(struct gp_ranges *self)
{
   const bool per_frame = self->kind == GPUPROF_ROWS_FRAMES;
   const struct gp_span *job = &self->job;
   const uint64_t index = per_frame ? job->job.frame : job->job.submit;
   const bool is_timed = job->begin_ticks && job->end_ticks >= job->begin_ticks;

   if (self->whole && self->whole->range.index != index) {
      gp_range_rows_close(&self->rows, self->whole);
      self->whole = NULL;
   }
   if (!self->whole) {
      const struct gpuprof_range range =
         gp_ranges_describe(self, per_frame ? GPUPROF_RANGE_FRAME : GPUPROF_RANGE_SUBMIT, index);
      if (!(self->whole = gp_range_rows_add(&self->rows, &range)))
         return -ENOMEM;
      self->whole->is_left_out = gp_filter_has_names(self->rows.reader->filter);
   }
   if (gp_filter_has_names(self->rows.reader->filter))
      return add_chosen_parts(self, self->whole);

   gp_ranges_add_time(self, self->whole, 0,
                      is_timed ? (double)(job->end_ticks - job->begin_ticks) : NAN);
   self->whole->range.flags |= job->job.flags & GP_FLAGS_MASK;
   self->whole->range.num_waves += self->trace.num_waves;
   self->whole->range.duration_clocks += self->trace.end;

   const size_t num_samples = gp_array_count(&self->clock.samples, struct gp_sample_time);
   return gp_range_rows_add_part(&self->rows, self->whole, 0, (double)num_samples);
}

/* Returns 1 with the next job and its trace, 0 after the last, or a negative errno. */
static int
read_job(struct gp_ranges *self)
{
   const struct gpuprof_capture *capture = self->capture;
   const uint32_t first = self->next_piece;
   const struct gpuprof_trace_piece *piece = gpuprof_capture_get_trace_piece(capture, first), *next;

   if (!capture->info.num_trace_pieces)
      return capture->format->next_job(capture, &self->cursor, &self->job);
   if (!piece)
      return 0;

   while ((next = gpuprof_capture_get_trace_piece(capture, self->next_piece)) &&
          next->job == piece->job)
      self->next_piece++;

   self->job_index = piece->job;
   self->job = (struct gp_span){
      {piece->frame, piece->submit, piece->queue}, piece->begin_ticks, piece->end_ticks};

   gp_marks_finish(&self->trace);
   const int result = gp_marks_read(capture, first, self->next_piece, &self->trace, &self->totals);
   return result ? result : 1;
}

/* The capture starts with its first job. A clock that steps back adds no time. */
static void
place_job(struct gp_ranges *self)
{
   const uint64_t ticks = self->clock.origin_ticks;

   if (!self->has_started && !self->job.begin_ticks)
      self->job_ticks = -gp_job_clock_get_ticks(&self->clock, 0);
   else if (self->has_started && ticks > self->previous_ticks)
      self->job_ticks += (double)(ticks - self->previous_ticks);
   self->previous_ticks = ticks;
   self->has_started = true;
}

static void
end_capture(struct gp_ranges *self)
{
   if (self->marked)
      gp_marked_end(self->marked);
   if (self->whole)
      gp_range_rows_close(&self->rows, self->whole);
   self->has_ended = true;
}

/* Returns as read_job(). */
static int
begin_job(struct gp_ranges *self)
{
   int result = read_job(self);
   if (!result)
      end_capture(self);
   if (result <= 0)
      return result;

   result = gp_job_clock_advance(&self->clock, self->capture, &self->job, &self->trace);
   if (result)
      return result;

   place_job(self);
   return 1;
}

static int
advance(struct gp_ranges *self)
{
   int result = self->is_in_job ? 1 : begin_job(self);
   if (result <= 0)
      return result;

   result = self->marked ? gp_marked_add_some(self->marked) : add_whole_job(self);
   self->is_in_job = result > 0;
   if (result)
      return MIN2(result, 0);

   if (gp_filter_is_surveying(self->rows.reader->filter))
      result = gp_filter_end_job(self);
   return result ? result : gp_range_rows_sweep(&self->rows, &self->clock, SIZE_MAX);
}

int
gp_ranges_next(struct gp_ranges *self, const struct gpuprof_batch **out)
{
   *out = NULL;
   while (!self->is_stopped) {
      gp_range_rows_fill_batch(&self->rows);
      if (self->rows.batch.num_rows)
         *out = &self->rows.batch;
      if (*out || self->has_ended)
         break;

      const int result = advance(self);
      if (result) {
         self->is_stopped = true;
         return result;
      }
   }
   return 0;
}

int
gp_ranges_create(struct gpuprof_reader *reader, enum gpuprof_rows rows, struct gp_ranges **out)
{
   const struct gpuprof_capture *capture = reader->capture;
   const struct gpuprof_capture_info *info = &capture->info;

   if (!info->num_trace_pieces && !capture->format->next_job) {
      return gp_fail(&capture->log, -ENOTSUP,
                     "%s has no totals of frames or submits; see its samples", capture->path);
   }

   struct gp_ranges *self = *out = calloc(1, sizeof(*self));
   if (!self)
      return gp_fail_no_memory(&capture->log);

   self->capture = capture;
   self->kind = rows;
   self->rows.reader = reader;
   self->has_ended = (rows == GPUPROF_ROWS_FRAMES && !info->has_frames) ||
                     (rows == GPUPROF_ROWS_SUBMITS && !info->has_submits);

   const int result = gp_job_clock_init(&self->clock, reader);
   return result || rows < GPUPROF_ROWS_LABELS ? result : gp_marked_create(self, &self->marked);
}

void
gp_ranges_stop(struct gp_ranges *self)
{
   self->is_stopped = true;
}

const struct gpuprof_trace_totals *
gp_ranges_get_totals(const struct gp_ranges *self)
{
   return &self->totals;
}

void
gp_ranges_destroy(struct gp_ranges *self)
{
   if (!self)
      return;

   gp_marked_destroy(self->marked);
   gp_range_rows_finish(&self->rows);
   gp_job_clock_finish(&self->clock);
   gp_marks_finish(&self->trace);
   gp_array_finish(&self->cursor.buffer);
   free(self);
}
