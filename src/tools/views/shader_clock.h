/* SPDX-License-Identifier: MIT */

/* The rate that puts a thread trace's waves on the same axis as its ranges. */

#ifndef TOOLS_VIEWS_SHADER_CLOCK_H
#define TOOLS_VIEWS_SHADER_CLOCK_H

#include <string.h>

#include <gpuprof/capture.h>

#include "util/clock.h"

/* Sums over the ranges that have a length in both units. */
struct shader_clock {
   double ns;
   double clocks;
};

static inline void
shader_clock_add(struct shader_clock *clock, const struct gpuprof_range *range)
{
   if (range->has_trace && range->duration_ns > 0) {
      clock->ns += range->duration_ns;
      clock->clocks += (double)range->duration_clocks;
   }
}

/* Without such ranges it assumes the chip's highest clock. 0 if that is unknown too: the chip of
 * .att files is only a typical board.
 */
static inline double
shader_clock_get_period_ns(const struct shader_clock *clock,
                           const struct gpuprof_capture_info *info)
{
   const uint64_t hz = info->chip ? gpuprof_chip_get_info(info->chip)->shader_clock_hz : 0;

   if (clock->clocks)
      return clock->ns / clock->clocks;
   return hz && strcmp(info->format, "att") != 0 ? NS_PER_S / (double)hz : 0;
}

#endif
