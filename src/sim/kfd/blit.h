/* SPDX-License-Identifier: MIT */

/* The kernels with which ROCr copies and fills memory: the only ones that have an effect. */

#ifndef SIM_KFD_BLIT_H
#define SIM_KFD_BLIT_H

#include "sim/kfd/dispatch.h"

/* Returns false, having done nothing, if the dispatch is of another kernel. */
bool
sim_kfd_run_blit(const struct sim_kfd_dispatch_packet *packet,
                 const struct sim_kfd_descriptor *descriptor);

#endif
