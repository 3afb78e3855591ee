/* SPDX-License-Identifier: MIT */

/* vk_careful COUNTER measures three groups of 64 threads with VK_KHR_performance_query, twice, each
 * time from a new instance. Any call may fail: the attempt then ends, and destroys what it made.
 *
 * Each attempt prints "answer VALUE" or "refused CALL RESULT".
 */

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <vulkan/vulkan.h>

#include "vk_compute.spv.h"

#define MAX_COUNTERS 1024
/* Enough for more than one pass on AMD. */
#define NUM_CHOSEN 24

#define TYPE(name)     VK_STRUCTURE_TYPE_##name
#define EXT(name)      ((PFN_##name)vkGetInstanceProcAddr(made.instance, #name))
#define TRY(name, ...) succeeds(#name, EXT(name)(__VA_ARGS__))

static struct made {
   VkInstance instance;
   VkPhysicalDevice gpu;
   uint32_t chosen[NUM_CHOSEN];
   VkQueryPoolPerformanceCreateInfoKHR choice;
   VkDevice device;
   VkPipelineLayout layout;
   VkShaderModule shader;
   VkPipeline pipeline;
   VkQueryPool queries;
   VkCommandPool pool;
   VkCommandBuffer commands;
   bool has_lock;
} made;

static bool
succeeds(const char *call, VkResult result)
{
   if (result != VK_SUCCESS)
      printf("refused %s %d\n", call, result);
   return result == VK_SUCCESS;
}

static bool
find_gpu(void)
{
   const VkApplicationInfo version = {TYPE(APPLICATION_INFO), .apiVersion = VK_API_VERSION_1_2};
   const VkInstanceCreateInfo info = {TYPE(INSTANCE_CREATE_INFO), .pApplicationInfo = &version};

   return TRY(vkCreateInstance, &info, NULL, &made.instance) &&
          TRY(vkEnumeratePhysicalDevices, made.instance, &(uint32_t){1}, &made.gpu);
}

/* The named one comes first. */
static bool
choose_counters(const char *name)
{
   static VkPerformanceCounterDescriptionKHR known[MAX_COUNTERS];
   uint32_t count = MAX_COUNTERS, named = 0;

   for (uint32_t i = 0; i < count; i++)
      known[i].sType = TYPE(PERFORMANCE_COUNTER_DESCRIPTION_KHR);
   if (!TRY(vkEnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR, made.gpu, 0, &count,
            NULL, known))
      return false;

   while (named < count && strcmp(known[named].name, name) != 0)
      named++;
   made.choice = (VkQueryPoolPerformanceCreateInfoKHR){TYPE(QUERY_POOL_PERFORMANCE_CREATE_INFO_KHR),
                                                       .pCounterIndices = made.chosen};
   for (uint32_t i = 0; i < count && i < NUM_CHOSEN; i++)
      made.chosen[made.choice.counterIndexCount++] = (named + i) % count;
   return succeeds(name, named < count ? VK_SUCCESS : VK_ERROR_FEATURE_NOT_PRESENT);
}

static bool
create_device(void)
{
   const char *const extension = VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME;
   VkPhysicalDeviceHostQueryResetFeatures reset = {TYPE(PHYSICAL_DEVICE_HOST_QUERY_RESET_FEATURES),
                                                   NULL, true};
   const VkPhysicalDevicePerformanceQueryFeaturesKHR features = {
      TYPE(PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR), &reset, true};
   const VkDeviceQueueCreateInfo queue = {TYPE(DEVICE_QUEUE_CREATE_INFO), .queueCount = 1,
                                          .pQueuePriorities = &(float){1}};
   const VkDeviceCreateInfo info = {
      TYPE(DEVICE_CREATE_INFO),   &features,
      .queueCreateInfoCount = 1,  .pQueueCreateInfos = &queue,
      .enabledExtensionCount = 1, .ppEnabledExtensionNames = &extension};

   return TRY(vkCreateDevice, made.gpu, &info, NULL, &made.device);
}

static bool
create_pipeline(void)
{
   const VkPipelineLayoutCreateInfo layout = {TYPE(PIPELINE_LAYOUT_CREATE_INFO)};
   const VkShaderModuleCreateInfo code = {
      TYPE(SHADER_MODULE_CREATE_INFO), .codeSize = sizeof(vk_compute_spv), .pCode = vk_compute_spv};

   if (!TRY(vkCreatePipelineLayout, made.device, &layout, NULL, &made.layout) ||
       !TRY(vkCreateShaderModule, made.device, &code, NULL, &made.shader))
      return false;

   const VkComputePipelineCreateInfo info = {
      TYPE(COMPUTE_PIPELINE_CREATE_INFO),
      .stage = {TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO), .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .module = made.shader, .pName = "main"},
      .layout = made.layout,
   };
   return TRY(vkCreateComputePipelines, made.device, VK_NULL_HANDLE, 1, &info, NULL,
              &made.pipeline);
}

static bool
create_pools(void)
{
   const VkAcquireProfilingLockInfoKHR lock = {TYPE(ACQUIRE_PROFILING_LOCK_INFO_KHR)};
   const VkCommandPoolCreateInfo pool = {TYPE(COMMAND_POOL_CREATE_INFO)};
   const VkQueryPoolCreateInfo queries = {TYPE(QUERY_POOL_CREATE_INFO), &made.choice,
                                          .queryType = VK_QUERY_TYPE_PERFORMANCE_QUERY_KHR,
                                          .queryCount = 1};

   made.has_lock = TRY(vkAcquireProfilingLockKHR, made.device, &lock);
   return made.has_lock && TRY(vkCreateQueryPool, made.device, &queries, NULL, &made.queries) &&
          TRY(vkCreateCommandPool, made.device, &pool, NULL, &made.pool);
}

static bool
record(void)
{
   const VkCommandBufferAllocateInfo one = {TYPE(COMMAND_BUFFER_ALLOCATE_INFO),
                                            .commandPool = made.pool, .commandBufferCount = 1};
   const VkCommandBufferBeginInfo begin = {TYPE(COMMAND_BUFFER_BEGIN_INFO)};

   if (!TRY(vkAllocateCommandBuffers, made.device, &one, &made.commands) ||
       !TRY(vkBeginCommandBuffer, made.commands, &begin))
      return false;

   vkCmdBindPipeline(made.commands, VK_PIPELINE_BIND_POINT_COMPUTE, made.pipeline);
   vkCmdBeginQuery(made.commands, made.queries, 0, 0);
   vkCmdDispatch(made.commands, 3, 1, 1);
   vkCmdEndQuery(made.commands, made.queries, 0);
   return TRY(vkEndCommandBuffer, made.commands);
}

static void
measure(void)
{
   VkPerformanceQuerySubmitInfoKHR pass = {TYPE(PERFORMANCE_QUERY_SUBMIT_INFO_KHR)};
   const VkSubmitInfo submit = {TYPE(SUBMIT_INFO), &pass, .commandBufferCount = 1,
                                .pCommandBuffers = &made.commands};
   VkPerformanceCounterResultKHR values[NUM_CHOSEN];
   uint32_t num_passes;
   VkQueue queue;

   EXT(vkGetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR)
   (made.gpu, &made.choice, &num_passes);
   if (!succeeds("passes", num_passes ? VK_SUCCESS : VK_ERROR_UNKNOWN))
      return;

   vkGetDeviceQueue(made.device, 0, 0, &queue);
   vkResetQueryPool(made.device, made.queries, 0, 1);
   for (; pass.counterPassIndex < num_passes; pass.counterPassIndex++) {
      if (!TRY(vkQueueSubmit, queue, 1, &submit, VK_NULL_HANDLE) || !TRY(vkQueueWaitIdle, queue))
         return;
   }
   if (TRY(vkGetQueryPoolResults, made.device, made.queries, 0, 1, sizeof(values), values,
           sizeof(values), VK_QUERY_RESULT_WAIT_BIT))
      printf("answer %g\n", values[0].float64);
}

static void
clean_up(void)
{
   if (made.device) {
      vkDeviceWaitIdle(made.device);
      vkDestroyCommandPool(made.device, made.pool, NULL);
      vkDestroyQueryPool(made.device, made.queries, NULL);
      if (made.has_lock)
         EXT(vkReleaseProfilingLockKHR)(made.device);
      vkDestroyPipeline(made.device, made.pipeline, NULL);
      vkDestroyShaderModule(made.device, made.shader, NULL);
      vkDestroyPipelineLayout(made.device, made.layout, NULL);
      vkDestroyDevice(made.device, NULL);
   }
   vkDestroyInstance(made.instance, NULL);
   made = (struct made){0};
}

int
main(int argc, char **argv)
{
   setlinebuf(stdout);
   for (int i = 0; i < 2 && argc == 2; i++) {
      if (find_gpu() && choose_counters(argv[1]) && create_device() && create_pipeline() &&
          create_pools() && record())
         measure();
      clean_up();
   }
   return argc == 2 ? 0 : 2;
}
