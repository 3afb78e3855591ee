/* SPDX-License-Identifier: MIT */

/* A probe: query pools with a slot for each of some stretches of commands. A slot is two timestamps
 * and, where counters are totalled, the driver's raw query. Whoever calls a function that is not
 * about commands holds gp_anv_lock.
 */

#ifndef GP_ANV_PROBE_H
#define GP_ANV_PROBE_H

#include "backends/vulkan/anv/device.h"

/* maxMultiviewViewCount (Mesa src/intel/vulkan/anv_device.c). Under multiview a stretch takes a
 * slot for each view, and the first has the result.
 */
#define GP_ANV_MAX_VIEWS 16

struct gp_anv_probe {
   VkQueryPool timestamps;
   VkQueryPool counters;
   enum gp_anv_probe_size size;
   uint32_t num_slots;
   /* Resets all slots. It is recorded when first needed. */
   VkCommandBuffer resetter;
   /* For a program's own query: the newest run that has not been released. */
   struct gp_khr_run *last_run;
   /* In its owner's list, or the device's. */
   struct gp_anv_probe *next;
};

struct gp_anv_slot {
   struct gp_anv_probe *probe;
   uint32_t index;
};

/* NULL if memory ran out. */
struct gp_anv_probe *
gp_anv_probe_take(struct gp_anv_device *anv, enum gp_anv_probe_size size);

/* Give back a list of them, which may be empty. */
void
gp_anv_probes_put(struct gp_anv_device *anv, struct gp_anv_probe *first);

/* Destroy those that were given back. */
void
gp_anv_probes_finish(struct gp_anv_device *anv);

/* A command buffer for the query queue that resets the probe, for slots that are used where no
 * reset is allowed. NULL if memory ran out.
 */
VkCommandBuffer
gp_anv_probe_get_resetter(struct gp_anv_device *anv, struct gp_anv_probe *probe);

/* Only outside a render pass. */
void
gp_anv_slot_reset(const struct gp_vk_device *device, struct gp_anv_slot slot,
                  VkCommandBuffer commands);

/* With a raw query, both must go into one command buffer. It may run any number of times. */
void
gp_anv_slot_begin(const struct gp_vk_device *device, struct gp_anv_slot slot,
                  VkCommandBuffer commands);

void
gp_anv_slot_end(const struct gp_vk_device *device, struct gp_anv_slot slot,
                VkCommandBuffer commands);

/* Returns what vkGetQueryPoolResults does. mdapi is for a raw query's struct. */
VkResult
gp_anv_slot_read(const struct gp_anv_device *anv, struct gp_anv_slot slot,
                 struct gp_intel_reading *reading, uint8_t *mdapi);

#endif
