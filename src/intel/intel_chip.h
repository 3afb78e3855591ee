/* SPDX-License-Identifier: MIT */

#ifndef INTEL_CHIP_H
#define INTEL_CHIP_H

#include <gpuprof/intel.h>

#include "common/chip.h"
#include "intel/intel_platform.h"

#define INTEL_NUM_CONSTANTS 4

struct intel_chip {
   struct gpuprof_chip base;
   struct gpuprof_intel_chip_desc desc;
   const struct intel_platform *platform;

   /* What is not fused off. */
   uint32_t slice_mask;
   uint64_t subslice_masks[GPUPROF_INTEL_MAX_SLICES];
   uint32_t num_subslices;
   uint32_t num_eus;

   struct gp_constant constants[INTEL_NUM_CONSTANTS];
   char generation[16];
   char topology[64];
};

static inline const struct intel_chip *
intel_chip(const struct gpuprof_chip *chip)
{
   return (const struct intel_chip *)chip;
}

/* For bounds on how fast counters run. A description that lacks it gets one above any GPU's. */
static inline double
intel_chip_get_max_clock_hz(const struct intel_chip *chip)
{
   return chip->desc.max_clock_hz ? (double)chip->desc.max_clock_hz : 3e9;
}

#define INTEL_L3_BANKS_PER_NODE 4

/* Take a description's topology from a struct drm_i915_query_topology_info, which both kinds of
 * recording also store. Returns false if it is malformed or too large.
 */
bool
intel_chip_desc_set_topology(struct gpuprof_intel_chip_desc *desc, const void *topology,
                             size_t size_B);

/* Count the banks, nodes and copy engines of xe's mask of L3 banks. */
void
intel_chip_desc_set_l3_banks(struct gpuprof_intel_chip_desc *desc, uint64_t bank_mask);

int
intel_chip_from_fd(int drm_fd, bool simulated, const struct gpuprof_log *log,
                   struct gpuprof_chip **out);

int
intel_chip_from_name(const char *name, const struct gpuprof_log *log, struct gpuprof_chip **out);

int
intel_chip_from_bytes(const void *bytes, size_t size_B, const struct gpuprof_log *log,
                      struct gpuprof_chip **out);

const char *
intel_get_chip_name(uint32_t index);

void
intel_chip_destroy(struct gpuprof_chip *chip);

extern const struct gp_vendor intel_vendor;

#endif
