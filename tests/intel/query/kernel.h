/* SPDX-License-Identifier: MIT */

/* The least that a driver needs of each kernel driver to run a query. */

#ifndef TESTS_QUERY_KERNEL_H
#define TESTS_QUERY_KERNEL_H

#include <sys/mman.h>

#include "intel/intel_kernel.h"
#include "support.h"

#define DEVICE_ADDRESS  0x400000u
#define DEVICE_BUFFER_B 0x10000u

/* Two contexts on the render engine, and a buffer that both see at DEVICE_ADDRESS. */
struct device {
   int fd;
   /* Only i915 needs its handle. */
   uint32_t buffer;
   uint8_t *memory;
   uint32_t contexts[2];
};

static inline void
map_buffer(struct device *device, uint64_t offset_B)
{
   device->memory =
      mmap(NULL, DEVICE_BUFFER_B, PROT_READ | PROT_WRITE, MAP_SHARED, device->fd, (off_t)offset_B);
   CHECK(device->memory != MAP_FAILED);
}

struct kernel {
   void (*init)(struct device *device);
   /* A stream of periodic reports, for the first context. */
   int (*open_stream)(const struct device *device, const struct intel_plan *plan,
                      uint64_t config_id);
   /* Run the batch at the start of the buffer, and wait for it. */
   void (*run)(const struct device *device, uint32_t context);
};

extern const struct kernel i915_kernel, xe_kernel;

#endif
