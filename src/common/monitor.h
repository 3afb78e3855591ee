/* SPDX-License-Identifier: MIT */

#ifndef GP_MONITOR_H
#define GP_MONITOR_H

#include <gpuprof/monitor.h>

/* The head of each vendor's monitor, which sets the first two and zeroes the rest. */
struct gpuprof_monitor {
   const struct gpuprof_plan *plan;
   int stream_fd;

   /* What the vendor has read: the part that was last handed on, and the rest. */
   struct gpuprof_reports given;
   struct gpuprof_reports kept;
   /* The time in the last report that was handed on, if any was. */
   uint64_t last_ticks;
   /* Roughly, the CPU's time up to which all reports have been handed on. */
   uint64_t last_ns;
};

struct gp_monitor_ops {
   int (*open)(const struct gpuprof_plan *plan, int drm_fd, struct gpuprof_monitor **out);
   /* Leaves out alone if there are no reports. */
   int (*read)(struct gpuprof_monitor *monitor, struct gpuprof_reports *out);
   int (*get_clocks)(const struct gpuprof_monitor *monitor, struct gpuprof_clocks *out);
   void (*close)(struct gpuprof_monitor *monitor);
};

#endif
