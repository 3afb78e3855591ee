/* SPDX-License-Identifier: MIT */

#include "sim/amd/work.h"

#include <inttypes.h>

#include "sim/amd/model.h"
#include "sim/amd/registers.h"
#include "sim/amd/rules.h"
#include "sim/amd/spm.h"
#include "sim/amd/sqtt.h"
#include "sim/amd/totals.h"
#include "sim/drm/lock.h"
#include "sim/inject.h"

/* Along one axis, a dispatch has whole groups and perhaps a last one that is smaller. */
struct extent {
   uint64_t groups[2];
   uint32_t threads[2];
};

static void
run(struct sim_amd_job *job, const struct sim_packet *packet, const struct sim_amd_work *work,
    uint32_t initiator)
{
   sim_job_trace(&job->base, "work 0x%02x", PKT3_IT_OPCODE_G(packet->header));
   sim_job_trace(&job->base, "# size waves=%" PRIu64 " threads=%" PRIu64 " wave_size=%u clocks=%u",
                 work->waves, work->threads, work->wave_size, sim_amd_get_duration_clk(work));
   sim_rules_work(job);
   sim_sqtt_run_work(job, work, initiator);
   sim_totals_run_work(job, work);
   sim_spm_run_work(job, work);

   if (sim_injection.slow_ms)
      job->base.resume_ns = sim_now_ns() + sim_injection.slow_ms * SIM_NS_PER_MS;
}

/* `end` counts groups, or threads if the initiator says so, and includes the start offset. */
static struct extent
get_extent(const struct sim_amd_job *job, unsigned axis, uint32_t end, uint32_t initiator)
{
   uint32_t sizes = sim_register_read(job, R_00B81C_COMPUTE_NUM_THREAD_X + 4 * axis);
   uint32_t start = sim_register_read(job, R_00B810_COMPUTE_START_X + 4 * axis);
   uint32_t full = COMPUTE_NUM_THREAD_FULL_G(sizes), partial = 0;

   if (initiator & DISPATCH_USE_THREAD_DIMENSIONS && full) {
      partial = end % full;
      end = end / full + (partial != 0);
   } else if (initiator & DISPATCH_PARTIAL_TG_EN) {
      partial = COMPUTE_NUM_THREAD_PARTIAL_G(sizes);
   }

   uint32_t groups = initiator & DISPATCH_FORCE_START_AT_000 ? end : end - MIN2(start, end);
   bool has_partial = groups && partial;
   return (struct extent){{groups - has_partial, has_partial}, {full, partial}};
}

static void
dispatch(struct sim_amd_job *job, const struct sim_packet *packet, const uint32_t ends[3],
         uint32_t initiator)
{
   const struct extent x = get_extent(job, 0, ends[0], initiator);
   const struct extent y = get_extent(job, 1, ends[1], initiator);
   const struct extent z = get_extent(job, 2, ends[2], initiator);
   struct sim_amd_work work = {
      .kind = sim_is_compute_job(job) ? SIM_WORK_ASYNC_DISPATCH : SIM_WORK_DISPATCH,
      .wave_size = initiator & DISPATCH_CS_W32_EN ? 32 : 64,
   };

   /* Each bit picks the whole groups or the last one along an axis. */
   for (unsigned corner = 0; initiator & DISPATCH_COMPUTE_SHADER_EN && corner < 8; corner++) {
      unsigned i = corner & 1, j = corner >> 1 & 1, k = corner >> 2;
      const struct sim_amd_work part =
         sim_amd_make_dispatch(work.kind, x.groups[i] * y.groups[j] * z.groups[k],
                               x.threads[i] * y.threads[j] * z.threads[k], work.wave_size);

      work.groups += part.groups;
      work.waves += part.waves;
      work.threads += part.threads;
   }
   run(job, packet, &work, initiator);
}

void
sim_work_dispatch_direct(struct sim_amd_job *job, const struct sim_packet *packet)
{
   dispatch(job, packet, packet->body, packet->body[3]);
}

/* A compute queue is given the arguments' address, the graphics queue an offset from its base. */
void
sim_work_dispatch_indirect(struct sim_amd_job *job, const struct sim_packet *packet)
{
   bool has_address = sim_is_compute_job(job);
   uint32_t ends[3];

   if (has_address && packet->size_dw < 3) {
      sim_job_fault(&job->base, "malformed packet: DISPATCH_INDIRECT has no address");
      return;
   }

   uint64_t address =
      has_address ? sim_packet_get_64(packet, 0) : job->ring->indirect_base + packet->body[0];
   if (sim_job_read(&job->base, "the dispatch's size", address, ends, sizeof(ends)))
      dispatch(job, packet, ends, packet->body[packet->size_dw - 1]);
}

static void
draw(struct sim_amd_job *job, const struct sim_packet *packet, uint32_t vertices,
     uint32_t instances)
{
   bool is_gfx12 = sim_gpu.generation == SIM_GFX12;
   uint32_t stages = sim_register_read(job, is_gfx12 ? R_028A98_VGT_SHADER_STAGES_EN
                                                     : R_028B54_VGT_SHADER_STAGES_EN);
   bool is_ngg = sim_gpu.generation >= SIM_GFX11 || stages & VGT_SHADER_STAGES_PRIMGEN_EN;
   struct sim_amd_work work = {
      .kind = is_ngg ? SIM_WORK_NGG_DRAW : SIM_WORK_LEGACY_DRAW,
      .wave_size =
         stages & (is_ngg ? VGT_SHADER_STAGES_GS_W32_EN : VGT_SHADER_STAGES_VS_W32_EN) ? 32 : 64,
      .threads = (uint64_t)vertices * instances,
   };

   work.waves = DIV_ROUND_UP(work.threads, work.wave_size);
   run(job, packet, &work, 0);
}

/* In each of these packets the count comes last but for the initiator. */
void
sim_work_draw_direct(struct sim_amd_job *job, const struct sim_packet *packet)
{
   uint32_t instances = sim_register_read(job, R_030934_VGT_NUM_INSTANCES);

   draw(job, packet, packet->body[packet->size_dw - 2], MAX2(instances, 1));
}

static void
draw_from_memory(struct sim_amd_job *job, const struct sim_packet *packet, uint64_t offset_B)
{
   uint32_t counts[2];

   if (sim_job_read(&job->base, "the draw's size", job->ring->indirect_base + offset_B, counts,
                    sizeof(counts)))
      draw(job, packet, counts[0], counts[1]);
}

void
sim_work_draw_indirect(struct sim_amd_job *job, const struct sim_packet *packet)
{
   draw_from_memory(job, packet, packet->body[0]);
}

void
sim_work_draw_indirect_multi(struct sim_amd_job *job, const struct sim_packet *packet)
{
   uint32_t max_count = packet->body[4], count = max_count, stride_B = packet->body[7];

   if (packet->body[3] & DRAW_MULTI_COUNT_INDIRECT_ENABLE)
      sim_job_read(&job->base, "the draw count", sim_packet_get_64(packet, 5), &count,
                   sizeof(count));

   for (uint64_t i = 0; i < MIN2(count, max_count) && !job->base.faulted; i++)
      draw_from_memory(job, packet, packet->body[0] + i * stride_B);
}

void
sim_work_set_num_instances(struct sim_amd_job *job, const struct sim_packet *packet)
{
   sim_gpu.registers[R_030934_VGT_NUM_INSTANCES / 4] = packet->body[0];
}

void
sim_work_set_base(struct sim_amd_job *job, const struct sim_packet *packet)
{
   if (SET_BASE_INDEX_G(packet->body[0]) == SET_BASE_INDIRECT_ARGUMENTS)
      job->ring->indirect_base = sim_packet_get_64(packet, 1);
}

/* Predicates on query results always pass. */
void
sim_work_set_predication(struct sim_amd_job *job, const struct sim_packet *packet)
{
   unsigned operation = PREDICATION_OP_G(packet->body[0]);
   size_t size_B = operation == PREDICATION_OP_BOOL64   ? 8
                   : operation == PREDICATION_OP_BOOL32 ? 4
                                                        : 0;
   uint64_t value = 0;

   job->skips_predicated =
      size_B &&
      sim_job_read(&job->base, "the predicate", sim_packet_get_64(packet, 1), &value, size_B) &&
      !value == !!(packet->body[0] & PREDICATION_DRAW_VISIBLE);
}
