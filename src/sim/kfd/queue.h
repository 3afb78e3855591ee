/* SPDX-License-Identifier: MIT */

/* AQL queues, and the thread that watches their doorbells and runs their packets. */

#ifndef SIM_KFD_QUEUE_H
#define SIM_KFD_QUEUE_H

#include "sim/drm/device.h"

sim_ioctl_handler sim_kfd_create_queue, sim_kfd_update_queue, sim_kfd_destroy_queue;

#endif
