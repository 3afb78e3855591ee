/* SPDX-License-Identifier: MIT */

/* What a way into a driver hands to the session: sampled jobs, and gaps where it could not sample.
 */

#ifndef GP_JOB_H
#define GP_JOB_H

#include <gpuprof/writer.h>

enum gp_gap_reason {
   GP_GAP_NO_RING,
   GP_GAP_NO_MEMORY,
   GP_GAP_GANG,
   GP_GAP_SECURE,
   GP_GAP_IB_LIMIT,
   GP_GAP_OTHER_ENGINE,
   GP_GAP_OTHER_GPU,
   GP_GAP_UNKNOWN_FORM,
   GP_GAP_UNSEEN,
   GP_GAP_REFUSED,
   GP_GAP_FAILED,
   GP_GAP_UNFINISHED,
   GP_GAP_OTHER_QUEUE,
   GP_GAP_OTHER_DEVICE,
   GP_GAP_NO_QUERY,
   GP_GAP_NOT_COUNTING,
   GP_GAP_OVERWRITTEN,
   GP_GAP_NO_REPORT,
   GP_GAP_OTHER_CONTEXT,
   GP_GAP_NO_TIMER,
   GP_GAP_NO_TIME,
   GP_GAP_GL_DISPATCH,
   GP_GAP_NEXT_PASS,
   GP_GAP_NO_ROOM,
   GP_GAP_NO_COPY,
   GP_GAP_NO_SLOT,
   GP_NUM_GAP_REASONS,
};

/* The jobs that ran unmeasured between two sampled ones. Its size does not grow with their number.
 */
struct gp_gaps {
   uint64_t total;
   struct {
      struct gpuprof_job_desc first;
      uint64_t num_jobs;
   } by_reason[GP_NUM_GAP_REASONS];
};

/* No job of a frame or a submit before these will follow one that has had a job. */
struct gp_horizon {
   uint64_t frame;
   uint64_t submit;
};

struct gp_job;
struct gp_output;

/* A GPU that can be sampled. It lives as long as the process. The session's worker thread makes
 * the calls. Those that take the output return non-zero if the capture cannot go on.
 */
struct gp_sampler {
   /* Returns 0 once the job has run, -EBUSY while it has not, and any other error if that cannot be
    * known. Flags the job as lost if the GPU failed around it.
    */
   int (*wait_job)(struct gp_sampler *sampler, struct gp_job *job, uint64_t timeout_ns);
   int (*write_job)(struct gp_sampler *sampler, struct gp_job *job, struct gp_output *output);
   /* Take back a job that has ended. */
   void (*recycle_job)(struct gp_sampler *sampler, struct gp_job *job);
   /* Give back memory and hardware until the next job needs them, unless one already does. */
   int (*rest)(struct gp_sampler *sampler, struct gp_output *output);

   /* Optional: write what was sampled meanwhile. It is called every few milliseconds until rest. */
   int (*poll)(struct gp_sampler *sampler, struct gp_output *output);
   /* Optional: the frames before this one will get no more jobs, so write what is left of them. */
   int (*end_frames)(struct gp_sampler *sampler, struct gp_output *output, uint64_t end);
   /* Optional: the file is about to be completed, even if some jobs never ended. Unless it is the
    * last, more jobs may come for another, which starts empty.
    */
   void (*stop)(struct gp_sampler *sampler, struct gp_output *output);
};

struct gp_job {
   struct gpuprof_job_desc desc;
   /* The session's own. */
   struct gp_gaps gaps_before;
   /* No sampler made it, and it is freed once its gaps are written. */
   bool has_only_gaps;
   struct gp_horizon horizon;
   struct gp_job *next;
};

const char *
gp_gap_get_text(enum gp_gap_reason reason);

void
gp_gaps_add(struct gp_gaps *gaps, enum gp_gap_reason reason, const struct gpuprof_job_desc *first,
            uint64_t num_jobs);

/* Add the later gaps in from to those in to. */
void
gp_gaps_merge(struct gp_gaps *to, const struct gp_gaps *from);

/* The reason with the most jobs. */
enum gp_gap_reason
gp_gaps_get_main_reason(const struct gp_gaps *gaps);

#endif
