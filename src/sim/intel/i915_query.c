/* SPDX-License-Identifier: MIT */

/* What the device says about itself: Linux's i915_getparam.c, i915_query.c and i915_ioctl.c. */

#include <errno.h>
#include <string.h>

#include "sim/intel/gpu.h"
#include "sim/intel/i915.h"

/* Newer than libdrm's header may be. */
#define PARAM_OA_TIMESTAMP_FREQUENCY 57

#define PERF_REVISION      7
#define MMAP_GTT_VERSION   4
#define CMD_PARSER_VERSION 10

/* Room for the largest reply, in any of its types. */
union reply {
   struct drm_i915_query_topology_info topology;
   struct drm_i915_query_engine_info engines;
   struct drm_i915_query_memory_regions regions;
   uint8_t bytes[256];
};

/* Returns the value or a negative errno. */
static int
get_parameter(const struct sim_intel_chip *chip, int parameter)
{
   switch (parameter) {
   case I915_PARAM_CHIPSET_ID:
      return chip->device_id;
   case I915_PARAM_REVISION:
      return chip->revision;
   case I915_PARAM_CS_TIMESTAMP_FREQUENCY:
      return (int)chip->timestamp_khz * 1000;
   case PARAM_OA_TIMESTAMP_FREQUENCY:
      return (int)chip->timestamp_khz * 1000 << sim_intel_get_time_shift(chip);
   case I915_PARAM_PERF_REVISION:
      return PERF_REVISION;
   case I915_PARAM_MMAP_GTT_VERSION:
      return MMAP_GTT_VERSION;
   case I915_PARAM_CMD_PARSER_VERSION:
      return chip->ip < 800 ? CMD_PARSER_VERSION : 0;
   case I915_PARAM_SLICE_MASK:
      return chip->ip < 1255 ? 1 : -EINVAL;
   case I915_PARAM_SUBSLICE_MASK:
      return chip->ip < 1255 ? (int)BITFIELD_MASK(chip->num_subslices) : -EINVAL;
   case I915_PARAM_SUBSLICE_TOTAL:
      return chip->num_subslices;
   case I915_PARAM_EU_TOTAL:
      return (int)sim_intel_count_eus(chip);
   case I915_PARAM_HAS_LLC:
      return chip->ip < 1255;
   case I915_PARAM_HAS_ALIASING_PPGTT:
      return chip->ip < 800 ? I915_GEM_PPGTT_ALIASING : I915_GEM_PPGTT_FULL;
   case I915_PARAM_HAS_CONTEXT_ISOLATION:
      return BITFIELD_MASK(SIM_NUM_ENGINES);
   case I915_PARAM_HAS_SCHEDULER:
      return chip->ip < 800 ? 0 : I915_SCHEDULER_CAP_ENABLED | I915_SCHEDULER_CAP_PRIORITY;
   case I915_PARAM_MMAP_VERSION:
   case I915_PARAM_HAS_GEM:
   case I915_PARAM_HAS_BLT:
   case I915_PARAM_HAS_EXECBUF2:
   case I915_PARAM_HAS_RELAXED_DELTA:
   case I915_PARAM_HAS_GEN7_SOL_RESET:
   case I915_PARAM_HAS_WAIT_TIMEOUT:
   case I915_PARAM_HAS_EXEC_NO_RELOC:
   case I915_PARAM_HAS_EXEC_HANDLE_LUT:
   case I915_PARAM_HAS_EXEC_SOFTPIN:
   case I915_PARAM_HAS_EXEC_ASYNC:
   case I915_PARAM_HAS_EXEC_FENCE:
   case I915_PARAM_HAS_EXEC_CAPTURE:
   case I915_PARAM_HAS_EXEC_BATCH_FIRST:
   case I915_PARAM_HAS_EXEC_FENCE_ARRAY:
   case I915_PARAM_HAS_EXEC_TIMELINE_FENCES:
   case I915_PARAM_HAS_USERPTR_PROBE:
      return 1;
   default:
      return -EINVAL;
   }
}

int
sim_i915_get_parameter(struct sim_file *file, void *data)
{
   const struct drm_i915_getparam *args = data;
   const int value = get_parameter(sim_intel_gpu.chip, args->param);

   if (value < 0 || !args->value)
      return value < 0 ? value : -EFAULT;
   *args->value = value;
   return 0;
}

int
sim_i915_read_register(struct sim_file *file, void *data)
{
   struct drm_i915_reg_read *args = data;

   if ((args->offset & ~(uint64_t)I915_REG_READ_8B_WA) != INTEL_REG_TIMESTAMP)
      return -EINVAL;
   args->val = sim_intel_read_timestamp();
   return 0;
}

static void
set_bits(uint8_t *bytes, unsigned count)
{
   for (unsigned i = 0; i < count; i++)
      bytes[i / 8] |= BITFIELD_BIT(i % 8);
}

static size_t
describe_topology(const struct sim_intel_chip *chip, union reply *reply)
{
   struct drm_i915_query_topology_info *topology = &reply->topology;
   uint8_t *masks = reply->bytes + sizeof(*topology);

   topology->max_slices = 1;
   topology->max_subslices = chip->num_subslices;
   topology->max_eus_per_subslice = chip->eus_per_subslice;
   topology->subslice_offset = 1;
   topology->subslice_stride = DIV_ROUND_UP(chip->num_subslices, 8);
   topology->eu_offset = topology->subslice_offset + topology->subslice_stride;
   topology->eu_stride = DIV_ROUND_UP(chip->eus_per_subslice, 8);

   set_bits(masks, 1);
   set_bits(masks + topology->subslice_offset, chip->num_subslices);
   masks += topology->eu_offset;
   for (unsigned i = 0; i < chip->num_subslices; i++, masks += topology->eu_stride)
      set_bits(masks, chip->eus_per_subslice);
   return masks - reply->bytes;
}

static size_t
describe_engines(struct drm_i915_query_engine_info *info)
{
   info->num_engines = SIM_NUM_ENGINES;
   for (unsigned i = 0; i < SIM_NUM_ENGINES; i++) {
      info->engines[i].engine.engine_class = i;
      info->engines[i].flags = I915_ENGINE_INFO_HAS_LOGICAL_INSTANCE;
   }
   return sizeof(*info) + SIM_NUM_ENGINES * sizeof(*info->engines);
}

static size_t
describe_regions(const struct sim_intel_chip *chip, struct drm_i915_query_memory_regions *info)
{
   const uint64_t sizes_B[] = {
      [I915_MEMORY_CLASS_SYSTEM] = SIM_INTEL_SYSTEM_MEMORY_B,
      [I915_MEMORY_CLASS_DEVICE] = (uint64_t)chip->local_memory_GiB << 30,
   };

   for (unsigned i = 0; i < ARRAY_SIZE(sizes_B) && sizes_B[i]; i++) {
      struct drm_i915_memory_region_info *region = &info->regions[info->num_regions++];

      region->region.memory_class = i;
      region->probed_size = region->unallocated_size = sizes_B[i];
      region->probed_cpu_visible_size = region->unallocated_cpu_visible_size = sizes_B[i];
   }
   return sizeof(*info) + info->num_regions * sizeof(*info->regions);
}

static int
answer(const struct drm_i915_query_item *item)
{
   const struct sim_intel_chip *chip = sim_intel_gpu.chip;
   union reply reply = {.bytes = {0}};
   size_t size_B;

   switch (item->query_id) {
   case DRM_I915_QUERY_PERF_CONFIG:
      return sim_i915_query_perf_config(item);
   case DRM_I915_QUERY_HWCONFIG_BLOB:
      return -ENODEV;
   case DRM_I915_QUERY_GEOMETRY_SUBSLICES:
      if (chip->ip < 1255)
         return -ENODEV;
      size_B = describe_topology(chip, &reply);
      break;
   case DRM_I915_QUERY_TOPOLOGY_INFO:
      size_B = describe_topology(chip, &reply);
      break;
   case DRM_I915_QUERY_ENGINE_INFO:
      size_B = describe_engines(&reply.engines);
      break;
   case DRM_I915_QUERY_MEMORY_REGIONS:
      size_B = describe_regions(chip, &reply.regions);
      break;
   default:
      return -EINVAL;
   }

   if (item->flags || (item->length && item->length < (int)size_B))
      return -EINVAL;
   if (item->length && !item->data_ptr)
      return -EFAULT;
   if (item->length)
      memcpy(sim_user_pointer(item->data_ptr), &reply, size_B);
   return (int)size_B;
}

int
sim_i915_query(struct sim_file *file, void *data)
{
   const struct drm_i915_query *args = data;
   struct drm_i915_query_item *items = sim_user_pointer(args->items_ptr);

   if (args->flags)
      return -EINVAL;
   if (args->num_items && !items)
      return -EFAULT;

   for (uint32_t i = 0; i < args->num_items; i++) {
      if (!items[i].query_id)
         return -EINVAL;
      items[i].length = answer(&items[i]);
   }
   return 0;
}
