/* SPDX-License-Identifier: MIT */

#include "common/counters/sets.h"

#include <stdio.h>
#include <stdlib.h>

#include "common/counters/catalog_private.h"
#include "common/counters/merged.h"
#include "common/log.h"
#include "util/ascii.h"

#define NUM_BUILTIN_SETS 1

static uint32_t
count_sets(const struct gpuprof_catalog *catalog)
{
   return gp_array_count(&catalog->sets, struct gp_metric_set);
}

static size_t
get_padded_size_B(size_t size_B)
{
   return ALIGN_UP(size_B, sizeof(uint64_t));
}

static const void *
store(char **cursor, const void *data, size_t size_B)
{
   const void *copy = memcpy(*cursor, data, size_B);
   *cursor += get_padded_size_B(size_B);
   return copy;
}

/* Make a set point into storage of its own. */
static int
take_copies(struct gp_metric_set *set)
{
   const char **texts[] = {&set->info.name, &set->info.description, &set->variants[0].definitions,
                           &set->variants[1].definitions};
   size_t size_B = 0;

   for (unsigned i = 0; i < ARRAY_SIZE(texts); i++)
      size_B += get_padded_size_B(strlen(*texts[i]) + 1);
   for (unsigned i = 0; i < ARRAY_SIZE(set->variants); i++)
      size_B += get_padded_size_B(set->variants[i].hw_size_B);

   char *cursor = set->storage = malloc(size_B);
   if (!cursor)
      return -ENOMEM;

   for (unsigned i = 0; i < ARRAY_SIZE(texts); i++)
      *texts[i] = store(&cursor, *texts[i], strlen(*texts[i]) + 1);
   for (unsigned i = 0; i < ARRAY_SIZE(set->variants); i++)
      set->variants[i].hw = store(&cursor, set->variants[i].hw, set->variants[i].hw_size_B);
   return 0;
}

static int
parse_set(const struct gpuprof_log *log, struct gp_metric_set *set)
{
   char *characters = strdup(set->variants[true].definitions);
   if (!characters)
      return gp_fail_no_memory(log);

   struct gp_counter_text text;
   gp_counter_text_init(&text, log, set->info.name, characters);
   const int result = gp_counter_file_parse(&set->file, &text);
   free(characters);
   return result;
}

int
gp_catalog_add_set(struct gpuprof_catalog *catalog, const struct gp_metric_set *original)
{
   const struct gpuprof_log *log = &catalog->chip->log;
   struct gp_metric_set *set = gp_array_add(&catalog->sets, struct gp_metric_set);
   if (!set)
      return gp_fail_no_memory(log);

   *set = *original;
   const int result = take_copies(set) ? gp_fail_no_memory(log) : parse_set(log, set);
   if (result)
      return result;

   set->info.num_counters = gp_array_count(&set->file.definitions, struct gp_definition);
   if (count_sets(catalog) <= NUM_BUILTIN_SETS)
      return 0;

   gp_array_foreach(&set->file.definitions, const struct gp_definition, definition) {
      struct gpuprof_counter_info info = definition->info;
      info.groups = set->info.name;
      if (gp_array_append(&catalog->set_counters, &info, sizeof(info)))
         return gp_fail_no_memory(log);
   }
   return 0;
}

void
gp_catalog_drop_sets(struct gpuprof_catalog *catalog, uint32_t num_kept)
{
   for (uint32_t i = num_kept; i < count_sets(catalog); i++) {
      struct gp_metric_set *set = gp_array_at(&catalog->sets, struct gp_metric_set, i);
      gp_counter_file_finish(&set->file);
      free(set->storage);
   }
   catalog->sets.size_B = MIN2(num_kept, count_sets(catalog)) * sizeof(struct gp_metric_set);
   catalog->set_counters.size_B = 0;
}

int
gpuprof_catalog_load_metrics(struct gpuprof_catalog *catalog, const char *folder)
{
   const struct gp_vendor *vendor = catalog->chip->vendor;
   if (!vendor->load_sets)
      return 0;

   gp_catalog_drop_sets(catalog, NUM_BUILTIN_SETS);
   const int result = vendor->load_sets(catalog, folder);
   if (result)
      gp_catalog_drop_sets(catalog, NUM_BUILTIN_SETS);
   return result;
}

void
gp_catalog_set_notice(struct gpuprof_catalog *catalog, const char *notice)
{
   snprintf(catalog->notice, sizeof(catalog->notice), "%s", notice);
}

const char *
gpuprof_catalog_get_notice(const struct gpuprof_catalog *catalog)
{
   return count_sets(catalog) == NUM_BUILTIN_SETS ? catalog->notice : NULL;
}

bool
gp_catalog_has_sets(const struct gpuprof_catalog *catalog)
{
   return count_sets(catalog);
}

const struct gpuprof_set_info *
gpuprof_catalog_get_set(const struct gpuprof_catalog *catalog, uint32_t index)
{
   const struct gp_metric_set *sets = catalog->sets.data;
   const uint32_t first = count_sets(catalog) && sets[0].only_by_name;

   return index < count_sets(catalog) - first ? &sets[first + index].info : NULL;
}

const struct gp_metric_set *
gp_catalog_get_set(const struct gpuprof_catalog *catalog, uint32_t index)
{
   return gp_array_get(&catalog->sets, struct gp_metric_set, index);
}

int
gp_catalog_merge_sets(const struct gpuprof_catalog *catalog,
                      const struct gp_metric_set *const *sets, uint32_t num_sets,
                      struct gpuprof_catalog **out)
{
   const struct gp_counter_file **files =
      calloc(num_sets + 1, sizeof(const struct gp_counter_file *));
   if (!files)
      return gp_fail_no_memory(&catalog->chip->log);

   for (uint32_t i = 0; i < num_sets; i++)
      files[i] = &sets[i]->file;

   const int result =
      gp_catalog_create_merged(files, num_sets, catalog, catalog->num_builtin_files, out);
   free(files);
   return result;
}

const struct gp_metric_set *
gp_catalog_find_set(const struct gpuprof_catalog *catalog, const char *name)
{
   gp_array_foreach(&catalog->sets, const struct gp_metric_set, set) {
      if (gp_ascii_equals(name, set->info.name))
         return set;
   }
   return NULL;
}

bool
gp_catalog_sets_have_counter(const struct gpuprof_catalog *catalog, const char *name)
{
   gp_array_foreach(&catalog->sets, const struct gp_metric_set, set) {
      if (gp_map_find_name(&set->file.names, name) >= 0)
         return true;
   }
   return false;
}
