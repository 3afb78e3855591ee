/* SPDX-License-Identifier: MIT */

/* Telling a measurement that failed from one whose zeroes are true. */

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "tools/findings/findings.h"
#include "tools/message.h"
#include "util/comma_list.h"

/* A query that is shorter on average had no commands in it. */
#define MIN_QUERY_NS 1000

/* Raw values that count time, whatever runs. A pass's name may come before Intel's. */
static const struct {
   const char *pattern;
   /* NULL for any. */
   const char *chip;
} clocks[] = {{"*GPU_TIME"}, {"*GPU_CLOCK"}, {"*C2", "hsw"}, {"CPF:0x0@*"}};

/* A healthy GPU can run whole programs that move none of these. */
static const char *const optional_groups[] = {"raytracing", "depth",    "graphics",
                                              "compute",    "limiters", "stalls"};

/* Gating: Linux, drivers/gpu/drm/amd/pm/amdgpu_pm.c on power_dpm_force_performance_level, and
 * drivers/gpu/drm/i915/i915_perf.c on RC6.
 */
static const struct {
   const char *vendor;
   const char *text;
} causes[] = {
   {"amd", "Most likely clock or power gating kept the counters off: set the GPU's "
           "power_dpm_force_performance_level to profile_standard. Otherwise another profiler "
           "reprogrammed them, or nothing ran."},
   {"intel", "Most likely nothing ran on this GPU while it was measured. Otherwise it was in a "
             "sleep state (RC6), or another profiler had the OA unit."},
};

static bool
is_clock(const struct gpuprof_chip_info *chip, const char *name)
{
   for (size_t i = 0; i < ARRAY_SIZE(clocks); i++) {
      if (fnmatch(clocks[i].pattern, name, 0) == 0 &&
          (!clocks[i].chip || (chip && strcmp(chip->name, clocks[i].chip) == 0)))
         return true;
   }
   return false;
}

/* The instances of an event follow each other, and differ after the '@'. */
static bool
is_same_event(const char *a, const char *b)
{
   const size_t length = strcspn(a, "@");

   return length == strcspn(b, "@") && strncmp(a, b, length) == 0;
}

/* Whether several events were counted, and none ever. It stops at the first that was. */
static bool
reads_only_zeroes(struct gpuprof_reader *reader, const struct gpuprof_capture_info *info)
{
   const struct gpuprof_chip_info *chip = info->chip ? gpuprof_chip_get_info(info->chip) : NULL;
   const struct gpuprof_counter_info *counter;
   const struct gpuprof_batch *batch;
   const char *first = NULL;
   bool has_several = false;
   double duration_ns = 0;
   int result;

   while (!(result = gpuprof_reader_next(reader, &batch)) && batch) {
      for (uint32_t row = 0; row < batch->num_rows; row++)
         duration_ns += batch->duration_ns[row];

      for (uint32_t i = 0; (counter = gpuprof_reader_get_counter(reader, i)); i++) {
         const uint32_t num_rows = is_clock(chip, counter->name) ? 0 : batch->num_rows;

         for (uint32_t row = 0; row < num_rows; row++) {
            const double value = batch->columns[i].values[row];
            if (isnan(value))
               continue;
            if (value != 0)
               return false;

            first = first ? first : counter->name;
            has_several = has_several || !is_same_event(first, counter->name);
         }
      }
   }

   /* A dump of nothing but zeroes does not say that its submits were empty. */
   const bool was_empty = info->has_results && strcmp(info->format, "mdapi") != 0 &&
                          duration_ns < (double)info->num_samples * MIN_QUERY_NS;
   return !result && has_several && !was_empty;
}

static bool
has_only_optional_counters(struct gpuprof_reader *reader)
{
   const struct gpuprof_counter_info *counter;

   for (uint32_t i = 0; (counter = gpuprof_reader_get_counter(reader, i)); i++) {
      bool is_optional = false;

      for (size_t j = 0; j < ARRAY_SIZE(optional_groups); j++)
         is_optional |= gp_comma_list_has(counter->groups, optional_groups[j]);
      if (!is_optional)
         return false;
   }
   return true;
}

/* A stream of the whole system, whose reports all say that no context ran. Haswell's never name
 * one, so there it takes gpuprof's own word that no program was recorded.
 */
static bool
is_known_idle(const struct gpuprof_capture *capture)
{
   const struct gpuprof_capture_info *info = gpuprof_capture_get_info(capture);
   const struct gpuprof_context *first = gpuprof_capture_get_context(capture, 0);
   const bool names_contexts = info->chip && gpuprof_chip_get_info(info->chip)->reports_contexts;

   /* A capture that stopped early may have stopped before its program's work. */
   const bool expects_work = info->has_submits && !(info->flags & GPUPROF_FLAG_TRUNCATED);

   return info->num_contexts == 1 && first->id == GPUPROF_NO_CONTEXT && !expects_work &&
          (names_contexts || strcmp(info->format, "gpuprof") == 0);
}

static bool
has_failed(const struct gpuprof_capture *capture)
{
   const struct gpuprof_reader_desc raw = {sizeof(raw), .raw = true, .unfiltered = true};
   const struct gpuprof_capture_info *info = gpuprof_capture_get_info(capture);
   struct gpuprof_reader *values = NULL, *counters = NULL;

   const bool failed =
      info->num_samples && !is_known_idle(capture) &&
      !gpuprof_reader_create(capture, &raw, &values) && reads_only_zeroes(values, info) &&
      (gpuprof_reader_create(capture, NULL, &counters) || !has_only_optional_counters(counters));
   gpuprof_reader_destroy(values);
   gpuprof_reader_destroy(counters);
   return failed;
}

char *
explain_zero_counters(const struct view_input *input)
{
   const struct gpuprof_capture_info *info = gpuprof_capture_get_info(input->capture);
   const char *vendor = info->chip             ? gpuprof_chip_get_info(info->chip)->vendor
                        : *info->report_format ? "intel"
                                               : "amd";
   const bool was_muted = mute_messages(true);
   const bool failed = has_failed(input->capture);

   mute_messages(was_muted);
   for (size_t i = 0; failed && i < ARRAY_SIZE(causes); i++) {
      if (strcmp(causes[i].vendor, vendor) == 0)
         return format_string("All counters read zero. %s", causes[i].text);
   }
   return NULL;
}

int
check_zero_counters(const struct view_input *input)
{
   char *failure = explain_zero_counters(input);
   const int status =
      failure ? fail(STATUS_FAILED, "%s: failed measurement. %s", input->path, failure) : 0;

   free(failure);
   return status;
}
