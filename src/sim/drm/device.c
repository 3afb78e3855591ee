/* SPDX-License-Identifier: MIT */

#include "sim/drm/device.h"

#include <drm.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/dma-buf.h>
#include <linux/sync_file.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "registers/kfd_ioctl.h"
#include "sim/drm/export.h"
#include "sim/drm/gem.h"
#include "sim/drm/lock.h"
#include "sim/drm/stream.h"
#include "sim/drm/syncobj.h"
#include "sim/drm/tree.h"
#include "sim/inject.h"
#include "sim/log.h"

/* Every descriptor of a node is a fresh open of the memfd that holds all buffers, so mmap(), dup()
 * and fcntl() need no wrapper. Duplicates share a position, which is set to the file's id.
 */
#define ID_MINOR_BITS 8

/* More than any ioctl's structure. */
#define MAX_ARGUMENT_B 512

static struct {
   atomic_bool started;
   atomic_bool forked; /* the GPU's thread stayed with the parent */
   bool fakes_window_fences;
   struct stat memory;
   struct sim_file *files;
   uint32_t num_opens;
} core;

static const struct sim_driver *
get_driver(void)
{
   return sim_get_device(sim_current_device)->driver;
}

static void
copy_version_string(char *to, __kernel_size_t *length, const char *text)
{
   /* Like the kernel, this adds no terminator. */
   if (to)
      memcpy(to, text, strnlen(text, *length));
   *length = strlen(text);
}

static int
get_version(struct sim_file *file, void *data)
{
   struct drm_version *version = data;

   version->version_major = get_driver()->major;
   version->version_minor = get_driver()->minor;
   version->version_patchlevel = 0;
   copy_version_string(version->name, &version->name_len, get_driver()->name);
   copy_version_string(version->date, &version->date_len, "0");
   copy_version_string(version->desc, &version->desc_len, "gpuprof virtual GPU");
   return 0;
}

static int
get_capability(struct sim_file *file, void *data)
{
   struct drm_get_cap *args = data;

   switch (args->capability) {
   case DRM_CAP_PRIME:
      args->value = DRM_PRIME_CAP_IMPORT | DRM_PRIME_CAP_EXPORT;
      return 0;
   case DRM_CAP_TIMESTAMP_MONOTONIC:
   case DRM_CAP_ADDFB2_MODIFIERS:
   case DRM_CAP_SYNCOBJ:
   case DRM_CAP_SYNCOBJ_TIMELINE:
      args->value = 1;
      return 0;
   default:
      return -EINVAL;
   }
}

static const struct sim_ioctl core_ioctls[] = {
   {"version", DRM_IOCTL_VERSION, get_version},
   {"get_cap", DRM_IOCTL_GET_CAP, get_capability},
   {NULL},
};

/* By name or, if that is NULL, by number: the size in a request varies with the caller's header. */
static const struct sim_ioctl *
find_ioctl(const struct sim_driver *driver, const char *name, unsigned long request)
{
   const struct sim_ioctl *tables[] = {driver->ioctls, sim_syncobj_ioctls, sim_gem_ioctls,
                                       core_ioctls};

   for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
      for (const struct sim_ioctl *entry = tables[i]; entry->name; entry++) {
         if (name ? !strcasecmp(entry->name, name)
                  : entry->handle && _IOC_NR(entry->request) == _IOC_NR(request) &&
                       _IOC_TYPE(entry->request) == _IOC_TYPE(request))
            return entry;
      }
   }
   return NULL;
}

static bool
is_call(const char *name)
{
   for (unsigned i = 0; i < sim_count_devices(); i++) {
      if (find_ioctl(sim_get_device(i)->driver, name, 0))
         return true;
   }
   return false;
}

static void
leave_devices_to_parent(void)
{
   core.forked = true;
}

static int
start_devices(void)
{
   int result = sim_inject_init(is_call);
   if (!result)
      result = sim_log_init();
   if (!result)
      result = sim_gem_init();
   if (result)
      return result;

   if (fstat(sim_gem_get_memory_fd(), &core.memory))
      return -errno;
   result = -pthread_atfork(NULL, NULL, leave_devices_to_parent);
   for (unsigned i = 0; !result && i < sim_count_devices(); i++) {
      sim_current_device = i;
      if (get_driver()->start)
         get_driver()->start();
      core.fakes_window_fences |= get_driver()->fakes_window_fences;
   }
   core.started = !result;
   return result;
}

int
sim_device_start(void)
{
   if (core.started)
      return 0;

   sim_lock();
   int result = core.started ? 0 : start_devices();
   sim_unlock();
   return result;
}

static void
release_file(struct sim_file *file)
{
   const unsigned callers_device = sim_current_device;

   sim_current_device = file->device;
   if (get_driver()->close)
      get_driver()->close(file);
   sim_syncobj_close_all(file);
   sim_vm_finish(&file->vm);
   sim_gem_close_all(file);
   free(file);
   sim_current_device = callers_device;
}

void
sim_device_release_closed_files(void)
{
   for (struct sim_file **link = &core.files; *link;) {
      struct sim_file *file = *link;

      if (file->users || sim_is_lent(sim_gem_get_memory_fd(), file->id)) {
         link = &file->next;
      } else {
         *link = file->next;
         release_file(file);
      }
   }
   sim_trace_flush();
}

static int
open_file(unsigned minor, int flags)
{
   const unsigned device = minor == SIM_KFD_MINOR ? 0 : minor % SIM_RENDER_MINOR;
   if (device >= sim_count_devices())
      return -ENODEV;

   struct sim_file *file = calloc(1, sim_get_device(device)->driver->file_size_B);
   if (!file)
      return -ENOMEM;

   file->device = device;
   file->id = ++core.num_opens << ID_MINOR_BITS | minor;
   int fd = sim_lend(sim_gem_get_memory_fd(), file->id, flags);
   if (fd < 0) {
      free(file);
      return fd;
   }

   file->next = core.files;
   core.files = file;
   return fd;
}

int
sim_device_open(unsigned minor, int flags)
{
   int result = core.forked ? -ENODEV : sim_device_start();
   if (result)
      return result;
   if (minor == SIM_KFD_MINOR ? sim_injection.deny_kfd : sim_injection.deny_render)
      return -EACCES;

   sim_lock();
   sim_device_release_closed_files();
   result = open_file(minor, flags);
   sim_unlock();
   return result;
}

static bool
is_own_memory(uint64_t file_system, uint64_t inode)
{
   return core.started && file_system == core.memory.st_dev && inode == core.memory.st_ino;
}

/* The file id of a node of any process, or 0. */
static uint32_t
get_any_file_id(int fd)
{
   static const char wanted[] = "/memfd:" SIM_MEMORY_NAME " (deleted)";
   char path[48], target[sizeof(wanted) + 1] = "";

   snprintf(path, sizeof(path), "/proc/thread-self/fd/%d", fd);
   if (readlink(path, target, sizeof(target) - 1) < 0 || strcmp(target, wanted) != 0)
      return 0;
   return (uint32_t)lseek(fd, 0, SEEK_CUR);
}

bool
sim_device_adopt(int fd, uint64_t file_system, uint64_t inode)
{
   if (is_own_memory(file_system, inode) || !sim_is_enabled())
      return false;

   int error = errno;
   uint32_t id = get_any_file_id(fd);
   int own = id && sim_tree_find("/dev/dri", true)
                ? sim_device_open(id & BITFIELD_MASK(ID_MINOR_BITS), O_CLOEXEC)
                : -1;

   if (own >= 0) {
      dup3(own, fd, fcntl(fd, F_GETFD) & FD_CLOEXEC ? O_CLOEXEC : 0);
      close(own);
   }
   errno = error;
   return own >= 0;
}

int
sim_device_get_minor(int fd, uint64_t file_system, uint64_t inode)
{
   if (!is_own_memory(file_system, inode))
      return -1;
   return (int)(lseek(fd, 0, SEEK_CUR) & BITFIELD_MASK(ID_MINOR_BITS));
}

static bool
is_node(int fd)
{
   struct stat status;

   /* This is the wrapped fstat(), and no real node can be opened. */
   return !fstat(fd, &status) && S_ISCHR(status.st_mode) &&
          sim_device_get_minor(fd, status.st_dev, status.st_ino) >= 0;
}

/* As drm_ioctl() does, work on a copy that is as large as either side expects. */
static int
call_ioctl(struct sim_file *file, unsigned long request, void *argument)
{
   const struct sim_ioctl *entry = find_ioctl(get_driver(), NULL, request);
   uint64_t copy[MAX_ARGUMENT_B / sizeof(uint64_t)] = {0};
   size_t size_B = MIN2(_IOC_SIZE(request), sizeof(copy));
   bool is_kfd = (file->id & BITFIELD_MASK(ID_MINOR_BITS)) == SIM_KFD_MINOR;

   if (is_kfd != (_IOC_TYPE(request) == AMDKFD_IOCTL_BASE))
      return -ENOTTY;
   if (!entry)
      return is_kfd ? -ENOTTY : -EINVAL;
   if (!argument)
      return -EFAULT;

   int result = sim_inject_refusal(entry->name);
   if (result)
      return result;

   memcpy(copy, argument, size_B);
   file->users++;
   result = entry->handle(file, copy);
   file->users--;
   if (_IOC_DIR(request & entry->request) & _IOC_READ)
      memcpy(argument, copy, size_B);
   return result;
}

static int
call_node(int fd, unsigned long request, void *argument)
{
   off_t id = lseek(fd, 0, SEEK_CUR);

   for (struct sim_file *file = core.files; file; file = file->next) {
      if (file->id == id) {
         sim_current_device = file->device;
         return call_ioctl(file, request, argument);
      }
   }
   return -EBADF;
}

/* A window that Mesa presents in software has no dma-buf, so its fences go to descriptor -1. Linux
 * refuses them, and on xe ANV 25.0 then crashes in a fallback that was written for i915.
 */
static int
fake_window_fence(unsigned long request, struct dma_buf_export_sync_file *args)
{
   if (request == DMA_BUF_IOCTL_IMPORT_SYNC_FILE)
      return 0;

   sim_lock();
   args->fd = sim_sync_file_create(&(struct sim_fence){0});
   sim_unlock();
   return MIN2(args->fd, 0);
}

static bool
is_window_fence(int fd, unsigned long request)
{
   return fd == -1 && core.started && !core.forked && core.fakes_window_fences &&
          (request == DMA_BUF_IOCTL_EXPORT_SYNC_FILE || request == DMA_BUF_IOCTL_IMPORT_SYNC_FILE);
}

bool
sim_device_ioctl(int fd, unsigned long request, void *argument, int *result)
{
   /* The kernel takes 32 bits, and callers differ in how they extend them. */
   request = (uint32_t)request;

   if (_IOC_TYPE(request) == SIM_STREAM_IOCTL_TYPE && sim_stream_select(fd)) {
      *result = core.forked ? -ENODEV : sim_stream_ioctl(request, argument);
      return true;
   }

   if (argument && is_window_fence(fd, request)) {
      *result = fake_window_fence(request, argument);
      return true;
   }

   bool is_merge = request == SYNC_IOC_MERGE;
   bool is_for_gpu =
      _IOC_TYPE(request) == DRM_IOCTL_BASE || _IOC_TYPE(request) == AMDKFD_IOCTL_BASE;
   if (is_merge ? !core.started : !is_for_gpu || !is_node(fd))
      return false;

   if (core.forked) {
      *result = -ENODEV;
      return !is_merge;
   }

   sim_lock();
   *result = is_merge ? sim_sync_file_merge(fd, argument) : call_node(fd, request, argument);
   sim_trace_flush();
   sim_unlock();
   return *result != -ENOTTY || !is_merge;
}

bool
sim_device_read(int fd, void *to, size_t size_B, ssize_t *result)
{
   if (!sim_stream_select(fd))
      return false;

   *result = core.forked ? -ENODEV : sim_stream_read(fd, to, size_B);
   return true;
}

int
sim_device_close(int fd, int (*close_fd)(int fd))
{
   bool was_ours = core.started && !core.forked && (is_node(fd) || sim_stream_select(fd));
   int result = close_fd(fd);

   if (was_ours) {
      int error = errno;
      sim_lock();
      sim_stream_release_if_closed();
      sim_device_release_closed_files();
      sim_unlock();
      errno = error;
   }
   return result;
}
