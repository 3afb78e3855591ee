/* SPDX-License-Identifier: MIT */

/* The ioctls of Linux's xe driver. */

#ifndef SIM_INTEL_XE_H
#define SIM_INTEL_XE_H

#include "sim/drm/device.h"
#include "sim/intel/context.h"
#include "sim/intel/xe_uapi.h"

/* Each buffer that is bound in it has one reference from it. */
struct sim_xe_vm {
   unsigned references;
   struct sim_vm space;
   struct sim_handles buffers;
};

struct sim_xe_queue {
   struct sim_xe_vm *vm;
   struct sim_context *context; /* NULL for a queue of binds */
};

struct sim_xe_file {
   struct sim_file base;
   struct sim_handles vms, queues;
};

extern const struct sim_driver sim_xe_driver;

static inline struct sim_xe_file *
sim_xe_file(struct sim_file *file)
{
   return (struct sim_xe_file *)file;
}

void
sim_xe_unref_vm(void *object);
void
sim_xe_close_vms(struct sim_file *file);
void
sim_xe_close_queues(struct sim_file *file);

/* For an array of struct xe_sync. The first checks them all and adds those that are waited for to
 * the fence; the second puts the fence in the others. They return 0 or a negative errno.
 */
int
sim_xe_read_syncs(struct sim_file *file, uint64_t address, uint32_t count, struct sim_fence *fence);
int
sim_xe_signal_syncs(struct sim_file *file, uint64_t address, uint32_t count,
                    const struct sim_fence *fence);

sim_ioctl_handler sim_xe_query, sim_xe_observe;
sim_ioctl_handler sim_xe_gem_create, sim_xe_gem_mmap_offset, sim_xe_create_vm, sim_xe_destroy_vm,
   sim_xe_bind;
sim_ioctl_handler sim_xe_create_queue, sim_xe_destroy_queue, sim_xe_get_queue_property, sim_xe_exec;

#endif
