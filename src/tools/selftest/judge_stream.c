/* SPDX-License-Identifier: MIT */

/* The values of streamed counters. */

#include <stdlib.h>

#include "tools/selftest/judge.h"

#define MAX_NAMED_INSTANCES 8

bool
has_timer(const struct trial *trial)
{
   return *gpuprof_capture_get_info(trial->capture)->report_format;
}

/* A timer's samples know nothing of submits, and a submit's share of them is an estimate. But the
 * workload pauses, so the samples that are nearest to a submit are wholly its own.
 */
static void
take_nearest_samples(const struct trial *trial, struct rows samples, unsigned index,
                     struct row *submit)
{
   const double margin_ns = 1e6 * PAUSE_MS / 2;
   const double begin_ns = get_number(trial, "cpu_begin_ns", index) - margin_ns;
   const double end_ns = get_number(trial, "cpu_end_ns", index) + margin_ns;

   submit->value = 0;
   submit->range.begin_ns = NAN;
   for (size_t i = 0; i < samples.count; i++) {
      const struct row *sample = &samples.at[i];

      if (sample->cpu_ns >= begin_ns && sample->cpu_ns < end_ns && sample->value > 0) {
         submit->value += sample->value;
         submit->range.begin_ns = fmin(submit->range.begin_ns, sample->time_ns);
      }
   }
}

struct rows
read_sampled_submits(struct outcome *outcome, const struct trial *trial, const char *counters)
{
   const struct rows submits = read_rows(outcome, trial->capture, GPUPROF_ROWS_SUBMITS, counters);

   if (has_timer(trial)) {
      const struct rows samples =
         read_rows(outcome, trial->capture, GPUPROF_ROWS_SAMPLES, counters);

      for (unsigned i = 0; i < submits.count; i++)
         take_nearest_samples(trial, samples, i, &submits.at[i]);
      free(samples.at);
   }
   return submits;
}

static bool
read_ladder(struct outcome *outcome, const struct trial *trial, const char *counters,
            struct ladder *ladder)
{
   const struct rows submits = read_sampled_submits(outcome, trial, counters);
   const bool is_whole = take_ladder(outcome, submits, 0, 1, ladder);
   free(submits.at);
   return is_whole;
}

void
judge_nonzero(struct outcome *outcome, struct trial *trial)
{
   const char *work = get_gauge(outcome, trial)->counters;

   claim_between(outcome, "samples", (double)gpuprof_capture_get_info(trial->capture)->num_samples,
                 LADDER_SUBMITS, INFINITY);
   claim_between(outcome, work, read_sum(outcome, trial->capture, work), 1, INFINITY);
}

void
judge_flags(struct outcome *outcome, struct trial *trial)
{
   const struct gpuprof_capture_info *info = gpuprof_capture_get_info(trial->capture);
   struct gp_array totals =
      read_totals(outcome, trial->capture, get_gauge(outcome, trial)->counters, false);
   uint32_t flags = info->flags;

   gp_array_foreach(&totals, const struct total, total)
      flags |= total->flags;
   gp_array_finish(&totals);

   claim_no_flags(outcome, flags);
   claim_equal(outcome, "gaps", (double)info->num_unmeasured_jobs, 0);
   claim_equal(outcome, "defects", (double)info->num_defects, 0);
}

void
judge_stream_counts(struct outcome *outcome, struct trial *trial)
{
   struct ladder ladder;

   if (read_ladder(outcome, trial, get_gauge(outcome, trial)->counters, &ladder))
      claim_ladder(outcome, trial, &ladder, &whole_steps);
}

/* This holds even if every count is off by a factor or by a constant, which tells those apart. */
void
judge_doubling(struct outcome *outcome, struct trial *trial)
{
   double least[LADDER_STEPS];
   struct ladder ladder;

   if (!read_ladder(outcome, trial, get_gauge(outcome, trial)->counters, &ladder))
      return;
   find_least(&ladder, least);
   claim_between(outcome, "second rise over first", (least[2] - least[1]) / (least[1] - least[0]),
                 1.9, 2.1);
}

static void
claim_all_count(struct outcome *outcome, const struct trial *trial, const char *counter,
                const char *units)
{
   struct gp_array totals = read_totals(outcome, trial->capture, counter, true);
   const size_t count = gp_array_count(&totals, struct total);
   char *silent = NULL;
   size_t num_silent = 0;

   gp_array_foreach(&totals, const struct total, total) {
      if (!(total->value > 0) && num_silent++ < MAX_NAMED_INSTANCES)
         append_text(&silent, " ", "%s", total->name);
   }

   char *measured = format_string("%zu %s", count - num_silent, units);
   if (silent)
      append_text(&measured, ", ", "not %s", silent);
   claim(outcome, count && !num_silent, format_string("%zu %s", count, units), measured);
   gp_array_finish(&totals);
   free(silent);
}

void
judge_instances(struct outcome *outcome, struct trial *trial)
{
   claim_all_count(outcome, trial, "Waves", "engines");
   claim_all_count(outcome, trial, "L0CacheRequestCount", "L0 caches");
   claim_all_count(outcome, trial, "L2CacheRequestCount", "L2 channels");
}

void
judge_caches(struct outcome *outcome, struct trial *trial)
{
   const double requests = read_sum(outcome, trial->capture, "L2CacheRequestCount");
   double least[LADDER_STEPS];
   struct ladder ladder;

   claim_between(outcome, "L2 misses", read_sum(outcome, trial->capture, "L2CacheMissCount"), 1,
                 requests);
   if (!read_ladder(outcome, trial, "L2CacheRequestCount", &ladder))
      return;
   find_least(&ladder, least);
   claim_between(outcome, "requests of the last step over the first",
                 least[LADDER_STEPS - 1] / least[0], 1.1, INFINITY);
}

void
judge_contexts(struct outcome *outcome, struct trial *trial)
{
   const struct gpuprof_chip_info *chip = gpuprof_chip_get_info(trial->subject->setup.chip);
   double most = 0;

   if (!chip->reports_contexts) {
      skip_check(outcome, "this chip's reports name no context");
      return;
   }

   const struct rows rows = read_rows(outcome, trial->capture, GPUPROF_ROWS_CONTEXTS,
                                      get_gauge(outcome, trial)->counters);
   for (size_t i = 0; i < rows.count; i++) {
      if (rows.at[i].id != GPUPROF_NO_CONTEXT)
         most = fmax(most, rows.at[i].value);
   }
   claim_groups(outcome, trial, "work of the busiest context", most, count_ladder_groups());
   free(rows.at);
}

void
judge_losses(struct outcome *outcome, struct trial *trial)
{
   claim_equal(outcome, "losses", (double)gpuprof_capture_get_info(trial->capture)->num_losses, 0);
}

void
judge_whole_run(struct outcome *outcome, struct trial *trial)
{
   const char *counters = get_gauge(outcome, trial)->counters;

   claim_groups(outcome, trial, counters, read_sum(outcome, trial->capture, counters),
                count_ladder_groups());
}
