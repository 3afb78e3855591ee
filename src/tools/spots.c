/* SPDX-License-Identifier: MIT */

#include "tools/spots.h"

#include <stdlib.h>

#include "tools/message.h"

#define FIRST_CAPACITY 1024
#define GOLDEN_RATIO   UINT64_C(0x9e3779b97f4a7c15)

static struct spot *
find_slot(const struct spots *spots, const struct spot *key)
{
   for (size_t i = ((key->vaddr + ((uint64_t)key->code << 32)) * GOLDEN_RATIO) >> 32;; i++) {
      struct spot *spot = &spots->all[i & (spots->capacity - 1)];

      if (!spot->hits || (spot->vaddr == key->vaddr && spot->code == key->code))
         return spot;
   }
}

static void
grow(struct spots *spots)
{
   const struct spots old = *spots;

   spots->capacity = MAX2(2 * old.capacity, FIRST_CAPACITY);
   spots->all = must(calloc(spots->capacity, sizeof(*spots->all)));
   for (size_t i = 0; i < old.capacity; i++) {
      if (old.all[i].hits)
         *find_slot(spots, &old.all[i]) = old.all[i];
   }
   free(old.all);
}

void
spots_add(struct spots *spots, const struct spot *addend)
{
   if (2 * spots->count >= spots->capacity)
      grow(spots);

   struct spot *spot = find_slot(spots, addend);

   spots->count += !spot->hits;
   spot->code = addend->code;
   spot->vaddr = addend->vaddr;
   spot->size_B = addend->size_B;
   spot->flags |= addend->flags;
   spot->hits += addend->hits;
   spot->latency += addend->latency;
   spot->stall += addend->stall;
   spot->idle += addend->idle;
}

static int
compare_spots(const void *left, const void *right)
{
   const struct spot *a = left, *b = right;

   if (a->code != b->code)
      return a->code < b->code ? -1 : 1;
   return (a->vaddr > b->vaddr) - (a->vaddr < b->vaddr);
}

void
spots_sort(struct spots *spots)
{
   size_t count = 0;

   for (size_t i = 0; i < spots->capacity; i++) {
      if (spots->all[i].hits)
         spots->all[count++] = spots->all[i];
   }
   if (count)
      qsort(spots->all, count, sizeof(*spots->all), compare_spots);
}

void
spots_finish(struct spots *spots)
{
   free(spots->all);
}
