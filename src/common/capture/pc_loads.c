/* SPDX-License-Identifier: MIT */

#include "common/capture/pc_loads.h"

#include <errno.h>
#include <search.h>
#include <stdlib.h>

/* Looks for the first load that ends after the address. */
struct search {
   uint64_t address;
   const struct gp_pc_load **first;
};

static int
compare_numbers(uint64_t a, uint64_t b)
{
   return (a > b) - (a < b);
}

static int
compare_ids(const void *left, const void *right)
{
   const struct gp_pc_load *a = left, *b = right;

   return compare_numbers(a->id, b->id);
}

/* Those without instructions all start at 0. */
static int
compare_addresses(const void *left, const void *right)
{
   const struct gp_pc_load *a = left, *b = right;
   const int order = compare_numbers(a->start + a->size_B, b->start + b->size_B);

   return order ? order : compare_ids(a, b);
}

static int
narrow_search(const void *key, const void *element)
{
   const struct search *search = key;
   const struct gp_pc_load *load = element;

   if (load->start + load->size_B <= search->address)
      return 1;

   *search->first = load;
   return load->start <= search->address ? 0 : -1;
}

const struct gp_pc_load *
gp_pc_loads_find(const struct gp_pc_loads *loads, uint64_t start, uint64_t size_B)
{
   const struct gp_pc_load *load = NULL;

   tfind(&(struct search){start, &load}, &loads->by_address, narrow_search);
   return load && load->start < start + size_B ? load : NULL;
}

const struct gp_pc_load *
gp_pc_loads_find_id(const struct gp_pc_loads *loads, uint64_t id)
{
   struct gp_pc_load *const *node =
      tfind(&(struct gp_pc_load){.id = id}, &loads->by_id, compare_ids);

   return node ? *node : NULL;
}

int
gp_pc_loads_add(struct gp_pc_loads *loads, const struct gp_pc_load *load)
{
   struct gp_pc_load *copy = malloc(sizeof(*copy));
   if (!copy)
      return -ENOMEM;

   *copy = *load;
   gp_pc_loads_remove(loads, gp_pc_loads_find_id(loads, load->id));
   if (tsearch(copy, &loads->by_id, compare_ids) &&
       tsearch(copy, &loads->by_address, compare_addresses))
      return 0;

   gp_pc_loads_remove(loads, copy);
   return -ENOMEM;
}

void
gp_pc_loads_remove(struct gp_pc_loads *loads, const struct gp_pc_load *load)
{
   if (!load)
      return;

   tdelete(load, &loads->by_address, compare_addresses);
   tdelete(load, &loads->by_id, compare_ids);
   free((void *)load);
}

static void
keep(void *load)
{
}

void
gp_pc_loads_finish(struct gp_pc_loads *loads)
{
   tdestroy(loads->by_address, keep);
   tdestroy(loads->by_id, free);
   *loads = (struct gp_pc_loads){0};
}
