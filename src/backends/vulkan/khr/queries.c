/* SPDX-License-Identifier: MIT */

/* The commands that use a pool. They cannot fail, so vkEndCommandBuffer does in their place. */

#include "backends/vulkan/khr/buffers.h"
#include "backends/vulkan/khr/notice.h"

static uint32_t
count_views(const struct gp_khr_buffer *buffer)
{
   return MAX2(buffer->views.count, 1);
}

static VkResult
admit_query(struct gp_khr_buffer *buffer, const struct gp_khr_choice *choice)
{
   if (buffer->active)
      return gp_khr_refuse("a query begins while query %u is active", buffer->active->query);
   if (buffer->last_choice && buffer->last_choice != choice &&
       !buffer->front->offer.driver->mixes_plans) {
      return gp_khr_refuse("a command buffer uses two pools, but this GPU lacks "
                           "performanceCounterMultipleQueryPools");
   }
   buffer->last_choice = choice;
   return VK_SUCCESS;
}

static VkResult
check_begin(struct gp_khr_buffer *buffer, const struct gp_khr_pool *pool, uint32_t query)
{
   if (pool->family != buffer->family) {
      return gp_khr_refuse("a pool of queue family %u is used in a command buffer of family %u",
                           pool->family, buffer->family);
   }

   const VkResult result = gp_khr_pool_check_range(pool, query, count_views(buffer));
   return result == VK_SUCCESS ? admit_query(buffer, pool->choice) : result;
}

/* These two return whether the pool is ours. */

static bool
begin_query(struct gp_khr_buffer *buffer, VkQueryPool pool_handle, uint32_t query)
{
   struct gp_khr_front *front = buffer->front;
   const struct gp_khr_pool *pool = gp_khr_pool_find(front, pool_handle);
   if (!pool || !gp_khr_buffer_check(buffer, check_begin(buffer, pool, query)))
      return pool;

   const struct gp_khr_span span = {.commands = buffer->handle, .num_views = count_views(buffer)};

   pthread_mutex_lock(&front->mutex);
   const int error = gp_khr_recording_create(front, &span, pool->choice, query, &buffer->active);
   pthread_mutex_unlock(&front->mutex);
   if (error)
      gp_khr_buffer_check(buffer, gp_khr_fail(error, VK_ERROR_OUT_OF_DEVICE_MEMORY));
   return true;
}

static bool
end_query(struct gp_khr_buffer *buffer, VkQueryPool pool_handle, uint32_t query)
{
   struct gp_khr_front *front = buffer->front;
   struct gp_khr_recording *recording = buffer->active;
   const struct gp_khr_pool *pool = gp_khr_pool_find(front, pool_handle);
   if (!pool)
      return false;

   if (!recording || recording->choice != pool->choice || recording->query != query) {
      if (buffer->result == VK_SUCCESS)
         buffer->result = gp_khr_refuse("query %u ends, but is not active", query);
      return true;
   }

   pthread_mutex_lock(&front->mutex);
   front->offer.driver->end_span(&front->base, &recording->span);
   gp_khr_buffer_add(
      buffer,
      &(struct gp_khr_event){.pool = pool_handle, .choice = pool->choice, .recording = recording});
   gp_khr_recording_put(front, recording);
   pthread_mutex_unlock(&front->mutex);
   buffer->active = NULL;
   return true;
}

static VKAPI_ATTR void VKAPI_CALL
hook_CmdBeginQuery(VkCommandBuffer handle, VkQueryPool pool, uint32_t query,
                   VkQueryControlFlags flags)
{
   struct gp_khr_buffer *buffer = gp_khr_buffer_find(handle);

   if (!begin_query(buffer, pool, query))
      buffer->front->next->CmdBeginQuery(handle, pool, query, flags);
}

static VKAPI_ATTR void VKAPI_CALL
hook_CmdBeginQueryIndexedEXT(VkCommandBuffer handle, VkQueryPool pool, uint32_t query,
                             VkQueryControlFlags flags, uint32_t index)
{
   struct gp_khr_buffer *buffer = gp_khr_buffer_find(handle);

   if (!begin_query(buffer, pool, query))
      buffer->front->next->CmdBeginQueryIndexedEXT(handle, pool, query, flags, index);
}

static VKAPI_ATTR void VKAPI_CALL
hook_CmdEndQuery(VkCommandBuffer handle, VkQueryPool pool, uint32_t query)
{
   struct gp_khr_buffer *buffer = gp_khr_buffer_find(handle);

   if (!end_query(buffer, pool, query))
      buffer->front->next->CmdEndQuery(handle, pool, query);
}

static VKAPI_ATTR void VKAPI_CALL
hook_CmdEndQueryIndexedEXT(VkCommandBuffer handle, VkQueryPool pool, uint32_t query, uint32_t index)
{
   struct gp_khr_buffer *buffer = gp_khr_buffer_find(handle);

   if (!end_query(buffer, pool, query))
      buffer->front->next->CmdEndQueryIndexedEXT(handle, pool, query, index);
}

static VKAPI_ATTR void VKAPI_CALL
hook_CmdResetQueryPool(VkCommandBuffer handle, VkQueryPool pool_handle, uint32_t first,
                       uint32_t count)
{
   struct gp_khr_buffer *buffer = gp_khr_buffer_find(handle);
   struct gp_khr_front *front = buffer->front;
   const struct gp_khr_pool *pool = gp_khr_pool_find(front, pool_handle);

   if (!pool) {
      front->next->CmdResetQueryPool(handle, pool_handle, first, count);
   } else if (gp_khr_buffer_check(buffer, gp_khr_pool_check_range(pool, first, count))) {
      const struct gp_khr_event reset = {
         .pool = pool_handle, .choice = pool->choice, .first = first, .count = count};

      pthread_mutex_lock(&front->mutex);
      gp_khr_buffer_add(buffer, &reset);
      pthread_mutex_unlock(&front->mutex);
   }
}

static VKAPI_ATTR void VKAPI_CALL
hook_CmdCopyQueryPoolResults(VkCommandBuffer handle, VkQueryPool pool, uint32_t first,
                             uint32_t count, VkBuffer target, VkDeviceSize offset_B,
                             VkDeviceSize stride_B, VkQueryResultFlags flags)
{
   struct gp_khr_buffer *buffer = gp_khr_buffer_find(handle);

   if (gp_khr_pool_find(buffer->front, pool)) {
      gp_khr_buffer_check(buffer, gp_khr_refuse("allowCommandBufferQueryCopies is false; use "
                                                "vkGetQueryPoolResults"));
   } else {
      buffer->front->next->CmdCopyQueryPoolResults(handle, pool, first, count, target, offset_B,
                                                   stride_B, flags);
   }
}

static VKAPI_ATTR void VKAPI_CALL
hook_CmdExecuteCommands(VkCommandBuffer handle, uint32_t count, const VkCommandBuffer *secondaries)
{
   struct gp_khr_buffer *buffer = gp_khr_buffer_find(handle);
   struct gp_khr_front *front = buffer->front;

   pthread_mutex_lock(&front->mutex);
   for (uint32_t i = 0; i < count; i++) {
      const struct gp_khr_buffer *secondary = gp_khr_buffer_find(secondaries[i]);

      if (secondary == buffer || !gp_khr_buffer_check(buffer, secondary->result))
         continue;
      gp_array_foreach(&secondary->events, struct gp_khr_event, event) {
         if (!event->recording || gp_khr_buffer_check(buffer, admit_query(buffer, event->choice)))
            gp_khr_buffer_add(buffer, event);
      }
   }
   pthread_mutex_unlock(&front->mutex);
   front->next->CmdExecuteCommands(handle, count, secondaries);
}

#define COMMANDS(X)           \
   X(CmdBeginQuery)           \
   X(CmdBeginQueryIndexedEXT) \
   X(CmdCopyQueryPoolResults) \
   X(CmdEndQuery)             \
   X(CmdEndQueryIndexedEXT)   \
   X(CmdExecuteCommands)      \
   X(CmdResetQueryPool)

const struct gp_vk_hook gp_khr_query_hooks[] = {COMMANDS(GP_VK_LIST_HOOK){0}};
