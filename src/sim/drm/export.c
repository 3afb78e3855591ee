/* SPDX-License-Identifier: MIT */

#include "sim/drm/export.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/sync_file.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* We keep one end of each export, to see when the program has closed the other. A sync file is a
 * socket pair, so that it can be polled; the rest are memfds, so that they have a size.
 */
struct export
{
   int kept_fd;
   dev_t file_system;
   ino_t inode;
   void *object;
   void (*release)(void *object); /* NULL for a sync file */
   struct sim_fence fence;
   bool announced;
};

static struct gp_array exports;

/* Not close(): that is wrapped, and takes the lock if it finds a node. */
static int
fail_and_close(int fd)
{
   int error = errno;

   syscall(SYS_close, fd);
   return -error;
}

/* A lock of this kind lasts exactly as long as the open file does. */
static struct flock
get_lease(uint32_t id, short type)
{
   return (struct flock){.l_type = type, .l_whence = SEEK_SET, .l_start = id, .l_len = 1};
}

int
sim_lend(int memfd, uint32_t id, int flags)
{
   struct flock lease = get_lease(id, F_RDLCK);
   char path[48];

   snprintf(path, sizeof(path), "/proc/thread-self/fd/%d", memfd);
   int fd = open(path, O_RDWR | (flags & O_CLOEXEC));
   if (fd < 0)
      return -errno;
   if (fcntl(fd, F_OFD_SETLK, &lease) || lseek(fd, id, SEEK_SET) < 0)
      return fail_and_close(fd);
   return fd;
}

bool
sim_is_lent(int memfd, uint32_t id)
{
   struct flock lease = get_lease(id, F_WRLCK);

   return fcntl(memfd, F_OFD_GETLK, &lease) || lease.l_type != F_UNLCK;
}

static bool
is_open(const struct export *export)
{
   struct pollfd peer = {.fd = export->kept_fd};

   if (export->release)
      return sim_is_lent(export->kept_fd, 0);
   return poll(&peer, 1, 0) <= 0 || !(peer.revents & POLLHUP);
}

static void
release_closed_exports(void)
{
   size_t num_kept = 0;

   gp_array_foreach(&exports, struct export, export) {
      if (is_open(export)) {
         *gp_array_at(&exports, struct export, num_kept++) = *export;
         continue;
      }

      close(export->kept_fd);
      sim_fence_finish(&export->fence);
      if (export->release)
         export->release(export->object);
   }
   exports.size_B = num_kept * sizeof(struct export);
}

/* Returns fd, or a negative errno with both ends closed. */
static int
add_export(struct export *export, int fd)
{
   struct stat status;

   release_closed_exports();
   if (!fstat(fd, &status)) {
      export->file_system = status.st_dev;
      export->inode = status.st_ino;
      if (!gp_array_append(&exports, export, sizeof(*export)))
         return fd;
   }
   close(fd);
   close(export->kept_fd);
   return -ENOMEM;
}

static const struct export *
find_export(int fd, void (*release)(void *object))
{
   struct stat status;

   if (fstat(fd, &status))
      return NULL;

   gp_array_foreach(&exports, const struct export, export) {
      if (export->inode == status.st_ino && export->file_system == status.st_dev &&
          export->release == release)
         return export;
   }
   return NULL;
}

int
sim_export(void *object, void (*release)(void *object), uint64_t size_B, int flags)
{
   int memfd = memfd_create("gpuprof-sim-export", MFD_CLOEXEC);
   if (memfd < 0)
      return -errno;
   if (ftruncate(memfd, (off_t)size_B))
      return fail_and_close(memfd);

   int fd = sim_lend(memfd, 0, flags);
   if (fd < 0) {
      close(memfd);
      return fd;
   }
   return add_export(&(struct export){.kept_fd = memfd, .object = object, .release = release}, fd);
}

int
sim_export_again(const void *object, int flags)
{
   gp_array_foreach(&exports, const struct export, export) {
      if (export->object == object)
         return sim_lend(export->kept_fd, 0, flags);
   }
   return -ENOENT;
}

void *
sim_import(int fd, void (*release)(void *object))
{
   const struct export *export = find_export(fd, release);
   return export ? export->object : NULL;
}

int
sim_sync_file_create(const struct sim_fence *fence)
{
   struct export export = {0};
   int ends[2];

   int result = sim_fence_add_fence(&export.fence, fence);
   if (!result && socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends)) {
      result = -errno;
   } else if (!result) {
      export.kept_fd = ends[0];
      result = add_export(&export, ends[1]);
   }

   if (result < 0)
      sim_fence_finish(&export.fence);
   sim_sync_files_update();
   return result;
}

const struct sim_fence *
sim_sync_file_get_fence(int fd)
{
   const struct export *export = find_export(fd, NULL);
   return export ? &export->fence : NULL;
}

int
sim_sync_file_merge(int fd, struct sync_merge_data *args)
{
   const struct sim_fence *first = sim_sync_file_get_fence(fd);
   if (!first)
      return -ENOTTY;

   const struct sim_fence *second = sim_sync_file_get_fence(args->fd2);
   if (!second)
      return -ENOENT;

   struct sim_fence both = {0};
   int result = sim_fence_add_fence(&both, first);
   if (!result)
      result = sim_fence_add_fence(&both, second);
   if (!result)
      result = args->fence = sim_sync_file_create(&both);
   sim_fence_finish(&both);
   return result < 0 ? result : 0;
}

void
sim_sync_files_update(void)
{
   gp_array_foreach(&exports, struct export, export) {
      if (!export->release && !export->announced && sim_fence_is_signalled(&export->fence)) {
         send(export->kept_fd, "", 1, MSG_NOSIGNAL | MSG_DONTWAIT);
         export->announced = true;
      }
   }
}
