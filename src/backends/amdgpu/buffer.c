/* SPDX-License-Identifier: MIT */

#include "backends/amdgpu/buffer.h"

#include <amdgpu_drm.h>

#include "util/macros.h"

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
   }
   if (!result)
      result = amdgpu_bo_cpu_map(buffer->bo, &buffer->map);
   if (result)
      gp_amdgpu_buffer_finish(buffer);
   return result;
}

/* Freeing the buffer also unmaps it, from both the CPU and the GPU. */
void
gp_amdgpu_buffer_finish(struct gp_amdgpu_buffer *buffer)
{
   if (buffer->map)
      amdgpu_bo_va_op_raw(buffer->device, buffer->bo, 0, buffer->size_B, buffer->gpu_address, 0,
                          AMDGPU_VA_OP_UNMAP);
   if (buffer->bo)
      amdgpu_bo_free(buffer->bo);
   if (buffer->va)
      amdgpu_va_range_free(buffer->va);
   *buffer = (struct gp_amdgpu_buffer){0};
}
