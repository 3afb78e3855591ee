/* SPDX-License-Identifier: MIT */

/* The paths of the virtual GPU in /dev, /sys and /proc. They exist in memory only, and hide those
 * of any real GPU.
 */

#ifndef SIM_DRM_TREE_H
#define SIM_DRM_TREE_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#include "util/macros.h"

/* A driver may add this many. */
#define SIM_MAX_DRIVER_NODES 4128

struct sim_node {
   char path[112];
   _Atomic mode_t mode;       /* 0 once it is removed */
   unsigned device;           /* whose it is */
   unsigned minor;            /* of a device node */
   const char *target;        /* of a link */
   char text[128];            /* of a file, unless it has... */
   const char *(*show)(void); /* ...this... */
   const char *long_text;     /* ...or this */
};

/* The current device's folders in sysfs. */
const char *
sim_tree_get_pci_folder(void);
const char *
sim_tree_get_card_folder(void);

/* For a driver's add_paths(), and later with the lock held. The first returns the new path. */
const char *
sim_tree_add_folder(const char *folder, const char *name);
void
sim_tree_add_file(const char *folder, const char *name, const char *format, ...) PRINTFLIKE(3, 4);
void
sim_tree_add_long_file(const char *folder, const char *name, const char *lasting_text);
void
sim_tree_add_device(const char *folder, const char *name, unsigned minor);
void
sim_tree_add_attribute(const char *folder, const char *name, const char *(*show)(void));
void
sim_tree_remove_folder(const char *folder, const char *name);

/* For the *at() calls: the path itself or, if it starts at a descriptor of one of our folders, the
 * whole of it in `joined`, which holds PATH_MAX bytes.
 */
const char *
sim_tree_join(int folder, const char *path, char *joined);

/* Whether the answer for this path is ours to give. */
bool
sim_tree_claims(const char *path);

/* The node at a claimed path, or NULL with errno set. `follow` applies to the last part only. */
const struct sim_node *
sim_tree_find(const char *path, bool follow);

/* The entry of a folder that comes after `previous` (NULL for the first), or NULL. */
const struct sim_node *
sim_tree_next(const struct sim_node *folder, const struct sim_node *previous);

/* A number that no other node has. */
unsigned
sim_tree_get_inode(const struct sim_node *node);

/* As open(). */
int
sim_tree_open(const char *path, int flags);

#endif
