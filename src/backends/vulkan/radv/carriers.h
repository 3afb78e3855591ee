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

/* Give the queues the carriers, unless none can take them. If a trial shows that they do not work,
 * this fails and leaves the cause for gp_get_error().
 */
int
gp_radv_carriers_create(struct gp_vk_device *device, const struct gp_vk_request *request,
                        struct gp_radv_queue *queues, struct gp_radv_carriers **out);

/* Give the device a recorder, whose notes they carry. */
void
gp_radv_carriers_follow(struct gp_radv_carriers *carriers, const VkDeviceCreateInfo *info);

/* For a device without a recorder. */
void
gp_radv_carriers_add_note(struct gp_radv_carriers *carriers, VkCommandBuffer handle,
                          const struct gp_note *note);

/* After the queues are finished. carriers may be NULL. */
void
gp_radv_carriers_destroy(struct gp_radv_carriers *carriers);

#endif
