/* SPDX-License-Identifier: MIT */

/* RADV: its jobs are sampled on their way to the kernel. */

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "backends/message.h"
#include "backends/session.h"
#include "backends/vulkan/driver.h"
#include "backends/vulkan/radv/carriers.h"
#include "backends/vulkan/radv/traits.h"
#include "backends/vulkan/recorder.h"

struct radv_device {
   struct gp_amdgpu_gpu *gpu;
   struct gp_amdgpu_sighting kernel_objects;
   struct gp_radv_queue *queues;
   struct gp_radv_carriers *carriers;
};

static struct gp_radv_queue *
get_queue(const struct gp_vk_queue *queue)
{
   const struct radv_device *radv = queue->device->driver_data;
   return &radv->queues[queue - queue->device->queues];
}

/* The driver's ID is out of a Vulkan 1.0 program's reach, but its name is in the device's. */
static bool
drives(const VkPhysicalDeviceProperties *properties)
{
   return strstr(properties->deviceName, "RADV");
}

static int
check(const struct gp_vk_request *request)
{
   return gp_radv_check(&request->properties, request->info);
}

static int
prepare(struct gp_vk_device *device, struct gp_vk_request *request)
{
   if (request->options->per)
      return gp_set_error(
         -ENOTSUP,
         "--per (GPUPROF_PER) works only on Intel GPUs; leave it out to sample this AMD one");

   const int result = gp_amdgpu_hook_install();
   if (result)
      return result;

   struct radv_device *radv = calloc(1, sizeof(*radv));
   if (!radv)
      return gp_set_error(-ENOMEM, "%m");

   if (request->options->trace)
      gp_radv_carriers_prepare(request);

   device->driver_data = radv;
   gp_amdgpu_watch_begin(&radv->kernel_objects);
   return 0;
}

static void
destroy(struct radv_device *radv)
{
   free(radv->queues);
   free(radv);
}

static void
abandon(struct gp_vk_device *device)
{
   gp_amdgpu_watch_end();
   destroy(device->driver_data);
}

static int
connect_queues(const struct gp_vk_device *device, const struct gp_vk_request *request)
{
   struct radv_device *radv = device->driver_data;

   if (!radv->kernel_objects.num_contexts) {
      return gp_set_error(-ENOTSUP, "the driver's calls to the amdgpu kernel driver cannot be "
                                    "seen; virtualised and statically linked drivers are not "
                                    "supported");
   }

   radv->queues = calloc(MAX2(device->num_queues, 1), sizeof(*radv->queues));
   if (!radv->queues)
      return gp_set_error(-ENOMEM, "%m");

   const int result = gp_amdgpu_gpu_get(radv->kernel_objects.fd, request->options, &radv->gpu);
   for (uint32_t i = 0; i < device->num_queues && !result; i++) {
      struct gp_vk_queue *base = &device->queues[i];

      radv->queues[i] = (struct gp_radv_queue){
         .base = base, .lane.gpu = radv->gpu, .lane.device = &radv->kernel_objects};
      gp_radv_describe_lane(&request->properties, base->properties.queueFlags,
                            base->index_in_family, &radv->queues[i].lane);
   }
   return result;
}

static int
start(struct gp_vk_device *device, const struct gp_vk_request *request)
{
   struct radv_device *radv = device->driver_data;

   gp_amdgpu_watch_end();

   const int result = connect_queues(device, request);
   if (result)
      destroy(radv);
   else if (request->options->trace)
      radv->carriers = gp_radv_carriers_create(device, request, radv->queues);
   return result;
}

static void
finish(struct gp_vk_device *device)
{
   struct radv_device *radv = device->driver_data;

   for (uint32_t i = 0; i < device->num_queues; i++)
      gp_radv_queue_finish(&radv->queues[i]);
   gp_amdgpu_gpu_put(radv->gpu);
   gp_radv_carriers_destroy(radv->carriers);
   destroy(radv);
}

static VkResult
submit_work(struct gp_vk_queue *base, const struct gp_vk_submit *submit)
{
   struct gp_radv_queue *queue = get_queue(base);
   const bool has_commands = gp_vk_submit_count_buffers(submit);
   struct gp_radv_marker *marker = NULL;
   struct gpuprof_job_desc desc;

   if (unlikely(gp_vk_submit_select(base, has_commands && gp_radv_queue_takes_pm4(queue), &desc))) {
      if (has_commands)
         marker = gp_radv_queue_begin_span(queue, &desc);
      else
         gp_session_end_submit();
   }
   queue->has_unmarked_work |= has_commands;
   if (unlikely(queue->carriers) && has_commands) {
      queue->has_skipped_work = !marker;
      gp_vk_recorder_follow_submit(base, submit);
   }

   const VkResult result = gp_vk_submit_pass_down(base, submit);
   if (unlikely(marker))
      gp_radv_queue_end_span(queue, marker, result);
   return result;
}

/* The window system's copy of the image is not the program's work. */
static void
present(struct gp_vk_queue *base)
{
   get_queue(base)->has_unmarked_work = true;
}

const struct gp_vk_driver gp_vk_radv = {
   .drives = drives,
   .check = check,
   .prepare = prepare,
   .start = start,
   .abandon = abandon,
   .finish = finish,
   .submit = submit_work,
   .present = present,
};
