/* SPDX-License-Identifier: MIT */

/* A Vulkan program that takes the steps named on its command line, for lives that are not the
 * usual one. It starts with no instance, and ends without cleaning up.
 */

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <vulkan/vulkan.h>

#include "util/macros.h"

#define REQUIRE(condition) require(condition, #condition)
#define SUCCEED(call)      require((call) == VK_SUCCESS, #call)

struct device {
   VkInstance instance;
   VkDevice handle;
   VkQueue queue;
   VkCommandPool pool;
   VkCommandBuffer commands;
   VkSemaphore gate;
};

static struct device current, other;
static bool with_queries;

static void
require(bool condition, const char *text)
{
   if (!condition) {
      fprintf(stderr, "vk_steps: failed: %s\n", text);
      exit(1);
   }
}

static void
create_objects(void)
{
   const VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
   SUCCEED(vkCreateCommandPool(current.handle, &pool, NULL, &current.pool));

   const VkCommandBufferAllocateInfo one = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                            .commandPool = current.pool, .commandBufferCount = 1};
   const VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                           .flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT};
   SUCCEED(vkAllocateCommandBuffers(current.handle, &one, &current.commands));
   SUCCEED(vkBeginCommandBuffer(current.commands, &begin));
   SUCCEED(vkEndCommandBuffer(current.commands));

   const VkSemaphoreTypeCreateInfo timeline = {VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                               .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
   const VkSemaphoreCreateInfo gate = {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &timeline};
   SUCCEED(vkCreateSemaphore(current.handle, &gate, NULL, &current.gate));
}

static void
create(void)
{
   const VkApplicationInfo version = {VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .apiVersion = VK_API_VERSION_1_2};
   const VkInstanceCreateInfo instance = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                          .pApplicationInfo = &version};
   const char *extension = VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME;
   VkPhysicalDevicePerformanceQueryFeaturesKHR queries = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR,
      .performanceCounterQueryPools = with_queries};
   const VkPhysicalDeviceTimelineSemaphoreFeatures features = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_FEATURES, &queries,
      .timelineSemaphore = VK_TRUE};
   const VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                          .queueCount = 1, .pQueuePriorities = &(float){1}};
   const VkDeviceCreateInfo device = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                      &features,
                                      .queueCreateInfoCount = 1,
                                      .pQueueCreateInfos = &queue,
                                      .enabledExtensionCount = with_queries,
                                      .ppEnabledExtensionNames = &extension};
   VkPhysicalDevice gpu;

   SUCCEED(vkCreateInstance(&instance, NULL, &current.instance));
   SUCCEED(vkEnumeratePhysicalDevices(current.instance, &(uint32_t){1}, &gpu));
   SUCCEED(vkCreateDevice(gpu, &device, NULL, &current.handle));
   vkGetDeviceQueue(current.handle, 0, 0, &current.queue);
   create_objects();
}

static void
enable_queries(void)
{
   with_queries = true;
}

static void
lock_profiling(void)
{
   const VkAcquireProfilingLockInfoKHR info = {VK_STRUCTURE_TYPE_ACQUIRE_PROFILING_LOCK_INFO_KHR};
   const PFN_vkAcquireProfilingLockKHR acquire = (PFN_vkAcquireProfilingLockKHR)vkGetDeviceProcAddr(
      current.handle, "vkAcquireProfilingLockKHR");
   SUCCEED(acquire(current.handle, &info));
}

static void
wait_idle(void)
{
   SUCCEED(vkQueueWaitIdle(current.queue));
}

static void
destroy(void)
{
   wait_idle();
   vkDestroySemaphore(current.handle, current.gate, NULL);
   vkDestroyCommandPool(current.handle, current.pool, NULL);
   vkDestroyDevice(current.handle, NULL);
   vkDestroyInstance(current.instance, NULL);
}

static void
swap(void)
{
   const struct device previous = current;
   current = other;
   other = previous;
}

/* Of the two batches, the second waits until the gate is opened. */
static void
submit(uint32_t first, uint32_t count)
{
   const VkTimelineSemaphoreSubmitInfo value = {VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
                                                .waitSemaphoreValueCount = 1,
                                                .pWaitSemaphoreValues = &(uint64_t){1}};
   const VkSubmitInfo batches[] = {
      {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
       .pCommandBuffers = &current.commands},
      {VK_STRUCTURE_TYPE_SUBMIT_INFO, &value, 1, &current.gate,
       &(VkPipelineStageFlags){VK_PIPELINE_STAGE_ALL_COMMANDS_BIT}, 1, &current.commands},
   };
   SUCCEED(vkQueueSubmit(current.queue, count, &batches[first], VK_NULL_HANDLE));
}

static void
submit_nothing(void)
{
   submit(0, 0);
}

static void
submit_work(void)
{
   submit(0, 1);
}

static void
submit_gated(void)
{
   submit(1, 1);
}

static void
submit_both(void)
{
   submit(0, 2);
}

static void
open_gate(void)
{
   const VkSemaphoreSignalInfo info = {VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, NULL, current.gate,
                                       1};
   SUCCEED(vkSignalSemaphore(current.handle, &info));
}

static void
fork_idle_child(void)
{
   int status;
   const pid_t child = fork();

   if (!child)
      exit(0);
   REQUIRE(child > 0 && waitpid(child, &status, 0) == child && !status);
}

static void
leave_folder(void)
{
   REQUIRE(!chdir("/"));
}

static void
quit(void)
{
   _exit(0);
}

int
main(int argc, char **argv)
{
   static const struct {
      const char *name;
      void (*take)(void);
   } steps[] = {
      {"create", create},          {"destroy", destroy},        {"swap", swap},
      {"work", submit_work},       {"nothing", submit_nothing}, {"gated", submit_gated},
      {"work+gated", submit_both}, {"open", open_gate},         {"wait", wait_idle},
      {"fork", fork_idle_child},   {"chdir", leave_folder},     {"_exit", quit},
      {"queries", enable_queries}, {"lock", lock_profiling},
   };

   for (int i = 1; i < argc; i++) {
      size_t step = 0;
      while (step < ARRAY_SIZE(steps) && strcmp(argv[i], steps[step].name) != 0)
         step++;
      REQUIRE(step < ARRAY_SIZE(steps));
      steps[step].take();
   }
   return 0;
}
