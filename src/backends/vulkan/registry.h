/* SPDX-License-Identifier: MIT */

/* Finds the layer's data for a Vulkan handle, without a lock. */

#ifndef GP_VK_REGISTRY_H
#define GP_VK_REGISTRY_H

#include <stdbool.h>

/* All zeroes is an empty registry. An instance shares its entry with its physical devices, and a
 * device with its queues.
 */
struct gp_vk_registry {
   struct gp_vk_entry *_Atomic first;
};

/* Returns false if memory ran out. */
bool
gp_vk_registry_add(struct gp_vk_registry *registry, const void *handle, void *data);

void *
gp_vk_registry_find(struct gp_vk_registry *registry, const void *handle);

/* Returns the data. */
void *
gp_vk_registry_remove(struct gp_vk_registry *registry, const void *handle);

#endif
