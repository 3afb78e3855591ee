/* SPDX-License-Identifier: MIT */

/* Packs bundles of events into passes, by backtracking. An event may be in several passes. Bundles
 * that are not linked by any crowded block do not affect each other, so each such family is
 * searched on its own.
 */

#include <errno.h>
#include <stdlib.h>

#include "common/passes/search.h"
#include "util/macros.h"

#define FULL_WEIGHT (1u << 20)

struct block {
   uint32_t num_events;
   /* How often its events are in more than their first pass. */
   uint32_t num_repeats;
   /* Leads to the block that stands for its family. */
   uint32_t parent;
};

struct item {
   uint32_t bundle;
   uint32_t family;
   /* The shares that it takes of its blocks. */
   uint64_t weight;
   uint32_t pass;
   /* The passes that the items before it use. */
   uint32_t num_earlier_passes;
   /* Its pass had all of its events already, so no other can be better. */
   bool is_settled;
};

struct search {
   const struct gp_packing *problem;
   uint32_t max_passes;
   struct block *blocks;
   struct item *items;
   /* By pass and event, the bundles that need it; by pass and block, the counters in use. */
   uint16_t *users;
   uint32_t *loads;
   /* The passes that each event is in. */
   uint32_t *copies;
   int64_t steps_left;
};

static bool
is_crowded(const struct search *self, uint32_t block)
{
   return self->blocks[block].num_events > self->problem->capacities[block];
}

static uint32_t
find_family(const struct search *self, uint32_t block)
{
   while (self->blocks[block].parent != block)
      block = self->blocks[block].parent;
   return block;
}

static void
describe_item(struct search *self, struct item *item)
{
   const struct gp_packing *problem = self->problem;
   const struct gp_list events = gp_lists_get(problem->bundles, item->bundle);

   for (uint32_t i = 0; i < events.count; i++) {
      const uint32_t block = problem->blocks[events.members[i]];
      if (!is_crowded(self, block))
         continue;

      if (!item->weight)
         item->family = find_family(self, block);
      self->blocks[find_family(self, block)].parent = item->family;
      item->weight += FULL_WEIGHT / problem->capacities[block] + 1;
   }
}

static int
compare_items(const void *a, const void *b)
{
   const struct item *x = a, *y = b;

   if (x->family != y->family)
      return x->family < y->family ? -1 : 1;
   if (x->weight != y->weight)
      return x->weight > y->weight ? -1 : 1;
   return x->bundle < y->bundle ? -1 : 1;
}

/* Sort the items by family, the heaviest first. Returns the fewest passes that the blocks allow. */
static uint32_t
prepare(struct search *self)
{
   const struct gp_packing *problem = self->problem;
   const uint32_t num_items = gp_lists_count(problem->bundles);
   uint32_t bound = 1;

   for (uint32_t i = 0; i < problem->num_events; i++)
      self->blocks[problem->blocks[i]].num_events++;
   for (uint32_t i = 0; i < problem->num_blocks; i++) {
      self->blocks[i].parent = i;
      if (is_crowded(self, i))
         bound = MAX2(bound, (self->blocks[i].num_events - 1) / problem->capacities[i] + 1);
   }

   for (uint32_t i = 0; i < num_items; i++) {
      self->items[i].bundle = i;
      describe_item(self, &self->items[i]);
   }
   for (struct item *item = self->items; item < self->items + num_items; item++)
      item->family = item->weight ? find_family(self, item->family) : problem->num_blocks;
   qsort(self->items, num_items, sizeof(*self->items), compare_items);
   return bound;
}

/* Add an item to its pass (1) or take it out (-1). Returns whether its blocks then fit in that
 * pass, and can still fit all their events in num_passes.
 */
static bool
move(struct search *self, const struct item *item, int change, uint32_t num_passes)
{
   const struct gp_packing *problem = self->problem;
   const struct gp_list events = gp_lists_get(problem->bundles, item->bundle);
   uint16_t *users = &self->users[(size_t)item->pass * problem->num_events];
   uint32_t *loads = &self->loads[(size_t)item->pass * problem->num_blocks];
   /* What a count reaches when it gains its first, or loses its last. */
   const uint32_t edge = change > 0;
   bool fits = true;

   self->steps_left -= events.count;
   for (uint32_t i = 0; i < events.count; i++) {
      const uint32_t event = events.members[i], index = problem->blocks[event];
      const uint64_t capacity = problem->capacities[index];
      struct block *block = &self->blocks[index];

      if (!is_crowded(self, index) || (users[event] += change) != edge)
         continue;
      if ((self->copies[event] += change) != edge)
         block->num_repeats += change;
      loads[index] += change;
      fits &= loads[index] <= capacity &&
              block->num_events + block->num_repeats <= num_passes * capacity;
   }
   return fits;
}

static bool
has_events(struct search *self, uint32_t pass, const struct item *item)
{
   const struct gp_packing *problem = self->problem;
   const struct gp_list events = gp_lists_get(problem->bundles, item->bundle);

   for (uint32_t i = 0; i < events.count; i++) {
      self->steps_left--;
      if (is_crowded(self, problem->blocks[events.members[i]]) &&
          !self->users[(size_t)pass * problem->num_events + events.members[i]])
         return false;
   }
   return true;
}

/* Put an item in the first pass, from this one on, that takes it. Empty passes are all alike. */
static bool
place(struct search *self, struct item *item, uint32_t first, uint32_t num_passes)
{
   item->is_settled = false;
   for (item->pass = 0; !first && item->pass < item->num_earlier_passes; item->pass++) {
      if ((item->is_settled = has_events(self, item->pass, item)))
         return move(self, item, 1, num_passes);
   }

   for (item->pass = first; item->pass <= MIN2(item->num_earlier_passes, num_passes - 1);
        item->pass++) {
      if (move(self, item, 1, num_passes))
         return true;
      move(self, item, -1, num_passes);
   }
   return false;
}

/* Returns the passes that the items take, or 0 if no way was found to fit them in num_passes. */
static uint32_t
fit(struct search *self, struct item *items, uint32_t count, uint32_t num_passes, uint32_t *passes)
{
   uint32_t depth = 0, first = 0, num_used = 0;

   while (depth < count) {
      struct item *item = &items[depth];

      item->num_earlier_passes = num_used;
      if (first < num_passes && place(self, item, first, num_passes)) {
         num_used = MAX2(num_used, item->pass + 1);
         first = 0;
         depth++;
      } else if (depth && self->steps_left > 0) {
         item = &items[--depth];
         move(self, item, -1, num_passes);
         num_used = item->num_earlier_passes;
         first = item->is_settled ? num_passes : item->pass + 1;
      } else {
         break;
      }
   }

   for (uint32_t i = 0; i < depth; i++) {
      move(self, &items[i], -1, num_passes);
      if (depth == count)
         passes[items[i].bundle] = items[i].pass;
   }
   return depth == count ? num_used : 0;
}

static int
pack(struct search *self, uint32_t *passes)
{
   const uint32_t num_items = gp_lists_count(self->problem->bundles);
   uint32_t num_passes = prepare(self);

   for (uint32_t first = 0, end = 0; first < num_items; first = end) {
      while (end < num_items && self->items[end].family == self->items[first].family)
         end++;

      uint32_t best = fit(self, &self->items[first], end - first, self->max_passes, passes);
      if (!best)
         return -E2BIG;

      for (uint32_t better = best; better > num_passes; best = better ? better : best)
         better = fit(self, &self->items[first], end - first, best - 1, passes);
      num_passes = MAX2(num_passes, best);
   }
   return num_passes;
}

int
gp_find_packing(const struct gp_packing *problem, uint32_t *passes)
{
   const uint32_t num_items = gp_lists_count(problem->bundles);
   const size_t max_passes = MIN2(problem->max_passes, num_items + 1);
   struct search self = {
      .problem = problem,
      .max_passes = max_passes,
      .blocks = calloc(problem->num_blocks + 1, sizeof(*self.blocks)),
      .items = calloc(num_items + 1, sizeof(*self.items)),
      .users = calloc(max_passes * problem->num_events + 1, sizeof(*self.users)),
      .loads = calloc(max_passes * problem->num_blocks + 1, sizeof(*self.loads)),
      .copies = calloc(problem->num_events + 1, sizeof(*self.copies)),
      .steps_left = GP_SEARCH_STEPS,
   };
   const int result = self.blocks && self.items && self.users && self.loads && self.copies
                         ? pack(&self, passes)
                         : -ENOMEM;

   free(self.blocks);
   free(self.items);
   free(self.users);
   free(self.loads);
   free(self.copies);
   return result;
}
