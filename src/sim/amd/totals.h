/* SPDX-License-Identifier: MIT */

/* The counters that a block keeps for itself, and that queries read through registers.
 *
 * They run while CP_PERFMON_CNTL says so. Their registers show what they held at the last sample:
 * the PERFCOUNTER_SAMPLE event inside the shader engines, and PERFMON_SAMPLE_ENABLE elsewhere.
 */

#ifndef SIM_AMD_TOTALS_H
#define SIM_AMD_TOTALS_H

#include "sim/amd/gpu.h"
#include "sim/amd/model.h"

void
sim_totals_write(struct sim_amd_job *job, uint32_t offset, uint32_t value);

/* Returns false for a register that is not a counter's. */
bool
sim_totals_read(const struct sim_amd_job *job, uint32_t offset, uint32_t *value);

void
sim_totals_sample_event(void);

void
sim_totals_run_work(struct sim_amd_job *job, const struct sim_amd_work *work);

void
sim_totals_end_job(struct sim_amd_job *job);

void
sim_totals_reset(void);

#endif
