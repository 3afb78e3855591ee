/* SPDX-License-Identifier: MIT */

/* Buffers. A buffer's `flags` are its tiling, and its `domains` its caching. */

#include <errno.h>
#include <sys/mman.h>

#include "sim/drm/gem.h"
#include "sim/drm/lock.h"
#include "sim/intel/gpu.h"
#include "sim/intel/i915.h"

#define APERTURE_B (UINT64_C(1) << 31)

/* The extended form opens with the same fields. Placement makes no difference here. */
int
sim_i915_gem_create(struct sim_file *file, void *data)
{
   struct drm_i915_gem_create *args = data;
   const uint64_t page_B =
      sim_intel_gpu.chip->local_memory_GiB ? SIM_INTEL_LOCAL_PAGE_B : SIM_PAGE_B;
   const struct drm_i915_gem_create_ext *extended = data;

   args->size = ALIGN_UP(args->size, extended->extensions ? page_B : SIM_PAGE_B);
   return sim_gem_create(file, &(struct sim_bo){.size_B = args->size}, &args->handle);
}

int
sim_i915_gem_userptr(struct sim_file *file, void *data)
{
   struct drm_i915_gem_userptr *args = data;
   const struct sim_bo wanted = {.size_B = args->user_size,
                                 .memory = sim_user_pointer(args->user_ptr)};

   if ((args->user_ptr | args->user_size) % SIM_PAGE_B)
      return -EINVAL;
   return wanted.memory ? sim_gem_create(file, &wanted, &args->handle) : -EFAULT;
}

int
sim_i915_gem_mmap_offset(struct sim_file *file, void *data)
{
   struct drm_i915_gem_mmap_offset *args = data;
   const struct sim_bo *bo = sim_handles_get(&file->buffers, args->handle);

   if (!bo || !bo->offset_B)
      return bo ? -ENODEV : -ENOENT;
   args->offset = bo->offset_B;
   return 0;
}

int
sim_i915_gem_mmap(struct sim_file *file, void *data)
{
   struct drm_i915_gem_mmap *args = data;
   const struct sim_bo *bo = sim_handles_get(&file->buffers, args->handle);

   if (!bo || !bo->offset_B)
      return bo ? -ENXIO : -ENOENT;
   if (args->offset > bo->size_B || args->size > bo->size_B - args->offset)
      return -EINVAL;

   void *map = mmap(NULL, args->size, PROT_READ | PROT_WRITE, MAP_SHARED, sim_gem_get_memory_fd(),
                    (off_t)(bo->offset_B + args->offset));
   args->addr_ptr = (uintptr_t)map;
   return map == MAP_FAILED ? -errno : 0;
}

int
sim_i915_gem_busy(struct sim_file *file, void *data)
{
   struct drm_i915_gem_busy *args = data;
   const struct sim_bo *bo = sim_handles_get(&file->buffers, args->handle);

   args->busy = bo && !sim_fence_is_signalled(&bo->idle);
   return bo ? 0 : -ENOENT;
}

static int
wait_until_idle(struct sim_file *file, uint32_t handle, int64_t deadline_ns)
{
   const struct sim_bo *bo = sim_handles_get(&file->buffers, handle);

   return bo ? sim_bo_wait_idle(bo, deadline_ns) : -ENOENT;
}

int
sim_i915_gem_wait(struct sim_file *file, void *data)
{
   struct drm_i915_gem_wait *args = data;
   const int64_t start_ns = sim_now_ns();
   const bool is_endless = args->timeout_ns < 0 || args->timeout_ns > SIM_FOREVER - start_ns;

   int result = wait_until_idle(file, args->bo_handle,
                                is_endless ? SIM_FOREVER : start_ns + args->timeout_ns);
   const int64_t spent_ns = sim_now_ns() - start_ns;
   if (args->timeout_ns > 0)
      args->timeout_ns -= MIN2(spent_ns, args->timeout_ns);
   return result;
}

int
sim_i915_gem_set_domain(struct sim_file *file, void *data)
{
   const struct drm_i915_gem_set_domain *args = data;
   return wait_until_idle(file, args->handle, SIM_FOREVER);
}

int
sim_i915_gem_madvise(struct sim_file *file, void *data)
{
   struct drm_i915_gem_madvise *args = data;

   args->retained = 1;
   return sim_handles_get(&file->buffers, args->handle) ? 0 : -ENOENT;
}

/* From DG2 on there are no fence registers, and so no tiling that the kernel knows of. */
static int
get_tiled_buffer(struct sim_file *file, uint32_t handle, struct sim_bo **bo)
{
   *bo = sim_handles_get(&file->buffers, handle);
   return sim_intel_gpu.chip->ip >= 1255 ? -EOPNOTSUPP : *bo ? 0 : -ENOENT;
}

int
sim_i915_gem_set_tiling(struct sim_file *file, void *data)
{
   struct drm_i915_gem_set_tiling *args = data;
   struct sim_bo *bo;

   int result = get_tiled_buffer(file, args->handle, &bo);
   if (!result) {
      bo->flags = args->tiling_mode;
      args->swizzle_mode = I915_BIT_6_SWIZZLE_NONE;
   }
   return result;
}

int
sim_i915_gem_get_tiling(struct sim_file *file, void *data)
{
   struct drm_i915_gem_get_tiling *args = data;
   struct sim_bo *bo;

   int result = get_tiled_buffer(file, args->handle, &bo);
   if (!result) {
      args->tiling_mode = bo->flags;
      args->swizzle_mode = args->phys_swizzle_mode = I915_BIT_6_SWIZZLE_NONE;
   }
   return result;
}

int
sim_i915_gem_set_caching(struct sim_file *file, void *data)
{
   const struct drm_i915_gem_caching *args = data;
   struct sim_bo *bo = sim_handles_get(&file->buffers, args->handle);

   if (bo)
      bo->domains = args->caching;
   return bo ? 0 : -ENOENT;
}

int
sim_i915_gem_get_caching(struct sim_file *file, void *data)
{
   struct drm_i915_gem_caching *args = data;
   const struct sim_bo *bo = sim_handles_get(&file->buffers, args->handle);

   if (bo)
      args->caching = bo->domains;
   return bo ? 0 : -ENOENT;
}

int
sim_i915_gem_get_aperture(struct sim_file *file, void *data)
{
   struct drm_i915_gem_get_aperture *args = data;

   args->aper_size = args->aper_available_size = APERTURE_B;
   return 0;
}
