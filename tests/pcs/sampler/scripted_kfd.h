/* SPDX-License-Identifier: MIT */

/* A kernel whose answers a test sets, for the chips, revisions and failures that the virtual GPU
 * does not have. Linking it replaces ioctl() and the reading of KFD's topology.
 */

#ifndef TESTS_SCRIPTED_KFD_H
#define TESTS_SCRIPTED_KFD_H

#include "registers/kfd_ioctl.h"

#define SCRIPTED_GPU_ID 4711

struct scripted_kfd {
   uint32_t gfx_version;
   uint32_t revision;
   struct kfd_pc_sample_info offered[2];
   uint32_t num_offered;
   /* A sampler of another process, if it has an interval. */
   struct kfd_pc_sample_info other;
   /* Becomes that between the next query and create. */
   struct kfd_pc_sample_info latecomer;
   /* The errno of each operation. */
   int errors[KFD_IOCTL_PCS_OP_STOP + 1];

   /* The operations that succeeded, apart from queries, each with a space after it. */
   char history[256];
   struct kfd_pc_sample_info created;
};

extern struct scripted_kfd kfd;

#endif
