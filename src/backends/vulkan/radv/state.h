/* SPDX-License-Identifier: MIT */

/* What a RADV device has, whether it is captured or answers the program's own queries. */

#ifndef GP_RADV_STATE_H
#define GP_RADV_STATE_H

#include "backends/vulkan/radv/carriers.h"

struct gp_radv_state {
   struct gp_vk_device *device;
   /* NULL for the program's own queries, which have the meter in place of the GPU. */
   const struct gp_options *options;
   struct gp_amdgpu_gpu *gpu;
   struct gp_amdgpu_meter *meter;

   struct gp_amdgpu_sighting kernel_objects;
   struct gp_radv_queue *queues;
   /* NULL without notes. */
   struct gp_radv_carriers *carriers;
};

/* These two bracket the device's creation, on one thread. A failure leaves its cause for
 * gp_get_error(). The second makes the queues, and the GPU or the meter.
 */
int
gp_radv_state_create(struct gp_vk_device *device, struct gp_vk_request *request, bool needs_notes,
                     struct gp_radv_state **out);

int
gp_radv_state_start(struct gp_radv_state *radv, const struct gp_vk_request *request);

/* In place of the second. */
void
gp_radv_state_abandon(struct gp_radv_state *radv);

/* After the second, even if that failed. */
void
gp_radv_state_destroy(struct gp_radv_state *radv);

#endif
