/* SPDX-License-Identifier: MIT */

#ifndef GP_ARRAY_H
#define GP_ARRAY_H

#include <stddef.h>

/* A growing array of one element type. All zeroes is an empty array. */
struct gp_array {
   void *data;
   size_t size_B;
   size_t capacity_B;
};

/* Append size_B zeroed bytes and return them, or NULL with the array unchanged. Pointers into the
 * array do not survive this.
 */
void *
gp_array_grow(struct gp_array *array, size_t size_B);

/* Append a copy of the bytes. Returns 0 or -ENOMEM. */
int
gp_array_append(struct gp_array *array, const void *data, size_t size_B);

/* Free the storage and leave an empty array. */
void
gp_array_finish(struct gp_array *array);

#define gp_array_add(array, type)       ((type *)gp_array_grow(array, sizeof(type)))
#define gp_array_count(array, type)     ((array)->size_B / sizeof(type))
#define gp_array_at(array, type, index) (&((type *)(array)->data)[index])

/* NOLINTBEGIN(bugprone-macro-parentheses): a declaration cannot take them. */
#define gp_array_foreach(array, type, element) \
   for (type *element = (array)->data;         \
        element && element < (type *)(array)->data + gp_array_count(array, type); element++)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
