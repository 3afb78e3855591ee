/* SPDX-License-Identifier: MIT */

#include "common/counters/merged.h"

#include <stdlib.h>

#include "common/counters/formula.h"
#include "common/log.h"

/* A name that comes again only joins the groups of its set. */
static int
add_set(struct gp_counter_file *merged, const struct gp_counter_file *set)
{
   gp_array_foreach(&set->definitions, const struct gp_definition, definition) {
      const int count = gp_array_count(&merged->definitions, struct gp_definition);
      const int first = gp_map_add_name(&merged->names, definition->info.name, count);
      if (first < 0 || gp_array_append(&merged->definitions, definition, sizeof(*definition)))
         return -ENOMEM;

      struct gp_definition *all = merged->definitions.data;
      all[count].info = all[first].info;
      all[count].info.groups = definition->info.groups;
   }
   return 0;
}

/* A set's name means the set, even if a counter has it too. */
static void
hide_namesakes(struct gpuprof_catalog *catalog)
{
   struct gp_catalog_index *index = &catalog->index;

   gp_array_foreach(&catalog->files[0].definitions, const struct gp_definition, definition) {
      const char *set = definition->header;
      const int namesake = set ? gp_map_find_name(&index->counter_names, set) : -1;

      if (namesake >= 0)
         gp_array_at(&index->counters, struct gp_counter, namesake)->behind_group = true;
   }
}

int
gp_catalog_create_merged(const struct gp_counter_file *const *sets, uint32_t num_sets,
                         const struct gpuprof_catalog *users, uint32_t first_user_file,
                         struct gpuprof_catalog **out)
{
   struct gpuprof_catalog *catalog;
   int result = gp_catalog_create_empty(users->chip, &catalog);
   if (result)
      return result;

   catalog->is_merged = true;
   catalog->num_files = catalog->num_builtin_files = 1;
   for (uint32_t i = MAX2(first_user_file, 1); i < users->num_files; i++)
      catalog->files[catalog->num_files++] = users->files[i];

   catalog->files[0].origin = strdup("metric sets");
   result = catalog->files[0].origin ? 0 : -ENOMEM;
   for (uint32_t i = 0; !result && i < num_sets; i++)
      result = add_set(&catalog->files[0], sets[i]);
   if (result || gp_catalog_index_init(&catalog->index, catalog->files, catalog->num_files)) {
      gpuprof_catalog_destroy(catalog);
      return gp_fail_no_memory(&users->chip->log);
   }

   hide_namesakes(catalog);
   *out = catalog;
   return 0;
}

int
gp_merged_find_in_set(const struct gpuprof_catalog *merged, const struct gp_input *input,
                      const struct gp_counter_file *set)
{
   if (input->kind != GP_INPUT_COUNTER)
      return -ENOENT;

   const struct gpuprof_counter_info *info =
      &gp_catalog_get_definition(merged, (struct gp_reference){0, input->event.id})->info;
   const int index = gp_map_find_name(&set->names, info->name);

   return index >= 0 &&
                gp_array_at(&set->definitions, struct gp_definition, index)->info.unit == info->unit
             ? index
             : -ENOENT;
}

int
gp_merged_compile_set(const struct gpuprof_catalog *merged, const struct gp_input *inputs,
                      uint32_t num_inputs, const struct gp_counter_file *set,
                      struct gp_terms *terms, int *nodes)
{
   const struct gpuprof_catalog alone = {merged->chip, {*set}, 1};
   struct gp_compiler compiler;
   int result = 0;

   gp_compiler_init(&compiler, &alone, NULL);
   for (uint32_t i = 0; !result && i < num_inputs; i++) {
      const int index = gp_merged_find_in_set(merged, &inputs[i], set);

      nodes[i] = index < 0 ? index : gp_compile(&compiler, (struct gp_reference){0, index});
      if (nodes[i] == -ENOMEM)
         result = -ENOMEM;
   }

   *terms = gp_compiler_finish_keeping_terms(&compiler);
   return result;
}
