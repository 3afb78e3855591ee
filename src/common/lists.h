/* SPDX-License-Identifier: MIT */

#ifndef GP_LISTS_H
#define GP_LISTS_H

#include <stdint.h>

#include "util/array.h"

/* Lists of indices, one after the other. All zeroes has none. */
struct gp_lists {
   /* Of uint32_t. */
   struct gp_array members;
   struct gp_array ends;
};

struct gp_list {
   const uint32_t *members;
   uint32_t count;
};

/* These two return 0 or -ENOMEM. A list is open until it is ended. */
static inline int
gp_lists_add(struct gp_lists *lists, uint32_t member)
{
   return gp_array_append(&lists->members, &member, sizeof(member));
}

static inline int
gp_lists_end(struct gp_lists *lists)
{
   const uint32_t end = gp_array_count(&lists->members, uint32_t);

   return gp_array_append(&lists->ends, &end, sizeof(end));
}

static inline uint32_t
gp_lists_count(const struct gp_lists *lists)
{
   return gp_array_count(&lists->ends, uint32_t);
}

static inline struct gp_list
gp_lists_get(const struct gp_lists *lists, uint32_t index)
{
   const uint32_t *ends = lists->ends.data;
   const uint32_t first = index ? ends[index - 1] : 0, count = ends[index] - first;

   return (struct gp_list){count ? gp_array_at(&lists->members, uint32_t, first) : NULL, count};
}

static inline void
gp_lists_finish(struct gp_lists *lists)
{
   gp_array_finish(&lists->members);
   gp_array_finish(&lists->ends);
}

#endif
