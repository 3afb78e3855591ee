/* SPDX-License-Identifier: MIT */

#include "backends/vulkan/radv/state.h"

#include <errno.h>
#include <stdlib.h>

#include "backends/amdgpu/meter.h"
#include "backends/message.h"
#include "backends/vulkan/radv/traits.h"

int
gp_radv_state_create(struct gp_vk_device *device, struct gp_vk_request *request, bool needs_notes,
                     struct gp_radv_state **out)
{
   const int result = gp_amdgpu_hook_install();
   if (result)
      return result;

   struct gp_radv_state *radv = *out = malloc(sizeof(*radv));
   if (!radv)
      return gp_set_error(-ENOMEM, "%m");

   *radv = (struct gp_radv_state){.device = device, .options = request->options};
   if (needs_notes)
      gp_radv_carriers_prepare(request);
   gp_amdgpu_watch_begin(&radv->kernel_objects);
   return 0;
}

int
gp_radv_state_start(struct gp_radv_state *radv, const struct gp_vk_request *request)
{
   const struct gp_vk_device *device = radv->device;
   const int fd = radv->kernel_objects.fd;

   gp_amdgpu_watch_end();
   if (!radv->kernel_objects.num_contexts) {
      return gp_set_error(-ENOTSUP, "the driver's calls to the amdgpu kernel driver cannot be "
                                    "seen; virtualised and statically linked drivers are not "
                                    "supported");
   }

   const int result = radv->options ? gp_amdgpu_gpu_get(fd, radv->options, &radv->gpu)
                                    : gp_amdgpu_meter_create(fd, &radv->meter);
   if (result)
      return result;

   radv->queues = calloc(MAX2(device->num_queues, 1), sizeof(*radv->queues));
   if (!radv->queues)
      return gp_set_error(-ENOMEM, "%m");

   for (uint32_t i = 0; i < device->num_queues; i++) {
      struct gp_vk_queue *base = &device->queues[i];

      radv->queues[i] = (struct gp_radv_queue){
         .base = base,
         .lane = {.device = &radv->kernel_objects, .gpu = radv->gpu, .meter = radv->meter},
         .last_submit = UINT64_MAX,
      };
      gp_radv_describe_lane(&request->properties, base->properties.queueFlags,
                            base->index_in_family, &radv->queues[i].lane);
   }
   return 0;
}

void
gp_radv_state_abandon(struct gp_radv_state *radv)
{
   gp_amdgpu_watch_end();
   gp_radv_state_destroy(radv);
}

void
gp_radv_state_destroy(struct gp_radv_state *radv)
{
   for (uint32_t i = 0; radv->queues && i < radv->device->num_queues; i++)
      gp_radv_queue_finish(&radv->queues[i]);
   if (radv->gpu)
      gp_amdgpu_gpu_put(radv->gpu);
   gp_radv_carriers_destroy(radv->carriers);
   if (radv->meter)
      gp_amdgpu_meter_destroy(radv->meter);
   free(radv->queues);
   free(radv);
}
