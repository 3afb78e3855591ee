/* SPDX-License-Identifier: MIT */

/* The thread that waits for jobs, writes them and completes the file. */

#include <errno.h>
#include <stdlib.h>

#include "backends/message.h"
#include "backends/session_state.h"
#include "backends/thread.h"

/* A sampler is polled between slices. */
#define WAIT_SLICES_PER_S 100
#define WAIT_SLICE_NS     (NS_PER_S / WAIT_SLICES_PER_S)

/* The file takes no more. A program that is in control may still ask for another. */
static void
stop_file(void)
{
   if (gp_session.trigger.is_programs)
      gp_session.first_submit = NO_SUBMIT;
   else
      gp_session_advance(STATE_STOPPED);
}

/* Call without the lock. */
static void
stop_on_error(int result)
{
   if (result) {
      gp_session_lock();
      stop_file();
      gp_session_unlock();
   }
}

static void
poll_sampler(void)
{
   if (gp_session.sampler->poll)
      stop_on_error(gp_session.sampler->poll(gp_session.sampler, &gp_session.output));
}

static int
wait_for_job(struct gp_job *job)
{
   int patience = JOB_PATIENCE_S * WAIT_SLICES_PER_S;

   while (!gp_session.gpu_is_stuck) {
      const int result = gp_session.sampler->wait_job(gp_session.sampler, job, WAIT_SLICE_NS);
      if (result != -EBUSY)
         return result;
      poll_sampler();
      gp_session.gpu_is_stuck = gp_session.is_exiting && --patience == 0;
   }
   return -EBUSY;
}

/* Returns non-zero if the file takes no more. */
static int
write_job(struct gp_job *job)
{
   struct gp_output *output = &gp_session.output;

   if (job->has_only_gaps) {
      const int result = gp_output_add_gaps(output, &job->gaps_before);
      free(job);
      return result;
   }

   const int job_result = wait_for_job(job);

   output->horizon = job->horizon;
   int result = gp_output_add_gaps(output, &job->gaps_before);
   if (job_result) {
      result = gp_output_add_gap(output, job_result == -EBUSY ? GP_GAP_UNFINISHED : GP_GAP_FAILED,
                                 &job->desc);
   } else if (!result) {
      result = gp_session.sampler->write_job(gp_session.sampler, job, output);
   }

   /* What the GPU may still use is left to the kernel. */
   if (!job_result)
      gp_session.sampler->recycle_job(gp_session.sampler, job);
   return result;
}

/* The worker's steps are entered and left with the lock held. */

static void
retire_job(void)
{
   struct gp_job *job = gp_session.first_job;
   gp_session.first_job = job->next;

   gp_session_unlock();
   const int result = write_job(job);
   gp_session_lock();

   if (result)
      stop_file();
   gp_session.num_retired_jobs++;
   pthread_cond_broadcast(&gp_session.has_progressed);
}

static void
retire_gaps(void)
{
   const struct gp_gaps gaps = gp_session.gaps;
   gp_session.gaps = (struct gp_gaps){0};

   gp_session_unlock();
   const int result = gp_output_add_gaps(&gp_session.output, &gaps);
   gp_session_lock();

   if (result)
      stop_file();
}

static void
judge_frame(void)
{
   if (gp_session_judge())
      stop_file();
}

static void
rest_sampler(void)
{
   gp_session.sampler_is_awake = false;
   gp_session.sampler_is_settling = true;

   gp_session_unlock();
   stop_on_error(gp_session.sampler->rest(gp_session.sampler, &gp_session.output));
   gp_session_lock();

   gp_session.sampler_is_settling = false;
   pthread_cond_broadcast(&gp_session.has_progressed);
}

static void
idle(void)
{
   if (!gp_session.sampler_is_awake || !gp_session.sampler->poll) {
      pthread_cond_wait(&gp_session.has_news, &gp_session.lock);
   } else {
      gp_session_wait(&gp_session.has_news, WAIT_SLICE_NS);

      /* Otherwise the selection may have ended meanwhile, and other work have run. */
      if (!gp_session.first_job && gp_session_expects_jobs()) {
         gp_session_unlock();
         poll_sampler();
         gp_session_lock();
      }
   }
}

static void
explain_emptiness(void)
{
   const struct gp_pace *pace = gp_session.pace;
   char text[GP_MESSAGE_SIZE_B];

   if (!gp_session.has_had_device || gp_session.has_failed)
      return;

   if (pace && pace->has_work && gp_session.trigger.frame)
      gp_pace_describe(pace, text, sizeof(text));
   else
      gp_trigger_explain(&gp_session.trigger, text, sizeof(text));
   gp_message("nothing was captured: %s", text);
}

static void
close_file(void)
{
   struct gp_output *output = &gp_session.output;
   struct gp_sampler *sampler = gp_session.sampler;
   const bool discards = gp_session.order == ORDER_DISCARD;
   int result = -ENODATA;

   gp_session.first_submit = NO_SUBMIT;
   gp_session_judge_rest();
   output->is_last = gp_session.state > STATE_SELECTING;
   gp_session_unlock();

   /* What a discarded file lacks is of no interest. */
   gp_message_mute(discards);
   if (sampler && sampler->stop)
      sampler->stop(sampler, output);
   gp_message_mute(false);
   gp_output_drop_unused(output);

   const bool is_explained = discards || gp_output_has_news(output);
   if (discards)
      gp_output_discard(output);
   else
      result = gp_output_finish(output, gp_session.trigger.frame);

   gp_session_lock();
   if (!is_explained)
      explain_emptiness();
   gp_session.file_result = result;
}

static void
follow_order(void)
{
   if (gp_session.order == ORDER_COMPLETE && gp_session.num_open_submits)
      gp_message("the capture lacks work that was submitted but has not reached the kernel");

   close_file();
   gp_session.order = ORDER_NONE;
   pthread_cond_broadcast(&gp_session.has_progressed);
}

/* Returns false once there is nothing left to do but wait. */
static bool
take_step(bool is_patient)
{
   if (gp_session_can_judge())
      judge_frame();
   else if (gp_session.first_job)
      retire_job();
   else if (gp_session.gaps.total)
      retire_gaps();
   else if (gp_session.sampler_is_awake && !(is_patient && gp_session_expects_jobs()))
      rest_sampler();
   else
      return false;
   return true;
}

static void
work_until_closed(void)
{
   bool is_patient = true;

   for (;;) {
      if (take_step(is_patient))
         continue;

      const bool is_quiet = !(is_patient && gp_session_expects_jobs());
      if (is_quiet && gp_session.state > STATE_SELECTING)
         return;

      if (is_quiet && gp_session.order && !gp_session.num_open_jobs) {
         follow_order();
         is_patient = true;
      } else if (gp_session.is_exiting || gp_session.order) {
         const uint64_t patience_s = gp_session.is_exiting ? SUBMIT_PATIENCE_S : JOB_PATIENCE_S;
         is_patient = gp_session_wait(&gp_session.has_news, patience_s * NS_PER_S);
      } else {
         idle();
      }
   }
}

static void *
run_worker(void *data)
{
   const struct gp_trigger *trigger = &gp_session.trigger;

   pthread_setname_np(pthread_self(), "gpuprof");

   gp_session_lock();
   work_until_closed();
   gp_session_advance(STATE_STOPPED);
   gp_trigger_finish(&gp_session.trigger);
   if (gp_session.is_exiting)
      gp_trigger_report_open(trigger);

   /* A program that has ended its last capture has left nothing to do. */
   if (!trigger->is_programs || !trigger->has_fired || trigger->is_held || gp_session.order)
      close_file();

   gp_session_advance(STATE_DONE);
   pthread_cond_broadcast(&gp_session.has_progressed);
   gp_session_unlock();
   return NULL;
}

/* The program's signal handlers must not run on our thread. */
int
gp_session_start_worker(void)
{
   pthread_t thread;

   const int result = gp_start_thread(&thread, run_worker);
   if (!result)
      pthread_detach(thread);
   return result;
}
