/* SPDX-License-Identifier: MIT */

/* A kernel dispatch. It computes nothing: it takes time, during which its waves are sampled. */

#ifndef SIM_KFD_DISPATCH_H
#define SIM_KFD_DISPATCH_H

#include <stdbool.h>
#include <stdint.h>

#include "sim/kfd/code.h"

/* hsa_kernel_dispatch_packet_t, in ROCr's inc/hsa.h. */
struct sim_kfd_dispatch_packet {
   uint16_t header, setup;
   uint16_t group_size[3], reserved;
   uint32_t grid_size[3];
   uint32_t private_size_B, group_size_B;
   uint64_t kernel, arguments, reserved_too, signal;
};

/* The start of amd_kernel_code_t, in ROCr's inc/amd_hsa_kernel_code.h, and all of its successor. */
struct sim_kfd_descriptor {
   uint32_t group_size_B, private_size_B, arguments_size_B, reserved;
   int64_t entry_offset_B;
   uint32_t reserved_too[6];
   uint32_t resources[2];
   uint32_t properties, padding;
};

struct sim_kfd_dispatch {
   /* Set by the queue. */
   unsigned gpu, doorbell;
   uint32_t ring_index;
   struct sim_kfd_dispatch_packet packet;

   uint64_t entry;
   struct sim_kfd_code code;
   uint32_t groups[3], waves_per_group;
   uint64_t done_cycles, total_cycles;
   int64_t start_ns; /* later by the time spent waiting for the reader of samples */
   bool is_held;
};

/* Returns whether there is anything to run. If so, sim_kfd_end_dispatch() must follow. */
bool
sim_kfd_begin_dispatch(struct sim_kfd_dispatch *dispatch);

/* Catches up with the clock. Returns whether the dispatch is complete. */
bool
sim_kfd_run_dispatch(struct sim_kfd_dispatch *dispatch);

void
sim_kfd_end_dispatch(struct sim_kfd_dispatch *dispatch);

#endif
