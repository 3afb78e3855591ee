/* SPDX-License-Identifier: MIT */

/* Totals for the ranges of --per: hands the ledger each job's labels and MDAPI structs. */

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include <gpuprof/intel.h>

#include "backends/intel/gpu.h"
#include "backends/message.h"
#include "util/clock.h"

/* From Gen8 on, the GPU's clock follows the time (Mesa src/intel/perf/intel_perf_mdapi.h). */
#define MDAPI_CLOCKS_OFFSET_B 8

/* All of it is the worker's, and is of one file. */
struct totals {
   struct gp_intel_gpu gpu;

   /* Made for the first job. */
   struct gp_ledger *ledger;
   uint64_t needed_size_B;
   /* When the first job that has timestamps began, roughly. */
   struct gpuprof_clocks origin;
};

static struct totals *
get_totals(struct gp_sampler *sampler)
{
   return container_of(sampler, struct totals, gpu.sampler);
}

/* Time passes and the clock does not if the driver's stream follows another context than the
 * queue's, which from Gen12 on alone has counters, or if the driver wrote no struct.
 */
bool
gp_intel_has_counted(const struct gp_intel_reading *reading, const uint8_t *mdapi)
{
   uint64_t clocks;

   memcpy(&clocks, mdapi + MDAPI_CLOCKS_OFFSET_B, sizeof(clocks));
   return clocks || reading->end_ticks == reading->begin_ticks;
}

int
gp_intel_add_reading(struct gpuprof_result *result, const struct gp_intel_reading *reading,
                     uint64_t tick_mask, const uint8_t *mdapi, size_t size_B)
{
   const uint64_t begin_ticks = reading->begin_ticks;
   const uint64_t length_ticks = (reading->end_ticks - begin_ticks) & tick_mask;

   return gpuprof_result_add_mdapi(result, mdapi, size_B, begin_ticks, begin_ticks + length_ticks);
}

static int
add_stretch(struct totals *totals, struct gp_intel_job *job, uint32_t index,
            const struct gp_ledger_work *work)
{
   const size_t size_B = totals->gpu.mdapi_size_B;

   if (!job->is_gap && index < job->num_readings) {
      struct gpuprof_result *stretch = gp_ledger_get_stretch(totals->ledger);

      gpuprof_result_set_mesa_version(stretch, totals->gpu.mesa_major, totals->gpu.mesa_minor);
      if (!gp_intel_add_reading(stretch, &job->readings[index], job->tick_mask,
                                job->mdapi + index * size_B, size_B))
         return gp_ledger_add(totals->ledger, work);
      gp_intel_job_set_gap(job, GP_GAP_FAILED);
   }
   gp_ledger_skip(totals->ledger, work);
   return 0;
}

static int
take_step(struct totals *totals, struct gp_intel_job *job, const struct gp_intel_step *step)
{
   switch (step->kind) {
   case GP_INTEL_STEP_LABEL_BEGIN:
      return gp_ledger_begin_label(totals->ledger, step->text);
   case GP_INTEL_STEP_LABEL_END:
      return gp_ledger_end_label(totals->ledger);
   default:
      return add_stretch(totals, job, step->reading,
                         step->kind == GP_INTEL_STEP_WORK ? &step->work : NULL);
   }
}

static int
take_steps(struct totals *totals, struct gp_intel_job *job)
{
   int result = 0;

   if (job->is_gap)
      gp_ledger_skip(totals->ledger, NULL);
   gp_array_foreach(&job->steps, struct gp_intel_step, step) {
      if (!result)
         result = take_step(totals, job, step);
   }
   if (job->steps.size_B || job->is_gap)
      return result;

   /* A job with no commands has totals too, of zero. */
   if (!job->num_readings) {
      gp_ledger_get_stretch(totals->ledger);
      return gp_ledger_add(totals->ledger, NULL);
   }
   for (uint32_t i = 0; i < job->num_readings && !result; i++)
      result = add_stretch(totals, job, i, NULL);
   return result;
}

static int
enter_labels(struct totals *totals, const struct gp_intel_job *job)
{
   const struct gp_labels *labels = &job->open_labels;
   uint32_t num_kept = labels->num_old, depth = 0;

   int result = gp_ledger_cut_labels(totals->ledger, job->num_cut_labels);
   if (!result)
      result = gp_ledger_keep_labels(totals->ledger, &num_kept);
   if (job->only_ends_labels)
      return result;

   for (const char *text = NULL; !result && (text = gp_labels_next(labels, text)); depth++) {
      if (depth >= num_kept)
         result = job->used_labels >> depth & 1 ? gp_ledger_join_label(totals->ledger, text)
                                                : gp_ledger_begin_label(totals->ledger, text);
   }
   return result;
}

static int
enter_job(struct totals *totals, struct gp_intel_job *job, struct gp_output *output)
{
   if (!totals->ledger)
      totals->ledger = gp_ledger_create(totals->gpu.plan, totals->gpu.options->per);
   if (!totals->ledger)
      return gp_output_end_write(output, gp_set_error(-ENOMEM, "%m"));

   totals->needed_size_B = MAX2(totals->needed_size_B, job->needed_size_B);

   int result = gp_ledger_begin_job(totals->ledger, output, &job->base.desc, job->queue);
   if (!result && job->has_open_labels)
      result = enter_labels(totals, job);
   if (!result && !job->only_ends_labels)
      result = take_steps(totals, job);
   if (!result)
      gp_ledger_end_job(totals->ledger);
   if (!result && totals->gpu.options->per == GP_PER_SUBMIT)
      result = gp_ledger_flush(totals->ledger, output, 0);
   return result;
}

/* Counts the wraps since the origin, for a timestamp from within half a wrap of a CPU's time. */
static uint64_t
extend_ticks(const struct totals *totals, uint64_t ticks, uint64_t mask, uint64_t cpu_ns)
{
   const uint64_t elapsed_s = (cpu_ns - MIN2(totals->origin.cpu_ns, cpu_ns)) / NS_PER_S;
   const uint64_t hz = gpuprof_chip_get_info(totals->gpu.chip)->timestamp_hz;

   return gp_unwrap_ticks(totals->origin.gpu_ticks + elapsed_s * hz, ticks, mask);
}

/* A file's timestamps do not wrap. They go on from the driver's, which may be narrower than the
 * kernel's.
 */
static void
place_job(struct totals *totals, struct gp_intel_job *job, struct gp_output *output)
{
   const uint64_t mask = job->tick_mask;
   struct gpuprof_clocks clocks;

   if (!totals->origin.cpu_ns)
      totals->origin = (struct gpuprof_clocks){job->begin_ns, job->readings[0].begin_ticks & mask};

   for (uint32_t i = 0; i < job->num_readings; i++) {
      struct gp_intel_reading *reading = &job->readings[i];
      const uint64_t length_ticks = (reading->end_ticks - reading->begin_ticks) & mask;

      reading->begin_ticks = extend_ticks(totals, reading->begin_ticks, mask, job->begin_ns);
      reading->end_ticks = reading->begin_ticks + length_ticks;
   }

   if (gp_output_needs_clocks(output) &&
       !gpuprof_intel_get_clocks(totals->gpu.plan, totals->gpu.fd, &clocks)) {
      clocks.gpu_ticks = extend_ticks(totals, clocks.gpu_ticks, mask, clocks.cpu_ns);
      gp_output_set_clocks(output, &clocks);
   }
}

static int
write_job(struct gp_sampler *sampler, struct gp_job *base, struct gp_output *output)
{
   struct gp_intel_job *job = container_of(base, struct gp_intel_job, base);
   struct totals *totals = get_totals(sampler);

   for (size_t i = 0; i < job->num_readings; i++) {
      if (!gp_intel_has_counted(&job->readings[i], job->mdapi + i * totals->gpu.mdapi_size_B))
         gp_intel_job_set_gap(job, GP_GAP_NOT_COUNTING);
   }

   if (job->num_readings && !job->is_gap)
      place_job(totals, job, output);

   const int result = enter_job(totals, job, output);
   return !result && (job->is_gap || job->has_hole)
             ? gp_output_add_gap(output, job->gap_reason, &base->desc)
             : result;
}

/* A frame may go on with another device. But a trigger file may never fire again. */
static int
rest(struct gp_sampler *sampler, struct gp_output *output)
{
   struct totals *totals = get_totals(sampler);

   return totals->ledger && totals->gpu.options->trigger_file && !totals->gpu.num_jobs
             ? gp_ledger_flush(totals->ledger, output, 0)
             : 0;
}

static int
end_frames(struct gp_sampler *sampler, struct gp_output *output, uint64_t end)
{
   struct totals *totals = get_totals(sampler);

   return totals->ledger ? gp_ledger_end_frames(totals->ledger, output, end) : 0;
}

static void
stop(struct gp_sampler *sampler, struct gp_output *output)
{
   struct totals *totals = get_totals(sampler);

   if (totals->ledger) {
      gp_ledger_flush(totals->ledger, output, totals->gpu.num_jobs ? GPUPROF_FLAG_LOST : 0);
      if (!output->all_gaps.total)
         gp_ledger_check_output(totals->ledger, output);
   }
   if (totals->needed_size_B) {
      gp_message("there was room for %u ranges at a time, and later ones went unmeasured; set "
                 "--buffer-size %" PRIu64 "K",
                 gp_intel_gpu_get_max_stretches(&totals->gpu),
                 DIV_ROUND_UP(totals->needed_size_B, 1024));
   }
   gp_ledger_destroy(totals->ledger);
   totals->ledger = NULL;
   totals->needed_size_B = 0;
   totals->origin = (struct gpuprof_clocks){0};
}

struct gp_intel_gpu *
gp_intel_totals_create(const struct gp_intel_gpu *model)
{
   struct totals *totals = malloc(sizeof(*totals));
   if (!totals)
      return NULL;

   *totals = (struct totals){.gpu = *model};
   totals->gpu.sampler.write_job = write_job;
   totals->gpu.sampler.rest = rest;
   totals->gpu.sampler.end_frames = end_frames;
   totals->gpu.sampler.stop = stop;
   return &totals->gpu;
}
