/* SPDX-License-Identifier: MIT */

/* The smallest set cover, by branch and bound. */

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "common/passes/search.h"

struct search {
   const struct gp_lists *choices;
   uint32_t num_sets;
   /* The lists that the sets without an alternative leave open. */
   uint32_t *open;
   uint32_t num_open;

   bool *taken;
   /* For each set, the depth at which every cover with it has been tried, or 0. */
   uint32_t *ruled_out;
   uint32_t *tallies;
   bool *best;
   uint32_t best_size;
   int64_t steps_left;
};

static bool
has_any(struct gp_list list, const bool *sets)
{
   for (uint32_t i = 0; i < list.count; i++) {
      if (sets[list.members[i]])
         return true;
   }
   return false;
}

/* Returns how many. */
static uint32_t
take_forced_sets(struct search *self)
{
   uint32_t size = 0;

   for (uint32_t i = 0; i < gp_lists_count(self->choices); i++) {
      const struct gp_list list = gp_lists_get(self->choices, i);

      if (list.count == 1 && !self->taken[list.members[0]]) {
         self->taken[list.members[0]] = true;
         size++;
      }
   }
   for (uint32_t i = 0; i < gp_lists_count(self->choices); i++) {
      if (!has_any(gp_lists_get(self->choices, i), self->taken))
         self->open[self->num_open++] = i;
   }
   return size;
}

/* Add to the best cover the set that is in the most lists that it lacks, if there are any. */
static bool
extend_greedily(struct search *self)
{
   uint32_t favourite = 0;

   memset(self->tallies, 0, self->num_sets * sizeof(*self->tallies));
   for (uint32_t i = 0; i < self->num_open; i++) {
      const struct gp_list list = gp_lists_get(self->choices, self->open[i]);
      if (has_any(list, self->best))
         continue;

      for (uint32_t j = 0; j < list.count; j++)
         self->tallies[list.members[j]]++;
   }
   for (uint32_t set = 0; set < self->num_sets; set++) {
      if (self->tallies[set] > self->tallies[favourite])
         favourite = set;
   }

   self->best[favourite] |= self->tallies[favourite] > 0;
   return self->tallies[favourite];
}

/* Find the uncovered list with the fewest sets left. Returns how many more sets it takes at the
 * least: one for each list that shares none with those before it.
 */
static uint32_t
survey(struct search *self, struct gp_list *narrowest)
{
   uint32_t fewest = UINT32_MAX, bound = 0;

   memset(self->tallies, 0, self->num_sets * sizeof(*self->tallies));
   for (uint32_t i = 0; i < self->num_open; i++) {
      const struct gp_list list = gp_lists_get(self->choices, self->open[i]);
      uint32_t num_left = 0, num_shared = 0;

      self->steps_left -= list.count;
      if (has_any(list, self->taken))
         continue;

      for (uint32_t j = 0; j < list.count; j++) {
         if (!self->ruled_out[list.members[j]]) {
            num_left++;
            num_shared += self->tallies[list.members[j]]++;
         }
      }
      bound += !num_shared;
      if (num_left < fewest) {
         fewest = num_left;
         *narrowest = list;
      }
   }
   return bound;
}

static void
improve(struct search *self, uint32_t size)
{
   struct gp_list list = {0};
   const uint32_t bound = size + survey(self, &list);

   if (bound == size && size < self->best_size) {
      memcpy(self->best, self->taken, self->num_sets * sizeof(*self->best));
      self->best_size = size;
   }

   for (uint32_t i = 0; i < list.count && bound < self->best_size && self->steps_left > 0; i++) {
      const uint32_t set = list.members[i];
      if (self->ruled_out[set])
         continue;

      self->taken[set] = true;
      improve(self, size + 1);
      self->taken[set] = false;
      self->ruled_out[set] = size + 1;
   }
   for (uint32_t i = 0; i < list.count; i++) {
      if (self->ruled_out[list.members[i]] == size + 1)
         self->ruled_out[list.members[i]] = 0;
   }
}

int
gp_find_cover(const struct gp_lists *choices, uint32_t num_sets, bool *chosen)
{
   struct search self = {
      .choices = choices,
      .num_sets = num_sets,
      .open = calloc(gp_lists_count(choices) + 1, sizeof(*self.open)),
      .taken = calloc(num_sets + 1, sizeof(*self.taken)),
      .ruled_out = calloc(num_sets + 1, sizeof(*self.ruled_out)),
      .tallies = calloc(num_sets + 1, sizeof(*self.tallies)),
      .best = chosen,
      .steps_left = GP_SEARCH_STEPS,
   };
   int result = -ENOMEM;

   if (self.open && self.taken && self.ruled_out && self.tallies) {
      const uint32_t num_forced = self.best_size = take_forced_sets(&self);

      memcpy(chosen, self.taken, num_sets * sizeof(*chosen));
      while (self.num_open && extend_greedily(&self))
         self.best_size++;
      improve(&self, num_forced);
      result = self.best_size;
   }
   free(self.open);
   free(self.taken);
   free(self.ruled_out);
   free(self.tallies);
   return result;
}
