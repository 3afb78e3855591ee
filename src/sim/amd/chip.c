/* SPDX-License-Identifier: MIT */

#include "sim/amd/chip.h"

#include <strings.h>

#include "util/macros.h"

/* Sources:
 *  - Counts: PAL, InitializeGpuChipProperties() in src/core/hw/gfxip/gfx9/gfx9Device.cpp and
 *    gfx12/gfx12Device.cpp. PAL has no VanGogh: that is from Mesa's dump of a real one,
 *    src/amd/drm-shim/amdgpu_devices.c, with Rembrandt's GL2As and EAs. So is all of Vega10.
 *    Navi44 is taken to be half of Navi48, with Mesa's revision.
 *  - Families, revisions and PCI ids: PAL, src/core/hw/amdgpu_asic.h; Mesa's dumps; libdrm's
 *    amdgpu.ids; GPUPerfAPI, source/gpu_perf_api_vk/vk_utils.cc.
 *  - GB_ADDR_CONFIG and gfx10 firmware: Mesa's dump of a chip of the same class.
 *
 * Later firmware versions are chosen to fall on both sides of PAL's limits: see rules.c. Clocks
 * and sizes are round figures of the right order.
 */

/* clang-format off */
static const struct sim_amd_platform
   /*                           APU    address     ME    PFP   MEC  feature  MHz: shader, memory, reference */
   vega      = {SIM_GFX9,  false, 0x2a114042, { 166,  194,33236, 53}, 1620,  945,  27},
   navi1x    = {SIM_GFX10_1, false, 0x100044, { 100,  155,  146, 34}, 2000, 1000, 100},
   navi2x    = {SIM_GFX10_3, false, 0x000444, {  64,   95,  104, 42}, 2000, 1000, 100},
   apu103    = {SIM_GFX10_3, true,  0x000142, {  64,   95,   98, 41}, 1600, 1600, 100},
   small_apu = {SIM_GFX10_3, true,  0x000042, {  13,   13,   18, 38}, 1600, 1600, 100},
   navi3x    = {SIM_GFX11,   false, 0x000545, {2300, 2300, 2400, 29}, 2000, 1000, 100},
   apu11     = {SIM_GFX11,   true,  0x000142, {  40,   50,   40, 35}, 2000, 1600, 100},
   navi4x    = {SIM_GFX12,   false, 0x000545, {2600, 2600, 2700, 29}, 2000, 1000, 100};

/* Name, target, alias, platform; PCI id, PCI revision, family, external revision; GC version.
 * SEs, SAs, WGPs, near WGPs, RBs, GL2As, GL2Cs, EAs; bus width, VGPRs, L2, MALL; harvesting.
 */
static const struct sim_amd_chip chips[] = {
   {"vega10", "gfx900", NULL, &vega, {0x687f, 0xc1, 141, 0x01}, {9, 0, 1},
    {4, 1, 8, 8, 4, 0, 16, 16}, {2048, 256, 4096, 0}},
   {"navi10", "gfx1010", NULL, &navi1x, {0x731f, 0xc1, 143, 0x03}, {10, 1, 10},
    {2, 2, 5, 3, 8, 4, 16, 16}, {256, 1024, 4096, 0}},
   {"navi12", "gfx1011", NULL, &navi1x, {0x7360, 0x00, 143, 0x0a}, {10, 1, 2},
    {2, 2, 5, 3, 8, 4, 16, 16}, {256, 1024, 4096, 0}},
   {"navi14", "gfx1012", NULL, &navi1x, {0x7340, 0x00, 143, 0x14}, {10, 1, 1},
    {1, 2, 6, 3, 8, 2, 8, 8}, {128, 1024, 2048, 0}},
   {"navi21", "gfx1030", NULL, &navi2x, {0x73bf, 0xc0, 143, 0x29}, {10, 3, 0},
    {4, 2, 5, 5, 4, 4, 16, 16}, {256, 1024, 4096, 128}},
   {"navi21-harvested", "gfx1030", NULL, &navi2x, {0x73bf, 0xc3, 143, 0x29}, {10, 3, 0},
    {4, 2, 5, 5, 4, 4, 16, 16}, {256, 1024, 4096, 128}, {[1] = {0x1f, 0x1f}}},
   {"navi22", "gfx1031", NULL, &navi2x, {0x73df, 0xc0, 143, 0x32}, {10, 3, 2},
    {2, 2, 5, 5, 4, 2, 12, 16}, {192, 1024, 3072, 96}},
   {"navi22-uneven", "gfx1031", NULL, &navi2x, {0x73df, 0x00, 143, 0x32}, {10, 3, 2},
    {2, 2, 5, 5, 4, 2, 12, 16}, {160, 1024, 2560, 80}, {{0x00, 0x04}, {0x18, 0x01}}, 0x030},
   {"navi23", "gfx1032", NULL, &navi2x, {0x73ff, 0xc1, 143, 0x3c}, {10, 3, 4},
    {2, 2, 4, 4, 4, 2, 8, 8}, {128, 1024, 2048, 32}},
   {"navi23-harvested", "gfx1032", NULL, &navi2x, {0x73ff, 0xc7, 143, 0x3c}, {10, 3, 4},
    {2, 2, 4, 4, 4, 2, 8, 8}, {128, 1024, 2048, 32}, {{0x01, 0x00}, {0x00, 0x08}}, 0, 0x80},
   {"vangogh", "gfx1033", NULL, &apu103, {0x163f, 0xae, 144, 0x01}, {10, 3, 1},
    {1, 1, 4, 4, 2, 4, 4, 4}, {128, 1024, 1024, 0}},
   {"navi24", "gfx1034", NULL, &navi2x, {0x743f, 0xc1, 143, 0x46}, {10, 3, 5},
    {1, 2, 4, 5, 2, 2, 8, 8}, {64, 1024, 1024, 16}},
   {"rembrandt", "gfx1035", NULL, &apu103, {0x1681, 0x00, 146, 0x01}, {10, 3, 3},
    {1, 2, 3, 3, 4, 4, 4, 4}, {128, 1024, 2048, 0}},
   {"raphael", "gfx1036", "raphael_mendocino", &small_apu, {0x164e, 0x00, 149, 0x02}, {10, 3, 6},
    {1, 1, 1, 1, 1, 2, 2, 2}, {128, 1024, 256, 0}},
   {"mendocino", "gfx1036", NULL, &small_apu, {0x1506, 0x00, 151, 0x01}, {10, 3, 7},
    {1, 1, 1, 1, 1, 2, 2, 2}, {64, 1024, 256, 0}},
   {"navi31", "gfx1100", NULL, &navi3x, {0x744c, 0xc8, 145, 0x01}, {11, 0, 0},
    {6, 2, 4, 4, 4, 4, 24, 24}, {384, 1536, 6144, 96}},
   {"navi31-harvested", "gfx1100", NULL, &navi3x, {0x744c, 0x00, 145, 0x01}, {11, 0, 0},
    {6, 2, 4, 4, 4, 4, 24, 24}, {384, 1536, 6144, 96}, {[2] = {0x0f, 0x0f}, [5] = {0x00, 0x02}}},
   {"navi32", "gfx1101", NULL, &navi3x, {0x73df, 0x00, 145, 0x20}, {11, 0, 3},
    {3, 2, 5, 5, 4, 2, 16, 16}, {256, 1536, 4096, 64}},
   {"navi33", "gfx1102", NULL, &navi3x, {0x73f0, 0x00, 145, 0x10}, {11, 0, 2},
    {2, 2, 4, 4, 4, 2, 8, 8}, {128, 1024, 2048, 32}},
   {"phoenix", "gfx1103", "gfx1103_r1", &apu11, {0x15bf, 0x00, 148, 0x01}, {11, 0, 1},
    {1, 2, 3, 3, 4, 4, 4, 4}, {128, 1024, 2048, 0}},
   {"phoenix2", "gfx1103", "gfx1103_r2", &apu11, {0x15c8, 0x00, 148, 0x80}, {11, 0, 4},
    {1, 1, 2, 2, 1, 4, 4, 4}, {128, 1024, 1024, 0}},
   {"hawk_point1", "gfx1103", NULL, &apu11, {0x1900, 0x00, 148, 0xc0}, {11, 0, 1},
    {1, 2, 3, 3, 4, 4, 4, 4}, {128, 1024, 2048, 0}},
   {"hawk_point2", "gfx1103", NULL, &apu11, {0x1901, 0x00, 148, 0xf0}, {11, 0, 4},
    {1, 1, 2, 2, 1, 4, 4, 4}, {128, 1024, 1024, 0}},
   {"gfx1150", "gfx1150", "strix1", &apu11, {0x150e, 0x00, 150, 0x01}, {11, 5, 0},
    {1, 2, 4, 4, 4, 4, 4, 4}, {128, 1024, 2048, 0}},
   {"gfx1151", "gfx1151", "strix_halo", &apu11, {0x1586, 0x00, 150, 0xc1}, {11, 5, 1},
    {2, 2, 5, 5, 4, 4, 8, 8}, {256, 1536, 2048, 32}},
   {"gfx1200", "gfx1200", "navi44", &navi4x, {0x7590, 0x00, 152, 0x41}, {12, 0, 0},
    {2, 2, 4, 4, 4, 4, 16, 18}, {128, 1536, 4096, 32}},
   {"gfx1201", "gfx1201", "navi48", &navi4x, {0x7550, 0x00, 152, 0x51}, {12, 0, 1},
    {4, 2, 4, 4, 4, 4, 32, 36}, {256, 1536, 8192, 64}},
};
/* clang-format on */

const struct sim_amd_chip *
sim_amd_get_chip(unsigned index)
{
   return index < ARRAY_SIZE(chips) ? &chips[index] : NULL;
}

const struct sim_amd_chip *
sim_amd_find_chip(const char *name)
{
   for (const struct sim_amd_chip *chip = chips; chip < chips + ARRAY_SIZE(chips); chip++) {
      if (!strcasecmp(name, chip->name) || !strcasecmp(name, chip->target) ||
          (chip->alias && !strcasecmp(name, chip->alias)))
         return chip;
   }
   return NULL;
}

uint32_t
sim_amd_get_wgp_mask(const struct sim_amd_chip *chip, unsigned se, unsigned sa)
{
   if (se >= chip->count.ses || sa >= chip->count.sas_per_se)
      return 0;
   return BITFIELD_MASK(chip->count.wgps_per_sa) & ~chip->missing_wgps[se][sa];
}

unsigned
sim_amd_count_wgps(const struct sim_amd_chip *chip, unsigned se)
{
   unsigned count = 0;

   for (unsigned sa = 0; sa < chip->count.sas_per_se; sa++)
      count += __builtin_popcount(sim_amd_get_wgp_mask(chip, se, sa));
   return count;
}

bool
sim_amd_has_rb(const struct sim_amd_chip *chip, unsigned rb)
{
   return sim_amd_count_wgps(chip, rb / chip->count.rbs_per_se) && !(chip->missing_rbs >> rb & 1);
}
