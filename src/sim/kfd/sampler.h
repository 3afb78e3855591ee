/* SPDX-License-Identifier: MIT */

/* The kernel's side of PC sampling: which GPU samples by which method, and how often. */

#ifndef SIM_KFD_SAMPLER_H
#define SIM_KFD_SAMPLER_H

#include "sim/drm/device.h"

/* In the order of their blocks in the trap handler's memory. */
enum sim_kfd_method {
   SIM_KFD_HOST_TRAP,
   SIM_KFD_STOCHASTIC,
   SIM_KFD_NUM_METHODS,
};

/* One method's timer on one GPU. It runs while the process has a dispatch there. */
struct sim_kfd_timer {
   uint64_t period_cycles; /* 0 unless this process has started sampling */
   uint64_t elapsed_cycles;
   uint64_t num_samples; /* since the start */
};

sim_ioctl_handler sim_kfd_pc_sample;

/* Makes the samplers of other processes, if any are injected. */
void
sim_kfd_init_samplers(void);

struct sim_kfd_timer *
sim_kfd_get_timer(unsigned gpu, enum sim_kfd_method method);

#endif
