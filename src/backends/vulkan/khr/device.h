/* SPDX-License-Identifier: MIT */

/* A device that has our version of the extension enabled. */

#ifndef GP_KHR_DEVICE_H
#define GP_KHR_DEVICE_H

#include <pthread.h>

#include "backends/vulkan/khr/gpu.h"

/* The runs of one queue that have not finished, oldest first. */
struct gp_khr_pending {
   struct gp_khr_measurement *first;
   struct gp_khr_measurement *last;
};

struct gp_khr_front {
   struct gp_khr_device base;
   struct gp_khr_offer offer;
   bool has_feature;
   /* For the functions of the next layer. */
   struct gp_vk_device *next;

   struct gp_vk_table query_pools;
   struct gp_vk_table command_pools;
   struct gp_vk_table command_buffers;

   /* Guards all below, the contents of query pools, every count of references, and the calls of the
    * driver's code. It is never held across a sleep.
    */
   pthread_mutex_t mutex;
   uint32_t lock_depth;
   pthread_t lock_thread;
   bool is_lost;
   /* One for each queue. */
   struct gp_khr_pending *pending;
};

/* The front end of a VkDevice, a VkQueue or a VkCommandBuffer. */
static inline struct gp_khr_front *
gp_khr_front_find(const void *handle)
{
   return (struct gp_khr_front *)gp_vk_device_find(handle)->khr;
}

/* Give the profiling lock back, however often it was taken. Call with the mutex held. */
void
gp_khr_drop_lock(struct gp_khr_front *front);

extern const struct gp_vk_hook gp_khr_lock_functions[];
extern const struct gp_vk_hook gp_khr_pool_hooks[];
extern const struct gp_vk_hook gp_khr_buffer_hooks[];
extern const struct gp_vk_hook gp_khr_query_hooks[];

#endif
