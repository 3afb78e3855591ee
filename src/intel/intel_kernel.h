/* SPDX-License-Identifier: MIT */

#ifndef INTEL_KERNEL_H
#define INTEL_KERNEL_H

#include "intel/intel_plan.h"
#include "registers/xe_drm.h"
#include "util/clock.h"

/* An open OA stream. */
struct intel_stream {
   const struct intel_plan *plan;
   int drm_fd;
   int fd;
   /* On xe, an engine of the stream's unit, whose timestamps are the reports'. */
   struct xe_engine_id engine;
   /* The rate of the reports' time; 0 if the kernel does not say. */
   uint64_t report_time_hz;

   uint8_t *buffer;
   uint32_t buffer_size_B;
   /* What has been read but not yet handed on. */
   uint32_t pending_offset_B;
   uint32_t pending_end_B;

   /* What is known to precede the next report. */
   bool has_lost_reports;
   bool has_restarted;
};

/* What differs between i915 and xe. These return negative errno, and log nothing. */
struct intel_kernel {
   const char *name;
   /* The sysctls that keep users from profiling, and from sampling fast. The second may be NULL. */
   const char *paranoid_sysctl;
   const char *rate_sysctl;

   int (*describe)(int drm_fd, struct gpuprof_intel_chip_desc *desc);
   /* Returns the configuration's id. */
   int (*add_config)(const struct intel_plan *plan, int drm_fd, const char *guid);
   int (*remove_config)(int drm_fd, uint64_t config_id);
   /* Set the stream's fd, which never blocks and closes on exec. */
   int (*open_stream)(struct intel_stream *stream, uint64_t config_id);
   /* Put consecutive reports at the start of the buffer, and return how many; 0 if none wait. */
   int (*read_reports)(struct intel_stream *stream);
   /* For gp_pair_clocks(). */
   int (*read_timestamp)(const struct intel_stream *stream, struct gp_clock_pair *pair);
};

extern const struct intel_kernel intel_i915, intel_xe;
extern const struct gp_monitor_ops intel_monitor_ops;

static inline const struct intel_kernel *
intel_get_kernel(const struct intel_chip *chip)
{
   return chip->desc.kernel == GPUPROF_INTEL_XE ? &intel_xe : &intel_i915;
}

/* Returns the ioctl's result, or negative errno. */
int
intel_ioctl(int fd, unsigned long request, void *argument);

/* The number in a file under the sysfs folder of the device's primary node; 0 if there is none. */
uint64_t
intel_read_sysfs(int drm_fd, const char *name);

/* Log why the kernel refused to do something, and what would help. Returns the error. */
int
intel_fail_refused(const struct intel_chip *chip, int error, const char *action);

#endif
