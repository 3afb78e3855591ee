/* SPDX-License-Identifier: MIT */

#include "intel/files/intel_layout.h"

struct gp_set
intel_describe_reports(const struct intel_platform *platform, const struct intel_oa_format *format)
{
   struct gp_set set = {
      .time_signal = INTEL_SIGNAL_GPU_TIME,
      .clock_signal = INTEL_SIGNAL_GPU_CLOCK,
      .context = format->context,
      .context_valid_mask = platform ? intel_platform_get_context_valid_bit(platform) : 0,
   };

   snprintf(set.format, sizeof(set.format), "%s", format->name);
   return set;
}

struct gp_set
intel_describe_set(const struct intel_plan *plan)
{
   const struct intel_platform *platform = plan->chip->platform;
   struct gp_set set = intel_describe_reports(platform, plan->format);

   set.for_queries = plan->for_queries;
   if (!plan->for_queries)
      set.interval_ticks = UINT64_C(2) << plan->exponent >> intel_platform_get_time_shift(platform);
   snprintf(set.name, sizeof(set.name), "%s", plan->set_name);
   snprintf(set.guid, sizeof(set.guid), "%s", plan->guid);
   return set;
}
