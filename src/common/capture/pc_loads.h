/* SPDX-License-Identifier: MIT */

/* The code that is loaded on one GPU: a gp_array of loads, by address and without overlaps. */

#ifndef GP_PC_LOADS_H
#define GP_PC_LOADS_H

#include <stdint.h>

#include "util/array.h"

struct gp_pc_load {
   /* The GPU addresses of its instructions. */
   uint64_t start;
   uint64_t size_B;
   uint64_t load_address;
   uint64_t id;
   uint32_t code;
};

/* The first load that has any of these addresses, or NULL. The range must not wrap. */
const struct gp_pc_load *
gp_pc_loads_find(const struct gp_array *loads, uint64_t start, uint64_t size_B);

const struct gp_pc_load *
gp_pc_loads_find_id(const struct gp_array *loads, uint64_t id);

/* It must overlap no other. One without instructions starts at 0. Returns 0 or -ENOMEM. */
int
gp_pc_loads_add(struct gp_array *loads, const struct gp_pc_load *load);

/* load is one of them, or NULL. */
void
gp_pc_loads_remove(struct gp_array *loads, const struct gp_pc_load *load);

#endif
