/* SPDX-License-Identifier: MIT */

/* What lies at each GPU address of this process, as learnt from the driver's calls to the kernel.
 * Each DRM file has its own addresses. Any thread may call any of these functions.
 */

#ifndef GP_AMDGPU_ADDRESS_MAP_H
#define GP_AMDGPU_ADDRESS_MAP_H

#include <amdgpu_drm.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "registers/amd_shader.h"

/* The kernel's calls sign-extend an address, and packets may or may not. */
static inline uint64_t
gp_amdgpu_trim_address(uint64_t address)
{
   return address & AMD_ADDRESS_MASK;
}

/* A way to read the GPU's memory. */
struct gp_amdgpu_memory {
   /* Returns how many of the bytes it read, stopping at the first that it cannot. */
   size_t (*read)(void *data, uint64_t address, void *out, size_t size_B);
   /* Whether there is memory at the address that the GPU may write to. */
   bool (*is_writable)(void *data, uint64_t address);
   void *data;
};

/* The memory behind a DRM file. It needs gp_amdgpu_hook_track_addresses(). */
struct gp_amdgpu_memory
gp_amdgpu_address_map_get_memory(int fd);

/* Call this once the kernel has accepted the request. */
void
gp_amdgpu_address_map_update(int fd, const struct drm_amdgpu_gem_va *request);

/* Call this before a handle is closed, since another thread may be given it at once. */
void
gp_amdgpu_address_map_forget(int fd, uint32_t handle);

/* In the child of a fork, which may have caught another thread in the middle of a change. */
void
gp_amdgpu_address_map_leave_to_parent(void);

#endif
