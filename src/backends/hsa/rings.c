/* SPDX-License-Identifier: MIT */

#include "backends/hsa/rings.h"

#include <errno.h>
#include <string.h>

#include "util/macros.h"

/* A dispatch counts as over when the queue is this many packets past it. The read index may run
 * ahead of the work, and samples are only roughly in order.
 */
#define MAX_OVERLAP 4

struct queue {
   uint32_t doorbell;
   uint32_t size;
   /* Packet indices, which never wrap: of the last dispatch that was queued, of the last that is
    * due, and of the furthest that the GPU is known to have come to.
    */
   uint64_t last_queued;
   uint64_t last_due;
   uint64_t reached;
   struct gp_hsa_fifo waiting;
};

static int
push(struct gp_hsa_fifo *fifo, const struct gp_hsa_dispatch *dispatch)
{
   const size_t taken_B = fifo->num_taken * sizeof(*dispatch);

   if (taken_B > fifo->items.size_B / 2) {
      fifo->items.size_B -= taken_B;
      memmove(fifo->items.data, (char *)fifo->items.data + taken_B, fifo->items.size_B);
      fifo->num_taken = 0;
   }
   return gp_array_append(&fifo->items, dispatch, sizeof(*dispatch));
}

static const struct gp_hsa_dispatch *
peek(const struct gp_hsa_fifo *fifo)
{
   if (fifo->num_taken == gp_array_count(&fifo->items, struct gp_hsa_dispatch))
      return NULL;
   return gp_array_at(&fifo->items, struct gp_hsa_dispatch, fifo->num_taken);
}

static struct queue *
find_queue(const struct gp_hsa_rings *rings, uint32_t doorbell)
{
   gp_array_foreach(&rings->queues, struct queue, queue) {
      if (queue->doorbell == doorbell)
         return queue;
   }
   return NULL;
}

static int
release(struct gp_hsa_rings *rings, struct queue *queue, bool is_forced)
{
   const uint32_t overlap = MIN2(MAX_OVERLAP, queue->size / 4);

   for (const struct gp_hsa_dispatch *next; (next = peek(&queue->waiting));) {
      const bool is_slot_free =
         next->index < queue->size || next->index - queue->size + overlap < queue->reached;
      if (!is_slot_free && !is_forced)
         break;

      if (gp_array_append(&rings->due, &next->launch, sizeof(next->launch)))
         return -ENOMEM;
      queue->last_due = next->index;
      queue->waiting.num_taken++;
   }
   return 0;
}

static int
enqueue(struct gp_hsa_rings *rings, const struct gp_hsa_dispatch *dispatch)
{
   struct queue *queue = find_queue(rings, dispatch->launch.doorbell);
   if (!queue && !(queue = gp_array_add(&rings->queues, struct queue)))
      return -ENOMEM;

   /* A new queue may get the doorbell of one that was destroyed. */
   if (dispatch->index <= queue->last_queued || dispatch->ring_size != queue->size) {
      if (release(rings, queue, true))
         return -ENOMEM;
      *queue =
         (struct queue){dispatch->launch.doorbell, dispatch->ring_size, .waiting = queue->waiting};
   }

   queue->last_queued = dispatch->index;
   queue->reached = MAX2(queue->reached, dispatch->read_index);
   return push(&queue->waiting, dispatch) ? -ENOMEM : release(rings, queue, false);
}

int
gp_hsa_rings_add(struct gp_hsa_rings *rings, const struct gp_hsa_dispatch *dispatch)
{
   return push(&rings->early, dispatch);
}

int
gp_hsa_rings_pass_time(struct gp_hsa_rings *rings, uint64_t ticks)
{
   const struct gp_hsa_dispatch *next;
   int result = 0;

   for (; !result && (next = peek(&rings->early)) && next->launch.ticks <= ticks;
        rings->early.num_taken++)
      result = enqueue(rings, next);
   return result;
}

int
gp_hsa_rings_pass_sample(struct gp_hsa_rings *rings, const struct gpuprof_pc_sample *sample)
{
   const int result = gp_hsa_rings_pass_time(rings, sample->ticks);
   struct queue *queue = find_queue(rings, sample->doorbell);
   if (result || !queue)
      return result;

   /* A ring's size is a power of two. */
   const uint64_t age = (queue->last_due - sample->ring_slot) & (queue->size - 1);
   if (age <= queue->last_due)
      queue->reached = MAX2(queue->reached, queue->last_due - age);
   return release(rings, queue, false);
}

int
gp_hsa_rings_settle(struct gp_hsa_rings *rings)
{
   gp_array_foreach(&rings->queues, struct queue, queue) {
      if (release(rings, queue, true))
         return -ENOMEM;
   }
   return 0;
}

void
gp_hsa_rings_finish(struct gp_hsa_rings *rings)
{
   gp_array_foreach(&rings->queues, struct queue, queue)
      gp_array_finish(&queue->waiting.items);
   gp_array_finish(&rings->queues);
   gp_array_finish(&rings->early.items);
   gp_array_finish(&rings->due);
}
