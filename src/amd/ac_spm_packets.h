/* SPDX-License-Identifier: MIT */

#ifndef AC_SPM_PACKETS_H
#define AC_SPM_PACKETS_H

#include "amd/ac_pm4.h"
#include "amd/ac_spm_ring.h"

/* SPM's steps, which ac_job.c puts in order. */

void
ac_emit_spm_setup(struct ac_pm4 *pm4, const struct ac_spm *spm, const struct ac_spm_ring *ring);

void
ac_emit_spm_start(struct ac_pm4 *pm4, const struct ac_spm *spm, const struct ac_spm_ring *ring);

void
ac_emit_spm_stop(struct ac_pm4 *pm4, const struct ac_spm *spm);

/* Mark the ring as complete. */
void
ac_emit_spm_end(struct ac_pm4 *pm4, const struct ac_spm_ring *ring);

#endif
