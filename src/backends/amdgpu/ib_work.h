/* SPDX-License-Identifier: MIT */

/* The packets that draw and dispatch. */

#ifndef GP_AMDGPU_IB_WORK_H
#define GP_AMDGPU_IB_WORK_H

#include "backends/amdgpu/ib_copier.h"
#include "backends/amdgpu/shader_state.h"

/* Whether a type-3 packet is work. */
bool
gp_amdgpu_packet_is_work(const uint32_t *packet, uint32_t size_dw);

/* For work: whether the draw after it continues it, so that nothing may come between the two. */
bool
gp_amdgpu_work_is_continued(const uint32_t *packet);

/* How many of the dwords that follow a draw must stay right behind it. */
uint32_t
gp_amdgpu_work_get_trailer_size_dw(const uint32_t *next, uint32_t available_dw);

/* For work: fill in all but is_skippable and the binding, and tell the state what it sets. */
void
gp_amdgpu_work_parse(const uint32_t *packet, struct gp_amdgpu_shader_state *state,
                     struct gp_amdgpu_work *out);

#endif
