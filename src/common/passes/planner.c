/* SPDX-License-Identifier: MIT */

#include "common/passes/planner.h"

#include <stdlib.h>

#include "common/counters/catalog.h"
#include "common/counters/syntax.h"
#include "common/log.h"

static uint32_t
count_passes(const struct gp_planner *planner)
{
   return gp_array_count(&planner->passes, struct gpuprof_plan *);
}

int
gp_planner_add_pass(struct gp_planner *planner, const char *list, const struct gp_metric_set *set)
{
   struct gpuprof_plan_desc desc = *planner->desc;
   struct gpuprof_plan **pass = gp_array_add(&planner->passes, struct gpuprof_plan *);

   desc.counters = list;
   return pass ? gp_plan_create_single(planner->catalog, &desc, set, pass)
               : gp_fail_no_memory(&planner->chip->log);
}

int
gp_planner_fail_too_many(const struct gp_planner *planner)
{
   return gp_fail(&planner->chip->log, -E2BIG,
                  "these counters take more than %u passes; choose fewer", GP_MAX_PASSES);
}

int
gp_planner_set_passes(struct gp_planner *planner)
{
   struct gp_pass_source *sources = calloc(count_passes(planner), sizeof(*sources));
   if (!sources)
      return gp_fail_no_memory(&planner->chip->log);

   for (uint32_t i = 0; i < count_passes(planner); i++) {
      const struct gpuprof_plan *pass = *gp_array_at(&planner->passes, struct gpuprof_plan *, i);
      sources[i] = (struct gp_pass_source){&pass->layout, pass->set ? &pass->set->file : NULL};
   }

   const int result = gp_recipe_set_passes(planner->whole->recipe, sources, count_passes(planner));
   free(sources);
   return result;
}

static bool
can_give(const struct gp_planner *planner, const struct gp_input *term)
{
   return planner->sets.size_B ? gp_sets_can_give(planner, term)
                               : gp_events_can_give(planner, term);
}

/* Returns 1 if queries can measure a counter, 0 if not, or an error. */
static int
can_measure(const struct gp_planner *planner, const char *item)
{
   struct gp_selection *selection;
   const struct gp_input *term;
   struct gp_probe probe;

   int result = gp_selection_probe(planner->whole->catalog, item, &probe);
   if (result || *probe.failed_item ||
       (result = gp_selection_create(planner->whole->catalog, item, &selection)))
      return result;

   for (uint32_t i = 0; (term = gp_selection_get_input(selection, i)) && can_give(planner, term);
        i++)
      continue;
   gp_selection_destroy(selection);
   return !term;
}

static int
list_all_counters(struct gp_planner *planner)
{
   const struct gpuprof_counter_info *info;
   struct gp_array list = {0};
   int result = 0;

   for (uint32_t i = 0;
        result >= 0 && (info = gpuprof_catalog_get_counter(planner->whole->catalog, i)); i++) {
      struct gp_array item = {0};

      result = gp_list_add_name(&item, info->name, true) ? gp_fail_no_memory(&planner->chip->log)
                                                         : can_measure(planner, item.data);
      if (result > 0 && gp_list_add_item(&list, item.data))
         result = gp_fail_no_memory(&planner->chip->log);
      gp_array_finish(&item);
   }

   planner->list = list.data;
   if (result >= 0 && !planner->list)
      return gp_fail(&planner->chip->log, -ENOENT, "%s has no counters for queries",
                     planner->chip->info.name);
   return MIN2(result, 0);
}

/* A plan of one pass knows best what is wrong with an item. */
static int
explain(struct gp_planner *planner, const char *item)
{
   const int result = gp_planner_add_pass(planner, item, NULL);

   return result ? result
                 : gp_fail(&planner->chip->log, -ENOTSUP,
                           "%.*s can be sampled over time, but not queried; leave out --per",
                           GP_EXCERPT_B, item);
}

static int
select_counters(struct gp_planner *planner)
{
   struct gpuprof_plan *whole = planner->whole;
   struct gp_probe probe = {0};
   char name[GP_EVENT_NAME_B];

   int result =
      planner->sets.size_B ? gp_selection_probe(whole->catalog, planner->list, &probe) : 0;
   if (*probe.failed_item)
      return explain(planner, probe.failed_item);
   if (!result)
      result = gp_selection_create(whole->catalog, planner->list, &whole->selection);
   if (!result)
      result = gp_recipe_create(whole->catalog, whole->selection, &whole->recipe);

   for (uint32_t i = 0; !result && i < whole->recipe->num_terms; i++) {
      const struct gp_input *term = &whole->recipe->terms[i];
      if (!can_give(planner, term))
         result = explain(planner, gp_event_get_name(&term->event, name));
   }
   return result;
}

static int
add_passes(struct gp_planner *planner)
{
   const struct gpuprof_plan_desc *desc = planner->desc;
   const bool has_sets = gp_catalog_has_sets(planner->catalog);

   if (!desc->all_counters && (desc->counters || has_sets)) {
      planner->list =
         desc->counters ? strdup(desc->counters) : gp_get_default_list(planner->catalog);
      if (!planner->list)
         return gp_fail_no_memory(&planner->chip->log);
   }

   int result = has_sets ? gp_sets_prepare(planner) : 0;
   if (!result && has_sets && !planner->sets.size_B)
      return gp_planner_add_pass(planner, planner->list, NULL);
   if (!result && desc->all_counters)
      result = list_all_counters(planner);
   if (!result)
      result = select_counters(planner);
   if (!result)
      result = has_sets ? gp_sets_add_passes(planner) : gp_events_add_passes(planner);
   return result;
}

/* Returns the plan, which the planner then no longer owns. */
static struct gpuprof_plan *
take_plan(struct gp_planner *planner)
{
   struct gpuprof_plan **passes = planner->passes.data, *whole = planner->whole;

   if (count_passes(planner) == 1) {
      planner->passes.size_B = 0;
      return passes[0];
   }

   whole->passes = passes;
   whole->layout.set.for_queries = true;
   whole->info = (struct gpuprof_plan_info){
      .notice = passes[0]->info.notice,
      .num_passes = count_passes(planner),
   };
   planner->passes = (struct gp_array){0};
   planner->whole = NULL;
   return whole;
}

int
gp_plan_create_passes(const struct gpuprof_catalog *catalog, const struct gpuprof_plan_desc *desc,
                      struct gpuprof_plan **out)
{
   struct gp_planner planner = {catalog, gp_catalog_get_chip(catalog), desc};

   planner.whole = malloc(sizeof(*planner.whole));
   if (!planner.whole)
      return gp_fail_no_memory(&planner.chip->log);

   *planner.whole = (struct gpuprof_plan){planner.chip, catalog};
   const int result = add_passes(&planner);
   if (!result)
      *out = take_plan(&planner);

   gpuprof_plan_destroy(planner.whole);
   gp_array_foreach(&planner.passes, struct gpuprof_plan *, pass)
      gpuprof_plan_destroy(*pass);
   gp_array_finish(&planner.passes);
   gp_array_finish(&planner.sets);
   free(planner.list);
   return result;
}
