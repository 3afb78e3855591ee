/* SPDX-License-Identifier: MIT */

/* A ticket follows one job through a queue: it has the fence that tells when the job has ended, and
 * the probes to read then. Whichever thread first sees that fence signalled reads them.
 *
 * Only the thread that is submitting to the queue calls these, without gp_anv_lock unless it says
 * so.
 */

#ifndef GP_ANV_TICKET_H
#define GP_ANV_TICKET_H

#include "backends/vulkan/anv/recording.h"
#include "util/array.h"

struct gp_anv_ticket {
   struct gp_anv_queue *queue;
   VkFence fence;
   /* Without --per: the layer's command buffers that go around the program's, and their probe. */
   VkCommandBuffer brackets[2];
   struct gp_anv_probe *own_probe;

   /* NULL while the ticket is free. */
   struct gp_intel_job *job;
   /* Its job may never be known to have ended, so it gets no other. */
   bool is_abandoned;
   /* A struct gp_anv_slot for each of the job's readings, and the recordings that they are of. */
   struct gp_array slots;
   struct gp_array recordings;

   struct gp_anv_ticket *next;
   struct gp_anv_ticket *next_free;
};

/* NULL if memory ran out. */
struct gp_anv_ticket *
gp_anv_ticket_take(struct gp_anv_queue *queue, struct gp_intel_job *job);

/* Become a recording's reader, or make the job a gap. Call with the lock held. */
void
gp_anv_ticket_hold(struct gp_anv_ticket *ticket, struct gp_anv_recording *recording);

/* Whether it has slots that are yet to be read. */
bool
gp_anv_ticket_is_reading(const struct gp_anv_ticket *ticket);

/* Part from a job that runs nothing of the ticket's. */
void
gp_anv_ticket_cancel(struct gp_anv_ticket *ticket, enum gp_gap_reason reason);

/* Part from a job that may be running, but whose fence could not be submitted. */
void
gp_anv_ticket_abandon(struct gp_anv_ticket *ticket);

/* Wait for the ticket's job, if it has one, and read its probes. If the time runs out, the job
 * becomes a gap for that reason, and this returns false.
 */
bool
gp_anv_ticket_settle(struct gp_anv_ticket *ticket, uint64_t timeout_ns, enum gp_gap_reason reason);

/* Settle and destroy all of a queue's. */
void
gp_anv_tickets_finish(struct gp_anv_queue *queue);

#endif
