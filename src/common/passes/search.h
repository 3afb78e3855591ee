/* SPDX-License-Identifier: MIT */

/* The two problems behind passes, in numbers alone. Both are NP-hard, so each starts from a greedy
 * answer and searches for better ones until it has proved the best or has taken this many steps.
 * Steps, not time, keep the answer the same on every machine.
 */

#ifndef GP_SEARCH_H
#define GP_SEARCH_H

#include <stdbool.h>

#include "common/lists.h"

#define GP_SEARCH_STEPS 10000000

/* Choose the fewest sets such that each list, none of them empty, has one. Of single sets that
 * would do, it is the first. Returns how many, or -ENOMEM.
 */
int
gp_find_cover(const struct gp_lists *choices, uint32_t num_sets, bool *chosen);

struct gp_packing {
   /* The events that have to share a pass. Each list fits in one, and names no event twice. */
   const struct gp_lists *bundles;
   /* The block of each event, and how many events each block counts at once. */
   const uint32_t *blocks;
   uint32_t num_events;
   const uint32_t *capacities;
   uint32_t num_blocks;
   uint32_t max_passes;
};

/* Give each bundle one of the fewest passes. Returns how many, -E2BIG or -ENOMEM. */
int
gp_find_packing(const struct gp_packing *problem, uint32_t *passes);

#endif
