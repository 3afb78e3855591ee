/* SPDX-License-Identifier: MIT */

/* The options of this process, and the plan that they ask for. Functions that fail leave their
 * cause for gp_get_error().
 */

#ifndef GP_CONFIG_H
#define GP_CONFIG_H

#include <gpuprof/plan.h>

#include "options/options.h"

/* Read the environment. The program may change it, or its directory, so the strings are copies
 * that are never freed and the paths are absolute. The output is always set.
 */
int
gp_config_read(struct gp_options *options);

/* Plan the options' counters for the GPU behind a DRM file descriptor. The plan, its catalog and
 * its chip are never freed, since a capture's file outlives the driver's devices.
 */
int
gp_config_create_plan(const struct gp_options *options, int drm_fd, struct gpuprof_chip **out_chip,
                      struct gpuprof_plan **out);

#endif
