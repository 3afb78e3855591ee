/* SPDX-License-Identifier: MIT */

/* A GPU address space. */

#ifndef SIM_DRM_VM_H
#define SIM_DRM_VM_H

#include <stdbool.h>
#include <stdint.h>

#include "util/array.h"

/* Ioctls carry addresses sign-extended from 48 bits; packets and registers may not. */
#define SIM_ADDRESS_MASK ((UINT64_C(1) << 48) - 1)

struct sim_bo;

struct sim_mapping {
   uint64_t start, end;
   struct sim_bo *bo; /* NULL for a sparse range, which reads 0 and ignores writes */
   uint64_t offset_B;
   bool writable;
};

/* All zeroes is an empty one. A buffer's mappings go when its handle is closed. */
struct sim_vm {
   struct gp_array mappings; /* in order of address */
   struct gp_array unmapped; /* what went while jobs were in flight */
};

/* Returns 0, -ENOMEM, or -EINVAL if it overlaps another. */
int
sim_vm_map(struct sim_vm *vm, const struct sim_mapping *mapping);

/* Unmaps a range, cutting the mappings that cross its ends. Returns 0 or -ENOMEM. */
int
sim_vm_clear(struct sim_vm *vm, uint64_t start, uint64_t end);

void
sim_vm_unmap_buffer(struct sim_vm *vm, const struct sim_bo *bo);
void
sim_vm_finish(struct sim_vm *vm);

/* The mapping that holds the address, or NULL. */
const struct sim_mapping *
sim_vm_find(const struct sim_vm *vm, uint64_t address);

/* Whether part of the range was unmapped after this unfinished job was submitted. */
bool
sim_vm_was_unmapped(const struct sim_vm *vm, uint64_t start, uint64_t end, uint64_t job_id);

#endif
