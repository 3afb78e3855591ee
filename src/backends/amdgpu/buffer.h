/* SPDX-License-Identifier: MIT */

/* Memory of ours in the driver's address space, which the CPU and the GPU both reach. */

#ifndef GP_AMDGPU_BUFFER_H
#define GP_AMDGPU_BUFFER_H

#include <amdgpu.h>

#define GP_AMDGPU_PAGE_SIZE_B 4096

/* All zeroes is no buffer. */
struct gp_amdgpu_buffer {
   amdgpu_device_handle device;
   amdgpu_bo_handle bo;
   amdgpu_va_handle va;
   uint64_t gpu_address;
   uint64_t size_B;
   void *map;
};

/* The size is rounded up to pages. A failure leaves no buffer. */
int
gp_amdgpu_buffer_init(struct gp_amdgpu_buffer *buffer, amdgpu_device_handle device,
                      uint64_t size_B);

void
gp_amdgpu_buffer_finish(struct gp_amdgpu_buffer *buffer);

#endif
