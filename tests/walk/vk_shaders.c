/* SPDX-License-Identifier: MIT */

/* Usage: vk_shaders PIPELINE...
 *
 * A pipeline is the letters of its stages (Vertex, Hull, Domain, Geometry, Pixel or Compute) and a
 * number that goes into its code, such as VGP7; I makes its vertex input dynamic. Each is created,
 * run in a submit of its own and destroyed, so that the next may get its addresses. The driver's
 * own account of pipeline N is kept: its cache in N.cache, and its statistics as lines of "N SHADER
 * NAME=VALUE".
 */

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan.h>

#include "comp.spv.h"
#include "frag.spv.h"
#include "geom.spv.h"
#include "tesc.spv.h"
#include "tese.spv.h"
#include "util/macros.h"
#include "vert.spv.h"

#define CHECK(call)    check((call) >= 0, #call)
#define TYPE(name)     VK_STRUCTURE_TYPE_##name##_CREATE_INFO
#define FUNCTION(name) ((PFN_##name)vkGetDeviceProcAddr(device, #name))

static const struct {
   char letter;
   VkShaderStageFlagBits stage;
   const uint32_t *code;
   size_t size_B;
} shaders[] = {
   {'V', VK_SHADER_STAGE_VERTEX_BIT, vert, sizeof(vert)},
   {'H', VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT, tesc, sizeof(tesc)},
   {'D', VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT, tese, sizeof(tese)},
   {'G', VK_SHADER_STAGE_GEOMETRY_BIT, geom, sizeof(geom)},
   {'P', VK_SHADER_STAGE_FRAGMENT_BIT, frag, sizeof(frag)},
   {'C', VK_SHADER_STAGE_COMPUTE_BIT, comp, sizeof(comp)},
};

static VkDevice device;
static VkPipelineLayout layout;

static void
check(bool is_good, const char *what)
{
   if (!is_good) {
      fprintf(stderr, "vk_shaders: %s failed\n", what);
      exit(1);
   }
}

static void
create_device(VkInstance instance, bool has_dynamic_input)
{
   VkPhysicalDevice physical;
   uint32_t count = 1;
   CHECK(vkEnumeratePhysicalDevices(instance, &count, &physical));
   check(count, "finding a device");

   const char *const extensions[] = {"VK_KHR_pipeline_executable_properties",
                                     "VK_EXT_vertex_input_dynamic_state"};
   VkPhysicalDeviceVertexInputDynamicStateFeaturesEXT inputs = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VERTEX_INPUT_DYNAMIC_STATE_FEATURES_EXT,
      .vertexInputDynamicState = VK_TRUE};
   VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR executables = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR,
      has_dynamic_input ? &inputs : NULL, .pipelineExecutableInfo = VK_TRUE};
   const VkPhysicalDeviceVulkan13Features features = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, &executables,
      .dynamicRendering = VK_TRUE};
   const VkDeviceCreateInfo info = {
      TYPE(DEVICE),
      &features,
      .queueCreateInfoCount = 1,
      .pQueueCreateInfos = &(VkDeviceQueueCreateInfo){TYPE(DEVICE_QUEUE), .queueCount = 1,
                                                      .pQueuePriorities = &(float){1}},
      .enabledExtensionCount = 1 + has_dynamic_input,
      .ppEnabledExtensionNames = extensions,
      .pEnabledFeatures =
         &(VkPhysicalDeviceFeatures){.geometryShader = VK_TRUE, .tessellationShader = VK_TRUE},
   };
   CHECK(vkCreateDevice(physical, &info, NULL, &device));

   const VkPipelineLayoutCreateInfo layout_info = {
      TYPE(PIPELINE_LAYOUT), .pushConstantRangeCount = 1,
      .pPushConstantRanges = &(VkPushConstantRange){VK_SHADER_STAGE_COMPUTE_BIT, 0, 4}};
   CHECK(vkCreatePipelineLayout(device, &layout_info, NULL, &layout));
}

static VkPipeline
create_graphics(VkPipelineCache cache, const VkPipelineShaderStageCreateInfo *stages,
                uint32_t num_stages, const char *name)
{
   const VkGraphicsPipelineCreateInfo info = {
      TYPE(GRAPHICS_PIPELINE),
      .flags = VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR,
      .stageCount = num_stages,
      .pStages = stages,
      .pVertexInputState =
         &(VkPipelineVertexInputStateCreateInfo){
            TYPE(PIPELINE_VERTEX_INPUT_STATE), NULL, 0, 1, &(VkVertexInputBindingDescription){0}, 1,
            &(VkVertexInputAttributeDescription){.format = VK_FORMAT_R32_SFLOAT}},
      .pDynamicState =
         &(VkPipelineDynamicStateCreateInfo){TYPE(PIPELINE_DYNAMIC_STATE), NULL, 0,
                                             strchr(name, 'I') != NULL,
                                             &(VkDynamicState){VK_DYNAMIC_STATE_VERTEX_INPUT_EXT}},
      .pInputAssemblyState =
         &(VkPipelineInputAssemblyStateCreateInfo){
            TYPE(PIPELINE_INPUT_ASSEMBLY_STATE),
            .topology = strchr(name, 'H') ? VK_PRIMITIVE_TOPOLOGY_PATCH_LIST
                                          : VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST},
      .pTessellationState =
         &(VkPipelineTessellationStateCreateInfo){TYPE(PIPELINE_TESSELLATION_STATE),
                                                  .patchControlPoints = 3},
      .pViewportState = &(VkPipelineViewportStateCreateInfo){TYPE(PIPELINE_VIEWPORT_STATE), NULL, 0,
                                                             1, &(VkViewport){0, 0, 8, 8, 0, 1}, 1,
                                                             &(VkRect2D){.extent = {8, 8}}},
      .pRasterizationState =
         &(VkPipelineRasterizationStateCreateInfo){TYPE(PIPELINE_RASTERIZATION_STATE),
                                                   .lineWidth = 1},
      .pMultisampleState =
         &(VkPipelineMultisampleStateCreateInfo){TYPE(PIPELINE_MULTISAMPLE_STATE),
                                                 .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT},
      .layout = layout,
   };
   VkPipeline pipeline;

   CHECK(vkCreateGraphicsPipelines(device, cache, 1, &info, NULL, &pipeline));
   return pipeline;
}

static VkPipeline
create_pipeline(VkPipelineCache cache, const char *name)
{
   const float scale = strtof(name + strcspn(name, "0123456789"), NULL);
   const VkSpecializationInfo constants = {1, &(VkSpecializationMapEntry){0, 0, sizeof(scale)},
                                           sizeof(scale), &scale};
   VkPipelineShaderStageCreateInfo stages[ARRAY_SIZE(shaders)];
   uint32_t count = 0;

   for (size_t i = 0; i < ARRAY_SIZE(shaders); i++) {
      if (!strchr(name, shaders[i].letter))
         continue;

      const VkShaderModuleCreateInfo code = {TYPE(SHADER_MODULE), .codeSize = shaders[i].size_B,
                                             .pCode = shaders[i].code};
      stages[count] =
         (VkPipelineShaderStageCreateInfo){TYPE(PIPELINE_SHADER_STAGE), .stage = shaders[i].stage,
                                           .pName = "main", .pSpecializationInfo = &constants};
      CHECK(vkCreateShaderModule(device, &code, NULL, &stages[count++].module));
   }
   check(count, "naming a stage");

   VkPipeline pipeline;
   if (strchr(name, 'C')) {
      const VkComputePipelineCreateInfo info = {TYPE(COMPUTE_PIPELINE), NULL,
                                                VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR,
                                                stages[0], layout};
      CHECK(vkCreateComputePipelines(device, cache, 1, &info, NULL, &pipeline));
   } else {
      pipeline = create_graphics(cache, stages, count, name);
   }

   while (count)
      vkDestroyShaderModule(device, stages[--count].module, NULL);
   return pipeline;
}

static void
print_statistics(int index, VkPipeline pipeline)
{
   const VkPipelineInfoKHR info = {VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR, NULL, pipeline};
   uint32_t num_shaders;

   CHECK(FUNCTION(vkGetPipelineExecutablePropertiesKHR)(device, &info, &num_shaders, NULL));
   for (uint32_t i = 0; i < num_shaders; i++) {
      const VkPipelineExecutableInfoKHR shader = {VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR,
                                                  NULL, pipeline, i};
      VkPipelineExecutableStatisticKHR values[32];
      uint32_t count = ARRAY_SIZE(values);

      for (uint32_t j = 0; j < count; j++)
         values[j] =
            (VkPipelineExecutableStatisticKHR){VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR};
      CHECK(FUNCTION(vkGetPipelineExecutableStatisticsKHR)(device, &shader, &count, values));
      for (uint32_t j = 0; j < count; j++)
         printf("%d %" PRIu32 " %s=%" PRIu64 "\n", index, i, values[j].name, values[j].value.u64);
   }
}

static void
save_cache(int index, VkPipelineCache cache)
{
   static char data[1 << 20];
   size_t size_B = sizeof(data);
   char name[32];

   snprintf(name, sizeof(name), "%d.cache", index);
   CHECK(vkGetPipelineCacheData(device, cache, &size_B, data));

   FILE *file = fopen(name, "wb");
   check(file && fwrite(data, size_B, 1, file) && !fclose(file), name);
}

static void
record(VkCommandBuffer commands, VkPipeline pipeline, const char *name)
{
   const VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
   const VkRenderingInfo rendering = {VK_STRUCTURE_TYPE_RENDERING_INFO, .renderArea.extent = {8, 8},
                                      .layerCount = 1};
   const VkVertexInputBindingDescription2EXT binding = {
      VK_STRUCTURE_TYPE_VERTEX_INPUT_BINDING_DESCRIPTION_2_EXT, .divisor = 1};
   const VkVertexInputAttributeDescription2EXT attribute = {
      VK_STRUCTURE_TYPE_VERTEX_INPUT_ATTRIBUTE_DESCRIPTION_2_EXT, .format = VK_FORMAT_R32_SFLOAT};

   CHECK(vkBeginCommandBuffer(commands, &begin));
   if (strchr(name, 'C')) {
      vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
      vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, 4, &(uint32_t){1});
      vkCmdDispatch(commands, 1, 1, 1);
   } else {
      if (strchr(name, 'I'))
         FUNCTION(vkCmdSetVertexInputEXT)(commands, 1, &binding, 1, &attribute);
      vkCmdBeginRendering(commands, &rendering);
      vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
      vkCmdDraw(commands, 3, 1, 0, 0);
      vkCmdEndRendering(commands);
   }
   CHECK(vkEndCommandBuffer(commands));
}

static void
run(VkPipeline pipeline, const char *name)
{
   VkCommandBufferAllocateInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                       .commandBufferCount = 1};
   VkCommandBuffer commands;
   VkQueue queue;

   CHECK(vkCreateCommandPool(device, &(VkCommandPoolCreateInfo){TYPE(COMMAND_POOL)}, NULL,
                             &info.commandPool));
   CHECK(vkAllocateCommandBuffers(device, &info, &commands));
   record(commands, pipeline, name);

   const VkSubmitInfo submit = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                                .pCommandBuffers = &commands};
   vkGetDeviceQueue(device, 0, 0, &queue);
   CHECK(vkQueueSubmit(queue, 1, &submit, VK_NULL_HANDLE));
   CHECK(vkQueueWaitIdle(queue));
   vkDestroyCommandPool(device, info.commandPool, NULL);
}

int
main(int argc, char **argv)
{
   const VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                          .apiVersion = VK_API_VERSION_1_3};
   const VkInstanceCreateInfo info = {TYPE(INSTANCE), .pApplicationInfo = &application};
   VkInstance instance;

   CHECK(vkCreateInstance(&info, NULL, &instance));

   bool has_dynamic_input = false;
   for (int i = 1; i < argc; i++)
      has_dynamic_input |= strchr(argv[i], 'I') != NULL;
   create_device(instance, has_dynamic_input);

   for (int i = 1; i < argc; i++) {
      VkPipelineCache cache;
      CHECK(vkCreatePipelineCache(device, &(VkPipelineCacheCreateInfo){TYPE(PIPELINE_CACHE)}, NULL,
                                  &cache));

      VkPipeline pipeline = create_pipeline(cache, argv[i]);
      print_statistics(i - 1, pipeline);
      save_cache(i - 1, cache);
      run(pipeline, argv[i]);
      vkDestroyPipeline(device, pipeline, NULL);
      vkDestroyPipelineCache(device, cache, NULL);
   }

   vkDestroyPipelineLayout(device, layout, NULL);
   vkDestroyDevice(device, NULL);
   vkDestroyInstance(instance, NULL);
   return 0;
}
