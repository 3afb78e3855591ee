/* SPDX-License-Identifier: MIT */

/* Gives a capture's results in the order in which their ranges began, and finds the same range in
 * the turns of the other passes. It holds a few words for each range of one rotation.
 */

#ifndef GP_RESULT_ORDER_H
#define GP_RESULT_ORDER_H

#include "common/capture/capture.h"

struct gp_result_order;

/* A result that follows those of later turns, such as that of a label around several frames. */
struct gp_late_result {
   uint64_t turn;
   struct gp_place place;
};

/* kinds has a bit for each enum gpuprof_range_kind that is wanted. */
int
gp_result_order_create(const struct gpuprof_capture *capture, uint32_t kinds,
                       struct gp_result_order **out);

/* *out is NULL after the last. It and its matches are valid until the next call. */
int
gp_result_order_next(struct gp_result_order *self, const struct gp_range **out);

/* The latest range as another pass measured it; NULL if none is alike. */
int
gp_result_order_match(struct gp_result_order *self, uint32_t pass, const struct gp_range **out);

void
gp_result_order_destroy(struct gp_result_order *self);

#endif
