/* SPDX-License-Identifier: MIT */

/* The Vulkan layer's objects, and the functions of the next layer or the driver that it calls. */

#ifndef GP_VK_LAYER_H
#define GP_VK_LAYER_H

#define VK_NO_PROTOTYPES
#include <vulkan/vk_layer.h>

#include "backends/amdgpu/hook.h"

#define GP_VK_INSTANCE_FUNCTIONS(X) \
   X(DestroyInstance)               \
   X(GetPhysicalDeviceProperties)   \
   X(GetPhysicalDeviceQueueFamilyProperties)

#define GP_VK_DEVICE_FUNCTIONS(X) \
   X(CreateFence)                 \
   X(CreateSwapchainKHR)          \
   X(DestroyDevice)               \
   X(DestroyFence)                \
   X(GetDeviceQueue)              \
   X(GetDeviceQueue2)             \
   X(GetFenceStatus)              \
   X(QueuePresentKHR)             \
   X(QueueSubmit)                 \
   X(QueueSubmit2)                \
   X(QueueSubmit2KHR)             \
   X(ResetFences)                 \
   X(WaitForFences)

#define GP_VK_DECLARE_FUNCTION(name) PFN_vk##name name;

struct gp_vk_instance {
   VkInstance handle;
   PFN_vkGetInstanceProcAddr GetInstanceProcAddr;
   GP_VK_INSTANCE_FUNCTIONS(GP_VK_DECLARE_FUNCTION)
};

struct gp_vk_device {
   VkDevice handle;
   PFN_vkGetDeviceProcAddr GetDeviceProcAddr;
   GP_VK_DEVICE_FUNCTIONS(GP_VK_DECLARE_FUNCTION)

   /* NULL if the device is not profiled. The program then calls the next layer directly. */
   struct gp_amdgpu_gpu *gpu;
   struct gp_amdgpu_sighting kernel_objects;
   uint32_t num_queues;
   struct gp_vk_queue *queues;
};

/* The loader's link to the next layer, in a create info's chain. */
#define GP_VK_FIND_LINK(link, create_info, structure_type)                                  \
   do {                                                                                     \
      (link) = (void *)(create_info)->pNext;                                                \
      while ((link) &&                                                                      \
             ((link)->sType != (structure_type) || (link)->function != VK_LAYER_LINK_INFO)) \
         (link) = (void *)(link)->pNext;                                                    \
   } while (0)

VkResult
gp_vk_device_create(const struct gp_vk_instance *instance, VkPhysicalDevice physical_device,
                    const VkDeviceCreateInfo *info, const VkAllocationCallbacks *allocator,
                    VkDevice *out);

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL
gp_vk_GetDeviceProcAddr(VkDevice handle, const char *name);

#endif
