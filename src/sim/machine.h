/* SPDX-License-Identifier: MIT */

/* The devices that GPUPROF_SIM names.
 *
 * They share the lock, the buffers' memory, the scheduler and the numbering of jobs. Hardware and
 * driver state is kept once for each, in the manner of Linux's per-CPU variables: the DRM core
 * makes a device the thread's current one before it calls a driver, which then sees that device
 * alone.
 */

#ifndef SIM_MACHINE_H
#define SIM_MACHINE_H

#include <stdbool.h>
#include <stdint.h>

#define SIM_MAX_DEVICES 2

#define SIM_PCI_VENDOR_AMD   0x1002
#define SIM_PCI_VENDOR_INTEL 0x8086

struct sim_device {
   const struct sim_driver *driver;
   uint16_t vendor_id, device_id;
   uint8_t revision;
};

extern _Thread_local unsigned sim_current_device __attribute__((tls_model("initial-exec")));

/* The current device's item of an array that has one for each. */
#define SIM_PER_DEVICE(array) ((array)[sim_current_device])

/* Whether GPUPROF_SIM is set. If not, the library changes nothing. */
bool
sim_is_enabled(void);

/* 0 after saying once what is wrong with the variable. */
unsigned
sim_count_devices(void);

const struct sim_device *
sim_get_device(unsigned index);

#endif
