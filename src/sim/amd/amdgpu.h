/* SPDX-License-Identifier: MIT */

/* The amdgpu kernel driver, as Linux 6.12 has it in drivers/gpu/drm/amd/amdgpu/. */

#ifndef SIM_AMD_AMDGPU_H
#define SIM_AMD_AMDGPU_H

#include <stdbool.h>
#include <stdint.h>

#include "sim/amd/chip.h"
#include "sim/drm/device.h"
#include "sim/drm/fence.h"

/* Ring 0 is the graphics ring, and the compute rings follow. */
#define SIM_AMD_NUM_COMPUTE_RINGS 4
#define SIM_AMD_NUM_RINGS         (1 + SIM_AMD_NUM_COMPUTE_RINGS)

/* Of an IB's address and size. */
#define SIM_AMD_IB_ALIGNMENT_B 32

/* The address space, as amdgpu_vm.h and amdgpu_gmc.h lay it out. */
#define SIM_AMD_VA_BOTTOM     UINT64_C(0x10000)
#define SIM_AMD_VA_HOLE_START UINT64_C(0x0000800000000000)
#define SIM_AMD_VA_HOLE_END   UINT64_C(0xffff800000000000)
#define SIM_AMD_VA_TOP        UINT64_C(0x0000ffffffe00000)

struct sim_amdgpu_context {
   uint32_t id;
   unsigned num_resets; /* of the device, when it was created */
   struct sim_queue *queues[SIM_AMD_NUM_RINGS];
};

struct sim_amdgpu_file {
   struct sim_file base;
   struct sim_handles contexts;
   struct sim_handles buffer_lists; /* each a struct gp_array of struct sim_bo pointers */
   bool has_reserved_vmid;
};

static inline struct sim_amdgpu_file *
sim_amdgpu_file(struct sim_file *file)
{
   return (struct sim_amdgpu_file *)file;
}

/* Makes the current device this chip. */
void
sim_amdgpu_describe(const struct sim_amd_chip *chip, struct sim_device *device);

/* The ioctls. They and the functions below return 0 or a negative errno. */
int
sim_amdgpu_info(struct sim_file *file, void *data);
int
sim_amdgpu_gem_create(struct sim_file *file, void *data);
int
sim_amdgpu_gem_userptr(struct sim_file *file, void *data);
int
sim_amdgpu_gem_mmap(struct sim_file *file, void *data);
int
sim_amdgpu_gem_metadata(struct sim_file *file, void *data);
int
sim_amdgpu_gem_op(struct sim_file *file, void *data);
int
sim_amdgpu_gem_wait_idle(struct sim_file *file, void *data);
int
sim_amdgpu_gem_va(struct sim_file *file, void *data);
int
sim_amdgpu_bo_list(struct sim_file *file, void *data);
int
sim_amdgpu_ctx(struct sim_file *file, void *data);
int
sim_amdgpu_vm(struct sim_file *file, void *data);
int
sim_amdgpu_cs(struct sim_file *file, void *data);
int
sim_amdgpu_wait_cs(struct sim_file *file, void *data);
int
sim_amdgpu_wait_fences(struct sim_file *file, void *data);
int
sim_amdgpu_fence_to_handle(struct sim_file *file, void *data);

struct drm_amdgpu_bo_list_in;
struct drm_amdgpu_fence;

/* Appends the listed buffers to an array of struct sim_bo pointers. */
int
sim_amdgpu_read_buffer_list(struct sim_file *file, const struct drm_amdgpu_bo_list_in *list,
                            struct gp_array *buffers);

/* The queue that a context submits to. The fence's sequence number is not looked at. */
int
sim_amdgpu_get_queue(struct sim_file *file, const struct drm_amdgpu_fence *name,
                     struct sim_queue **queue);

/* Adds a job's fence to *fence. */
int
sim_amdgpu_get_fence(struct sim_file *file, const struct drm_amdgpu_fence *name,
                     struct sim_fence *fence);

/* amdgpu's timeouts are absolute, and negative for none. */
int64_t
sim_amdgpu_get_deadline_ns(uint64_t timeout);

/* 0 for an IP that is not there. */
unsigned
sim_amdgpu_get_max_ibs(uint32_t ip_type);

/* The stable pstate in force, an AMDGPU_CTX_STABLE_PSTATE_*. */
uint32_t
sim_amdgpu_get_pstate(void);

/* As a write of "auto" to sysfs does, which overrides any context. */
void
sim_amdgpu_drop_pstate(void);

void
sim_amdgpu_close_contexts(struct sim_amdgpu_file *file);
void
sim_amdgpu_close_buffer_lists(struct sim_amdgpu_file *file);

#endif
