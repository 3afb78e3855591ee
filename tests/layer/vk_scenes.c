/* SPDX-License-Identifier: MIT */

/* Records and submits the scene that its argument names. A scene's dispatches differ in their
 * groups, by which a test knows them.
 */

#include <stdio.h>
#include <string.h>

#include "util/macros.h"
#include "vk_stage.h"

#define ALL_COMMANDS VK_PIPELINE_STAGE_ALL_COMMANDS_BIT

#define SUBMIT(...) submit((VkCommandBuffer[]){__VA_ARGS__, NULL})

static VkPipeline compute;

static VkCommandBuffer
begin_again(VkCommandBuffer commands, const VkCommandBufferInheritanceInfo *inheritance)
{
   VkCommandBufferBeginInfo info = {TYPE(COMMAND_BUFFER_BEGIN_INFO), NULL,
                                    VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT, inheritance};
   if (inheritance && inheritance->renderPass)
      info.flags |= VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT;

   SUCCEED(vkBeginCommandBuffer(commands, &info));
   return commands;
}

/* A secondary command buffer if it inherits. */
static VkCommandBuffer
begin(const VkCommandBufferInheritanceInfo *inheritance)
{
   const VkCommandBufferAllocateInfo info = {
      TYPE(COMMAND_BUFFER_ALLOCATE_INFO), NULL, stage.pool,
      inheritance ? VK_COMMAND_BUFFER_LEVEL_SECONDARY : VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
   VkCommandBuffer commands;

   SUCCEED(vkAllocateCommandBuffers(stage.device, &info, &commands));
   return begin_again(commands, inheritance);
}

static VkCommandBuffer
end(VkCommandBuffer commands)
{
   SUCCEED(vkEndCommandBuffer(commands));
   return commands;
}

static void
submit(const VkCommandBuffer *buffers)
{
   VkSubmitInfo info = {TYPE(SUBMIT_INFO), .pCommandBuffers = buffers};

   while (buffers[info.commandBufferCount])
      info.commandBufferCount++;
   SUCCEED(vkQueueSubmit(stage.queue, 1, &info, VK_NULL_HANDLE));
   SUCCEED(vkQueueWaitIdle(stage.queue));
}

static VkCommandBuffer
dispatch(VkCommandBuffer commands, uint32_t groups)
{
   vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, compute);
   vkCmdDispatch(commands, groups, 1, 1);
   return commands;
}

static void
bind_graphics(VkCommandBuffer commands, VkRenderPass pass, uint32_t subpass)
{
   vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
                     create_graphics_pipeline(VK_SHADER_STAGE_VERTEX_BIT, pass, subpass));
}

static void
begin_rendering(VkCommandBuffer commands, VkRenderingFlags flags)
{
   vkCmdBeginRendering(
      commands, &(VkRenderingInfo){TYPE(RENDERING_INFO), NULL, flags, {.extent = {1, 1}}, 1});
}

#define LABEL(text) (&(VkDebugUtilsLabelEXT){TYPE(DEBUG_UTILS_LABEL_EXT), NULL, text})

static void
push(VkCommandBuffer commands, const char *text)
{
   EXT(CmdBeginDebugUtilsLabelEXT)(commands, LABEL(text));
}

static void
pop(VkCommandBuffer commands)
{
   EXT(CmdEndDebugUtilsLabelEXT)(commands);
}

static void
name_pipeline(const char *name)
{
   const VkDebugUtilsObjectNameInfoEXT info = {TYPE(DEBUG_UTILS_OBJECT_NAME_INFO_EXT), NULL,
                                               VK_OBJECT_TYPE_PIPELINE, (uint64_t)compute, name};
   SUCCEED(EXT(SetDebugUtilsObjectNameEXT)(stage.device, &info));
}

/* RADV 22.3 does not list a buffer with a job for a condition or a marker in it. */
static void
list_buffer(VkCommandBuffer commands)
{
   vkCmdUpdateBuffer(commands, stage.buffer, BUFFER_SIZE_B - 4, 4, &(uint32_t){0});
}

static void
play_secondary(void)
{
   const VkCommandBufferInheritanceInfo nothing = {TYPE(COMMAND_BUFFER_INHERITANCE_INFO)};
   VkCommandBuffer inner[] = {end(dispatch(begin(&nothing), 2)), end(dispatch(begin(&nothing), 3))};
   VkCommandBuffer commands = dispatch(begin(NULL), 1);

   vkCmdExecuteCommands(commands, ARRAY_SIZE(inner), inner);
   SUBMIT(end(dispatch(commands, 4)));
}

static void
play_secondary_twice(void)
{
   const VkCommandBufferInheritanceInfo nothing = {TYPE(COMMAND_BUFFER_INHERITANCE_INFO)};
   VkCommandBuffer inner = end(dispatch(begin(&nothing), 2)), commands = begin(NULL);

   vkCmdExecuteCommands(commands, 2, (VkCommandBuffer[]){inner, inner});
   SUBMIT(end(commands));
}

static void
play_compute_queue(void)
{
   use_family(1, 0);
   play_secondary();
}

static void
play_reuse(void)
{
   VkCommandBuffer commands = end(dispatch(begin(NULL), 1));

   SUBMIT(commands);
   SUBMIT(commands, commands);
   SUBMIT(end(dispatch(begin_again(commands, NULL), 2)));
   vkFreeCommandBuffers(stage.device, stage.pool, 1, &commands);
   SUBMIT(end(dispatch(begin(NULL), 3)), end(dispatch(begin(NULL), 4)));
}

/* RADV has no protected memory, and ignores the flag. */
static void
play_protected(void)
{
   use_family(0, VK_COMMAND_POOL_CREATE_PROTECTED_BIT);
   SUBMIT(end(dispatch(begin(NULL), 1)));
}

static void
play_multiview_pass(void)
{
   const VkRenderPassMultiviewCreateInfo views = {TYPE(RENDER_PASS_MULTIVIEW_CREATE_INFO), NULL, 1,
                                                  &(uint32_t){0x3}};
   const VkRenderPassCreateInfo info = {TYPE(RENDER_PASS_CREATE_INFO), &views, .subpassCount = 1,
                                        .pSubpasses = &(VkSubpassDescription){0}};
   VkRenderPass pass;

   SUCCEED(vkCreateRenderPass(stage.device, &info, NULL, &pass));
   SUBMIT(end(dispatch(begin(NULL), 1)));
   vkDestroyRenderPass(stage.device, pass, NULL);
}

static void
play_many(void)
{
   VkCommandBuffer commands = dispatch(begin(NULL), 1);

   for (uint32_t i = 1; i < 20000; i++)
      vkCmdDispatch(commands, 1 + i % 2, 1, 1);
   SUBMIT(end(commands));
}

static void
play_dispatches(void)
{
   VkCommandBuffer commands = dispatch(begin(NULL), 1);
   VkQueryPool queries;

   SUCCEED(vkCreateQueryPool(
      stage.device, &(VkQueryPoolCreateInfo){TYPE(QUERY_POOL_CREATE_INFO), .queryCount = 1}, NULL,
      &queries));
   memcpy(stage.words, &(VkDispatchIndirectCommand){5, 1, 1}, sizeof(VkDispatchIndirectCommand));
   vkCmdDispatch(commands, 2, 3, 4);
   vkCmdDispatchBase(commands, 7, 0, 0, 3, 1, 1);
   vkCmdDispatchIndirect(commands, stage.buffer, 0);

   /* RADV copies results with a shader of its own. */
   vkCmdResetQueryPool(commands, queries, 0, 1);
   vkCmdBeginQuery(commands, queries, 0, 0);
   vkCmdEndQuery(commands, queries, 0);
   vkCmdCopyQueryPoolResults(commands, queries, 0, 1, stage.buffer, 1024, 4,
                             VK_QUERY_RESULT_WITH_AVAILABILITY_BIT);
   vkCmdDispatch(commands, 6, 1, 1);
   SUBMIT(end(commands));
   vkDestroyQueryPool(stage.device, queries, NULL);
}

static void
play_barriers(void)
{
   const VkDependencyInfo dependency = {TYPE(DEPENDENCY_INFO)};
   VkCommandBuffer commands = begin(NULL);
   VkEvent events[2];

   for (size_t i = 0; i < ARRAY_SIZE(events); i++)
      SUCCEED(vkCreateEvent(stage.device, &(VkEventCreateInfo){TYPE(EVENT_CREATE_INFO)}, NULL,
                            &events[i]));
   vkCmdPipelineBarrier(commands, ALL_COMMANDS, ALL_COMMANDS, 0, 0, NULL, 0, NULL, 0, NULL);
   vkCmdPipelineBarrier2(commands, &dependency);
   vkCmdSetEvent(commands, events[0], ALL_COMMANDS);
   vkCmdWaitEvents(commands, 1, events, ALL_COMMANDS, ALL_COMMANDS, 0, NULL, 0, NULL, 0, NULL);
   vkCmdSetEvent2(commands, events[1], &dependency);
   vkCmdWaitEvents2(commands, 1, &events[1], &dependency);
   SUBMIT(end(dispatch(commands, 1)));
   for (size_t i = 0; i < ARRAY_SIZE(events); i++)
      vkDestroyEvent(stage.device, events[i], NULL);
}

/* The second dispatch is left out. */
static void
play_conditions(void)
{
   VkCommandBuffer commands = begin(NULL);

   stage.words[0] = stage.words[2] = 1;
   list_buffer(commands);
   vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, compute);
   for (uint32_t i = 0; i < 3; i++) {
      const VkConditionalRenderingBeginInfoEXT info = {TYPE(CONDITIONAL_RENDERING_BEGIN_INFO_EXT),
                                                       NULL, stage.buffer, i * sizeof(uint32_t)};

      EXT(CmdBeginConditionalRenderingEXT)(commands, &info);
      vkCmdDispatch(commands, 1 << i, 1, 1);
      EXT(CmdEndConditionalRenderingEXT)(commands);
   }
   vkCmdDispatch(commands, 8, 1, 1);
   SUBMIT(end(commands));
}

static void
play_compute_conditions(void)
{
   use_family(1, 0);
   play_conditions();
}

static void
play_draws(void)
{
   static const VkMultiDrawInfoEXT draws[] = {{0, 3}, {3, 6}, {9, 3}};
   VkCommandBuffer commands = begin(NULL);

   stage.words[0] = 3;
   stage.words[1] = 1;
   begin_rendering(commands, 0);
   bind_graphics(commands, VK_NULL_HANDLE, 0);
   vkCmdBindIndexBuffer(commands, stage.buffer, 1024, VK_INDEX_TYPE_UINT32);
   vkCmdDraw(commands, 3, 1, 0, 0);
   vkCmdDrawIndexed(commands, 3, 1, 0, 0, 0);
   vkCmdDrawIndirect(commands, stage.buffer, 0, 1, 32);
   vkCmdDrawIndexedIndirect(commands, stage.buffer, 0, 1, 32);
   vkCmdDrawIndirectCount(commands, stage.buffer, 0, stage.buffer, 4, 1, 32);
   vkCmdDrawIndexedIndirectCount(commands, stage.buffer, 0, stage.buffer, 4, 1, 32);
   EXT(CmdDrawMultiEXT)(commands, ARRAY_SIZE(draws), draws, 1, 0, sizeof(*draws));
   vkCmdEndRendering(commands);
   SUBMIT(end(commands));
}

static void
play_mesh(void)
{
   VkCommandBuffer commands = begin(NULL);

   stage.words[0] = stage.words[1] = stage.words[2] = 1;
   begin_rendering(commands, 0);
   vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
                     create_graphics_pipeline(VK_SHADER_STAGE_MESH_BIT_EXT, VK_NULL_HANDLE, 0));
   EXT(CmdDrawMeshTasksEXT)(commands, 1, 1, 1);
   EXT(CmdDrawMeshTasksIndirectEXT)(commands, stage.buffer, 0, 1, 16);
   EXT(CmdDrawMeshTasksIndirectCountEXT)(commands, stage.buffer, 0, stage.buffer, 0, 1, 16);
   vkCmdEndRendering(commands);
   SUBMIT(end(commands));
}

static void
play_rays(void)
{
   const VkBufferDeviceAddressInfo buffer = {TYPE(BUFFER_DEVICE_ADDRESS_INFO), NULL, stage.buffer};
   const VkStridedDeviceAddressRegionKHR table = {vkGetBufferDeviceAddress(stage.device, &buffer),
                                                  32, 32},
                                         none = {0};
   VkCommandBuffer commands = dispatch(begin(NULL), 1);

   vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR, create_ray_pipeline());
   EXT(CmdTraceRaysKHR)(commands, &table, &none, &none, &none, 8, 8, 1);
   vkCmdDispatch(commands, 2, 1, 1);
   SUBMIT(end(commands));
}

static void
play_suspended(void)
{
   VkCommandBuffer halves[] = {begin(NULL), begin(NULL)};

   for (size_t i = 0; i < ARRAY_SIZE(halves); i++) {
      bind_graphics(halves[i], VK_NULL_HANDLE, 0);
      begin_rendering(halves[i], i ? VK_RENDERING_RESUMING_BIT : VK_RENDERING_SUSPENDING_BIT);
      vkCmdDraw(halves[i], 3, 1, 0, 0);
      vkCmdEndRendering(halves[i]);
   }
   SUBMIT(end(halves[0]), end(begin(NULL)), end(halves[1]));
}

/* It needs the odd layer. */
static void
play_end_rendering2(void)
{
   static const char *const names[] = {"vkCmdEndRendering2EXT", "vkCmdEndRendering2KHR"};
   VkCommandBuffer commands = begin(NULL);

   for (uint32_t i = 0; i < ARRAY_SIZE(names); i++) {
      void (*end_rendering)(VkCommandBuffer, const void *) =
         (void *)vkGetDeviceProcAddr(stage.device, names[i]);

      begin_rendering(commands, VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT);
      end_rendering(commands, NULL);
      dispatch(commands, i + 1);
   }
   SUBMIT(end(commands));
}

static void
play_subpasses(void)
{
   const VkCommandBufferInheritanceInfo inheritance = {TYPE(COMMAND_BUFFER_INHERITANCE_INFO), NULL,
                                                       stage.pass};
   const VkRenderPassBeginInfo pass = {
      TYPE(RENDER_PASS_BEGIN_INFO), NULL, stage.pass, stage.framebuffer, {.extent = {1, 1}}};
   VkCommandBuffer inner = begin(&inheritance), commands = begin(NULL);

   bind_graphics(inner, stage.pass, 0);
   vkCmdDraw(inner, 3, 1, 0, 0);
   end(inner);

   push(commands, "first");
   vkCmdBeginRenderPass(commands, &pass, VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS);
   vkCmdExecuteCommands(commands, 1, &inner);
   pop(commands);
   vkCmdNextSubpass(commands, VK_SUBPASS_CONTENTS_INLINE);
   bind_graphics(commands, stage.pass, 1);
   vkCmdDraw(commands, 3, 1, 0, 0);
   vkCmdEndRenderPass(commands);
   SUBMIT(end(commands));
}

/* The labels are where the layer may record nothing. */
static void
play_subpass_labels(void)
{
   const VkCommandBufferInheritanceInfo inheritance = {TYPE(COMMAND_BUFFER_INHERITANCE_INFO), NULL,
                                                       stage.pass};
   const VkRenderPassBeginInfo pass = {
      TYPE(RENDER_PASS_BEGIN_INFO), NULL, stage.pass, stage.framebuffer, {.extent = {1, 1}}};
   VkCommandBuffer inner = begin(&inheritance), commands = begin(NULL);

   bind_graphics(inner, stage.pass, 0);
   vkCmdDraw(inner, 3, 1, 0, 0);
   end(inner);

   vkCmdBeginRenderPass(commands, &pass, VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS);
   push(commands, "once");
   vkCmdExecuteCommands(commands, 1, &inner);
   pop(commands);
   push(commands, "twice");
   vkCmdExecuteCommands(commands, 2, (VkCommandBuffer[]){inner, inner});
   pop(commands);
   vkCmdExecuteCommands(commands, 1, &inner);
   vkCmdNextSubpass(commands, VK_SUBPASS_CONTENTS_INLINE);
   vkCmdEndRenderPass(commands);
   SUBMIT(end(commands));
}

static void
play_labels(void)
{
   VkCommandBuffer first = begin(NULL), second = begin(NULL);

   push(first, "outer");
   push(first, "größer, \"x\"");
   pop(dispatch(first, 1));
   EXT(CmdInsertDebugUtilsLabelEXT)(first, LABEL("here"));
   pop(dispatch(second, 2));
   dispatch(second, 3);

   EXT(QueueBeginDebugUtilsLabelEXT)(stage.queue, LABEL("queue"));
   EXT(QueueInsertDebugUtilsLabelEXT)(stage.queue, LABEL("once"));
   SUBMIT(end(first));
   SUBMIT(end(second));
   EXT(QueueEndDebugUtilsLabelEXT)(stage.queue);
   SUBMIT(end(dispatch(begin(NULL), 4)));
}

/* An end of each kind has no begin, and the last label has no end. Mesa 22.3 crashes if a label
 * follows such an end in one command buffer.
 */
static void
play_unbalanced(void)
{
   VkCommandBuffer stray = dispatch(begin(NULL), 1), commands = begin(NULL);

   pop(stray);
   push(commands, "whole");
   pop(dispatch(commands, 2));
   push(commands, "empty");
   pop(commands);
   push(commands, "open");

   EXT(QueueEndDebugUtilsLabelEXT)(stage.queue);
   SUBMIT(end(stray), end(dispatch(commands, 4)));
}

/* Each submit has a label of its own, and nothing follows the last. */
static void
play_queue_labels(void)
{
   EXT(QueueBeginDebugUtilsLabelEXT)(stage.queue, LABEL("all"));
   for (uint32_t groups = 1; groups <= 3; groups++) {
      EXT(QueueBeginDebugUtilsLabelEXT)(stage.queue, LABEL(groups == 2 ? "even" : "odd"));
      SUBMIT(end(dispatch(begin(NULL), groups)));
      EXT(QueueEndDebugUtilsLabelEXT)(stage.queue);
   }
   EXT(QueueEndDebugUtilsLabelEXT)(stage.queue);
}

/* Two queues of a family take turns, each inside a label of the same name. */
static void
play_twin_queues(void)
{
   use_family(1, 0);
   for (uint32_t i = 0; i < 4; i++) {
      vkGetDeviceQueue(stage.device, 1, i % 2, &stage.queue);
      if (i < 2)
         EXT(QueueBeginDebugUtilsLabelEXT)(stage.queue, LABEL("job"));
      SUBMIT(end(dispatch(begin(NULL), 1 << i)));
      if (i >= 2)
         EXT(QueueEndDebugUtilsLabelEXT)(stage.queue);
   }
}

static void
play_many_labels(void)
{
   VkCommandBuffer commands = begin(NULL);

   for (uint32_t i = 0; i < 100; i++) {
      push(commands, "step");
      pop(dispatch(commands, 2));
   }
   SUBMIT(end(commands));
}

static void
fire_trigger(void)
{
   FILE *file = fopen("go", "w");

   SUCCEED(file && !fclose(file) ? VK_SUCCESS : VK_ERROR_UNKNOWN);
}

/* The trigger file "go" captures the first and third submits. The second starts a new frame. */
static void
play_label_gaps(void)
{
   VkCommandBuffer early = begin(NULL), between = begin(NULL), late = begin(NULL);

   push(early, "early");
   pop(between);
   push(late, "late");

   fire_trigger();
   EXT(QueueBeginDebugUtilsLabelEXT)(stage.queue, LABEL("frame"));
   SUBMIT(end(dispatch(early, 1)));
   EXT(QueueEndDebugUtilsLabelEXT)(stage.queue);
   EXT(QueueBeginDebugUtilsLabelEXT)(stage.queue, LABEL("frame"));
   SUBMIT(end(between), end(dispatch(late, 2)));
   fire_trigger();
   SUBMIT(end(dispatch(begin(NULL), 3)));
}

/* The pipelines all have the same shader. The first is named only once it has been recorded. */
static void
play_names(void)
{
   VkCommandBuffer commands = dispatch(begin(NULL), 1);

   name_pipeline("blur");
   compute = create_compute_pipeline();
   name_pipeline("sharpen");
   dispatch(commands, 2);
   compute = create_compute_pipeline();
   SUBMIT(end(dispatch(commands, 3)));
}

static void
play_debug_marker(void)
{
   const VkDebugMarkerObjectNameInfoEXT name = {TYPE(DEBUG_MARKER_OBJECT_NAME_INFO_EXT), NULL,
                                                VK_DEBUG_REPORT_OBJECT_TYPE_PIPELINE_EXT,
                                                (uint64_t)compute, "blur"};
   const VkDebugMarkerMarkerInfoEXT label = {TYPE(DEBUG_MARKER_MARKER_INFO_EXT), NULL, "old"};
   VkCommandBuffer commands = begin(NULL);

   SUCCEED(EXT(DebugMarkerSetObjectNameEXT)(stage.device, &name));
   EXT(CmdDebugMarkerBeginEXT)(commands, &label);
   EXT(CmdDebugMarkerEndEXT)(dispatch(commands, 1));
   SUBMIT(end(dispatch(commands, 2)));
}

static void
play_own_markers(void)
{
   const PFN_vkCmdWriteBufferMarkerAMD write = EXT(CmdWriteBufferMarkerAMD);
   VkCommandBuffer commands = begin(NULL);

   list_buffer(commands);
   write(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, stage.buffer, 0, 11);
   write(dispatch(commands, 1), VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, stage.buffer, 4, 22);
   SUBMIT(end(commands));
   printf("%u %u\n", stage.words[0], stage.words[1]);
}

int
main(int argc, char **argv)
{
   static const struct scene {
      const char *name;
      void (*play)(void);
      bool has_dynamic_rendering;
      const char *extension;
   } scenes[] = {
      {"barriers", play_barriers},
      {"compute-conditions", play_compute_conditions},
      {"compute-queue", play_compute_queue},
      {"conditions", play_conditions},
      {"debug-marker", play_debug_marker, false, VK_EXT_DEBUG_MARKER_EXTENSION_NAME},
      {"dispatches", play_dispatches},
      {"draws", play_draws, true},
      {"end-rendering2", play_end_rendering2, true},
      {"label-gaps", play_label_gaps},
      {"labels", play_labels},
      {"many", play_many},
      {"many-labels", play_many_labels},
      {"mesh", play_mesh, true, VK_EXT_MESH_SHADER_EXTENSION_NAME},
      {"multiview-pass", play_multiview_pass},
      {"names", play_names},
      {"own-markers", play_own_markers, false, VK_AMD_BUFFER_MARKER_EXTENSION_NAME},
      {"protected", play_protected},
      {"queue-labels", play_queue_labels},
      {"rays", play_rays, false, VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME},
      {"reuse", play_reuse},
      {"secondary", play_secondary},
      {"secondary-dynamic", play_secondary, true},
      {"secondary-twice", play_secondary_twice},
      {"subpass-labels", play_subpass_labels},
      {"subpasses", play_subpasses},
      {"suspended", play_suspended, true},
      {"twin-queues", play_twin_queues},
      {"unbalanced", play_unbalanced},
   };

   for (size_t i = 0; argc == 2 && i < ARRAY_SIZE(scenes); i++) {
      if (!strcmp(argv[1], scenes[i].name)) {
         create_stage(scenes[i].has_dynamic_rendering, scenes[i].extension);
         compute = create_compute_pipeline();
         scenes[i].play();
         destroy_stage();
         return 0;
      }
   }
   fprintf(stderr, "usage: vk_scenes SCENE\n");
   return 2;
}
