/* SPDX-License-Identifier: MIT */

#ifndef GP_CLOCK_H
#define GP_CLOCK_H

#include <math.h>
#include <stdint.h>
#include <time.h>

#include "util/macros.h"

#define NS_PER_MS UINT64_C(1000000)
#define NS_PER_S  UINT64_C(1000000000)

/* A reading of two clocks may be preempted, so the tightest of a few is taken. */
#define GP_CLOCK_READINGS 3

static inline uint64_t
gp_get_time_ns(clockid_t clock)
{
   struct timespec time;
   clock_gettime(clock, &time);
   return time.tv_sec * NS_PER_S + time.tv_nsec;
}

/* One moment in CLOCK_MONOTONIC and in another clock. */
struct gp_clock_pair {
   uint64_t cpu_ns;
   uint64_t ticks;
};

/* `read` sets the ticks, and cpu_ns if it knows when it got them. Returns its first error. */
int
gp_pair_clocks(int (*read)(const void *data, struct gp_clock_pair *pair), const void *data,
               struct gp_clock_pair *out);

/* The value nearest to another that has these low bits, and is not negative. */
static inline uint64_t
gp_unwrap_ticks(uint64_t near, uint64_t wrapped, uint64_t mask)
{
   const uint64_t ahead = (wrapped - near) & mask, behind = (near - wrapped) & mask;

   return ahead < behind || behind > near ? near + ahead : near - behind;
}

/* 0 if the rate is unknown, and UINT64_MAX if the time does not fit. */
static inline uint64_t
gp_ticks_to_ns(uint64_t ticks, uint64_t hz)
{
   if (!hz)
      return 0;

   /* The second form is for a file's rate that is so absurd that the first would overflow. */
   const uint64_t rest = ticks % hz;
   const uint64_t rest_ns = hz <= UINT64_MAX / NS_PER_S
                               ? rest * NS_PER_S / hz
                               : MIN2(rest / (hz / NS_PER_S), NS_PER_S - 1);

   return ticks / hz > (UINT64_MAX - rest_ns) / NS_PER_S ? UINT64_MAX
                                                         : ticks / hz * NS_PER_S + rest_ns;
}

/* NaN if the rate is unknown. */
static inline double
gp_ticks_to_duration_ns(double ticks, uint64_t hz)
{
   return hz ? ticks * (double)NS_PER_S / (double)hz : NAN;
}

static inline struct timespec
gp_to_timespec(uint64_t time_ns)
{
   return (struct timespec){(time_t)(time_ns / NS_PER_S), (long)(time_ns % NS_PER_S)};
}

static inline void
gp_sleep(uint64_t time_ns)
{
   const struct timespec time = gp_to_timespec(time_ns);
   nanosleep(&time, NULL);
}

#endif
