/* SPDX-License-Identifier: MIT */

#ifndef GP_RESULT_H
#define GP_RESULT_H

#include <gpuprof/query.h>

/* The most running signals in a layout. Other kinds come in thousands. */
#define GP_MAX_TOTALS    80
#define GP_VENDOR_DATA_B 128

/* What a range of commands counted. */
struct gp_totals {
   /* One for each signal of the layout, in its order. A level is summed over the clocks. */
   uint64_t *values;
   /* When it first began, and how long it ran, in the chip's timestamps. */
   uint64_t begin_ticks;
   uint64_t duration_ticks;
   /* The bits of begin_ticks, if it wraps; otherwise 0. */
   uint64_t tick_mask;
   /* enum gpuprof_flag bits. */
   uint32_t flags;
   uint32_t num_queries;
   /* What else the vendor knows of it. Captures store these bytes, so it has no padding. */
   _Alignas(8) uint8_t vendor_data[GP_VENDOR_DATA_B];
};

struct gpuprof_result {
   const struct gpuprof_plan *plan;
   struct gp_totals totals;
   /* The vendor's bits for what is wrong with the driver whose results are added. */
   uint32_t driver_faults;
   /* What the totals point to. */
   uint64_t values[];
};

/* Add what one more query counted. If its values are NULL, they are left to the vendor. */
void
gp_result_add(struct gpuprof_result *result, const struct gp_totals *query);

#endif
