/* SPDX-License-Identifier: MIT */

/* The ranges that markers give: labels, which nest and may span jobs, and the work inside them. */

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "common/capture/filter.h"
#include "common/capture/ranges_private.h"
#include "common/log.h"
#include "common/plan.h"

#define MAX_LABEL_DEPTH 256
#define MARKS_PER_STEP  1024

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
   /* A filter's names choose it, or a label around it. */
   bool is_chosen;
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

struct gp_marked {
   struct gp_ranges *ranges;
   /* Of struct gp_code *: the pipelines that have names, by hash and then by age. */
   struct gp_array named_codes;

   /* When the job's work so far had ended, and the mark of the next to have waves. */
   uint64_t clear;
   size_t next_busy;
   /* The job's first mark that has not been added. */
   size_t next_mark;

   struct labels labels[GP_NUM_QUEUES];
   uint64_t num_labels;
   uint64_t num_works;
   uint64_t num_stray_ends;
   uint64_t num_dropped_labels;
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
index_names(struct gp_marked *self)
{
   gp_array_foreach(&self->ranges->capture->codes, const struct gp_code, code) {
      if (*code->info.name && gp_array_append(&self->named_codes, &code, sizeof(void *)))
         return gp_fail_no_memory(&self->ranges->capture->log);
   }
   if (self->named_codes.size_B) {
      qsort(self->named_codes.data, gp_array_count(&self->named_codes, void *), sizeof(void *),
            compare_codes);
   }
   return 0;
}

/* The latest name that the pipeline had been given by this job, else its first. */
static const char *
find_pipeline_name(const struct gp_marked *self, uint64_t hash)
{
   const struct gp_code *const *codes = self->named_codes.data;
   const size_t count = gp_array_count(&self->named_codes, void *);
   size_t low = 0, high = count;

   while (low < high) {
      const size_t middle = low + (high - low) / 2;
      const struct gp_code *code = codes[middle];

      if (code->info.id < hash ||
          (code->info.id == hash && code->first_job <= self->ranges->job_index))
         low = middle + 1;
      else
         high = middle;
   }
   if (low && codes[low - 1]->info.id == hash)
      return codes[low - 1]->info.name;
   return low < count && codes[low]->info.id == hash ? codes[low]->info.name : "";
}

static struct gp_mark *
get_mark(const struct gp_marked *self, size_t index)
{
   return gp_array_at(&self->ranges->trace.marks, struct gp_mark, index);
}

/* When the first work with waves from this mark on was asked for. */
static uint64_t
find_next_work(struct gp_marked *self, size_t index)
{
   const struct gp_mark *marks = self->ranges->trace.marks.data;
   const size_t count = gp_array_count(&self->ranges->trace.marks, struct gp_mark);

   self->next_busy = MAX2(self->next_busy, index);
   while (self->next_busy < count && !marks[self->next_busy].num_waves)
      self->next_busy++;
   return self->next_busy < count ? marks[self->next_busy].time : UINT64_MAX;
}

/* next_mark is the first that is not part of the stretch. */
static int
add_stretch(struct gp_marked *self, struct gp_range_row *row, const struct stretch *stretch,
            size_t next_mark)
{
   const struct gp_job_clock *clock = &self->ranges->clock;
   const uint64_t next = find_next_work(self, next_mark);
   const double begin = gp_job_clock_get_ticks(clock, stretch->begin);
   const double end = gp_job_clock_get_ticks(clock, stretch->end);
   const double alone_begin = gp_job_clock_get_ticks(clock, MAX2(stretch->begin, stretch->clear));
   const double alone_end = gp_job_clock_get_ticks(clock, MIN2(stretch->end, next));
   const double shared_ticks = end - begin - fmax(alone_end - alone_begin, 0);

   gp_ranges_add_time(self->ranges, row, begin, end);
   row->shared_ticks += shared_ticks;
   row->range.duration_clocks += stretch->end - stretch->begin;
   row->range.num_waves += stretch->num_waves;
   row->range.flags |= stretch->flags | (clock->has_guessed_rate ? GPUPROF_FLAG_ESTIMATED : 0);
   row->counter_flags |= clock->has_guessed_start ? GPUPROF_FLAG_ESTIMATED : 0;

   if (row->is_outermost_chosen && gp_filter_is_surveying(self->ranges->rows.reader->filter)) {
      const struct gp_part part = {stretch->begin, stretch->end, stretch->num_waves, shared_ticks,
                                   row->range.flags |
                                      (row->counter_flags & GPUPROF_FLAG_ESTIMATED)};
      return gp_filter_add_part(self->ranges->capture, &part);
   }
   return gp_range_rows_add_part(&self->ranges->rows, row, gp_job_clock_count_samples(clock, begin),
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
get_stretch(const struct gp_marked *self, const struct gp_mark *mark)
{
   return (struct stretch){true, mark->time, mark->end, mark->num_waves, mark->flags, self->clear};
}

/* End the label's part of this job, which is also part of the label around it. */
static int
settle_label(struct gp_marked *self, struct labels *labels, uint32_t depth, size_t next_mark)
{
   struct label *label = &labels->stack[depth];
   const struct stretch stretch = label->stretch;

   label->stretch = (struct stretch){0};
   if (depth)
      extend(&label[-1].stretch, &stretch);
   return label->row && stretch.has_begun ? add_stretch(self, label->row, &stretch, next_mark) : 0;
}

static void
close_ended_labels(struct gp_marked *self, struct labels *labels)
{
   while (labels->count > labels->num_open) {
      struct label *label = &labels->stack[--labels->count];

      if (label->row)
         gp_range_rows_close(&self->ranges->rows, label->row);
      free(label->text);
      *label = (struct label){0};
   }
}

/* Returns whether a filter's names choose the range. Its row may be NULL. */
static bool
choose(const struct gp_marked *self, const struct labels *labels, const struct gpuprof_range *range,
       struct gp_range_row *row)
{
   struct gp_filter *filter = self->ranges->rows.reader->filter;

   if (!gp_filter_has_names(filter))
      return false;

   const bool is_inside = range->depth && labels->stack[range->depth - 1].is_chosen;
   const bool by_name = gp_filter_matches(filter, range->name);
   const bool is_chosen = gp_filter_matches(filter, range->pipeline_name) || by_name || is_inside;

   if (row) {
      row->is_left_out = !is_chosen;
      row->is_outermost_chosen = is_chosen && !is_inside;
   }
   return is_chosen;
}

static int
begin_label(struct gp_marked *self, struct labels *labels, size_t index)
{
   const struct gp_mark *mark = get_mark(self, index);
   const char *text = (const char *)self->ranges->trace.texts.data + mark->text_offset_B;

   if (labels->num_open == MAX_LABEL_DEPTH) {
      labels->num_too_deep++;
      self->num_dropped_labels++;
      return 0;
   }

   struct label *label = &labels->stack[labels->num_open];
   const bool goes_on = labels->num_open < labels->count && mark->is_outside &&
                        self->ranges->trace.has_command_buffers && index <= labels->num_open &&
                        strcmp(label->text, text) == 0;
   if (!goes_on) {
      struct gpuprof_range range =
         gp_ranges_describe(self->ranges, GPUPROF_RANGE_LABEL, self->num_labels++);

      close_ended_labels(self, labels);
      range.depth = labels->count++;
      if (!(range.name = label->text = strdup(text)))
         return gp_fail_no_memory(&self->ranges->capture->log);
      if (self->ranges->kind != GPUPROF_ROWS_DRAWS &&
          !(label->row = gp_range_rows_add(&self->ranges->rows, &range)))
         return -ENOMEM;
      label->is_chosen = choose(self, labels, &range, label->row);
   }
   label->stretch = get_stretch(self, mark);
   labels->num_open++;
   return 0;
}

static int
end_label(struct gp_marked *self, struct labels *labels, size_t index)
{
   const struct gp_mark *mark = get_mark(self, index);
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
   if (!mark->is_outside || !self->ranges->trace.has_command_buffers)
      close_ended_labels(self, labels);
   return result;
}

static int
add_work_row(struct gp_marked *self, const struct labels *labels, size_t index)
{
   struct gp_mark *mark = get_mark(self, index);
   const struct stretch stretch = get_stretch(self, mark);
   struct gpuprof_range range = gp_ranges_describe(
      self->ranges, mark->kind == GP_MARK_DRAW ? GPUPROF_RANGE_DRAW : GPUPROF_RANGE_DISPATCH,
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

   struct gp_range_row *row = gp_range_rows_add(&self->ranges->rows, &range);
   mark->is_chosen = choose(self, labels, &range, row);

   const int result = row ? add_stretch(self, row, &stretch, index + 1) : -ENOMEM;
   if (!result)
      gp_range_rows_close(&self->ranges->rows, row);
   return result;
}

/* The driver's own work has no row, but a label has all that ran inside it. */
static int
add_work(struct gp_marked *self, struct labels *labels, size_t index)
{
   struct gp_mark *mark = get_mark(self, index);
   const struct stretch stretch = get_stretch(self, mark);
   int result = 0;

   close_ended_labels(self, labels);
   mark->is_chosen = labels->count && labels->stack[labels->count - 1].is_chosen;
   if (mark->kind != GP_MARK_INTERNAL && self->ranges->kind != GPUPROF_ROWS_LABELS)
      result = add_work_row(self, labels, index);
   if (labels->count)
      extend(&labels->stack[labels->count - 1].stretch, &stretch);
   if (mark->num_waves)
      self->clear = MAX2(self->clear, mark->end);
   return result;
}

static void
cut_labels(struct gp_marked *self, struct labels *labels)
{
   if (labels->num_open) {
      gp_warn(
         &self->ranges->capture->log,
         "%s: the trace lacks the end of the label '%s'%s, which is closed after its last work",
         self->ranges->capture->path, labels->stack[0].text,
         labels->num_open > 1 ? " and of others inside it" : "");
   }
   for (uint32_t i = 0; i < labels->num_open; i++) {
      if (labels->stack[i].row)
         labels->stack[i].row->range.flags |= GPUPROF_FLAG_TRUNCATED;
   }
   labels->num_open = labels->num_too_deep = 0;
   close_ended_labels(self, labels);
}

static double
count_samples(const struct gp_marked *self, uint64_t time)
{
   const struct gp_job_clock *clock = &self->ranges->clock;

   return gp_job_clock_count_samples(clock, gp_job_clock_get_ticks(clock, time));
}

/* Marks are in order of time, so the samples before the next one's are of no later range, but for
 * the labels around it.
 */
static int
sweep_to_next_mark(struct gp_marked *self, const struct labels *labels)
{
   const double end = floor(count_samples(self, get_mark(self, self->next_mark)->time));
   double begin = end;
   int result = 0;

   /* One that goes on from an earlier job begins with what is inside it. */
   for (uint32_t depth = labels->num_open; !result && depth-- > 0;) {
      const struct label *label = &labels->stack[depth];

      if (label->stretch.has_begun)
         begin = count_samples(self, label->stretch.begin);
      if (label->row && begin < end && !gp_filter_is_surveying(self->ranges->rows.reader->filter))
         result = gp_range_rows_open_part(&self->ranges->rows, label->row, begin);
   }
   return result ? result
                 : gp_range_rows_sweep(&self->ranges->rows, &self->ranges->clock, (size_t)end);
}

int
gp_marked_add_some(struct gp_marked *self)
{
   const size_t count = gp_array_count(&self->ranges->trace.marks, struct gp_mark);
   struct labels *labels = &self->labels[self->ranges->job.job.queue % GP_NUM_QUEUES];
   int result = 0;

   for (size_t i = self->next_mark; !result && i < count; i++) {
      const struct gp_mark *mark = get_mark(self, i);

      if (i - self->next_mark >= MARKS_PER_STEP &&
          (gp_mark_is_work(mark) || labels->num_open < MAX_LABEL_DEPTH)) {
         self->next_mark = i;
         result = sweep_to_next_mark(self, labels);
         return result ? result : 1;
      }
      if (gp_mark_is_work(mark))
         result = add_work(self, labels, i);
      else
         result = (mark->kind == GP_MARK_LABEL_BEGIN ? begin_label : end_label)(self, labels, i);
   }
   for (uint32_t depth = labels->num_open; !result && depth-- > 0;)
      result = settle_label(self, labels, depth, count);

   /* Their ends may be in what is missing, and they must not take in all later jobs. */
   if (!result &&
       (self->ranges->trace.is_damaged || (self->ranges->trace.flags & GPUPROF_FLAG_TRUNCATED)))
      cut_labels(self, labels);
   self->clear = self->next_busy = self->next_mark = 0;
   return result;
}

void
gp_marked_end(struct gp_marked *self)
{
   const struct gpuprof_capture *capture = self->ranges->capture;

   for (size_t i = 0; i < GP_NUM_QUEUES; i++)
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
}

int
gp_marked_create(struct gp_ranges *ranges, struct gp_marked **out)
{
   struct gp_marked *self = *out = calloc(1, sizeof(*self));
   if (!self)
      return gp_fail_no_memory(&ranges->capture->log);

   self->ranges = ranges;
   return index_names(self);
}

void
gp_marked_destroy(struct gp_marked *self)
{
   if (!self)
      return;

   for (size_t i = 0; i < GP_NUM_QUEUES; i++) {
      for (uint32_t depth = 0; depth < self->labels[i].count; depth++)
         free(self->labels[i].stack[depth].text);
   }
   gp_array_finish(&self->named_codes);
   free(self);
}
