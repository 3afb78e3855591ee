/* SPDX-License-Identifier: MIT */

/* What to say about a name that a catalog does not have. */

#include <stdio.h>

#include "common/counters/catalog_private.h"
#include "common/counters/syntax.h"
#include "util/list_text.h"
#include "util/macros.h"
#include "util/near_names.h"

void
gp_catalog_list_near_names(const struct gpuprof_catalog *catalog, const char *name, bool in_formula,
                           char *list, size_t size_B)
{
   const struct gp_catalog_index *index = &catalog->index;
   struct gp_near_names near = {.wanted = name};

   gp_array_foreach(&index->counters, const struct gp_counter, counter)
      gp_near_names_consider(&near, counter->info.name);
   gp_array_foreach(&index->groups, const struct gp_group, group) {
      if (!in_formula)
         gp_near_names_consider(&near, group->name);
   }
   gp_array_foreach(&catalog->set_counters, const struct gpuprof_counter_info, info) {
      gp_near_names_consider(&near, info->name);
      if (!in_formula)
         gp_near_names_consider(&near, info->groups);
   }

   for (unsigned i = 0; i < near.count; i++)
      gp_list_append(list, size_B, near.best[i].name);
}

static bool
has_name(const struct gp_catalog_index *index, const char *name)
{
   return gp_map_find_name(&index->counter_names, name) >= 0 ||
          gp_map_find_name(&index->group_names, name) >= 0;
}

/* List the other generations that have the name built in, each with the first of its chips. */
static void
list_generations(const struct gpuprof_chip *own, const char *name, char *list, size_t size_B)
{
   struct gp_map seen = {0};
   gp_map_add_name(&seen, own->info.generation, 0);

   const char *chip_name;
   for (int i = 1; (chip_name = gpuprof_chip_get_known_name(i - 1)); i++) {
      struct gpuprof_chip *chip = NULL;
      struct gpuprof_catalog *catalog = NULL;

      if (gpuprof_chip_create_from_name(chip_name, NULL, &chip) == 0 &&
          chip->vendor == own->vendor && gp_map_add_name(&seen, chip->info.generation, i) == i &&
          gpuprof_catalog_create(chip, &catalog) == 0 && has_name(&catalog->index, name)) {
         char item[GP_EXCERPT_B];
         snprintf(item, sizeof(item), "%s (%s, ...)", chip->info.generation, chip_name);
         gp_list_append(list, size_B, item);
      }
      gpuprof_catalog_destroy(catalog);
      gpuprof_chip_destroy(chip);
   }
   gp_map_finish(&seen);
}

/* The metric set that a plan's or a capture's catalog was made of, or NULL. */
static const char *
get_only_set(const struct gpuprof_catalog *catalog)
{
   const struct gp_definition *first = catalog->files[0].definitions.data;

   return catalog->chip->vendor->load_sets && !catalog->sets.size_B && first ? first->header : NULL;
}

void
gp_catalog_explain_unknown(const struct gpuprof_catalog *catalog, const char *name, bool in_formula,
                           char reason[GP_REASON_B])
{
   const struct gpuprof_chip_info *info = &catalog->chip->info;
   char list[GP_REASON_B / 2] = "";

   if (gp_map_find_name(&catalog->index.group_names, name) >= 0) {
      snprintf(reason, GP_REASON_B, "'%.*s' is a group, not a counter", GP_EXCERPT_B, name);
      return;
   }

   const char *set = get_only_set(catalog);
   if (set) {
      gp_catalog_list_near_names(catalog, name, in_formula, list, sizeof(list));
      snprintf(reason, GP_REASON_B, "'%.*s' is not among the counters of the metric set %.*s%s%s%s",
               GP_EXCERPT_B, name, GP_EXCERPT_B, set, *list ? "; did you mean " : "", list,
               *list ? "?" : "");
      return;
   }

   list_generations(catalog->chip, name, list, sizeof(list));
   if (*list) {
      snprintf(reason, GP_REASON_B, "%s (%s) has no '%.*s'; the chips that have it are %s",
               info->name, info->generation, GP_EXCERPT_B, name, list);
      return;
   }

   gp_catalog_list_near_names(catalog, name, in_formula, list, sizeof(list));
   if (*list) {
      snprintf(reason, GP_REASON_B, "unknown counter '%.*s'; did you mean %s?", GP_EXCERPT_B, name,
               list);
   } else {
      snprintf(reason, GP_REASON_B,
               "unknown counter '%.*s'; 'gpuprof counters --chip %s' lists them", GP_EXCERPT_B,
               name, info->name);
   }
}
