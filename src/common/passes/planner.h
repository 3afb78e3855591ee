/* SPDX-License-Identifier: MIT */

/* The planner divides a list of counters into passes. Where events combine freely, a pass is
 * limited by the counters of each block; where there are metric sets, it is one of those.
 */

#ifndef GP_PLANNER_H
#define GP_PLANNER_H

#include "common/counters/recipe.h"
#include "common/counters/sets.h"
#include "common/plan.h"

struct gp_planner {
   const struct gpuprof_catalog *catalog;
   const struct gpuprof_chip *chip;
   const struct gpuprof_plan_desc *desc;
   char *list;

   /* Of struct gp_metric_set *: those that queries can use, starting with those that the list
    * names.
    */
   struct gp_array sets;
   uint32_t num_named_sets;

   /* It has the selection and the recipe, and becomes the plan if there are several passes. */
   struct gpuprof_plan *whole;
   /* Of struct gpuprof_plan *. */
   struct gp_array passes;
};

/* The desc is the library's own copy, and has been checked. */
int
gp_plan_create_passes(const struct gpuprof_catalog *catalog, const struct gpuprof_plan_desc *desc,
                      struct gpuprof_plan **out);

/* Add the plan of a list that fits in one pass. The set is NULL where there are none. */
int
gp_planner_add_pass(struct gp_planner *planner, const char *list, const struct gp_metric_set *set);

int
gp_planner_fail_too_many(const struct gp_planner *planner);

/* Tell the recipe of the passes that have been added. */
int
gp_planner_set_passes(struct gp_planner *planner);

/* Each of the two ways has these: whether any pass could give a term, and adding the passes. If
 * there is only one, it is the plan of the whole list.
 */
bool
gp_events_can_give(const struct gp_planner *planner, const struct gp_input *term);

int
gp_events_add_passes(struct gp_planner *planner);

bool
gp_sets_can_give(const struct gp_planner *planner, const struct gp_input *term);

int
gp_sets_add_passes(struct gp_planner *planner);

/* List the sets, and give the whole plan their merged catalog. */
int
gp_sets_prepare(struct gp_planner *planner);

#endif
