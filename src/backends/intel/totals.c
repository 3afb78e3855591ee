/* SPDX-License-Identifier: MIT */

/* Totals for each frame or submit, summed from the MDAPI structs of its jobs. */

#include <stdlib.h>
#include <string.h>

#include <gpuprof/intel.h>

#include "backends/intel/gpu.h"
#include "backends/output.h"
#include "util/macros.h"

/* From Gen8 on, the GPU's clock follows the time (Mesa src/intel/perf/intel_perf_mdapi.h). */
#define MDAPI_CLOCKS_OFFSET_B 8

/* All of it is the worker's. */
struct totals {
   struct gp_intel_gpu gpu;

   /* The range that is being summed. One in which nothing was measured is not written. */
   struct gpuprof_range_desc range;
   struct gpuprof_result *result;
   bool has_measured;
};

static struct totals *
get_totals(struct gp_sampler *sampler)
{
   return container_of(sampler, struct totals, gpu.sampler);
}

static int
end_range(struct totals *totals, struct gp_output *output)
{
   int result = 0;

   if (totals->has_measured) {
      result = gp_output_begin_write(output, totals->gpu.plan);
      if (!result)
         result = gp_output_end_write(
            output, gpuprof_writer_add_result(output->writer, totals->result, &totals->range));
   }
   gpuprof_result_reset(totals->result);
   totals->has_measured = false;
   totals->range.flags = 0;
   return result;
}

/* Time passes and the clock does not if the driver's stream follows another context than the
 * queue's, which from Gen12 on alone has counters, or if the driver wrote no struct.
 */
static bool
has_counted(const struct totals *totals, const struct gp_intel_job *job)
{
   for (size_t i = 0; i < job->num_readings; i++) {
      uint64_t clocks;

      memcpy(&clocks, job->mdapi + i * totals->gpu.mdapi_size_B + MDAPI_CLOCKS_OFFSET_B,
             sizeof(clocks));
      if (!clocks && job->readings[i].end_ticks != job->readings[i].begin_ticks)
         return false;
   }
   return true;
}

static int
add_readings(struct totals *totals, const struct gp_intel_job *job)
{
   const size_t size_B = totals->gpu.mdapi_size_B;
   int result = 0;

   gpuprof_result_set_mesa_version(totals->result, totals->gpu.mesa_major, totals->gpu.mesa_minor);
   for (uint32_t i = 0; i < job->num_readings && !result; i++) {
      const struct gp_intel_reading *reading = &job->readings[i];
      const uint64_t begin_ticks = reading->begin_ticks & job->tick_mask;
      const uint64_t length_ticks = (reading->end_ticks - begin_ticks) & job->tick_mask;

      result = gpuprof_result_add_mdapi(totals->result, job->mdapi + i * size_B, size_B,
                                        begin_ticks, begin_ticks + length_ticks);
   }
   return result;
}

static int
write_job(struct gp_sampler *sampler, struct gp_job *base, struct gp_output *output)
{
   struct gp_intel_job *job = container_of(base, struct gp_intel_job, base);
   struct totals *totals = get_totals(sampler);
   const bool is_per_frame = totals->range.kind == GPUPROF_RANGE_FRAME;
   const uint64_t index = is_per_frame ? base->desc.frame : base->desc.submit;

   /* Another queue's thread may hand its gap over after a later range has begun. */
   if (job->is_gap && index < totals->range.index)
      return gp_intel_job_write_gap(job, output);

   int result = index == totals->range.index ? 0 : end_range(totals, output);
   if (result)
      return result;
   totals->range.index = index;

   if (!has_counted(totals, job))
      gp_intel_job_set_gap(job, GP_GAP_NOT_COUNTING);
   if (!job->is_gap && add_readings(totals, job))
      gp_intel_job_set_gap(job, GP_GAP_FAILED);
   if (job->is_gap) {
      totals->range.flags |= GPUPROF_FLAG_LOST;
      return gp_intel_job_write_gap(job, output);
   }

   totals->has_measured = true;
   gp_output_count_job(output, &base->desc);
   return is_per_frame ? 0 : end_range(totals, output);
}

/* A frame may go on with another device. But a trigger file may never fire again. */
static int
rest(struct gp_sampler *sampler, struct gp_output *output)
{
   struct totals *totals = get_totals(sampler);

   return totals->gpu.options->trigger_file && !totals->gpu.num_jobs ? end_range(totals, output)
                                                                     : 0;
}

static void
stop(struct gp_sampler *sampler, struct gp_output *output)
{
   struct totals *totals = get_totals(sampler);

   if (totals->gpu.num_jobs)
      totals->range.flags |= GPUPROF_FLAG_LOST;
   end_range(totals, output);
}

struct gp_intel_gpu *
gp_intel_totals_create(const struct gp_intel_gpu *model)
{
   struct totals *totals = malloc(sizeof(*totals));
   if (!totals)
      return NULL;

   *totals = (struct totals){
      .gpu = *model,
      .range.struct_size = sizeof(totals->range),
      .range.kind =
         model->options->per == GP_PER_FRAME ? GPUPROF_RANGE_FRAME : GPUPROF_RANGE_SUBMIT,
   };
   if (gpuprof_result_create(model->plan, &totals->result)) {
      free(totals);
      return NULL;
   }

   totals->gpu.sampler.write_job = write_job;
   totals->gpu.sampler.rest = rest;
   totals->gpu.sampler.stop = stop;
   return &totals->gpu;
}
