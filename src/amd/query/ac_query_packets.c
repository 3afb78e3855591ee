/* SPDX-License-Identifier: MIT */

/* The order of the writes and waits is that of IssueBegin, IssueEnd and WriteStopAndSample* in
 * PAL's gfx*PerfExperiment.cpp. Selects are broadcast, and a value whose halves are in order is one
 * copy, as in Mesa's src/amd/vulkan/radv_perfcounter.c. The timestamps and the end mark are ours.
 */

#include "amd/ac_job.h"
#include "common/plan.h"
#include "registers/amd_perfmon.h"
#include "registers/amd_pm4.h"

#define ADDRESS_OF(writer, member) ((writer)->address + offsetof(struct ac_query_memory, member))

struct writer {
   struct ac_pm4 pm4;
   const struct ac_query *query;
   const struct ac_generation *generation;
   uint64_t address;
};

static void
wait_idle(struct writer *writer)
{
   ac_pm4_wait_idle(&writer->pm4, ADDRESS_OF(writer, idle_fence));
}

/* A stream may have left its events there. */
static void
clear_select1(struct writer *writer, const struct ac_block *shape, const struct ac_slot *slot)
{
   for (uint32_t i = 0; i < shape->num_modules * (1u + shape->banked); i++) {
      if (shape->modules[i].select_reg == slot->select_reg && shape->modules[i].select1_reg)
         ac_pm4_set_perf_reg(&writer->pm4, shape->modules[i].select1_reg, 0);
   }
}

static void
select_events(struct writer *writer, const struct ac_query_selects *selects)
{
   const bool zero_counters =
      selects->shape->style == AC_STYLE_SQ_WGP && writer->generation->zero_wgp_counters;

   for (uint32_t banks = selects->banks; banks; banks &= banks - 1) {
      const struct ac_slot *slots =
         &selects->block->slots[__builtin_ctz(banks) * selects->block->num_slots];

      for (uint32_t i = 0; i < selects->num_events; i++) {
         ac_pm4_set_perf_reg(&writer->pm4, slots[i].select_reg,
                             ac_query_get_select(writer->query, selects, i));
         clear_select1(writer, selects->shape, &slots[i]);
         if (zero_counters)
            ac_pm4_set_perf_reg(&writer->pm4, slots[i].low_reg, 0);
      }
   }
}

/* For the blocks with a switch of their own. The mask picks from the bits that clear and start. */
static void
switch_blocks(struct writer *writer, uint32_t mask)
{
   for (uint32_t id = 0; id < AC_NUM_BLOCK_IDS; id++) {
      const struct ac_block *shape = writer->query->selects[id].shape;

      if (shape && shape->enable.reg)
         ac_pm4_set_perf_reg(&writer->pm4, shape->enable.reg, shape->enable.clear_and_start & mask);
   }
}

static void
read_counter(struct writer *writer, const struct ac_query_counter *counter, uint64_t address)
{
   const struct ac_slot *slot = counter->slot;
   struct ac_pm4 *pm4 = &writer->pm4;

   if (counter->selects->block->slots[0].bits == CFG_COUNTER_BITS) {
      ac_pm4_set_perf_reg(pm4, counter->selects->shape->enable.reg,
                          REG_FIELD(RSLT_CNTL_COUNTER_SELECT, counter->slot_index));
   }

   const bool is_one_copy = slot->high_reg == slot->low_reg + sizeof(uint32_t);
   ac_pm4_read_counter(pm4, slot->low_reg, is_one_copy, address);
   if (slot->high_reg && !is_one_copy)
      ac_pm4_read_counter(pm4, slot->high_reg, false, address + sizeof(uint32_t));
}

static void
read_counters(struct writer *writer, enum gpuprof_query_point point)
{
   uint32_t index = GRBM_BROADCAST_ALL;

   gp_array_foreach(&writer->query->counters, const struct ac_query_counter, counter) {
      if (counter->grbm_gfx_index != index)
         ac_pm4_set_uconfig_reg(&writer->pm4, R_GRBM_GFX_INDEX, counter->grbm_gfx_index);
      index = counter->grbm_gfx_index;
      read_counter(writer, counter,
                   ADDRESS_OF(writer, values) + (2 * counter->signal + point) * sizeof(uint64_t));
   }
   ac_pm4_select_everything(&writer->pm4);
}

static void
write_timestamp(struct writer *writer, enum gpuprof_query_point point)
{
   ac_pm4_write_timestamp(&writer->pm4, ADDRESS_OF(writer, ticks) + point * sizeof(uint64_t));
}

static void
sample(struct writer *writer, enum gpuprof_query_point point)
{
   const bool is_begin = point == GPUPROF_QUERY_BEGIN;
   struct ac_pm4 *pm4 = &writer->pm4;

   /* Counters that must not stop are sampled as they are: in reset, or running. */
   uint32_t state = PERFMON_STATE_STOP;
   if (writer->generation->never_stop_counters)
      state = is_begin ? PERFMON_STATE_RESET : PERFMON_STATE_START;

   ac_pm4_event(pm4, V_028A90_PERFCOUNTER_SAMPLE);
   wait_idle(writer);
   ac_emit_pipeline_enable(pm4, false);
   ac_emit_perfmon_control(pm4, REG_FIELD(CP_PERFMON_STATE, state) | CP_PERFMON_SAMPLE_ENABLE);
   if (!is_begin)
      write_timestamp(writer, point);

   if (writer->generation->sync_engines)
      ac_emit_sqg_sync(pm4, writer->query->sq_se_mask);
   switch_blocks(writer, is_begin ? BLOCK_ENABLE_CLEAR : 0);
   read_counters(writer, point);
}

static void
start(struct writer *writer)
{
   const uint32_t control = REG_FIELD(CP_PERFMON_STATE, PERFMON_STATE_START);
   const uint32_t mask = writer->generation->starts_at_zero ? UINT32_MAX : ~BLOCK_ENABLE_CLEAR;
   struct ac_pm4 *pm4 = &writer->pm4;

   write_timestamp(writer, GPUPROF_QUERY_BEGIN);
   if (writer->generation->enable_from_blocks_up) {
      switch_blocks(writer, mask);
      ac_emit_pipeline_enable(pm4, true);
      ac_emit_perfmon_control(pm4, control);
   } else {
      ac_emit_perfmon_control(pm4, control);
      ac_emit_pipeline_enable(pm4, true);
      switch_blocks(writer, mask);
   }
}

static void
emit_begin(struct writer *writer)
{
   struct ac_pm4 *pm4 = &writer->pm4;

   ac_pm4_write_mark(pm4, ADDRESS_OF(writer, has_ended), false);
   ac_pm4_set_counter_window(pm4, true);
   wait_idle(writer);

   ac_emit_perfmon_on(pm4);
   ac_emit_shader_stages(pm4);
   ac_pm4_select_everything(pm4);
   for (uint32_t id = 0; id < AC_NUM_BLOCK_IDS; id++) {
      if (writer->query->selects[id].block)
         select_events(writer, &writer->query->selects[id]);
   }

   if (!writer->generation->starts_at_zero)
      sample(writer, GPUPROF_QUERY_BEGIN);
   start(writer);
   ac_pm4_set_counter_window(pm4, false);
}

static void
emit_end(struct writer *writer)
{
   struct ac_pm4 *pm4 = &writer->pm4;

   ac_pm4_set_counter_window(pm4, true);
   wait_idle(writer);
   sample(writer, GPUPROF_QUERY_END);
   ac_emit_perfmon_off(pm4);
   ac_pm4_set_counter_window(pm4, false);
   ac_pm4_write_mark(pm4, ADDRESS_OF(writer, has_ended), true);
}

uint32_t
ac_query_emit(const struct gpuprof_plan *plan, const struct gpuprof_query_desc *desc,
              enum gpuprof_query_point point, enum gpuprof_queue queue, uint32_t *commands)
{
   const struct ac_query *query = &((const struct ac_plan *)plan->hw)->query;
   struct writer writer = {
      .pm4 = {.chip = query->chip, .queue = queue, .buffer = commands},
      .query = query,
      .generation = query->chip->generation,
      .address = desc->gpu_address,
   };

   if (point == GPUPROF_QUERY_BEGIN)
      emit_begin(&writer);
   else
      emit_end(&writer);
   return writer.pm4.size_dw;
}
