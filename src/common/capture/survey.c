/* SPDX-License-Identifier: MIT */

#include "common/capture/survey.h"

#include <stdlib.h>

#include "common/capture/result_order.h"
#include "common/chip.h"
#include "common/counters/recipe.h"
#include "common/log.h"
#include "util/clock.h"

uint32_t
gp_capture_find_context(const struct gpuprof_capture *capture, uint32_t id)
{
   uint32_t low = 0, high = gp_array_count(&capture->contexts, struct gpuprof_context);

   while (low < high) {
      const uint32_t middle = (low + high) / 2;
      if (gp_array_at(&capture->contexts, struct gpuprof_context, middle)->id < id)
         low = middle + 1;
      else
         high = middle;
   }
   return low;
}

/* Returns the context's index, GP_MAX_CONTEXTS if the list has no room for it, or -ENOMEM. */
static int
list_context(struct gpuprof_capture *capture, uint32_t id)
{
   const uint32_t index = gp_capture_find_context(capture, id);
   const struct gpuprof_context *known = gpuprof_capture_get_context(capture, index);

   if (known && known->id == id)
      return (int)index;
   if (capture->info.num_contexts == GP_MAX_CONTEXTS)
      return GP_MAX_CONTEXTS;

   const struct gpuprof_context context = {.id = id};
   const void *totals = gp_capture_allocate(capture, sizeof(struct gp_pair_totals));
   if (!totals)
      return -ENOMEM;
   if (gp_array_insert(&capture->contexts, index * sizeof(context), &context, sizeof(context)) ||
       gp_array_insert(&capture->context_totals, index * sizeof(totals), &totals, sizeof(totals)))
      return gp_fail_no_memory(&capture->log);

   capture->info.num_contexts++;
   return (int)index;
}

static void
add_samples(struct gp_survey *survey, uint64_t count, uint64_t ticks, uint64_t clocks,
            uint32_t flags)
{
   survey->ticks += (double)ticks;
   survey->clocks += (double)clocks;
   survey->flags |= flags;
   survey->capture->info.num_samples += count;
}

static void
skip_reports(struct gp_reports *reports, uint32_t count)
{
   reports->first += (size_t)count * reports->stride_B;
   reports->count -= count;
}

/* Add a pair, and any plain ones of its context that the next reports make. */
static int
add_stint(struct gp_survey *survey, struct gp_pair *pair, struct gp_reports *reports)
{
   struct gpuprof_capture *capture = survey->capture;
   struct gp_timeline *timeline = &survey->timeline;
   const struct gp_layout *layout = &capture->layout;
   uint32_t num_plain = 0;

   if (timeline->context == pair->context)
      num_plain = gp_timeline_sum_plain(timeline, layout, reports, pair->deltas);
   skip_reports(reports, num_plain);

   if (!capture->first_ticks)
      capture->first_ticks = pair->begin_ticks;
   add_samples(survey, 1 + num_plain, pair->deltas[layout->set.time_signal],
               pair->deltas[layout->set.clock_signal], pair->flags);

   const int index = list_context(capture, pair->context);
   if (index < 0)
      return index;
   if (index == GP_MAX_CONTEXTS) {
      survey->has_unlisted_contexts = true;
      return 0;
   }

   struct gp_pair_totals *totals = gp_capture_get_context_totals(capture, index);
   for (uint32_t i = 0; i < layout->num_signals; i++)
      totals->sums[i] += pair->deltas[i];
   totals->end_ticks = timeline->ticks;
   totals->duration_ticks += timeline->ticks - pair->begin_ticks;

   struct gpuprof_context *context = gp_array_at(&capture->contexts, struct gpuprof_context, index);
   context->num_samples += 1 + num_plain;
   context->duration_ns =
      gp_ticks_to_duration_ns((double)totals->duration_ticks, capture->timestamp_hz);
   return 0;
}

static int
add_reports(struct gp_survey *survey, struct gp_reports reports)
{
   struct gp_entry entry = {GP_ENTRY_REPORT};
   struct gp_pair pair;
   int result = 0;

   while (!result && reports.count) {
      entry.report = reports.first;
      skip_reports(&reports, 1);
      if (gp_timeline_add(&survey->timeline, survey->capture, &entry, &pair))
         result = add_stint(survey, &pair, &reports);
   }
   return result;
}

static void
widen(uint64_t *first, uint64_t *last, bool *seen, uint64_t index)
{
   *first = *seen ? MIN2(*first, index) : index;
   *last = MAX2(*last, index);
   *seen = true;
}

static void
add_range(struct gp_survey *survey, enum gpuprof_range_kind kind, uint64_t index)
{
   struct gpuprof_capture_info *info = &survey->capture->info;

   if (kind == GPUPROF_RANGE_FRAME)
      widen(&info->first_frame, &info->last_frame, &survey->has_frames, index);
   else
      widen(&info->first_submit, &info->last_submit, &survey->has_submits, index);
}

static int
add_result(struct gp_survey *survey, const struct gp_range *range)
{
   struct gpuprof_capture *capture = survey->capture;
   const uint32_t pass = range->turn % capture->info.num_passes;
   const struct gp_layout *layout = gp_capture_get_layout(capture, pass);
   const struct gp_totals *totals = &range->totals;

   add_samples(survey, 1,
               gp_layout_is_running(layout) ? totals->values[layout->set.time_signal]
                                            : totals->duration_ticks,
               totals->values[layout->set.clock_signal], totals->flags);
   if (range->kind <= GPUPROF_RANGE_SUBMIT) {
      add_range(survey, range->kind, range->index);
   } else if (range->has_job) {
      add_range(survey, GPUPROF_RANGE_FRAME, range->job.frame);
      add_range(survey, GPUPROF_RANGE_SUBMIT, range->job.submit);
   }

   survey->num_passes_run += !survey->had_turn[pass];
   survey->had_turn[pass] = true;
   capture->result_kinds |= BITFIELD_BIT(range->kind);
   capture->info.has_labels |= range->kind == GPUPROF_RANGE_LABEL;
   capture->info.has_draws |= range->kind >= GPUPROF_RANGE_DRAW;
   if (totals->begin_ticks &&
       (!capture->first_result_ticks || totals->begin_ticks < capture->first_result_ticks))
      capture->first_result_ticks = totals->begin_ticks;

   const struct gp_late_result late = {range->turn, survey->place};
   if (range->turn >= survey->latest_turn)
      survey->latest_turn = range->turn;
   else if (gp_array_append_large(&capture->late_results, &late, sizeof(late)))
      return gp_fail_no_memory(&capture->log);
   return 0;
}

static int
compare_turns(const void *a, const void *b)
{
   const struct gp_late_result *x = a, *y = b;

   return (x->turn > y->turn) - (x->turn < y->turn);
}

static int
keep_clocks(struct gpuprof_capture *capture, const struct gpuprof_clocks *clocks,
            struct gp_place next)
{
   if (gp_array_count(&capture->surveyed_clocks, struct gpuprof_clocks) == GP_MAX_SURVEYED_CLOCKS)
      return 0;

   capture->after_surveyed_clocks = next;
   return gp_array_append(&capture->surveyed_clocks, clocks, sizeof(*clocks))
             ? gp_fail_no_memory(&capture->log)
             : 0;
}

int
gp_survey_add(struct gp_survey *survey, const struct gp_entry *entry, struct gp_place next)
{
   struct gpuprof_capture *capture = survey->capture;
   struct gp_pair none;
   int result = 0;

   switch (entry->kind) {
   case GP_ENTRY_REPORT:
      result = add_reports(survey, (struct gp_reports){entry->report, 1});
      break;
   case GP_ENTRY_REPORTS:
      result = add_reports(survey, entry->reports);
      break;
   case GP_ENTRY_BREAK:
      survey->flags |= entry->gap.flags;
      capture->info.num_losses += !!(entry->gap.flags & GPUPROF_FLAG_LOST);
      gp_timeline_add(&survey->timeline, capture, entry, &none);
      break;
   case GP_ENTRY_CLOCKS:
      gp_timeline_add(&survey->timeline, capture, entry, &none);
      result = keep_clocks(capture, &entry->clocks, next);
      break;
   case GP_ENTRY_SPAN:
      capture->info.num_jobs++;
      survey->flags |= entry->span.job.flags;
      add_range(survey, GPUPROF_RANGE_FRAME, entry->span.job.frame);
      add_range(survey, GPUPROF_RANGE_SUBMIT, entry->span.job.submit);
      break;
   case GP_ENTRY_RESULT:
      result = add_result(survey, &entry->result);
      break;
   case GP_ENTRY_END:
      break;
   }
   survey->place = next;
   return result;
}

int
gp_survey_begin(struct gp_survey *survey, struct gpuprof_capture *capture, uint64_t clock_hz)
{
   struct gp_cursor cursor = {0};
   struct gp_entry entry;

   const int result = capture->format->next_entry(capture, &cursor, GP_ENTRY_CLOCKS, &entry);
   gp_array_finish(&cursor.buffer);
   capture->has_clocks = !result && entry.kind == GP_ENTRY_CLOCKS;
   if (capture->has_clocks)
      capture->first_clocks = entry.clocks;

   *survey = (struct gp_survey){capture, capture->size_B, capture->timestamp_hz, clock_hz};
   gp_timeline_init(&survey->timeline, capture, true);
   gp_timeline_set_clock_hz(&survey->timeline, capture, clock_hz);
   return result;
}

/* Reports with no clock field lend a counter to it, in which a set may count something else. */
static bool
has_clock_field(const struct gp_layout *layout)
{
   const struct gp_signal *clock = &layout->signals[layout->set.clock_signal];

   for (uint32_t i = 0; i < layout->num_signals; i++) {
      if (&layout->signals[i] != clock && layout->signals[i].low.offset_B == clock->low.offset_B)
         return false;
   }
   return true;
}

static int
conclude(const struct gp_survey *survey)
{
   struct gpuprof_capture *capture = survey->capture;
   struct gpuprof_capture_info *info = &capture->info;
   const struct gp_set *set = &capture->layout.set;

   struct gp_array *late = &capture->late_results;
   if (gp_sort_large(late->data, gp_array_count(late, struct gp_late_result),
                     sizeof(struct gp_late_result), compare_turns))
      return gp_fail_no_memory(&capture->log);

   info->flags |= survey->flags & GP_FLAGS_MASK;
   info->set_name = set->name;
   info->set_guid = set->guid;
   info->report_format = set->format;
   info->has_results = set->for_queries;
   info->start_ticks = capture->first_result_ticks;
   info->has_frames = survey->has_frames;
   info->has_submits = survey->has_submits;
   info->interval_ns = (double)set->interval_ticks * NS_PER_S / (double)capture->timestamp_hz;
   if (survey->ticks > 0 && has_clock_field(&capture->layout))
      info->mean_clock_hz = survey->clocks * (double)capture->timestamp_hz / survey->ticks;

   if (survey->num_passes_run && survey->num_passes_run < info->num_passes) {
      gp_warn(&capture->log,
              "%s: only %u of its %u passes had a turn, so some counters are empty; each takes a "
              "frame, or a submit where there are no frames",
              capture->path, survey->num_passes_run, info->num_passes);
   }
   if (survey->has_unlisted_contexts) {
      gp_warn(&capture->log, "%s: only its first %u contexts are listed; --context takes any",
              capture->path, GP_MAX_CONTEXTS);
   }
   return 0;
}

static uint64_t
get_clock_hz(const struct gpuprof_capture *capture)
{
   return capture->info.chip ? capture->info.chip->info.shader_clock_hz : 0;
}

int
gp_capture_survey(struct gpuprof_capture *capture)
{
   struct gp_survey survey;
   struct gp_cursor cursor = {0};
   struct gp_entry entry;

   int result = gp_survey_begin(&survey, capture, get_clock_hz(capture));
   while (!result && !(result = capture->format->next_entry(capture, &cursor, ~0u, &entry)) &&
          entry.kind != GP_ENTRY_END)
      result = gp_survey_add(&survey, &entry, cursor.place);
   gp_array_finish(&cursor.buffer);

   return result ? result : conclude(&survey);
}

static void
forget_reports(struct gpuprof_capture *capture)
{
   struct gpuprof_capture_info *info = &capture->info;

   info->num_samples = info->num_losses = info->num_jobs = info->num_contexts = 0;
   capture->first_ticks = 0;
   gp_array_finish(&capture->contexts);
   gp_array_finish(&capture->context_totals);
   gp_array_finish(&capture->surveyed_clocks);
}

int
gp_survey_finish(struct gp_survey *survey)
{
   struct gpuprof_capture *capture = survey->capture;

   if (survey->size_B != capture->size_B || survey->timestamp_hz != capture->timestamp_hz ||
       survey->clock_hz != get_clock_hz(capture)) {
      forget_reports(capture);
      return gp_capture_survey(capture);
   }
   return conclude(survey);
}
