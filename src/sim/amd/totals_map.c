/* SPDX-License-Identifier: MIT */

/* Source: PAL, src/core/hw/gfxip/gfx9/chip/gfx9_plus_merged_offset.h and its gfx12 twin. */

#include "sim/amd/totals_map.h"

#include "util/macros.h"

#define G101 BITFIELD_BIT(SIM_GFX10_1)
#define G103 BITFIELD_BIT(SIM_GFX10_3)
#define G11  BITFIELD_BIT(SIM_GFX11)
#define G12  BITFIELD_BIT(SIM_GFX12)
#define ALL  (~0u)

/* clang-format off */
const struct sim_counter_run sim_counter_runs[] = {
   {SIM_ATC_L2,   G101 | G103, 0, 0,  2, 0x37480, 4, 0x35380, SIM_CFG, 0x37488},
   {SIM_CB,       ALL,         0, 0,  2, 0x37004, 8, 0x35018, SIM_LO_HI},
   {SIM_CB,       ALL,         0, 2,  2, 0x37010, 4, 0x35028, SIM_LO_HI},
   {SIM_CHA,      ~G12,        0, 0,  2, 0x37780, 8, 0x35800, SIM_LO_HI},
   {SIM_CHA,      ~G12,        0, 2,  2, 0x3778c, 4, 0x35810, SIM_LO_HI},
   {SIM_CHA,      G12,         0, 0,  4, 0x37780, 8, 0x35800, SIM_LO_HI},
   {SIM_CHC,      ~G12,        0, 0,  2, 0x36f00, 8, 0x34f00, SIM_LO_HI},
   {SIM_CHC,      ~G12,        0, 2,  2, 0x36f0c, 4, 0x34f10, SIM_LO_HI},
   {SIM_CHC,      G12,         0, 0,  4, 0x36f00, 8, 0x34f00, SIM_LO_HI},
   {SIM_CHCG,     ~G12,        0, 0,  2, 0x36f18, 8, 0x34f20, SIM_LO_HI},
   {SIM_CHCG,     ~G12,        0, 2,  2, 0x36f24, 4, 0x34f30, SIM_LO_HI},
   {SIM_CPC,      ALL,         0, 0,  1, 0x36024, 0, 0x34018, SIM_LO_HI},
   {SIM_CPC,      ALL,         0, 1,  1, 0x3600c, 0, 0x34010, SIM_LO_HI},
   {SIM_CPF,      ALL,         0, 0,  1, 0x3601c, 0, 0x34028, SIM_LO_HI},
   {SIM_CPF,      ALL,         0, 1,  1, 0x36014, 0, 0x34020, SIM_LO_HI},
   {SIM_CPG,      ALL,         0, 0,  1, 0x36008, 0, 0x34008, SIM_LO_HI},
   {SIM_CPG,      ALL,         0, 1,  1, 0x36000, 0, 0x34000, SIM_LO_HI},
   {SIM_DB,       ALL,         0, 0,  4, 0x37100, 8, 0x35100, SIM_LO_HI},
   {SIM_DMA,      G101,        0, 0,  1, 0x04b20, 0, 0x04b28, SIM_LO_HI},
   {SIM_DMA,      G101,        0, 1,  1, 0x04b30, 0, 0x04b38, SIM_LO_HI},
   {SIM_DMA,      ~G101,       0, 0,  2, 0x37890, 8, 0x35988, SIM_LO_HI},
   {SIM_DMA,      G101,        1, 0,  1, 0x06320, 0, 0x06328, SIM_LO_HI},
   {SIM_DMA,      G101,        1, 1,  1, 0x06330, 0, 0x06338, SIM_LO_HI},
   {SIM_DMA,      ~G101,       1, 0,  2, 0x378c0, 8, 0x359b8, SIM_LO_HI},
   {SIM_EA,       G101,        0, 0,  2, 0x09c18, 4, 0x09c10, SIM_CFG, 0x09c20},
   {SIM_EA,       ~G12,        0, 2,  1, 0x36800, 0, 0x34980, SIM_LO_HI},
   {SIM_EA,       G103 | G11,  0, 0,  2, 0x3680c, 4, 0x34988, SIM_CFG, 0x36814},
   {SIM_EA_CPWD,  G12,         0, 0,  2, 0x36800, 8, 0x34980, SIM_LO_HI},
   {SIM_EA_SE,    G12,         0, 0,  2, 0x36880, 8, 0x349c0, SIM_LO_HI},
   {SIM_GCR,      ALL,         0, 0,  2, 0x37580, 8, 0x35480, SIM_LO_HI},
   {SIM_GDS,      ~G12,        0, 0,  4, 0x36a00, 4, 0x34a00, SIM_LO_HI},
   {SIM_GE,       G101,        0, 0, 12, 0x36200, 8, 0x34200, SIM_LO_HI},
   {SIM_GE,       ~G101,       0, 0,  4, 0x36290, 8, 0x34290, SIM_LO_HI},
   {SIM_GE_DIST,  ~G101,       0, 0,  4, 0x362b0, 8, 0x342b0, SIM_LO_HI},
   {SIM_GE_SE,    ~G101,       0, 0,  4, 0x362d0, 8, 0x342d0, SIM_LO_HI},
   {SIM_GL1A,     ~G12,        0, 0,  2, 0x37700, 8, 0x35700, SIM_LO_HI},
   {SIM_GL1A,     ~G12,        0, 2,  2, 0x3770c, 4, 0x35710, SIM_LO_HI},
   {SIM_GL1A,     G12,         0, 0,  4, 0x37700, 8, 0x35700, SIM_LO_HI},
   {SIM_GL1C,     ~G12,        0, 0,  2, 0x36e80, 8, 0x34e80, SIM_LO_HI},
   {SIM_GL1C,     ~G12,        0, 2,  2, 0x36e8c, 4, 0x34e90, SIM_LO_HI},
   {SIM_GL1C,     G12,         0, 0,  4, 0x36e80, 8, 0x34e80, SIM_LO_HI},
   {SIM_GL1XA,    G12,         0, 0,  4, 0x37720, 8, 0x35720, SIM_LO_HI},
   {SIM_GL1XC,    G12,         0, 0,  4, 0x36ea0, 8, 0x34ea0, SIM_LO_HI},
   {SIM_GL2A,     ~G12,        0, 0,  3, 0x36e40, 8, 0x34e40, SIM_LO_HI},
   {SIM_GL2A,     ~G12,        0, 3,  1, 0x36e54, 0, 0x34e58, SIM_LO_HI},
   {SIM_GL2A,     G12,         0, 0,  4, 0x36e40, 8, 0x34e40, SIM_LO_HI},
   {SIM_GL2C,     ~G12,        0, 0,  3, 0x36e00, 8, 0x34e00, SIM_LO_HI},
   {SIM_GL2C,     ~G12,        0, 3,  1, 0x36e14, 0, 0x34e18, SIM_LO_HI},
   {SIM_GL2C,     G12,         0, 0,  4, 0x36e00, 8, 0x34e00, SIM_LO_HI},
   {SIM_GRBM,     ALL,         0, 0,  1, 0x36100, 0, 0x34100, SIM_LO_HI},
   {SIM_GRBM,     ALL,         0, 1,  1, 0x36104, 0, 0x3410c, SIM_LO_HI},
   {SIM_GUS,      G101,        0, 0,  2, 0x33100, 4, 0x330f8, SIM_CFG, 0x33108},
   {SIM_GUS,      ~G12,        0, 2,  1, 0x37800, 0, 0x35900, SIM_LO_HI},
   {SIM_GUS,      G103 | G11,  0, 0,  2, 0x3780c, 4, 0x35908, SIM_CFG, 0x37814},
   {SIM_MC_VM_L2, G101 | G103, 0, 0,  8, 0x374b0, 4, 0x353a0, SIM_CFG, 0x374d0},
   {SIM_MC_VM_L2, G11 | G12,   0, 0,  8, 0x374c0, 4, 0x35390, SIM_CFG, 0x374e0},
   {SIM_PA,       ALL,         0, 0,  4, 0x36400, 8, 0x34400, SIM_LO_HI},
   {SIM_PC,       G11,         0, 0,  4, 0x36630, 4, 0x34634, SIM_HI_LO},
   {SIM_PC,       G12,         0, 0,  4, 0x36640, 4, 0x34634, SIM_HI_LO},
   {SIM_PH,       ~G12,        0, 0,  2, 0x37600, 8, 0x35600, SIM_LO_HI},
   {SIM_PH,       ~G12,        0, 2,  6, 0x3760c, 4, 0x35610, SIM_LO_HI},
   {SIM_RMI,      ~G12,        0, 0,  2, 0x37400, 8, 0x35300, SIM_LO_HI},
   {SIM_RMI,      ~G12,        1, 0,  2, 0x3740c, 8, 0x35310, SIM_LO_HI},
   {SIM_SC,       ALL,         0, 0,  2, 0x36500, 8, 0x34500, SIM_LO_HI},
   {SIM_SC,       ALL,         0, 2,  6, 0x3650c, 4, 0x34510, SIM_LO_HI},
   {SIM_SPI,      ~G12,        0, 0,  4, 0x36600, 4, 0x34604, SIM_HI_LO},
   {SIM_SPI,      ~G12,        0, 4,  2, 0x36620, 4, 0x34624, SIM_HI_LO},
   {SIM_SPI,      G12,         0, 0,  6, 0x36600, 4, 0x34604, SIM_HI_LO},
   {SIM_SQ,       G101 | G103, 0, 0, 16, 0x36700, 4, 0x34700, SIM_LO_HI},
   {SIM_SQ,       G11 | G12,   0, 0,  8, 0x36740, 4, 0x34790, SIM_LO_HI},
   {SIM_SQ_WGP,   G11 | G12,   0, 0,  8, 0x36700, 8, 0x34700, SIM_LO_ONLY},
   {SIM_SX,       ALL,         0, 0,  4, 0x36900, 4, 0x34900, SIM_LO_HI},
   {SIM_TA,       ALL,         0, 0,  2, 0x36b00, 8, 0x34b00, SIM_LO_HI},
   {SIM_TCP,      ALL,         0, 0,  3, 0x36d00, 8, 0x34d00, SIM_LO_HI},
   {SIM_TCP,      ALL,         0, 3,  1, 0x36d14, 0, 0x34d18, SIM_LO_HI},
   {SIM_TD,       ALL,         0, 0,  2, 0x36c00, 8, 0x34c00, SIM_LO_HI},
   {SIM_WGS,      G12,         0, 0,  1, 0x376cc, 0, 0x356c8, SIM_LO_HI},
   {SIM_WGS,      G12,         0, 1,  1, 0x376c0, 0, 0x356c0, SIM_LO_HI},
};
/* clang-format on */

const unsigned sim_num_counter_runs = ARRAY_SIZE(sim_counter_runs);
