/* SPDX-License-Identifier: MIT */

/* A system-wide OA stream, on either kernel driver. */

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/log.h"
#include "common/monitor.h"
#include "intel/intel_kernel.h"
#include "util/clock.h"

#define REPORTS_PER_READ 1024

struct intel_monitor {
   struct gpuprof_monitor base;
   const struct intel_kernel *kernel;
   struct intel_stream stream;
};

static void
monitor_close(struct gpuprof_monitor *base)
{
   struct intel_monitor *monitor = container_of(base, struct intel_monitor, base);

   if (monitor->stream.fd >= 0)
      close(monitor->stream.fd);
   if (monitor->stream.drm_fd >= 0)
      close(monitor->stream.drm_fd);
   free(monitor->stream.buffer);
   free(monitor);
}

static int
start_sampling(struct intel_monitor *monitor)
{
   const struct intel_kernel *kernel = monitor->kernel;
   const struct intel_chip *chip = monitor->stream.plan->chip;
   uint64_t config_id;

   int result =
      gpuprof_intel_add_config(monitor->base.plan, monitor->stream.drm_fd, NULL, &config_id);
   if (result)
      return result;

   /* The stream keeps its configuration alive. With the name gone, a crash leaves nothing behind.
    */
   result = kernel->open_stream(&monitor->stream, config_id);
   kernel->remove_config(monitor->stream.drm_fd, config_id);

   /* Whoever may add a configuration may open a stream, so it is the rate that was refused. */
   if (result == -EACCES && kernel->rate_sysctl) {
      return gp_fail(
         &chip->base.log, result,
         "%s does not let this user sample that often; choose a longer interval, or raise "
         "the sysctl %s",
         kernel->name, kernel->rate_sysctl);
   }
   return result ? intel_fail_refused(chip, result, "open an OA stream") : 0;
}

/* Where the reports' time counts double, that ratio is really a register's, which firmware sets. */
static void
check_report_time(const struct intel_stream *stream)
{
   const struct intel_chip *chip = stream->plan->chip;
   const uint64_t assumed_hz = chip->desc.timestamp_hz
                               << intel_platform_get_time_shift(chip->platform);

   if (stream->report_time_hz && stream->report_time_hz != assumed_hz) {
      gp_warn(&chip->base.log,
              "the reports' time runs at %" PRIu64 " Hz, not %" PRIu64
              "; times and rates will be wrong",
              stream->report_time_hz, assumed_hz);
   }
}

static int
monitor_open(const struct gpuprof_plan *base, int drm_fd, struct gpuprof_monitor **out)
{
   const struct intel_plan *plan = intel_plan(base);

   struct intel_monitor *monitor = calloc(1, sizeof(*monitor));
   if (!monitor)
      return gp_fail_no_memory(&base->chip->log);

   monitor->base.plan = base;
   monitor->kernel = intel_get_kernel(plan->chip);
   monitor->stream = (struct intel_stream){
      .plan = plan,
      .fd = -1,
      .buffer = calloc(REPORTS_PER_READ, plan->format->size_B),
      .buffer_size_B = REPORTS_PER_READ * plan->format->size_B,
      .has_restarted = true,
   };
   monitor->stream.drm_fd = fcntl(drm_fd, F_DUPFD_CLOEXEC, 0);

   int result;
   if (monitor->stream.drm_fd < 0)
      result = intel_fail_refused(plan->chip, -errno, "share its file descriptor");
   else
      result =
         monitor->stream.buffer ? start_sampling(monitor) : gp_fail_no_memory(&base->chip->log);
   if (result) {
      monitor_close(&monitor->base);
      return result;
   }

   check_report_time(&monitor->stream);
   monitor->base.stream_fd = monitor->stream.fd;
   *out = &monitor->base;
   return 0;
}

static int
monitor_read(struct gpuprof_monitor *base, struct gpuprof_reports *out)
{
   struct intel_monitor *monitor = container_of(base, struct intel_monitor, base);
   struct intel_stream *stream = &monitor->stream;

   const int count = monitor->kernel->read_reports(stream);
   if (count <= 0)
      return count ? intel_fail_refused(stream->plan->chip, count, "deliver OA reports") : 0;

   *out = (struct gpuprof_reports){
      .struct_size = sizeof(*out),
      .data = stream->buffer,
      .num_reports = count,
      .flags = stream->has_lost_reports ? GPUPROF_FLAG_LOST : 0,
      .starts_run = stream->has_restarted,
   };
   stream->has_lost_reports = stream->has_restarted = false;
   return 0;
}

static int
read_timestamp(const void *data, struct gp_clock_pair *pair)
{
   const struct intel_stream *stream = data;

   return intel_get_kernel(stream->plan->chip)->read_timestamp(stream, pair);
}

static int
read_clocks(const struct intel_stream *stream, struct gpuprof_clocks *out)
{
   struct gp_clock_pair pair;

   const int result = gp_pair_clocks(read_timestamp, stream, &pair);
   if (result)
      return intel_fail_refused(stream->plan->chip, result, "read the GPU's clock");

   *out = (struct gpuprof_clocks){pair.cpu_ns, pair.ticks};
   return 0;
}

static int
monitor_get_clocks(const struct gpuprof_monitor *base, struct gpuprof_clocks *out)
{
   return read_clocks(&container_of(base, struct intel_monitor, base)->stream, out);
}

int
gpuprof_intel_get_clocks(const struct gpuprof_plan *plan, int drm_fd, struct gpuprof_clocks *out)
{
   /* On xe, zeroes name the first render engine. */
   const struct intel_stream stream = {intel_plan(gpuprof_plan_get_pass(plan, 0)), drm_fd};

   return stream.plan
             ? read_clocks(&stream, out)
             : gp_fail(&plan->chip->log, -EINVAL, "%s is not an Intel GPU", plan->chip->info.name);
}

const struct gp_monitor_ops intel_monitor_ops = {
   .open = monitor_open,
   .read = monitor_read,
   .get_clocks = monitor_get_clocks,
   .close = monitor_close,
};
