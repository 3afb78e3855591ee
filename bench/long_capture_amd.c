/* SPDX-License-Identifier: MIT */

/* Jobs on a navi21, whose stream is read from here instead of from a ring. */

#include <errno.h>

#include "amd/ac_chip.h"
#include "common/plan.h"
#include "common/stream.h"
#include "long_capture.h"
#include "registers/amd_pm4.h"
#include "sim/amd/tokens.h"
#include "util/array.h"

#define CLOCKS_PER_TICK 20
#define INTERVAL_CLOCKS 4000
#define WAVES_PER_WORK  4
#define NUM_PIPELINES   5000
#define NUM_ENGINES     2

static struct gpuprof_chip *chip;
static struct sim_tokens tokens;
static struct gp_array trace, samples;
static uint64_t begin_clk, now_clk = 1000000;

static void
write_line(struct sim_tokens *from, const void *line)
{
   check(gp_array_append(&trace, line, SIM_TOKENS_LINE_B));
}

/* Each of a marker's packets sets consecutive registers. */
static void
put_marker(struct gpuprof_marker marker)
{
   uint32_t words[64];

   marker.struct_size = sizeof(marker);
   gpuprof_marker_emit(chip, &marker, GPUPROF_QUEUE_GRAPHICS, words);

   const uint32_t *end = words + gpuprof_marker_get_size_dw(chip, &marker, GPUPROF_QUEUE_GRAPHICS);
   for (const uint32_t *packet = words; packet < end; packet += 2 + (*packet >> 16 & 0x3fff)) {
      for (uint32_t i = 0; i < (*packet >> 16 & 0x3fff); i++) {
         sim_tokens_put_register(&tokens, now_clk += 2, (struct sim_pipe){0},
                                 CIK_UCONFIG_REG_OFFSET + 4 * (packet[1] + i), packet[2 + i]);
      }
   }
}

static void
put_dispatch(uint32_t index)
{
   put_marker((struct gpuprof_marker){
      .kind = GPUPROF_MARKER_PIPELINE_BIND, .code = 1, .id = 1 + index % NUM_PIPELINES});
   put_marker((struct gpuprof_marker){.kind = GPUPROF_MARKER_WORK,
                                      .code = GPUPROF_WORK_DISPATCH,
                                      .index = index,
                                      .has_groups = true,
                                      .groups = {WAVES_PER_WORK, 1, 1}});
   for (uint8_t i = 0; i < WAVES_PER_WORK; i++) {
      sim_tokens_put_wave_start(&tokens, now_clk += 8, (struct sim_pipe){0},
                                (struct sim_wave_place){.unit = 1, .slot = i}, 64, false);
   }
   sim_tokens_put_event(&tokens, now_clk += 2, (struct sim_pipe){0}, GPUPROF_EVENT_WORK_LAUNCHED,
                        false);
   for (uint8_t i = 0; i < WAVES_PER_WORK; i++) {
      sim_tokens_put_wave_end(&tokens, now_clk += roll(500),
                              (struct sim_wave_place){.unit = 1, .slot = i});
   }
}

/* One label is around all the others. */
static void
run_traced_job(uint64_t size_B, uint32_t sample_size_B)
{
   static uint64_t num_labels;
   char name[LABEL_B];
   uint32_t index = 0;

   tokens =
      (struct sim_tokens){write_line, SIM_GFX10_3, CLOCKS_PER_TICK, .realtime_period_clk = 8192};
   sim_tokens_begin(&tokens, now_clk, (struct sim_wave_place){0}, false);
   put_marker((struct gpuprof_marker){.kind = GPUPROF_MARKER_LABEL_BEGIN, .text = "scene"});
   do {
      put_marker((struct gpuprof_marker){.kind = GPUPROF_MARKER_LABEL_BEGIN,
                                         .text = name_label(num_labels++, name)});
      for (uint64_t left = 1 + roll(MIN2(DRAWS_PER_LABEL, size_B / 500)); left; left--)
         put_dispatch(index++);
      put_marker((struct gpuprof_marker){.kind = GPUPROF_MARKER_LABEL_END});
   } while (NUM_ENGINES * trace.size_B + (now_clk - begin_clk) / INTERVAL_CLOCKS * sample_size_B <
            size_B - MIN2(size_B, 500));
   put_marker((struct gpuprof_marker){.kind = GPUPROF_MARKER_LABEL_END});
   sim_tokens_flush(&tokens);
}

static void
read_segment(const struct gpuprof_stream *stream, struct gp_segment *out)
{
   const struct gp_layout *layout = &stream->plan->layout;
   const uint32_t count = (now_clk - begin_clk) / INTERVAL_CLOCKS;

   samples.size_B = 0;
   uint8_t *sample = gp_array_grow(&samples, (size_t)count * layout->sample_size_B);
   check(sample ? 0 : -ENOMEM);
   *out = (struct gp_segment){
      {{sample, count}}, begin_clk / CLOCKS_PER_TICK, now_clk / CLOCKS_PER_TICK};

   for (uint64_t i = 1; i <= count; i++, sample += layout->sample_size_B) {
      const uint64_t ticks = (begin_clk + i * INTERVAL_CLOCKS) / CLOCKS_PER_TICK;

      memcpy(sample + layout->timestamp_offset_B, &ticks, sizeof(ticks));
      for (uint32_t signal = 0; signal < layout->num_signals; signal++)
         sample[layout->signals[signal].low.offset_B] = roll(256);
   }
}

static const uint8_t *
read_piece(const struct gpuprof_stream *stream, uint32_t index, struct gpuprof_trace_piece *out)
{
   *out = (struct gpuprof_trace_piece){.se = index,
                                       .size_B = trace.size_B,
                                       .begin_ticks = begin_clk / CLOCKS_PER_TICK,
                                       .end_ticks = now_clk / CLOCKS_PER_TICK};
   return trace.data;
}

void
write_amd_jobs(struct output *output, uint64_t job_B, bool is_traced)
{
   static struct gp_vendor vendor;
   const struct gpuprof_trace_desc tracing = {sizeof(tracing), BITFIELD_BIT(NUM_ENGINES) - 1};
   const struct gpuprof_plan_desc desc = {sizeof(desc), "L2CacheHit,L2CacheMissCount",
                                          INTERVAL_CLOCKS, .trace = is_traced ? &tracing : NULL};

   check(gpuprof_chip_create_from_name("navi21", NULL, &chip));
   struct gpuprof_amd_chip_desc board = ac_chip(chip)->desc;
   board.timestamp_khz = 100000;
   board.max_shader_clock_khz = CLOCKS_PER_TICK * board.timestamp_khz;
   check(gpuprof_chip_create_amd(&board, NULL, &chip));
   open_output(output, chip, &desc);

   vendor = *chip->vendor;
   vendor.read_segment = read_segment;
   vendor.read_piece = read_piece;
   chip->vendor = &vendor;

   const struct gpuprof_stream stream = {.plan = output->plan};
   const uint32_t sample_size_B = output->plan->layout.sample_size_B;
   for (uint64_t i = 0; !i || (job_B < output->size_B && has_room(output)); i++) {
      const struct gpuprof_job_desc job = describe_job(i);

      begin_clk = now_clk = (now_clk / INTERVAL_CLOCKS + 1) * INTERVAL_CLOCKS;
      trace.size_B = 0;
      if (is_traced)
         run_traced_job(job_B, sample_size_B);
      else
         now_clk += job_B / sample_size_B * INTERVAL_CLOCKS;
      now_clk = (now_clk / INTERVAL_CLOCKS + 1) * INTERVAL_CLOCKS;
      check(gpuprof_writer_add_stream(output->writer, &stream, &job));
   }
}
