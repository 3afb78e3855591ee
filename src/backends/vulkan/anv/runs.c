/* SPDX-License-Identifier: MIT */

#include "backends/vulkan/anv/runs.h"

#include <errno.h>
#include <stdlib.h>

#include <gpuprof/intel.h>

#include "backends/message.h"
#include "util/clock.h"

/* An earlier run may be waiting for something that the submitting thread does later. */
#define SETTLE_TIMEOUT_NS (5 * NS_PER_S)
#define POLL_PERIOD_NS    (NS_PER_MS / 10)

struct entry {
   struct gp_anv_batch *batch;
   /* NULL once it is released. */
   struct gp_khr_run *run;
   /* -EBUSY until it has been read, or given up. */
   int status;
};

/* The runs of one submit. A fence behind it could lag behind what the program has seen, so this one
 * is behind the resets before it. From then on a slot is available exactly if its run has ended.
 */
struct gp_anv_batch {
   struct gp_anv_batch **link;
   struct gp_anv_batch *next;
   VkFence reset_fence;
   bool is_fence_submitted;
   uint32_t num_unreleased;
   uint32_t num_entries;
   struct entry entries[];
};

static int
read_run(struct gp_anv_khr_device *khr, const struct entry *entry, uint8_t *mdapi)
{
   const struct gp_vk_device *device = khr->anv.base;
   const struct gp_khr_run *run = entry->run;
   struct gp_intel_reading reading;

   /* Only a wait makes the driver ask the kernel whether the GPU was reset. */
   VkResult status = device->WaitForFences(device->handle, 1, &entry->batch->reset_fence, true, 0);
   if (status == VK_SUCCESS) {
      status =
         gp_anv_slot_read(&khr->anv, (struct gp_anv_slot){run->span->driver_data}, &reading, mdapi);
   }
   if (status != VK_SUCCESS)
      return status == VK_TIMEOUT || status == VK_NOT_READY ? -EBUSY : -ENODEV;
   if (!gp_intel_has_counted(&reading, mdapi))
      return -EIO;

   gpuprof_result_set_mesa_version(run->result, khr->gpu.mesa_major, khr->gpu.mesa_minor);
   return gp_intel_add_reading(run->result, &reading, gp_anv_get_tick_mask(khr->anv.query_queue),
                               mdapi, khr->gpu.mdapi_size_B);
}

static int
poll_entry(struct gp_anv_khr_device *khr, struct entry *entry)
{
   if (entry->status == -EBUSY) {
      uint8_t *mdapi = calloc(1, khr->gpu.mdapi_size_B);

      entry->status = mdapi ? read_run(khr, entry, mdapi) : -ENOMEM;
      free(mdapi);
   }
   return entry->status;
}

int
gp_anv_run_poll(struct gp_khr_device *device, struct gp_khr_run *run)
{
   const int status = poll_entry(device->driver_data, run->driver_data);

   switch (status) {
   case 0:
   case -EBUSY:
      return status;
   case -ENODEV:
      return gp_set_error(status, "the device was lost");
   case -EIO:
      return gp_set_error(status, "the driver's query counted nothing on this queue");
   case -ETIMEDOUT:
      return gp_set_error(status,
                          "a query had not ended when it ran again, or another pass was due");
   default:
      return gp_set_error(status, "%m");
   }
}

static void
settle(struct gp_anv_khr_device *khr, struct entry *entry, uint64_t deadline_ns)
{
   while (entry->run && poll_entry(khr, entry) == -EBUSY) {
      if (gp_get_time_ns(CLOCK_MONOTONIC) < deadline_ns)
         gp_sleep(POLL_PERIOD_NS);
      else
         entry->status = -ETIMEDOUT;
   }
}

/* Read the runs that the new ones would overwrite and, before another pass is set, all. */
static void
settle_earlier_runs(struct gp_anv_khr_device *khr, struct gp_khr_run *const *runs,
                    uint32_t num_runs)
{
   const uint64_t deadline_ns = gp_get_time_ns(CLOCK_MONOTONIC) + SETTLE_TIMEOUT_NS;

   for (uint32_t i = 0; i < num_runs; i++) {
      const struct gp_anv_probe *probe = runs[i]->span->driver_data;

      if (probe->last_run)
         settle(khr, probe->last_run->driver_data, deadline_ns);
   }
   if (gp_intel_tuner_is_set(&khr->anv.tuner, runs[0]->plan))
      return;

   for (struct gp_anv_batch *batch = khr->batches; batch; batch = batch->next) {
      for (uint32_t i = 0; i < batch->num_entries; i++)
         settle(khr, &batch->entries[i], deadline_ns);
   }
}

static VkResult
reset_slots(struct gp_anv_device *anv, struct gp_khr_run *const *runs, uint32_t num_runs,
            VkFence fence)
{
   struct gp_array resetters = {0};
   VkResult result = VK_SUCCESS;

   pthread_mutex_lock(&gp_anv_lock);
   for (uint32_t i = 0; i < num_runs && result == VK_SUCCESS; i++) {
      VkCommandBuffer resetter = gp_anv_probe_get_resetter(anv, runs[i]->span->driver_data);

      if (!resetter || gp_array_append(&resetters, &resetter, sizeof(VkCommandBuffer)))
         result = VK_ERROR_OUT_OF_HOST_MEMORY;
   }
   pthread_mutex_unlock(&gp_anv_lock);

   if (result == VK_SUCCESS)
      result = gp_vk_submit_own_commands(anv->query_queue, resetters.data,
                                         gp_array_count(&resetters, VkCommandBuffer), fence);
   gp_array_finish(&resetters);
   return result;
}

static void
destroy_batch(const struct gp_vk_device *device, struct gp_anv_batch *batch)
{
   device->DestroyFence(device->handle, batch->reset_fence, NULL);
   free(batch);
}

/* A fence must outlive its submit (VUID-vkDestroyFence-fence-01120), and the driver's submit thread
 * does point to it. But a run that was given up, or refused, is released before its resets end.
 */
static void
retire_batch(struct gp_anv_khr_device *khr, struct gp_anv_batch *batch, uint64_t timeout_ns)
{
   const struct gp_vk_device *device = khr->anv.base;

   if (batch->is_fence_submitted && !gp_vk_wait_for_job(device, batch->reset_fence, timeout_ns)) {
      batch->next = khr->retired_batches;
      khr->retired_batches = batch;
   } else {
      destroy_batch(device, batch);
   }
}

static void
sweep_retired_batches(struct gp_anv_khr_device *khr, uint64_t timeout_ns)
{
   struct gp_anv_batch *next = khr->retired_batches;

   khr->retired_batches = NULL;
   while (next) {
      struct gp_anv_batch *batch = next;

      next = batch->next;
      retire_batch(khr, batch, khr->retired_batches ? 0 : timeout_ns);
   }
}

static struct gp_anv_batch *
create_batch(const struct gp_vk_device *device, uint32_t num_runs)
{
   const VkFenceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
   struct gp_anv_batch *batch = calloc(1, sizeof(*batch) + num_runs * sizeof(*batch->entries));

   if (!batch ||
       device->CreateFence(device->handle, &info, NULL, &batch->reset_fence) != VK_SUCCESS) {
      free(batch);
      return NULL;
   }
   batch->num_entries = batch->num_unreleased = num_runs;
   return batch;
}

static void
add_batch(struct gp_anv_khr_device *khr, struct gp_anv_batch *batch, struct gp_khr_run *const *runs,
          int status)
{
   for (uint32_t i = 0; i < batch->num_entries; i++) {
      struct gp_anv_probe *probe = runs[i]->span->driver_data;

      batch->entries[i] = (struct entry){batch, runs[i], status};
      runs[i]->driver_data = &batch->entries[i];
      probe->last_run = runs[i];
   }

   batch->link = &khr->batches;
   batch->next = khr->batches;
   if (batch->next)
      batch->next->link = &batch->next;
   khr->batches = batch;
}

VkResult
gp_anv_runs_submit(struct gp_khr_device *device, struct gp_vk_queue *queue,
                   const struct gp_vk_submit *submit, struct gp_khr_run *const *runs,
                   uint32_t num_runs)
{
   struct gp_anv_khr_device *khr = device->driver_data;
   if (!num_runs)
      return gp_vk_submit_pass_down(queue, submit);

   struct gp_anv_batch *batch = create_batch(device->base, num_runs);
   if (!batch)
      return VK_ERROR_OUT_OF_HOST_MEMORY;

   sweep_retired_batches(khr, 0);
   settle_earlier_runs(khr, runs, num_runs);
   const int error =
      queue == khr->anv.query_queue ? gp_intel_tuner_set(&khr->anv.tuner, runs[0]->plan) : -EIO;

   VkResult result =
      error ? VK_SUCCESS : reset_slots(&khr->anv, runs, num_runs, batch->reset_fence);
   batch->is_fence_submitted = !error && result == VK_SUCCESS;
   if (result == VK_SUCCESS)
      result = gp_vk_submit_pass_down(queue, submit);

   if (result == VK_SUCCESS)
      add_batch(khr, batch, runs, error ? error : -EBUSY);
   else
      retire_batch(khr, batch, 0);
   return result;
}

void
gp_anv_run_release(struct gp_khr_device *device, struct gp_khr_run *run)
{
   struct entry *entry = run->driver_data;
   struct gp_anv_batch *batch = entry->batch;
   struct gp_anv_probe *probe = run->span->driver_data;

   if (probe->last_run == run)
      probe->last_run = NULL;
   entry->run = NULL;
   if (--batch->num_unreleased)
      return;

   *batch->link = batch->next;
   if (batch->next)
      batch->next->link = batch->link;
   retire_batch(device->driver_data, batch, 0);
}

void
gp_anv_runs_finish(struct gp_anv_khr_device *khr)
{
   sweep_retired_batches(khr, SETTLE_TIMEOUT_NS);

   /* A fence that is still pending is left to the driver. */
   for (struct gp_anv_batch *batch; (batch = khr->retired_batches);) {
      khr->retired_batches = batch->next;
      free(batch);
   }
}
