/* SPDX-License-Identifier: MIT */

#include "sim/amd/cp.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "sim/amd/amdgpu.h"
#include "sim/amd/rules.h"
#include "sim/amd/snapshot.h"
#include "sim/amd/spm.h"
#include "sim/amd/sqtt.h"
#include "sim/amd/totals.h"
#include "sim/drm/gem.h"
#include "sim/drm/lock.h"
#include "sim/drm/scheduler.h"
#include "sim/inject.h"

/* More chains than this in one job are taken for a loop. */
#define MAX_CHAINS (1u << 20)

static struct sim_amd_job *
get_job(struct sim_job *base)
{
   return container_of(base, struct sim_amd_job, base);
}

static void
enter_ib(struct sim_amd_job *job, const char *how, struct sim_amd_ib ib)
{
   ib.address &= SIM_ADDRESS_MASK;
   job->ib = ib;
   sim_job_trace(&job->base, "# %s 0x%" PRIx64 " dwords=%u flags=0x%x", how, ib.address, ib.size_dw,
                 ib.flags);

   if (!ib.size_dw || ib.address % 4)
      sim_job_fault(&job->base, "the IB at 0x%" PRIx64 " is empty or starts inside a dword",
                    ib.address);
}

void
sim_cp_execute_indirect_buffer(struct sim_amd_job *job, const struct sim_packet *packet)
{
   const struct sim_amd_ib ib = {sim_packet_get_64(packet, 0), IB_CONTROL_SIZE_G(packet->body[2]),
                                 job->ib.flags};

   if (packet->body[2] & IB_CONTROL_CHAIN) {
      if (++job->num_chains > MAX_CHAINS)
         sim_job_fault(&job->base, "a chain of IBs does not end");
      enter_ib(job, "chain", ib);
   } else if (sim_is_compute_job(job)) {
      sim_job_fault(&job->base, "an IB is called on a compute queue");
   } else if (job->is_in_call) {
      sim_job_fault(&job->base, "an IB is called inside a called IB");
   } else {
      job->caller = job->ib;
      job->is_in_call = true;
      enter_ib(job, "call", ib);
   }
}

static bool
advance(struct sim_amd_job *job, uint32_t size_dw)
{
   if (size_dw > job->ib.size_dw) {
      sim_job_fault(&job->base,
                    "malformed packet: %u dwords at 0x%" PRIx64 " run past the end of the IB",
                    size_dw, job->ib.address);
      return false;
   }

   job->ib.address += 4 * size_dw;
   job->ib.size_dw -= size_dw;
   return true;
}

void
sim_cp_execute_cond_exec(struct sim_amd_job *job, const struct sim_packet *packet)
{
   uint32_t condition;

   if (!sim_job_read(&job->base, "the condition", sim_packet_get_64(packet, 0), &condition,
                     sizeof(condition)))
      return;

   sim_job_trace(&job->base, "cond %s", condition ? "taken" : "skipped");
   if (!condition)
      advance(job, COND_EXEC_COUNT_G(packet->body[3]));
}

/* The virtual GPU is device 0 of the packet's mask. */
void
sim_cp_execute_pred_exec(struct sim_amd_job *job, const struct sim_packet *packet)
{
   bool is_selected = PRED_EXEC_DEVICE_SELECT_G(packet->body[0]) & 1;

   sim_job_trace(&job->base, "cond %s", is_selected ? "taken" : "skipped");
   if (!is_selected)
      advance(job, PRED_EXEC_COUNT_G(packet->body[0]));
}

uint32_t
sim_packet_get_size_dw(uint32_t header)
{
   return header == PKT3_NOP_PAD || PKT_TYPE_G(header) != 3 ? 1 : 2 + PKT_COUNT_G(header);
}

static void
execute(struct sim_amd_job *job, const struct sim_packet *packet, uint64_t address)
{
   if (packet->header == PKT2_NOP_PAD)
      return;

   const struct sim_packet_kind *kind = sim_packet_get_kind(PKT3_IT_OPCODE_G(packet->header));
   if (PKT_TYPE_G(packet->header) != 3 || !kind || sim_gpu.generation < kind->first_generation ||
       packet->size_dw < kind->min_size_dw) {
      sim_job_fault(&job->base, "malformed packet: header 0x%08x at 0x%" PRIx64, packet->header,
                    address);
      return;
   }

   if (PKT3_PREDICATE_G(packet->header) && job->skips_predicated)
      return;

   if (kind->flags & SIM_PACKET_GRAPHICS_ONLY)
      sim_rules_require_graphics(job, kind->name);
   if (!(kind->flags & SIM_PACKET_SILENT) && !job->waiting_since_ns)
      sim_job_trace(&job->base, "packet %s", kind->name);
   if (kind->execute)
      kind->execute(job, packet);
}

static enum sim_step
run_packet(struct sim_amd_job *job)
{
   static uint32_t body[SIM_AMD_MAX_PACKET_DW];
   const struct sim_amd_ib before = job->ib;
   struct sim_packet packet = {.body = body};

   if (!sim_job_read(&job->base, "the IB", before.address, &packet.header, 4))
      return SIM_STEP_DONE;

   packet.size_dw = sim_packet_get_size_dw(packet.header) - 1;
   if (!advance(job, 1 + packet.size_dw) ||
       !sim_job_read(&job->base, "the IB", before.address + 4, body, 4 * packet.size_dw))
      return SIM_STEP_DONE;

   job->must_retry = false;
   execute(job, &packet, before.address);
   if (!job->must_retry) {
      job->waiting_since_ns = 0;
      return SIM_STEP_AGAIN;
   }

   job->ib = before;
   if (!job->waiting_since_ns)
      job->waiting_since_ns = sim_now_ns();
   if (sim_now_ns() - job->waiting_since_ns > sim_injection.timeout_ms * SIM_NS_PER_MS)
      sim_job_fault(&job->base, "a wait cannot end: the packet at 0x%" PRIx64 " has waited %ld ms",
                    before.address, sim_injection.timeout_ms);
   return SIM_STEP_WAITING;
}

static enum sim_step
step_job(struct sim_job *base)
{
   struct sim_amd_job *job = get_job(base);

   if (job->ib.size_dw)
      return run_packet(job);

   if (job->is_in_call) {
      job->is_in_call = false;
      job->ib = job->caller;
   } else if (job->num_started_ibs < gp_array_count(&job->ibs, struct sim_amd_ib)) {
      enter_ib(job, "ib", *gp_array_at(&job->ibs, struct sim_amd_ib, job->num_started_ibs++));
      sim_rules_begin_ib(job);
   } else {
      return SIM_STEP_DONE;
   }
   return SIM_STEP_AGAIN;
}

static void
begin_job(struct sim_job *base)
{
   struct sim_amd_job *job = get_job(base);

   sim_gpu_follow_host_clock();
   sim_gpu_wait_for_tick();
   sim_job_trace(base, "# job %" PRIu64 " begins queue=%s ring=%u context=%u", base->id,
                 sim_is_compute_job(job) ? "compute" : "gfx", base->queue->ring, job->context_id);
}

static void
end_job(struct sim_job *base)
{
   struct sim_amd_job *job = get_job(base);

   sim_snapshot_check(job);
   sim_totals_end_job(job);
   sim_rules_end_job(job);
   sim_sqtt_end_job(job);
   sim_job_trace(base, "# job %" PRIu64 " ends", base->id);
   if (base->id == (uint64_t)sim_injection.pstate_job)
      sim_amdgpu_drop_pstate();

   uint8_t *page = job->user_fence ? sim_bo_get_memory(job->user_fence) : NULL;
   if (page)
      memcpy(page + job->user_fence_offset_B, &base->sequence, sizeof(base->sequence));
}

static void
reset_device(struct sim_job *base)
{
   sim_gpu.num_resets++;
   sim_gpu_reset_rings();
   sim_spm_reset();
   sim_sqtt_reset();
   sim_totals_reset();
   sim_rules_reset();
}

static void
destroy_job(struct sim_job *base)
{
   struct sim_amd_job *job = get_job(base);

   sim_snapshot_finish(job);
   sim_bo_unref(job->user_fence);
   gp_array_finish(&job->ibs);
   gp_array_finish(&base->buffer_ids);
   sim_fence_finish(&base->dependencies);
   sim_fence_finish(&base->gang);
   free(job);
}

struct sim_amd_job *
sim_cp_create_job(struct sim_file *file, struct sim_queue *queue, uint32_t context_id)
{
   static const struct sim_job_ops ops = {begin_job, step_job, end_job, reset_device, destroy_job};
   struct sim_amd_job *job = malloc(sizeof(*job));

   if (job) {
      *job = (struct sim_amd_job){
         .base = {.ops = &ops, .file = file, .queue = queue},
         .ring = &sim_gpu.rings[queue->ring],
         .context_id = context_id,
      };
   }
   return job;
}

void
sim_cp_submit_job(struct sim_amd_job *job)
{
   sim_scheduler_submit(&job->base);
   sim_rules_submit_job(job);
   sim_snapshot_take(job);
}
