/* SPDX-License-Identifier: MIT */

/* Changes the metric set of an OA stream that a driver has opened, from one pass to another. */

#ifndef GP_INTEL_TUNER_H
#define GP_INTEL_TUNER_H

#include <gpuprof/plan.h>

#include "util/array.h"

/* The owner sets the members before configs, and serialises the calls. */
struct gp_intel_tuner {
   /* Both are borrowed. */
   int drm_fd;
   int stream_fd;
   bool is_xe;
   /* Any of the chip's that outlives the tuner. Others need not: a set goes by its name. */
   const struct gpuprof_plan *lasting_pass;
   /* What the stream counts; NULL if that is unknown. */
   const char *set_name;

   /* One for each set that it has counted. */
   struct gp_array configs;
   uint32_t num_added_configs;
};

/* Whether the stream counts this pass already. */
bool
gp_intel_tuner_is_set(const struct gp_intel_tuner *tuner, const struct gpuprof_plan *pass);

/* No query of another pass may be pending. A failure leaves its cause for gp_get_error(). */
int
gp_intel_tuner_set(struct gp_intel_tuner *tuner, const struct gpuprof_plan *pass);

/* Take back the configurations that are with the kernel. The stream counts on. */
void
gp_intel_tuner_forget(struct gp_intel_tuner *tuner);

#endif
