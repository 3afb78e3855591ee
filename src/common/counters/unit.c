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
      [GPUPROF_UNIT_MICROSECONDS] = "us",
      [GPUPROF_UNIT_GIGABYTES_PER_SECOND] = "GB/s",
      [GPUPROF_UNIT_THREADS] = "threads",
      [GPUPROF_UNIT_PIXELS] = "pixels",
      [GPUPROF_UNIT_TEXELS] = "texels",
      [GPUPROF_UNIT_MESSAGES] = "messages",
      [GPUPROF_UNIT_EVENTS] = "events",
   };

   return (unsigned)unit < ARRAY_SIZE(names) ? names[unit] : NULL;
}
