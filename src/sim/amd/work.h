/* SPDX-License-Identifier: MIT */

/* Draws and dispatches. No shader runs: the packets and registers give their size. */

#ifndef SIM_AMD_WORK_H
#define SIM_AMD_WORK_H

#include "sim/amd/cp.h"

void
sim_work_dispatch_direct(struct sim_amd_job *job, const struct sim_packet *packet);
void
sim_work_dispatch_indirect(struct sim_amd_job *job, const struct sim_packet *packet);
void
sim_work_draw_direct(struct sim_amd_job *job, const struct sim_packet *packet);
void
sim_work_draw_indirect(struct sim_amd_job *job, const struct sim_packet *packet);
void
sim_work_draw_indirect_multi(struct sim_amd_job *job, const struct sim_packet *packet);
void
sim_work_set_num_instances(struct sim_amd_job *job, const struct sim_packet *packet);
void
sim_work_set_base(struct sim_amd_job *job, const struct sim_packet *packet);
void
sim_work_set_predication(struct sim_amd_job *job, const struct sim_packet *packet);

#endif
