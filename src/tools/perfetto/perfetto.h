/* SPDX-License-Identifier: MIT */

/* A capture as a Perfetto trace. */

#ifndef TOOLS_PERFETTO_H
#define TOOLS_PERFETTO_H

#include "tools/perfetto/writer.h"
#include "tools/request.h"
#include "tools/views/shader_clock.h"

/* Returns a status. A bad input fails, though the others and what is sound in it are written. */
int
export_perfetto(char **paths, const struct request *request, const char *path, bool force);

/* What the parts of an export share. */
struct timeline {
   const struct view_input *input;
   const struct gpuprof_capture_info *info;
   struct perfetto writer;
   bool is_damaged;
   /* Why the counters are no result; NULL if they are. */
   char *failure;
   /* Of the GPU's timestamps; 0 if unknown. */
   double ns_per_tick;
   struct shader_clock shader_clock;
};

/* Each returns a status. */
int
perfetto_write_samples(struct timeline *timeline);

int
perfetto_write_ranges(struct timeline *timeline);

/* After the ranges. */
int
perfetto_write_occupancy(struct timeline *timeline);

int
perfetto_write_dispatches(struct timeline *timeline);

/* The time of a timestamp, which may lie before the capture's start. */
static inline double
get_time_since_ns(uint64_t ticks, uint64_t start_ticks, double ns_per_tick)
{
   return (double)(int64_t)(ticks - start_ticks) * ns_per_tick;
}

/* Add the capture's correlations, for a timeline that starts at that timestamp. */
void
perfetto_write_clocks(struct timeline *timeline, uint64_t start_ticks, double ns_per_tick);

/* The nearest time that a trace can hold. */
static inline uint64_t
round_time(double time_ns)
{
   return (uint64_t)fmin(fmax(round(time_ns), 0), 0x1p62);
}

#endif
