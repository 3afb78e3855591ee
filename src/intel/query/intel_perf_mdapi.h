/* SPDX-License-Identifier: MIT */

/* The structs in which Intel's Metrics Discovery API takes a query's results.
 *
 * Sources: Mesa's src/intel/perf/intel_perf_mdapi.h up to Gen12, and
 * traits/query/ml_hw_counters_layouts.h in Intel's metrics-library from Gen9 on. The offsets
 * asserted below are those that metrics-discovery reads, in codegen/md_metric_sets_*.cpp.
 */

#ifndef INTEL_PERF_MDAPI_H
#define INTEL_PERF_MDAPI_H

#include "common/result.h"
#include "intel/intel_chip.h"

/* What follows the counters from Gen8 on. */
struct intel_mdapi_details {
   uint64_t begin_ns;
   uint64_t reserved[2];
   uint32_t events;
   uint32_t overrun;
   uint64_t user_marker;
   uint64_t driver_marker;
   uint64_t slice_hz;
   uint64_t unslice_hz;
};

struct intel_mdapi_status {
   uint32_t split;
   uint32_t frequency_changed;
   uint64_t core_hz;
   /* MDAPI's ReportId and ReportsCount. */
   uint32_t context;
   uint32_t num_intervals;
};

/* The end of the struct from Gen9 on. Only the errors are in use on Linux. */
struct intel_mdapi_trailer {
   uint64_t user_counters[16];
   uint32_t user_config;
   uint32_t errors;
};

struct intel_mdapi_gen7 {
   uint64_t time_ns;
   uint64_t a[45];
   uint64_t b_and_c[16];
   uint64_t perfcnt[2];
   struct intel_mdapi_status status;
};

struct intel_mdapi_gen8 {
   uint64_t time_ns;
   uint64_t clocks;
   uint64_t a[36];
   uint64_t b_and_c[16];
   struct intel_mdapi_details details;
   uint64_t perfcnt[2];
   struct intel_mdapi_status status;
};

/* Gen9 to Gen12. */
struct intel_mdapi_gen9 {
   struct intel_mdapi_gen8 base;
   struct intel_mdapi_trailer trailer;
};

/* DG2, Ponte Vecchio and Meteor Lake. */
struct intel_mdapi_xehp {
   uint64_t time_ns;
   uint64_t clocks;
   uint64_t a[38];
   uint64_t b_and_c[16];
   struct intel_mdapi_details details;
   uint64_t reserved[2];
   struct intel_mdapi_status status;
   struct intel_mdapi_trailer trailer;
};

/* Xe2 and Xe3. */
struct intel_mdapi_xe2 {
   uint64_t time_ns;
   uint64_t clocks;
   uint64_t pec[64];
   uint64_t visa[16];
   struct intel_mdapi_details details;
   struct intel_mdapi_status status;
   struct intel_mdapi_trailer trailer;
};

_Static_assert(sizeof(struct intel_mdapi_gen7) == 536, "Gen7's size");
_Static_assert(sizeof(struct intel_mdapi_gen8) == 536, "Gen8's size");
_Static_assert(sizeof(struct intel_mdapi_gen9) == 672, "Gen9's size");
_Static_assert(sizeof(struct intel_mdapi_xehp) == 688, "DG2's size");
_Static_assert(sizeof(struct intel_mdapi_xe2) == 880, "Xe2's size");

#define INTEL_MDAPI_ASSERT_OFFSETS(member, gen8_B, xehp_B, xe2_B)             \
   _Static_assert(offsetof(struct intel_mdapi_gen8, member) == (gen8_B) &&    \
                     offsetof(struct intel_mdapi_xehp, member) == (xehp_B) && \
                     offsetof(struct intel_mdapi_xe2, member) == (xe2_B),     \
                  #member)

INTEL_MDAPI_ASSERT_OFFSETS(details.begin_ns, 0x1b0, 0x1c0, 0x290);
INTEL_MDAPI_ASSERT_OFFSETS(details.events, 0x1c8, 0x1d8, 0x2a8);
INTEL_MDAPI_ASSERT_OFFSETS(details.overrun, 0x1cc, 0x1dc, 0x2ac);
INTEL_MDAPI_ASSERT_OFFSETS(status.split, 0x200, 0x210, 0x2d0);
INTEL_MDAPI_ASSERT_OFFSETS(status.frequency_changed, 0x204, 0x214, 0x2d4);
INTEL_MDAPI_ASSERT_OFFSETS(status.core_hz, 0x208, 0x218, 0x2d8);
INTEL_MDAPI_ASSERT_OFFSETS(status.context, 0x210, 0x220, 0x2e0);
INTEL_MDAPI_ASSERT_OFFSETS(status.num_intervals, 0x214, 0x224, 0x2e4);

_Static_assert(offsetof(struct intel_mdapi_gen9, trailer.errors) == 0x29c &&
                  offsetof(struct intel_mdapi_xehp, trailer.errors) == 0x2ac &&
                  offsetof(struct intel_mdapi_xe2, trailer.errors) == 0x36c,
               "errors");

/* Returns -ENOTSUP, logged, for another vendor's chip. */
int
intel_check_mdapi(const struct gpuprof_chip *chip);

/* As gpuprof_result_write_mdapi(), for totals that have outlived their plan. */
int
intel_perf_query_result_write_mdapi(void *data, size_t size_B, const struct intel_chip *chip,
                                    const struct gp_totals *totals);

#endif
