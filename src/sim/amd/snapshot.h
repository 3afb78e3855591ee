/* SPDX-License-Identifier: MIT */

/* Copies of a job's command buffers, to see whether they change while it is in flight. */

#ifndef SIM_AMD_SNAPSHOT_H
#define SIM_AMD_SNAPSHOT_H

#include "sim/amd/gpu.h"

/* Copies what can be read of the job's IBs, and of those that they chain to or call. */
void
sim_snapshot_take(struct sim_amd_job *job);

/* Reports a difference as a breach, and an IB that is gone as a fault. */
void
sim_snapshot_check(struct sim_amd_job *job);

void
sim_snapshot_finish(struct sim_amd_job *job);

#endif
