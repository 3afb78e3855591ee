/* SPDX-License-Identifier: MIT */

#include "sim/drm/lock.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "util/clock.h"
#include "util/macros.h"
#include "util/thread.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t events[SIM_EVENT_COUNT] = {PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER,
                                                 PTHREAD_COND_INITIALIZER};
static atomic_uint num_contenders;

void
sim_lock(void)
{
   num_contenders++;
   pthread_mutex_lock(&mutex);
   num_contenders--;
}

void
sim_unlock(void)
{
   pthread_mutex_unlock(&mutex);
}

void
sim_yield(void)
{
   sim_unlock();
   if (num_contenders)
      sched_yield();
   sim_lock();
}

int64_t
sim_now_ns(void)
{
   return (int64_t)gp_get_time_ns(CLOCK_MONOTONIC);
}

void
sim_sleep(enum sim_event event, int64_t deadline_ns)
{
   const struct timespec deadline =
      gp_to_timespec(MIN2((uint64_t)deadline_ns, INT32_MAX * NS_PER_S));
   int cancel_state;

   /* An ioctl is no cancellation point, and a cancelled thread would keep the lock. */
   pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
   pthread_cond_clockwait(&events[event], &mutex, CLOCK_MONOTONIC, &deadline);
   pthread_setcancelstate(cancel_state, NULL);
}

void
sim_wake(enum sim_event event)
{
   pthread_cond_broadcast(&events[event]);
}

int
sim_start_thread(bool *is_running, void *(*run)(void *data), void *data)
{
   pthread_t thread;

   if (*is_running)
      return 0;

   const int result = gp_thread_create(&thread, run, data);
   if (!result)
      pthread_detach(thread);
   *is_running = !result;
   return result;
}
