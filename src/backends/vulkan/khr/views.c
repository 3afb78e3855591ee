/* SPDX-License-Identifier: MIT */

/* Render passes. Under multiview a query takes an index for each view of its subpass. */

#include <stdlib.h>

#include "backends/vulkan/khr/buffers.h"

/* Keep the view mask of each subpass; they are stride_B apart. Destroys the pass if it fails. */
static VkResult
keep_masks(VkDevice handle, VkRenderPass pass, const VkAllocationCallbacks *allocator,
           uint32_t count, const uint32_t *first, size_t stride_B)
{
   struct gp_khr_front *front = gp_khr_front_find(handle);

   /* Either every subpass has views, or none has. */
   if (!count || !*first)
      return VK_SUCCESS;

   uint32_t *masks = calloc(count + 1, sizeof(*masks));
   if (!masks || !gp_vk_table_add(&front->render_passes, GP_VK_KEY(pass), masks)) {
      free(masks);
      front->next.DestroyRenderPass(handle, pass, allocator);
      return VK_ERROR_OUT_OF_HOST_MEMORY;
   }
   for (uint32_t i = 0; i < count; i++)
      masks[i] = first[i * stride_B / sizeof(*first)];
   return VK_SUCCESS;
}

static VKAPI_ATTR VkResult VKAPI_CALL
hook_CreateRenderPass(VkDevice handle, const VkRenderPassCreateInfo *info,
                      const VkAllocationCallbacks *allocator, VkRenderPass *out)
{
   const VkRenderPassMultiviewCreateInfo *views =
      gp_vk_find_struct(info->pNext, VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO);
   const VkResult result =
      gp_khr_front_find(handle)->next.CreateRenderPass(handle, info, allocator, out);

   if (result != VK_SUCCESS || !views)
      return result;
   return keep_masks(handle, *out, allocator, views->subpassCount, views->pViewMasks,
                     sizeof(*views->pViewMasks));
}

#define HOOK_CREATE2(name)                                                                        \
   static VKAPI_ATTR VkResult VKAPI_CALL hook_##name(                                             \
      VkDevice handle, const VkRenderPassCreateInfo2 *info,                                       \
      const VkAllocationCallbacks *allocator, VkRenderPass *out)                                  \
   {                                                                                              \
      const VkResult result = gp_khr_front_find(handle)->next.name(handle, info, allocator, out); \
      if (result != VK_SUCCESS)                                                                   \
         return result;                                                                           \
      return keep_masks(handle, *out, allocator, info->subpassCount, &info->pSubpasses->viewMask, \
                        sizeof(*info->pSubpasses));                                               \
   }

HOOK_CREATE2(CreateRenderPass2)
HOOK_CREATE2(CreateRenderPass2KHR)

static VKAPI_ATTR void VKAPI_CALL
hook_DestroyRenderPass(VkDevice handle, VkRenderPass pass, const VkAllocationCallbacks *allocator)
{
   struct gp_khr_front *front = gp_khr_front_find(handle);

   free(gp_vk_table_remove(&front->render_passes, GP_VK_KEY(pass)));
   front->next.DestroyRenderPass(handle, pass, allocator);
}

static void
enter(struct gp_khr_buffer *buffer, VkRenderPass pass, uint32_t rendering_view_mask)
{
   buffer->place = (struct gp_khr_place){
      .is_in_render_pass = true,
      .view_masks = gp_vk_table_find(&buffer->front->render_passes, GP_VK_KEY(pass)),
      .rendering_view_mask = rendering_view_mask,
   };
}

/* The masks end with a 0, which no misuse gets past. */
static void
advance(struct gp_khr_buffer *buffer, uint32_t num_subpasses)
{
   for (; num_subpasses && buffer->place.view_masks && *buffer->place.view_masks; num_subpasses--)
      buffer->place.view_masks++;
}

static void
leave(struct gp_khr_buffer *buffer)
{
   buffer->place = (struct gp_khr_place){0};
}

void
gp_khr_buffer_inherit_place(struct gp_khr_buffer *buffer,
                            const VkCommandBufferInheritanceInfo *info)
{
   const VkCommandBufferInheritanceRenderingInfo *rendering =
      gp_vk_find_struct(info->pNext, VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO);

   enter(buffer, info->renderPass, rendering && !info->renderPass ? rendering->viewMask : 0);
   advance(buffer, info->subpass);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the lists bring their own. */
#define HOOK(name, parameters, arguments, step)                  \
   static VKAPI_ATTR void VKAPI_CALL hook_##name parameters      \
   {                                                             \
      struct gp_khr_buffer *buffer = gp_khr_buffer_find(handle); \
      buffer->front->next.name arguments;                        \
      step;                                                      \
   }
/* NOLINTEND(bugprone-macro-parentheses) */

#define HOOK_BEGIN(name, type)                                                           \
   HOOK(name, (VkCommandBuffer handle, const VkRenderPassBeginInfo *info, type subpass), \
        (handle, info, subpass), enter(buffer, info->renderPass, 0))
#define HOOK_RENDERING(name)                                                         \
   HOOK(name, (VkCommandBuffer handle, const VkRenderingInfo *info), (handle, info), \
        enter(buffer, VK_NULL_HANDLE, info->viewMask))
#define HOOK_NEXT2(name)                                                                        \
   HOOK(name,                                                                                   \
        (VkCommandBuffer handle, const VkSubpassBeginInfo *begin, const VkSubpassEndInfo *end), \
        (handle, begin, end), advance(buffer, 1))
#define HOOK_END(name) HOOK(name, (VkCommandBuffer handle), (handle), leave(buffer))
#define HOOK_END2(name) \
   HOOK(name, (VkCommandBuffer handle, const VkSubpassEndInfo *end), (handle, end), leave(buffer))

HOOK_BEGIN(CmdBeginRenderPass, VkSubpassContents)
HOOK_BEGIN(CmdBeginRenderPass2, const VkSubpassBeginInfo *)
HOOK_BEGIN(CmdBeginRenderPass2KHR, const VkSubpassBeginInfo *)
HOOK_RENDERING(CmdBeginRendering)
HOOK_RENDERING(CmdBeginRenderingKHR)
HOOK(CmdNextSubpass, (VkCommandBuffer handle, VkSubpassContents contents), (handle, contents),
     advance(buffer, 1))
HOOK_NEXT2(CmdNextSubpass2)
HOOK_NEXT2(CmdNextSubpass2KHR)
HOOK_END(CmdEndRenderPass)
HOOK_END2(CmdEndRenderPass2)
HOOK_END2(CmdEndRenderPass2KHR)
HOOK_END(CmdEndRendering)
HOOK_END(CmdEndRenderingKHR)

const struct gp_vk_hook gp_khr_view_hooks[] = {GP_VK_VIEW_FUNCTIONS(GP_VK_LIST_HOOK)
                                                  GP_VK_PASS_FUNCTIONS(GP_VK_LIST_HOOK){0}};
