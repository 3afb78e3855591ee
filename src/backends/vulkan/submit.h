/* SPDX-License-Identifier: MIT */

/* A call of vkQueueSubmit or of vkQueueSubmit2, as one thing. */

#ifndef GP_VK_SUBMIT_H
#define GP_VK_SUBMIT_H

#include <gpuprof/writer.h>

#include "backends/vulkan/layer.h"

struct gp_vk_submit {
   uint32_t num_batches;
   bool is_version2;
   union {
      const VkSubmitInfo *batches;
      const VkSubmitInfo2 *batches2;
   };
   VkFence fence;
};

/* All zeroes stands before a submit's first command buffer. */
struct gp_vk_cursor {
   uint32_t batch;
   uint32_t index;
};

/* NULL past the last. */
VkCommandBuffer
gp_vk_submit_next_buffer(const struct gp_vk_submit *submit, struct gp_vk_cursor *cursor);

uint32_t
gp_vk_submit_count_buffers(const struct gp_vk_submit *submit);

/* Whether any batch but the first waits for a semaphore. */
bool
gp_vk_submit_has_later_waits(const struct gp_vk_submit *submit);

/* As gp_session_begin_submit(). */
bool
gp_vk_submit_select(const struct gp_vk_queue *queue, bool can_be_sampled,
                    struct gpuprof_job_desc *out);

VkResult
gp_vk_submit_pass_down(const struct gp_vk_queue *queue, const struct gp_vk_submit *submit);

/* Describe, in *out, a submit that runs one more command buffer before its first and one after its
 * last. It must have some. The caller frees *memory. Returns -EPERM for a protected submit,
 * -ENOTSUP for one to several GPUs, or -ENOMEM.
 */
int
gp_vk_submit_enclose(const struct gp_vk_submit *submit, VkCommandBuffer before,
                     VkCommandBuffer after, struct gp_vk_submit *out, void **memory);

/* Allocate a command buffer of the layer's own and begin it. *pool is created with the first, and
 * the caller serialises its use. NULL if memory ran out.
 */
VkCommandBuffer
gp_vk_begin_own_commands(const struct gp_vk_queue *queue, VkCommandPool *pool,
                         VkCommandBufferUsageFlags usage);

VkResult
gp_vk_submit_own_commands(const struct gp_vk_queue *queue, const VkCommandBuffer *buffers,
                          uint32_t count, VkFence fence);

/* Whether such an answer about a fence means that its job is over. Other errors say nothing. */
static inline bool
gp_vk_job_is_over(VkResult status)
{
   return status == VK_SUCCESS || status == VK_ERROR_DEVICE_LOST;
}

/* Returns whether the fence's job is known to be over. */
bool
gp_vk_wait_for_job(const struct gp_vk_device *device, VkFence fence, uint64_t timeout_ns);

#endif
