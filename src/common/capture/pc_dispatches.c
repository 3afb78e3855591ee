/* SPDX-License-Identifier: MIT */

#include "common/capture/pc_dispatches.h"

#include <errno.h>
#include <stdlib.h>

#include "util/array.h"
#include "util/macros.h"

#define MIN_CAPACITY 64
/* 2^64 over the golden ratio, which spreads consecutive keys. */
#define HASH_FACTOR UINT64_C(0x9e3779b97f4a7c15)

struct use {
   uint64_t ticks;
   uint64_t id;
};

struct gp_ring_slot {
   uint64_t key;
   /* Of struct use, the oldest first. Empty in a free place of the table. */
   struct gp_array uses;
};

static uint64_t
get_key(uint32_t doorbell, uint32_t slot)
{
   return (uint64_t)doorbell << 32 | slot;
}

/* An address differs from run to run, so no file's keys can be made to collide. */
static size_t
hash_key(uint64_t key)
{
   const uint64_t spread = (key ^ (uintptr_t)hash_key) * HASH_FACTOR;

   return (spread ^ spread >> 32) * HASH_FACTOR >> 32;
}

/* The key's place, or the free one that it would take. */
static struct gp_ring_slot *
find_slot(const struct gp_pc_dispatches *table, uint64_t key)
{
   for (size_t i = hash_key(key);; i++) {
      struct gp_ring_slot *slot = &table->slots[i & (table->capacity - 1)];

      if (slot->key == key || !slot->uses.size_B)
         return slot;
   }
}

static int
grow(struct gp_pc_dispatches *table)
{
   struct gp_pc_dispatches grown = {NULL, MAX2(2 * table->capacity, MIN_CAPACITY), table->count};

   grown.slots = calloc(grown.capacity, sizeof(*grown.slots));
   if (!grown.slots)
      return -ENOMEM;

   for (size_t i = 0; i < table->capacity; i++) {
      if (table->slots[i].uses.size_B)
         *find_slot(&grown, table->slots[i].key) = table->slots[i];
   }
   free(table->slots);
   *table = grown;
   return 0;
}

int
gp_pc_dispatches_add(struct gp_pc_dispatches *table, const struct gpuprof_pc_dispatch *dispatch)
{
   if (2 * table->count >= table->capacity && grow(table))
      return -ENOMEM;

   const struct use use = {dispatch->ticks, dispatch->id};
   const uint64_t key = get_key(dispatch->doorbell, dispatch->slot);
   struct gp_ring_slot *slot = find_slot(table, key);
   struct gp_array *uses = &slot->uses;

   slot->key = key;
   table->count += !uses->size_B;
   if (gp_array_count(uses, struct use) == GP_PC_DISPATCHES_PER_SLOT)
      gp_array_remove(uses, 0, sizeof(use));
   return gp_array_append(uses, &use, sizeof(use));
}

uint64_t
gp_pc_dispatches_find(const struct gp_pc_dispatches *table, const struct gpuprof_pc_sample *sample)
{
   if (!table->count)
      return 0;

   const struct gp_array *uses =
      &find_slot(table, get_key(sample->doorbell, sample->ring_slot))->uses;

   for (size_t i = gp_array_count(uses, struct use); i--;) {
      const struct use *use = gp_array_at(uses, struct use, i);

      if (use->ticks <= sample->ticks)
         return use->id;
   }
   return 0;
}

void
gp_pc_dispatches_finish(struct gp_pc_dispatches *table)
{
   for (size_t i = 0; i < table->capacity; i++)
      gp_array_finish(&table->slots[i].uses);
   free(table->slots);
   *table = (struct gp_pc_dispatches){0};
}
