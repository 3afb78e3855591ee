/* SPDX-License-Identifier: MIT */

/* The EXECBUFFER2 ioctl: Linux's gem/i915_gem_execbuffer.c.
 *
 * A job has an address space of its own, with the buffers that it lists. The file's only remembers
 * where the buffers that are not pinned were put.
 */

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "sim/drm/export.h"
#include "sim/drm/gem.h"
#include "sim/drm/syncobj.h"
#include "sim/intel/cs.h"
#include "sim/intel/i915.h"

#define PLACEMENT_ALIGNMENT_B UINT64_C(0x10000)

struct submission {
   struct sim_file *file;
   struct drm_i915_gem_execbuffer2 *args;
   struct drm_i915_gem_exec_object2 *objects;
   struct sim_intel_job *job;
   struct sim_vm *vm;
   bool has_moved_buffers;

   const struct drm_i915_gem_exec_fence *fences;
   const uint64_t *points; /* NULL if all are binary */
   uint64_t num_fences;
};

static void
release_vm(void *memory)
{
   struct sim_vm *vm = memory;

   gp_array_foreach(&vm->mappings, struct sim_mapping, mapping)
      sim_bo_unref(mapping->bo);
   sim_vm_finish(vm);
   free(vm);
}

/* Where the buffer already is, or else the first gap that holds it. */
static int
place(struct sim_vm *placements, struct sim_bo *bo, uint64_t *address)
{
   gp_array_foreach(&placements->mappings, const struct sim_mapping, mapping) {
      *address = mapping->start;
      if (mapping->bo == bo)
         return 0;
   }

   *address = PLACEMENT_ALIGNMENT_B;
   gp_array_foreach(&placements->mappings, const struct sim_mapping, mapping) {
      if (*address + bo->size_B <= mapping->start)
         break;
      *address = ALIGN_UP(mapping->end, PLACEMENT_ALIGNMENT_B);
   }
   if (*address + bo->size_B > sim_i915_get_vm_size())
      return -ENOSPC;
   return sim_vm_map(placements, &(struct sim_mapping){*address, *address + bo->size_B, bo});
}

static int
bind_object(struct submission *submission, struct drm_i915_gem_exec_object2 *object)
{
   struct sim_bo *bo = sim_handles_get(&submission->file->buffers, object->handle);
   uint64_t address = object->offset & SIM_ADDRESS_MASK;

   if (!bo)
      return -ENOENT;

   if (!(object->flags & EXEC_OBJECT_PINNED)) {
      int result = place(&submission->file->vm, bo, &address);
      if (result)
         return result;
      submission->has_moved_buffers |= object->offset != address;
      object->offset = address;
   }
   if (address % SIM_PAGE_B || address + bo->size_B > sim_i915_get_vm_size())
      return -EINVAL;

   int result =
      sim_vm_map(submission->vm, &(struct sim_mapping){address, address + bo->size_B, bo, 0, true});
   if (result)
      return result;

   sim_bo_ref(bo);
   if (object->flags & EXEC_OBJECT_ASYNC)
      return 0;
   return sim_fence_add_fence(&submission->job->base.dependencies, &bo->idle);
}

static const struct drm_i915_gem_exec_object2 *
find_target(const struct submission *submission, uint32_t handle)
{
   if (submission->args->flags & I915_EXEC_HANDLE_LUT)
      return handle < submission->args->buffer_count ? &submission->objects[handle] : NULL;

   for (uint32_t i = 0; i < submission->args->buffer_count; i++) {
      if (submission->objects[i].handle == handle)
         return &submission->objects[i];
   }
   return NULL;
}

static int
relocate(const struct submission *submission, const struct drm_i915_gem_exec_object2 *object)
{
   struct drm_i915_gem_relocation_entry *entries = sim_user_pointer(object->relocs_ptr);
   struct sim_bo *bo = sim_handles_get(&submission->file->buffers, object->handle);
   const size_t address_B = sim_cs_get_address_dw() * sizeof(uint32_t);

   if (object->relocation_count && (!entries || !sim_bo_get_memory(bo)))
      return entries ? -ENOMEM : -EFAULT;

   for (uint32_t i = 0; i < object->relocation_count; i++) {
      const struct drm_i915_gem_exec_object2 *target =
         find_target(submission, entries[i].target_handle);
      if (!target)
         return -ENOENT;
      if (entries[i].presumed_offset == target->offset)
         continue;
      if (entries[i].offset > bo->size_B - address_B || entries[i].offset % sizeof(uint32_t))
         return -EINVAL;

      const uint64_t address = target->offset + (int32_t)entries[i].delta;
      memcpy(bo->memory + entries[i].offset, &address, address_B);
      entries[i].presumed_offset = target->offset;
   }
   return 0;
}

static int
bind_objects(struct submission *submission)
{
   const struct drm_i915_gem_execbuffer2 *args = submission->args;
   int result = 0;

   for (uint32_t i = 0; !result && i < args->buffer_count; i++)
      result = bind_object(submission, &submission->objects[i]);

   const bool relocates = submission->has_moved_buffers || !(args->flags & I915_EXEC_NO_RELOC);
   for (uint32_t i = 0; !result && relocates && i < args->buffer_count; i++)
      result = relocate(submission, &submission->objects[i]);

   const uint32_t batch = args->flags & I915_EXEC_BATCH_FIRST ? 0 : args->buffer_count - 1;
   submission->job->address = submission->objects[batch].offset + args->batch_start_offset;
   return result;
}

static int
find_fences(struct submission *submission)
{
   const struct drm_i915_gem_execbuffer2 *args = submission->args;

   if (args->flags & I915_EXEC_FENCE_ARRAY) {
      submission->fences = sim_user_pointer(args->cliprects_ptr);
      submission->num_fences = args->num_cliprects;
   } else if (args->flags & I915_EXEC_USE_EXTENSIONS && args->cliprects_ptr) {
      const struct drm_i915_gem_execbuffer_ext_timeline_fences *timeline =
         sim_user_pointer(args->cliprects_ptr);

      if (timeline->base.name != DRM_I915_GEM_EXECBUFFER_EXT_TIMELINE_FENCES)
         return -EINVAL;
      submission->fences = sim_user_pointer(timeline->handles_ptr);
      submission->points = sim_user_pointer(timeline->values_ptr);
      submission->num_fences = timeline->fence_count;
   }
   return submission->num_fences && !submission->fences ? -EFAULT : 0;
}

static int
add_dependencies(const struct submission *submission)
{
   struct sim_fence *dependencies = &submission->job->base.dependencies;

   for (uint64_t i = 0; i < submission->num_fences; i++) {
      const struct drm_i915_gem_exec_fence *fence = &submission->fences[i];

      if (!sim_handles_get(&submission->file->syncobjs, fence->handle))
         return -ENOENT;
      if (!(fence->flags & I915_EXEC_FENCE_WAIT))
         continue;

      int result =
         sim_syncobj_get_fence(submission->file, fence->handle,
                               submission->points ? submission->points[i] : 0, 0, dependencies);
      if (result)
         return result;
   }

   if (!(submission->args->flags & I915_EXEC_FENCE_IN))
      return 0;
   const struct sim_fence *in = sim_sync_file_get_fence((int)(uint32_t)submission->args->rsvd2);
   return in ? sim_fence_add_fence(dependencies, in) : -EINVAL;
}

/* The job is on its way, so running out of memory here can only be reported. */
static int
publish_fence(const struct submission *submission, const struct sim_fence *fence)
{
   int result = 0;

   gp_array_foreach(&submission->vm->mappings, struct sim_mapping, mapping)
      result |= sim_fence_add_fence(&mapping->bo->idle, fence);

   for (uint64_t i = 0; i < submission->num_fences; i++) {
      if (submission->fences[i].flags & I915_EXEC_FENCE_SIGNAL)
         result |= sim_syncobj_set_fence(submission->file, submission->fences[i].handle,
                                         submission->points ? submission->points[i] : 0, fence);
   }

   if (!result && submission->args->flags & I915_EXEC_FENCE_OUT) {
      const int fd = sim_sync_file_create(fence);
      if (fd < 0)
         return fd;
      submission->args->rsvd2 = (uint32_t)submission->args->rsvd2 | (uint64_t)fd << 32;
   }
   return result ? -ENOMEM : 0;
}

static int
prepare_job(struct submission *submission)
{
   submission->vm = calloc(1, sizeof(*submission->vm));
   if (!submission->vm)
      return -ENOMEM;

   submission->job->base.vm = submission->job->memory = submission->vm;
   submission->job->release_memory = release_vm;

   int result = find_fences(submission);
   if (!result)
      result = add_dependencies(submission);
   return result ? result : bind_objects(submission);
}

int
sim_i915_execbuffer(struct sim_file *file, void *data)
{
   struct drm_i915_gem_execbuffer2 *args = data;
   struct submission submission = {file, args, sim_user_pointer(args->buffers_ptr)};
   struct sim_fence fence = {0};
   struct sim_context *context;

   if (!args->buffer_count || (args->batch_start_offset | args->batch_len) % 8)
      return -EINVAL;
   if (!submission.objects)
      return -EFAULT;

   int result = sim_i915_get_ring(file, args->rsvd1, args->flags & I915_EXEC_RING_MASK, &context);
   if (result || sim_cs_is_lost(context))
      return result ? result : -EIO;

   submission.job = sim_cs_create_job(file, context);
   if (!submission.job)
      return -ENOMEM;

   result = prepare_job(&submission);
   if (result) {
      sim_cs_destroy_job(&submission.job->base);
      return result;
   }

   result = sim_cs_submit_job(submission.job, &fence);
   if (!result)
      result = publish_fence(&submission, &fence);
   sim_fence_finish(&fence);
   return result;
}
