/* SPDX-License-Identifier: MIT */

/* Sources, in PAL's src/core/hw/gfxip/: AddThreadTrace, WriteStartThreadTraces and
 * WriteStopThreadTraces in gfx9/gfx9PerfExperiment.cpp (for gfx9 itself, as of May 2023) and
 * gfx12/gfx12PerfExperiment.cpp, with every token and every register write asked for;
 * gfx9/gfx9SettingsLoader.cpp for workarounds. What a trace without instructions leaves out is
 * from Mesa's src/amd/common/ac_sqtt.c and, on gfx9, aqlprofile's gfxip/gfx9/gfx9_primitives.h.
 */

#include "amd/sqtt/ac_sqtt_generation.h"

#include "registers/amd_sqtt.h"

/* clang-format off */

#define REG(generation, name) {R_##generation##_SQ_THREAD_TRACE_##name, "SQ_THREAD_TRACE_" #name}

#define RDNA_BUFFER(generation)                                                                  \
   {REG(generation, BUF0_SIZE),                                                                  \
    .fields = {[AC_SQTT_SIZE] = GFX10_SQTT_SIZE, [AC_SQTT_BASE_HI] = GFX10_SQTT_BASE_HI}},       \
   {REG(generation, BUF0_BASE), .fields[AC_SQTT_BASE_LO] = UINT32_MAX}

#define RDNA_CONTROLS(generation, tokens, control)                                               \
   {REG(generation, MASK), generation##_SQTT_ALL_STAGES,                                         \
    {[AC_SQTT_SA] = GFX10_SQTT_SA_SEL, [AC_SQTT_UNIT] = GFX10_SQTT_WGP_SEL,                      \
     [AC_SQTT_SIMD] = GFX10_SQTT_SIMD_SEL}},                                                     \
   {REG(generation, TOKEN_MASK), GFX10_SQTT_REG_WRITES | (tokens),                               \
    .instruction_bits = GFX10_SQTT_EXCLUDE_VMEMEXEC | GFX10_SQTT_EXCLUDE_ALUEXEC |               \
                        GFX10_SQTT_EXCLUDE_VALUINST | GFX10_SQTT_EXCLUDE_IMMEDIATE |             \
                        GFX10_SQTT_EXCLUDE_INST},                                                \
   {REG(generation, CTRL), GFX10_SQTT_HIWATER(5) | GFX10_SQTT_DRAW_EVENT_EN | (control),         \
    .fields[AC_SQTT_ON] = GFX10_SQTT_MODE}

#define RDNA_COMMON(generation)                                                                  \
   .results = {REG(generation, WPTR), REG(generation, STATUS), REG(generation, DROPPED_CNTR)},   \
   .unit_name = "WGP",                                                                           \
   .write_pointer_mask = GFX10_SQTT_OFFSET,                                                      \
   .finish_done = GFX10_SQTT_FINISH_DONE,                                                        \
   .busy = GFX10_SQTT_BUSY,                                                                      \
   .write_error = GFX10_SQTT_WRITE_ERROR

/* The shaders stall while the trace's FIFO is full, so that no token is lost. */
#define GFX10_STALLS (GFX10_SQTT_REG_STALL_EN | GFX10_SQTT_SPI_STALL_EN | GFX10_SQTT_SQ_STALL_EN)
#define GFX11_STALLS \
   (GFX11_SQTT_REG_STALL_AT_HWM | GFX11_SQTT_SPI_STALL_EN | GFX11_SQTT_SQ_STALL_EN)
#define GFX10_TIMERS (GFX10_SQTT_UTIL_TIMER | GFX10_SQTT_RT_FREQ_4096_CLK)
#define LOW_WATER    GFX103_SQTT_LOWATER(4)

/* On Linux PAL traces an array's last WGP, harvested or not. Mesa takes the last active one. */
#define GFX11_COMMON                                                                             \
   .writes = {                                                                                   \
      RDNA_BUFFER(GFX11),                                                                        \
      RDNA_CONTROLS(GFX11, GFX103_SQTT_BOP_EVENTS, GFX11_STALLS | GFX10_TIMERS | LOW_WATER),     \
   },                                                                                            \
   RDNA_COMMON(GFX11),                                                                           \
   .unit_rule = AC_SQTT_LAST_UNIT,                                                               \
   .idle_after_start = true

static const struct ac_sqtt_generation generations[] = {
   /* It has FINISH_DONE too, but waiting for that hangs. */
   [AC_GFX9] = {
      .writes = {
         {REG(GFX9, BASE2), .fields[AC_SQTT_BASE_HI] = GFX9_SQTT_ADDR_HI},
         {REG(GFX9, BASE), .fields[AC_SQTT_BASE_LO] = UINT32_MAX},
         {REG(GFX9, SIZE), .fields[AC_SQTT_SIZE] = GFX9_SQTT_SIZE},
         {REG(GFX9, CTRL), GFX9_SQTT_RESET_BUFFER},
         {REG(GFX9, MASK),
          GFX9_SQTT_SIMD_EN | GFX9_SQTT_REG_STALL_EN | GFX9_SQTT_SPI_STALL_EN |
             GFX9_SQTT_SQ_STALL_EN,
          {[AC_SQTT_SA] = GFX9_SQTT_SH_SEL, [AC_SQTT_UNIT] = GFX9_SQTT_CU_SEL}},
         {REG(GFX9, TOKEN_MASK),
          GFX9_SQTT_REG_MASK | (GFX9_SQTT_TOKEN_MASK & ~GFX9_SQTT_TOKEN_PERF),
          .instruction_bits = GFX9_SQTT_TOKEN_INST | GFX9_SQTT_TOKEN_INST_PC |
                              GFX9_SQTT_TOKEN_ISSUE},
         {REG(GFX9, PERF_MASK), UINT32_MAX},
         {REG(GFX9, TOKEN_MASK2), UINT32_MAX},
         {REG(GFX9, HIWATER), 4},
         {REG(GFX9, STATUS), 0},
         {REG(GFX9, MODE), GFX9_SQTT_ALL_STAGES | GFX9_SQTT_AUTOFLUSH_EN | GFX9_SQTT_TC_PERF_EN,
          .fields[AC_SQTT_ON] = GFX9_SQTT_MODE},
      },
      .results = {REG(GFX9, WPTR), REG(GFX9, STATUS), REG(GFX9, CNTR)},
      .unit_name = "CU",
      /* Any will do. This is CU 1 of a whole array, which RADV traces. */
      .unit_rule = AC_SQTT_SECOND_UNIT,
      .traces_all_simds = true,
      .write_pointer_mask = GFX9_SQTT_WPTR,
      .busy = GFX9_SQTT_BUSY,
      .full = GFX9_SQTT_FULL,
      .write_error = GFX9_SQTT_UTC_ERROR,
      .counts_lines = true,
      .idle_after_start = true,
   },
   [AC_GFX10_1] = {
      .writes = {
         RDNA_BUFFER(GFX10),
         RDNA_CONTROLS(GFX10, GFX101_SQTT_EXCLUDE_PERF, GFX10_STALLS | GFX10_TIMERS),
      },
      RDNA_COMMON(GFX10),
      .idle_after_start = true,
   },
   /* The sense of AUTO_FLUSH_MODE is inverted in this generation alone. */
   [AC_GFX10_3] = {
      .writes = {
         RDNA_BUFFER(GFX10),
         RDNA_CONTROLS(GFX10, GFX103_SQTT_BOP_EVENTS,
                       GFX10_STALLS | GFX10_TIMERS | LOW_WATER | GFX103_SQTT_AUTO_FLUSH_MODE),
      },
      RDNA_COMMON(GFX10),
      .idle_after_start = true,
   },
   [AC_GFX11] = {GFX11_COMMON, .absolute_write_pointer = true},
   [AC_GFX11_5] = {GFX11_COMMON},
   /* Tracing the end of a barrier's wait can make a shader lose an instruction. */
   [AC_GFX12] = {
      .writes = {
         {REG(GFX12, BUF0_SIZE), .fields[AC_SQTT_SIZE] = GFX12_SQTT_SIZE},
         {REG(GFX12, BUF0_BASE_LO), .fields[AC_SQTT_BASE_LO] = UINT32_MAX},
         {REG(GFX12, BUF0_BASE_HI), .fields[AC_SQTT_BASE_HI] = GFX12_SQTT_BASE_HI},
         {REG(GFX11, WPTR), 0},
         RDNA_CONTROLS(GFX11,
                       GFX12_SQTT_BOP_EVENTS | GFX12_SQTT_EXCLUDE_BARRIER_WAIT |
                          GFX12_SQTT_EXCLUDE_CP_ME_MC_RADDR,
                       GFX11_STALLS | GFX12_SQTT_UTIL_TIMER | LOW_WATER),
      },
      RDNA_COMMON(GFX11),
   },
};

/* clang-format on */

const struct ac_sqtt_generation *
ac_sqtt_get_generation(const struct ac_chip *chip)
{
   return &generations[chip->gfx_level];
}

const char *
ac_sqtt_get_reg_name(const struct ac_chip *chip, uint32_t offset)
{
   const struct ac_sqtt_generation *generation = ac_sqtt_get_generation(chip);

   for (unsigned i = 0; i < AC_SQTT_MAX_WRITES; i++) {
      if (generation->writes[i].reg.offset == offset)
         return generation->writes[i].reg.name;
   }
   for (unsigned i = 0; i < AC_SQTT_NUM_RESULTS; i++) {
      if (generation->results[i].offset == offset)
         return generation->results[i].name;
   }
   return NULL;
}
