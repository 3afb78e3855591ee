/* SPDX-License-Identifier: MIT */

/* The counters of a file that names its metric set but has no equations. Another set's equations
 * would give plausible nonsense, so a set is used only if everything about it matches.
 */

#include <stdlib.h>

#include "common/counters/catalog.h"
#include "common/counters/sets.h"
#include "common/log.h"
#include "intel/files/intel_files.h"
#include "intel/metrics/intel_metrics.h"
#include "util/ascii.h"
#include "util/comma_list.h"
#include "util/list_text.h"

/* The fixed counters that also hold for the reports of other units, such as the media engines'. */
#define ANY_FORMAT_COUNTERS "GpuTime,GpuCoreClocks,AvgGpuCoreFrequency"

int
intel_capture_load_metrics(struct gpuprof_capture *capture, const char *folder, const char *set)
{
   /* What is wrong from here on is not the file's fault, so the user hears of it as it is. */
   capture->loading = false;

   const int result = gpuprof_catalog_create(capture->own_chip, &capture->own_catalog);
   return result ? result : intel_load_set(capture->own_catalog, folder, set);
}

/* The fixed counters as a counter file, which the caller frees; NULL if out of memory. */
static char *
get_fixed_definitions(const struct gpuprof_capture *capture, const struct gpuprof_catalog *builtin)
{
   const struct intel_platform *platform = intel_chip(capture->own_chip)->platform;
   const bool usual_format =
      strcmp(capture->layout.set.format, intel_oa_formats[platform->format].name) == 0;
   const struct gpuprof_counter_info *info;
   char *text = NULL;
   size_t size_B;

   FILE *file = open_memstream(&text, &size_B);
   if (!file)
      return NULL;

   fputs("[" INTEL_FIXED_GROUP "]\n", file);
   for (uint32_t i = 0; (info = gpuprof_catalog_get_counter(builtin, i)); i++) {
      if (gp_comma_list_has(info->groups, INTEL_FIXED_GROUP) &&
          (usual_format || gp_comma_list_has(ANY_FORMAT_COUNTERS, info->name))) {
         fprintf(file, "%s = %s\nunit: %s\ndescription: %s\n", info->name, info->formula,
                 gpuprof_unit_get_name(info->unit), info->description);
         if (gp_catalog_find_set(builtin, INTEL_BASIC_SET))
            fputs("groups: " INTEL_BASIC_SET "\n", file);
      }
   }

   const bool failed = ferror(file);
   if (fclose(file) || failed) {
      free(text);
      return NULL;
   }
   return text;
}

static int
use_fixed_counters(struct gpuprof_capture *capture, const char *why)
{
   gp_warn(&capture->log, "%s: only the fixed counters are shown, not those of %s: %s",
           capture->path, capture->layout.set.name, why);

   struct gpuprof_catalog *builtin;
   int result = gpuprof_catalog_create(capture->own_chip, &builtin);
   if (result)
      return result;

   char *text = get_fixed_definitions(capture, builtin);
   gpuprof_catalog_destroy(builtin);
   if (!text)
      return gp_fail_no_memory(&capture->log);

   gpuprof_catalog_destroy(capture->own_catalog);
   capture->own_catalog = NULL;

   result = gp_catalog_create_empty(capture->own_chip, &capture->own_catalog);
   if (!result)
      result = gp_catalog_load_text(capture->own_catalog, INTEL_FIXED_GROUP, text);
   free(text);

   capture->catalog = capture->own_catalog;
   capture->counters = INTEL_FIXED_GROUP;
   return result;
}

static int
use_set(struct gpuprof_capture *capture, const struct gp_metric_set *set)
{
   const struct gpuprof_plan_desc desc = {.struct_size = sizeof(desc), .counters = set->info.name};
   const int result = gpuprof_plan_create(capture->own_catalog, &desc, &capture->own_plan);

   if (result)
      return result == -ENOMEM ? result : use_fixed_counters(capture, "its equations do not load");
   return gp_capture_take_counters(capture, capture->own_plan);
}

static int
explain_unknown_set(struct gpuprof_capture *capture)
{
   const char *notice = gpuprof_catalog_get_notice(capture->own_catalog);
   if (notice)
      return use_fixed_counters(capture, notice);

   char why[4 * GP_REASON_B] = "the metric files have no such set for its GPU; the sets are ";
   const size_t length = strlen(why);
   const struct gpuprof_set_info *set;

   for (uint32_t i = 0; (set = gpuprof_catalog_get_set(capture->own_catalog, i)); i++)
      gp_list_append(why + length, sizeof(why) - length, set->name);
   return use_fixed_counters(capture, why);
}

int
intel_capture_find_counters(struct gpuprof_capture *capture, const char *folder)
{
   const struct gp_set *recorded = &capture->layout.set;
   char why[GP_REASON_B];

   const int result = intel_capture_load_metrics(capture, folder, recorded->name);
   if (result)
      return result;

   const struct gp_metric_set *set = gp_catalog_find_set(capture->own_catalog, recorded->name);
   if (!set)
      return explain_unknown_set(capture);

   const struct intel_set *known = set->variants[false].hw;
   const char *format = intel_oa_formats[known->format].name;
   if (!gp_ascii_equals(recorded->guid, known->guid)) {
      snprintf(
         why, sizeof(why),
         "it was recorded with the configuration '%s', and the set at hand is %s; give --metrics "
         "the files of the tool that recorded it",
         recorded->guid, known->guid);
   } else if (strcmp(recorded->format, format) != 0) {
      snprintf(why, sizeof(why), "its reports are in the format %s, and the set is for %s",
               recorded->format, format);
   } else {
      return use_set(capture, set);
   }
   return use_fixed_counters(capture, why);
}
