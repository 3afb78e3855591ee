/* SPDX-License-Identifier: MIT */

/* The loader's entry point, and instances. */

#include "backends/vulkan/layer.h"

#include <stdlib.h>
#include <string.h>

#include "backends/vulkan/registry.h"
#include "util/macros.h"

#define LOADER_INTERFACE_VERSION 2

static struct gp_vk_registry instances;

static VKAPI_ATTR VkResult VKAPI_CALL
create_instance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *allocator,
                VkInstance *out)
{
   VkLayerInstanceCreateInfo *link;
   GP_VK_FIND_LINK(link, info, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
   if (!link)
      return VK_ERROR_INITIALIZATION_FAILED;

   struct gp_vk_instance *instance = calloc(1, sizeof(*instance));
   if (!instance)
      return VK_ERROR_OUT_OF_HOST_MEMORY;

   const PFN_vkGetInstanceProcAddr get = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
   link->u.pLayerInfo = link->u.pLayerInfo->pNext;

   const VkResult result =
      ((PFN_vkCreateInstance)get(NULL, "vkCreateInstance"))(info, allocator, out);
   if (result != VK_SUCCESS) {
      free(instance);
      return result;
   }

   instance->handle = *out;
   instance->GetInstanceProcAddr = get;
#define LOAD(name) instance->name = (PFN_vk##name)get(*out, "vk" #name);
   GP_VK_INSTANCE_FUNCTIONS(LOAD)
#undef LOAD

   if (!gp_vk_registry_add(&instances, *out, instance)) {
      instance->DestroyInstance(*out, allocator);
      free(instance);
      return VK_ERROR_OUT_OF_HOST_MEMORY;
   }
   return VK_SUCCESS;
}

static VKAPI_ATTR void VKAPI_CALL
destroy_instance(VkInstance handle, const VkAllocationCallbacks *allocator)
{
   struct gp_vk_instance *instance = gp_vk_registry_remove(&instances, handle);

   instance->DestroyInstance(handle, allocator);
   free(instance);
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
   static const struct {
      const char *name;
      PFN_vkVoidFunction function;
   } hooks[] = {
      {"vkCreateDevice", (PFN_vkVoidFunction)create_device},
      {"vkCreateInstance", (PFN_vkVoidFunction)create_instance},
      {"vkDestroyInstance", (PFN_vkVoidFunction)destroy_instance},
      {"vkGetDeviceProcAddr", (PFN_vkVoidFunction)gp_vk_GetDeviceProcAddr},
      {"vkGetInstanceProcAddr", (PFN_vkVoidFunction)get_instance_proc_addr},
   };

   for (size_t i = 0; i < ARRAY_SIZE(hooks); i++) {
      if (!strcmp(name, hooks[i].name))
         return hooks[i].function;
   }

   const struct gp_vk_instance *instance = handle ? gp_vk_registry_find(&instances, handle) : NULL;
   return instance ? instance->GetInstanceProcAddr(handle, name) : NULL;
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
