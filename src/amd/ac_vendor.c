/* SPDX-License-Identifier: MIT */

/* AMD's entry in the table of vendors. */

#include <inttypes.h>
#include <stdlib.h>

#include "amd/ac_spm_packets.h"
#include "amd/code/ac_pack.h"
#include "amd/code/ac_target.h"
#include "amd/counters/ac_counters.h"
#include "amd/rgp/ac_rgp.h"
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
plan_init(struct gpuprof_plan *plan, const struct gpuprof_plan_desc *desc,
          const struct gp_event *events, uint32_t num_events)
{
   uint64_t interval_clocks = 0;
   int result = get_interval(plan->chip, desc, &interval_clocks);
   if (result)
      return result;

   struct ac_spm *spm = malloc(sizeof(*spm));
   if (!spm)
      return gp_fail_no_memory(&plan->chip->log);

   result = ac_init_spm(ac_chip(plan->chip), events, num_events, interval_clocks, spm);
   if (result) {
      free(spm);
      return result;
   }

   plan->hw = spm;
   plan->layout = spm->layout;
   return 0;
}

static void
plan_finish(struct gpuprof_plan *plan)
{
   ac_destroy_spm(plan->hw);
   free(plan->hw);
}

static void
plan_print(const struct gpuprof_plan *plan, FILE *file)
{
   ac_spm_print(plan->hw, file);
}

static int
get_buffer_size(const struct gpuprof_plan *plan, uint64_t ring_size_B, uint64_t *size_B)
{
   return ac_spm_get_buffer_size(plan->hw, ring_size_B, size_B);
}

static struct ac_spm_ring
get_ring(const struct gpuprof_stream *stream)
{
   return (struct ac_spm_ring){
      .gpu_address = stream->buffer.gpu_address,
      .map = stream->buffer.map,
      .max_samples = ac_spm_get_max_samples(stream->plan->hw, stream->ring_size_B),
   };
}

static uint32_t
emit(const struct gpuprof_stream *stream, enum gpuprof_packets packets, enum gpuprof_queue queue,
     uint32_t *commands)
{
   const struct ac_spm *spm = stream->plan->hw;
   const struct ac_spm_ring ring = get_ring(stream);
   struct ac_pm4 pm4 = {.chip = spm->chip, .queue = queue, .buffer = commands};

   switch (packets) {
   case GPUPROF_PACKETS_SETUP:
      ac_emit_spm_setup(&pm4, spm, &ring);
      break;
   case GPUPROF_PACKETS_START:
      ac_emit_spm_start(&pm4, spm, &ring);
      break;
   case GPUPROF_PACKETS_STOP:
      ac_emit_spm_stop(&pm4, spm, &ring);
      break;
   }
   return pm4.size_dw;
}

static void
reset(struct gpuprof_stream *stream)
{
   const struct ac_spm_ring ring = get_ring(stream);

   ac_spm_reset_ring(&ring);
}

static void
read_segment(const struct gpuprof_stream *stream, struct gp_segment *out)
{
   const struct ac_spm_ring ring = get_ring(stream);

   ac_spm_get_trace(stream->plan->hw, &ring, out);
}

const struct gp_vendor ac_vendor = {
   .name = "amd",
   .kernel_drivers = (const char *const[]){"amdgpu", NULL},
   .formats = (const struct gp_format *const[]){&ac_rgp_format, NULL},

   .chip_from_fd = ac_chip_from_fd,
   .chip_from_name = ac_chip_from_name,
   .chip_from_bytes = ac_chip_from_bytes,
   .get_chip_name = ac_get_chip_name,
   .chip_destroy = ac_chip_destroy,

   .get_counter_definitions = ac_get_counter_definitions,
   .default_counters = "cache",
   .check_event = ac_check_event,

   .plan_init = plan_init,
   .plan_finish = plan_finish,
   .plan_print = plan_print,

   .get_buffer_size = get_buffer_size,
   .emit = emit,
   .print_packets = ac_pm4_print,
   .reset = reset,
   .read_segment = read_segment,
   .get_code_target = ac_get_code_target,

   .pack_pipeline = ac_pack_pipeline,
};
