/* SPDX-License-Identifier: MIT */

/* On RADV a note travels as buffer markers, which write its words into a buffer of the layer's. */

#ifndef GP_RADV_CARRIERS_H
#define GP_RADV_CARRIERS_H

#include "backends/vulkan/driver.h"
#include "backends/vulkan/radv/queue.h"

struct gp_radv_carriers;

/* Before the device is created. */
void
gp_radv_carriers_prepare(struct gp_vk_request *request);

/* Give the device a recorder, and its queues the carriers. Returns NULL, having told the user, if
 * a trial shows that they do not work.
 */
struct gp_radv_carriers *
gp_radv_carriers_create(struct gp_vk_device *device, const struct gp_vk_request *request,
                        struct gp_radv_queue *queues);

/* After the queues are finished. carriers may be NULL. */
void
gp_radv_carriers_destroy(struct gp_radv_carriers *carriers);

#endif
