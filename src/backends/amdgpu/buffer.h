/* SPDX-License-Identifier: MIT */

/* Memory of ours in the driver's address space, which the CPU and the GPU both reach. */

#ifndef GP_AMDGPU_BUFFER_H
#define GP_AMDGPU_BUFFER_H

#include <amdgpu.h>

#include "util/array.h"

#define GP_AMDGPU_PAGE_SIZE_B 4096

/* All zeroes is no buffer. */
struct gp_amdgpu_buffer {
   amdgpu_device_handle device;
   amdgpu_bo_handle bo;
   amdgpu_va_handle va;
   uint64_t gpu_address;
   uint64_t size_B;
   void *map;
   bool is_bound;
};

/* The size is rounded up to pages. A failure leaves no buffer. */
int
gp_amdgpu_buffer_init(struct gp_amdgpu_buffer *buffer, amdgpu_device_handle device,
                      uint64_t size_B);

void
gp_amdgpu_buffer_finish(struct gp_amdgpu_buffer *buffer);

/* The buffers that one job fills, one after another. All zeroes is none. */
struct gp_amdgpu_blocks {
   struct gp_array buffers;
   size_t num_taken;
};

/* Each is twice the size of the last, up to a limit. *out lasts until the next call. */
int
gp_amdgpu_blocks_take(struct gp_amdgpu_blocks *blocks, amdgpu_device_handle device,
                      uint64_t first_size_B, uint64_t min_size_B,
                      const struct gp_amdgpu_buffer **out);

/* Keep only the first, for the next job. */
void
gp_amdgpu_blocks_reset(struct gp_amdgpu_blocks *blocks);

void
gp_amdgpu_blocks_finish(struct gp_amdgpu_blocks *blocks);

#endif
