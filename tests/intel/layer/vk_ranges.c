/* SPDX-License-Identifier: MIT */

/* Records and submits what the words on its command line say. A word is a step's name from the
 * table below, with its argument after "=".
 */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/macros.h"
#include "vk_stage.h"

#define MAX_BUFFERS 16

static struct {
   VkPipeline compute, graphics;
   VkRenderPass pass;
   VkFramebuffer framebuffer;
   /* The one being recorded, and the last of each level. */
   VkCommandBuffer commands, primary, secondary;
   VkCommandBuffer ended[MAX_BUFFERS];
   uint32_t num_ended;
} state;

static uint32_t
to_number(const char *text)
{
   return strtoul(text, NULL, 0);
}

static void
destroy_pass(void)
{
   vkDestroyFramebuffer(stage.device, state.framebuffer, NULL);
   vkDestroyRenderPass(stage.device, state.pass, NULL);
}

static void
complete_pass(void)
{
   const VkFramebufferCreateInfo info = {TYPE(FRAMEBUFFER_CREATE_INFO), .renderPass = state.pass,
                                         .width = 1, .height = 1, .layers = 1};

   SUCCEED(vkCreateFramebuffer(stage.device, &info, NULL, &state.framebuffer));
   state.graphics = create_graphics_pipeline(VK_SHADER_STAGE_VERTEX_BIT, state.pass, 0);
}

static void
set_views(const char *mask)
{
   const VkRenderPassMultiviewCreateInfo views = {TYPE(RENDER_PASS_MULTIVIEW_CREATE_INFO), NULL, 1,
                                                  &(uint32_t){to_number(mask)}};
   const VkRenderPassCreateInfo info = {TYPE(RENDER_PASS_CREATE_INFO), &views, .subpassCount = 1,
                                        .pSubpasses = &(VkSubpassDescription){0}};

   destroy_pass();
   SUCCEED(vkCreateRenderPass(stage.device, &info, NULL, &state.pass));
   complete_pass();
}

static void
set_views2(const char *mask)
{
   const VkSubpassDescription2 subpass = {TYPE(SUBPASS_DESCRIPTION_2), .viewMask = to_number(mask)};
   const VkRenderPassCreateInfo2 info = {TYPE(RENDER_PASS_CREATE_INFO_2), .subpassCount = 1,
                                         .pSubpasses = &subpass};

   destroy_pass();
   SUCCEED(vkCreateRenderPass2(stage.device, &info, NULL, &state.pass));
   complete_pass();
}

static VkCommandBuffer
begin_level(VkCommandBufferLevel level, bool continues_pass)
{
   const VkCommandBufferAllocateInfo one = {TYPE(COMMAND_BUFFER_ALLOCATE_INFO), NULL, stage.pool,
                                            level, 1};
   const VkCommandBufferInheritanceInfo inheritance = {TYPE(COMMAND_BUFFER_INHERITANCE_INFO), NULL,
                                                       state.pass};
   const VkCommandBufferBeginInfo info = {
      TYPE(COMMAND_BUFFER_BEGIN_INFO), NULL,
      VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT |
         (continues_pass ? VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT : 0),
      &inheritance};

   SUCCEED(vkAllocateCommandBuffers(stage.device, &one, &state.commands));
   SUCCEED(vkBeginCommandBuffer(state.commands, &info));
   return state.commands;
}

static VkCommandBuffer
get_commands(void)
{
   if (!state.commands)
      state.primary = begin_level(VK_COMMAND_BUFFER_LEVEL_PRIMARY, false);
   return state.commands;
}

static void
begin_secondary(const char *where)
{
   state.secondary = begin_level(VK_COMMAND_BUFFER_LEVEL_SECONDARY, !strcmp(where, "in-pass"));
}

static void
add_again(const char *unused)
{
   SUCCEED(state.num_ended < MAX_BUFFERS ? VK_SUCCESS : VK_ERROR_TOO_MANY_OBJECTS);
   state.ended[state.num_ended++] = state.primary;
}

static void
end(const char *unused)
{
   SUCCEED(vkEndCommandBuffer(state.commands));
   if (state.commands == state.primary)
      add_again(NULL);
   state.commands = NULL;
}

static void
submit(const char *unused)
{
   if (state.commands)
      end(NULL);

   const VkSubmitInfo info = {TYPE(SUBMIT_INFO), .commandBufferCount = state.num_ended,
                              .pCommandBuffers = state.ended};
   SUCCEED(vkQueueSubmit(stage.queue, 1, &info, VK_NULL_HANDLE));
   state.num_ended = 0;
}

static void
execute(const char *unused)
{
   vkCmdExecuteCommands(get_commands(), 1, &state.secondary);
}

static void
dispatch(const char *groups)
{
   vkCmdBindPipeline(get_commands(), VK_PIPELINE_BIND_POINT_COMPUTE, state.compute);
   vkCmdDispatch(state.commands, to_number(groups), 1, 1);
}

static void
draw(const char *vertices)
{
   vkCmdBindPipeline(get_commands(), VK_PIPELINE_BIND_POINT_GRAPHICS, state.graphics);
   vkCmdDraw(state.commands, to_number(vertices), 1, 0, 0);
}

static void
begin_pass(const char *contents)
{
   const VkRenderPassBeginInfo info = {
      TYPE(RENDER_PASS_BEGIN_INFO), NULL, state.pass, state.framebuffer, {.extent = {1, 1}}};

   vkCmdBeginRenderPass(get_commands(), &info,
                        *contents ? VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS
                                  : VK_SUBPASS_CONTENTS_INLINE);
}

static void
end_pass(const char *unused)
{
   vkCmdEndRenderPass(state.commands);
}

static void
push(const char *text)
{
   const VkDebugUtilsLabelEXT label = {TYPE(DEBUG_UTILS_LABEL_EXT), NULL, text};

   EXT(CmdBeginDebugUtilsLabelEXT)(get_commands(), &label);
}

static void
pop(const char *unused)
{
   EXT(CmdEndDebugUtilsLabelEXT)(get_commands());
}

static void
push_on_queue(const char *text)
{
   const VkDebugUtilsLabelEXT label = {TYPE(DEBUG_UTILS_LABEL_EXT), NULL, text};

   EXT(QueueBeginDebugUtilsLabelEXT)(stage.queue, &label);
}

static void
pop_on_queue(const char *unused)
{
   EXT(QueueEndDebugUtilsLabelEXT)(stage.queue);
}

static bool
take_step(char *word)
{
   static const struct {
      const char *name;
      void (*take)(const char *argument);
   } steps[] = {
      {"again", add_again},
      {"dispatch", dispatch},
      {"draw", draw},
      {"end", end},
      {"end-pass", end_pass},
      {"execute", execute},
      {"pass", begin_pass},
      {"pop", pop},
      {"push", push},
      {"queue-pop", pop_on_queue},
      {"queue-push", push_on_queue},
      {"secondary", begin_secondary},
      {"submit", submit},
      {"views", set_views},
      {"views2", set_views2},
   };
   const char *name = strsep(&word, "=");

   for (size_t i = 0; i < ARRAY_SIZE(steps); i++) {
      if (!strcmp(name, steps[i].name)) {
         steps[i].take(word ? word : "");
         return true;
      }
   }
   return false;
}

int
main(int argc, char **argv)
{
   create_stage(false, NULL);
   state.compute = create_compute_pipeline();
   set_views("0");

   for (int i = 1; i < argc; i++) {
      if (!take_step(argv[i])) {
         fprintf(stderr, "vk_ranges: no step is called %s\n", argv[i]);
         return 2;
      }
   }
   SUCCEED(vkQueueWaitIdle(stage.queue));
   destroy_pass();
   destroy_stage();
   return 0;
}
