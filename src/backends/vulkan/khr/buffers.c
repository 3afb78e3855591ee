/* SPDX-License-Identifier: MIT */

#include "backends/vulkan/khr/buffers.h"

#include <stdlib.h>

#include "backends/vulkan/khr/notice.h"

struct command_pool {
   uint32_t family;
   struct gp_khr_buffer *first;
};

bool
gp_khr_buffer_check(struct gp_khr_buffer *buffer, VkResult result)
{
   if (buffer->result == VK_SUCCESS)
      buffer->result = result;
   return result == VK_SUCCESS;
}

void
gp_khr_buffer_add(struct gp_khr_buffer *buffer, const struct gp_khr_event *event)
{
   if (gp_array_append(&buffer->events, event, sizeof(*event))) {
      gp_khr_buffer_check(buffer, VK_ERROR_OUT_OF_HOST_MEMORY);
      return;
   }
   event->choice->references++;
   if (event->recording)
      event->recording->references++;
}

/* From here to the hooks, the device's mutex is held. */

static void
clear(struct gp_khr_buffer *buffer)
{
   gp_array_foreach(&buffer->events, struct gp_khr_event, event) {
      gp_khr_recording_put(buffer->front, event->recording);
      gp_khr_choice_put(event->choice);
   }
   gp_array_finish(&buffer->events);
   gp_khr_recording_put(buffer->front, buffer->active);
   buffer->active = NULL;
   buffer->last_choice = NULL;
   buffer->views = (struct gp_vk_views){0};
   buffer->result = VK_SUCCESS;
}

static void
forget_buffer(struct gp_khr_buffer *buffer)
{
   if (!buffer)
      return;

   *buffer->link = buffer->next;
   if (buffer->next)
      buffer->next->link = buffer->link;
   gp_vk_table_remove(&buffer->front->command_buffers, (uintptr_t)buffer->handle);
   clear(buffer);
   free(buffer);
}

static void
forget_pool(void *data)
{
   struct command_pool *pool = data;

   for (struct gp_khr_buffer *buffer = pool ? pool->first : NULL, *next; buffer; buffer = next) {
      next = buffer->next;
      forget_buffer(buffer);
   }
   free(pool);
}

void
gp_khr_buffers_finish(struct gp_khr_front *front)
{
   gp_vk_table_finish(&front->command_pools, forget_pool);
   gp_vk_table_finish(&front->command_buffers, free);
}

static VKAPI_ATTR void VKAPI_CALL
destroy_command_pool(VkDevice handle, VkCommandPool pool, const VkAllocationCallbacks *allocator)
{
   struct gp_khr_front *front = gp_khr_front_find(handle);

   pthread_mutex_lock(&front->mutex);
   forget_pool(gp_vk_table_remove(&front->command_pools, GP_VK_KEY(pool)));
   pthread_mutex_unlock(&front->mutex);
   front->next->DestroyCommandPool(handle, pool, allocator);
}

static VKAPI_ATTR VkResult VKAPI_CALL
create_command_pool(VkDevice handle, const VkCommandPoolCreateInfo *info,
                    const VkAllocationCallbacks *allocator, VkCommandPool *out)
{
   struct gp_khr_front *front = gp_khr_front_find(handle);
   const VkResult result = front->next->CreateCommandPool(handle, info, allocator, out);
   if (result != VK_SUCCESS)
      return result;

   struct command_pool *pool = calloc(1, sizeof(*pool));
   if (pool && gp_vk_table_add(&front->command_pools, GP_VK_KEY(*out), pool)) {
      pool->family = info->queueFamilyIndex;
      return VK_SUCCESS;
   }
   free(pool);
   front->next->DestroyCommandPool(handle, *out, allocator);
   *out = VK_NULL_HANDLE;
   return VK_ERROR_OUT_OF_HOST_MEMORY;
}

static VKAPI_ATTR void VKAPI_CALL
free_command_buffers(VkDevice handle, VkCommandPool pool, uint32_t count,
                     const VkCommandBuffer *buffers)
{
   struct gp_khr_front *front = gp_khr_front_find(handle);

   pthread_mutex_lock(&front->mutex);
   for (uint32_t i = 0; i < count; i++)
      forget_buffer(gp_vk_table_find(&front->command_buffers, (uintptr_t)buffers[i]));
   pthread_mutex_unlock(&front->mutex);
   front->next->FreeCommandBuffers(handle, pool, count, buffers);
}

static bool
follow_buffer(struct gp_khr_front *front, const VkCommandBufferAllocateInfo *info,
              VkCommandBuffer handle)
{
   struct command_pool *pool =
      gp_vk_table_find(&front->command_pools, GP_VK_KEY(info->commandPool));
   struct gp_khr_buffer *buffer = malloc(sizeof(*buffer));

   if (!buffer || !gp_vk_table_add(&front->command_buffers, (uintptr_t)handle, buffer)) {
      free(buffer);
      return false;
   }

   *buffer = (struct gp_khr_buffer){
      .front = front,
      .handle = handle,
      .family = pool->family,
      .is_secondary = info->level == VK_COMMAND_BUFFER_LEVEL_SECONDARY,
      .link = &pool->first,
      .next = pool->first,
   };
   if (buffer->next)
      buffer->next->link = &buffer->next;
   pool->first = buffer;
   return true;
}

static VKAPI_ATTR VkResult VKAPI_CALL
allocate_command_buffers(VkDevice handle, const VkCommandBufferAllocateInfo *info,
                         VkCommandBuffer *out)
{
   struct gp_khr_front *front = gp_khr_front_find(handle);
   const VkResult result = front->next->AllocateCommandBuffers(handle, info, out);
   const uint32_t count = info->commandBufferCount;

   for (uint32_t i = 0; result == VK_SUCCESS && i < count; i++) {
      if (follow_buffer(front, info, out[i]))
         continue;

      free_command_buffers(handle, info->commandPool, count, out);
      for (uint32_t j = 0; j < count; j++)
         out[j] = NULL;
      return VK_ERROR_OUT_OF_HOST_MEMORY;
   }
   return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL
begin_command_buffer(VkCommandBuffer handle, const VkCommandBufferBeginInfo *info)
{
   struct gp_khr_buffer *buffer = gp_khr_buffer_find(handle);

   pthread_mutex_lock(&buffer->front->mutex);
   clear(buffer);
   pthread_mutex_unlock(&buffer->front->mutex);

   if (buffer->is_secondary)
      buffer->views = gp_vk_views_inherit(buffer->front->next, info);
   return buffer->front->next->BeginCommandBuffer(handle, info);
}

static VKAPI_ATTR VkResult VKAPI_CALL
end_command_buffer(VkCommandBuffer handle)
{
   struct gp_khr_buffer *buffer = gp_khr_buffer_find(handle);
   struct gp_khr_front *front = buffer->front;

   if (buffer->active) {
      gp_khr_buffer_check(buffer, gp_khr_refuse("query %u is still active at vkEndCommandBuffer",
                                                buffer->active->query));
      pthread_mutex_lock(&front->mutex);
      front->offer.driver->end_span(&front->base, &buffer->active->span);
      pthread_mutex_unlock(&front->mutex);
   }
   gp_khr_buffer_check(buffer, front->next->EndCommandBuffer(handle));
   return buffer->result;
}

static void
take_pass_step(VkCommandBuffer handle, const struct gp_vk_pass_step *step)
{
   gp_vk_views_take_step(&gp_khr_buffer_find(handle)->views, step);
}

const struct gp_vk_pass_follower gp_khr_pass_follower = {.take_step = take_pass_step};

const struct gp_vk_hook gp_khr_buffer_hooks[] = {
   {"vkAllocateCommandBuffers", (PFN_vkVoidFunction)allocate_command_buffers},
   {"vkBeginCommandBuffer", (PFN_vkVoidFunction)begin_command_buffer},
   {"vkCreateCommandPool", (PFN_vkVoidFunction)create_command_pool},
   {"vkDestroyCommandPool", (PFN_vkVoidFunction)destroy_command_pool},
   {"vkEndCommandBuffer", (PFN_vkVoidFunction)end_command_buffer},
   {"vkFreeCommandBuffers", (PFN_vkVoidFunction)free_command_buffers},
   {0},
};
