/* SPDX-License-Identifier: MIT */

/* Source: IssueBegin and IssueEnd in PAL's gfx*PerfExperiment.cpp, and the functions they call. */

#include "amd/ac_perfmon.h"

#include "amd/ac_generation.h"
#include "registers/amd_perfmon.h"
#include "registers/amd_pm4.h"

void
ac_emit_perfmon_control(struct ac_pm4 *pm4, uint32_t value)
{
   const struct ac_chip *chip = pm4->chip;

   ac_pm4_set_perf_reg(pm4, R_CP_PERFMON_CNTL, value);
   if (!chip->generation->sync_engines || pm4->queue != GPUPROF_QUEUE_GRAPHICS)
      return;

   for (uint32_t se = 0; se < chip->desc.num_se; se++) {
      if (chip->se_mask & BITFIELD_BIT(se)) {
         ac_pm4_select_engine(pm4, se);
         ac_pm4_wait_reg(pm4, R_GFX12_GRBMH_SYNC, GRBMH_GFX_PIPE0_PERFMON_SYNC,
                         GRBMH_GFX_PIPE0_PERFMON_SYNC);
         ac_pm4_set_perf_reg(pm4, R_GFX12_GRBMH_SYNC, GRBMH_GFX_PIPE0_PERFMON_SYNC);
      }
   }
   ac_pm4_select_everything(pm4);
}

static void
toggle(struct ac_pm4 *pm4, const struct ac_reg_toggle *reg, bool on)
{
   if (reg->reg)
      ac_pm4_set_uconfig_reg(pm4, reg->reg, on ? reg->on : reg->off);
}

void
ac_emit_perfmon_on(struct ac_pm4 *pm4)
{
   ac_emit_perfmon_control(pm4, PERFMON_STATE_RESET);
   toggle(pm4, &pm4->chip->generation->perfmon_clocks, true);
   toggle(pm4, &pm4->chip->generation->sqg_events, true);
}

void
ac_emit_perfmon_off(struct ac_pm4 *pm4)
{
   ac_emit_perfmon_control(pm4, PERFMON_STATE_RESET);
   toggle(pm4, &pm4->chip->generation->sqg_events, false);
   toggle(pm4, &pm4->chip->generation->perfmon_clocks, false);
}

void
ac_emit_shader_stages(struct ac_pm4 *pm4)
{
   const struct ac_generation *generation = pm4->chip->generation;

   ac_pm4_set_perf_reg(pm4, R_SQ_PERFCOUNTER_CTRL, generation->sq_ctrl);
   if (generation->sqg_ctrl_reg)
      ac_pm4_set_perf_reg(pm4, generation->sqg_ctrl_reg, generation->sqg_ctrl);
}

void
ac_emit_pipeline_enable(struct ac_pm4 *pm4, bool on)
{
   if (pm4->queue == GPUPROF_QUEUE_GRAPHICS &&
       (on || !pm4->chip->generation->never_send_stop_event))
      ac_pm4_event(pm4, on ? V_028A90_PERFCOUNTER_START : V_028A90_PERFCOUNTER_STOP);
   ac_pm4_set_compute_reg(pm4, R_COMPUTE_PERFCOUNT_ENABLE, on);
}

void
ac_emit_sqg_sync(struct ac_pm4 *pm4, uint32_t se_mask)
{
   const struct ac_generation *generation = pm4->chip->generation;
   const uint32_t value = generation->sqg_ctrl ^ SQ_CTRL_DISABLE_ME1PIPE3_PERF;

   if (!se_mask)
      return;

   ac_pm4_set_perf_reg(pm4, generation->sqg_ctrl_reg, value);
   for (; se_mask; se_mask &= se_mask - 1) {
      ac_pm4_select_engine(pm4, __builtin_ctz(se_mask));
      ac_pm4_wait_reg(pm4, generation->sqg_ctrl_reg, value, UINT32_MAX);
   }
   ac_pm4_select_everything(pm4);
}
