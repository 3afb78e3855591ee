/* SPDX-License-Identifier: MIT */

#ifndef SIM_DRM_FENCE_H
#define SIM_DRM_FENCE_H

#include <stdbool.h>
#include <stdint.h>

#include "util/array.h"

/* A run of jobs that finish in order, numbered from 1. Queues last as long as the process, so
 * that a fence can be a plain value.
 */
struct sim_queue {
   struct sim_queue *next;
   unsigned ring;
   uint64_t submitted, finished;
   uint64_t first_cancelled; /* 0 if none was */
};

/* The moment when some jobs have all finished. All zeroes is a signalled fence. */
struct sim_fence {
   struct gp_array points;
};

/* Returns NULL if out of memory. */
struct sim_queue *
sim_queue_create(unsigned ring);

/* These make the fence wait for more. They return 0 or -ENOMEM. */
int
sim_fence_add_job(struct sim_fence *fence, const struct sim_queue *queue, uint64_t sequence);
int
sim_fence_add_fence(struct sim_fence *fence, const struct sim_fence *other);

bool
sim_fence_is_signalled(const struct sim_fence *fence);
void
sim_fence_finish(struct sim_fence *fence);

#endif
