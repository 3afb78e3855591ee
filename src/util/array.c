/* SPDX-License-Identifier: MIT */

#include "util/array.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "util/macros.h"

#define MIN_CAPACITY_B 64

/* The blocks are reserved, since a full disk would otherwise raise SIGBUS. Passing the process's
 * limit on files would raise SIGXFSZ. Where the file system cannot reserve, posix_fallocate() would
 * only write zeroes, which may take no room.
 */
static bool
reserve_blocks(int fd, size_t size_B)
{
   struct rlimit limit;

   return !getrlimit(RLIMIT_FSIZE, &limit) && size_B <= limit.rlim_cur &&
          !fallocate(fd, 0, 0, (off_t)size_B);
}

static void
move_to(struct gp_array *array, struct gp_array storage)
{
   if (array->data)
      memcpy(storage.data, array->data, array->size_B);
   storage.size_B = array->size_B;
   gp_array_finish(array);
   *array = storage;
}

static bool
spill(struct gp_array *array, size_t capacity_B)
{
   const char *folder = secure_getenv("TMPDIR");
   const int fd = open(folder && *folder ? folder : "/tmp", O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
   if (fd < 0)
      return false;

   void *data = reserve_blocks(fd, capacity_B)
                   ? mmap(NULL, capacity_B, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0)
                   : MAP_FAILED;
   if (data == MAP_FAILED) {
      close(fd);
      return false;
   }
   move_to(array, (struct gp_array){data, 0, capacity_B, true, fd});
   return true;
}

static bool
enlarge_file(struct gp_array *array, size_t capacity_B)
{
   void *data = reserve_blocks(array->fd, capacity_B)
                   ? mremap(array->data, array->capacity_B, capacity_B, MREMAP_MAYMOVE)
                   : MAP_FAILED;
   if (data == MAP_FAILED)
      return false;

   array->data = data;
   array->capacity_B = capacity_B;
   return true;
}

static bool
enlarge(struct gp_array *array, size_t capacity_B, bool may_spill)
{
   if (array->is_spilled ? enlarge_file(array, capacity_B)
                         : may_spill && capacity_B > GP_ARRAY_SPILL_B && spill(array, capacity_B))
      return true;

   void *data = realloc(array->is_spilled ? NULL : array->data, capacity_B);
   if (!data)
      return false;

   if (array->is_spilled)
      move_to(array, (struct gp_array){data});
   array->data = data;
   array->capacity_B = capacity_B;
   return true;
}

static void *
grow(struct gp_array *array, size_t size_B, bool may_spill)
{
   if (size_B > SIZE_MAX / 2 - array->size_B)
      return NULL;

   const size_t needed_B = array->size_B + size_B;
   if ((!array->data || needed_B > array->capacity_B) &&
       !enlarge(array, MAX2(MAX2(needed_B, 2 * array->size_B), MIN_CAPACITY_B), may_spill))
      return NULL;

   void *added = (char *)array->data + array->size_B;
   array->size_B = needed_B;
   return added;
}

static void *
clear(void *added, size_t size_B)
{
   return added ? memset(added, 0, size_B) : NULL;
}

static int
fill(void *added, const void *data, size_t size_B)
{
   if (added && size_B)
      memcpy(added, data, size_B);
   return added ? 0 : -ENOMEM;
}

void *
gp_array_grow(struct gp_array *array, size_t size_B)
{
   return clear(grow(array, size_B, false), size_B);
}

void *
gp_array_resize(struct gp_array *array, size_t size_B)
{
   array->size_B = 0;
   return grow(array, size_B, false);
}

int
gp_array_append(struct gp_array *array, const void *data, size_t size_B)
{
   return fill(grow(array, size_B, false), data, size_B);
}

int
gp_array_insert(struct gp_array *array, size_t offset_B, const void *data, size_t size_B)
{
   const size_t rest_B = array->size_B - offset_B;

   if (!grow(array, size_B, false))
      return -ENOMEM;

   char *place = (char *)array->data + offset_B;

   memmove(place + size_B, place, rest_B);
   return fill(place, data, size_B);
}

void
gp_array_remove(struct gp_array *array, size_t offset_B, size_t size_B)
{
   if (!size_B)
      return;

   char *place = (char *)array->data + offset_B;

   array->size_B -= size_B;
   memmove(place, place + size_B, array->size_B - offset_B);
}

void *
gp_array_grow_large(struct gp_array *array, size_t size_B)
{
   return clear(grow(array, size_B, true), size_B);
}

int
gp_array_append_large(struct gp_array *array, const void *data, size_t size_B)
{
   return fill(grow(array, size_B, true), data, size_B);
}

/* Merge the sorted runs on either side of middle. */
static int
merge(char *begin, char *middle, const char *end, size_t size_B,
      int (*compare)(const void *, const void *), struct gp_array *scratch)
{
   if (compare(middle - size_B, middle) <= 0)
      return 0;

   scratch->size_B = 0;
   if (gp_array_append_large(scratch, begin, middle - begin))
      return -ENOMEM;

   const char *left = scratch->data, *right = middle;
   for (char *to = begin; to < right; to += size_B) {
      const char **from = right < end && compare(right, left) < 0 ? &right : &left;

      memcpy(to, *from, size_B);
      *from += size_B;
   }
   return 0;
}

int
gp_sort_large(void *elements, size_t count, size_t size_B,
              int (*compare)(const void *, const void *))
{
   struct gp_array scratch = {0};
   int result = 0;

   for (size_t run = 1; run < count; run *= 2) {
      for (size_t i = 0; !result && i + run < count; i += 2 * run) {
         char *begin = (char *)elements + i * size_B;

         result = merge(begin, begin + run * size_B, begin + MIN2(2 * run, count - i) * size_B,
                        size_B, compare, &scratch);
      }
   }
   gp_array_finish(&scratch);
   return result;
}

void
gp_array_finish(struct gp_array *array)
{
   if (array->is_spilled) {
      munmap(array->data, array->capacity_B);
      close(array->fd);
   } else {
      free(array->data);
   }
   *array = (struct gp_array){0};
}
