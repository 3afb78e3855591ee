/* SPDX-License-Identifier: MIT */

/* The virtual GPU is a preloaded library that stands in for the kernel: see docs/virtual-gpu.md.
 *
 *    preload.c   catches the program's calls into libc
 *    machine.c   the one or two devices that there are
 *    drm/        what all GPUs share: nodes, sysfs, buffers, address spaces, fences, the scheduler
 *    amd/        the amdgpu ioctls and the hardware behind them
 *    intel/      the same for i915 and xe
 *    kfd/        the same for AMD's compute chips, behind /dev/kfd
 */

#ifndef SIM_SIM_H
#define SIM_SIM_H

#include "util/macros.h"

/* The canonical name of a chip given by code name or target, in any case, or NULL. */
PUBLIC const char *
gpuprof_sim_find_chip(const char *name);

/* The canonical names in turn, then NULL. */
PUBLIC const char *
gpuprof_sim_get_chip_name(unsigned index);

/* "amdgpu", "kfd", "i915" or "xe" for a chip, or NULL. */
PUBLIC const char *
gpuprof_sim_get_driver_name(const char *name);

#endif
