/* SPDX-License-Identifier: MIT */

/* A small driver that traces jobs on the virtual GPU through the public API.
 *
 *    trace_driver QUEUE COUNTERS SIZE GROUPS [MARKER...]
 *
 * Each job has the markers and then a dispatch of GROUPS waves. A marker is the numbers "KIND CODE
 * COMMAND_BUFFER INDEX ID ADDRESS SIZE X Y Z" and then its text. The stream is used for two jobs.
 * After each, this prints what the capture holds.
 */

#include <errno.h>
#include <gpuprof/gpuprof.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "amd/fixtures.h"
#include "amdgpu_client.h"
#include "registers/amd_pm4.h"

#define IB_SIZE_B         (1 << 20)
#define THREADS_PER_GROUP 64
#define NUM_JOBS          2

#define MUST(condition)                                         \
   do {                                                         \
      if (!(condition)) {                                       \
         fprintf(stderr, "%s: %s\n", #condition, last_message); \
         exit(EXIT_FAILURE);                                    \
      }                                                         \
   } while (0)

struct driver {
   struct amdgpu_client client;
   struct amdgpu_client_buffer ib, scratch, lent;
   uint32_t ib_size_dw;
   struct gpuprof_chip *chip;
   enum gpuprof_queue queue;
};

static int
lend_buffer(void *data, uint64_t size_B, struct gpuprof_buffer *out)
{
   struct driver *driver = data;
   const int result =
      amdgpu_client_create_buffer(&driver->client, ALIGN_UP(size_B, 4096), 0, &driver->lent);

   *out = (struct gpuprof_buffer){driver->lent.address, driver->lent.words};
   return result;
}

static void
take_buffer_back(void *data, const struct gpuprof_buffer *buffer)
{
   struct driver *driver = data;

   amdgpu_client_destroy_buffer(&driver->client, &driver->lent);
}

static uint32_t *
lend_commands(void *data, void *command_buffer, uint32_t size_dw)
{
   struct driver *driver = data;
   uint32_t *commands = driver->ib.words + driver->ib_size_dw;

   driver->ib_size_dw += size_dw;
   return commands;
}

static void
add_marker(struct driver *driver, char *text)
{
   uint64_t numbers[10];
   for (unsigned i = 0; i < ARRAY_SIZE(numbers); i++)
      numbers[i] = strtoull(text, &text, 10);

   const struct gpuprof_marker marker = {
      .struct_size = sizeof(marker),
      .kind = numbers[0],
      .code = numbers[1],
      .command_buffer = numbers[2],
      .index = numbers[3],
      .id = numbers[4],
      .address = numbers[0] == GPUPROF_MARKER_REALTIME ? driver->scratch.address : numbers[5],
      .size_B = numbers[6],
      .has_groups = numbers[7],
      .groups = {numbers[7], numbers[8], numbers[9]},
      .text = text + strspn(text, " "),
   };
   const uint32_t size_dw = gpuprof_marker_get_size_dw(driver->chip, &marker, driver->queue);

   gpuprof_marker_emit(driver->chip, &marker, driver->queue, lend_commands(driver, NULL, size_dw));
}

static void
add_dispatch(struct driver *driver, uint32_t groups)
{
   const uint32_t compute = PKT3_SHADER_TYPE_S(1);
   const uint32_t size_reg = (R_00B81C_COMPUTE_NUM_THREAD_X - SI_SH_REG_OFFSET) / 4;
   const uint32_t packets[][5] = {
      {PKT3(PKT3_SET_SH_REG, 3, 0) | compute, size_reg, THREADS_PER_GROUP, 1, 1},
      {PKT3(PKT3_DISPATCH_DIRECT, 3, 0) | compute, groups, 1, 1, DISPATCH_COMPUTE_SHADER_EN},
   };

   memcpy(lend_commands(driver, NULL, sizeof(packets) / sizeof(uint32_t)), packets,
          sizeof(packets));
}

static void
run_job(struct driver *driver, struct gpuprof_stream *stream, uint32_t groups, char **markers)
{
   driver->ib_size_dw = 0;
   gpuprof_stream_reset(stream);
   gpuprof_stream_emit(stream, GPUPROF_PACKETS_SETUP, driver->queue, NULL);
   gpuprof_stream_emit(stream, GPUPROF_PACKETS_START, driver->queue, NULL);
   for (; *markers; markers++)
      add_marker(driver, *markers);
   add_dispatch(driver, groups);
   gpuprof_stream_emit(stream, GPUPROF_PACKETS_STOP, driver->queue, NULL);

   const struct amdgpu_client_job job = {
      .ip_type = driver->queue == GPUPROF_QUEUE_COMPUTE ? AMDGPU_HW_IP_COMPUTE : AMDGPU_HW_IP_GFX,
      .ib = &driver->ib,
      .size_dw = driver->ib_size_dw,
   };
   MUST(amdgpu_client_run(&driver->client, &job) == 0);
}

static void
print_capture(const struct gpuprof_stream *stream)
{
   const struct gpuprof_trace_visitor visitor = {sizeof(visitor)};
   struct gpuprof_trace_totals totals = {sizeof(totals)};
   const struct gpuprof_trace_piece *piece;
   struct gpuprof_capture *capture;

   MUST(gpuprof_capture_create_from_stream(stream, &capture) == 0);
   MUST(gpuprof_capture_decode_trace(capture, &visitor, NULL, &totals) == 0);

   printf("{\"waves\": %" PRIu64 ", \"samples\": %" PRIu64 ", \"pieces\": [", totals.num_waves,
          gpuprof_capture_get_info(capture)->num_samples);
   for (uint32_t i = 0; (piece = gpuprof_capture_get_trace_piece(capture, i)); i++) {
      printf("%s{\"se\": %u, \"size\": %" PRIu64 ", \"needed\": %" PRIu64 ", \"ticks\": %" PRId64
             ", \"truncated\": %d, \"other_flags\": %u}",
             i ? ", " : "", piece->se, piece->size_B, piece->needed_size_B,
             (int64_t)(piece->end_ticks - piece->begin_ticks),
             !!(piece->flags & GPUPROF_FLAG_TRUNCATED),
             (piece->flags & ~GPUPROF_FLAG_TRUNCATED) ^ GPUPROF_FLAG_SIMULATED);
   }
   puts("]}");
   gpuprof_capture_close(capture);
}

int
main(int argc, char **argv)
{
   static const struct gpuprof_driver_ops ops = {sizeof(ops), lend_buffer, take_buffer_back,
                                                 lend_commands};
   static struct driver driver;
   struct gpuprof_catalog *catalog;
   struct gpuprof_plan *plan;
   struct gpuprof_stream *stream;

   MUST(argc >= 5 && getenv("GPUPROF_SIM"));
   driver.queue = strcmp(argv[1], "compute") == 0 ? GPUPROF_QUEUE_COMPUTE : GPUPROF_QUEUE_GRAPHICS;

   const struct gpuprof_trace_desc trace = {sizeof(trace)};
   const struct gpuprof_plan_desc desc = {sizeof(desc), argv[2], .trace = &trace};

   MUST(amdgpu_client_open(&driver.client) == 0);
   MUST(amdgpu_client_begin_profiling(&driver.client) == 0);
   MUST(amdgpu_client_create_buffer(&driver.client, IB_SIZE_B, 0, &driver.ib) == 0);
   MUST(amdgpu_client_create_buffer(&driver.client, 4096, 0, &driver.scratch) == 0);
   MUST(gpuprof_chip_create_from_fd(driver.client.fd, &test_log, &driver.chip) == 0);
   MUST(gpuprof_catalog_create(driver.chip, &catalog) == 0);
   MUST(gpuprof_plan_create(catalog, &desc, &plan) == 0);
   MUST(gpuprof_stream_create(plan, strtoull(argv[3], NULL, 10), &ops, &driver, &stream) == 0);

   for (unsigned i = 0; i < NUM_JOBS; i++) {
      run_job(&driver, stream, strtoul(argv[4], NULL, 10), &argv[5]);
      print_capture(stream);
   }

   gpuprof_stream_destroy(stream);
   gpuprof_plan_destroy(plan);
   gpuprof_catalog_destroy(catalog);
   gpuprof_chip_destroy(driver.chip);
   amdgpu_client_close(&driver.client);
   return 0;
}
