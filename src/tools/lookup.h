/* SPDX-License-Identifier: MIT */

#ifndef TOOLS_LOOKUP_H
#define TOOLS_LOOKUP_H

#include "tools/message.h"
#include "util/array.h"
#include "util/map.h"

/* The array's element for a key, which is added as all zeroes if the key is new. */
static inline void *
find_or_add(struct gp_map *keys, const void *key, size_t key_size_B, struct gp_array *array,
            size_t element_size_B)
{
   int index = gp_map_find(keys, key, key_size_B);

   if (index >= 0)
      return (char *)array->data + index * element_size_B;

   index = gp_map_add(keys, key, key_size_B, (int)(array->size_B / element_size_B));
   return must(index < 0 ? NULL : gp_array_grow(array, element_size_B));
}

#endif
