/* SPDX-License-Identifier: MIT */

/* Queries as they were recorded, and their executions. A program may destroy its pools and command
 * buffers while we still need what they held, so all of it counts references. Call everything here
 * with the device's mutex held.
 */

#ifndef GP_KHR_MEASUREMENT_H
#define GP_KHR_MEASUREMENT_H

#include "backends/vulkan/khr/device.h"

/* A pool's counters, fitted into passes. */
struct gp_khr_choice {
   uint32_t references;
   struct gpuprof_plan *plan;
   uint32_t num_passes;
};

struct gp_khr_recording {
   struct gp_khr_span span;
   uint32_t references;
   struct gp_khr_choice *choice;
   /* The first of its span's indices. */
   uint32_t query;
};

/* One pass of a recording. */
struct gp_khr_measurement {
   struct gp_khr_run run;
   uint32_t references;
   struct gp_khr_choice *choice;
   uint32_t query;
   /* As poll_run() last said. */
   int status;
   struct gp_khr_measurement *next_pending;
};

/* These take NULL. */
void
gp_khr_choice_put(struct gp_khr_choice *choice);

void
gp_khr_recording_put(struct gp_khr_front *front, struct gp_khr_recording *recording);

void
gp_khr_measurement_put(struct gp_khr_measurement *measurement);

/* These two give one reference. The driver's code has begun the first's span. */
int
gp_khr_recording_create(struct gp_khr_front *front, const struct gp_khr_span *span,
                        struct gp_khr_choice *choice, uint32_t query,
                        struct gp_khr_recording **out);

/* NULL if memory ran out. */
struct gp_khr_measurement *
gp_khr_measurement_create(struct gp_khr_recording *recording, uint32_t pass);

/* It has been submitted. */
void
gp_khr_add_pending(struct gp_khr_front *front, const struct gp_vk_queue *queue,
                   struct gp_khr_measurement *measurement);

/* Take the results of those that have finished. Returns whether any are left. */
bool
gp_khr_poll_pending(struct gp_khr_front *front);

void
gp_khr_abandon_pending(struct gp_khr_front *front);

/* Let go of the mutex for as long as suits the time between two polls. */
void
gp_khr_sleep(struct gp_khr_front *front);

#endif
