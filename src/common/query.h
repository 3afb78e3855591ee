/* SPDX-License-Identifier: MIT */

#ifndef GP_QUERY_H
#define GP_QUERY_H

#include <stdio.h>

#include "common/result.h"

struct gp_query_ops {
   /* 0 for a plan that cannot make queries. The others are not called for such a plan. */
   uint32_t (*get_size_B)(const struct gpuprof_plan *plan);
   /* Write packets to commands, unless that is NULL, and return their size in dwords. */
   uint32_t (*emit)(const struct gpuprof_plan *plan, const struct gpuprof_query_desc *desc,
                    enum gpuprof_query_point point, enum gpuprof_queue queue, uint32_t *commands);
   int (*add_query)(struct gpuprof_result *result, const void *query_memory,
                    const struct gpuprof_reports *batches, uint32_t num_batches);
   /* Before later is added to the totals, take in its vendor_data. NULL if the vendor has none. */
   void (*add_vendor_data)(struct gp_totals *totals, const struct gp_totals *later);
};

/* Disassemble both ends of a query, or give their sizes if the vendor cannot. */
int
gp_query_print_packets(const struct gpuprof_plan *plan, enum gpuprof_queue queue, FILE *file);

#endif
