/* SPDX-License-Identifier: MIT */

/* The driver of the compute chips: /dev/kfd, and as much of amdgpu as a compute runtime asks for.
 */

#ifndef SIM_KFD_KFD_H
#define SIM_KFD_KFD_H

#include "sim/drm/device.h"
#include "sim/kfd/chip.h"

void
sim_kfd_describe(const struct sim_kfd_chip *chip, struct sim_device *device);

#endif
