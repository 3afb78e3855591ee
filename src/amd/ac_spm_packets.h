/* SPDX-License-Identifier: MIT */

#ifndef AC_SPM_PACKETS_H
#define AC_SPM_PACKETS_H

#include "amd/ac_pm4.h"
#include "amd/ac_spm_ring.h"

/* Setup opens the counter window and start closes it, so they belong in one command buffer. */
void
ac_emit_spm_setup(struct ac_pm4 *pm4, const struct ac_spm *spm, const struct ac_spm_ring *ring);

void
ac_emit_spm_start(struct ac_pm4 *pm4, const struct ac_spm *spm, const struct ac_spm_ring *ring);

void
ac_emit_spm_stop(struct ac_pm4 *pm4, const struct ac_spm *spm, const struct ac_spm_ring *ring);

#endif
