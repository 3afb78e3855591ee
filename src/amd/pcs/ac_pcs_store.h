/* SPDX-License-Identifier: MIT */

/* The memory in which a trap handler leaves PC samples: a header, then two halves of records. Waves
 * fill one half while packets empty the other. docs/embedding.md has the handler's side.
 *
 * The layout and the packets are ROCr's, so that a handler written for it fits: ROCm/rocm-systems,
 * projects/rocr-runtime/runtime/hsa-runtime/core, runtime/amd_gpu_agent.cpp and inc/amd_gpu_pm4.h.
 */

#ifndef AC_PCS_STORE_H
#define AC_PCS_STORE_H

#include <assert.h>

#include <gpuprof/sampler.h>

#define AC_PCS_HALF_SHIFT  63
#define AC_PCS_CLAIMS_MASK ((UINT64_C(1) << AC_PCS_HALF_SHIFT) - 1)

#define AC_PCS_MAX_CAPACITY   ((256u << 20) / GPUPROF_PC_RECORD_B)
#define AC_PCS_MAX_PACKETS_DW 64

struct ac_pcs_store_header {
   /* The half being filled, and how many waves have asked for a place in it. */
   uint64_t claims;
   uint32_t capacity;
   uint32_t reserved0;
   struct {
      uint32_t num_written;
      uint32_t watermark;
      uint64_t signal;
   } halves[2];
   uint64_t reserved1[2];
};

static_assert(sizeof(struct ac_pcs_store_header) == 64, "the records follow it");

struct ac_pcs_store {
   uint64_t address;
   /* The records in one half. */
   uint32_t capacity;
   uint32_t num_xccs;
   bool needs_l2_write_back;
};

uint64_t
ac_pcs_store_get_size_B(const struct ac_pcs_store *store);

void
ac_pcs_store_init_header(const struct ac_pcs_store *store, struct ac_pcs_store_header *header);

/* Send waves away from a half, and write the claims as they were to claims_address. This and the
 * next return the number of dwords.
 */
uint32_t
ac_pcs_emit_swap(const struct ac_pcs_store *store, uint32_t half, uint64_t claims_address,
                 uint32_t packets[AC_PCS_MAX_PACKETS_DW]);

/* Wait for the waves that still write to that half, copy its records out, and clear it. */
uint32_t
ac_pcs_emit_collect(const struct ac_pcs_store *store, uint32_t half, uint32_t num_records,
                    uint64_t records_address, uint32_t packets[AC_PCS_MAX_PACKETS_DW]);

#endif
