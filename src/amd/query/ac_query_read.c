/* SPDX-License-Identifier: MIT */

/* A query's totals, from its memory. */

#include "amd/ac_job.h"
#include "common/log.h"
#include "common/plan.h"

#define QUERY_ALIGNMENT_B 64

static uint32_t
get_size_B(const struct gpuprof_plan *plan)
{
   const struct ac_plan *hw = plan->hw;
   const struct ac_query_memory *memory = NULL;

   if (!hw || !hw->query.chip)
      return 0;
   return ALIGN_UP(sizeof(*memory) + plan->layout.num_signals * sizeof(memory->values[0]),
                   QUERY_ALIGNMENT_B);
}

static uint64_t
get_growth(const uint64_t ends[2])
{
   return ends[GPUPROF_QUERY_END] - ends[GPUPROF_QUERY_BEGIN];
}

static int
add_query(struct gpuprof_result *result, const void *query_memory,
          const struct gpuprof_reports *batches, uint32_t num_batches)
{
   const struct ac_query *query = &((const struct ac_plan *)result->plan->hw)->query;
   const struct ac_query_memory *memory = query_memory;

   if (!__atomic_load_n(&memory->has_ended, __ATOMIC_ACQUIRE))
      return -ENODATA;

   const uint64_t begin_ticks = memory->ticks[GPUPROF_QUERY_BEGIN];
   if (!begin_ticks || memory->ticks[GPUPROF_QUERY_END] < begin_ticks)
      return gp_fail(&query->chip->base.log, -EIO, "a query has ended that did not begin");

   const uint64_t clocks = get_growth(memory->values[query->layout.set.clock_signal]);
   struct gp_totals totals = {
      .begin_ticks = begin_ticks,
      .duration_ticks = get_growth(memory->ticks),
   };

   gp_array_foreach(&query->counters, const struct ac_query_counter, counter) {
      const uint64_t *ends = memory->values[counter->signal];
      const uint64_t max = UINT64_MAX >> (64 - counter->slot->bits);
      const uint64_t growth = get_growth(ends) & max;

      /* Counters are reset at the begin, so one that went down has wrapped. So may one that had the
       * time to go all the way round and then reach its value.
       */
      if ((counter->max_per_clock && clocks > (max + growth) / counter->max_per_clock) ||
          (ends[GPUPROF_QUERY_END] & max) < (ends[GPUPROF_QUERY_BEGIN] & max))
         totals.flags |= GPUPROF_FLAG_WRAPPED;
      if ((ends[GPUPROF_QUERY_END] & max) == max)
         totals.flags |= GPUPROF_FLAG_SATURATED;
      result->totals.values[counter->signal] += growth;
   }
   gp_result_add(result, &totals);
   return 0;
}

const struct gp_query_ops ac_query_ops = {
   .get_size_B = get_size_B,
   .emit = ac_query_emit,
   .add_query = add_query,
};
