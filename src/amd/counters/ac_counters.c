/* SPDX-License-Identifier: MIT */

#include "amd/counters/ac_counters.h"

#include "amd/ac_chip.h"
#include "amd/counters/ac_counters_text.h"

const char *
ac_get_counter_definitions(const struct gpuprof_chip *chip)
{
   static const char *const definitions[] = {
      [AC_GFX9] = "",
      [AC_GFX10_1] = gfx10_1_counters,
      [AC_GFX10_3] = gfx10_3_counters,
      [AC_GFX11] = gfx11_counters,
      [AC_GFX11_5] = gfx11_counters,
      [AC_GFX12] = gfx12_counters,
   };

   return definitions[ac_chip(chip)->gfx_level];
}
