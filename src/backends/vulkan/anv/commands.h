/* SPDX-License-Identifier: MIT */

/* With --per, each primary command buffer is recorded inside a probe, since a query cannot span
 * two. That is done whether or not a capture is under way: the buffer may be submitted much later.
 */

#ifndef GP_ANV_COMMANDS_H
#define GP_ANV_COMMANDS_H

#include "backends/vulkan/anv/probe.h"

extern const struct gp_vk_hook gp_anv_command_hooks[];

/* The probe that a command buffer holds, or NULL. Call with gp_anv_lock held. */
struct gp_anv_probe *
gp_anv_commands_get_probe(const struct gp_anv_device *anv, VkCommandBuffer handle);

/* Forget the pools that are left, and destroy all probes. */
void
gp_anv_commands_finish(struct gp_anv_device *anv);

#endif
