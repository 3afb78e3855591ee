/* SPDX-License-Identifier: MIT */

#include "common/query.h"

#include <stdlib.h>

#include "common/chip.h"
#include "common/desc.h"
#include "common/log.h"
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

int
gp_query_print_packets(const struct gpuprof_plan *plan, enum gpuprof_queue queue, FILE *file)
{
   const struct gpuprof_query_desc desc = {.gpu_address = GP_EXAMPLE_ADDRESS};
   const struct gpuprof_chip *chip = plan->chip;

   if (!chip->vendor->print_packets) {
      fprintf(file, "A query has %u dwords at its begin and %u at its end; they are not shown.\n",
              gpuprof_plan_get_query_packets_size_dw(plan, GPUPROF_QUERY_BEGIN, queue),
              gpuprof_plan_get_query_packets_size_dw(plan, GPUPROF_QUERY_END, queue));
      return 0;
   }

   for (unsigned point = GPUPROF_QUERY_BEGIN; point <= GPUPROF_QUERY_END; point++) {
      const uint32_t size_dw = emit(plan, &desc, point, queue, NULL);
      uint32_t *commands = calloc(MAX2(size_dw, 1), sizeof(*commands));
      if (!commands)
         return gp_fail_no_memory(&chip->log);

      fprintf(file, "%s, %u dwords\n", point == GPUPROF_QUERY_BEGIN ? "Begin" : "\nEnd", size_dw);
      emit(plan, &desc, point, queue, commands);
      chip->vendor->print_packets(chip, commands, size_dw, file);
      free(commands);
   }
   return 0;
}
