/* SPDX-License-Identifier: MIT */

#include "sim/drm/fence.h"

#include <stdlib.h>

#include "util/macros.h"

struct point {
   const struct sim_queue *queue;
   uint64_t sequence;
};

static struct sim_queue *queues;

struct sim_queue *
sim_queue_create(unsigned ring)
{
   struct sim_queue *queue = malloc(sizeof(*queue));

   if (queue) {
      *queue = (struct sim_queue){.next = queues, .ring = ring};
      queues = queue;
   }
   return queue;
}

int
sim_fence_add_job(struct sim_fence *fence, const struct sim_queue *queue, uint64_t sequence)
{
   if (sequence <= queue->finished)
      return 0;

   gp_array_foreach(&fence->points, struct point, point) {
      if (point->queue == queue) {
         point->sequence = MAX2(point->sequence, sequence);
         return 0;
      }
   }
   return gp_array_append(&fence->points, &(struct point){queue, sequence}, sizeof(struct point));
}

int
sim_fence_add_fence(struct sim_fence *fence, const struct sim_fence *other)
{
   gp_array_foreach(&other->points, const struct point, point) {
      int result = sim_fence_add_job(fence, point->queue, point->sequence);
      if (result)
         return result;
   }
   return 0;
}

bool
sim_fence_is_signalled(const struct sim_fence *fence)
{
   gp_array_foreach(&fence->points, const struct point, point) {
      if (point->sequence > point->queue->finished)
         return false;
   }
   return true;
}

void
sim_fence_finish(struct sim_fence *fence)
{
   gp_array_finish(&fence->points);
}
