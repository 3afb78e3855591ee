/* SPDX-License-Identifier: MIT */

/* A Vulkan layer for one device, which stands in for a driver whose buffer markers differ. With
 * ODD_MARKERS=stage they are all written at the end of the pipe. With ODD_MARKERS=value, all but
 * those of the first command buffer get another value. It also has vkCmdEndRendering2, which the
 * installed drivers lack.
 */

#include <stdlib.h>
#include <string.h>

#include "backends/vulkan/layer.h"
#include "util/macros.h"

static PFN_vkGetInstanceProcAddr next_instance_function;
static PFN_vkGetDeviceProcAddr next_device_function;
static PFN_vkCmdWriteBufferMarkerAMD next_write;
static PFN_vkCmdEndRendering next_end_rendering;
static VkInstance instance;

static VKAPI_ATTR void VKAPI_CALL
write_marker(VkCommandBuffer commands, VkPipelineStageFlagBits stage, VkBuffer buffer,
             VkDeviceSize offset, uint32_t value)
{
   static VkCommandBuffer first;
   const char *mode = getenv("ODD_MARKERS");

   if (!first)
      first = commands;
   if (mode && !strcmp(mode, "stage"))
      stage = VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT;
   else if (mode && !strcmp(mode, "value") && commands != first)
      value = UINT32_MAX;
   next_write(commands, stage, buffer, offset, value);
}

static VKAPI_ATTR void VKAPI_CALL
end_rendering2(VkCommandBuffer commands, const void *info)
{
   next_end_rendering(commands);
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL
get_device_function(VkDevice device, const char *name)
{
   const PFN_vkVoidFunction next = next_device_function(device, name);

   if (!strcmp(name, "vkGetDeviceProcAddr"))
      return (PFN_vkVoidFunction)get_device_function;
   if (strstr(name, "vkCmdEndRendering2")) {
      next_end_rendering = (PFN_vkCmdEndRendering)next_device_function(device, "vkCmdEndRendering");
      return (PFN_vkVoidFunction)end_rendering2;
   }
   if (strcmp(name, "vkCmdWriteBufferMarkerAMD") != 0)
      return next;
   next_write = (PFN_vkCmdWriteBufferMarkerAMD)next;
   return (PFN_vkVoidFunction)write_marker;
}

static VKAPI_ATTR VkResult VKAPI_CALL
create_device(VkPhysicalDevice gpu, const VkDeviceCreateInfo *info,
              const VkAllocationCallbacks *allocator, VkDevice *out)
{
   VkLayerDeviceCreateInfo *link;
   GP_VK_FIND_LINK(link, info, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO, VK_LAYER_LINK_INFO);
   if (!link)
      return VK_ERROR_INITIALIZATION_FAILED;

   next_device_function = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
   link->u.pLayerInfo = link->u.pLayerInfo->pNext;
   return ((PFN_vkCreateDevice)next_instance_function(instance, "vkCreateDevice"))(gpu, info,
                                                                                   allocator, out);
}

static VKAPI_ATTR VkResult VKAPI_CALL
create_instance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *allocator,
                VkInstance *out)
{
   VkLayerInstanceCreateInfo *link;
   GP_VK_FIND_LINK(link, info, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO, VK_LAYER_LINK_INFO);
   if (!link)
      return VK_ERROR_INITIALIZATION_FAILED;

   next_instance_function = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
   link->u.pLayerInfo = link->u.pLayerInfo->pNext;

   const VkResult result = ((PFN_vkCreateInstance)next_instance_function(NULL, "vkCreateInstance"))(
      info, allocator, out);
   instance = *out;
   return result;
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL
get_instance_function(VkInstance handle, const char *name)
{
   if (!strcmp(name, "vkCreateInstance"))
      return (PFN_vkVoidFunction)create_instance;
   if (!strcmp(name, "vkCreateDevice"))
      return (PFN_vkVoidFunction)create_device;
   if (!strcmp(name, "vkGetInstanceProcAddr"))
      return (PFN_vkVoidFunction)get_instance_function;
   return next_instance_function(handle, name);
}

PUBLIC VKAPI_ATTR VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
   pVersionStruct->pfnGetInstanceProcAddr = get_instance_function;
   pVersionStruct->pfnGetDeviceProcAddr = get_device_function;
   return VK_SUCCESS;
}
