/* SPDX-License-Identifier: MIT */

/* Queues and jobs: Linux's xe_exec_queue.c, xe_exec.c and xe_sync.c. */

#include <errno.h>
#include <stdlib.h>

#include "sim/drm/syncobj.h"
#include "sim/intel/cs.h"
#include "sim/intel/xe.h"

static uint64_t
get_point(const struct xe_sync *sync)
{
   return sync->type == XE_SYNC_TIMELINE ? sync->point : 0;
}

int
sim_xe_read_syncs(struct sim_file *file, uint64_t address, uint32_t count, struct sim_fence *fence)
{
   const struct xe_sync *syncs = sim_user_pointer(address);

   if (count > XE_MAX_SYNCS)
      return -EINVAL;
   if (count && !syncs)
      return -EFAULT;

   int result = 0;
   for (uint32_t i = 0; !result && i < count; i++) {
      if (syncs[i].type > XE_SYNC_TIMELINE)
         result = -EOPNOTSUPP;
      else if (syncs[i].type == XE_SYNC_TIMELINE && !syncs[i].point)
         result = -EINVAL;
      else if (!sim_handles_get(&file->syncobjs, syncs[i].handle))
         result = -ENOENT;
      else if (!(syncs[i].flags & XE_SYNC_SIGNAL))
         result = sim_syncobj_get_fence(file, syncs[i].handle, get_point(&syncs[i]), 0, fence);
   }
   return result;
}

int
sim_xe_signal_syncs(struct sim_file *file, uint64_t address, uint32_t count,
                    const struct sim_fence *fence)
{
   const struct xe_sync *syncs = sim_user_pointer(address);
   int result = 0;

   for (uint32_t i = 0; !result && i < count; i++) {
      if (syncs[i].flags & XE_SYNC_SIGNAL)
         result = sim_syncobj_set_fence(file, syncs[i].handle, get_point(&syncs[i]), fence);
   }
   return result;
}

static void
free_queue(struct sim_xe_queue *queue)
{
   if (queue) {
      sim_context_unref(queue->context);
      sim_xe_unref_vm(queue->vm);
      free(queue);
   }
}

int
sim_xe_create_queue(struct sim_file *file, void *data)
{
   struct xe_exec_queue_create *args = data;
   const struct xe_engine_id *engine = sim_user_pointer(args->engines);
   struct sim_xe_vm *vm = sim_handles_get(&sim_xe_file(file)->vms, args->vm_id);

   if (!engine)
      return -EFAULT;

   const bool is_for_binds = engine->engine_class == XE_ENGINE_VM_BIND;
   if (args->width != 1 || args->num_placements != 1 || engine->instance || engine->gt_id ||
       (engine->engine_class >= SIM_NUM_ENGINES && !is_for_binds))
      return -EINVAL;
   if (!vm)
      return -ENOENT;

   struct sim_xe_queue *queue = malloc(sizeof(*queue));
   if (!queue)
      return -ENOMEM;

   vm->references++;
   *queue =
      (struct sim_xe_queue){vm, is_for_binds ? NULL : sim_context_create(engine->engine_class)};
   if ((!is_for_binds && !queue->context) ||
       sim_handles_add(&sim_xe_file(file)->queues, queue, &args->queue_id)) {
      free_queue(queue);
      return -ENOMEM;
   }
   return 0;
}

int
sim_xe_destroy_queue(struct sim_file *file, void *data)
{
   const struct xe_destroy *args = data;
   struct sim_xe_queue *queue = sim_handles_remove(&sim_xe_file(file)->queues, args->id);
   if (!queue)
      return -ENOENT;

   free_queue(queue);
   return 0;
}

void
sim_xe_close_queues(struct sim_file *file)
{
   struct sim_handles *queues = &sim_xe_file(file)->queues;

   for (uint32_t id = sim_handles_last(queues); id; id--)
      free_queue(sim_handles_get(queues, id));
   sim_handles_finish(queues);
}

int
sim_xe_get_queue_property(struct sim_file *file, void *data)
{
   struct xe_exec_queue_property *args = data;
   const struct sim_xe_queue *queue = sim_handles_get(&sim_xe_file(file)->queues, args->queue_id);

   if (!queue || args->property)
      return queue ? -EINVAL : -ENOENT;
   args->value = sim_cs_is_lost(queue->context);
   return 0;
}

/* The fence holds the job's dependencies, and gets the job too. */
static int
submit(struct sim_file *file, const struct sim_xe_queue *queue, uint64_t address,
       struct sim_fence *fence)
{
   struct sim_intel_job *job = sim_cs_create_job(file, queue->context);
   if (!job)
      return -ENOMEM;

   queue->vm->references++;
   job->memory = queue->vm;
   job->release_memory = sim_xe_unref_vm;
   job->base.vm = &queue->vm->space;
   job->address = address;
   if (sim_fence_add_fence(&job->base.dependencies, fence)) {
      sim_cs_destroy_job(&job->base);
      return -ENOMEM;
   }
   return sim_cs_submit_job(job, fence);
}

int
sim_xe_exec(struct sim_file *file, void *data)
{
   const struct xe_exec *args = data;
   const struct sim_xe_queue *queue = sim_handles_get(&sim_xe_file(file)->queues, args->queue_id);
   struct sim_fence fence = {0};

   if (!queue)
      return -ENOENT;
   if (!queue->context || args->num_batches > 1)
      return -EINVAL;
   if (sim_cs_is_lost(queue->context))
      return -ECANCELED;

   /* With no batch, the syncs follow the queue's last job. */
   const struct sim_queue *jobs = queue->context->queue;
   int result = sim_xe_read_syncs(file, args->syncs, args->num_syncs, &fence);
   if (!result)
      result = args->num_batches ? submit(file, queue, args->address, &fence)
                                 : sim_fence_add_job(&fence, jobs, jobs->submitted);
   if (!result)
      result = sim_xe_signal_syncs(file, args->syncs, args->num_syncs, &fence);
   sim_fence_finish(&fence);
   return result;
}
