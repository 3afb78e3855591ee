/* SPDX-License-Identifier: MIT */

#include "util/map.h"

#include <errno.h>
#include <search.h>
#include <stdlib.h>

#include "util/ascii.h"

struct map_entry {
   const char *key;
   size_t size_B;
   bool is_name;
   int index;
};

static int
compare_entries(const void *left, const void *right)
{
   const struct map_entry *a = left, *b = right;
   if (a->size_B != b->size_B)
      return a->size_B < b->size_B ? -1 : 1;
   if (!a->is_name)
      return memcmp(a->key, b->key, a->size_B);

   int order = 0;
   for (size_t i = 0; i < a->size_B && !order; i++)
      order = gp_ascii_to_lower(a->key[i]) - gp_ascii_to_lower(b->key[i]);
   return order;
}

static int
find(const struct gp_map *map, struct map_entry wanted)
{
   struct map_entry *const *found = tfind(&wanted, &map->tree, compare_entries);
   return found ? (*found)->index : -ENOENT;
}

static int
add(struct gp_map *map, struct map_entry wanted)
{
   struct map_entry *entry = malloc(sizeof(*entry) + wanted.size_B);
   if (!entry)
      return -ENOMEM;

   *entry = wanted;
   entry->key = memcpy(entry + 1, wanted.key, wanted.size_B);

   struct map_entry *const *found = tsearch(entry, &map->tree, compare_entries);
   const int index = found ? (*found)->index : -ENOMEM;
   if (!found || *found != entry)
      free(entry);
   return index; /* NOLINT(clang-analyzer-unix.Malloc): the tree holds the entry. */
}

int
gp_map_find(const struct gp_map *map, const void *key, size_t size_B)
{
   return find(map, (struct map_entry){key, size_B});
}

int
gp_map_add(struct gp_map *map, const void *key, size_t size_B, int index)
{
   return add(map, (struct map_entry){key, size_B, .index = index});
}

int
gp_map_find_name(const struct gp_map *map, const char *name, size_t length)
{
   return find(map, (struct map_entry){name, length, .is_name = true});
}

int
gp_map_add_name(struct gp_map *map, const char *name, int index)
{
   return add(map, (struct map_entry){name, strlen(name), .is_name = true, .index = index});
}

void
gp_map_finish(struct gp_map *map)
{
   tdestroy(map->tree, free);
   map->tree = NULL;
}
