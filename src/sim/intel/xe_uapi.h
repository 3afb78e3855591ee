/* SPDX-License-Identifier: MIT */

/* The parts of xe's interface that drivers need and a profiler does not. Source: Linux 6.12,
 * include/uapi/drm/xe_drm.h.
 */

#ifndef SIM_INTEL_XE_UAPI_H
#define SIM_INTEL_XE_UAPI_H

#include "registers/xe_drm.h"

#define XE_IOCTL(number, type) DRM_IOWR(DRM_COMMAND_BASE + (number), struct type)

#define XE_IOCTL_GEM_CREATE              XE_IOCTL(0x01, xe_gem_create)
#define XE_IOCTL_GEM_MMAP_OFFSET         XE_IOCTL(0x02, xe_gem_mmap_offset)
#define XE_IOCTL_VM_CREATE               XE_IOCTL(0x03, xe_vm_create)
#define XE_IOCTL_VM_DESTROY              XE_IOCTL(0x04, xe_destroy)
#define XE_IOCTL_VM_BIND                 XE_IOCTL(0x05, xe_vm_bind)
#define XE_IOCTL_EXEC_QUEUE_CREATE       XE_IOCTL(0x06, xe_exec_queue_create)
#define XE_IOCTL_EXEC_QUEUE_DESTROY      XE_IOCTL(0x07, xe_destroy)
#define XE_IOCTL_EXEC_QUEUE_GET_PROPERTY XE_IOCTL(0x08, xe_exec_queue_property)
#define XE_IOCTL_EXEC                    XE_IOCTL(0x09, xe_exec)

#define XE_ENGINE_VM_BIND 5

enum xe_memory_class {
   XE_MEMORY_SYSTEM,
   XE_MEMORY_LOCAL,
};

struct xe_memory_region {
   uint16_t memory_class, instance;
   uint32_t min_page_B;
   uint64_t total_B, used_B, visible_B, visible_used_B;
   uint64_t reserved[6];
};

/* The items of the configuration. */
struct xe_configuration {
   uint64_t revision_and_device;
   uint64_t has_local_memory;
   uint64_t min_alignment_B;
   uint64_t address_bits;
   uint64_t max_priority;
};

struct xe_firmware_version {
   uint16_t type, pad;
   uint32_t branch, major, minor, patch, pad2;
   uint64_t reserved;
};

struct xe_gem_create {
   uint64_t extensions;
   uint64_t size_B;
   uint32_t placement, flags, vm_id, handle;
   uint16_t cpu_caching, pad[3];
   uint64_t reserved[2];
};

struct xe_gem_mmap_offset {
   uint64_t extensions;
   uint32_t handle, flags;
   uint64_t offset_B;
   uint64_t reserved[2];
};

struct xe_vm_create {
   uint64_t extensions;
   uint32_t flags, vm_id;
   uint64_t reserved[2];
};

/* For an address space or a queue. */
struct xe_destroy {
   uint32_t id, pad;
   uint64_t reserved[2];
};

enum xe_bind_operation {
   XE_BIND_MAP,
   XE_BIND_UNMAP,
   XE_BIND_MAP_USERPTR,
   XE_BIND_UNMAP_ALL,
   XE_BIND_PREFETCH,
};

#define XE_BIND_READ_ONLY (1u << 0)
#define XE_BIND_NULL      (1u << 2)

struct xe_bind {
   uint64_t extensions;
   uint32_t handle;
   uint16_t pat_index, pad;
   uint64_t offset_B; /* or the user pointer */
   uint64_t size_B, address;
   uint32_t operation, flags, prefetch_region, pad2;
   uint64_t reserved[3];
};

struct xe_vm_bind {
   uint64_t extensions;
   uint32_t vm_id, queue_id, pad, num_binds;
   union {
      struct xe_bind bind; /* if there is just one */
      uint64_t binds;
   };
   uint32_t pad2, num_syncs;
   uint64_t syncs;
   uint64_t reserved[2];
};

struct xe_exec_queue_create {
   uint64_t extensions;
   uint16_t width, num_placements;
   uint32_t vm_id, flags, queue_id;
   uint64_t engines;
   uint64_t reserved[2];
};

/* The only property, 0, is whether the queue is banned. */
struct xe_exec_queue_property {
   uint64_t extensions;
   uint32_t queue_id, property;
   uint64_t value;
   uint64_t reserved[2];
};

enum xe_sync_type {
   XE_SYNC_BINARY,
   XE_SYNC_TIMELINE,
};

#define XE_SYNC_SIGNAL (1u << 0)
#define XE_MAX_SYNCS   1024

struct xe_sync {
   uint64_t extensions;
   uint32_t type, flags;
   uint32_t handle, pad;
   uint64_t point;
   uint64_t reserved[2];
};

struct xe_exec {
   uint64_t extensions;
   uint32_t queue_id, num_syncs;
   uint64_t syncs;
   uint64_t address;
   uint16_t num_batches, pad[3];
   uint64_t reserved[2];
};

#endif
