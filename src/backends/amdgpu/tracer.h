/* SPDX-License-Identifier: MIT */

/* Makes the copy of a traced job that has markers in place of its carriers. */

#ifndef GP_AMDGPU_TRACER_H
#define GP_AMDGPU_TRACER_H

#include "backends/amdgpu/copy.h"

/* The most that an ending has: a few markers for each open label and command buffer. */
#define GP_AMDGPU_MAX_ENDING_DW 2048

/* One for each GPU. Set the chip, and leave the rest zero. The caller serialises its use. */
struct gp_amdgpu_tracer {
   const struct gpuprof_chip *chip;
   struct gp_amdgpu_pipeline_ids ids;
   uint32_t num_buffers;
   /* For each enum gpuprof_queue, the notes' queue of its last job. */
   uint64_t last_queues[GPUPROF_QUEUE_COMPUTE + 1];
   bool has_told_of_failure;
   bool has_told_of_calls;
   bool has_told_of_code;
};

/* If this fails, the copy is empty, and the user is told the first time. */
void
gp_amdgpu_tracer_copy(struct gp_amdgpu_tracer *tracer, amdgpu_device_handle device,
                      const struct gp_amdgpu_request *request, struct gp_amdgpu_copy *copy);

/* The kernel has accepted the job: give it the code that the capture lacks. */
void
gp_amdgpu_tracer_commit(struct gp_amdgpu_tracer *tracer, struct gp_amdgpu_copy *copy);

#endif
