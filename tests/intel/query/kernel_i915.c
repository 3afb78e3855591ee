/* SPDX-License-Identifier: MIT */

#include <i915_drm.h>

#include "kernel.h"

static void
init(struct device *device)
{
   struct drm_i915_gem_create create = {.size = DEVICE_BUFFER_B};
   CHECK(!intel_ioctl(device->fd, DRM_IOCTL_I915_GEM_CREATE, &create));
   device->buffer = create.handle;

   /* A GPU with memory of its own takes only the second. */
   struct drm_i915_gem_mmap_offset map = {.handle = create.handle, .flags = I915_MMAP_OFFSET_WB};
   if (intel_ioctl(device->fd, DRM_IOCTL_I915_GEM_MMAP_OFFSET, &map)) {
      map.flags = I915_MMAP_OFFSET_FIXED;
      CHECK(!intel_ioctl(device->fd, DRM_IOCTL_I915_GEM_MMAP_OFFSET, &map));
   }
   map_buffer(device, map.offset);

   for (uint32_t i = 0; i < ARRAY_SIZE(device->contexts); i++) {
      struct drm_i915_gem_context_create context = {0};

      CHECK(!intel_ioctl(device->fd, DRM_IOCTL_I915_GEM_CONTEXT_CREATE, &context));
      device->contexts[i] = context.ctx_id;
   }
}

static int
open_stream(const struct device *device, const struct intel_plan *plan, uint64_t config_id)
{
   const uint64_t properties[][2] = {
      {DRM_I915_PERF_PROP_CTX_HANDLE, device->contexts[0]},
      {DRM_I915_PERF_PROP_SAMPLE_OA, true},
      {DRM_I915_PERF_PROP_OA_METRICS_SET, config_id},
      {DRM_I915_PERF_PROP_OA_FORMAT, plan->format->i915_id},
      {DRM_I915_PERF_PROP_OA_EXPONENT, plan->exponent},
   };
   struct drm_i915_perf_open_param request = {I915_PERF_FLAG_FD_NONBLOCK, ARRAY_SIZE(properties),
                                              (uintptr_t)properties};

   return intel_ioctl(device->fd, DRM_IOCTL_I915_PERF_OPEN, &request);
}

static void
run(const struct device *device, uint32_t context)
{
   struct drm_i915_gem_exec_object2 object = {
      .handle = device->buffer,
      .offset = DEVICE_ADDRESS,
      .flags = EXEC_OBJECT_PINNED | EXEC_OBJECT_WRITE,
   };
   struct drm_i915_gem_execbuffer2 job = {
      .buffers_ptr = (uintptr_t)&object,
      .buffer_count = 1,
      .flags = I915_EXEC_RENDER,
      .rsvd1 = context,
   };
   struct drm_i915_gem_wait wait = {.bo_handle = device->buffer, .timeout_ns = -1};

   CHECK(!intel_ioctl(device->fd, DRM_IOCTL_I915_GEM_EXECBUFFER2, &job));
   CHECK(!intel_ioctl(device->fd, DRM_IOCTL_I915_GEM_WAIT, &wait));
}

const struct kernel i915_kernel = {init, open_stream, run};
