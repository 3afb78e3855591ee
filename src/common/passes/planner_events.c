/* SPDX-License-Identifier: MIT */

/* Passes of events that combine freely, up to the counters of each block. */

#include <stdlib.h>

#include "common/counters/syntax.h"
#include "common/log.h"
#include "common/passes/planner.h"
#include "common/passes/search.h"

#define NO_EVENT UINT32_MAX

/* The recipe in the search's numbers. An event takes one counter, for any of its instances. */
struct problem {
   const struct gp_planner *planner;
   const struct gp_recipe *recipe;

   /* The event of each term. */
   uint32_t *events;
   /* Of uint32_t: the block of each event, and each block's capacity. */
   struct gp_array blocks, capacities;
   struct gp_map event_numbers, block_numbers;

   /* The events of each bundle, and its terms. */
   struct gp_lists bundles, terms;
};

static uint32_t
get_capacity(const struct gp_planner *planner, const struct gp_input *term)
{
   const struct gpuprof_chip *chip = planner->chip;

   return gp_input_is_event(term) ? chip->vendor->get_pass_capacity(chip, &term->event)
                                  : GP_TAKES_NO_COUNTER;
}

bool
gp_events_can_give(const struct gp_planner *planner, const struct gp_input *term)
{
   return get_capacity(planner, term);
}

/* Returns the key's number, or -ENOMEM. A new one gets the value in the array. */
static int
get_number(struct gp_map *numbers, const void *key, size_t key_B, struct gp_array *array,
           uint32_t value)
{
   const int count = gp_array_count(array, uint32_t);
   const int number = gp_map_add(numbers, key, key_B, count);

   return number == count && gp_array_append(array, &value, sizeof(value)) ? -ENOMEM : number;
}

static int
number_term(struct problem *self, uint32_t index)
{
   const struct gp_input *term = &self->recipe->terms[index];
   const uint32_t capacity = get_capacity(self->planner, term);

   self->events[index] = NO_EVENT;
   if (capacity == GP_TAKES_NO_COUNTER)
      return 0;

   const int block = get_number(&self->block_numbers, term->event.block, GP_BLOCK_NAME_B,
                                &self->capacities, capacity);
   if (block < 0)
      return block;

   /* An event that only some of the counters can take holds its whole block to those. */
   uint32_t *least = gp_array_at(&self->capacities, uint32_t, block);
   *least = MIN2(*least, capacity);

   const uint32_t key[] = {block, term->event.id};
   const int event = get_number(&self->event_numbers, key, sizeof(key), &self->blocks, block);
   self->events[index] = event;
   return MIN2(event, 0);
}

/* Returns 1, adding nothing, if the terms do not fit in one pass. Where no term of any counter
 * takes a hardware counter, there is nothing to divide.
 */
static int
add_bundle(struct problem *self, struct gp_list terms, bool *has_event, uint32_t *loads)
{
   const uint32_t *events = self->events, *blocks = self->blocks.data;
   const uint32_t *capacities = self->capacities.data;
   const size_t start_B = self->bundles.members.size_B;
   int result = 0;

   if (!blocks || !capacities)
      return 0;

   for (uint32_t i = 0; !result && i < terms.count; i++) {
      const uint32_t event = events[terms.members[i]];
      if (event == NO_EVENT || has_event[event])
         continue;

      has_event[event] = true;
      result = ++loads[blocks[event]] > capacities[blocks[event]]
                  ? 1
                  : gp_lists_add(&self->bundles, event);
   }
   for (uint32_t i = 0; i < terms.count; i++) {
      const uint32_t event = events[terms.members[i]];
      if (event != NO_EVENT) {
         has_event[event] = false;
         loads[blocks[event]] = 0;
      }
   }
   if (result) {
      self->bundles.members.size_B = start_B;
      return result;
   }

   for (uint32_t i = 0; !result && i < terms.count; i++)
      result = gp_lists_add(&self->terms, terms.members[i]);
   return result || gp_lists_end(&self->terms) || gp_lists_end(&self->bundles) ? -ENOMEM : 0;
}

/* A counter is one bundle or, if that is too much for a pass, one for each term. */
static int
describe_problem(struct problem *self)
{
   const struct gp_recipe *recipe = self->recipe;
   bool *has_event = calloc(recipe->num_terms + 1, sizeof(*has_event));
   uint32_t *loads = calloc(recipe->num_terms + 1, sizeof(*loads));
   self->events = calloc(recipe->num_terms + 1, sizeof(*self->events));
   int result = has_event && loads && self->events ? 0 : -ENOMEM;

   for (uint32_t i = 0; !result && i < recipe->num_terms; i++)
      result = number_term(self, i);

   for (uint32_t i = 0; result >= 0 && i < recipe->num_counters; i++) {
      const struct gp_list terms = gp_lists_get(&recipe->needs, i);

      result = add_bundle(self, terms, has_event, loads);
      const bool is_split = result > 0;
      for (uint32_t j = 0; is_split && result >= 0 && j < terms.count; j++)
         result = add_bundle(self, (struct gp_list){&terms.members[j], 1}, has_event, loads);
   }
   free(has_event);
   free(loads);
   return MIN2(result, 0);
}

/* Its counters are its raw events. */
static int
add_pass(struct gp_planner *planner, const struct problem *self, const uint32_t *passes,
         uint32_t pass)
{
   struct gp_array list = {0};
   char name[GP_EVENT_NAME_B];
   int result = 0;

   for (uint32_t i = 0; i < gp_lists_count(&self->terms); i++) {
      const struct gp_list terms = gp_lists_get(&self->terms, i);

      for (uint32_t j = 0; !result && passes[i] == pass && j < terms.count; j++) {
         const struct gp_input *term = &self->recipe->terms[terms.members[j]];
         if (gp_input_is_event(term))
            result = gp_list_add_item(&list, gp_event_get_name(&term->event, name));
      }
   }

   result = result ? gp_fail_no_memory(&planner->chip->log)
                   : gp_planner_add_pass(planner, list.data, NULL);
   gp_array_finish(&list);
   return result;
}

static int
solve(struct gp_planner *planner, const struct problem *self)
{
   const struct gp_packing packing = {
      .bundles = &self->bundles,
      .blocks = self->blocks.data,
      .num_events = gp_array_count(&self->blocks, uint32_t),
      .capacities = self->capacities.data,
      .num_blocks = gp_array_count(&self->capacities, uint32_t),
      .max_passes = GP_MAX_PASSES,
   };
   uint32_t *passes = calloc(gp_lists_count(&self->bundles) + 1, sizeof(*passes));
   const int num_passes = passes ? gp_find_packing(&packing, passes) : -ENOMEM;
   int result = 0;

   if (num_passes == -E2BIG)
      result = gp_planner_fail_too_many(planner);
   else if (num_passes < 0)
      result = gp_fail_no_memory(&planner->chip->log);
   else if (num_passes == 1)
      result = gp_planner_add_pass(planner, planner->list, NULL);

   for (int i = 0; !result && num_passes > 1 && i < num_passes; i++)
      result = add_pass(planner, self, passes, i);
   free(passes);
   return result || num_passes == 1 ? result : gp_planner_set_passes(planner);
}

int
gp_events_add_passes(struct gp_planner *planner)
{
   struct problem self = {planner, planner->whole->recipe};
   const int result =
      describe_problem(&self) ? gp_fail_no_memory(&planner->chip->log) : solve(planner, &self);

   free(self.events);
   gp_array_finish(&self.blocks);
   gp_array_finish(&self.capacities);
   gp_map_finish(&self.event_numbers);
   gp_map_finish(&self.block_numbers);
   gp_lists_finish(&self.bundles);
   gp_lists_finish(&self.terms);
   return result;
}
