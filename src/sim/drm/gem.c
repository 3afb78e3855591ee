/* SPDX-License-Identifier: MIT */

#include "sim/drm/gem.h"

#include <drm.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sim/drm/export.h"
#include "sim/drm/scheduler.h"
#include "util/macros.h"

/* A multiple of any host's page size. */
#define OFFSET_ALIGNMENT_B UINT64_C(0x10000)
#define MAX_BUFFER_B       (UINT64_C(1) << 36)

/* Nothing is known of another process's buffer, so it claims to suit any use. */
#define FOREIGN_ALIGNMENT_B (2 << 20)

static struct {
   int fd;
   uint64_t size_B; /* offsets are never used again, so stale mappings show nothing */
   uint64_t num_created;
} memory = {.fd = -1, .size_B = OFFSET_ALIGNMENT_B};

int
sim_gem_init(void)
{
   if (memory.fd < 0)
      memory.fd = memfd_create(SIM_MEMORY_NAME, MFD_CLOEXEC);
   return memory.fd < 0 ? -errno : 0;
}

int
sim_gem_get_memory_fd(void)
{
   return memory.fd;
}

struct sim_bo *
sim_bo_ref(struct sim_bo *bo)
{
   bo->references++;
   return bo;
}

void
sim_bo_unref(struct sim_bo *bo)
{
   if (!bo || --bo->references)
      return;

   if (bo->offset_B) {
      if (bo->memory)
         munmap(bo->memory, bo->size_B);
      fallocate(memory.fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)bo->offset_B,
                (off_t)bo->size_B);
   }
   sim_fence_finish(&bo->idle);
   free(bo->metadata);
   free(bo);
}

uint8_t *
sim_bo_get_memory(struct sim_bo *bo)
{
   if (!bo->memory) {
      void *map =
         mmap(NULL, bo->size_B, PROT_READ | PROT_WRITE, MAP_SHARED, memory.fd, (off_t)bo->offset_B);
      bo->memory = map == MAP_FAILED ? NULL : map;
   }
   return bo->memory;
}

int
sim_bo_wait_idle(const struct sim_bo *bo, int64_t deadline_ns)
{
   struct sim_fence idle = {0};
   int result = sim_fence_add_fence(&idle, &bo->idle);

   while (!result && !sim_fence_is_signalled(&idle))
      result = sim_scheduler_wait(deadline_ns) ? 0 : -ETIME;
   sim_fence_finish(&idle);
   return result;
}

/* Takes over one reference. */
static int
add_handle(struct sim_file *file, struct sim_bo *bo, uint32_t *handle)
{
   int result = sim_handles_add(&file->buffers, bo, handle);

   if (result)
      sim_bo_unref(bo);
   return result;
}

int
sim_gem_create(struct sim_file *file, const struct sim_bo *wanted, uint32_t *handle)
{
   if (!wanted->size_B)
      return -EINVAL;
   if (wanted->size_B > MIN2(MAX_BUFFER_B, SIZE_MAX / 2))
      return -ENOMEM;

   uint64_t offset_B = 0;
   if (!wanted->memory) {
      const uint64_t end_B = memory.size_B + ALIGN_UP(wanted->size_B, OFFSET_ALIGNMENT_B);

      if (ftruncate(memory.fd, (off_t)end_B))
         return -ENOMEM;
      offset_B = memory.size_B;
      memory.size_B = end_B;
   }

   struct sim_bo *bo = malloc(sizeof(*bo));
   if (!bo)
      return -ENOMEM;

   *bo = *wanted;
   bo->references = 1;
   bo->device = file->device;
   bo->id = ++memory.num_created;
   bo->size_B = ALIGN_UP(wanted->size_B, SIM_PAGE_B);
   bo->offset_B = offset_B;
   return add_handle(file, bo, handle);
}

void
sim_gem_close_all(struct sim_file *file)
{
   for (uint32_t handle = sim_handles_last(&file->buffers); handle; handle--)
      sim_bo_unref(sim_handles_remove(&file->buffers, handle));
   sim_handles_finish(&file->buffers);
}

static int
close_buffer(struct sim_file *file, void *data)
{
   const struct drm_gem_close *args = data;
   struct sim_bo *bo = sim_handles_remove(&file->buffers, args->handle);
   if (!bo)
      return -EINVAL;

   sim_vm_unmap_buffer(&file->vm, bo);
   sim_bo_unref(bo);
   return 0;
}

static void
release_export(void *bo)
{
   sim_bo_unref(bo);
}

static int
export_buffer(struct sim_file *file, void *data)
{
   struct drm_prime_handle *args = data;
   struct sim_bo *bo = sim_handles_get(&file->buffers, args->handle);
   if (!bo)
      return -ENOENT;
   if (bo->always_valid || !bo->offset_B)
      return -EPERM;

   /* An importer tells by the file that two planes of an image are in one buffer. */
   int fd = sim_export_again(bo, (int)args->flags);
   if (fd == -ENOENT) {
      fd = sim_export(bo, release_export, bo->size_B, (int)args->flags);
      if (fd >= 0)
         sim_bo_ref(bo);
   }
   if (fd < 0)
      return fd;

   args->fd = fd;
   return 0;
}

/* A buffer of another process, or of another device, arrives blank. */
static int
import_foreign_buffer(struct sim_file *file, int fd, uint32_t *handle)
{
   struct stat status;
   if (fstat(fd, &status))
      return -errno;

   for (*handle = sim_handles_last(&file->buffers); *handle; --*handle) {
      const struct sim_bo *bo = sim_handles_get(&file->buffers, *handle);
      if (bo && bo->foreign_inode == status.st_ino)
         return 0;
   }

   const struct sim_bo blank = {
      .size_B = status.st_size,
      .alignment_B = FOREIGN_ALIGNMENT_B,
      .foreign_inode = status.st_ino,
   };
   return sim_gem_create(file, &blank, handle);
}

static int
import_buffer(struct sim_file *file, void *data)
{
   struct drm_prime_handle *args = data;
   struct sim_bo *bo = sim_import(args->fd, release_export);

   if (!bo || bo->device != file->device)
      return import_foreign_buffer(file, args->fd, &args->handle);

   for (args->handle = sim_handles_last(&file->buffers); args->handle; args->handle--) {
      if (sim_handles_get(&file->buffers, args->handle) == bo)
         return 0;
   }
   return add_handle(file, sim_bo_ref(bo), &args->handle);
}

const struct sim_ioctl sim_gem_ioctls[] = {
   {"gem_close", DRM_IOCTL_GEM_CLOSE, close_buffer},
   {"prime_handle_to_fd", DRM_IOCTL_PRIME_HANDLE_TO_FD, export_buffer},
   {"prime_fd_to_handle", DRM_IOCTL_PRIME_FD_TO_HANDLE, import_buffer},
   {NULL},
};
