/* SPDX-License-Identifier: MIT */

/* The order of the writes and waits is that of WriteStartThreadTraces and WriteStopThreadTraces in
 * PAL's gfx*PerfExperiment.cpp. The timestamps are ours.
 */

#include "amd/sqtt/ac_sqtt_packets.h"

#include "amd/ac_family.h"
#include "registers/amd_pm4.h"

#define ADDRESS_OF(buffer, member) ((buffer)->gpu_address + offsetof(struct ac_sqtt_header, member))

/* Turning an engine off takes only the write that turned it on. */
static void
program_engine(struct ac_pm4 *pm4, const struct ac_sqtt *sqtt, const struct ac_sqtt_buffer *buffer,
               uint32_t index, bool on)
{
   const uint64_t address =
      buffer->gpu_address + ac_sqtt_get_data_offset(buffer->engine_size_B, index);
   const uint32_t parameters[AC_SQTT_NUM_PARAMETERS] = {
      [AC_SQTT_BASE_LO] = address / SQTT_PAGE_B,
      [AC_SQTT_BASE_HI] = address / SQTT_PAGE_B >> 32,
      [AC_SQTT_SIZE] = buffer->engine_size_B / SQTT_PAGE_B,
      [AC_SQTT_SA] = sqtt->engines[index].sa,
      [AC_SQTT_UNIT] = sqtt->engines[index].unit,
      [AC_SQTT_SIMD] = sqtt->simd,
      [AC_SQTT_ON] = on,
   };

   for (unsigned i = 0; i < AC_SQTT_MAX_WRITES; i++) {
      const struct ac_sqtt_write *write = &sqtt->generation->writes[i];
      if (!write->reg.offset || !(on || write->fields[AC_SQTT_ON]))
         continue;

      uint32_t value = write->value ^ (sqtt->no_instructions ? write->instruction_bits : 0);
      for (unsigned j = 0; j < AC_SQTT_NUM_PARAMETERS; j++) {
         if (write->fields[j])
            value |= REG_FIELD(write->fields[j], parameters[j]);
      }
      ac_pm4_set_perf_reg(pm4, write->reg.offset, value);
   }
}

static void
trace_queue(struct ac_pm4 *pm4, bool on)
{
   if (pm4->queue == GPUPROF_QUEUE_GRAPHICS)
      ac_pm4_event(pm4, on ? V_028A90_THREAD_TRACE_START : V_028A90_THREAD_TRACE_STOP);
   else
      ac_pm4_set_compute_reg(pm4, R_COMPUTE_THREAD_TRACE_ENABLE, on);
}

void
ac_emit_sqtt_start(struct ac_pm4 *pm4, const struct ac_sqtt *sqtt,
                   const struct ac_sqtt_buffer *buffer)
{
   for (uint32_t i = 0; i < sqtt->num_engines; i++) {
      ac_pm4_select_array(pm4, sqtt->engines[i].se, sqtt->engines[i].sa);
      program_engine(pm4, sqtt, buffer, i, true);
   }
   ac_pm4_select_everything(pm4);

   ac_pm4_write_timestamp(pm4, ADDRESS_OF(buffer, begin_ticks));
   trace_queue(pm4, true);
   if (sqtt->generation->idle_after_start)
      ac_pm4_wait_idle(pm4, ADDRESS_OF(buffer, idle_fence));
}

static void
stop_engine(struct ac_pm4 *pm4, const struct ac_sqtt *sqtt, const struct ac_sqtt_buffer *buffer,
            uint32_t index)
{
   const struct ac_sqtt_generation *generation = sqtt->generation;
   const uint32_t status_reg = generation->results[AC_SQTT_STATUS].offset;

   ac_pm4_select_array(pm4, sqtt->engines[index].se, sqtt->engines[index].sa);
   if (sqtt->chip->family->has_sqtt_rb_harvest_bug)
      ac_pm4_wait_idle(pm4, ADDRESS_OF(buffer, idle_fence));
   else if (generation->finish_done)
      ac_pm4_wait_any_bit(pm4, status_reg, generation->finish_done);

   program_engine(pm4, sqtt, buffer, index, false);
   ac_pm4_wait_reg(pm4, status_reg, 0, generation->busy);

   for (unsigned i = 0; i < AC_SQTT_NUM_RESULTS; i++) {
      ac_pm4_read_perf_reg(pm4, generation->results[i].offset,
                           ADDRESS_OF(buffer, results[index][i]));
   }
}

void
ac_emit_sqtt_stop(struct ac_pm4 *pm4, const struct ac_sqtt *sqtt,
                  const struct ac_sqtt_buffer *buffer)
{
   trace_queue(pm4, false);
   ac_pm4_event(pm4, V_028A90_THREAD_TRACE_FINISH);

   for (uint32_t i = 0; i < sqtt->num_engines; i++)
      stop_engine(pm4, sqtt, buffer, i);
   ac_pm4_select_everything(pm4);

   ac_pm4_write_timestamp(pm4, ADDRESS_OF(buffer, end_ticks));
}
