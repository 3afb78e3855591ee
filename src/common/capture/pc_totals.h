/* SPDX-License-Identifier: MIT */

/* Adds PC samples up by instruction, in a table of fixed size that the CPU's cache can hold. A sum
 * goes to the visitor when it is full, or when another instruction needs its place.
 */

#ifndef GP_PC_TOTALS_H
#define GP_PC_TOTALS_H

#include "common/capture/pc_loads.h"
#include "common/capture/pc_samples.h"

struct gp_pc_totals;

/* NULL if out of memory. The caller frees it with free(). */
struct gp_pc_totals *
gp_pc_totals_create(const struct gpuprof_pc_visitor *visitor, void *data);

/* The loads give the hits their code. Returns what the visitor does. */
int
gp_pc_totals_add(struct gp_pc_totals *totals, const struct gp_pc_loads *loads,
                 enum gpuprof_pc_method method, const struct gp_pc_hit *hits, uint32_t count);

/* Give the visitor all that is left. */
int
gp_pc_totals_flush(struct gp_pc_totals *totals);

#endif
