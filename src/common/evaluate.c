/* SPDX-License-Identifier: MIT */

/* From the results of a plan's passes to its counters. */

#include <stdlib.h>

#include "common/chip.h"
#include "common/counters/recipe.h"
#include "common/log.h"
#include "common/plan.h"
#include "common/result.h"
#include "util/clock.h"

static struct gp_measurement
get_measurement(const struct gpuprof_result *result)
{
   const struct gp_totals *totals = &result->totals;
   const double duration_ns = gp_ticks_to_duration_ns((double)totals->duration_ticks,
                                                      result->plan->chip->info.timestamp_hz);

   return (struct gp_measurement){totals->values, duration_ns, 1, totals->flags};
}

int
gpuprof_plan_evaluate(const struct gpuprof_plan *plan, const struct gpuprof_result *const *results,
                      double *values, uint32_t *flags)
{
   const struct gpuprof_log *log = &plan->chip->log;
   const struct gp_recipe *recipe = plan->recipe;

   if (!recipe)
      return gp_fail(log, -ENOTSUP, "the plan is not one for queries");
   for (uint32_t i = 0; i < plan->info.num_passes; i++) {
      if (results[i] && results[i]->plan != gpuprof_plan_get_pass(plan, i))
         return gp_fail(log, -EINVAL, "result %u is not of that pass of the plan", i);
   }

   struct gp_measurement *measurements = calloc(recipe->num_passes, sizeof(*measurements));
   struct gp_value *scratch = measurements ? gp_recipe_create_scratch(recipe) : NULL;
   if (!scratch) {
      free(measurements);
      return gp_fail_no_memory(log);
   }

   for (uint32_t i = 0; i < recipe->num_passes; i++) {
      if (results[i])
         measurements[i] = get_measurement(results[i]);
   }

   const struct gp_value *counters = gp_recipe_evaluate(recipe, measurements, GP_NO_PASS, scratch);
   for (uint32_t i = 0; i < recipe->num_counters; i++) {
      values[i] = counters[i].value;
      if (flags)
         flags[i] = counters[i].flags;
   }
   free(measurements);
   free(scratch);
   return 0;
}
