/* SPDX-License-Identifier: MIT */

/* The device and the objects that vk_scenes records with. */

#ifndef VK_STAGE_H
#define VK_STAGE_H

#include <stdbool.h>
#include <vulkan/vulkan.h>

#define SUCCEED(call) expect_success(call, #call)
#define TYPE(name)    VK_STRUCTURE_TYPE_##name

/* A function of an extension. */
#define EXT(name) ((PFN_vk##name)vkGetInstanceProcAddr(stage.instance, "vk" #name))

#define BUFFER_SIZE_B 65536

struct stage {
   VkInstance instance;
   VkPhysicalDevice gpu;
   VkDevice device;
   /* Of the family in use. */
   VkQueue queue;
   VkCommandPool pool;

   VkBuffer buffer;
   VkDeviceMemory memory;
   uint32_t *words;

   /* With two subpasses and no attachments. */
   VkRenderPass pass;
   VkFramebuffer framebuffer;
   VkPipelineLayout layout;
};

extern struct stage stage;

void
expect_success(VkResult result, const char *call);

/* extension may be NULL. */
void
create_stage(bool has_dynamic_rendering, const char *extension);

void
destroy_stage(void);

/* Replace the pool, which frees its command buffers. */
void
use_family(uint32_t family, VkCommandPoolCreateFlags flags);

/* These last as long as the stage. */
VkPipeline
create_compute_pipeline(void);

VkPipeline
create_ray_pipeline(void);

/* Without a pass it is for dynamic rendering. */
VkPipeline
create_graphics_pipeline(VkShaderStageFlagBits shader_stage, VkRenderPass pass, uint32_t subpass);

#endif
