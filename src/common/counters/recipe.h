/* SPDX-License-Identifier: MIT */

/* A recipe computes a selection from the totals of one or more passes. The selection's inputs are
 * its terms: events or, with a merged catalog, the counters of metric sets. A counter takes all of
 * its terms from one pass if any has them all.
 */

#ifndef GP_RECIPE_H
#define GP_RECIPE_H

#include "common/counters/selection.h"
#include "common/layout.h"
#include "common/lists.h"

#define GP_MAX_PASSES 1024
#define GP_NO_PASS    UINT32_MAX

struct gp_recipe_pass {
   const struct gp_layout *layout;
   /* For each term and each counter, whether to take it from here. A planner may clear some. */
   bool *gives;
   bool *computes;

   /* The terms as this pass computes them: each one's node, and the signals of each input. */
   struct gp_terms terms;
   int *nodes;
   struct gp_lists signals;
};

struct gp_recipe {
   const struct gpuprof_catalog *catalog;
   const struct gp_selection *selection;
   uint32_t num_counters;
   uint32_t num_terms;
   const struct gp_input *terms;
   /* The terms of each counter. */
   struct gp_lists needs;

   struct gp_recipe_pass *passes;
   uint32_t num_passes;
};

/* What one pass is made of. */
struct gp_pass_source {
   /* Without signals if the pass is missing. */
   const struct gp_layout *layout;
   /* Its metric set, for a merged catalog; otherwise NULL. */
   const struct gp_counter_file *set;
};

/* What one pass counted. */
struct gp_measurement {
   /* One for each signal; NULL if there is no measurement. */
   const uint64_t *values;
   double duration_ns;
   /* What to multiply all of it by. */
   double scale;
   uint32_t flags;
};

/* It has no passes yet. The selection, which is of the catalog, and the catalog must outlive it. */
int
gp_recipe_create(const struct gpuprof_catalog *catalog, const struct gp_selection *selection,
                 struct gp_recipe **out);

/* Call this once. The layouts must outlive the recipe. */
int
gp_recipe_set_passes(struct gp_recipe *recipe, const struct gp_pass_source *sources,
                     uint32_t num_passes);

void
gp_recipe_destroy(struct gp_recipe *recipe);

/* Room for gp_recipe_evaluate() to work in, which the caller frees. NULL if out of memory. */
struct gp_value *
gp_recipe_create_scratch(const struct gp_recipe *recipe);

/* Compute each counter from a measurement for each pass, and return the values, which are in the
 * scratch. Unless own_pass is GP_NO_PASS, it is preferred, and what others give is multipass.
 */
const struct gp_value *
gp_recipe_evaluate(const struct gp_recipe *recipe, const struct gp_measurement *measurements,
                   uint32_t own_pass, struct gp_value *scratch);

/* A signal's total. That of a level is its mean. */
double
gp_measurement_read(const struct gp_measurement *measurement, const struct gp_layout *layout,
                    uint32_t signal);

#endif
