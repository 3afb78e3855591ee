/* SPDX-License-Identifier: MIT */

#include "backends/amdgpu/ib_work.h"

#include "util/macros.h"

#define RELEASE_MEM_DW 8

/* Members that end in _at are the index of a dword in the packet, or 0 if it has none such. */
struct work_packet {
   /* The least that it has; 0 for a packet that is no work. */
   uint8_t size_dw;
   uint8_t kind;
   bool is_indirect;
   uint8_t groups_at;

   /* The initiator of a draw that may be merged with the next. */
   uint8_t not_eop_at;
};

/* PAL, src/core/hw/gfxip/gfx9/chip/gfx9_plus_merged_f32_{pfp,me}_pm4_packets.h. Task shaders need
 * a gang, whose jobs are never copied.
 */
static const struct work_packet work_packets[256] = {
   [PKT3_DRAW_INDEX_AUTO] = {3, GP_AMDGPU_WORK_DRAW, .not_eop_at = 2},
   [PKT3_DRAW_INDEX_2] = {6, GP_AMDGPU_WORK_DRAW_INDEXED, .not_eop_at = 5},
   [PKT3_DRAW_INDEX_OFFSET_2] = {5, GP_AMDGPU_WORK_DRAW_INDEXED, .not_eop_at = 4},
   [PKT3_DRAW_INDIRECT] = {5, GP_AMDGPU_WORK_DRAW, true},
   [PKT3_DRAW_INDEX_INDIRECT] = {5, GP_AMDGPU_WORK_DRAW_INDEXED, true},
   [PKT3_DRAW_INDIRECT_MULTI] = {10, GP_AMDGPU_WORK_DRAW, true},
   [PKT3_DRAW_INDEX_INDIRECT_MULTI] = {10, GP_AMDGPU_WORK_DRAW_INDEXED, true},
   [PKT3_DISPATCH_MESH_DIRECT] = {5, GP_AMDGPU_WORK_DRAW_MESH, .groups_at = 1},
   [PKT3_DISPATCH_MESH_INDIRECT_MULTI] = {9, GP_AMDGPU_WORK_DRAW_MESH, true},
   [PKT3_DISPATCH_DIRECT] = {5, GP_AMDGPU_WORK_DISPATCH, .groups_at = 1},
   [PKT3_DISPATCH_DIRECT_INTERLEAVED] = {5, GP_AMDGPU_WORK_DISPATCH, .groups_at = 1},
   [PKT3_DISPATCH_INDIRECT] = {3, GP_AMDGPU_WORK_DISPATCH, true},
   [PKT3_DISPATCH_INDIRECT_INTERLEAVED] = {3, GP_AMDGPU_WORK_DISPATCH, true},
};

static const struct work_packet *
get_form(const uint32_t *packet)
{
   return &work_packets[PKT3_IT_OPCODE_G(packet[0])];
}

bool
gp_amdgpu_packet_is_work(const uint32_t *packet, uint32_t size_dw)
{
   const struct work_packet *form = get_form(packet);
   return form->size_dw && size_dw >= form->size_dw;
}

bool
gp_amdgpu_work_is_continued(const uint32_t *packet)
{
   const struct work_packet *form = get_form(packet);
   return form->not_eop_at && (packet[form->not_eop_at] & DRAW_INITIATOR_NOT_EOP);
}

/* gfx12's HiZ can hang unless each draw is followed by an end-of-pipe event, which writes nothing.
 * Both drivers send it ahead of their own marker event (IssueHiSZWarEvent in PAL's
 * gfx12UniversalCmdBuffer.cpp, radv_gfx12_emit_hiz_his_wa in Mesa's radv_cmd_buffer.c).
 */
uint32_t
gp_amdgpu_work_get_trailer_size_dw(const uint32_t *next, uint32_t available_dw)
{
   if (available_dw < RELEASE_MEM_DW || next[0] != PKT3(PKT3_RELEASE_MEM, RELEASE_MEM_DW - 2, 0) ||
       EVENT_TYPE_G(next[1]) != V_028A90_BOTTOM_OF_PIPE_TS ||
       EOP_DATA_SEL_G(next[2]) != EOP_DATA_SEL_DISCARD)
      return 0;
   return RELEASE_MEM_DW;
}

/* A dispatch gives where each dimension ends, in groups or in threads. */
static void
count_dispatch_groups(const struct gp_amdgpu_shader_state *state, uint32_t initiator,
                      struct gp_amdgpu_work *work)
{
   const uint32_t *starts = &state->sh[gp_amdgpu_get_sh_index(R_00B810_COMPUTE_START_X)];
   const uint32_t *threads = &state->sh[gp_amdgpu_get_sh_index(R_00B81C_COMPUTE_NUM_THREAD_X)];

   for (unsigned i = 0; i < 3; i++) {
      const uint32_t group_size = COMPUTE_NUM_THREAD_FULL_G(threads[i]);
      uint64_t end = work->groups[i];

      if (initiator & DISPATCH_USE_THREAD_DIMENSIONS) {
         work->has_groups &= group_size != 0;
         end = group_size ? DIV_ROUND_UP(end, group_size) : 0;
      }
      work->groups[i] = initiator & DISPATCH_FORCE_START_AT_000 ? end : end - MIN2(starts[i], end);
   }
}

void
gp_amdgpu_work_parse(const uint32_t *packet, struct gp_amdgpu_shader_state *state,
                     struct gp_amdgpu_work *out)
{
   const struct work_packet *form = get_form(packet);

   *out = (struct gp_amdgpu_work){
      .kind = form->kind,
      .is_indirect = form->is_indirect,
      .has_groups = form->groups_at,
   };

   for (unsigned i = 0; out->has_groups && i < 3; i++)
      out->groups[i] = packet[form->groups_at + i];

   if (out->kind == GP_AMDGPU_WORK_DISPATCH) {
      /* It comes last, wherever that is on this queue. */
      const uint32_t initiator = packet[PKT_COUNT_G(packet[0]) + 1];

      gp_amdgpu_shader_state_set_initiator(state, initiator);
      if (out->has_groups)
         count_dispatch_groups(state, initiator, out);
   }
}
