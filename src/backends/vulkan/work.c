/* SPDX-License-Identifier: MIT */

/* The commands that make the GPU work or wait, and those that choose its shaders. */

#include "backends/vulkan/recorder.h"
#include "util/macros.h"

static const struct gp_vk_device *
get_device(const struct gp_vk_commands *commands, VkCommandBuffer handle)
{
   return likely(commands) ? commands->device : gp_vk_device_find(handle);
}

static uint32_t
count_group_values(const struct gp_vk_commands *commands, bool has_base)
{
   return has_base || (commands && commands->device->recorder->wants_groups) ? 3 : 0;
}

#define UNPACK(...) __VA_ARGS__

#define HOOK_WITH_NOTE(name, parameters, arguments, ...)                                    \
   static VKAPI_ATTR void VKAPI_CALL hook_##name(VkCommandBuffer handle, UNPACK parameters) \
   {                                                                                        \
      static const struct gp_note end = {.kind = GP_NOTE_COMMAND_END};                      \
      struct gp_vk_commands *commands = gp_vk_commands_find(handle);                        \
                                                                                            \
      gp_vk_commands_note(commands, &(struct gp_note){GP_NOTE_COMMAND_BEGIN, __VA_ARGS__}); \
      get_device(commands, handle)->name(handle, UNPACK arguments);                         \
      gp_vk_commands_note(commands, &end);                                                  \
   }

/* The arguments are only passed on, so they go by their places. */
#define HOOK1(name, command, A)    HOOK_WITH_NOTE(name, (A a), (a), GP_COMMAND_##command)
#define HOOK2(name, command, A, B) HOOK_WITH_NOTE(name, (A a, B b), (a, b), GP_COMMAND_##command)
#define HOOK3(name, command, A, B, C) \
   HOOK_WITH_NOTE(name, (A a, B b, C c), (a, b, c), GP_COMMAND_##command)
#define HOOK4(name, command, A, B, C, D) \
   HOOK_WITH_NOTE(name, (A a, B b, C c, D d), (a, b, c, d), GP_COMMAND_##command)
#define HOOK5(name, command, A, B, C, D, E) \
   HOOK_WITH_NOTE(name, (A a, B b, C c, D d, E e), (a, b, c, d, e), GP_COMMAND_##command)
#define HOOK6(name, command, A, B, C, D, E, F) \
   HOOK_WITH_NOTE(name, (A a, B b, C c, D d, E e, F f), (a, b, c, d, e, f), GP_COMMAND_##command)

#define HOOK_INDIRECT(name, command) \
   HOOK4(name, command, VkBuffer, VkDeviceSize, uint32_t, uint32_t)
#define HOOK_INDIRECT_COUNT(name, command) \
   HOOK6(name, command, VkBuffer, VkDeviceSize, VkBuffer, VkDeviceSize, uint32_t, uint32_t)
#define HOOK_DISPATCH_BASE(name)                                                                  \
   HOOK_WITH_NOTE(name, (uint32_t a, uint32_t b, uint32_t c, uint32_t x, uint32_t y, uint32_t z), \
                  (a, b, c, x, y, z), GP_COMMAND_DISPATCH,                                        \
                  count_group_values(commands, a || b || c), {x, y, z})

#define BARRIER_PARAMETERS                                                   \
   uint32_t num_memory, const VkMemoryBarrier *memory, uint32_t num_buffers, \
      const VkBufferMemoryBarrier *buffers, uint32_t num_images,             \
      const VkImageMemoryBarrier *images
#define BARRIER_ARGUMENTS num_memory, memory, num_buffers, buffers, num_images, images

typedef const VkStridedDeviceAddressRegionKHR *shader_table;

/* clang-format off */
HOOK4(CmdDraw, DRAW, uint32_t, uint32_t, uint32_t, uint32_t)
HOOK5(CmdDrawIndexed, DRAW_INDEXED, uint32_t, uint32_t, uint32_t, int32_t, uint32_t)
HOOK5(CmdDrawMultiEXT, DRAW, uint32_t, const VkMultiDrawInfoEXT *, uint32_t, uint32_t, uint32_t)
HOOK6(CmdDrawMultiIndexedEXT, DRAW_INDEXED, uint32_t, const VkMultiDrawIndexedInfoEXT *, uint32_t,
      uint32_t, uint32_t, const int32_t *)
HOOK6(CmdDrawIndirectByteCountEXT, DRAW_INDIRECT, uint32_t, uint32_t, VkBuffer, VkDeviceSize,
      uint32_t, uint32_t)
HOOK_INDIRECT(CmdDrawIndirect, DRAW_INDIRECT)
HOOK_INDIRECT(CmdDrawIndexedIndirect, DRAW_INDEXED_INDIRECT)
HOOK_INDIRECT_COUNT(CmdDrawIndirectCount, DRAW_INDIRECT_COUNT)
HOOK_INDIRECT_COUNT(CmdDrawIndirectCountAMD, DRAW_INDIRECT_COUNT)
HOOK_INDIRECT_COUNT(CmdDrawIndirectCountKHR, DRAW_INDIRECT_COUNT)
HOOK_INDIRECT_COUNT(CmdDrawIndexedIndirectCount, DRAW_INDEXED_INDIRECT_COUNT)
HOOK_INDIRECT_COUNT(CmdDrawIndexedIndirectCountAMD, DRAW_INDEXED_INDIRECT_COUNT)
HOOK_INDIRECT_COUNT(CmdDrawIndexedIndirectCountKHR, DRAW_INDEXED_INDIRECT_COUNT)

HOOK3(CmdDrawMeshTasksEXT, DRAW_MESH, uint32_t, uint32_t, uint32_t)
HOOK2(CmdDrawMeshTasksNV, DRAW_MESH, uint32_t, uint32_t)
HOOK_INDIRECT(CmdDrawMeshTasksIndirectEXT, DRAW_MESH_INDIRECT)
HOOK_INDIRECT(CmdDrawMeshTasksIndirectNV, DRAW_MESH_INDIRECT)
HOOK_INDIRECT_COUNT(CmdDrawMeshTasksIndirectCountEXT, DRAW_MESH_INDIRECT_COUNT)
HOOK_INDIRECT_COUNT(CmdDrawMeshTasksIndirectCountNV, DRAW_MESH_INDIRECT_COUNT)

HOOK_WITH_NOTE(CmdDispatch, (uint32_t x, uint32_t y, uint32_t z), (x, y, z), GP_COMMAND_DISPATCH,
               count_group_values(commands, false), {x, y, z})
HOOK_DISPATCH_BASE(CmdDispatchBase)
HOOK_DISPATCH_BASE(CmdDispatchBaseKHR)
HOOK2(CmdDispatchIndirect, DISPATCH_INDIRECT, VkBuffer, VkDeviceSize)

HOOK_WITH_NOTE(CmdTraceRaysKHR,
               (shader_table a, shader_table b, shader_table c, shader_table d, uint32_t x,
                uint32_t y, uint32_t z),
               (a, b, c, d, x, y, z), GP_COMMAND_TRACE_RAYS)
HOOK5(CmdTraceRaysIndirectKHR, TRACE_RAYS_INDIRECT, shader_table, shader_table, shader_table,
      shader_table, VkDeviceAddress)
HOOK1(CmdTraceRaysIndirect2KHR, TRACE_RAYS_INDIRECT, VkDeviceAddress)

HOOK_WITH_NOTE(CmdPipelineBarrier,
               (VkPipelineStageFlags from, VkPipelineStageFlags to, VkDependencyFlags flags,
                BARRIER_PARAMETERS),
               (from, to, flags, BARRIER_ARGUMENTS), GP_COMMAND_BARRIER)
HOOK1(CmdPipelineBarrier2, BARRIER, const VkDependencyInfo *)
HOOK1(CmdPipelineBarrier2KHR, BARRIER, const VkDependencyInfo *)
HOOK_WITH_NOTE(CmdWaitEvents,
               (uint32_t count, const VkEvent *events, VkPipelineStageFlags from,
                VkPipelineStageFlags to, BARRIER_PARAMETERS),
               (count, events, from, to, BARRIER_ARGUMENTS), GP_COMMAND_WAIT_EVENTS)
HOOK3(CmdWaitEvents2, WAIT_EVENTS, uint32_t, const VkEvent *, const VkDependencyInfo *)
HOOK3(CmdWaitEvents2KHR, WAIT_EVENTS, uint32_t, const VkEvent *, const VkDependencyInfo *)
/* clang-format on */

/* A secondary command buffer may resume a render pass, or leave one suspended. */
static VKAPI_ATTR void VKAPI_CALL
hook_CmdExecuteCommands(VkCommandBuffer handle, uint32_t count, const VkCommandBuffer *buffers)
{
   struct gp_vk_commands *commands = gp_vk_commands_find(handle);
   const struct gp_vk_device *device = get_device(commands, handle);

   if (commands && !commands->is_suspended && commands->has_begin_note)
      gp_vk_commands_note(commands, &(struct gp_note){GP_NOTE_COMMAND_BEGIN, GP_COMMAND_EXECUTE});
   device->CmdExecuteCommands(handle, count, buffers);

   for (uint32_t i = 0; commands && i < count; i++) {
      struct gp_vk_commands *secondary = gp_vk_commands_find(buffers[i]);

      if (device->recorder->execute)
         device->recorder->execute(commands, secondary);
      if (!secondary)
         continue;

      gp_labels_apply(&commands->labels, &secondary->labels);
      commands->num_executed += secondary->has_begin_note;
      if (secondary->has_begin_note || secondary->is_suspended)
         commands->is_suspended = secondary->is_suspended;
   }
   if (commands && !commands->is_suspended && commands->has_begin_note)
      gp_vk_commands_note(commands, &(struct gp_note){GP_NOTE_COMMAND_END});
}

static void
note_bind(struct gp_vk_commands *commands, enum gp_bind_point point, uint64_t pipeline)
{
   gp_vk_commands_note(
      commands, &(struct gp_note){GP_NOTE_BIND, point, 2, {(uint32_t)pipeline, pipeline >> 32}});
}

static VKAPI_ATTR void VKAPI_CALL
hook_CmdBindPipeline(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipeline pipeline)
{
   struct gp_vk_commands *commands = gp_vk_commands_find(handle);

   get_device(commands, handle)->CmdBindPipeline(handle, point, pipeline);
   if (point == VK_PIPELINE_BIND_POINT_GRAPHICS)
      note_bind(commands, GP_BIND_GRAPHICS, GP_VK_KEY(pipeline));
   else if (point == VK_PIPELINE_BIND_POINT_COMPUTE)
      note_bind(commands, GP_BIND_COMPUTE, GP_VK_KEY(pipeline));
   else if (point == VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR)
      note_bind(commands, GP_BIND_RAY_TRACING, GP_VK_KEY(pipeline));
}

/* Shader objects take the place of a pipeline, and so of its name. */
static VKAPI_ATTR void VKAPI_CALL
bind_shaders(VkCommandBuffer handle, uint32_t count, const VkShaderStageFlagBits *stages,
             const void *shaders)
{
   struct gp_vk_commands *commands = gp_vk_commands_find(handle);
   VkShaderStageFlags all_stages = 0;

   get_device(commands, handle)->CmdBindShadersEXT(handle, count, stages, shaders);
   for (uint32_t i = 0; i < count; i++)
      all_stages |= stages[i];
   if (all_stages & VK_SHADER_STAGE_COMPUTE_BIT)
      note_bind(commands, GP_BIND_COMPUTE, 0);
   if (all_stages & ~VK_SHADER_STAGE_COMPUTE_BIT)
      note_bind(commands, GP_BIND_GRAPHICS, 0);
}

const struct gp_vk_hook gp_vk_work_hooks[] = {
   {"vkCmdBindShadersEXT", (PFN_vkVoidFunction)bind_shaders},
   GP_VK_WORK_FUNCTIONS(GP_VK_LIST_HOOK){0},
};
