/* SPDX-License-Identifier: MIT */

/* What the layer does differently for each Vulkan driver. A function that fails leaves its cause
 * for gp_get_error(), and the device is then left alone.
 */

#ifndef GP_VK_DRIVER_H
#define GP_VK_DRIVER_H

#include "backends/vulkan/submit.h"
#include "options/options.h"

/* A device that is about to be created. */
struct gp_vk_request {
   const struct gp_vk_instance *instance;
   VkPhysicalDevice physical_device;
   VkPhysicalDeviceProperties properties;
   const VkDeviceCreateInfo *info;
   /* Set from prepare() on. */
   const struct gp_options *options;
   /* Those that prepare() wants enabled, whether or not the program does. */
   const char *const *extensions;
   uint32_t num_extensions;
};

/* Whether the physical device offers it. */
bool
gp_vk_request_has_extension(const struct gp_vk_request *request, const char *name);

/* The path of its render node, which the caller frees. */
int
gp_vk_request_find_node(const struct gp_vk_request *request, char **out);

/* Whether the value of a variable such as INTEL_DEBUG turns that flag on. */
bool
gp_mesa_lists_flag(const char *list, const char *flag);

struct gp_vk_driver {
   bool (*drives)(const VkPhysicalDeviceProperties *properties);
   /* Refuse a device that uses the counters itself. */
   int (*check)(const struct gp_vk_request *request);

   /* These bracket the device's creation, on one thread. The first sets driver_data. Unless it
    * fails, either of the others follows, which on failure frees that.
    */
   int (*prepare)(struct gp_vk_device *device, struct gp_vk_request *request);
   int (*start)(struct gp_vk_device *device, const struct gp_vk_request *request);
   void (*abandon)(struct gp_vk_device *device);

   /* The device is about to be destroyed. */
   void (*finish)(struct gp_vk_device *device);

   /* Count the submit with gp_vk_submit_select(), and pass it down. */
   VkResult (*submit)(struct gp_vk_queue *queue, const struct gp_vk_submit *submit);

   /* Optional: a present is about to go down. */
   void (*present)(struct gp_vk_queue *queue);

   /* Optional: VK_KHR_performance_query on this driver. */
   const struct gp_khr_driver *queries;
};

/* NULL if the driver is not supported. */
const struct gp_vk_driver *
gp_vk_find_driver(const VkPhysicalDeviceProperties *properties);

extern const struct gp_vk_driver gp_vk_radv;
extern const struct gp_vk_driver gp_vk_anv;

#endif
