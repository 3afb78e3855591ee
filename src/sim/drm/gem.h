/* SPDX-License-Identifier: MIT */

/* Buffer objects. All but user pointers lie in one sparse memfd, at their mmap() offset. */

#ifndef SIM_DRM_GEM_H
#define SIM_DRM_GEM_H

#include <stdbool.h>
#include <stdint.h>

#include "sim/drm/device.h"
#include "sim/drm/fence.h"

#define SIM_MEMORY_NAME "gpuprof-sim"
#define SIM_PAGE_B      4096

struct sim_bo {
   unsigned references;
   unsigned device;
   uint64_t id; /* never used again */
   uint64_t size_B;
   uint64_t offset_B; /* 0 for a user pointer */
   uint8_t *memory;   /* see sim_bo_get_memory() */
   bool always_valid; /* usable by jobs that do not list it, and so not shareable */
   struct sim_fence idle;

   /* What the driver was told about it. */
   uint64_t alignment_B, domains, flags;
   void *metadata;
   uint64_t foreign_inode; /* of the file that another device exported it as, or 0 */
};

extern const struct sim_ioctl sim_gem_ioctls[];

/* Returns 0 or a negative errno. */
int
sim_gem_init(void);
int
sim_gem_get_memory_fd(void);
void
sim_gem_close_all(struct sim_file *file);

/* Creates a buffer from the size, user memory and properties in `wanted`, and gives it a handle.
 * Returns 0 or a negative errno.
 */
int
sim_gem_create(struct sim_file *file, const struct sim_bo *wanted, uint32_t *handle);

/* The buffer's bytes, or NULL if the process has no room to map them. */
uint8_t *
sim_bo_get_memory(struct sim_bo *bo);

/* Waits for the jobs that list it now. The lock is dropped meanwhile, so the buffer may be gone
 * afterwards. Returns 0, -ETIME or -ENOMEM.
 */
int
sim_bo_wait_idle(const struct sim_bo *bo, int64_t deadline_ns);

struct sim_bo *
sim_bo_ref(struct sim_bo *bo);
void
sim_bo_unref(struct sim_bo *bo);

#endif
