/* SPDX-License-Identifier: MIT */

#include "sim/amd/transfer.h"

#include <stdio.h>

#include "sim/amd/registers.h"
#include "sim/amd/rules.h"
#include "sim/amd/sqtt.h"

struct aperture {
   uint32_t start, end;
};

static struct aperture
get_aperture(uint32_t header)
{
   switch (PKT3_IT_OPCODE_G(header)) {
   case PKT3_SET_CONFIG_REG:
      return (struct aperture){SI_CONFIG_REG_OFFSET, SI_CONFIG_REG_END};
   case PKT3_SET_CONTEXT_REG:
   case PKT3_SET_CONTEXT_REG_PAIRS:
   case PKT3_SET_CONTEXT_REG_PAIRS_PACKED:
      return (struct aperture){SI_CONTEXT_REG_OFFSET, SI_CONTEXT_REG_END};
   case PKT3_SET_UCONFIG_REG:
   case PKT3_SET_UCONFIG_REG_INDEX:
   case PKT3_SET_UCONFIG_REG_PAIRS:
      return (struct aperture){CIK_UCONFIG_REG_OFFSET, CIK_UCONFIG_REG_END};
   default:
      return (struct aperture){SI_SH_REG_OFFSET, SI_SH_REG_END};
   }
}

static void
set_register(struct sim_amd_job *job, uint32_t header, uint32_t index, uint32_t value)
{
   const struct aperture aperture = get_aperture(header);
   uint32_t offset = aperture.start + 4 * index;
   const char *how = PKT3_PREDICATE_G(header) ? "SET+header_bit0" : "SET";

   if (offset >= aperture.end)
      sim_job_fault(&job->base, "malformed packet: register 0x%05x is outside its aperture",
                    offset);
   if (job->base.faulted)
      return;

   if (PKT3_RESET_FILTER_CAM_G(header))
      how = "SET+RESET_FILTER_CAM";
   else
      sim_rules_filtered_write(job, offset, value);
   sim_register_write(job, offset, value, how);
}

void
sim_transfer_set_registers(struct sim_amd_job *job, const struct sim_packet *packet)
{
   for (uint32_t i = 1; i < packet->size_dw; i++)
      set_register(job, packet->header, SET_REG_OFFSET_G(packet->body[0]) + i - 1, packet->body[i]);
}

void
sim_transfer_set_register_pairs(struct sim_amd_job *job, const struct sim_packet *packet)
{
   for (uint32_t i = 0; i + 1 < packet->size_dw; i += 2)
      set_register(job, packet->header, SET_REG_OFFSET_G(packet->body[i]), packet->body[i + 1]);
}

/* A count, then two offsets in one dword and their two values, and so on. */
void
sim_transfer_set_packed_pairs(struct sim_amd_job *job, const struct sim_packet *packet)
{
   for (uint32_t i = 1; i + 2 < packet->size_dw; i += 3) {
      set_register(job, packet->header, SET_REG_OFFSET_G(packet->body[i]), packet->body[i + 1]);
      set_register(job, packet->header, packet->body[i] >> 16, packet->body[i + 2]);
   }
}

static void
write_memory(struct sim_amd_job *job, uint64_t address, const void *data, size_t size_B)
{
   if (address % 4)
      sim_job_fault(&job->base, "malformed packet: the destination starts inside a dword");
   else
      sim_job_write(&job->base, "the destination", address, data, size_B);
}

void
sim_transfer_write_data(struct sim_amd_job *job, const struct sim_packet *packet)
{
   unsigned destination = WRITE_DATA_DST_SEL_G(packet->body[0]);
   uint64_t address = sim_packet_get_64(packet, 1);
   uint32_t step = packet->body[0] & WRITE_DATA_WR_ONE_ADDR ? 0 : 1;

   for (uint32_t i = 0; i < packet->size_dw - 3 && !job->base.faulted; i++) {
      if (destination == WRITE_DATA_DST_REG)
         sim_register_write(job, 4 * (packet->body[1] + i * step), packet->body[3 + i],
                            "WRITE_DATA");
      else if (destination != WRITE_DATA_DST_GDS)
         write_memory(job, address + 4 * i * step, &packet->body[3 + i], 4);
   }
}

static uint64_t
read_copy_source(struct sim_amd_job *job, const struct sim_packet *packet, unsigned size_dw)
{
   static const char *const forms[2][2] = {
      {"COPY_DATA(reg,32-bit)", "COPY_DATA(reg,64-bit)"},
      {"COPY_DATA(perf,32-bit)", "COPY_DATA(perf,64-bit)"},
   };
   unsigned source = COPY_DATA_SRC_SEL_G(packet->body[0]);
   uint32_t offset = 4 * packet->body[1];
   uint64_t value = 0;

   switch (source) {
   case COPY_DATA_REG:
   case COPY_DATA_PERF:
      value = sim_register_read(job, offset) | (uint64_t)sim_register_read(job, offset + 4) << 32;
      sim_register_trace(job, "read", offset, value, forms[source == COPY_DATA_PERF][size_dw - 1]);
      return value;
   case COPY_DATA_SRC_MEM:
   case COPY_DATA_TC_L2:
      sim_job_read(&job->base, "the source", sim_packet_get_64(packet, 1), &value, 4 * size_dw);
      return value;
   case COPY_DATA_IMM:
      return sim_packet_get_64(packet, 1);
   case COPY_DATA_TIMESTAMP:
      return sim_gpu_get_timestamp();
   default:
      return 0;
   }
}

void
sim_transfer_copy_data(struct sim_amd_job *job, const struct sim_packet *packet)
{
   unsigned destination = COPY_DATA_DST_SEL_G(packet->body[0]);
   unsigned size_dw = packet->body[0] & COPY_DATA_COUNT_SEL ? 2 : 1;
   uint64_t value = read_copy_source(job, packet, size_dw);

   if (job->base.faulted || destination == COPY_DATA_GDS)
      return;

   if (destination != COPY_DATA_REG && destination != COPY_DATA_PERF) {
      write_memory(job, sim_packet_get_64(packet, 3), &value, 4 * size_dw);
      return;
   }

   for (unsigned i = 0; i < size_dw; i++)
      sim_register_write(job, 4 * (packet->body[3] + i), value >> 32 * i,
                         destination == COPY_DATA_PERF ? "COPY_DATA(perf)" : "COPY_DATA(reg)");
}

static bool
is_dma_memory(unsigned select, bool is_register)
{
   return select == DMA_DATA_SEL_ADDR_TC_L2 || (select == DMA_DATA_SEL_ADDR && !is_register);
}

/* Prefetches, which go nowhere, may run past their buffer. GDS reads 0. */
void
sim_transfer_dma_data(struct sim_amd_job *job, const struct sim_packet *packet)
{
   unsigned source = DMA_DATA_SRC_SEL_G(packet->body[0]);
   uint32_t command = packet->body[5], size_B = DMA_DATA_BYTE_COUNT_G(command);
   uint32_t words[1024];

   if (!is_dma_memory(DMA_DATA_DST_SEL_G(packet->body[0]), command & DMA_DATA_DST_IS_REG))
      return;

   for (size_t i = 0; i < ARRAY_SIZE(words); i++)
      words[i] = source == DMA_DATA_SRC_DATA ? packet->body[1] : 0;

   for (uint32_t done_B = 0; done_B < size_B && !job->base.faulted; done_B += sizeof(words)) {
      size_t part_B = MIN2(size_B - done_B, sizeof(words));

      if (!is_dma_memory(source, command & DMA_DATA_SRC_IS_REG) ||
          sim_job_read(&job->base, "the source", sim_packet_get_64(packet, 1) + done_B, words,
                       part_B))
         sim_job_write(&job->base, "the destination", sim_packet_get_64(packet, 3) + done_B, words,
                       part_B);
   }
}

static uint64_t
apply_atomic(struct sim_amd_job *job, unsigned operation, uint64_t old, uint64_t operand,
             bool matches)
{
   switch (operation & ~(TC_OP_ATOMIC_64BIT | TC_OP_ATOMIC_NO_RETURN)) {
   case TC_OP_ATOMIC_SWAP:
      return operand;
   case TC_OP_ATOMIC_CMPSWAP:
      return matches ? operand : old;
   case TC_OP_ATOMIC_ADD:
      return old + operand;
   case TC_OP_ATOMIC_SUB:
      return old - operand;
   case TC_OP_ATOMIC_AND:
      return old & operand;
   case TC_OP_ATOMIC_OR:
      return old | operand;
   case TC_OP_ATOMIC_XOR:
      return old ^ operand;
   default:
      sim_job_fault(&job->base, "atomic operation 0x%x is not modelled", operation);
      return old;
   }
}

void
sim_transfer_atomic(struct sim_amd_job *job, const struct sim_packet *packet)
{
   unsigned operation = ATOMIC_OP_G(packet->body[0]);
   size_t size_B = operation & TC_OP_ATOMIC_64BIT ? 8 : 4;
   uint64_t address = sim_packet_get_64(packet, 1), value = 0;

   if (!sim_job_read(&job->base, "the destination", address, &value, size_B))
      return;

   bool matches = value == (size_B == 8 ? sim_packet_get_64(packet, 5) : packet->body[5]);
   job->must_retry = !matches && ATOMIC_COMMAND_G(packet->body[0]) == ATOMIC_COMMAND_LOOP;
   value = apply_atomic(job, operation, value, sim_packet_get_64(packet, 3), matches);
   if (!job->must_retry)
      write_memory(job, address, &value, size_B);
}

static bool
compare(unsigned function, uint64_t value, uint64_t reference)
{
   const bool outcomes[8] = {
      [WAIT_REG_MEM_ALWAYS] = true,
      [WAIT_REG_MEM_LESS] = (value < reference),
      [WAIT_REG_MEM_LESS_OR_EQUAL] = value <= reference,
      [WAIT_REG_MEM_EQUAL] = value == reference,
      [WAIT_REG_MEM_NOT_EQUAL] = value != reference,
      [WAIT_REG_MEM_GREATER_OR_EQUAL] = value >= reference,
      [WAIT_REG_MEM_GREATER] = (value > reference),
   };

   return outcomes[function];
}

/* Memory may yet be written by another ring or the CPU. A register will not change by itself. */
void
sim_transfer_wait(struct sim_amd_job *job, const struct sim_packet *packet)
{
   static const char *const symbols[8] = {"always", "<", "<=", "==", "!=", ">=", ">", "never"};
   bool is_64_bit = PKT3_IT_OPCODE_G(packet->header) == PKT3_WAIT_REG_MEM64;
   bool is_memory = WAIT_REG_MEM_MEM_SPACE_G(packet->body[0]) != WAIT_REG_MEM_SPACE_REG;
   unsigned function = WAIT_REG_MEM_FUNCTION_G(packet->body[0]);
   uint32_t offset = is_memory ? SIM_NO_REGISTER : 4 * packet->body[1];
   uint64_t reference = is_64_bit ? sim_packet_get_64(packet, 3) : packet->body[3];
   uint64_t mask = is_64_bit ? sim_packet_get_64(packet, 5) : packet->body[4];
   uint64_t value = is_memory ? 0 : sim_register_read(job, offset);
   char how[32];

   if (!job->waiting_since_ns) {
      snprintf(how, sizeof(how), "%s,mask=0x%08x", symbols[function], (uint32_t)mask);
      sim_register_trace(job, "wait", offset, reference, how);
      sim_sqtt_wait(job, offset, mask);
   }

   if (is_memory && !sim_job_read(&job->base, "the awaited value", sim_packet_get_64(packet, 1),
                                  &value, is_64_bit ? 8 : 4))
      return;

   if (compare(function, value & mask, reference))
      sim_rules_wait(job, offset);
   else if (is_memory)
      job->must_retry = true;
   else
      sim_job_fault(&job->base, "a wait cannot end: register 0x%05x stays 0x%08x", offset,
                    (uint32_t)value);
}
