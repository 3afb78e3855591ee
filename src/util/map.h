/* SPDX-License-Identifier: MIT */

#ifndef GP_MAP_H
#define GP_MAP_H

#include "util/array.h"

/* A map from byte strings, which it copies, to indices. All zeroes is an empty map. */
struct gp_map {
   /* An open hash table, whose size is a power of two. */
   struct gp_array slots;
   struct gp_array keys;
   size_t count;
};

/* Returns the key's index, or -ENOENT. */
int
gp_map_find(const struct gp_map *map, const void *key, size_t size_B);

/* Give a new key the index. Returns the key's index, old or new, or -ENOMEM. */
int
gp_map_add(struct gp_map *map, const void *key, size_t size_B, int index);

/* The same, for a map that grows with a capture. It is kept as large arrays are. */
int
gp_map_add_large(struct gp_map *map, const void *key, size_t size_B, int index);

/* The same, for a map whose keys are names in any letter case. */
int
gp_map_find_name(const struct gp_map *map, const char *name);

int
gp_map_add_name(struct gp_map *map, const char *name, int index);

/* Free the storage and leave an empty map. */
void
gp_map_finish(struct gp_map *map);

#endif
