/* SPDX-License-Identifier: MIT */

#include "backends/vulkan/submit.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "backends/session.h"
#include "util/macros.h"

static uint32_t
get_batch_size(const struct gp_vk_submit *submit, uint32_t batch)
{
   return submit->is_version2 ? submit->batches2[batch].commandBufferInfoCount
                              : submit->batches[batch].commandBufferCount;
}

VkCommandBuffer
gp_vk_submit_next_buffer(const struct gp_vk_submit *submit, struct gp_vk_cursor *cursor)
{
   for (; cursor->batch < submit->num_batches; cursor->batch++, cursor->index = 0) {
      if (cursor->index == get_batch_size(submit, cursor->batch))
         continue;

      const uint32_t index = cursor->index++;
      return submit->is_version2
                ? submit->batches2[cursor->batch].pCommandBufferInfos[index].commandBuffer
                : submit->batches[cursor->batch].pCommandBuffers[index];
   }
   return NULL;
}

uint32_t
gp_vk_submit_count_buffers(const struct gp_vk_submit *submit)
{
   uint32_t count = 0;

   for (uint32_t i = 0; i < submit->num_batches; i++)
      count += get_batch_size(submit, i);
   return count;
}

bool
gp_vk_submit_has_later_waits(const struct gp_vk_submit *submit)
{
   for (uint32_t i = 1; i < submit->num_batches; i++) {
      if (submit->is_version2 ? submit->batches2[i].waitSemaphoreInfoCount
                              : submit->batches[i].waitSemaphoreCount)
         return true;
   }
   return false;
}

bool
gp_vk_submit_select(const struct gp_vk_queue *queue, bool can_be_sampled,
                    struct gpuprof_job_desc *out)
{
   struct gp_position position;
   if (!gp_session_begin_submit(can_be_sampled, queue->is_labelled, &position))
      return false;

   const bool is_graphics = queue->properties.queueFlags & VK_QUEUE_GRAPHICS_BIT;
   *out = gp_describe_job(&position, is_graphics ? GPUPROF_QUEUE_GRAPHICS : GPUPROF_QUEUE_COMPUTE);
   return true;
}

VkResult
gp_vk_submit_pass_down(const struct gp_vk_queue *queue, const struct gp_vk_submit *submit)
{
   const struct gp_vk_device *device = queue->device;
   const PFN_vkQueueSubmit2 submit2 =
      device->QueueSubmit2KHR ? device->QueueSubmit2KHR : device->QueueSubmit2;

   return submit->is_version2
             ? submit2(queue->handle, submit->num_batches, submit->batches2, submit->fence)
             : device->QueueSubmit(queue->handle, submit->num_batches, submit->batches,
                                   submit->fence);
}

static int
check_batch(const struct gp_vk_submit *submit, uint32_t batch)
{
   if (submit->is_version2)
      return submit->batches2[batch].flags & VK_SUBMIT_PROTECTED_BIT ? -EPERM : 0;

   const void *chain = submit->batches[batch].pNext;
   const VkProtectedSubmitInfo *protection =
      gp_vk_find_struct(chain, VK_STRUCTURE_TYPE_PROTECTED_SUBMIT_INFO);
   if (protection && protection->protectedSubmit)
      return -EPERM;

   /* It has a mask for each command buffer, so none can be added. */
   return gp_vk_find_struct(chain, VK_STRUCTURE_TYPE_DEVICE_GROUP_SUBMIT_INFO) ? -ENOTSUP : 0;
}

/* In these two, the batches share one list of command buffers, of which the first and the last with
 * any take the ends.
 */

static void *
enclose1(struct gp_vk_submit *submit, uint32_t first, uint32_t last, const VkCommandBuffer ends[2])
{
   const size_t batches_size_B = submit->num_batches * sizeof(VkSubmitInfo);
   VkSubmitInfo *batches =
      malloc(batches_size_B + (gp_vk_submit_count_buffers(submit) + 2) * sizeof(VkCommandBuffer));
   if (!batches)
      return NULL;
   memcpy(batches, submit->batches, batches_size_B);

   VkCommandBuffer *next = (void *)&batches[submit->num_batches];
   for (uint32_t i = first; i <= last; i++) {
      batches[i].pCommandBuffers = next;
      if (i == first)
         *next++ = ends[0];
      for (uint32_t j = 0; j < batches[i].commandBufferCount; j++)
         *next++ = submit->batches[i].pCommandBuffers[j];
      batches[i].commandBufferCount += (i == first) + (i == last);
   }
   *next = ends[1];
   submit->batches = batches;
   return batches;
}

static void *
enclose2(struct gp_vk_submit *submit, uint32_t first, uint32_t last, const VkCommandBuffer ends[2])
{
   const VkStructureType type = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO;
   const size_t batches_size_B = submit->num_batches * sizeof(VkSubmitInfo2);
   VkSubmitInfo2 *batches = malloc(batches_size_B + (gp_vk_submit_count_buffers(submit) + 2) *
                                                       sizeof(VkCommandBufferSubmitInfo));
   if (!batches)
      return NULL;
   memcpy(batches, submit->batches2, batches_size_B);

   VkCommandBufferSubmitInfo *next = (void *)&batches[submit->num_batches];
   for (uint32_t i = first; i <= last; i++) {
      batches[i].pCommandBufferInfos = next;
      if (i == first)
         *next++ = (VkCommandBufferSubmitInfo){.sType = type, .commandBuffer = ends[0]};
      for (uint32_t j = 0; j < batches[i].commandBufferInfoCount; j++)
         *next++ = submit->batches2[i].pCommandBufferInfos[j];
      batches[i].commandBufferInfoCount += (i == first) + (i == last);
   }
   *next = (VkCommandBufferSubmitInfo){.sType = type, .commandBuffer = ends[1]};
   submit->batches2 = batches;
   return batches;
}

int
gp_vk_submit_enclose(const struct gp_vk_submit *submit, VkCommandBuffer before,
                     VkCommandBuffer after, struct gp_vk_submit *out, void **memory)
{
   uint32_t first = UINT32_MAX, last = 0;

   for (uint32_t i = 0; i < submit->num_batches; i++) {
      if (!get_batch_size(submit, i))
         continue;

      const int result = check_batch(submit, i);
      if (result)
         return result;
      first = MIN2(first, i);
      last = i;
   }

   const VkCommandBuffer ends[] = {before, after};
   *out = *submit;
   *memory =
      submit->is_version2 ? enclose2(out, first, last, ends) : enclose1(out, first, last, ends);
   return *memory ? 0 : -ENOMEM;
}

bool
gp_vk_wait_for_job(const struct gp_vk_device *device, VkFence fence, uint64_t timeout_ns)
{
   return gp_vk_job_is_over(device->WaitForFences(device->handle, 1, &fence, true, timeout_ns));
}
