/* SPDX-License-Identifier: MIT */

/* /dev/kfd, and the description of the machine in sysfs: node 0 is the CPU, the rest are GPUs. */

#ifndef SIM_KFD_TOPOLOGY_H
#define SIM_KFD_TOPOLOGY_H

void
sim_kfd_add_paths(void);

#endif
