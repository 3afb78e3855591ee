/* SPDX-License-Identifier: MIT */

#ifndef INTEL_QUERY_H
#define INTEL_QUERY_H

#include "common/query.h"
#include "intel/intel_plan.h"

/* B0-7 and C0-7, which are a format's last counters. */
#define INTEL_NUM_B_AND_C 16
/* A36 and A37 come just before them. */
#define INTEL_MAX_OAG_REGISTERS (2 + INTEL_NUM_B_AND_C)

/* What the GPU stores at one end of a query. */
struct intel_snapshot {
   _Alignas(64) uint8_t report[INTEL_OA_MAX_REPORT_B];
   uint64_t perfcnt[INTEL_NUM_PERFCNT];
   uint32_t oag[INTEL_MAX_OAG_REGISTERS];
   uint32_t rpstat;
};

/* A query's memory. What a chip does not have is left unwritten. */
struct intel_query_memory {
   uint32_t available;
   uint32_t unused;
   uint64_t marker;
   struct intel_snapshot begin;
   struct intel_snapshot end;
};

/* Where a platform's queries get their values. */
struct intel_query_sources {
   /* The report's clock and counters advance for the query's context alone, and are not the ones
    * that periodic reports hold.
    */
   bool per_context;
   /* This many of the last counters are missing from such a report, and read from registers. */
   uint32_t num_oag_registers;
   bool has_perfcnt;
   /* The frequency's field in RPSTAT, or 0, and how many of its steps make 50 MHz. */
   uint32_t frequency_mask;
   uint32_t steps_per_50_mhz;
};

struct intel_query_sources
intel_query_get_sources(const struct intel_platform *platform);

int
intel_query_read(struct gpuprof_result *result, const void *query_memory,
                 const struct gpuprof_reports *batches, uint32_t num_batches);

extern const struct gp_query_ops intel_query_ops;

#endif
