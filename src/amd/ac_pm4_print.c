/* SPDX-License-Identifier: MIT */

/* A disassembler for the packets that we emit. */

#include <inttypes.h>

#include "amd/ac_perfcounter.h"
#include "amd/ac_pm4.h"
#include "amd/query/ac_query_blocks.h"
#include "amd/sqtt/ac_sqtt_generation.h"
#include "registers/amd_perfmon.h"
#include "registers/amd_pm4.h"
#include "registers/amd_sqtt.h"

#define NAME_B 48

struct name {
   uint32_t value;
   const char *name;
};

/* clang-format off */
#define NAMED(prefix, name) {prefix##name, #name}

static const struct name opcodes[] = {
   NAMED(PKT3_, ACQUIRE_MEM),
   NAMED(PKT3_, COPY_DATA),
   NAMED(PKT3_, EVENT_WRITE),
   NAMED(PKT3_, PERF_COUNTER_WINDOW),
   NAMED(PKT3_, PFP_SYNC_ME),
   NAMED(PKT3_, RELEASE_MEM),
   NAMED(PKT3_, SET_SH_REG),
   NAMED(PKT3_, SET_UCONFIG_REG),
   NAMED(PKT3_, WAIT_REG_MEM),
   NAMED(PKT3_, WRITE_DATA),
   {0},
};

static const struct name events[] = {
   NAMED(V_028A90_, BOTTOM_OF_PIPE_TS),
   NAMED(V_028A90_, CS_PARTIAL_FLUSH),
   NAMED(V_028A90_, PERFCOUNTER_SAMPLE),
   NAMED(V_028A90_, PERFCOUNTER_START),
   NAMED(V_028A90_, PERFCOUNTER_STOP),
   NAMED(V_028A90_, PS_PARTIAL_FLUSH),
   NAMED(V_028A90_, THREAD_TRACE_FINISH),
   NAMED(V_028A90_, THREAD_TRACE_START),
   NAMED(V_028A90_, THREAD_TRACE_STOP),
   {0},
};

static const struct name common_regs[] = {
   NAMED(R_, COMPUTE_PERFCOUNT_ENABLE),
   NAMED(R_, COMPUTE_THREAD_TRACE_ENABLE),
   NAMED(R_, CP_PERFMON_CNTL),
   NAMED(R_, GRBM_GFX_INDEX),
   NAMED(R_, RLC_SPM_ACCUM_MODE),
   NAMED(R_, RLC_SPM_PERFMON_CNTL),
   NAMED(R_, RLC_SPM_PERFMON_RING_BASE_HI),
   NAMED(R_, RLC_SPM_PERFMON_RING_BASE_LO),
   NAMED(R_, RLC_SPM_PERFMON_RING_SIZE),
   NAMED(R_, SPI_CONFIG_CNTL),
   NAMED(R_, SQ_PERFCOUNTER_CTRL),
   {0},
};

static const struct name earlier_regs[] = {
   NAMED(R_GFX9_, RLC_PERFMON_CLK_CNTL),
   NAMED(R_GFX10_, RLC_PERFMON_CLK_CNTL),
   NAMED(R_GFX10_, RLC_SPM_GLOBAL_MUXSEL_ADDR),
   NAMED(R_GFX10_, RLC_SPM_GLOBAL_MUXSEL_DATA),
   NAMED(R_GFX10_, RLC_SPM_PERFMON_GLB_SEGMENT_SIZE),
   NAMED(R_GFX10_, RLC_SPM_PERFMON_SE3TO0_SEGMENT_SIZE),
   NAMED(R_GFX10_, RLC_SPM_PERFMON_SEGMENT_SIZE),
   NAMED(R_GFX10_, RLC_SPM_SE_MUXSEL_ADDR),
   NAMED(R_GFX10_, RLC_SPM_SE_MUXSEL_DATA),
   {0},
};

static const struct name later_regs[] = {
   NAMED(R_GFX11_, RLC_SPM_GLOBAL_MUXSEL_ADDR),
   NAMED(R_GFX11_, RLC_SPM_GLOBAL_MUXSEL_DATA),
   NAMED(R_GFX11_, RLC_SPM_PERFMON_SEGMENT_SIZE),
   NAMED(R_GFX11_, RLC_SPM_RING_WRPTR),
   NAMED(R_GFX11_, RLC_SPM_SE_MUXSEL_ADDR),
   NAMED(R_GFX11_, RLC_SPM_SE_MUXSEL_DATA),
   NAMED(R_GFX11_, RLC_SPM_STATUS),
   NAMED(R_GFX11_, SQG_PERFCOUNTER_CTRL),
   NAMED(R_GFX12_, GRBMH_SYNC),
   NAMED(R_GFX12_, SPI_SQG_EVENT_CTL),
   {0},
};
/* clang-format on */

static const char *
find_name(const struct name *names, uint32_t value)
{
   while (names->name && names->value != value)
      names++;
   return names->name;
}

static bool
name_block_reg(const struct ac_block *block, uint32_t reg, char name[NAME_B])
{
   if (block->enable.reg == reg)
      return snprintf(name, NAME_B, "%s", block->enable.name);

   for (uint32_t i = 0; i < block->num_modules * (1u + block->banked); i++) {
      const struct ac_module *module = &block->modules[i];

      if (reg == module->select_reg || reg == module->select1_reg)
         return snprintf(name, NAME_B, "%s_SELECT%s", module->name,
                         reg == module->select_reg ? "" : "1");
      if (block->style == AC_STYLE_SQ_WGP && reg == R_SQ_PERFCOUNTER_LO(i))
         return snprintf(name, NAME_B, "%s_LO", module->name);
   }
   return false;
}

static const char *
get_reg_name(const struct ac_chip *chip, uint32_t reg, char name[NAME_B])
{
   const char *known = find_name(common_regs, reg);
   if (!known)
      known = find_name(chip->gfx_level < AC_GFX11 ? earlier_regs : later_regs, reg);
   if (!known)
      known = ac_sqtt_get_reg_name(chip, reg);
   if (known)
      return known;

   for (uint32_t i = 0; i < ac_num_blocks; i++) {
      if ((ac_blocks[i].generations & BITFIELD_BIT(chip->gfx_level)) &&
          name_block_reg(&ac_blocks[i], reg, name))
         return name;
   }
   return ac_query_name_reg(chip, reg, name, NAME_B) ? name : "?";
}

static void
print_grbm_part(FILE *file, const char *label, uint32_t value, uint32_t field, uint32_t broadcast)
{
   if (value & broadcast)
      fprintf(file, "%s=*", label);
   else
      fprintf(file, "%s=%u", label, REG_FIELD_GET(field, value));
}

static void
print_reg(const struct ac_chip *chip, uint32_t reg, const char *relation, uint32_t value,
          FILE *file)
{
   char name[NAME_B];

   fprintf(file, "%-36s 0x%05x %s 0x%08x", get_reg_name(chip, reg, name), reg, relation, value);
   if (reg == R_GRBM_GFX_INDEX) {
      print_grbm_part(file, "  se", value, GRBM_SE_INDEX, GRBM_SE_BROADCAST);
      print_grbm_part(file, ",sa", value, GRBM_SA_INDEX, GRBM_SA_BROADCAST);
      print_grbm_part(file, ",inst", value, GRBM_INSTANCE_INDEX, GRBM_INSTANCE_BROADCAST);
   }
}

#define OPERANDS_COLUMN 29

static void
print_writes(const struct ac_chip *chip, uint32_t reg, uint32_t step_B, const uint32_t *values,
             uint32_t count, FILE *file)
{
   for (uint32_t i = 0; i < count; i++) {
      if (i)
         fprintf(file, "\n%*s", OPERANDS_COLUMN, "");
      print_reg(chip, reg + i * step_B, "=", values[i], file);
   }
}

static void
print_address(const char *label, const uint32_t *dwords, FILE *file)
{
   fprintf(file, "%s 0x%" PRIx64, label, (uint64_t)dwords[1] << 32 | dwords[0]);
}

static void
print_copy(const struct ac_chip *chip, const uint32_t *body, FILE *file)
{
   char name[NAME_B];

   switch (COPY_DATA_SRC_SEL_G(body[0])) {
   case COPY_DATA_TIMESTAMP:
      print_address("timestamp to memory", &body[3], file);
      break;
   case COPY_DATA_PERF:
      fprintf(file, "%-36s 0x%05x", get_reg_name(chip, 4 * body[1], name), 4 * body[1]);
      print_address(body[0] & COPY_DATA_COUNT_SEL ? " and the next to memory" : " to memory",
                    &body[3], file);
      break;
   default:
      print_reg(chip, 4 * body[3], "=", body[1], file);
   }
}

static void
print_operands(const struct ac_chip *chip, uint32_t opcode, const uint32_t *body, uint32_t size_dw,
               FILE *file)
{
   switch (opcode) {
   case PKT3_SET_UCONFIG_REG:
      print_writes(chip, CIK_UCONFIG_REG_OFFSET + 4 * body[0], 4, &body[1], size_dw - 1, file);
      break;
   case PKT3_SET_SH_REG:
      print_writes(chip, SI_SH_REG_OFFSET + 4 * body[0], 4, &body[1], size_dw - 1, file);
      break;
   case PKT3_WRITE_DATA:
      if (WRITE_DATA_DST_SEL_G(body[0]) == WRITE_DATA_DST_REG) {
         print_writes(chip, 4 * body[1], 0, &body[3], size_dw - 3, file);
      } else {
         print_address("memory", &body[1], file);
         for (uint32_t i = 3; i < size_dw; i++)
            fprintf(file, "%s0x%08x", i == 3 ? " = " : " ", body[i]);
      }
      break;
   case PKT3_COPY_DATA:
      print_copy(chip, body, file);
      break;
   case PKT3_WAIT_REG_MEM:
      if (WAIT_REG_MEM_MEM_SPACE_G(body[0]) == WAIT_REG_MEM_SPACE_REG) {
         const bool is_equal = WAIT_REG_MEM_FUNCTION_G(body[0]) == WAIT_REG_MEM_EQUAL;
         print_reg(chip, 4 * body[1], is_equal ? "is" : "is not", body[3], file);
      } else {
         print_address("memory", &body[1], file);
         fprintf(file, " is 0x%08x", body[3]);
      }
      fprintf(file, "  mask 0x%08x", body[4]);
      break;
   case PKT3_EVENT_WRITE:
      fputs(find_name(events, EVENT_TYPE_G(body[0])), file);
      break;
   case PKT3_RELEASE_MEM:
      fputs(find_name(events, EVENT_TYPE_G(body[0])), file);
      print_address(", then memory", &body[2], file);
      fprintf(file, " = 0x%08x", body[4]);
      break;
   case PKT3_PERF_COUNTER_WINDOW:
      fputs(body[0] == PERF_COUNTER_WINDOW_STOP ? "close" : "open", file);
      break;
   default:
      for (uint32_t i = 0; i < size_dw; i++)
         fprintf(file, "%s0x%08x", i ? " " : "", body[i]);
   }
}

void
ac_pm4_print(const struct gpuprof_chip *chip, const uint32_t *commands, uint32_t size_dw,
             FILE *file)
{
   for (uint32_t at = 0; at < size_dw;) {
      const uint32_t opcode = PKT3_IT_OPCODE_G(commands[at]);
      const uint32_t body_dw = PKT_COUNT_G(commands[at]) + 1;

      fprintf(file, "%6u  %-20s ", at, find_name(opcodes, opcode));
      print_operands(ac_chip(chip), opcode, &commands[at + 1], body_dw, file);
      fputc('\n', file);
      at += 1 + body_dw;
   }
}
