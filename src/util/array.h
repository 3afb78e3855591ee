/* SPDX-License-Identifier: MIT */

#ifndef GP_ARRAY_H
#define GP_ARRAY_H

#include <stdbool.h>
#include <stddef.h>

#define GP_ARRAY_SPILL_B (2u << 20)

/* A growing array of one element type. All zeroes is an empty array. */
struct gp_array {
   void *data;
   size_t size_B;
   size_t capacity_B;
   /* The data is a mapping of this file. */
   bool is_spilled;
   int fd;
};

/* Append size_B zeroed bytes and return them, or NULL with the array unchanged. Pointers into the
 * array do not survive this.
 */
void *
gp_array_grow(struct gp_array *array, size_t size_B);

/* For a buffer: replace the content with size_B undefined bytes, and return them or NULL. */
void *
gp_array_resize(struct gp_array *array, size_t size_B);

/* Append a copy of the bytes. Returns 0 or -ENOMEM. */
int
gp_array_append(struct gp_array *array, const void *data, size_t size_B);

/* Put a copy of the bytes before those at offset_B. Returns 0 or -ENOMEM. */
int
gp_array_insert(struct gp_array *array, size_t offset_B, const void *data, size_t size_B);

void
gp_array_remove(struct gp_array *array, size_t offset_B, size_t size_B);

/* As gp_array_grow() and gp_array_append(), for an index that grows with a capture. Past
 * GP_ARRAY_SPILL_B it leaves the heap for an unlinked file in TMPDIR, whose pages the kernel can
 * evict. Where no such file can be made or extended, it is on the heap. A forked child shares the
 * file, so whoever frees such an array must not write to its elements.
 */
void *
gp_array_grow_large(struct gp_array *array, size_t size_B);

int
gp_array_append_large(struct gp_array *array, const void *data, size_t size_B);

/* As qsort(), but stable, and its scratch is a large array. Returns 0 or -ENOMEM. */
int
gp_sort_large(void *elements, size_t count, size_t size_B,
              int (*compare)(const void *, const void *));

/* Free the storage and leave an empty array. */
void
gp_array_finish(struct gp_array *array);

#define gp_array_add(array, type)       ((type *)gp_array_grow(array, sizeof(type)))
#define gp_array_add_large(array, type) ((type *)gp_array_grow_large(array, sizeof(type)))
#define gp_array_count(array, type)     ((array)->size_B / sizeof(type))
#define gp_array_at(array, type, index) (&((type *)(array)->data)[index])

/* NULL past the last. */
#define gp_array_get(array, type, index) \
   ((index) < gp_array_count(array, type) ? gp_array_at(array, type, index) : NULL)

/* NOLINTBEGIN(bugprone-macro-parentheses): a declaration cannot take them. */
#define gp_array_foreach(array, type, element) \
   for (type *element = (array)->data;         \
        element && element < (type *)(array)->data + gp_array_count(array, type); element++)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
