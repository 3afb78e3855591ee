/* SPDX-License-Identifier: MIT */

/* The layer's own command buffers. */

#include "backends/vulkan/submit.h"

VkCommandBuffer
gp_vk_begin_own_commands(const struct gp_vk_queue *queue, VkCommandPool *pool,
                         VkCommandBufferUsageFlags usage)
{
   const struct gp_vk_device *device = queue->device;
   const VkCommandPoolCreateInfo pool_info = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                              .queueFamilyIndex = queue->family};
   VkCommandBufferAllocateInfo one = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                      .commandPool = *pool,
                                      .commandBufferCount = 1};
   const VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                           .flags = usage};
   VkCommandBuffer commands;

   if (!*pool &&
       device->CreateCommandPool(device->handle, &pool_info, NULL, &one.commandPool) != VK_SUCCESS)
      return NULL;
   *pool = one.commandPool;

   if (device->AllocateCommandBuffers(device->handle, &one, &commands) != VK_SUCCESS)
      return NULL;
   device->SetLoaderData(device->handle, commands);
   return device->BeginCommandBuffer(commands, &begin) == VK_SUCCESS ? commands : NULL;
}

VkResult
gp_vk_submit_own_commands(const struct gp_vk_queue *queue, const VkCommandBuffer *buffers,
                          uint32_t count, VkFence fence)
{
   const VkSubmitInfo batch = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                               .commandBufferCount = count,
                               .pCommandBuffers = buffers};

   return queue->device->QueueSubmit(queue->handle, 1, &batch, fence);
}
