/* SPDX-License-Identifier: MIT */

#include "backends/vulkan/khr/pool.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "backends/vulkan/khr/counters.h"
#include "backends/vulkan/khr/notice.h"
#include "util/clock.h"

/* How long a wait lasts for a pass that another thread has yet to submit. */
#define SUBMIT_PATIENCE_S 3

static struct gp_khr_measurement **
get_slots(const struct gp_khr_pool *pool, uint32_t query)
{
   return &pool->slots[(size_t)query * pool->choice->num_passes];
}

VkResult
gp_khr_pool_check_range(const struct gp_khr_pool *pool, uint32_t first, uint32_t count)
{
   if (first < pool->num_queries && count <= pool->num_queries - first)
      return VK_SUCCESS;
   return gp_khr_refuse("%u queries from index %u are used, but the pool has %u", count, first,
                        pool->num_queries);
}

void
gp_khr_pool_reset(struct gp_khr_pool *pool, uint32_t first, uint32_t count)
{
   for (struct gp_khr_measurement **slot = get_slots(pool, first);
        slot < get_slots(pool, first + count); slot++) {
      if (*slot) {
         gp_khr_measurement_put(*slot);
         *slot = NULL;
      }
   }
}

void
gp_khr_pool_store(struct gp_khr_pool *pool, uint32_t pass, struct gp_khr_measurement *measurement)
{
   for (uint32_t view = 0; view < measurement->run.span->num_views; view++) {
      struct gp_khr_measurement **slot = &get_slots(pool, measurement->query + view)[pass];

      gp_khr_measurement_put(*slot);
      *slot = measurement;
      measurement->references++;
   }
}

static void
free_pool(void *data)
{
   struct gp_khr_pool *pool = data;

   if (pool->slots)
      gp_khr_pool_reset(pool, 0, pool->num_queries);
   gp_khr_choice_put(pool->choice);
   free(pool->slots);
   free(pool->places);
   free(pool);
}

void
gp_khr_pools_finish(struct gp_khr_front *front)
{
   gp_vk_table_finish(&front->query_pools, free_pool);
}

static VkResult
init_pool(const struct gp_khr_front *front, struct gp_khr_pool *pool,
          const VkQueryPoolCreateInfo *info)
{
   const VkQueryPoolPerformanceCreateInfoKHR *counters =
      gp_vk_find_struct(info->pNext, VK_STRUCTURE_TYPE_QUERY_POOL_PERFORMANCE_CREATE_INFO_KHR);

   if (!front->has_feature)
      return gp_khr_refuse("a pool needs the feature performanceCounterQueryPools");
   if (!counters || !info->queryCount)
      return gp_khr_refuse("a pool needs queries, and a VkQueryPoolPerformanceCreateInfoKHR");

   pool->choice = calloc(1, sizeof(*pool->choice));
   if (!pool->choice)
      return VK_ERROR_OUT_OF_HOST_MEMORY;
   pool->choice->references = 1;
   pool->family = counters->queueFamilyIndex;
   pool->num_queries = info->queryCount;
   pool->num_counters = counters->counterIndexCount;
   pool->places = calloc(MAX2(pool->num_counters, 1), sizeof(*pool->places));
   if (!pool->places)
      return VK_ERROR_OUT_OF_HOST_MEMORY;

   const VkResult result =
      gp_khr_create_plan(&front->offer, counters, pool->places, &pool->choice->plan);
   if (result != VK_SUCCESS)
      return result;

   pool->choice->num_passes = gpuprof_plan_get_info(pool->choice->plan)->num_passes;
   pool->slots = calloc(pool->num_queries, pool->choice->num_passes * sizeof(void *));
   return pool->slots ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
}

static VKAPI_ATTR VkResult VKAPI_CALL
create_pool(VkDevice handle, const VkQueryPoolCreateInfo *info,
            const VkAllocationCallbacks *allocator, VkQueryPool *out)
{
   static const VkQueryPoolCreateInfo stand_in = {
      .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
      .queryType = VK_QUERY_TYPE_OCCLUSION,
      .queryCount = 1,
   };
   struct gp_khr_front *front = gp_khr_front_find(handle);
   if (info->queryType != VK_QUERY_TYPE_PERFORMANCE_QUERY_KHR)
      return front->next->CreateQueryPool(handle, info, allocator, out);

   struct gp_khr_pool *pool = calloc(1, sizeof(*pool));
   if (!pool)
      return VK_ERROR_OUT_OF_HOST_MEMORY;

   VkResult result = init_pool(front, pool, info);
   if (result == VK_SUCCESS)
      result = front->next->CreateQueryPool(handle, &stand_in, allocator, out);
   if (result == VK_SUCCESS && !gp_vk_table_add(&front->query_pools, GP_VK_KEY(*out), pool)) {
      front->next->DestroyQueryPool(handle, *out, allocator);
      *out = VK_NULL_HANDLE;
      result = VK_ERROR_OUT_OF_HOST_MEMORY;
   }
   if (result != VK_SUCCESS)
      free_pool(pool);
   return result;
}

static VKAPI_ATTR void VKAPI_CALL
destroy_pool(VkDevice handle, VkQueryPool pool_handle, const VkAllocationCallbacks *allocator)
{
   struct gp_khr_front *front = gp_khr_front_find(handle);

   pthread_mutex_lock(&front->mutex);
   struct gp_khr_pool *pool = gp_vk_table_remove(&front->query_pools, GP_VK_KEY(pool_handle));
   if (pool)
      free_pool(pool);
   pthread_mutex_unlock(&front->mutex);
   front->next->DestroyQueryPool(handle, pool_handle, allocator);
}

#define HOOK_RESET(name)                                                                   \
   static VKAPI_ATTR void VKAPI_CALL hook_##name(VkDevice handle, VkQueryPool pool_handle, \
                                                 uint32_t first, uint32_t count)           \
   {                                                                                       \
      struct gp_khr_front *front = gp_khr_front_find(handle);                              \
      if (!reset_on_host(front, gp_khr_pool_find(front, pool_handle), first, count))       \
         front->next->name(handle, pool_handle, first, count);                             \
   }

/* Returns whether there is a pool. */
static bool
reset_on_host(struct gp_khr_front *front, struct gp_khr_pool *pool, uint32_t first, uint32_t count)
{
   if (pool && gp_khr_pool_check_range(pool, first, count) == VK_SUCCESS) {
      pthread_mutex_lock(&front->mutex);
      gp_khr_pool_reset(pool, first, count);
      pthread_mutex_unlock(&front->mutex);
   }
   return pool;
}

HOOK_RESET(ResetQueryPool)
HOOK_RESET(ResetQueryPoolEXT)

/* In rising order of what holds a query back. */
enum state {
   AVAILABLE,
   UNSUBMITTED,
   PENDING,
   FAILED
};

static enum state
get_state(const struct gp_khr_pool *pool, uint32_t query)
{
   struct gp_khr_measurement *const *slots = get_slots(pool, query);
   enum state state = AVAILABLE;

   for (uint32_t pass = 0; pass < pool->choice->num_passes; pass++) {
      if (!slots[pass])
         state = MAX2(state, UNSUBMITTED);
      else if (slots[pass]->status)
         state = MAX2(state, slots[pass]->status == -EBUSY ? PENDING : FAILED);
   }
   return state;
}

static VkResult
wait_for_query(struct gp_khr_front *front, const struct gp_khr_pool *pool, uint32_t query,
               bool waits)
{
   uint64_t idle_since_ns = gp_get_time_ns(CLOCK_MONOTONIC);

   for (;;) {
      const enum state state = get_state(pool, query);
      const uint64_t now_ns = gp_get_time_ns(CLOCK_MONOTONIC);

      if (state == AVAILABLE)
         return VK_SUCCESS;
      if (front->is_lost)
         return VK_ERROR_DEVICE_LOST;
      if (state == FAILED)
         return VK_ERROR_UNKNOWN;
      if (!waits)
         return VK_NOT_READY;

      /* The specification's answer for a query that never becomes available. */
      if (state == UNSUBMITTED && now_ns - idle_since_ns > SUBMIT_PATIENCE_S * NS_PER_S) {
         gp_khr_tell("gave up waiting for query %u: not all of its %u passes were submitted since "
                     "it was last reset",
                     query, pool->choice->num_passes);
         return VK_ERROR_DEVICE_LOST;
      }
      gp_khr_sleep(front);
      if (gp_khr_poll_pending(front) || state == PENDING)
         idle_since_ns = now_ns;
   }
}

/* Room to evaluate one query in. */
struct scratch {
   const struct gpuprof_result **results;
   double *values;
   uint32_t *flags;
};

static VkResult
write_values(const struct gp_khr_pool *pool, uint32_t query, const struct scratch *scratch,
             char *out)
{
   struct gp_khr_measurement *const *slots = get_slots(pool, query);

   /* Under multiview the first query has the total of all views. */
   if (slots[0]->query != query) {
      memset(out, 0, pool->num_counters * sizeof(VkPerformanceCounterResultKHR));
      return VK_SUCCESS;
   }

   for (uint32_t pass = 0; pass < pool->choice->num_passes; pass++)
      scratch->results[pass] = slots[pass]->run.result;
   const int error =
      gpuprof_plan_evaluate(pool->choice->plan, scratch->results, scratch->values, scratch->flags);
   if (error)
      return gp_khr_fail(error, VK_ERROR_UNKNOWN);

   for (uint32_t i = 0; i < pool->num_counters; i++) {
      const uint32_t place = pool->places[i];
      const struct gpuprof_counter_info *counter =
         gpuprof_plan_get_counter(pool->choice->plan, place);
      const VkPerformanceCounterResultKHR value =
         gp_khr_convert_value(counter, scratch->values[place]);

      gp_khr_tell_doubts(counter->name, scratch->flags[place]);
      memcpy(out + i * sizeof(value), &value, sizeof(value));
   }
   return VK_SUCCESS;
}

/* A query that is not ready leaves its place as it was, and does not hold the others back. */
static VkResult
read_queries(struct gp_khr_front *front, const struct gp_khr_pool *pool, uint32_t first,
             uint32_t count, char *out, VkDeviceSize stride_B, bool waits)
{
   const struct scratch scratch = {
      .results = calloc(pool->choice->num_passes, sizeof(void *)),
      .values = calloc(pool->num_counters, sizeof(double)),
      .flags = calloc(pool->num_counters, sizeof(uint32_t)),
   };
   VkResult worst =
      scratch.results && scratch.values && scratch.flags ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;

   pthread_mutex_lock(&front->mutex);
   gp_khr_poll_pending(front);
   for (uint32_t i = 0; i < count && worst >= 0; i++) {
      VkResult result = wait_for_query(front, pool, first + i, waits);

      if (result == VK_SUCCESS)
         result = write_values(pool, first + i, &scratch, out + i * stride_B);
      if (result != VK_SUCCESS)
         worst = result;
   }
   pthread_mutex_unlock(&front->mutex);

   free(scratch.results);
   free(scratch.values);
   free(scratch.flags);
   return worst;
}

/* The stride of a single query does no harm, and the specification's own example has a wrong one.
 */
static VkResult
check_room(const struct gp_khr_pool *pool, uint32_t count, size_t size_B, VkDeviceSize stride_B)
{
   const size_t query_size_B = pool->num_counters * sizeof(VkPerformanceCounterResultKHR);

   if (count > 1 && (stride_B < query_size_B || stride_B % sizeof(VkPerformanceCounterResultKHR)))
      return gp_khr_refuse("the stride must be a multiple of 8, and at least %zu", query_size_B);
   if (count &&
       (size_B < query_size_B || (count > 1 && (size_B - query_size_B) / stride_B < count - 1)))
      return gp_khr_refuse("%zu bytes do not hold the results of %u queries", size_B, count);
   return VK_SUCCESS;
}

static VKAPI_ATTR VkResult VKAPI_CALL
get_results(VkDevice handle, VkQueryPool pool_handle, uint32_t first, uint32_t count, size_t size_B,
            void *out, VkDeviceSize stride_B, VkQueryResultFlags flags)
{
   struct gp_khr_front *front = gp_khr_front_find(handle);
   const struct gp_khr_pool *pool = gp_khr_pool_find(front, pool_handle);
   if (!pool) {
      return front->next->GetQueryPoolResults(handle, pool_handle, first, count, size_B, out,
                                              stride_B, flags);
   }

   if (flags & ~VK_QUERY_RESULT_WAIT_BIT)
      return gp_khr_refuse("results take no flag but VK_QUERY_RESULT_WAIT_BIT");
   if (!out)
      return gp_khr_refuse("results have nowhere to go");

   VkResult result = gp_khr_pool_check_range(pool, first, count);
   if (result == VK_SUCCESS)
      result = check_room(pool, count, size_B, stride_B);
   return result == VK_SUCCESS ? read_queries(front, pool, first, count, out, stride_B, flags)
                               : result;
}

const struct gp_vk_hook gp_khr_pool_hooks[] = {
   {"vkCreateQueryPool", (PFN_vkVoidFunction)create_pool},
   {"vkDestroyQueryPool", (PFN_vkVoidFunction)destroy_pool},
   {"vkGetQueryPoolResults", (PFN_vkVoidFunction)get_results},
   {"vkResetQueryPool", (PFN_vkVoidFunction)hook_ResetQueryPool},
   {"vkResetQueryPoolEXT", (PFN_vkVoidFunction)hook_ResetQueryPoolEXT},
   {0},
};
