/* SPDX-License-Identifier: MIT */

/* The inside of a catalog, for this folder only.
 *
 * A catalog is a stack of counter files, the built-in one first. A formula sees the names of its
 * own file and of those before it, so a later file never changes what an earlier one means. Users
 * see the index, where the last definition of each name has replaced the others.
 */

#ifndef GP_CATALOG_PRIVATE_H
#define GP_CATALOG_PRIVATE_H

#include <string.h>

#include "common/chip.h"
#include "common/counters/catalog.h"
#include "common/counters/counter_file.h"
#include "common/counters/syntax.h"

#define GP_MAX_FILES          32
#define GP_MAX_DEFINITIONS    4096
#define GP_MAX_COUNTER_FILE_B (1 << 20)

/* Which definition of which file. */
struct gp_reference {
   uint32_t file;
   uint32_t index;
};

struct gp_counter {
   struct gpuprof_counter_info info;
   struct gp_reference definition;
   /* char: what info.groups points to. */
   struct gp_array groups;
   /* A later file has a group of the same name, so a list needs quotes to mean the counter. */
   bool behind_group;
};

struct gp_group {
   char *name;
   /* uint32_t: indices of counters. */
   struct gp_array members;
};

struct gp_catalog_index {
   /* struct gp_counter */
   struct gp_array counters;
   struct gp_map counter_names;
   /* struct gp_group */
   struct gp_array groups;
   struct gp_map group_names;
};

struct gpuprof_catalog {
   const struct gpuprof_chip *chip;
   struct gp_counter_file files[GP_MAX_FILES];
   uint32_t num_files;
   uint32_t num_builtin_files;
   struct gp_catalog_index index;
   /* See merged.h. It owns only its first file, and not that one's strings. */
   bool is_merged;

   /* struct gp_metric_set: the built-in one, whose counters are also the first file, then any
    * others. */
   struct gp_array sets;
   /* struct gpuprof_counter_info: the counters of those others. */
   struct gp_array set_counters;
   char notice[GP_REASON_B];
};

static inline const struct gp_definition *
gp_catalog_get_definition(const struct gpuprof_catalog *catalog, struct gp_reference reference)
{
   return gp_array_at(&catalog->files[reference.file].definitions, struct gp_definition,
                      reference.index);
}

/* Whether its bare name in a list would mean something else. */
static inline bool
gp_counter_needs_quotes(const struct gpuprof_catalog *catalog, const struct gp_counter *counter)
{
   const char *name = counter->info.name;
   struct gp_event event;

   return counter->behind_group || gp_find_raw_counter(catalog->chip, name, strlen(name), &event);
}

/* Returns 0, or -ENOMEM with nothing to finish. */
int
gp_catalog_index_init(struct gp_catalog_index *index, const struct gp_counter_file *files,
                      uint32_t num_files);

void
gp_catalog_index_finish(struct gp_catalog_index *index);

/* Whether any metric set has a counter of this name. */
bool
gp_catalog_sets_have_counter(const struct gpuprof_catalog *catalog, const char *name);

/* Keep the built-in set, or not even that. */
void
gp_catalog_drop_sets(struct gpuprof_catalog *catalog, uint32_t num_kept);

/* Add to a list for a message the few names that are most like this one. */
void
gp_catalog_list_near_names(const struct gpuprof_catalog *catalog, const char *name, bool in_formula,
                           char *list, size_t size_B);

/* Say that there is no such name, and what the user may have meant. A formula cannot name a group.
 */
void
gp_catalog_explain_unknown(const struct gpuprof_catalog *catalog, const char *name, bool in_formula,
                           char reason[GP_REASON_B]);

#endif
