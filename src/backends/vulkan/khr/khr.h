/* SPDX-License-Identifier: MIT */

/* VK_KHR_performance_query, as the rest of the layer sees it. */

#ifndef GP_KHR_H
#define GP_KHR_H

#include "backends/vulkan/chain.h"
#include "backends/vulkan/driver.h"

/* These stand in for the next layer's, where it has them. */
extern const struct gp_vk_hook gp_khr_instance_hooks[];
/* These are offered regardless. */
extern const struct gp_vk_hook gp_khr_instance_functions[];

static inline bool
gp_khr_is_enabled(const VkDeviceCreateInfo *info)
{
   return gp_vk_has_name(info->ppEnabledExtensionNames, info->enabledExtensionCount,
                         VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME);
}

/* What a device is created with in place of the program's info. All zeroes at first. */
struct gp_khr_creation {
   VkDeviceCreateInfo info;
   const char **extensions;
   struct gp_vk_chain_copies copies;
};

/* Take what we answer out of the request. If the program enables it, this sets device->khr, and
 * gp_khr_start() or gp_khr_abandon() must follow.
 */
VkResult
gp_khr_prepare(struct gp_vk_device *device, struct gp_vk_request *request,
               struct gp_khr_creation *creation);

void
gp_khr_creation_finish(struct gp_khr_creation *creation);

/* The device exists and has its queues. A failure abandons. */
VkResult
gp_khr_start(struct gp_vk_device *device, const struct gp_vk_request *request);

void
gp_khr_abandon(struct gp_vk_device *device);

/* The device is about to be destroyed. */
void
gp_khr_finish(struct gp_vk_device *device);

/* These two are for a device that has khr. next is the next layer's function, or NULL. */
PFN_vkVoidFunction
gp_khr_get_function(const char *name, PFN_vkVoidFunction next);

VkResult
gp_khr_submit(struct gp_vk_queue *queue, const struct gp_vk_submit *submit);

#endif
