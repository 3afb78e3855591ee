/* SPDX-License-Identifier: MIT */

/* An Intel GPU, and the jobs that an API backend measures on it with the driver's own queries.
 *
 * Without --per, the kernel samples the GPU and a job only says when it ran (stream.c). With it, a
 * job brings the counters' totals as well (totals.c).
 */

#ifndef GP_INTEL_GPU_H
#define GP_INTEL_GPU_H

#include <stdatomic.h>
#include <sys/types.h>

#include "backends/job.h"
#include "options/options.h"

/* A stretch of a job, in the GPU's timestamps. */
struct gp_intel_reading {
   uint64_t begin_ticks;
   uint64_t end_ticks;
};

struct gp_intel_job {
   struct gp_job base;

   /* Fills in the rest and returns true if the job has ended. It is NULL if that is done already.
    */
   bool (*collect)(struct gp_intel_job *job);
   void *collector_data;

   /* It was not measured. */
   bool is_gap;
   enum gp_gap_reason gap_reason;

   /* The bits of a timestamp that count. */
   uint64_t tick_mask;
   /* With --per, an MDAPI struct for each reading. */
   uint8_t *mdapi;
   uint32_t num_readings;
   struct gp_intel_reading readings[];
};

/* It lives as long as the process. */
struct gp_intel_gpu {
   struct gp_sampler sampler;
   /* Optional: make ready for a job that is about to be submitted. */
   int (*wake)(struct gp_intel_gpu *gpu, struct gp_intel_job *job);

   const struct gp_options *options;
   struct gpuprof_chip *chip;
   struct gpuprof_plan *plan;
   /* Our own, and what it is of. */
   int fd;
   dev_t node;
   bool is_xe;
   /* 0 without --per. */
   uint32_t mdapi_size_B;
   /* With --per, the Mesa that returns the structs. It is set before any job begins. */
   uint32_t mesa_major;
   uint32_t mesa_minor;
   /* A device of this process has the driver's queries set up. */
   atomic_bool is_claimed;
   /* Begun and not yet recycled. */
   atomic_uint num_jobs;

   struct gp_intel_gpu *next;
};

/* Find the GPU of a render node, and check that the options can be met on it. A failure leaves its
 * cause for gp_get_error().
 */
int
gp_intel_gpu_get(const char *node_path, const struct gp_options *options,
                 struct gp_intel_gpu **out);

/* Returns NULL if the job is not to be measured; the session knows why. Otherwise submit it, and
 * call gp_intel_job_end() whatever comes of that.
 */
struct gp_intel_job *
gp_intel_job_begin(struct gp_intel_gpu *gpu, const struct gpuprof_job_desc *desc,
                   uint32_t num_readings);

void
gp_intel_job_end(struct gp_intel_job *job);

/* The first reason stands. */
void
gp_intel_job_set_gap(struct gp_intel_job *job, enum gp_gap_reason reason);

/* Write a job that is a gap. */
int
gp_intel_job_write_gap(const struct gp_intel_job *job, struct gp_output *output);

/* These make a GPU that is a copy of the model, with the rest of its functions. NULL if memory ran
 * out.
 */
struct gp_intel_gpu *
gp_intel_stream_create(const struct gp_intel_gpu *model);

struct gp_intel_gpu *
gp_intel_totals_create(const struct gp_intel_gpu *model);

#endif
