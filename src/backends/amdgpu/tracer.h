/* SPDX-License-Identifier: MIT */

/* Makes the copy of a traced job that has markers in place of its carriers. */

#ifndef GP_AMDGPU_TRACER_H
#define GP_AMDGPU_TRACER_H

#include <amdgpu.h>

#include "backends/amdgpu/gpu.h"
#include "backends/amdgpu/pipeline_ids.h"

/* What must stay until the job has ended. All zeroes is no copy. */
struct gp_amdgpu_copy {
   /* struct gp_amdgpu_buffer. The first is kept for the next job. */
   struct gp_array buffers;
   /* A struct gp_amdgpu_ib for each of the job's, of size 0 if the driver's is to run. Or none. */
   struct gp_array ibs;
   /* Dwords to run after those. */
   struct gp_array ending;
   struct gp_labels open_labels;
   struct gp_amdgpu_new_code new_code;
};

/* The most that an ending has: a few markers for each open label and command buffer. */
#define GP_AMDGPU_MAX_ENDING_DW 2048

/* One for each GPU. Set the chip, and leave the rest zero. The caller serialises its use. */
struct gp_amdgpu_tracer {
   const struct gpuprof_chip *chip;
   struct gp_amdgpu_pipeline_ids ids;
   uint32_t gfx_major;
   uint32_t num_buffers;
   bool has_told_of_failure;
   bool has_told_of_calls;
   bool has_told_of_code;
};

/* If this fails, the copy is empty, and the user is told the first time. */
void
gp_amdgpu_tracer_copy(struct gp_amdgpu_tracer *tracer, amdgpu_device_handle device,
                      const struct gp_amdgpu_request *request, struct gp_amdgpu_copy *copy);

/* The kernel has accepted the job. Until then, the driver may try it again. */
void
gp_amdgpu_tracer_commit(struct gp_amdgpu_tracer *tracer, const struct gp_amdgpu_request *request,
                        struct gp_amdgpu_copy *copy);

/* Look for the request's probe. */
void
gp_amdgpu_tracer_probe(struct gp_amdgpu_tracer *tracer, amdgpu_device_handle device,
                       const struct gp_amdgpu_request *request);

/* Make it ready for another job. */
void
gp_amdgpu_copy_reset(struct gp_amdgpu_copy *copy);

void
gp_amdgpu_copy_finish(struct gp_amdgpu_copy *copy);

#endif
