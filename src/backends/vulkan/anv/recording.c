/* SPDX-License-Identifier: MIT */

#include "backends/vulkan/anv/recording.h"

#include <stdlib.h>
#include <string.h>

#include "backends/vulkan/anv/script.h"
#include "util/macros.h"

static enum gp_per
get_per(const struct gp_vk_commands *commands)
{
   return gp_anv_device(commands->device)->gpu->options->per;
}

static bool
cuts_commands(const struct gp_vk_commands *commands)
{
   return gp_per_is_fine(get_per(commands));
}

static bool
add_step(struct gp_anv_recording *recording, const struct gp_anv_step *step)
{
   const bool is_added = !gp_array_append(&recording->steps, step, sizeof(*step));

   recording->is_incomplete |= !is_added;
   return is_added;
}

/* How many views the stretch ends with is not known yet, so there must be room for the most. */
static struct gp_anv_slot
find_slot(struct gp_vk_commands *commands)
{
   struct gp_anv_device *anv = gp_anv_device(commands->device);
   struct gp_anv_recording *recording = commands->driver_data;

   if (recording->num_stretches == gp_intel_gpu_get_max_stretches(anv->gpu))
      return (struct gp_anv_slot){0};

   if (!recording->probes ||
       recording->next_index + GP_ANV_MAX_VIEWS > recording->probes->num_slots) {
      pthread_mutex_lock(&gp_anv_lock);
      struct gp_anv_probe *probe =
         gp_anv_probe_take(anv, cuts_commands(commands) ? GP_ANV_PROBE_MANY : GP_ANV_PROBE_SINGLE);
      pthread_mutex_unlock(&gp_anv_lock);

      if (!probe) {
         recording->is_incomplete = true;
         return (struct gp_anv_slot){0};
      }
      probe->next = recording->probes;
      recording->probes = probe;
      recording->next_index = 0;
   }
   recording->num_stretches++;
   return (struct gp_anv_slot){recording->probes, recording->next_index++};
}

/* At either end of a stretch. */
static void
cover_views(struct gp_anv_recording *recording, uint32_t num_views)
{
   recording->needs_resetters |= num_views > 0;
   recording->next_index = MAX2(recording->next_index, recording->open_slot.index + num_views);
}

static void
open_stretch(struct gp_vk_commands *commands, struct gp_anv_step step)
{
   struct gp_anv_recording *recording = commands->driver_data;

   step.slot = recording->open_slot = find_slot(commands);
   add_step(recording, &step);
   if (!step.slot.probe)
      return;

   cover_views(recording, commands->views.count);
   if (!commands->views.count)
      gp_anv_slot_reset(commands->device, step.slot, commands->handle);
   gp_anv_slot_begin(commands->device, step.slot, commands->handle);
}

static void
close_stretch(struct gp_vk_commands *commands)
{
   struct gp_anv_recording *recording = commands->driver_data;

   if (recording->open_slot.probe) {
      cover_views(recording, commands->views.count);
      gp_anv_slot_end(commands->device, recording->open_slot, commands->handle);
      recording->open_slot.probe = NULL;
   }
}

/* Unless only draws count, every command is in some stretch: a label may be open from elsewhere. */
static void
resume_counting(struct gp_vk_commands *commands)
{
   if (get_per(commands) != GP_PER_DRAW)
      open_stretch(commands, (struct gp_anv_step){.base.kind = GP_INTEL_STEP_STRETCH});
}

static void
begin_recording(struct gp_vk_commands *commands, VkQueueFlags flags)
{
   if (!(flags & VK_QUEUE_GRAPHICS_BIT) || (commands->is_secondary && !cuts_commands(commands)))
      return;

   struct gp_anv_recording *recording = calloc(1, sizeof(*recording));
   if (recording) {
      recording->num_references = 1;
      commands->driver_data = recording;
      resume_counting(commands);
   }
}

/* text is NULL for an end. */
static void
add_label(struct gp_vk_commands *commands, const char *text)
{
   struct gp_anv_recording *recording = commands->driver_data;
   char *copy = text ? strdup(text) : NULL;
   const struct gp_anv_step step = {
      .base = {.kind = text ? GP_INTEL_STEP_LABEL_BEGIN : GP_INTEL_STEP_LABEL_END, .text = copy}};

   close_stretch(commands);
   if (text && !copy)
      recording->is_incomplete = true;
   else if (!add_step(recording, &step))
      free(copy);
   resume_counting(commands);
}

static void
begin_work(struct gp_vk_commands *commands, const struct gp_note *note)
{
   const struct gp_anv_recording *recording = commands->driver_data;
   const enum gp_bind_point point = gp_command_get_bind_point(note->code);
   if (point == GP_NUM_BIND_POINTS)
      return;

   const struct gp_ledger_work work = {
      .is_dispatch = point != GP_BIND_GRAPHICS,
      .has_groups = note->num_values > 0,
      .groups = {note->values[0], note->values[1], note->values[2]},
   };
   open_stretch(commands, (struct gp_anv_step){.base = {.kind = GP_INTEL_STEP_WORK, .work = work},
                                               .pipeline = recording->pipelines[point]});
}

/* A secondary command buffer has queries of its own, and they cannot nest. */
static void
note_command(struct gp_vk_commands *commands, const struct gp_note *note)
{
   struct gp_anv_recording *recording = commands->driver_data;
   const bool begins = note->kind == GP_NOTE_COMMAND_BEGIN;

   if (get_per(commands) == GP_PER_DRAW) {
      if (begins)
         begin_work(commands, note);
      else
         close_stretch(commands);
   } else if (begins && note->code == GP_COMMAND_EXECUTE) {
      close_stretch(commands);
      recording->is_executing = true;
   } else if (recording->is_executing) {
      recording->is_executing = false;
      resume_counting(commands);
   }
}

static void
add_note(struct gp_vk_recorder *recorder, struct gp_vk_commands *commands,
         const struct gp_note *note)
{
   struct gp_anv_recording *recording = commands->driver_data;

   if (note->kind == GP_NOTE_PRIMARY_BEGIN || note->kind == GP_NOTE_SECONDARY_BEGIN)
      begin_recording(commands, note->code);
   if (!recording)
      return;

   if (note->kind == GP_NOTE_PRIMARY_END || note->kind == GP_NOTE_SECONDARY_END)
      close_stretch(commands);
   else if (!cuts_commands(commands))
      return;
   else if (note->kind == GP_NOTE_BIND)
      recording->pipelines[note->code] = note->values[0] | (uint64_t)note->values[1] << 32;
   else if (note->kind == GP_NOTE_LABEL_BEGIN || note->kind == GP_NOTE_LABEL_END)
      add_label(commands, note->text);
   else if (note->kind == GP_NOTE_COMMAND_BEGIN || note->kind == GP_NOTE_COMMAND_END)
      note_command(commands, note);
}

static void
execute(struct gp_vk_commands *primary, struct gp_vk_commands *secondary)
{
   struct gp_anv_recording *recording = primary->driver_data;
   struct gp_anv_recording *inner = secondary ? secondary->driver_data : NULL;

   if (!recording || !cuts_commands(primary))
      return;

   /* No supported driver lets a secondary execute another. */
   if (!inner || primary->is_secondary) {
      recording->is_incomplete = true;
   } else if (add_step(recording, &(struct gp_anv_step){.secondary = inner})) {
      pthread_mutex_lock(&gp_anv_lock);
      inner->num_references++;
      pthread_mutex_unlock(&gp_anv_lock);
   }
}

static void
release(struct gp_vk_commands *commands)
{
   if (!commands->driver_data)
      return;

   pthread_mutex_lock(&gp_anv_lock);
   gp_anv_recording_put(gp_anv_device(commands->device), commands->driver_data);
   pthread_mutex_unlock(&gp_anv_lock);
   commands->driver_data = NULL;
}

void
gp_anv_recordings_init(struct gp_anv_device *anv, const VkDeviceCreateInfo *info)
{
   anv->recorder.add_note = add_note;
   anv->recorder.execute = execute;
   anv->recorder.release = release;
   anv->recorder.end_queue_label = gp_anv_script_end_queue_label;
   anv->recorder.takes_notes_anywhere = true;
   anv->recorder.wants_groups = true;
   gp_vk_recorder_init(&anv->recorder, anv->base, info);
}

struct gp_anv_recording *
gp_anv_recording_find(VkCommandBuffer handle)
{
   const struct gp_vk_commands *commands = gp_vk_commands_find(handle);

   return commands ? commands->driver_data : NULL;
}

static void
free_recording(struct gp_anv_device *anv, struct gp_anv_recording *recording)
{
   gp_array_foreach(&recording->steps, struct gp_anv_step, step)
      free((char *)step->base.text);
   gp_array_finish(&recording->steps);
   gp_anv_probes_put(anv, recording->probes);
   free(recording);
}

void
gp_anv_recording_put(struct gp_anv_device *anv, struct gp_anv_recording *recording)
{
   if (!recording || --recording->num_references)
      return;

   gp_array_foreach(&recording->steps, struct gp_anv_step, step) {
      if (step->secondary && --step->secondary->num_references == 0)
         free_recording(anv, step->secondary);
   }
   free_recording(anv, recording);
}

static bool
append(struct gp_array *list, struct gp_anv_recording *recording)
{
   return !recording || !gp_array_append(list, &recording, sizeof(struct gp_anv_recording *));
}

bool
gp_anv_recordings_list(const struct gp_vk_submit *submit, struct gp_array *list)
{
   struct gp_vk_cursor cursor = {0};
   bool is_whole = true;

   for (VkCommandBuffer handle; (handle = gp_vk_submit_next_buffer(submit, &cursor));) {
      struct gp_anv_recording *recording = gp_anv_recording_find(handle);
      if (!recording)
         continue;

      is_whole &= append(list, recording);
      gp_array_foreach(&recording->steps, struct gp_anv_step, step)
         is_whole &= append(list, step->secondary);
   }
   return is_whole;
}
