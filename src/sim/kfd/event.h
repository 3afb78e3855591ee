/* SPDX-License-Identifier: MIT */

/* KFD events, and the HSA signals through which a GPU raises them. */

#ifndef SIM_KFD_EVENT_H
#define SIM_KFD_EVENT_H

#include "sim/drm/device.h"

/* amd_signal_t, in ROCr's inc/amd_hsa_signal.h. */
struct sim_kfd_signal {
   int64_t kind, value;
   uint64_t mailbox;
   uint32_t event_id, reserved;
   uint64_t start_ticks, end_ticks;
};

sim_ioctl_handler sim_kfd_create_event, sim_kfd_destroy_event, sim_kfd_set_event,
   sim_kfd_reset_event, sim_kfd_wait_events;

/* The signal with this handle; NULL for the handle 0, or after reporting a fault. */
struct sim_kfd_signal *
sim_kfd_get_signal(uint64_t handle);

/* Wakes those who wait for a signal whose value has changed. */
void
sim_kfd_interrupt(const struct sim_kfd_signal *signal);

/* Tells the runtime of a reset, as kfd_signal_reset_event() does. */
void
sim_kfd_announce_hang(unsigned gpu);

#endif
