/* SPDX-License-Identifier: MIT */

#include "sim/kfd/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

#include "registers/kfd_ioctl.h"
#include "sim/drm/gem.h"
#include "sim/log.h"
#include "util/array.h"

/* This driver makes no GEM buffers, so the file behind all nodes is laid out here. */
#define PROBE_OFFSET 0
#define FIRST_OFFSET SIM_KFD_DOORBELL_OFFSET(SIM_KFD_MAX_GPUS)

struct allocation {
   uint64_t handle, address, size_B;
   uint64_t offset; /* in the file; 0 for the program's own memory */
   char *bytes;     /* the program may have no mapping of VRAM, so this is another */
};

static struct gp_array allocations;
static uint64_t num_handles, next_offset = FIRST_OFFSET;

static void *
map_file(uint64_t offset, uint64_t size_B)
{
   if (size_B > SIZE_MAX)
      return NULL;

   void *bytes = mmap(NULL, size_B, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE,
                      sim_gem_get_memory_fd(), (off_t)offset);
   return bytes == MAP_FAILED ? NULL : bytes;
}

static bool
grow_file(uint64_t size_B)
{
   return !ftruncate(sim_gem_get_memory_fd(), (off_t)size_B);
}

static uint64_t
get_memory_size_B(void)
{
   return (uint64_t)sim_kfd_chip->memory_GiB << 30;
}

static void
release(struct allocation *allocation)
{
   if (allocation->offset) {
      munmap(allocation->bytes, allocation->size_B);
      fallocate(sim_gem_get_memory_fd(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                (off_t)allocation->offset, (off_t)allocation->size_B);
   }
}

int
sim_kfd_allocate(struct sim_file *file, void *data)
{
   struct kfd_ioctl_alloc_memory_of_gpu_args *args = data;
   struct allocation allocation = {++num_handles, args->va_addr, args->size};

   if (!args->size || sim_kfd_find_gpu(args->gpu_id) < 0)
      return -EINVAL;
   if (args->size > get_memory_size_B())
      return -ENOMEM;

   if (args->flags & KFD_IOC_ALLOC_MEM_FLAGS_USERPTR) {
      allocation.bytes = sim_user_pointer(args->mmap_offset);
   } else {
      allocation.offset = args->mmap_offset = next_offset;
      if (!grow_file(next_offset + ALIGN_UP(args->size, SIM_PAGE_B)))
         return -ENOMEM;
      next_offset += ALIGN_UP(args->size, SIM_PAGE_B);
      allocation.bytes = map_file(allocation.offset, args->size);
   }
   if (!allocation.bytes)
      return -ENOMEM;

   int result = gp_array_append(&allocations, &allocation, sizeof(allocation));
   if (result)
      release(&allocation);
   args->handle = allocation.handle;
   return result;
}

static struct allocation *
find_handle(uint64_t handle)
{
   gp_array_foreach(&allocations, struct allocation, allocation) {
      if (allocation->handle == handle)
         return allocation;
   }
   return NULL;
}

int
sim_kfd_free(struct sim_file *file, void *data)
{
   const struct kfd_ioctl_free_memory_of_gpu_args *args = data;
   struct allocation *allocation = find_handle(args->handle);

   if (!allocation)
      return -EINVAL;

   release(allocation);
   allocations.size_B -= sizeof(*allocation);
   *allocation = *gp_array_at(&allocations, struct allocation,
                              gp_array_count(&allocations, struct allocation));
   return 0;
}

int
sim_kfd_map(struct sim_file *file, void *data)
{
   struct kfd_ioctl_map_memory_to_gpu_args *args = data;

   if (!args->n_devices)
      return -EINVAL;
   if (!find_handle(args->handle))
      return -ENOMEM;
   args->n_success = args->n_devices;
   return 0;
}

int
sim_kfd_get_available_memory(struct sim_file *file, void *data)
{
   struct kfd_ioctl_get_available_memory_args *args = data;

   args->available = get_memory_size_B();
   return MIN2(sim_kfd_find_gpu(args->gpu_id), 0);
}

uint64_t *
sim_kfd_get_doorbells(unsigned gpu)
{
   static uint64_t *pages[SIM_KFD_MAX_GPUS];

   if (!pages[gpu] && grow_file(next_offset))
      pages[gpu] = map_file(SIM_KFD_DOORBELL_OFFSET(gpu), SIM_KFD_DOORBELL_PAGE_B);
   return pages[gpu];
}

static const struct allocation *
find_address(uint64_t address)
{
   gp_array_foreach(&allocations, const struct allocation, allocation) {
      if (address - allocation->address < allocation->size_B)
         return allocation;
   }
   return NULL;
}

/* The kernel answers EFAULT where a load would crash the program. */
static bool
is_readable(uint64_t address)
{
   return address <= UINTPTR_MAX &&
          pwrite(sim_gem_get_memory_fd(), sim_user_pointer(address), 1, PROBE_OFFSET) == 1;
}

void *
sim_kfd_peek(uint64_t address, uint64_t size_B)
{
   const struct allocation *allocation = find_address(address);

   if (allocation) {
      uint64_t offset_B = address - allocation->address;
      return size_B <= allocation->size_B - offset_B ? allocation->bytes + offset_B : NULL;
   }

   if (address + size_B < address)
      return NULL;
   for (uint64_t at = address; at < address + size_B; at = ALIGN_UP(at + 1, SIM_PAGE_B)) {
      if (!is_readable(at))
         return NULL;
   }
   return sim_user_pointer(address);
}

void *
sim_kfd_access(uint64_t address, uint64_t size_B, const char *what)
{
   void *bytes = sim_kfd_peek(address, size_B);

   if (!bytes)
      sim_report("fault", "%s: the %" PRIu64 " bytes at 0x%" PRIx64 " are not all mapped", what,
                 size_B, address);
   return bytes;
}

uint64_t
sim_kfd_clip(uint64_t address, uint64_t size_B)
{
   const struct allocation *allocation = find_address(address);

   return allocation ? MIN2(size_B, allocation->address + allocation->size_B - address) : size_B;
}
