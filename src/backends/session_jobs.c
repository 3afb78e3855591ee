/* SPDX-License-Identifier: MIT */

/* Where the ways into the drivers hand their jobs to the worker. */

#include <stdlib.h>

#include "backends/session_state.h"
#include "util/macros.h"

bool
gp_session_expects_jobs(void)
{
   return gp_session.num_open_jobs ||
          (gp_session.state < STATE_STOPPED && gp_session.num_open_submits) ||
          (gp_session.state == STATE_SELECTING && gp_session.num_devices &&
           gp_trigger_is_open(&gp_session.trigger));
}

void
gp_session_wake_worker_if_idle(void)
{
   if (!gp_session_expects_jobs() &&
       (gp_session.sampler_is_awake || gp_session.order || gp_session.state > STATE_SELECTING))
      pthread_cond_signal(&gp_session.has_news);
}

static bool
is_wanted(const struct gpuprof_job_desc *desc)
{
   return gp_session.state < STATE_STOPPED && desc->submit >= gp_session.first_submit;
}

static void
queue_job(struct gp_job *job)
{
   job->horizon = gp_session_find_horizon(&job->desc);
   job->next = NULL;
   /* The lists are large, and nearly always both empty. */
   if (gp_session.gaps.total || job->gaps_before.total) {
      job->gaps_before = gp_session.gaps;
      gp_session.gaps = (struct gp_gaps){0};
   }

   if (gp_session.first_job)
      gp_session.last_job->next = job;
   else
      gp_session.first_job = job;
   gp_session.last_job = job;
   gp_session.num_added_jobs++;
   pthread_cond_signal(&gp_session.has_news);
}

/* With --slow-frame a gap is saved or dropped with its frame, so those of two frames stay apart,
 * unless the worker is too far behind to judge them anyway.
 */
static void
separate_gaps(uint64_t frame)
{
   const struct gp_gaps *gaps = &gp_session.gaps;

   if (!gp_session.pace || !gaps->total ||
       gp_session.num_added_jobs - gp_session.num_retired_jobs >= GP_PACE_HISTORY)
      return;

   const struct gpuprof_job_desc *earlier = &gaps->by_reason[gp_gaps_get_main_reason(gaps)].first;
   struct gp_job *job = earlier->frame == frame ? NULL : malloc(sizeof(*job));
   if (job) {
      *job = (struct gp_job){.desc = *earlier, .has_only_gaps = true};
      queue_job(job);
   }
}

static void
add_gap(const struct gpuprof_job_desc *desc, enum gp_gap_reason reason)
{
   if (is_wanted(desc)) {
      separate_gaps(desc->frame);
      gp_gaps_add(&gp_session.gaps, reason, desc, 1);
      pthread_cond_signal(&gp_session.has_news);
   }
}

bool
gp_session_begin_job(struct gp_sampler *sampler, const struct gpuprof_job_desc *desc)
{
   gp_session_lock();
   if (!gp_session.sampler)
      gp_session.sampler = sampler;

   const bool accepted = is_wanted(desc) && sampler == gp_session.sampler;
   if (accepted) {
      gp_session.num_open_jobs++;
      /* The worker must poll from now on, however long the job takes to be queued. */
      if (!gp_session.sampler_is_awake && sampler->poll)
         pthread_cond_signal(&gp_session.has_news);
      gp_session.sampler_is_awake = true;
      if (gp_session.pace)
         gp_pace_note_job(gp_session.pace, desc->frame);
   } else {
      add_gap(desc, GP_GAP_OTHER_GPU);
   }
   gp_session_unlock();
   return accepted;
}

struct gp_horizon
gp_session_find_horizon(const struct gpuprof_job_desc *desc)
{
   struct gp_horizon horizon = {desc->frame, desc->submit};

   if (gp_array_count(&gp_session.open_submits, struct gp_position) != gp_session.num_open_submits)
      return (struct gp_horizon){0};

   gp_array_foreach(&gp_session.open_submits, const struct gp_position, position) {
      horizon.frame = MIN2(horizon.frame, position->frame);
      horizon.submit = MIN2(horizon.submit, position->submit);
   }
   return horizon;
}

void
gp_session_add_job(struct gp_job *job)
{
   gp_session_lock();
   queue_job(job);
   gp_session_unlock();
}

void
gp_session_end_job(void)
{
   /* More jobs are expected, so there is nobody to wake. Whoever changes that sees the new count.
    */
   gp_session.num_open_jobs--;
   if (gp_session.num_open_submits && gp_session.state < STATE_STOPPED)
      return;

   gp_session_lock();
   gp_session_wake_worker_if_idle();
   gp_session_unlock();
}

void
gp_session_add_gap(const struct gpuprof_job_desc *desc, enum gp_gap_reason reason)
{
   gp_session_lock();
   add_gap(desc, reason);
   gp_session_unlock();
}

/* The worker needs nothing more from the program to complete the file, or to rest. */
static bool
is_completing(void)
{
   const bool has_hardware = gp_session.sampler_is_awake || gp_session.sampler_is_settling;

   return (gp_session.state > STATE_SELECTING || (has_hardware && !gp_session.num_devices)) &&
          !gp_session_expects_jobs();
}

void
gp_session_drain(void)
{
   gp_session_lock();
   const uint64_t goal = gp_session.num_added_jobs;
   while (gp_session.state != STATE_DONE &&
          (gp_session.num_retired_jobs < goal || is_completing()) &&
          gp_session_wait(&gp_session.has_progressed, JOB_PATIENCE_S * NS_PER_S))
      continue;
   gp_session_unlock();
}
