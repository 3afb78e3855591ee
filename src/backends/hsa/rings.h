/* SPDX-License-Identifier: MIT */

/* Decides when a dispatch takes over its slot of a queue's ring, by which records name it.
 *
 * Records arrive late, when the ring may have gone round many times, so a dispatch is held until
 * the records reach the time at which it was queued. Even then, if the ring was full, the slot's
 * last owner may not have finished. So it is also held until the queue is known to be past that
 * one, from its read index or from a sample of a later dispatch.
 */

#ifndef GP_HSA_RINGS_H
#define GP_HSA_RINGS_H

#include "backends/hsa/event.h"
#include "util/array.h"

/* Of struct gp_hsa_dispatch. */
struct gp_hsa_fifo {
   struct gp_array items;
   size_t num_taken;
};

/* The queues of one GPU. All zeroes is none. */
struct gp_hsa_rings {
   struct gp_hsa_fifo early;
   struct gp_array queues;
   /* Of struct gpuprof_pc_dispatch: those that own their slots now. The caller empties it. */
   struct gp_array due;
};

/* The int functions return 0 or -ENOMEM. Dispatches come in the order of their times. */
int
gp_hsa_rings_add(struct gp_hsa_rings *rings, const struct gp_hsa_dispatch *dispatch);

/* No record from before that time is to come. */
int
gp_hsa_rings_pass_time(struct gp_hsa_rings *rings, uint64_t ticks);

/* What becomes due must be written before the sample. */
int
gp_hsa_rings_pass_sample(struct gp_hsa_rings *rings, const struct gpuprof_pc_sample *sample);

/* Stop waiting for the queues to move on. */
int
gp_hsa_rings_settle(struct gp_hsa_rings *rings);

void
gp_hsa_rings_finish(struct gp_hsa_rings *rings);

#endif
