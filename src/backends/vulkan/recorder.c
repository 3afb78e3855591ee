/* SPDX-License-Identifier: MIT */

/* The lives of command buffers, and where they can take notes. */

#include "backends/vulkan/recorder.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "backends/session.h"
#include "util/macros.h"

#define NOTED_QUEUE_FLAGS (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT)

/* Only pools whose command buffers take notes have one. */
struct gp_vk_pool {
   VkQueueFlags queue_flags;
   struct gp_vk_commands *first;
};

static struct gp_vk_table all_commands;
static atomic_bool has_had_recorder;

struct gp_vk_commands *
gp_vk_commands_find(VkCommandBuffer handle)
{
   return gp_vk_table_find(&all_commands, (uintptr_t)handle);
}

static void
add_note(struct gp_vk_commands *commands, const struct gp_note *note)
{
   commands->device->recorder->add_note(commands->device->recorder, commands, note);
}

static bool
is_label(const struct gp_note *note)
{
   return note->text || note->kind == GP_NOTE_LABEL_END;
}

static void
add_late_note(struct gp_vk_commands *commands, struct gp_note *note)
{
   if (is_label(note)) {
      note->code = (uint16_t)(commands->num_executed - note->code);
      if (note->code)
         commands->device->recorder->has_late_labels = true;
   }
   add_note(commands, note);
}

static bool
has_waiting_notes(const struct gp_vk_commands *commands)
{
   return !commands->has_begin_note || commands->late_notes.size_B;
}

static void
add_waiting_notes(struct gp_vk_commands *commands)
{
   struct gp_note_reader reader = {0};
   struct gp_note note;

   if (!commands->has_begin_note) {
      commands->has_begin_note = true;
      add_note(commands,
               &(struct gp_note){
                  .kind = commands->is_secondary ? GP_NOTE_SECONDARY_BEGIN : GP_NOTE_PRIMARY_BEGIN,
                  .code = commands->pool->queue_flags & NOTED_QUEUE_FLAGS,
               });
   }
   gp_array_foreach(&commands->late_notes, uint32_t, word) {
      if (gp_note_read(&reader, *word, &note) > 0)
         add_late_note(commands, &note);
   }
   gp_array_finish(&commands->late_notes);
}

/* Give the notes that had to wait, if they are allowed now. Returns whether they are. */
static bool
catch_up(struct gp_vk_commands *commands)
{
   if (!commands || !commands->is_followed || commands->is_closed)
      return false;

   if (has_waiting_notes(commands))
      add_waiting_notes(commands);
   return true;
}

static void
keep_note(struct gp_vk_commands *commands, const struct gp_note *note)
{
   uint32_t words[GP_NOTE_MAX_WORDS];
   const uint32_t size_dw = gp_note_encode(note, words);

   gp_array_append(&commands->late_notes, words, size_dw * sizeof(uint32_t));
}

static __attribute__((noinline)) void
take_note(struct gp_vk_commands *commands, const struct gp_note *note)
{
   if (note->kind == GP_NOTE_LABEL_BEGIN)
      gp_labels_push(&commands->labels, note->text);
   else if (note->kind == GP_NOTE_LABEL_END)
      gp_labels_pop(&commands->labels);

   /* Between a suspended pass and its resumption no action command may be added. A label is one
    * already, and a bind is not.
    */
   if (commands->is_closed) {
      if (is_label(note))
         keep_note(commands,
                   &(struct gp_note){note->kind, commands->num_executed, .text = note->text});
   } else if (note->kind == GP_NOTE_BIND && (commands->is_suspended || !commands->has_begin_note)) {
      keep_note(commands, note);
   } else if (catch_up(commands)) {
      add_note(commands, note);
   }
}

void
gp_vk_commands_note(struct gp_vk_commands *commands, const struct gp_note *note)
{
   if (!commands || !commands->is_followed)
      return;

   /* The notes around a draw change nothing here, and seldom have anything to wait for. */
   if ((note->kind == GP_NOTE_COMMAND_BEGIN || note->kind == GP_NOTE_COMMAND_END) &&
       !commands->is_closed && !has_waiting_notes(commands))
      add_note(commands, note);
   else
      take_note(commands, note);
}

static VKAPI_ATTR VkResult VKAPI_CALL
create_pool(VkDevice handle, const VkCommandPoolCreateInfo *info,
            const VkAllocationCallbacks *allocator, VkCommandPool *out)
{
   const struct gp_vk_device *device = gp_vk_device_find(handle);
   const VkResult result = device->CreateCommandPool(handle, info, allocator, out);
   const VkQueueFlags flags = info->queueFamilyIndex < GP_VK_MAX_QUEUE_FAMILIES
                                 ? device->recorder->family_flags[info->queueFamilyIndex]
                                 : 0;

   if (result != VK_SUCCESS || (info->flags & VK_COMMAND_POOL_CREATE_PROTECTED_BIT) ||
       !(flags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT)))
      return result;

   struct gp_vk_pool *pool = malloc(sizeof(*pool));
   if (pool) {
      *pool = (struct gp_vk_pool){.queue_flags = flags};
      if (!gp_vk_table_add(&device->recorder->pools, GP_VK_KEY(*out), pool))
         free(pool);
   }
   return result;
}

static void
release(struct gp_vk_commands *commands)
{
   if (commands->device->recorder->release)
      commands->device->recorder->release(commands);
}

static void
free_commands(struct gp_vk_commands *commands)
{
   release(commands);
   gp_vk_table_remove(&all_commands, (uintptr_t)commands->handle);
   gp_array_finish(&commands->late_notes);
   gp_labels_finish(&commands->labels);
   free(commands);
}

static void
free_pool(void *data)
{
   struct gp_vk_pool *pool = data;

   for (struct gp_vk_commands *next = pool ? pool->first : NULL; next;) {
      struct gp_vk_commands *commands = next;
      next = commands->next;
      free_commands(commands);
   }
   free(pool);
}

static VKAPI_ATTR void VKAPI_CALL
destroy_pool(VkDevice handle, VkCommandPool pool, const VkAllocationCallbacks *allocator)
{
   const struct gp_vk_device *device = gp_vk_device_find(handle);

   free_pool(gp_vk_table_remove(&device->recorder->pools, GP_VK_KEY(pool)));
   device->DestroyCommandPool(handle, pool, allocator);
}

/* Without memory, the command buffer takes no notes. */
static void
follow(struct gp_vk_device *device, struct gp_vk_pool *pool, VkCommandBuffer handle,
       VkCommandBufferLevel level)
{
   struct gp_vk_commands *commands = malloc(sizeof(*commands));
   if (!commands)
      return;

   *commands = (struct gp_vk_commands){
      .handle = handle,
      .device = device,
      .pool = pool,
      .next = pool->first,
      .is_secondary = level == VK_COMMAND_BUFFER_LEVEL_SECONDARY,
   };
   if (!gp_vk_table_add(&all_commands, (uintptr_t)handle, commands)) {
      free(commands);
      return;
   }
   if (pool->first)
      pool->first->previous = commands;
   pool->first = commands;
}

static VKAPI_ATTR VkResult VKAPI_CALL
allocate_buffers(VkDevice handle, const VkCommandBufferAllocateInfo *info, VkCommandBuffer *out)
{
   struct gp_vk_device *device = gp_vk_device_find(handle);
   struct gp_vk_pool *pool =
      gp_vk_table_find(&device->recorder->pools, GP_VK_KEY(info->commandPool));
   const VkResult result = device->AllocateCommandBuffers(handle, info, out);

   for (uint32_t i = 0; pool && result == VK_SUCCESS && i < info->commandBufferCount; i++)
      follow(device, pool, out[i], info->level);
   return result;
}

static VKAPI_ATTR void VKAPI_CALL
free_buffers(VkDevice handle, VkCommandPool pool, uint32_t count, const VkCommandBuffer *buffers)
{
   for (uint32_t i = 0; i < count; i++) {
      struct gp_vk_commands *commands = gp_vk_commands_find(buffers[i]);
      if (!commands)
         continue;

      *(commands->previous ? &commands->previous->next : &commands->pool->first) = commands->next;
      if (commands->next)
         commands->next->previous = commands->previous;
      free_commands(commands);
   }
   gp_vk_device_find(handle)->FreeCommandBuffers(handle, pool, count, buffers);
}

static VKAPI_ATTR VkResult VKAPI_CALL
begin_buffer(VkCommandBuffer handle, const VkCommandBufferBeginInfo *info)
{
   const struct gp_vk_device *device = gp_vk_device_find(handle);
   struct gp_vk_commands *commands = gp_vk_commands_find(handle);
   const VkResult result = device->BeginCommandBuffer(handle, info);

   if (commands) {
      release(commands);
      commands->views = commands->is_secondary ? gp_vk_views_inherit(commands->device, info)
                                               : (struct gp_vk_views){0};
      commands->is_followed = result == VK_SUCCESS && gp_session_is_selecting();
      commands->has_begin_note = commands->is_closed = commands->is_suspended = false;
      gp_array_finish(&commands->late_notes);
      gp_labels_finish(&commands->labels);

      /* Otherwise it may turn out to resume a render pass, and nothing may come before that. */
      if (!device->recorder->can_suspend || commands->views.count)
         catch_up(commands);
   }
   return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL
end_buffer(VkCommandBuffer handle)
{
   struct gp_vk_commands *commands = gp_vk_commands_find(handle);

   if (commands && commands->has_begin_note && !commands->is_suspended) {
      gp_vk_commands_note(commands,
                          &(struct gp_note){.kind = commands->is_secondary ? GP_NOTE_SECONDARY_END
                                                                           : GP_NOTE_PRIMARY_END});
   }
   return gp_vk_device_find(handle)->EndCommandBuffer(handle);
}

static void
before_pass(VkCommandBuffer handle)
{
   catch_up(gp_vk_commands_find(handle));
}

static void
take_pass_step(VkCommandBuffer handle, const struct gp_vk_pass_step *step)
{
   struct gp_vk_commands *commands = gp_vk_commands_find(handle);
   if (!commands)
      return;

   gp_vk_views_take_step(&commands->views, step);
   if (commands->device->recorder->takes_notes_anywhere)
      return;

   commands->is_closed = step->is_closed;
   commands->is_suspended = step->kind == GP_VK_PASS_END && commands->suspends;
   commands->suspends = step->suspends;
   if (!commands->is_suspended)
      catch_up(commands);
}

static const struct gp_vk_pass_follower pass_follower = {before_pass, take_pass_step};

const struct gp_vk_hook gp_vk_recorder_hooks[] = {
   {"vkAllocateCommandBuffers", (PFN_vkVoidFunction)allocate_buffers},
   {"vkBeginCommandBuffer", (PFN_vkVoidFunction)begin_buffer},
   {"vkCreateCommandPool", (PFN_vkVoidFunction)create_pool},
   {"vkDestroyCommandPool", (PFN_vkVoidFunction)destroy_pool},
   {"vkEndCommandBuffer", (PFN_vkVoidFunction)end_buffer},
   {"vkFreeCommandBuffers", (PFN_vkVoidFunction)free_buffers},
   {0},
};

static bool
enables_dynamic_rendering(const VkDeviceCreateInfo *info)
{
   const VkPhysicalDeviceVulkan13Features *core =
      gp_vk_find_struct(info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES);
   const VkPhysicalDeviceDynamicRenderingFeatures *extension =
      gp_vk_find_struct(info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DYNAMIC_RENDERING_FEATURES);

   return (core && core->dynamicRendering) || (extension && extension->dynamicRendering);
}

void
gp_vk_recorder_init(struct gp_vk_recorder *recorder, struct gp_vk_device *device,
                    const VkDeviceCreateInfo *info)
{
   recorder->can_suspend = enables_dynamic_rendering(info) && !recorder->takes_notes_anywhere;
   recorder->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;

   for (uint32_t i = 0; i < device->num_queues; i++) {
      const struct gp_vk_queue *queue = &device->queues[i];

      if (queue->family < GP_VK_MAX_QUEUE_FAMILIES)
         recorder->family_flags[queue->family] = queue->properties.queueFlags;
   }
   device->recorder = recorder;
   device->pass_follower = &pass_follower;
   has_had_recorder = true;
}

bool
gp_vk_has_had_recorder(void)
{
   return has_had_recorder;
}

void
gp_vk_recorder_finish(struct gp_vk_device *device)
{
   if (!device->recorder)
      return;

   for (uint32_t i = 0; i < device->num_queues; i++) {
      gp_labels_finish(&device->queues[i].open_labels);
      gp_labels_finish(&device->queues[i].inserted_labels);
      gp_labels_finish(&device->queues[i].command_labels);
   }
   gp_vk_table_finish(&device->recorder->pools, free_pool);
   gp_vk_table_finish(&device->recorder->pipeline_names, free);
   device->recorder = NULL;
}
