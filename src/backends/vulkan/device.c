/* SPDX-License-Identifier: MIT */

/* Devices, and the calls that make frames and submits. */

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backends/message.h"
#include "backends/owner.h"
#include "backends/session.h"
#include "backends/vulkan/driver.h"
#include "backends/vulkan/khr/khr.h"
#include "backends/vulkan/label_trigger.h"
#include "backends/vulkan/recorder.h"
#include "backends/vulkan/reserve.h"

static const struct gp_vk_driver *const drivers[] = {
#if HAVE_AMD
   &gp_vk_radv,
#endif
#if HAVE_INTEL
   &gp_vk_anv,
#endif
};

static struct gp_vk_registry devices;

struct gp_vk_device *
gp_vk_device_find(const void *handle)
{
   return gp_vk_registry_find(&devices, handle);
}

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
   device->SetLoaderData(device->handle, handle);
   return handle;
}

static int
create_queues(struct gp_vk_device *device, const struct gp_vk_request *request)
{
   const VkDeviceCreateInfo *info = request->info;
   VkQueueFamilyProperties families[GP_VK_MAX_QUEUE_FAMILIES] = {0};
   request->instance->GetPhysicalDeviceQueueFamilyProperties(
      request->physical_device, &(uint32_t){GP_VK_MAX_QUEUE_FAMILIES}, families);

   uint32_t count = 0;
   for (uint32_t i = 0; i < info->queueCreateInfoCount; i++)
      count += info->pQueueCreateInfos[i].queueCount;

   device->queues = calloc(MAX2(count, 1), sizeof(*device->queues));
   if (!device->queues)
      return gp_set_error(-ENOMEM, "%m");

   for (uint32_t i = 0; i < info->queueCreateInfoCount; i++) {
      const VkDeviceQueueCreateInfo *queue_info = &info->pQueueCreateInfos[i];
      const uint32_t family = queue_info->queueFamilyIndex;

      for (uint32_t index = 0; index < queue_info->queueCount; index++) {
         device->queues[device->num_queues++] = (struct gp_vk_queue){
            .handle = get_queue_handle(device, queue_info, index),
            .device = device,
            .family = family,
            .index_in_family = index,
            .properties =
               family < GP_VK_MAX_QUEUE_FAMILIES ? families[family] : (VkQueueFamilyProperties){0},
         };
      }
   }
   return 0;
}

const struct gp_vk_driver *
gp_vk_find_driver(const VkPhysicalDeviceProperties *properties)
{
   for (size_t i = 0; i < ARRAY_SIZE(drivers); i++) {
      if (drivers[i]->drives(properties))
         return drivers[i];
   }
   gp_set_error(-ENODEV, "the driver of \"%s\" is not supported; gpuprof needs %s%s%s",
                properties->deviceName, HAVE_AMD ? "RADV on an AMD GPU" : "",
                ARRAY_SIZE(drivers) > 1 ? ", or " : "",
                HAVE_INTEL ? "ANV or hasvk on an Intel GPU" : "");
   return NULL;
}

/* Another of the program's GPUs may still be captured. */
static void
name_device_in_error(const struct gp_vk_request *request)
{
   char cause[GP_MESSAGE_SIZE_B];

   snprintf(cause, sizeof(cause), "%s", gp_get_error());
   gp_set_error(0, "%s: %s", request->properties.deviceName, cause);
}

/* Returns NULL, having said why, if the device is to be left alone. */
static const struct gp_vk_driver *
prepare_profiling(struct gp_vk_device *device, struct gp_vk_request *request)
{
   const struct gp_vk_driver *driver = gp_vk_find_driver(&request->properties);

   if (driver && !gp_claim_process(GP_CLAIMANT_VULKAN)) {
      gp_set_error(-EBUSY, "a Vulkan device, since the capture is of this program's GL; "
                           "set " GP_GL_VARIABLE "=0 to capture Vulkan instead");
   } else if (driver && !driver->check(request)) {
      request->options = gp_session_start();
      if (!request->options)
         return NULL;
      if (!driver->prepare(device, request))
         return driver;
      name_device_in_error(request);
   }
   gp_message_refusal();
   return NULL;
}

static void
start_profiling(struct gp_vk_device *device, const struct gp_vk_driver *driver,
                const struct gp_vk_request *request)
{
   if (create_queues(device, request)) {
      driver->abandon(device);
   } else if (!driver->start(device, request)) {
      device->driver = driver;
      gp_session_add_device();
      if (gp_vk_label_trigger_create(device, request->options))
         gp_session_fail();
      return;
   }
   name_device_in_error(request);
   gp_message_refusal();
}

static VkResult
create_below(PFN_vkCreateDevice create, const struct gp_vk_request *request,
             const VkAllocationCallbacks *allocator, VkDevice *out)
{
   if (!request->num_extensions)
      return create(request->physical_device, request->info, allocator, out);

   VkDeviceCreateInfo info = *request->info;
   const char **names = gp_vk_join_names(info.ppEnabledExtensionNames, &info.enabledExtensionCount,
                                         request->extensions, request->num_extensions);
   info.ppEnabledExtensionNames = names;

   const VkResult result =
      names ? create(request->physical_device, &info, allocator, out) : VK_ERROR_OUT_OF_HOST_MEMORY;
   gp_vk_reserve_free(names);
   return result;
}

/* Destroys the device if it fails. */
static VkResult
register_device(struct gp_vk_device *device, VkDevice handle,
                const VkAllocationCallbacks *allocator)
{
   device->handle = handle;
#define LOAD(name) device->name = (PFN_vk##name)device->GetDeviceProcAddr(handle, "vk" #name);
   GP_VK_DEVICE_FUNCTIONS(LOAD)
#undef LOAD

   if (gp_vk_registry_add(&devices, handle, device))
      return VK_SUCCESS;
   device->DestroyDevice(handle, allocator);
   return VK_ERROR_OUT_OF_HOST_MEMORY;
}

/* Destroys the device if it fails. */
static VkResult
start_queries(struct gp_vk_device *device, const struct gp_vk_request *request,
              const VkAllocationCallbacks *allocator)
{
   VkResult result = VK_ERROR_OUT_OF_HOST_MEMORY;

   if (create_queues(device, request))
      gp_khr_abandon(device);
   else
      result = gp_khr_start(device, request);

   if (result != VK_SUCCESS) {
      gp_vk_registry_remove(&devices, device->handle);
      device->DestroyDevice(device->handle, allocator);
      free(device->queues);
   }
   return result;
}

/* A program that enables VK_KHR_performance_query owns the counters, whoever answers it. */
static VkResult
create_device(struct gp_vk_device *device, PFN_vkCreateDevice create, struct gp_vk_request *request,
              const VkAllocationCallbacks *allocator, VkDevice *out)
{
   const bool owns_counters = gp_khr_is_enabled(request->info);
   const struct gp_vk_driver *driver = NULL;
   struct gp_khr_creation creation = {0};

   if (owns_counters) {
      gp_session_yield("the program enables " VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME
                       ", and so owns the counters; turn its own counters off to capture it");
   }

   VkResult result = gp_khr_prepare(device, request, &creation);
   if (result == VK_SUCCESS && !owns_counters)
      driver = prepare_profiling(device, request);
   if (result == VK_SUCCESS)
      result = create_below(create, request, allocator, out);
   if (result == VK_SUCCESS)
      result = register_device(device, *out, allocator);

   if (driver && result == VK_SUCCESS)
      start_profiling(device, driver, request);
   else if (driver)
      driver->abandon(device);
   else if (device->khr && result == VK_SUCCESS)
      result = start_queries(device, request, allocator);
   else if (device->khr)
      gp_khr_abandon(device);

   gp_khr_creation_finish(&creation);
   return result;
}

VkResult
gp_vk_device_create(const struct gp_vk_instance *instance, VkPhysicalDevice physical_device,
                    const VkDeviceCreateInfo *info, const VkAllocationCallbacks *allocator,
                    VkDevice *out)
{
   VkLayerDeviceCreateInfo *link, *callback;
   GP_VK_FIND_LINK(link, info, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO, VK_LAYER_LINK_INFO);
   GP_VK_FIND_LINK(callback, info, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO,
                   VK_LOADER_DATA_CALLBACK);
   if (!link || !callback)
      return VK_ERROR_INITIALIZATION_FAILED;

   struct gp_vk_device *device = gp_vk_reserve_alloc(sizeof(*device));
   if (!device)
      return VK_ERROR_OUT_OF_HOST_MEMORY;

   const VkLayerDeviceLink *next = link->u.pLayerInfo;
   const PFN_vkCreateDevice create =
      (PFN_vkCreateDevice)next->pfnNextGetInstanceProcAddr(instance->handle, "vkCreateDevice");
   device->GetDeviceProcAddr = next->pfnNextGetDeviceProcAddr;
   device->SetLoaderData = callback->u.pfnSetDeviceLoaderData;
   link->u.pLayerInfo = next->pNext;

   struct gp_vk_request request = {
      .instance = instance, .physical_device = physical_device, .info = info};
   instance->GetPhysicalDeviceProperties(physical_device, &request.properties);

   const VkResult result = create_device(device, create, &request, allocator, out);
   if (result != VK_SUCCESS)
      gp_vk_reserve_free(device);
   return result;
}

static VKAPI_ATTR void VKAPI_CALL
destroy_device(VkDevice handle, const VkAllocationCallbacks *allocator)
{
   if (!handle)
      return;

   struct gp_vk_device *device = gp_vk_registry_remove(&devices, handle);

   if (device->driver && !gp_session_is_inherited()) {
      gp_session_remove_device();
      device->driver->finish(device);
   }
   if (device->khr)
      gp_khr_finish(device);

   device->DestroyDevice(handle, allocator);
   gp_vk_table_finish(&device->view_masks, free);
   free(device->queues);
   gp_vk_reserve_free(device);
}

struct gp_vk_queue *
gp_vk_queue_find(VkQueue handle)
{
   const struct gp_vk_device *device = gp_vk_device_find(handle);
   struct gp_vk_queue *queue = device->queues;

   while (queue->handle != handle)
      queue++;
   return queue;
}

static VkResult
submit_work(VkQueue handle, const struct gp_vk_submit *submit)
{
   struct gp_vk_queue *queue = gp_vk_queue_find(handle);
   const struct gp_vk_driver *driver = queue->device->driver;

   return driver ? driver->submit(queue, submit) : gp_khr_submit(queue, submit);
}

static VKAPI_ATTR VkResult VKAPI_CALL
queue_submit(VkQueue handle, uint32_t count, const VkSubmitInfo *batches, VkFence fence)
{
   const struct gp_vk_submit submit = {.num_batches = count, .batches = batches, .fence = fence};
   return submit_work(handle, &submit);
}

static VKAPI_ATTR VkResult VKAPI_CALL
queue_submit2(VkQueue handle, uint32_t count, const VkSubmitInfo2 *batches, VkFence fence)
{
   const struct gp_vk_submit submit = {
      .num_batches = count, .is_version2 = true, .batches2 = batches, .fence = fence};
   return submit_work(handle, &submit);
}

static VKAPI_ATTR VkResult VKAPI_CALL
queue_present(VkQueue handle, const VkPresentInfoKHR *info)
{
   struct gp_vk_queue *queue = gp_vk_queue_find(handle);

   if (queue->device->driver->present)
      queue->device->driver->present(queue);
   gp_session_end_frame();
   return queue->device->QueuePresentKHR(handle, info);
}

static VKAPI_ATTR VkResult VKAPI_CALL
create_swapchain(VkDevice handle, const VkSwapchainCreateInfoKHR *info,
                 const VkAllocationCallbacks *allocator, VkSwapchainKHR *out)
{
   const struct gp_vk_device *device = gp_vk_device_find(handle);
   const VkResult result = device->CreateSwapchainKHR(handle, info, allocator, out);

   if (result == VK_SUCCESS)
      gp_session_expect_frames();
   return result;
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL
gp_vk_GetDeviceProcAddr(VkDevice handle, const char *name)
{
   static const struct gp_vk_hook basic_hooks[] = {
      {"vkDestroyDevice", (PFN_vkVoidFunction)destroy_device},
      {"vkGetDeviceProcAddr", (PFN_vkVoidFunction)gp_vk_GetDeviceProcAddr},
      {0},
   };
   static const struct gp_vk_hook frame_hooks[] = {
      {"vkCreateSwapchainKHR", (PFN_vkVoidFunction)create_swapchain},
      {"vkQueuePresentKHR", (PFN_vkVoidFunction)queue_present},
      {0},
   };
   static const struct gp_vk_hook submit_hooks[] = {
      {"vkQueueSubmit", (PFN_vkVoidFunction)queue_submit},
      {"vkQueueSubmit2", (PFN_vkVoidFunction)queue_submit2},
      {"vkQueueSubmit2KHR", (PFN_vkVoidFunction)queue_submit2},
      {0},
   };
   static const struct gp_vk_hook *const recorder_hooks[] = {
      gp_vk_recorder_hooks, gp_vk_work_hooks, gp_vk_name_hooks, gp_vk_pass_hooks, NULL};
   const struct gp_vk_device *device = gp_vk_device_find(handle);
   const PFN_vkVoidFunction next = device->GetDeviceProcAddr(handle, name);

   PFN_vkVoidFunction hook = gp_vk_find_hook(basic_hooks, name);
   if (!hook && (device->driver || device->khr))
      hook = gp_vk_find_hook(submit_hooks, name);
   if (!hook && device->khr)
      return gp_khr_get_function(name, next);
   if (!hook && device->driver)
      hook = gp_vk_find_hook(frame_hooks, name);
   if (!hook && device->recorder)
      hook = gp_vk_find_hook_among(recorder_hooks, name);
   return gp_vk_label_trigger_wrap(device, name, next && hook ? hook : next);
}
