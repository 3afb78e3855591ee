/* SPDX-License-Identifier: MIT */

#include <fcntl.h>

#include "kernel.h"
#include "sim/intel/xe_uapi.h"

#define SYSTEM_MEMORY 1
#define WRITE_BACK    1

/* xe's calls return at once, and signal an object when they are done. */
static void
call_and_wait(int fd, unsigned long request, void *argument, struct xe_sync *sync)
{
   struct drm_syncobj_create create = {0};
   CHECK(!intel_ioctl(fd, DRM_IOCTL_SYNCOBJ_CREATE, &create));

   struct drm_syncobj_wait wait = {(uintptr_t)&create.handle, INT64_MAX, 1};
   *sync = (struct xe_sync){.flags = XE_SYNC_SIGNAL, .handle = create.handle};
   CHECK(!intel_ioctl(fd, request, argument));
   CHECK(!intel_ioctl(fd, DRM_IOCTL_SYNCOBJ_WAIT, &wait));
}

static void
init(struct device *device)
{
   struct xe_vm_create vm = {0};
   struct xe_gem_create buffer = {
      .size_B = DEVICE_BUFFER_B, .placement = SYSTEM_MEMORY, .cpu_caching = WRITE_BACK};
   CHECK(!intel_ioctl(device->fd, XE_IOCTL_VM_CREATE, &vm));
   CHECK(!intel_ioctl(device->fd, XE_IOCTL_GEM_CREATE, &buffer));

   struct xe_gem_mmap_offset map = {.handle = buffer.handle};
   CHECK(!intel_ioctl(device->fd, XE_IOCTL_GEM_MMAP_OFFSET, &map));
   map_buffer(device, map.offset_B);

   struct xe_sync sync;
   struct xe_vm_bind bind = {
      .vm_id = vm.vm_id,
      .num_binds = 1,
      .bind = {.handle = buffer.handle, .size_B = DEVICE_BUFFER_B, .address = DEVICE_ADDRESS},
      .num_syncs = 1,
      .syncs = (uintptr_t)&sync,
   };
   call_and_wait(device->fd, XE_IOCTL_VM_BIND, &bind, &sync);

   for (uint32_t i = 0; i < ARRAY_SIZE(device->contexts); i++) {
      const struct xe_engine_id render = {XE_ENGINE_RENDER};
      struct xe_exec_queue_create queue = {
         .width = 1, .num_placements = 1, .vm_id = vm.vm_id, .engines = (uintptr_t)&render};

      CHECK(!intel_ioctl(device->fd, XE_IOCTL_EXEC_QUEUE_CREATE, &queue));
      device->contexts[i] = queue.queue_id;
   }
}

static int
open_stream(const struct device *device, const struct intel_plan *plan, uint64_t config_id)
{
   struct xe_property chain[] = {
      {.id = XE_OA_PROPERTY_EXEC_QUEUE_ID, .value = device->contexts[0]},
      {.id = XE_OA_PROPERTY_FORMAT, .value = plan->format->xe_property},
      {.id = XE_OA_PROPERTY_METRIC_SET, .value = config_id},
      {.id = XE_OA_PROPERTY_PERIOD_EXPONENT, .value = plan->exponent},
      {.id = XE_OA_PROPERTY_SAMPLE_OA, .value = true},
   };
   struct xe_observation request = {.op = XE_OBSERVATION_STREAM_OPEN,
                                    .parameter = (uintptr_t)chain};

   for (size_t i = 1; i < ARRAY_SIZE(chain); i++)
      chain[i - 1].next = (uintptr_t)&chain[i];

   const int fd = intel_ioctl(device->fd, DRM_IOCTL_XE_OBSERVATION, &request);
   CHECK(!fcntl(fd, F_SETFL, O_NONBLOCK));
   return fd;
}

static void
run(const struct device *device, uint32_t context)
{
   struct xe_sync sync;
   struct xe_exec job = {.queue_id = context,
                         .num_syncs = 1,
                         .syncs = (uintptr_t)&sync,
                         .address = DEVICE_ADDRESS,
                         .num_batches = 1};

   call_and_wait(device->fd, XE_IOCTL_EXEC, &job, &sync);
}

const struct kernel xe_kernel = {init, open_stream, run};
