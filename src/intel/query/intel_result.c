/* SPDX-License-Identifier: MIT */

#include "intel/query/intel_result.h"

#include <string.h>

/* A7 is summed over the EUs on every platform, so no counter of its width runs much faster. */
#define SIGNAL_A7 (INTEL_SIGNAL_COUNTERS + 7)

#define ERRORS_OF_LOSS                                                                     \
   (INTEL_QUERY_REPORT_LOST | INTEL_QUERY_NOT_EXECUTED | INTEL_QUERY_CONTEXT_SWITCH_LOST | \
    INTEL_QUERY_CONTEXT_MISMATCH | INTEL_QUERY_MODE_MISMATCH)

_Static_assert(sizeof(struct intel_query_info) <= GP_VENDOR_DATA_B, "it is the vendor_data");
_Static_assert(INTEL_OA_MAX_SIGNALS + INTEL_NUM_PERFCNT <= GP_MAX_TOTALS, "each has a total");

uint32_t
intel_result_get_num_oa_signals(const struct intel_platform *platform)
{
   uint32_t count = INTEL_SIGNAL_COUNTERS;

   for (const struct intel_oa_run *run = intel_oa_formats[platform->format].runs; run->prefix;
        run++)
      count += run->count;
   return count;
}

uint64_t
intel_result_get_wrap_ticks(const struct intel_plan *plan)
{
   const uint64_t clocks =
      MIN2(gp_signal_get_max(&plan->signals[INTEL_SIGNAL_GPU_CLOCK]),
           gp_signal_get_max(&plan->signals[SIGNAL_A7]) / MAX2(plan->chip->num_eus, 1));
   const double ticks = (double)clocks / intel_chip_get_max_clock_hz(plan->chip) *
                        (double)plan->chip->desc.timestamp_hz;

   return ticks < 0x1p63 ? (uint64_t)ticks : UINT64_MAX;
}

struct intel_query_info
intel_result_get_info(const struct gp_totals *totals)
{
   struct intel_query_info info;

   memcpy(&info, totals->vendor_data, sizeof(info));
   return info;
}

void
intel_result_add_info(struct gp_totals *totals, const struct gp_totals *later)
{
   const struct intel_query_info earlier = intel_result_get_info(totals);
   struct intel_query_info info = intel_result_get_info(later);

   info.num_intervals += earlier.num_intervals;
   info.events |= earlier.events;
   info.errors |= earlier.errors;
   info.split |= earlier.split;
   info.overrun |= earlier.overrun;
   info.frequency_changed |= earlier.frequency_changed;
   if (totals->num_queries && info.core_hz != earlier.core_hz)
      info.frequency_changed = true;
   memcpy(totals->vendor_data, &info, sizeof(info));

   if (info.overrun || (info.errors & ERRORS_OF_LOSS))
      totals->flags |= GPUPROF_FLAG_LOST;
   if (info.errors & INTEL_QUERY_INCONSISTENT)
      totals->flags |= GPUPROF_FLAG_WRAPPED;
   if (info.frequency_changed)
      totals->flags |= GPUPROF_FLAG_UNSTABLE_CLOCK;
}

void
intel_result_add(struct gpuprof_result *result, struct gp_totals *query,
                 struct intel_query_info info)
{
   memcpy(query->vendor_data, &info, sizeof(info));
   query->duration_ticks = query->values[INTEL_SIGNAL_GPU_TIME];
   gp_result_add(result, query);
}
