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

static const struct gp_signal *
get_time_signal(const struct gpuprof_monitor *monitor)
{
   const struct gp_layout *layout = &monitor->plan->layout;

   return &layout->signals[layout->set.time_signal];
}

/* The two clocks share only their low bits, so the nearer way round counts. But if the caller was
 * stopped for minutes, an old report seems far ahead, even of the present. That is read into `now`
 * when first needed.
 */
static bool
has_passed(const struct gpuprof_monitor *monitor, uint64_t gpu_ticks, struct gpuprof_clocks *now)
{
   const uint64_t mask = gp_signal_get_max(get_time_signal(monitor)) & UINT32_MAX;
   const uint64_t lead_ticks = (monitor->last_ticks - gpu_ticks) & mask;

   if (!monitor->given.num_reports || !lead_ticks || lead_ticks > mask / 2)
      return false;
   if (lead_ticks <= monitor->plan->chip->info.timestamp_hz ||
       (!now->cpu_ns && gpuprof_monitor_get_clocks(monitor, now)))
      return true;
   return lead_ticks <= ((now->gpu_ticks - gpu_ticks) & mask);
}

bool
gpuprof_monitor_has_passed(const struct gpuprof_monitor *monitor, uint64_t gpu_ticks)
{
   return has_passed(monitor, gpu_ticks, &(struct gpuprof_clocks){0});
}

static int
read_reports(struct gpuprof_monitor *monitor, const uint64_t *until_ticks,
             const struct gpuprof_reports **out)
{
   struct gpuprof_reports *given = &monitor->given, *kept = &monitor->kept;
   struct gpuprof_clocks now = {0};

   *out = NULL;
   if (until_ticks && gpuprof_monitor_has_passed(monitor, *until_ticks))
      return 0;

   const int result =
      kept->num_reports ? 0 : monitor->plan->chip->vendor->monitor->read(monitor, kept);
   if (result || !kept->num_reports)
      return result;

   *given = *kept;
   given->num_reports = 0;
   kept->flags = 0;
   kept->starts_run = false;
   do {
      monitor->last_ticks = gp_signal_read(get_time_signal(monitor), kept->data);
      kept->data = (const uint8_t *)kept->data + monitor->plan->layout.sample_size_B;
      kept->num_reports--;
      given->num_reports++;
   } while (kept->num_reports && !(until_ticks && has_passed(monitor, *until_ticks, &now)));

   *out = given;
   return 0;
}

int
gpuprof_monitor_read(struct gpuprof_monitor *monitor, const struct gpuprof_reports **out)
{
   return read_reports(monitor, NULL, out);
}

int
gpuprof_monitor_read_until(struct gpuprof_monitor *monitor, uint64_t gpu_ticks,
                           const struct gpuprof_reports **out)
{
   return read_reports(monitor, &gpu_ticks, out);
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
