/* SPDX-License-Identifier: MIT */

/* Sources: IGT's lib/pciids.h for the ids, and Linux's i915_pci.c and xe_pci.c for the versions.
 * The boards are nominal.
 */

#include "sim/intel/chip.h"

#include <strings.h>

#include "util/macros.h"

/* clang-format off */
static const struct sim_intel_chip chips[] = {
   {"hsw",    false, 0x0412, 6,  750,  2, 10,  7, 12500, SIM_OA_A45},
   {"bdw",    false, 0x1616, 9,  800,  3,  8,  7, 12500, SIM_OA_A32U40},
   {"skl",    false, 0x1912, 6,  900,  3,  8,  7, 12000, SIM_OA_A32U40},
   {"icl",    false, 0x8a52, 7, 1100,  8,  8,  7, 12000, SIM_OA_A32U40},
   {"tgl",    false, 0x9a49, 1, 1200,  6, 16,  7, 19200, SIM_OA_A32U40},
   {"dg2",    false, 0x56a0, 8, 1255, 32, 16,  8, 19200, SIM_OA_A24U40, 16},
   {"mtl",    false, 0x7d45, 8, 1270,  4, 16,  8, 19200, SIM_OA_A24U40},
   {"tgl-xe", true,  0x9a49, 1, 1200,  6, 16,  7, 19200, SIM_OA_A32U40},
   {"lnl",    true,  0x64a0, 4, 2004,  8,  8,  8, 19200, SIM_OA_PEC64},
   {"bmg",    true,  0xe20b, 0, 2001, 20,  8,  8, 19200, SIM_OA_PEC64, 12},
   {"ptl",    true,  0xb080, 4, 3000, 12,  8, 10, 19200, SIM_OA_PEC64},
};
/* clang-format on */

const struct sim_intel_chip *
sim_intel_get_chip(unsigned index)
{
   return index < ARRAY_SIZE(chips) ? &chips[index] : NULL;
}

const struct sim_intel_chip *
sim_intel_find_chip(const char *name)
{
   for (size_t i = 0; i < ARRAY_SIZE(chips); i++) {
      if (!strcasecmp(chips[i].name, name))
         return &chips[i];
   }
   return NULL;
}
