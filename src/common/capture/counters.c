/* SPDX-License-Identifier: MIT */

/* Gives a capture from a file its catalog, and the counters that it shows by default. */

#include <stdlib.h>
#include <string.h>

#include "common/capture/capture.h"
#include "common/counters/catalog.h"
#include "common/counters/merged.h"
#include "common/log.h"
#include "common/plan.h"
#include "util/comma_list.h"

static int
check_list(const struct gpuprof_catalog *catalog, const char *list)
{
   struct gp_selection *selection = NULL;
   const int result = gp_selection_create(catalog, list, &selection);

   gp_selection_destroy(selection);
   return result;
}

/* The group that a person wants to see first. */
#define MAIN_GROUP "overview"

/* Narrow a list to its counters of the main group, if it has any: the rest are mostly their terms.
 * Returns the list in the capture's memory, or NULL if that ran out.
 */
static const char *
keep_main_counters(struct gpuprof_capture *capture, const char *list)
{
   char *kept = gp_capture_copy_text(capture, list, strlen(list)), *end = kept;
   const struct gpuprof_counter_info *info;

   for (uint32_t i = 0; kept && (info = gpuprof_catalog_get_counter(capture->catalog, i)); i++) {
      const size_t room_B = strlen(list) - (end - kept);

      if (gp_comma_list_has(info->groups, MAIN_GROUP) && gp_comma_list_has(list, info->name) &&
          strlen(info->name) < room_B)
         end = stpcpy(stpcpy(end, end > kept ? "," : ""), info->name);
   }
   return kept;
}

static int
list_computable(struct gpuprof_capture *capture, const char **out)
{
   const struct gp_layout *layout = &capture->layout;
   struct gp_event *events = calloc(layout->num_signals + 1, sizeof(*events));
   if (!events)
      return gp_fail_no_memory(&capture->log);

   for (uint32_t i = 0; i < layout->num_signals; i++)
      events[i] = layout->signals[i].event;
   char *list = gp_catalog_find_computable(capture->catalog, events, layout->num_signals);
   free(events);
   if (!list)
      return gp_fail_no_memory(&capture->log);

   const char *copy = keep_main_counters(capture, list);
   free(list);
   if (!copy)
      return -ENOMEM;

   *out = *copy ? copy : NULL;
   return 0;
}

static int
load_catalog(const struct gpuprof_capture *capture, const char *text, struct gpuprof_catalog **out)
{
   const int result = gp_catalog_create_empty(capture->own_chip, out);

   return result ? result : gp_catalog_load_text(*out, "counters", text);
}

/* Where each pass is a metric set, the capture has the counters of all. */
static int
merge_passes(struct gpuprof_capture *capture)
{
   const struct gp_counter_file **sets =
      calloc(capture->info.num_passes, sizeof(const struct gp_counter_file *));
   uint32_t num_sets = 0;
   int result = sets ? 0 : -ENOMEM;

   for (uint32_t i = 0; !result && i < capture->info.num_passes; i++) {
      struct gp_capture_pass *pass = &capture->passes[i];
      if (i && !pass->catalog_text)
         continue;

      result = i ? load_catalog(capture, pass->catalog_text, &pass->catalog) : 0;
      if (!result) {
         pass->set = gp_catalog_get_first_file(i ? pass->catalog : capture->own_catalog);
         sets[num_sets++] = pass->set;
      }
   }
   if (!result)
      result = gp_catalog_create_merged(sets, num_sets, capture->own_catalog, 1,
                                        &capture->merged_catalog);
   free(sets);
   return result;
}

int
gp_capture_load_counters(struct gpuprof_capture *capture, const char *catalog_text,
                         const char *list)
{
   int result = load_catalog(capture, catalog_text, &capture->own_catalog);
   if (!result && capture->passes && *capture->layout.set.name)
      result = merge_passes(capture);

   const struct gpuprof_catalog *catalog =
      capture->merged_catalog ? capture->merged_catalog : capture->own_catalog;
   if (!result)
      result = check_list(catalog, list);
   if (result == -ENOMEM)
      return gp_fail_no_memory(&capture->log);

   if (result) {
      gp_warn(&capture->log, "%s: %s do not load: %s", capture->path,
              gp_layout_is_running(&capture->layout) ? "its own counters"
                                                     : "using the built-in counters, as its own",
              capture->part_error);
      gpuprof_catalog_destroy(capture->own_catalog);
      capture->own_catalog = NULL;
      for (uint32_t i = 0; capture->passes && i < capture->info.num_passes; i++)
         capture->passes[i].set = NULL;
      return result;
   }

   capture->catalog = catalog;
   capture->has_own_counters = true;
   capture->counters = list;
   return 0;
}

int
gp_capture_set_counters(struct gpuprof_capture *capture, const char *catalog_text, const char *list)
{
   if (!capture->own_chip)
      return 0;

   int result =
      catalog_text && list ? gp_capture_load_counters(capture, catalog_text, list) : -ENOENT;
   if (!result || result == -ENOMEM)
      return result;

   /* The built-in counters may be those of another set than the one that was measured. */
   if (gp_layout_is_running(&capture->layout)) {
      gp_warn(&capture->log, "%s: its equations are missing, so only raw values can be shown",
              capture->path);
      return 0;
   }

   result = gpuprof_catalog_create(capture->own_chip, &capture->own_catalog);
   if (result)
      return gp_fail(&capture->log, result, "%s: %s", capture->path, capture->part_error);

   capture->catalog = capture->own_catalog;
   return capture->layout.num_signals ? list_computable(capture, &capture->counters) : 0;
}

int
gp_capture_take_counters(struct gpuprof_capture *capture, const struct gpuprof_plan *plan)
{
   capture->catalog = plan->catalog;
   if (!plan->layout.sample_size_B)
      return 0;

   char *list = gp_selection_to_list(plan->selection);
   if (!list)
      return gp_fail_no_memory(&capture->log);

   capture->counters = gp_capture_copy_text(capture, list, strlen(list));
   capture->has_own_counters = true;
   free(list);
   return capture->counters ? 0 : -ENOMEM;
}
