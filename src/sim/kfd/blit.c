/* SPDX-License-Identifier: MIT */

/* The arguments are in ROCr's core/inc/amd_blit_kernel.h, and the descriptors are made by
 * AssembleShader() in its core/runtime/amd_gpu_agent.cpp.
 */

#include "sim/kfd/blit.h"

#include <inttypes.h>
#include <string.h>

#include "sim/kfd/memory.h"
#include "sim/log.h"

#define ENTRY_OFFSET_B        256
#define ONLY_ARGUMENT_POINTER 0x8

struct place {
   uint64_t from, to;
};

/* The phases adjoin, so only the first start and the end matter. */
union arguments {
   struct {
      struct place phases[4], end;
      uint32_t work_items;
   } aligned;
   struct {
      struct place phases[2], end;
      uint32_t work_items;
   } misaligned;
   struct {
      uint64_t phases[2], end;
      uint32_t value, work_items;
   } fill;
};

static void
copy(struct place start, struct place end)
{
   uint64_t size_B = end.to - start.to;
   const void *from = sim_kfd_access(start.from, size_B, "source of a copy");
   void *to = sim_kfd_access(start.to, size_B, "destination of a copy");

   if (from && to)
      memmove(to, from, size_B);
}

static void
fill(uint64_t address, uint64_t wanted_B, uint32_t value)
{
   uint64_t size_B = sim_kfd_clip(address, wanted_B);
   uint32_t *words = sim_kfd_access(address, size_B, "fill");

   if (size_B < wanted_B)
      sim_report("fault", "a fill of %" PRIu64 " bytes leaves its allocation after %" PRIu64,
                 wanted_B, size_B);
   for (uint64_t i = 0; words && i < size_B / sizeof(*words); i++)
      words[i] = value;
}

bool
sim_kfd_run_blit(const struct sim_kfd_dispatch_packet *packet,
                 const struct sim_kfd_descriptor *descriptor)
{
   /* A compiler would state the size of the arguments. */
   if (descriptor->arguments_size_B || descriptor->entry_offset_B != ENTRY_OFFSET_B ||
       descriptor->properties != ONLY_ARGUMENT_POINTER)
      return false;

   const union arguments *args = sim_kfd_peek(packet->arguments, sizeof(*args));
   if (!args)
      return false;

   /* Each has the size of its grid at a place of its own; what lies further on is stale. */
   uint32_t work_items = packet->grid_size[0];
   bool is_aligned = (args->aligned.phases[0].from - args->aligned.phases[0].to) % 4 == 0;

   if (args->fill.work_items == work_items)
      fill(args->fill.phases[0], args->fill.end - args->fill.phases[0], args->fill.value);
   else if (!is_aligned && args->misaligned.work_items == work_items)
      copy(args->misaligned.phases[0], args->misaligned.end);
   else if (is_aligned && args->aligned.work_items == work_items)
      copy(args->aligned.phases[0], args->aligned.end);
   else
      return false;
   return true;
}
