/* SPDX-License-Identifier: MIT */

/* What a runtime's trap handler does with a sample: it stores it in a double buffer. */

#ifndef SIM_KFD_TRAP_H
#define SIM_KFD_TRAP_H

#include "sim/drm/device.h"
#include "sim/kfd/sampler.h"

/* ROCr's inc/hsa_ven_amd_pc_sampling.h. */
struct sim_kfd_record {
   uint64_t pc, exec;
   uint32_t group[3];
   uint32_t wave_and_chiplet, hardware_id;
   uint32_t snapshot[3];
   uint64_t timestamp_ticks, correlation;
};

enum sim_kfd_fate {
   SIM_KFD_STORED,
   SIM_KFD_LOST,
   SIM_KFD_POSTPONED, /* the buffer is full: try again once the reader has had its turn */
};

sim_ioctl_handler sim_kfd_set_trap_handler;

enum sim_kfd_fate
sim_kfd_trap(unsigned gpu, enum sim_kfd_method method, const struct sim_kfd_record *record);

#endif
