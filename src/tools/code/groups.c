/* SPDX-License-Identifier: MIT */

#include "tools/code/groups.h"

#include <stdlib.h>
#include <string.h>

#include "tools/lookup.h"
#include "tools/message.h"

static void
add_spot(struct group *group, const struct spots *spots, const struct spot *spot)
{
   spot_add(&group->total, spot);
   group->cost += get_cost(spots, spot);
}

static void
find_routines(struct groups *groups, struct symbols *symbols, const struct spots *spots)
{
   const struct gp_elf_part *last_function = NULL;
   struct group *routine = NULL;

   for (size_t i = 0; i < spots->count; i++) {
      const struct spot *spot = &spots->all[i];
      const struct code_object *object = symbols_get(symbols, spot->code);
      const struct gp_elf_part *function = gp_elf_find(&object->elf.functions, spot->vaddr);

      if (!routine || object != routine->object || function != last_function) {
         routine = must(gp_array_add(&groups->routines, struct group));
         *routine = (struct group){object, symbols_get_name(symbols, spot->code, spot->vaddr),
                                   .spots = spot};
         last_function = function;
      }
      routine->count++;
      add_spot(routine, spots, spot);
      spot_add(&groups->total, spot);
      groups->has_names |= function != NULL;
   }
}

/* Files of one relative name in different folders are different files. */
static char *
make_key(const struct group *routine, const struct source_line *line)
{
   if (!line)
      return format_string("%p", (const void *)routine);
   return format_string("%u:%s/%s", line->number,
                        line->folder && *line->path != '/' ? line->folder : "", line->path);
}

static void
add_to_line(struct groups *groups, struct gp_map *keys, const struct spots *spots,
            const struct group *routine, const struct spot *spot)
{
   const struct source_line *line = source_lines_find(&routine->object->lines, spot->vaddr);
   char *key = make_key(routine, line);
   struct group *group = find_or_add(keys, key, strlen(key), &groups->lines, sizeof(*group));

   if (!group->spots)
      *group = (struct group){routine->object, routine->name, line, spot};
   if (group->object != routine->object)
      group->object = NULL;
   if (group->name && strcmp(group->name, routine->name) != 0)
      group->name = NULL;
   add_spot(group, spots, spot);
   groups->has_lines |= line != NULL;
   free(key);
}

void
groups_init(struct groups *groups, struct symbols *symbols, const struct spots *spots)
{
   struct gp_map keys = {0};

   *groups = (struct groups){0};
   find_routines(groups, symbols, spots);
   gp_array_foreach(&groups->routines, const struct group, routine) {
      for (size_t i = 0; i < routine->count; i++)
         add_to_line(groups, &keys, spots, routine, &routine->spots[i]);
   }
   gp_map_finish(&keys);
}

static int
compare_costs(const void *left, const void *right)
{
   const struct group *a = left, *b = right;

   if (a->cost != b->cost)
      return a->cost > b->cost ? -1 : 1;
   return (a->spots > b->spots) - (a->spots < b->spots);
}

static void
sort(struct gp_array *array)
{
   if (array->size_B)
      qsort(array->data, gp_array_count(array, struct group), sizeof(struct group), compare_costs);
}

void
groups_sort(struct groups *groups)
{
   sort(&groups->routines);
   sort(&groups->lines);
}

void
groups_finish(struct groups *groups)
{
   gp_array_finish(&groups->routines);
   gp_array_finish(&groups->lines);
}

char *
label_group(const struct group *group)
{
   if (group->line)
      return format_source_line(group->line, false);
   if (group->count && group->spots->code == CODE_TEXT)
      return must(strdup("(all kernels)"));
   if (group->count || group->spots->code == CODE_UNKNOWN)
      return must(strdup(*group->name ? group->name : "(no symbol)"));
   return format_string("(no line)%s%s", *group->name ? " in " : "", group->name);
}
