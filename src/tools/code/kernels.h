/* SPDX-License-Identifier: MIT */

/* The kernel descriptors of an HSA code object. */

#ifndef TOOLS_CODE_KERNELS_H
#define TOOLS_CODE_KERNELS_H

#include "util/elf_file.h"

struct kernel {
   /* What a dispatch names. */
   uint64_t descriptor_vaddr;
   uint64_t entry_vaddr;
   uint32_t wave_size;
   /* At least 1. The size of a block depends on the target. */
   uint32_t vgpr_blocks;
   /* Of a workgroup, without what a dispatch adds. */
   uint32_t lds_size_B;
};

/* Fill an empty array with struct kernel. */
void
kernels_read(struct gp_array *kernels, const struct gp_elf *elf);

/* Fill an empty array with a copy of them. */
void
kernels_sort_by_descriptor(struct gp_array *sorted, const struct gp_array *kernels);

/* NULL if no descriptor starts there. */
const struct kernel *
kernels_find_descriptor(const struct gp_array *sorted, uint64_t vaddr);

/* That of the last kernel to start by the address, or else of the first: a function that kernels
 * call is compiled as they are. 0 if there are none.
 */
uint32_t
kernels_get_wave_size(const struct gp_array *kernels, uint64_t vaddr);

#endif
