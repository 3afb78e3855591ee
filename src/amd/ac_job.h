/* SPDX-License-Identifier: MIT */

#ifndef AC_JOB_H
#define AC_JOB_H

#include "amd/ac_perfmon.h"
#include "amd/ac_spm_packets.h"
#include "amd/query/ac_query.h"
#include "amd/sqtt/ac_sqtt_packets.h"

/* A plan's hw. A part that it does not use has no chip. */
struct ac_plan {
   struct ac_spm spm;
   struct ac_sqtt sqtt;
   struct ac_query query;
};

/* What is captured during a job, and where it goes. One of spm and sqtt may be NULL. */
struct ac_job {
   const struct ac_spm *spm;
   struct ac_spm_ring ring;
   const struct ac_sqtt *sqtt;
   struct ac_sqtt_buffer trace;
};

/* Setup opens the counter window and start closes it, so they belong in one command buffer. */
void
ac_emit_job_packets(struct ac_pm4 *pm4, const struct ac_job *job, enum gpuprof_packets packets);

#endif
