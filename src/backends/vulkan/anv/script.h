/* SPDX-License-Identifier: MIT */

/* Tells a job of --per what its submit does: the labels, and the stretches to read. Only the thread
 * that has the queue calls these.
 */

#ifndef GP_ANV_SCRIPT_H
#define GP_ANV_SCRIPT_H

#include "backends/vulkan/anv/ticket.h"

/* The most readings that a job needs for a list from gp_anv_recordings_list(). */
uint32_t
gp_anv_script_count_readings(const struct gp_anv_device *anv, const struct gp_array *recordings);

/* Give the ticket's job its steps, and the ticket the slots to read. */
void
gp_anv_script_write(struct gp_anv_ticket *ticket, const struct gp_vk_submit *submit,
                    const struct gp_array *recordings);

/* For the recorder. There may be no later job to end the label. */
void
gp_anv_script_end_queue_label(struct gp_vk_queue *base, bool was_open);

#endif
