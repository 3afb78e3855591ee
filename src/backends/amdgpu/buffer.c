/* SPDX-License-Identifier: MIT */

#include "backends/amdgpu/buffer.h"

#include <amdgpu_drm.h>
#include <errno.h>

#include "util/macros.h"

#define MAX_DOUBLINGS 5

/* The buffer is valid in every job of the driver's VM, so its buffer lists stay as they are. The
 * GPU does not cache it: the CPU rewrites the IBs and reads the ring between jobs.
 */
int
gp_amdgpu_buffer_init(struct gp_amdgpu_buffer *buffer, amdgpu_device_handle device, uint64_t size_B)
{
   *buffer = (struct gp_amdgpu_buffer){.device = device,
                                       .size_B = ALIGN_UP(size_B, GP_AMDGPU_PAGE_SIZE_B)};

   struct amdgpu_bo_alloc_request request = {
      .alloc_size = buffer->size_B,
      .phys_alignment = GP_AMDGPU_PAGE_SIZE_B,
      .preferred_heap = AMDGPU_GEM_DOMAIN_GTT,
      .flags = AMDGPU_GEM_CREATE_VM_ALWAYS_VALID,
   };
   const uint64_t page_flags = AMDGPU_VM_PAGE_READABLE | AMDGPU_VM_PAGE_WRITEABLE |
                               AMDGPU_VM_PAGE_EXECUTABLE | AMDGPU_VM_MTYPE_UC;

   int result = amdgpu_bo_alloc(device, &request, &buffer->bo);
   if (!result) {
      result = amdgpu_va_range_alloc(device, amdgpu_gpu_va_range_general, buffer->size_B,
                                     GP_AMDGPU_PAGE_SIZE_B, 0, &buffer->gpu_address, &buffer->va,
                                     AMDGPU_VA_RANGE_HIGH);
   }
   if (!result) {
      result = amdgpu_bo_va_op_raw(device, buffer->bo, 0, buffer->size_B, buffer->gpu_address,
                                   page_flags, AMDGPU_VA_OP_MAP);
      buffer->is_bound = !result;
   }
   if (!result)
      result = amdgpu_bo_cpu_map(buffer->bo, &buffer->map);
   if (result)
      gp_amdgpu_buffer_finish(buffer);
   return result;
}

/* Freeing the buffer also unmaps it from the CPU. Addresses that may still be bound are not handed
 * back, since the driver would get them next and fail to bind its own buffer.
 */
void
gp_amdgpu_buffer_finish(struct gp_amdgpu_buffer *buffer)
{
   const bool stays_bound =
      buffer->is_bound && amdgpu_bo_va_op_raw(buffer->device, buffer->bo, 0, buffer->size_B,
                                              buffer->gpu_address, 0, AMDGPU_VA_OP_UNMAP);

   if (buffer->bo)
      amdgpu_bo_free(buffer->bo);
   if (buffer->va && !stays_bound)
      amdgpu_va_range_free(buffer->va);
   *buffer = (struct gp_amdgpu_buffer){0};
}

int
gp_amdgpu_blocks_take(struct gp_amdgpu_blocks *blocks, amdgpu_device_handle device,
                      uint64_t first_size_B, uint64_t min_size_B,
                      const struct gp_amdgpu_buffer **out)
{
   const size_t index = blocks->num_taken;
   const uint64_t size_B = MAX2(first_size_B << MIN2(index, MAX_DOUBLINGS), min_size_B);

   if (index == gp_array_count(&blocks->buffers, struct gp_amdgpu_buffer) &&
       !gp_array_add(&blocks->buffers, struct gp_amdgpu_buffer))
      return -ENOMEM;

   struct gp_amdgpu_buffer *buffer = gp_array_at(&blocks->buffers, struct gp_amdgpu_buffer, index);
   if (buffer->size_B < size_B) {
      gp_amdgpu_buffer_finish(buffer);

      const int result = gp_amdgpu_buffer_init(buffer, device, size_B);
      if (result)
         return result;
   }
   blocks->num_taken++;
   *out = buffer;
   return 0;
}

static void
keep_blocks(struct gp_amdgpu_blocks *blocks, size_t count)
{
   struct gp_amdgpu_buffer *buffers = blocks->buffers.data;

   for (size_t i = gp_array_count(&blocks->buffers, struct gp_amdgpu_buffer); i > count; i--) {
      gp_amdgpu_buffer_finish(&buffers[i - 1]);
      blocks->buffers.size_B -= sizeof(*buffers);
   }
   blocks->num_taken = 0;
}

void
gp_amdgpu_blocks_reset(struct gp_amdgpu_blocks *blocks)
{
   keep_blocks(blocks, 1);
}

void
gp_amdgpu_blocks_finish(struct gp_amdgpu_blocks *blocks)
{
   keep_blocks(blocks, 0);
   gp_array_finish(&blocks->buffers);
}
