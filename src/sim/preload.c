/* SPDX-License-Identifier: MIT */

/* The libc calls through which a program finds and drives a GPU. Any that is not about the virtual
 * GPU goes on to libc unchanged.
 */

/* Both sizes of each call are defined here, under their own names. */
#undef _FILE_OFFSET_BITS
#undef _TIME_BITS
#undef _FORTIFY_SOURCE

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "sim/drm/device.h"
#include "sim/drm/tree.h"
#include "sim/inject.h"
#include "util/macros.h"

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's are reserved. */
/* NOLINTBEGIN(bugprone-macro-parentheses): names and types cannot take them. */

/* libc's own function of this name. */
#define NEXT(name)                       \
   ({                                    \
      static void *_Atomic next;         \
      if (!next)                         \
         next = dlsym(RTLD_NEXT, #name); \
      (__typeof__(&name))next;           \
   })

/* What fortified programs call; libc declares them for such programs only. */
int
__open_2(const char *path, int flags);
int
__open64_2(const char *path, int flags);
char *
__realpath_chk(const char *path, char *resolved, size_t size_B);
ssize_t
__readlink_chk(const char *path, char *target, size_t size_B, size_t buffer_size_B);
ssize_t
__read_chk(int fd, void *to, size_t size_B, size_t buffer_size_B);

/* The whole of a path that starts at a folder's descriptor. It lasts as long as the block. */
#define JOIN(folder, path) sim_tree_join(folder, path, (char[PATH_MAX]){""})

#define GET_MODE(flags)                                                       \
   ({                                                                         \
      va_list arguments;                                                      \
      va_start(arguments, flags);                                             \
      mode_t mode = __OPEN_NEEDS_MODE(flags) ? va_arg(arguments, mode_t) : 0; \
      va_end(arguments);                                                      \
      mode;                                                                   \
   })

static FILE *
open_stream(const char *path, const char *mode)
{
   bool is_reading = mode[0] == 'r' && !strchr(mode, '+');
   int fd = sim_tree_open(path, O_CLOEXEC | (is_reading ? O_RDONLY : O_RDWR));
   FILE *stream = fd < 0 ? NULL : fdopen(fd, mode);

   if (fd >= 0 && !stream)
      close(fd);
   return stream;
}

#define DEFINE_FILE_CALLS(size)                                                                 \
   PUBLIC int open##size(const char *path, int flags, ...)                                      \
   {                                                                                            \
      if (sim_tree_claims(path))                                                                \
         return sim_tree_open(path, flags);                                                     \
      return NEXT(open##size)(path, flags, GET_MODE(flags));                                    \
   }                                                                                            \
                                                                                                \
   PUBLIC int openat##size(int folder, const char *path, int flags, ...)                        \
   {                                                                                            \
      path = JOIN(folder, path);                                                                \
      if (sim_tree_claims(path))                                                                \
         return sim_tree_open(path, flags);                                                     \
      return NEXT(openat##size)(folder, path, flags, GET_MODE(flags));                          \
   }                                                                                            \
                                                                                                \
   PUBLIC int __open##size##_2(const char *path, int flags)                                     \
   {                                                                                            \
      if (sim_tree_claims(path))                                                                \
         return sim_tree_open(path, flags);                                                     \
      return NEXT(__open##size##_2)(path, flags);                                               \
   }                                                                                            \
                                                                                                \
   PUBLIC FILE *fopen##size(const char *path, const char *mode)                                 \
   {                                                                                            \
      return sim_tree_claims(path) ? open_stream(path, mode) : NEXT(fopen##size)(path, mode);   \
   }                                                                                            \
                                                                                                \
   static int stat_node##size(const char *path, bool follow, struct stat##size *status)         \
   {                                                                                            \
      const struct sim_node *node = sim_tree_find(path, follow);                                \
      if (!node)                                                                                \
         return -1;                                                                             \
      *status = (struct stat##size){                                                            \
         .st_ino = sim_tree_get_inode(node), .st_mode = node->mode, .st_nlink = 1};             \
      if (S_ISCHR(node->mode)) {                                                                \
         status->st_rdev = makedev(SIM_DRM_MAJOR, node->minor);                                 \
         status->st_gid = sim_injection.node_group;                                             \
      }                                                                                         \
      return 0;                                                                                 \
   }                                                                                            \
                                                                                                \
   PUBLIC int stat##size(const char *path, struct stat##size *status)                           \
   {                                                                                            \
      if (sim_tree_claims(path))                                                                \
         return stat_node##size(path, true, status);                                            \
      return NEXT(stat##size)(path, status);                                                    \
   }                                                                                            \
                                                                                                \
   PUBLIC int lstat##size(const char *path, struct stat##size *status)                          \
   {                                                                                            \
      if (sim_tree_claims(path))                                                                \
         return stat_node##size(path, false, status);                                           \
      return NEXT(lstat##size)(path, status);                                                   \
   }                                                                                            \
                                                                                                \
   PUBLIC int fstatat##size(int folder, const char *path, struct stat##size *status, int flags) \
   {                                                                                            \
      path = JOIN(folder, path);                                                                \
      if (sim_tree_claims(path))                                                                \
         return stat_node##size(path, !(flags & AT_SYMLINK_NOFOLLOW), status);                  \
      return NEXT(fstatat##size)(folder, path, status, flags);                                  \
   }                                                                                            \
                                                                                                \
   PUBLIC int fstat##size(int fd, struct stat##size *status)                                    \
   {                                                                                            \
      int result = NEXT(fstat##size)(fd, status);                                               \
      if (!result && !status->st_nlink && sim_device_adopt(fd, status->st_dev, status->st_ino)) \
         result = NEXT(fstat##size)(fd, status);                                                \
      int node = result ? -1 : sim_device_get_minor(fd, status->st_dev, status->st_ino);        \
      if (node >= 0) {                                                                          \
         status->st_mode = S_IFCHR | 0666;                                                      \
         status->st_rdev = makedev(SIM_DRM_MAJOR, node);                                        \
         status->st_size = 0;                                                                   \
      }                                                                                         \
      return result;                                                                            \
   }

DEFINE_FILE_CALLS()
DEFINE_FILE_CALLS(64)

/* What libraries built for glibc before 2.33 call, as conda's libdrm is. */
#define DEFINE_OLD_STAT(old, modern, size, type)                            \
   PUBLIC int old##size(int version, type file, struct stat##size *status); \
   int old##size(int version, type file, struct stat##size *status)         \
   {                                                                        \
      return modern##size(file, status);                                    \
   }

#if __WORDSIZE == 64
DEFINE_OLD_STAT(__xstat, stat, , const char *)
DEFINE_OLD_STAT(__xstat, stat, 64, const char *)
DEFINE_OLD_STAT(__fxstat, fstat, , int)
DEFINE_OLD_STAT(__fxstat, fstat, 64, int)
#endif

PUBLIC int
statx(int folder, const char *path, int flags, unsigned mask, struct statx *status)
{
   struct stat64 old;

   path = JOIN(folder, path);
   if (!sim_tree_claims(path))
      return NEXT(statx)(folder, path, flags, mask, status);
   if (stat_node64(path, !(flags & AT_SYMLINK_NOFOLLOW), &old))
      return -1;

   *status = (struct statx){
      .stx_mask = STATX_BASIC_STATS,
      .stx_nlink = old.st_nlink,
      .stx_gid = old.st_gid,
      .stx_mode = old.st_mode,
      .stx_ino = old.st_ino,
      .stx_rdev_major = major(old.st_rdev),
      .stx_rdev_minor = minor(old.st_rdev),
   };
   return 0;
}

/* What opendir() hands out for a folder of ours. */
struct listing {
   const struct sim_node *_Atomic folder; /* NULL if this one is free */
   const struct sim_node *last;
   int fd; /* from fdopendir(), or -1 */
   struct dirent entry;
   struct dirent64 entry64;
};

static struct listing listings[32];

static struct listing *
get_listing(DIR *stream)
{
   return (uintptr_t)stream - (uintptr_t)listings < sizeof(listings) ? (struct listing *)stream
                                                                     : NULL;
}

static DIR *
open_listing(const char *path, int fd)
{
   const struct sim_node *folder = sim_tree_find(path, true);
   if (!folder)
      return NULL;

   for (size_t i = 0; S_ISDIR(folder->mode) && i < ARRAY_SIZE(listings); i++) {
      const struct sim_node *none = NULL;
      if (atomic_compare_exchange_strong(&listings[i].folder, &none, folder)) {
         listings[i].last = NULL;
         listings[i].fd = fd;
         return (DIR *)&listings[i];
      }
   }
   errno = S_ISDIR(folder->mode) ? EMFILE : ENOTDIR;
   return NULL;
}

PUBLIC DIR *
opendir(const char *path)
{
   return sim_tree_claims(path) ? open_listing(path, -1) : NEXT(opendir)(path);
}

PUBLIC DIR *
fdopendir(int fd)
{
   const char *path = JOIN(fd, ".");
   return sim_tree_claims(path) ? open_listing(path, fd) : NEXT(fdopendir)(fd);
}

#define DEFINE_READDIR(size)                                                              \
   PUBLIC struct dirent##size *readdir##size(DIR *stream)                                 \
   {                                                                                      \
      struct listing *listing = get_listing(stream);                                      \
      if (!listing)                                                                       \
         return NEXT(readdir##size)(stream);                                              \
                                                                                          \
      const struct sim_node *node = sim_tree_next(listing->folder, listing->last);        \
      if (!node)                                                                          \
         return NULL;                                                                     \
                                                                                          \
      struct dirent##size *entry = &listing->entry##size;                                 \
      listing->last = node;                                                               \
      entry->d_ino = sim_tree_get_inode(node);                                            \
      entry->d_reclen = sizeof(*entry);                                                   \
      entry->d_type = IFTODT(node->mode);                                                 \
      snprintf(entry->d_name, sizeof(entry->d_name), "%s", strrchr(node->path, '/') + 1); \
      return entry;                                                                       \
   }

DEFINE_READDIR()
DEFINE_READDIR(64)

PUBLIC void
rewinddir(DIR *stream)
{
   struct listing *listing = get_listing(stream);

   if (listing)
      listing->last = NULL;
   else
      NEXT(rewinddir)(stream);
}

PUBLIC int
dirfd(DIR *stream)
{
   struct listing *listing = get_listing(stream);

   if (!listing)
      return NEXT(dirfd)(stream);
   if (listing->fd < 0)
      listing->fd = sim_tree_open(listing->folder->path, O_RDONLY | O_CLOEXEC);
   return listing->fd;
}

PUBLIC int
closedir(DIR *stream)
{
   struct listing *listing = get_listing(stream);

   if (!listing)
      return NEXT(closedir)(stream);
   if (listing->fd >= 0)
      close(listing->fd);
   listing->folder = NULL;
   return 0;
}

PUBLIC int
access(const char *path, int mode)
{
   if (!sim_tree_claims(path))
      return NEXT(access)(path, mode);

   const struct sim_node *node = sim_tree_find(path, true);
   if (!node)
      return -1;

   /* R_OK, W_OK and X_OK are the permission bits of other users. */
   if (!(mode & ~node->mode))
      return 0;
   errno = EACCES;
   return -1;
}

PUBLIC int
faccessat(int folder, const char *path, int mode, int flags)
{
   path = JOIN(folder, path);
   return sim_tree_claims(path) ? access(path, mode) : NEXT(faccessat)(folder, path, mode, flags);
}

PUBLIC ssize_t
readlink(const char *path, char *target, size_t size_B)
{
   if (!sim_tree_claims(path))
      return NEXT(readlink)(path, target, size_B);

   const struct sim_node *node = sim_tree_find(path, false);
   if (!node || !node->target) {
      errno = node ? EINVAL : ENOENT;
      return -1;
   }

   size_B = strnlen(node->target, size_B);
   memcpy(target, node->target, size_B);
   return (ssize_t)size_B;
}

PUBLIC ssize_t
readlinkat(int folder, const char *path, char *target, size_t size_B)
{
   path = JOIN(folder, path);
   if (sim_tree_claims(path))
      return readlink(path, target, size_B);
   return NEXT(readlinkat)(folder, path, target, size_B);
}

PUBLIC ssize_t
__readlink_chk(const char *path, char *target, size_t size_B, size_t buffer_size_B)
{
   if (sim_tree_claims(path) && size_B <= buffer_size_B)
      return readlink(path, target, size_B);
   return NEXT(__readlink_chk)(path, target, size_B, buffer_size_B);
}

PUBLIC char *
realpath(const char *path, char *resolved)
{
   if (!sim_tree_claims(path))
      return NEXT(realpath)(path, resolved);

   const struct sim_node *node = sim_tree_find(path, true);
   if (!node)
      return NULL;
   return resolved ? memcpy(resolved, node->path, strlen(node->path) + 1) : strdup(node->path);
}

PUBLIC char *
__realpath_chk(const char *path, char *resolved, size_t size_B)
{
   if (sim_tree_claims(path) && size_B >= PATH_MAX)
      return realpath(path, resolved);
   return NEXT(__realpath_chk)(path, resolved, size_B);
}

PUBLIC int
ioctl(int fd, unsigned long request, ...)
{
   va_list arguments;
   int result;

   va_start(arguments, request);
   void *argument = va_arg(arguments, void *);
   va_end(arguments);

   if (!sim_device_ioctl(fd, request, argument, &result))
      return NEXT(ioctl)(fd, request, argument);
   if (result >= 0)
      return result;
   errno = -result;
   return -1;
}

PUBLIC ssize_t
read(int fd, void *to, size_t size_B)
{
   ssize_t result;

   if (!sim_device_read(fd, to, size_B, &result))
      return NEXT(read)(fd, to, size_B);
   if (result >= 0)
      return result;
   errno = (int)-result;
   return -1;
}

PUBLIC ssize_t
__read_chk(int fd, void *to, size_t size_B, size_t buffer_size_B)
{
   if (size_B <= buffer_size_B)
      return read(fd, to, size_B);
   return NEXT(__read_chk)(fd, to, size_B, buffer_size_B);
}

PUBLIC int
close(int fd)
{
   return sim_device_close(fd, NEXT(close));
}

/* NOLINTEND(bugprone-macro-parentheses) */
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
