/* SPDX-License-Identifier: MIT */

#include "util/array.h"

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "util/macros.h"

#define MIN_CAPACITY_B 64

void *
gp_array_grow(struct gp_array *array, size_t size_B)
{
   if (size_B > SIZE_MAX / 2 - array->size_B)
      return NULL;

   const size_t needed_B = array->size_B + size_B;
   if (!array->data || needed_B > array->capacity_B) {
      const size_t capacity_B = MAX2(MAX2(needed_B, 2 * array->size_B), MIN_CAPACITY_B);
      void *data = realloc(array->data, capacity_B);
      if (!data)
         return NULL;

      array->data = data;
      array->capacity_B = capacity_B;
   }

   void *added = (char *)array->data + array->size_B;
   array->size_B = needed_B;
   return memset(added, 0, size_B);
}

int
gp_array_append(struct gp_array *array, const void *data, size_t size_B)
{
   void *added = gp_array_grow(array, size_B);
   if (!added)
      return -ENOMEM;

   if (size_B)
      memcpy(added, data, size_B);
   return 0;
}

void
gp_array_finish(struct gp_array *array)
{
   free(array->data);
   *array = (struct gp_array){0};
}
