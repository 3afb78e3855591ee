/* SPDX-License-Identifier: MIT */

#include "backends/vulkan/label_trigger.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "backends/message.h"
#include "backends/session.h"
#include "backends/vulkan/recorder.h"
#include "backends/vulkan/submit.h"

/* Hooked only for --label. */
#define WATCHED_FUNCTIONS(X)       \
   X(BeginCommandBuffer)           \
   X(CmdBeginDebugUtilsLabelEXT)   \
   X(CmdDebugMarkerBeginEXT)       \
   X(CmdDebugMarkerEndEXT)         \
   X(CmdDebugMarkerInsertEXT)      \
   X(CmdEndDebugUtilsLabelEXT)     \
   X(CmdExecuteCommands)           \
   X(CmdInsertDebugUtilsLabelEXT)  \
   X(QueueBeginDebugUtilsLabelEXT) \
   X(QueueEndDebugUtilsLabelEXT)   \
   X(QueueSubmit)                  \
   X(QueueSubmit2)                 \
   X(QueueSubmit2KHR)

#define BASIC_FUNCTIONS(X) \
   X(DestroyDevice)        \
   X(QueueInsertDebugUtilsLabelEXT)

/* A debug label's hook serves devices without a trigger too. */
#define NEXT(device, name) \
   ((device)->label_trigger ? (device)->label_trigger->name : (device)->name)

struct gp_vk_label_trigger {
   BASIC_FUNCTIONS(GP_VK_DECLARE_FUNCTION)
   WATCHED_FUNCTIONS(GP_VK_DECLARE_FUNCTION)

   /* With --label, a struct gp_label_watch for each command buffer that has had a label. That of a
    * freed one stays until its handle is used again, since recording begins by clearing it.
    */
   struct gp_vk_table *watches;
};

static atomic_bool has_had_watches;

static struct gp_vk_table *
get_watches(const struct gp_vk_device *device)
{
   return device->label_trigger ? device->label_trigger->watches : NULL;
}

static struct gp_label_watch *
find_watch(const struct gp_vk_device *device, VkCommandBuffer handle)
{
   return gp_vk_table_find(get_watches(device), (uintptr_t)handle);
}

/* NULL if the device watches no labels. */
static struct gp_label_watch *
get_watch(const struct gp_vk_device *device, VkCommandBuffer handle)
{
   if (!get_watches(device))
      return NULL;

   struct gp_label_watch *watch = find_watch(device, handle);
   if (watch)
      return watch;

   watch = calloc(1, sizeof(*watch));
   if (watch && gp_vk_table_add(get_watches(device), (uintptr_t)handle, watch))
      return watch;

   free(watch);
   gp_set_error(-ENOMEM, "%m");
   gp_session_fail();
   return NULL;
}

static VKAPI_ATTR VkResult VKAPI_CALL
hook_BeginCommandBuffer(VkCommandBuffer handle, const VkCommandBufferBeginInfo *info)
{
   const struct gp_vk_device *device = gp_vk_device_find(handle);

   free(gp_vk_table_remove(get_watches(device), (uintptr_t)handle));
   return device->label_trigger->BeginCommandBuffer(handle, info);
}

static VKAPI_ATTR void VKAPI_CALL
hook_CmdExecuteCommands(VkCommandBuffer handle, uint32_t count, const VkCommandBuffer *secondaries)
{
   const struct gp_vk_device *device = gp_vk_device_find(handle);

   for (uint32_t i = 0; i < count; i++) {
      const struct gp_label_watch *inner = find_watch(device, secondaries[i]);
      struct gp_label_watch *watch = inner ? get_watch(device, handle) : NULL;

      if (watch)
         gp_label_watch_apply(watch, inner);
   }
   device->label_trigger->CmdExecuteCommands(handle, count, secondaries);
}

static const struct gp_vk_device *
watch_commands(VkCommandBuffer handle, enum gp_note_kind kind, const char *text)
{
   const struct gp_vk_device *device = gp_vk_device_find(handle);
   struct gp_label_watch *watch = get_watch(device, handle);

   if (watch && kind == GP_NOTE_LABEL_BEGIN)
      gp_label_watch_begin(watch, text);
   else if (watch && kind == GP_NOTE_LABEL_END)
      gp_label_watch_end(watch);
   else if (watch)
      gp_label_watch_note(text);
   return device;
}

static const struct gp_vk_device *
watch_queue(VkQueue handle, enum gp_note_kind kind, const char *text)
{
   const struct gp_vk_device *device = gp_vk_device_find(handle);

   if (device->label_trigger && kind == GP_NOTE_LABEL_INSERT) {
      gp_session_insert_label(text);
   } else if (get_watches(device)) {
      struct gp_label_watch *watch = &gp_vk_queue_find(handle)->own_watch;

      if (kind == GP_NOTE_LABEL_BEGIN)
         gp_label_watch_begin(watch, text);
      else
         gp_label_watch_end(watch);
      gp_label_watch_check(watch, false);
   }
   return device;
}

#define WATCH_LABEL(name, handle_type, watch, kind, type, member)                       \
   static VKAPI_ATTR void VKAPI_CALL hook_##name(handle_type handle, const type *label) \
   {                                                                                    \
      const struct gp_vk_device *device =                                               \
         watch(handle, GP_NOTE_LABEL_##kind, label->member ? label->member : "");       \
      if (NEXT(device, name))                                                           \
         NEXT(device, name)(handle, label);                                             \
   }

#define WATCH_UTILS(name, handle_type, watch, kind) \
   WATCH_LABEL(name, handle_type, watch, kind, VkDebugUtilsLabelEXT, pLabelName)

#define WATCH_MARKER(name, kind) \
   WATCH_LABEL(name, VkCommandBuffer, watch_commands, kind, VkDebugMarkerMarkerInfoEXT, pMarkerName)

#define WATCH_END(name, handle_type, watch)                                       \
   static VKAPI_ATTR void VKAPI_CALL hook_##name(handle_type handle)              \
   {                                                                              \
      const struct gp_vk_device *device = watch(handle, GP_NOTE_LABEL_END, NULL); \
      if (NEXT(device, name))                                                     \
         NEXT(device, name)(handle);                                              \
   }

WATCH_UTILS(CmdBeginDebugUtilsLabelEXT, VkCommandBuffer, watch_commands, BEGIN)
WATCH_UTILS(CmdInsertDebugUtilsLabelEXT, VkCommandBuffer, watch_commands, INSERT)
WATCH_END(CmdEndDebugUtilsLabelEXT, VkCommandBuffer, watch_commands)
WATCH_MARKER(CmdDebugMarkerBeginEXT, BEGIN)
WATCH_MARKER(CmdDebugMarkerInsertEXT, INSERT)
WATCH_END(CmdDebugMarkerEndEXT, VkCommandBuffer, watch_commands)
WATCH_UTILS(QueueBeginDebugUtilsLabelEXT, VkQueue, watch_queue, BEGIN)
WATCH_UTILS(QueueInsertDebugUtilsLabelEXT, VkQueue, watch_queue, INSERT)
WATCH_END(QueueEndDebugUtilsLabelEXT, VkQueue, watch_queue)

static const struct gp_vk_label_trigger *
follow_submit(VkQueue handle, const struct gp_vk_submit *submit)
{
   struct gp_vk_queue *queue = gp_vk_queue_find(handle);
   struct gp_label_watch *watch = &queue->command_watch;
   struct gp_vk_cursor cursor = {0};

   watch->has_match = gp_label_watch_is_inside(watch);
   for (VkCommandBuffer buffer; (buffer = gp_vk_submit_next_buffer(submit, &cursor));) {
      const struct gp_label_watch *inner = find_watch(queue->device, buffer);

      if (inner)
         gp_label_watch_apply(watch, inner);
   }
   gp_label_watch_check(watch, false);

   queue->is_labelled = watch->has_match || gp_label_watch_is_inside(&queue->own_watch);
   return queue->device->label_trigger;
}

static VKAPI_ATTR VkResult VKAPI_CALL
hook_QueueSubmit(VkQueue handle, uint32_t count, const VkSubmitInfo *batches, VkFence fence)
{
   const struct gp_vk_submit submit = {.num_batches = count, .batches = batches};

   return follow_submit(handle, &submit)->QueueSubmit(handle, count, batches, fence);
}

#define WATCH_SUBMIT2(name)                                                                     \
   static VKAPI_ATTR VkResult VKAPI_CALL hook_##name(VkQueue handle, uint32_t count,            \
                                                     const VkSubmitInfo2 *infos, VkFence fence) \
   {                                                                                            \
      const struct gp_vk_submit submit = {count, .is_version2 = true, .batches2 = infos};       \
      return follow_submit(handle, &submit)->name(handle, count, infos, fence);                 \
   }

WATCH_SUBMIT2(QueueSubmit2)
WATCH_SUBMIT2(QueueSubmit2KHR)

static VKAPI_ATTR void VKAPI_CALL
hook_DestroyDevice(VkDevice handle, const VkAllocationCallbacks *allocator)
{
   if (!handle)
      return;

   struct gp_vk_label_trigger *trigger = gp_vk_device_find(handle)->label_trigger;

   trigger->DestroyDevice(handle, allocator);
   if (trigger->watches)
      gp_vk_table_finish(trigger->watches, free);
   free(trigger->watches);
   free(trigger);
}

/* A driver may lack VK_EXT_debug_utils, which the loader then provides. */
static PFN_vkVoidFunction
find_next(const struct gp_vk_device *device, const char *name)
{
   const PFN_vkVoidFunction next = gp_vk_GetDeviceProcAddr(device->handle, name);

   return next ? next : gp_vk_find_debug_utils_hook(name);
}

int
gp_vk_label_trigger_create(struct gp_vk_device *device, const struct gp_options *options)
{
   struct gp_vk_label_trigger *trigger = calloc(1, sizeof(*trigger));
   if (trigger && options->label)
      trigger->watches = calloc(1, sizeof(*trigger->watches));
   if (!trigger || (options->label && !trigger->watches)) {
      free(trigger);
      return gp_set_error(-ENOMEM, "%m");
   }

#define LOAD(name) trigger->name = (PFN_vk##name)find_next(device, "vk" #name);
   BASIC_FUNCTIONS(LOAD)
   WATCHED_FUNCTIONS(LOAD)
#undef LOAD

   if (trigger->watches)
      has_had_watches = true;
   device->label_trigger = trigger;
   return 0;
}

PFN_vkVoidFunction
gp_vk_label_trigger_wrap(const struct gp_vk_device *device, const char *name,
                         PFN_vkVoidFunction next)
{
   static const struct gp_vk_hook basic_hooks[] = {BASIC_FUNCTIONS(GP_VK_LIST_HOOK){0}};
   static const struct gp_vk_hook watch_hooks[] = {WATCHED_FUNCTIONS(GP_VK_LIST_HOOK){0}};

   if (!next || (device ? !device->label_trigger : !strstr(name, "DebugUtils")))
      return next;

   PFN_vkVoidFunction hook = gp_vk_find_hook(basic_hooks, name);
   if (!hook && (device ? !!get_watches(device) : has_had_watches))
      hook = gp_vk_find_hook(watch_hooks, name);
   return hook ? hook : next;
}
