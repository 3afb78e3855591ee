/* SPDX-License-Identifier: MIT */

#ifndef INTEL_PLATFORM_H
#define INTEL_PLATFORM_H

#include "intel/intel_oa_format.h"

/* The devices that share a file of metric sets. */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the order is that of the table. */
struct intel_platform {
   /* "tglgt2". Its metric sets are in oa-NAME.xml, if it has any. */
   const char *name;
   /* The usual code name, which means the first platform that has it. */
   const char *family;
   /* 75 for Haswell, 125 for DG2 and Meteor Lake, 200 for Xe2. */
   uint16_t verx10;
   enum intel_oa_format_id format;
   uint8_t threads_per_eu;

   /* A typical board. */
   uint16_t pci_device_id;
   uint8_t num_slices;
   uint8_t subslices_per_slice;
   uint8_t eus_per_subslice;
   uint32_t timestamp_khz;

   /* They end with 0. */
   const uint16_t *pci_ids;
};

extern const struct intel_platform intel_platforms[];
extern const uint32_t intel_num_platforms;

/* NULL for a device that is not supported. */
const struct intel_platform *
intel_platform_find(uint32_t pci_device_id);

/* Where the reports' time counts double, this many bits turn it into the command streamer's. */
static inline uint8_t
intel_platform_get_time_shift(const struct intel_platform *platform)
{
   return platform->format == INTEL_OA_A24U40_A14U32_B8_C8;
}

/* Whether a query can read the two PERFCNT registers. */
static inline bool
intel_platform_has_perfcnt(const struct intel_platform *platform)
{
   return platform->verx10 < 120;
}

/* The bit of a report's first dword that says that its context is valid; 0 if none does. */
static inline uint32_t
intel_platform_get_context_valid_bit(const struct intel_platform *platform)
{
   return platform->verx10 == 80                              ? 1u << 25
          : platform->verx10 >= 90 && platform->verx10 <= 110 ? 1u << 16
                                                              : 0;
}

#endif
