/* SPDX-License-Identifier: MIT */

/* Scenarios for the extension's other rules, and for breaking them. They check themselves. */

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "kit.h"

#define REFUSED VK_ERROR_VALIDATION_FAILED_EXT

#define MAX_EXTENSIONS 512

static void
enumerate_extensions(void)
{
   static VkExtensionProperties all[MAX_EXTENSIONS];
   uint32_t total, count = MAX_EXTENSIONS, num_ours = 0;

   SUCCEED(vkEnumerateDeviceExtensionProperties(stage.gpu, NULL, &total, NULL));
   SUCCEED(vkEnumerateDeviceExtensionProperties(stage.gpu, NULL, &count, all));
   for (uint32_t i = 0; i < count; i++)
      num_ours += !strcmp(all[i].extensionName, VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME);
   CHECK(count == total && num_ours == 1);

   count--;
   EXPECT(vkEnumerateDeviceExtensionProperties(stage.gpu, NULL, &count, all), VK_INCOMPLETE);
   CHECK(count == total - 1);
}

static void
enumerate(void)
{
   const PFN_vkEnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR get =
      EXT(EnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR);
   VkPerformanceCounterKHR counters[2] = {{TYPE(PERFORMANCE_COUNTER_KHR)}};
   VkPerformanceCounterDescriptionKHR text = {TYPE(PERFORMANCE_COUNTER_DESCRIPTION_KHR)};
   uint32_t count = 1;

   EXPECT(get(stage.gpu, kit.family, &count, counters, NULL), VK_INCOMPLETE);
   CHECK(count == 1 && !memcmp(counters[0].uuid, kit.counters[0].uuid, VK_UUID_SIZE));
   CHECK(counters[0].sType == TYPE(PERFORMANCE_COUNTER_KHR) && !counters[1].storage);
   EXPECT(get(stage.gpu, kit.family, &count, NULL, &text), VK_INCOMPLETE);
   CHECK(count == 1 && !strcmp(text.name, kit.descriptions[0].name));
   SUCCEED(get(stage.gpu, kit.family, &count, NULL, NULL));
   CHECK(count == kit.num_counters);
   /* Validation knows only the counters that were asked for last. */
   SUCCEED(get(stage.gpu, kit.family, &count, kit.counters, NULL));

   VkPhysicalDeviceDriverProperties driver = {TYPE(PHYSICAL_DEVICE_DRIVER_PROPERTIES)};
   VkPhysicalDevicePerformanceQueryPropertiesKHR queries = {
      TYPE(PHYSICAL_DEVICE_PERFORMANCE_QUERY_PROPERTIES_KHR), &driver, true};
   VkPhysicalDeviceProperties2 properties = {TYPE(PHYSICAL_DEVICE_PROPERTIES_2), &queries};

   vkGetPhysicalDeviceProperties2(stage.gpu, &properties);
   CHECK(properties.pNext == &queries && queries.pNext == &driver && driver.driverID);
   CHECK(!queries.allowCommandBufferQueryCopies);
   enumerate_extensions();
}

static void
name_pool(void)
{
   const struct pool pool = create_pool(1);
   const uint64_t object = (uint64_t)pool.handle;
   const VkDebugUtilsObjectNameInfoEXT name = {TYPE(DEBUG_UTILS_OBJECT_NAME_INFO_EXT), NULL,
                                               VK_OBJECT_TYPE_QUERY_POOL, object, "counters"};
   const VkPrivateDataSlotCreateInfo info = {TYPE(PRIVATE_DATA_SLOT_CREATE_INFO)};
   VkPrivateDataSlot slot;
   uint64_t data = 0;

   SUCCEED(EXT(SetDebugUtilsObjectNameEXT)(stage.device, &name));
   SUCCEED(EXT(CreatePrivateDataSlotEXT)(stage.device, &info, NULL, &slot));
   SUCCEED(EXT(SetPrivateDataEXT)(stage.device, VK_OBJECT_TYPE_QUERY_POOL, object, slot, 42));
   EXT(GetPrivateDataEXT)(stage.device, VK_OBJECT_TYPE_QUERY_POOL, object, slot, &data);
   CHECK(data == 42);
   EXT(DestroyPrivateDataSlotEXT)(stage.device, slot, NULL);
   destroy_pool(&pool);
}

static void
use_timestamps(void)
{
   const VkQueryPoolCreateInfo info = {TYPE(QUERY_POOL_CREATE_INFO),
                                       .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = 1};
   struct pool pool = {.num_counters = 1};
   VkCommandBuffer commands = begin_commands(NULL, 0);
   uint64_t ticks = 0;

   SUCCEED(vkCreateQueryPool(stage.device, &info, NULL, &pool.handle));
   vkCmdResetQueryPool(commands, pool.handle, 0, 1);
   dispatch(commands, 1);
   vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool.handle, 0);
   SUCCEED(vkEndCommandBuffer(commands));
   run_pass(&commands, 1, 0);

   SUCCEED(vkGetQueryPoolResults(stage.device, pool.handle, 0, 1, sizeof(ticks), &ticks,
                                 sizeof(ticks), VK_QUERY_RESULT_64_BIT | WAIT));
   CHECK(ticks);
   destroy_pool(&pool);
}

static void *
fail_to_lock(void *device)
{
   const uint64_t start_ns = gp_get_time_ns(CLOCK_MONOTONIC), timeout_ns = 10 * NS_PER_MS;

   EXPECT(acquire_lock(device, 0), VK_TIMEOUT);
   EXPECT(acquire_lock(device, timeout_ns), VK_TIMEOUT);
   CHECK(gp_get_time_ns(CLOCK_MONOTONIC) - start_ns >= timeout_ns);
   return NULL;
}

static void *
wait_for_lock(void *device)
{
   SUCCEED(acquire_lock(device, UINT64_MAX));
   return NULL;
}

static void
contend_for_lock(void)
{
   VkDevice other = create_query_device(true);
   pthread_t thread;

   if (!kit.is_patient) {
      SUCCEED(acquire_lock(stage.device, 0));
      release_lock(stage.device);
   }
   fail_to_lock(other);
   CHECK(!pthread_create(&thread, NULL, fail_to_lock, stage.device));
   CHECK(!pthread_join(thread, NULL));

   CHECK(!pthread_create(&thread, NULL, wait_for_lock, other));
   release_lock(stage.device);
   CHECK(!pthread_join(thread, NULL));
   fail_to_lock(stage.device);

   /* It takes its lock with it. */
   vkDestroyDevice(other, NULL);
   SUCCEED(acquire_lock(stage.device, 0));
}

/* The feature alone must not reach a driver that lacks it. */
static void
create_plain_device(void)
{
   VkDevice device = create_query_device(false);
   VkQueue queue;

   vkGetDeviceQueue(device, kit.family, 0, &queue);
   SUCCEED(vkQueueSubmit(queue, 0, NULL, VK_NULL_HANDLE));
   vkDestroyDevice(device, NULL);
}

static void
misuse_pools(void)
{
   const VkQueryPoolCreateInfo bare = {TYPE(QUERY_POOL_CREATE_INFO), NULL, 0,
                                       VK_QUERY_TYPE_PERFORMANCE_QUERY_KHR, 1};
   const struct pool pool = create_pool_of(kit.chosen, 1, 2);
   VkPerformanceCounterResultKHR values[4];
   VkQueryPool handle;

   EXPECT(vkCreateQueryPool(stage.device, &bare, NULL, &handle), REFUSED);
   EXPECT(try_pool(&kit.num_counters, 1, 1, &handle), REFUSED);
   EXPECT(try_pool(kit.chosen, 0, 1, &handle), REFUSED);
   EXPECT(try_pool(kit.chosen, 1, 0, &handle), REFUSED);
   EXPECT(count_passes(&kit.num_counters, 1), 0);

   EXPECT(get_status(&pool, 2), REFUSED);
   EXPECT(read_values(&pool, NULL, 0, VK_QUERY_RESULT_PARTIAL_BIT, NULL), REFUSED);
   EXPECT(vkGetQueryPoolResults(stage.device, pool.handle, 1, UINT32_MAX, 32, values, 8, 0),
          REFUSED);
   EXPECT(vkGetQueryPoolResults(stage.device, pool.handle, 0, 2, 15, values, 8, 0), REFUSED);
   EXPECT(vkGetQueryPoolResults(stage.device, pool.handle, 0, 2, 32, values, 0, 0), REFUSED);
   EXPECT(vkGetQueryPoolResults(stage.device, pool.handle, 0, 2, 32, values, 12, 0), REFUSED);
   vkResetQueryPool(stage.device, pool.handle, 1, UINT32_MAX);
   destroy_pool(&pool);
}

static void
misuse_commands(void)
{
   const struct pool pool = create_pool(2);
   VkCommandBuffer buffers[6];

   for (size_t i = 0; i < ARRAY_SIZE(buffers); i++)
      buffers[i] = begin_commands(NULL, 0);
   measure_dispatch(buffers[0], &pool, 2, 1);
   vkCmdEndQuery(buffers[1], pool.handle, 0);
   vkCmdBeginQuery(buffers[2], pool.handle, 0, 0);
   vkCmdBeginQuery(buffers[3], pool.handle, 0, 0);
   measure_dispatch(buffers[3], &pool, 1, 1);
   vkCmdEndQuery(buffers[3], pool.handle, 0);
   vkCmdResetQueryPool(buffers[4], pool.handle, 1, 2);
   vkCmdCopyQueryPoolResults(buffers[5], pool.handle, 0, 1, VK_NULL_HANDLE, 0, 8, 0);

   for (size_t i = 0; i < ARRAY_SIZE(buffers); i++) {
      EXPECT(vkEndCommandBuffer(buffers[i]), REFUSED);
      EXPECT(try_submit(&buffers[i], 1, 0), REFUSED);
   }
   destroy_pool(&pool);
}

static void
misuse_submits(void)
{
   struct pool pool = create_pool(1);
   VkCommandBuffer commands = record_dispatch(&pool, 0, 1);

   EXPECT(try_submit(&commands, 1, pool.num_passes), REFUSED);
   release_lock(stage.device);
   release_lock(stage.device);
   EXPECT(try_submit(&commands, 1, 0), REFUSED);
   SUCCEED(acquire_lock(stage.device, 0));

   vkDestroyQueryPool(stage.device, pool.handle, NULL);
   pool = create_pool(1);
   EXPECT(try_submit(&commands, 1, 0), REFUSED);
   destroy_pool(&pool);
}

static void
misuse(void)
{
   misuse_pools();
   misuse_commands();
   misuse_submits();
}

static void
wait_in_vain(void)
{
   const struct pool pool = create_pool(1);

   EXPECT(read_values(&pool, NULL, 0, WAIT, NULL), VK_ERROR_DEVICE_LOST);
   destroy_pool(&pool);
}

/* For a GPU that is about to hang. Nothing can be cleaned up after that. */
static void
lose_device(void)
{
   const struct pool pool = create_pool_of(kit.chosen, 1, 1);
   VkCommandBuffer commands = record_dispatch(&pool, 0, 1);
   VkResult result = VK_SUCCESS;

   for (int i = 0; i < 20 && result == VK_SUCCESS; i++) {
      vkResetQueryPool(stage.device, pool.handle, 0, 1);
      try_submit(&commands, 1, 0);
      result = read_values(&pool, NULL, 0, WAIT, NULL);
   }
   EXPECT(result, VK_ERROR_DEVICE_LOST);
   exit(0);
}

const struct scenario rule_scenarios[] = {
   {"enumerate", enumerate},
   {"names", name_pool},
   {"timestamps", use_timestamps},
   {"lock", contend_for_lock},
   {"plain-device", create_plain_device},
   {"misuse", misuse},
   {"vain", wait_in_vain},
   {"lose", lose_device},
   {0},
};
