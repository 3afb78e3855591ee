/* SPDX-License-Identifier: MIT */

#include <gpuprof/catalog.h>

#include "util/macros.h"

const char *
gpuprof_unit_get_name(enum gpuprof_unit unit)
{
   static const char *const names[] = {
      [GPUPROF_UNIT_ITEMS] = "items",
      [GPUPROF_UNIT_PERCENT] = "percent",
      [GPUPROF_UNIT_CYCLES] = "cycles",
      [GPUPROF_UNIT_BYTES] = "bytes",
      [GPUPROF_UNIT_BYTES_PER_SECOND] = "bytes/s",
      [GPUPROF_UNIT_NANOSECONDS] = "ns",
      [GPUPROF_UNIT_HERTZ] = "hertz",
      [GPUPROF_UNIT_RATIO] = "ratio",
   };

   return (unsigned)unit < ARRAY_SIZE(names) ? names[unit] : NULL;
}
