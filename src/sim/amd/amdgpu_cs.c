/* SPDX-License-Identifier: MIT */

/* The CS ioctl: Linux's amdgpu_cs.c. */

#include <errno.h>
#include <stdlib.h>

#include "registers/amd_pm4.h"
#include "sim/amd/amdgpu.h"
#include "sim/amd/cp.h"
#include "sim/amd/uapi.h"
#include "sim/drm/gem.h"
#include "sim/drm/scheduler.h"
#include "sim/drm/syncobj.h"

#define MAX_GANG_SIZE 4

struct submission {
   struct sim_file *file;
   const struct drm_amdgpu_cs_in *in;

   /* One job for each queue. The one with the last IB leads: its fence is the submission's. */
   struct sim_amd_job *jobs[MAX_GANG_SIZE];
   unsigned num_jobs;
   struct sim_amd_job *leader;
   unsigned num_preemptible_ibs;

   struct sim_fence dependencies;
   struct gp_array buffers; /* of struct sim_bo pointers */
   bool has_buffer_list;
   struct sim_bo *user_fence;
   uint32_t user_fence_offset_B;
   struct gp_array signals; /* of struct drm_amdgpu_cs_chunk_syncobj */
   const struct drm_amdgpu_cs_chunk *signal_chunk;

   const struct drm_amdgpu_cs_chunk *chunk; /* the one being read */
};

/* amdgpu_ring_max_ibs(). */
unsigned
sim_amdgpu_get_max_ibs(uint32_t ip_type)
{
   return ip_type == AMDGPU_HW_IP_GFX ? 192 : ip_type == AMDGPU_HW_IP_COMPUTE ? 125 : 0;
}

static int
choose_job(struct submission *submission, const struct drm_amdgpu_cs_chunk_ib *ib)
{
   const struct drm_amdgpu_fence name = {submission->in->ctx_id, ib->ip_type, ib->ip_instance,
                                         ib->ring};
   struct sim_queue *queue;

   int result = sim_amdgpu_get_queue(submission->file, &name, &queue);
   if (result)
      return result;

   for (unsigned i = 0; i < submission->num_jobs; i++) {
      if (submission->jobs[i]->base.queue == queue) {
         submission->leader = submission->jobs[i];
         return 0;
      }
   }
   if (submission->num_jobs == MAX_GANG_SIZE)
      return -EINVAL;

   submission->leader = sim_cp_create_job(submission->file, queue, name.ctx_id);
   if (!submission->leader)
      return -ENOMEM;
   submission->jobs[submission->num_jobs++] = submission->leader;
   return 0;
}

static int
read_ib(struct submission *submission, const void *data)
{
   const struct drm_amdgpu_cs_chunk_ib *chunk = data;
   const struct sim_amd_ib ib = {chunk->va_start, chunk->ib_bytes / 4, chunk->flags};

   int result = choose_job(submission, chunk);
   if (result)
      return result;

   struct gp_array *ibs = &submission->leader->ibs;
   if (chunk->ip_type == AMDGPU_HW_IP_GFX && chunk->flags & AMDGPU_IB_FLAG_PREEMPT)
      submission->num_preemptible_ibs++;
   if (gp_array_count(ibs, struct sim_amd_ib) == sim_amdgpu_get_max_ibs(chunk->ip_type) ||
       submission->num_preemptible_ibs > 1 || ib.size_dw != IB_CONTROL_SIZE(ib.size_dw))
      return -EINVAL;
   return gp_array_append(ibs, &ib, sizeof(ib));
}

static int
read_user_fence(struct submission *submission, const void *data)
{
   const struct drm_amdgpu_cs_chunk_fence *chunk = data;
   struct sim_bo *bo = sim_handles_get(&submission->file->buffers, chunk->handle);

   if (submission->user_fence || !bo || bo->size_B != SIM_PAGE_B || !bo->offset_B ||
       chunk->offset > SIM_PAGE_B - sizeof(uint64_t))
      return -EINVAL;

   submission->user_fence = bo;
   submission->user_fence_offset_B = chunk->offset;
   return 0;
}

static int
read_buffer_list(struct submission *submission, const void *data)
{
   if (submission->has_buffer_list)
      return -EINVAL;

   submission->has_buffer_list = true;
   return sim_amdgpu_read_buffer_list(submission->file, data, &submission->buffers);
}

static int
read_dependency(struct submission *submission, const void *data)
{
   const struct drm_amdgpu_cs_chunk_dep *chunk = data;
   const struct drm_amdgpu_fence name = {chunk->ctx_id, chunk->ip_type, chunk->ip_instance,
                                         chunk->ring, chunk->handle};

   return sim_amdgpu_get_fence(submission->file, &name, &submission->dependencies);
}

/* It waits only for the other job to start, and jobs that can start do so in order. */
static int
read_scheduled_dependency(struct submission *submission, const void *data)
{
   struct submission unordered = {.file = submission->file};

   int result = read_dependency(&unordered, data);
   sim_fence_finish(&unordered.dependencies);
   return result;
}

static int
read_timeline_wait(struct submission *submission, const void *data)
{
   const struct drm_amdgpu_cs_chunk_syncobj *chunk = data;

   return sim_syncobj_get_fence(submission->file, chunk->handle, chunk->point, chunk->flags,
                                &submission->dependencies);
}

static int
read_binary_wait(struct submission *submission, const void *data)
{
   const struct drm_amdgpu_cs_chunk_sem *chunk = data;
   return read_timeline_wait(submission, &(struct drm_amdgpu_cs_chunk_syncobj){chunk->handle});
}

static int
read_timeline_signal(struct submission *submission, const void *data)
{
   const struct drm_amdgpu_cs_chunk_syncobj *chunk = data;

   /* Only one chunk may signal. */
   if (submission->signal_chunk && submission->signal_chunk != submission->chunk)
      return -EINVAL;
   submission->signal_chunk = submission->chunk;

   if (!sim_handles_get(&submission->file->syncobjs, chunk->handle))
      return -EINVAL;
   return gp_array_append(&submission->signals, chunk, sizeof(*chunk));
}

static int
read_binary_signal(struct submission *submission, const void *data)
{
   const struct drm_amdgpu_cs_chunk_sem *chunk = data;
   return read_timeline_signal(submission, &(struct drm_amdgpu_cs_chunk_syncobj){chunk->handle});
}

static const struct chunk_kind {
   int (*read)(struct submission *submission, const void *data);
   size_t size_B;
   bool is_array;
   bool may_sleep;
} chunk_kinds[] = {
   [AMDGPU_CHUNK_ID_IB] = {read_ib, sizeof(struct drm_amdgpu_cs_chunk_ib)},
   [AMDGPU_CHUNK_ID_FENCE] = {read_user_fence, sizeof(struct drm_amdgpu_cs_chunk_fence)},
   [AMDGPU_CHUNK_ID_BO_HANDLES] = {read_buffer_list, sizeof(struct drm_amdgpu_bo_list_in)},
   [AMDGPU_CHUNK_ID_DEPENDENCIES] = {read_dependency, sizeof(struct drm_amdgpu_cs_chunk_dep), true},
   [AMDGPU_CHUNK_ID_SCHEDULED_DEPENDENCIES] = {read_scheduled_dependency,
                                               sizeof(struct drm_amdgpu_cs_chunk_dep), true},
   [AMDGPU_CHUNK_ID_SYNCOBJ_IN] = {read_binary_wait, sizeof(struct drm_amdgpu_cs_chunk_sem), true},
   [AMDGPU_CHUNK_ID_SYNCOBJ_OUT] = {read_binary_signal, sizeof(struct drm_amdgpu_cs_chunk_sem),
                                    true},
   [AMDGPU_CHUNK_ID_SYNCOBJ_TIMELINE_WAIT] = {read_timeline_wait,
                                              sizeof(struct drm_amdgpu_cs_chunk_syncobj), true,
                                              true},
   [AMDGPU_CHUNK_ID_SYNCOBJ_TIMELINE_SIGNAL] = {read_timeline_signal,
                                                sizeof(struct drm_amdgpu_cs_chunk_syncobj), true},
};

static int
read_chunk(struct submission *submission, const struct drm_amdgpu_cs_chunk *chunk, bool sleepers)
{
   if (!chunk || (chunk->length_dw && !chunk->chunk_data))
      return -EFAULT;
   if (chunk->chunk_id == SIM_AMDGPU_CHUNK_ID_CP_GFX_SHADOW)
      return 0;
   if (chunk->chunk_id >= ARRAY_SIZE(chunk_kinds) || !chunk_kinds[chunk->chunk_id].read)
      return -EINVAL;

   const struct chunk_kind *kind = &chunk_kinds[chunk->chunk_id];
   const char *data = sim_user_pointer(chunk->chunk_data);
   size_t count = (size_t)chunk->length_dw * 4 / kind->size_B;

   if (kind->may_sleep != sleepers)
      return 0;

   submission->chunk = chunk;
   if (!kind->is_array)
      return count ? kind->read(submission, data) : -EINVAL;

   int result = 0;
   for (size_t i = 0; !result && i < count; i++)
      result = kind->read(submission, data + i * kind->size_B);
   return result;
}

/* Chunks that may sleep go first, because nothing holds what the others look up. */
static int
read_chunks(struct submission *submission)
{
   const uint64_t *chunks = sim_user_pointer(submission->in->chunks);
   int result = chunks ? 0 : -EFAULT;

   for (uint32_t i = 0; !result && i < submission->in->num_chunks; i++)
      result = read_chunk(submission, sim_user_pointer(chunks[i]), true);
   for (uint32_t i = 0; !result && i < submission->in->num_chunks; i++)
      result = read_chunk(submission, sim_user_pointer(chunks[i]), false);
   return result;
}

static int
read_submission(struct submission *submission)
{
   struct sim_amdgpu_file *file = sim_amdgpu_file(submission->file);

   int result =
      submission->in->flags || !submission->in->num_chunks ? -EINVAL : read_chunks(submission);
   if (result)
      return result;

   const struct sim_amdgpu_context *context =
      sim_handles_get(&file->contexts, submission->in->ctx_id);
   if (!context || !submission->leader)
      return -EINVAL;
   if (context->num_resets != sim_gpu.num_resets)
      return -ECANCELED;
   if (!submission->in->bo_list_handle)
      return 0;

   const struct gp_array *list =
      sim_handles_get(&file->buffer_lists, submission->in->bo_list_handle);
   if (submission->has_buffer_list || !list)
      return submission->has_buffer_list ? -EINVAL : -ENOENT;
   return list->size_B ? gp_array_append(&submission->buffers, list->data, list->size_B) : 0;
}

static int
add_next_job(struct sim_fence *fence, const struct sim_amd_job *job)
{
   return sim_fence_add_job(fence, job->base.queue, job->base.queue->submitted + 1);
}

static int
prepare_job(struct submission *submission, struct sim_amd_job *job)
{
   gp_array_foreach(&submission->buffers, struct sim_bo *, bo) {
      if (gp_array_append(&job->base.buffer_ids, &(*bo)->id, sizeof((*bo)->id)))
         return -ENOMEM;
   }

   /* The members of a gang start together, so each waits for the others' earlier jobs. */
   for (unsigned i = 0; i < submission->num_jobs; i++) {
      const struct sim_queue *queue = submission->jobs[i]->base.queue;
      if (sim_fence_add_job(&job->base.dependencies, queue, queue->submitted))
         return -ENOMEM;
   }

   if (job != submission->leader && add_next_job(&submission->leader->base.gang, job))
      return -ENOMEM;
   return sim_fence_add_fence(&job->base.dependencies, &submission->dependencies);
}

/* The jobs are on their way, so running out of memory here can only be reported. */
static int
publish_fence(const struct submission *submission, const struct sim_fence *fence)
{
   int result = 0;

   gp_array_foreach(&submission->buffers, struct sim_bo *, bo)
      result |= sim_fence_add_fence(&(*bo)->idle, fence);
   gp_array_foreach(&submission->signals, const struct drm_amdgpu_cs_chunk_syncobj, signal)
      result |= sim_syncobj_set_fence(submission->file, signal->handle, signal->point, fence);
   return result ? -ENOMEM : 0;
}

static int
submit(struct submission *submission, uint64_t *sequence)
{
   struct sim_amd_job *leader = submission->leader;
   struct sim_fence fence = {0};

   int result = sim_scheduler_start();
   for (unsigned i = 0; !result && i < submission->num_jobs; i++)
      result = prepare_job(submission, submission->jobs[i]);
   if (!result)
      result = add_next_job(&fence, leader);
   if (result)
      return result;

   leader->user_fence = submission->user_fence ? sim_bo_ref(submission->user_fence) : NULL;
   leader->user_fence_offset_B = submission->user_fence_offset_B;
   for (unsigned i = 0; i < submission->num_jobs; i++)
      sim_cp_submit_job(submission->jobs[i]);
   submission->num_jobs = 0;

   *sequence = leader->base.sequence;
   result = publish_fence(submission, &fence);
   sim_fence_finish(&fence);
   return result;
}

int
sim_amdgpu_cs(struct sim_file *file, void *data)
{
   union drm_amdgpu_cs *args = data;
   struct submission submission = {.file = file, .in = &args->in};
   uint64_t sequence = 0;

   int result = read_submission(&submission);
   if (!result)
      result = submit(&submission, &sequence);
   if (!result)
      args->out.handle = sequence;

   for (unsigned i = 0; i < submission.num_jobs; i++)
      submission.jobs[i]->base.ops->destroy(&submission.jobs[i]->base);
   sim_fence_finish(&submission.dependencies);
   gp_array_finish(&submission.buffers);
   gp_array_finish(&submission.signals);
   return result;
}
