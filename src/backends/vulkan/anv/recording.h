/* SPDX-License-Identifier: MIT */

/* With --per, command buffers are cut into stretches as they are recorded, each inside a raw query:
 * a whole primary one, what lies between two labels, or a draw. That is done whether or not a
 * capture is under way, since the buffer may be submitted much later.
 */

#ifndef GP_ANV_RECORDING_H
#define GP_ANV_RECORDING_H

#include "backends/vulkan/anv/probe.h"

struct gp_anv_step {
   /* Without its reading. A label's text is owned. */
   struct gp_intel_step base;
   /* A stretch that found no room has no probe. */
   struct gp_anv_slot slot;
   uint64_t pipeline;
   /* If set, the step is a run of this secondary command buffer, and nothing else. */
   struct gp_anv_recording *secondary;
};

/* What one recording of a command buffer holds. It lasts until the last job has read it. */
struct gp_anv_recording {
   /* Of struct gp_anv_step. */
   struct gp_array steps;
   /* The newest first. */
   struct gp_anv_probe *probes;
   /* Some of their slots are inside a render pass, and have no reset in the commands. */
   bool needs_resetters;
   /* Memory ran out, so steps are missing. */
   bool is_incomplete;

   /* Its command buffer, the primaries that execute it, and its reader. */
   unsigned num_references;
   struct gp_anv_ticket *reader;
   /* For the thread that submits: how often it has yet to run in the submit at hand. */
   uint32_t num_runs;

   /* While it is recorded. */
   uint64_t pipelines[GP_NUM_BIND_POINTS];
   uint32_t num_stretches;
   uint32_t next_index;
   bool is_executing;
   struct gp_anv_slot open_slot;
};

/* Set the device's recorder up. */
void
gp_anv_recordings_init(struct gp_anv_device *anv, const VkDeviceCreateInfo *info);

/* NULL if the command buffer holds no query. */
struct gp_anv_recording *
gp_anv_recording_find(VkCommandBuffer handle);

/* Drop a reference, with gp_anv_lock held. Accepts NULL. */
void
gp_anv_recording_put(struct gp_anv_device *anv, struct gp_anv_recording *recording);

/* Append what a submit runs to an array of struct gp_anv_recording *: each primary, and then the
 * secondaries that it executes. Returns false if memory ran out.
 */
bool
gp_anv_recordings_list(const struct gp_vk_submit *submit, struct gp_array *list);

#endif
