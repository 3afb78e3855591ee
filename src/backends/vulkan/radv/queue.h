/* SPDX-License-Identifier: MIT */

/* Ties a queue's selected submits to the kernel jobs that they become. Each is followed by an empty
 * submit of the layer's, whose fence ends the span (see amdgpu/hook.h). The program's own submits
 * go down unchanged. Vulkan has the program serialise calls on a queue, so there is no lock.
 */

#ifndef GP_RADV_QUEUE_H
#define GP_RADV_QUEUE_H

#include "backends/amdgpu/hook.h"
#include "backends/vulkan/driver.h"
#include "backends/vulkan/submit.h"

struct gp_radv_marker;

struct gp_radv_queue {
   struct gp_vk_queue *base;
   struct gp_amdgpu_lane lane;
   /* Work has gone down since the last marker, and may not have reached the kernel yet. */
   bool has_unmarked_work;
   struct gp_radv_marker *oldest_marker;
   struct gp_radv_marker *newest_marker;

   /* NULL if its command buffers have no notes. */
   const struct gp_amdgpu_carriers *carriers;
   /* The last submit with commands was not selected. */
   bool has_skipped_work;
   /* Otherwise, this is its number. */
   uint64_t last_submit;
   bool has_told_of_stray_end;
};

static inline bool
gp_radv_queue_takes_pm4(const struct gp_radv_queue *queue)
{
   return queue->lane.ip_type != AMDGPU_HW_IP_NUM;
}

/* Call before passing down a submit that the session selected and that has command buffers. This
 * takes over the duty to call gp_session_end_submit(). NULL means that it will not be sampled.
 */
struct gp_radv_marker *
gp_radv_queue_begin_span(struct gp_radv_queue *queue, const struct gpuprof_job_desc *desc);

/* The same for a submit with the program's own queries. Unless it returns NULL, this takes over
 * the reference to the batch.
 */
struct gp_radv_marker *
gp_radv_queue_begin_batch(struct gp_radv_queue *queue, struct gp_amdgpu_batch *batch);

/* Call once that submit has returned. */
void
gp_radv_queue_end_span(struct gp_radv_queue *queue, struct gp_radv_marker *marker, VkResult result);

/* The same for a submit that was passed down unchanged, which often needs no fence behind it. */
void
gp_radv_queue_end_submit(struct gp_radv_queue *queue, struct gp_radv_marker *marker,
                         const struct gp_vk_submit *submit, VkResult result);

/* Submit a command buffer of the layer's, and wait for it. Returns false if either fails. */
bool
gp_radv_queue_run_probe(struct gp_radv_queue *queue, VkCommandBuffer commands,
                        const struct gp_amdgpu_notes *notes, uint64_t timeout_ns);

void
gp_radv_queue_finish(struct gp_radv_queue *queue);

#endif
