/* SPDX-License-Identifier: MIT */

#include "backends/job.h"

const char *
gp_gap_get_text(enum gp_gap_reason reason)
{
   static const char *const texts[GP_NUM_GAP_REASONS] = {
      [GP_GAP_NO_RING] = "no ring was free; a smaller --buffer-size allows more jobs in flight",
      [GP_GAP_NO_MEMORY] = "out of memory",
      [GP_GAP_GANG] = "a gang submission, which runs on several rings at once",
      [GP_GAP_SECURE] = "a secure submission",
      [GP_GAP_IB_LIMIT] = "the job was at the kernel's limit of command buffers",
      [GP_GAP_OTHER_ENGINE] = "work on a transfer or video queue, which cannot start the counters",
      [GP_GAP_OTHER_GPU] = "work on a second GPU",
      [GP_GAP_UNKNOWN_FORM] = "a submission of an unknown form",
      [GP_GAP_UNSEEN] = "the driver bypassed the kernel's submission call, as user-mode queues do",
      [GP_GAP_REFUSED] = "the kernel refused the job with gpuprof's commands added",
      [GP_GAP_FAILED] = "the job failed or the device was lost",
      [GP_GAP_UNFINISHED] = "the job had not finished when the program ended",
      [GP_GAP_OTHER_QUEUE] = "work outside the graphics queue, which alone has queries",
      [GP_GAP_OTHER_DEVICE] = "work on a second device, while the first holds the counters",
      [GP_GAP_NO_QUERY] = "a command buffer holds no query: it is protected, or memory ran out",
      [GP_GAP_NOT_COUNTING] = "the driver's query counted nothing on this queue; try without --per",
      [GP_GAP_OVERWRITTEN] = "a command buffer ran again before its counters could be read",
      [GP_GAP_NO_REPORT] = "no sample came in time to enclose the job; choose a shorter --interval",
      [GP_GAP_OTHER_CONTEXT] = "work in a second GL context, while the first holds the counters",
      [GP_GAP_NO_TIMER] = "the GL context has no timer queries",
      [GP_GAP_NO_TIME] = "GL's timestamps could not be put on the GPU's clock",
      [GP_GAP_GL_DISPATCH] = "iris's queries cannot see dispatches; leave --per out to sample them",
      [GP_GAP_NEXT_PASS] = "the job had not ended when the next pass was due",
      [GP_GAP_NO_ROOM] = "in part: it has more ranges than --buffer-size has room for",
      [GP_GAP_NO_SLOT] = "too many jobs were in flight, or GPU memory ran out",
      [GP_GAP_NO_COPY] = "the job's commands cannot be copied; --per submit needs no copy",
   };
   return texts[reason];
}

void
gp_gaps_add(struct gp_gaps *gaps, enum gp_gap_reason reason, const struct gpuprof_job_desc *first,
            uint64_t num_jobs)
{
   if (!gaps->by_reason[reason].num_jobs)
      gaps->by_reason[reason].first = *first;
   gaps->by_reason[reason].num_jobs += num_jobs;
   gaps->total += num_jobs;
}

void
gp_gaps_merge(struct gp_gaps *to, const struct gp_gaps *from)
{
   for (int i = 0; i < GP_NUM_GAP_REASONS; i++)
      gp_gaps_add(to, i, &from->by_reason[i].first, from->by_reason[i].num_jobs);
}

enum gp_gap_reason
gp_gaps_get_main_reason(const struct gp_gaps *gaps)
{
   int most = 0;
   for (int i = 1; i < GP_NUM_GAP_REASONS; i++) {
      if (gaps->by_reason[i].num_jobs > gaps->by_reason[most].num_jobs)
         most = i;
   }
   return most;
}
