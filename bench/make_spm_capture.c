/* SPDX-License-Identifier: MIT */

/* Records a game's frames with 600 signals of navi21, by filling a stream's ring as the hardware
 * would. It prints the name of each signal that counts events, its total and whether it saturated.
 */

#include <errno.h>
#include <gpuprof/gpuprof.h>
#include <inttypes.h>
#include <stdlib.h>

#include "amd/ac_spm_ring.h"
#include "common/plan.h"
#include "common/stream.h"
#include "generator.h"

/* 544 of the signals have 16 bits, and the others 32. */
#define COUNTERS "overview,TCP:0x3,TCP:0x4,GL1C:0x3,SQ:0x2,SQ:0x3,SQ:0x5,SQ:0x6,SQ:0x8,SQ:0x9"

#define RING_SAMPLES     4000u
#define TICKS_PER_SAMPLE 200u
/* A frame has a long job, which now and then wraps the ring, and short ones. */
#define JOBS_PER_FRAME    6
#define LONG_JOB_SAMPLES  4200
#define SHORT_JOB_SAMPLES 400
/* Jobs take their values from so many different samples. */
#define NUM_PATTERNS 4099u

struct recorder {
   const struct gp_layout *layout;
   struct gpuprof_stream *stream;
   uint8_t *patterns;
   uint64_t uses[NUM_PATTERNS];
   uint64_t ticks;
};

static int
create_buffer(void *data, uint64_t size_B, struct gpuprof_buffer *out)
{
   *out = (struct gpuprof_buffer){.gpu_address = 0x100000, .map = calloc(1, size_B)};
   return out->map ? 0 : -ENOMEM;
}

static void
destroy_buffer(void *data, const struct gpuprof_buffer *buffer)
{
   free(buffer->map);
}

static uint32_t *
reserve_commands(void *data, void *command_buffer, uint32_t size_dw)
{
   return NULL;
}

/* Each signal has a scale of its own, and a few reach their limit. */
static void
make_patterns(struct recorder *recorder)
{
   const struct gp_layout *layout = recorder->layout;

   recorder->patterns = calloc(NUM_PATTERNS, layout->sample_size_B);
   check(recorder->patterns ? 0 : -ENOMEM);
   for (uint32_t i = 0; i < layout->num_signals; i++) {
      const struct gp_signal *signal = &layout->signals[i];
      const uint32_t limit = (signal->high.size_B ? 2000000 : 66000) >> roll(12);

      for (size_t pattern = 0; pattern < NUM_PATTERNS; pattern++) {
         uint8_t *sample = recorder->patterns + pattern * layout->sample_size_B;
         const uint32_t events = roll(limit);
         const uint32_t value = MIN2(events, gp_signal_get_max(signal));

         memcpy(sample + signal->low.offset_B, &value, signal->low.size_B);
         memcpy(sample + signal->high.offset_B, (const char *)&value + signal->low.size_B,
                signal->high.size_B);
      }
   }
}

/* Returns the size of the samples that the ring keeps. */
static uint64_t
run_job(struct recorder *recorder, uint32_t num_samples)
{
   const size_t sample_B = recorder->layout->sample_size_B;
   const uint32_t num_kept = MIN2(num_samples, RING_SAMPLES);
   struct ac_spm_buffer *buffer = recorder->stream->buffer.map;

   buffer->begin_ticks = recorder->ticks;
   buffer->end_ticks = recorder->ticks + (uint64_t)num_samples * TICKS_PER_SAMPLE;
   buffer->write_pointer = num_samples % RING_SAMPLES * sample_B;
   recorder->ticks = buffer->end_ticks + roll(20000);
   memset(buffer->samples + (RING_SAMPLES - 1) * sample_B, 0, sample_B);

   for (uint32_t i = num_samples - num_kept; i < num_samples; i++) {
      const uint64_t ticks = buffer->begin_ticks + (uint64_t)(i + 1) * TICKS_PER_SAMPLE;
      const uint32_t pattern = roll(NUM_PATTERNS);
      uint8_t *sample = buffer->samples + i % RING_SAMPLES * sample_B;

      memcpy(sample, recorder->patterns + pattern * sample_B, sample_B);
      memcpy(sample + recorder->layout->timestamp_offset_B, &ticks, sizeof(ticks));
      recorder->uses[pattern]++;
   }
   return num_kept * sample_B;
}

static void
record(struct recorder *recorder, struct gpuprof_writer *writer, uint64_t size_B)
{
   uint64_t done_B = 0;

   for (uint64_t submit = 0; done_B < size_B; submit++) {
      const struct gpuprof_job_desc job = {sizeof(job), submit / JOBS_PER_FRAME, submit};
      const uint32_t most = submit % JOBS_PER_FRAME == 1 ? LONG_JOB_SAMPLES : SHORT_JOB_SAMPLES;

      done_B += run_job(recorder, roll(most));
      check(gpuprof_writer_add_stream(writer, recorder->stream, &job));
   }
}

static void
print_totals(const struct recorder *recorder)
{
   const struct gp_layout *layout = recorder->layout;

   for (uint32_t i = 0; i < layout->num_signals; i++) {
      const struct gp_signal *signal = &layout->signals[i];
      char name[GP_EVENT_NAME_B];
      uint64_t total = 0;
      bool saturated = false;
      if (signal->kind != GP_SIGNAL_DELTA)
         continue;

      for (size_t pattern = 0; pattern < NUM_PATTERNS; pattern++) {
         const uint64_t value =
            gp_signal_read(signal, recorder->patterns + pattern * layout->sample_size_B);

         total += value * recorder->uses[pattern];
         saturated |= recorder->uses[pattern] && value == gp_signal_get_max(signal);
      }
      printf("%s %" PRIu64 " %d\n", gp_event_get_name(&signal->event, name), total, saturated);
   }
}

int
main(int argc, char **argv)
{
   static const struct gpuprof_log log = {print_message};
   static const struct gpuprof_driver_ops ops = {sizeof(ops), create_buffer, destroy_buffer,
                                                 reserve_commands};
   static struct recorder recorder = {.ticks = 1000000};

   if (argc != 3) {
      fprintf(stderr, "usage: %s FILE BYTES\n", argv[0]);
      return EXIT_FAILURE;
   }

   const struct gpuprof_plan_desc plan_desc = {sizeof(plan_desc), COUNTERS, 4096};
   const struct gpuprof_writer_desc writer_desc = {sizeof(writer_desc), argv[1], "game",
                                                   .force = true};
   struct gpuprof_chip *chip;
   struct gpuprof_catalog *catalog;
   struct gpuprof_plan *plan;
   struct gpuprof_writer *writer;

   check(gpuprof_chip_create_from_name("navi21", &log, &chip));
   struct gpuprof_amd_chip_desc board = ac_chip(chip)->desc;
   board.timestamp_khz = 100000;
   board.max_shader_clock_khz = 2048000;
   gpuprof_chip_destroy(chip);

   check(gpuprof_chip_create_amd(&board, &log, &chip));
   check(gpuprof_catalog_create(chip, &catalog));
   check(gpuprof_plan_create(catalog, &plan_desc, &plan));
   check(gpuprof_stream_create(plan, AC_SPM_LINE_B + RING_SAMPLES * plan->layout.sample_size_B,
                               &ops, NULL, &recorder.stream));
   check(gpuprof_writer_create(plan, &writer_desc, &writer));

   recorder.layout = &plan->layout;
   make_patterns(&recorder);
   record(&recorder, writer, strtoull(argv[2], NULL, 10));
   check(gpuprof_writer_close(writer));
   print_totals(&recorder);

   free(recorder.patterns);
   gpuprof_stream_destroy(recorder.stream);
   gpuprof_plan_destroy(plan);
   gpuprof_catalog_destroy(catalog);
   gpuprof_chip_destroy(chip);
   return EXIT_SUCCESS;
}
