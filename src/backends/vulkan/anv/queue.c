/* SPDX-License-Identifier: MIT */

#include "backends/vulkan/anv/queue.h"

#include <errno.h>
#include <stdlib.h>

#include "backends/session.h"
#include "backends/vulkan/anv/commands.h"
#include "backends/vulkan/anv/ticket.h"
#include "util/clock.h"
#include "util/macros.h"

/* The earlier run may be waiting for something that this thread does later. */
#define RERUN_TIMEOUT_NS       (2 * NS_PER_S)
#define SHORT_RERUN_TIMEOUT_NS (20 * NS_PER_MS)

/* A command buffer that runs again overwrites its probe, so its last run is read first. This waits
 * only for one that the program submits while it is still pending.
 */
static void
read_earlier_runs(struct gp_anv_queue *queue, const struct gp_vk_submit *submit)
{
   const struct gp_anv_device *anv = gp_anv_device(queue->base->device);
   struct gp_vk_cursor cursor = {0};

   for (VkCommandBuffer commands; (commands = gp_vk_submit_next_buffer(submit, &cursor));) {
      pthread_mutex_lock(&gp_anv_lock);
      const struct gp_anv_probe *probe = gp_anv_commands_get_probe(anv, commands);
      struct gp_anv_ticket *reader = probe ? probe->reader : NULL;
      pthread_mutex_unlock(&gp_anv_lock);

      const uint64_t timeout_ns = queue->is_impatient ? SHORT_RERUN_TIMEOUT_NS : RERUN_TIMEOUT_NS;
      if (reader && !gp_anv_ticket_settle(reader, timeout_ns, GP_GAP_OVERWRITTEN))
         queue->is_impatient = true;
   }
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
   if (result != VK_SUCCESS ||
       (submit->fence && gp_vk_submit_pass_down(queue, &second) != VK_SUCCESS))
      gp_anv_ticket_cancel(ticket, GP_GAP_FAILED);
   return result;
}

static VkResult
submit_with_queries(struct gp_anv_ticket *ticket, const struct gp_vk_submit *submit)
{
   const struct gp_anv_device *anv = gp_anv_device(ticket->queue->base->device);
   struct gp_vk_cursor cursor = {0};

   pthread_mutex_lock(&gp_anv_lock);
   for (VkCommandBuffer commands; (commands = gp_vk_submit_next_buffer(submit, &cursor));) {
      struct gp_anv_probe *probe = gp_anv_commands_get_probe(anv, commands);
      if (probe)
         gp_anv_ticket_add_probe(ticket, probe);
      else
         gp_intel_job_set_gap(ticket->job, GP_GAP_NO_QUERY);
   }
   pthread_mutex_unlock(&gp_anv_lock);

   return pass_down_with_fence(ticket, submit);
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

   pthread_mutex_lock(&gp_anv_lock);
   gp_anv_ticket_add_probe(ticket, ticket->own_probe);
   pthread_mutex_unlock(&gp_anv_lock);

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

static VkResult
submit_job(struct gp_anv_queue *queue, const struct gp_vk_submit *submit, struct gp_intel_job *job)
{
   const bool has_queries = gp_anv_device(queue->base->device)->query_queue;
   enum gp_gap_reason reason;

   if (can_measure(queue->base, &reason)) {
      struct gp_anv_ticket *ticket = gp_anv_ticket_take(queue, job);
      if (ticket)
         return has_queries ? submit_with_queries(ticket, submit)
                            : submit_with_timestamps(ticket, submit);
      reason = GP_GAP_NO_MEMORY;
   }
   gp_intel_job_set_gap(job, reason);
   return gp_vk_submit_pass_down(queue->base, submit);
}

VkResult
gp_anv_queue_submit(struct gp_anv_queue *queue, const struct gp_vk_submit *submit)
{
   const struct gp_anv_device *anv = gp_anv_device(queue->base->device);
   const uint32_t num_buffers = gp_vk_submit_count_buffers(submit);
   const enum gp_per per = anv->gpu->options->per;
   struct gpuprof_job_desc desc;
   enum gp_gap_reason reason;

   if (queue->base == anv->query_queue && anv->gpu->num_jobs)
      read_earlier_runs(queue, submit);
   if (likely(!gp_vk_submit_select(queue->base, num_buffers && can_measure(queue->base, &reason),
                                   &desc)))
      return gp_vk_submit_pass_down(queue->base, submit);

   /* An empty submit has no span, but it does have totals. */
   struct gp_intel_job *job = NULL;
   if (num_buffers || per == GP_PER_SUBMIT)
      job = gp_intel_job_begin(anv->gpu, &desc, per ? num_buffers : 1);

   const VkResult result = job && num_buffers ? submit_job(queue, submit, job)
                                              : gp_vk_submit_pass_down(queue->base, submit);
   if (job)
      gp_intel_job_end(job);
   gp_session_end_submit();
   return result;
}
