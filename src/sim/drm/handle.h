/* SPDX-License-Identifier: MIT */

#ifndef SIM_DRM_HANDLE_H
#define SIM_DRM_HANDLE_H

#include <stdint.h>

#include "util/array.h"

/* Objects by number. As in Linux, numbers start at 1 and the lowest free one is used again. */
struct sim_handles {
   struct gp_array objects;
   uint32_t num_leading_used;
};

/* Returns 0 or -ENOMEM. */
int
sim_handles_add(struct sim_handles *handles, void *object, uint32_t *handle);

/* These return the object, or NULL if the handle is not in use. */
void *
sim_handles_get(const struct sim_handles *handles, uint32_t handle);
void *
sim_handles_remove(struct sim_handles *handles, uint32_t handle);

/* The highest handle that may be in use. */
uint32_t
sim_handles_last(const struct sim_handles *handles);

void
sim_handles_finish(struct sim_handles *handles);

#endif
