/* SPDX-License-Identifier: MIT */

#include "backends/vulkan/radv/queue.h"

#include <errno.h>
#include <stdlib.h>

#include "backends/amdgpu/meter.h"
#include "backends/message.h"
#include "backends/session.h"
#include "backends/vulkan/recorder.h"
#include "util/clock.h"

#define FINISH_TIMEOUT_NS NS_PER_S

struct gp_radv_marker {
   struct gp_amdgpu_span span;
   VkFence fence;
   bool is_submitted;
   struct gp_radv_marker *newer;
};

static void
lose_track(void)
{
   gp_set_error(-ENOTSUP, "this driver signals fences in a way that gpuprof cannot follow");
   gp_session_fail();
}

static struct gp_radv_marker *
create_marker(const struct gp_vk_device *device)
{
   const VkFenceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
   struct gp_amdgpu_sighting sighting;

   struct gp_radv_marker *marker = calloc(1, sizeof(*marker));
   if (!marker)
      return NULL;

   gp_amdgpu_watch_begin(&sighting);
   const VkResult result = device->CreateFence(device->handle, &info, NULL, &marker->fence);
   gp_amdgpu_watch_end();

   if (result != VK_SUCCESS) {
      free(marker);
      return NULL;
   }
   if (!sighting.syncobj)
      lose_track();
   marker->span.end_syncobj = sighting.syncobj;
   return marker;
}

static struct gp_radv_marker *
reuse_marker(struct gp_radv_queue *queue)
{
   const struct gp_vk_device *device = queue->base->device;
   struct gp_radv_marker *marker = queue->oldest_marker;

   if (!marker)
      return NULL;

   if (unlikely(marker->is_submitted)) {
      if (device->GetFenceStatus(device->handle, marker->fence) != VK_SUCCESS ||
          device->ResetFences(device->handle, 1, &marker->fence) != VK_SUCCESS)
         return NULL;
      marker->is_submitted = false;
      if (gp_amdgpu_span_cancel(&queue->lane, &marker->span))
         lose_track();
   }

   queue->oldest_marker = marker->newer;
   marker->newer = NULL;
   return marker;
}

static void
clear_notes(struct gp_amdgpu_notes *notes)
{
   gp_labels_finish(&notes->queue_labels);
   gp_labels_finish(&notes->command_labels);
   gp_labels_finish(&notes->inserted_labels);
   gp_amdgpu_batch_put(notes->batch);
   *notes = (struct gp_amdgpu_notes){0};
}

static void
take_notes(struct gp_radv_queue *queue, struct gp_amdgpu_notes *notes)
{
   notes->carriers = queue->carriers;
   notes->has_late_labels = queue->base->device->recorder->has_late_labels;
   notes->queue = (uintptr_t)queue->base;
   notes->follows_unseen_work = queue->has_skipped_work;
   gp_vk_recorder_copy_labels(queue->base, &notes->queue_labels, &notes->command_labels,
                              &notes->inserted_labels);
}

/* desc is NULL for a span whose jobs are not sampled, and notes for one of the session's. */
static struct gp_radv_marker *
open_span(struct gp_radv_queue *queue, const struct gpuprof_job_desc *desc,
          const struct gp_amdgpu_notes *notes)
{
   struct gp_radv_marker *marker = reuse_marker(queue);
   if (!marker)
      marker = create_marker(queue->base->device);
   if (!marker)
      return NULL;

   if (queue->oldest_marker)
      queue->newest_marker->newer = marker;
   else
      queue->oldest_marker = marker;
   queue->newest_marker = marker;

   marker->span.is_selected = desc;
   if (desc)
      marker->span.desc = *desc;

   if (marker->span.notes.carriers || marker->span.notes.batch)
      clear_notes(&marker->span.notes);
   if (notes)
      marker->span.notes = *notes;
   else if (desc && queue->carriers)
      take_notes(queue, &marker->span.notes);
   gp_amdgpu_span_open(&queue->lane, &marker->span);
   return marker;
}

void
gp_radv_queue_end_span(struct gp_radv_queue *queue, struct gp_radv_marker *marker, VkResult result)
{
   if (result == VK_SUCCESS)
      result = queue->base->device->QueueSubmit(queue->base->handle, 0, NULL, marker->fence);

   marker->is_submitted = result == VK_SUCCESS;
   queue->has_unmarked_work = !marker->is_submitted;
   if (!marker->is_submitted)
      gp_amdgpu_span_cancel(&queue->lane, &marker->span);
}

/* A queue makes its jobs inside the call until a batch has to wait for a signal that is not yet
 * submitted, and from then on in a thread (Mesa src/vulkan/runtime/vk_queue.c, vk_queue_submit).
 */
void
gp_radv_queue_end_submit(struct gp_radv_queue *queue, struct gp_radv_marker *marker,
                         const struct gp_vk_submit *submit, VkResult result)
{
   if (result == VK_SUCCESS && !gp_vk_submit_has_later_waits(submit) &&
       gp_amdgpu_span_end_if_immediate(&queue->lane, &marker->span))
      queue->has_unmarked_work = false;
   else
      gp_radv_queue_end_span(queue, marker, result);
}

/* Keep jobs that the driver still holds back from being taken for the next span's. */
static bool
mark_earlier_work(struct gp_radv_queue *queue)
{
   struct gp_radv_marker *marker = queue->has_unmarked_work ? open_span(queue, NULL, NULL) : NULL;
   if (marker)
      gp_radv_queue_end_span(queue, marker, VK_SUCCESS);
   return !queue->has_unmarked_work;
}

struct gp_radv_marker *
gp_radv_queue_begin_span(struct gp_radv_queue *queue, const struct gpuprof_job_desc *desc)
{
   const bool takes_pm4 = gp_radv_queue_takes_pm4(queue);

   struct gp_radv_marker *marker =
      takes_pm4 && mark_earlier_work(queue) ? open_span(queue, desc, NULL) : NULL;
   if (!marker) {
      gp_session_add_gap(desc, takes_pm4 ? GP_GAP_FAILED : GP_GAP_OTHER_ENGINE);
      gp_session_end_submit(desc->submit);
   }
   return marker;
}

struct gp_radv_marker *
gp_radv_queue_begin_batch(struct gp_radv_queue *queue, struct gp_amdgpu_batch *batch)
{
   const struct gp_amdgpu_notes notes = {.carriers = queue->carriers, .batch = batch};

   return mark_earlier_work(queue) ? open_span(queue, NULL, &notes) : NULL;
}

bool
gp_radv_queue_run_probe(struct gp_radv_queue *queue, VkCommandBuffer commands,
                        const struct gp_amdgpu_notes *notes, uint64_t timeout_ns)
{
   const struct gp_vk_device *device = queue->base->device;

   struct gp_radv_marker *marker = open_span(queue, NULL, notes);
   if (!marker)
      return false;

   gp_radv_queue_end_span(queue, marker,
                          gp_vk_submit_own_commands(queue->base, &commands, 1, VK_NULL_HANDLE));
   const bool has_run =
      marker->is_submitted &&
      device->WaitForFences(device->handle, 1, &marker->fence, true, timeout_ns) == VK_SUCCESS;
   gp_amdgpu_span_cancel(&queue->lane, &marker->span);
   return has_run;
}

void
gp_radv_queue_finish(struct gp_radv_queue *queue)
{
   const struct gp_vk_device *device = queue->base->device;
   uint64_t timeout_ns = FINISH_TIMEOUT_NS;

   while (queue->oldest_marker) {
      struct gp_radv_marker *marker = queue->oldest_marker;
      queue->oldest_marker = marker->newer;

      /* The program has waited for its own work, but knows nothing of the marker behind it. */
      const bool is_pending =
         marker->is_submitted && !gp_vk_wait_for_job(device, marker->fence, timeout_ns);
      if (is_pending)
         timeout_ns = 0;
      else
         device->DestroyFence(device->handle, marker->fence, NULL);

      gp_amdgpu_span_cancel(&queue->lane, &marker->span);
      clear_notes(&marker->span.notes);
      free(marker);
   }
}
