/* SPDX-License-Identifier: MIT */

#include "sim/drm/vm.h"

#include <errno.h>
#include <string.h>

#include "sim/drm/scheduler.h"
#include "util/macros.h"

struct unmapped_range {
   uint64_t start, end;
   uint64_t last_job_id; /* the newest job at that time */
};

static size_t
count_mappings(const struct sim_vm *vm)
{
   return gp_array_count(&vm->mappings, struct sim_mapping);
}

static struct sim_mapping *
get_mapping(const struct sim_vm *vm, size_t index)
{
   return gp_array_at(&vm->mappings, struct sim_mapping, index);
}

/* The index of the first mapping that ends after the address. */
static size_t
search(const struct sim_vm *vm, uint64_t address)
{
   size_t low = 0, high = count_mappings(vm);

   while (low < high) {
      size_t middle = low + (high - low) / 2;
      if (get_mapping(vm, middle)->end <= address)
         low = middle + 1;
      else
         high = middle;
   }
   return low;
}

static int
insert_mapping(struct sim_vm *vm, size_t index, struct sim_mapping mapping)
{
   size_t num_after = count_mappings(vm) - index;

   if (!gp_array_add(&vm->mappings, struct sim_mapping))
      return -ENOMEM;
   memmove(get_mapping(vm, index + 1), get_mapping(vm, index), num_after * sizeof(mapping));
   *get_mapping(vm, index) = mapping;
   return 0;
}

/* Without memory for the note, the fault is still seen, as an unmapped address. */
static void
note_unmapped(struct sim_vm *vm, uint64_t start, uint64_t end)
{
   uint64_t oldest_job_id = sim_scheduler_get_oldest_id();
   const struct unmapped_range range = {start, end, sim_scheduler_get_newest_id()};
   size_t num_kept = 0;

   gp_array_foreach(&vm->unmapped, const struct unmapped_range, old) {
      if (old->last_job_id >= oldest_job_id)
         *gp_array_at(&vm->unmapped, struct unmapped_range, num_kept++) = *old;
   }
   vm->unmapped.size_B = num_kept * sizeof(range);

   if (range.last_job_id >= oldest_job_id)
      gp_array_append(&vm->unmapped, &range, sizeof(range));
}

static void
remove_mapping(struct sim_vm *vm, size_t index)
{
   struct sim_mapping *mapping = get_mapping(vm, index);

   if (mapping->bo)
      note_unmapped(vm, mapping->start, mapping->end);
   vm->mappings.size_B -= sizeof(*mapping);
   memmove(mapping, mapping + 1, (count_mappings(vm) - index) * sizeof(*mapping));
}

/* Makes the address a border between mappings. */
static int
split(struct sim_vm *vm, uint64_t address)
{
   size_t index = search(vm, address);
   if (index == count_mappings(vm) || get_mapping(vm, index)->start >= address)
      return 0;

   struct sim_mapping tail = *get_mapping(vm, index);
   tail.offset_B += address - tail.start;
   tail.start = address;

   int result = insert_mapping(vm, index + 1, tail);
   if (!result)
      get_mapping(vm, index)->end = address;
   return result;
}

int
sim_vm_map(struct sim_vm *vm, const struct sim_mapping *mapping)
{
   size_t index = search(vm, mapping->start);

   if (index < count_mappings(vm) && get_mapping(vm, index)->start < mapping->end)
      return -EINVAL;
   return insert_mapping(vm, index, *mapping);
}

int
sim_vm_clear(struct sim_vm *vm, uint64_t start, uint64_t end)
{
   if (split(vm, start) || split(vm, end))
      return -ENOMEM;

   size_t index = search(vm, start);
   while (index < count_mappings(vm) && get_mapping(vm, index)->start < end)
      remove_mapping(vm, index);
   return 0;
}

void
sim_vm_unmap_buffer(struct sim_vm *vm, const struct sim_bo *bo)
{
   for (size_t index = count_mappings(vm); index--;) {
      if (get_mapping(vm, index)->bo == bo)
         remove_mapping(vm, index);
   }
}

void
sim_vm_finish(struct sim_vm *vm)
{
   gp_array_finish(&vm->mappings);
   gp_array_finish(&vm->unmapped);
}

const struct sim_mapping *
sim_vm_find(const struct sim_vm *vm, uint64_t address)
{
   size_t index = search(vm, address);

   if (index == count_mappings(vm) || get_mapping(vm, index)->start > address)
      return NULL;
   return get_mapping(vm, index);
}

bool
sim_vm_was_unmapped(const struct sim_vm *vm, uint64_t start, uint64_t end, uint64_t job_id)
{
   gp_array_foreach(&vm->unmapped, const struct unmapped_range, range) {
      if (range->last_job_id >= job_id && range->start < end && start < range->end)
         return true;
   }
   return false;
}
