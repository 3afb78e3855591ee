/* SPDX-License-Identifier: MIT */

#include "backends/vulkan/khr/device.h"

#include <stdlib.h>
#include <string.h>

#include "backends/vulkan/khr/buffers.h"
#include "backends/vulkan/khr/khr.h"
#include "backends/vulkan/khr/notice.h"

#define FEATURES_TYPE VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR

static VkResult
remove_extension(struct gp_vk_request *request, struct gp_khr_creation *creation)
{
   const VkDeviceCreateInfo *theirs = request->info;

   creation->extensions = calloc(theirs->enabledExtensionCount + 1, sizeof(*creation->extensions));
   if (!creation->extensions)
      return VK_ERROR_OUT_OF_HOST_MEMORY;

   creation->info = *theirs;
   creation->info.ppEnabledExtensionNames = creation->extensions;
   creation->info.enabledExtensionCount = 0;
   for (uint32_t i = 0; i < theirs->enabledExtensionCount; i++) {
      const char *name = theirs->ppEnabledExtensionNames[i];

      if (strcmp(name, VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME) != 0)
         creation->extensions[creation->info.enabledExtensionCount++] = name;
   }
   request->info = &creation->info;

   const int error = gp_vk_chain_remove(&creation->info.pNext, FEATURES_TYPE, &creation->copies);
   return error ? gp_khr_fail(error, VK_ERROR_INITIALIZATION_FAILED) : VK_SUCCESS;
}

static VkResult
create_front(struct gp_vk_device *device, struct gp_vk_request *request,
             const struct gp_khr_offer *offer, bool has_feature)
{
   struct gp_khr_front *front = calloc(1, sizeof(*front));
   if (!front)
      return VK_ERROR_OUT_OF_HOST_MEMORY;

   front->base = (struct gp_khr_device){.base = device, .gpu = &offer->board->base};
   front->offer = *offer;
   front->has_feature = has_feature;
   front->next = device;
   front->mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;

   int error = gp_khr_board_load(offer->board);
   if (!error)
      error = offer->driver->prepare(&front->base, request);
   if (error) {
      free(front);
      return gp_khr_fail(error, VK_ERROR_INITIALIZATION_FAILED);
   }
   device->khr = &front->base;
   device->pass_follower = &gp_khr_pass_follower;
   return VK_SUCCESS;
}

VkResult
gp_khr_prepare(struct gp_vk_device *device, struct gp_vk_request *request,
               struct gp_khr_creation *creation)
{
   /* A program may hand back every feature that it was told of, without their extensions. */
   const VkPhysicalDevicePerformanceQueryFeaturesKHR *features =
      gp_vk_find_struct(request->info->pNext, FEATURES_TYPE);
   const bool is_enabled = gp_khr_is_enabled(request->info);
   if (!features && !is_enabled)
      return VK_SUCCESS;

   const struct gp_khr_offer offer = gp_khr_get_offer(request->physical_device);
   if (!offer.board && is_enabled)
      gp_khr_tell("gpuprof cannot measure this GPU with this driver, so it is left to the driver");
   if (!offer.board)
      return VK_SUCCESS;
   if (features && features->performanceCounterMultipleQueryPools && !offer.driver->mixes_plans)
      return VK_ERROR_FEATURE_NOT_PRESENT;

   const VkResult result = remove_extension(request, creation);
   if (result != VK_SUCCESS || !is_enabled)
      return result;
   return create_front(device, request, &offer, features && features->performanceCounterQueryPools);
}

void
gp_khr_creation_finish(struct gp_khr_creation *creation)
{
   gp_vk_chain_copies_finish(&creation->copies);
   free(creation->extensions);
}

static void
destroy_front(struct gp_khr_front *front)
{
   front->next->khr = NULL;
   free(front->pending);
   free(front);
}

void
gp_khr_abandon(struct gp_vk_device *device)
{
   struct gp_khr_front *front = (struct gp_khr_front *)device->khr;

   front->offer.driver->abandon(&front->base);
   destroy_front(front);
}

VkResult
gp_khr_start(struct gp_vk_device *device, const struct gp_vk_request *request)
{
   struct gp_khr_front *front = (struct gp_khr_front *)device->khr;

   front->pending = calloc(MAX2(device->num_queues, 1), sizeof(*front->pending));
   if (!front->pending) {
      gp_khr_abandon(device);
      return VK_ERROR_OUT_OF_HOST_MEMORY;
   }

   const int error = front->offer.driver->start(&front->base, request);
   if (error) {
      destroy_front(front);
      return gp_khr_fail(error, VK_ERROR_INITIALIZATION_FAILED);
   }

   return VK_SUCCESS;
}

void
gp_khr_finish(struct gp_vk_device *device)
{
   struct gp_khr_front *front = (struct gp_khr_front *)device->khr;

   pthread_mutex_lock(&front->mutex);
   gp_khr_drop_lock(front);
   gp_khr_abandon_pending(front);
   gp_khr_buffers_finish(front);
   gp_khr_pools_finish(front);
   front->offer.driver->finish(&front->base);
   pthread_mutex_unlock(&front->mutex);
   destroy_front(front);
}

PFN_vkVoidFunction
gp_khr_get_function(const char *name, PFN_vkVoidFunction next)
{
   static const struct gp_vk_hook *const lists[] = {gp_khr_pool_hooks, gp_khr_buffer_hooks,
                                                    gp_khr_query_hooks, gp_vk_pass_hooks, NULL};
   PFN_vkVoidFunction hook = gp_vk_find_hook(gp_khr_lock_functions, name);

   if (!hook && next)
      hook = gp_vk_find_hook_among(lists, name);
   return hook ? hook : next;
}
