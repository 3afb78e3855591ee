/* SPDX-License-Identifier: MIT */

/* The packets that are known, and the execution of those that send events. */

#include "sim/amd/cp.h"
#include "sim/amd/registers.h"
#include "sim/amd/rules.h"
#include "sim/amd/sqtt.h"
#include "sim/amd/totals.h"
#include "sim/amd/transfer.h"
#include "sim/amd/work.h"

/* Each render backend writes a count with this bit set, 16 bytes after the one before: Mesa,
 * src/amd/vulkan/radv_query.c.
 */
#define OCCLUSION_RESULT_VALID (UINT64_C(1) << 63)
#define OCCLUSION_STRIDE_B     16

#define EVENT(name) [V_028A90_##name] = #name

static const char *const event_names[64] = {
   EVENT(CACHE_FLUSH_TS),
   EVENT(CS_PARTIAL_FLUSH),
   EVENT(BREAK_BATCH),
   EVENT(VS_PARTIAL_FLUSH),
   EVENT(PS_PARTIAL_FLUSH),
   EVENT(CACHE_FLUSH_AND_INV_TS_EVENT),
   EVENT(CACHE_FLUSH_AND_INV_EVENT),
   EVENT(PERFCOUNTER_START),
   EVENT(PERFCOUNTER_STOP),
   EVENT(PIPELINESTAT_START),
   EVENT(PIPELINESTAT_STOP),
   EVENT(PERFCOUNTER_SAMPLE),
   EVENT(SAMPLE_PIPELINESTAT),
   EVENT(VGT_FLUSH),
   EVENT(SQ_NON_EVENT),
   EVENT(BOTTOM_OF_PIPE_TS),
   EVENT(FLUSH_AND_INV_DB_DATA_TS),
   EVENT(FLUSH_AND_INV_DB_META),
   EVENT(FLUSH_AND_INV_CB_DATA_TS),
   EVENT(FLUSH_AND_INV_CB_META),
   EVENT(CS_DONE),
   EVENT(PS_DONE),
   EVENT(THREAD_TRACE_START),
   EVENT(THREAD_TRACE_STOP),
   EVENT(THREAD_TRACE_MARKER),
   EVENT(THREAD_TRACE_FINISH),
   EVENT(PIXEL_PIPE_STAT_CONTROL),
   EVENT(PIXEL_PIPE_STAT_DUMP),
};

static const char *
get_event_name(unsigned type)
{
   return event_names[type] ? event_names[type] : "-";
}

/* Nothing is drawn, so no sample passes. */
static void
write_occlusion_counts(struct sim_amd_job *job, uint64_t address)
{
   const struct sim_amd_chip *chip = sim_gpu.chip;
   const uint64_t result = OCCLUSION_RESULT_VALID;

   for (unsigned rb = 0; rb < chip->count.ses * chip->count.rbs_per_se; rb++) {
      if (sim_amd_has_rb(chip, rb))
         sim_job_write(&job->base, "the query", address + rb * OCCLUSION_STRIDE_B, &result,
                       sizeof(result));
   }
}

static void
write_zpass(struct sim_amd_job *job, const struct sim_packet *packet)
{
   write_occlusion_counts(job, sim_packet_get_64(packet, 0));
}

static void
write_event(struct sim_amd_job *job, const struct sim_packet *packet)
{
   unsigned type = EVENT_TYPE_G(packet->body[0]);
   bool is_dump = type == (sim_gpu.generation < SIM_GFX11 ? V_028A90_ZPASS_DONE
                                                          : V_028A90_PIXEL_PIPE_STAT_DUMP);

   sim_job_trace(&job->base, "event %s", get_event_name(type));
   sim_rules_event(job, type, get_event_name(type));
   sim_sqtt_event(job, type, false);

   if (type == V_028A90_PERFCOUNTER_START || type == V_028A90_PERFCOUNTER_STOP)
      job->ring->draws_are_counted = type == V_028A90_PERFCOUNTER_START;
   else if (type == V_028A90_PERFCOUNTER_SAMPLE)
      sim_totals_sample_event();
   else if (is_dump && packet->size_dw >= 3)
      write_occlusion_counts(job, sim_packet_get_64(packet, 1));
}

static void
release_mem(struct sim_amd_job *job, const struct sim_packet *packet)
{
   unsigned select = EOP_DATA_SEL_G(packet->body[1]);
   uint64_t value =
      select == EOP_DATA_SEL_TIMESTAMP ? sim_gpu_get_timestamp() : sim_packet_get_64(packet, 4);

   sim_job_trace(&job->base, "release %s", get_event_name(EVENT_TYPE_G(packet->body[0])));
   sim_rules_end_of_pipe(job);
   sim_sqtt_event(job, EVENT_TYPE_G(packet->body[0]), true);

   if (select != EOP_DATA_SEL_DISCARD && select <= EOP_DATA_SEL_TIMESTAMP)
      sim_job_write(&job->base, "the destination", sim_packet_get_64(packet, 2), &value,
                    select == EOP_DATA_SEL_VALUE_32BIT ? 4 : 8);
}

static void
acquire_mem(struct sim_amd_job *job, const struct sim_packet *packet)
{
   /* gfx10 added a dword for the caches. */
   if (sim_gpu.generation > SIM_GFX9 && packet->size_dw < 7) {
      sim_job_fault(&job->base, "malformed packet: ACQUIRE_MEM has the size of gfx9's");
   } else if (sim_gpu.generation >= SIM_GFX11 && packet->body[5] & ACQUIRE_MEM_PWS_ENA) {
      sim_rules_require_graphics(job, "ACQUIRE_MEM with pixel wait sync");
      sim_rules_wait(job, SIM_NO_REGISTER);
   }
}

static void
set_counter_window(struct sim_amd_job *job, const struct sim_packet *packet)
{
   bool open = packet->body[0] != PERF_COUNTER_WINDOW_STOP;

   sim_job_trace(&job->base, "packet PERF_COUNTER_WINDOW %s", open ? "start" : "stop");
   sim_rules_window(job, open);
}

#define PACKET(name, ...) [PKT3_##name] = {#name, __VA_ARGS__}
#define GRAPHICS          SIM_PACKET_GRAPHICS_ONLY
#define SILENT            SIM_PACKET_SILENT

/* Sizes, and which packets the MEC lacks: PAL's *_f32_{pfp,me,mec}_pm4_packets.h. */
static const struct sim_packet_kind kinds[256] = {
   PACKET(NOP, NULL, 0, SILENT),
   PACKET(INDIRECT_BUFFER, sim_cp_execute_indirect_buffer, 3, SILENT),
   PACKET(COND_EXEC, sim_cp_execute_cond_exec, 4, SILENT),
   PACKET(PRED_EXEC, sim_cp_execute_pred_exec, 1, SILENT | GRAPHICS),

   PACKET(SET_CONFIG_REG, sim_transfer_set_registers, 2, SILENT),
   PACKET(SET_CONTEXT_REG, sim_transfer_set_registers, 2, SILENT | GRAPHICS),
   PACKET(SET_SH_REG, sim_transfer_set_registers, 2, SILENT),
   PACKET(SET_SH_REG_INDEX, sim_transfer_set_registers, 2, SILENT),
   PACKET(SET_UCONFIG_REG, sim_transfer_set_registers, 2, SILENT),
   PACKET(SET_UCONFIG_REG_INDEX, sim_transfer_set_registers, 2, SILENT),
   PACKET(SET_CONTEXT_REG_PAIRS, sim_transfer_set_register_pairs, 2, SILENT | GRAPHICS, SIM_GFX11),
   PACKET(SET_SH_REG_PAIRS, sim_transfer_set_register_pairs, 2, SILENT, SIM_GFX11),
   PACKET(SET_UCONFIG_REG_PAIRS, sim_transfer_set_register_pairs, 2, SILENT, SIM_GFX12),
   PACKET(SET_CONTEXT_REG_PAIRS_PACKED, sim_transfer_set_packed_pairs, 4, SILENT | GRAPHICS,
          SIM_GFX11),
   PACKET(SET_SH_REG_PAIRS_PACKED, sim_transfer_set_packed_pairs, 4, SILENT, SIM_GFX11),
   PACKET(SET_SH_REG_PAIRS_PACKED_N, sim_transfer_set_packed_pairs, 4, SILENT, SIM_GFX11),
   PACKET(WRITE_DATA, sim_transfer_write_data, 4, SILENT),
   PACKET(COPY_DATA, sim_transfer_copy_data, 5, SILENT),
   PACKET(DMA_DATA, sim_transfer_dma_data, 6, SILENT),
   PACKET(ATOMIC_MEM, sim_transfer_atomic, 8),
   PACKET(WAIT_REG_MEM, sim_transfer_wait, 6, SILENT),
   PACKET(WAIT_REG_MEM64, sim_transfer_wait, 8, SILENT),

   PACKET(EVENT_WRITE, write_event, 1, SILENT),
   PACKET(EVENT_WRITE_ZPASS, write_zpass, 2, GRAPHICS, SIM_GFX11),
   PACKET(RELEASE_MEM, release_mem, 7, SILENT),
   PACKET(ACQUIRE_MEM, acquire_mem, 6),
   PACKET(PERF_COUNTER_WINDOW, set_counter_window, 1, SILENT, SIM_GFX11),

   PACKET(DISPATCH_DIRECT, sim_work_dispatch_direct, 4, SILENT),
   PACKET(DISPATCH_INDIRECT, sim_work_dispatch_indirect, 2, SILENT),
   PACKET(DISPATCH_DIRECT_INTERLEAVED, sim_work_dispatch_direct, 4, SILENT | GRAPHICS, SIM_GFX12),
   PACKET(DISPATCH_INDIRECT_INTERLEAVED, sim_work_dispatch_indirect, 2, SILENT | GRAPHICS,
          SIM_GFX12),
   PACKET(DRAW_INDEX_AUTO, sim_work_draw_direct, 2, SILENT | GRAPHICS),
   PACKET(DRAW_INDEX_2, sim_work_draw_direct, 5, SILENT | GRAPHICS),
   PACKET(DRAW_INDEX_OFFSET_2, sim_work_draw_direct, 4, SILENT | GRAPHICS),
   PACKET(DRAW_INDIRECT, sim_work_draw_indirect, 4, SILENT | GRAPHICS),
   PACKET(DRAW_INDEX_INDIRECT, sim_work_draw_indirect, 4, SILENT | GRAPHICS),
   PACKET(DRAW_INDIRECT_MULTI, sim_work_draw_indirect_multi, 9, SILENT | GRAPHICS),
   PACKET(DRAW_INDEX_INDIRECT_MULTI, sim_work_draw_indirect_multi, 9, SILENT | GRAPHICS),
   PACKET(NUM_INSTANCES, sim_work_set_num_instances, 1, GRAPHICS),
   PACKET(SET_BASE, sim_work_set_base, 3),
   PACKET(SET_PREDICATION, sim_work_set_predication, 3, GRAPHICS),

   /* These change nothing that is modelled. */
   PACKET(CLEAR_STATE, NULL, 1, GRAPHICS),
   PACKET(CONTEXT_CONTROL, NULL, 2, GRAPHICS),
   PACKET(CONTEXT_REG_RMW, NULL, 3, GRAPHICS),
   PACKET(COND_WRITE, NULL, 8),
   PACKET(INDEX_BASE, NULL, 2, GRAPHICS),
   PACKET(INDEX_BUFFER_SIZE, NULL, 1, GRAPHICS),
   PACKET(INDEX_TYPE, NULL, 1, GRAPHICS),
   PACKET(LOAD_CONTEXT_REG, NULL, 4, GRAPHICS),
   PACKET(LOAD_CONTEXT_REG_INDEX, NULL, 4, GRAPHICS),
   PACKET(LOAD_SH_REG, NULL, 4),
   PACKET(LOAD_SH_REG_INDEX, NULL, 4),
   PACKET(LOAD_UCONFIG_REG, NULL, 4),
   PACKET(OCCLUSION_QUERY, NULL, 4, GRAPHICS),
   PACKET(PFP_SYNC_ME, NULL, 1, GRAPHICS),
   PACKET(PREAMBLE_CNTL, NULL, 1, GRAPHICS),
   PACKET(PRIME_UTCL2, NULL, 4),
   PACKET(REWIND, NULL, 1),
   PACKET(STRMOUT_BUFFER_UPDATE, NULL, 5, GRAPHICS),
   PACKET(UPDATE_DB_SUMMARIZER_TIMEOUT, NULL, 1, GRAPHICS, SIM_GFX12),
   PACKET(DISPATCH_MESH_DIRECT, NULL, 4, GRAPHICS, SIM_GFX11),
   PACKET(DISPATCH_MESH_INDIRECT_MULTI, NULL, 1, GRAPHICS),
   PACKET(DISPATCH_TASKMESH_GFX, NULL, 1, GRAPHICS),
   PACKET(DISPATCH_TASK_STATE_INIT, NULL, 1),
   PACKET(DISPATCH_TASKMESH_DIRECT_ACE, NULL, 1),
   PACKET(DISPATCH_TASKMESH_INDIRECT_MULTI_ACE, NULL, 1),
};

const struct sim_packet_kind *
sim_packet_get_kind(unsigned opcode)
{
   return kinds[opcode].name ? &kinds[opcode] : NULL;
}
