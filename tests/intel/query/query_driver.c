/* SPDX-License-Identifier: MIT */

/* query_driver SET [METRICS]
 *
 * A driver that knows only how to dispatch. It prints the results of a query around 300 threads
 * with each queue's packets, their pipeline statistics, and a query around two submissions of 300
 * with another context's 1000 between them.
 */

#include <string.h>
#include <unistd.h>

#include "fake_gpu.h"
#include "kernel.h"

#define QUERY_OFFSET_B      0x8000
#define STATISTICS_OFFSET_B 0x9000
#define MAX_BATCHES         64
#define BATCH_B             ((size_t)4096 * INTEL_OA_MAX_REPORT_B)

struct driver {
   struct client client;
   const struct kernel *kernel;
   struct device device;
   struct intel_stream stream;
   uint32_t *next;
};

/* Groups of one SIMD8 thread. The dwords are those of Mesa's src/intel/genxml. */
static void
emit_dispatch(struct driver *driver, uint32_t num_groups)
{
   static const struct walker {
      uint16_t first_verx10;
      uint32_t header;
      uint8_t x, y, z, mask, threads;
   } walkers[] = {
      {200, 0x72080026, 7, 8, 9, 5, 24},
      {125, 0x72080025, 7, 8, 9, 5, 23},
      {80, 0x7105000d, 7, 10, 12, 13},
      {0, 0x71050009, 4, 6, 8, 9},
   };
   const struct walker *walker = walkers;
   uint32_t *command = driver->next;

   while (intel_chip(driver->client.chip)->platform->verx10 < walker->first_verx10)
      walker++;
   driver->next += (walker->header & 0xff) + 2;
   memset(command, 0, (driver->next - command) * sizeof(*command));

   command[walker->threads] = command[walker->y] = command[walker->z] = 1;
   command[walker->x] = num_groups;
   command[walker->mask] = 0xff;
   command[0] = walker->header;
}

static void
emit_query(struct driver *driver, enum gpuprof_query_point point, enum gpuprof_queue queue)
{
   const struct gpuprof_plan *plan = driver->client.plan;
   const struct gpuprof_query_desc desc = {sizeof(desc), DEVICE_ADDRESS + QUERY_OFFSET_B, 2,
                                           FAKE_MARKER};

   gpuprof_query_emit(plan, &desc, point, queue, driver->next);
   driver->next += gpuprof_plan_get_query_packets_size_dw(plan, point, queue);
}

static void
emit_statistics(struct driver *driver, enum gpuprof_query_point point)
{
   driver->next += gpuprof_intel_emit_statistics(
      driver->client.chip, DEVICE_ADDRESS + STATISTICS_OFFSET_B, point, driver->next);
}

static void
submit(struct driver *driver, uint32_t context)
{
   *driver->next = 0x05000000;
   driver->kernel->run(&driver->device, driver->device.contexts[context]);
   driver->next = (uint32_t *)driver->device.memory;
}

static void
print_query(struct driver *driver, const char *label, const struct gpuprof_reports *batches,
            uint32_t num_batches)
{
   struct client *client = &driver->client;

   gpuprof_result_reset(client->result);
   CHECK(!gpuprof_result_add_query(client->result, driver->device.memory + QUERY_OFFSET_B, batches,
                                   num_batches));
   print_result(label, client->result, client->chip);
}

static void
measure_one_submission(struct driver *driver, const char *label, enum gpuprof_queue queue)
{
   emit_dispatch(driver, 7);
   emit_query(driver, GPUPROF_QUERY_BEGIN, queue);
   emit_dispatch(driver, 300);
   emit_query(driver, GPUPROF_QUERY_END, queue);
   emit_dispatch(driver, 11);
   submit(driver, 0);
   print_query(driver, label, NULL, 0);
}

static void
measure_statistics(struct driver *driver)
{
   struct gpuprof_mdapi_statistics statistics;

   emit_statistics(driver, GPUPROF_QUERY_BEGIN);
   emit_dispatch(driver, 300);
   emit_statistics(driver, GPUPROF_QUERY_END);
   submit(driver, 0);
   CHECK(!gpuprof_mdapi_write_statistics(driver->client.chip,
                                         driver->device.memory + STATISTICS_OFFSET_B, &statistics,
                                         sizeof(statistics)));
   printf("invocations %llu\n", (unsigned long long)statistics.cs_invocations);
}

static uint32_t
read_stream(struct driver *driver, struct gpuprof_reports *batches)
{
   const struct intel_kernel *kernel = intel_get_kernel(intel_chip(driver->client.chip));
   struct intel_stream *stream = &driver->stream;
   uint32_t num_batches = 0;

   for (int count; (count = kernel->read_reports(stream)); num_batches++) {
      CHECK(count > 0 && num_batches < MAX_BATCHES);
      const size_t size_B = (size_t)count * stream->plan->format->size_B;
      void *copy = malloc(size_B);

      CHECK(copy);
      batches[num_batches] = (struct gpuprof_reports){
         sizeof(*batches), memcpy(copy, stream->buffer, size_B), count,
         stream->has_lost_reports ? GPUPROF_FLAG_LOST : 0, stream->has_restarted};
      stream->has_lost_reports = stream->has_restarted = false;
   }
   return num_batches;
}

static void
measure_two_submissions(struct driver *driver)
{
   struct gpuprof_reports batches[MAX_BATCHES];

   emit_query(driver, GPUPROF_QUERY_BEGIN, GPUPROF_QUEUE_GRAPHICS);
   emit_dispatch(driver, 300);
   submit(driver, 0);
   emit_dispatch(driver, 1000);
   submit(driver, 1);
   emit_dispatch(driver, 300);
   emit_query(driver, GPUPROF_QUERY_END, GPUPROF_QUEUE_GRAPHICS);
   submit(driver, 0);

   const uint32_t num_batches = read_stream(driver, batches);
   print_query(driver, "split", batches, num_batches);
   for (uint32_t i = 0; i < num_batches; i++)
      free((void *)batches[i].data);
}

int
main(int argc, char **argv)
{
   static uint8_t buffer[BATCH_B];
   struct driver driver = {0};

   CHECK(argc > 1);
   open_client(&driver.client, argv[1], argv[2], NULL);
   const struct intel_plan *plan = intel_plan(driver.client.plan);

   driver.kernel = plan->chip->desc.kernel == GPUPROF_INTEL_XE ? &xe_kernel : &i915_kernel;
   driver.device.fd = driver.client.fd;
   driver.kernel->init(&driver.device);
   driver.next = (uint32_t *)driver.device.memory;
   driver.stream = (struct intel_stream){
      .plan = plan,
      .fd = driver.kernel->open_stream(&driver.device, plan, driver.client.config_id),
      .buffer = buffer,
      .buffer_size_B = sizeof(buffer),
   };
   CHECK(driver.stream.fd >= 0);

   measure_one_submission(&driver, "graphics", GPUPROF_QUEUE_GRAPHICS);
   measure_one_submission(&driver, "compute", GPUPROF_QUEUE_COMPUTE);
   measure_statistics(&driver);
   measure_two_submissions(&driver);

   close(driver.stream.fd);
   close_client(&driver.client);
   return 0;
}
