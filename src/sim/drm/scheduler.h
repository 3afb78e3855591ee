/* SPDX-License-Identifier: MIT */

/* Runs jobs on a thread of its own. Each ring runs one job at a time, and the rings take turns
 * packet by packet.
 */

#ifndef SIM_DRM_SCHEDULER_H
#define SIM_DRM_SCHEDULER_H

#include <stdbool.h>
#include <stdint.h>

#include "sim/drm/job.h"

#define SIM_MAX_RINGS 8

/* Starts the thread unless it runs. Returns 0 or a negative errno. */
int
sim_scheduler_start(void);

/* Numbers the job and takes it over. The caller has set its ops, file, queue and dependencies. */
void
sim_scheduler_submit(struct sim_job *job);

/* Sleeps until a fence may have changed. Returns false, at once, if the deadline has passed. */
bool
sim_scheduler_wait(int64_t deadline_ns);

/* Whether no job is running on a ring of the current device. */
bool
sim_scheduler_is_idle(void);

/* The oldest unfinished job (if there is none, the next one), and the one submitted last. */
uint64_t
sim_scheduler_get_oldest_id(void);
uint64_t
sim_scheduler_get_newest_id(void);

#endif
