/* SPDX-License-Identifier: MIT */

#include "backends/amdgpu/timeline.h"

#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>

#include "backends/message.h"
#include "util/clock.h"

/* RADV answers ENOMEM by trying again each millisecond, for a second (Mesa
 * src/amd/vulkan/winsys/amdgpu/radv_amdgpu_cs.c), and then loses the device.
 */
#define MAX_MEMORY_FAILURES 100

/* A job that cannot be waited for keeps its memory for good, so a few failures are borne. */
#define WAIT_ATTEMPTS 10
#define WAIT_RETRY_NS NS_PER_MS

int
gp_amdgpu_timeline_connect(struct gp_amdgpu_timeline *timeline, int drm_fd)
{
   amdgpu_device_handle device;
   uint32_t major, minor, syncobj;

   int result = amdgpu_device_initialize(drm_fd, &major, &minor, &device);
   if (result)
      return gp_set_error(result, "libdrm_amdgpu cannot open the driver's GPU: %m");

   if (amdgpu_device_get_fd(device) != drm_fd) {
      amdgpu_device_deinitialize(device);
      return gp_set_error(-ENOTSUP, "the driver does not use the system's libdrm_amdgpu, so "
                                    "gpuprof cannot share its address space");
   }

   result = amdgpu_cs_create_syncobj2(device, 0, &syncobj);
   if (result) {
      amdgpu_device_deinitialize(device);
      return gp_set_error(result, "the kernel refused a sync object: %m");
   }
   *timeline = (struct gp_amdgpu_timeline){device, drm_fd, syncobj};
   return 0;
}

void
gp_amdgpu_timeline_disconnect(struct gp_amdgpu_timeline *timeline)
{
   amdgpu_cs_destroy_syncobj(timeline->device, timeline->syncobj);
   amdgpu_device_deinitialize(timeline->device);
   gp_array_finish(&timeline->splice_memory);
   *timeline = (struct gp_amdgpu_timeline){0};
}

/* A job only ever waits for one that the kernel already has, so the order cannot deadlock. */
int
gp_amdgpu_timeline_submit(struct gp_amdgpu_timeline *timeline, union drm_amdgpu_cs *cs,
                          const struct gp_amdgpu_entity *entity, struct gp_amdgpu_splice *splice)
{
   const bool is_in_order = !memcmp(entity, &timeline->last_entity, sizeof(*entity));
   union drm_amdgpu_cs spliced;

   splice->timeline = timeline->syncobj;
   splice->wait_point = is_in_order ? 0 : timeline->last_point;
   splice->signal_point = timeline->last_point + 1;
   if (!gp_amdgpu_cs_splice(&cs->in, splice, &timeline->splice_memory, &spliced.in))
      return GP_AMDGPU_PASS_THROUGH;
   if (ioctl(timeline->fd, DRM_IOCTL_AMDGPU_CS, &spliced))
      return -errno;

   cs->out = spliced.out;
   timeline->last_point++;
   timeline->last_entity = *entity;
   timeline->num_memory_failures = 0;
   return 0;
}

bool
gp_amdgpu_timeline_may_retry(struct gp_amdgpu_timeline *timeline)
{
   return ++timeline->num_memory_failures % MAX_MEMORY_FAILURES;
}

bool
gp_amdgpu_is_refusal(int result)
{
   return result == -EINVAL || result == -ENOENT || result == -EOPNOTSUPP;
}

int
gp_amdgpu_timeline_answer(const struct gp_amdgpu_timeline *timeline, union drm_amdgpu_cs *cs,
                          int result)
{
   if (result == GP_AMDGPU_PASS_THROUGH)
      return ioctl(timeline->fd, DRM_IOCTL_AMDGPU_CS, cs);
   if (result)
      errno = -result;
   return result ? -1 : 0;
}

int
gp_amdgpu_timeline_wait(const struct gp_amdgpu_timeline *timeline, uint64_t point,
                        uint64_t timeout_ns)
{
   const int64_t deadline_ns = (int64_t)(gp_get_time_ns(CLOCK_MONOTONIC) + timeout_ns);
   uint32_t syncobj = timeline->syncobj;

   for (unsigned attempt = 1;; attempt++) {
      const int result = amdgpu_cs_syncobj_timeline_wait(timeline->device, &syncobj, &point, 1,
                                                         deadline_ns, 0, NULL);
      if (result == -ETIME)
         return -EBUSY;
      if (!result || attempt == WAIT_ATTEMPTS)
         return result;
      gp_sleep(WAIT_RETRY_NS);
   }
}
