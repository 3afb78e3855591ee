/* SPDX-License-Identifier: MIT */

#include "backends/vulkan/passes.h"

#include <stdlib.h>

/* VK_RENDERING_CONTENTS_INLINE_BIT_KHR, which older headers lack. */
#define RENDERING_CONTENTS_INLINE_BIT 0x10

/* Keep the view mask of each subpass; they are stride_B apart. */
static VkResult
keep_masks(struct gp_vk_device *device, VkRenderPass pass, const VkAllocationCallbacks *allocator,
           uint32_t count, const uint32_t *first, size_t stride_B)
{
   /* Either every subpass has views, or none has. */
   if (!count || !*first)
      return VK_SUCCESS;

   uint32_t *masks = calloc(count + 1, sizeof(*masks));
   if (masks && gp_vk_table_add(&device->view_masks, GP_VK_KEY(pass), masks)) {
      for (uint32_t i = 0; i < count; i++)
         masks[i] = first[i * stride_B / sizeof(*first)];
      return VK_SUCCESS;
   }
   free(masks);

   /* Only the program's own queries need the exact count, and are reason to fail its call. */
   if (device->khr) {
      device->DestroyRenderPass(device->handle, pass, allocator);
      return VK_ERROR_OUT_OF_HOST_MEMORY;
   }
   device->has_lost_masks = true;
   return VK_SUCCESS;
}

static VKAPI_ATTR VkResult VKAPI_CALL
hook_CreateRenderPass(VkDevice handle, const VkRenderPassCreateInfo *info,
                      const VkAllocationCallbacks *allocator, VkRenderPass *out)
{
   struct gp_vk_device *device = gp_vk_device_find(handle);
   const VkRenderPassMultiviewCreateInfo *views =
      gp_vk_find_struct(info->pNext, VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO);

   const VkResult result = device->CreateRenderPass(handle, info, allocator, out);
   if (result != VK_SUCCESS || !views)
      return result;
   return keep_masks(device, *out, allocator, views->subpassCount, views->pViewMasks,
                     sizeof(*views->pViewMasks));
}

#define CREATE_PASS2(name)                                                                        \
   static VKAPI_ATTR VkResult VKAPI_CALL hook_##name(                                             \
      VkDevice handle, const VkRenderPassCreateInfo2 *info,                                       \
      const VkAllocationCallbacks *allocator, VkRenderPass *out)                                  \
   {                                                                                              \
      struct gp_vk_device *device = gp_vk_device_find(handle);                                    \
      const VkResult result = device->name(handle, info, allocator, out);                         \
      if (result != VK_SUCCESS)                                                                   \
         return result;                                                                           \
      return keep_masks(device, *out, allocator, info->subpassCount, &info->pSubpasses->viewMask, \
                        sizeof(*info->pSubpasses));                                               \
   }

CREATE_PASS2(CreateRenderPass2)
CREATE_PASS2(CreateRenderPass2KHR)

static VKAPI_ATTR void VKAPI_CALL
hook_DestroyRenderPass(VkDevice handle, VkRenderPass pass, const VkAllocationCallbacks *allocator)
{
   struct gp_vk_device *device = gp_vk_device_find(handle);

   free(gp_vk_table_remove(&device->view_masks, GP_VK_KEY(pass)));
   device->DestroyRenderPass(handle, pass, allocator);
}

static uint32_t
count_views(uint32_t mask)
{
   return mask ? __builtin_popcount(mask) : 1;
}

static struct gp_vk_views
find_views(struct gp_vk_device *device, VkRenderPass pass)
{
   const uint32_t *masks = gp_vk_table_find(&device->view_masks, GP_VK_KEY(pass));
   const uint32_t fallback = device->has_lost_masks ? UINT32_MAX : 0;

   return (struct gp_vk_views){count_views(masks ? *masks : fallback), masks};
}

/* No misuse gets past the 0 that ends the masks. */
static void
advance(struct gp_vk_views *views, uint32_t num_subpasses)
{
   for (; num_subpasses && views->masks && *views->masks; num_subpasses--)
      views->count = count_views(*++views->masks);
}

void
gp_vk_views_take_step(struct gp_vk_views *views, const struct gp_vk_pass_step *step)
{
   if (step->kind == GP_VK_PASS_NEXT)
      advance(views, 1);
   else
      *views = step->views;
}

struct gp_vk_views
gp_vk_views_inherit(struct gp_vk_device *device, const VkCommandBufferBeginInfo *info)
{
   const VkCommandBufferInheritanceInfo *inheritance = info->pInheritanceInfo;
   if (!(info->flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT))
      return (struct gp_vk_views){0};

   if (inheritance->renderPass) {
      struct gp_vk_views views = find_views(device, inheritance->renderPass);
      advance(&views, inheritance->subpass);
      return views;
   }

   const VkCommandBufferInheritanceRenderingInfo *rendering = gp_vk_find_struct(
      inheritance->pNext, VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO);
   return (struct gp_vk_views){count_views(rendering ? rendering->viewMask : 0)};
}

/* Each of these three comes before its command goes down. */

static struct gp_vk_pass_step
begin_pass(struct gp_vk_device *device, VkCommandBuffer handle, VkRenderPass pass,
           VkSubpassContents contents)
{
   if (device->pass_follower->before_pass)
      device->pass_follower->before_pass(handle);
   return (struct gp_vk_pass_step){
      .kind = GP_VK_PASS_BEGIN,
      .is_closed = contents == VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS,
      .views = find_views(device, pass),
   };
}

static struct gp_vk_pass_step
begin_rendering(const struct gp_vk_device *device, VkCommandBuffer handle,
                const VkRenderingInfo *info)
{
   if (device->pass_follower->before_pass && !(info->flags & VK_RENDERING_RESUMING_BIT))
      device->pass_follower->before_pass(handle);
   return (struct gp_vk_pass_step){
      .kind = GP_VK_PASS_BEGIN,
      .is_closed = (info->flags & VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT) &&
                   !(info->flags & RENDERING_CONTENTS_INLINE_BIT),
      .views.count = count_views(info->viewMask),
      .suspends = info->flags & VK_RENDERING_SUSPENDING_BIT,
   };
}

static struct gp_vk_pass_step
next_subpass(VkSubpassContents contents)
{
   return (struct gp_vk_pass_step){
      .kind = GP_VK_PASS_NEXT,
      .is_closed = contents == VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS,
   };
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the lists bring their own. */
#define HOOK(name, parameters, arguments, description)         \
   static VKAPI_ATTR void VKAPI_CALL hook_##name parameters    \
   {                                                           \
      struct gp_vk_device *device = gp_vk_device_find(handle); \
      const struct gp_vk_pass_step step = description;         \
                                                               \
      device->name arguments;                                  \
      device->pass_follower->take_step(handle, &step);         \
   }
/* NOLINTEND(bugprone-macro-parentheses) */

#define BEGIN_PASS(name, type, contents)                                                 \
   HOOK(name, (VkCommandBuffer handle, const VkRenderPassBeginInfo *info, type subpass), \
        (handle, info, subpass), begin_pass(device, handle, info->renderPass, contents))
#define BEGIN_RENDERING(name)                                                        \
   HOOK(name, (VkCommandBuffer handle, const VkRenderingInfo *info), (handle, info), \
        begin_rendering(device, handle, info))
#define NEXT_SUBPASS2(name)                                                                     \
   HOOK(name,                                                                                   \
        (VkCommandBuffer handle, const VkSubpassBeginInfo *begin, const VkSubpassEndInfo *end), \
        (handle, begin, end), next_subpass(begin->contents))
#define END(name) HOOK(name, (VkCommandBuffer handle), (handle), {GP_VK_PASS_END})
#define END2(name) \
   HOOK(name, (VkCommandBuffer handle, const void *info), (handle, info), {GP_VK_PASS_END})

BEGIN_PASS(CmdBeginRenderPass, VkSubpassContents, subpass)
BEGIN_PASS(CmdBeginRenderPass2, const VkSubpassBeginInfo *, subpass->contents)
BEGIN_PASS(CmdBeginRenderPass2KHR, const VkSubpassBeginInfo *, subpass->contents)
BEGIN_RENDERING(CmdBeginRendering)
BEGIN_RENDERING(CmdBeginRenderingKHR)
HOOK(CmdNextSubpass, (VkCommandBuffer handle, VkSubpassContents contents), (handle, contents),
     next_subpass(contents))
NEXT_SUBPASS2(CmdNextSubpass2)
NEXT_SUBPASS2(CmdNextSubpass2KHR)
END(CmdEndRenderPass)
END2(CmdEndRenderPass2)
END2(CmdEndRenderPass2KHR)
END(CmdEndRendering)
END(CmdEndRenderingKHR)
END2(CmdEndRendering2EXT)
END2(CmdEndRendering2KHR)

const struct gp_vk_hook gp_vk_pass_hooks[] = {GP_VK_PASS_FUNCTIONS(GP_VK_LIST_HOOK){0}};
