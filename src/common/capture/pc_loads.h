/* SPDX-License-Identifier: MIT */

/* The code that is loaded on one GPU: loads without overlaps, found by address or by id. */

#ifndef GP_PC_LOADS_H
#define GP_PC_LOADS_H

#include <stdint.h>

struct gp_pc_load {
   /* The GPU addresses of its instructions. */
   uint64_t start;
   uint64_t size_B;
   uint64_t load_address;
   uint64_t id;
   uint32_t code;
};

/* Two trees of <search.h>, which share the loads. All zeroes is empty. */
struct gp_pc_loads {
   void *by_address;
   void *by_id;
};

/* The first load that has any of these addresses, or NULL. The range must not wrap. */
const struct gp_pc_load *
gp_pc_loads_find(const struct gp_pc_loads *loads, uint64_t start, uint64_t size_B);

const struct gp_pc_load *
gp_pc_loads_find_id(const struct gp_pc_loads *loads, uint64_t id);

/* It must overlap no other. One without instructions starts at 0. It takes the place of any with
 * its id. Returns 0 or -ENOMEM.
 */
int
gp_pc_loads_add(struct gp_pc_loads *loads, const struct gp_pc_load *load);

/* load is one of them, or NULL. */
void
gp_pc_loads_remove(struct gp_pc_loads *loads, const struct gp_pc_load *load);

void
gp_pc_loads_finish(struct gp_pc_loads *loads);

#endif
