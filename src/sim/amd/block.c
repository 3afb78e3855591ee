/* SPDX-License-Identifier: MIT */

#include "sim/amd/block.h"

#include <string.h>

#include "util/macros.h"

#define G101         BITFIELD_BIT(SIM_GFX10_1)
#define G103         BITFIELD_BIT(SIM_GFX10_3)
#define G11          BITFIELD_BIT(SIM_GFX11)
#define G12          BITFIELD_BIT(SIM_GFX12)
#define G10          (G101 | G103)
#define ALL          (G10 | G11 | G12)
#define NOT_APU      BITFIELD_BIT(SIM_AMD_NUM_GENERATIONS)
#define NOT_DISCRETE BITFIELD_BIT(SIM_AMD_NUM_GENERATIONS + 1)

#define GLOBAL SIM_SCOPE_GLOBAL
#define SE     SIM_SCOPE_SE
#define SA     SIM_SCOPE_SA

/* Sources: PAL, src/core/hw/gfxip/gfx9/gfx9PerfCtrInfo.cpp and chip/gfx9_plus_merged_offset.h, and
 * their gfx12 twins.
 */

/* clang-format off */

/* Modules that follow each other with SELECT1 after each SELECT, or after all of them. */
#define PAIRS(first) \
   {{(first), (first) + 4}, {(first) + 8, (first) + 12}, {(first) + 16, (first) + 20}, \
    {(first) + 24, (first) + 28}}
#define RUNS(first, second) \
   {{(first), (second)}, {(first) + 4, (second) + 4}, {(first) + 8, (second) + 8}, \
    {(first) + 12, (second) + 12}, {(first) + 16, (second) + 16}, {(first) + 20, (second) + 20}}

static const struct sim_amd_block blocks[] = {
   /* Block      chips                scope   instances    muxsel wires selects */
   {SIM_CPG,      ALL,                 GLOBAL, 1,                 0,  2, {{0x36008, 0x36004}}},
   {SIM_CPC,      ALL,                 GLOBAL, 1,                 1,  2, {{0x36024, 0x36010}}},
   {SIM_CPF,      ALL,                 GLOBAL, 1,                 2,  2, {{0x3601c, 0x36018}}},
   {SIM_GDS,      G101,                GLOBAL, 1,                 3,  2, RUNS(0x36a00, 0x36a10)},
   {SIM_GDS,      G103 | G11,          GLOBAL, 1,                 3,  8, RUNS(0x36a00, 0x36a10)},
   {SIM_GCR,      G10 | G11,           GLOBAL, 1,                 4,  2, PAIRS(0x37580)},
   {SIM_GCR,      G12,                 GLOBAL, 1,                 4,  4, PAIRS(0x37580)},
   {SIM_PH,       G10 | G11,           GLOBAL, 1,                 5,  8,
    {{0x37600, 0x37604}, {0x37608, 0x37640}, {0x3760c, 0x37644}, {0x37610, 0x37648}}},
   {SIM_GE,       G101,                GLOBAL, 1,                 6,  8, PAIRS(0x36200)},
   {SIM_GE,       G103 | G11 | G12,    GLOBAL, 1,                 6,  8, PAIRS(0x36290)},
   {SIM_GL2A,     G10 | G11,           GLOBAL, SIM_PER_GL2A,      7,  4, PAIRS(0x36e40)},
   {SIM_GL2A,     G12,                 GLOBAL, SIM_PER_GL2A,      7,  8, PAIRS(0x36e40)},
   {SIM_GL2C,     G10 | G11,           GLOBAL, SIM_PER_GL2C,      8,  4, PAIRS(0x36e00)},
   {SIM_GL2C,     G12,                 GLOBAL, SIM_PER_GL2C,      8,  8, PAIRS(0x36e00)},
   {SIM_DMA,      G101,                GLOBAL, SIM_PER_SDMA,      9,  4,
    {{0x04b20, 0x04b24}, {0x04b30, 0x04b34}, {0x06320, 0x06324}, {0x06330, 0x06334}}},
   {SIM_DMA,      G103 | G11 | G12,    GLOBAL, SIM_PER_SDMA,      9,  4,
    {{0x37890, 0x37894}, {0x37898, 0x3789c}, {0x378c0, 0x378c4}, {0x378c8, 0x378cc}}},
   {SIM_GUS,      G10 | G11 | NOT_APU, GLOBAL, 1,                10,  2, PAIRS(0x37800)},
   {SIM_EA,       G10 | G11,           GLOBAL, SIM_PER_EA,       11,  2, PAIRS(0x36800)},
   {SIM_EA_CPWD,  G12,                 GLOBAL, 1,                11,  2, PAIRS(0x36800)},
   {SIM_CHA,      G10 | G11,           GLOBAL, 1,                12,  2, PAIRS(0x37780)},
   {SIM_CHA,      G12,                 GLOBAL, 1,                12,  8, PAIRS(0x37780)},
   {SIM_CHC,      G10 | G11,           GLOBAL, 4,                13,  2, PAIRS(0x36f00)},
   {SIM_CHC,      G12,                 GLOBAL, 4,                13,  8, PAIRS(0x36f00)},
   {SIM_CHCG,     G10 | G11 | NOT_APU, GLOBAL, 1,                14,  2, PAIRS(0x36f18)},
   {SIM_ATC_L2,   G101,                GLOBAL, 1,                15,  2, PAIRS(0x37530)},
   {SIM_ATC_L2,   G103 | NOT_DISCRETE, GLOBAL, 1,                15,  2, PAIRS(0x37530)},
   {SIM_MC_VM_L2, G10,                 GLOBAL, 1,                16,  4, RUNS(0x374f0, 0x374f8)},
   {SIM_MC_VM_L2, G11 | G12,           GLOBAL, 1,                16,  4, RUNS(0x37480, 0x37488)},
   {SIM_GE_SE,    G103 | G11 | G12,    SE,     1,                17,  8, PAIRS(0x362d0)},
   {SIM_GE_DIST,  G103 | G11 | G12,    GLOBAL, 1,                18,  8, PAIRS(0x362b0)},
   {SIM_EA_SE,    G12,                 GLOBAL, SIM_PER_GL2C,     19,  2, PAIRS(0x36880)},
   {SIM_RLC_USER, G12,                 GLOBAL, 4,                31,  0},
   {SIM_GRBM,     ALL,                 GLOBAL, 1,                 0,  0},

   {SIM_CB,       ALL,                 SA,     SIM_PER_RB,        0,  2, PAIRS(0x37004)},
   {SIM_DB,       G10 | G11,           SA,     SIM_PER_RB,        1,  4, PAIRS(0x37100)},
   {SIM_DB,       G12,                 SA,     SIM_PER_RB,        1,  8, PAIRS(0x37100)},
   {SIM_PA,       G101,                SA,     1,                 2,  8, PAIRS(0x36400)},
   {SIM_PA,       G103 | G11 | G12,    SE,     1,                 2,  8, PAIRS(0x36400)},
   {SIM_SX,       G10 | G11,           SA,     1,                 3,  4, RUNS(0x36900, 0x36910)},
   {SIM_SX,       G12,                 SA,     1,                 3,  8, RUNS(0x36900, 0x36910)},
   {SIM_SC,       ALL,                 SA,     2,                 4,  2, PAIRS(0x36500)},
   {SIM_TA,       ALL,                 SA,     SIM_PER_CU,        5,  2, PAIRS(0x36b00)},
   {SIM_TD,       ALL,                 SA,     SIM_PER_CU,        6,  2, PAIRS(0x36c00)},
   {SIM_TCP,      ALL,                 SA,     SIM_PER_CU,        7,  4, PAIRS(0x36d00)},
   {SIM_SPI,      G10 | G11,           SE,     1,                 8,  8, RUNS(0x36600, 0x36610)},
   {SIM_SPI,      G12,                 SE,     1,                 8, 12, RUNS(0x36600, 0x36618)},
   {SIM_SQ,       G10,                 SE,     1,                 9, 16, {{0x36700}}},
   {SIM_SQ,       G11 | G12,           SE,     1,                 9,  8, {{0x36740}}},
   {SIM_GL1A,     G10 | G11,           SA,     1,                10,  2, PAIRS(0x37700)},
   {SIM_GL1A,     G12,                 SA,     1,                10,  8, PAIRS(0x37700)},
   {SIM_RMI,      G10 | G11,           SA,     SIM_PER_RMI_HALF, 11,  2,
    {{0x37400, 0x37404}, {0x3740c, 0x37410}}},
   {SIM_GL1C,     G10 | G11,           SA,     4,                12,  2, PAIRS(0x36e80)},
   {SIM_GL1C,     G12,                 SA,     4,                12,  8, PAIRS(0x36e80)},
   {SIM_SQ_WGP,   G11 | G12,           SA,     SIM_PER_WGP,      17,  8, {{0x36700}}},
   {SIM_PC,       G11,                 SE,     1,                18,  8, RUNS(0x36630, 0x36640)},
   {SIM_PC,       G12,                 SE,     1,                18,  8, RUNS(0x36640, 0x36650)},
   {SIM_WGS,      G12,                 SE,     1,                23,  2, {{0x376cc, 0x376c4}}},
   {SIM_GL1XA,    G12,                 SE,     1,                24,  8, PAIRS(0x37720)},
   {SIM_GL1XC,    G12,                 SE,     4,                25,  8, PAIRS(0x36ea0)},
};

static const char *const names[SIM_AMD_NUM_BLOCK_IDS][2] = {
   [SIM_ATC_L2] = {"ATC_L2", "GC_ATC_L2"},  [SIM_CB] = {"CB"},            [SIM_CHA] = {"CHA"},
   [SIM_DMA] = {"DMA", "SDMA"},             [SIM_CHC] = {"CHC"},          [SIM_CHCG] = {"CHCG"},
   [SIM_EA] = {"EA", "GCEA"},               [SIM_CPC] = {"CPC"},          [SIM_CPF] = {"CPF"},
   [SIM_EA_CPWD] = {"EA_CPWD", "GCEA_CPWD"}, [SIM_CPG] = {"CPG"},         [SIM_DB] = {"DB"},
   [SIM_EA_SE] = {"EA_SE", "GCEA_SE"},      [SIM_GCR] = {"GCR"},          [SIM_GDS] = {"GDS"},
   [SIM_GE] = {"GE", "GE1"},                [SIM_GL1A] = {"GL1A"},        [SIM_GL1C] = {"GL1C"},
   [SIM_GE_DIST] = {"GE_DIST", "GE2_DIST"}, [SIM_GL1XA] = {"GL1XA"},      [SIM_GL1XC] = {"GL1XC"},
   [SIM_GE_SE] = {"GE_SE", "GE2_SE"},       [SIM_GL2A] = {"GL2A"},        [SIM_GL2C] = {"GL2C"},
   [SIM_MC_VM_L2] = {"MC_VM_L2", "GCVML2"}, [SIM_GUS] = {"GUS"},          [SIM_PC] = {"PC"},
   [SIM_PA] = {"PA", "PA_SU"},              [SIM_RLC_USER] = {"RLC_USER"}, [SIM_RMI] = {"RMI"},
   [SIM_PH] = {"PH", "PA_PH"},              [SIM_SQ_WGP] = {"SQ_WGP"},    [SIM_SPI] = {"SPI"},
   [SIM_SC] = {"SC", "PA_SC"},              [SIM_SX] = {"SX"},            [SIM_TA] = {"TA"},
   [SIM_SQ] = {"SQ", "SQG"},                [SIM_TCP] = {"TCP"},          [SIM_TD] = {"TD"},
   [SIM_WGS] = {"WGS"},                     [SIM_GRBM] = {"GRBM"},
};
/* clang-format on */

const struct sim_amd_block *
sim_amd_get_block(const struct sim_amd_chip *chip, enum sim_amd_block_id id)
{
   unsigned generation = BITFIELD_BIT(chip->platform->generation);
   unsigned excluded = chip->platform->is_apu ? NOT_APU : NOT_DISCRETE;

   for (const struct sim_amd_block *block = blocks; block < blocks + ARRAY_SIZE(blocks); block++) {
      if (block->id == id && (block->chips & (generation | excluded)) == generation)
         return block;
   }
   return NULL;
}

static bool
is_same_name(const char *known, const char *name)
{
   for (; known; known++, name++) {
      known += *known == '_';
      name += *name == '_';
      if (*known != (*name >= 'a' && *name <= 'z' ? *name - 'a' + 'A' : *name))
         break;
      if (!*known)
         return true;
   }
   return false;
}

const struct sim_amd_block *
sim_amd_find_block(const struct sim_amd_chip *chip, const char *name)
{
   for (unsigned id = 0; id < SIM_AMD_NUM_BLOCK_IDS; id++) {
      if (is_same_name(names[id][0], name) || is_same_name(names[id][1], name))
         return sim_amd_get_block(chip, id);
   }
   return NULL;
}

unsigned
sim_amd_count_instances(const struct sim_amd_chip *chip, const struct sim_amd_block *block)
{
   unsigned rbs = DIV_ROUND_UP(chip->count.rbs_per_se, chip->count.sas_per_se);

   switch (block->instances) {
   case SIM_PER_CU:
      return 2 * chip->count.wgps_per_sa;
   case SIM_PER_WGP:
      return chip->count.wgps_per_sa;
   case SIM_PER_RB:
      return rbs;
   case SIM_PER_RMI_HALF:
      return 2 * (chip->platform->generation == SIM_GFX10_1 ? DIV_ROUND_UP(rbs, 2) : rbs);
   case SIM_PER_GL2A:
      return chip->count.gl2as;
   case SIM_PER_GL2C:
      return chip->count.gl2cs;
   case SIM_PER_EA:
      return chip->count.eas;
   case SIM_PER_SDMA:
      /* PAL's headers have a second engine's registers for the discrete chips but Navi24. */
      return chip->platform->is_apu || strcmp(chip->name, "navi24") == 0 ? 1 : 2;
   default:
      return block->instances;
   }
}

bool
sim_amd_has_unit(const struct sim_amd_chip *chip, const struct sim_amd_unit *unit)
{
   const struct sim_amd_block *block = unit->block;

   if (!block || unit->index >= sim_amd_count_instances(chip, block))
      return false;

   if (block->scope == SIM_SCOPE_GLOBAL) {
      bool is_missing = block->instances == SIM_PER_GL2C && chip->missing_gl2cs >> unit->index & 1;
      return !unit->se && !unit->sa && !is_missing;
   }
   if (block->scope == SIM_SCOPE_SE)
      return !unit->sa && sim_amd_count_wgps(chip, unit->se);

   uint32_t wgps = sim_amd_get_wgp_mask(chip, unit->se, unit->sa);
   if (wgps && (block->instances == SIM_PER_RB || block->instances == SIM_PER_RMI_HALF)) {
      unsigned rbs = DIV_ROUND_UP(chip->count.rbs_per_se, chip->count.sas_per_se);
      unsigned rb = unit->index * rbs / sim_amd_count_instances(chip, block);

      return !(chip->missing_rbs >> (unit->se * chip->count.rbs_per_se + unit->sa * rbs + rb) & 1);
   }
   if (block->instances == SIM_PER_CU)
      return wgps >> unit->index / 2 & 1;
   return block->instances == SIM_PER_WGP ? wgps >> unit->index & 1 : wgps;
}

bool
sim_amd_streams_globally(const struct sim_amd_block *block)
{
   return block->scope == SIM_SCOPE_GLOBAL || block->id == SIM_GE_SE;
}
