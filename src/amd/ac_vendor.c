/* SPDX-License-Identifier: MIT */

/* AMD's entry in the table of vendors. */

#include <inttypes.h>
#include <stdlib.h>

#include "amd/ac_job.h"
#include "amd/code/ac_pack.h"
#include "amd/code/ac_target.h"
#include "amd/counters/ac_counters.h"
#include "amd/decode/ac_decode.h"
#include "amd/pcs_files/ac_pcs_files.h"
#include "amd/rgp/ac_rgp.h"
#include "amd/sqtt/ac_sqtt_markers.h"
#include "common/log.h"
#include "common/plan.h"
#include "common/stream.h"

#define DEFAULT_INTERVAL_CLOCKS 4096

/* The longest power of two that the hardware takes. A 16-bit count of cycles still fits. */
#define LONG_RUN_INTERVAL_CLOCKS 32768

static int
get_interval(const struct gpuprof_chip *chip, const struct gpuprof_plan_desc *desc,
             uint64_t *clocks)
{
   if (!desc->interval_ns) {
      const uint64_t fallback = desc->long_run ? LONG_RUN_INTERVAL_CLOCKS : DEFAULT_INTERVAL_CLOCKS;
      *clocks = desc->interval_clocks ? desc->interval_clocks : fallback;
      return 0;
   }

   const double clocks_per_us = chip->info.shader_clock_hz / 1e6;
   if (!clocks_per_us)
      return gp_fail(&chip->log, -ERANGE,
                     "the shader clock is unknown; give the interval in clocks");

   const double rounded = desc->interval_ns * clocks_per_us / 1e3 + 0.5;
   if (rounded < AC_SPM_MIN_INTERVAL || rounded >= AC_SPM_MAX_INTERVAL + 1) {
      return gp_fail(&chip->log, -ERANGE,
                     "an interval of %" PRIu64
                     " ns is out of range: %s takes %u to %u clocks, which "
                     "is at most %u us at %u MHz",
                     desc->interval_ns, chip->info.name, AC_SPM_MIN_INTERVAL, AC_SPM_MAX_INTERVAL,
                     (unsigned)(AC_SPM_MAX_INTERVAL / clocks_per_us), (unsigned)clocks_per_us);
   }

   *clocks = rounded;
   return 0;
}

static int
init_stream(const struct ac_chip *chip, const struct gpuprof_plan_desc *desc,
            const struct gp_event *events, uint32_t num_events, struct ac_plan *hw)
{
   uint64_t interval_clocks = 0;
   int result = desc->trace ? ac_init_sqtt(chip, desc->trace, &hw->sqtt) : 0;
   if (!result && num_events)
      result = get_interval(&chip->base, desc, &interval_clocks);
   if (!result && num_events)
      result = ac_init_spm(chip, events, num_events, interval_clocks, &hw->spm);
   return result;
}

static int
plan_init(struct gpuprof_plan *plan, const struct gpuprof_plan_desc *desc,
          const struct gp_event *events, uint32_t num_events)
{
   const struct ac_chip *chip = ac_chip(plan->chip);
   if (desc->for_queries && desc->trace) {
      return gp_fail(&chip->base.log, -ENOTSUP,
                     "queries cannot run beside a thread trace; capture them in two runs");
   }

   struct ac_plan *hw = calloc(1, sizeof(*hw));
   if (!hw)
      return gp_fail_no_memory(&plan->chip->log);

   const int result = desc->for_queries ? ac_init_query(chip, events, num_events, &hw->query)
                                        : init_stream(chip, desc, events, num_events, hw);
   if (result) {
      free(hw);
      return result;
   }

   plan->hw = hw;
   plan->layout = desc->for_queries ? hw->query.layout : hw->spm.layout;
   plan->info.num_traced_engines = hw->sqtt.num_engines;
   return 0;
}

static void
plan_finish(struct gpuprof_plan *plan)
{
   struct ac_plan *hw = plan->hw;

   ac_destroy_query(&hw->query);
   ac_destroy_spm(&hw->spm);
   free(hw);
}

static void
plan_print(const struct gpuprof_plan *plan, FILE *file)
{
   const struct ac_plan *hw = plan->hw;

   if (hw->query.chip)
      ac_query_print(&hw->query, file);
   if (hw->spm.chip)
      ac_spm_print(&hw->spm, file);
   if (hw->spm.chip && hw->sqtt.chip)
      fputc('\n', file);
   if (hw->sqtt.chip)
      ac_sqtt_print(&hw->sqtt, file);
}

/* A stream's buffer holds the trace's part, which is whole pages, and then the ring. */
static uint64_t
get_trace_size(const struct ac_plan *hw, uint64_t ring_size_B)
{
   if (!hw->sqtt.chip)
      return 0;
   return ac_sqtt_get_data_offset(ALIGN_UP(ring_size_B, SQTT_PAGE_B), hw->sqtt.num_engines);
}

static int
get_buffer_size(const struct gpuprof_plan *plan, uint64_t ring_size_B, uint64_t *size_B)
{
   const struct ac_plan *hw = plan->hw;
   uint64_t spm_size_B = 0;

   if (hw->query.chip)
      return gp_fail(&plan->chip->log, -ENOTSUP, "this plan is for queries, not for a stream");

   int result = hw->sqtt.chip ? ac_sqtt_check_engine_size(&hw->sqtt, ring_size_B) : 0;
   if (!result && hw->spm.chip)
      result = ac_spm_get_buffer_size(&hw->spm, ring_size_B, &spm_size_B);
   if (!result)
      *size_B = get_trace_size(hw, ring_size_B) + spm_size_B;
   return result;
}

static inline struct ac_job
get_job(const struct gpuprof_stream *stream)
{
   const struct ac_plan *hw = stream->plan->hw;
   const struct gpuprof_buffer *buffer = &stream->buffer;
   const uint64_t ring_offset_B = get_trace_size(hw, stream->ring_size_B);
   struct ac_job job = {0};

   if (hw->sqtt.chip) {
      job.sqtt = &hw->sqtt;
      job.trace = (struct ac_sqtt_buffer){
         .gpu_address = buffer->gpu_address,
         .map = buffer->map,
         .engine_size_B = ALIGN_UP(stream->ring_size_B, SQTT_PAGE_B),
      };
   }
   if (hw->spm.chip) {
      job.spm = &hw->spm;
      job.ring = (struct ac_spm_ring){
         .gpu_address = buffer->gpu_address + ring_offset_B,
         .map = buffer->map ? (void *)((uint8_t *)buffer->map + ring_offset_B) : NULL,
         .max_samples = ac_spm_get_max_samples(&hw->spm, stream->ring_size_B),
      };
   }
   return job;
}

static uint32_t
emit(const struct gpuprof_stream *stream, enum gpuprof_packets packets, enum gpuprof_queue queue,
     uint32_t *commands)
{
   const struct ac_job job = get_job(stream);
   struct ac_pm4 pm4 = {.chip = ac_chip(stream->plan->chip), .queue = queue, .buffer = commands};

   if (job.spm || job.sqtt)
      ac_emit_job_packets(&pm4, &job, packets);
   return pm4.size_dw;
}

static void
reset(struct gpuprof_stream *stream)
{
   const struct ac_job job = get_job(stream);

   if (job.spm)
      ac_spm_reset_ring(&job.ring);
   if (job.sqtt)
      job.trace.map->end_ticks = 0;
}

static void
read_segment(const struct gpuprof_stream *stream, struct gp_segment *out)
{
   const struct ac_job job = get_job(stream);

   *out = (struct gp_segment){0};
   if (job.spm)
      ac_spm_get_trace(job.spm, &job.ring, out);
}

static const uint8_t *
read_piece(const struct gpuprof_stream *stream, uint32_t index, struct gpuprof_trace_piece *out)
{
   const struct ac_job job = get_job(stream);

   return ac_sqtt_get_trace(job.sqtt, &job.trace, index, out);
}

const struct gp_vendor ac_vendor = {
   .name = "amd",
   .kernel_drivers = (const char *const[]){"amdgpu", NULL},
   .formats =
      (const struct gp_format *const[]){&ac_rgp_format, &ac_att_format, &ac_pcs_csv_format, NULL},
   .query = &ac_query_ops,

   .chip_from_fd = ac_chip_from_fd,
   .chip_from_name = ac_chip_from_name,
   .chip_from_bytes = ac_chip_from_bytes,
   .get_chip_name = ac_get_chip_name,
   .chip_destroy = ac_chip_destroy,

   .get_counter_definitions = ac_get_counter_definitions,
   .default_counters = "cache",
   .check_event = ac_query_check_event,
   .count_instances = ac_query_count_instances,
   .get_pass_capacity = ac_query_get_capacity,

   .plan_init = plan_init,
   .plan_finish = plan_finish,
   .plan_print = plan_print,

   .get_buffer_size = get_buffer_size,
   .emit = emit,
   .print_packets = ac_pm4_print,
   .reset = reset,
   .read_segment = read_segment,

   .read_piece = read_piece,
   .emit_marker = ac_sqtt_emit_marker,
   .get_code_target = ac_get_code_target,

   .pack_pipeline = ac_pack_pipeline,
   .decode_trace = ac_decode_trace,

   .find_pc_decoder = ac_find_pc_decoder,
};
