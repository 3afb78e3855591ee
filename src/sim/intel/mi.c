/* SPDX-License-Identifier: MIT */

/* The commands that move data and control: MI_* and PIPE_CONTROL. */

#include <inttypes.h>

#include "sim/intel/cs.h"
#include "sim/intel/gpu.h"
#include "sim/intel/oa.h"

/* The values of MI_SET_PREDICATE in Mesa's gen125.xml. */
enum skip_condition {
   SKIP_IF_RESULT_2_CLEAR = 1,
   SKIP_IF_RESULT_2_SET,
   SKIP_IF_RESULT_CLEAR,
   SKIP_IF_RESULT_SET,
   SKIP_ALWAYS = 15,
};

static uint32_t
get_register(const struct sim_command *command, unsigned index, uint32_t relative_flag)
{
   const bool is_relative = sim_intel_gpu.chip->ip >= 1100 && command->dwords[0] & relative_flag;

   return (command->dwords[index] & MI_REGISTER_OFFSET) +
          (is_relative ? INTEL_RENDER_ENGINE_BASE : 0);
}

static bool
is_predicate_set(const struct sim_intel_job *job)
{
   return sim_context_read(job->context, INTEL_REG_PREDICATE_RESULT) & 1;
}

static void
set_predicate(struct sim_intel_job *job, const struct sim_command *command)
{
   const bool second = sim_context_read(job->context, INTEL_REG_PREDICATE_RESULT_2) & 1;
   const bool skips[SKIP_ALWAYS + 1] = {
      [SKIP_IF_RESULT_2_CLEAR] = !second,
      [SKIP_IF_RESULT_2_SET] = second,
      [SKIP_IF_RESULT_CLEAR] = !is_predicate_set(job),
      [SKIP_IF_RESULT_SET] = is_predicate_set(job),
      [SKIP_ALWAYS] = true,
   };

   job->is_skipping = sim_intel_gpu.chip->ip >= 1255 && skips[command->dwords[0] & SKIP_ALWAYS];
}

static void
predicate(struct sim_intel_job *job, const struct sim_command *command)
{
   sim_cs_execute_predicate(job->context, command->dwords[0]);
}

static void
start_batch(struct sim_intel_job *job, const struct sim_command *command)
{
   if (command->dwords[0] & MI_BATCH_PREDICATED && !is_predicate_set(job))
      return;

   if (command->dwords[0] & MI_BATCH_SECOND_LEVEL) {
      if (job->depth == SIM_MAX_BATCH_DEPTH) {
         sim_job_fault(&job->base, "batches are nested too deeply");
         return;
      }
      job->returns[job->depth++] = job->address;
   }
   job->address = sim_cs_get_address(&command->dwords[1]);
}

static void
end_batch(struct sim_intel_job *job, const struct sim_command *command)
{
   if (job->depth)
      job->address = job->returns[--job->depth];
   else
      job->has_ended = true;
}

static void
store_data(struct sim_intel_job *job, const struct sim_command *command)
{
   if (sim_cs_require(job, command, 4))
      sim_job_write(&job->base, "MI_STORE_DATA_IMM",
                    sim_cs_get_address(&command->dwords[3 - sim_cs_get_address_dw()]),
                    &command->dwords[3], (command->size_dw - 3) * sizeof(uint32_t));
}

static void
load_immediate(struct sim_intel_job *job, const struct sim_command *command)
{
   for (unsigned i = 1; i + 1 < command->size_dw; i += 2)
      sim_context_write(job->context, get_register(command, i, MI_ADD_ENGINE_BASE),
                        command->dwords[i + 1]);
}

static void
store_register(struct sim_intel_job *job, const struct sim_command *command)
{
   const uint32_t offset = get_register(command, 1, MI_ADD_ENGINE_BASE);
   const uint32_t value = sim_context_read(job->context, offset);

   if (command->dwords[0] & MI_STORE_PREDICATED && !is_predicate_set(job))
      return;
   sim_job_trace(&job->base, "read - 0x%05x 0x%08x", offset, value);
   sim_job_write(&job->base, "MI_STORE_REGISTER_MEM", sim_cs_get_address(&command->dwords[2]),
                 &value, sizeof(value));
}

static void
load_memory(struct sim_intel_job *job, const struct sim_command *command)
{
   uint32_t value;

   if (sim_job_read(&job->base, "MI_LOAD_REGISTER_MEM", sim_cs_get_address(&command->dwords[2]),
                    &value, sizeof(value)))
      sim_context_write(job->context, get_register(command, 1, MI_ADD_ENGINE_BASE), value);
}

static void
load_register(struct sim_intel_job *job, const struct sim_command *command)
{
   const uint32_t source = get_register(command, 1, MI_ADD_ENGINE_BASE_SOURCE);

   sim_context_write(job->context, get_register(command, 2, MI_ADD_ENGINE_BASE),
                     sim_context_read(job->context, source));
}

static void
copy_memory(struct sim_intel_job *job, const struct sim_command *command)
{
   const uint64_t source = sim_cs_get_address(&command->dwords[1 + sim_cs_get_address_dw()]);
   uint32_t value;

   if (sim_job_read(&job->base, "MI_COPY_MEM_MEM", source, &value, sizeof(value)))
      sim_job_write(&job->base, "MI_COPY_MEM_MEM", sim_cs_get_address(&command->dwords[1]), &value,
                    sizeof(value));
}

static void
report_counters(struct sim_intel_job *job, const struct sim_command *command)
{
   const uint64_t address = sim_cs_get_address(&command->dwords[1]);
   const uint32_t id = command->dwords[1 + sim_cs_get_address_dw()];
   struct sim_counters counters = sim_intel_gpu.counters;
   uint8_t report[SIM_MAX_REPORT_B];

   if (job->context->engine != SIM_ENGINE_RENDER || address % MI_REPORT_ALIGNMENT_B) {
      sim_job_fault(&job->base,
                    "MI_REPORT_PERF_COUNT needs the render engine and an aligned address");
      return;
   }

   /* From Gen12 on it reports the context's own counters, which lack B and C. */
   if (sim_intel_gpu.chip->ip >= 1200) {
      counters = job->context->counters;
      for (unsigned i = SIM_COUNTER_B; i < SIM_COUNTER_PERFCNT; i++)
         counters.values[i] = 0;
   }

   sim_job_trace(&job->base, "report 0x%x", id);
   sim_oa_encode_report(id, job->context->id, &counters, report);
   sim_job_write(&job->base, "MI_REPORT_PERF_COUNT", address, report, sim_oa_get_report_size());
}

/* `operands` are an address and the data. */
static void
post_sync(struct sim_intel_job *job, uint32_t flags, const uint32_t *operands, unsigned size_dw)
{
   const uint32_t operation = REG_FIELD_GET(INTEL_POST_SYNC, flags);
   const uint64_t address = sim_cs_get_address(operands) & ~UINT64_C(7);
   const unsigned data_dw = size_dw - sim_cs_get_address_dw();

   if (operation == INTEL_POST_SYNC_DATA) {
      sim_job_write(&job->base, "a post-sync write", address, operands + sim_cs_get_address_dw(),
                    MIN2(data_dw, 2) * sizeof(uint32_t));
   } else if (operation) {
      const uint64_t value = operation == INTEL_POST_SYNC_TIMESTAMP
                                ? sim_intel_get_timestamp(job->context->engine)
                                : sim_context_read64(job->context, INTEL_REG_PS_DEPTH_COUNT);
      sim_job_write(&job->base, "a post-sync write", address, &value, sizeof(value));
   }
}

static void
flush(struct sim_intel_job *job, const struct sim_command *command)
{
   post_sync(job, command->dwords[0], &command->dwords[1], command->size_dw - 1);
}

void
sim_cs_execute_pipe_control(struct sim_intel_job *job, const struct sim_command *command)
{
   if (sim_cs_require(job, command, 3 + sim_cs_get_address_dw()) &&
       !(command->dwords[1] & PIPE_CONTROL_WRITE_REGISTER))
      post_sync(job, command->dwords[1], &command->dwords[2], command->size_dw - 2);
}

static bool
is_semaphore_open(struct sim_intel_job *job, const struct sim_command *command)
{
   const uint32_t header = command->dwords[0], wanted = command->dwords[1];
   uint32_t value;

   if (header & MI_SEMAPHORE_ON_REGISTER)
      value = sim_context_read(job->context, command->dwords[2] & MI_REGISTER_OFFSET);
   else if (!sim_job_read(&job->base, "a semaphore", sim_cs_get_address(&command->dwords[2]),
                          &value, sizeof(value)))
      return true;

   const bool outcomes[8] = {(value > wanted),  (value >= wanted), (value < wanted),
                             (value <= wanted), (value == wanted), (value != wanted)};
   return outcomes[REG_FIELD_GET(MI_SEMAPHORE_COMPARISON, header)];
}

/* Any other has no effect here. */
static const struct mi_command {
   void (*execute)(struct sim_intel_job *job, const struct sim_command *command);
   uint8_t plain_dw, num_addresses;
} commands[REG_FIELD_MAX(MI_OPCODE) + 1] = {
   [MI_SET_PREDICATE] = {set_predicate},
   [MI_BATCH_BUFFER_END] = {end_batch},
   [MI_PREDICATE] = {predicate},
   [MI_MATH] = {sim_cs_execute_math},
   [MI_SEMAPHORE_WAIT] = {NULL, 2, 1},
   [MI_STORE_DATA_IMM] = {store_data},
   [MI_LOAD_REGISTER_IMM] = {load_immediate, 3},
   [MI_STORE_REGISTER_MEM] = {store_register, 2, 1},
   [MI_FLUSH_DW] = {flush, 2, 1},
   [MI_REPORT_PERF_COUNT] = {report_counters, 2, 1},
   [MI_LOAD_REGISTER_MEM] = {load_memory, 2, 1},
   [MI_LOAD_REGISTER_REG] = {load_register, 3},
   [MI_COPY_MEM_MEM] = {copy_memory, 1, 2},
   [MI_BATCH_BUFFER_START] = {start_batch, 1, 1},
};

bool
sim_cs_execute_mi(struct sim_intel_job *job, const struct sim_command *command)
{
   const uint32_t opcode = REG_FIELD_GET(MI_OPCODE, command->dwords[0]);
   const struct mi_command *kind = &commands[opcode];

   if (!sim_cs_require(job, command,
                       kind->plain_dw + kind->num_addresses * sim_cs_get_address_dw()))
      return true;
   if (kind->execute)
      kind->execute(job, command);
   return opcode != MI_SEMAPHORE_WAIT || is_semaphore_open(job, command);
}
