/* SPDX-License-Identifier: MIT */

/* Passes that are metric sets. */

#include <stdlib.h>
#include <xxhash.h>

#include "common/counters/merged.h"
#include "common/counters/syntax.h"
#include "common/log.h"
#include "common/passes/planner.h"
#include "common/passes/search.h"

struct problem {
   const struct gp_planner *planner;
   struct gp_recipe *recipe;
   uint32_t num_sets;

   /* By set and term: 0 if the set lacks it, and otherwise equal where it means the same. */
   uint64_t *meanings;
   /* The sets that may measure each counter, if any can alone, and each term. */
   struct gp_lists counter_sets, term_sets;
   /* Those of these lists from which a set has to be chosen. */
   struct gp_lists choices;
   bool *chosen;
};

static uint32_t
count_sets(const struct gp_planner *planner)
{
   return gp_array_count(&planner->sets, const struct gp_metric_set *);
}

static const struct gp_metric_set *
get_set(const struct gp_planner *planner, uint32_t index)
{
   return *gp_array_at(&planner->sets, const struct gp_metric_set *, index);
}

static int
offer_set(struct gp_planner *planner, const struct gp_metric_set *set)
{
   if (!set || !planner->chip->vendor->can_query_set(planner->chip, set, NULL))
      return 0;

   for (uint32_t i = 0; i < planner->num_named_sets; i++) {
      if (get_set(planner, i) == set)
         return 0;
   }
   return gp_array_append(&planner->sets, &set, sizeof(const struct gp_metric_set *));
}

int
gp_sets_prepare(struct gp_planner *planner)
{
   struct gpuprof_plan *whole = planner->whole;
   const struct gp_metric_set *set;
   char *copy = strdup(planner->list ? planner->list : "");
   int result = copy ? 0 : -ENOMEM;

   for (char *rest = copy, *item; !result && (item = gp_list_take_item(&rest));) {
      result = offer_set(planner, gp_catalog_find_set(planner->catalog, item));
      planner->num_named_sets = count_sets(planner);
   }
   free(copy);
   for (uint32_t i = 0; !result && (set = gp_catalog_get_set(planner->catalog, i)); i++)
      result = set->only_by_name ? 0 : offer_set(planner, set);
   if (result)
      return gp_fail_no_memory(&planner->chip->log);

   result = gp_catalog_merge_sets(planner->catalog, planner->sets.data, count_sets(planner),
                                  &whole->own_catalog);
   whole->catalog = whole->own_catalog;
   return result;
}

static bool
has_term(const struct gp_planner *planner, const struct gp_metric_set *set,
         const struct gp_input *term)
{
   if (gp_input_is_event(term))
      return planner->chip->vendor->can_query_set(planner->chip, set, &term->event);
   return term->kind != GP_INPUT_COUNTER ||
          gp_merged_find_in_set(planner->whole->catalog, term, &set->file) >= 0;
}

bool
gp_sets_can_give(const struct gp_planner *planner, const struct gp_input *term)
{
   for (uint32_t i = 0; i < count_sets(planner); i++) {
      if (has_term(planner, get_set(planner, i), term))
         return true;
   }
   return false;
}

/* A hash for each node of all that it is computed from. The caller frees them; NULL if out of
 * memory.
 */
static uint64_t *
hash_nodes(const struct gp_terms *terms)
{
   const uint32_t count = gp_program_count_nodes(&terms->program);
   uint64_t *hashes = calloc(count + 1, sizeof(*hashes));

   for (uint32_t i = 0; hashes && i < count; i++) {
      const struct gp_node *node = gp_array_at(&terms->program.nodes, struct gp_node, i);

      if (node->op == GP_OP_INPUT) {
         const struct gp_input *input = gp_array_at(&terms->inputs, struct gp_input, node->a);
         hashes[i] = XXH64(input->event.block, GP_BLOCK_NAME_B, input->kind);
      } else if (node->op == GP_OP_CONSTANT) {
         hashes[i] = XXH64(node, sizeof(*node), 0);
      } else {
         const uint64_t operands[] = {hashes[node->a], hashes[node->b]};
         hashes[i] = XXH64(operands, sizeof(operands), node->op);
      }
   }
   return hashes;
}

/* Make a counter's meaning its equation. A raw counter means something else in each set. */
static int
fix_meanings(const struct problem *self, uint32_t set, uint64_t *meanings)
{
   const struct gp_recipe *recipe = self->recipe;
   int *nodes = calloc(recipe->num_terms + 1, sizeof(*nodes));
   struct gp_terms terms = {0};
   uint64_t *hashes = NULL;

   if (nodes && !gp_merged_compile_set(recipe->catalog, recipe->terms, recipe->num_terms,
                                       &get_set(self->planner, set)->file, &terms, nodes))
      hashes = hash_nodes(&terms);

   for (uint32_t i = 0; hashes && i < recipe->num_terms; i++) {
      if (nodes[i] >= 0)
         meanings[i] = hashes[nodes[i]] | 1;
      else if (meanings[i] && gp_input_is_event(&recipe->terms[i]))
         meanings[i] += set;
   }

   const int result = hashes ? 0 : -ENOMEM;
   gp_terms_finish(&terms);
   free(nodes);
   free(hashes);
   return result;
}

static uint64_t *
get_meanings(const struct problem *self, uint32_t set)
{
   return &self->meanings[(size_t)set * self->recipe->num_terms];
}

/* List the first set that has all of the terms, and those in which they mean the same. */
static int
list_sets(const struct problem *self, struct gp_list terms, struct gp_lists *lists)
{
   const uint64_t *first = NULL;

   for (uint32_t set = 0; set < self->num_sets; set++) {
      const uint64_t *meanings = get_meanings(self, set);
      bool has_all = true;

      for (uint32_t i = 0; has_all && i < terms.count; i++) {
         const uint32_t term = terms.members[i];
         has_all = meanings[term] && (!first || meanings[term] == first[term]);
      }
      if (has_all && gp_lists_add(lists, set))
         return -ENOMEM;
      if (has_all && !first)
         first = meanings;
   }
   return gp_lists_end(lists);
}

static int
add_choice(struct problem *self, struct gp_list sets)
{
   return gp_array_append(&self->choices.members, sets.members, sets.count * sizeof(uint32_t))
             ? -ENOMEM
             : gp_lists_end(&self->choices);
}

/* A counter needs one set with all its terms or, if there is none, a set for each. */
static int
add_counter(struct problem *self, uint32_t counter)
{
   const struct gp_list terms = gp_lists_get(&self->recipe->needs, counter);
   int result = list_sets(self, terms, &self->counter_sets);
   if (result)
      return result;

   const struct gp_list sets = gp_lists_get(&self->counter_sets, counter);
   for (uint32_t i = 0; !result && !sets.count && i < terms.count; i++)
      result = add_choice(self, gp_lists_get(&self->term_sets, terms.members[i]));
   return sets.count ? add_choice(self, sets) : result;
}

static int
describe_problem(struct problem *self)
{
   const struct gp_planner *planner = self->planner;
   const struct gp_recipe *recipe = self->recipe;
   int result = 0;

   for (uint32_t set = 0; !result && set < self->num_sets; set++) {
      uint64_t *meanings = get_meanings(self, set);

      for (uint32_t i = 0; i < recipe->num_terms; i++)
         meanings[i] = has_term(planner, get_set(planner, set), &recipe->terms[i]);
      if (planner->desc->fixed_equations)
         result = fix_meanings(self, set, meanings);
   }

   for (uint32_t i = 0; !result && i < planner->num_named_sets; i++)
      result = add_choice(self, (struct gp_list){&i, 1});
   for (uint32_t i = 0; !result && i < recipe->num_terms; i++)
      result = list_sets(self, (struct gp_list){&i, 1}, &self->term_sets);
   for (uint32_t i = 0; !result && i < recipe->num_counters; i++)
      result = add_counter(self, i);
   return result;
}

static void
keep_allowed(const struct gp_lists *lists, uint32_t set, bool *uses)
{
   for (uint32_t i = 0; i < gp_lists_count(lists); i++) {
      const struct gp_list sets = gp_lists_get(lists, i);
      bool is_allowed = false;

      for (uint32_t j = 0; uses[i] && j < sets.count; j++)
         is_allowed |= sets.members[j] == set;
      uses[i] = is_allowed;
   }
}

static int
add_passes(struct gp_planner *planner, const struct problem *self, uint32_t num_passes)
{
   int result = 0;

   for (uint32_t i = 0; !result && i < self->num_sets; i++) {
      const struct gp_metric_set *set = get_set(planner, i);
      if (self->chosen[i])
         result =
            gp_planner_add_pass(planner, num_passes > 1 ? set->info.name : planner->list, set);
   }
   if (result || num_passes == 1 || (result = gp_planner_set_passes(planner)))
      return result;

   struct gp_recipe_pass *pass = self->recipe->passes;
   for (uint32_t i = 0; i < self->num_sets; pass += self->chosen[i++]) {
      if (self->chosen[i]) {
         keep_allowed(&self->counter_sets, i, pass->computes);
         keep_allowed(&self->term_sets, i, pass->gives);
      }
   }
   return 0;
}

int
gp_sets_add_passes(struct gp_planner *planner)
{
   struct problem self = {planner, planner->whole->recipe, count_sets(planner)};

   self.meanings = calloc((size_t)self.num_sets * self.recipe->num_terms + 1, sizeof(uint64_t));
   self.chosen = calloc(self.num_sets + 1, sizeof(*self.chosen));

   const int num_passes = !self.meanings || !self.chosen || describe_problem(&self)
                             ? -ENOMEM
                             : gp_find_cover(&self.choices, self.num_sets, self.chosen);
   const int result = num_passes < 0               ? gp_fail_no_memory(&planner->chip->log)
                      : num_passes > GP_MAX_PASSES ? gp_planner_fail_too_many(planner)
                                                   : add_passes(planner, &self, num_passes);

   free(self.meanings);
   free(self.chosen);
   gp_lists_finish(&self.counter_sets);
   gp_lists_finish(&self.term_sets);
   gp_lists_finish(&self.choices);
   return result;
}
