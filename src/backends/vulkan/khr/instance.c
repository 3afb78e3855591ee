/* SPDX-License-Identifier: MIT */

/* What a physical device says of the extension. */

#include <stdlib.h>
#include <string.h>

#include "backends/vulkan/khr/counters.h"
#include "backends/vulkan/khr/khr.h"
#include "backends/vulkan/khr/notice.h"
#include "backends/vulkan/reserve.h"

/* The two-call idiom: *count becomes the number to write, or without an array the total. */
static VkResult
limit_count(uint32_t *count, uint32_t total, bool has_array)
{
   *count = has_array ? MIN2(*count, total) : total;
   return *count < total ? VK_INCOMPLETE : VK_SUCCESS;
}

static VKAPI_ATTR VkResult VKAPI_CALL
enumerate_extensions(VkPhysicalDevice handle, const char *layer, uint32_t *count,
                     VkExtensionProperties *out)
{
   static const VkExtensionProperties ours = {VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME,
                                              VK_KHR_PERFORMANCE_QUERY_SPEC_VERSION};
   const PFN_vkEnumerateDeviceExtensionProperties next =
      gp_vk_instance_find(handle)->EnumerateDeviceExtensionProperties;
   if ((layer && *layer) || !gp_khr_get_offer(handle).board)
      return next(handle, layer, count, out);

   uint32_t total = 0, place = 0;
   VkResult result = next(handle, NULL, &total, NULL);
   if (result < 0)
      return result;

   VkExtensionProperties *all = gp_vk_reserve_alloc((total + 1) * sizeof(*all));
   result = all ? next(handle, NULL, &total, all) : VK_ERROR_OUT_OF_HOST_MEMORY;
   if (result >= 0) {
      while (place < total && strcmp(all[place].extensionName, ours.extensionName) != 0)
         place++;
      all[place] = ours;

      result = limit_count(count, MAX2(total, place + 1), out);
      if (out)
         memcpy(out, all, *count * sizeof(*all));
   }
   gp_vk_reserve_free(all);
   return result;
}

/* A structure that is out of its chain while the next layer fills in the others. */
struct hidden {
   struct gp_khr_offer offer;
   VkBaseOutStructure *previous;
   VkBaseOutStructure *structure;
};

static struct hidden
hide(VkPhysicalDevice handle, void *head, VkStructureType type)
{
   struct hidden hidden = {.previous = head};

   while (hidden.previous->pNext && hidden.previous->pNext->sType != type)
      hidden.previous = hidden.previous->pNext;
   if (hidden.previous->pNext)
      hidden.offer = gp_khr_get_offer(handle);
   if (hidden.offer.board) {
      hidden.structure = hidden.previous->pNext;
      hidden.previous->pNext = hidden.structure->pNext;
   }
   return hidden;
}

/* Returns the structure, or NULL if there is none for us to fill in. */
static void *
restore(const struct hidden *hidden)
{
   if (hidden->structure)
      hidden->previous->pNext = hidden->structure;
   return hidden->structure;
}

static void
get_features(PFN_vkGetPhysicalDeviceFeatures2 next, VkPhysicalDevice handle,
             VkPhysicalDeviceFeatures2 *out)
{
   const struct hidden hidden =
      hide(handle, out, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR);
   next(handle, out);

   VkPhysicalDevicePerformanceQueryFeaturesKHR *features = restore(&hidden);
   if (features) {
      features->performanceCounterQueryPools = VK_TRUE;
      features->performanceCounterMultipleQueryPools = hidden.offer.driver->mixes_plans;
   }
}

static void
get_properties(PFN_vkGetPhysicalDeviceProperties2 next, VkPhysicalDevice handle,
               VkPhysicalDeviceProperties2 *out)
{
   const struct hidden hidden =
      hide(handle, out, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_PROPERTIES_KHR);
   next(handle, out);

   /* Values are computed on the host. */
   VkPhysicalDevicePerformanceQueryPropertiesKHR *properties = restore(&hidden);
   if (properties)
      properties->allowCommandBufferQueryCopies = VK_FALSE;
}

#define GET_NEXT(handle, name) (gp_vk_instance_find(handle)->khr_next.name)

#define HOOK_GETTER(name, type, function)                                           \
   static VKAPI_ATTR void VKAPI_CALL hook_##name(VkPhysicalDevice handle, type out) \
   {                                                                                \
      function(GET_NEXT(handle, name), handle, out);                                \
   }

HOOK_GETTER(GetPhysicalDeviceFeatures2, VkPhysicalDeviceFeatures2 *, get_features)
HOOK_GETTER(GetPhysicalDeviceFeatures2KHR, VkPhysicalDeviceFeatures2 *, get_features)
HOOK_GETTER(GetPhysicalDeviceProperties2, VkPhysicalDeviceProperties2 *, get_properties)
HOOK_GETTER(GetPhysicalDeviceProperties2KHR, VkPhysicalDeviceProperties2 *, get_properties)

static VKAPI_ATTR VkResult VKAPI_CALL
enumerate_counters(VkPhysicalDevice handle, uint32_t family, uint32_t *count,
                   VkPerformanceCounterKHR *counters,
                   VkPerformanceCounterDescriptionKHR *descriptions)
{
   const struct gp_khr_offer offer = gp_khr_get_offer(handle);
   if (!offer.board) {
      return GET_NEXT(handle, EnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR)(
         handle, family, count, counters, descriptions);
   }

   const int error = gp_khr_board_load(offer.board);
   if (error)
      return gp_khr_fail(error, VK_ERROR_INITIALIZATION_FAILED);

   const bool has_array = counters || descriptions;
   const VkResult result =
      limit_count(count, gp_khr_offer_count_counters(&offer, family), has_array);

   for (uint32_t i = 0; has_array && i < *count; i++) {
      gp_khr_describe_counter(offer.board, i, counters ? &counters[i] : NULL,
                              descriptions ? &descriptions[i] : NULL);
   }
   return result;
}

static VKAPI_ATTR void VKAPI_CALL
get_passes(VkPhysicalDevice handle, const VkQueryPoolPerformanceCreateInfoKHR *info, uint32_t *out)
{
   const struct gp_khr_offer offer = gp_khr_get_offer(handle);
   struct gpuprof_plan *plan;

   if (!offer.board) {
      GET_NEXT(handle, GetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR)(handle, info, out);
   } else if (gp_khr_create_plan(&offer, info, NULL, &plan) == VK_SUCCESS) {
      *out = gpuprof_plan_get_info(plan)->num_passes;
      gpuprof_plan_destroy(plan);
   } else {
      gp_khr_tell("the passes could not be counted, so the program is told that there are none");
      *out = 0;
   }
}

const struct gp_vk_hook gp_khr_instance_hooks[] = {
   {"vkEnumerateDeviceExtensionProperties", (PFN_vkVoidFunction)enumerate_extensions},
   GP_KHR_GETTERS(GP_VK_LIST_HOOK){0},
};

const struct gp_vk_hook gp_khr_instance_functions[] = {
   {"vkEnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR",
    (PFN_vkVoidFunction)enumerate_counters},
   {"vkGetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR", (PFN_vkVoidFunction)get_passes},
   {0},
};
