/* SPDX-License-Identifier: MIT */

#include "backends/vulkan/anv/queries.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include <gpuprof/intel.h>

#include "backends/message.h"
#include "backends/vulkan/anv/oa_unit.h"
#include "backends/vulkan/anv/runs.h"

static int
open_gpu(const struct gp_khr_gpu *from, struct gp_intel_gpu *gpu)
{
   gpu->fd = open(from->node_path, O_RDWR | O_CLOEXEC);
   if (gpu->fd < 0)
      return gp_set_error(-errno, "cannot open %s: %m", from->node_path);

   gpu->chip = (struct gpuprof_chip *)from->chip;
   gpu->is_xe = gp_intel_is_xe(gpu->fd);
   gpu->mdapi_size_B = gpuprof_mdapi_get_mesa_size_B(gpu->chip);
   return 0;
}

static int
check_gpu(const struct gp_vk_request *request, const struct gp_khr_gpu *from)
{
   struct gp_intel_gpu gpu = {0};

   int result = open_gpu(from, &gpu);
   if (!result) {
      result = gp_anv_oa_check_in_advance(&gpu, request);
      close(gpu.fd);
   }
   return result;
}

static void
abandon(struct gp_khr_device *device)
{
   struct gp_anv_khr_device *khr = device->driver_data;

   gp_intel_hook_watch(NULL);
   gpuprof_plan_destroy(khr->gpu.plan);
   if (khr->gpu.fd >= 0)
      close(khr->gpu.fd);
   free(khr);
}

static int
prepare(struct gp_khr_device *device, struct gp_vk_request *request)
{
   const struct gpuprof_plan_desc basic = {
      .struct_size = sizeof(basic), .counters = "Basic", .for_queries = true};
   struct gp_anv_khr_device *khr = calloc(1, sizeof(*khr));
   if (!khr)
      return gp_set_error(-ENOMEM, "%m");

   device->driver_data = khr;
   khr->anv.base = device->base;
   khr->anv.gpu = &khr->gpu;

   int result = open_gpu(device->gpu, &khr->gpu);
   if (!result)
      result = gpuprof_plan_create(device->gpu->catalog, &basic, &khr->gpu.plan);
   if (!result)
      result = gp_anv_oa_prepare(&khr->anv, request);
   if (result)
      abandon(device);
   return result;
}

static int
start(struct gp_khr_device *device, const struct gp_vk_request *request)
{
   gp_intel_hook_watch(NULL);
   return 0;
}

static void
finish(struct gp_khr_device *device)
{
   struct gp_anv_khr_device *khr = device->driver_data;

   gp_anv_runs_finish(khr);
   pthread_mutex_lock(&gp_anv_lock);
   gp_anv_probes_finish(&khr->anv);
   pthread_mutex_unlock(&gp_anv_lock);
   abandon(device);
}

static void
unlock(struct gp_khr_device *device)
{
   struct gp_anv_khr_device *khr = device->driver_data;

   gp_anv_oa_release(&khr->anv);
}

static int
lock(struct gp_khr_device *device)
{
   struct gp_anv_khr_device *khr = device->driver_data;
   const int result = gp_anv_oa_acquire(&khr->anv);

   if (result)
      unlock(device);
   return result;
}

static int
begin_span(struct gp_khr_device *device, struct gp_khr_span *span)
{
   struct gp_anv_khr_device *khr = device->driver_data;

   pthread_mutex_lock(&gp_anv_lock);
   span->driver_data = gp_anv_probe_take(&khr->anv, span->num_views > 1 ? GP_ANV_PROBE_MULTIVIEW
                                                                        : GP_ANV_PROBE_SINGLE);
   pthread_mutex_unlock(&gp_anv_lock);
   if (!span->driver_data)
      return gp_set_error(-ENOMEM, "%m");

   gp_anv_slot_begin(device->base, (struct gp_anv_slot){span->driver_data}, span->commands);
   return 0;
}

static void
end_span(struct gp_khr_device *device, struct gp_khr_span *span)
{
   gp_anv_slot_end(device->base, (struct gp_anv_slot){span->driver_data}, span->commands);
}

static void
release_span(struct gp_khr_device *device, struct gp_khr_span *span)
{
   struct gp_anv_khr_device *khr = device->driver_data;

   pthread_mutex_lock(&gp_anv_lock);
   gp_anv_probes_put(&khr->anv, span->driver_data);
   pthread_mutex_unlock(&gp_anv_lock);
}

const struct gp_khr_driver gp_anv_queries = {
   .queue_flags = VK_QUEUE_GRAPHICS_BIT,
   .check_gpu = check_gpu,
   .prepare = prepare,
   .start = start,
   .abandon = abandon,
   .finish = finish,
   .lock = lock,
   .unlock = unlock,
   .begin_span = begin_span,
   .end_span = end_span,
   .release_span = release_span,
   .submit = gp_anv_runs_submit,
   .poll_run = gp_anv_run_poll,
   .release_run = gp_anv_run_release,
};
