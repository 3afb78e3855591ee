/* SPDX-License-Identifier: MIT */

#include "backends/amdgpu/slot.h"

#include <errno.h>
#include <stdlib.h>

#include "backends/message.h"
#include "registers/amd_pm4.h"

#define PAGE_SIZE_B 4096

/* Mesa src/amd/common/ac_gpu_info.c: ib_alignment and ib_pad_dw_mask of graphics and compute. */
#define IB_ALIGNMENT_DW 64
#define IB_PADDING_DW   8

struct commands {
   uint32_t *dwords;
   uint32_t size_dw;
};

static uint32_t
get_commands_size_B(const struct gpuprof_plan *plan, enum gpuprof_queue queue)
{
   const uint32_t start_dw = gpuprof_plan_get_packets_size_dw(plan, GPUPROF_PACKETS_SETUP, queue) +
                             gpuprof_plan_get_packets_size_dw(plan, GPUPROF_PACKETS_START, queue);
   const uint32_t stop_dw = gpuprof_plan_get_packets_size_dw(plan, GPUPROF_PACKETS_STOP, queue);

   return ALIGN_UP((ALIGN_UP(start_dw, IB_ALIGNMENT_DW) + stop_dw) * sizeof(uint32_t), PAGE_SIZE_B);
}

/* Freeing the buffer also unmaps it, from both the CPU and the GPU. */
static void
destroy_buffer(void *data, const struct gpuprof_buffer *buffer)
{
   struct gp_amdgpu_slot *slot = data;

   if (slot->map)
      amdgpu_bo_va_op_raw(slot->device, slot->bo, 0, slot->size_B, slot->gpu_address, 0,
                          AMDGPU_VA_OP_UNMAP);
   if (slot->bo)
      amdgpu_bo_free(slot->bo);
   if (slot->va)
      amdgpu_va_range_free(slot->va);
}

/* The buffer is valid in every job of the driver's VM, so its buffer lists stay as they are. The
 * GPU does not cache it: the CPU rewrites the IBs and reads the ring between jobs.
 */
static int
create_buffer(void *data, uint64_t size_B, struct gpuprof_buffer *out)
{
   struct gp_amdgpu_slot *slot = data;
   slot->size_B = slot->commands_size_B + ALIGN_UP(size_B, PAGE_SIZE_B);

   struct amdgpu_bo_alloc_request request = {
      .alloc_size = slot->size_B,
      .phys_alignment = PAGE_SIZE_B,
      .preferred_heap = AMDGPU_GEM_DOMAIN_GTT,
      .flags = AMDGPU_GEM_CREATE_VM_ALWAYS_VALID,
   };
   const uint64_t page_flags = AMDGPU_VM_PAGE_READABLE | AMDGPU_VM_PAGE_WRITEABLE |
                               AMDGPU_VM_PAGE_EXECUTABLE | AMDGPU_VM_MTYPE_UC;

   int result = amdgpu_bo_alloc(slot->device, &request, &slot->bo);
   if (!result) {
      result =
         amdgpu_va_range_alloc(slot->device, amdgpu_gpu_va_range_general, slot->size_B, PAGE_SIZE_B,
                               0, &slot->gpu_address, &slot->va, AMDGPU_VA_RANGE_HIGH);
   }
   if (!result) {
      result = amdgpu_bo_va_op_raw(slot->device, slot->bo, 0, slot->size_B, slot->gpu_address,
                                   page_flags, AMDGPU_VA_OP_MAP);
   }
   if (!result)
      result = amdgpu_bo_cpu_map(slot->bo, &slot->map);
   if (result) {
      destroy_buffer(slot, NULL);
      return result;
   }

   *out = (struct gpuprof_buffer){
      .gpu_address = slot->gpu_address + slot->commands_size_B,
      .map = (char *)slot->map + slot->commands_size_B,
   };
   return 0;
}

static uint32_t *
reserve_commands(void *data, void *command_buffer, uint32_t size_dw)
{
   struct commands *commands = command_buffer;

   commands->size_dw += size_dw;
   return &commands->dwords[commands->size_dw - size_dw];
}

int
gp_amdgpu_slot_create(amdgpu_device_handle device, const struct gpuprof_plan *plan,
                      uint64_t ring_size_B, struct gp_amdgpu_slot **out)
{
   static const struct gpuprof_driver_ops ops = {
      .struct_size = sizeof(ops),
      .create_buffer = create_buffer,
      .destroy_buffer = destroy_buffer,
      .reserve_commands = reserve_commands,
   };

   struct gp_amdgpu_slot *slot = calloc(1, sizeof(*slot));
   if (!slot)
      return gp_set_error(-ENOMEM, "%m");

   slot->device = device;
   slot->commands_size_B = MAX2(get_commands_size_B(plan, GPUPROF_QUEUE_GRAPHICS),
                                get_commands_size_B(plan, GPUPROF_QUEUE_COMPUTE));

   const int result = gpuprof_stream_create(plan, ring_size_B, &ops, slot, &slot->stream);
   if (result) {
      free(slot);
      return result;
   }
   *out = slot;
   return 0;
}

/* Close the IB that began at first_dw, and move to where the next may begin. */
static struct gp_amdgpu_ib
end_ib(const struct gp_amdgpu_slot *slot, struct commands *commands, uint32_t first_dw)
{
   while (commands->size_dw % IB_PADDING_DW)
      commands->dwords[commands->size_dw++] = PKT3_NOP_PAD;

   const struct gp_amdgpu_ib ib = {
      .gpu_address = slot->gpu_address + first_dw * sizeof(uint32_t),
      .size_B = (commands->size_dw - first_dw) * sizeof(uint32_t),
   };
   commands->size_dw = ALIGN_UP(commands->size_dw, IB_ALIGNMENT_DW);
   return ib;
}

void
gp_amdgpu_slot_prepare(struct gp_amdgpu_slot *slot, const struct gpuprof_job_desc *desc,
                       struct gp_amdgpu_splice *splice)
{
   struct gpuprof_stream *stream = slot->stream;
   struct commands commands = {.dwords = slot->map};

   slot->job.desc = *desc;
   gpuprof_stream_reset(stream);

   gpuprof_stream_emit(stream, GPUPROF_PACKETS_SETUP, desc->queue, &commands);
   gpuprof_stream_emit(stream, GPUPROF_PACKETS_START, desc->queue, &commands);
   splice->start = end_ib(slot, &commands, 0);

   const uint32_t stop_dw = commands.size_dw;
   gpuprof_stream_emit(stream, GPUPROF_PACKETS_STOP, desc->queue, &commands);
   splice->stop = end_ib(slot, &commands, stop_dw);
}

void
gp_amdgpu_slot_destroy(struct gp_amdgpu_slot *slot)
{
   gpuprof_stream_destroy(slot->stream);
   free(slot);
}
