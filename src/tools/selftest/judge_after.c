/* SPDX-License-Identifier: MIT */

/* What comes after a capture: its exports, and giving back what it took from the kernel. */

#include <stdlib.h>
#include <string.h>

#include <gpuprof/trace.h>

#include "tools/environment.h"
#include "tools/selftest/judge.h"

/* NULL, with the check failed, if either step does not work. */
static struct gpuprof_capture *
export_and_open(struct outcome *outcome, struct trial *trial, const char *extension)
{
   const struct gpuprof_capture_desc desc = {
      .struct_size = sizeof(desc),
      .metrics = get_metrics_path(NULL),
      .chip = gpuprof_chip_get_info(trial->subject->setup.chip)->target,
      .counters = gpuprof_capture_get_info(trial->capture)->set_name,
   };
   char *path = format_string("%s.%s", trial->stem, extension);
   struct gpuprof_capture *copy = NULL;

   int error = gpuprof_capture_export(trial->capture, path, false);
   if (!error)
      error = gpuprof_capture_open_with(path, &desc, &trial->log, &copy);
   if (error) {
      claim(outcome, false, format_string("an export that opens"), must(strdup(strerror(-error))));
   }
   free(path);
   return copy;
}

static void
claim_same_values(struct outcome *outcome, struct trial *trial, const char *extension,
                  enum gpuprof_rows kind)
{
   const char *counters = get_gauge(outcome, trial)->counters;
   struct gpuprof_capture *copy = export_and_open(outcome, trial, extension);
   if (!copy)
      return;

   const struct rows ours = read_rows(outcome, trial->capture, kind, counters);
   const struct rows theirs = read_rows(outcome, copy, kind, counters);
   double num_equal = 0;

   for (size_t i = 0; i < MIN2(ours.count, theirs.count); i++)
      num_equal += ours.at[i].value == theirs.at[i].value;
   claim_equal(outcome, "rows", (double)theirs.count, (double)MAX2(ours.count, 1));
   claim_equal(outcome, "equal", num_equal, (double)ours.count);

   free(theirs.at);
   free(ours.at);
   gpuprof_capture_close(copy);
}

void
judge_rgp(struct outcome *outcome, struct trial *trial)
{
   claim_same_values(outcome, trial, "rgp", GPUPROF_ROWS_SAMPLES);
}

void
judge_record(struct outcome *outcome, struct trial *trial)
{
   claim_same_values(outcome, trial, "record", GPUPROF_ROWS_SAMPLES);
}

void
judge_mdapi(struct outcome *outcome, struct trial *trial)
{
   claim_same_values(outcome, trial, "mdapi", GPUPROF_ROWS_SUBMITS);
}

static double
count_waves(const struct gpuprof_capture *capture)
{
   const struct gpuprof_trace_visitor visitor = {.struct_size = sizeof(visitor)};
   struct gpuprof_trace_totals totals = {.struct_size = sizeof(totals)};

   return gpuprof_capture_decode_trace(capture, &visitor, NULL, &totals) ? NAN
                                                                         : (double)totals.num_waves;
}

void
judge_trace_rgp(struct outcome *outcome, struct trial *trial)
{
   struct gpuprof_capture *copy = export_and_open(outcome, trial, "rgp");
   if (!copy)
      return;

   const struct rows rows = read_rows(outcome, copy, GPUPROF_ROWS_DRAWS, NULL);
   claim_equal(outcome, "waves", count_waves(copy), count_waves(trial->capture));
   claim_dispatches(outcome, rows);
   free(rows.at);
   gpuprof_capture_close(copy);
}

void
judge_power(struct outcome *outcome, struct trial *trial)
{
   char *before = get_fact(trial, "power", BEFORE_CAPTURE);
   char *during = get_fact(trial, "power", DURING_CAPTURE);
   char *after = get_fact(trial, "power", AFTER_CAPTURE);

   if (before && during && after && *before) {
      claim(outcome, !strncmp(during, "profile_", strlen("profile_")) && !strcmp(before, after),
            format_string("%s, a profile level, %s", before, before),
            format_string("%s, %s, %s", before, during, after));
   } else {
      skip_check(outcome, "sysfs does not show the power level");
   }
   free(before);
   free(during);
   free(after);
}

void
judge_vmid(struct outcome *outcome, struct trial *trial)
{
   const double error = get_number(trial, "vmid", 0);

   if (isnan(error)) {
      skip_check(outcome, "sysfs does not show the power level, so the capture's end is not seen");
      return;
   }
   claim(outcome, error == 0, format_string("another client reserves one"),
         must(strdup(error == 0 ? "another client reserves one" : strerror((int)error))));
}

void
judge_configs(struct outcome *outcome, struct trial *trial)
{
   claim_equal(outcome, "configurations", get_number(trial, "configs", AFTER_CAPTURE),
               get_number(trial, "configs", BEFORE_CAPTURE));
}
