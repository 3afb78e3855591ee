/* SPDX-License-Identifier: MIT */

#include <errno.h>

#include "common/monitor.h"
#include "intel/intel_chip.h"

extern const struct gp_monitor_ops intel_monitor_ops;
const struct gp_monitor_ops intel_monitor_ops = {0};

int
intel_chip_from_fd(int drm_fd, bool simulated, const struct gpuprof_log *log,
                   struct gpuprof_chip **out)
{
   return -ENODEV;
}
