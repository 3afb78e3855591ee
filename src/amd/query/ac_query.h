/* SPDX-License-Identifier: MIT */

/* Counter queries. An event takes the same slot in every instance of its block, so that one write
 * selects it. The packets at each end of a range then read the instances one by one.
 */

#ifndef AC_QUERY_H
#define AC_QUERY_H

#include <stdio.h>

#include "amd/query/ac_query_blocks.h"
#include "common/query.h"
#include "util/array.h"

/* What the GPU writes. */
struct ac_query_memory {
   uint64_t ticks[2];
   /* Set last of all. */
   uint32_t has_ended;
   uint32_t idle_fence;
   uint64_t reserved[5];
   /* For each signal, by enum gpuprof_query_point. */
   uint64_t values[][2];
};

/* The events in a block's first slots. */
struct ac_query_selects {
   const struct ac_query_block *block;
   const struct ac_block *shape;
   uint32_t num_events;
   uint16_t events[AC_QUERY_MAX_SLOTS];
   /* The banks that are read, as bits. */
   uint32_t banks;
};

/* One slot of one instance. */
struct ac_query_counter {
   const struct ac_query_selects *selects;
   const struct ac_slot *slot;
   uint32_t slot_index;
   uint32_t instance;
   uint32_t grbm_gfx_index;
   uint32_t signal;
   /* The most that it adds in a clock; 0 if it is too wide to fill. */
   uint32_t max_per_clock;
};

struct ac_query {
   const struct ac_chip *chip;
   /* By block id. */
   struct ac_query_selects selects[AC_NUM_BLOCK_IDS];
   /* struct ac_query_counter, with those of an instance together. */
   struct gp_array counters;
   /* The engines whose SQ or SQ_WGP counts. */
   uint32_t sq_se_mask;
   struct gp_layout layout;
};

/* Fit the events, which may repeat or overlap, into one pass. A failure is logged and leaves
 * nothing to destroy.
 */
int
ac_init_query(const struct ac_chip *chip, const struct gp_event *events, uint32_t num_events,
              struct ac_query *query);

void
ac_destroy_query(struct ac_query *query);

/* As ac_check_event(), but it also takes the blocks that only queries have. */
int
ac_query_check_event(const struct gpuprof_chip *base, struct gp_event *event,
                     char reason[GP_REASON_B]);

uint32_t
ac_query_count_instances(const struct gpuprof_chip *base, const struct gp_event *event);

/* How many different event ids of the event's block fit in a pass that has this one, whatever their
 * instances. 0 for an event that cannot be queried, and GP_TAKES_NO_COUNTER for the clocks.
 */
uint32_t
ac_query_get_capacity(const struct gpuprof_chip *base, const struct gp_event *event);

uint32_t
ac_query_get_select(const struct ac_query *query, const struct ac_query_selects *selects,
                    uint32_t slot_index);

void
ac_query_print(const struct ac_query *query, FILE *file);

uint32_t
ac_query_emit(const struct gpuprof_plan *plan, const struct gpuprof_query_desc *desc,
              enum gpuprof_query_point point, enum gpuprof_queue queue, uint32_t *commands);

extern const struct gp_query_ops ac_query_ops;

#endif
