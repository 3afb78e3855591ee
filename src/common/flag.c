/* SPDX-License-Identifier: MIT */

#include <gpuprof/base.h>

#include "util/macros.h"

const char *
gpuprof_flag_get_name(uint32_t flag)
{
   static const char *const names[] = {
      "simulated", "saturated", "wrapped",        "lost",      "truncated",
      "multipass", "clamped",   "unstable-clock", "estimated",
   };

   for (unsigned bit = 0; bit < ARRAY_SIZE(names); bit++) {
      if (flag == BITFIELD_BIT(bit))
         return names[bit];
   }
   return NULL;
}
