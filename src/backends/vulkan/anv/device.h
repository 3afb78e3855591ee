/* SPDX-License-Identifier: MIT */

/* A device of ANV or hasvk. Functions that fail leave their cause for gp_get_error(). */

#ifndef GP_ANV_DEVICE_H
#define GP_ANV_DEVICE_H

#include <pthread.h>

#include "backends/intel/gpu.h"
#include "backends/intel/hook.h"
#include "backends/intel/tuner.h"
#include "backends/vulkan/driver.h"
#include "backends/vulkan/recorder.h"

enum gp_anv_probe_size {
   GP_ANV_PROBE_SINGLE,
   /* For one stretch under multiview. */
   GP_ANV_PROBE_MULTIVIEW,
   GP_ANV_PROBE_MANY,
   GP_ANV_NUM_PROBE_SIZES,
};

struct gp_anv_queue {
   struct gp_vk_queue *base;
   /* For the layer's own command buffers; created with the first. */
   VkCommandPool pool;
   /* All that the queue has made, and those that no job is using. */
   struct gp_anv_ticket *tickets;
   struct gp_anv_ticket *free_tickets;
   /* A wait for an earlier job has timed out, so later ones are kept short. */
   bool is_impatient;

   /* Its last submit with commands became this job, which told of the labels. */
   bool is_followed;
   struct gpuprof_job_desc last_job;
   /* The queue's own labels that jobs have left open. Whether one has ended since the last submit,
    * cutting those of command buffers.
    */
   uint32_t num_labels;
   bool has_cut_labels;
};

struct gp_anv_device {
   struct gp_vk_device *base;
   struct gp_intel_gpu *gpu;
   struct gp_anv_queue *queues;
   struct gp_intel_watch watch;
   /* The driver's profiling lock can open its stream, if its configurations cannot. */
   bool has_profiling_lock;
   bool holds_profiling_lock;

   /* With --per, the one queue whose command buffers carry queries. NULL if another device has the
    * counters.
    */
   const struct gp_vk_queue *query_queue;
   struct gp_intel_tuner tuner;
   struct gp_vk_recorder recorder;
   bool has_told_of_stray_end;

   struct gp_anv_probe *free_probes[GP_ANV_NUM_PROBE_SIZES];
   VkCommandPool reset_pool;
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

/* The bits of the queue's timestamps that count. */
static inline uint64_t
gp_anv_get_tick_mask(const struct gp_vk_queue *queue)
{
   const uint32_t num_bits = queue->properties.timestampValidBits;

   return num_bits < 64 ? (UINT64_C(1) << num_bits) - 1 : UINT64_MAX;
}

#endif
