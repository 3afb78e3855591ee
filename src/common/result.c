/* SPDX-License-Identifier: MIT */

#include "common/result.h"

#include <stdlib.h>
#include <string.h>

#include "common/chip.h"
#include "common/log.h"
#include "common/plan.h"
#include "common/query.h"
#include "util/clock.h"

static size_t
get_values_size_B(const struct gpuprof_plan *plan)
{
   return plan->layout.num_signals * sizeof(uint64_t);
}

int
gpuprof_result_create(const struct gpuprof_plan *plan, struct gpuprof_result **out)
{
   const struct gpuprof_chip *chip = plan->chip;
   if (!chip->vendor->query)
      return gp_fail(&chip->log, -ENOTSUP, "%s has no counter queries", chip->info.name);
   if (gp_plan_check_single(plan))
      return -ENOTSUP;
   if (!gpuprof_plan_get_query_size_B(plan))
      return gp_fail(&chip->log, -ENOTSUP, "this plan's counters can be sampled, but not queried");

   struct gpuprof_result *result = calloc(1, sizeof(*result) + get_values_size_B(plan));
   if (!result)
      return gp_fail_no_memory(&chip->log);

   result->plan = plan;
   gpuprof_result_reset(result);
   *out = result;
   return 0;
}

void
gpuprof_result_reset(struct gpuprof_result *result)
{
   result->totals = (struct gp_totals){
      .values = memset(result->values, 0, get_values_size_B(result->plan)),
      .flags = result->plan->chip->info.simulated ? GPUPROF_FLAG_SIMULATED : 0,
   };
}

void
gp_result_add(struct gpuprof_result *result, const struct gp_totals *query)
{
   const struct gp_query_ops *ops = result->plan->chip->vendor->query;
   struct gp_totals *totals = &result->totals;

   if (ops->add_vendor_data)
      ops->add_vendor_data(totals, query);
   for (uint32_t i = 0; query->values && i < result->plan->layout.num_signals; i++)
      totals->values[i] += query->values[i];
   if (!totals->num_queries++) {
      totals->begin_ticks = query->begin_ticks;
      totals->tick_mask = query->tick_mask;
   }
   totals->duration_ticks += query->duration_ticks;
   totals->flags |= query->flags;
}

int
gpuprof_result_add_query(struct gpuprof_result *result, const void *query_memory,
                         const struct gpuprof_reports *reports, uint32_t num_batches)
{
   const struct gpuprof_chip *chip = result->plan->chip;

   if (num_batches && reports->struct_size < sizeof(*reports))
      return gp_fail(&chip->log, -EINVAL, "the periodic reports lack their struct_size");
   return chip->vendor->query->add_query(result, query_memory, reports, num_batches);
}

uint64_t
gpuprof_result_get_duration_ns(const struct gpuprof_result *result)
{
   return gp_ticks_to_ns(result->totals.duration_ticks, result->plan->chip->info.timestamp_hz);
}

int
gpuprof_result_add_result(struct gpuprof_result *result, const struct gpuprof_result *other)
{
   if (other->plan != result->plan)
      return gp_fail(&result->plan->chip->log, -EINVAL, "the results are of different plans");

   if (other->totals.num_queries) {
      const uint32_t num_queries = result->totals.num_queries + other->totals.num_queries;

      gp_result_add(result, &other->totals);
      result->totals.num_queries = num_queries;
   }
   return 0;
}

uint32_t
gpuprof_result_get_flags(const struct gpuprof_result *result)
{
   return result->totals.flags;
}

void
gpuprof_result_destroy(struct gpuprof_result *result)
{
   free(result);
}
