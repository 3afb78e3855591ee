/* SPDX-License-Identifier: MIT */

#include "vk_stage.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/macros.h"
#include "vk_scenes.comp.h"
#include "vk_scenes.mesh.h"
#include "vk_scenes.rgen.h"
#include "vk_scenes.vert.h"

struct stage stage;

static VkPipeline pipelines[16];
static uint32_t num_pipelines;

void
expect_success(VkResult result, const char *call)
{
   if (result != VK_SUCCESS) {
      fprintf(stderr, "vk_scenes: %s gave %d\n", call, result);
      exit(1);
   }
}

static void
create_instance(void)
{
   static const char *const extensions[] = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME,
                                            VK_EXT_DEBUG_REPORT_EXTENSION_NAME};
   const VkApplicationInfo version = {TYPE(APPLICATION_INFO), .apiVersion = VK_API_VERSION_1_3};
   const VkInstanceCreateInfo info = {TYPE(INSTANCE_CREATE_INFO), .pApplicationInfo = &version,
                                      .enabledExtensionCount = ARRAY_SIZE(extensions),
                                      .ppEnabledExtensionNames = extensions};

   SUCCEED(vkCreateInstance(&info, NULL, &stage.instance));
   SUCCEED(vkEnumeratePhysicalDevices(stage.instance, &(uint32_t){1}, &stage.gpu));
}

static bool
has_rays(const char *extension)
{
   return extension && !strcmp(extension, VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME);
}

static void
create_device(bool has_dynamic_rendering, const char *extension)
{
   const char *const extensions[] = {
      VK_EXT_MULTI_DRAW_EXTENSION_NAME, VK_EXT_CONDITIONAL_RENDERING_EXTENSION_NAME, extension,
      VK_KHR_ACCELERATION_STRUCTURE_EXTENSION_NAME, VK_KHR_DEFERRED_HOST_OPERATIONS_EXTENSION_NAME};
   VkPhysicalDeviceMeshShaderFeaturesEXT mesh = {TYPE(PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT),
                                                 .meshShader = true};
   VkPhysicalDeviceRayTracingPipelineFeaturesKHR rays = {
      TYPE(PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_FEATURES_KHR), .rayTracingPipeline = true};
   VkPhysicalDeviceMultiDrawFeaturesEXT multi_draw = {TYPE(PHYSICAL_DEVICE_MULTI_DRAW_FEATURES_EXT),
                                                      .multiDraw = true};
   uint32_t num_extensions = extension ? 3 : 2;

   if (extension && !strcmp(extension, VK_EXT_MESH_SHADER_EXTENSION_NAME))
      multi_draw.pNext = &mesh;
   if (has_rays(extension)) {
      multi_draw.pNext = &rays;
      num_extensions = ARRAY_SIZE(extensions);
   }

   VkPhysicalDeviceConditionalRenderingFeaturesEXT conditions = {
      TYPE(PHYSICAL_DEVICE_CONDITIONAL_RENDERING_FEATURES_EXT), &multi_draw, true};
   VkPhysicalDeviceVulkan11Features oldest = {TYPE(PHYSICAL_DEVICE_VULKAN_1_1_FEATURES),
                                              &conditions, .multiview = true};
   VkPhysicalDeviceVulkan12Features older = {TYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES), &oldest,
                                             .drawIndirectCount = true,
                                             .bufferDeviceAddress = true};
   const VkPhysicalDeviceVulkan13Features features = {
      TYPE(PHYSICAL_DEVICE_VULKAN_1_3_FEATURES), &older, .synchronization2 = true,
      .dynamicRendering = has_dynamic_rendering, .maintenance4 = true};

   /* Validation knows only the families that were asked for. */
   VkQueueFamilyProperties families[2] = {0};
   uint32_t num_families = ARRAY_SIZE(families);
   vkGetPhysicalDeviceQueueFamilyProperties(stage.gpu, &num_families, families);

   const VkDeviceQueueCreateInfo queues[] = {
      {TYPE(DEVICE_QUEUE_CREATE_INFO), NULL, 0, 0, 1, &(float){1}},
      {TYPE(DEVICE_QUEUE_CREATE_INFO), NULL, 0, 1, MIN2(families[1].queueCount, 2),
       (float[]){1, 1}},
   };

   const VkDeviceCreateInfo info = {TYPE(DEVICE_CREATE_INFO),
                                    &features,
                                    .queueCreateInfoCount = num_families,
                                    .pQueueCreateInfos = queues,
                                    .enabledExtensionCount = num_extensions,
                                    .ppEnabledExtensionNames = extensions};

   SUCCEED(vkCreateDevice(stage.gpu, &info, NULL, &stage.device));
}

static void
create_buffer(VkBufferUsageFlags more_usage)
{
   const VkBufferCreateInfo info = {
      TYPE(BUFFER_CREATE_INFO), .size = BUFFER_SIZE_B,
      .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
               more_usage | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT |
               VK_BUFFER_USAGE_CONDITIONAL_RENDERING_BIT_EXT};
   const VkMemoryAllocateFlagsInfo flags = {TYPE(MEMORY_ALLOCATE_FLAGS_INFO), NULL,
                                            VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
   VkMemoryAllocateInfo memory = {TYPE(MEMORY_ALLOCATE_INFO), &flags,
                                  .allocationSize = BUFFER_SIZE_B};
   VkPhysicalDeviceMemoryProperties properties;

   vkGetPhysicalDeviceMemoryProperties(stage.gpu, &properties);
   while (!(properties.memoryTypes[memory.memoryTypeIndex].propertyFlags &
            VK_MEMORY_PROPERTY_HOST_COHERENT_BIT))
      memory.memoryTypeIndex++;

   SUCCEED(vkCreateBuffer(stage.device, &info, NULL, &stage.buffer));
   SUCCEED(vkAllocateMemory(stage.device, &memory, NULL, &stage.memory));
   SUCCEED(vkBindBufferMemory(stage.device, stage.buffer, stage.memory, 0));
   SUCCEED(vkMapMemory(stage.device, stage.memory, 0, BUFFER_SIZE_B, 0, (void **)&stage.words));
   memset(stage.words, 0, BUFFER_SIZE_B);
}

static void
create_pass(void)
{
   const VkSubpassDescription subpasses[2] = {0};
   const VkRenderPassCreateInfo pass = {TYPE(RENDER_PASS_CREATE_INFO),
                                        .subpassCount = ARRAY_SIZE(subpasses),
                                        .pSubpasses = subpasses};
   SUCCEED(vkCreateRenderPass(stage.device, &pass, NULL, &stage.pass));

   const VkFramebufferCreateInfo framebuffer = {TYPE(FRAMEBUFFER_CREATE_INFO),
                                                .renderPass = stage.pass, .width = 1, .height = 1,
                                                .layers = 1};
   SUCCEED(vkCreateFramebuffer(stage.device, &framebuffer, NULL, &stage.framebuffer));
}

void
use_family(uint32_t family, VkCommandPoolCreateFlags flags)
{
   const VkCommandPoolCreateInfo info = {TYPE(COMMAND_POOL_CREATE_INFO), NULL,
                                         flags | VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                                         family};

   vkDestroyCommandPool(stage.device, stage.pool, NULL);
   SUCCEED(vkCreateCommandPool(stage.device, &info, NULL, &stage.pool));
   vkGetDeviceQueue(stage.device, family, 0, &stage.queue);
}

void
create_stage(bool has_dynamic_rendering, const char *extension)
{
   const VkPipelineLayoutCreateInfo layout = {TYPE(PIPELINE_LAYOUT_CREATE_INFO)};

   create_instance();
   create_device(has_dynamic_rendering, extension);
   create_buffer(has_rays(extension) ? VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR : 0);
   create_pass();
   use_family(0, 0);
   SUCCEED(vkCreatePipelineLayout(stage.device, &layout, NULL, &stage.layout));
}

void
destroy_stage(void)
{
   while (num_pipelines)
      vkDestroyPipeline(stage.device, pipelines[--num_pipelines], NULL);
   vkDestroyCommandPool(stage.device, stage.pool, NULL);
   vkDestroyPipelineLayout(stage.device, stage.layout, NULL);
   vkDestroyFramebuffer(stage.device, stage.framebuffer, NULL);
   vkDestroyRenderPass(stage.device, stage.pass, NULL);
   vkDestroyBuffer(stage.device, stage.buffer, NULL);
   vkFreeMemory(stage.device, stage.memory, NULL);
   vkDestroyDevice(stage.device, NULL);
   vkDestroyInstance(stage.instance, NULL);
}

static VkPipelineShaderStageCreateInfo
load_shader(VkShaderStageFlagBits shader_stage, const uint32_t *code, size_t size_B)
{
   const VkShaderModuleCreateInfo module = {TYPE(SHADER_MODULE_CREATE_INFO), .codeSize = size_B,
                                            .pCode = code};
   VkPipelineShaderStageCreateInfo info = {TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO),
                                           .stage = shader_stage, .pName = "main"};

   SUCCEED(vkCreateShaderModule(stage.device, &module, NULL, &info.module));
   return info;
}

VkPipeline
create_compute_pipeline(void)
{
   const VkComputePipelineCreateInfo info = {
      TYPE(COMPUTE_PIPELINE_CREATE_INFO), .flags = VK_PIPELINE_CREATE_DISPATCH_BASE,
      .layout = stage.layout,
      .stage = load_shader(VK_SHADER_STAGE_COMPUTE_BIT, comp_code, sizeof(comp_code))};

   SUCCEED(vkCreateComputePipelines(stage.device, VK_NULL_HANDLE, 1, &info, NULL,
                                    &pipelines[num_pipelines]));
   vkDestroyShaderModule(stage.device, info.stage.module, NULL);
   return pipelines[num_pipelines++];
}

VkPipeline
create_ray_pipeline(void)
{
   const VkPipelineShaderStageCreateInfo shader =
      load_shader(VK_SHADER_STAGE_RAYGEN_BIT_KHR, rgen_code, sizeof(rgen_code));
   const VkRayTracingShaderGroupCreateInfoKHR group = {
      TYPE(RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR), .closestHitShader = VK_SHADER_UNUSED_KHR,
      .anyHitShader = VK_SHADER_UNUSED_KHR, .intersectionShader = VK_SHADER_UNUSED_KHR};
   const VkRayTracingPipelineCreateInfoKHR info = {TYPE(RAY_TRACING_PIPELINE_CREATE_INFO_KHR),
                                                   .stageCount = 1,
                                                   .pStages = &shader,
                                                   .groupCount = 1,
                                                   .pGroups = &group,
                                                   .layout = stage.layout};

   SUCCEED(EXT(CreateRayTracingPipelinesKHR)(stage.device, VK_NULL_HANDLE, VK_NULL_HANDLE, 1, &info,
                                             NULL, &pipelines[num_pipelines]));
   vkDestroyShaderModule(stage.device, shader.module, NULL);
   return pipelines[num_pipelines++];
}

VkPipeline
create_graphics_pipeline(VkShaderStageFlagBits shader_stage, VkRenderPass pass, uint32_t subpass)
{
   const VkPipelineShaderStageCreateInfo shader =
      shader_stage == VK_SHADER_STAGE_VERTEX_BIT
         ? load_shader(shader_stage, vert_code, sizeof(vert_code))
         : load_shader(shader_stage, mesh_code, sizeof(mesh_code));
   const VkPipelineVertexInputStateCreateInfo input = {
      TYPE(PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO)};
   const VkPipelineInputAssemblyStateCreateInfo assembly = {
      TYPE(PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO),
      .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
   const VkPipelineRasterizationStateCreateInfo raster = {
      TYPE(PIPELINE_RASTERIZATION_STATE_CREATE_INFO), .rasterizerDiscardEnable = true,
      .lineWidth = 1};
   const VkGraphicsPipelineCreateInfo info = {TYPE(GRAPHICS_PIPELINE_CREATE_INFO),
                                              .stageCount = 1,
                                              .pStages = &shader,
                                              .pVertexInputState = &input,
                                              .pInputAssemblyState = &assembly,
                                              .pRasterizationState = &raster,
                                              .layout = stage.layout,
                                              .renderPass = pass,
                                              .subpass = subpass};

   SUCCEED(vkCreateGraphicsPipelines(stage.device, VK_NULL_HANDLE, 1, &info, NULL,
                                     &pipelines[num_pipelines]));
   vkDestroyShaderModule(stage.device, shader.module, NULL);
   return pipelines[num_pipelines++];
}
