/* SPDX-License-Identifier: MIT */

#include "backends/session.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "backends/config.h"
#include "backends/message.h"
#include "backends/output.h"
#include "util/clock.h"

/* How long an ending program is held up: by a job that does not finish, and by a submit that does
 * not reach the kernel or a lock that is not released.
 */
#define JOB_PATIENCE_S    5
#define SUBMIT_PATIENCE_S 1

/* A sampler is polled between slices. */
#define WAIT_SLICES_PER_S 100
#define WAIT_SLICE_NS     (NS_PER_S / WAIT_SLICES_PER_S)

/* The states only ever advance. */
enum state {
   STATE_NEW,
   /* Submits are counted and selected. */
   STATE_SELECTING,
   /* No more are selected, but the jobs of those that were are still sampled. */
   STATE_CLOSING,
   /* No more jobs are sampled. */
   STATE_STOPPED,
   STATE_DONE,
   STATE_INHERITED,
};

struct session {
   /* Guards all below, and is never held across a wait. The atomics are also read without it. */
   pthread_mutex_t lock;
   pthread_cond_t has_news;
   pthread_cond_t has_progressed;
   _Atomic enum state state;
   atomic_bool is_exiting;

   struct gp_options options;
   struct gp_trigger trigger;
   unsigned num_devices;
   bool has_had_device;
   bool has_failed;

   /* The GPU of the first sampled job: a file holds one plan. */
   struct gp_sampler *sampler;
   bool sampler_is_awake;
   bool sampler_is_settling;
   uint64_t num_open_submits;
   unsigned num_open_jobs;

   struct gp_job *first_job;
   struct gp_job *last_job;
   struct gp_gaps gaps;
   uint64_t num_added_jobs;
   uint64_t num_retired_jobs;

   /* The worker's own. */
   struct gp_output output;
   bool gpu_is_stuck;
};

#define NEW_SESSION                                                            \
   {                                                                           \
      .lock = PTHREAD_MUTEX_INITIALIZER, .has_news = PTHREAD_COND_INITIALIZER, \
      .has_progressed = PTHREAD_COND_INITIALIZER,                              \
   }

static struct session session = NEW_SESSION;

static void
lock(void)
{
   pthread_mutex_lock(&session.lock);
}

static void
unlock(void)
{
   pthread_mutex_unlock(&session.lock);
}

/* Returns false if the time ran out. */
static bool
wait_for(pthread_cond_t *condition, uint64_t timeout_ns)
{
   const struct timespec deadline = gp_to_timespec(gp_get_time_ns(CLOCK_MONOTONIC) + timeout_ns);
   return !pthread_cond_clockwait(condition, &session.lock, CLOCK_MONOTONIC, &deadline);
}

static void
advance(enum state state)
{
   if (session.state < state) {
      session.state = state;
      pthread_cond_signal(&session.has_news);
   }
}

/* Call without the lock. */
static void
stop_on_error(int result)
{
   if (result) {
      lock();
      advance(STATE_STOPPED);
      unlock();
   }
}

static void
poll_sampler(void)
{
   if (session.sampler->poll)
      stop_on_error(session.sampler->poll(session.sampler, &session.output));
}

static int
wait_for_job(struct gp_job *job)
{
   int patience = JOB_PATIENCE_S * WAIT_SLICES_PER_S;

   while (!session.gpu_is_stuck) {
      const int result = session.sampler->wait_job(session.sampler, job, WAIT_SLICE_NS);
      if (result != -EBUSY)
         return result;
      poll_sampler();
      session.gpu_is_stuck = session.is_exiting && --patience == 0;
   }
   return -EBUSY;
}

/* Returns non-zero if the file takes no more. */
static int
write_job(struct gp_job *job)
{
   const int job_result = wait_for_job(job);
   if (job_result) {
      gp_gaps_add(&job->gaps_before, job_result == -EBUSY ? GP_GAP_UNFINISHED : GP_GAP_FAILED,
                  &job->desc, 1);
   }

   int result = gp_output_add_gaps(&session.output, &job->gaps_before);
   if (!result && !job_result)
      result = session.sampler->write_job(session.sampler, job, &session.output);

   if (job_result != -EBUSY)
      session.sampler->recycle_job(session.sampler, job);
   return result;
}

/* The worker's steps are entered and left with the lock held. */

static void
retire_job(void)
{
   struct gp_job *job = session.first_job;
   session.first_job = job->next;

   unlock();
   const int result = write_job(job);
   lock();

   if (result)
      advance(STATE_STOPPED);
   session.num_retired_jobs++;
   pthread_cond_broadcast(&session.has_progressed);
}

static void
retire_gaps(void)
{
   const struct gp_gaps gaps = session.gaps;
   session.gaps = (struct gp_gaps){0};

   unlock();
   const int result = gp_output_add_gaps(&session.output, &gaps);
   lock();

   if (result)
      advance(STATE_STOPPED);
}

static void
rest_sampler(void)
{
   session.sampler_is_awake = false;
   session.sampler_is_settling = true;

   unlock();
   stop_on_error(session.sampler->rest(session.sampler, &session.output));
   lock();

   session.sampler_is_settling = false;
   pthread_cond_broadcast(&session.has_progressed);
}

static bool
expects_jobs(void)
{
   return session.num_open_jobs || (session.state < STATE_STOPPED && session.num_open_submits) ||
          (session.state == STATE_SELECTING && session.num_devices &&
           gp_trigger_is_open(&session.trigger));
}

static void
idle(void)
{
   if (!session.sampler_is_awake || !session.sampler->poll) {
      pthread_cond_wait(&session.has_news, &session.lock);
   } else {
      wait_for(&session.has_news, WAIT_SLICE_NS);

      /* Otherwise the selection may have ended meanwhile, and other work have run. */
      if (!session.first_job && expects_jobs()) {
         unlock();
         poll_sampler();
         lock();
      }
   }
}

static void
work_until_closed(void)
{
   bool is_patient = true;

   for (;;) {
      if (session.first_job)
         retire_job();
      else if (session.gaps.total)
         retire_gaps();
      else if (session.sampler_is_awake && !(is_patient && expects_jobs()))
         rest_sampler();
      else if (session.state > STATE_SELECTING && !(is_patient && expects_jobs()))
         return;
      else if (session.is_exiting)
         is_patient = wait_for(&session.has_news, SUBMIT_PATIENCE_S * NS_PER_S);
      else
         idle();
   }
}

static void *
run_worker(void *data)
{
   pthread_setname_np(pthread_self(), "gpuprof");

   lock();
   work_until_closed();
   advance(STATE_STOPPED);
   gp_trigger_finish(&session.trigger);
   const bool owes_explanation = session.has_had_device && !session.has_failed;
   struct gp_sampler *sampler = session.sampler;
   unlock();

   if (sampler && sampler->stop)
      sampler->stop(sampler, &session.output);

   if (!gp_output_finish(&session.output, session.trigger.next.frame) && owes_explanation) {
      char text[GP_MESSAGE_SIZE_B];
      gp_trigger_explain(&session.trigger, text, sizeof(text));
      gp_message("nothing was captured: %s", text);
   }

   lock();
   advance(STATE_DONE);
   pthread_cond_broadcast(&session.has_progressed);
   unlock();
   return NULL;
}

/* The program's signal handlers must not run on our thread. */
static int
start_worker(void)
{
   sigset_t all, saved;
   pthread_t thread;

   sigfillset(&all);
   pthread_sigmask(SIG_SETMASK, &all, &saved);
   const int error = pthread_create(&thread, NULL, run_worker, NULL);
   pthread_sigmask(SIG_SETMASK, &saved, NULL);

   if (error)
      return gp_set_error(-error, "cannot start a thread: %m");
   pthread_detach(thread);
   return 0;
}

static void
finish_at_exit(void)
{
   if (session.state == STATE_NEW || session.state >= STATE_DONE)
      return;

   /* A signal handler may have called exit() on a thread that holds the lock. */
   const struct timespec deadline =
      gp_to_timespec(gp_get_time_ns(CLOCK_REALTIME) + SUBMIT_PATIENCE_S * NS_PER_S);
   if (pthread_mutex_timedlock(&session.lock, &deadline))
      return;

   session.is_exiting = true;
   advance(STATE_CLOSING);
   pthread_cond_signal(&session.has_news);
   while (session.state != STATE_DONE)
      pthread_cond_wait(&session.has_progressed, &session.lock);
   unlock();
}

/* A child may have a capture of its own only if its parent did no more than look at the GPU. */
static void
leave_to_parent(void)
{
   if (session.state == STATE_SELECTING && !session.num_devices && !session.sampler) {
      gp_trigger_finish(&session.trigger);
      session = (struct session)NEW_SESSION;
   } else if (session.state != STATE_NEW) {
      session.state = STATE_INHERITED;
   }
}

static int
start(void)
{
   static bool has_handlers;
   if (!has_handlers && (atexit(finish_at_exit) || pthread_atfork(NULL, NULL, leave_to_parent)))
      return gp_set_error(-ENOMEM, "%m");
   has_handlers = true;

   int result = gp_config_read(&session.options);
   if (!result)
      result = gp_output_init(&session.output, &session.options);
   if (!result)
      result = start_worker();
   if (!result)
      gp_trigger_init(&session.trigger, &session.options);
   return result;
}

const struct gp_options *
gp_session_start(void)
{
   if (session.state > STATE_SELECTING)
      return NULL;

   lock();
   if (session.state == STATE_NEW) {
      const int result = start();
      if (result)
         gp_message_refusal();
      advance(result ? STATE_DONE : STATE_SELECTING);
   }
   unlock();
   return session.state == STATE_SELECTING ? &session.options : NULL;
}

bool
gp_session_has_trigger(void)
{
   struct gp_option_error error;
   struct gp_options options;

   /* Options that cannot be read are reported by whoever goes on to start the session. */
   return gp_options_read_environment(&options, &error) || !gp_options_is_whole_run(&options);
}

bool
gp_session_is_inherited(void)
{
   return session.state == STATE_INHERITED;
}

void
gp_session_add_device(void)
{
   lock();
   session.num_devices++;
   session.has_had_device = true;
   unlock();
}

void
gp_session_remove_device(void)
{
   lock();
   session.num_devices--;
   pthread_cond_signal(&session.has_news);
   unlock();
}

/* Returns true, with the lock held, if submits are still being selected. */
static bool
lock_trigger(void)
{
   if (session.state != STATE_SELECTING)
      return false;

   lock();
   if (session.state == STATE_SELECTING)
      return true;
   unlock();
   return false;
}

static void
unlock_trigger(void)
{
   if (gp_trigger_is_spent(&session.trigger))
      advance(STATE_CLOSING);
   unlock();
}

static void
wake_worker_if_idle(void)
{
   if (!expects_jobs() && (session.sampler_is_awake || session.state > STATE_SELECTING))
      pthread_cond_signal(&session.has_news);
}

void
gp_session_expect_frames(void)
{
   if (lock_trigger()) {
      session.trigger.has_frames = true;
      unlock_trigger();
   }
}

void
gp_session_end_frame(void)
{
   if (lock_trigger()) {
      gp_trigger_end_frame(&session.trigger);
      wake_worker_if_idle();
      unlock_trigger();
   }
}

bool
gp_session_is_selecting(void)
{
   return session.state == STATE_SELECTING;
}

bool
gp_session_begin_submit(bool can_be_sampled, bool is_labelled, struct gp_position *out)
{
   if (!lock_trigger())
      return false;

   const bool selected = gp_trigger_take_submit(&session.trigger, can_be_sampled, is_labelled, out);
   session.num_open_submits += selected;
   unlock_trigger();
   return selected;
}

void
gp_session_end_submit(void)
{
   lock();
   session.num_open_submits--;
   wake_worker_if_idle();
   unlock();
}

static void
add_gap(const struct gpuprof_job_desc *desc, enum gp_gap_reason reason)
{
   if (session.state < STATE_STOPPED) {
      gp_gaps_add(&session.gaps, reason, desc, 1);
      pthread_cond_signal(&session.has_news);
   }
}

bool
gp_session_begin_job(struct gp_sampler *sampler, const struct gpuprof_job_desc *desc)
{
   lock();
   if (!session.sampler)
      session.sampler = sampler;

   const bool accepted = session.state < STATE_STOPPED && sampler == session.sampler;
   if (accepted) {
      session.num_open_jobs++;
      session.sampler_is_awake = true;
   } else {
      add_gap(desc, GP_GAP_OTHER_GPU);
   }
   unlock();
   return accepted;
}

void
gp_session_add_job(struct gp_job *job)
{
   lock();
   job->next = NULL;
   job->gaps_before = session.gaps;
   session.gaps = (struct gp_gaps){0};

   if (session.first_job)
      session.last_job->next = job;
   else
      session.first_job = job;
   session.last_job = job;
   session.num_added_jobs++;
   pthread_cond_signal(&session.has_news);
   unlock();
}

void
gp_session_end_job(void)
{
   lock();
   session.num_open_jobs--;
   wake_worker_if_idle();
   unlock();
}

void
gp_session_add_gap(const struct gpuprof_job_desc *desc, enum gp_gap_reason reason)
{
   lock();
   add_gap(desc, reason);
   unlock();
}

void
gp_session_fail(void)
{
   lock();
   if (session.state < STATE_STOPPED) {
      gp_message_refusal();
      session.has_failed = true;
      advance(STATE_STOPPED);
   }
   unlock();
}

/* The worker needs nothing more from the program to complete the file, or to rest. */
static bool
is_completing(void)
{
   const bool has_hardware = session.sampler_is_awake || session.sampler_is_settling;

   return (session.state > STATE_SELECTING || (has_hardware && !session.num_devices)) &&
          !expects_jobs();
}

void
gp_session_drain(void)
{
   lock();
   const uint64_t goal = session.num_added_jobs;
   while (session.state != STATE_DONE && (session.num_retired_jobs < goal || is_completing()) &&
          wait_for(&session.has_progressed, JOB_PATIENCE_S * NS_PER_S))
      continue;
   unlock();
}
