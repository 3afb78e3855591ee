/* SPDX-License-Identifier: MIT */

/* Submits: where a pass is chosen, and the events of command buffers take effect. A submit goes
 * down in parts, each of which has one pass and, if the driver's code needs that, one pool.
 */

#include <stdlib.h>
#include <string.h>

#include "backends/vulkan/khr/buffers.h"
#include "backends/vulkan/khr/khr.h"
#include "backends/vulkan/khr/notice.h"

#define PASS_TYPE VK_STRUCTURE_TYPE_PERFORMANCE_QUERY_SUBMIT_INFO_KHR

/* An event, as this submit runs it. */
struct step {
   const struct gp_khr_event *event;
   struct gp_khr_pool *pool;
   /* NULL for a reset. */
   struct gp_khr_measurement *measurement;
   uint32_t pass;
   /* Just before its command buffer. */
   struct gp_vk_cursor cursor;
};

struct job {
   struct gp_khr_front *front;
   struct gp_vk_queue *queue;
   const struct gp_vk_submit *submit;
   struct gp_array steps;
};

static uint32_t
get_pass(const struct gp_vk_submit *submit, uint32_t batch)
{
   const VkPerformanceQuerySubmitInfoKHR *info = gp_vk_find_struct(
      submit->is_version2 ? submit->batches2[batch].pNext : submit->batches[batch].pNext,
      PASS_TYPE);

   return info ? info->counterPassIndex : 0;
}

/* A query whose pool has fewer passes is left out. *num_passes is raised to the most of any. */
static VkResult
add_steps(struct job *job, const struct gp_khr_buffer *buffer, struct gp_vk_cursor cursor,
          uint32_t *num_passes)
{
   const uint32_t pass = get_pass(job->submit, cursor.batch);

   if (buffer->result != VK_SUCCESS)
      return gp_khr_refuse("a command buffer is submitted, though its recording failed");

   gp_array_foreach(&buffer->events, struct gp_khr_event, event) {
      struct gp_khr_pool *pool = gp_khr_pool_find(job->front, event->pool);

      if (!pool || pool->choice != event->choice)
         return gp_khr_refuse("a command buffer is submitted after its pool was destroyed");
      if (event->recording && !job->front->lock_depth)
         return gp_khr_refuse("a query is submitted without the profiling lock");
      if (event->recording)
         *num_passes = MAX2(*num_passes, pool->choice->num_passes);
      if (event->recording && pass >= pool->choice->num_passes)
         continue;

      struct step *step = gp_array_add(&job->steps, struct step);
      if (!step)
         return VK_ERROR_OUT_OF_HOST_MEMORY;
      *step = (struct step){.event = event, .pool = pool, .pass = pass, .cursor = cursor};
      if (event->recording &&
          !(step->measurement = gp_khr_measurement_create(event->recording, pass)))
         return VK_ERROR_OUT_OF_HOST_MEMORY;
   }
   return VK_SUCCESS;
}

static VkResult
list_steps(struct job *job)
{
   struct gp_vk_cursor cursor = {0};
   VkCommandBuffer handle = gp_vk_submit_next_buffer(job->submit, &cursor);

   while (handle) {
      const uint32_t batch = cursor.batch, pass = get_pass(job->submit, batch);
      uint32_t num_passes = 0;

      for (; handle && cursor.batch == batch;
           handle = gp_vk_submit_next_buffer(job->submit, &cursor)) {
         const VkResult result =
            add_steps(job, gp_khr_buffer_find(handle),
                      (struct gp_vk_cursor){batch, cursor.index - 1}, &num_passes);
         if (result != VK_SUCCESS)
            return result;
      }
      if (num_passes && pass >= num_passes)
         return gp_khr_refuse("pass %u is submitted, but the queries have %u", pass, num_passes);
   }
   return VK_SUCCESS;
}

/* Drop a batch's command buffers before an index, and the waits that went down with them. */
static void
drop_head(const struct gp_vk_submit *submit, void *batch, uint32_t index)
{
   VkSubmitInfo *one = batch;
   VkSubmitInfo2 *two = batch;

   if (submit->is_version2) {
      two->pCommandBufferInfos += index;
      two->commandBufferInfoCount -= index;
      two->waitSemaphoreInfoCount = 0;
   } else {
      one->pCommandBuffers += index;
      one->commandBufferCount -= index;
      one->waitSemaphoreCount = 0;
   }
}

/* Leave those from an index on, and the signals, for a later part. */
static void
drop_tail(const struct gp_vk_submit *submit, void *batch, uint32_t index)
{
   VkSubmitInfo *one = batch;
   VkSubmitInfo2 *two = batch;

   if (submit->is_version2) {
      two->commandBufferInfoCount = index;
      two->signalSemaphoreInfoCount = 0;
   } else {
      one->commandBufferCount = index;
      one->signalSemaphoreCount = 0;
   }
}

/* The command buffers between two cursors, and the steps in them. */
struct part {
   struct gp_vk_cursor from;
   struct gp_vk_cursor to;
   const struct step *steps;
   size_t num_steps;

   struct gp_vk_submit submit;
   char *batches;
   struct gp_vk_chain_copies copies;
   struct gp_khr_run **runs;
};

static VkResult
describe_part(const struct gp_vk_submit *whole, struct part *part)
{
   const size_t batch_size_B = whole->is_version2 ? sizeof(VkSubmitInfo2) : sizeof(VkSubmitInfo);
   const uint32_t count = part->to.batch + (part->to.index > 0) - part->from.batch;

   part->batches = calloc(MAX2(count, 1), batch_size_B);
   part->runs = calloc(MAX2(part->num_steps, 1), sizeof(void *));
   if (!part->batches || !part->runs)
      return VK_ERROR_OUT_OF_HOST_MEMORY;

   part->submit = (struct gp_vk_submit){
      .num_batches = count,
      .is_version2 = whole->is_version2,
      .batches = (const void *)part->batches,
      .fence = part->to.batch == whole->num_batches ? whole->fence : VK_NULL_HANDLE,
   };

   for (uint32_t i = 0; i < count; i++) {
      void *batch = part->batches + i * batch_size_B;
      const void **chain = (const void **)&((VkBaseInStructure *)batch)->pNext;
      const bool lacks_head = i == 0 && part->from.index;
      const bool lacks_tail = i == count - 1 && part->to.index;

      memcpy(batch, (const char *)whole->batches + (part->from.batch + i) * batch_size_B,
             batch_size_B);
      if (lacks_tail)
         drop_tail(whole, batch, part->to.index);
      if (lacks_head)
         drop_head(whole, batch, part->from.index);

      int error = gp_vk_chain_remove(chain, PASS_TYPE, &part->copies);
      /* Its lists would no longer match the batch's, and we measure a single GPU. */
      if (!error && (lacks_head || lacks_tail)) {
         error =
            gp_vk_chain_remove(chain, VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO, &part->copies);
      }
      if (error)
         return gp_khr_fail(error, VK_ERROR_OUT_OF_HOST_MEMORY);
   }
   return VK_SUCCESS;
}

static void
take_step(const struct job *job, const struct step *step)
{
   if (step->measurement) {
      gp_khr_pool_store(step->pool, step->pass, step->measurement);
      gp_khr_add_pending(job->front, job->queue, step->measurement);
   } else {
      gp_khr_pool_reset(step->pool, step->event->first, step->event->count);
   }
}

static VkResult
submit_part(const struct job *job, struct part *part)
{
   VkResult result = describe_part(job->submit, part);

   if (result == VK_SUCCESS) {
      uint32_t num_runs = 0;

      for (size_t i = 0; i < part->num_steps; i++) {
         if (part->steps[i].measurement)
            part->runs[num_runs++] = &part->steps[i].measurement->run;
      }
      result = job->front->offer.driver->submit(&job->front->base, job->queue, &part->submit,
                                                part->runs, num_runs);
   }
   for (size_t i = 0; i < part->num_steps && result == VK_SUCCESS; i++)
      take_step(job, &part->steps[i]);

   gp_vk_chain_copies_finish(&part->copies);
   free(part->batches);
   free(part->runs);
   return result;
}

static bool
is_same_buffer(const struct step *a, const struct step *b)
{
   return a->cursor.batch == b->cursor.batch && a->cursor.index == b->cursor.index;
}

/* The index of the first step that cannot go down with those from first on. */
static size_t
find_cut(const struct job *job, size_t first)
{
   const struct step *steps = job->steps.data, *model = NULL;
   const size_t count = gp_array_count(&job->steps, struct step);
   size_t cut = first;

   for (; cut < count; cut++) {
      if (!steps[cut].measurement)
         continue;
      if (!model)
         model = &steps[cut];
      if (steps[cut].pass != model->pass ||
          (steps[cut].pool != model->pool && !job->front->offer.driver->mixes_plans))
         break;
   }
   while (cut < count && is_same_buffer(&steps[cut - 1], &steps[cut]))
      cut--;
   return cut;
}

static VkResult
submit_parts(const struct job *job)
{
   const struct step *steps = job->steps.data;
   const size_t count = gp_array_count(&job->steps, struct step);
   struct gp_vk_cursor from = {0};
   size_t first = 0;

   do {
      const size_t cut = find_cut(job, first);
      struct part part = {
         .from = from,
         .to = cut < count ? steps[cut].cursor : (struct gp_vk_cursor){job->submit->num_batches, 0},
         .steps = count ? &steps[first] : NULL,
         .num_steps = cut - first,
      };

      /* Any other error would promise that nothing was submitted. */
      const VkResult result = submit_part(job, &part);
      if (result != VK_SUCCESS)
         return first ? VK_ERROR_DEVICE_LOST : result;
      from = part.to;
      first = cut;
   } while (first < count);
   return VK_SUCCESS;
}

VkResult
gp_khr_submit(struct gp_vk_queue *queue, const struct gp_vk_submit *submit)
{
   struct job job = {.front = gp_khr_front_find(queue->handle), .queue = queue, .submit = submit};

   pthread_mutex_lock(&job.front->mutex);
   gp_khr_poll_pending(job.front);

   VkResult result = list_steps(&job);
   if (result == VK_SUCCESS)
      result = submit_parts(&job);
   job.front->is_lost |= result == VK_ERROR_DEVICE_LOST;

   gp_array_foreach(&job.steps, struct step, step)
      gp_khr_measurement_put(step->measurement);
   pthread_mutex_unlock(&job.front->mutex);
   gp_array_finish(&job.steps);
   return result;
}
