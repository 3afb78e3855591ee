/* SPDX-License-Identifier: MIT */

/* Works out which terms each counter needs, and which passes give them. */

#include "common/counters/recipe.h"

#include <stdlib.h>

#include "common/chip.h"
#include "common/counters/catalog.h"
#include "common/counters/merged.h"
#include "common/log.h"

/* Operands come before their node, so one sweep downwards finds them all. It leaves no marks. */
static int
list_needs(struct gp_lists *needs, const struct gp_node *nodes, uint32_t output, bool *marks)
{
   marks[output] = true;
   for (uint32_t i = output + 1; i-- > 0;) {
      if (!marks[i])
         continue;

      marks[i] = false;
      if (nodes[i].op == GP_OP_INPUT && gp_lists_add(needs, nodes[i].a))
         return -ENOMEM;
      if (nodes[i].op != GP_OP_INPUT && nodes[i].op != GP_OP_CONSTANT)
         marks[nodes[i].a] = marks[nodes[i].b] = true;
   }
   return gp_lists_end(needs);
}

int
gp_recipe_create(const struct gpuprof_catalog *catalog, const struct gp_selection *selection,
                 struct gp_recipe **out)
{
   const struct gp_terms *terms = gp_selection_get_terms(selection);
   struct gp_recipe *recipe = malloc(sizeof(*recipe));
   if (!recipe)
      return gp_fail_no_memory(&gp_catalog_get_chip(catalog)->log);

   *recipe = (struct gp_recipe){
      .catalog = catalog,
      .selection = selection,
      .num_terms = gp_array_count(&terms->inputs, struct gp_input),
      .terms = terms->inputs.data,
   };

   bool *marks = calloc(gp_program_count_nodes(&terms->program) + 1, sizeof(*marks));
   int result = marks ? 0 : -ENOMEM;
   while (!result && gp_selection_get_counter(selection, recipe->num_counters)) {
      result = list_needs(&recipe->needs, terms->program.nodes.data,
                          gp_selection_get_node(selection, recipe->num_counters++), marks);
   }
   free(marks);

   if (result) {
      gp_recipe_destroy(recipe);
      return gp_fail_no_memory(&gp_catalog_get_chip(catalog)->log);
   }
   *out = recipe;
   return 0;
}

static int
bind_input(struct gp_recipe_pass *pass, const struct gp_input *input)
{
   const struct gp_layout *layout = pass->layout;

   for (uint32_t i = 0; i < layout->num_signals; i++) {
      const bool is_member = gp_input_is_event(input)
                                ? gp_event_covers(&input->event, &layout->signals[i].event)
                                : input->kind == GP_INPUT_CLOCKS && i == layout->set.clock_signal;

      if (is_member && gp_lists_add(&pass->signals, i))
         return -ENOMEM;
   }
   return gp_lists_end(&pass->signals);
}

static bool
lacks_event(const struct gp_layout *layout, const struct gp_input *input)
{
   for (uint32_t i = 0; i < layout->num_signals; i++) {
      if (gp_event_covers(&input->event, &layout->signals[i].event))
         return false;
   }
   return gp_input_is_event(input);
}

static int
init_pass(const struct gp_recipe *recipe, struct gp_recipe_pass *pass,
          const struct gp_pass_source *source)
{
   pass->layout = source->layout;
   pass->gives = calloc(recipe->num_terms + 1, sizeof(*pass->gives));
   pass->computes = calloc(recipe->num_counters + 1, sizeof(*pass->computes));
   pass->nodes = calloc(recipe->num_terms + 1, sizeof(*pass->nodes));
   if (!pass->gives || !pass->computes || !pass->nodes ||
       (source->set && gp_merged_compile_set(recipe->catalog, recipe->terms, recipe->num_terms,
                                             source->set, &pass->terms, pass->nodes)))
      return -ENOMEM;

   for (uint32_t i = 0; i < recipe->num_terms; i++) {
      const struct gp_input *term = &recipe->terms[i];

      if (term->kind != GP_INPUT_COUNTER)
         pass->nodes[i] =
            lacks_event(pass->layout, term) ? -ENOENT : gp_terms_add_input(&pass->terms, term);
      else if (!source->set)
         pass->nodes[i] = -ENOENT;
      if (pass->nodes[i] == -ENOMEM)
         return -ENOMEM;
   }

   gp_array_foreach(&pass->terms.inputs, const struct gp_input, input) {
      if (bind_input(pass, input))
         return -ENOMEM;
   }
   return 0;
}

/* For an event, the instances that the pass has. For any other term, 1 if it has that. */
static uint32_t
count_instances(const struct gp_recipe *recipe, const struct gp_recipe_pass *pass, uint32_t term)
{
   if (pass->nodes[term] < 0 || !pass->layout->num_signals)
      return 0;
   if (!gp_input_is_event(&recipe->terms[term]))
      return 1;

   const struct gp_node *nodes = pass->terms.program.nodes.data;
   return gp_lists_get(&pass->signals, nodes[pass->nodes[term]].a).count;
}

/* A pass may have an event only for the sake of one of its instances. */
static void
find_givers(struct gp_recipe *recipe, uint32_t term)
{
   uint32_t most = 1;

   for (uint32_t i = 0; i < recipe->num_passes; i++)
      most = MAX2(most, count_instances(recipe, &recipe->passes[i], term));
   for (uint32_t i = 0; i < recipe->num_passes; i++)
      recipe->passes[i].gives[term] = count_instances(recipe, &recipe->passes[i], term) == most;
}

static void
find_computed(const struct gp_recipe *recipe, struct gp_recipe_pass *pass)
{
   for (uint32_t counter = 0; counter < recipe->num_counters; counter++) {
      const struct gp_list needs = gp_lists_get(&recipe->needs, counter);

      pass->computes[counter] = true;
      for (uint32_t i = 0; i < needs.count && pass->computes[counter]; i++)
         pass->computes[counter] = pass->gives[needs.members[i]];
   }
}

int
gp_recipe_set_passes(struct gp_recipe *recipe, const struct gp_pass_source *sources,
                     uint32_t num_passes)
{
   recipe->passes = calloc(num_passes + 1, sizeof(*recipe->passes));
   int result = recipe->passes ? 0 : -ENOMEM;

   recipe->num_passes = result ? 0 : num_passes;
   for (uint32_t i = 0; !result && i < num_passes; i++)
      result = init_pass(recipe, &recipe->passes[i], &sources[i]);
   if (result)
      return gp_fail_no_memory(&gp_catalog_get_chip(recipe->catalog)->log);

   for (uint32_t i = 0; i < recipe->num_terms; i++)
      find_givers(recipe, i);
   for (uint32_t i = 0; i < num_passes; i++)
      find_computed(recipe, &recipe->passes[i]);
   return 0;
}

void
gp_recipe_destroy(struct gp_recipe *recipe)
{
   if (!recipe)
      return;

   for (uint32_t i = 0; i < recipe->num_passes; i++) {
      struct gp_recipe_pass *pass = &recipe->passes[i];

      free(pass->gives);
      free(pass->computes);
      free(pass->nodes);
      gp_terms_finish(&pass->terms);
      gp_lists_finish(&pass->signals);
   }
   free(recipe->passes);
   gp_lists_finish(&recipe->needs);
   free(recipe);
}
