/* SPDX-License-Identifier: MIT */

#include "kit.h"

#include <stdio.h>
#include <stdlib.h>

struct kit kit;

void
check(bool holds, const char *text, const char *file, int line)
{
   if (!holds) {
      fprintf(stderr, "%s:%d: not as expected: %s\n", file, line, text);
      exit(1);
   }
}

VkDevice
create_query_device(bool has_extension)
{
   static const char *const extensions[] = {
      VK_EXT_PRIVATE_DATA_EXTENSION_NAME,      VK_EXT_TRANSFORM_FEEDBACK_EXTENSION_NAME,
      VK_KHR_DYNAMIC_RENDERING_EXTENSION_NAME, VK_KHR_SYNCHRONIZATION_2_EXTENSION_NAME,
      VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME,
   };
   static const VkPhysicalDeviceVulkan12Features core2 = {
      TYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES), .hostQueryReset = true, .timelineSemaphore = true};
   static const VkPhysicalDevicePerformanceQueryFeaturesKHR queries[] = {
      {TYPE(PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR), (void *)&core2, true, false},
      {TYPE(PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR), (void *)&core2, true, true},
   };
   static const VkPhysicalDeviceVulkan11Features core1[] = {
      {TYPE(PHYSICAL_DEVICE_VULKAN_1_1_FEATURES), (void *)&queries[0], .multiview = true},
      {TYPE(PHYSICAL_DEVICE_VULKAN_1_1_FEATURES), (void *)&queries[1], .multiview = true},
   };
   VkPhysicalDevicePrivateDataFeatures data = {TYPE(PHYSICAL_DEVICE_PRIVATE_DATA_FEATURES),
                                               (void *)&core1[kit.has_multiple_pools], true};
   VkPhysicalDeviceDynamicRenderingFeatures rendering = {
      TYPE(PHYSICAL_DEVICE_DYNAMIC_RENDERING_FEATURES), &data, true};
   const VkPhysicalDeviceSynchronization2Features features = {
      TYPE(PHYSICAL_DEVICE_SYNCHRONIZATION_2_FEATURES), &rendering, true};
   const VkDeviceQueueCreateInfo queue = {
      TYPE(DEVICE_QUEUE_CREATE_INFO), NULL, 0, kit.family, 1, &(float){1}};
   const VkDeviceCreateInfo info = {TYPE(DEVICE_CREATE_INFO),
                                    &features,
                                    .queueCreateInfoCount = 1,
                                    .pQueueCreateInfos = &queue,
                                    .enabledExtensionCount =
                                       ARRAY_SIZE(extensions) - !has_extension,
                                    .ppEnabledExtensionNames = extensions};
   VkDevice device;

   SUCCEED(vkCreateDevice(stage.gpu, &info, NULL, &device));
   return device;
}

static void
find_counters(void)
{
   VkPhysicalDevicePerformanceQueryFeaturesKHR queries = {
      TYPE(PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR)};
   VkQueueFamilyProperties families[8];

   vkGetPhysicalDeviceQueueFamilyProperties(stage.gpu, &(uint32_t){ARRAY_SIZE(families)}, families);
   vkGetPhysicalDeviceFeatures2(
      stage.gpu, &(VkPhysicalDeviceFeatures2){TYPE(PHYSICAL_DEVICE_FEATURES_2), &queries});
   CHECK(queries.performanceCounterQueryPools);
   kit.has_multiple_pools = queries.performanceCounterMultipleQueryPools;

   for (uint32_t i = 0; i < MAX_COUNTERS; i++) {
      kit.counters[i].sType = TYPE(PERFORMANCE_COUNTER_KHR);
      kit.descriptions[i].sType = TYPE(PERFORMANCE_COUNTER_DESCRIPTION_KHR);
   }
   kit.num_counters = MAX_COUNTERS;
   SUCCEED(EXT(EnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR)(
      stage.gpu, kit.family, &kit.num_counters, kit.counters, kit.descriptions));
}

void
create_kit(uint32_t family)
{
   const char *const extension = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
   const VkApplicationInfo version = {TYPE(APPLICATION_INFO), .apiVersion = VK_API_VERSION_1_2};
   const VkInstanceCreateInfo info = {TYPE(INSTANCE_CREATE_INFO), .pApplicationInfo = &version,
                                      .enabledExtensionCount = 1,
                                      .ppEnabledExtensionNames = &extension};
   const VkPipelineLayoutCreateInfo layout = {TYPE(PIPELINE_LAYOUT_CREATE_INFO)};

   SUCCEED(vkCreateInstance(&info, NULL, &stage.instance));
   SUCCEED(vkEnumeratePhysicalDevices(stage.instance, &(uint32_t){1}, &stage.gpu));
   kit.family = family;
   find_counters();

   stage.device = create_query_device(true);
   use_family(family, 0);
   SUCCEED(vkCreatePipelineLayout(stage.device, &layout, NULL, &stage.layout));
   kit.compute = create_compute_pipeline();
}

VkResult
acquire_lock(VkDevice device, uint64_t timeout_ns)
{
   const VkAcquireProfilingLockInfoKHR info = {TYPE(ACQUIRE_PROFILING_LOCK_INFO_KHR),
                                               .timeout = timeout_ns};
   return EXT(AcquireProfilingLockKHR)(device, &info);
}

void
release_lock(VkDevice device)
{
   ((PFN_vkReleaseProfilingLockKHR)vkGetDeviceProcAddr(device, "vkReleaseProfilingLockKHR"))(
      device);
}

static VkQueryPoolPerformanceCreateInfoKHR
choose(const uint32_t *counters, uint32_t count)
{
   return (VkQueryPoolPerformanceCreateInfoKHR){TYPE(QUERY_POOL_PERFORMANCE_CREATE_INFO_KHR), NULL,
                                                kit.family, count, counters};
}

uint32_t
count_passes(const uint32_t *counters, uint32_t count)
{
   const VkQueryPoolPerformanceCreateInfoKHR choice = choose(counters, count);
   uint32_t num_passes = UINT32_MAX;

   EXT(GetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR)(stage.gpu, &choice, &num_passes);
   return num_passes;
}

VkResult
try_pool(const uint32_t *counters, uint32_t count, uint32_t num_queries, VkQueryPool *out)
{
   const VkQueryPoolPerformanceCreateInfoKHR choice = choose(counters, count);
   const VkQueryPoolCreateInfo info = {TYPE(QUERY_POOL_CREATE_INFO), &choice, 0,
                                       VK_QUERY_TYPE_PERFORMANCE_QUERY_KHR, num_queries};

   return vkCreateQueryPool(stage.device, &info, NULL, out);
}

struct pool
create_pool_of(const uint32_t *counters, uint32_t count, uint32_t num_queries)
{
   struct pool pool = {.num_counters = count, .num_passes = count_passes(counters, count)};

   SUCCEED(try_pool(counters, count, num_queries, &pool.handle));
   vkResetQueryPool(stage.device, pool.handle, 0, num_queries);
   return pool;
}

struct pool
create_pool(uint32_t num_queries)
{
   return create_pool_of(kit.chosen, kit.num_chosen, num_queries);
}

void
destroy_pool(const struct pool *pool)
{
   SUCCEED(vkQueueWaitIdle(stage.queue));
   use_family(kit.family, 0);
   vkDestroyQueryPool(stage.device, pool->handle, NULL);
}

VkCommandBuffer
begin_commands(const VkCommandBufferInheritanceInfo *inheritance, VkCommandBufferUsageFlags usage)
{
   const VkCommandBufferAllocateInfo info = {
      TYPE(COMMAND_BUFFER_ALLOCATE_INFO), NULL, stage.pool,
      inheritance ? VK_COMMAND_BUFFER_LEVEL_SECONDARY : VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
   const VkCommandBufferBeginInfo begin = {TYPE(COMMAND_BUFFER_BEGIN_INFO), NULL, usage,
                                           inheritance};
   VkCommandBuffer commands;

   SUCCEED(vkAllocateCommandBuffers(stage.device, &info, &commands));
   SUCCEED(vkBeginCommandBuffer(commands, &begin));
   return commands;
}

void
dispatch(VkCommandBuffer commands, uint32_t units)
{
   vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, kit.compute);
   vkCmdDispatch(commands, units, 1, 1);
}

void
measure_dispatch(VkCommandBuffer commands, const struct pool *pool, uint32_t query, uint32_t units)
{
   dispatch(commands, 100);
   vkCmdBeginQuery(commands, pool->handle, query, 0);
   dispatch(commands, units);
   vkCmdEndQuery(commands, pool->handle, query);
}

VkCommandBuffer
record_dispatch(const struct pool *pool, uint32_t query, uint32_t units)
{
   VkCommandBuffer commands = begin_commands(NULL, VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT);

   measure_dispatch(commands, pool, query, units);
   SUCCEED(vkEndCommandBuffer(commands));
   return commands;
}

VkResult
try_submit(const VkCommandBuffer *buffers, uint32_t count, uint32_t pass)
{
   const VkPerformanceQuerySubmitInfoKHR choice = {TYPE(PERFORMANCE_QUERY_SUBMIT_INFO_KHR), NULL,
                                                   pass};
   const VkSubmitInfo info = {TYPE(SUBMIT_INFO), &choice, .commandBufferCount = count,
                              .pCommandBuffers = buffers};

   return vkQueueSubmit(stage.queue, 1, &info, VK_NULL_HANDLE);
}

void
run_pass(const VkCommandBuffer *buffers, uint32_t count, uint32_t pass)
{
   SUCCEED(try_submit(buffers, count, pass));
   SUCCEED(vkQueueWaitIdle(stage.queue));
}

void
run_passes(const VkCommandBuffer *buffers, uint32_t count, const struct pool *pool)
{
   static unsigned seed = 1;
   static uint32_t order[MAX_COUNTERS];

   for (uint32_t i = 0; i < pool->num_passes; i++) {
      const uint32_t other = rand_r(&seed) % (i + 1);

      order[i] = order[other];
      order[other] = i;
   }
   for (uint32_t i = 0; i < pool->num_passes; i++)
      run_pass(buffers, count, order[i]);
}

static double
to_number(VkPerformanceCounterResultKHR value, VkPerformanceCounterStorageKHR storage)
{
   switch (storage) {
   case VK_PERFORMANCE_COUNTER_STORAGE_INT32_KHR:
      return value.int32;
   case VK_PERFORMANCE_COUNTER_STORAGE_INT64_KHR:
      return (double)value.int64;
   case VK_PERFORMANCE_COUNTER_STORAGE_UINT32_KHR:
      return value.uint32;
   case VK_PERFORMANCE_COUNTER_STORAGE_UINT64_KHR:
      return (double)value.uint64;
   case VK_PERFORMANCE_COUNTER_STORAGE_FLOAT32_KHR:
      return value.float32;
   default:
      return value.float64;
   }
}

VkResult
read_values(const struct pool *pool, const uint32_t *counters, uint32_t query,
            VkQueryResultFlags flags, double *out)
{
   static VkPerformanceCounterResultKHR values[MAX_COUNTERS];
   const size_t size_B = pool->num_counters * sizeof(*values);
   const VkResult result =
      vkGetQueryPoolResults(stage.device, pool->handle, query, 1, size_B, values, size_B, flags);

   for (uint32_t i = 0; out && i < pool->num_counters; i++)
      out[i] = to_number(values[i], kit.counters[counters[i]].storage);
   return result;
}

VkResult
get_status(const struct pool *pool, uint32_t query)
{
   return read_values(pool, NULL, query, 0, NULL);
}

void
print_answers(const struct pool *pool, uint32_t first, uint32_t count)
{
   static double values[MAX_COUNTERS];

   for (uint32_t query = first; query < first + count; query++) {
      double answer = 0;

      SUCCEED(read_values(pool, kit.chosen, query, WAIT, values));
      for (uint32_t i = 0; i < kit.num_known; i++)
         answer += values[i];
      printf("answer\t%.17g\n", answer);
   }
}
