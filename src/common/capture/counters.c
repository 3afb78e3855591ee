/* SPDX-License-Identifier: MIT */

/* Gives a capture from a file its catalog, and the counters that it shows by default. */

#include <stdlib.h>
#include <string.h>

#include "common/capture/capture.h"
#include "common/counters/catalog.h"
#include "common/counters/merged.h"
#include "common/counters/syntax.h"
#include "common/log.h"
#include "common/plan.h"
#include "util/comma_list.h"
#include "util/list_text.h"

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

/* The caller frees the list; NULL if out of memory. */
static char *
find_computable(const struct gpuprof_capture *capture)
{
   struct gp_array events = {0};
   int result = 0;

   for (uint32_t pass = 0; pass < capture->info.num_passes; pass++) {
      const struct gp_layout *layout = gp_capture_get_layout(capture, pass);

      for (uint32_t i = 0; !result && i < layout->num_signals; i++)
         result = gp_array_append(&events, &layout->signals[i].event, sizeof(struct gp_event));
   }

   char *list = result ? NULL
                       : gp_catalog_find_computable(capture->catalog, events.data,
                                                    gp_array_count(&events, struct gp_event));
   gp_array_finish(&events);
   return list;
}

static int
list_computable(struct gpuprof_capture *capture, const char **out)
{
   char *list = find_computable(capture);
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

      result = i && !pass->catalog ? load_catalog(capture, pass->catalog_text, &pass->catalog) : 0;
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

/* Only a capture's own catalog can take more files, so a plan's is copied. */
static int
extend_catalog(struct gpuprof_capture *capture, const char *path)
{
   if (capture->catalog == capture->own_catalog)
      return gpuprof_catalog_load_file(capture->own_catalog, path);

   if (capture->merged_catalog) {
      gpuprof_catalog_destroy(capture->merged_catalog);
      capture->merged_catalog = NULL;

      int result = gpuprof_catalog_load_file(capture->own_catalog, path);
      if (!result)
         result = merge_passes(capture);
      capture->catalog = capture->merged_catalog;
      return result;
   }

   char *text = gp_catalog_to_text(capture->catalog);
   const int result = text ? load_catalog(capture, text, &capture->extended_catalog)
                           : gp_fail_no_memory(&capture->log);
   free(text);
   capture->catalog = capture->extended_catalog;
   return result ? result : gpuprof_catalog_load_file(capture->extended_catalog, path);
}

/* Add to the default list the counters that are not among the names, which then has them too. */
static int
show_new_counters(struct gpuprof_capture *capture, char *computable, struct gp_map *names)
{
   const char *old = capture->counters ? capture->counters : "";
   char *list = gp_capture_allocate(capture, strlen(old) + strlen(computable) + sizeof(","));
   if (!list)
      return -ENOMEM;

   char *end = stpcpy(list, old);
   for (char *item; (item = gp_list_take_item(&computable));) {
      char *longer_end = stpcpy(stpcpy(end, end > list ? "," : ""), item);

      gp_unquote(item);
      if (gp_map_find_name(names, item) < 0)
         end = longer_end;
      *end = '\0';
      if (gp_map_add_name(names, item, 0) < 0)
         return gp_fail_no_memory(&capture->log);
   }

   capture->counters = *list ? list : NULL;
   capture->has_own_counters = true;
   return 0;
}

static void
name_missing_counters(const struct gpuprof_capture *capture, const char *path,
                      const struct gp_map *names)
{
   const struct gpuprof_counter_info *info;
   char missing[GP_REASON_B] = "";

   for (uint32_t i = 0; (info = gpuprof_catalog_get_counter(capture->catalog, i)); i++) {
      if (gp_map_find_name(names, info->name) < 0)
         gp_list_append(missing, sizeof(missing), info->name);
   }
   if (*missing) {
      gp_warn(&capture->log, "%s lacks events that these counters of %s need: %s", capture->path,
              path, missing);
   }
}

int
gp_capture_load_counter_file(struct gpuprof_capture *capture, const char *path)
{
   const struct gpuprof_counter_info *info;
   struct gp_map names = {0};
   char *computable = NULL;
   int result = 0;

   if (!capture->catalog || !capture->layout.num_signals) {
      return gp_fail(&capture->log, -ENOTSUP, "%s cannot give the counters of %s: %s",
                     capture->path, path,
                     capture->layout.num_signals ? "its chip or its equations are not known"
                                                 : "it holds no hardware events");
   }

   for (uint32_t i = 0; !result && (info = gpuprof_catalog_get_counter(capture->catalog, i)); i++)
      result = gp_map_add_name(&names, info->name, 0) < 0 ? gp_fail_no_memory(&capture->log) : 0;
   if (!result) {
      capture->loading = capture->relays_warnings = true;
      result = extend_catalog(capture, path);
      capture->loading = capture->relays_warnings = false;
      if (result)
         gp_log(&capture->log, GPUPROF_LOG_ERROR, "%s: %s", capture->path, capture->part_error);
   }
   if (!result) {
      computable = find_computable(capture);
      result = computable ? show_new_counters(capture, computable, &names)
                          : gp_fail_no_memory(&capture->log);
   }
   if (!result)
      name_missing_counters(capture, path, &names);

   free(computable);
   gp_map_finish(&names);
   return result;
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
