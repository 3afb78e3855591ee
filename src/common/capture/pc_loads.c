/* SPDX-License-Identifier: MIT */

#include "common/capture/pc_loads.h"

/* The number of loads that end at or before the address. */
static size_t
count_before(const struct gp_array *loads, uint64_t address)
{
   size_t low = 0, high = gp_array_count(loads, struct gp_pc_load);

   while (low < high) {
      const size_t middle = (low + high) / 2;
      const struct gp_pc_load *load = gp_array_at(loads, struct gp_pc_load, middle);

      if (load->start + load->size_B <= address)
         low = middle + 1;
      else
         high = middle;
   }
   return low;
}

const struct gp_pc_load *
gp_pc_loads_find(const struct gp_array *loads, uint64_t start, uint64_t size_B)
{
   const size_t index = count_before(loads, start);
   const struct gp_pc_load *load = gp_array_get(loads, struct gp_pc_load, index);

   return load && load->start < start + size_B ? load : NULL;
}

const struct gp_pc_load *
gp_pc_loads_find_id(const struct gp_array *loads, uint64_t id)
{
   gp_array_foreach(loads, struct gp_pc_load, load) {
      if (load->id == id)
         return load;
   }
   return NULL;
}

int
gp_pc_loads_add(struct gp_array *loads, const struct gp_pc_load *load)
{
   return gp_array_insert(loads, count_before(loads, load->start) * sizeof(*load), load,
                          sizeof(*load));
}

void
gp_pc_loads_remove(struct gp_array *loads, const struct gp_pc_load *load)
{
   if (load)
      gp_array_remove(loads, (const char *)load - (const char *)loads->data, sizeof(*load));
}
