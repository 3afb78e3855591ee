/* SPDX-License-Identifier: MIT */

#include "backends/vulkan/anv/commands.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "backends/session.h"

struct buffer {
   VkCommandBuffer handle;
   /* That of its last recording. A reset needs no hook, since another recording must follow. */
   struct gp_anv_probe *probe;
   /* In its pool's list. */
   struct buffer **link;
   struct buffer *next;
};

struct pool {
   VkCommandPool handle;
   struct buffer *buffers;
};

static int
compare_buffers(const void *a, const void *b)
{
   const uintptr_t first = (uintptr_t)((const struct buffer *)a)->handle;
   const uintptr_t second = (uintptr_t)((const struct buffer *)b)->handle;
   return (first > second) - (first < second);
}

static struct buffer *
find_buffer(const struct gp_anv_device *anv, VkCommandBuffer handle)
{
   struct buffer **node = tfind(&(struct buffer){.handle = handle}, &anv->buffers, compare_buffers);
   return node ? *node : NULL;
}

static void
add_buffer(struct gp_anv_device *anv, struct pool *pool, VkCommandBuffer handle)
{
   struct buffer *buffer = malloc(sizeof(*buffer));
   if (!buffer)
      return;

   *buffer = (struct buffer){.handle = handle, .link = &pool->buffers, .next = pool->buffers};
   if (!tsearch(buffer, &anv->buffers, compare_buffers)) {
      free(buffer);
      return;
   }
   if (buffer->next)
      buffer->next->link = &buffer->next;
   pool->buffers = buffer;
}

static void
remove_buffer(struct gp_anv_device *anv, struct buffer *buffer)
{
   *buffer->link = buffer->next;
   if (buffer->next)
      buffer->next->link = buffer->link;

   tdelete(buffer, &anv->buffers, compare_buffers);
   gp_anv_probe_put(anv, buffer->probe);
   free(buffer);
}

static int
compare_pools(const void *a, const void *b)
{
   return memcmp(&((const struct pool *)a)->handle, &((const struct pool *)b)->handle,
                 sizeof(VkCommandPool));
}

static struct pool *
find_pool(const struct gp_anv_device *anv, VkCommandPool handle)
{
   struct pool **node = tfind(&(struct pool){.handle = handle}, &anv->pools, compare_pools);
   return node ? *node : NULL;
}

static void
remove_pool(struct gp_anv_device *anv, struct pool *pool)
{
   for (struct buffer *buffer = pool->buffers, *next; buffer; buffer = next) {
      next = buffer->next;
      remove_buffer(anv, buffer);
   }
   tdelete(pool, &anv->pools, compare_pools);
   free(pool);
}

static VKAPI_ATTR VkResult VKAPI_CALL
create_pool(VkDevice handle, const VkCommandPoolCreateInfo *info,
            const VkAllocationCallbacks *allocator, VkCommandPool *out)
{
   struct gp_anv_device *anv = gp_anv_device(gp_vk_device_find(handle));

   /* A protected command buffer cannot hold a query. */
   const VkResult result = anv->base->CreateCommandPool(handle, info, allocator, out);
   if (result != VK_SUCCESS || info->queueFamilyIndex != anv->query_queue->family ||
       (info->flags & VK_COMMAND_POOL_CREATE_PROTECTED_BIT))
      return result;

   struct pool *pool = malloc(sizeof(*pool));
   if (pool) {
      pthread_mutex_lock(&gp_anv_lock);
      *pool = (struct pool){.handle = *out};
      if (!tsearch(pool, &anv->pools, compare_pools))
         free(pool);
      pthread_mutex_unlock(&gp_anv_lock);
   }
   return result;
}

static VKAPI_ATTR void VKAPI_CALL
destroy_pool(VkDevice handle, VkCommandPool pool, const VkAllocationCallbacks *allocator)
{
   struct gp_anv_device *anv = gp_anv_device(gp_vk_device_find(handle));

   pthread_mutex_lock(&gp_anv_lock);
   struct pool *followed = find_pool(anv, pool);
   if (followed)
      remove_pool(anv, followed);
   pthread_mutex_unlock(&gp_anv_lock);

   anv->base->DestroyCommandPool(handle, pool, allocator);
}

static VKAPI_ATTR VkResult VKAPI_CALL
allocate_buffers(VkDevice handle, const VkCommandBufferAllocateInfo *info, VkCommandBuffer *out)
{
   struct gp_anv_device *anv = gp_anv_device(gp_vk_device_find(handle));

   const VkResult result = anv->base->AllocateCommandBuffers(handle, info, out);
   if (result != VK_SUCCESS || info->level != VK_COMMAND_BUFFER_LEVEL_PRIMARY)
      return result;

   pthread_mutex_lock(&gp_anv_lock);
   struct pool *pool = find_pool(anv, info->commandPool);
   for (uint32_t i = 0; pool && i < info->commandBufferCount; i++)
      add_buffer(anv, pool, out[i]);
   pthread_mutex_unlock(&gp_anv_lock);
   return result;
}

static VKAPI_ATTR void VKAPI_CALL
free_buffers(VkDevice handle, VkCommandPool pool, uint32_t count, const VkCommandBuffer *handles)
{
   struct gp_anv_device *anv = gp_anv_device(gp_vk_device_find(handle));

   pthread_mutex_lock(&gp_anv_lock);
   for (uint32_t i = 0; i < count; i++) {
      struct buffer *buffer = find_buffer(anv, handles[i]);
      if (buffer)
         remove_buffer(anv, buffer);
   }
   pthread_mutex_unlock(&gp_anv_lock);

   anv->base->FreeCommandBuffers(handle, pool, count, handles);
}

/* A job may not have read the last recording's probe yet, and then keeps it. */
static VKAPI_ATTR VkResult VKAPI_CALL
begin_buffer(VkCommandBuffer handle, const VkCommandBufferBeginInfo *info)
{
   struct gp_anv_device *anv = gp_anv_device(gp_vk_device_find(handle));
   const VkResult result = anv->base->BeginCommandBuffer(handle, info);
   struct gp_anv_probe *probe = NULL;

   pthread_mutex_lock(&gp_anv_lock);
   struct buffer *buffer = find_buffer(anv, handle);
   if (buffer) {
      gp_anv_probe_put(anv, buffer->probe);
      if (result == VK_SUCCESS && gp_session_is_selecting())
         probe = gp_anv_probe_take(anv);
      buffer->probe = probe;
   }
   pthread_mutex_unlock(&gp_anv_lock);

   if (probe)
      gp_anv_probe_begin(anv->base, probe, handle);
   return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL
end_buffer(VkCommandBuffer handle)
{
   const struct gp_anv_device *anv = gp_anv_device(gp_vk_device_find(handle));

   pthread_mutex_lock(&gp_anv_lock);
   const struct gp_anv_probe *probe = gp_anv_commands_get_probe(anv, handle);
   pthread_mutex_unlock(&gp_anv_lock);

   if (probe)
      gp_anv_probe_end(anv->base, probe, handle);
   return anv->base->EndCommandBuffer(handle);
}

const struct gp_vk_hook gp_anv_command_hooks[] = {
   {"vkAllocateCommandBuffers", (PFN_vkVoidFunction)allocate_buffers},
   {"vkBeginCommandBuffer", (PFN_vkVoidFunction)begin_buffer},
   {"vkCreateCommandPool", (PFN_vkVoidFunction)create_pool},
   {"vkDestroyCommandPool", (PFN_vkVoidFunction)destroy_pool},
   {"vkEndCommandBuffer", (PFN_vkVoidFunction)end_buffer},
   {"vkFreeCommandBuffers", (PFN_vkVoidFunction)free_buffers},
   {0},
};

struct gp_anv_probe *
gp_anv_commands_get_probe(const struct gp_anv_device *anv, VkCommandBuffer handle)
{
   const struct buffer *buffer = find_buffer(anv, handle);

   return buffer ? buffer->probe : NULL;
}

void
gp_anv_commands_finish(struct gp_anv_device *anv)
{
   pthread_mutex_lock(&gp_anv_lock);
   while (anv->pools)
      remove_pool(anv, *(struct pool **)anv->pools);
   gp_anv_probes_finish(anv);
   pthread_mutex_unlock(&gp_anv_lock);
}
