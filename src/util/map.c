/* SPDX-License-Identifier: MIT */

#include "util/map.h"

#include <errno.h>
#include <stdint.h>
#include <xxhash.h>

#include "util/ascii.h"
#include "util/macros.h"

#define MIN_SLOTS 16
#define FNV_PRIME UINT64_C(0x100000001b3)

struct slot {
   /* Where its key is among the keys. */
   size_t offset_B;
   uint32_t size_B;
   uint32_t hash;
   int index;
   bool is_used;
};

struct key {
   const char *bytes;
   size_t size_B;
   bool is_name;
};

typedef void *
grow_func(struct gp_array *array, size_t size_B);

static uint32_t
hash_key(struct key key)
{
   /* An address differs from run to run, so no file's keys can be made to collide. */
   uint64_t hash = (uintptr_t)hash_key;

   if (!key.is_name)
      return XXH64(key.bytes, key.size_B, hash);

   for (size_t i = 0; i < key.size_B; i++)
      hash = (hash ^ (uint8_t)gp_ascii_to_lower(key.bytes[i])) * FNV_PRIME;
   return XXH64(&hash, sizeof(hash), 0);
}

static bool
holds(const struct gp_map *map, const struct slot *slot, struct key key)
{
   const char *bytes = (const char *)map->keys.data + slot->offset_B;
   size_t i = 0;

   if (slot->size_B != key.size_B)
      return false;
   if (!key.is_name)
      return memcmp(bytes, key.bytes, key.size_B) == 0;

   while (i < key.size_B && gp_ascii_to_lower(bytes[i]) == gp_ascii_to_lower(key.bytes[i]))
      i++;
   return i == key.size_B;
}

/* The key's slot, or the free one that it would take. With NULL, always a free one. */
static struct slot *
find_slot(const struct gp_map *map, uint32_t hash, const struct key *key)
{
   const size_t mask = gp_array_count(&map->slots, struct slot) - 1;

   for (size_t i = hash;; i++) {
      struct slot *slot = gp_array_at(&map->slots, struct slot, i & mask);

      if (!slot->is_used || (key && slot->hash == hash && holds(map, slot, *key)))
         return slot;
   }
}

static int
find(const struct gp_map *map, struct key key)
{
   const struct slot *slot = map->count ? find_slot(map, hash_key(key), &key) : NULL;

   return slot && slot->is_used ? slot->index : -ENOENT;
}

static int
double_slots(struct gp_map *map, grow_func *grow)
{
   struct gp_map grown = {0};

   if (!grow(&grown.slots, MAX2(2 * map->slots.size_B, MIN_SLOTS * sizeof(struct slot))))
      return -ENOMEM;

   gp_array_foreach(&map->slots, const struct slot, slot) {
      if (slot->is_used)
         *find_slot(&grown, slot->hash, NULL) = *slot;
   }
   gp_array_finish(&map->slots);
   map->slots = grown.slots;
   return 0;
}

static int
add(struct gp_map *map, struct key key, int index, grow_func *grow)
{
   if (map->count >= gp_array_count(&map->slots, struct slot) / 4 * 3 && double_slots(map, grow))
      return -ENOMEM;

   const uint32_t hash = hash_key(key);
   const size_t offset_B = map->keys.size_B;
   struct slot *slot = find_slot(map, hash, &key);

   if (!slot->is_used) {
      char *copy = key.size_B == (uint32_t)key.size_B ? grow(&map->keys, key.size_B) : NULL;
      if (!copy)
         return -ENOMEM;

      memcpy(copy, key.bytes, key.size_B);
      *slot = (struct slot){offset_B, key.size_B, hash, index, true};
      map->count++;
   }
   return slot->index;
}

int
gp_map_find(const struct gp_map *map, const void *key, size_t size_B)
{
   return find(map, (struct key){key, size_B});
}

int
gp_map_add(struct gp_map *map, const void *key, size_t size_B, int index)
{
   return add(map, (struct key){key, size_B}, index, gp_array_grow);
}

int
gp_map_add_large(struct gp_map *map, const void *key, size_t size_B, int index)
{
   return add(map, (struct key){key, size_B}, index, gp_array_grow_large);
}

int
gp_map_find_name(const struct gp_map *map, const char *name)
{
   return find(map, (struct key){name, strlen(name), .is_name = true});
}

int
gp_map_add_name(struct gp_map *map, const char *name, int index)
{
   return add(map, (struct key){name, strlen(name), .is_name = true}, index, gp_array_grow);
}

void
gp_map_finish(struct gp_map *map)
{
   gp_array_finish(&map->slots);
   gp_array_finish(&map->keys);
   map->count = 0;
}
