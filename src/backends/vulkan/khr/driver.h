/* SPDX-License-Identifier: MIT */

/* What VK_KHR_performance_query needs for each Vulkan driver.
 *
 * The front end answers the program: it has the catalog, the pools, the resets, the passes and the
 * values. A driver's code only measures spans of command buffers. No session runs beside it, and
 * the gp_vk_device has no driver. Failures are negative errno, with the cause in gp_get_error().
 *
 * From lock() on, the operations of one device are called one at a time.
 */

#ifndef GP_KHR_DRIVER_H
#define GP_KHR_DRIVER_H

#include <gpuprof/query.h>

#include "backends/vulkan/driver.h"

/* The GPU behind a physical device. It lasts as long as the process. */
struct gp_khr_gpu {
   const char *node_path;
   const struct gpuprof_chip *chip;
   /* NULL until a program asks for counters or enables the extension. */
   const struct gpuprof_catalog *catalog;
};

struct gp_khr_device {
   struct gp_vk_device *base;
   const struct gp_khr_gpu *gpu;
   void *driver_data;
};

/* A query as it was recorded, from its begin to its end. The spans of a command buffer never
 * overlap. A span outlives its runs, even if its command buffer does not.
 */
struct gp_khr_span {
   /* Primary or secondary. */
   VkCommandBuffer commands;
   /* The query indices that it takes: more than 1 only under multiview. */
   uint32_t num_views;
   /* No other span of the process has it, and it is never 0. */
   uint32_t id;
   void *driver_data;
};

/* One execution of a span. */
struct gp_khr_run {
   struct gp_khr_span *span;
   /* Of the one pass to measure. It outlives the run, but its address may then be reused. */
   const struct gpuprof_plan *plan;
   /* Of that plan, and empty at first. The driver's code adds to it, in any of its operations. */
   struct gpuprof_result *result;
   void *driver_data;
};

struct gp_khr_driver {
   /* One submit can measure with several plans. If not, the front end splits submits between
    * command buffers, and a command buffer may use only one pool.
    */
   bool mixes_plans;
   /* A queue family has counters if it has any of these. */
   VkQueueFlags queue_flags;

   /* Refuse a physical device, which then keeps what its driver offers. The request has no info
    * and no options.
    */
   int (*check_gpu)(const struct gp_vk_request *request, const struct gp_khr_gpu *gpu);

   /* As in gp_vk_driver. The request's info is already without the extension and its feature.
    * base->queues is there from start() on.
    */
   int (*prepare)(struct gp_khr_device *device, struct gp_vk_request *request);
   int (*start)(struct gp_khr_device *device, const struct gp_vk_request *request);
   void (*abandon)(struct gp_khr_device *device);
   /* All runs and spans have been released, and the lock given back. */
   void (*finish)(struct gp_khr_device *device);

   /* Take the hardware, without waiting. -EBUSY, for hardware that another process has, is tried
    * again until the program's timeout. One device of a GPU has it at a time.
    */
   int (*lock)(struct gp_khr_device *device);
   /* The front end has first waited, for a bounded time, for the pending runs. */
   void (*unlock)(struct gp_khr_device *device);

   /* Record into span->commands, possibly without the lock. If begin_span() fails, nothing else is
    * called for the span, and vkEndCommandBuffer fails.
    */
   int (*begin_span)(struct gp_khr_device *device, struct gp_khr_span *span);
   void (*end_span)(struct gp_khr_device *device, struct gp_khr_span *span);
   /* Optional. */
   void (*release_span)(struct gp_khr_device *device, struct gp_khr_span *span);

   /* Pass a submit down, measuring these runs, which are in the order of execution and keep their
    * addresses. Every submit of the device comes here, and has runs only under the lock. A span
    * that has no run is not measured. A span can be submitted again while an earlier run of it has
    * not been polled or, with simultaneous use, is still pending. On failure, the runs are dropped
    * without release_run().
    */
   VkResult (*submit)(struct gp_khr_device *device, struct gp_vk_queue *queue,
                      const struct gp_vk_submit *submit, struct gp_khr_run *const *runs,
                      uint32_t num_runs);
   /* Without waiting: 0 once run->result is complete, -EBUSY until then, -ENODEV if the device is
    * lost, or another error if the run gave nothing. It must not say -EBUSY once the program has
    * seen the submit finish. Runs are polled in the order of their submits.
    */
   int (*poll_run)(struct gp_khr_device *device, struct gp_khr_run *run);
   /* Follows the poll that did not say -EBUSY. Only when the device is being destroyed can it come
    * without that.
    */
   void (*release_run)(struct gp_khr_device *device, struct gp_khr_run *run);
};

#endif
