/* SPDX-License-Identifier: MIT */

/* Changes the metric set of an OA stream that a driver has opened, from one pass to another. */

#ifndef GP_INTEL_TUNER_H
#define GP_INTEL_TUNER_H

#include <gpuprof/plan.h>

#include "util/array.h"

/* The owner sets the first four members, and serialises the calls. */
struct gp_intel_tuner {
   /* Both are borrowed. */
   int drm_fd;
   int stream_fd;
   bool is_xe;
   /* What the stream counts; NULL if that is unknown. */
   const struct gpuprof_plan *pass;

   /* Those that are with the kernel. */
   struct gp_array configs;
};

/* No query of another pass may be pending. A failure leaves its cause for gp_get_error(). */
int
gp_intel_tuner_set(struct gp_intel_tuner *tuner, const struct gpuprof_plan *pass);

/* Take the configurations back from the kernel. Call this before a plan that was set goes. The
 * stream counts on, and the tuner can be used again.
 */
void
gp_intel_tuner_forget(struct gp_intel_tuner *tuner);

#endif
