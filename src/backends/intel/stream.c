/* SPDX-License-Identifier: MIT */

/* Sampling over time. A monitor runs from before the first of a run of selected jobs until after
 * the last, and each job marks its span among the reports.
 */

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>

#include "backends/intel/gpu.h"
#include "backends/message.h"
#include "backends/output.h"
#include "backends/session.h"
#include "util/clock.h"

#define REPORT_PATIENCE_NS (3 * NS_PER_S)
#define CLOCKS_PERIOD_NS   NS_PER_S
#define READ_PERIOD_NS     NS_PER_MS

/* A quarter of the range of the narrowest time in a report. */
#define RECENT_TICKS (UINT64_C(1) << 29)

/* The monitor's clocks and a job's timestamps have at least these bits. */
#define TICK_MASK ((UINT64_C(1) << 36) - 1)

/* Reports may arrive faster than they are written, and the worker has other duties. */
#define MAX_READS_IN_A_ROW 256

struct stream {
   struct gp_intel_gpu gpu;

   /* Guards opening and closing. Only the worker reads from a monitor and closes it. */
   pthread_mutex_t lock;
   struct gpuprof_monitor *_Atomic monitor;
   struct gpuprof_clocks opening_clocks;
   bool is_stopped;

   /* The worker's own. Each time is 0 until the thing first happens with this monitor. */
   uint64_t last_clocks_ns;
   uint64_t last_read_ns;
   uint64_t end_ticks;
   struct gpuprof_job_desc last_job;
   /* How far the next poll may read. The worker's too, once the monitor is open. */
   uint64_t polled_ticks;
};

static struct stream *
get_stream(struct gp_sampler *sampler)
{
   return container_of(sampler, struct stream, gpu.sampler);
}

static bool
wait_for_reports(const struct gpuprof_monitor *monitor, uint64_t deadline_ns)
{
   struct pollfd request = {.fd = gpuprof_monitor_get_fd(monitor), .events = POLLIN};

   for (uint64_t now_ns; (now_ns = gp_get_time_ns(CLOCK_MONOTONIC)) < deadline_ns;) {
      const int count = poll(&request, 1, (int)DIV_ROUND_UP(deadline_ns - now_ns, NS_PER_MS));
      if (count >= 0 || errno != EINTR)
         return count > 0;
   }
   return false;
}

/* Work is counted from the first report on, so the job is held back until there is one. */
static int
open_monitor(struct stream *stream, struct gp_intel_job *job)
{
   struct gpuprof_monitor *monitor;
   int result = gpuprof_monitor_open(stream->gpu.plan, stream->gpu.fd, &monitor);
   if (result)
      return result;

   result = gpuprof_monitor_get_clocks(monitor, &stream->opening_clocks);
   if (result) {
      gpuprof_monitor_close(monitor);
      return result;
   }

   if (!wait_for_reports(monitor, gp_get_time_ns(CLOCK_MONOTONIC) + REPORT_PATIENCE_NS))
      gp_intel_job_set_gap(job, GP_GAP_NO_REPORT);
   stream->polled_ticks = stream->opening_clocks.gpu_ticks;
   stream->monitor = monitor;
   return 0;
}

static int
wake(struct gp_intel_gpu *gpu, struct gp_intel_job *job)
{
   struct stream *stream = get_stream(&gpu->sampler);

   const uint64_t start_ns = gp_get_time_ns(CLOCK_MONOTONIC);
   pthread_mutex_lock(&stream->lock);
   const int result = stream->monitor || stream->is_stopped ? 0 : open_monitor(stream, job);
   pthread_mutex_unlock(&stream->lock);
   gp_session_excuse(start_ns);
   return result;
}

static int
write_clocks(struct stream *stream, struct gp_output *output)
{
   struct gpuprof_clocks clocks = stream->opening_clocks;

   int result = stream->last_clocks_ns ? gpuprof_monitor_get_clocks(stream->monitor, &clocks) : 0;
   if (!result)
      result = gpuprof_writer_add_clocks(output->writer, &clocks);
   stream->last_clocks_ns = clocks.cpu_ns;
   return result;
}

static int
write_due_clocks(struct stream *stream, struct gp_output *output)
{
   const uint64_t age_ns = gp_get_time_ns(CLOCK_MONOTONIC) - stream->last_clocks_ns;

   return !stream->last_clocks_ns || age_ns > CLOCKS_PERIOD_NS ? write_clocks(stream, output) : 0;
}

/* Stops at the first report after until_ticks: what follows may be work that was not selected. */
static int
write_reports(struct stream *stream, uint64_t until_ticks, struct gp_output *output)
{
   int result = gp_output_begin_write(output, stream->gpu.plan);
   if (result)
      return result;

   stream->last_read_ns = gp_get_time_ns(CLOCK_MONOTONIC);
   result = write_due_clocks(stream, output);

   for (int count = 0; !result && count < MAX_READS_IN_A_ROW; count++) {
      const struct gpuprof_reports *reports;

      result = gpuprof_monitor_read_until(stream->monitor, until_ticks, &reports);
      if (result || !reports)
         break;

      /* What follows a loss is placed by the clocks, and the process may have been stopped. */
      if (reports->flags & GPUPROF_FLAG_LOST) {
         output->has_lost_reports = true;
         result = write_due_clocks(stream, output);
      }
      if (!result)
         result = gpuprof_writer_add_reports(output->writer, reports);
   }
   return gp_output_end_write(output, result);
}

static bool
is_read_due(const struct stream *stream)
{
   return stream->monitor &&
          gp_get_time_ns(CLOCK_MONOTONIC) - stream->last_read_ns >= READ_PERIOD_NS;
}

/* The last job may have ended while this thread was held up. So a poll reads only as far as the
 * time of the one before, since when the worker has seen that the selection goes on.
 */
static int
poll_stream(struct gp_sampler *sampler, struct gp_output *output)
{
   struct stream *stream = get_stream(sampler);
   struct gpuprof_clocks now;

   if (!is_read_due(stream))
      return 0;

   const uint64_t until_ticks = stream->polled_ticks;
   if (!gpuprof_monitor_get_clocks(stream->monitor, &now))
      stream->polled_ticks = now.gpu_ticks;
   return write_reports(stream, until_ticks, output);
}

static uint64_t
get_age_ticks(uint64_t ticks, uint64_t now_ticks)
{
   return (now_ticks - ticks) & TICK_MASK;
}

/* The job's timestamps may be narrower than the monitor's, and are of the past. One wrap is added,
 * so that they neither go below 0 nor pass for timestamps of 32 bits.
 */
static uint64_t
widen_ticks(uint64_t ticks, uint64_t mask, uint64_t now_ticks)
{
   return now_ticks + TICK_MASK + 1 - (get_age_ticks(ticks, now_ticks) & mask);
}

/* Time in which jobs of several queues ran counts once, for the first to be written. */
static uint64_t
get_own_time_ns(const struct stream *stream, uint64_t begin_ticks, uint64_t end_ticks)
{
   const uint64_t length_ticks = end_ticks - begin_ticks;
   const uint64_t lead_ticks = get_age_ticks(begin_ticks, stream->end_ticks);
   const uint64_t shared_ticks = stream->end_ticks && lead_ticks < RECENT_TICKS ? lead_ticks : 0;

   return gp_ticks_to_ns(length_ticks - MIN2(shared_ticks, length_ticks),
                         gpuprof_chip_get_info(stream->gpu.chip)->timestamp_hz);
}

static int
write_span(struct stream *stream, const struct gp_intel_job *job, struct gp_output *output)
{
   const struct gp_intel_reading *reading = &job->readings[0];
   struct gpuprof_clocks now;

   /* A span is placed by the clocks before it. */
   int result = write_due_clocks(stream, output);
   if (!result)
      result = gpuprof_monitor_get_clocks(stream->monitor, &now);
   if (result)
      return result;

   const uint64_t begin_ticks = widen_ticks(reading->begin_ticks, job->tick_mask, now.gpu_ticks);
   const uint64_t end_ticks =
      begin_ticks + ((reading->end_ticks - reading->begin_ticks) & job->tick_mask);

   gp_output_add_gpu_time(output, &job->base.desc, get_own_time_ns(stream, begin_ticks, end_ticks));

   /* Jobs of different queues may end out of order. */
   if (!stream->end_ticks ||
       get_age_ticks(end_ticks, now.gpu_ticks) < get_age_ticks(stream->end_ticks, now.gpu_ticks))
      stream->polled_ticks = stream->end_ticks = end_ticks;

   gp_output_count_job(output, &job->base.desc);
   return gpuprof_writer_add_span(output->writer, &job->base.desc, begin_ticks, end_ticks);
}

static int
write_job(struct gp_sampler *sampler, struct gp_job *base, struct gp_output *output)
{
   const struct gp_intel_job *job = container_of(base, struct gp_intel_job, base);
   struct stream *stream = get_stream(sampler);

   stream->last_job = base->desc;
   if (job->is_gap) {
      stream->end_ticks = 0;
      const int result = poll_stream(sampler, output);
      return result ? result : gp_output_add_gap(output, job->gap_reason, &base->desc);
   }

   /* A run's first report is placed by the opening clocks, so it follows them directly. */
   int result = stream->last_clocks_ns ? gp_output_begin_write(output, stream->gpu.plan)
                                       : write_reports(stream, stream->polled_ticks, output);
   if (!result)
      result = gp_output_end_write(output, write_span(stream, job, output));
   return !result && is_read_due(stream) ? write_reports(stream, stream->end_ticks, output)
                                         : result;
}

/* Write up to the first report that is later than the last job, or than now if its end is unknown.
 */
static int
write_tail(struct stream *stream, struct gp_output *output)
{
   const uint64_t deadline_ns = gp_get_time_ns(CLOCK_MONOTONIC) + REPORT_PATIENCE_NS;
   struct gpuprof_clocks now;

   /* After a long idle time the job's end no longer compares with the reports. */
   if (!gpuprof_monitor_get_clocks(stream->monitor, &now) &&
       (!stream->end_ticks || stream->gpu.num_jobs ||
        get_age_ticks(stream->end_ticks, now.gpu_ticks) > RECENT_TICKS))
      stream->end_ticks = now.gpu_ticks;

   do {
      const int result = write_reports(stream, stream->end_ticks, output);
      if (result || gpuprof_monitor_has_passed(stream->monitor, stream->end_ticks))
         return result;
   } while (wait_for_reports(stream->monitor, deadline_ns));

   return gp_output_add_gap(output, GP_GAP_NO_REPORT, &stream->last_job);
}

static int
end_run(struct stream *stream, struct gp_output *output)
{
   int result = write_tail(stream, output);

   /* A full file needs its closing clocks too. */
   if (output->writer && !output->has_failed) {
      const int clocks_result = gp_output_end_write(output, write_clocks(stream, output));
      result = result ? result : clocks_result;
   }
   return result;
}

static void
close_monitor(struct stream *stream)
{
   gpuprof_monitor_close(stream->monitor);
   stream->monitor = NULL;
   stream->last_clocks_ns = stream->last_read_ns = stream->end_ticks = 0;
}

static int
rest(struct gp_sampler *sampler, struct gp_output *output)
{
   struct stream *stream = get_stream(sampler);
   if (!stream->monitor || stream->gpu.num_jobs)
      return 0;

   const int result = end_run(stream, output);

   pthread_mutex_lock(&stream->lock);
   if (!stream->gpu.num_jobs)
      close_monitor(stream);
   pthread_mutex_unlock(&stream->lock);
   return result;
}

static void
stop(struct gp_sampler *sampler, struct gp_output *output)
{
   struct stream *stream = get_stream(sampler);

   pthread_mutex_lock(&stream->lock);
   stream->is_stopped = output->is_last;
   pthread_mutex_unlock(&stream->lock);

   if (stream->monitor) {
      end_run(stream, output);
      pthread_mutex_lock(&stream->lock);
      close_monitor(stream);
      pthread_mutex_unlock(&stream->lock);
   }
}

struct gp_intel_gpu *
gp_intel_stream_create(const struct gp_intel_gpu *model)
{
   struct stream *stream = malloc(sizeof(*stream));
   if (!stream)
      return NULL;

   *stream = (struct stream){.gpu = *model, .lock = PTHREAD_MUTEX_INITIALIZER};
   stream->gpu.wake = wake;
   stream->gpu.sampler.write_job = write_job;
   stream->gpu.sampler.poll = poll_stream;
   stream->gpu.sampler.rest = rest;
   stream->gpu.sampler.stop = stop;
   return &stream->gpu;
}
