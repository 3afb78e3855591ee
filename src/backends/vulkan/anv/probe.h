/* SPDX-License-Identifier: MIT */

/* A probe: the queries around one stretch of commands. They are two timestamps and, with --per, the
 * driver's raw query. Whoever calls a function that is not about commands holds gp_anv_lock.
 */

#ifndef GP_ANV_PROBE_H
#define GP_ANV_PROBE_H

#include "backends/vulkan/anv/device.h"

struct gp_anv_probe {
   VkQueryPool timestamps;
   VkQueryPool counters;
   /* The commands that hold it, and the job that has yet to read it. */
   unsigned num_references;
   struct gp_anv_ticket *reader;
   struct gp_anv_probe *next_free;
};

/* Returns one with one reference, or NULL if memory ran out. */
struct gp_anv_probe *
gp_anv_probe_take(struct gp_anv_device *anv);

/* Accepts NULL. */
void
gp_anv_probe_put(struct gp_anv_device *anv, struct gp_anv_probe *probe);

/* Destroy the probes that have no reference. */
void
gp_anv_probes_finish(struct gp_anv_device *anv);

/* With --per, both must go into one command buffer. It may run any number of times. */
void
gp_anv_probe_begin(const struct gp_vk_device *device, const struct gp_anv_probe *probe,
                   VkCommandBuffer commands);

void
gp_anv_probe_end(const struct gp_vk_device *device, const struct gp_anv_probe *probe,
                 VkCommandBuffer commands);

/* Fill one of a job's readings from commands that have run. Returns false if they left none. */
bool
gp_anv_probe_read(const struct gp_anv_device *anv, const struct gp_anv_probe *probe,
                  struct gp_intel_job *job, uint32_t index);

#endif
