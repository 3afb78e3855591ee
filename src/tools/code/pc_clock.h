/* SPDX-License-Identifier: MIT */

/* The times of PC samples count from the earliest sample or dispatch, and they come in any order.
 */

#ifndef TOOLS_CODE_PC_CLOCK_H
#define TOOLS_CODE_PC_CLOCK_H

#include <gpuprof/pc_samples.h>

#include "util/clock.h"
#include "util/macros.h"

struct pc_clock {
   const struct gpuprof_capture *capture;
   /* The earliest time that it has read; UINT64_MAX without any. */
   uint64_t start_ns;
};

/* A filter may hide the start, and then the capture knows it. */
static inline struct pc_clock
make_pc_clock(const struct gpuprof_capture *capture)
{
   const struct gpuprof_capture_info *info = gpuprof_capture_get_info(capture);

   return (struct pc_clock){capture, info->has_pc_start ? info->pc_start_ns : UINT64_MAX};
}

/* These return whether the time is known. The start is not yet taken from it. */

static inline bool
pc_clock_read(struct pc_clock *clock, uint32_t source, uint64_t ticks, uint64_t *time_ns)
{
   const uint64_t hz = gpuprof_capture_get_pc_source(clock->capture, source)->timestamp_hz;

   *time_ns = gp_ticks_to_ns(ticks, hz);
   if (hz)
      clock->start_ns = MIN2(clock->start_ns, *time_ns);
   return hz;
}

static inline bool
pc_clock_read_sample(struct pc_clock *clock, const struct gpuprof_pc_sample *sample,
                     uint64_t *time_ns)
{
   return sample->has_ticks && pc_clock_read(clock, sample->source, sample->ticks, time_ns);
}

static inline bool
pc_clock_read_dispatch(struct pc_clock *clock, uint32_t source,
                       const struct gpuprof_pc_dispatch *dispatch, uint64_t *time_ns)
{
   return dispatch->ticks && pc_clock_read(clock, source, dispatch->ticks, time_ns);
}

#endif
