/* SPDX-License-Identifier: MIT */

/* A preloaded library with which a program's sleeps take no time: the clocks leap ahead instead,
 * for the whole process and so for the virtual GPU too. They also do so now and then as gpuprof's
 * worker reads them, as if it had been stalled, and on SIGUSR1, as if the process had been stopped.
 */

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "util/clock.h"
#include "util/macros.h"

#define NEXT(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

/* Other threads get so long to catch up before each leap. */
#define PAUSE_US 100

/* Of the readings for one correlation, this spoils at most one. */
#define CALLS_PER_STALL 13
#define STALL_NS        (400 * NS_PER_MS)
#define STOP_NS         (150 * NS_PER_S)

static _Atomic uint64_t leapt_ns;
static _Thread_local bool is_main;

static void
leap(int number)
{
   leapt_ns += STOP_NS;
}

static __attribute__((constructor)) void
start(void)
{
   is_main = true;
   signal(SIGUSR1, leap);
}

static struct timespec
shift(clockid_t clock, const struct timespec *time, int64_t by_ns)
{
   const int64_t time_ns = time->tv_sec * (int64_t)NS_PER_S + time->tv_nsec;

   if (clock != CLOCK_MONOTONIC && clock != CLOCK_BOOTTIME)
      return *time;
   return gp_to_timespec(MAX2(time_ns + by_ns, 0));
}

static void
stall_worker(void)
{
   static _Thread_local unsigned num_calls;
   char name[16];

   if (++num_calls % CALLS_PER_STALL == 0 && !prctl(PR_GET_NAME, name) && !strcmp(name, "gpuprof"))
      leapt_ns += STALL_NS;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

PUBLIC int
clock_gettime(clockid_t clock, struct timespec *time)
{
   stall_worker();

   /* A sanitizer's free() asks the time, and dlsym() may free. */
   const int result = (int)syscall(SYS_clock_gettime, clock, time);
   if (!result)
      *time = shift(clock, time, (int64_t)leapt_ns);
   return result;
}

PUBLIC int
pthread_cond_clockwait(pthread_cond_t *condition, pthread_mutex_t *mutex, clockid_t clock,
                       const struct timespec *deadline)
{
   const struct timespec real = shift(clock, deadline, -(int64_t)leapt_ns);
   return NEXT(pthread_cond_clockwait)(condition, mutex, clock, &real);
}

PUBLIC int
nanosleep(const struct timespec *time, struct timespec *left)
{
   if (!is_main)
      return NEXT(nanosleep)(time, left);

   NEXT(usleep)(PAUSE_US);
   leapt_ns += time->tv_sec * NS_PER_S + time->tv_nsec;
   return 0;
}

PUBLIC int
usleep(useconds_t time_us)
{
   const struct timespec time = gp_to_timespec(time_us * UINT64_C(1000));
   return nanosleep(&time, NULL);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
