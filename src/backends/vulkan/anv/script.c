/* SPDX-License-Identifier: MIT */

#include "backends/vulkan/anv/script.h"

#include "backends/message.h"
#include "backends/session.h"
#include "util/macros.h"

struct script {
   struct gp_anv_device *anv;
   struct gp_anv_ticket *ticket;
   struct gp_intel_job *job;
   bool is_fine;
   /* The open labels that came from command buffers. */
   uint64_t num_labels;
   uint64_t num_stretches;
};

static void
report_stray_end(struct gp_anv_device *anv, const char *where)
{
   if (!anv->has_told_of_stray_end)
      gp_message("a label ends %s that did not begin; that end is ignored", where);
   anv->has_told_of_stray_end = true;
}

uint32_t
gp_anv_script_count_readings(const struct gp_anv_device *anv, const struct gp_array *recordings)
{
   uint64_t count = 0;

   gp_array_foreach(recordings, struct gp_anv_recording *, recording)
      count += (*recording)->num_stretches;
   return gp_per_is_fine(anv->gpu->options->per)
             ? MIN2(count, gp_intel_gpu_get_max_stretches(anv->gpu))
             : count;
}

/* The queue's labels count as enclosing those of command buffers. So where the former change, the
 * latter are cut in two.
 */
static void
write_open_labels(struct script *script)
{
   struct gp_anv_queue *queue = script->ticket->queue;
   struct gp_intel_job *job = script->job;
   struct gp_labels *open = &job->open_labels, of_commands = {0}, inserted = {0};

   gp_vk_recorder_copy_labels(queue->base, open, &of_commands, &inserted);
   const uint32_t num_own = open->count, num_old = open->num_old;

   script->num_labels = of_commands.count + of_commands.num_dropped;
   gp_labels_apply(open, &of_commands);
   gp_labels_finish(&of_commands);
   gp_labels_finish(&inserted);

   job->has_open_labels = true;
   for (uint32_t i = 0; i < open->count; i++)
      job->used_labels |= (uint64_t)(i < num_old || i >= num_own) << i;

   if (!queue->is_followed) {
      job->num_cut_labels = UINT32_MAX;
      open->num_old = 0;
   } else if (num_old == num_own && num_own == queue->num_labels) {
      open->num_old = open->count;
   } else {
      job->num_cut_labels = queue->has_cut_labels ? 0 : open->count - num_own;
   }
   queue->num_labels = num_own;
}

static uint32_t
take_reading(struct script *script, const struct gp_anv_step *step, bool is_overwritten)
{
   struct gp_intel_job *job = script->job;
   struct gp_array *slots = &script->ticket->slots;
   const uint32_t index = gp_array_count(slots, struct gp_anv_slot);

   if (is_overwritten) {
      (script->is_fine ? gp_intel_job_set_hole : gp_intel_job_set_gap)(job, GP_GAP_OVERWRITTEN);
      return GP_INTEL_NO_READING;
   }

   script->num_stretches++;
   if (!step->slot.probe || index == job->num_readings) {
      job->needed_size_B = script->num_stretches * GP_INTEL_STRETCH_SIZE_B;
      gp_intel_job_set_hole(job, GP_GAP_NO_ROOM);
      return GP_INTEL_NO_READING;
   }
   if (job->needed_size_B)
      job->needed_size_B += GP_INTEL_STRETCH_SIZE_B;
   if (gp_array_append(slots, &step->slot, sizeof(step->slot)))
      gp_intel_job_set_gap(job, GP_GAP_NO_MEMORY);
   return index;
}

static void
write_step(struct script *script, const struct gp_anv_step *from, bool is_overwritten)
{
   struct gp_intel_step step = from->base;
   char name[GPUPROF_MAX_LABEL_B];

   if (step.kind == GP_INTEL_STEP_LABEL_BEGIN) {
      script->num_labels++;
   } else if (step.kind != GP_INTEL_STEP_LABEL_END) {
      step.reading = take_reading(script, from, is_overwritten);
   } else if (script->num_labels) {
      script->num_labels--;
   } else {
      report_stray_end(script->anv, "in a command buffer");
      return;
   }

   if (from->pipeline) {
      gp_vk_recorder_get_name(&script->anv->recorder, from->pipeline, name);
      step.text = *name ? name : NULL;
   }
   if (!gp_intel_steps_add(&script->job->steps, &step))
      gp_intel_job_set_gap(script->job, GP_GAP_NO_MEMORY);
}

/* Of a recording's runs in a submit, only the last leaves its counters. Returns false for that. */
static bool
begin_run(struct script *script, struct gp_anv_recording *recording)
{
   if (recording->is_incomplete)
      gp_intel_job_set_gap(script->job, GP_GAP_NO_QUERY);
   if (--recording->num_runs)
      return true;
   gp_anv_ticket_hold(script->ticket, recording);
   return false;
}

static void
write_primary(struct script *script, struct gp_anv_recording *recording)
{
   const bool is_overwritten = begin_run(script, recording);

   gp_array_foreach(&recording->steps, struct gp_anv_step, step) {
      if (!step->secondary) {
         write_step(script, step, is_overwritten);
         continue;
      }

      const bool is_inner_overwritten = begin_run(script, step->secondary);
      gp_array_foreach(&step->secondary->steps, struct gp_anv_step, inner)
         write_step(script, inner, is_inner_overwritten);
   }
}

void
gp_anv_script_write(struct gp_anv_ticket *ticket, const struct gp_vk_submit *submit,
                    const struct gp_array *recordings)
{
   struct gp_anv_device *anv = gp_anv_device(ticket->queue->base->device);
   struct script script = {anv, ticket, ticket->job, gp_per_is_fine(anv->gpu->options->per)};
   struct gp_vk_cursor cursor = {0};

   if (script.is_fine)
      write_open_labels(&script);

   pthread_mutex_lock(&gp_anv_lock);
   gp_array_foreach(recordings, struct gp_anv_recording *, recording)
      (*recording)->num_runs++;

   for (VkCommandBuffer handle; (handle = gp_vk_submit_next_buffer(submit, &cursor));) {
      struct gp_anv_recording *recording = gp_anv_recording_find(handle);

      if (recording)
         write_primary(&script, recording);
      else
         gp_intel_job_set_gap(script.job, GP_GAP_NO_QUERY);
   }
   script.job->num_readings = gp_array_count(&ticket->slots, struct gp_anv_slot);
   pthread_mutex_unlock(&gp_anv_lock);
}

void
gp_anv_script_end_queue_label(struct gp_vk_queue *base, bool was_open)
{
   struct gp_anv_device *anv = gp_anv_device(base->device);
   struct gp_anv_queue *queue = &anv->queues[base - base->device->queues];

   if (base != anv->query_queue || !gp_per_is_fine(anv->gpu->options->per) ||
       !gp_session_is_selecting())
      return;
   if (!was_open)
      report_stray_end(anv, "on a queue");
   if (!queue->is_followed || base->open_labels.count >= queue->num_labels)
      return;

   struct gp_intel_job *job = gp_intel_job_begin(anv->gpu, &queue->last_job, 0);
   if (!job)
      return;

   job->queue = (uintptr_t)base->handle;
   job->has_open_labels = job->only_ends_labels = true;
   job->num_cut_labels = queue->has_cut_labels ? 0 : base->command_labels.count;
   job->open_labels.num_old = queue->num_labels = base->open_labels.count;
   queue->has_cut_labels = true;
   gp_intel_job_end(job);
}
