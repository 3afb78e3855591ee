/* SPDX-License-Identifier: MIT */

/* i915 NODE FILE: a driver for Intel GPUs from Gen8 on that can only store dwords. It samples the
 * GPU around one batch into FILE, and counts the clocks of another. See docs/embedding.md.
 */

#include <i915_drm.h>
#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xf86drm.h>

#include "example.h"

/* The commands are those of Mesa's src/intel/genxml/gen8.xml. */
#define MI_BATCH_BUFFER_END 0x05000000
#define MI_STORE_DATA_IMM   0x10000002

/* One buffer, at a fixed address, holds the batch, the work's output and the query. */
#define ADDRESS         0x100000
#define OUTPUT_OFFSET_B 0x8000
#define QUERY_OFFSET_B  0x9000
#define BUFFER_B        0x10000

struct driver {
   int fd;
   uint32_t context;
   uint32_t buffer;
   uint32_t *map;
   uint32_t *next;
};

static void
create_buffer(struct driver *driver)
{
   struct drm_i915_gem_create create = {.size = BUFFER_B};
   CHECK(drmIoctl(driver->fd, DRM_IOCTL_I915_GEM_CREATE, &create));

   /* A GPU with memory of its own takes only the second. */
   struct drm_i915_gem_mmap_offset map = {.handle = create.handle, .flags = I915_MMAP_OFFSET_WC};
   if (drmIoctl(driver->fd, DRM_IOCTL_I915_GEM_MMAP_OFFSET, &map)) {
      map.flags = I915_MMAP_OFFSET_FIXED;
      CHECK(drmIoctl(driver->fd, DRM_IOCTL_I915_GEM_MMAP_OFFSET, &map));
   }

   driver->buffer = create.handle;
   driver->map =
      mmap(NULL, BUFFER_B, PROT_READ | PROT_WRITE, MAP_SHARED, driver->fd, (off_t)map.offset);
   if (driver->map == MAP_FAILED)
      err(1, "mmap");
   driver->next = driver->map;
}

static void
work(struct driver *driver)
{
   for (uint32_t i = 0; i < 1000; i++) {
      const uint32_t store[] = {MI_STORE_DATA_IMM, ADDRESS + OUTPUT_OFFSET_B + 4 * i, 0, i};

      memcpy(driver->next, store, sizeof(store));
      driver->next += sizeof(store) / 4;
   }
}

static void
submit_and_wait(struct driver *driver)
{
   struct drm_i915_gem_exec_object2 object = {
      .handle = driver->buffer, .offset = ADDRESS, .flags = EXEC_OBJECT_PINNED};
   struct drm_i915_gem_execbuffer2 job = {.buffers_ptr = (uintptr_t)&object,
                                          .buffer_count = 1,
                                          .flags = I915_EXEC_RENDER,
                                          .rsvd1 = driver->context};
   struct drm_i915_gem_wait wait = {.bo_handle = driver->buffer, .timeout_ns = -1};

   *driver->next = MI_BATCH_BUFFER_END;
   CHECK(drmIoctl(driver->fd, DRM_IOCTL_I915_GEM_EXECBUFFER2, &job));
   CHECK(drmIoctl(driver->fd, DRM_IOCTL_I915_GEM_WAIT, &wait));
   driver->next = driver->map;
}

/* Write the reports up to now, and the clocks. A real driver does this on a thread of its own. */
static uint64_t
catch_up(struct gpuprof_monitor *monitor, struct gpuprof_writer *writer)
{
   struct pollfd readable = {gpuprof_monitor_get_fd(monitor), POLLIN};
   const struct gpuprof_reports *reports;
   struct gpuprof_clocks now;

   CHECK(gpuprof_monitor_get_clocks(monitor, &now));
   CHECK(gpuprof_writer_add_clocks(writer, &now));
   while (!gpuprof_monitor_has_passed(monitor, now.gpu_ticks)) {
      CHECK(gpuprof_monitor_read(monitor, &reports));
      CHECK(reports ? gpuprof_writer_add_reports(writer, reports) : poll(&readable, 1, -1));
   }
   return now.gpu_ticks;
}

static void
capture(struct driver *driver, const struct gpuprof_catalog *catalog, const char *path)
{
   const struct gpuprof_plan_desc desc = {sizeof(desc), "Basic"};
   const struct gpuprof_writer_desc file = {sizeof(file), path, "i915 example"};
   const struct gpuprof_job_desc job = {sizeof(job)};
   struct gpuprof_plan *plan;
   struct gpuprof_monitor *monitor;
   struct gpuprof_writer *writer;

   CHECK(gpuprof_plan_create(catalog, &desc, &plan));
   CHECK(gpuprof_monitor_open(plan, driver->fd, &monitor));
   CHECK(gpuprof_writer_create(plan, &file, &writer));

   /* A job's span must lie between two reports. */
   catch_up(monitor, writer);
   const uint64_t begin_ticks = catch_up(monitor, writer);
   work(driver);
   submit_and_wait(driver);
   const uint64_t end_ticks = catch_up(monitor, writer);

   CHECK(gpuprof_writer_add_span(writer, &job, begin_ticks, end_ticks));
   CHECK(gpuprof_writer_close(writer));
   gpuprof_monitor_close(monitor);
   gpuprof_plan_destroy(plan);
}

/* The stream only turns the counters on for our context, so it samples as rarely as it can. */
static int
open_stream(const struct driver *driver, const struct gpuprof_plan *plan)
{
   uint64_t config_id;
   CHECK(gpuprof_intel_add_config(plan, driver->fd, NULL, &config_id));

   const uint64_t properties[][2] = {
      {DRM_I915_PERF_PROP_CTX_HANDLE, driver->context},
      {DRM_I915_PERF_PROP_SAMPLE_OA, true},
      {DRM_I915_PERF_PROP_OA_METRICS_SET, config_id},
      {DRM_I915_PERF_PROP_OA_FORMAT, gpuprof_intel_get_oa_format(plan)},
      {DRM_I915_PERF_PROP_OA_EXPONENT, 31},
      {DRM_I915_PERF_PROP_HOLD_PREEMPTION, true},
   };
   struct drm_i915_perf_open_param request = {
      I915_PERF_FLAG_FD_CLOEXEC, sizeof(properties) / sizeof(properties[0]), (uintptr_t)properties};
   const int stream = drmIoctl(driver->fd, DRM_IOCTL_I915_PERF_OPEN, &request);

   /* An open stream keeps its configuration, so none is left behind if we are killed. */
   gpuprof_intel_remove_config(plan, driver->fd, config_id);
   CHECK(stream);
   return stream;
}

static void
query(struct driver *driver, const struct gpuprof_catalog *catalog)
{
   const struct gpuprof_plan_desc desc = {sizeof(desc), "GpuCoreClocks", .for_queries = true};
   const struct gpuprof_query_desc query = {sizeof(query), ADDRESS + QUERY_OFFSET_B, .id = 2};
   const enum gpuprof_queue queue = GPUPROF_QUEUE_GRAPHICS;
   struct gpuprof_plan *plan;

   CHECK(gpuprof_plan_create(catalog, &desc, &plan));
   const int stream = open_stream(driver, plan);

   for (int point = GPUPROF_QUERY_BEGIN; point <= GPUPROF_QUERY_END; point++) {
      gpuprof_query_emit(plan, &query, point, queue, driver->next);
      driver->next += gpuprof_plan_get_query_packets_size_dw(plan, point, queue);
      if (point == GPUPROF_QUERY_BEGIN)
         work(driver);
   }
   submit_and_wait(driver);

   print_query(plan, driver->map + QUERY_OFFSET_B / 4);
   close(stream);
   gpuprof_plan_destroy(plan);
}

int
main(int argc, char **argv)
{
   struct driver driver = {.fd = open_node(argc, argv)};
   struct drm_i915_gem_context_create context = {0};
   struct gpuprof_chip *chip;
   struct gpuprof_catalog *catalog;

   CHECK(gpuprof_chip_create_from_fd(driver.fd, &example_log, &chip));
   CHECK(gpuprof_catalog_create(chip, &catalog));
   CHECK(drmIoctl(driver.fd, DRM_IOCTL_I915_GEM_CONTEXT_CREATE, &context));
   driver.context = context.ctx_id;
   create_buffer(&driver);

   /* The OA unit serves one of them at a time. */
   capture(&driver, catalog, argv[2]);
   query(&driver, catalog);

   gpuprof_catalog_destroy(catalog);
   gpuprof_chip_destroy(chip);
   return 0;
}
