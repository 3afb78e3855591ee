/* SPDX-License-Identifier: MIT */

/* What a program calls things: labels in command buffers and on queues, and names of pipelines. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "backends/vulkan/recorder.h"
#include "backends/vulkan/submit.h"
#include "util/utf8.h"

static const struct gp_vk_device *
note_label(VkCommandBuffer handle, enum gp_note_kind kind, const char *text)
{
   const struct gp_note note = {.kind = kind,
                                .text = text || kind == GP_NOTE_LABEL_END ? text : ""};

   gp_vk_commands_note(gp_vk_commands_find(handle), &note);
   return gp_vk_device_find(handle);
}

#define HOOK_LABEL(name, kind, type, member)                                                \
   static VKAPI_ATTR void VKAPI_CALL hook_##name(VkCommandBuffer handle, const type *label) \
   {                                                                                        \
      const struct gp_vk_device *device = note_label(handle, kind, label->member);          \
      if (device->name)                                                                     \
         device->name(handle, label);                                                       \
   }

#define HOOK_LABEL_END(name)                                                           \
   static VKAPI_ATTR void VKAPI_CALL hook_##name(VkCommandBuffer handle)               \
   {                                                                                   \
      const struct gp_vk_device *device = note_label(handle, GP_NOTE_LABEL_END, NULL); \
      if (device->name)                                                                \
         device->name(handle);                                                         \
   }

HOOK_LABEL(CmdBeginDebugUtilsLabelEXT, GP_NOTE_LABEL_BEGIN, VkDebugUtilsLabelEXT, pLabelName)
HOOK_LABEL(CmdInsertDebugUtilsLabelEXT, GP_NOTE_LABEL_INSERT, VkDebugUtilsLabelEXT, pLabelName)
HOOK_LABEL_END(CmdEndDebugUtilsLabelEXT)
HOOK_LABEL(CmdDebugMarkerBeginEXT, GP_NOTE_LABEL_BEGIN, VkDebugMarkerMarkerInfoEXT, pMarkerName)
HOOK_LABEL(CmdDebugMarkerInsertEXT, GP_NOTE_LABEL_INSERT, VkDebugMarkerMarkerInfoEXT, pMarkerName)
HOOK_LABEL_END(CmdDebugMarkerEndEXT)

static const struct gp_vk_device *
label_queue(VkQueue handle, enum gp_note_kind kind, const char *text)
{
   const struct gp_vk_device *device = gp_vk_device_find(handle);
   if (!device->recorder)
      return device;

   struct gp_vk_queue *queue = gp_vk_queue_find(handle);

   pthread_mutex_lock(&device->recorder->lock);
   const bool was_open = queue->open_labels.count;
   if (kind == GP_NOTE_LABEL_END)
      gp_labels_pop(&queue->open_labels);
   else
      gp_labels_push(kind == GP_NOTE_LABEL_BEGIN ? &queue->open_labels : &queue->inserted_labels,
                     text ? text : "");
   pthread_mutex_unlock(&device->recorder->lock);

   if (kind == GP_NOTE_LABEL_END && device->recorder->end_queue_label)
      device->recorder->end_queue_label(queue, was_open);
   return device;
}

#define HOOK_QUEUE_LABEL(name, kind)                                                    \
   static VKAPI_ATTR void VKAPI_CALL hook_##name(VkQueue handle,                        \
                                                 const VkDebugUtilsLabelEXT *label)     \
   {                                                                                    \
      const struct gp_vk_device *device = label_queue(handle, kind, label->pLabelName); \
      if (device->name)                                                                 \
         device->name(handle, label);                                                   \
   }

HOOK_QUEUE_LABEL(QueueBeginDebugUtilsLabelEXT, GP_NOTE_LABEL_BEGIN)
HOOK_QUEUE_LABEL(QueueInsertDebugUtilsLabelEXT, GP_NOTE_LABEL_INSERT)

static VKAPI_ATTR void VKAPI_CALL
hook_QueueEndDebugUtilsLabelEXT(VkQueue handle)
{
   const struct gp_vk_device *device = label_queue(handle, GP_NOTE_LABEL_END, NULL);
   if (device->QueueEndDebugUtilsLabelEXT)
      device->QueueEndDebugUtilsLabelEXT(handle);
}

void
gp_vk_recorder_copy_labels(const struct gp_vk_queue *queue, struct gp_labels *open,
                           struct gp_labels *of_commands, struct gp_labels *inserted)
{
   struct gp_vk_recorder *recorder = queue->device->recorder;

   pthread_mutex_lock(&recorder->lock);
   gp_labels_copy(open, &queue->open_labels);
   gp_labels_copy(of_commands, &queue->command_labels);
   gp_labels_copy(inserted, &queue->inserted_labels);
   pthread_mutex_unlock(&recorder->lock);
}

void
gp_vk_recorder_follow_submit(struct gp_vk_queue *queue, const struct gp_vk_submit *submit)
{
   struct gp_vk_recorder *recorder = queue->device->recorder;
   struct gp_vk_cursor cursor = {0};

   pthread_mutex_lock(&recorder->lock);
   queue->open_labels.num_old = queue->open_labels.count;
   gp_labels_finish(&queue->inserted_labels);
   for (VkCommandBuffer handle; (handle = gp_vk_submit_next_buffer(submit, &cursor));) {
      const struct gp_vk_commands *commands = gp_vk_commands_find(handle);

      if (commands)
         gp_labels_apply(&queue->command_labels, &commands->labels);
   }
   pthread_mutex_unlock(&recorder->lock);
}

/* No name, or an empty one, takes the old one away. */
static void
name_pipeline(struct gp_vk_recorder *recorder, uint64_t pipeline, const char *name)
{
   if (!recorder || !pipeline)
      return;

   char *copy = name && *name ? strdup(name) : NULL;

   pthread_mutex_lock(&recorder->lock);
   free(gp_vk_table_remove(&recorder->pipeline_names, pipeline));
   if (copy && !gp_vk_table_add(&recorder->pipeline_names, pipeline, copy))
      free(copy);
   pthread_mutex_unlock(&recorder->lock);
}

void
gp_vk_recorder_get_name(struct gp_vk_recorder *recorder, uint64_t pipeline,
                        char name[GPUPROF_MAX_LABEL_B])
{
   pthread_mutex_lock(&recorder->lock);
   const char *found = gp_vk_table_find(&recorder->pipeline_names, pipeline);
   const int size_B = found ? (int)gp_utf8_fit(found, GPUPROF_MAX_LABEL_B - 1) : 0;
   snprintf(name, GPUPROF_MAX_LABEL_B, "%.*s", size_B, found ? found : "");
   pthread_mutex_unlock(&recorder->lock);
}

static VKAPI_ATTR VkResult VKAPI_CALL
hook_SetDebugUtilsObjectNameEXT(VkDevice handle, const VkDebugUtilsObjectNameInfoEXT *info)
{
   const struct gp_vk_device *device = gp_vk_device_find(handle);

   if (info->objectType == VK_OBJECT_TYPE_PIPELINE)
      name_pipeline(device->recorder, info->objectHandle, info->pObjectName);
   return device->SetDebugUtilsObjectNameEXT ? device->SetDebugUtilsObjectNameEXT(handle, info)
                                             : VK_SUCCESS;
}

static VKAPI_ATTR VkResult VKAPI_CALL
hook_DebugMarkerSetObjectNameEXT(VkDevice handle, const VkDebugMarkerObjectNameInfoEXT *info)
{
   const struct gp_vk_device *device = gp_vk_device_find(handle);

   if (info->objectType == VK_DEBUG_REPORT_OBJECT_TYPE_PIPELINE_EXT)
      name_pipeline(device->recorder, info->object, info->pObjectName);
   return device->DebugMarkerSetObjectNameEXT(handle, info);
}

static VKAPI_ATTR void VKAPI_CALL
hook_DestroyPipeline(VkDevice handle, VkPipeline pipeline, const VkAllocationCallbacks *allocator)
{
   const struct gp_vk_device *device = gp_vk_device_find(handle);

   name_pipeline(device->recorder, GP_VK_KEY(pipeline), NULL);
   device->DestroyPipeline(handle, pipeline, allocator);
}

const struct gp_vk_hook gp_vk_name_hooks[] = {GP_VK_NAME_FUNCTIONS(GP_VK_LIST_HOOK){0}};

PFN_vkVoidFunction
gp_vk_find_debug_utils_hook(const char *name)
{
   return gp_vk_has_had_recorder() && strstr(name, "DebugUtils")
             ? gp_vk_find_hook(gp_vk_name_hooks, name)
             : NULL;
}
