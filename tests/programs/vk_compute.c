/* SPDX-License-Identifier: MIT */

/* A Vulkan compute program with no window, which submits in whatever way a test asks for. */

#include <fcntl.h>
#include <getopt.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <vulkan/vulkan.h>

#include "util/macros.h"
#include "vk_compute.spv.h"

#define MAX_DISPATCHES      64
#define MAX_COMMAND_BUFFERS 256
#define MAX_QUEUES          2
#define MAX_GPUS            2

#define CHECK(call) check(call, #call)

static const char usage[] =
   "usage: vk_compute [OPTION...]\n"
   "Each group has 64 threads. Each queue makes all the submits, which count from 0.\n"
   "  --groups N,N...      the dispatches of a command buffer (1,2,3)\n"
   "  --label NAME         put them in this label, and each in one of its own, \"pass N\"\n"
   "  --gpus NAME,NAME     use those whose names hold these, in turn; the second runs twice the groups\n"
   "  --idle-gpu NAME      have a device on this one too, but submit nothing to it\n"
   "  --submits N          (1)\n"
   "  --command-buffers N  in each submit (1)\n"
   "  --queues WHICH       graphics, compute or both (graphics)\n"
   "  --threads            submit from one thread per queue, all at once\n"
   "  --submit2            use vkQueueSubmit2\n"
   "  --no-wait            wait for the queues only at the end\n"
   "  --timeline           both queues; compute waits for a value that graphics signals later\n"
   "  --pause MS           after each submit\n"
   "  --touch FILE         create it before submit --touch-before N (0)\n"
   "  --devices N          do it all this often, each time with a new device (1)\n"
   "  --no-destroy         exit without destroying the last device\n"
   "  --kill               end by SIGKILL instead of destroying it\n"
   "  --exit STATUS        (0)\n";

static struct {
   uint32_t groups[MAX_DISPATCHES];
   unsigned num_dispatches;
   unsigned submits, command_buffers, pause_ms, touch_before, devices, exit_status;
   int threads, submit2, no_wait, timeline, no_destroy, kill;
   const char *queues, *touch, *label, *idle_gpu;
   char *gpus;
} options = {{1, 2, 3}, 3, .submits = 1, .command_buffers = 1, .devices = 1, .queues = "graphics"};

struct queue {
   const struct gpu *gpu;
   bool is_graphics;
   uint32_t family;
   VkQueue handle;
   VkCommandPool pool;
   VkCommandBuffer buffers[MAX_COMMAND_BUFFERS];
};

struct gpu {
   unsigned index;
   VkDevice device;
   VkPipelineLayout layout;
   VkPipeline pipeline;
   VkSemaphore timeline;
   struct queue queues[MAX_QUEUES];
   unsigned num_queues;
};

static pthread_barrier_t starting_line;
static PFN_vkCmdBeginDebugUtilsLabelEXT cmd_begin_label;
static PFN_vkCmdEndDebugUtilsLabelEXT cmd_end_label;

static _Noreturn void
fail(int status, const char *message)
{
   fputs(message, stderr);
   exit(status);
}

static void
check(VkResult result, const char *call)
{
   if (result < 0) {
      fprintf(stderr, "vk_compute: %.*s failed with %d\n", (int)strcspn(call, "("), call, result);
      exit(1);
   }
}

static unsigned
parse_number(const char *text)
{
   char *end;
   unsigned long number = strtoul(text, &end, 10);

   if (end == text || *end || number > UINT32_MAX)
      fail(2, usage);
   return number;
}

static void
parse_groups(char *list)
{
   for (options.num_dispatches = 0; list; options.num_dispatches++) {
      if (options.num_dispatches == MAX_DISPATCHES)
         fail(2, usage);
      options.groups[options.num_dispatches] = parse_number(strsep(&list, ","));
   }
}

static void
parse_options(int argc, char **argv)
{
   /* The numbers come first, in the order of `numbers`. */
   static const struct option known[] = {
      {"submits", required_argument, NULL, 'n'},
      {"command-buffers", required_argument, NULL, 'n'},
      {"pause", required_argument, NULL, 'n'},
      {"touch-before", required_argument, NULL, 'n'},
      {"devices", required_argument, NULL, 'n'},
      {"exit", required_argument, NULL, 'n'},
      {"groups", required_argument, NULL, 'g'},
      {"queues", required_argument, NULL, 'q'},
      {"touch", required_argument, NULL, 't'},
      {"label", required_argument, NULL, 'l'},
      {"gpus", required_argument, NULL, 'G'},
      {"idle-gpu", required_argument, NULL, 'i'},
      {"threads", no_argument, &options.threads, 1},
      {"submit2", no_argument, &options.submit2, 1},
      {"no-wait", no_argument, &options.no_wait, 1},
      {"timeline", no_argument, &options.timeline, 1},
      {"no-destroy", no_argument, &options.no_destroy, 1},
      {"kill", no_argument, &options.kill, 1},
      {NULL},
   };
   unsigned *const numbers[] = {&options.submits,  &options.command_buffers,
                                &options.pause_ms, &options.touch_before,
                                &options.devices,  &options.exit_status};

   for (int index = 0, option; (option = getopt_long(argc, argv, "", known, &index)) != -1;) {
      if (option == 'n')
         *numbers[index] = parse_number(optarg);
      else if (option == 'g')
         parse_groups(optarg);
      else if (option == 'q')
         options.queues = optarg;
      else if (option == 't')
         options.touch = optarg;
      else if (option == 'l')
         options.label = optarg;
      else if (option == 'G')
         options.gpus = optarg;
      else if (option == 'i')
         options.idle_gpu = optarg;
      else if (option)
         fail(2, usage);
   }

   if (optind < argc || !options.command_buffers || options.command_buffers > MAX_COMMAND_BUFFERS)
      fail(2, usage);
   if (options.timeline) {
      options.queues = "both";
      options.no_wait = true;
   }
}

static void
add_queue(struct gpu *gpu, VkPhysicalDevice physical, bool is_graphics)
{
   VkQueueFamilyProperties families[8];
   uint32_t count = ARRAY_SIZE(families);

   vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
   for (uint32_t i = 0; i < count; i++) {
      if (families[i].queueFlags & VK_QUEUE_COMPUTE_BIT &&
          !!(families[i].queueFlags & VK_QUEUE_GRAPHICS_BIT) == is_graphics) {
         gpu->queues[gpu->num_queues++] = (struct queue){gpu, is_graphics, i};
         return;
      }
   }
   fail(1, "vk_compute: the device has no such queue\n");
}

/* The compute queue comes first, so that its wait is submitted before the signal. */
static void
create_device(struct gpu *gpu, VkPhysicalDevice physical)
{
   static const float priority = 1;
   bool both = !strcmp(options.queues, "both");
   VkDeviceQueueCreateInfo queues[MAX_QUEUES];

   if (both || !strcmp(options.queues, "compute"))
      add_queue(gpu, physical, false);
   if (both || !strcmp(options.queues, "graphics"))
      add_queue(gpu, physical, true);
   if (!gpu->num_queues)
      fail(2, usage);

   for (unsigned i = 0; i < gpu->num_queues; i++) {
      queues[i] = (VkDeviceQueueCreateInfo){
         VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
         .queueFamilyIndex = gpu->queues[i].family,
         .queueCount = 1,
         .pQueuePriorities = &priority,
      };
   }

   VkPhysicalDeviceVulkan13Features features13 = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, .synchronization2 = options.submit2};
   const VkPhysicalDeviceVulkan12Features features12 = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, &features13,
      .timelineSemaphore = VK_TRUE};
   const VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &features12,
                                    .queueCreateInfoCount = gpu->num_queues,
                                    .pQueueCreateInfos = queues};
   CHECK(vkCreateDevice(physical, &info, NULL, &gpu->device));

   const VkSemaphoreTypeCreateInfo type = {VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                           .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
   const VkSemaphoreCreateInfo semaphore = {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type};
   CHECK(vkCreateSemaphore(gpu->device, &semaphore, NULL, &gpu->timeline));
}

static void
create_pipeline(struct gpu *gpu)
{
   const VkPipelineLayoutCreateInfo layout = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO};
   const VkShaderModuleCreateInfo code = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                          .codeSize = sizeof(vk_compute_spv),
                                          .pCode = vk_compute_spv};
   VkComputePipelineCreateInfo info = {
      VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT, .pName = "main"},
   };

   CHECK(vkCreatePipelineLayout(gpu->device, &layout, NULL, &gpu->layout));
   CHECK(vkCreateShaderModule(gpu->device, &code, NULL, &info.stage.module));
   info.layout = gpu->layout;
   CHECK(vkCreateComputePipelines(gpu->device, VK_NULL_HANDLE, 1, &info, NULL, &gpu->pipeline));
   vkDestroyShaderModule(gpu->device, info.stage.module, NULL);
}

static void
begin_label(VkCommandBuffer buffer, const char *name)
{
   const VkDebugUtilsLabelEXT label = {VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, .pLabelName = name};

   if (options.label)
      cmd_begin_label(buffer, &label);
}

static void
end_label(VkCommandBuffer buffer)
{
   if (options.label)
      cmd_end_label(buffer);
}

static void
record_dispatches(VkCommandBuffer buffer, unsigned scale)
{
   begin_label(buffer, options.label);
   for (unsigned i = 0; i < options.num_dispatches; i++) {
      char name[32];

      snprintf(name, sizeof(name), "pass %u", i);
      begin_label(buffer, name);
      vkCmdDispatch(buffer, options.groups[i] * scale, 1, 1);
      end_label(buffer);
   }
   end_label(buffer);
}

static void
record(struct queue *queue)
{
   VkDevice device = queue->gpu->device;
   const VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                         .queueFamilyIndex = queue->family};
   const VkCommandBufferBeginInfo begin = {
      VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
      .flags = options.no_wait ? VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT : 0};

   vkGetDeviceQueue(device, queue->family, 0, &queue->handle);
   CHECK(vkCreateCommandPool(device, &pool, NULL, &queue->pool));

   const VkCommandBufferAllocateInfo buffers = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                                .commandPool = queue->pool,
                                                .commandBufferCount = options.command_buffers};
   CHECK(vkAllocateCommandBuffers(device, &buffers, queue->buffers));

   for (unsigned i = 0; i < options.command_buffers; i++) {
      CHECK(vkBeginCommandBuffer(queue->buffers[i], &begin));
      vkCmdBindPipeline(queue->buffers[i], VK_PIPELINE_BIND_POINT_COMPUTE, queue->gpu->pipeline);
      record_dispatches(queue->buffers[i], queue->gpu->index + 1);
      CHECK(vkEndCommandBuffer(queue->buffers[i]));
   }
}

static void
submit_1(const struct queue *queue, uint32_t num_waits, uint32_t num_signals, uint64_t value)
{
   const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
   const VkTimelineSemaphoreSubmitInfo values = {VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
                                                 NULL,
                                                 num_waits,
                                                 &value,
                                                 num_signals,
                                                 &value};
   const VkSubmitInfo info = {
      VK_STRUCTURE_TYPE_SUBMIT_INFO,
      .pNext = &values,
      .waitSemaphoreCount = num_waits,
      .pWaitSemaphores = &queue->gpu->timeline,
      .pWaitDstStageMask = &stage,
      .commandBufferCount = options.command_buffers,
      .pCommandBuffers = queue->buffers,
      .signalSemaphoreCount = num_signals,
      .pSignalSemaphores = &queue->gpu->timeline,
   };

   CHECK(vkQueueSubmit(queue->handle, 1, &info, VK_NULL_HANDLE));
}

static void
submit_2(const struct queue *queue, uint32_t num_waits, uint32_t num_signals, uint64_t value)
{
   VkCommandBufferSubmitInfo buffers[MAX_COMMAND_BUFFERS];
   const VkSemaphoreSubmitInfo semaphore = {VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, NULL,
                                            queue->gpu->timeline, value,
                                            VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
   const VkSubmitInfo2 info = {
      VK_STRUCTURE_TYPE_SUBMIT_INFO_2,     .waitSemaphoreInfoCount = num_waits,
      .pWaitSemaphoreInfos = &semaphore,   .commandBufferInfoCount = options.command_buffers,
      .pCommandBufferInfos = buffers,      .signalSemaphoreInfoCount = num_signals,
      .pSignalSemaphoreInfos = &semaphore,
   };

   for (unsigned i = 0; i < options.command_buffers; i++)
      buffers[i] = (VkCommandBufferSubmitInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, NULL,
                                               queue->buffers[i]};
   CHECK(vkQueueSubmit2(queue->handle, 1, &info, VK_NULL_HANDLE));
}

static void
submit(const struct queue *queue, unsigned index)
{
   if (options.touch && index == options.touch_before && queue == queue->gpu->queues) {
      int fd = open(options.touch, O_WRONLY | O_CREAT, 0666);
      if (fd < 0 || close(fd))
         fail(1, "vk_compute: cannot create the file\n");
   }

   (options.submit2 ? submit_2 : submit_1)(queue, options.timeline && !queue->is_graphics,
                                           options.timeline && queue->is_graphics, index + 1);

   if (!options.no_wait)
      CHECK(vkQueueWaitIdle(queue->handle));
   if (options.pause_ms)
      usleep(options.pause_ms * 1000);
}

static void *
submit_all(void *queue)
{
   for (unsigned i = 0; i < options.submits; i++) {
      pthread_barrier_wait(&starting_line);
      submit(queue, i);
   }
   return NULL;
}

static void
submit_from_threads(struct queue **queues, unsigned count)
{
   pthread_t threads[MAX_GPUS * MAX_QUEUES];

   pthread_barrier_init(&starting_line, NULL, count);
   for (unsigned i = 0; i < count; i++) {
      if (pthread_create(&threads[i], NULL, submit_all, queues[i]))
         fail(1, "vk_compute: cannot start a thread\n");
   }
   for (unsigned i = 0; i < count; i++)
      pthread_join(threads[i], NULL);
   pthread_barrier_destroy(&starting_line);
}

static void
open_gpu(struct gpu *gpu, VkPhysicalDevice physical, unsigned index)
{
   *gpu = (struct gpu){.index = index};
   create_device(gpu, physical);
   create_pipeline(gpu);
   for (unsigned i = 0; i < gpu->num_queues; i++)
      record(&gpu->queues[i]);
}

static void
close_gpu(const struct gpu *gpu)
{
   for (unsigned i = 0; i < gpu->num_queues; i++)
      vkDestroyCommandPool(gpu->device, gpu->queues[i].pool, NULL);
   vkDestroySemaphore(gpu->device, gpu->timeline, NULL);
   vkDestroyPipeline(gpu->device, gpu->pipeline, NULL);
   vkDestroyPipelineLayout(gpu->device, gpu->layout, NULL);
   vkDestroyDevice(gpu->device, NULL);
}

static void
use_gpus(const VkPhysicalDevice *physical, unsigned num_gpus, bool is_last)
{
   struct gpu gpus[MAX_GPUS];
   struct queue *queues[MAX_GPUS * MAX_QUEUES];
   unsigned num_queues = 0;

   for (unsigned i = 0; i < num_gpus; i++) {
      open_gpu(&gpus[i], physical[i], i);
      for (unsigned j = 0; j < gpus[i].num_queues; j++)
         queues[num_queues++] = &gpus[i].queues[j];
   }

   if (options.threads)
      submit_from_threads(queues, num_queues);
   for (unsigned i = 0; !options.threads && i < options.submits * num_queues; i++)
      submit(queues[i % num_queues], i / num_queues);
   for (unsigned i = 0; i < num_gpus; i++)
      CHECK(vkDeviceWaitIdle(gpus[i].device));

   if (is_last && options.kill)
      raise(SIGKILL);
   if (is_last && options.no_destroy)
      exit((int)options.exit_status);
   for (unsigned i = 0; i < num_gpus; i++)
      close_gpu(&gpus[i]);
}

/* Prints the name of the first with this in its name, other than the one that is taken. */
static VkPhysicalDevice
find_gpu(VkInstance instance, const char *name, VkPhysicalDevice taken)
{
   VkPhysicalDevice all[8];
   VkPhysicalDeviceProperties properties;
   uint32_t count = ARRAY_SIZE(all);

   CHECK(vkEnumeratePhysicalDevices(instance, &count, all));
   for (uint32_t i = 0; i < count; i++) {
      vkGetPhysicalDeviceProperties(all[i], &properties);
      if (all[i] != taken && strcasestr(properties.deviceName, name)) {
         printf("%s\n", properties.deviceName);
         fflush(stdout);
         return all[i];
      }
   }
   fail(1, "vk_compute: there is no device\n");
}

int
main(int argc, char **argv)
{
   const VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                          .pApplicationName = "vk_compute",
                                          .apiVersion = VK_API_VERSION_1_3};
   const char *const extension = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
   VkInstanceCreateInfo info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                .pApplicationInfo = &application,
                                .ppEnabledExtensionNames = &extension};
   VkInstance instance;
   VkPhysicalDevice physical[MAX_GPUS] = {VK_NULL_HANDLE};
   unsigned num_gpus = 0;
   struct gpu idle;

   parse_options(argc, argv);
   info.enabledExtensionCount = options.label != NULL;
   CHECK(vkCreateInstance(&info, NULL, &instance));
   cmd_begin_label = (PFN_vkCmdBeginDebugUtilsLabelEXT)vkGetInstanceProcAddr(
      instance, "vkCmdBeginDebugUtilsLabelEXT");
   cmd_end_label =
      (PFN_vkCmdEndDebugUtilsLabelEXT)vkGetInstanceProcAddr(instance, "vkCmdEndDebugUtilsLabelEXT");
   do {
      const char *name = options.gpus ? strsep(&options.gpus, ",") : "";
      physical[num_gpus] = find_gpu(instance, name, physical[0]);
   } while (++num_gpus < MAX_GPUS && options.gpus);

   if (options.idle_gpu)
      open_gpu(&idle, find_gpu(instance, options.idle_gpu, physical[0]), 0);
   for (unsigned i = 1; i <= options.devices; i++)
      use_gpus(physical, num_gpus, i == options.devices);
   if (options.idle_gpu)
      close_gpu(&idle);
   vkDestroyInstance(instance, NULL);
   return (int)options.exit_status;
}
