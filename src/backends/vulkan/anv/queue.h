/* SPDX-License-Identifier: MIT */

/* Turns a queue's selected submits into jobs. */

#ifndef GP_ANV_QUEUE_H
#define GP_ANV_QUEUE_H

#include "backends/vulkan/anv/device.h"

VkResult
gp_anv_queue_submit(struct gp_anv_queue *queue, const struct gp_vk_submit *submit);

#endif
