/* SPDX-License-Identifier: MIT */

/* The paths of the virtual GPU in /dev and /sys. They exist in memory only, and hide those of any
 * real GPU.
 */

#ifndef SIM_DRM_TREE_H
#define SIM_DRM_TREE_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

struct sim_node {
   char path[112];
   mode_t mode;
   unsigned minor;            /* of a device */
   const char *target;        /* of a link */
   char text[128];            /* of a file, unless it has... */
   const char *(*show)(void); /* ...this */
};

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
