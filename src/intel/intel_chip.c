/* SPDX-License-Identifier: MIT */

#include "intel/intel_chip.h"

#include <assert.h>
#include <errno.h>
#include <i915_drm.h>
#include <stdlib.h>

#include "common/desc.h"
#include "common/log.h"
#include "util/ascii.h"

#define MAX_EUS_PER_SUBSLICE     16
#define L3_NODES_PER_COPY_ENGINE 2

#define NOMINAL_MIN_CLOCK_HZ 300000000
#define NOMINAL_MAX_CLOCK_HZ 1300000000
#define NOMINAL_REVISION     3

/* The suffix of a name that asks for the xe kernel driver, on a platform that both support. */
#define XE_SUFFIX "-xe"

/* Captures store the description as it is, so it may only grow. */
static_assert(sizeof(struct gpuprof_intel_chip_desc) == 1096, "the description has padding");

static bool
fits(uint32_t max_slices, uint32_t max_subslices, uint32_t max_eus)
{
   return max_slices <= GPUPROF_INTEL_MAX_SLICES && max_subslices <= GPUPROF_INTEL_MAX_SUBSLICES &&
          max_eus <= MAX_EUS_PER_SUBSLICE;
}

static bool
has_bit(const uint8_t *bits, uint32_t index)
{
   return bits[index / 8] >> index % 8 & 1;
}

bool
intel_chip_desc_set_topology(struct gpuprof_intel_chip_desc *desc, const void *topology,
                             size_t size_B)
{
   struct drm_i915_query_topology_info info;
   if (size_B < sizeof(info))
      return false;
   memcpy(&info, topology, sizeof(info));

   const uint8_t *data = (const uint8_t *)topology + sizeof(info);
   const size_t data_B = size_B - sizeof(info);
   if (!fits(info.max_slices, info.max_subslices, info.max_eus_per_subslice) || !data_B ||
       info.subslice_stride * 8 < info.max_subslices ||
       info.eu_stride * 8 < info.max_eus_per_subslice ||
       info.subslice_offset + (size_t)info.max_slices * info.subslice_stride > data_B ||
       info.eu_offset + (size_t)info.max_slices * info.max_subslices * info.eu_stride > data_B)
      return false;

   desc->max_slices = info.max_slices;
   desc->max_subslices = info.max_subslices;
   desc->max_eus_per_subslice = info.max_eus_per_subslice;
   memset(desc->eu_masks, 0, sizeof(desc->eu_masks));

   for (uint32_t slice = 0; slice < info.max_slices; slice++) {
      const uint8_t *subslices = data + info.subslice_offset + slice * info.subslice_stride;

      for (uint32_t sub = 0; has_bit(data, slice) && sub < info.max_subslices; sub++) {
         const uint8_t *eus =
            data + info.eu_offset + (slice * info.max_subslices + sub) * info.eu_stride;

         for (uint32_t eu = 0; has_bit(subslices, sub) && eu < info.max_eus_per_subslice; eu++)
            desc->eu_masks[slice][sub] |= has_bit(eus, eu) << eu;
      }
   }
   return true;
}

/* The groups of so many bits that have any set. */
static uint32_t
count_groups(uint64_t mask, uint32_t group_bits)
{
   uint32_t count = 0;

   for (; mask; mask >>= group_bits)
      count += (mask & BITFIELD_MASK(group_bits)) != 0;
   return count;
}

/* Source: GetL3NodeMask() and GetCopyEngineMask() in md_driver_ifc_linux_xe.cpp of Intel's
 * metrics-discovery, for which the equations are written. Its copy engines are not the kernel's.
 */
void
intel_chip_desc_set_l3_banks(struct gpuprof_intel_chip_desc *desc, uint64_t bank_mask)
{
   desc->num_l3_banks = __builtin_popcountll(bank_mask);
   desc->num_l3_nodes = count_groups(bank_mask, INTEL_L3_BANKS_PER_NODE);
   desc->num_copy_engines =
      count_groups(bank_mask, INTEL_L3_BANKS_PER_NODE * L3_NODES_PER_COPY_ENGINE);
}

static void
count_units(struct intel_chip *chip)
{
   for (uint32_t slice = 0; slice < chip->desc.max_slices; slice++) {
      for (uint32_t sub = 0; sub < chip->desc.max_subslices; sub++) {
         const uint16_t eu_mask = chip->desc.eu_masks[slice][sub];
         if (!eu_mask)
            continue;

         chip->slice_mask |= BITFIELD_BIT(slice);
         chip->subslice_masks[slice] |= UINT64_C(1) << sub;
         chip->num_subslices++;
         chip->num_eus += __builtin_popcount(eu_mask);
      }
   }
}

static void
describe(struct intel_chip *chip)
{
   const struct intel_platform *platform = chip->platform;
   const uint32_t num_slices = __builtin_popcount(chip->slice_mask);

   const struct gp_constant constants[INTEL_NUM_CONSTANTS] = {
      {"slices", num_slices},
      {"subslices", chip->num_subslices},
      {"eus", chip->num_eus},
      {"threads_per_eu", platform->threads_per_eu},
   };
   memcpy(chip->constants, constants, sizeof(constants));
   chip->base.constants = chip->constants;
   chip->base.num_constants = INTEL_NUM_CONSTANTS;

   snprintf(chip->generation, sizeof(chip->generation), platform->verx10 % 10 ? "gen%u.5" : "gen%u",
            platform->verx10 / 10);
   snprintf(chip->topology, sizeof(chip->topology), "%u subslices, %u EUs, %s", chip->num_subslices,
            chip->num_eus, chip->desc.kernel == GPUPROF_INTEL_XE ? "xe" : "i915");
   chip->base.info = (struct gpuprof_chip_info){
      .vendor = intel_vendor.name,
      .name = platform->family,
      .target = platform->name,
      .generation = chip->generation,
      .topology = chip->topology,
      .pci_device_id = chip->desc.pci_device_id,
      .timestamp_hz = chip->desc.timestamp_hz,
      .shader_clock_hz = chip->desc.max_clock_hz,
      .simulated = chip->desc.simulated,
      .reports_contexts = intel_oa_formats[platform->format].context.size_B != 0,
   };
}

int
gpuprof_chip_create_intel(const struct gpuprof_intel_chip_desc *caller_desc,
                          const struct gpuprof_log *log, struct gpuprof_chip **out)
{
   struct intel_chip *chip = calloc(1, sizeof(*chip));
   if (!chip)
      return gp_fail_no_memory(log);

   struct gpuprof_intel_chip_desc *desc = &chip->desc;
   gp_copy_desc(desc, caller_desc);
   desc->struct_size = sizeof(*desc);

   chip->platform = intel_platform_find(desc->pci_device_id);
   if (fits(desc->max_slices, desc->max_subslices, desc->max_eus_per_subslice))
      count_units(chip);

   int result = 0;
   if (!chip->platform) {
      result =
         gp_fail(log, -ENODEV, "Intel GPU 0x%04x is not supported; Haswell to Panther Lake are",
                 desc->pci_device_id);
   } else if (!chip->num_eus || !desc->timestamp_hz) {
      result = gp_fail(log, -EINVAL,
                       "impossible description of %s: it has no EU, too many, or no timestamp rate",
                       chip->platform->name);
   }
   if (result) {
      free(chip);
      return result;
   }

   chip->base.vendor = &intel_vendor;
   chip->base.log = log ? *log : (struct gpuprof_log){0};
   chip->base.bytes = desc;
   chip->base.size_B = sizeof(*desc);
   describe(chip);

   *out = &chip->base;
   return 0;
}

int
intel_chip_from_bytes(const void *bytes, size_t size_B, const struct gpuprof_log *log,
                      struct gpuprof_chip **out)
{
   struct gpuprof_intel_chip_desc desc = {0};

   memcpy(&desc, bytes, MIN2(size_B, sizeof(desc)));
   desc.struct_size = sizeof(desc);
   return gpuprof_chip_create_intel(&desc, log, out);
}

int
intel_chip_from_name(const char *name, const struct gpuprof_log *log, struct gpuprof_chip **out)
{
   const size_t length = strcspn(name, "-");
   const bool wants_xe = gp_ascii_equals(name + length, XE_SUFFIX);
   const struct intel_platform *platform = intel_platforms;

   while (!gp_ascii_matches(name, length, platform->family) &&
          !gp_ascii_matches(name, length, platform->name)) {
      if (++platform == intel_platforms + intel_num_platforms)
         return -ENOENT;
   }
   if (name[length] && !(wants_xe && platform->verx10 >= 120))
      return -ENOENT;

   struct gpuprof_intel_chip_desc desc = {
      .struct_size = sizeof(desc),
      .pci_device_id = platform->pci_device_id,
      .pci_rev = NOMINAL_REVISION,
      .kernel = wants_xe || platform->verx10 >= 200 ? GPUPROF_INTEL_XE : GPUPROF_INTEL_I915,
      .timestamp_hz = platform->timestamp_khz * UINT64_C(1000),
      .min_clock_hz = NOMINAL_MIN_CLOCK_HZ,
      .max_clock_hz = NOMINAL_MAX_CLOCK_HZ,
      .max_slices = platform->num_slices,
      .max_subslices = platform->subslices_per_slice,
      .max_eus_per_subslice = platform->eus_per_subslice,
   };
   for (uint32_t slice = 0; slice < desc.max_slices; slice++) {
      for (uint32_t sub = 0; sub < desc.max_subslices; sub++)
         desc.eu_masks[slice][sub] = BITFIELD_MASK(desc.max_eus_per_subslice);
   }
   return gpuprof_chip_create_intel(&desc, log, out);
}

const char *
intel_get_chip_name(uint32_t index)
{
   for (uint32_t i = 0; i < intel_num_platforms; i++) {
      const char *family = intel_platforms[i].family;
      if ((i == 0 || strcmp(family, intel_platforms[i - 1].family) != 0) && index-- == 0)
         return family;
   }
   return NULL;
}

void
intel_chip_destroy(struct gpuprof_chip *chip)
{
   free(chip);
}
