/* SPDX-License-Identifier: MIT */

/* Runs the queries that a program has recorded itself, with no capture. Their begins and ends are
 * notes, which become packets in a copy of each job. Jobs with queries run one at a time.
 *
 * Functions that fail leave their cause for gp_get_error(). Any thread may call them.
 */

#ifndef GP_AMDGPU_METER_H
#define GP_AMDGPU_METER_H

#include <gpuprof/query.h>

#include "backends/amdgpu/gpu.h"

struct gp_amdgpu_meter;

/* One execution of a query. */
struct gp_amdgpu_run {
   /* As in its notes. */
   uint32_t id;
   /* Of one pass. It must last until the run has been read. */
   const struct gpuprof_plan *plan;

   /* The meter's own. */
   struct gp_amdgpu_batch *batch;
   uint64_t offset_B;
   /* On the meter's timeline, once the kernel has its job. */
   uint64_t point;
};

/* For the GPU that the driver submits to through drm_fd. */
int
gp_amdgpu_meter_create(int drm_fd, struct gp_amdgpu_meter **out);

/* Its batches must be gone. */
void
gp_amdgpu_meter_destroy(struct gp_amdgpu_meter *meter);

/* Hold the power state that the counters need. -EBUSY means that another profiler has it. */
int
gp_amdgpu_meter_lock(struct gp_amdgpu_meter *meter);

void
gp_amdgpu_meter_unlock(struct gp_amdgpu_meter *meter);

/* As gp_amdgpu_gpu_submit(), for a job whose notes have a batch or a probe. */
int
gp_amdgpu_meter_submit(struct gp_amdgpu_meter *meter, const struct gp_amdgpu_request *request);

/* The runs of one submit, with a reference for the caller. NULL if memory ran out. */
struct gp_amdgpu_batch *
gp_amdgpu_batch_create(struct gp_amdgpu_meter *meter, uint32_t num_runs);

/* In the order of execution. Describe each, and then allocate. */
struct gp_amdgpu_run *
gp_amdgpu_batch_get_run(struct gp_amdgpu_batch *batch, uint32_t index);

int
gp_amdgpu_batch_allocate(struct gp_amdgpu_batch *batch);

/* The submit has no more jobs, so a run that was in none will never be. */
void
gp_amdgpu_batch_close(struct gp_amdgpu_batch *batch);

void
gp_amdgpu_batch_get(struct gp_amdgpu_batch *batch);

/* batch may be NULL. */
void
gp_amdgpu_batch_put(struct gp_amdgpu_batch *batch);

/* Add what it counted to the result. Returns -EBUSY until it has run, -ENODEV if the GPU failed
 * around it, or another error if it was not measured.
 */
int
gp_amdgpu_run_read(const struct gp_amdgpu_run *run, struct gpuprof_result *result);

#endif
