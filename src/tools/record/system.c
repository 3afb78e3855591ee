/* SPDX-License-Identifier: MIT */

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <gpuprof/gpuprof.h>

#include "tools/record/record.h"
#include "tools/setup.h"
#include "util/clock.h"

#define PROGRAM_NAME "system"

#define CLOCKS_INTERVAL_MS 1000

/* Reports may come faster than they are written. Signals and the clocks still get their turn. */
#define MAX_DRAIN_MS 100

struct recording {
   struct setup setup;
   char *node;
   struct gpuprof_monitor *monitor;
   struct gpuprof_writer *writer;
   uint64_t clocks_ns;
   uint64_t num_reports;
   bool has_lost_reports;
   bool has_unusable_gpu;
};

static void
take_intel_device(struct device *device, void *data)
{
   struct recording *recording = data;

   if (!recording->node && device->chip &&
       strcmp(gpuprof_chip_get_info(device->chip)->vendor, "intel") == 0) {
      recording->node = must(strdup(device->node));
      recording->setup.chip = device->chip;
      device->chip = NULL;
   } else if (!device->chip && device->pci_vendor_id == INTEL_PCI_VENDOR_ID) {
      say("%s: %s", device->node, device->problem);
      recording->has_unusable_gpu = true;
   }
}

static int
make_plan(struct recording *recording, const struct gp_options *options)
{
   struct setup *setup = &recording->setup;

   visit_devices(take_intel_device, recording);
   if (!recording->node && recording->has_unusable_gpu)
      return STATUS_FAILED;
   if (!recording->node) {
      return fail_usage(&record_command,
                        "record needs a program to run; only an Intel GPU can do without");
   }

   int status = setup_catalog(setup, NULL, options);
   if (!status)
      status = setup_plan(setup, options, true);
   return status ? status : check_export(options, setup->plan);
}

static int
open_monitor(struct recording *recording)
{
   const int fd = open(recording->node, O_RDWR | O_CLOEXEC);
   if (fd < 0)
      return fail(STATUS_FAILED, "cannot open %s: %m", recording->node);

   const int result = gpuprof_monitor_open(recording->setup.plan, fd, &recording->monitor);
   close(fd);
   return result ? STATUS_FAILED : STATUS_DONE;
}

static int
add_clocks(struct recording *recording)
{
   struct gpuprof_clocks clocks;
   const int result = gpuprof_monitor_get_clocks(recording->monitor, &clocks);

   recording->clocks_ns = gp_get_time_ns(CLOCK_MONOTONIC);
   return result ? result : gpuprof_writer_add_clocks(recording->writer, &clocks);
}

static int
add_due_clocks(struct recording *recording)
{
   const uint64_t age_ns = gp_get_time_ns(CLOCK_MONOTONIC) - recording->clocks_ns;

   return age_ns >= CLOCKS_INTERVAL_MS * NS_PER_MS ? add_clocks(recording) : 0;
}

static int
add_reports(struct recording *recording)
{
   const uint64_t end_ns = gp_get_time_ns(CLOCK_MONOTONIC) + MAX_DRAIN_MS * NS_PER_MS;
   const struct gpuprof_reports *reports;
   int result;

   do {
      result = gpuprof_monitor_read(recording->monitor, &reports);
      if (result || !reports)
         break;

      recording->num_reports += reports->num_reports;

      /* What follows a loss is placed by the clocks, and the process may have been stopped. */
      if (reports->flags & GPUPROF_FLAG_LOST) {
         recording->has_lost_reports = true;
         result = add_due_clocks(recording);
      }
      if (!result)
         result = gpuprof_writer_add_reports(recording->writer, reports);
   } while (!result && gp_get_time_ns(CLOCK_MONOTONIC) < end_ns);
   return result;
}

static int
sample_until_signal(struct recording *recording, int signal_fd)
{
   struct pollfd fds[] = {
      {.fd = signal_fd, .events = POLLIN},
      {.fd = gpuprof_monitor_get_fd(recording->monitor), .events = POLLIN},
   };

   int result = add_clocks(recording);
   while (!result && !fds[0].revents) {
      poll(fds, ARRAY_SIZE(fds), CLOCKS_INTERVAL_MS);
      result = add_reports(recording);
      if (!result)
         result = fds[0].revents ? add_clocks(recording) : add_due_clocks(recording);
   }
   if (result == -EFBIG) {
      say("the capture stopped at its --max-size");
      add_clocks(recording);
      return 0;
   }
   return result;
}

static int
write_capture(struct recording *recording, const char *path, const struct gp_options *options)
{
   const struct gpuprof_writer_desc desc = {
      .struct_size = sizeof(desc),
      .path = path,
      .program = PROGRAM_NAME,
      .max_size_B = options->max_size_B,
      .force = options->force,
   };
   sigset_t signals;

   sigemptyset(&signals);
   sigaddset(&signals, SIGINT);
   sigaddset(&signals, SIGTERM);
   sigaddset(&signals, SIGHUP);
   sigprocmask(SIG_BLOCK, &signals, NULL);

   const int signal_fd = signalfd(-1, &signals, SFD_CLOEXEC);
   if (signal_fd < 0)
      return fail(STATUS_FAILED, "cannot wait for signals: %m");

   int result = gpuprof_writer_create(recording->setup.plan, &desc, &recording->writer);
   if (!result) {
      say("recording the whole system on %s; press Ctrl-C to stop", recording->node);
      result = sample_until_signal(recording, signal_fd);

      const int close_result = gpuprof_writer_close(recording->writer);
      if (result || close_result)
         result = fail(STATUS_FAILED, "%s is incomplete", path);
   }
   close(signal_fd);
   return result ? STATUS_FAILED : STATUS_DONE;
}

static int
write_output(struct recording *recording, const struct gp_options *options)
{
   char *output = must(options->output ? strdup(options->output)
                                       : gp_output_get_default(PROGRAM_NAME, getpid()));
   char *path = must(gp_output_get_recording(output, getpid()));

   int status = write_capture(recording, path, options);

   /* Another profiler need not wait for the export. */
   gpuprof_monitor_close(recording->monitor);
   recording->monitor = NULL;

   if (!status && gp_output_is_export(output))
      status = export_recording(path, output, options->force);
   if (!status) {
      say("wrote %s: %" PRIu64 " reports%s", output, recording->num_reports,
          recording->has_lost_reports ? "; some more were lost, so try a longer --interval" : "");
   }
   free(path);
   free(output);
   return status;
}

int
record_system(const struct gp_options *options)
{
   struct recording recording = {0};

   int status = make_plan(&recording, options);
   if (!status && gpuprof_plan_get_info(recording.setup.plan)->notice)
      say("%s", gpuprof_plan_get_info(recording.setup.plan)->notice);
   if (!status)
      status = open_monitor(&recording);
   if (!status)
      status = write_output(&recording, options);

   setup_finish(&recording.setup);
   free(recording.node);
   return status;
}
