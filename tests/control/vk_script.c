/* SPDX-License-Identifier: MIT */

/* A Vulkan program that takes the steps on its command line, to label work and control captures.
 *
 *    N                  dispatch N groups of 64 threads
 *    +NAME  -  !NAME    begin, end or insert a label in the command buffer
 *    q+NAME  q-  q!NAME the same on the queue
 *    {  }               record what is between them in a secondary command buffer
 *    submit  submit2    submit what was recorded, or else the last command buffer again
 *    post               the same, without waiting for it
 *    reuse              record over the last command buffer
 *    begin  end         call gpuprof/control.h, and print the outcome
 *    race               begin and end captures on several threads, while submitting
 *    destroy  create    end the device, which exists from the start, or make another
 *    clocks             pause, then print CLOCK_MONOTONIC and CLOCK_BOOTTIME
 *    =NAME              name the pipeline
 *    frames=N           N times, submit as above and insert AmdFrameEnd on the queue
 *    sleep=MS           do nothing for that long
 *    memory             print the bytes in use on the heap, and the most that were resident
 *    kill               leave without running what is registered for the exit
 */

#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>
#include <vulkan/vulkan.h>

#include <gpuprof/control.h>

#include "../programs/print_clocks.h"
#include "util/macros.h"
#include "vk_script.spv.h"

#define TYPE(name)    VK_STRUCTURE_TYPE_##name
#define SUCCEED(call) require((call) == VK_SUCCESS, #call)
#define EXT(name)     ((PFN_vk##name)vkGetInstanceProcAddr(instance, "vk" #name))

static VkInstance instance;
static VkDevice device;
static VkQueue queue;
static VkCommandPool pool;
static VkPipelineLayout layout;
static VkPipeline pipeline;
/* The first two are set while they are being recorded. */
static VkCommandBuffer primary, secondary, last;

static void
require(bool condition, const char *text)
{
   if (!condition) {
      fprintf(stderr, "vk_script: failed: %s\n", text);
      exit(1);
   }
}

static void
make_pipeline(void)
{
   VkComputePipelineCreateInfo info = {TYPE(COMPUTE_PIPELINE_CREATE_INFO),
                                       .stage = {TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO),
                                                 .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                                 .pName = "main"}};
   const VkShaderModuleCreateInfo module = {TYPE(SHADER_MODULE_CREATE_INFO), NULL, 0, sizeof(code),
                                            code};

   SUCCEED(vkCreateShaderModule(device, &module, NULL, &info.stage.module));
   SUCCEED(vkCreatePipelineLayout(
      device, &(VkPipelineLayoutCreateInfo){TYPE(PIPELINE_LAYOUT_CREATE_INFO)}, NULL, &layout));
   info.layout = layout;
   SUCCEED(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
   vkDestroyShaderModule(device, info.stage.module, NULL);
}

static void
make_device(void)
{
   const VkInstanceCreateInfo instance_info = {
      TYPE(INSTANCE_CREATE_INFO),
      .pApplicationInfo =
         &(VkApplicationInfo){TYPE(APPLICATION_INFO), .apiVersion = VK_API_VERSION_1_3},
      .enabledExtensionCount = 1,
      .ppEnabledExtensionNames = &(const char *){VK_EXT_DEBUG_UTILS_EXTENSION_NAME}};
   const VkDeviceCreateInfo device_info = {
      TYPE(DEVICE_CREATE_INFO),
      &(VkPhysicalDeviceVulkan13Features){TYPE(PHYSICAL_DEVICE_VULKAN_1_3_FEATURES),
                                          .synchronization2 = true},
      .queueCreateInfoCount = 1,
      .pQueueCreateInfos =
         &(VkDeviceQueueCreateInfo){TYPE(DEVICE_QUEUE_CREATE_INFO), NULL, 0, 0, 1, &(float){1}}};
   const VkCommandPoolCreateInfo pool_info = {TYPE(COMMAND_POOL_CREATE_INFO), NULL,
                                              VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT};
   VkPhysicalDevice gpu;

   SUCCEED(vkCreateInstance(&instance_info, NULL, &instance));
   SUCCEED(vkEnumeratePhysicalDevices(instance, &(uint32_t){1}, &gpu));
   SUCCEED(vkCreateDevice(gpu, &device_info, NULL, &device));
   SUCCEED(vkCreateCommandPool(device, &pool_info, NULL, &pool));
   vkGetDeviceQueue(device, 0, 0, &queue);
   make_pipeline();
}

static void
end_device(void)
{
   vkDestroyCommandPool(device, pool, NULL);
   vkDestroyPipeline(device, pipeline, NULL);
   vkDestroyPipelineLayout(device, layout, NULL);
   vkDestroyDevice(device, NULL);
   vkDestroyInstance(instance, NULL);
}

/* A new command buffer, unless one is given. */
static VkCommandBuffer
start_recording(VkCommandBuffer commands, VkCommandBufferLevel level)
{
   const VkCommandBufferAllocateInfo one = {TYPE(COMMAND_BUFFER_ALLOCATE_INFO), NULL, pool, level,
                                            1};
   const VkCommandBufferBeginInfo info = {
      TYPE(COMMAND_BUFFER_BEGIN_INFO),
      .pInheritanceInfo = &(VkCommandBufferInheritanceInfo){TYPE(COMMAND_BUFFER_INHERITANCE_INFO)}};

   if (!commands)
      SUCCEED(vkAllocateCommandBuffers(device, &one, &commands));
   SUCCEED(vkBeginCommandBuffer(commands, &info));
   return commands;
}

static VkCommandBuffer
get_commands(void)
{
   if (!primary)
      primary = start_recording(NULL, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
   return secondary ? secondary : primary;
}

static void
reuse(void)
{
   primary = start_recording(last, VK_COMMAND_BUFFER_LEVEL_PRIMARY);
}

static void
open_secondary(void)
{
   secondary = start_recording(NULL, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
}

static void
close_secondary(void)
{
   VkCommandBuffer inner = secondary;

   secondary = NULL;
   SUCCEED(vkEndCommandBuffer(inner));
   vkCmdExecuteCommands(get_commands(), 1, &inner);
}

static void
post_as(bool is_version2)
{
   if (primary) {
      SUCCEED(vkEndCommandBuffer(primary));
      last = primary;
      primary = NULL;
   }

   const VkSubmitInfo batch = {TYPE(SUBMIT_INFO), .commandBufferCount = 1,
                               .pCommandBuffers = &last};
   const VkCommandBufferSubmitInfo buffer = {TYPE(COMMAND_BUFFER_SUBMIT_INFO), NULL, last};
   const VkSubmitInfo2 batch2 = {TYPE(SUBMIT_INFO_2), .commandBufferInfoCount = 1,
                                 .pCommandBufferInfos = &buffer};

   SUCCEED(is_version2 ? vkQueueSubmit2(queue, 1, &batch2, VK_NULL_HANDLE)
                       : vkQueueSubmit(queue, 1, &batch, VK_NULL_HANDLE));
}

static void
post(void)
{
   post_as(false);
}

static void
submit(void)
{
   post_as(false);
   SUCCEED(vkQueueWaitIdle(queue));
}

static void
submit2(void)
{
   post_as(true);
   SUCCEED(vkQueueWaitIdle(queue));
}

static void
begin_capture(void)
{
   printf("begin %d\n", gpuprof_begin_capture());
}

/* The size is that of the file as the call left it. */
static void
end_capture(void)
{
   const char *path;
   const int result = gpuprof_end_capture(&path);
   FILE *file = path ? fopen(path, "r") : NULL;

   require(!result == !!file, "there is a file if the capture succeeded");
   if (file) {
      fseek(file, 0, SEEK_END);
      printf("end 0 %s %ld\n", path, ftell(file));
      fclose(file);
   } else {
      printf("end %d\n", result);
   }
}

static atomic_int num_racers;

static void *
run_racer(void *data)
{
   for (int i = 0; i < 5; i++) {
      begin_capture();
      usleep(5000);
      end_capture();
   }
   num_racers--;
   return NULL;
}

static void
race(void)
{
   pthread_t threads[3];

   num_racers = ARRAY_SIZE(threads);
   for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
      require(!pthread_create(&threads[i], NULL, run_racer, NULL), "a thread starts");
   while (num_racers)
      submit();
   for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
      pthread_join(threads[i], NULL);
}

/* The file is written by another thread, which destroying the device waits for. */
static void
die(void)
{
   end_device();
   fflush(stdout);
   _exit(0);
}

static void
label(const char *step)
{
   const bool is_on_queue = *step == 'q';
   const char kind = step[is_on_queue];
   require(kind && strchr("+-!", kind), step);

   const VkDebugUtilsLabelEXT info = {TYPE(DEBUG_UTILS_LABEL_EXT), NULL, step + is_on_queue + 1};

   if (is_on_queue && kind == '+')
      EXT(QueueBeginDebugUtilsLabelEXT)(queue, &info);
   else if (is_on_queue && kind == '!')
      EXT(QueueInsertDebugUtilsLabelEXT)(queue, &info);
   else if (is_on_queue)
      EXT(QueueEndDebugUtilsLabelEXT)(queue);
   else if (kind == '+')
      EXT(CmdBeginDebugUtilsLabelEXT)(get_commands(), &info);
   else if (kind == '!')
      EXT(CmdInsertDebugUtilsLabelEXT)(get_commands(), &info);
   else
      EXT(CmdEndDebugUtilsLabelEXT)(get_commands());
}

static void
run_frames(unsigned count)
{
   while (count--) {
      submit();
      label("q!AmdFrameEnd");
   }
}

static void
print_memory(void)
{
   const struct mallinfo2 heap = mallinfo2();
   struct rusage usage;

   getrusage(RUSAGE_SELF, &usage);
   printf("memory %zu %ld\n", heap.uordblks + heap.hblkhd, usage.ru_maxrss * 1024);
}

static void
take_step(const char *step)
{
   static const struct {
      const char *name;
      void (*take)(void);
   } words[] = {
      {"{", open_secondary},
      {"}", close_secondary},
      {"submit", submit},
      {"submit2", submit2},
      {"reuse", reuse},
      {"begin", begin_capture},
      {"end", end_capture},
      {"race", race},
      {"destroy", end_device},
      {"create", make_device},
      {"kill", die},
      {"post", post},
      {"clocks", print_clocks},
      {"memory", print_memory},
   };

   for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
      if (!strcmp(step, words[i].name)) {
         words[i].take();
         return;
      }
   }

   const uint32_t num_groups = strtoul(step, NULL, 10);
   if (*step >= '1' && *step <= '9') {
      vkCmdBindPipeline(get_commands(), VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
      vkCmdDispatch(get_commands(), num_groups, 1, 1);
   } else if (*step == '=') {
      const VkDebugUtilsObjectNameInfoEXT info = {TYPE(DEBUG_UTILS_OBJECT_NAME_INFO_EXT), NULL,
                                                  VK_OBJECT_TYPE_PIPELINE, (uint64_t)pipeline,
                                                  step + 1};
      SUCCEED(EXT(SetDebugUtilsObjectNameEXT)(device, &info));
   } else if (!strncmp(step, "frames=", strlen("frames="))) {
      run_frames(strtoul(strchr(step, '=') + 1, NULL, 10));
   } else if (!strncmp(step, "sleep=", strlen("sleep="))) {
      usleep(strtoul(strchr(step, '=') + 1, NULL, 10) * 1000);
   } else {
      label(step);
   }
}

int
main(int argc, char **argv)
{
   make_device();
   for (int i = 1; i < argc; i++)
      take_step(argv[i]);
   return 0;
}
