/* SPDX-License-Identifier: MIT */

#include "backends/vulkan/anv/ticket.h"

#include <stdlib.h>

#include "util/clock.h"
#include "util/macros.h"

#define FINISH_TIMEOUT_NS NS_PER_S

static struct gp_anv_device *
get_device(const struct gp_anv_ticket *ticket)
{
   return gp_anv_device(ticket->queue->base->device);
}

/* The lock is held in these three. */

static void
drop_slots(struct gp_anv_ticket *ticket)
{
   gp_array_foreach(&ticket->recordings, struct gp_anv_recording *, recording) {
      (*recording)->reader = NULL;
      gp_anv_recording_put(get_device(ticket), *recording);
   }
   ticket->recordings.size_B = ticket->slots.size_B = 0;
}

static void
release(struct gp_anv_ticket *ticket)
{
   drop_slots(ticket);
   ticket->job->collector_data = NULL;
   ticket->job = NULL;
   if (!ticket->is_abandoned) {
      ticket->next_free = ticket->queue->free_tickets;
      ticket->queue->free_tickets = ticket;
   }
}

static bool
try_to_read(struct gp_anv_ticket *ticket)
{
   const struct gp_anv_device *anv = get_device(ticket);
   VkResult status = anv->base->GetFenceStatus(anv->base->handle, ticket->fence);
   if (status == VK_NOT_READY)
      return false;
   ticket->is_abandoned = !gp_vk_job_is_over(status);

   /* A reset signals the fence of a job that never ran, and its probes keep their last results.
    * Only a wait makes the driver ask the kernel whether there was one.
    */
   if (status == VK_SUCCESS)
      status = anv->base->WaitForFences(anv->base->handle, 1, &ticket->fence, true, 0);

   struct gp_intel_job *job = ticket->job;
   for (size_t i = 0; !job->is_gap && i < gp_array_count(&ticket->slots, struct gp_anv_slot); i++) {
      if (status != VK_SUCCESS ||
          gp_anv_slot_read(anv, *gp_array_at(&ticket->slots, struct gp_anv_slot, i),
                           &job->readings[i],
                           job->mdapi + i * anv->gpu->mdapi_size_B) != VK_SUCCESS)
         gp_intel_job_set_gap(job, GP_GAP_FAILED);
   }
   release(ticket);
   return true;
}

static bool
collect(struct gp_intel_job *job)
{
   pthread_mutex_lock(&gp_anv_lock);
   const bool has_ended = !job->collector_data || try_to_read(job->collector_data);
   pthread_mutex_unlock(&gp_anv_lock);
   return has_ended;
}

static bool
record_brackets(struct gp_anv_ticket *ticket)
{
   struct gp_anv_queue *queue = ticket->queue;
   const struct gp_vk_device *device = queue->base->device;
   const struct gp_anv_slot slot = {ticket->own_probe};

   /* ANV 22.3.6 never runs an ordinary command buffer that follows a simultaneous-use one in a
    * batch. With these usages, neither bracket can make such a pair with the program's.
    */
   static const VkCommandBufferUsageFlags usages[] = {0,
                                                      VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT};

   for (int i = 0; i < 2; i++) {
      VkCommandBuffer commands = gp_vk_begin_own_commands(queue->base, &queue->pool, usages[i]);
      if (!commands)
         return false;

      ticket->brackets[i] = commands;
      if (i == 0)
         gp_anv_slot_reset(device, slot, commands);
      (i ? gp_anv_slot_end : gp_anv_slot_begin)(device, slot, commands);
      if (device->EndCommandBuffer(commands) != VK_SUCCESS)
         return false;
   }
   return true;
}

/* One that is only half made stays on the queue's list, to be destroyed with the rest. */
static struct gp_anv_ticket *
create_ticket(struct gp_anv_queue *queue)
{
   const struct gp_vk_device *device = queue->base->device;
   const VkFenceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
   struct gp_anv_device *anv = gp_anv_device(device);

   struct gp_anv_ticket *ticket = calloc(1, sizeof(*ticket));
   if (!ticket || device->CreateFence(device->handle, &info, NULL, &ticket->fence) != VK_SUCCESS) {
      free(ticket);
      return NULL;
   }
   ticket->queue = queue;
   ticket->next = queue->tickets;
   queue->tickets = ticket;
   if (anv->query_queue)
      return ticket;

   pthread_mutex_lock(&gp_anv_lock);
   ticket->own_probe = gp_anv_probe_take(anv, GP_ANV_PROBE_SINGLE);
   pthread_mutex_unlock(&gp_anv_lock);
   return ticket->own_probe && record_brackets(ticket) ? ticket : NULL;
}

/* With the lock held. Reading two timestamps that the worker has not come to costs far less than
 * recording the brackets of a new ticket.
 */
static void
free_oldest_if_ended(struct gp_anv_queue *queue)
{
   struct gp_anv_ticket *oldest = NULL;

   for (struct gp_anv_ticket *ticket = queue->tickets; ticket; ticket = ticket->next) {
      if (ticket->job && (!oldest || ticket->job->base.desc.submit < oldest->job->base.desc.submit))
         oldest = ticket;
   }
   if (oldest)
      try_to_read(oldest);
}

struct gp_anv_ticket *
gp_anv_ticket_take(struct gp_anv_queue *queue, struct gp_intel_job *job)
{
   const struct gp_vk_device *device = queue->base->device;

   pthread_mutex_lock(&gp_anv_lock);
   if (!queue->free_tickets && !gp_anv_device(device)->query_queue)
      free_oldest_if_ended(queue);

   struct gp_anv_ticket *ticket = queue->free_tickets;
   if (ticket)
      queue->free_tickets = ticket->next_free;
   pthread_mutex_unlock(&gp_anv_lock);

   if (!ticket)
      ticket = create_ticket(queue);
   if (!ticket || device->ResetFences(device->handle, 1, &ticket->fence) != VK_SUCCESS)
      return NULL;

   ticket->job = job;
   job->collect = collect;
   job->collector_data = ticket;
   job->tick_mask = gp_anv_get_tick_mask(queue->base);
   return ticket;
}

void
gp_anv_ticket_hold(struct gp_anv_ticket *ticket, struct gp_anv_recording *recording)
{
   if (gp_array_append(&ticket->recordings, &recording, sizeof(struct gp_anv_recording *))) {
      gp_intel_job_set_gap(ticket->job, GP_GAP_NO_MEMORY);
   } else {
      recording->reader = ticket;
      recording->num_references++;
   }
}

bool
gp_anv_ticket_is_reading(const struct gp_anv_ticket *ticket)
{
   pthread_mutex_lock(&gp_anv_lock);
   const bool is_reading = ticket->slots.size_B;
   pthread_mutex_unlock(&gp_anv_lock);
   return is_reading;
}

void
gp_anv_ticket_cancel(struct gp_anv_ticket *ticket, enum gp_gap_reason reason)
{
   pthread_mutex_lock(&gp_anv_lock);
   gp_intel_job_set_gap(ticket->job, reason);
   release(ticket);
   pthread_mutex_unlock(&gp_anv_lock);
}

void
gp_anv_ticket_abandon(struct gp_anv_ticket *ticket)
{
   ticket->is_abandoned = true;
   gp_anv_ticket_cancel(ticket, GP_GAP_FAILED);
}

bool
gp_anv_ticket_settle(struct gp_anv_ticket *ticket, uint64_t timeout_ns, enum gp_gap_reason reason)
{
   const struct gp_vk_device *device = ticket->queue->base->device;

   pthread_mutex_lock(&gp_anv_lock);
   bool has_ended = !ticket->job || try_to_read(ticket);
   pthread_mutex_unlock(&gp_anv_lock);
   if (has_ended)
      return true;

   device->WaitForFences(device->handle, 1, &ticket->fence, true, timeout_ns);

   pthread_mutex_lock(&gp_anv_lock);
   has_ended = !ticket->job || try_to_read(ticket);
   if (!has_ended) {
      gp_intel_job_set_gap(ticket->job, reason);
      drop_slots(ticket);
   }
   pthread_mutex_unlock(&gp_anv_lock);
   return has_ended;
}

/* For a ticket without a job. Returns whether the GPU is done with it. */
static bool
try_to_reclaim(struct gp_anv_ticket *ticket, uint64_t timeout_ns)
{
   const struct gp_vk_device *device = ticket->queue->base->device;

   if (ticket->is_abandoned)
      ticket->is_abandoned = !gp_vk_wait_for_job(device, ticket->fence, timeout_ns);
   return !ticket->is_abandoned;
}

/* The program has waited for its own work, but knows nothing of the fence behind it. */
void
gp_anv_tickets_finish(struct gp_anv_queue *queue)
{
   const struct gp_vk_device *device = queue->base->device;
   bool is_idle = true;

   for (struct gp_anv_ticket *ticket = queue->tickets; ticket; ticket = ticket->next) {
      const uint64_t timeout_ns = is_idle ? FINISH_TIMEOUT_NS : 0;

      is_idle &= gp_anv_ticket_settle(ticket, timeout_ns, GP_GAP_UNFINISHED) &&
                 try_to_reclaim(ticket, timeout_ns);
   }

   pthread_mutex_lock(&gp_anv_lock);
   while (queue->tickets) {
      struct gp_anv_ticket *ticket = queue->tickets;
      queue->tickets = ticket->next;

      if (ticket->job) {
         ticket->job->collector_data = NULL;
      } else if (!ticket->is_abandoned) {
         device->DestroyFence(device->handle, ticket->fence, NULL);
         gp_anv_probes_put(gp_anv_device(device), ticket->own_probe);
      }
      gp_array_finish(&ticket->slots);
      gp_array_finish(&ticket->recordings);
      free(ticket);
   }
   pthread_mutex_unlock(&gp_anv_lock);

   if (is_idle)
      device->DestroyCommandPool(device->handle, queue->pool, NULL);
}
