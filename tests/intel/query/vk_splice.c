/* SPDX-License-Identifier: MIT */

/* vk_splice SET [METRICS]
 *
 * Measures some dispatches with the driver's VK_INTEL_performance_query. Then it submits the same
 * command buffer again, with the driver's two MI_REPORT_PERF_COUNT commands overwritten by calls to
 * our packets, and prints the driver's struct, our reading of it, and our own result.
 */

#include <dlfcn.h>
#include <i915_drm.h>
#include <stdarg.h>
#include <string.h>
#include <sys/ioctl.h>
#include <vulkan/vulkan.h>

#include "fake_gpu.h"
#include "kernel.h"
#include "sim/intel/xe_uapi.h"
#include "util/macros.h"
#include "vk_splice.spv.h"

#define VK(call)             CHECK((call) == VK_SUCCESS)
#define EXTENSION(gpu, name) ((PFN_##name)vkGetDeviceProcAddr((gpu)->device, #name))

#define REPORT_PERF_COUNT 0x14000002u
#define CALL_BATCH        0x18c00101u
#define END_BATCH         0x05000000u

/* The query's memory comes first, and then a page for each end's packets. */
#define PAGE_B   4096u
#define BUFFER_B (3 * (size_t)PAGE_B)

/* A larger mapping is one of the driver's pools. */
#define MAX_BATCH_B (1u << 20)

struct gpu {
   VkInstance instance;
   VkDevice device;
   VkQueue queue;
   VkQueryPool pool;
   VkCommandBuffer commands;
   uint32_t version;
   uint8_t *memory;
   uint64_t address;
};

/* Old ANV has the config four bytes before the place where Linux has it. */
static bool misplaces_config;

/* The driver's file and queue, as of its latest submission to xe. */
static struct device xe_driver;

PUBLIC int
ioctl(int fd, unsigned long request, ...)
{
   int (*next)(int, unsigned long, void *) = (__typeof__(next))dlsym(RTLD_NEXT, "ioctl");
   va_list arguments;

   va_start(arguments, request);
   void *argument = va_arg(arguments, void *);
   va_end(arguments);

   if (_IOC_TYPE(request) == DRM_IOCTL_BASE && _IOC_NR(request) == _IOC_NR(XE_IOCTL_EXEC))
      xe_driver = (struct device){fd, .contexts = {((struct xe_exec *)argument)->queue_id}};
   if (!misplaces_config || request != DRM_IOCTL_I915_QUERY)
      return next(fd, request, argument);

   struct drm_i915_query *query = argument;
   const struct drm_i915_query_item *item = (void *)(uintptr_t)query->items_ptr;
   struct drm_i915_query_perf_config *config = (void *)(uintptr_t)item->data_ptr;

   memmove(config + 1, config->data, sizeof(struct drm_i915_perf_oa_config));
   const int result = next(fd, request, query);
   memmove(config->data, config + 1, sizeof(struct drm_i915_perf_oa_config));
   return result;
}

static VkPhysicalDevice
create_device(struct gpu *gpu)
{
   const VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                          .apiVersion = VK_API_VERSION_1_2};
   const VkInstanceCreateInfo instance = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                          .pApplicationInfo = &application};
   const VkPhysicalDeviceBufferDeviceAddressFeatures features = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES,
      .bufferDeviceAddress = VK_TRUE};
   const VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                          .queueCount = 1, .pQueuePriorities = &(float){1}};
   const char *const extensions[] = {"VK_INTEL_performance_query", "VK_KHR_buffer_device_address"};
   const VkDeviceCreateInfo device = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                      &features,
                                      .queueCreateInfoCount = 1,
                                      .pQueueCreateInfos = &queue,
                                      .enabledExtensionCount = ARRAY_SIZE(extensions),
                                      .ppEnabledExtensionNames = extensions};
   VkPhysicalDeviceProperties properties;
   VkPhysicalDevice physical;

   VK(vkCreateInstance(&instance, NULL, &gpu->instance));
   VK(vkEnumeratePhysicalDevices(gpu->instance, &(uint32_t){1}, &physical));
   VK(vkCreateDevice(physical, &device, NULL, &gpu->device));
   vkGetDeviceQueue(gpu->device, 0, 0, &gpu->queue);
   vkGetPhysicalDeviceProperties(physical, &properties);
   gpu->version = properties.driverVersion;
   return physical;
}

static void
set_configuration(const struct gpu *gpu)
{
   const VkInitializePerformanceApiInfoINTEL api = {
      VK_STRUCTURE_TYPE_INITIALIZE_PERFORMANCE_API_INFO_INTEL};
   const VkPerformanceConfigurationAcquireInfoINTEL acquire = {
      VK_STRUCTURE_TYPE_PERFORMANCE_CONFIGURATION_ACQUIRE_INFO_INTEL};
   VkPerformanceConfigurationINTEL configuration;

   VK(EXTENSION(gpu, vkInitializePerformanceApiINTEL)(gpu->device, &api));
   misplaces_config = VK_VERSION_MAJOR(gpu->version) < 23;
   VK(EXTENSION(gpu, vkAcquirePerformanceConfigurationINTEL)(gpu->device, &acquire,
                                                             &configuration));
   misplaces_config = false;
   VK(EXTENSION(gpu, vkQueueSetPerformanceConfigurationINTEL)(gpu->queue, configuration));
}

static void
create_buffer(struct gpu *gpu, VkPhysicalDevice physical)
{
   const VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = BUFFER_B,
                                    .usage = VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT};
   const VkMemoryAllocateFlagsInfo flags = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                            .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
   VkMemoryAllocateInfo allocation = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, BUFFER_B};
   VkBufferDeviceAddressInfo address = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO};
   VkPhysicalDeviceMemoryProperties types;
   VkDeviceMemory memory;

   vkGetPhysicalDeviceMemoryProperties(physical, &types);
   while (!(types.memoryTypes[allocation.memoryTypeIndex].propertyFlags &
            VK_MEMORY_PROPERTY_HOST_COHERENT_BIT))
      allocation.memoryTypeIndex++;

   VK(vkCreateBuffer(gpu->device, &info, NULL, &address.buffer));
   VK(vkAllocateMemory(gpu->device, &allocation, NULL, &memory));
   VK(vkBindBufferMemory(gpu->device, address.buffer, memory, 0));
   VK(vkMapMemory(gpu->device, memory, 0, BUFFER_B, 0, (void **)&gpu->memory));
   memset(gpu->memory, 0, BUFFER_B);
   gpu->address = EXTENSION(gpu, vkGetBufferDeviceAddressKHR)(gpu->device, &address);
}

static VkPipeline
create_pipeline(const struct gpu *gpu)
{
   const VkShaderModuleCreateInfo code = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, NULL, 0,
                                          sizeof(vk_splice_spv), vk_splice_spv};
   const VkPipelineLayoutCreateInfo no_resources = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO};
   VkComputePipelineCreateInfo compute = {
      VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
      .stage.stage = VK_SHADER_STAGE_COMPUTE_BIT, .stage.pName = "main"};
   VkPipeline pipeline;

   VK(vkCreateShaderModule(gpu->device, &code, NULL, &compute.stage.module));
   VK(vkCreatePipelineLayout(gpu->device, &no_resources, NULL, &compute.layout));
   VK(vkCreateComputePipelines(gpu->device, VK_NULL_HANDLE, 1, &compute, NULL, &pipeline));
   return pipeline;
}

/* There is work on both sides of the query as well, which neither result may include. */
static void
record(struct gpu *gpu)
{
   const VkQueryPoolCreateInfo queries = {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                          .queryType = VK_QUERY_TYPE_PERFORMANCE_QUERY_INTEL,
                                          .queryCount = 1};
   const VkPerformanceMarkerInfoINTEL marker = {VK_STRUCTURE_TYPE_PERFORMANCE_MARKER_INFO_INTEL,
                                                .marker = FAKE_MARKER};
   const VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
   const VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
   VkCommandBufferAllocateInfo buffer = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                         .commandBufferCount = 1};

   VK(vkCreateQueryPool(gpu->device, &queries, NULL, &gpu->pool));
   VK(vkCreateCommandPool(gpu->device, &pool, NULL, &buffer.commandPool));
   VK(vkAllocateCommandBuffers(gpu->device, &buffer, &gpu->commands));
   VK(vkBeginCommandBuffer(gpu->commands, &begin));

   vkCmdResetQueryPool(gpu->commands, gpu->pool, 0, 1);
   VK(EXTENSION(gpu, vkCmdSetPerformanceMarkerINTEL)(gpu->commands, &marker));
   vkCmdBindPipeline(gpu->commands, VK_PIPELINE_BIND_POINT_COMPUTE, create_pipeline(gpu));
   vkCmdDispatch(gpu->commands, 5, 1, 1);
   vkCmdBeginQuery(gpu->commands, gpu->pool, 0, 0);
   vkCmdDispatch(gpu->commands, 100, 3, 1);
   vkCmdDispatch(gpu->commands, 7, 1, 1);
   vkCmdEndQuery(gpu->commands, gpu->pool, 0);
   vkCmdDispatch(gpu->commands, 11, 1, 1);
   VK(vkEndCommandBuffer(gpu->commands));
}

static void
submit(const struct gpu *gpu)
{
   const VkSubmitInfo info = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                              .pCommandBuffers = &gpu->commands};

   VK(vkQueueSubmit(gpu->queue, 1, &info, VK_NULL_HANDLE));
   VK(vkQueueWaitIdle(gpu->queue));
}

/* On xe, ANV 25.0.7 cannot acquire a configuration, so its queue is given a stream from here. */
static void
open_stream(const struct gpu *gpu, const struct client *client)
{
   if (intel_chip(client->chip)->desc.kernel == GPUPROF_INTEL_XE) {
      submit(gpu);
      CHECK(xe_kernel.open_stream(&xe_driver, intel_plan(client->plan), client->config_id) >= 0);
   } else {
      set_configuration(gpu);
   }
}

/* The driver's batch is in a small shared mapping, and in the virtual GPU's view of the same. */
static void
find_reports(uint32_t *reports[2])
{
   FILE *maps = fopen("/proc/self/maps", "r");
   uint32_t count = 0;
   char line[4096];

   CHECK(maps);
   while (!count && fgets(line, sizeof(line), maps)) {
      char *rest;
      const uintptr_t start = strtoull(line, &rest, 16);
      const uintptr_t end = strtoull(rest + 1, &rest, 16);

      if (strncmp(rest, " rw-s", 5) != 0 || end - start > MAX_BATCH_B)
         continue;
      for (uint32_t *dword = (uint32_t *)start; dword + 4 <= (uint32_t *)end; dword++) {
         if (dword[0] == REPORT_PERF_COUNT && dword[1] % 64 == 0 && !dword[3]) {
            CHECK(count < 2);
            reports[count++] = dword;
         }
      }
   }
   fclose(maps);
   CHECK(count == 2);
}

static void
splice_packets(const struct gpu *gpu, const struct gpuprof_plan *plan)
{
   const struct gpuprof_query_desc desc = {sizeof(desc), gpu->address, 10, FAKE_MARKER};
   uint32_t *reports[2];

   find_reports(reports);
   for (uint32_t point = GPUPROF_QUERY_BEGIN; point <= GPUPROF_QUERY_END; point++) {
      const uint32_t offset_B = (1 + point) * PAGE_B;
      const uint64_t address = gpu->address + offset_B;
      const uint32_t call[4] = {CALL_BATCH, (uint32_t)address, address >> 32 & 0xffff};
      uint32_t *packets = (uint32_t *)(gpu->memory + offset_B);

      gpuprof_query_emit(plan, &desc, point, GPUPROF_QUEUE_GRAPHICS, packets);
      packets[gpuprof_plan_get_query_packets_size_dw(plan, point, GPUPROF_QUEUE_GRAPHICS)] =
         END_BATCH;
      memcpy(reports[point], call, sizeof(call));
   }
}

int
main(int argc, char **argv)
{
   /* It stays reachable, and goes with the process. */
   static struct gpu gpu;
   struct client client;
   uint8_t stock[1024] = {0};

   CHECK(argc > 1);
   open_client(&client, argv[1], argv[2], GPUPROF_MDAPI_GUID);
   VkPhysicalDevice physical = create_device(&gpu);
   create_buffer(&gpu, physical);
   record(&gpu);
   open_stream(&gpu, &client);

   submit(&gpu);
   VK(vkGetQueryPoolResults(gpu.device, gpu.pool, 0, 1, sizeof(stock), stock, sizeof(stock), 0));
   print_bytes("stock", stock, gpuprof_mdapi_get_mesa_size_B(client.chip));
   gpuprof_result_set_mesa_version(client.result, VK_VERSION_MAJOR(gpu.version),
                                   VK_VERSION_MINOR(gpu.version));
   CHECK(!gpuprof_result_add_mdapi(client.result, stock, gpuprof_mdapi_get_mesa_size_B(client.chip),
                                   0, 0));
   print_result("repaired", client.result, client.chip);
   gpuprof_result_reset(client.result);

   splice_packets(&gpu, client.plan);
   submit(&gpu);
   CHECK(!gpuprof_result_add_query(client.result, gpu.memory, NULL, 0));
   print_result("ours", client.result, client.chip);

   close_client(&client);
   return 0;
}
