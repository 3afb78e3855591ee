/* SPDX-License-Identifier: MIT */

/* Follows what a program records, and tells a driver's code in notes. It knows where Vulkan allows
 * a command to be added, and gives notes only there. Draws take no lock.
 */

#ifndef GP_VK_RECORDER_H
#define GP_VK_RECORDER_H

#include <pthread.h>
#include <stdatomic.h>

#include "backends/note.h"
#include "backends/vulkan/passes.h"

struct gp_vk_pool;
struct gp_vk_submit;

/* A command buffer that takes notes. Vulkan has the program serialise its use. */
struct gp_vk_commands {
   VkCommandBuffer handle;
   struct gp_vk_device *device;
   /* For the recorder's add_note. */
   uint32_t cursor;
   void *driver_data;
   struct gp_vk_views views;

   /* The recorder's own. */
   struct gp_vk_pool *pool;
   struct gp_vk_commands *previous;
   struct gp_vk_commands *next;
   bool is_secondary;
   /* It began while a capture could still come. */
   bool is_followed;
   bool has_begin_note;
   /* It is in a subpass whose contents are secondary command buffers. */
   bool is_closed;
   /* Its render pass is to be suspended, or its last has been. */
   bool suspends;
   bool is_suspended;
   /* The words of the notes that came where none is allowed. */
   struct gp_array late_notes;
   /* Counts the secondaries with notes that it executes. A late label has it for its code. */
   uint16_t num_executed;
   /* What running it does to the queue's command_labels. */
   struct gp_labels labels;
};

/* The driver's code sets add_note. Then gp_vk_recorder_init() does the rest. */
struct gp_vk_recorder {
   void (*add_note)(struct gp_vk_recorder *recorder, struct gp_vk_commands *commands,
                    const struct gp_note *note);

   /* Optional: between its two notes, a primary executes this secondary, which may be NULL. */
   void (*execute)(struct gp_vk_commands *primary, struct gp_vk_commands *secondary);
   /* Optional: the commands are gone, being freed or recorded anew. */
   void (*release)(struct gp_vk_commands *commands);
   /* Optional: the program has ended a queue's label, or has tried to with none open. */
   void (*end_queue_label)(struct gp_vk_queue *queue, bool was_open);
   /* The driver takes commands also where Vulkan allows none, so no note is late or missing. */
   bool takes_notes_anywhere;
   /* Every direct dispatch has its groups in its note. */
   bool wants_groups;

   bool can_suspend;
   /* Some label's note has come after a secondary that the label came before. */
   atomic_bool has_late_labels;
   VkQueueFlags family_flags[GP_VK_MAX_QUEUE_FAMILIES];
   struct gp_vk_table pools;
   /* Guards the names, and the labels of the queues. */
   pthread_mutex_t lock;
   struct gp_vk_table pipeline_names;
};

/* Call these while the device is created, and before it is destroyed. */
void
gp_vk_recorder_init(struct gp_vk_recorder *recorder, struct gp_vk_device *device,
                    const VkDeviceCreateInfo *info);

void
gp_vk_recorder_finish(struct gp_vk_device *device);

/* NULL if the command buffer takes no notes. */
struct gp_vk_commands *
gp_vk_commands_find(VkCommandBuffer handle);

/* Pass a note on, now or when that is allowed again. commands may be NULL. */
void
gp_vk_commands_note(struct gp_vk_commands *commands, const struct gp_note *note);

/* Copy what the program has called a pipeline, which is "" if nothing. */
void
gp_vk_recorder_get_name(struct gp_vk_recorder *recorder, uint64_t pipeline,
                        char name[GPUPROF_MAX_LABEL_B]);

/* Copy the labels that a submit starts with: those open on the queue, those that command buffers
 * have left open, and those inserted since the last submit.
 */
void
gp_vk_recorder_copy_labels(const struct gp_vk_queue *queue, struct gp_labels *open,
                           struct gp_labels *of_commands, struct gp_labels *inserted);

/* Call this after that, for every submit with commands, captured or not. */
void
gp_vk_recorder_follow_submit(struct gp_vk_queue *queue, const struct gp_vk_submit *submit);

/* The hooks of a device that has a recorder. */
extern const struct gp_vk_hook gp_vk_recorder_hooks[];
extern const struct gp_vk_hook gp_vk_work_hooks[];
extern const struct gp_vk_hook gp_vk_name_hooks[];

/* Some loaders ask the instance for VK_EXT_debug_utils, so these serve devices without a recorder
 * too. NULL for another name, and until a recorder exists.
 */
PFN_vkVoidFunction
gp_vk_find_debug_utils_hook(const char *name);

bool
gp_vk_has_had_recorder(void);

#endif
