/* SPDX-License-Identifier: MIT */

/* The few MI commands that queries are made of, and the memory that they write. */

#ifndef INTEL_BATCH_H
#define INTEL_BATCH_H

#include "intel/intel_chip.h"

struct intel_batch {
   uint16_t verx10;
   /* The commands' offsets count from here. */
   uint64_t gpu_address;
   /* NULL to count only. */
   uint32_t *commands;
   uint32_t size_dw;
};

/* Wait until all earlier work has left the pipeline. */
void
intel_batch_stall(struct intel_batch *batch, enum gpuprof_queue queue);

void
intel_batch_store_dword(struct intel_batch *batch, size_t offset_B, uint32_t value);

void
intel_batch_store_register(struct intel_batch *batch, size_t offset_B, uint32_t reg);

void
intel_batch_store_register64(struct intel_batch *batch, size_t offset_B, uint32_t reg);

void
intel_batch_store_report(struct intel_batch *batch, size_t offset_B, uint32_t id);

/* Queries start with a dword that the GPU sets last. Once it is set, the rest may be read. */
static inline bool
intel_query_has_ended(const void *query_memory)
{
   return __atomic_load_n((const uint32_t *)query_memory, __ATOMIC_ACQUIRE);
}

#endif
