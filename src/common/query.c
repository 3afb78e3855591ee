/* SPDX-License-Identifier: MIT */

#include "common/query.h"

#include "common/chip.h"
#include "common/desc.h"
#include "common/plan.h"

uint32_t
gpuprof_plan_get_query_size_B(const struct gpuprof_plan *plan)
{
   const struct gp_query_ops *ops = plan->chip->vendor->query;

   return ops && !plan->passes ? ops->get_size_B(plan) : 0;
}

static uint32_t
emit(const struct gpuprof_plan *plan, const struct gpuprof_query_desc *desc,
     enum gpuprof_query_point point, enum gpuprof_queue queue, uint32_t *commands)
{
   if (!gpuprof_plan_get_query_size_B(plan))
      return 0;
   return plan->chip->vendor->query->emit(plan, desc, point, queue, commands);
}

uint32_t
gpuprof_plan_get_query_packets_size_dw(const struct gpuprof_plan *plan,
                                       enum gpuprof_query_point point, enum gpuprof_queue queue)
{
   return emit(plan, &(struct gpuprof_query_desc){0}, point, queue, NULL);
}

void
gpuprof_query_emit(const struct gpuprof_plan *plan, const struct gpuprof_query_desc *desc,
                   enum gpuprof_query_point point, enum gpuprof_queue queue, uint32_t *commands)
{
   struct gpuprof_query_desc own_desc;

   gp_copy_desc(&own_desc, desc);
   emit(plan, &own_desc, point, queue, commands);
}
