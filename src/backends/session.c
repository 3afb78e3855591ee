/* SPDX-License-Identifier: MIT */

/* The session's start and end, and its devices. */

#include <errno.h>
#include <stdlib.h>

#include "backends/config.h"
#include "backends/message.h"
#include "backends/session_state.h"

#define NEW_SESSION                                                            \
   {                                                                           \
      .lock = PTHREAD_MUTEX_INITIALIZER, .has_news = PTHREAD_COND_INITIALIZER, \
      .has_progressed = PTHREAD_COND_INITIALIZER,                              \
   }

struct gp_session gp_session = NEW_SESSION;

bool
gp_session_wait(pthread_cond_t *condition, uint64_t timeout_ns)
{
   const struct timespec deadline = gp_to_timespec(gp_get_time_ns(CLOCK_MONOTONIC) + timeout_ns);
   return !pthread_cond_clockwait(condition, &gp_session.lock, CLOCK_MONOTONIC, &deadline);
}

void
gp_session_advance(enum gp_session_state state)
{
   if (gp_session.state < state) {
      gp_session.state = state;
      pthread_cond_signal(&gp_session.has_news);
   }
}

static void
finish_at_exit(void)
{
   if (gp_session.state == STATE_NEW || gp_session.state >= STATE_DONE)
      return;

   /* A signal handler may have called exit() on a thread that holds the lock. */
   const struct timespec deadline =
      gp_to_timespec(gp_get_time_ns(CLOCK_REALTIME) + SUBMIT_PATIENCE_S * NS_PER_S);
   if (pthread_mutex_timedlock(&gp_session.lock, &deadline))
      return;

   gp_session.is_exiting = true;
   gp_session_advance(STATE_CLOSING);
   pthread_cond_signal(&gp_session.has_news);
   while (gp_session.state != STATE_DONE)
      pthread_cond_wait(&gp_session.has_progressed, &gp_session.lock);
   gp_session_unlock();
}

/* A child may have a capture of its own only if its parent did no more than look at the GPU. */
static void
leave_to_parent(void)
{
   if (gp_session.state == STATE_SELECTING && !gp_session.num_devices && !gp_session.sampler &&
       !(gp_session.trigger.is_programs && gp_session.trigger.has_fired)) {
      gp_trigger_finish(&gp_session.trigger);
      gp_output_free_paths(&gp_session.output);
      free(gp_session.pace);
      gp_session = (struct gp_session)NEW_SESSION;
   } else if (gp_session.state != STATE_NEW) {
      gp_session.state = STATE_INHERITED;
   }
}

static int
start_pace(void)
{
   gp_session.pace = gp_session.output.pace = calloc(1, sizeof(*gp_session.pace));
   if (!gp_session.pace)
      return gp_set_error(-ENOMEM, "%m");

   gp_session.pace->limit_ns = gp_session.options.slow_frame_ns;
   return 0;
}

static int
start(void)
{
   static bool has_handlers;
   if (!has_handlers && (atexit(finish_at_exit) || pthread_atfork(NULL, NULL, leave_to_parent)))
      return gp_set_error(-ENOMEM, "%m");
   has_handlers = true;

   int result = gp_config_read(&gp_session.options);
   if (!result && gp_session.options.pc_method) {
      result = gp_set_error(-ENOTSUP, "Vulkan and GL cannot be PC-sampled, only ROCm programs; use "
                                      "--trace for their instructions");
   }
   if (!result)
      result = gp_output_init(&gp_session.output, &gp_session.options);
   if (!result && gp_session.options.slow_frame_ns)
      result = start_pace();
   if (!result)
      result = gp_session_start_worker();
   if (!result)
      gp_trigger_init(&gp_session.trigger, &gp_session.options);
   return result;
}

const struct gp_options *
gp_session_start(void)
{
   if (gp_session.state > STATE_SELECTING)
      return NULL;

   gp_session_lock();
   if (gp_session.state == STATE_NEW) {
      const int result = start();
      if (result)
         gp_message_refusal();
      gp_session_advance(result ? STATE_DONE : STATE_SELECTING);
   }
   gp_session_unlock();
   return gp_session.state == STATE_SELECTING ? &gp_session.options : NULL;
}

bool
gp_session_is_inherited(void)
{
   return gp_session.state == STATE_INHERITED;
}

void
gp_session_add_device(void)
{
   gp_session_lock();
   gp_session.num_devices++;
   gp_session.has_had_device = true;
   gp_session_unlock();
}

void
gp_session_remove_device(void)
{
   gp_session_lock();
   gp_session.num_devices--;
   pthread_cond_signal(&gp_session.has_news);
   gp_session_unlock();
}

void
gp_session_fail(void)
{
   gp_session_lock();
   if (gp_session.state < STATE_STOPPED) {
      gp_message_refusal();
      gp_session.has_failed = true;
      gp_session_advance(STATE_STOPPED);
   }
   gp_session_unlock();
}

/* Whether the user gave one, or tried to, instead of leaving the default of the whole run. */
static bool
has_trigger(void)
{
   struct gp_option_error error;
   struct gp_options options;

   return gp_options_read_environment(&options, &error) || !gp_options_is_whole_run(&options);
}

void
gp_session_yield(const char *cause)
{
   const bool is_asked = has_trigger() || secure_getenv(GP_SILENCE_VARIABLE);

   gp_session_lock();
   if (gp_session.state < STATE_STOPPED) {
      gp_set_error(-EBUSY, "%s", cause);
      if (is_asked || gp_session.sampler)
         gp_message_refusal();
      gp_session.has_failed = true;
      gp_session_advance(gp_session.state == STATE_NEW ? STATE_DONE : STATE_STOPPED);
   }
   gp_session_unlock();
   gp_session_drain();
}
