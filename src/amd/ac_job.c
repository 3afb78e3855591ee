/* SPDX-License-Identifier: MIT */

/* The packets around a job, which SPM and the thread trace share. Their order is that of IssueBegin
 * and IssueEnd in PAL's gfx*PerfExperiment.cpp.
 */

#include "amd/ac_job.h"

static void
wait_idle(struct ac_pm4 *pm4, const struct ac_job *job)
{
   ac_pm4_wait_idle(pm4, job->spm
                            ? job->ring.gpu_address + offsetof(struct ac_spm_buffer, idle_fence)
                            : job->trace.gpu_address + offsetof(struct ac_sqtt_header, idle_fence));
}

static void
emit_setup(struct ac_pm4 *pm4, const struct ac_job *job)
{
   ac_pm4_set_counter_window(pm4, true);
   wait_idle(pm4, job);

   ac_emit_perfmon_on(pm4);
   if (job->spm)
      ac_emit_spm_setup(pm4, job->spm, &job->ring);
}

static void
emit_start(struct ac_pm4 *pm4, const struct ac_job *job)
{
   if (job->sqtt)
      ac_emit_sqtt_start(pm4, job->sqtt, &job->trace);
   if (job->spm)
      ac_emit_spm_start(pm4, job->spm, &job->ring);
   ac_pm4_set_counter_window(pm4, false);
}

static void
emit_stop(struct ac_pm4 *pm4, const struct ac_job *job)
{
   ac_pm4_set_counter_window(pm4, true);
   wait_idle(pm4, job);

   if (job->spm)
      ac_emit_spm_stop(pm4, job->spm);
   if (job->sqtt)
      ac_emit_sqtt_stop(pm4, job->sqtt, &job->trace);

   /* Resetting too early can make the RLC fault on its last writes. */
   if (job->spm)
      wait_idle(pm4, job);
   ac_emit_perfmon_off(pm4);
   ac_pm4_set_counter_window(pm4, false);

   if (job->spm)
      ac_emit_spm_end(pm4, &job->ring);
}

void
ac_emit_job_packets(struct ac_pm4 *pm4, const struct ac_job *job, enum gpuprof_packets packets)
{
   switch (packets) {
   case GPUPROF_PACKETS_SETUP:
      emit_setup(pm4, job);
      break;
   case GPUPROF_PACKETS_START:
      emit_start(pm4, job);
      break;
   case GPUPROF_PACKETS_STOP:
      emit_stop(pm4, job);
      break;
   }
}
