/* SPDX-License-Identifier: MIT */

#include "backends/vulkan/anv/queue.h"

#include <errno.h>
#include <stdlib.h>

#include "backends/session.h"
#include "backends/vulkan/anv/script.h"
#include "util/clock.h"
#include "util/macros.h"

/* The earlier job may be waiting for something that this thread does later. */
#define SETTLE_TIMEOUT_NS       (2 * NS_PER_S)
#define SHORT_SETTLE_TIMEOUT_NS (20 * NS_PER_MS)

static void
settle(struct gp_anv_ticket *ticket, enum gp_gap_reason reason)
{
   struct gp_anv_queue *queue = ticket->queue;
   const uint64_t timeout_ns = queue->is_impatient ? SHORT_SETTLE_TIMEOUT_NS : SETTLE_TIMEOUT_NS;

   if (!gp_anv_ticket_settle(ticket, timeout_ns, reason))
      queue->is_impatient = true;
}

/* A command buffer that runs again overwrites its probes, so its last run is read first. This waits
 * only for one that the program submits while it is still pending.
 */
static void
read_earlier_runs(const struct gp_array *recordings)
{
   gp_array_foreach(recordings, struct gp_anv_recording *, recording) {
      pthread_mutex_lock(&gp_anv_lock);
      struct gp_anv_ticket *reader = (*recording)->reader;
      pthread_mutex_unlock(&gp_anv_lock);

      if (reader)
         settle(reader, GP_GAP_OVERWRITTEN);
   }
}

/* This is a submit of its own, since nothing may come between the parts of a suspended render pass.
 * The driver does not depend on it, so a failure changes nothing.
 */
static void
reset_probes(struct gp_anv_device *anv, const struct gp_array *recordings)
{
   struct gp_array resetters = {0};

   pthread_mutex_lock(&gp_anv_lock);
   gp_array_foreach(recordings, struct gp_anv_recording *, recording) {
      struct gp_anv_probe *probe = (*recording)->needs_resetters ? (*recording)->probes : NULL;

      for (; probe; probe = probe->next) {
         VkCommandBuffer resetter = gp_anv_probe_get_resetter(anv, probe);
         if (resetter)
            gp_array_append(&resetters, &resetter, sizeof(VkCommandBuffer));
      }
   }
   pthread_mutex_unlock(&gp_anv_lock);

   if (resetters.size_B)
      gp_vk_submit_own_commands(anv->query_queue, resetters.data,
                                gp_array_count(&resetters, VkCommandBuffer), VK_NULL_HANDLE);
   gp_array_finish(&resetters);
}

/* The driver may hold jobs back, so only those that have ended are sure to be before the change. */
static bool
set_pass(struct gp_anv_queue *queue, const struct gpuprof_job_desc *desc)
{
   struct gp_anv_device *anv = gp_anv_device(queue->base->device);
   const struct gpuprof_plan *pass = gp_get_job_pass(anv->gpu->plan, desc);

   if (gp_intel_tuner_is_set(&anv->tuner, pass))
      return true;

   for (struct gp_anv_ticket *ticket = queue->tickets; ticket; ticket = ticket->next) {
      if (gp_anv_ticket_is_reading(ticket))
         settle(ticket, GP_GAP_NEXT_PASS);
   }
   if (!gp_intel_tuner_set(&anv->tuner, pass))
      return true;
   gp_session_fail();
   return false;
}

/* The ticket's fence goes with the submit or, if that has the program's, in an empty one after it.
 */
static VkResult
pass_down_with_fence(struct gp_anv_ticket *ticket, const struct gp_vk_submit *submit)
{
   const struct gp_vk_queue *queue = ticket->queue->base;
   struct gp_vk_submit first = *submit;
   const struct gp_vk_submit second = {.fence = ticket->fence};

   if (!submit->fence)
      first.fence = ticket->fence;

   const VkResult result = gp_vk_submit_pass_down(queue, &first);
   if (result != VK_SUCCESS)
      gp_anv_ticket_cancel(ticket, GP_GAP_FAILED);
   else if (submit->fence && gp_vk_submit_pass_down(queue, &second) != VK_SUCCESS)
      gp_anv_ticket_abandon(ticket);
   return result;
}

static VkResult
submit_with_timestamps(struct gp_anv_ticket *ticket, const struct gp_vk_submit *submit)
{
   const struct gp_vk_queue *queue = ticket->queue->base;
   struct gp_vk_submit enclosed;
   void *memory;

   const int error =
      gp_vk_submit_enclose(submit, ticket->brackets[0], ticket->brackets[1], &enclosed, &memory);
   if (error) {
      gp_anv_ticket_cancel(ticket, error == -EPERM    ? GP_GAP_SECURE
                                   : error == -ENOMEM ? GP_GAP_NO_MEMORY
                                                      : GP_GAP_UNKNOWN_FORM);
      return gp_vk_submit_pass_down(queue, submit);
   }

   const struct gp_anv_slot slot = {ticket->own_probe};
   if (gp_array_append(&ticket->slots, &slot, sizeof(slot)))
      gp_intel_job_set_gap(ticket->job, GP_GAP_NO_MEMORY);

   const VkResult result = pass_down_with_fence(ticket, &enclosed);
   free(memory);
   return result;
}

static bool
can_measure(const struct gp_vk_queue *queue, enum gp_gap_reason *if_not)
{
   const struct gp_anv_device *anv = gp_anv_device(queue->device);

   if (anv->gpu->options->per) {
      *if_not = anv->query_queue ? GP_GAP_OTHER_QUEUE : GP_GAP_OTHER_DEVICE;
      return queue == anv->query_queue;
   }

   /* Other queues cannot reset a query. */
   *if_not = GP_GAP_OTHER_ENGINE;
   return queue->properties.timestampValidBits &&
          (queue->properties.queueFlags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT));
}

/* recordings is NULL if they could not be listed. */
static VkResult
submit_job(struct gp_anv_queue *queue, const struct gp_vk_submit *submit,
           const struct gp_array *recordings, struct gp_intel_job *job)
{
   const bool has_queries = gp_anv_device(queue->base->device)->query_queue;
   struct gp_anv_ticket *ticket = NULL;
   enum gp_gap_reason reason;

   if (!can_measure(queue->base, &reason))
      gp_intel_job_set_gap(job, reason);
   else if (has_queries && !set_pass(queue, &job->base.desc))
      gp_intel_job_set_gap(job, GP_GAP_FAILED);
   else if (!recordings || !(ticket = gp_anv_ticket_take(queue, job)))
      gp_intel_job_set_gap(job, GP_GAP_NO_MEMORY);

   if (!ticket)
      return gp_vk_submit_pass_down(queue->base, submit);
   if (!has_queries)
      return submit_with_timestamps(ticket, submit);

   gp_anv_script_write(ticket, submit, recordings);
   return pass_down_with_fence(ticket, submit);
}

static VkResult
select_and_submit(struct gp_anv_queue *queue, const struct gp_vk_submit *submit,
                  const struct gp_array *recordings)
{
   const struct gp_anv_device *anv = gp_anv_device(queue->base->device);
   const uint32_t num_buffers = gp_vk_submit_count_buffers(submit);
   const enum gp_per per = anv->gpu->options->per;
   struct gpuprof_job_desc desc;
   enum gp_gap_reason reason;

   if (likely(!gp_vk_submit_select(queue->base, num_buffers && can_measure(queue->base, &reason),
                                   &desc))) {
      queue->is_followed &= !num_buffers;
      return gp_vk_submit_pass_down(queue->base, submit);
   }

   /* An empty submit has no span, but it does have totals. */
   struct gp_intel_job *job = NULL;
   if (num_buffers || per == GP_PER_SUBMIT) {
      job = gp_intel_job_begin(
         anv->gpu, &desc, per && recordings ? gp_anv_script_count_readings(anv, recordings) : 1);
   }
   if (job)
      job->queue = (uintptr_t)queue->base->handle;

   const VkResult result = job && num_buffers ? submit_job(queue, submit, recordings, job)
                                              : gp_vk_submit_pass_down(queue->base, submit);
   if (num_buffers) {
      queue->is_followed = job && job->has_open_labels;
      queue->has_cut_labels = false;
      queue->last_job = desc;
   }
   if (job)
      gp_intel_job_end(job);
   gp_session_end_submit(desc.submit);
   return result;
}

VkResult
gp_anv_queue_submit(struct gp_anv_queue *queue, const struct gp_vk_submit *submit)
{
   struct gp_anv_device *anv = gp_anv_device(queue->base->device);
   struct gp_array recordings = {0};
   bool is_listed = true;

   if (queue->base == anv->query_queue) {
      is_listed = gp_anv_recordings_list(submit, &recordings);
      read_earlier_runs(&recordings);
      reset_probes(anv, &recordings);
   }

   const VkResult result = select_and_submit(queue, submit, is_listed ? &recordings : NULL);
   if (anv->query_queue && gp_vk_submit_count_buffers(submit))
      gp_vk_recorder_follow_submit(queue->base, submit);
   gp_array_finish(&recordings);
   return result;
}
