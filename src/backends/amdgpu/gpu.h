/* SPDX-License-Identifier: MIT */

/* Samples the jobs that a stock driver submits to one AMD GPU.
 *
 * libdrm_amdgpu gives all its users in a process one DRM file per GPU. So the driver's devices
 * share one address space, and we can allocate in it.
 */

#ifndef GP_AMDGPU_GPU_H
#define GP_AMDGPU_GPU_H

#include "backends/amdgpu/cs.h"
#include "backends/amdgpu/notes.h"
#include "options/options.h"

struct gp_amdgpu_gpu;

/* A job to sample. */
struct gp_amdgpu_request {
   union drm_amdgpu_cs *cs;
   struct gp_amdgpu_entity entity;
   struct gpuprof_job_desc desc;
   bool has_preamble;
   /* Never NULL. */
   struct gp_amdgpu_notes *notes;
};

/* Take a reference to the GPU that the driver submits to through drm_fd, and check that the
 * options can be met on it. A failure leaves its cause for gp_get_error().
 */
int
gp_amdgpu_gpu_get(int drm_fd, const struct gp_options *options, struct gp_amdgpu_gpu **out);

/* The last reference waits for the sampled jobs, and gives everything back to the kernel. */
void
gp_amdgpu_gpu_put(struct gp_amdgpu_gpu *gpu);

/* Make the driver's CS ioctl, and return as ioctl() does. The job is sampled if it can be, and
 * recorded as a gap if not. A probe is only looked at.
 */
int
gp_amdgpu_gpu_submit(struct gp_amdgpu_gpu *gpu, const struct gp_amdgpu_request *request);

/* A selected submit that makes no job has no samples, but under --per submit it has totals. */
void
gp_amdgpu_gpu_add_empty_submit(struct gp_amdgpu_gpu *gpu, const struct gpuprof_job_desc *desc);

/* For --per: since that selected submit, and with no work between, the queue has ended all but that
 * many of the labels that were open. Without this, only its next job would tell.
 */
void
gp_amdgpu_gpu_end_labels(struct gp_amdgpu_gpu *gpu, uint64_t queue, uint64_t submit,
                         uint32_t depth);

#endif
