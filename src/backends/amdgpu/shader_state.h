/* SPDX-License-Identifier: MIT */

/* Follows a job's register writes, to know which shaders each draw and dispatch runs.
 *
 * A write that the GPU may skip counts as made: a driver cannot rely on it either way, and sets the
 * register again before any work that runs regardless.
 */

#ifndef GP_AMDGPU_SHADER_STATE_H
#define GP_AMDGPU_SHADER_STATE_H

#include "backends/amdgpu/shader_cache.h"
#include "registers/amd_pm4.h"

#define GP_AMDGPU_NUM_SH_REGS ((SI_SH_REG_END - SI_SH_REG_OFFSET) / sizeof(uint32_t))

enum gp_amdgpu_bind_point {
   GP_AMDGPU_BIND_GRAPHICS,
   GP_AMDGPU_BIND_COMPUTE,
   GP_AMDGPU_NUM_BIND_POINTS,
};

struct gp_amdgpu_shader_state {
   const struct gp_amdgpu_shader_layout *layout;
   /* A register is 0 until it is known. */
   uint32_t sh[GP_AMDGPU_NUM_SH_REGS];
   bool is_known[GP_AMDGPU_NUM_SH_REGS];
   /* The mask of the bind points that depend on each register. */
   uint8_t users[GP_AMDGPU_NUM_SH_REGS];
   uint32_t stages_en;
   uint32_t ps_in_control;
   bool is_compute_wave32;
   /* The mask of the bind points whose shaders may have changed; for the caller to clear. */
   uint32_t dirty;
};

/* For an unknown generation, the layout is left NULL and the state is of no use. */
void
gp_amdgpu_shader_state_init(struct gp_amdgpu_shader_state *state, uint32_t gfx_major);

/* Take in a whole type-3 packet of any kind. */
void
gp_amdgpu_shader_state_update(struct gp_amdgpu_shader_state *state, const uint32_t *packet,
                              uint32_t size_dw);

/* A dispatch gives its wave size itself, in its COMPUTE_DISPATCH_INITIATOR. */
void
gp_amdgpu_shader_state_set_initiator(struct gp_amdgpu_shader_state *state, uint32_t initiator);

/* Describe the shaders in force, without their code. */
void
gp_amdgpu_shader_state_get(const struct gp_amdgpu_shader_state *state,
                           enum gp_amdgpu_bind_point point, struct gp_amdgpu_binding *out);

/* If the shader is a prolog, which fetches the vertices and ends with a jump to an address in its
 * user data, returns that address; otherwise 0.
 */
uint64_t
gp_amdgpu_shader_state_follow_prolog(const struct gp_amdgpu_shader_state *state,
                                     const struct gpuprof_shader *shader, uint32_t last_dword);

static inline uint32_t
gp_amdgpu_get_sh_index(uint32_t reg)
{
   return (reg - SI_SH_REG_OFFSET) / sizeof(uint32_t);
}

#endif
