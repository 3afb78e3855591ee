/* SPDX-License-Identifier: MIT */

#include "common/query.h"

#include "common/chip.h"
#include "common/plan.h"

uint32_t
gpuprof_plan_get_query_size_B(const struct gpuprof_plan *plan)
{
   const struct gp_query_ops *ops = plan->chip->vendor->query;

   return ops ? ops->get_size_B(plan) : 0;
}
