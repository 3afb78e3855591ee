/* SPDX-License-Identifier: MIT */

/* The RLC's streaming monitor: its muxsel RAMs, its timer and its ring. It takes its set-up from
 * the registers when it is started.
 *
 * Source: PAL, AddSpmTrace(), WriteSpmSetup() and GetSpmTraceLayout() in
 * src/core/hw/gfxip/gfx9/gfx9PerfExperiment.cpp and its gfx12 twin.
 *
 * The timestamp is taken to be the reference clock on gfx10 too, as PAL's profiler labels it. There
 * is no sample when SPM stops, and the ring's header is written only with a sample. So that
 * mistakes show, a half in a line of the wrong parity reads as its complement.
 */

#ifndef SIM_AMD_SPM_H
#define SIM_AMD_SPM_H

#include <stdbool.h>
#include <stdint.h>

#include "sim/amd/gpu.h"
#include "sim/amd/model.h"

/* Whether the register is one of the monitor's own. */
bool
sim_spm_has_register(uint32_t offset);

/* Acts on a register that has just been written. */
void
sim_spm_write(struct sim_amd_job *job, uint32_t offset, uint32_t value);

/* Moves the clock to the end of the work, sampling on the way if the monitor runs. */
void
sim_spm_run_work(struct sim_amd_job *job, const struct sim_amd_work *work);

bool
sim_spm_is_running(void);

/* Whether it runs with its ring in this file's address space. */
bool
sim_spm_is_running_for(const struct sim_file *file);

/* To be called when the file's mappings have changed. */
void
sim_spm_check_ring(const struct sim_file *file);

void
sim_spm_forget_file(const struct sim_file *file);
void
sim_spm_reset(void);

#endif
