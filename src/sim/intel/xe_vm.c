/* SPDX-License-Identifier: MIT */

/* Buffers and address spaces: Linux's xe_bo.c and xe_vm.c. A bind takes effect at once. */

#include <errno.h>
#include <stdlib.h>

#include "sim/drm/gem.h"
#include "sim/intel/xe.h"
#include "util/macros.h"

int
sim_xe_gem_create(struct sim_file *file, void *data)
{
   struct xe_gem_create *args = data;
   const struct sim_bo wanted = {.size_B = args->size_B, .always_valid = args->vm_id};

   if (!args->placement || !args->cpu_caching || args->size_B % SIM_PAGE_B)
      return -EINVAL;
   if (args->vm_id && !sim_handles_get(&sim_xe_file(file)->vms, args->vm_id))
      return -ENOENT;
   return sim_gem_create(file, &wanted, &args->handle);
}

int
sim_xe_gem_mmap_offset(struct sim_file *file, void *data)
{
   struct xe_gem_mmap_offset *args = data;
   const struct sim_bo *bo = sim_handles_get(&file->buffers, args->handle);

   if (args->flags || !bo)
      return args->flags ? -EINVAL : -ENOENT;
   args->offset_B = bo->offset_B;
   return 0;
}

int
sim_xe_create_vm(struct sim_file *file, void *data)
{
   struct xe_vm_create *args = data;
   struct sim_xe_vm *vm = calloc(1, sizeof(*vm));

   if (!vm || sim_handles_add(&sim_xe_file(file)->vms, vm, &args->vm_id)) {
      free(vm);
      return -ENOMEM;
   }
   vm->references = 1;
   return 0;
}

void
sim_xe_unref_vm(void *object)
{
   struct sim_xe_vm *vm = object;

   if (!vm || --vm->references)
      return;

   for (uint32_t i = sim_handles_last(&vm->buffers); i; i--)
      sim_bo_unref(sim_handles_get(&vm->buffers, i));
   sim_handles_finish(&vm->buffers);
   sim_vm_finish(&vm->space);
   free(vm);
}

int
sim_xe_destroy_vm(struct sim_file *file, void *data)
{
   const struct xe_destroy *args = data;
   struct sim_xe_vm *vm = sim_handles_remove(&sim_xe_file(file)->vms, args->id);
   if (!vm)
      return -ENOENT;

   sim_xe_unref_vm(vm);
   return 0;
}

void
sim_xe_close_vms(struct sim_file *file)
{
   struct sim_handles *vms = &sim_xe_file(file)->vms;

   for (uint32_t id = sim_handles_last(vms); id; id--)
      sim_xe_unref_vm(sim_handles_get(vms, id));
   sim_handles_finish(vms);
}

/* Keeps a buffer until it is no longer bound, whatever becomes of its handle. */
static int
hold(struct sim_xe_vm *vm, struct sim_bo *bo)
{
   uint32_t index = sim_handles_last(&vm->buffers);

   while (index && sim_handles_get(&vm->buffers, index) != bo)
      index--;
   if (index)
      return 0;

   int result = sim_handles_add(&vm->buffers, bo, &index);
   if (!result)
      sim_bo_ref(bo);
   return result;
}

static void
release_unbound(struct sim_xe_vm *vm)
{
   static uint64_t last_sweep;

   /* A buffer's `flags` say in which sweep it was last seen bound. */
   last_sweep++;
   gp_array_foreach(&vm->space.mappings, struct sim_mapping, mapping) {
      if (mapping->bo)
         mapping->bo->flags = last_sweep;
   }

   for (uint32_t i = sim_handles_last(&vm->buffers); i; i--) {
      const struct sim_bo *bo = sim_handles_get(&vm->buffers, i);
      if (bo && bo->flags != last_sweep)
         sim_bo_unref(sim_handles_remove(&vm->buffers, i));
   }
}

static int
map(struct sim_xe_vm *vm, const struct xe_bind *bind, struct sim_bo *bo, uint64_t offset_B)
{
   const struct sim_mapping mapping = {bind->address, bind->address + bind->size_B, bo, offset_B,
                                       !(bind->flags & XE_BIND_READ_ONLY)};

   if (bo && (bind->size_B > bo->size_B || offset_B > bo->size_B - bind->size_B))
      return -EINVAL;

   int result = bo ? hold(vm, bo) : 0;
   if (!result)
      result = sim_vm_clear(&vm->space, mapping.start, mapping.end);
   return result ? result : sim_vm_map(&vm->space, &mapping);
}

static int
map_user_memory(struct sim_file *file, struct sim_xe_vm *vm, const struct xe_bind *bind)
{
   const struct sim_bo wanted = {.size_B = bind->size_B,
                                 .memory = sim_user_pointer(bind->offset_B)};
   uint32_t handle;

   int result = wanted.memory ? sim_gem_create(file, &wanted, &handle) : -EFAULT;
   if (result)
      return result;

   struct sim_bo *bo = sim_handles_remove(&file->buffers, handle);
   result = map(vm, bind, bo, 0);
   sim_bo_unref(bo);
   return result;
}

static int
apply(struct sim_file *file, struct sim_xe_vm *vm, const struct xe_bind *bind)
{
   struct sim_bo *bo = sim_handles_get(&file->buffers, bind->handle);

   if (bind->handle && !bo)
      return -ENOENT;
   if ((bind->address | bind->size_B | bind->offset_B) % SIM_PAGE_B ||
       bind->address > SIM_ADDRESS_MASK || bind->size_B > SIM_ADDRESS_MASK + 1 - bind->address ||
       !bind->size_B != (bind->operation == XE_BIND_UNMAP_ALL))
      return -EINVAL;

   switch (bind->operation) {
   case XE_BIND_MAP:
      return !bo == !!(bind->flags & XE_BIND_NULL) ? map(vm, bind, bo, bind->offset_B) : -EINVAL;
   case XE_BIND_MAP_USERPTR:
      return map_user_memory(file, vm, bind);
   case XE_BIND_UNMAP:
      return sim_vm_clear(&vm->space, bind->address, bind->address + bind->size_B);
   case XE_BIND_UNMAP_ALL:
      if (bo)
         sim_vm_unmap_buffer(&vm->space, bo);
      return bo ? 0 : -EINVAL;
   case XE_BIND_PREFETCH:
      return 0;
   default:
      return -EINVAL;
   }
}

int
sim_xe_bind(struct sim_file *file, void *data)
{
   const struct xe_vm_bind *args = data;
   const struct xe_bind *binds = args->num_binds > 1 ? sim_user_pointer(args->binds) : &args->bind;
   struct sim_xe_vm *vm = sim_handles_get(&sim_xe_file(file)->vms, args->vm_id);
   struct sim_fence fence = {0};

   if (!vm || !binds)
      return vm ? -EFAULT : -EINVAL;

   int result = sim_xe_read_syncs(file, args->syncs, args->num_syncs, &fence);
   for (uint32_t i = 0; !result && i < args->num_binds; i++)
      result = apply(file, vm, &binds[i]);
   release_unbound(vm);
   if (!result)
      result = sim_xe_signal_syncs(file, args->syncs, args->num_syncs, &fence);
   sim_fence_finish(&fence);
   return result;
}
