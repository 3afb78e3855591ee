/* SPDX-License-Identifier: MIT */

#include "common/monitor.h"

#include "common/chip.h"
#include "common/log.h"
#include "common/plan.h"
#include "util/clock.h"

/* The two clocks differ by less than one part in so many. */
#define DRIFT_SHARE 1024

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

   const int result = chip->vendor->monitor->open(plan, drm_fd, out);
   if (!result)
      (*out)->last_ns = gp_get_time_ns(CLOCK_MONOTONIC);
   return result;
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

static uint64_t
get_time_mask(const struct gpuprof_monitor *monitor)
{
   return gp_signal_get_max(get_time_signal(monitor)) & UINT32_MAX;
}

static uint64_t
to_ns(const struct gpuprof_monitor *monitor, uint64_t ticks)
{
   return gp_ticks_to_ns(ticks, monitor->plan->chip->info.timestamp_hz);
}

/* The two clocks share only their low bits, so the nearer way round counts. That says nothing of
 * the old reports that wait for a caller who was stopped for minutes.
 */
static bool
has_passed(const struct gpuprof_monitor *monitor, uint64_t gpu_ticks, uint64_t now_ns)
{
   const uint64_t mask = get_time_mask(monitor);

   return monitor->given.num_reports && ((gpu_ticks - monitor->last_ticks) & mask) > mask / 2 &&
          now_ns - monitor->last_ns < to_ns(monitor, mask / 4);
}

bool
gpuprof_monitor_has_passed(const struct gpuprof_monitor *monitor, uint64_t gpu_ticks)
{
   return has_passed(monitor, gpu_ticks, gp_get_time_ns(CLOCK_MONOTONIC));
}

static void
hand_on_report(struct gpuprof_monitor *monitor, uint64_t now_ns)
{
   struct gpuprof_reports *given = &monitor->given, *kept = &monitor->kept;
   const uint64_t ticks = gp_signal_read(get_time_signal(monitor), kept->data);

   if (!given->starts_run || given->num_reports) {
      const uint64_t step_ns =
         to_ns(monitor, (ticks - monitor->last_ticks) & get_time_mask(monitor));

      /* Erring on the late side keeps a slow clock from falling behind for good. */
      monitor->last_ns = MIN2(monitor->last_ns + step_ns + step_ns / DRIFT_SHARE + 1, now_ns);
   } else if (given->flags & GPUPROF_FLAG_LOST) {
      monitor->last_ns = now_ns;
   }

   monitor->last_ticks = ticks;
   kept->data = (const uint8_t *)kept->data + monitor->plan->layout.sample_size_B;
   kept->num_reports--;
   given->num_reports++;
}

static int
read_reports(struct gpuprof_monitor *monitor, const uint64_t *until_ticks,
             const struct gpuprof_reports **out)
{
   struct gpuprof_reports *given = &monitor->given, *kept = &monitor->kept;
   const uint64_t now_ns = gp_get_time_ns(CLOCK_MONOTONIC);

   *out = NULL;
   if (until_ticks && has_passed(monitor, *until_ticks, now_ns))
      return 0;

   const int result =
      kept->num_reports ? 0 : monitor->plan->chip->vendor->monitor->read(monitor, kept);
   if (result)
      return result;
   if (!kept->num_reports) {
      monitor->last_ns = now_ns;
      return 0;
   }

   *given = *kept;
   given->num_reports = 0;
   kept->flags = 0;
   kept->starts_run = false;
   do
      hand_on_report(monitor, now_ns);
   while (kept->num_reports && !(until_ticks && has_passed(monitor, *until_ticks, now_ns)));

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
