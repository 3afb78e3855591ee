/* SPDX-License-Identifier: MIT */

/* The command streamer's arithmetic: MI_MATH and MI_PREDICATE, from Mesa's src/intel/genxml. */

#include "sim/intel/cs.h"
#include "sim/intel/gpu.h"

#define ALU_OPCODE 0xfff00000u
#define ALU_FIRST  0x000ffc00u
#define ALU_SECOND 0x000003ffu

/* A bit of the opcodes that load and store. */
#define ALU_INVERT 0x400u

enum alu_opcode {
   ALU_NOOP = 0x000,
   ALU_LOAD = 0x080,
   ALU_LOAD_ZERO = 0x081,
   ALU_ADD = 0x100,
   ALU_SUB,
   ALU_AND,
   ALU_OR,
   ALU_XOR,
   ALU_SHL,
   ALU_SHR,
   ALU_SAR,
   ALU_STORE = 0x180,
};

/* Those below NUM_GPRS are the general registers. */
enum alu_operand {
   NUM_GPRS = 16,
   ALU_A = 0x20,
   ALU_B,
   ALU_RESULT = 0x31,
   ALU_ZERO_FLAG,
   ALU_CARRY_FLAG,
   NUM_OPERANDS,
};

#define PREDICATE_COMPARE 0x03u
#define PREDICATE_COMBINE 0x18u
#define PREDICATE_LOADS   0x80u
#define PREDICATE_INVERTS 0x40u

static uint64_t
calculate(enum alu_opcode opcode, uint64_t a, uint64_t b)
{
   switch (opcode) {
   case ALU_ADD:
      return a + b;
   case ALU_SUB:
      return a - b;
   case ALU_AND:
      return a & b;
   case ALU_OR:
      return a | b;
   case ALU_XOR:
      return a ^ b;
   case ALU_SHL:
      return a << b % 64;
   case ALU_SHR:
      return a >> b % 64;
   default:
      return (int64_t)a >> b % 64;
   }
}

/* Returns false for an instruction that is not known. */
static bool
execute(uint64_t operands[NUM_OPERANDS], uint32_t instruction)
{
   const uint32_t opcode = REG_FIELD_GET(ALU_OPCODE, instruction) & ~ALU_INVERT;
   const uint64_t flip = REG_FIELD_GET(ALU_OPCODE, instruction) & ALU_INVERT ? UINT64_MAX : 0;
   const uint32_t to = REG_FIELD_GET(ALU_FIRST, instruction), from = instruction & ALU_SECOND;
   const uint64_t a = operands[ALU_A], b = operands[ALU_B];

   if (to >= NUM_OPERANDS || from >= NUM_OPERANDS)
      return false;

   if (opcode == ALU_LOAD || opcode == ALU_STORE) {
      operands[to] = operands[from] ^ flip;
   } else if (opcode == ALU_LOAD_ZERO) {
      operands[to] = flip;
   } else if (opcode >= ALU_ADD && opcode <= ALU_SAR) {
      const bool carries = (opcode == ALU_ADD && a + b < a) || (opcode == ALU_SUB && a < b);

      operands[ALU_RESULT] = calculate(opcode, a, b);
      operands[ALU_ZERO_FLAG] = operands[ALU_RESULT] ? 0 : UINT64_MAX;
      operands[ALU_CARRY_FLAG] = carries ? UINT64_MAX : 0;
   } else {
      return opcode == ALU_NOOP;
   }
   return true;
}

void
sim_cs_execute_math(struct sim_intel_job *job, const struct sim_command *command)
{
   uint64_t operands[NUM_OPERANDS] = {0};

   for (unsigned i = 0; i < NUM_GPRS; i++)
      operands[i] = sim_context_read64(job->context, INTEL_REG_GPR(i));

   for (unsigned i = 1; i < command->size_dw; i++) {
      if (!execute(operands, command->dwords[i]))
         sim_job_fault(&job->base, "MI_MATH has the unknown instruction 0x%08x",
                       command->dwords[i]);
   }

   for (unsigned i = 0; i < NUM_GPRS; i++)
      sim_context_write64(job->context, INTEL_REG_GPR(i), operands[i]);
}

void
sim_cs_execute_predicate(struct sim_context *context, uint32_t header)
{
   const bool equal = sim_context_read64(context, INTEL_REG_PREDICATE_SRC0) ==
                      sim_context_read64(context, INTEL_REG_PREDICATE_SRC1);
   const bool comparisons[] = {true, false, equal, equal};
   const bool old = sim_context_read(context, INTEL_REG_PREDICATE_RESULT) & 1;
   const bool outcome = comparisons[header & PREDICATE_COMPARE] != !!(header & PREDICATE_INVERTS);
   const bool combinations[] = {outcome, old && outcome, old || outcome, old != outcome};

   if (header & PREDICATE_LOADS)
      sim_context_write(context, INTEL_REG_PREDICATE_RESULT,
                        combinations[REG_FIELD_GET(PREDICATE_COMBINE, header)]);
}
