/* SPDX-License-Identifier: MIT */

/* Devices, and the calls that make frames and submits. */

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "backends/message.h"
#include "backends/session.h"
#include "backends/vulkan/layer.h"
#include "backends/vulkan/queue.h"
#include "backends/vulkan/radv.h"
#include "backends/vulkan/registry.h"

#define MAX_QUEUE_FAMILIES 16

struct hardware {
   VkPhysicalDeviceProperties properties;
   VkQueueFamilyProperties families[MAX_QUEUE_FAMILIES];
};

static struct gp_vk_registry devices;

static VkQueue
get_queue_handle(const struct gp_vk_device *device, const VkDeviceQueueCreateInfo *info,
                 uint32_t index)
{
   const VkDeviceQueueInfo2 queue_info = {
      .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_INFO_2,
      .flags = info->flags,
      .queueFamilyIndex = info->queueFamilyIndex,
      .queueIndex = index,
   };
   VkQueue handle;

   if (info->flags)
      device->GetDeviceQueue2(device->handle, &queue_info, &handle);
   else
      device->GetDeviceQueue(device->handle, info->queueFamilyIndex, index, &handle);
   return handle;
}

static int
create_queues(struct gp_vk_device *device, const VkDeviceCreateInfo *info,
              const struct hardware *hardware)
{
   uint32_t count = 0;
   for (uint32_t i = 0; i < info->queueCreateInfoCount; i++)
      count += info->pQueueCreateInfos[i].queueCount;

   device->queues = calloc(MAX2(count, 1), sizeof(*device->queues));
   if (!device->queues)
      return gp_set_error(-ENOMEM, "%m");

   for (uint32_t i = 0; i < info->queueCreateInfoCount; i++) {
      const VkDeviceQueueCreateInfo *queue_info = &info->pQueueCreateInfos[i];
      const uint32_t family = queue_info->queueFamilyIndex;
      const VkQueueFlags flags =
         family < MAX_QUEUE_FAMILIES ? hardware->families[family].queueFlags : 0;

      for (uint32_t index = 0; index < queue_info->queueCount; index++) {
         struct gp_vk_queue *queue = &device->queues[device->num_queues++];

         *queue = (struct gp_vk_queue){
            .handle = get_queue_handle(device, queue_info, index),
            .device = device,
            .lane.gpu = device->gpu,
            .lane.device = &device->kernel_objects,
         };
         gp_radv_describe_lane(&hardware->properties, flags, index, &queue->lane);
      }
   }
   return 0;
}

/* Returns NULL, having said why, if the device is to be left alone. */
static const struct gp_options *
prepare_profiling(const VkDeviceCreateInfo *info, const struct hardware *hardware)
{
   if (gp_radv_check(&hardware->properties, info)) {
      gp_message_refusal();
      return NULL;
   }

   const struct gp_options *options = gp_session_start();
   if (options && gp_amdgpu_hook_install()) {
      gp_message_refusal();
      return NULL;
   }
   return options;
}

static int
start_profiling(struct gp_vk_device *device, const VkDeviceCreateInfo *info,
                const struct hardware *hardware, const struct gp_options *options)
{
   if (!device->kernel_objects.num_contexts) {
      return gp_set_error(-ENOTSUP, "the driver's calls to the amdgpu kernel driver cannot be "
                                    "seen; virtualised and statically linked drivers are not "
                                    "supported");
   }

   int result = gp_amdgpu_gpu_get(device->kernel_objects.fd, options, &device->gpu);
   if (result)
      return result;

   result = create_queues(device, info, hardware);
   if (result) {
      gp_amdgpu_gpu_put(device->gpu);
      device->gpu = NULL;
      return result;
   }
   gp_session_add_device();
   return 0;
}

VkResult
gp_vk_device_create(const struct gp_vk_instance *instance, VkPhysicalDevice physical_device,
                    const VkDeviceCreateInfo *info, const VkAllocationCallbacks *allocator,
                    VkDevice *out)
{
   VkLayerDeviceCreateInfo *link;
   GP_VK_FIND_LINK(link, info, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
   if (!link)
      return VK_ERROR_INITIALIZATION_FAILED;

   struct gp_vk_device *device = calloc(1, sizeof(*device));
   if (!device)
      return VK_ERROR_OUT_OF_HOST_MEMORY;

   const VkLayerDeviceLink *next = link->u.pLayerInfo;
   const PFN_vkCreateDevice create =
      (PFN_vkCreateDevice)next->pfnNextGetInstanceProcAddr(instance->handle, "vkCreateDevice");
   device->GetDeviceProcAddr = next->pfnNextGetDeviceProcAddr;
   link->u.pLayerInfo = next->pNext;

   struct hardware hardware = {0};
   instance->GetPhysicalDeviceProperties(physical_device, &hardware.properties);
   instance->GetPhysicalDeviceQueueFamilyProperties(
      physical_device, &(uint32_t){MAX_QUEUE_FAMILIES}, hardware.families);

   const struct gp_options *options = prepare_profiling(info, &hardware);
   if (options)
      gp_amdgpu_watch_begin(&device->kernel_objects);
   const VkResult result = create(physical_device, info, allocator, out);
   if (options)
      gp_amdgpu_watch_end();

   if (result != VK_SUCCESS) {
      free(device);
      return result;
   }

   device->handle = *out;
#define LOAD(name) device->name = (PFN_vk##name)device->GetDeviceProcAddr(*out, "vk" #name);
   GP_VK_DEVICE_FUNCTIONS(LOAD)
#undef LOAD

   if (!gp_vk_registry_add(&devices, *out, device)) {
      device->DestroyDevice(*out, allocator);
      free(device);
      return VK_ERROR_OUT_OF_HOST_MEMORY;
   }

   if (options && start_profiling(device, info, &hardware, options))
      gp_message_refusal();
   return VK_SUCCESS;
}

static VKAPI_ATTR void VKAPI_CALL
destroy_device(VkDevice handle, const VkAllocationCallbacks *allocator)
{
   if (!handle)
      return;

   struct gp_vk_device *device = gp_vk_registry_remove(&devices, handle);

   if (device->gpu && !gp_session_is_inherited()) {
      for (uint32_t i = 0; i < device->num_queues; i++)
         gp_vk_queue_finish(&device->queues[i]);
      gp_amdgpu_gpu_put(device->gpu);
      gp_session_remove_device();
   }

   device->DestroyDevice(handle, allocator);
   free(device->queues);
   free(device);
}

static struct gp_vk_queue *
find_queue(VkQueue handle)
{
   const struct gp_vk_device *device = gp_vk_registry_find(&devices, handle);
   struct gp_vk_queue *queue = device->queues;

   while (queue->handle != handle)
      queue++;
   return queue;
}

/* Count a submit. Returns a marker if it is to be sampled. */
static struct gp_vk_marker *
begin_submit(struct gp_vk_queue *queue, bool has_commands)
{
   struct gp_position position;
   struct gp_vk_marker *marker = NULL;

   if (unlikely(gp_session_begin_submit(has_commands && gp_vk_queue_takes_pm4(queue), &position))) {
      if (has_commands)
         marker = gp_vk_queue_begin_span(queue, &position);
      else
         gp_session_end_submit();
   }
   queue->has_unmarked_work |= has_commands;
   return marker;
}

static VkResult
end_submit(struct gp_vk_queue *queue, struct gp_vk_marker *marker, VkResult result)
{
   if (unlikely(marker))
      gp_vk_queue_end_span(queue, marker, result);
   return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL
queue_submit(VkQueue handle, uint32_t count, const VkSubmitInfo *batches, VkFence fence)
{
   struct gp_vk_queue *queue = find_queue(handle);
   bool has_commands = false;

   for (uint32_t i = 0; i < count && !has_commands; i++)
      has_commands = batches[i].commandBufferCount;

   struct gp_vk_marker *marker = begin_submit(queue, has_commands);
   return end_submit(queue, marker, queue->device->QueueSubmit(handle, count, batches, fence));
}

static VKAPI_ATTR VkResult VKAPI_CALL
queue_submit2(VkQueue handle, uint32_t count, const VkSubmitInfo2 *batches, VkFence fence)
{
   struct gp_vk_queue *queue = find_queue(handle);
   const struct gp_vk_device *device = queue->device;
   const PFN_vkQueueSubmit2 submit =
      device->QueueSubmit2KHR ? device->QueueSubmit2KHR : device->QueueSubmit2;
   bool has_commands = false;

   for (uint32_t i = 0; i < count && !has_commands; i++)
      has_commands = batches[i].commandBufferInfoCount;

   struct gp_vk_marker *marker = begin_submit(queue, has_commands);
   return end_submit(queue, marker, submit(handle, count, batches, fence));
}

static VKAPI_ATTR VkResult VKAPI_CALL
queue_present(VkQueue handle, const VkPresentInfoKHR *info)
{
   struct gp_vk_queue *queue = find_queue(handle);

   /* The window system's copy of the image is not the program's work. */
   queue->has_unmarked_work = true;
   gp_session_end_frame();
   return queue->device->QueuePresentKHR(handle, info);
}

static VKAPI_ATTR VkResult VKAPI_CALL
create_swapchain(VkDevice handle, const VkSwapchainCreateInfoKHR *info,
                 const VkAllocationCallbacks *allocator, VkSwapchainKHR *out)
{
   const struct gp_vk_device *device = gp_vk_registry_find(&devices, handle);
   const VkResult result = device->CreateSwapchainKHR(handle, info, allocator, out);

   if (result == VK_SUCCESS)
      gp_session_expect_frames();
   return result;
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL
gp_vk_GetDeviceProcAddr(VkDevice handle, const char *name)
{
   static const struct {
      const char *name;
      PFN_vkVoidFunction function;
      bool is_for_profiling;
   } hooks[] = {
      {"vkDestroyDevice", (PFN_vkVoidFunction)destroy_device, false},
      {"vkGetDeviceProcAddr", (PFN_vkVoidFunction)gp_vk_GetDeviceProcAddr, false},
      {"vkCreateSwapchainKHR", (PFN_vkVoidFunction)create_swapchain, true},
      {"vkQueuePresentKHR", (PFN_vkVoidFunction)queue_present, true},
      {"vkQueueSubmit", (PFN_vkVoidFunction)queue_submit, true},
      {"vkQueueSubmit2", (PFN_vkVoidFunction)queue_submit2, true},
      {"vkQueueSubmit2KHR", (PFN_vkVoidFunction)queue_submit2, true},
   };
   const struct gp_vk_device *device = gp_vk_registry_find(&devices, handle);
   const PFN_vkVoidFunction next = device->GetDeviceProcAddr(handle, name);

   for (size_t i = 0; next && i < ARRAY_SIZE(hooks); i++) {
      if (!strcmp(name, hooks[i].name) && (device->gpu || !hooks[i].is_for_profiling))
         return hooks[i].function;
   }
   return next;
}
