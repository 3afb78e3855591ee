/* SPDX-License-Identifier: MIT */

/* Follows command buffers through their render passes, for a device that has a pass_follower. */

#ifndef GP_VK_PASSES_H
#define GP_VK_PASSES_H

#include "backends/vulkan/layer.h"

/* Under multiview a query takes an index for each view. All zeroes is outside a render pass. */
struct gp_vk_views {
   /* Of this subpass; at least 1. Outside VK_KHR_performance_query it may be too high. */
   uint32_t count;
   /* Those of this subpass and the later ones, and then a 0. NULL if the count cannot change. */
   const uint32_t *masks;
};

/* A command that begins a render pass, goes to its next subpass, or ends it. */
struct gp_vk_pass_step {
   enum {
      GP_VK_PASS_BEGIN,
      GP_VK_PASS_NEXT,
      GP_VK_PASS_END
   } kind;
   /* The contents that follow are secondary command buffers, and nothing else. */
   bool is_closed;

   /* These two are of a begin. */
   struct gp_vk_views views;
   bool suspends;
};

struct gp_vk_pass_follower {
   /* Optional: a render pass that resumes no other is about to begin. */
   void (*before_pass)(VkCommandBuffer handle);
   /* The command has gone down. */
   void (*take_step)(VkCommandBuffer handle, const struct gp_vk_pass_step *step);
};

extern const struct gp_vk_hook gp_vk_pass_hooks[];

/* Those that a secondary command buffer starts with. */
struct gp_vk_views
gp_vk_views_inherit(struct gp_vk_device *device, const VkCommandBufferBeginInfo *info);

void
gp_vk_views_take_step(struct gp_vk_views *views, const struct gp_vk_pass_step *step);

#endif
