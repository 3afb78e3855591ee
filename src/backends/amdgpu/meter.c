/* SPDX-License-Identifier: MIT */

#include "backends/amdgpu/meter.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "backends/amdgpu/claim.h"
#include "backends/amdgpu/copy.h"
#include "backends/amdgpu/timeline.h"
#include "backends/message.h"
#include "util/clock.h"

#define QUERY_ALIGNMENT_B 64

/* For a job that is still pending when its device is destroyed. */
#define PATIENCE_NS NS_PER_S

struct gp_amdgpu_meter {
   /* Guards all below and the batches. It is held across the CS ioctl. */
   pthread_mutex_t lock;
   struct gp_amdgpu_timeline timeline;
   struct gp_amdgpu_claim claim;
};

struct gp_amdgpu_batch {
   struct gp_amdgpu_meter *meter;
   atomic_uint num_references;
   atomic_bool is_closed;
   struct gp_amdgpu_buffer memory;
   /* A struct gp_amdgpu_copy for each job, of which the last signals that point. */
   struct gp_array copies;
   uint64_t last_point;
   uint32_t num_submitted;
   uint32_t num_runs;
   struct gp_amdgpu_run runs[];
};

/* A job on its way into a copy. */
struct expansion {
   const struct gp_amdgpu_batch *batch;
   enum gpuprof_queue queue;
   /* The run that has begun, or is the next to. */
   uint32_t index;
   bool is_open;
};

int
gp_amdgpu_meter_create(int drm_fd, struct gp_amdgpu_meter **out)
{
   struct gp_amdgpu_meter *meter = malloc(sizeof(*meter));
   if (!meter)
      return gp_set_error(-ENOMEM, "%m");

   *meter = (struct gp_amdgpu_meter){.lock = PTHREAD_MUTEX_INITIALIZER};

   const int result = gp_amdgpu_timeline_connect(&meter->timeline, drm_fd);
   if (result)
      free(meter);
   else
      *out = meter;
   return result;
}

void
gp_amdgpu_meter_destroy(struct gp_amdgpu_meter *meter)
{
   gp_amdgpu_timeline_disconnect(&meter->timeline);
   free(meter);
}

int
gp_amdgpu_meter_lock(struct gp_amdgpu_meter *meter)
{
   pthread_mutex_lock(&meter->lock);
   const int result = gp_amdgpu_claim_acquire_alone(&meter->claim, meter->timeline.device);
   if (result)
      gp_amdgpu_claim_release(&meter->claim, meter->timeline.device);
   pthread_mutex_unlock(&meter->lock);
   return result;
}

void
gp_amdgpu_meter_unlock(struct gp_amdgpu_meter *meter)
{
   pthread_mutex_lock(&meter->lock);
   gp_amdgpu_claim_release(&meter->claim, meter->timeline.device);
   pthread_mutex_unlock(&meter->lock);
}

static int
expand_note(void *data, struct gp_amdgpu_copier *copier, const struct gp_note *note)
{
   struct expansion *expansion = data;
   const struct gp_amdgpu_batch *batch = expansion->batch;
   const struct gp_amdgpu_run *run = &batch->runs[expansion->index];

   if (note->kind != (expansion->is_open ? GP_NOTE_QUERY_END : GP_NOTE_QUERY_BEGIN) ||
       expansion->index == batch->num_runs || note->values[0] != run->id)
      return 0;
   if (gp_amdgpu_copier_may_skip(copier))
      return gp_set_error(-ENOTSUP, "a query lies among commands that the GPU may skip");

   const enum gpuprof_query_point point =
      expansion->is_open ? GPUPROF_QUERY_END : GPUPROF_QUERY_BEGIN;
   const struct gpuprof_query_desc desc = {
      .struct_size = sizeof(desc), .gpu_address = batch->memory.gpu_address + run->offset_B};
   uint32_t *room = gp_amdgpu_copier_emit(
      copier, gpuprof_plan_get_query_packets_size_dw(run->plan, point, expansion->queue));

   if (room)
      gpuprof_query_emit(run->plan, &desc, point, expansion->queue, room);
   expansion->index += expansion->is_open;
   expansion->is_open = !expansion->is_open;
   return 0;
}

/* Sets *end to the first run that is left for a later job. */
static int
expand(const struct gp_amdgpu_batch *batch, const struct gp_amdgpu_request *request,
       struct gp_amdgpu_copy *copy, uint32_t *end)
{
   struct expansion expansion = {
      .batch = batch,
      .queue = request->entity.ip_type == AMDGPU_HW_IP_GFX ? GPUPROF_QUEUE_GRAPHICS
                                                           : GPUPROF_QUEUE_COMPUTE,
      .index = batch->num_submitted,
   };
   const struct gp_amdgpu_copy_hooks hooks = {.on_note = expand_note, .data = &expansion};
   enum gp_gap_reason reason;

   if (!gp_amdgpu_cs_can_splice(&request->cs->in, &request->entity, &reason))
      return gp_set_error(-ENOTSUP, "%s", gp_gap_get_text(reason));

   const int result = gp_amdgpu_copy_job(copy, batch->meter->timeline.device, request, &hooks);
   if (!result && expansion.is_open)
      return gp_set_error(-ENOTSUP, "the driver split a query between two jobs");
   *end = expansion.index;
   return result;
}

/* The driver may hold a job back until after the lock, and sysfs may take the power state away. */
static int
check_power_state(struct gp_amdgpu_meter *meter)
{
   if (!meter->claim.has_context)
      return gp_set_error(-ENOLCK, "the profiling lock was released before its job could run");
   return gp_amdgpu_claim_acquire(&meter->claim, meter->timeline.device, false);
}

/* Which runs were in the job is unknown, so all that are left fail. */
static int
give_up(struct gp_amdgpu_batch *batch)
{
   gp_message("cannot measure a performance query: %s", gp_get_error());
   gp_amdgpu_batch_close(batch);
   return GP_AMDGPU_PASS_THROUGH;
}

/* That the driver tries again is better than to fail its queries. */
static int
handle_lack_of_memory(struct gp_amdgpu_batch *batch)
{
   if (gp_amdgpu_timeline_may_retry(&batch->meter->timeline))
      return -ENOMEM;
   gp_set_error(-ENOMEM, "%m");
   return give_up(batch);
}

/* Returns the kernel's answer, or GP_AMDGPU_PASS_THROUGH. */
static int
measure(struct gp_amdgpu_batch *batch, const struct gp_amdgpu_request *request,
        struct gp_amdgpu_copy *copy)
{
   uint32_t end = 0;

   if (check_power_state(batch->meter) || expand(batch, request, copy, &end))
      return give_up(batch);
   if (end == batch->num_submitted)
      return GP_AMDGPU_PASS_THROUGH;

   struct gp_amdgpu_timeline *timeline = &batch->meter->timeline;
   struct gp_amdgpu_splice splice = {.copies = copy->ibs.data};
   const int result = gp_amdgpu_timeline_submit(timeline, request->cs, &request->entity, &splice);

   if (result == GP_AMDGPU_PASS_THROUGH || result == -ENOMEM)
      return handle_lack_of_memory(batch);
   if (gp_amdgpu_is_refusal(result)) {
      gp_set_error(result, "%s: %m", gp_gap_get_text(GP_GAP_REFUSED));
      return give_up(batch);
   }
   if (result)
      return result;

   batch->last_point = timeline->last_point;
   while (batch->num_submitted < end)
      batch->runs[batch->num_submitted++].point = batch->last_point;
   return 0;
}

static int
submit_to_batch(struct gp_amdgpu_batch *batch, const struct gp_amdgpu_request *request)
{
   if (batch->is_closed || batch->num_submitted == batch->num_runs)
      return GP_AMDGPU_PASS_THROUGH;

   struct gp_amdgpu_copy *copy = gp_array_add(&batch->copies, struct gp_amdgpu_copy);
   if (!copy)
      return handle_lack_of_memory(batch);

   const int result = measure(batch, request, copy);
   if (result) {
      gp_amdgpu_copy_finish(copy);
      batch->copies.size_B -= sizeof(*copy);
   }
   return result;
}

int
gp_amdgpu_meter_submit(struct gp_amdgpu_meter *meter, const struct gp_amdgpu_request *request)
{
   int result = GP_AMDGPU_PASS_THROUGH;

   if (request->notes->probe) {
      gp_amdgpu_find_probe(meter->timeline.device, request);
   } else {
      pthread_mutex_lock(&meter->lock);
      result = submit_to_batch(request->notes->batch, request);
      pthread_mutex_unlock(&meter->lock);
   }
   return gp_amdgpu_timeline_answer(&meter->timeline, request->cs, result);
}

struct gp_amdgpu_batch *
gp_amdgpu_batch_create(struct gp_amdgpu_meter *meter, uint32_t num_runs)
{
   struct gp_amdgpu_batch *batch = calloc(1, sizeof(*batch) + num_runs * sizeof(*batch->runs));

   if (batch) {
      batch->meter = meter;
      batch->num_references = 1;
      batch->num_runs = num_runs;
   }
   return batch;
}

struct gp_amdgpu_run *
gp_amdgpu_batch_get_run(struct gp_amdgpu_batch *batch, uint32_t index)
{
   return &batch->runs[index];
}

int
gp_amdgpu_batch_allocate(struct gp_amdgpu_batch *batch)
{
   uint64_t size_B = 0;

   for (uint32_t i = 0; i < batch->num_runs; i++) {
      struct gp_amdgpu_run *run = &batch->runs[i];

      run->batch = batch;
      run->offset_B = size_B;
      size_B += ALIGN_UP(gpuprof_plan_get_query_size_B(run->plan), QUERY_ALIGNMENT_B);
   }

   const int result = gp_amdgpu_buffer_init(&batch->memory, batch->meter->timeline.device, size_B);
   if (result)
      return gp_set_error(result, "no GPU memory for the queries: %m");
   memset(batch->memory.map, 0, size_B);
   return 0;
}

void
gp_amdgpu_batch_close(struct gp_amdgpu_batch *batch)
{
   batch->is_closed = true;
}

void
gp_amdgpu_batch_get(struct gp_amdgpu_batch *batch)
{
   batch->num_references++;
}

/* Memory that the GPU may still use is left to the kernel. */
void
gp_amdgpu_batch_put(struct gp_amdgpu_batch *batch)
{
   if (!batch || --batch->num_references)
      return;

   if (!batch->last_point ||
       !gp_amdgpu_timeline_wait(&batch->meter->timeline, batch->last_point, PATIENCE_NS)) {
      gp_array_foreach(&batch->copies, struct gp_amdgpu_copy, copy)
         gp_amdgpu_copy_finish(copy);
      gp_amdgpu_buffer_finish(&batch->memory);
   }
   gp_array_finish(&batch->copies);
   free(batch);
}

int
gp_amdgpu_run_read(const struct gp_amdgpu_run *run, struct gpuprof_result *result)
{
   const struct gp_amdgpu_batch *batch = run->batch;
   struct gp_amdgpu_meter *meter = batch->meter;

   pthread_mutex_lock(&meter->lock);
   const bool is_closed = batch->is_closed;
   const uint64_t point = run->point;
   pthread_mutex_unlock(&meter->lock);

   if (!point)
      return is_closed ? gp_set_error(-ENODATA, "its job ran without the counters") : -EBUSY;

   const int wait_result = gp_amdgpu_timeline_wait(&meter->timeline, point, 0);
   if (wait_result == -EBUSY)
      return wait_result;

   /* Nothing skips a query, so one that has not ended was in a job that the kernel cancelled. */
   const int add_result = wait_result
                             ? -ENODATA
                             : gpuprof_result_add_query(
                                  result, (const char *)batch->memory.map + run->offset_B, NULL, 0);
   return add_result == -ENODATA ? gp_set_error(-ENODEV, "%s", gp_gap_get_text(GP_GAP_FAILED))
                                 : add_result;
}
