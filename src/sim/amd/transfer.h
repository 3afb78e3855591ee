/* SPDX-License-Identifier: MIT */

/* The packets that move data between registers and memory, or wait for it. */

#ifndef SIM_AMD_TRANSFER_H
#define SIM_AMD_TRANSFER_H

#include "sim/amd/cp.h"

void
sim_transfer_set_registers(struct sim_amd_job *job, const struct sim_packet *packet);
void
sim_transfer_set_register_pairs(struct sim_amd_job *job, const struct sim_packet *packet);
void
sim_transfer_set_packed_pairs(struct sim_amd_job *job, const struct sim_packet *packet);
void
sim_transfer_write_data(struct sim_amd_job *job, const struct sim_packet *packet);
void
sim_transfer_copy_data(struct sim_amd_job *job, const struct sim_packet *packet);
void
sim_transfer_dma_data(struct sim_amd_job *job, const struct sim_packet *packet);
void
sim_transfer_atomic(struct sim_amd_job *job, const struct sim_packet *packet);
void
sim_transfer_wait(struct sim_amd_job *job, const struct sim_packet *packet);

#endif
