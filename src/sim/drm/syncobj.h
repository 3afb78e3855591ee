/* SPDX-License-Identifier: MIT */

/* Sync objects, binary and timeline, with the rules of Linux's drivers/gpu/drm/drm_syncobj.c. */

#ifndef SIM_DRM_SYNCOBJ_H
#define SIM_DRM_SYNCOBJ_H

#include <stdint.h>

#include "sim/drm/device.h"
#include "sim/drm/fence.h"

extern const struct sim_ioctl sim_syncobj_ioctls[];

/* All of these return 0 or a negative errno. Point 0 is the binary use of a syncobj. */

/* Creates a syncobj that holds the fence, or nothing if that is NULL. */
int
sim_syncobj_create(struct sim_file *file, const struct sim_fence *fence, uint32_t *handle);
int
sim_syncobj_destroy(struct sim_file *file, uint32_t handle);

/* Adds the fence at a point to *fence. With WAIT_FOR_SUBMIT in the flags, this may sleep. */
int
sim_syncobj_get_fence(struct sim_file *file, uint32_t handle, uint64_t point, uint32_t flags,
                      struct sim_fence *fence);
int
sim_syncobj_set_fence(struct sim_file *file, uint32_t handle, uint64_t point,
                      const struct sim_fence *fence);

int
sim_syncobj_export(struct sim_file *file, uint32_t handle, int32_t *fd);

void
sim_syncobj_close_all(struct sim_file *file);

#endif
