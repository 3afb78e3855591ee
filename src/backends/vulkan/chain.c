/* SPDX-License-Identifier: MIT */

#include "backends/vulkan/chain.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "backends/message.h"

/* A structure does not say how large it is, and may be newer than our headers. This is four times
 * the largest that extends a device's creation or a submit, VkPhysicalDeviceFeatures2.
 */
#define MAX_STRUCTURE_SIZE_B 1024

struct gp_vk_chain_copy {
   struct gp_vk_chain_copy *next;
   union {
      VkBaseInStructure base;
      uint64_t words[MAX_STRUCTURE_SIZE_B / sizeof(uint64_t)];
   };
};

/* What follows the structure need not be mapped. The kernel finds that out without a fault, so the
 * bytes go through a pipe, a page at a time.
 */
static int
copy_structure(const int ends[2], const void *structure, struct gp_vk_chain_copy *copy)
{
   const size_t page_size_B = sysconf(_SC_PAGESIZE);
   const size_t head_B =
      MIN2(page_size_B - (uintptr_t)structure % page_size_B, sizeof(copy->words));
   const char *tail = (const char *)structure + head_B;

   /* Not write(), which a sanitizer in the program would take for an overflow. */
   if (syscall(SYS_write, ends[1], structure, head_B) < 0 ||
       (syscall(SYS_write, ends[1], tail, sizeof(copy->words) - head_B) < 0 && errno != EFAULT) ||
       read(ends[0], copy->words, sizeof(copy->words)) < 0)
      return -errno;
   return 0;
}

static int
copy_until(const void **link, const VkBaseInStructure *unwanted, struct gp_vk_chain_copies *copies)
{
   int ends[2], result = 0;
   if (pipe2(ends, O_CLOEXEC | O_NONBLOCK))
      return -errno;

   while (*link != unwanted && !result) {
      struct gp_vk_chain_copy *copy = calloc(1, sizeof(*copy));
      if (!copy) {
         result = -ENOMEM;
         break;
      }
      copy->next = copies->first;
      copies->first = copy;

      result = copy_structure(ends, *link, copy);
      *link = &copy->base;
      link = (const void **)&copy->base.pNext;
   }
   *link = unwanted->pNext;

   close(ends[0]);
   close(ends[1]);
   return result;
}

int
gp_vk_chain_remove(const void **chain, VkStructureType type, struct gp_vk_chain_copies *copies)
{
   const VkBaseInStructure *unwanted = gp_vk_find_struct(*chain, type);
   if (!unwanted)
      return 0;

   if (*chain == unwanted) {
      *chain = unwanted->pNext;
      return 0;
   }

   const int result = copy_until(chain, unwanted, copies);
   return result ? gp_set_error(result, "cannot copy a chain of structures: %m") : 0;
}

void
gp_vk_chain_copies_finish(struct gp_vk_chain_copies *copies)
{
   for (struct gp_vk_chain_copy *copy; (copy = copies->first);) {
      copies->first = copy->next;
      free(copy);
   }
}
