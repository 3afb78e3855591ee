/* SPDX-License-Identifier: MIT */

/* Follows a recipe. It writes only to the caller's scratch, so threads may share one. */

#include <math.h>
#include <stdlib.h>

#include "common/counters/recipe.h"

/* In a value's flags: no pass has given it yet. */
#define PENDING BITFIELD_BIT(31)

struct evaluation {
   const struct gp_recipe *recipe;
   /* The parts of the scratch. mixed_terms has each term from the first pass that gave it. */
   struct gp_value *counters, *terms, *mixed_terms, *inputs, *nodes;
};

static uint32_t
count_most_nodes(const struct gp_recipe *recipe)
{
   uint32_t most = gp_program_count_nodes(&gp_selection_get_terms(recipe->selection)->program);

   for (uint32_t i = 0; i < recipe->num_passes; i++)
      most = MAX2(most, gp_program_count_nodes(&recipe->passes[i].terms.program));
   return most;
}

struct gp_value *
gp_recipe_create_scratch(const struct gp_recipe *recipe)
{
   return calloc(recipe->num_counters + 2 * (recipe->num_terms + count_most_nodes(recipe)) + 1,
                 sizeof(struct gp_value));
}

double
gp_measurement_read(const struct gp_measurement *measurement, const struct gp_layout *layout,
                    uint32_t signal)
{
   const double total = (double)measurement->values[signal];
   if (layout->signals[signal].kind != GP_SIGNAL_LEVEL)
      return round(total * measurement->scale);

   const uint64_t clocks = measurement->values[layout->set.clock_signal];
   return clocks ? total / (double)clocks : NAN;
}

static double
read_input(const struct gp_recipe_pass *pass, const struct gp_measurement *measurement,
           uint32_t index)
{
   const enum gp_input_kind kind = gp_array_at(&pass->terms.inputs, struct gp_input, index)->kind;
   const struct gp_list signals = gp_lists_get(&pass->signals, index);
   double value = kind == GP_INPUT_NS ? measurement->duration_ns * measurement->scale : NAN;

   for (uint32_t i = 0; i < signals.count; i++) {
      value = gp_input_combine(kind, i == 0, value,
                               gp_measurement_read(measurement, pass->layout, signals.members[i]));
   }
   return kind == GP_INPUT_AVG ? value / signals.count : value;
}

/* Give the pending counters that are wanted, or all for NULL, their values from these terms. */
static void
settle_counters(const struct evaluation *self, const struct gp_value *terms, const bool *wanted,
                uint32_t flags)
{
   const struct gp_selection *selection = self->recipe->selection;
   bool has_run = false;

   for (uint32_t i = 0; i < self->recipe->num_counters; i++) {
      if (!(self->counters[i].flags & PENDING) || (wanted && !wanted[i]))
         continue;
      if (!has_run)
         gp_program_run_one(&gp_selection_get_terms(selection)->program, terms, self->nodes);
      has_run = true;

      const struct gp_value *node = &self->nodes[gp_selection_get_node(selection, i)];
      self->counters[i] =
         (struct gp_value){isfinite(node->value) ? node->value : NAN, node->flags | flags};
   }
}

static void
take_pass(const struct evaluation *self, const struct gp_recipe_pass *pass,
          const struct gp_measurement *measurement, uint32_t flags)
{
   if (!measurement->values)
      return;

   flags |= measurement->flags & UINT16_MAX;
   for (uint32_t i = 0; i < gp_lists_count(&pass->signals); i++)
      self->inputs[i] = (struct gp_value){read_input(pass, measurement, i), flags};
   gp_program_run_one(&pass->terms.program, self->inputs, self->nodes);

   for (uint32_t i = 0; i < self->recipe->num_terms; i++) {
      self->terms[i] = pass->nodes[i] < 0 ? (struct gp_value){NAN} : self->nodes[pass->nodes[i]];
      if (pass->gives[i] && (self->mixed_terms[i].flags & PENDING))
         self->mixed_terms[i] = self->terms[i];
   }
   settle_counters(self, self->terms, pass->computes, flags);
}

/* A counter whose pass is missing is unknown, even if other passes have its terms between them. */
static void
give_up_whole_counters(const struct evaluation *self, const struct gp_recipe_pass *pass,
                       uint32_t flags)
{
   for (uint32_t i = 0; i < self->recipe->num_counters; i++) {
      if (pass->computes[i] && (self->counters[i].flags & PENDING))
         self->counters[i].flags = flags;
   }
}

const struct gp_value *
gp_recipe_evaluate(const struct gp_recipe *recipe, const struct gp_measurement *measurements,
                   uint32_t own_pass, struct gp_value *scratch)
{
   struct evaluation self = {recipe, scratch, scratch + recipe->num_counters};
   self.mixed_terms = self.terms + recipe->num_terms;
   self.inputs = self.mixed_terms + recipe->num_terms;
   self.nodes = self.inputs + count_most_nodes(recipe);

   for (struct gp_value *value = scratch; value < self.inputs; value++)
      *value = (struct gp_value){NAN, PENDING};

   const bool has_own = own_pass != GP_NO_PASS;
   const uint32_t others_flags = has_own ? GPUPROF_FLAG_MULTIPASS : 0;
   if (has_own)
      take_pass(&self, &recipe->passes[own_pass], &measurements[own_pass], 0);
   for (uint32_t i = 0; i < recipe->num_passes; i++) {
      if (i != own_pass)
         take_pass(&self, &recipe->passes[i], &measurements[i], others_flags);
   }

   for (uint32_t i = 0; i < recipe->num_passes; i++)
      give_up_whole_counters(&self, &recipe->passes[i], others_flags);
   for (uint32_t i = 0; i < recipe->num_terms; i++)
      self.mixed_terms[i].flags &= ~PENDING;
   settle_counters(&self, self.mixed_terms, NULL,
                   recipe->num_passes > 1 ? GPUPROF_FLAG_MULTIPASS : 0);
   return self.counters;
}
