/* SPDX-License-Identifier: MIT */

/* A device of ANV or hasvk. Functions that fail leave their cause for gp_get_error(). */

#ifndef GP_ANV_DEVICE_H
#define GP_ANV_DEVICE_H

#include <pthread.h>

#include "backends/intel/gpu.h"
#include "backends/intel/hook.h"
#include "backends/vulkan/driver.h"

struct gp_anv_queue {
   const struct gp_vk_queue *base;
   /* For the layer's own command buffers; created with the first. */
   VkCommandPool pool;
   /* All that the queue has made, and those that no job is using. */
   struct gp_anv_ticket *tickets;
   struct gp_anv_ticket *free_tickets;
   /* A wait for an earlier job has timed out, so later ones are kept short. */
   bool is_impatient;
};

struct gp_anv_device {
   struct gp_vk_device *base;
   struct gp_intel_gpu *gpu;
   struct gp_anv_queue *queues;
   struct gp_intel_watch watch;
   /* The driver's profiling lock can open its stream, if its configurations cannot. */
   bool has_profiling_lock;

   /* With --per, the one queue whose command buffers carry queries. NULL if another device has the
    * counters.
    */
   const struct gp_vk_queue *query_queue;
   /* tsearch() trees of its family's command pools, and of their primary command buffers. */
   void *pools;
   void *buffers;

   struct gp_anv_probe *free_probes;
};

/* Guards the lists of all devices and queues, tickets, probes, and jobs that have a ticket. It is
 * one lock because a job may outlive its device, and is never held across a wait.
 */
extern pthread_mutex_t gp_anv_lock;

static inline struct gp_anv_device *
gp_anv_device(const struct gp_vk_device *device)
{
   return device->driver_data;
}

#endif
