/* SPDX-License-Identifier: MIT */

#include "amd/ac_family.h"

/* Revisions: PAL, src/core/hw/amdgpu_asic.h. Units: InitializeGpuChipProperties in PAL's
 * gfx9Device.cpp and gfx12Device.cpp, with the SDMA engines whose registers its headers have. PCI
 * ids: the same header, Linux's amdgpu_drv.c, libdrm's amdgpu.ids and GPUPerfAPI's
 * counter_generator_tests.h.
 *
 * PAL's Linux code overrides near_wgps with 4 on all of gfx11, which leaves the fifth WGP of Navi32
 * and Strix Halo on a side that its own table calls empty. We follow the table, which for both
 * Strix chips has the number only in a comment.
 *
 * PAL does not list Van Gogh. Its revisions and near_wgps are Mesa's (src/amd/addrlib and
 * src/amd/common/ac_spm.c); its event ranges, GL2A and EA are taken to be Rembrandt's.
 *
 * The gfx9 chips are from PAL of May 2023. Vega 20's revisions end where Mesa's ac_gpu_info.c
 * starts MI100's. Raven and Raven 2 share their PCI ids. Renoir's target is KFD's (kfd_device.c).
 *
 * Nor does PAL list Navi44. Its revisions are Mesa's, its blocks aqlprofile's (gfx12_block_info.h)
 * and its arrays those of real recordings; its event ranges and RBs are taken to be Navi48's.
 */
/* clang-format off */
const struct ac_family ac_families[] = {
   /*                                                        kernel  revisions   near gl2a ea sdma  se sa  cu rb  l2  board   PCI ids         RB bug */
   {"vega10",      "gfx900",  AC_GFX9,    AC_EVENTS_NONE,       141, 0x01, 0x14,    0,  0,  0,  0,   4, 1, 16, 4, 16, 0x687f, 0x6860, 0x687f},
   {"vega12",      "gfx904",  AC_GFX9,    AC_EVENTS_NONE,       141, 0x14, 0x28,    0,  0,  0,  0,   4, 1,  5, 2,  8, 0x69af, 0x69a0, 0x69af},
   {"vega20",      "gfx906",  AC_GFX9,    AC_EVENTS_NONE,       141, 0x28, 0x32,    0,  0,  0,  0,   4, 1, 16, 4, 16, 0x66af, 0x66a0, 0x66af},
   {"raven",       "gfx902",  AC_GFX9,    AC_EVENTS_NONE,       142, 0x01, 0x81,    0,  0,  0,  0,   1, 1, 11, 2,  4, 0x15dd, 0x15d8, 0x15dd},
   {"raven2",      "gfx909",  AC_GFX9,    AC_EVENTS_NONE,       142, 0x81, 0x90,    0,  0,  0,  0,   1, 1,  3, 1,  2, 0x15d8, 0x15d8, 0x15dd},
   {"renoir",      "gfx90c",  AC_GFX9,    AC_EVENTS_NONE,       142, 0x91, 0xff,    0,  0,  0,  0,   1, 1,  8, 2,  4, 0x15e7, 0x1636, 0x164c},
   {"navi10",      "gfx1010", AC_GFX10_1, AC_EVENTS_NAVI10,     143, 0x01, 0x0a,    3,  4, 16,  2,   2, 2, 10, 8, 16, 0x731f, 0x7310, 0x731f},
   {"navi12",      "gfx1011", AC_GFX10_1, AC_EVENTS_NAVI10,     143, 0x0a, 0x14,    3,  4, 16,  2,   2, 2, 10, 8, 16, 0x7360, 0x7360, 0x7362},
   {"navi14",      "gfx1012", AC_GFX10_1, AC_EVENTS_NAVI10,     143, 0x14, 0x28,    3,  2,  8,  2,   1, 2, 12, 8,  8, 0x7340, 0x7340, 0x734f},
   {"navi21",      "gfx1030", AC_GFX10_3, AC_EVENTS_NAVI21,     143, 0x28, 0x32,    5,  4, 16,  2,   4, 2, 10, 4, 16, 0x73bf, 0x73a0, 0x73bf},
   {"navi22",      "gfx1031", AC_GFX10_3, AC_EVENTS_NAVI22,     143, 0x32, 0x3c,    5,  2, 16,  2,   2, 2, 10, 4, 12, 0x73df, 0x73c0, 0x73df},
   {"navi23",      "gfx1032", AC_GFX10_3, AC_EVENTS_NAVI22,     143, 0x3c, 0x46,    4,  2,  8,  2,   2, 2,  8, 4,  8, 0x73ff, 0x73e0, 0x73ff, true},
   {"vangogh",     "gfx1033", AC_GFX10_3, AC_EVENTS_REMBRANDT,  144, 0x01, 0xff,    4,  4,  4,  1,   1, 1,  8, 2,  4, 0x163f, 0x163f, 0x163f, true},
   {"navi24",      "gfx1034", AC_GFX10_3, AC_EVENTS_NAVI22,     143, 0x46, 0x50,    5,  2,  8,  1,   1, 2,  8, 2,  8, 0x743f, 0x7420, 0x743f, true},
   {"rembrandt",   "gfx1035", AC_GFX10_3, AC_EVENTS_REMBRANDT,  146, 0x01, 0xff,    3,  4,  4,  1,   1, 2,  6, 4,  4, 0x1681, 0x164d, 0x164d, true},
   {"raphael",     "gfx1036", AC_GFX10_3, AC_EVENTS_REMBRANDT,  149, 0x01, 0xff,    1,  2,  2,  1,   1, 1,  2, 1,  2, 0x164e, 0x164e, 0x164e},
   {"mendocino",   "gfx1036", AC_GFX10_3, AC_EVENTS_REMBRANDT,  151, 0x01, 0xff,    1,  2,  2,  1,   1, 1,  2, 1,  2, 0x1506, 0x1506, 0x1506},
   {"navi31",      "gfx1100", AC_GFX11,   AC_EVENTS_NAVI31,     145, 0x01, 0x10,    4,  4, 24,  2,   6, 2,  8, 4, 24, 0x744c, 0x744c, 0x744c},
   {"navi32",      "gfx1101", AC_GFX11,   AC_EVENTS_NAVI31,     145, 0x20, 0xff,    5,  2, 16,  2,   3, 2, 10, 4, 16, 0x747e, 0x7460, 0x747e},
   {"navi33",      "gfx1102", AC_GFX11,   AC_EVENTS_NAVI33,     145, 0x10, 0x20,    4,  2,  8,  2,   2, 2,  8, 4,  8, 0x7480, 0x7480, 0x7480},
   {"phoenix",     "gfx1103", AC_GFX11,   AC_EVENTS_PHOENIX,    148, 0x01, 0x80,    3,  4,  4,  1,   1, 2,  6, 4,  4, 0x15bf, 0x15bf, 0x15bf},
   {"phoenix2",    "gfx1103", AC_GFX11,   AC_EVENTS_PHOENIX,    148, 0x80, 0xc0,    2,  4,  4,  1,   1, 1,  4, 1,  4, 0x15c8, 0x15c8, 0x15c8},
   {"hawk_point1", "gfx1103", AC_GFX11,   AC_EVENTS_PHOENIX,    148, 0xc0, 0xf0,    3,  4,  4,  1,   1, 2,  6, 4,  4, 0x1900, 0x1900, 0x1900},
   {"hawk_point2", "gfx1103", AC_GFX11,   AC_EVENTS_PHOENIX,    148, 0xf0, 0xff,    2,  4,  4,  1,   1, 1,  4, 1,  4, 0x1901, 0x1901, 0x1901},
   {"strix1",      "gfx1150", AC_GFX11_5, AC_EVENTS_PHOENIX,    150, 0x01, 0x40,    4,  4,  4,  1,   1, 2,  8, 4,  4, 0x150e, 0x150e, 0x150e},
   {"strix_halo",  "gfx1151", AC_GFX11_5, AC_EVENTS_STRIX_HALO, 150, 0xc0, 0xff,    5,  4,  8,  1,   2, 2, 10, 4,  8, 0x1586, 0x1586, 0x1586},
   {"navi44",      "gfx1200", AC_GFX12,   AC_EVENTS_NAVI48,     152, 0x40, 0x50,    4,  4, 18,  2,   2, 2,  8, 4, 16, 0x7590, 0x7590, 0x7590},
   {"navi48",      "gfx1201", AC_GFX12,   AC_EVENTS_NAVI48,     152, 0x50, 0xff,    4,  4, 36,  2,   4, 2,  8, 4, 32, 0x7550, 0x7550, 0x7550},
};
/* clang-format on */

const uint32_t ac_num_families = ARRAY_SIZE(ac_families);

const struct ac_family *
ac_family_find(uint32_t kernel_family, uint32_t external_rev)
{
   for (uint32_t i = 0; i < ac_num_families; i++) {
      const struct ac_family *family = &ac_families[i];
      if (family->kernel_family == kernel_family && external_rev >= family->first_rev &&
          external_rev < family->end_rev)
         return family;
   }
   return NULL;
}

static bool
has_pci_id(const struct ac_family *family, uint32_t id)
{
   return id == family->pci_device_id || (id >= family->first_pci_id && id <= family->last_pci_id);
}

static uint32_t
count_cus(const struct ac_family *family)
{
   return family->num_se * family->num_sa_per_se * family->cus_per_sa;
}

/* False for a description without CUs, which says nothing of its die. */
static bool
has_room_for(const struct ac_family *family, const struct gpuprof_amd_chip_desc *desc)
{
   bool has_cus = false;

   for (uint32_t se = 0; se < GPUPROF_AMD_MAX_SE; se++) {
      for (uint32_t sa = 0; sa < GPUPROF_AMD_MAX_SA_PER_SE; sa++) {
         const bool has_array = se < family->num_se && sa < family->num_sa_per_se;

         if (desc->cu_mask[se][sa] >> (has_array ? family->cus_per_sa : 0))
            return false;
         has_cus |= desc->cu_mask[se][sa] != 0;
      }
   }
   return has_cus && desc->num_se <= family->num_se;
}

/* The smallest die that has room for the CUs, or else the largest; NULL if there is no candidate.
 */
static const struct ac_family *
choose_family(const struct gpuprof_amd_chip_desc *desc, enum ac_gfx_level gfx_level,
              bool needs_pci_id)
{
   const struct ac_family *tightest = NULL, *largest = NULL;

   for (uint32_t i = 0; i < ac_num_families; i++) {
      const struct ac_family *family = &ac_families[i];
      if (family->gfx_level != gfx_level ||
          (needs_pci_id && !has_pci_id(family, desc->pci_device_id)))
         continue;
      if (has_room_for(family, desc) && (!tightest || count_cus(family) < count_cus(tightest)))
         tightest = family;
      if (!largest || count_cus(family) > count_cus(largest))
         largest = family;
   }
   return tightest ? tightest : largest;
}

void
ac_chip_desc_set_family(struct gpuprof_amd_chip_desc *desc, enum ac_gfx_level gfx_level)
{
   const struct ac_family *listed = choose_family(desc, gfx_level, true);
   const struct ac_family *family = listed ? listed : choose_family(desc, gfx_level, false);

   if (family) {
      desc->family = family->kernel_family;
      desc->external_rev = family->first_rev;
   }
}
