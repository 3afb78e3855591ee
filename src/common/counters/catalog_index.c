/* SPDX-License-Identifier: MIT */

/* The counters and groups that a stack of files adds up to. */

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/counters/catalog_private.h"
#include "common/counters/syntax.h"

/* A counter that replaces another takes its place, and so stays in its groups. */
static int
add_counter(struct gp_catalog_index *index, const struct gp_definition *definition,
            struct gp_reference reference)
{
   const int count = gp_array_count(&index->counters, struct gp_counter);
   const int place = gp_map_add_name(&index->counter_names, definition->info.name, count);
   if (place < 0 || (place == count && !gp_array_add(&index->counters, struct gp_counter)))
      return -ENOMEM;

   struct gp_counter *counter = gp_array_at(&index->counters, struct gp_counter, place);
   *counter = (struct gp_counter){.info = definition->info, .definition = reference};
   counter->info.groups = "";
   return place;
}

/* Find or make a group. Returns NULL if out of memory. */
static struct gp_group *
get_group(struct gp_catalog_index *index, const char *name)
{
   const int count = gp_array_count(&index->groups, struct gp_group);
   const int place = gp_map_add_name(&index->group_names, name, count);
   if (place < 0 || (place == count && !gp_array_add(&index->groups, struct gp_group)))
      return NULL;

   struct gp_group *group = gp_array_at(&index->groups, struct gp_group, place);
   if (!group->name)
      group->name = strdup(name);
   return group->name ? group : NULL;
}

static int
join_group(struct gp_catalog_index *index, const char *name, uint32_t counter)
{
   struct gp_group *group = get_group(index, name);
   return group ? gp_array_append(&group->members, &counter, sizeof(counter)) : -ENOMEM;
}

static int
join_groups(struct gp_catalog_index *index, const struct gp_definition *definition,
            uint32_t counter)
{
   char *list = strdup(definition->info.groups);
   if (!list)
      return -ENOMEM;

   int result = definition->header ? join_group(index, definition->header, counter) : 0;
   for (char *rest = list, *name; !result && (name = gp_list_take_item(&rest));) {
      gp_unquote(name);
      result = join_group(index, name, counter);
   }
   free(list);
   return result;
}

static int
add_file(struct gp_catalog_index *index, const struct gp_counter_file *file, uint32_t file_index)
{
   /* A header starts its group anew, as Mesa's files take the place of its built-in counters. */
   gp_array_foreach(&file->definitions, const struct gp_definition, definition) {
      if (!definition->header)
         continue;

      struct gp_group *group = get_group(index, definition->header);
      if (!group)
         return -ENOMEM;
      gp_array_finish(&group->members);

      const int counter = gp_map_find_name(&index->counter_names, group->name);
      if (counter >= 0)
         gp_array_at(&index->counters, struct gp_counter, counter)->behind_group = true;
   }

   struct gp_reference reference = {.file = file_index};
   gp_array_foreach(&file->definitions, const struct gp_definition, definition) {
      const int counter = add_counter(index, definition, reference);
      if (counter < 0 || join_groups(index, definition, counter))
         return -ENOMEM;
      reference.index++;
   }
   return 0;
}

/* Drop a group's repeated members, and name the group in each of the others. */
static int
settle_group(struct gp_catalog_index *index, struct gp_group *group,
             const struct gp_group **last_groups)
{
   uint32_t *members = group->members.data;
   size_t count = 0;

   gp_array_foreach(&group->members, const uint32_t, member) {
      if (last_groups[*member] == group)
         continue;
      last_groups[*member] = group;
      members[count++] = *member;

      struct gp_counter *counter = gp_array_at(&index->counters, struct gp_counter, *member);
      if (gp_list_add_name(&counter->groups, group->name, false))
         return -ENOMEM;
      counter->info.groups = counter->groups.data;
   }
   group->members.size_B = count * sizeof(*members);
   return 0;
}

static int
settle_groups(struct gp_catalog_index *index)
{
   const struct gp_group **last_groups =
      calloc(gp_array_count(&index->counters, struct gp_counter) + 1, sizeof(*last_groups));
   int result = last_groups ? 0 : -ENOMEM;

   gp_array_foreach(&index->groups, struct gp_group, group) {
      if (!result)
         result = settle_group(index, group, last_groups);
   }
   free(last_groups);
   return result;
}

int
gp_catalog_index_init(struct gp_catalog_index *index, const struct gp_counter_file *files,
                      uint32_t num_files)
{
   *index = (struct gp_catalog_index){0};

   int result = 0;
   for (uint32_t i = 0; i < num_files && !result; i++)
      result = add_file(index, &files[i], i);
   if (!result)
      result = settle_groups(index);
   if (result)
      gp_catalog_index_finish(index);
   return result;
}

void
gp_catalog_index_finish(struct gp_catalog_index *index)
{
   gp_array_foreach(&index->counters, struct gp_counter, counter)
      gp_array_finish(&counter->groups);
   gp_array_foreach(&index->groups, struct gp_group, group) {
      gp_array_finish(&group->members);
      free(group->name);
   }
   gp_array_finish(&index->counters);
   gp_array_finish(&index->groups);
   gp_map_finish(&index->counter_names);
   gp_map_finish(&index->group_names);
}
