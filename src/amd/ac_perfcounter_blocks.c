/* SPDX-License-Identifier: MIT */

/* Every block that PAL can stream.
 *
 * Source: PAL, src/core/hw/gfxip/gfx9/gfx9PerfCtrInfo.cpp (gfx10 to 11.5) and
 * gfx12/gfx12PerfCtrInfo.cpp, with the offsets of chip/gfx9_plus_merged_offset.h and
 * chip/gfx12_merged_offset.h. RMI's enable is from WriteEnableCfgRegisters in
 * gfx9PerfExperiment.cpp.
 */

#include "amd/ac_perfcounter.h"

#include "amd/ac_generation_sets.h"
#include "registers/amd_perfmon.h"

/* clang-format off */

#define MODULE(prefix, n, select, select1) {#prefix "_PERFCOUNTER" #n, select, select1}

/* Modules whose SELECT and SELECT1 alternate. */
#define PAIR(prefix, n, base) MODULE(prefix, n, (base) + 8 * (n), (base) + 8 * (n) + 4)
#define PAIRS_1(prefix, base) PAIR(prefix, 0, base)
#define PAIRS_2(prefix, base) PAIRS_1(prefix, base), PAIR(prefix, 1, base)
#define PAIRS_4(prefix, base) PAIRS_2(prefix, base), PAIR(prefix, 2, base), PAIR(prefix, 3, base)

/* Modules with a run of SELECTs and a run of SELECT1s. */
#define RUN(prefix, n, base, base1) MODULE(prefix, n, (base) + 4 * (n), (base1) + 4 * (n))
#define RUNS_1(...) RUN_AT(0, __VA_ARGS__)
#define RUNS_2(...) RUNS_1(__VA_ARGS__), RUN_AT(1, __VA_ARGS__)
#define RUNS_4(...) RUNS_2(__VA_ARGS__), RUN_AT(2, __VA_ARGS__), RUN_AT(3, __VA_ARGS__)
#define RUNS_6(...) RUNS_4(__VA_ARGS__), RUN_AT(4, __VA_ARGS__), RUN_AT(5, __VA_ARGS__)
#define RUN_AT(n, prefix, base, base1) RUN(prefix, n, base, base1)

#define SINGLE(prefix, n, base) MODULE(prefix, n, (base) + 4 * (n), 0)
#define SINGLES_8(p, base)                                                         \
   SINGLE(p, 0, base), SINGLE(p, 1, base), SINGLE(p, 2, base), SINGLE(p, 3, base), \
   SINGLE(p, 4, base), SINGLE(p, 5, base), SINGLE(p, 6, base), SINGLE(p, 7, base)
#define SINGLES_16(p, base) SINGLES_8(p, base),                                      \
   SINGLE(p, 8, base), SINGLE(p, 9, base), SINGLE(p, 10, base), SINGLE(p, 11, base), \
   SINGLE(p, 12, base), SINGLE(p, 13, base), SINGLE(p, 14, base), SINGLE(p, 15, base)

#define LIST(...) ((const struct ac_module[]){__VA_ARGS__})
#define MODULES(...) .num_modules = ARRAY_SIZE(LIST(__VA_ARGS__)), .modules = LIST(__VA_ARGS__)
#define BANKS(...) \
   .num_modules = ARRAY_SIZE(LIST(__VA_ARGS__)) / 2, .modules = LIST(__VA_ARGS__), .banked = true

#define RSLT_CNTL(prefix, reg) \
   .enable = {#prefix "_PERFCOUNTER_RSLT_CNTL", reg, RSLT_CNTL_ENABLE_ANY | RSLT_CNTL_CLEAR_ALL}

#define RMI_BANKS                                                                          \
   BANKS(MODULE(RMI, 0, 0x37400, 0x37404), MODULE(RMI, 2, 0x3740c, 0x37410)),              \
   .enable = {"RMI_PERF_COUNTER_CNTL", R_RMI_PERF_COUNTER_CNTL,                            \
              RMI_PERF_SOFT_RESET | REG_FIELD(RMI_TRANS_BASED_PERF_EN_SEL, 1) |            \
              REG_FIELD(RMI_EVENT_BASED_PERF_EN_SEL, 1) | REG_FIELD(RMI_TC_PERF_EN_SEL, 1) | \
              REG_FIELD(RMI_EVENT_WINDOW_MASK0, 1) | REG_FIELD(RMI_EVENT_WINDOW_MASK1, 2) | \
              REG_FIELD(RMI_COUNTER_CID, 8) | REG_FIELD(RMI_BURST_LENGTH_THRESHOLD, 1)}

#define VML2_MODULES(base) \
   MODULES(MODULE(GCVML2, 2_0, base, (base) + 8), MODULE(GCVML2, 2_1, (base) + 4, (base) + 12))

#define BLOCK(name, generations, muxsel_block, scope, count, ...) \
   {AC_BLOCK_##name, generations, muxsel_block, AC_SCOPE_##scope, AC_COUNT_##count, __VA_ARGS__}

const struct ac_block ac_blocks[] = {
   BLOCK(CPG,      ALL,         0, GLOBAL, ONE,  MODULES(MODULE(CPG, 0, 0x36008, 0x36004))),
   BLOCK(CPC,      ALL,         1, GLOBAL, ONE,  MODULES(MODULE(CPC, 0, 0x36024, 0x36010))),
   BLOCK(CPF,      ALL,         2, GLOBAL, ONE,  MODULES(MODULE(CPF, 0, 0x3601c, 0x36018))),
   BLOCK(GDS,      GFX10_1,     3, GLOBAL, ONE,  MODULES(RUNS_1(GDS, 0x36a00, 0x36a10))),
   BLOCK(GDS,      GFX10_3 | GFX11, 3, GLOBAL, ONE, MODULES(RUNS_4(GDS, 0x36a00, 0x36a10))),
   BLOCK(GCR,      TO_GFX11,    4, GLOBAL, ONE,  MODULES(PAIRS_1(GCR, 0x37580))),
   BLOCK(GCR,      GFX12,       4, GLOBAL, ONE,  MODULES(PAIRS_2(GCR, 0x37580))),
   BLOCK(PA_PH,    TO_GFX11,    5, GLOBAL, ONE,  MODULES(MODULE(PA_PH, 0, 0x37600, 0x37604),
                                                         MODULE(PA_PH, 1, 0x37608, 0x37640),
                                                         MODULE(PA_PH, 2, 0x3760c, 0x37644),
                                                         MODULE(PA_PH, 3, 0x37610, 0x37648))),
   BLOCK(GE,       GFX10_1,     6, GLOBAL, ONE,  MODULES(PAIRS_4(GE, 0x36200))),
   BLOCK(GE,       GFX10_3_ON,  6, GLOBAL, ONE,  MODULES(PAIRS_4(GE1, 0x36290))),
   BLOCK(GL2A,     TO_GFX11,    7, GLOBAL, GL2A, MODULES(PAIRS_2(GL2A, 0x36e40))),
   BLOCK(GL2A,     GFX12,       7, GLOBAL, GL2A, MODULES(PAIRS_4(GL2A, 0x36e40))),
   BLOCK(GL2C,     TO_GFX11,    8, GLOBAL, L2,   MODULES(PAIRS_2(GL2C, 0x36e00))),
   BLOCK(GL2C,     GFX12,       8, GLOBAL, L2,   MODULES(PAIRS_4(GL2C, 0x36e00))),
   BLOCK(SDMA,     GFX10_1,     9, GLOBAL, SDMA, BANKS(MODULE(SDMA0, 0, 0x4b20, 0x4b24),
                                                       MODULE(SDMA0, 1, 0x4b30, 0x4b34),
                                                       MODULE(SDMA1, 0, 0x6320, 0x6324),
                                                       MODULE(SDMA1, 1, 0x6330, 0x6334))),
   BLOCK(SDMA,     GFX10_3_ON,  9, GLOBAL, SDMA, BANKS(PAIRS_2(SDMA0, 0x37890), PAIRS_2(SDMA1, 0x378c0))),
   BLOCK(GUS,      GFX10_1,    10, GLOBAL, ONE,  MODULES(MODULE(GUS, 2, 0x37800, 0x37804)), RSLT_CNTL(GUS, 0x33108)),
   BLOCK(GUS,      GFX10_3 | GFX11, 10, GLOBAL, ONE, MODULES(MODULE(GUS, 2, 0x37800, 0x37804)), RSLT_CNTL(GUS, 0x37814)),
   BLOCK(EA,       GFX10_1,    11, GLOBAL, EA,   MODULES(MODULE(GCEA, 2, 0x36800, 0x36804)), RSLT_CNTL(GCEA, 0x9c20)),
   BLOCK(EA,       GFX10_3 | GFX11, 11, GLOBAL, EA, MODULES(MODULE(GCEA, 2, 0x36800, 0x36804)), RSLT_CNTL(GCEA, 0x36814)),
   BLOCK(EA_CPWD,  GFX12,      11, GLOBAL, ONE,  MODULES(PAIRS_1(GC_EA_CPWD, 0x36800))),
   BLOCK(CHA,      TO_GFX11,   12, GLOBAL, ONE,  MODULES(PAIRS_1(CHA, 0x37780))),
   BLOCK(CHA,      GFX12,      12, GLOBAL, ONE,  MODULES(PAIRS_4(CHA, 0x37780))),
   BLOCK(CHC,      TO_GFX11,   13, GLOBAL, FOUR, MODULES(PAIRS_1(CHC, 0x36f00))),
   BLOCK(CHC,      GFX12,      13, GLOBAL, FOUR, MODULES(PAIRS_4(CHC, 0x36f00))),
   BLOCK(CHCG,     TO_GFX11,   14, GLOBAL, ONE,  MODULES(PAIRS_1(CHCG, 0x36f18))),
   BLOCK(ATC_L2,   GFX10,      15, GLOBAL, ONE,  MODULES(MODULE(GC_ATC_L2, 2, 0x37530, 0x37534)), RSLT_CNTL(GC_ATC_L2, 0x37488)),
   BLOCK(GCVML2,   GFX10,      16, GLOBAL, ONE,  VML2_MODULES(0x374f0), RSLT_CNTL(GCMC_VM_L2, 0x374d0)),
   BLOCK(GCVML2,   GFX11 | GFX12, 16, GLOBAL, ONE, VML2_MODULES(0x37480), RSLT_CNTL(GCMC_VM_L2, 0x374e0)),
   BLOCK(GE2_SE,   GFX10_3_ON, 17, GLOBAL_PER_SE, ONE, MODULES(PAIRS_4(GE2_SE, 0x362d0))),
   BLOCK(GE2_DIST, GFX10_3_ON, 18, GLOBAL, ONE,  MODULES(PAIRS_4(GE2_DIST, 0x362b0))),
   /* Mesa has muxsel block 11 for this one. */
   BLOCK(EA_SE,    GFX12,      19, GLOBAL, L2,   MODULES(PAIRS_1(GC_EA_SE, 0x36880))),
   BLOCK(RLC_USER, GFX12,      31, GLOBAL, FOUR, .style = AC_STYLE_USER_DATA),

   BLOCK(CB,       ALL,         0, SA, RBS,  MODULES(PAIRS_1(CB, 0x37004))),
   BLOCK(DB,       TO_GFX11,    1, SA, RBS,  MODULES(PAIRS_2(DB, 0x37100))),
   BLOCK(DB,       GFX12,       1, SA, RBS,  MODULES(PAIRS_4(DB, 0x37100))),
   BLOCK(PA_SU,    GFX10_1,     2, SA, ONE,  MODULES(PAIRS_4(PA_SU, 0x36400))),
   BLOCK(PA_SU,    GFX10_3_ON,  2, SE, ONE,  MODULES(PAIRS_4(PA_SU, 0x36400))),
   BLOCK(SX,       TO_GFX11,    3, SA, ONE,  MODULES(RUNS_2(SX, 0x36900, 0x36910))),
   BLOCK(SX,       GFX12,       3, SA, ONE,  MODULES(RUNS_4(SX, 0x36900, 0x36910))),
   BLOCK(PA_SC,    ALL,         4, SA, TWO,  MODULES(PAIRS_1(PA_SC, 0x36500))),
   BLOCK(TA,       ALL,         5, SA, CUS,  MODULES(PAIRS_1(TA, 0x36b00))),
   BLOCK(TD,       ALL,         6, SA, CUS,  MODULES(PAIRS_1(TD, 0x36c00))),
   BLOCK(TCP,      ALL,         7, SA, CUS,  MODULES(PAIRS_2(TCP, 0x36d00))),
   BLOCK(SPI,      TO_GFX11,    8, SE, ONE,  MODULES(RUNS_4(SPI, 0x36600, 0x36610))),
   BLOCK(SPI,      GFX12,       8, SE, ONE,  MODULES(RUNS_6(SPI, 0x36600, 0x36618))),
   BLOCK(SQ,       GFX10,       9, SE, ONE,  MODULES(SINGLES_16(SQ, 0x36700)), .style = AC_STYLE_SQG),
   BLOCK(SQ,       GFX11 | GFX12, 9, SE, ONE, MODULES(SINGLES_8(SQG, 0x36740)), .style = AC_STYLE_SQG),
   BLOCK(GL1A,     TO_GFX11,   10, SA, ONE,  MODULES(PAIRS_1(GL1A, 0x37700))),
   BLOCK(GL1A,     GFX12,      10, SA, ONE,  MODULES(PAIRS_4(GL1A, 0x37700))),
   BLOCK(RMI,      GFX10_1,    11, SA, RMI_PER_TWO_RBS, RMI_BANKS, .muxsel_counter_flip = 4),
   BLOCK(RMI,      GFX10_3 | GFX11, 11, SA, RMI_PER_RB, RMI_BANKS),
   BLOCK(GL1C,     TO_GFX11,   12, SA, FOUR, MODULES(PAIRS_1(GL1C, 0x36e80))),
   BLOCK(GL1C,     GFX12,      12, SA, FOUR, MODULES(PAIRS_4(GL1C, 0x36e80))),
   BLOCK(SQ_WGP,   GFX11 | GFX12, 17, SA, WGPS, MODULES(SINGLES_16(SQ, 0x36700)), .style = AC_STYLE_SQ_WGP),
   BLOCK(PC,       GFX11,      18, SE, ONE,  MODULES(RUNS_4(PC, 0x36630, 0x36640))),
   BLOCK(PC,       GFX12,      18, SE, ONE,  MODULES(RUNS_4(PC, 0x36640, 0x36650))),
   BLOCK(WGS,      GFX12,      23, SE, ONE,  MODULES(MODULE(WGS, 0, 0x376cc, 0x376c4))),
   BLOCK(GL1XA,    GFX12,      24, SE, ONE,  MODULES(PAIRS_4(GL1XA, 0x37720))),
   BLOCK(GL1XC,    GFX12,      25, SE, FOUR, MODULES(PAIRS_4(GL1XC, 0x36ea0))),
};

/* clang-format on */

const uint32_t ac_num_blocks = ARRAY_SIZE(ac_blocks);
