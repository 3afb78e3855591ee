/* SPDX-License-Identifier: MIT */

/* The DRM core: open files and their ioctls. A driver adds its own on top. */

#ifndef SIM_DRM_DEVICE_H
#define SIM_DRM_DEVICE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include "sim/drm/handle.h"
#include "sim/drm/vm.h"
#include "sim/machine.h"

#define SIM_DRM_MAJOR    226
#define SIM_RENDER_MINOR 128 /* of the first device, whose primary node has 0 */
#define SIM_KFD_MINOR    255 /* /dev/kfd is one more node of the first device */

#define sim_user_pointer(address) ((void *)(uintptr_t)(address))

/* One open() of a node, shared by its duplicates. */
struct sim_file {
   struct sim_file *next;
   uint32_t id;
   unsigned device;
   unsigned users; /* ioctls under way and unfinished jobs */
   struct sim_handles buffers, syncobjs;
   struct sim_vm vm;
};

/* Returns the result or a negative errno. */
typedef int
sim_ioctl_handler(struct sim_file *file, void *data);

struct sim_ioctl {
   const char *name; /* for GPUPROF_SIM_INJECT */
   unsigned long request;
   sim_ioctl_handler *handle; /* NULL for an operation that its ioctl counts by itself */
};

struct sim_driver {
   const char *name;
   int major, minor;
   bool fakes_window_fences; /* see fake_window_fence() */
   size_t file_size_B;       /* of the driver's structure, which opens with a struct sim_file */
   const struct sim_ioctl *ioctls;       /* ends with a NULL name */
   void (*add_paths)(void);              /* beyond those of every PCI and DRM device */
   void (*start)(void);                  /* called once the injections are known; may be NULL */
   void (*close)(struct sim_file *file); /* may be NULL */
};

/* These take the lock themselves. */

/* Reads the settings, unless that has been done. Returns 0 or a negative errno. */
int
sim_device_start(void);

/* Returns a descriptor or a negative errno. */
int
sim_device_open(unsigned minor, int flags);

/* If an open file with no name is a node that another process opened, as DRI3 hands out, puts a
 * node of this process's device in its place and returns true.
 */
bool
sim_device_adopt(int fd, uint64_t file_system, uint64_t inode);

/* The minor number of the node that an open regular file stands for, or -1 if it is no node. */
int
sim_device_get_minor(int fd, uint64_t file_system, uint64_t inode);

/* Returns false if the call is not for the virtual GPU. A negative *result is an errno. */
bool
sim_device_ioctl(int fd, unsigned long request, void *argument, int *result);
bool
sim_device_read(int fd, void *to, size_t size_B, ssize_t *result);

/* Closes a descriptor with the function given, and releases the file if that was its last. */
int
sim_device_close(int fd, int (*close_fd)(int fd));

/* With the lock held: releases the files that are closed and idle. */
void
sim_device_release_closed_files(void);

#endif
