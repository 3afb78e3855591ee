/* SPDX-License-Identifier: MIT */

#include "backends/amdgpu/gpu.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

#include "backends/amdgpu/claim.h"
#include "backends/amdgpu/pool.h"
#include "backends/amdgpu/tally.h"
#include "backends/amdgpu/timeline.h"
#include "backends/amdgpu/tracer.h"
#include "backends/config.h"
#include "backends/message.h"
#include "backends/mutex.h"
#include "backends/output.h"
#include "backends/session.h"
#include "util/clock.h"

struct gp_amdgpu_gpu {
   struct gp_sampler sampler;
   const struct gpuprof_plan *plan;
   dev_t node;
   /* NULL without --per. */
   struct gp_amdgpu_tally *tally;
   /* The worker's: what a job that could not be waited for leaves to the open ranges. */
   uint32_t last_flags;

   /* Guarded by gpus_lock. */
   struct gp_amdgpu_gpu *next;
   unsigned num_references;

   /* Guards all below. It is held across the CS ioctl, which puts sampled jobs in one order. */
   struct gp_mutex lock;
   /* Connected while there is a reference or a job. */
   struct gp_amdgpu_timeline timeline;
   struct gp_amdgpu_claim claim;
   struct gp_amdgpu_pool pool;
   struct gp_amdgpu_tracer tracer;
   struct gp_amdgpu_cutter cutter;
};

static pthread_mutex_t gpus_lock = PTHREAD_MUTEX_INITIALIZER;
static struct gp_amdgpu_gpu *gpus;

/* The timeline tells when a job has ended, but not how. This errs on the side of doubt: once a job
 * has failed, the kernel reports that for all of its queue (Linux amdgpu_ctx_get_entity()).
 */
static bool
may_have_failed(const struct gp_amdgpu_gpu *gpu, const struct gp_amdgpu_slot *slot)
{
   union drm_amdgpu_wait_cs wait = {
      .in.handle = slot->sequence,
      .in.ip_type = slot->entity.ip_type,
      .in.ring = slot->entity.ring,
      .in.ctx_id = slot->entity.context,
   };

   /* EINVAL means that the driver has destroyed the context since. */
   return ioctl(gpu->timeline.fd, DRM_IOCTL_AMDGPU_WAIT_CS, &wait) && errno != EINVAL &&
          errno != EINTR;
}

static int
wait_job(struct gp_sampler *sampler, struct gp_job *job, uint64_t timeout_ns)
{
   struct gp_amdgpu_gpu *gpu = container_of(sampler, struct gp_amdgpu_gpu, sampler);
   struct gp_amdgpu_slot *slot = container_of(job, struct gp_amdgpu_slot, job);

   if (slot->is_placeholder)
      return 0;

   const int result = gp_amdgpu_timeline_wait(&gpu->timeline, slot->point, timeout_ns);
   gpu->last_flags = result ? GPUPROF_FLAG_LOST : 0;
   if (result)
      return result;

   if (gp_amdgpu_claim_has_lapsed(&gpu->claim, slot->num_pstate_lapses))
      job->desc.flags |= GPUPROF_FLAG_UNSTABLE_CLOCK;
   if (may_have_failed(gpu, slot))
      job->desc.flags |= GPUPROF_FLAG_LOST;
   return 0;
}

static int
read_timestamp(const void *data, struct gp_clock_pair *pair)
{
   const struct gp_amdgpu_gpu *gpu = data;

   return amdgpu_query_info(gpu->timeline.device, AMDGPU_INFO_TIMESTAMP, sizeof(pair->ticks),
                            &pair->ticks);
}

/* Exports put the GPU's times on the CPU's clock with these. */
static void
read_clocks(const struct gp_amdgpu_gpu *gpu, struct gp_output *output)
{
   struct gp_clock_pair pair;

   if (!gp_pair_clocks(read_timestamp, gpu, &pair))
      gp_output_set_clocks(output, &(struct gpuprof_clocks){pair.cpu_ns, pair.ticks});
}

static int
write_job(struct gp_sampler *sampler, struct gp_job *job, struct gp_output *output)
{
   const struct gp_amdgpu_gpu *gpu = container_of(sampler, struct gp_amdgpu_gpu, sampler);
   const struct gp_amdgpu_slot *slot = container_of(job, struct gp_amdgpu_slot, job);

   if (!slot->is_placeholder && gp_output_needs_clocks(output))
      read_clocks(gpu, output);
   if (gpu->tally)
      return gp_amdgpu_tally_add_job(gpu->tally, output, &job->desc, &slot->script, !slot->is_gap);

   int result = gp_output_begin_write(output, gpu->plan);
   if (result)
      return result;

   gp_output_count_job(output, &job->desc);
   if (output->pace)
      gp_output_add_gpu_time(output, &job->desc, gpuprof_stream_get_duration_ns(slot->stream));
   for (const struct gp_amdgpu_pipeline *pipeline = slot->copy.new_pipelines; pipeline && !result;
        pipeline = pipeline->next)
      result = gpuprof_writer_add_pipeline(output->writer, &pipeline->desc);
   if (!result)
      result = gpuprof_writer_add_stream(output->writer, slot->stream, &job->desc);
   return gp_output_end_write(output, result);
}

static void
recycle_job(struct gp_sampler *sampler, struct gp_job *job)
{
   struct gp_amdgpu_gpu *gpu = container_of(sampler, struct gp_amdgpu_gpu, sampler);
   struct gp_amdgpu_slot *slot = container_of(job, struct gp_amdgpu_slot, job);

   if (slot->is_placeholder)
      gp_amdgpu_slot_destroy(slot);
   else
      gp_amdgpu_pool_put(&gpu->pool, slot);
}

/* Returns false, having done nothing, while a job is pending. */
static bool
give_back(struct gp_amdgpu_gpu *gpu)
{
   if (!gp_amdgpu_pool_empty(&gpu->pool))
      return false;
   gp_amdgpu_claim_release(&gpu->claim, gpu->timeline.device);
   return true;
}

static int
rest(struct gp_sampler *sampler, struct gp_output *output)
{
   struct gp_amdgpu_gpu *gpu = container_of(sampler, struct gp_amdgpu_gpu, sampler);

   /* Whoever holds the lock is submitting the next job, or giving all back already. */
   if (gp_mutex_try_lock(&gpu->lock)) {
      give_back(gpu);
      gp_mutex_unlock(&gpu->lock);
   }

   /* A frame may go on with another device. But a trigger file may never fire again. */
   return gpu->tally && output->options->trigger_file
             ? gp_amdgpu_tally_flush(gpu->tally, output, gpu->last_flags)
             : 0;
}

static int
end_frames(struct gp_sampler *sampler, struct gp_output *output, uint64_t end)
{
   struct gp_amdgpu_gpu *gpu = container_of(sampler, struct gp_amdgpu_gpu, sampler);

   return gpu->tally ? gp_amdgpu_tally_end_frames(gpu->tally, output, end) : 0;
}

static void
stop(struct gp_sampler *sampler, struct gp_output *output)
{
   struct gp_amdgpu_gpu *gpu = container_of(sampler, struct gp_amdgpu_gpu, sampler);

   if (gpu->tally)
      gp_amdgpu_tally_end_file(gpu->tally, output, gpu->last_flags);

   /* The next file needs the code of its pipelines again. */
   if (!output->is_last) {
      gp_mutex_lock(&gpu->lock);
      gp_amdgpu_pipeline_ids_finish(&gpu->tracer.ids);
      gp_mutex_unlock(&gpu->lock);
   }
}

static int
find_or_add_gpu(int drm_fd, const struct gp_options *options, struct gp_amdgpu_gpu **out)
{
   struct stat status;
   if (fstat(drm_fd, &status))
      return gp_set_error(-errno, "cannot identify the driver's GPU: %m");

   for (*out = gpus; *out; *out = (*out)->next) {
      if ((*out)->node == status.st_rdev)
         return 0;
   }

   struct gp_amdgpu_gpu *gpu = malloc(sizeof(*gpu));
   if (!gpu)
      return gp_set_error(-ENOMEM, "%m");

   struct gp_config_plan planned;
   const int result = gp_config_create_plan(options, drm_fd, &planned);
   if (result) {
      free(gpu);
      return result;
   }

   struct gpuprof_plan *plan = planned.plan;
   *gpu = (struct gp_amdgpu_gpu){
      .sampler = {.wait_job = wait_job,
                  .write_job = write_job,
                  .recycle_job = recycle_job,
                  .rest = rest,
                  .end_frames = end_frames,
                  .stop = stop},
      .plan = plan,
      .node = status.st_rdev,
      .next = gpus,
      .tally = options->per ? gp_amdgpu_tally_create(plan, options->per) : NULL,
      .tracer.chip = planned.chip,
      .cutter = {plan, options->per, options->buffer_size_B},
   };
   if (options->per && !gpu->tally) {
      gp_config_destroy_plan(&planned);
      free(gpu);
      return gp_set_error(-ENOMEM, "%m");
   }

   if (options->per)
      gp_amdgpu_pool_init_for_queries(&gpu->pool, plan);
   else
      gp_amdgpu_pool_init(&gpu->pool, plan, options->buffer_size_B);
   *out = gpus = gpu;
   return 0;
}

static void
disconnect(struct gp_amdgpu_gpu *gpu)
{
   gp_mutex_lock(&gpu->lock);
   if (gpu->timeline.device && give_back(gpu))
      gp_amdgpu_timeline_disconnect(&gpu->timeline);
   gp_mutex_unlock(&gpu->lock);
}

static int
check_connection(struct gp_amdgpu_gpu *gpu, int drm_fd)
{
   if (gpu->timeline.fd != drm_fd) {
      return gp_set_error(
         -ENOTSUP, "this driver has another address space than the one that is profiled already");
   }
   return gp_amdgpu_pool_check(&gpu->pool, gpu->timeline.device);
}

int
gp_amdgpu_gpu_get(int drm_fd, const struct gp_options *options, struct gp_amdgpu_gpu **out)
{
   struct gp_amdgpu_gpu *gpu = NULL;

   pthread_mutex_lock(&gpus_lock);
   int result = find_or_add_gpu(drm_fd, options, &gpu);
   if (gpu) {
      if (!gpu->timeline.device) {
         gp_mutex_lock(&gpu->lock);
         result = gp_amdgpu_timeline_connect(&gpu->timeline, drm_fd);
         gp_mutex_unlock(&gpu->lock);
      }
      if (!result)
         result = check_connection(gpu, drm_fd);

      if (!result) {
         gpu->num_references++;
         *out = gpu;
      } else if (!gpu->num_references) {
         disconnect(gpu);
      }
   }
   pthread_mutex_unlock(&gpus_lock);
   return result;
}

void
gp_amdgpu_gpu_put(struct gp_amdgpu_gpu *gpu)
{
   pthread_mutex_lock(&gpus_lock);
   if (--gpu->num_references == 0) {
      gp_session_drain();
      disconnect(gpu);
   }
   pthread_mutex_unlock(&gpus_lock);
}

/* Totals must learn of a gap in its turn among the jobs. */
static void
add_gap(const struct gp_amdgpu_gpu *gpu, const struct gp_amdgpu_request *request,
        enum gp_gap_reason reason)
{
   gp_session_add_gap(&request->desc, reason);

   struct gp_amdgpu_slot *slot = gpu->tally ? malloc(sizeof(*slot)) : NULL;
   if (slot) {
      *slot =
         (struct gp_amdgpu_slot){.job.desc = request->desc, .is_placeholder = true, .is_gap = true};
      gp_amdgpu_script_init(&slot->script, request->notes);
      gp_amdgpu_copy_commit(&slot->copy, request);
      gp_session_add_job(&slot->job);
   }
}

static int
pass_through(const struct gp_amdgpu_gpu *gpu, const struct gp_amdgpu_request *request,
             enum gp_gap_reason reason)
{
   add_gap(gpu, request, reason);
   return GP_AMDGPU_PASS_THROUGH;
}

static int
submit_spliced(struct gp_amdgpu_gpu *gpu, struct gp_amdgpu_slot *slot,
               const struct gp_amdgpu_request *request)
{
   struct gp_amdgpu_splice splice = {.after_preamble = request->has_preamble};
   if (gpu->tally) {
      if (gp_amdgpu_cutter_cut(&gpu->cutter, gpu->timeline.device, request, &slot->copy,
                               &slot->script))
         return pass_through(gpu, request, GP_GAP_NO_COPY);
   } else if (request->notes->carriers) {
      gp_amdgpu_tracer_copy(&gpu->tracer, gpu->timeline.device, request, &slot->copy);
   }
   gp_amdgpu_slot_prepare(slot, &request->desc, &splice);

   const int result =
      gp_amdgpu_timeline_submit(&gpu->timeline, request->cs, &request->entity, &splice);
   if (result == GP_AMDGPU_PASS_THROUGH)
      return pass_through(gpu, request, GP_GAP_NO_MEMORY);
   if (result)
      return result;

   if (gpu->tally || request->notes->carriers) {
      gp_amdgpu_tracer_commit(&gpu->tracer, &slot->copy);
      gp_amdgpu_copy_commit(&slot->copy, request);
   }
   slot->entity = request->entity;
   slot->sequence = request->cs->out.handle;
   slot->point = gpu->timeline.last_point;
   slot->num_pstate_lapses = gpu->claim.num_lapses;
   return 0;
}

/* An error that the driver retries or that means a lost device is the driver's to see. One that
 * our additions may have caused is not.
 */
static int
handle_refusal(struct gp_amdgpu_gpu *gpu, const struct gp_amdgpu_request *request, int result)
{
   switch (result) {
   case -EINTR:
   case -EAGAIN:
      return result;
   case -ENOMEM:
      if (gp_amdgpu_timeline_may_retry(&gpu->timeline))
         return result;
      return pass_through(gpu, request, GP_GAP_NO_MEMORY);
   default:
      if (gp_amdgpu_is_refusal(result))
         return pass_through(gpu, request, GP_GAP_REFUSED);
      add_gap(gpu, request, GP_GAP_FAILED);
      return result;
   }
}

/* Returns the kernel's answer, or GP_AMDGPU_PASS_THROUGH. */
static int
sample(struct gp_amdgpu_gpu *gpu, const struct gp_amdgpu_request *request)
{
   enum gp_gap_reason reason;
   if (!gp_amdgpu_cs_can_splice(&request->cs->in, &request->entity, &reason))
      return pass_through(gpu, request, reason);

   const uint64_t start_ns = gp_session_begin_excuse();
   if (gp_amdgpu_claim_acquire(&gpu->claim, gpu->timeline.device, !gpu->tally)) {
      gp_session_fail();
      return GP_AMDGPU_PASS_THROUGH;
   }

   struct gp_amdgpu_slot *slot = gp_amdgpu_pool_take(&gpu->pool, gpu->timeline.device);
   gp_session_excuse(start_ns);
   if (!slot)
      return pass_through(gpu, request, gpu->tally ? GP_GAP_NO_SLOT : GP_GAP_NO_RING);

   const int result = submit_spliced(gpu, slot, request);
   if (!result) {
      gp_session_add_job(&slot->job);
      return 0;
   }
   gp_amdgpu_pool_put(&gpu->pool, slot);
   return result == GP_AMDGPU_PASS_THROUGH ? result : handle_refusal(gpu, request, result);
}

int
gp_amdgpu_gpu_submit(struct gp_amdgpu_gpu *gpu, const struct gp_amdgpu_request *request)
{
   int result = GP_AMDGPU_PASS_THROUGH;

   if (request->notes->probe) {
      gp_amdgpu_find_probe(gpu->timeline.device, request);
   } else if (gp_session_begin_job(&gpu->sampler, &request->desc)) {
      gp_mutex_lock(&gpu->lock);
      result = sample(gpu, request);
      gp_mutex_unlock(&gpu->lock);
      gp_session_end_job();
   }
   return gp_amdgpu_timeline_answer(&gpu->timeline, request->cs, result);
}

void
gp_amdgpu_gpu_add_empty_submit(struct gp_amdgpu_gpu *gpu, const struct gpuprof_job_desc *desc)
{
   const struct gp_amdgpu_step no_queries = {.kind = GP_AMDGPU_STEP_STRETCH};

   if (gpu->cutter.per != GP_PER_SUBMIT || !gp_session_begin_job(&gpu->sampler, desc))
      return;

   struct gp_amdgpu_slot *slot = calloc(1, sizeof(*slot));
   if (slot && !gp_array_append(&slot->script.steps, &no_queries, sizeof(no_queries))) {
      slot->job.desc = *desc;
      slot->is_placeholder = true;
      gp_session_add_job(&slot->job);
   } else {
      free(slot);
      gp_session_add_gap(desc, GP_GAP_NO_MEMORY);
   }
   gp_session_end_job();
}

void
gp_amdgpu_gpu_end_labels(struct gp_amdgpu_gpu *gpu, uint64_t queue, uint64_t submit, uint32_t depth)
{
   if (gpu->tally)
      gp_amdgpu_tally_end_labels(gpu->tally, queue, submit, depth);
}
