/* SPDX-License-Identifier: MIT */

/* Sources: Mesa's src/intel/genxml/gen*.xml for the commands, src/intel/vulkan/genX_query.c for the
 * stall and src/intel/common/mi_builder.h for the completion check.
 */

#include "intel/query/intel_batch.h"

#include "registers/intel_mi.h"
#include "registers/intel_query_regs.h"

static void
emit(struct intel_batch *batch, uint32_t dword)
{
   if (batch->commands)
      batch->commands[batch->size_dw] = dword;
   batch->size_dw++;
}

static uint32_t
get_address_size_dw(const struct intel_batch *batch)
{
   return batch->verx10 >= 80 ? 2 : 1;
}

static void
emit_address(struct intel_batch *batch, size_t offset_B)
{
   const uint64_t address = batch->gpu_address + offset_B;

   emit(batch, (uint32_t)address);
   if (get_address_size_dw(batch) == 2)
      emit(batch, (address >> 32) & MI_ADDRESS_HIGH);
}

void
intel_batch_stall(struct intel_batch *batch, enum gpuprof_queue queue)
{
   /* A compute engine has no pixel scoreboard. Before DG2, compute runs on the render engine. */
   const bool compute_engine = queue == GPUPROF_QUEUE_COMPUTE && batch->verx10 >= 125;
   const uint32_t size_dw = 4 + get_address_size_dw(batch);

   emit(batch, GFX_HEADER(PIPE_CONTROL, size_dw));
   emit(batch, PIPE_CONTROL_CS_STALL | (compute_engine ? 0 : PIPE_CONTROL_STALL_AT_SCOREBOARD));
   for (uint32_t i = 2; i < size_dw; i++)
      emit(batch, 0);
}

void
intel_batch_store_dword(struct intel_batch *batch, size_t offset_B, uint32_t value)
{
   emit(batch, MI_HEADER(MI_STORE_DATA_IMM, 4) | (batch->verx10 >= 120 ? MI_STORE_DATA_WAIT : 0));
   if (get_address_size_dw(batch) == 1)
      emit(batch, 0);
   emit_address(batch, offset_B);
   emit(batch, value);
}

void
intel_batch_store_register(struct intel_batch *batch, size_t offset_B, uint32_t reg)
{
   emit(batch, MI_HEADER(MI_STORE_REGISTER_MEM, 2 + get_address_size_dw(batch)));
   emit(batch, reg);
   emit_address(batch, offset_B);
}

void
intel_batch_store_register64(struct intel_batch *batch, size_t offset_B, uint32_t reg)
{
   intel_batch_store_register(batch, offset_B, reg);
   intel_batch_store_register(batch, offset_B + 4, reg + 4);
}

void
intel_batch_store_report(struct intel_batch *batch, size_t offset_B, uint32_t id)
{
   emit(batch, MI_HEADER(MI_REPORT_PERF_COUNT, 2 + get_address_size_dw(batch)));
   emit_address(batch, offset_B);
   emit(batch, id);
}
