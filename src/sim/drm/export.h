/* SPDX-License-Identifier: MIT */

/* Descriptors that stand for kernel objects: dma-bufs, syncobjs and sync files. */

#ifndef SIM_DRM_EXPORT_H
#define SIM_DRM_EXPORT_H

#include <stdbool.h>
#include <stdint.h>

#include "sim/drm/fence.h"

struct sync_merge_data;

/* Opens a memfd afresh for the program, positioned at `id`. Of `flags` only O_CLOEXEC counts.
 * Returns the descriptor or a negative errno.
 */
int
sim_lend(int memfd, uint32_t id, int flags);

/* Whether the program still has what sim_lend() opened, in a descriptor or a mapping. */
bool
sim_is_lent(int memfd, uint32_t id);

/* Returns a descriptor of size_B bytes, or a negative errno. If it succeeds, release(object) is
 * called some time after the descriptor's last close.
 */
int
sim_export(void *object, void (*release)(void *object), uint64_t size_B, int flags);

/* Another descriptor of the file that stands for an object, or -ENOENT if there is none. */
int
sim_export_again(const void *object, int flags);

/* The object that was exported with this release function, or NULL. */
void *
sim_import(int fd, void (*release)(void *object));

/* Returns a descriptor that polls readable once the fence is signalled, or a negative errno. */
int
sim_sync_file_create(const struct sim_fence *fence);

/* The fence of a sync file, or NULL. */
const struct sim_fence *
sim_sync_file_get_fence(int fd);

/* SYNC_IOC_MERGE. Returns -ENOTTY if fd is not one of our sync files. */
int
sim_sync_file_merge(int fd, struct sync_merge_data *args);

/* To be called when a job has finished. */
void
sim_sync_files_update(void);

#endif
