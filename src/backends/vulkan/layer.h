/* SPDX-License-Identifier: MIT */

/* The Vulkan layer's objects, and the functions of the next layer or the driver that it calls. */

#ifndef GP_VK_LAYER_H
#define GP_VK_LAYER_H

#include <stdatomic.h>
#include <stdbool.h>

#define VK_NO_PROTOTYPES
#include <vulkan/vk_layer.h>

#include "backends/label_watch.h"
#include "backends/labels.h"
#include "backends/vulkan/recorded_functions.h"
#include "backends/vulkan/registry.h"

#define GP_VK_MAX_QUEUE_FAMILIES 16

/* A handle that is not dispatchable, as a number. */
#define GP_VK_KEY(handle) ((uint64_t)(handle))

/* Older headers lack these. */
#ifndef VK_EXT_shader_object
typedef void(VKAPI_PTR *PFN_vkCmdBindShadersEXT)(VkCommandBuffer, uint32_t,
                                                 const VkShaderStageFlagBits *, const void *);
#endif
#ifndef VK_EXT_fragment_density_map_offset
typedef void(VKAPI_PTR *PFN_vkCmdEndRendering2EXT)(VkCommandBuffer, const void *);
#endif
#ifndef VK_KHR_maintenance10
typedef void(VKAPI_PTR *PFN_vkCmdEndRendering2KHR)(VkCommandBuffer, const void *);
#endif

#define MESA_VERSION(major, minor) VK_MAKE_API_VERSION(0, major, minor, 0)

#define GP_VK_INSTANCE_FUNCTIONS(X)      \
   X(DestroyInstance)                    \
   X(EnumerateDeviceExtensionProperties) \
   X(GetPhysicalDeviceProperties)        \
   X(GetPhysicalDeviceQueueFamilyProperties)

#define GP_KHR_GETTERS(X)           \
   X(GetPhysicalDeviceFeatures2)    \
   X(GetPhysicalDeviceFeatures2KHR) \
   X(GetPhysicalDeviceProperties2)  \
   X(GetPhysicalDeviceProperties2KHR)

#define GP_KHR_INSTANCE_FUNCTIONS(X)                                \
   X(EnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR) \
   X(GetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR)         \
   GP_KHR_GETTERS(X)

#define GP_VK_DEVICE_FUNCTIONS(X)           \
   X(AcquirePerformanceConfigurationINTEL)  \
   X(AcquireProfilingLockKHR)               \
   X(AllocateCommandBuffers)                \
   X(AllocateMemory)                        \
   X(BeginCommandBuffer)                    \
   X(BindBufferMemory)                      \
   X(CmdBeginQuery)                         \
   X(CmdBeginQueryIndexedEXT)               \
   X(CmdBindShadersEXT)                     \
   X(CmdCopyQueryPoolResults)               \
   X(CmdEndQuery)                           \
   X(CmdEndQueryIndexedEXT)                 \
   X(CmdResetQueryPool)                     \
   X(CmdWriteBufferMarkerAMD)               \
   X(CmdWriteTimestamp)                     \
   X(CreateBuffer)                          \
   X(CreateCommandPool)                     \
   X(CreateFence)                           \
   X(CreateQueryPool)                       \
   X(CreateSwapchainKHR)                    \
   X(DestroyBuffer)                         \
   X(DestroyCommandPool)                    \
   X(DestroyDevice)                         \
   X(DestroyFence)                          \
   X(DestroyQueryPool)                      \
   X(EndCommandBuffer)                      \
   X(FreeCommandBuffers)                    \
   X(FreeMemory)                            \
   X(GetBufferMemoryRequirements)           \
   X(GetDeviceQueue)                        \
   X(GetDeviceQueue2)                       \
   X(GetFenceStatus)                        \
   X(GetQueryPoolResults)                   \
   X(InitializePerformanceApiINTEL)         \
   X(QueuePresentKHR)                       \
   X(QueueSetPerformanceConfigurationINTEL) \
   X(QueueSubmit)                           \
   X(QueueSubmit2)                          \
   X(QueueSubmit2KHR)                       \
   X(ReleasePerformanceConfigurationINTEL)  \
   X(ReleaseProfilingLockKHR)               \
   X(ResetFences)                           \
   X(ResetQueryPool)                        \
   X(ResetQueryPoolEXT)                     \
   X(UninitializePerformanceApiINTEL)       \
   X(WaitForFences)                         \
   GP_VK_NAME_FUNCTIONS(X)                  \
   GP_VK_PASS_FUNCTIONS(X)                  \
   GP_VK_WORK_FUNCTIONS(X)

#define GP_VK_DECLARE_FUNCTION(name) PFN_vk##name name;

struct gp_vk_instance {
   VkInstance handle;
   PFN_vkGetInstanceProcAddr GetInstanceProcAddr;
   /* Under the name that the program's version of Vulkan has for it. */
   PFN_vkGetPhysicalDeviceProperties2 GetPhysicalDeviceProperties2;
   GP_VK_INSTANCE_FUNCTIONS(GP_VK_DECLARE_FUNCTION)
   /* What VK_KHR_performance_query passes on, each alias under its own name. */
   struct {
      GP_KHR_INSTANCE_FUNCTIONS(GP_VK_DECLARE_FUNCTION)
   } khr_next;
   /* Of struct gp_khr_offer: one for each physical device that has been asked. */
   struct gp_array khr_offers;
};

struct gp_vk_queue {
   VkQueue handle;
   struct gp_vk_device *device;
   uint32_t family;
   uint32_t index_in_family;
   VkQueueFamilyProperties properties;
   /* For --label: the queue's labels, its command buffers', and whether this submit is inside. */
   struct gp_label_watch own_watch;
   struct gp_label_watch command_watch;
   bool is_labelled;
   /* The recorder's. */
   struct gp_labels open_labels;
   struct gp_labels inserted_labels;
   struct gp_labels command_labels;
};

struct gp_vk_device {
   VkDevice handle;
   PFN_vkGetDeviceProcAddr GetDeviceProcAddr;
   /* Makes a queue or a command buffer of the layer's own known to the layers below. */
   PFN_vkSetDeviceLoaderData SetLoaderData;
   GP_VK_DEVICE_FUNCTIONS(GP_VK_DECLARE_FUNCTION)

   /* NULL if the device is not profiled. The program then calls the next layer directly. */
   const struct gp_vk_driver *driver;
   void *driver_data;
   /* NULL unless the program uses our VK_KHR_performance_query. There is then no driver. */
   struct gp_khr_device *khr;
   /* NULL unless the driver's code wants notes. */
   struct gp_vk_recorder *recorder;
   /* NULL if the device is not profiled. */
   struct gp_vk_label_trigger *label_trigger;

   /* That of the recorder or of khr; else NULL. */
   const struct gp_vk_pass_follower *pass_follower;
   /* The view masks of each render pass that has any, unless memory ran out. */
   struct gp_vk_table view_masks;
   atomic_bool has_lost_masks;
   uint32_t num_queues;
   struct gp_vk_queue *queues;
};

/* A list of these ends with one that is all zeroes. */
struct gp_vk_hook {
   const char *name;
   PFN_vkVoidFunction function;
};

/* One of the loader's structures in a create info's chain. */
#define GP_VK_FIND_LINK(link, create_info, structure_type, purpose)             \
   do {                                                                         \
      (link) = (void *)gp_vk_find_struct((create_info)->pNext, structure_type); \
      while ((link) && (link)->function != (purpose))                           \
         (link) = (void *)gp_vk_find_struct((link)->pNext, structure_type);     \
   } while (0)

static inline const void *
gp_vk_find_struct(const void *chain, VkStructureType type)
{
   const VkBaseInStructure *structure = chain;

   while (structure && structure->sType != type)
      structure = structure->pNext;
   return structure;
}

bool
gp_vk_has_name(const char *const *names, uint32_t count, const char *name);

/* Those names, and then any of the others that they lack. *count is updated. Returns memory for
 * gp_vk_reserve_free(), or NULL.
 */
const char **
gp_vk_join_names(const char *const *names, uint32_t *count, const char *const *more,
                 uint32_t num_more);

/* NULL if the list has none of that name. */
PFN_vkVoidFunction
gp_vk_find_hook(const struct gp_vk_hook *hooks, const char *name);

/* The same for several lists, which end with NULL. */
PFN_vkVoidFunction
gp_vk_find_hook_among(const struct gp_vk_hook *const *lists, const char *name);

/* The instance of a VkInstance or a VkPhysicalDevice. */
struct gp_vk_instance *
gp_vk_instance_find(const void *handle);

VkResult
gp_vk_device_create(const struct gp_vk_instance *instance, VkPhysicalDevice physical_device,
                    const VkDeviceCreateInfo *info, const VkAllocationCallbacks *allocator,
                    VkDevice *out);

/* The device of a VkDevice, a VkQueue or a VkCommandBuffer. */
struct gp_vk_device *
gp_vk_device_find(const void *handle);

/* A queue of a device that is profiled. */
struct gp_vk_queue *
gp_vk_queue_find(VkQueue handle);

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL
gp_vk_GetDeviceProcAddr(VkDevice handle, const char *name);

#endif
