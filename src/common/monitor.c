/* SPDX-License-Identifier: MIT */

#include "common/monitor.h"

#include "common/chip.h"
#include "common/log.h"
#include "common/plan.h"

int
gpuprof_monitor_open(const struct gpuprof_plan *plan, int drm_fd, struct gpuprof_monitor **out)
{
   const struct gpuprof_chip *chip = plan->chip;

   if (!plan->info.needs_monitor)
      return gp_fail(&chip->log, -ENOTSUP, "this plan is not one that the kernel samples");
   if (chip->from_name) {
      return gp_fail(
         &chip->log, -EINVAL,
         "a chip made from a name cannot be monitored; describe the GPU as the kernel does");
   }
   return chip->vendor->monitor->open(plan, drm_fd, out);
}

int
gpuprof_monitor_get_fd(const struct gpuprof_monitor *monitor)
{
   return monitor->stream_fd;
}

int
gpuprof_monitor_read(struct gpuprof_monitor *monitor, const struct gpuprof_reports **out)
{
   return monitor->plan->chip->vendor->monitor->read(monitor, out);
}

int
gpuprof_monitor_get_clocks(const struct gpuprof_monitor *monitor, struct gpuprof_clocks *out)
{
   return monitor->plan->chip->vendor->monitor->get_clocks(monitor, out);
}

void
gpuprof_monitor_close(struct gpuprof_monitor *monitor)
{
   if (monitor)
      monitor->plan->chip->vendor->monitor->close(monitor);
}
