/* SPDX-License-Identifier: MIT */

/* The loader's entry point, and instances. */

#include "backends/vulkan/layer.h"
#include "backends/vulkan/khr/khr.h"

#include <stdlib.h>
#include <string.h>

#include "backends/vulkan/label_trigger.h"
#include "backends/vulkan/recorder.h"
#include "backends/vulkan/reserve.h"
#include "util/macros.h"

#define LOADER_INTERFACE_VERSION 2

static struct gp_vk_registry instances;

struct gp_vk_instance *
gp_vk_instance_find(const void *handle)
{
   return gp_vk_registry_find(&instances, handle);
}

bool
gp_vk_has_name(const char *const *names, uint32_t count, const char *name)
{
   for (uint32_t i = 0; i < count; i++) {
      if (!strcmp(names[i], name))
         return true;
   }
   return false;
}

const char **
gp_vk_join_names(const char *const *names, uint32_t *count, const char *const *more,
                 uint32_t num_more)
{
   const char **all = gp_vk_reserve_alloc((*count + num_more) * sizeof(*all));
   if (!all)
      return NULL;

   for (uint32_t i = 0; i < *count; i++)
      all[i] = names[i];
   for (uint32_t i = 0; i < num_more; i++) {
      if (!gp_vk_has_name(all, *count, more[i]))
         all[(*count)++] = more[i];
   }
   return all;
}

PFN_vkVoidFunction
gp_vk_find_hook(const struct gp_vk_hook *hooks, const char *name)
{
   while (hooks->name && strcmp(hooks->name, name) != 0)
      hooks++;
   return hooks->function;
}

PFN_vkVoidFunction
gp_vk_find_hook_among(const struct gp_vk_hook *const *lists, const char *name)
{
   PFN_vkVoidFunction hook = NULL;

   for (; *lists && !hook; lists++)
      hook = gp_vk_find_hook(*lists, name);
   return hook;
}

static bool
is_version_1_0(const VkInstanceCreateInfo *info)
{
   return !info->pApplicationInfo || info->pApplicationInfo->apiVersion < VK_API_VERSION_1_1;
}

/* A GPU's PCI address and VK_KHR_performance_query both need this extension, or Vulkan 1.1. The
 * loader leaves it out for a driver that lacks it.
 */
static VkResult
create_below(PFN_vkCreateInstance create, const VkInstanceCreateInfo *theirs,
             const VkAllocationCallbacks *allocator, VkInstance *out)
{
   static const char *const extension = VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME;
   if (!is_version_1_0(theirs))
      return create(theirs, allocator, out);

   VkInstanceCreateInfo info = *theirs;
   const char **names =
      gp_vk_join_names(info.ppEnabledExtensionNames, &info.enabledExtensionCount, &extension, 1);
   info.ppEnabledExtensionNames = names;

   const VkResult result = names ? create(&info, allocator, out) : VK_ERROR_OUT_OF_HOST_MEMORY;
   gp_vk_reserve_free(names);
   return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL
create_instance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *allocator,
                VkInstance *out)
{
   VkLayerInstanceCreateInfo *link;
   GP_VK_FIND_LINK(link, info, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO, VK_LAYER_LINK_INFO);
   if (!link)
      return VK_ERROR_INITIALIZATION_FAILED;

   struct gp_vk_instance *instance = gp_vk_reserve_alloc(sizeof(*instance));

   /* Its entry comes first: the loader crashes if a layer destroys the instance that it creates. */
   if (!instance || !gp_vk_registry_add(&instances, &instance, instance)) {
      gp_vk_reserve_free(instance);
      return VK_ERROR_OUT_OF_HOST_MEMORY;
   }

   const PFN_vkGetInstanceProcAddr get = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
   link->u.pLayerInfo = link->u.pLayerInfo->pNext;

   const VkResult result =
      create_below((PFN_vkCreateInstance)get(NULL, "vkCreateInstance"), info, allocator, out);
   if (result != VK_SUCCESS) {
      gp_vk_reserve_free(gp_vk_registry_remove(&instances, &instance));
      return result;
   }

   instance->handle = *out;
   instance->GetInstanceProcAddr = get;
#define LOAD(name) instance->name = (PFN_vk##name)get(*out, "vk" #name);
   GP_VK_INSTANCE_FUNCTIONS(LOAD)
#undef LOAD
#define LOAD(name) instance->khr_next.name = (PFN_vk##name)get(*out, "vk" #name);
   GP_KHR_INSTANCE_FUNCTIONS(LOAD)
#undef LOAD
   instance->GetPhysicalDeviceProperties2 = is_version_1_0(info)
                                               ? instance->khr_next.GetPhysicalDeviceProperties2KHR
                                               : instance->khr_next.GetPhysicalDeviceProperties2;

   gp_vk_registry_move(&instances, &instance, *out);
   return VK_SUCCESS;
}

static VKAPI_ATTR void VKAPI_CALL
destroy_instance(VkInstance handle, const VkAllocationCallbacks *allocator)
{
   struct gp_vk_instance *instance = gp_vk_registry_remove(&instances, handle);

   instance->DestroyInstance(handle, allocator);
   gp_array_finish(&instance->khr_offers);
   gp_vk_reserve_free(instance);
}

static VKAPI_ATTR VkResult VKAPI_CALL
create_device(VkPhysicalDevice physical_device, const VkDeviceCreateInfo *info,
              const VkAllocationCallbacks *allocator, VkDevice *out)
{
   return gp_vk_device_create(gp_vk_registry_find(&instances, physical_device), physical_device,
                              info, allocator, out);
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL
get_instance_proc_addr(VkInstance handle, const char *name)
{
   static const struct gp_vk_hook hooks[] = {
      {"vkCreateDevice", (PFN_vkVoidFunction)create_device},
      {"vkCreateInstance", (PFN_vkVoidFunction)create_instance},
      {"vkDestroyInstance", (PFN_vkVoidFunction)destroy_instance},
      {"vkGetDeviceProcAddr", (PFN_vkVoidFunction)gp_vk_GetDeviceProcAddr},
      {"vkGetInstanceProcAddr", (PFN_vkVoidFunction)get_instance_proc_addr},
      {0},
   };

   PFN_vkVoidFunction hook = gp_vk_find_hook(hooks, name);
   if (!hook)
      hook = gp_vk_find_hook(gp_khr_instance_functions, name);
   if (hook)
      return hook;

   const struct gp_vk_instance *instance = handle ? gp_vk_registry_find(&instances, handle) : NULL;
   const PFN_vkVoidFunction next = instance ? instance->GetInstanceProcAddr(handle, name) : NULL;

   hook = gp_vk_find_hook(gp_khr_instance_hooks, name);
   if (!hook)
      hook = gp_vk_find_debug_utils_hook(name);
   return gp_vk_label_trigger_wrap(NULL, name, next && hook ? hook : next);
}

PUBLIC VKAPI_ATTR VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
   if (pVersionStruct->loaderLayerInterfaceVersion < LOADER_INTERFACE_VERSION)
      return VK_ERROR_INITIALIZATION_FAILED;

   pVersionStruct->loaderLayerInterfaceVersion = LOADER_INTERFACE_VERSION;
   pVersionStruct->pfnGetInstanceProcAddr = get_instance_proc_addr;
   pVersionStruct->pfnGetDeviceProcAddr = gp_vk_GetDeviceProcAddr;
   pVersionStruct->pfnGetPhysicalDeviceProcAddr = NULL;
   return VK_SUCCESS;
}
