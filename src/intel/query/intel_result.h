/* SPDX-License-Identifier: MIT */

#ifndef INTEL_RESULT_H
#define INTEL_RESULT_H

#include "common/result.h"
#include "intel/intel_plan.h"

/* The first signal after the time and the clock. */
#define INTEL_SIGNAL_COUNTERS (INTEL_SIGNAL_GPU_CLOCK + 1)

/* MDAPI's error flags, from the information items of Intel's metrics-discovery. */
enum intel_query_error {
   INTEL_QUERY_REPORT_LOST = 1 << 0,
   INTEL_QUERY_INCONSISTENT = 1 << 1,
   INTEL_QUERY_NOT_EXECUTED = 1 << 2,
   INTEL_QUERY_CONTEXT_SWITCH_LOST = 1 << 3,
   INTEL_QUERY_CONTEXT_MISMATCH = 1 << 5,
   INTEL_QUERY_MODE_MISMATCH = 1 << 6,
};

/* The vendor_data of struct gp_totals: what MDAPI tells beside the counters. Captures store it, so
 * members are only ever appended. Of several queries, the last gives the markers, the frequencies
 * and the context.
 */
struct intel_query_info {
   uint64_t user_marker;
   uint64_t driver_marker;
   /* 0 if unknown. */
   uint64_t core_hz;
   uint64_t slice_hz;
   uint64_t unslice_hz;
   uint64_t context;
   /* The pairs of reports that were summed. */
   uint64_t num_intervals;
   /* The reasons of the reports in between, where another library has told them. */
   uint64_t events;
   /* enum intel_query_error bits. */
   uint64_t errors;
   /* Truth values. Another context ran; the clock changed; the kernel's buffer overflowed. */
   uint64_t split;
   uint64_t frequency_changed;
   uint64_t overrun;
};

/* A report's signals. The PERFCNT values follow them. */
uint32_t
intel_result_get_num_oa_signals(const struct intel_platform *platform);

/* The shortest time in which a counter could go all the way round. */
uint64_t
intel_result_get_wrap_ticks(const struct intel_plan *plan);

struct intel_query_info
intel_result_get_info(const struct gp_totals *totals);

/* The add_vendor_data of struct gp_query_ops. It also sets the flags that follow from the info. */
void
intel_result_add_info(struct gp_totals *totals, const struct gp_totals *later);

/* Add one query. */
void
intel_result_add(struct gpuprof_result *result, struct gp_totals *query,
                 struct intel_query_info info);

#endif
