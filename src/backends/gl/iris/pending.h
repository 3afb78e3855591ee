/* SPDX-License-Identifier: MIT */

/* The jobs of a context whose queries have yet to be read. Only the thread where it is current can
 * read them, so that thread looks after each flush, and the session's worker waits for it.
 */

#ifndef GP_IRIS_PENDING_H
#define GP_IRIS_PENDING_H

#include "backends/gl/iris/timer.h"
#include "backends/intel/gpu.h"

/* The queries behind one reading. */
struct gp_iris_stretch {
   GLuint begin_timer;
   GLuint end_timer;
   /* 0 without --per. */
   GLuint raw_query;
};

struct gp_iris_pending_job {
   struct gp_intel_job *job;
   /* Of struct gp_iris_stretch. */
   struct gp_array stretches;
   struct gp_iris_moments moments;
};

#define GP_IRIS_MAX_PENDING_JOBS 64

/* The owner sets the first two members. */
struct gp_iris_pending {
   const struct gp_iris_api *gl;
   struct gp_intel_gpu *gpu;

   /* A ring. */
   struct gp_iris_pending_job jobs[GP_IRIS_MAX_PENDING_JOBS];
   uint32_t first;
   uint32_t num_jobs;
   size_t num_stretches;
};

/* Take over a begun job, and a stretch for each of its readings, leaving the array empty. `begun`
 * is from before the first of them.
 */
void
gp_iris_pending_add(struct gp_iris_pending *pending, struct gp_intel_job *job,
                    struct gp_array *stretches, struct gp_iris_moment begun);

/* Read the jobs that have run or, waiting for them, all. */
void
gp_iris_pending_collect(struct gp_iris_pending *pending, bool waits);

/* Make gaps of them all, with no GL call. */
void
gp_iris_pending_abandon(struct gp_iris_pending *pending);

/* Delete the queries and leave the array empty. */
void
gp_iris_stretches_delete(const struct gp_iris_api *gl, struct gp_array *stretches);

#endif
