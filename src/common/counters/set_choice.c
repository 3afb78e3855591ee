/* SPDX-License-Identifier: MIT */

/* Which metric set a list of counters asks for. */

#include <stdio.h>
#include <stdlib.h>

#include "common/counters/catalog_private.h"
#include "common/counters/selection.h"
#include "common/counters/sets.h"
#include "common/log.h"
#include "util/ascii.h"
#include "util/list_text.h"

#define ONE_AT_A_TIME "the hardware measures one set at a time, so capture them in separate runs"

struct request {
   const struct gpuprof_catalog *catalog;
   const struct gpuprof_log *log;
   const char *list;
   bool for_queries;
   /* The set that the list names, or NULL. */
   const struct gp_metric_set *named;
};

/* The set in which a list resolves furthest; NULL if none can be chosen. */
struct fit {
   const struct gp_metric_set *set;
   struct gp_probe probe;
};

static int
create_set_catalog(const struct request *request, const struct gp_metric_set *set,
                   struct gpuprof_catalog **out)
{
   const struct gpuprof_catalog *all = request->catalog;
   const char *name = set->info.name;
   struct gpuprof_catalog *catalog = NULL;

   int result = gp_catalog_create_empty(all->chip, &catalog);
   if (!result)
      result = gp_catalog_load_text(catalog, name, set->variants[request->for_queries].definitions);
   for (uint32_t i = all->num_builtin_files; !result && i < all->num_files; i++)
      result = gp_catalog_load_text(catalog, all->files[i].origin, all->files[i].source);
   if (result) {
      gpuprof_catalog_destroy(catalog);
      return result;
   }

   /* A set's name means the set, even if one of its counters has it too. */
   const int namesake = gp_map_find_name(&catalog->index.counter_names, name);
   if (namesake >= 0)
      gp_array_at(&catalog->index.counters, struct gp_counter, namesake)->behind_group = true;

   catalog->num_builtin_files = 1;
   *out = catalog;
   return 0;
}

static bool
fits(const struct fit *fit)
{
   return fit->set && !*fit->probe.failed_item;
}

static int
find_fit(const struct request *request, struct fit *best)
{
   *best = (struct fit){0};

   gp_array_foreach(&request->catalog->sets, const struct gp_metric_set, set) {
      if (request->named ? set != request->named : set->only_by_name)
         continue;

      struct gpuprof_catalog *catalog = NULL;
      struct fit fit = {set};
      int result = create_set_catalog(request, set, &catalog);
      if (!result)
         result = gp_selection_probe(catalog, request->list, &fit.probe);
      gpuprof_catalog_destroy(catalog);
      if (result)
         return result;

      if (!best->set || fit.probe.num_resolved > best->probe.num_resolved)
         *best = fit;
      if (fits(best))
         break;
   }
   return 0;
}

static int
find_named_set(struct request *request)
{
   char *copy = strdup(request->list);
   if (!copy)
      return gp_fail_no_memory(request->log);

   int result = 0;
   for (char *rest = copy, *item; !result && (item = gp_list_take_item(&rest));) {
      const struct gp_metric_set *set = gp_catalog_find_set(request->catalog, item);

      if (set && request->named && set != request->named) {
         result = gp_fail(request->log, -ENOSPC, "%s and %s are two metric sets; " ONE_AT_A_TIME,
                          request->named->info.name, set->info.name);
      } else if (set) {
         request->named = set;
      }
   }
   free(copy);
   return result;
}

static void
list_sets(const struct gpuprof_catalog *catalog, char *list, size_t size_B)
{
   static const char more[] = "and more, which 'gpuprof counters' lists";
   const struct gpuprof_set_info *set;

   for (uint32_t i = 0; (set = gpuprof_catalog_get_set(catalog, i)); i++) {
      if (strlen(list) + strlen(set->name) + 2 * strlen(", ") + sizeof(more) > size_B) {
         gp_list_append(list, size_B, more);
         break;
      }
      gp_list_append(list, size_B, set->name);
   }
}

static int
fail_unknown(const struct request *request, char *item)
{
   const struct gpuprof_catalog *catalog = request->catalog;
   const char *notice = gpuprof_catalog_get_notice(catalog);
   char near[GP_REASON_B / 4] = "", sets[GP_REASON_B] = "";

   gp_unquote(item);
   if (gp_map_find_name(&catalog->index.counter_names, item) >= 0 ||
       gp_map_find_name(&catalog->index.group_names, item) >= 0) {
      return gp_fail(request->log, -ENOSPC, "no one metric set has all that %.*s needs; %s",
                     GP_EXCERPT_B, item, notice ? notice : ONE_AT_A_TIME);
   }

   gp_catalog_list_near_names(catalog, item, false, near, sizeof(near));
   list_sets(catalog, sets, sizeof(sets));

   /* The name may well be that of a set which is not loaded, and the built-in one is not that. */
   if (notice && strcmp(near, catalog->chip->vendor->default_counters) == 0)
      *near = '\0';
   if (!notice && gp_ascii_equals(item, catalog->chip->vendor->default_counters)) {
      return gp_fail(request->log, -ENOENT,
                     "%s has no fixed counters, and so no built-in %s set; its sets are %s",
                     catalog->chip->info.name, catalog->chip->vendor->default_counters, sets);
   }
   return gp_fail(request->log, -ENOENT, "%s has no metric set or counter '%.*s'%s%s%s; %s%s",
                  catalog->chip->info.name, GP_EXCERPT_B, item, *near ? " (did you mean " : "",
                  near, *near ? "?)" : "", notice ? "" : "its sets are ", notice ? notice : sets);
}

/* Say why the best set lacks an item. */
static int
explain(const struct request *request, struct fit *best)
{
   char *item = best->probe.failed_item;
   struct request alone = {request->catalog, request->log, item, request->for_queries};
   struct fit other;

   int result = find_fit(&alone, &other);
   if (!result && fits(&other)) {
      return gp_fail(request->log, -ENOSPC,
                     "%.*s is in the metric set %s, but not in %s, which %s; " ONE_AT_A_TIME,
                     GP_EXCERPT_B, item, other.set->info.name, best->set->info.name,
                     request->named ? "was asked for" : "has the counters before it");
   }

   alone.for_queries = true;
   if (!result)
      result = find_fit(&alone, &other);
   if (!result && fits(&other)) {
      return gp_fail(request->log, -ENOENT,
                     "%.*s cannot be sampled over time; only queries, as with --per, have it",
                     GP_EXCERPT_B, item);
   }
   return result ? result : fail_unknown(request, item);
}

char *
gp_get_default_list(const struct gpuprof_catalog *catalog)
{
   const struct gpuprof_set_info *first = gpuprof_catalog_get_set(catalog, 0);
   struct gp_array list = {0};

   for (uint32_t i = catalog->num_builtin_files; i < catalog->num_files; i++) {
      gp_array_foreach(&catalog->files[i].definitions, const struct gp_definition, definition) {
         if (gp_list_add_name(&list, definition->info.name, true)) {
            gp_array_finish(&list);
            return NULL;
         }
      }
   }
   return list.data ? list.data : strdup(first ? first->name : "");
}

static int
choose(struct request *request, struct gp_set_choice *choice)
{
   struct fit best;

   int result = find_named_set(request);
   if (!result)
      result = find_fit(request, &best);
   if (result)
      return result;

   if (!best.set)
      return gp_fail(request->log, -ENOENT, "%s", request->catalog->notice);
   if (!fits(&best))
      return explain(request, &best);

   choice->set = best.set;
   return create_set_catalog(request, best.set, &choice->catalog);
}

int
gp_choose_set(const struct gpuprof_catalog *catalog, const char *list, bool for_queries,
              const struct gp_metric_set *set, struct gp_set_choice *choice)
{
   const struct gpuprof_log *log = &catalog->chip->log;
   char *own_list = list ? strdup(list) : gp_get_default_list(catalog);
   if (!own_list)
      return gp_fail_no_memory(log);

   const int result = choose(&(struct request){catalog, log, own_list, for_queries, set}, choice);
   if (result)
      free(own_list);
   else
      choice->list = own_list;
   return result;
}
