/* SPDX-License-Identifier: MIT */

/* The PM4 that a compute runtime sends through an AQL queue. */

#ifndef SIM_KFD_PM4_H
#define SIM_KFD_PM4_H

#include <stdbool.h>
#include <stdint.h>

/* An indirect buffer, as far as it has run. Every XCC runs all of it. */
struct sim_kfd_ib {
   uint64_t address;
   uint32_t size_dw;
   unsigned xcc;
   uint32_t position_dw;
   uint64_t atomic_result;
   int64_t waiting_since_ns;
};

/* Reads an INDIRECT_BUFFER packet. Returns false after reporting a fault. */
bool
sim_kfd_begin_ib(struct sim_kfd_ib *ib, const uint32_t packet[4]);

/* Returns false if the buffer is waiting for memory, and must be run again. */
bool
sim_kfd_run_ib(struct sim_kfd_ib *ib);

#endif
