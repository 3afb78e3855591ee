/* SPDX-License-Identifier: MIT */

#include "support.h"

uint32_t
plan_passes(struct gpuprof_plan_desc desc)
{
   desc.for_queries = desc.allow_passes = true;
   if (plan_with(desc))
      fail_msg("%s", last_message);
   return gpuprof_plan_get_info(test_plan)->num_passes;
}

void
load_counters(const char *text)
{
   if (gpuprof_catalog_load_file(test_catalog, write_file("counters.txt", text)))
      fail_msg("%s", last_message);
}

struct gpuprof_result *
create_result(uint32_t pass, uint64_t value)
{
   struct gpuprof_result *result;

   assert_int_equal(gpuprof_result_create(gpuprof_plan_get_pass(test_plan, pass), &result), 0);
   for (uint32_t i = 0; i < result->plan->layout.num_signals; i++)
      result->totals.values[i] = value;
   result->totals.num_queries = 1;
   return result;
}

void
set_signals(struct gpuprof_result *result, const char *block, uint32_t id, uint64_t value)
{
   const struct gp_layout *layout = &result->plan->layout;

   for (uint32_t i = 0; i < layout->num_signals; i++) {
      const struct gp_event *event = &layout->signals[i].event;
      if (strcmp(event->block, block) == 0 && (event->instance == GP_WHOLE_CHIP || event->id == id))
         result->totals.values[i] = value;
   }
}
