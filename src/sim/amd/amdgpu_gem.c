/* SPDX-License-Identifier: MIT */

/* The buffer ioctls: Linux's amdgpu_gem.c and amdgpu_bo_list.c. */

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "sim/amd/amdgpu.h"
#include "sim/amd/spm.h"
#include "sim/amd/uapi.h"
#include "sim/drm/gem.h"
#include "sim/drm/lock.h"

#define UNMAP_PATIENCE_NS (2000 * SIM_NS_PER_MS)

int
sim_amdgpu_gem_create(struct sim_file *file, void *data)
{
   union drm_amdgpu_gem_create *args = data;
   const struct sim_bo wanted = {
      .size_B = args->in.bo_size,
      .always_valid = args->in.domain_flags & AMDGPU_GEM_CREATE_VM_ALWAYS_VALID,
      .alignment_B = args->in.alignment,
      .domains = args->in.domains,
      .flags = args->in.domain_flags,
   };

   if (wanted.domains & ~AMDGPU_GEM_DOMAIN_MASK || wanted.flags & AMDGPU_GEM_CREATE_ENCRYPTED)
      return -EINVAL;

   uint32_t handle;
   int result = sim_gem_create(file, &wanted, &handle);
   if (!result)
      *args = (union drm_amdgpu_gem_create){.out.handle = handle};
   return result;
}

int
sim_amdgpu_gem_userptr(struct sim_file *file, void *data)
{
   struct drm_amdgpu_gem_userptr *args = data;
   const struct sim_bo wanted = {
      .size_B = args->size,
      .memory = sim_user_pointer(args->addr),
      .alignment_B = SIM_PAGE_B,
      .domains = AMDGPU_GEM_DOMAIN_GTT,
   };

   if (!args->addr || (args->addr | args->size) % SIM_PAGE_B)
      return -EINVAL;
   return sim_gem_create(file, &wanted, &args->handle);
}

int
sim_amdgpu_gem_mmap(struct sim_file *file, void *data)
{
   union drm_amdgpu_gem_mmap *args = data;
   const struct sim_bo *bo = sim_handles_get(&file->buffers, args->in.handle);

   if (!bo)
      return -ENOENT;
   if (!bo->offset_B || bo->flags & AMDGPU_GEM_CREATE_NO_CPU_ACCESS)
      return -EPERM;

   args->out.addr_ptr = bo->offset_B;
   return 0;
}

int
sim_amdgpu_gem_metadata(struct sim_file *file, void *data)
{
   struct drm_amdgpu_gem_metadata *args = data;
   struct sim_bo *bo = sim_handles_get(&file->buffers, args->handle);

   if (!bo)
      return -ENOENT;
   if (!bo->metadata)
      bo->metadata = calloc(1, sizeof(args->data));
   if (!bo->metadata)
      return -ENOMEM;

   if (args->op == AMDGPU_GEM_METADATA_OP_GET_METADATA)
      memcpy(&args->data, bo->metadata, sizeof(args->data));
   else if (args->op == AMDGPU_GEM_METADATA_OP_SET_METADATA &&
            args->data.data_size_bytes <= sizeof(args->data.data))
      memcpy(bo->metadata, &args->data, sizeof(args->data));
   else
      return -EINVAL;
   return 0;
}

int
sim_amdgpu_gem_op(struct sim_file *file, void *data)
{
   const struct drm_amdgpu_gem_op *args = data;
   struct sim_bo *bo = sim_handles_get(&file->buffers, args->handle);

   if (!bo)
      return -ENOENT;

   const struct drm_amdgpu_gem_create_in info = {bo->size_B, bo->alignment_B, bo->domains,
                                                 bo->flags};
   if (args->op == AMDGPU_GEM_OP_GET_GEM_CREATE_INFO)
      memcpy(sim_user_pointer(args->value), &info, sizeof(info));
   else if (args->op == AMDGPU_GEM_OP_SET_PLACEMENT)
      bo->domains = args->value & AMDGPU_GEM_DOMAIN_MASK;
   else
      return -EINVAL;
   return 0;
}

int
sim_amdgpu_gem_wait_idle(struct sim_file *file, void *data)
{
   union drm_amdgpu_gem_wait_idle *args = data;
   struct sim_bo *bo = sim_handles_get(&file->buffers, args->in.handle);
   int64_t deadline_ns = sim_amdgpu_get_deadline_ns(args->in.timeout);

   if (!bo)
      return -ENOENT;

   *args = (union drm_amdgpu_gem_wait_idle){.out.status = sim_bo_wait_idle(bo, deadline_ns) != 0};
   return 0;
}

static int
change_mappings(struct sim_vm *vm, uint32_t operation, const struct sim_mapping *mapping)
{
   if (operation == AMDGPU_VA_OP_UNMAP) {
      const struct sim_mapping *old = sim_vm_find(vm, mapping->start);
      if (!old || old->start != mapping->start || old->bo != mapping->bo)
         return -ENOENT;
      return sim_vm_clear(vm, old->start, old->end);
   }

   uint64_t size_B = mapping->end - mapping->start;
   const struct sim_bo *bo = mapping->bo;
   if (!size_B || (mapping->start | size_B | mapping->offset_B) % SIM_PAGE_B ||
       (bo && (size_B > bo->size_B || mapping->offset_B > bo->size_B - size_B)))
      return -EINVAL;

   int result = operation == AMDGPU_VA_OP_MAP ? 0 : sim_vm_clear(vm, mapping->start, mapping->end);
   return result || operation == AMDGPU_VA_OP_CLEAR ? result : sim_vm_map(vm, mapping);
}

int
sim_amdgpu_gem_va(struct sim_file *file, void *data)
{
   const struct drm_amdgpu_gem_va *args = data;
   struct sim_mapping mapping = {
      .start = args->va_address & SIM_ADDRESS_MASK,
      .end = (args->va_address & SIM_ADDRESS_MASK) + args->map_size,
      .offset_B = args->offset_in_bo,
      .writable = args->flags & AMDGPU_VM_PAGE_WRITEABLE,
   };

   if (args->va_address < SIM_AMD_VA_BOTTOM ||
       (args->va_address >= SIM_AMD_VA_HOLE_START && args->va_address < SIM_AMD_VA_HOLE_END) ||
       mapping.end > SIM_AMD_VA_TOP || mapping.end < mapping.start ||
       args->operation < AMDGPU_VA_OP_MAP || args->operation > AMDGPU_VA_OP_REPLACE)
      return -EINVAL;

   /* Linux unmaps behind the jobs in flight (amdgpu_vm_clear_freed()), and radeonsi relies on that
    * for the buffers that its jobs list.
    */
   struct sim_bo *unmapped = sim_handles_get(&file->buffers, args->handle);
   if (args->operation == AMDGPU_VA_OP_UNMAP && unmapped)
      sim_bo_wait_idle(unmapped, sim_now_ns() + UNMAP_PATIENCE_NS);

   if (args->operation != AMDGPU_VA_OP_CLEAR && !(args->flags & AMDGPU_VM_PAGE_PRT)) {
      mapping.bo = sim_handles_get(&file->buffers, args->handle);
      if (!mapping.bo)
         return -ENOENT;
   }

   int result = change_mappings(&file->vm, args->operation, &mapping);
   sim_spm_check_ring(file);
   return result;
}

int
sim_amdgpu_read_buffer_list(struct sim_file *file, const struct drm_amdgpu_bo_list_in *list,
                            struct gp_array *buffers)
{
   const char *entry = sim_user_pointer(list->bo_info_ptr);

   if (list->bo_number && (!entry || list->bo_info_size < sizeof(uint32_t)))
      return -EFAULT;

   for (uint32_t i = 0; i < list->bo_number; i++, entry += list->bo_info_size) {
      uint32_t handle;
      memcpy(&handle, entry + offsetof(struct drm_amdgpu_bo_list_entry, bo_handle), sizeof(handle));

      struct sim_bo *bo = sim_handles_get(&file->buffers, handle);
      if (!bo)
         return -ENOENT;
      if (gp_array_append(buffers, &bo, sizeof(bo)))
         return -ENOMEM;
   }
   return 0;
}

static void
destroy_list(struct gp_array *list)
{
   if (!list)
      return;

   gp_array_foreach(list, struct sim_bo *, bo)
      sim_bo_unref(*bo);
   gp_array_finish(list);
   free(list);
}

static int
create_list(struct sim_amdgpu_file *file, union drm_amdgpu_bo_list *args)
{
   struct gp_array *list = calloc(1, sizeof(*list));
   if (!list)
      return -ENOMEM;

   int result = sim_amdgpu_read_buffer_list(&file->base, &args->in, list);
   gp_array_foreach(list, struct sim_bo *, bo)
      sim_bo_ref(*bo);

   if (!result)
      result = sim_handles_add(&file->buffer_lists, list, &args->out.list_handle);
   if (result)
      destroy_list(list);
   return result;
}

int
sim_amdgpu_bo_list(struct sim_file *file, void *data)
{
   union drm_amdgpu_bo_list *args = data;

   if (args->in.operation == AMDGPU_BO_LIST_OP_CREATE)
      return create_list(sim_amdgpu_file(file), args);
   if (args->in.operation != AMDGPU_BO_LIST_OP_DESTROY)
      return -EINVAL;

   destroy_list(sim_handles_remove(&sim_amdgpu_file(file)->buffer_lists, args->in.list_handle));
   return 0;
}

void
sim_amdgpu_close_buffer_lists(struct sim_amdgpu_file *file)
{
   for (uint32_t handle = sim_handles_last(&file->buffer_lists); handle; handle--)
      destroy_list(sim_handles_remove(&file->buffer_lists, handle));
   sim_handles_finish(&file->buffer_lists);
}
