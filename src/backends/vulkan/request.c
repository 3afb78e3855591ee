/* SPDX-License-Identifier: MIT */

/* Questions about a physical device and its driver. */

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <xf86drm.h>

#include "backends/message.h"
#include "backends/vulkan/driver.h"

#define MAX_DRM_DEVICES 64

bool
gp_vk_request_has_extension(const struct gp_vk_request *request, const char *name)
{
   const PFN_vkEnumerateDeviceExtensionProperties enumerate =
      request->instance->EnumerateDeviceExtensionProperties;
   uint32_t count = 0;
   bool found = false;

   enumerate(request->physical_device, NULL, &count, NULL);
   VkExtensionProperties *extensions = calloc(MAX2(count, 1), sizeof(*extensions));
   if (extensions && enumerate(request->physical_device, NULL, &count, extensions) >= 0) {
      for (uint32_t i = 0; i < count && !found; i++)
         found = !strcmp(extensions[i].extensionName, name);
   }
   free(extensions);
   return found;
}

static bool
is_device(const drmDevice *candidate, const struct gp_vk_request *request)
{
   if (candidate->bustype != DRM_BUS_PCI ||
       !(candidate->available_nodes & BITFIELD_BIT(DRM_NODE_RENDER)) ||
       candidate->deviceinfo.pci->vendor_id != request->properties.vendorID ||
       candidate->deviceinfo.pci->device_id != request->properties.deviceID)
      return false;

   const drmPciBusInfo *theirs = candidate->businfo.pci;
   VkPhysicalDevicePCIBusInfoPropertiesEXT ours = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PCI_BUS_INFO_PROPERTIES_EXT};
   VkPhysicalDeviceProperties2 properties = {
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &ours};

   request->instance->GetPhysicalDeviceProperties2(request->physical_device, &properties);
   return ours.pciDomain == theirs->domain && ours.pciBus == theirs->bus &&
          ours.pciDevice == theirs->dev && ours.pciFunction == theirs->func;
}

int
gp_vk_request_find_node(const struct gp_vk_request *request, char **out)
{
   drmDevice *candidates[MAX_DRM_DEVICES];
   const int count = drmGetDevices2(0, candidates, MAX_DRM_DEVICES);
   const char *name = request->properties.deviceName, *node_path = NULL;
   int result = 0;

   for (int i = 0; i < count && !node_path; i++) {
      if (is_device(candidates[i], request))
         node_path = candidates[i]->nodes[DRM_NODE_RENDER];
   }

   if (!node_path)
      result = gp_set_error(
         -ENODEV, "\"%s\" has no render node here; virtualised drivers are not supported", name);
   else if (!(*out = strdup(node_path)))
      result = gp_set_error(-ENOMEM, "%m");
   drmFreeDevices(candidates, MAX2(count, 0));
   return result;
}

/* Mesa src/util/u_debug.c, parse_debug_string(). */
bool
gp_mesa_lists_flag(const char *list, const char *flag)
{
   if (!strncmp(list, "all", strlen("all")))
      return true;

   for (size_t length; *list; list += MAX2(length, 1)) {
      length = strcspn(list, ", ");
      if (length == strlen(flag) && !strncmp(list, flag, length))
         return true;
   }
   return false;
}
