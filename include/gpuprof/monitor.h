/* SPDX-License-Identifier: MIT */

/**
 * A monitor: a plan that the kernel samples, across all processes, with no packets. This is how
 * Intel GPUs stream. A GPU takes one at a time, and a driver's own queries count as one.
 */

#ifndef GPUPROF_MONITOR_H
#define GPUPROF_MONITOR_H

#include <gpuprof/plan.h>

GPUPROF_BEGIN_DECLS

struct gpuprof_monitor;

/** Consecutive reports of the hardware, each of the plan's sample_size_B. */
struct gpuprof_reports {
   size_t struct_size;
   const void *data;
   uint32_t num_reports;
   /** GPUPROF_FLAG_LOST if reports are missing before the first. */
   uint32_t flags;
   /** The first does not follow any earlier one: sampling began, or began again. */
   bool starts_run;
};

/** One moment in CLOCK_MONOTONIC and in the GPU's timestamps. */
struct gpuprof_clocks {
   uint64_t cpu_ns;
   uint64_t gpu_ticks;
};

/**
 * Start sampling the GPU behind a DRM file descriptor, which the monitor duplicates. Returns
 * -EACCES without the privilege, -EBUSY while another profiler has the unit, and -ENOTSUP if this
 * GPU samples through streams instead.
 */
GPUPROF_API int
gpuprof_monitor_open(const struct gpuprof_plan *plan, int drm_fd, struct gpuprof_monitor **out);

/** A descriptor that polls as readable when there are reports. It stays the monitor's. */
GPUPROF_API int
gpuprof_monitor_get_fd(const struct gpuprof_monitor *monitor);

/** The next reports, valid until the next call. Never waits: *out is NULL if there are none. */
GPUPROF_API int
gpuprof_monitor_read(struct gpuprof_monitor *monitor, const struct gpuprof_reports **out);

/**
 * The same, but it stops after the first report that is later than a recent GPU timestamp. Those
 * that follow are kept for another read, and may not make the file descriptor readable.
 */
GPUPROF_API int
gpuprof_monitor_read_until(struct gpuprof_monitor *monitor, uint64_t gpu_ticks,
                           const struct gpuprof_reports **out);

/** Whether a report later than a recent GPU timestamp has been read. */
GPUPROF_API bool
gpuprof_monitor_has_passed(const struct gpuprof_monitor *monitor, uint64_t gpu_ticks);

/** The time now, for gpuprof_writer_add_clocks(). */
GPUPROF_API int
gpuprof_monitor_get_clocks(const struct gpuprof_monitor *monitor, struct gpuprof_clocks *out);

/** Stop sampling, and give back what was taken from the kernel. */
GPUPROF_API void
gpuprof_monitor_close(struct gpuprof_monitor *monitor);

GPUPROF_END_DECLS

#endif
