/* SPDX-License-Identifier: MIT */

/* The calls that are made to fail. */

#include "saboteur.h"

#include <amdgpu_drm.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <search.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "util/macros.h"

#define MAX_DESCRIPTORS 1024

#define NEXT(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))
#define IS_OURS()  (log_fd && get_owner(__builtin_return_address(0)) == OWNER_GPUPROF)

/* Begins a function, and declares the `site` of the call: 0 if it is not ours. */
#define MAY_FAIL(kind, failure)                                       \
   uint32_t site = 0;                                                 \
   if (IS_OURS() && must_fail(kind, __func__, find_site(), 0, &site)) \
   return failure

enum kind {
   ALLOCATION,
   IOCTL,
   WRITE,
   RESOURCE
};

static const struct {
   const char *name;
   int error;
} kinds[] = {
   [ALLOCATION] = {"allocation", ENOMEM},
   [IOCTL] = {"ioctl", EINVAL},
   [WRITE] = {"write", ENOSPC},
   [RESOURCE] = {"resource", EMFILE},
};

/* dlsym() allocates, so these cannot be looked up. */
void *
real_malloc(size_t size_B) __asm__("__libc_malloc");
void *
real_calloc(size_t count, size_t size_B) __asm__("__libc_calloc");
void *
real_realloc(void *block, size_t size_B) __asm__("__libc_realloc");
void
real_free(void *block) __asm__("__libc_free");

static int log_fd;
static uint32_t target, room_B;
static bool lasts;
static atomic_int countdown, num_buffers;
static atomic_bool is_broken[ARRAY_SIZE(kinds)];

/* The site for which libc is allocating. */
static _Thread_local uint32_t client __attribute__((tls_model("initial-exec")));

static uint32_t
read_number(const char *name, int base)
{
   const char *text = getenv(name);
   return text ? strtoul(text, NULL, base) : 0;
}

static __attribute__((constructor)) void
start(void)
{
   const char *path = getenv("SABOTEUR_LOG");

   target = read_number("SABOTEUR_SITE", 16);
   countdown = read_number("SABOTEUR_NTH", 10);
   lasts = read_number("SABOTEUR_LASTS", 10);
   room_B = read_number("SABOTEUR_ROOM", 10);
   if (path)
      log_fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
}

static __attribute__((destructor)) void
finish(void)
{
   int num_descriptors = 0;

   if (!log_fd)
      return;
   for (int fd = 0; fd < MAX_DESCRIPTORS; fd++)
      num_descriptors += fcntl(fd, F_GETFD) >= 0;
   report_leaks(log_fd);
   dprintf(log_fd, "held %d %d\n", num_buffers, num_descriptors);
}

static bool
must_fail(enum kind kind, const char *function, struct site site, uint32_t detail, uint32_t *hash)
{
   const int saved_errno = errno;

   *hash = site.hash + (detail & 0xffff);
   const bool fails = is_broken[kind] || (*hash == target && !--countdown);
   if (fails && lasts)
      is_broken[kind] = true;

   dprintf(log_fd, "%s %" PRIx32 " %s %s %" PRIxPTR ",%" PRIxPTR ",%" PRIxPTR ",%" PRIxPTR "\n",
           fails ? "fail" : "call", *hash, kinds[kind].name, function, site.offsets[0],
           site.offsets[1], site.offsets[2], site.offsets[3]);
   errno = fails ? kinds[kind].error : saved_errno;
   return fails;
}

static void *
track(void *block, uint32_t site)
{
   if (block && (site || client))
      remember_block(block, site ? site : client);
   return block;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

PUBLIC void *
malloc(size_t size_B)
{
   MAY_FAIL(ALLOCATION, NULL);
   return track(real_malloc(size_B), site);
}

PUBLIC void *
calloc(size_t count, size_t size_B)
{
   MAY_FAIL(ALLOCATION, NULL);
   return track(real_calloc(count, size_B), site);
}

PUBLIC void *
realloc(void *block, size_t size_B)
{
   MAY_FAIL(ALLOCATION, NULL);
   const uint32_t old_site = block ? forget_block(block) : 0;
   return track(real_realloc(block, size_B), site ? site : old_site);
}

PUBLIC void *
aligned_alloc(size_t alignment_B, size_t size_B)
{
   MAY_FAIL(ALLOCATION, NULL);
   return track(NEXT(aligned_alloc)(alignment_B, size_B), site);
}

PUBLIC void
free(void *block)
{
   if (block)
      forget_block(block);
   real_free(block);
}

PUBLIC char *
strdup(const char *text)
{
   MAY_FAIL(ALLOCATION, NULL);
   return track(NEXT(strdup)(text), site);
}

PUBLIC char *
strndup(const char *text, size_t length)
{
   MAY_FAIL(ALLOCATION, NULL);
   return track(NEXT(strndup)(text, length), site);
}

static int
print_for(uint32_t site, char **text, const char *format, va_list arguments)
{
   const int length = NEXT(vasprintf)(text, format, arguments);
   if (length >= 0)
      track(*text, site);
   return length;
}

PUBLIC int
vasprintf(char **text, const char *format, va_list arguments)
{
   MAY_FAIL(ALLOCATION, -1);
   return print_for(site, text, format, arguments);
}

PUBLIC int
asprintf(char **text, const char *format, ...)
{
   va_list arguments;

   MAY_FAIL(ALLOCATION, -1);
   va_start(arguments, format);
   const int length = print_for(site, text, format, arguments);
   va_end(arguments);
   return length;
}

PUBLIC void *
tsearch(const void *key, void **root, int (*compare)(const void *, const void *))
{
   __typeof__(tsearch) *next = NEXT(tsearch);
   void *node = tfind(key, root, compare);
   if (node)
      return node;

   MAY_FAIL(ALLOCATION, NULL);
   client = site;
   node = next(key, root, compare);
   client = 0;
   return node;
}

PUBLIC FILE *
open_memstream(char **text, size_t *size_B)
{
   MAY_FAIL(ALLOCATION, NULL);
   return NEXT(open_memstream)(text, size_B);
}

PUBLIC void *
mmap64(void *address, size_t size_B, int protection, int flags, int fd, off64_t offset_B)
{
   MAY_FAIL(ALLOCATION, MAP_FAILED);
   return NEXT(mmap64)(address, size_B, protection, flags, fd, offset_B);
}

PUBLIC int
pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
               void *data)
{
   MAY_FAIL(RESOURCE, EAGAIN);
   return NEXT(pthread_create)(thread, attributes, run, data);
}

PUBLIC int
memfd_create(const char *name, unsigned flags)
{
   MAY_FAIL(RESOURCE, -1);
   return NEXT(memfd_create)(name, flags);
}

PUBLIC int
eventfd(unsigned count, int flags)
{
   MAY_FAIL(RESOURCE, -1);
   return NEXT(eventfd)(count, flags);
}

PUBLIC int
inotify_init1(int flags)
{
   MAY_FAIL(RESOURCE, -1);
   return NEXT(inotify_init1)(flags);
}

PUBLIC int
inotify_add_watch(int fd, const char *path, uint32_t mask)
{
   MAY_FAIL(RESOURCE, -1);
   return NEXT(inotify_add_watch)(fd, path, mask);
}

PUBLIC int
open64(const char *path, int flags, ...)
{
   va_list arguments;

   MAY_FAIL(RESOURCE, -1);
   va_start(arguments, flags);
   const mode_t mode = va_arg(arguments, mode_t);
   va_end(arguments);
   return NEXT(open64)(path, flags, mode);
}

PUBLIC int
openat64(int folder, const char *path, int flags, ...)
{
   va_list arguments;

   MAY_FAIL(RESOURCE, -1);
   va_start(arguments, flags);
   const mode_t mode = va_arg(arguments, mode_t);
   va_end(arguments);
   return NEXT(openat64)(folder, path, flags, mode);
}

PUBLIC ssize_t
pwrite64(int fd, const void *data, size_t size_B, off64_t offset_B)
{
   MAY_FAIL(WRITE, -1);
   if (site && room_B) {
      if (offset_B >= room_B) {
         errno = ENOSPC;
         return -1;
      }
      size_B = MIN2(size_B, (size_t)(room_B - offset_B));
   }
   return NEXT(pwrite64)(fd, data, size_B, offset_B);
}

PUBLIC int
fallocate64(int fd, int mode, off64_t offset_B, off64_t size_B)
{
   MAY_FAIL(WRITE, -1);
   return NEXT(fallocate64)(fd, mode, offset_B, size_B);
}

PUBLIC int
renameat(int from_folder, const char *from, int to_folder, const char *to)
{
   MAY_FAIL(WRITE, -1);
   return NEXT(renameat)(from_folder, from, to_folder, to);
}

/* The driver's calls pass through our hooks, but their arguments are not on our stack. */
PUBLIC int
ioctl(int fd, unsigned long request, ...)
{
   va_list arguments;
   uint32_t hash;

   va_start(arguments, request);
   void *argument = va_arg(arguments, void *);
   va_end(arguments);

   const struct site site = log_fd ? find_site() : (struct site){0};
   const bool is_ours = site.is_through_libdrm || ((uintptr_t)argument > (uintptr_t)&arguments &&
                                                   (uintptr_t)argument < site.stack_end);
   if (!is_ours)
      return NEXT(ioctl)(fd, request, argument);

   char name[32];
   snprintf(name, sizeof(name), "ioctl:%02lx", _IOC_NR(request));
   num_buffers -= (uint32_t)request == DRM_IOCTL_GEM_CLOSE;
   if (must_fail(IOCTL, name, site, request, &hash))
      return -1;

   const int result = NEXT(ioctl)(fd, request, argument);
   num_buffers += (uint32_t)request == DRM_IOCTL_AMDGPU_GEM_CREATE && !result;
   return result;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
