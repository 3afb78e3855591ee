/* SPDX-License-Identifier: MIT */

#include "backends/amdgpu/ib_source.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "backends/message.h"
#include "registers/amd_pm4.h"

struct range {
   uint64_t begin;
   uint64_t end;
};

void
gp_amdgpu_ib_source_finish(struct gp_amdgpu_ib_source *source)
{
   gp_array_foreach(&source->ibs, void *, ib)
      free(*ib);
   gp_array_finish(&source->ibs);
   gp_map_finish(&source->indices);
   gp_array_finish(&source->writable_ranges);
   gp_array_finish(&source->written_ranges);
}

static int
fail_for_memory(void)
{
   return gp_set_error(-ENOMEM, "cannot read the job's commands: %m");
}

/* Returns the IB's index. */
static int
read_ib(struct gp_amdgpu_ib_source *source, const struct range *range)
{
   const struct gp_amdgpu_memory *memory = source->memory;
   const size_t size_B = range->end - range->begin;
   const int index = gp_array_count(&source->ibs, void *);

   void **slot = gp_array_add(&source->ibs, void *);
   struct gp_amdgpu_source_ib *ib = slot ? malloc(sizeof(*ib) + size_B) : NULL;
   if (!ib)
      return fail_for_memory();

   *slot = ib;
   *ib = (struct gp_amdgpu_source_ib){
      .address = range->begin,
      .size_dw = size_B / sizeof(uint32_t),
      .is_writable = memory->is_writable(memory->data, range->begin),
   };

   if (memory->read(memory->data, range->begin, ib->commands, size_B) != size_B)
      return gp_set_error(-EFAULT, "the commands at 0x%" PRIx64 " cannot be read", range->begin);

   if ((ib->is_writable && gp_array_append(&source->writable_ranges, range, sizeof(*range))) ||
       gp_map_add(&source->indices, range, sizeof(*range), index) < 0)
      return fail_for_memory();
   return index;
}

int
gp_amdgpu_ib_source_get(struct gp_amdgpu_ib_source *source, uint64_t address, uint32_t size_dw,
                        struct gp_amdgpu_source_ib **out)
{
   const struct range range = {address, address + size_dw * (uint64_t)sizeof(uint32_t)};

   source->run_dw += size_dw;
   if (source->run_dw > GP_AMDGPU_MAX_JOB_DW)
      return gp_set_error(-E2BIG, "the job runs over %u dwords of commands", GP_AMDGPU_MAX_JOB_DW);
   if (++source->num_runs > GP_AMDGPU_MAX_JOB_IBS)
      return gp_set_error(-E2BIG, "the job runs over %u IBs", GP_AMDGPU_MAX_JOB_IBS);
   if (address % sizeof(uint32_t))
      return gp_set_error(-EBADMSG, "the commands at 0x%" PRIx64 " are misaligned", address);

   int index = gp_map_find(&source->indices, &range, sizeof(range));
   if (index < 0)
      index = read_ib(source, &range);
   if (index < 0)
      return index;

   *out = *gp_array_at(&source->ibs, void *, index);
   return 0;
}

static struct range
make_range(const uint32_t *address, uint32_t size_B)
{
   const uint64_t begin = gp_amdgpu_get_packet_address(address);
   return (struct range){begin, begin + size_B};
}

/* Destinations that are no memory are numbers far below any IB's address, and so do no harm. */
static struct range
get_written_range(const uint32_t *packet, uint32_t size_dw)
{
   const uint32_t opcode = PKT3_IT_OPCODE_G(packet[0]);

   if (opcode == PKT3_WRITE_DATA && size_dw > 4)
      return make_range(&packet[2], (size_dw - 4) * sizeof(uint32_t));
   if (opcode == PKT3_COPY_DATA && size_dw >= 6)
      return make_range(&packet[4], packet[1] & COPY_DATA_COUNT_SEL ? 8 : 4);
   if (opcode == PKT3_ATOMIC_MEM && size_dw >= 4)
      return make_range(&packet[2], packet[1] & TC_OP_ATOMIC_64BIT ? 8 : 4);
   if (opcode == PKT3_RELEASE_MEM && size_dw >= 5 && EOP_DATA_SEL_G(packet[2]))
      return make_range(&packet[3], EOP_DATA_SEL_G(packet[2]) == EOP_DATA_SEL_VALUE_32BIT ? 4 : 8);
   if (opcode == PKT3_DMA_DATA && size_dw >= 7 &&
       DMA_DATA_DST_SEL_G(packet[1]) != DMA_DATA_DST_NOWHERE)
      return make_range(&packet[4], DMA_DATA_BYTE_COUNT_G(packet[6]));
   return (struct range){0};
}

int
gp_amdgpu_ib_source_note_write(struct gp_amdgpu_ib_source *source, const uint32_t *packet,
                               uint32_t size_dw)
{
   const struct range range = get_written_range(packet, size_dw);

   if (range.end > range.begin && gp_array_append(&source->written_ranges, &range, sizeof(range)))
      return fail_for_memory();
   return 0;
}

static int
compare_ranges(const void *left, const void *right)
{
   const struct range *a = left, *b = right;
   return (a->begin > b->begin) - (a->begin < b->begin);
}

int
gp_amdgpu_ib_source_check_writes(struct gp_amdgpu_ib_source *source)
{
   struct range *ibs = source->writable_ranges.data, *writes = source->written_ranges.data;
   const size_t num_ibs = gp_array_count(&source->writable_ranges, struct range);
   const size_t num_writes = gp_array_count(&source->written_ranges, struct range);

   if (!num_ibs || !num_writes)
      return 0;

   qsort(ibs, num_ibs, sizeof(*ibs), compare_ranges);
   qsort(writes, num_writes, sizeof(*writes), compare_ranges);

   for (size_t i = 0, j = 0; i < num_ibs && j < num_writes;) {
      if (ibs[i].end <= writes[j].begin)
         i++;
      else if (writes[j].end <= ibs[i].begin)
         j++;
      else
         return gp_set_error(-ENOTSUP, "the job patches its commands at 0x%" PRIx64, ibs[i].begin);
   }
   return 0;
}
