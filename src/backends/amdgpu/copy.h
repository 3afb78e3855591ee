/* SPDX-License-Identifier: MIT */

/* A copy of one job's commands in memory of ours, with its notes read and packets added. */

#ifndef GP_AMDGPU_COPY_H
#define GP_AMDGPU_COPY_H

#include "backends/amdgpu/buffer.h"
#include "backends/amdgpu/gpu.h"
#include "backends/amdgpu/ib_copier.h"
#include "backends/amdgpu/pipeline_ids.h"

/* What must stay until the job has ended. All zeroes is no copy. */
struct gp_amdgpu_copy {
   struct gp_amdgpu_blocks blocks;
   /* A struct gp_amdgpu_ib for each of the job's, of size 0 if the driver's is to run. Or none. */
   struct gp_array ibs;
   /* Dwords to run before and after those. */
   struct gp_array opening;
   struct gp_array ending;
   uint32_t num_unseen_calls;
   /* The labels that its command buffers leave open. */
   struct gp_labels open_labels;
   /* Those that the capture lacks. */
   struct gp_amdgpu_pipeline *new_pipelines;
};

/* The callbacks are as those of struct gp_amdgpu_copier_desc. */
struct gp_amdgpu_copy_hooks {
   struct gp_amdgpu_shader_cache *shaders;
   int (*on_note)(void *data, struct gp_amdgpu_copier *copier, const struct gp_note *note);
   int (*before_work)(void *data, struct gp_amdgpu_copier *copier,
                      const struct gp_amdgpu_work *work);
   int (*after_work)(void *data, struct gp_amdgpu_copier *copier,
                     const struct gp_amdgpu_work *work);
   void *data;
};

/* Fill in the IBs. After a failure, which leaves its cause for gp_get_error(), reset the copy. */
int
gp_amdgpu_copy_job(struct gp_amdgpu_copy *copy, amdgpu_device_handle device,
                   const struct gp_amdgpu_request *request,
                   const struct gp_amdgpu_copy_hooks *hooks);

/* The kernel has accepted the job, so bring the request's notes up to date for the next. Until
 * then, the driver may try it again.
 */
void
gp_amdgpu_copy_commit(const struct gp_amdgpu_copy *copy, const struct gp_amdgpu_request *request);

/* Make it ready for another job. */
void
gp_amdgpu_copy_reset(struct gp_amdgpu_copy *copy);

void
gp_amdgpu_copy_finish(struct gp_amdgpu_copy *copy);

/* Look for the request's probe. */
void
gp_amdgpu_find_probe(amdgpu_device_handle device, const struct gp_amdgpu_request *request);

#endif
