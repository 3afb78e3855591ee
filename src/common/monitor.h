/* SPDX-License-Identifier: MIT */

#ifndef GP_MONITOR_H
#define GP_MONITOR_H

#include <gpuprof/monitor.h>

/* The head of each vendor's monitor. */
struct gpuprof_monitor {
   const struct gpuprof_plan *plan;
   int stream_fd;
};

struct gp_monitor_ops {
   int (*open)(const struct gpuprof_plan *plan, int drm_fd, struct gpuprof_monitor **out);
   int (*read)(struct gpuprof_monitor *monitor, const struct gpuprof_reports **out);
   int (*get_clocks)(const struct gpuprof_monitor *monitor, struct gpuprof_clocks *out);
   void (*close)(struct gpuprof_monitor *monitor);
};

#endif
