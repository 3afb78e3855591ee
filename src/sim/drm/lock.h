/* SPDX-License-Identifier: MIT */

/* One lock guards all devices. Every ioctl and the GPU's thread run under it. */

#ifndef SIM_DRM_LOCK_H
#define SIM_DRM_LOCK_H

#include <stdbool.h>
#include <stdint.h>

#define SIM_FOREVER   INT64_MAX
#define SIM_NS_PER_MS INT64_C(1000000)

enum sim_event {
   SIM_EVENT_FENCE,  /* a fence was signalled or put in a syncobj */
   SIM_EVENT_WORK,   /* the GPU's thread has something to do */
   SIM_EVENT_STREAM, /* a stream was opened */
   SIM_EVENT_COUNT,
};

void
sim_lock(void);
void
sim_unlock(void);

/* Lets threads that wait for the lock have it. */
void
sim_yield(void);

/* CLOCK_MONOTONIC, the clock of all deadlines. */
int64_t
sim_now_ns(void);

/* Sleeps without the lock, until the event, the deadline or a spurious wake-up. */
void
sim_sleep(enum sim_event event, int64_t deadline_ns);
void
sim_wake(enum sim_event event);

/* Starts a thread that takes none of the program's signals, unless it runs. Returns 0 or a negative
 * errno.
 */
int
sim_start_thread(bool *is_running, void *(*run)(void *data), void *data);

#endif
