/* SPDX-License-Identifier: MIT */

/* A way to submit the driver's jobs with our commands in them, one after another on the GPU. */

#ifndef GP_AMDGPU_TIMELINE_H
#define GP_AMDGPU_TIMELINE_H

#include <amdgpu.h>

#include "backends/amdgpu/cs.h"

/* Not an errno: the job was not submitted, and should be as the driver wrote it. */
#define GP_AMDGPU_PASS_THROUGH 1

/* All zeroes is not connected. */
struct gp_amdgpu_timeline {
   /* The driver's own, so we can allocate in its address space. */
   amdgpu_device_handle device;
   int fd;
   /* Each job signals its next point. */
   uint32_t syncobj;
   uint64_t last_point;
   struct gp_amdgpu_entity last_entity;
   struct gp_array splice_memory;
   unsigned num_memory_failures;
};

/* A failure leaves it as it was, and its cause for gp_get_error(). */
int
gp_amdgpu_timeline_connect(struct gp_amdgpu_timeline *timeline, int drm_fd);

void
gp_amdgpu_timeline_disconnect(struct gp_amdgpu_timeline *timeline);

/* Complete the splice with the timeline's points, and submit the job with it. Returns the kernel's
 * answer or, without memory, GP_AMDGPU_PASS_THROUGH. The caller serialises these calls.
 */
int
gp_amdgpu_timeline_submit(struct gp_amdgpu_timeline *timeline, union drm_amdgpu_cs *cs,
                          const struct gp_amdgpu_entity *entity, struct gp_amdgpu_splice *splice);

/* Count a job's lack of memory. Returns whether to pass ENOMEM on, so that the driver tries again.
 * Long before the driver would give up, the job is to go without our additions instead.
 */
bool
gp_amdgpu_timeline_may_retry(struct gp_amdgpu_timeline *timeline);

/* Whether our additions may be the cause of such an answer. */
bool
gp_amdgpu_is_refusal(int result);

/* Return such a result as ioctl() does, having submitted a job that is to pass through. */
int
gp_amdgpu_timeline_answer(const struct gp_amdgpu_timeline *timeline, union drm_amdgpu_cs *cs,
                          int result);

/* Returns -EBUSY if the time runs out. After any other error, too, the job may still be running. */
int
gp_amdgpu_timeline_wait(const struct gp_amdgpu_timeline *timeline, uint64_t point,
                        uint64_t timeout_ns);

#endif
