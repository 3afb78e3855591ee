/* SPDX-License-Identifier: MIT */

/* The thread-trace unit of each shader engine. It takes its set-up from its registers when it is
 * switched on.
 *
 * Sources: PAL, WriteStartThreadTraces() and WriteStopThreadTraces() in
 * src/core/hw/gfxip/gfx9/gfx9PerfExperiment.cpp and its gfx12 twin; Mesa, src/amd/common/ac_sqtt.c.
 */

#ifndef SIM_AMD_SQTT_H
#define SIM_AMD_SQTT_H

#include <stdbool.h>
#include <stdint.h>

#include "sim/amd/gpu.h"
#include "sim/amd/model.h"

/* Acts on any register that has just been written. */
void
sim_sqtt_write(struct sim_amd_job *job, uint32_t offset, uint32_t value);

/* Returns false if the register is not the unit's. */
bool
sim_sqtt_read(const struct sim_amd_job *job, uint32_t offset, uint32_t *value);

/* A job waits for these bits of a register. */
void
sim_sqtt_wait(struct sim_amd_job *job, uint32_t offset, uint32_t mask);

void
sim_sqtt_event(struct sim_amd_job *job, unsigned type, bool is_end_of_pipe);

/* Before the clock moves past the work. `initiator` is that of a dispatch. */
void
sim_sqtt_run_work(struct sim_amd_job *job, const struct sim_amd_work *work, uint32_t initiator);

void
sim_sqtt_end_job(struct sim_amd_job *job);
void
sim_sqtt_forget_file(const struct sim_file *file);
void
sim_sqtt_reset(void);

#endif
