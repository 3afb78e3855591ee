/* SPDX-License-Identifier: MIT */

/* VK_KHR_performance_query on RADV. A query is recorded as two notes, and gets the packets of its
 * pass only as its job goes to the kernel.
 */

#include "backends/vulkan/radv/queries.h"

#include <errno.h>

#include "backends/amdgpu/meter.h"
#include "backends/message.h"
#include "backends/vulkan/radv/state.h"
#include "backends/vulkan/radv/traits.h"

static int
check_gpu(const struct gp_vk_request *request, const struct gp_khr_gpu *gpu)
{
   if (!gp_vk_request_has_extension(request, VK_AMD_BUFFER_MARKER_EXTENSION_NAME))
      return gp_set_error(-ENOTSUP, "the driver lacks " VK_AMD_BUFFER_MARKER_EXTENSION_NAME);
   return gp_radv_check_tracing(&request->properties);
}

static int
prepare(struct gp_khr_device *device, struct gp_vk_request *request)
{
   struct gp_radv_state *radv = NULL;
   const int result = gp_radv_state_create(device->base, request, true, &radv);

   device->driver_data = radv;
   return result;
}

static void
finish(struct gp_khr_device *device)
{
   gp_radv_state_destroy(device->driver_data);
}

static void
abandon(struct gp_khr_device *device)
{
   gp_radv_state_abandon(device->driver_data);
}

static int
start(struct gp_khr_device *device, const struct gp_vk_request *request)
{
   struct gp_radv_state *radv = device->driver_data;

   int result = gp_radv_state_start(radv, request);
   if (!result)
      result = gp_radv_carriers_create(device->base, request, radv->queues, &radv->carriers);
   if (result)
      finish(device);
   return result;
}

static int
lock(struct gp_khr_device *device)
{
   return gp_amdgpu_meter_lock(((struct gp_radv_state *)device->driver_data)->meter);
}

static void
unlock(struct gp_khr_device *device)
{
   gp_amdgpu_meter_unlock(((struct gp_radv_state *)device->driver_data)->meter);
}

static void
note_span(const struct gp_khr_device *device, const struct gp_khr_span *span,
          enum gp_note_kind kind)
{
   const struct gp_radv_state *radv = device->driver_data;

   if (radv->carriers) {
      gp_radv_carriers_add_note(radv->carriers, span->commands,
                                &(struct gp_note){kind, .num_values = 1, .values = {span->id}});
   }
}

static int
begin_span(struct gp_khr_device *device, struct gp_khr_span *span)
{
   note_span(device, span, GP_NOTE_QUERY_BEGIN);
   return 0;
}

static void
end_span(struct gp_khr_device *device, struct gp_khr_span *span)
{
   note_span(device, span, GP_NOTE_QUERY_END);
}

static struct gp_amdgpu_batch *
create_batch(struct gp_amdgpu_meter *meter, struct gp_khr_run *const *runs, uint32_t num_runs)
{
   struct gp_amdgpu_batch *batch = gp_amdgpu_batch_create(meter, num_runs);
   if (!batch)
      return NULL;

   for (uint32_t i = 0; i < num_runs; i++) {
      struct gp_amdgpu_run *run = gp_amdgpu_batch_get_run(batch, i);

      *run = (struct gp_amdgpu_run){.id = runs[i]->span->id, .plan = runs[i]->plan};
      runs[i]->driver_data = run;
   }
   if (!gp_amdgpu_batch_allocate(batch))
      return batch;
   gp_amdgpu_batch_put(batch);
   return NULL;
}

static VkResult
submit_runs(struct gp_khr_device *device, struct gp_vk_queue *base,
            const struct gp_vk_submit *submit, struct gp_khr_run *const *runs, uint32_t num_runs)
{
   const struct gp_radv_state *radv = device->driver_data;
   struct gp_radv_queue *queue = &radv->queues[base - device->base->queues];

   if (!num_runs) {
      queue->has_unmarked_work |= gp_vk_submit_count_buffers(submit) > 0;
      return gp_vk_submit_pass_down(base, submit);
   }

   struct gp_amdgpu_batch *batch = create_batch(radv->meter, runs, num_runs);
   struct gp_radv_marker *marker = batch ? gp_radv_queue_begin_batch(queue, batch) : NULL;
   if (!marker) {
      gp_amdgpu_batch_put(batch);
      return VK_ERROR_OUT_OF_DEVICE_MEMORY;
   }

   const VkResult result = gp_vk_submit_pass_down(base, submit);
   gp_radv_queue_end_span(queue, marker, result);
   for (uint32_t i = 0; i < num_runs && result == VK_SUCCESS; i++)
      gp_amdgpu_batch_get(batch);
   return result;
}

static int
poll_run(struct gp_khr_device *device, struct gp_khr_run *run)
{
   return gp_amdgpu_run_read(run->driver_data, run->result);
}

static void
release_run(struct gp_khr_device *device, struct gp_khr_run *run)
{
   gp_amdgpu_batch_put(((struct gp_amdgpu_run *)run->driver_data)->batch);
}

const struct gp_khr_driver gp_radv_queries = {
   .mixes_plans = true,
   .queue_flags = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT,
   .check_gpu = check_gpu,
   .prepare = prepare,
   .start = start,
   .abandon = abandon,
   .finish = finish,
   .lock = lock,
   .unlock = unlock,
   .begin_span = begin_span,
   .end_span = end_span,
   .submit = submit_runs,
   .poll_run = poll_run,
   .release_run = release_run,
};
