/* SPDX-License-Identifier: MIT */

/* What each command buffer does to our pools. Vulkan has the program serialise its recording. */

#ifndef GP_KHR_BUFFERS_H
#define GP_KHR_BUFFERS_H

#include "backends/vulkan/khr/pool.h"
#include "backends/vulkan/passes.h"

/* A query, or without a recording a reset. */
struct gp_khr_event {
   /* By the time of a submit it may be gone, and the handle another pool's. */
   VkQueryPool pool;
   struct gp_khr_choice *choice;
   struct gp_khr_recording *recording;
   uint32_t first;
   uint32_t count;
};

struct gp_khr_buffer {
   struct gp_khr_front *front;
   VkCommandBuffer handle;
   uint32_t family;
   bool is_secondary;
   struct gp_khr_buffer **link;
   struct gp_khr_buffer *next;

   /* Of struct gp_khr_event, in order, with those of the secondaries that it executes. */
   struct gp_array events;
   /* The query that is active, and the pool of the last one. */
   struct gp_khr_recording *active;
   const struct gp_khr_choice *last_choice;
   struct gp_vk_views views;
   /* Its first failure, for vkEndCommandBuffer. */
   VkResult result;
};

/* The program's command buffers all have one. */
static inline struct gp_khr_buffer *
gp_khr_buffer_find(VkCommandBuffer handle)
{
   return gp_vk_table_find(&gp_khr_front_find(handle)->command_buffers, (uintptr_t)handle);
}

/* Keep a result unless an earlier one failed. Returns whether this one is a success. */
bool
gp_khr_buffer_check(struct gp_khr_buffer *buffer, VkResult result);

/* Append an event, which takes references of its own. Call with the device's mutex held. */
void
gp_khr_buffer_add(struct gp_khr_buffer *buffer, const struct gp_khr_event *event);

extern const struct gp_vk_pass_follower gp_khr_pass_follower;

/* Forget the command buffers that are left. Call with the device's mutex held. */
void
gp_khr_buffers_finish(struct gp_khr_front *front);

#endif
