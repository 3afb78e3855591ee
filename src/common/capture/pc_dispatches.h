/* SPDX-License-Identifier: MIT */

/* The dispatches that have had each slot of one GPU's rings. */

#ifndef GP_PC_DISPATCHES_H
#define GP_PC_DISPATCHES_H

#include <gpuprof/pc_samples.h>

/* Records arrive a buffer at a time, and a ring may wrap meanwhile. A slot remembers this many. */
#define GP_PC_DISPATCHES_PER_SLOT 64

/* All zeroes is empty. */
struct gp_pc_dispatches {
   /* An open hash table, whose capacity is a power of two. */
   struct gp_ring_slot *slots;
   size_t capacity;
   size_t count;
};

/* Returns 0 or -ENOMEM. */
int
gp_pc_dispatches_add(struct gp_pc_dispatches *table, const struct gpuprof_pc_dispatch *dispatch);

/* The id of the slot's last dispatch that was queued before the sample was taken, or 0. */
uint64_t
gp_pc_dispatches_find(const struct gp_pc_dispatches *table, const struct gpuprof_pc_sample *sample);

/* Free the storage and leave an empty table. */
void
gp_pc_dispatches_finish(struct gp_pc_dispatches *table);

#endif
