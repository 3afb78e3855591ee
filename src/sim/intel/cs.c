/* SPDX-License-Identifier: MIT */

#include "sim/intel/cs.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "sim/drm/lock.h"
#include "sim/drm/scheduler.h"
#include "sim/inject.h"
#include "sim/intel/gpu.h"

/* A batch that runs longer is taken for a loop. */
#define MAX_COMMANDS (1 << 24)

/* Lengths, from Mesa's src/intel/genxml. Commands of this subtype have one dword. */
#define GFX_SUBTYPE             0x18000000u
#define GFX_SUBTYPE_SHORT       1
#define GFX_SO_DECL_LIST        0x79170000u
#define GFX_SO_DECL_LIST_LENGTH 0x1ffu

static struct sim_intel_job *
get_job(struct sim_job *base)
{
   return container_of(base, struct sim_intel_job, base);
}

unsigned
sim_cs_get_address_dw(void)
{
   return sim_intel_gpu.chip->ip >= 800 ? 2 : 1;
}

uint64_t
sim_cs_get_address(const uint32_t *dwords)
{
   const uint64_t high = sim_cs_get_address_dw() == 2 ? dwords[1] : 0;
   return (high << 32 | (dwords[0] & ~3u)) & SIM_ADDRESS_MASK;
}

bool
sim_cs_require(struct sim_intel_job *job, const struct sim_command *command, unsigned size_dw)
{
   if (command->size_dw < size_dw)
      sim_job_fault(&job->base, "command 0x%08x needs %u dwords", command->dwords[0], size_dw);
   return command->size_dw >= size_dw;
}

/* The bits of a header that hold the length; 0 for a command of one dword. */
static uint32_t
get_length_mask(uint32_t header)
{
   if (REG_FIELD_GET(INTEL_COMMAND_TYPE, header) == INTEL_COMMAND_GFX) {
      if (REG_FIELD_GET(GFX_SUBTYPE, header) == GFX_SUBTYPE_SHORT)
         return 0;
      if ((header & GFX_OPCODE) == GFX_SO_DECL_LIST)
         return GFX_SO_DECL_LIST_LENGTH;
   }
   if (REG_FIELD_GET(INTEL_COMMAND_TYPE, header) != INTEL_COMMAND_MI)
      return INTEL_COMMAND_LENGTH;

   switch (REG_FIELD_GET(MI_OPCODE, header)) {
   case MI_STORE_DATA_IMM:
      return MI_STORE_DATA_LENGTH;
   case MI_FLUSH_DW:
   case MI_REPORT_PERF_COUNT:
      return MI_NARROW_LENGTH;
   default:
      return REG_FIELD_GET(MI_OPCODE, header) < MI_FIRST_LONG ? 0 : INTEL_COMMAND_LENGTH;
   }
}

/* One at a time, as a batch may write to itself. */
static bool
fetch(struct sim_intel_job *job, struct sim_command *command)
{
   if (!sim_job_read(&job->base, "a command", job->address, command->dwords, sizeof(uint32_t)))
      return false;

   const uint32_t mask = get_length_mask(command->dwords[0]);
   command->size_dw = mask ? (command->dwords[0] & mask) + INTEL_COMMAND_LENGTH_BIAS : 1;
   return sim_job_read(&job->base, "a command", job->address, command->dwords,
                       command->size_dw * sizeof(uint32_t));
}

static bool
execute(struct sim_intel_job *job, const struct sim_command *command)
{
   const uint32_t header = command->dwords[0];

   if (job->is_skipping &&
       (header & (INTEL_COMMAND_TYPE | MI_OPCODE)) != MI_SHORT_HEADER(MI_SET_PREDICATE))
      return true;

   switch (REG_FIELD_GET(INTEL_COMMAND_TYPE, header)) {
   case INTEL_COMMAND_MI:
      return sim_cs_execute_mi(job, command);
   case INTEL_COMMAND_BLITTER:
   case INTEL_COMMAND_BARRIER:
      return true;
   case INTEL_COMMAND_GFX:
      if (job->context->engine != SIM_ENGINE_RENDER)
         sim_job_fault(&job->base, "command 0x%08x is not for the copy engine", header);
      else if ((header & GFX_OPCODE) == PIPE_CONTROL)
         sim_cs_execute_pipe_control(job, command);
      else
         sim_cs_execute_gfx(job, command);
      return true;
   default:
      sim_job_fault(&job->base, "0x%08x is no command", header);
      return true;
   }
}

static enum sim_step
keep_waiting(struct sim_intel_job *job)
{
   if (!job->wait_deadline_ns)
      job->wait_deadline_ns = sim_now_ns() + sim_injection.timeout_ms * SIM_NS_PER_MS;
   else if (sim_now_ns() > job->wait_deadline_ns)
      sim_job_fault(&job->base, "the semaphore wait at 0x%" PRIx64 " does not end", job->address);

   if (job->context->engine == SIM_ENGINE_RENDER)
      sim_intel_spin();
   return SIM_STEP_WAITING;
}

/* Loading and saving a context take time, so no two switches have the same timestamp. */
static void
spend_switch_time(struct sim_intel_job *job)
{
   if (job->context->engine == SIM_ENGINE_RENDER)
      job->base.resume_ns =
         sim_intel_begin_activity(&(struct sim_activity){SIM_INTEL_STEP_CLK, SIM_INTEL_STEP_CLK});
}

static enum sim_step
step(struct sim_job *base)
{
   struct sim_intel_job *job = get_job(base);
   const uint64_t address = job->address;
   struct sim_command command;

   if (job->context->engine == SIM_ENGINE_RENDER)
      sim_intel_end_activity();
   if (job->has_ended || !fetch(job, &command))
      return SIM_STEP_DONE;

   job->address += command.size_dw * sizeof(uint32_t);
   if (!execute(job, &command)) {
      job->address = address;
      return keep_waiting(job);
   }

   job->wait_deadline_ns = 0;
   if (++job->num_commands > MAX_COMMANDS)
      sim_job_fault(base, "the batch does not end");
   if (job->has_ended)
      spend_switch_time(job);
   return SIM_STEP_AGAIN;
}

static void
begin(struct sim_job *base)
{
   struct sim_intel_job *job = get_job(base);
   const bool is_render = job->context->engine == SIM_ENGINE_RENDER;

   sim_job_trace(base, "# job %" PRIu64 " begins engine=%s context=%u", base->id,
                 is_render ? "render" : "copy", job->context->id);
   if (is_render)
      sim_intel_switch_context(job->context);
   spend_switch_time(job);
}

static void
leave_render_engine(struct sim_job *base)
{
   if (sim_intel_gpu.running) {
      sim_intel_end_activity();
      sim_intel_switch_context(NULL);
   }
}

static void
end(struct sim_job *base)
{
   if (get_job(base)->context->engine == SIM_ENGINE_RENDER)
      leave_render_engine(base);
   sim_job_trace(base, "# job %" PRIu64 " ends", base->id);
}

void
sim_cs_destroy_job(struct sim_job *base)
{
   struct sim_intel_job *job = get_job(base);

   if (job->memory)
      job->release_memory(job->memory);
   sim_context_unref(job->context);
   sim_fence_finish(&base->dependencies);
   free(job);
}

struct sim_intel_job *
sim_cs_create_job(struct sim_file *file, struct sim_context *context)
{
   static const struct sim_job_ops ops = {begin, step, end, leave_render_engine,
                                          sim_cs_destroy_job};
   struct sim_intel_job *job = malloc(sizeof(*job));

   if (job) {
      *job = (struct sim_intel_job){
         .base = {.ops = &ops, .file = file, .queue = context->queue},
         .context = sim_context_ref(context),
      };
   }
   return job;
}

int
sim_cs_submit_job(struct sim_intel_job *job, struct sim_fence *fence)
{
   int result = sim_scheduler_start();

   if (!result)
      result = sim_fence_add_job(fence, job->base.queue, job->base.queue->submitted + 1);
   if (result)
      sim_cs_destroy_job(&job->base);
   else
      sim_scheduler_submit(&job->base);
   return result;
}
