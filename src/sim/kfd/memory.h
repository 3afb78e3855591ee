/* SPDX-License-Identifier: MIT */

/* What the GPUs can reach: the allocations of the process and, at any other address, its own
 * memory. All GPUs share one address space.
 */

#ifndef SIM_KFD_MEMORY_H
#define SIM_KFD_MEMORY_H

#include "sim/drm/device.h"
#include "sim/kfd/chip.h"

/* Offsets for mmap(). */
#define SIM_KFD_EVENT_PAGE_OFFSET    0x10000
#define SIM_KFD_DOORBELL_PAGE_B      0x2000
#define SIM_KFD_DOORBELL_OFFSET(gpu) (0x20000 + (uint64_t)(gpu)*SIM_KFD_DOORBELL_PAGE_B)

sim_ioctl_handler sim_kfd_allocate, sim_kfd_free, sim_kfd_map, sim_kfd_get_available_memory;

/* The doorbells of a GPU, or NULL if they cannot be mapped. */
uint64_t *
sim_kfd_get_doorbells(unsigned gpu);

/* The bytes at a GPU address, or NULL if not all are there. They last while the lock is held. */
void *
sim_kfd_peek(uint64_t address, uint64_t size_B);

/* The same, but reports a fault that names what was wanted. */
void *
sim_kfd_access(uint64_t address, uint64_t size_B, const char *what);

/* How many of these bytes come before the end of the allocation in which they start. */
uint64_t
sim_kfd_clip(uint64_t address, uint64_t size_B);

#endif
