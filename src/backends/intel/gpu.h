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

#include "backends/labels.h"
#include "backends/ledger.h"
#include "options/options.h"

/* What a measured stretch takes of --buffer-size: about what a driver's raw query needs. */
#define GP_INTEL_STRETCH_SIZE_B 1024

/* A stretch of a job, in the GPU's timestamps. */
struct gp_intel_reading {
   uint64_t begin_ticks;
   uint64_t end_ticks;
};

/* Stands for a reading where a stretch was not measured. */
#define GP_INTEL_NO_READING UINT32_MAX

enum gp_intel_step_kind {
   GP_INTEL_STEP_STRETCH,
   GP_INTEL_STEP_WORK,
   GP_INTEL_STEP_LABEL_BEGIN,
   GP_INTEL_STEP_LABEL_END,
};

/* One thing that a job did. */
struct gp_intel_step {
   enum gp_intel_step_kind kind;
   /* Of a stretch, and of one that is a single draw or dispatch. */
   uint32_t reading;
   /* Its pipeline_name is the text. */
   struct gp_ledger_work work;
   /* The label's, or the pipeline's name. It may be NULL for the latter. */
   const char *text;
};

struct gp_intel_job {
   struct gp_job base;

   /* Fills in the rest and returns true if the job has ended. It is NULL if that is done already.
    */
   bool (*collect)(struct gp_intel_job *job);
   void *collector_data;

   /* It was not measured, or some of its stretches were not. */
   bool is_gap;
   bool has_hole;
   enum gp_gap_reason gap_reason;

   /* Any number that tells its queue or context from the others. */
   uint64_t queue;
   /* Of struct gp_intel_step, in the order in which they run. A job without any is the sum of its
    * readings. */
   struct gp_array steps;
   /* If some stretches found no room: the --buffer-size that holds them all. */
   uint64_t needed_size_B;

   /* Optional, where labels can change between jobs: those open as it starts, of which num_old are
    * the ones that the queue's last job left open. The ledger's other labels end. This alone
    * happens in a job that only_ends_labels.
    */
   bool has_open_labels;
   bool only_ends_labels;
   struct gp_labels open_labels;
   /* As bits, from the outermost: those of them that have had work before this job. */
   uint64_t used_labels;
   /* So many of the innermost that the last job left open end first, and are incomplete. */
   uint32_t num_cut_labels;

   /* The bits of a timestamp that count, and the CPU's time, which tells how often they wrapped. */
   uint64_t tick_mask;
   uint64_t begin_ns;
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
   struct gpuprof_catalog *catalog;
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

bool
gp_intel_is_xe(int drm_fd);

/* Find the GPU of a render node, and check that the options can be met on it. A failure leaves its
 * cause for gp_get_error().
 */
int
gp_intel_gpu_get(const char *node_path, const struct gp_options *options,
                 struct gp_intel_gpu **out);

/* How many stretches --buffer-size has room for. */
uint32_t
gp_intel_gpu_get_max_stretches(const struct gp_intel_gpu *gpu);

/* Returns NULL if the job is not to be measured; the session knows why. Otherwise submit it, and
 * call gp_intel_job_end() whatever comes of that.
 */
struct gp_intel_job *
gp_intel_job_begin(struct gp_intel_gpu *gpu, const struct gpuprof_job_desc *desc,
                   uint32_t num_readings);

void
gp_intel_job_end(struct gp_intel_job *job);

/* Append a step, with a copy of its text. Returns false if memory ran out. */
bool
gp_intel_steps_add(struct gp_array *steps, const struct gp_intel_step *step);

void
gp_intel_steps_finish(struct gp_array *steps);

/* The first reason stands. */
void
gp_intel_job_set_gap(struct gp_intel_job *job, enum gp_gap_reason reason);

/* The same for a job that keeps its other stretches. */
void
gp_intel_job_set_hole(struct gp_intel_job *job, enum gp_gap_reason reason);

/* Whether the counters ran during a raw query. */
bool
gp_intel_has_counted(const struct gp_intel_reading *reading, const uint8_t *mdapi);

/* As gpuprof_result_add_mdapi(), for timestamps that may have wrapped. */
int
gp_intel_add_reading(struct gpuprof_result *result, const struct gp_intel_reading *reading,
                     uint64_t tick_mask, const uint8_t *mdapi, size_t size_B);

/* These make a GPU that is a copy of the model, with the rest of its functions. NULL if memory ran
 * out.
 */
struct gp_intel_gpu *
gp_intel_stream_create(const struct gp_intel_gpu *model);

struct gp_intel_gpu *
gp_intel_totals_create(const struct gp_intel_gpu *model);

#endif
