/* SPDX-License-Identifier: MIT */

#ifndef AC_PCS_TOPOLOGY_H
#define AC_PCS_TOPOLOGY_H

#include <stdbool.h>
#include <stdint.h>

/* A GPU, or one partition of it, as KFD describes it in sysfs. */
struct ac_kfd_node {
   uint32_t gfx_version;
   uint32_t num_xccs;
   bool simulated;
};

/* Returns -ENODEV if no node has that id. */
int
ac_kfd_find_node(uint32_t gpu_id, struct ac_kfd_node *out);

#endif
