/* SPDX-License-Identifier: MIT */

/* The order of the writes and waits is that of IssueBegin and IssueEnd in PAL's
 * gfx*PerfExperiment.cpp. The timestamps, and the clearing of the ring's header, are ours.
 */

#include "amd/ac_spm_packets.h"

#include "amd/ac_perfmon.h"
#include "registers/amd_perfmon.h"
#include "registers/amd_pm4.h"

#define ADDRESS_OF(ring, member) ((ring)->gpu_address + offsetof(struct ac_spm_buffer, member))

static void
set_spm_state(struct ac_pm4 *pm4, uint32_t state)
{
   ac_emit_perfmon_control(pm4, REG_FIELD(CP_SPM_PERFMON_STATE, state));
}

static void
emit_gfx10_segment_sizes(struct ac_pm4 *pm4, const struct ac_spm *spm)
{
   const struct ac_spm_segment *segments = spm->segments;
   const uint32_t global_lines = segments[AC_SPM_GLOBAL_SEGMENT].num_lines;
   uint32_t most_lines = global_lines, se_lines = 0;

   for (uint32_t se = 0; se < spm->chip->desc.num_se; se++) {
      most_lines = MAX2(most_lines, segments[se].num_lines);
      se_lines |= segments[se].num_lines << 8 * se;
   }

   /* The short form has no field for the fourth engine, which gets what is left of the total. */
   uint32_t short_form = REG_FIELD(GFX10_SEGMENT_TOTAL_LINES, spm->sample_lines) |
                         REG_FIELD(GFX10_SEGMENT_GLOBAL_LINES, global_lines) |
                         REG_FIELD(GFX10_SEGMENT_SE0_LINES, segments[0].num_lines) |
                         REG_FIELD(GFX10_SEGMENT_SE1_LINES, segments[1].num_lines) |
                         REG_FIELD(GFX10_SEGMENT_SE2_LINES, segments[2].num_lines);

   if (most_lines > REG_FIELD_MAX(GFX10_SEGMENT_GLOBAL_LINES)) {
      const uint32_t long_form[] = {
         se_lines,
         REG_FIELD(GFX10_GLB_SEGMENT_TOTAL_LINES, spm->sample_lines) |
            REG_FIELD(GFX10_GLB_SEGMENT_GLOBAL_LINES, global_lines),
      };
      ac_pm4_set_uconfig_regs(pm4, R_GFX10_RLC_SPM_PERFMON_SE3TO0_SEGMENT_SIZE, long_form,
                              ARRAY_SIZE(long_form));
      short_form = 0;
   }
   ac_pm4_set_uconfig_reg(pm4, R_GFX10_RLC_SPM_PERFMON_SEGMENT_SIZE, short_form);
}

static void
emit_gfx11_segment_sizes(struct ac_pm4 *pm4, const struct ac_spm *spm)
{
   const uint32_t first_se = __builtin_ctz(spm->chip->se_mask);

   ac_pm4_set_perf_reg(
      pm4, R_GFX11_RLC_SPM_PERFMON_SEGMENT_SIZE,
      REG_FIELD(GFX11_SEGMENT_TOTAL_LINES, spm->sample_lines) |
         REG_FIELD(GFX11_SEGMENT_GLOBAL_LINES, spm->segments[AC_SPM_GLOBAL_SEGMENT].num_lines) |
         REG_FIELD(GFX11_SEGMENT_SE_LINES, spm->segments[first_se].num_lines));
}

/* The global segment is never empty and comes last, which restores broadcasting. */
static void
emit_muxsels(struct ac_pm4 *pm4, const struct ac_spm *spm)
{
   for (uint32_t i = 0; i < AC_SPM_NUM_SEGMENTS; i++) {
      const struct ac_spm_segment *segment = &spm->segments[i];
      const struct ac_muxsel_ram *ram = ac_spm_get_ram(spm, i);
      if (!segment->num_lines)
         continue;

      if (i == AC_SPM_GLOBAL_SEGMENT)
         ac_pm4_select_everything(pm4);
      else
         ac_pm4_select_engine(pm4, i);

      ac_pm4_set_perf_reg(pm4, ram->address_reg, 0);
      ac_pm4_write_port(pm4, ram->data_reg, &spm->muxsels[segment->first_line * AC_SPM_LINE_SLOTS],
                        segment->num_lines * AC_SPM_LINE_B / sizeof(uint32_t));
   }
}

static void
emit_ring(struct ac_pm4 *pm4, const struct ac_spm *spm, const struct ac_spm_ring *ring)
{
   const struct ac_generation *generation = spm->chip->generation;
   const uint64_t base = ADDRESS_OF(ring, write_pointer);
   const uint32_t sample_size_B = ac_spm_get_sample_size(spm);
   const uint32_t size_B = AC_SPM_LINE_B + ring->max_samples * sample_size_B;

   /* The last sample's timestamp will show whether the ring wrapped. A job too short for one
    * sample leaves the header as it found it.
    */
   ac_pm4_zero_memory(pm4, base + size_B - sample_size_B, sizeof(uint64_t) / sizeof(uint32_t));
   ac_pm4_zero_memory(pm4, base, 1);

   /* Ring mode 0 overwrites the oldest samples, with no stall and no interrupt. */
   const uint32_t values[] = {
      REG_FIELD(RLC_SPM_RING_MODE, 0) | REG_FIELD(RLC_SPM_SAMPLE_INTERVAL, spm->interval_clocks),
      (uint32_t)base,
      REG_FIELD(RLC_SPM_RING_BASE_HI, base >> 32),
      size_B,
   };
   ac_pm4_set_uconfig_regs(pm4, R_RLC_SPM_PERFMON_CNTL, values, ARRAY_SIZE(values));

   if (generation->write_pointer_reg)
      ac_pm4_set_perf_reg(pm4, generation->write_pointer_reg, 0);
   ac_pm4_set_perf_reg(pm4, R_RLC_SPM_ACCUM_MODE, 0);

   if (generation->segment_rule == AC_SEGMENTS_PACKED)
      emit_gfx10_segment_sizes(pm4, spm);
   else
      emit_gfx11_segment_sizes(pm4, spm);
   emit_muxsels(pm4, spm);
}

static void
emit_modules(struct ac_pm4 *pm4, const struct ac_spm_unit *unit, uint32_t grbm_gfx_index)
{
   const struct ac_block *block = unit->block;
   const bool zero_counters =
      block->style == AC_STYLE_SQ_WGP && pm4->chip->generation->zero_wgp_counters;

   ac_pm4_set_uconfig_reg(pm4, R_GRBM_GFX_INDEX, grbm_gfx_index);
   for (uint32_t i = 0; i < unit->num_modules; i++) {
      const struct ac_module *module = &block->modules[unit->location.first_module + i];

      ac_pm4_set_perf_reg(pm4, module->select_reg, unit->selects[i][0]);
      if (module->select1_reg)
         ac_pm4_set_perf_reg(pm4, module->select1_reg, unit->selects[i][1]);
      if (zero_counters && i % 2 == 0)
         ac_pm4_set_perf_reg(pm4, R_SQ_PERFCOUNTER_LO(i / 2), 0);
   }
}

static void
emit_selects(struct ac_pm4 *pm4, const struct ac_spm *spm)
{
   gp_array_foreach(&spm->units, struct ac_spm_unit, unit) {
      /* A WGP has one set of counters, but each of its SIMDs has its own selects. */
      const uint32_t copies = unit->block->style == AC_STYLE_SQ_WGP ? AC_SIMDS_PER_WGP : 1;

      for (uint32_t i = 0; unit->num_modules && i < copies; i++) {
         emit_modules(pm4, unit,
                      unit->location.grbm_gfx_index | REG_FIELD(GRBM_INSTANCE_WGP_UNIT, i));
      }
   }
   ac_pm4_select_everything(pm4);
}

static void
enable_blocks(struct ac_pm4 *pm4, const struct ac_spm *spm, bool on)
{
   const struct ac_block *block = NULL;

   gp_array_foreach(&spm->units, struct ac_spm_unit, unit) {
      if (unit->block != block && unit->block->enable.reg)
         ac_pm4_set_perf_reg(pm4, unit->block->enable.reg,
                             on ? unit->block->enable.clear_and_start : 0);
      block = unit->block;
   }
}

static void
sync_sqgs(struct ac_pm4 *pm4, const struct ac_spm *spm)
{
   uint32_t se_mask = 0;

   gp_array_foreach(&spm->units, struct ac_spm_unit, unit) {
      if (unit->num_counters &&
          (unit->block->id == AC_BLOCK_SQ || unit->block->id == AC_BLOCK_SQ_WGP))
         se_mask |= BITFIELD_BIT(unit->location.se);
   }
   ac_emit_sqg_sync(pm4, se_mask);
}

void
ac_emit_spm_setup(struct ac_pm4 *pm4, const struct ac_spm *spm, const struct ac_spm_ring *ring)
{
   const struct ac_generation *generation = spm->chip->generation;

   ac_emit_shader_stages(pm4);
   if (generation->enable_from_blocks_up) {
      emit_selects(pm4, spm);
      emit_ring(pm4, spm, ring);
   } else {
      emit_ring(pm4, spm, ring);
      emit_selects(pm4, spm);
   }
}

void
ac_emit_spm_start(struct ac_pm4 *pm4, const struct ac_spm *spm, const struct ac_spm_ring *ring)
{
   ac_pm4_write_timestamp(pm4, ADDRESS_OF(ring, begin_ticks));

   if (spm->chip->generation->enable_from_blocks_up) {
      enable_blocks(pm4, spm, true);
      ac_emit_pipeline_enable(pm4, true);
      set_spm_state(pm4, PERFMON_STATE_START);
   } else {
      set_spm_state(pm4, PERFMON_STATE_START);
      ac_emit_pipeline_enable(pm4, true);
      enable_blocks(pm4, spm, true);
   }
}

void
ac_emit_spm_stop(struct ac_pm4 *pm4, const struct ac_spm *spm)
{
   const struct ac_generation *generation = spm->chip->generation;

   ac_emit_pipeline_enable(pm4, false);
   if (!generation->enable_from_blocks_up)
      enable_blocks(pm4, spm, false);

   if (spm->chip->desc.pfp_fw_version < generation->last_sample_wait_fw_limit) {
      ac_pm4_wait_reg(pm4, R_GFX11_RLC_SPM_STATUS,
                      REG_FIELD(RLC_SPM_FSM_MASTER_STATE, RLC_SPM_FSM_SAMPLE),
                      RLC_SPM_FSM_MASTER_STATE);
   }
   set_spm_state(pm4, generation->never_stop_counters ? PERFMON_STATE_RESET : PERFMON_STATE_STOP);

   if (generation->sync_engines)
      sync_sqgs(pm4, spm);
   if (generation->enable_from_blocks_up)
      enable_blocks(pm4, spm, false);
}

void
ac_emit_spm_end(struct ac_pm4 *pm4, const struct ac_spm_ring *ring)
{
   ac_pm4_write_timestamp(pm4, ADDRESS_OF(ring, end_ticks));
}
