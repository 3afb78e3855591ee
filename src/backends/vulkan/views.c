/* SPDX-License-Identifier: MIT */

/* How many views each render pass has. */

#include <stdlib.h>

#include "backends/vulkan/recorder.h"
#include "util/macros.h"

/* Destroys the pass if it fails: a query in it would otherwise overrun its slots. */
static VkResult
remember(const struct gp_vk_device *device, VkRenderPass pass, uint32_t num_views,
         const VkAllocationCallbacks *allocator)
{
   if (num_views <= 1)
      return VK_SUCCESS;

   uint32_t *count = malloc(sizeof(*count));
   if (count) {
      *count = num_views;
      if (gp_vk_table_add(&device->recorder->pass_views, GP_VK_KEY(pass), count))
         return VK_SUCCESS;
   }
   free(count);
   device->DestroyRenderPass(device->handle, pass, allocator);
   return VK_ERROR_OUT_OF_HOST_MEMORY;
}

static VKAPI_ATTR VkResult VKAPI_CALL
hook_CreateRenderPass(VkDevice handle, const VkRenderPassCreateInfo *info,
                      const VkAllocationCallbacks *allocator, VkRenderPass *out)
{
   const struct gp_vk_device *device = gp_vk_device_find(handle);
   const VkRenderPassMultiviewCreateInfo *multiview =
      gp_vk_find_struct(info->pNext, VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO);
   const VkResult result = device->CreateRenderPass(handle, info, allocator, out);
   uint32_t num_views = 1;

   for (uint32_t i = 0; multiview && i < multiview->subpassCount; i++)
      num_views = MAX2(num_views, gp_vk_count_views(multiview->pViewMasks[i]));
   return result == VK_SUCCESS ? remember(device, *out, num_views, allocator) : result;
}

static uint32_t
count_views2(const VkRenderPassCreateInfo2 *info)
{
   uint32_t num_views = 1;

   for (uint32_t i = 0; i < info->subpassCount; i++)
      num_views = MAX2(num_views, gp_vk_count_views(info->pSubpasses[i].viewMask));
   return num_views;
}

#define CREATE_PASS2(name)                                                                \
   static VKAPI_ATTR VkResult VKAPI_CALL hook_##name(                                     \
      VkDevice handle, const VkRenderPassCreateInfo2 *info,                               \
      const VkAllocationCallbacks *allocator, VkRenderPass *out)                          \
   {                                                                                      \
      const struct gp_vk_device *device = gp_vk_device_find(handle);                      \
      const VkResult result = device->name(handle, info, allocator, out);                 \
                                                                                          \
      return result == VK_SUCCESS ? remember(device, *out, count_views2(info), allocator) \
                                  : result;                                               \
   }

CREATE_PASS2(CreateRenderPass2)
CREATE_PASS2(CreateRenderPass2KHR)

static VKAPI_ATTR void VKAPI_CALL
hook_DestroyRenderPass(VkDevice handle, VkRenderPass pass, const VkAllocationCallbacks *allocator)
{
   const struct gp_vk_device *device = gp_vk_device_find(handle);

   if (pass)
      free(gp_vk_table_remove(&device->recorder->pass_views, GP_VK_KEY(pass)));
   device->DestroyRenderPass(handle, pass, allocator);
}

const struct gp_vk_hook gp_vk_view_hooks[] = {GP_VK_VIEW_FUNCTIONS(GP_VK_LIST_HOOK){0}};

uint32_t
gp_vk_recorder_count_views(struct gp_vk_recorder *recorder, VkRenderPass pass)
{
   const uint32_t *count = gp_vk_table_find(&recorder->pass_views, GP_VK_KEY(pass));

   return count ? *count : 1;
}

uint32_t
gp_vk_recorder_count_inherited_views(struct gp_vk_recorder *recorder,
                                     const VkCommandBufferBeginInfo *info)
{
   if (!(info->flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT))
      return 0;
   if (info->pInheritanceInfo->renderPass)
      return gp_vk_recorder_count_views(recorder, info->pInheritanceInfo->renderPass);

   const VkCommandBufferInheritanceRenderingInfo *rendering = gp_vk_find_struct(
      info->pInheritanceInfo->pNext, VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO);
   return gp_vk_count_views(rendering ? rendering->viewMask : 0);
}
