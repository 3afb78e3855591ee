/* SPDX-License-Identifier: MIT */

/* A Vulkan program that takes the steps named on its command line, for lives that are not the
 * usual one. It starts with no instance, and ends without cleaning up.
 */

#include <fcntl.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <vulkan/vulkan.h>

#include "util/macros.h"
#include "vk_steps.spv.h"
#include "vk_steps_results.spv.h"

#define NUM_THREADS        8
#define SUBMITS_PER_THREAD 10
#define NUM_RESULTS        256

#define REQUIRE(condition) require(condition, #condition)
#define SUCCEED(call)      require((call) == VK_SUCCESS, #call)

struct device {
   VkInstance instance;
   VkDevice handle;
   VkQueue queue;
   VkCommandPool pool;
   VkCommandBuffer commands;
   VkSemaphore gate;
   VkPipelineLayout layout;
   VkPipeline pipeline;
};

static _Thread_local struct device current, other;
static bool with_queries;
static const char *extension;
static _Thread_local uint32_t num_groups;

static void
require(bool condition, const char *text)
{
   if (!condition) {
      fprintf(stderr, "vk_steps: failed: %s\n", text);
      exit(1);
   }
}

static VkCommandBuffer
allocate(VkCommandBufferLevel level)
{
   const VkCommandBufferAllocateInfo one = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL,
                                            current.pool, level, 1};
   VkCommandBuffer commands;

   SUCCEED(vkAllocateCommandBuffers(current.handle, &one, &commands));
   return commands;
}

static void
begin(VkCommandBuffer commands)
{
   const VkCommandBufferInheritanceInfo nothing = {
      VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO};
   const VkCommandBufferBeginInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, NULL,
                                          VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT, &nothing};
   SUCCEED(vkBeginCommandBuffer(commands, &info));
}

static void
create_pool(void)
{
   const VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                         .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT};
   SUCCEED(vkCreateCommandPool(current.handle, &pool, NULL, &current.pool));

   current.commands = allocate(VK_COMMAND_BUFFER_LEVEL_PRIMARY);
   begin(current.commands);
   SUCCEED(vkEndCommandBuffer(current.commands));
}

static void
create_from(const VkInstanceCreateInfo *instance, const VkDeviceCreateInfo *device)
{
   VkPhysicalDevice gpu;

   current = (struct device){0};
   SUCCEED(vkCreateInstance(instance, NULL, &current.instance));
   SUCCEED(vkEnumeratePhysicalDevices(current.instance, &(uint32_t){1}, &gpu));
   SUCCEED(vkCreateDevice(gpu, device, NULL, &current.handle));
   vkGetDeviceQueue(current.handle, 0, 0, &current.queue);
   create_pool();
}

static void
create(void)
{
   const VkApplicationInfo version = {VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .apiVersion = VK_API_VERSION_1_2};
   const VkInstanceCreateInfo instance = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                          .pApplicationInfo = &version};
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
                                      .enabledExtensionCount = !!extension,
                                      .ppEnabledExtensionNames = &extension};
   const VkSemaphoreTypeCreateInfo timeline = {VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                               .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
   const VkSemaphoreCreateInfo gate = {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &timeline};

   create_from(&instance, &device);
   SUCCEED(vkCreateSemaphore(current.handle, &gate, NULL, &current.gate));
}

/* Vulkan 1.0, with no extension. Such a device cannot be gated. */
static void
create_oldest(void)
{
   const VkInstanceCreateInfo instance = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO};
   const VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                          .queueCount = 1, .pQueuePriorities = &(float){1}};
   const VkDeviceCreateInfo device = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                      .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue};

   create_from(&instance, &device);
}

static void
enable_queries(void)
{
   with_queries = true;
   extension = VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME;
}

static void
enable_intel_queries(void)
{
   extension = VK_INTEL_PERFORMANCE_QUERY_EXTENSION_NAME;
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
   vkDestroyPipeline(current.handle, current.pipeline, NULL);
   vkDestroyPipelineLayout(current.handle, current.layout, NULL);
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

/* One batch with no commands, and one that has them twice. */
static void
submit_twice(void)
{
   const VkCommandBuffer both[] = {current.commands, current.commands};
   const VkSubmitInfo batches[] = {
      {VK_STRUCTURE_TYPE_SUBMIT_INFO},
      {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 2, .pCommandBuffers = both},
   };
   SUCCEED(vkQueueSubmit(current.queue, ARRAY_SIZE(batches), batches, VK_NULL_HANDLE));
}

static void
create_pipeline(const uint32_t *words, size_t size_B, const VkDescriptorSetLayout *set)
{
   const VkPipelineLayoutCreateInfo layout = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                              .setLayoutCount = !!set, .pSetLayouts = set};
   SUCCEED(vkCreatePipelineLayout(current.handle, &layout, NULL, &current.layout));

   const VkShaderModuleCreateInfo code = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                          .codeSize = size_B, .pCode = words};
   VkShaderModule module;
   SUCCEED(vkCreateShaderModule(current.handle, &code, NULL, &module));

   const VkComputePipelineCreateInfo info = {
      VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, .layout = current.layout,
      .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, NULL, 0,
                VK_SHADER_STAGE_COMPUTE_BIT, module, "main"}};
   SUCCEED(
      vkCreateComputePipelines(current.handle, VK_NULL_HANDLE, 1, &info, NULL, &current.pipeline));
   vkDestroyShaderModule(current.handle, module, NULL);
}

/* Each dispatch has one group more than the last. */
static void
record_dispatch(VkCommandBuffer commands)
{
   if (!current.pipeline)
      create_pipeline(shader, sizeof(shader), NULL);

   begin(commands);
   vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, current.pipeline);
   vkCmdDispatch(commands, ++num_groups, 1, 1);
   SUCCEED(vkEndCommandBuffer(commands));
}

static void
record(void)
{
   record_dispatch(current.commands);
}

static void
record_secondary(void)
{
   VkCommandBuffer secondary = allocate(VK_COMMAND_BUFFER_LEVEL_SECONDARY);
   record_dispatch(secondary);

   begin(current.commands);
   vkCmdExecuteCommands(current.commands, 1, &secondary);
   SUCCEED(vkEndCommandBuffer(current.commands));
}

static void
add_buffer(void)
{
   current.commands = allocate(VK_COMMAND_BUFFER_LEVEL_PRIMARY);
}

static void
replace_buffer(void)
{
   vkFreeCommandBuffers(current.handle, current.pool, 1, &current.commands);
   add_buffer();
}

static void
reset_pool(void)
{
   SUCCEED(vkResetCommandPool(current.handle, current.pool, 0));
}

static void
replace_pool(void)
{
   vkDestroyCommandPool(current.handle, current.pool, NULL);
   create_pool();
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

/* Becomes a program that dispatches one group. */
static void
replace_program(void)
{
   execl("/proc/self/exe", "vk_steps", "create", "record", "work", "destroy", NULL);
   _exit(1);
}

static void
spawn(void)
{
   int status;
   const pid_t child = fork();

   if (!child)
      replace_program();
   REQUIRE(child > 0 && waitpid(child, &status, 0) == child && !status);
}

/* Until the capture has its file. */
static void
await_output(void)
{
   const char *path = getenv("GPUPROF_OUTPUT");
   struct stat status;

   while (path && (stat(path, &status) || status.st_size < 64))
      usleep(1000);
}

static void *
submit_on_own_device(void *barrier)
{
   create();
   record();
   pthread_barrier_wait(barrier);
   for (int i = 0; i < SUBMITS_PER_THREAD; i++) {
      submit_work();
      wait_idle();
   }
   destroy();
   return NULL;
}

static void
run_threads(void)
{
   pthread_t threads[NUM_THREADS];
   pthread_barrier_t barrier;

   REQUIRE(!pthread_barrier_init(&barrier, NULL, NUM_THREADS));
   for (int i = 0; i < NUM_THREADS; i++)
      REQUIRE(!pthread_create(&threads[i], NULL, submit_on_own_device, &barrier));
   for (int i = 0; i < NUM_THREADS; i++)
      pthread_join(threads[i], NULL);
}

/* For lavapipe, whose one memory type is coherent. It needs the step push-descriptors. */
static void
print_results(void)
{
   const VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                    .size = NUM_RESULTS * sizeof(uint32_t),
                                    .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT};
   const VkMemoryAllocateInfo room = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                      .allocationSize = 1 << 16};
   VkDescriptorBufferInfo target = {.range = VK_WHOLE_SIZE};
   VkDeviceMemory memory;
   uint32_t *results;

   SUCCEED(vkCreateBuffer(current.handle, &info, NULL, &target.buffer));
   SUCCEED(vkAllocateMemory(current.handle, &room, NULL, &memory));
   SUCCEED(vkBindBufferMemory(current.handle, target.buffer, memory, 0));
   SUCCEED(vkMapMemory(current.handle, memory, 0, VK_WHOLE_SIZE, 0, (void **)&results));

   const VkDescriptorSetLayoutBinding binding = {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1,
                                                 VK_SHADER_STAGE_COMPUTE_BIT};
   const VkDescriptorSetLayoutCreateInfo bindings = {
      VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, NULL,
      VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR, 1, &binding};
   VkDescriptorSetLayout set;
   SUCCEED(vkCreateDescriptorSetLayout(current.handle, &bindings, NULL, &set));
   create_pipeline(results_shader, sizeof(results_shader), &set);

   const VkWriteDescriptorSet write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, .descriptorCount = 1,
                                       .descriptorType = binding.descriptorType,
                                       .pBufferInfo = &target};
   const PFN_vkCmdPushDescriptorSetKHR push = (PFN_vkCmdPushDescriptorSetKHR)vkGetDeviceProcAddr(
      current.handle, "vkCmdPushDescriptorSetKHR");
   begin(current.commands);
   vkCmdBindPipeline(current.commands, VK_PIPELINE_BIND_POINT_COMPUTE, current.pipeline);
   push(current.commands, VK_PIPELINE_BIND_POINT_COMPUTE, current.layout, 0, 1, &write);
   vkCmdDispatch(current.commands, NUM_RESULTS / 64, 1, 1);
   SUCCEED(vkEndCommandBuffer(current.commands));
   submit_work();
   wait_idle();

   for (int i = 0; i < NUM_RESULTS; i++)
      printf("%u\n", results[i]);
   vkDestroyDescriptorSetLayout(current.handle, set, NULL);
   vkDestroyBuffer(current.handle, target.buffer, NULL);
   vkFreeMemory(current.handle, memory, NULL);
}

static void
enable_push_descriptors(void)
{
   extension = VK_KHR_PUSH_DESCRIPTOR_EXTENSION_NAME;
}

static void
leave_folder(void)
{
   REQUIRE(!chdir("/"));
}

static void
check_stdin(void)
{
   REQUIRE(fcntl(STDIN_FILENO, F_GETFD) >= 0);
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
      {"create", create},
      {"create-1.0", create_oldest},
      {"destroy", destroy},
      {"swap", swap},
      {"work", submit_work},
      {"nothing", submit_nothing},
      {"gated", submit_gated},
      {"work+gated", submit_both},
      {"open", open_gate},
      {"wait", wait_idle},
      {"fork", fork_idle_child},
      {"exec", replace_program},
      {"spawn", spawn},
      {"await-output", await_output},
      {"threads", run_threads},
      {"push-descriptors", enable_push_descriptors},
      {"print", print_results},
      {"chdir", leave_folder},
      {"_exit", quit},
      {"check-stdin", check_stdin},
      {"queries", enable_queries},
      {"lock", lock_profiling},
      {"intel-queries", enable_intel_queries},
      {"twice", submit_twice},
      {"record", record},
      {"secondary", record_secondary},
      {"add-buffer", add_buffer},
      {"replace-buffer", replace_buffer},
      {"reset-pool", reset_pool},
      {"replace-pool", replace_pool},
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
