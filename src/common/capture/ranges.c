/* SPDX-License-Identifier: MIT */

/* Turns one job at a time into ranges: all of it for frames and submits, or by its markers. */

#include "common/capture/ranges.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "common/capture/range_rows.h"
#include "common/log.h"
#include "util/clock.h"

#define NUM_QUEUES      (GPUPROF_QUEUE_COMPUTE + 1)
#define MAX_LABEL_DEPTH 256

/* A stretch of a job, in its shader clocks. */
struct stretch {
   bool has_begun;
   uint64_t begin;
   uint64_t end;
   uint64_t num_waves;
   uint32_t flags;
   /* When all work before it had ended. */
   uint64_t clear;
};

struct label {
   char *text;
   /* NULL if labels are not asked for. */
   struct gp_range_row *row;
   /* Its part of the job at hand. */
   struct stretch stretch;
};

/* A queue's labels, outermost first. Those from num_open on ended after a job's last command
 * buffer, and go on if the next job begins them again before its first.
 */
struct labels {
   struct label stack[MAX_LABEL_DEPTH];
   uint32_t count;
   uint32_t num_open;
   uint64_t num_too_deep;
};

struct gp_ranges {
   const struct gpuprof_capture *capture;
   enum gpuprof_rows kind;
   struct gp_range_rows rows;
   /* Of struct gp_code *: the pipelines that have names, by hash and then by age. */
   struct gp_array named_codes;

   /* The job at hand, and where the next is. */
   struct gp_span job;
   uint32_t job_index;
   struct gp_marks trace;
   struct gp_job_clock clock;
   uint32_t next_piece;
   struct gp_cursor cursor;
   bool has_ended;
   bool is_stopped;

   /* When the latest job began, also counted from the start of the capture. */
   bool has_started;
   uint64_t previous_ticks;
   double job_ticks;
   /* When the job's work so far had ended, and the mark of the next to have waves. */
   uint64_t clear;
   size_t next_busy;

   /* The frame or submit that the next job may add to. */
   struct gp_range_row *whole;
   struct labels labels[NUM_QUEUES];
   uint64_t num_labels;
   uint64_t num_works;
   uint64_t num_stray_ends;
   uint64_t num_dropped_labels;
   struct gpuprof_trace_totals totals;
};

static int
compare_codes(const void *a, const void *b)
{
   const struct gpuprof_code_info *first = &(*(const struct gp_code *const *)a)->info;
   const struct gpuprof_code_info *second = &(*(const struct gp_code *const *)b)->info;

   if (first->id != second->id)
      return first->id < second->id ? -1 : 1;
   return (first->index > second->index) - (first->index < second->index);
}

static int
index_names(struct gp_ranges *self)
{
   gp_array_foreach(&self->capture->codes, const struct gp_code, code) {
      if (*code->info.name && gp_array_append(&self->named_codes, &code, sizeof(void *)))
         return gp_fail_no_memory(&self->capture->log);
   }
   if (self->named_codes.size_B) {
      qsort(self->named_codes.data, gp_array_count(&self->named_codes, void *), sizeof(void *),
            compare_codes);
   }
   return 0;
}

/* The latest name that the pipeline had been given by this job, else its first. */
static const char *
find_pipeline_name(const struct gp_ranges *self, uint64_t hash)
{
   const struct gp_code *const *codes = self->named_codes.data;
   const size_t count = gp_array_count(&self->named_codes, void *);
   size_t low = 0, high = count;

   while (low < high) {
      const size_t middle = low + (high - low) / 2;
      const struct gp_code *code = codes[middle];

      if (code->info.id < hash || (code->info.id == hash && code->first_job <= self->job_index))
         low = middle + 1;
      else
         high = middle;
   }
   if (low && codes[low - 1]->info.id == hash)
      return codes[low - 1]->info.name;
   return low < count && codes[low]->info.id == hash ? codes[low]->info.name : "";
}

static double
to_ns(const struct gp_ranges *self, double ticks)
{
   const uint64_t hz = self->capture->timestamp_hz;

   return hz ? ticks * (double)NS_PER_S / (double)hz : NAN;
}

static struct gpuprof_range
describe_range(const struct gp_ranges *self, enum gpuprof_range_kind kind, uint64_t index)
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

/* Add a time of the job, in its ticks, to the row. */
static void
add_time(const struct gp_ranges *self, struct gp_range_row *row, double begin, double end)
{
   const struct gp_sample_time *samples = self->clock.samples.data;
   const size_t count = gp_array_count(&self->clock.samples, struct gp_sample_time);
   const double sampled =
      count ? fmin(end, samples[count - 1].end_ticks) - fmax(begin, samples[0].begin_ticks) : 0;

   if (isnan(row->range.begin_ns))
      row->range.begin_ns = to_ns(self, self->job_ticks + begin);
   row->range.end_ns = to_ns(self, self->job_ticks + end);
   row->ticks += end - begin;
   row->range.duration_ns = to_ns(self, row->ticks);
   row->unsampled_ticks += end - begin - fmax(sampled, 0);
   row->counter_flags |= self->clock.sample_flags;
   row->range.flags |= self->trace.flags;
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
         describe_range(self, per_frame ? GPUPROF_RANGE_FRAME : GPUPROF_RANGE_SUBMIT, index);
      if (!(self->whole = gp_range_rows_add(&self->rows, &range)))
         return -ENOMEM;
   }

   add_time(self, self->whole, 0, is_timed ? (double)(job->end_ticks - job->begin_ticks) : NAN);
   self->whole->range.flags |= job->job.flags & GP_FLAGS_MASK;
   self->whole->range.num_waves += self->trace.num_waves;
   self->whole->range.duration_clocks += self->trace.end;

   const size_t num_samples = gp_array_count(&self->clock.samples, struct gp_sample_time);
   return gp_range_rows_add_part(&self->rows, self->whole, 0, (double)num_samples);
}

/* When the first work with waves from this mark on was asked for. */
static uint64_t
find_next_work(struct gp_ranges *self, size_t index)
{
   const struct gp_mark *marks = self->trace.marks.data;
   const size_t count = gp_array_count(&self->trace.marks, struct gp_mark);

   self->next_busy = MAX2(self->next_busy, index);
   while (self->next_busy < count && !marks[self->next_busy].num_waves)
      self->next_busy++;
   return self->next_busy < count ? marks[self->next_busy].time : UINT64_MAX;
}

/* next_mark is the first that is not part of the stretch. */
static int
add_stretch(struct gp_ranges *self, struct gp_range_row *row, const struct stretch *stretch,
            size_t next_mark)
{
   const struct gp_job_clock *clock = &self->clock;
   const uint64_t next = find_next_work(self, next_mark);
   const double begin = gp_job_clock_get_ticks(clock, stretch->begin);
   const double end = gp_job_clock_get_ticks(clock, stretch->end);
   const double alone_begin = gp_job_clock_get_ticks(clock, MAX2(stretch->begin, stretch->clear));
   const double alone_end = gp_job_clock_get_ticks(clock, MIN2(stretch->end, next));

   add_time(self, row, begin, end);
   row->shared_ticks += end - begin - fmax(alone_end - alone_begin, 0);
   row->range.duration_clocks += stretch->end - stretch->begin;
   row->range.num_waves += stretch->num_waves;
   row->range.flags |= stretch->flags | (clock->has_guessed_rate ? GPUPROF_FLAG_ESTIMATED : 0);
   row->counter_flags |= clock->has_guessed_start ? GPUPROF_FLAG_ESTIMATED : 0;

   return gp_range_rows_add_part(&self->rows, row, gp_job_clock_count_samples(clock, begin),
                                 gp_job_clock_count_samples(clock, end));
}

static void
extend(struct stretch *stretch, const struct stretch *inner)
{
   if (!inner->has_begun)
      return;
   if (!stretch->has_begun) {
      *stretch = *inner;
      return;
   }
   stretch->end = MAX2(stretch->end, inner->end);
   stretch->num_waves += inner->num_waves;
   stretch->flags |= inner->flags;
}

static struct stretch
get_stretch(const struct gp_ranges *self, const struct gp_mark *mark)
{
   return (struct stretch){true, mark->time, mark->end, mark->num_waves, mark->flags, self->clear};
}

/* End the label's part of this job, which is also part of the label around it. */
static int
settle_label(struct gp_ranges *self, struct labels *labels, uint32_t depth, size_t next_mark)
{
   struct label *label = &labels->stack[depth];
   const struct stretch stretch = label->stretch;

   label->stretch = (struct stretch){0};
   if (depth)
      extend(&label[-1].stretch, &stretch);
   return label->row && stretch.has_begun ? add_stretch(self, label->row, &stretch, next_mark) : 0;
}

static void
close_ended_labels(struct gp_ranges *self, struct labels *labels)
{
   while (labels->count > labels->num_open) {
      struct label *label = &labels->stack[--labels->count];

      if (label->row)
         gp_range_rows_close(&self->rows, label->row);
      free(label->text);
      *label = (struct label){0};
   }
}

static int
begin_label(struct gp_ranges *self, struct labels *labels, size_t index)
{
   struct gp_mark *mark = gp_array_at(&self->trace.marks, struct gp_mark, index);

   if (labels->num_open == MAX_LABEL_DEPTH) {
      labels->num_too_deep++;
      self->num_dropped_labels++;
      return 0;
   }

   struct label *label = &labels->stack[labels->num_open];
   const bool goes_on = labels->num_open < labels->count && mark->is_outside &&
                        self->trace.has_command_buffers && index <= labels->num_open &&
                        strcmp(label->text, mark->text) == 0;
   if (!goes_on) {
      struct gpuprof_range range = describe_range(self, GPUPROF_RANGE_LABEL, self->num_labels++);

      close_ended_labels(self, labels);
      range.depth = labels->count++;
      range.name = label->text = mark->text;
      mark->text = NULL;
      if (self->kind != GPUPROF_ROWS_DRAWS &&
          !(label->row = gp_range_rows_add(&self->rows, &range)))
         return -ENOMEM;
   }
   label->stretch = get_stretch(self, mark);
   labels->num_open++;
   return 0;
}

static int
end_label(struct gp_ranges *self, struct labels *labels, size_t index)
{
   const struct gp_mark *mark = gp_array_at(&self->trace.marks, struct gp_mark, index);
   const struct stretch end = get_stretch(self, mark);

   if (labels->num_too_deep) {
      labels->num_too_deep--;
      return 0;
   }
   if (!labels->num_open) {
      self->num_stray_ends++;
      return 0;
   }

   extend(&labels->stack[--labels->num_open].stretch, &end);
   const int result = settle_label(self, labels, labels->num_open, index + 1);
   if (!mark->is_outside || !self->trace.has_command_buffers)
      close_ended_labels(self, labels);
   return result;
}

static int
add_work_row(struct gp_ranges *self, const struct labels *labels, size_t index)
{
   const struct gp_mark *mark = gp_array_at(&self->trace.marks, struct gp_mark, index);
   const struct stretch stretch = get_stretch(self, mark);
   struct gpuprof_range range =
      describe_range(self, mark->kind == GP_MARK_DRAW ? GPUPROF_RANGE_DRAW : GPUPROF_RANGE_DISPATCH,
                     self->num_works++);
   char hash[sizeof("0x0123456789abcdef")];

   range.depth = labels->count;
   range.has_groups = mark->has_groups;
   memcpy(range.groups, mark->groups, sizeof(range.groups));
   if (mark->has_pipeline) {
      snprintf(hash, sizeof(hash), "0x%016" PRIx64, mark->pipeline_hash);
      range.has_pipeline = true;
      range.pipeline_hash = mark->pipeline_hash;
      range.pipeline_name = find_pipeline_name(self, mark->pipeline_hash);
      range.name = *range.pipeline_name ? range.pipeline_name : hash;
   }
   if (labels->count && *labels->stack[labels->count - 1].text)
      range.name = labels->stack[labels->count - 1].text;

   struct gp_range_row *row = gp_range_rows_add(&self->rows, &range);
   const int result = row ? add_stretch(self, row, &stretch, index + 1) : -ENOMEM;
   if (!result)
      gp_range_rows_close(&self->rows, row);
   return result;
}

/* The driver's own work has no row, but a label has all that ran inside it. */
static int
add_work(struct gp_ranges *self, struct labels *labels, size_t index)
{
   const struct gp_mark *mark = gp_array_at(&self->trace.marks, struct gp_mark, index);
   const struct stretch stretch = get_stretch(self, mark);
   int result = 0;

   close_ended_labels(self, labels);
   if (mark->kind != GP_MARK_INTERNAL && self->kind != GPUPROF_ROWS_LABELS)
      result = add_work_row(self, labels, index);
   if (labels->count)
      extend(&labels->stack[labels->count - 1].stretch, &stretch);
   if (mark->num_waves)
      self->clear = MAX2(self->clear, mark->end);
   return result;
}

static void
cut_labels(struct gp_ranges *self, struct labels *labels)
{
   if (labels->num_open) {
      gp_warn(
         &self->capture->log,
         "%s: the trace lacks the end of the label '%s'%s, which is closed after its last work",
         self->capture->path, labels->stack[0].text,
         labels->num_open > 1 ? " and of others inside it" : "");
   }
   for (uint32_t i = 0; i < labels->num_open; i++) {
      if (labels->stack[i].row)
         labels->stack[i].row->range.flags |= GPUPROF_FLAG_TRUNCATED;
   }
   labels->num_open = labels->num_too_deep = 0;
   close_ended_labels(self, labels);
}

static int
add_marks(struct gp_ranges *self)
{
   const size_t count = gp_array_count(&self->trace.marks, struct gp_mark);
   struct labels *labels = &self->labels[self->job.job.queue % NUM_QUEUES];
   int result = 0;

   self->clear = self->next_busy = 0;
   for (size_t i = 0; !result && i < count; i++) {
      const struct gp_mark *mark = gp_array_at(&self->trace.marks, struct gp_mark, i);

      if (gp_mark_is_work(mark))
         result = add_work(self, labels, i);
      else
         result = (mark->kind == GP_MARK_LABEL_BEGIN ? begin_label : end_label)(self, labels, i);
   }
   for (uint32_t depth = labels->num_open; !result && depth-- > 0;)
      result = settle_label(self, labels, depth, count);

   /* Their ends may be in what is missing, and they must not take in all later jobs. */
   if (!result && (self->trace.is_damaged || (self->trace.flags & GPUPROF_FLAG_TRUNCATED)))
      cut_labels(self, labels);
   return result;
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
   const struct gpuprof_capture *capture = self->capture;

   if (self->whole)
      gp_range_rows_close(&self->rows, self->whole);
   for (size_t i = 0; i < NUM_QUEUES; i++)
      cut_labels(self, &self->labels[i]);

   if (self->num_stray_ends) {
      gp_warn(&capture->log,
              "%s: the trace has the ends, but not the beginnings, of %" PRIu64
              " of its labels; they have no rows",
              capture->path, self->num_stray_ends);
   }
   if (self->num_dropped_labels) {
      gp_warn(&capture->log, "%s: labels are nested more than %d deep, so %" PRIu64 " have no rows",
              capture->path, MAX_LABEL_DEPTH, self->num_dropped_labels);
   }
   self->has_ended = true;
}

static int
advance(struct gp_ranges *self)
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
   result = self->kind > GPUPROF_ROWS_CONTEXTS ? add_marks(self) : add_whole_job(self);
   return result ? result : gp_range_rows_sweep(&self->rows, &self->clock);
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
   return result ? result : index_names(self);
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

   for (size_t i = 0; i < NUM_QUEUES; i++) {
      for (uint32_t depth = 0; depth < self->labels[i].count; depth++)
         free(self->labels[i].stack[depth].text);
   }
   gp_range_rows_finish(&self->rows);
   gp_job_clock_finish(&self->clock);
   gp_marks_finish(&self->trace);
   gp_array_finish(&self->cursor.buffer);
   gp_array_finish(&self->named_codes);
   free(self);
}
