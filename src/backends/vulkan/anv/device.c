/* SPDX-License-Identifier: MIT */

/* ANV and hasvk: their jobs are measured with Vulkan's own queries. */

#include "backends/vulkan/anv/device.h"

#include <errno.h>
#include <stdlib.h>

#include "backends/message.h"
#include "backends/session.h"
#include "backends/vulkan/anv/oa_unit.h"
#include "backends/vulkan/anv/queries.h"
#include "backends/vulkan/anv/queue.h"
#include "backends/vulkan/anv/ticket.h"

#define INTEL_VENDOR_ID 0x8086

pthread_mutex_t gp_anv_lock = PTHREAD_MUTEX_INITIALIZER;

static atomic_uint num_devices;

static bool
drives(const VkPhysicalDeviceProperties *properties)
{
   return properties->vendorID == INTEL_VENDOR_ID;
}

static int
check(const struct gp_vk_request *request)
{
   const char *rival = VK_INTEL_PERFORMANCE_QUERY_EXTENSION_NAME;
   const VkDeviceCreateInfo *info = request->info;

   if (gp_vk_has_name(info->ppEnabledExtensionNames, info->enabledExtensionCount, rival)) {
      return gp_set_error(
         -EBUSY, "the program enables %s, which uses the same hardware; turn its own counters off",
         rival);
   }
   return 0;
}

static int
find_gpu(const struct gp_vk_request *request, struct gp_intel_gpu **out)
{
   char *node_path;

   int result = gp_vk_request_find_node(request, &node_path);
   if (!result) {
      result = gp_intel_gpu_get(node_path, request->options, out);
      free(node_path);
   }
   return result;
}

static int
prepare(struct gp_vk_device *device, struct gp_vk_request *request)
{
   if (request->options->trace)
      return gp_set_error(
         -ENOTSUP,
         "--trace (GPUPROF_TRACE) works only on AMD GPUs; leave it out to sample this Intel one");

   struct gp_anv_device *anv = calloc(1, sizeof(*anv));
   if (!anv)
      return gp_set_error(-ENOMEM, "%m");
   anv->base = device;

   int result = find_gpu(request, &anv->gpu);
   if (!result && request->options->per)
      result = gp_anv_oa_prepare(anv, request);

   if (result)
      free(anv);
   else
      device->driver_data = anv;
   return result;
}

static void
abandon(struct gp_vk_device *device)
{
   struct gp_anv_device *anv = gp_anv_device(device);

   gp_anv_oa_release(anv);
   free(anv->queues);
   free(anv);
}

static int
start(struct gp_vk_device *device, const struct gp_vk_request *request)
{
   struct gp_anv_device *anv = gp_anv_device(device);

   anv->queues = calloc(MAX2(device->num_queues, 1), sizeof(*anv->queues));
   if (!anv->queues) {
      abandon(device);
      return gp_set_error(-ENOMEM, "%m");
   }
   for (uint32_t i = 0; i < device->num_queues; i++)
      anv->queues[i].base = &device->queues[i];

   const int result = request->options->per ? gp_anv_oa_acquire(anv) : 0;
   if (result) {
      abandon(device);
      return result;
   }
   if (anv->query_queue)
      gp_anv_recordings_init(anv, request->info);
   num_devices++;
   return 0;
}

static void
finish(struct gp_vk_device *device)
{
   struct gp_anv_device *anv = gp_anv_device(device);

   for (uint32_t i = 0; i < device->num_queues; i++)
      gp_anv_tickets_finish(&anv->queues[i]);
   gp_vk_recorder_finish(device);

   pthread_mutex_lock(&gp_anv_lock);
   gp_anv_probes_finish(anv);
   pthread_mutex_unlock(&gp_anv_lock);

   abandon(device);
   if (--num_devices == 0)
      gp_session_drain();
}

static VkResult
submit_work(struct gp_vk_queue *queue, const struct gp_vk_submit *submit)
{
   const struct gp_vk_device *device = queue->device;
   return gp_anv_queue_submit(&gp_anv_device(device)->queues[queue - device->queues], submit);
}

const struct gp_vk_driver gp_vk_anv = {
   .drives = drives,
   .check = check,
   .prepare = prepare,
   .start = start,
   .abandon = abandon,
   .finish = finish,
   .submit = submit_work,
   .queries = &gp_anv_queries,
};
