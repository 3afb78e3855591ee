/* SPDX-License-Identifier: MIT */

#include "files/recording.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "amd/ac_spm_ring.h"
#include "amd/fixtures.h"
#include "common/counters/catalog.h"
#include "common/plan.h"
#include "common/stream.h"
#include "unit.h"

static int
create_buffer(void *data, uint64_t size_B, struct gpuprof_buffer *out)
{
   *out = (struct gpuprof_buffer){.gpu_address = 0x100000, .map = calloc(1, size_B)};
   return 0;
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

int
set_up_recording(void **state)
{
   static struct recording recording;
   const char *temporary = getenv("TMPDIR");

   recording = (struct recording){0};
   snprintf(recording.folder, sizeof(recording.folder), "%s/gpuprof-XXXXXX",
            temporary ? temporary : "/tmp");
   assert_non_null(mkdtemp(recording.folder));
   snprintf(recording.path, sizeof(recording.path), "%s/a.gpuprof", recording.folder);
   snprintf(recording.rgp_path, sizeof(recording.rgp_path), "%s/a.rgp", recording.folder);
   *state = &recording;
   return 0;
}

/* It fails if anything else was left in the folder. */
int
tear_down_recording(void **state)
{
   struct recording *recording = *state;

   gpuprof_reader_destroy(recording->reader);
   gpuprof_capture_close(recording->capture);
   gpuprof_writer_close(recording->writer);
   gpuprof_stream_destroy(recording->stream);
   gpuprof_plan_destroy(recording->plan);
   gpuprof_catalog_destroy(recording->catalog);
   release_chips(state);

   unlink(recording->path);
   unlink(recording->rgp_path);
   return rmdir(recording->folder);
}

void
create_stream(struct recording *recording, uint64_t ring_size_B)
{
   static const struct gpuprof_driver_ops ops = {sizeof(ops), create_buffer, destroy_buffer,
                                                 reserve_commands};

   assert_int_equal(
      gpuprof_stream_create(recording->plan, ring_size_B, &ops, NULL, &recording->stream), 0);
}

struct recording *
plan_counters(void **state, const char *counters)
{
   const struct gpuprof_plan_desc desc = {sizeof(desc), counters, .interval_clocks = 4096};
   struct gpuprof_amd_chip_desc board = chip_named("navi21")->desc;
   struct recording *recording = *state;

   board.timestamp_khz = 100000;
   board.max_shader_clock_khz = 2048000;
   assert_int_equal(gpuprof_catalog_create(&chip_from_desc(&board)->base, &recording->catalog), 0);
   assert_int_equal(gp_catalog_load_text(recording->catalog, "test",
                                         "Rate = 1e9 * GL2C:0x3 / $ns\nClocks = $clocks\n"
                                         "Most = max(GL2C:0x3)\nLeast = min(GL2C:0x3)\n"
                                         "Mean = avg(GL2C:0x3)\n"),
                    0);
   assert_int_equal(gpuprof_plan_create(recording->catalog, &desc, &recording->plan), 0);

   create_stream(recording, AC_SPM_LINE_B + RING_SAMPLES * recording->plan->layout.sample_size_B);
   return recording;
}

int
start_file(struct recording *recording, uint64_t max_size_B, bool force)
{
   const struct gpuprof_writer_desc desc = {sizeof(desc), recording->path, "game", max_size_B,
                                            force};

   return gpuprof_writer_create(recording->plan, &desc, &recording->writer);
}

static void
write_sample(const struct gp_layout *layout, const struct job *job, uint32_t index, uint8_t *sample)
{
   const uint64_t ticks = job->other_clock ? (index + 1) * UINT64_C(4096) + (UINT64_C(1) << 50)
                                           : job->begin_ticks + (index + 1) * TICKS_PER_SAMPLE;

   memcpy(sample + layout->timestamp_offset_B, &ticks, sizeof(ticks));
   for (uint32_t i = 0; i < layout->num_signals; i++) {
      const struct gp_signal *signal = &layout->signals[i];
      const uint32_t value = job->get_value
                                ? job->get_value(&signal->event, index)
                                : 10 * signal->event.instance + index % 7 + signal->event.id;

      memcpy(sample + signal->low.offset_B, &value, signal->low.size_B);
      memcpy(sample + signal->high.offset_B, (const char *)&value + signal->low.size_B,
             signal->high.size_B);
   }
}

void
run_job(struct recording *recording, struct job job)
{
   const struct gp_layout *layout = &recording->plan->layout;
   struct ac_spm_buffer *buffer = recording->stream->buffer.map;

   memset(buffer->samples, 0, RING_SAMPLES * layout->sample_size_B);
   for (uint32_t i = 0; i < job.num_samples; i++)
      write_sample(layout, &job, i, buffer->samples + i % RING_SAMPLES * layout->sample_size_B);

   buffer->begin_ticks = job.begin_ticks;
   buffer->end_ticks = job.begin_ticks + job.num_samples * TICKS_PER_SAMPLE;
   buffer->write_pointer = job.num_samples % RING_SAMPLES * layout->sample_size_B;
}

int
record_job(struct recording *recording, struct job job)
{
   const struct gpuprof_job_desc desc = {sizeof(desc), 3 + recording->num_jobs / 2,
                                         10 + recording->num_jobs, .flags = job.flags};

   recording->num_jobs++;
   run_job(recording, job);
   return gpuprof_writer_add_stream(recording->writer, recording->stream, &desc);
}

const struct gpuprof_capture_info *
open_capture(struct recording *recording, const char *path)
{
   assert_int_equal(gpuprof_writer_close(recording->writer), 0);
   gpuprof_reader_destroy(recording->reader);
   gpuprof_capture_close(recording->capture);
   recording->writer = NULL;
   recording->reader = NULL;
   recording->capture = NULL;

   assert_int_equal(gpuprof_capture_open(path, &test_log, &recording->capture), 0);
   return gpuprof_capture_get_info(recording->capture);
}

int
start_reading(struct recording *recording, const char *counters, bool raw)
{
   const struct gpuprof_reader_desc desc = {sizeof(desc), counters, raw};

   gpuprof_reader_destroy(recording->reader);
   recording->reader = NULL;
   return gpuprof_reader_create(recording->capture, &desc, &recording->reader);
}

const struct gpuprof_batch *
next_batch(struct recording *recording)
{
   const struct gpuprof_batch *batch = NULL;

   assert_int_equal(gpuprof_reader_next(recording->reader, &batch), 0);
   return batch;
}

const struct gpuprof_batch *
get_totals(struct recording *recording)
{
   const struct gpuprof_batch *batch = NULL;

   assert_int_equal(gpuprof_reader_get_totals(recording->reader, &batch), 0);
   return batch;
}
