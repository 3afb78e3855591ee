/* SPDX-License-Identifier: MIT */

/* Source: PAL, src/core/hw/gfxip/gfx9/gfx9PerfCtrInfo.cpp (gfx10 to 11.5) and
 * gfx12/gfx12PerfCtrInfo.cpp, with the offsets of chip/gfx9_plus_merged_offset.h and
 * chip/gfx12_merged_offset.h. ATC_L2 and GCVML2 can only stream with their other modules.
 */

#include "amd/query/ac_query_blocks.h"

#include <stdio.h>

#include "amd/ac_generation_sets.h"

/* clang-format off */

#define NAMES(p, select, value) #p "_PERFCOUNTER" #select "_SELECT", #p "_PERFCOUNTER" #value
#define SLOT(p, n, select, low) {NAMES(p, n, n), select, low, (low) + 4, 64}

/* Counter n of a block whose values follow each other, with the low or the high half first. */
#define LO_HI(p, n, select, values) SLOT(p, n, select, (values) + 8 * (n))
#define HI_LO(p, n, select, values) \
   {NAMES(p, n, n), select, (values) + 8 * (n) + 4, (values) + 8 * (n), 64}

/* The selects are given as offsets from the first. */
#define TWO(kind, p, selects, values, b) kind(p, 0, selects, values), kind(p, 1, (selects) + (b), values)
#define FOUR(kind, p, selects, values, b, c, d) TWO(kind, p, selects, values, b), \
   kind(p, 2, (selects) + (c), values), kind(p, 3, (selects) + (d), values)

/* Four more, whose selects are evenly spaced. */
#define MORE(p, a, b, c, d, selects, step, values)                         \
   LO_HI(p, a, selects, values), LO_HI(p, b, (selects) + (step), values),  \
   LO_HI(p, c, (selects) + 2 * (step), values), LO_HI(p, d, (selects) + 3 * (step), values)

/* By how many of the four have a SELECT1 behind them. */
#define PACKED(p, selects, values)     FOUR(LO_HI, p, selects, values, 4, 8, 12)
#define ONE_PAIR(p, selects, values)   FOUR(LO_HI, p, selects, values, 8, 12, 16)
#define TWO_PAIRS(p, selects, values)  FOUR(LO_HI, p, selects, values, 8, 16, 20)
#define FOUR_PAIRS(p, selects, values) FOUR(LO_HI, p, selects, values, 8, 16, 24)

#define CFG(p, n, first, low) \
   {#p "_PERFCOUNTER" #n "_CFG", #p "_PERFCOUNTER", (first) + 4 * (n), low, (low) + 4, 48}
#define CFG_2(p, first, low) CFG(p, 0, first, low), CFG(p, 1, first, low)
#define CFG_8(p, first, low) CFG_2(p, first, low), CFG(p, 2, first, low), CFG(p, 3, first, low), \
   CFG(p, 4, first, low), CFG(p, 5, first, low), CFG(p, 6, first, low), CFG(p, 7, first, low)

/* A WGP's counter takes two selects, and listens to the first. */
#define WGP(select, n) {NAMES(SQ, select, n), 0x36700 + 4 * (select), 0x34700 + 8 * (n), 0, 32}

#define LIST(...) ((const struct ac_slot[]){__VA_ARGS__})
#define BLOCK(name, generations, ...) \
   {AC_BLOCK_##name, generations, ARRAY_SIZE(LIST(__VA_ARGS__)), LIST(__VA_ARGS__)}
#define BANKED(name, generations, ...) \
   {AC_BLOCK_##name, generations, ARRAY_SIZE(LIST(__VA_ARGS__)) / 2, LIST(__VA_ARGS__)}

static const struct ac_query_block blocks[] = {
   BLOCK(GRBM,     ALL,        SLOT(GRBM, 0, 0x36100, 0x34100), SLOT(GRBM, 1, 0x36104, 0x3410c)),
   BLOCK(CPG,      ALL,        SLOT(CPG, 0, 0x36008, 0x34008), SLOT(CPG, 1, 0x36000, 0x34000)),
   BLOCK(CPC,      ALL,        SLOT(CPC, 0, 0x36024, 0x34018), SLOT(CPC, 1, 0x3600c, 0x34010)),
   BLOCK(CPF,      ALL,        SLOT(CPF, 0, 0x3601c, 0x34028), SLOT(CPF, 1, 0x36014, 0x34020)),
   BLOCK(GDS,      TO_GFX11,   PACKED(GDS, 0x36a00, 0x34a00)),
   BLOCK(GCR,      ALL,        TWO(LO_HI, GCR, 0x37580, 0x35480, 8)),
   BLOCK(PA_PH,    TO_GFX11,   ONE_PAIR(PA_PH, 0x37600, 0x35600), MORE(PA_PH, 4, 5, 6, 7, 0x37614, 4, 0x35600)),
   BLOCK(GE,       GFX10_1,    FOUR_PAIRS(GE, 0x36200, 0x34200), MORE(GE, 4, 5, 6, 7, 0x36220, 8, 0x34200),
                               MORE(GE, 8, 9, 10, 11, 0x36240, 8, 0x34200)),
   BLOCK(GE,       GFX10_3_ON, FOUR_PAIRS(GE1, 0x36290, 0x34290)),
   BLOCK(GE2_DIST, GFX10_3_ON, FOUR_PAIRS(GE2_DIST, 0x362b0, 0x342b0)),
   BLOCK(GE2_SE,   GFX10_3_ON, FOUR_PAIRS(GE2_SE, 0x362d0, 0x342d0)),
   BLOCK(GL2A,     TO_GFX11,   TWO_PAIRS(GL2A, 0x36e40, 0x34e40)),
   BLOCK(GL2A,     GFX12,      FOUR_PAIRS(GL2A, 0x36e40, 0x34e40)),
   BLOCK(GL2C,     TO_GFX11,   TWO_PAIRS(GL2C, 0x36e00, 0x34e00)),
   BLOCK(GL2C,     GFX12,      FOUR_PAIRS(GL2C, 0x36e00, 0x34e00)),
   BANKED(SDMA,    GFX10_1,    SLOT(SDMA0, 0, 0x4b20, 0x4b28), SLOT(SDMA0, 1, 0x4b30, 0x4b38),
                               SLOT(SDMA1, 0, 0x6320, 0x6328), SLOT(SDMA1, 1, 0x6330, 0x6338)),
   BANKED(SDMA,    GFX10_3_ON, TWO(LO_HI, SDMA0, 0x37890, 0x35988, 8), TWO(LO_HI, SDMA1, 0x378c0, 0x359b8, 8)),
   BLOCK(GUS,      GFX10_1,    CFG_2(GUS, 0x33100, 0x330f8), SLOT(GUS, 2, 0x37800, 0x35900)),
   BLOCK(GUS,      GFX10_3 | GFX11, CFG_2(GUS, 0x3780c, 0x35908), SLOT(GUS, 2, 0x37800, 0x35900)),
   BLOCK(EA,       GFX10_1,    CFG_2(GCEA, 0x9c18, 0x9c10), SLOT(GCEA, 2, 0x36800, 0x34980)),
   BLOCK(EA,       GFX10_3 | GFX11, CFG_2(GCEA, 0x3680c, 0x34988), SLOT(GCEA, 2, 0x36800, 0x34980)),
   BLOCK(EA_CPWD,  GFX12,      TWO(LO_HI, GC_EA_CPWD, 0x36800, 0x34980, 8)),
   BLOCK(EA_SE,    GFX12,      TWO(LO_HI, GC_EA_SE, 0x36880, 0x349c0, 8)),
   BLOCK(CHA,      TO_GFX11,   ONE_PAIR(CHA, 0x37780, 0x35800)),
   BLOCK(CHA,      GFX12,      FOUR_PAIRS(CHA, 0x37780, 0x35800)),
   BLOCK(CHC,      TO_GFX11,   ONE_PAIR(CHC, 0x36f00, 0x34f00)),
   BLOCK(CHC,      GFX12,      FOUR_PAIRS(CHC, 0x36f00, 0x34f00)),
   BLOCK(CHCG,     TO_GFX11,   ONE_PAIR(CHCG, 0x36f18, 0x34f20)),
   BLOCK(ATC_L2,   GFX10,      CFG_2(GC_ATC_L2, 0x37480, 0x35380)),
   BLOCK(GCVML2,   GFX10,      CFG_8(GCMC_VM_L2, 0x374b0, 0x353a0)),
   BLOCK(GCVML2,   GFX11 | GFX12, CFG_8(GCMC_VM_L2, 0x374c0, 0x35390)),

   BLOCK(CB,       ALL,        ONE_PAIR(CB, 0x37004, 0x35018)),
   BLOCK(DB,       ALL,        FOUR_PAIRS(DB, 0x37100, 0x35100)),
   BLOCK(PA_SU,    ALL,        FOUR_PAIRS(PA_SU, 0x36400, 0x34400)),
   BLOCK(PA_SC,    ALL,        ONE_PAIR(PA_SC, 0x36500, 0x34500), MORE(PA_SC, 4, 5, 6, 7, 0x36514, 4, 0x34500)),
   BLOCK(SX,       ALL,        PACKED(SX, 0x36900, 0x34900)),
   BLOCK(TA,       ALL,        TWO(LO_HI, TA, 0x36b00, 0x34b00, 8)),
   BLOCK(TD,       ALL,        TWO(LO_HI, TD, 0x36c00, 0x34c00, 8)),
   BLOCK(TCP,      ALL,        TWO_PAIRS(TCP, 0x36d00, 0x34d00)),
   BLOCK(SPI,      TO_GFX11,   FOUR(HI_LO, SPI, 0x36600, 0x34600, 4, 8, 12),
                               HI_LO(SPI, 4, 0x36620, 0x34600), HI_LO(SPI, 5, 0x36624, 0x34600)),
   BLOCK(SPI,      GFX12,      FOUR(HI_LO, SPI, 0x36600, 0x34600, 4, 8, 12),
                               HI_LO(SPI, 4, 0x36610, 0x34600), HI_LO(SPI, 5, 0x36614, 0x34600)),
   BLOCK(SQ,       GFX10,      PACKED(SQ, 0x36700, 0x34700), MORE(SQ, 4, 5, 6, 7, 0x36710, 4, 0x34700),
                               MORE(SQ, 8, 9, 10, 11, 0x36720, 4, 0x34700),
                               MORE(SQ, 12, 13, 14, 15, 0x36730, 4, 0x34700)),
   BLOCK(SQ,       GFX11 | GFX12, PACKED(SQG, 0x36740, 0x34790), MORE(SQG, 4, 5, 6, 7, 0x36750, 4, 0x34790)),
   BLOCK(SQ_WGP,   GFX11 | GFX12, WGP(0, 0), WGP(2, 1), WGP(4, 2), WGP(6, 3),
                               WGP(8, 4), WGP(10, 5), WGP(12, 6), WGP(14, 7)),
   BLOCK(GL1A,     TO_GFX11,   ONE_PAIR(GL1A, 0x37700, 0x35700)),
   BLOCK(GL1A,     GFX12,      FOUR_PAIRS(GL1A, 0x37700, 0x35700)),
   BLOCK(GL1C,     TO_GFX11,   ONE_PAIR(GL1C, 0x36e80, 0x34e80)),
   BLOCK(GL1C,     GFX12,      FOUR_PAIRS(GL1C, 0x36e80, 0x34e80)),
   BANKED(RMI,     TO_GFX11,   FOUR(LO_HI, RMI, 0x37400, 0x35300, 8, 12, 20)),
   BLOCK(PC,       GFX11,      FOUR(HI_LO, PC, 0x36630, 0x34630, 4, 8, 12)),
   BLOCK(PC,       GFX12,      FOUR(HI_LO, PC, 0x36640, 0x34630, 4, 8, 12)),
   BLOCK(WGS,      GFX12,      SLOT(WGS, 0, 0x376cc, 0x356c8), SLOT(WGS, 1, 0x376c0, 0x356c0)),
   BLOCK(GL1XA,    GFX12,      FOUR_PAIRS(GL1XA, 0x37720, 0x35720)),
   BLOCK(GL1XC,    GFX12,      FOUR_PAIRS(GL1XC, 0x36ea0, 0x34ea0)),
};

/* The events after SP_PERF_SEL_VALU_PENDING_QUEUE_STALL reach only these counters: see AddCounter in
 * PAL's gfx9PerfExperiment.cpp and gfx12PerfExperiment.cpp.
 */
#define LAST_EVENT_OF_ODD_WGP_COUNTERS 0x1d9
static const struct ac_query_block even_wgp_counters =
   BLOCK(SQ_WGP, GFX11 | GFX12, WGP(0, 0), WGP(4, 2), WGP(8, 4), WGP(12, 6));

/* LEVEL_WAVES and WAVE_CYCLES, from PAL's gfx9_plus_merged_enum.h and gfx12_merged_enum.h. */
static const struct {
   enum ac_block_id id;
   uint8_t generations;
   uint16_t level, sum;
} level_sums[] = {
   {AC_BLOCK_SQ,     GFX10,         0x07, 0x1a},
   {AC_BLOCK_SQ,     GFX11,         0x17, 0x11},
   {AC_BLOCK_SQ_WGP, GFX11 | GFX12, 0x07, 0x18},
};

/* What a SIMD can add to an event in one clock. No source states this, so each is a ceiling that
 * follows from what the event counts: a dual issue, an instruction for each of the eight kinds that
 * gfx11's SQ_PERF_SEL_WAIT_INST_* name, or a wave's lanes.
 */
#define ONE_KIND  2
#define ALL_KINDS 8
#define LANES     64

/* The ids are from the same enums. Any other event counts a wave at most once in a clock. */
static const struct {
   uint8_t generations;
   uint16_t first, last;
   uint16_t per_simd;
} wgp_rates[] = {
   {GFX11 | GFX12, 0x001, 0x001, LANES},    /* ACCUM_PREV */
   {GFX11 | GFX12, 0x002, 0x006, ONE_KIND}, /* CYCLES to WAVES_64 */
   {GFX11 | GFX12, 0x008, 0x00b, LANES},    /* ITEMS to PS_QUADS */
   {GFX11, 0x030, 0x030, ALL_KINDS},        /* INSTS_ALL */
   {GFX11, 0x031, 0x043, ONE_KIND},         /* INSTS_* */
   {GFX11, 0x050, 0x050, LANES},            /* ITEM_CYCLES_VALU */
   {GFX11, 0x067, 0x067, ONE_KIND},         /* INST_CYCLES_VALU */
   {GFX11, 0x0b9, 0x0bb, LANES},            /* ITEMS_VALU to ITEM_CYCLES_VMEM */
   {GFX11, 0x100, 0x100, ONE_KIND},         /* SQC_LDS_BANK_CONFLICT */
   {GFX11, 0x10d, 0x110, ONE_KIND},         /* SQC_ICACHE_REQ to _MISSES_DUPLICATE */
   {GFX11, 0x125, 0x128, ONE_KIND},         /* SQC_DCACHE_REQ to _MISSES_DUPLICATE */
   {GFX12, 0x027, 0x027, ALL_KINDS},
   {GFX12, 0x028, 0x037, ONE_KIND},
   {GFX12, 0x044, 0x044, LANES},
   {GFX12, 0x063, 0x063, ONE_KIND},
   {GFX12, 0x0b3, 0x0b5, LANES},
   {GFX12, 0x103, 0x106, LANES},            /* ITEMS_PS to ITEMS_CS */
   {GFX12, 0x120, 0x120, ONE_KIND},
   {GFX12, 0x12d, 0x130, ONE_KIND},
   {GFX12, 0x145, 0x148, ONE_KIND},
   {GFX12, 0x16e, 0x172, LANES},            /* SQC_LDS_STORE_DWORDS to SQC_SMEM_LOAD_DWORDS */
};

/* clang-format on */

static bool
is_for(const struct ac_chip *chip, uint8_t generations)
{
   return generations & BITFIELD_BIT(chip->gfx_level);
}

const struct ac_query_block *
ac_chip_get_query_block(const struct ac_chip *chip, uint32_t id)
{
   for (size_t i = 0; i < ARRAY_SIZE(blocks); i++) {
      if (blocks[i].id == id && is_for(chip, blocks[i].generations))
         return ac_block_get_max_event(chip, id) < 0 ? NULL : &blocks[i];
   }
   return NULL;
}

const struct ac_query_block *
ac_query_block_for_event(const struct ac_query_block *block, uint32_t event)
{
   return block->id == AC_BLOCK_SQ_WGP && event > LAST_EVENT_OF_ODD_WGP_COUNTERS
             ? &even_wgp_counters
             : block;
}

const struct ac_block *
ac_query_block_get_shape(const struct ac_chip *chip, const struct ac_query_block *block)
{
   static const struct ac_block grbm = {.id = AC_BLOCK_GRBM, .count = AC_COUNT_ONE};

   return block->id == AC_BLOCK_GRBM ? &grbm : ac_chip_get_block(chip, block->id);
}

int
ac_query_get_level_sum(const struct ac_chip *chip, uint32_t id, uint32_t event)
{
   for (size_t i = 0; i < ARRAY_SIZE(level_sums); i++) {
      if (level_sums[i].id == id && level_sums[i].level == event &&
          is_for(chip, level_sums[i].generations))
         return level_sums[i].sum;
   }
   return -1;
}

uint32_t
ac_query_get_wgp_rate(const struct ac_chip *chip, uint32_t event)
{
   for (size_t i = 0; i < ARRAY_SIZE(wgp_rates); i++) {
      if (is_for(chip, wgp_rates[i].generations) && event >= wgp_rates[i].first &&
          event <= wgp_rates[i].last)
         return AC_SIMDS_PER_WGP * wgp_rates[i].per_simd;
   }
   return AC_SIMDS_PER_WGP * chip->waves_per_simd;
}

bool
ac_query_name_reg(const struct ac_chip *chip, uint32_t reg, char *name, size_t size_B)
{
   for (uint32_t id = 0; id < AC_NUM_BLOCK_IDS; id++) {
      const struct ac_query_block *block = ac_chip_get_query_block(chip, id);
      const uint32_t num_banks = block ? 1 + ac_query_block_get_shape(chip, block)->banked : 0;

      for (uint32_t i = 0; block && i < num_banks * block->num_slots; i++) {
         const struct ac_slot *slot = &block->slots[i];

         if (reg == slot->select_reg)
            return snprintf(name, size_B, "%s", slot->select_name);
         if (reg == slot->low_reg || reg == slot->high_reg)
            return snprintf(name, size_B, "%s_%s", slot->value_name,
                            reg == slot->low_reg ? "LO" : "HI");
      }
   }
   return false;
}
