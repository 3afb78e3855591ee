/* SPDX-License-Identifier: MIT */

/* A context's hold on the OA unit, which makes the driver's raw queries count our metric set. */

#ifndef GP_IRIS_COUNTERS_H
#define GP_IRIS_COUNTERS_H

#include "backends/gl/iris/api.h"
#include "backends/intel/gpu.h"
#include "backends/intel/tuner.h"

/* The owner sets the first two members. A failure leaves its cause for gp_get_error(). */
struct gp_iris_counters {
   const struct gp_iris_api *gl;
   struct gp_intel_gpu *gpu;

   /* GL's id for the raw query. */
   GLuint kind;
   /* The driver keeps its stream for as long as any query exists. 0 without the unit. */
   GLuint anchor;
   struct gp_intel_tuner tuner;
};

/* Check that the context can give totals. */
int
gp_iris_counters_init(struct gp_iris_counters *counters);

/* Take the unit unless another context has it, which leaves anchor 0, and count this pass. No
 * query of another pass may be pending.
 */
int
gp_iris_counters_acquire(struct gp_iris_counters *counters, const struct gpuprof_plan *pass);

/* Give the unit back, if the context has it. All other queries must have been deleted. */
void
gp_iris_counters_release(struct gp_iris_counters *counters);

/* The same, with no GL call, for a context that is gone. */
void
gp_iris_counters_abandon(struct gp_iris_counters *counters);

#endif
