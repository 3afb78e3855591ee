/* SPDX-License-Identifier: MIT */

/* What the device says about itself: Linux's xe_query.c. */

#include <errno.h>
#include <string.h>
#include <time.h>

#include "sim/drm/gem.h"
#include "sim/drm/lock.h"
#include "sim/intel/gpu.h"
#include "sim/intel/xe.h"
#include "util/clock.h"

#define ADDRESS_BITS    48
#define NORMAL_PRIORITY 1

#define DSS_MASK_B  16
#define BANK_MASK_B 8
#define EU_MASK_B   8

struct reply {
   size_t size_B;
   uint8_t bytes[256];
};

static void
append(struct reply *reply, const void *data, size_t size_B)
{
   memcpy(reply->bytes + reply->size_B, data, size_B);
   reply->size_B += size_B;
}

#define APPEND(reply, type, ...) append(reply, &(struct type){__VA_ARGS__}, sizeof(struct type))

static uint32_t
get_page_size(const struct sim_intel_chip *chip)
{
   return chip->local_memory_GiB ? SIM_INTEL_LOCAL_PAGE_B : SIM_PAGE_B;
}

static void
describe_engines(const struct sim_intel_chip *chip, struct reply *reply)
{
   APPEND(reply, xe_list, SIM_NUM_ENGINES);
   APPEND(reply, xe_engine, {XE_ENGINE_RENDER});
   APPEND(reply, xe_engine, {XE_ENGINE_COPY});
}

static void
describe_regions(const struct sim_intel_chip *chip, struct reply *reply)
{
   const uint64_t local_B = (uint64_t)chip->local_memory_GiB << 30;

   APPEND(reply, xe_list, local_B ? 2 : 1);
   APPEND(reply, xe_memory_region, XE_MEMORY_SYSTEM, 0, SIM_PAGE_B, SIM_INTEL_SYSTEM_MEMORY_B);
   if (local_B)
      APPEND(reply, xe_memory_region, XE_MEMORY_LOCAL, 1, get_page_size(chip), local_B, 0, local_B);
}

static void
describe_configuration(const struct sim_intel_chip *chip, struct reply *reply)
{
   APPEND(reply, xe_list, sizeof(struct xe_configuration) / sizeof(uint64_t));
   APPEND(reply, xe_configuration, chip->device_id | chip->revision << 16,
          chip->local_memory_GiB > 0, get_page_size(chip), ADDRESS_BITS, NORMAL_PRIORITY);
}

static void
describe_gts(const struct sim_intel_chip *chip, struct reply *reply)
{
   /* Only a chip that states its own version has one here. */
   const unsigned ip = chip->ip >= 1270 ? chip->ip : 0;
   const bool has_local = chip->local_memory_GiB;

   APPEND(reply, xe_list, 1);
   APPEND(reply, xe_gt, .reference_clock_hz = chip->timestamp_khz * 1000,
          .near_mem_regions = BITFIELD_BIT(has_local), .far_mem_regions = has_local,
          .ip_major = ip / 100, .ip_minor = ip % 100, .ip_revision = ip ? chip->revision : 0);
}

/* The firmware's table of limits is empty, so drivers use their own. */
static void
describe_nothing(const struct sim_intel_chip *chip, struct reply *reply)
{
}

static void
append_mask(struct reply *reply, enum xe_topology_type type, uint32_t size_B, unsigned count)
{
   const uint32_t mask[DSS_MASK_B / 4] = {BITFIELD_MASK(count)};

   APPEND(reply, xe_topology_mask, 0, type, size_B);
   append(reply, mask, size_B);
}

static void
describe_topology(const struct sim_intel_chip *chip, struct reply *reply)
{
   const bool is_xe2 = chip->ip >= 2000;

   append_mask(reply, XE_TOPOLOGY_DSS_GEOMETRY, DSS_MASK_B, chip->num_subslices);
   append_mask(reply, XE_TOPOLOGY_DSS_COMPUTE, DSS_MASK_B, is_xe2 ? chip->num_subslices : 0);
   append_mask(reply, XE_TOPOLOGY_L3_BANK, BANK_MASK_B, ALIGN_UP(chip->num_subslices, 8));
   append_mask(reply, is_xe2 ? XE_TOPOLOGY_SIMD16_EU_PER_DSS : XE_TOPOLOGY_EU_PER_DSS, EU_MASK_B,
               chip->eus_per_subslice);
}

static void
describe_oa_units(const struct sim_intel_chip *chip, struct reply *reply)
{
   APPEND(reply, xe_oa_units, .count = 1);
   APPEND(reply, xe_oa_unit, .type = XE_OA_UNIT_OAG,
          .capabilities = XE_OA_CAPS_BASE | XE_OA_CAPS_SYNCS,
          .timestamp_hz = chip->timestamp_khz * UINT64_C(1000) << sim_intel_get_time_shift(chip),
          .num_engines = 1);
   APPEND(reply, xe_engine_id, XE_ENGINE_RENDER);
}

static void
describe_firmware(const struct sim_intel_chip *chip, struct reply *reply)
{
   APPEND(reply, xe_firmware_version, .major = 1, .minor = 13, .patch = 4);
}

static void
reserve_cycles(const struct sim_intel_chip *chip, struct reply *reply)
{
   reply->size_B = sizeof(struct xe_engine_cycles);
}

static int
read_cycles(struct xe_engine_cycles *cycles)
{
   const clockid_t clock = cycles->clock_id;

   if (cycles->engine.engine_class >= SIM_NUM_ENGINES || cycles->engine.instance ||
       cycles->engine.gt_id)
      return -EINVAL;
   if (clock != CLOCK_MONOTONIC && clock != CLOCK_MONOTONIC_RAW && clock != CLOCK_REALTIME &&
       clock != CLOCK_BOOTTIME && clock != CLOCK_TAI)
      return -EINVAL;

   cycles->width_bits = sim_intel_get_timestamp_bits(sim_intel_gpu.chip);
   cycles->cpu_ns = gp_get_time_ns(clock);
   cycles->cycles = sim_intel_read_timestamp();
   cycles->cpu_delta_ns = gp_get_time_ns(clock) - cycles->cpu_ns;
   return 0;
}

int
sim_xe_query(struct sim_file *file, void *data)
{
   static void (*const describers[])(const struct sim_intel_chip *chip, struct reply *reply) = {
      [XE_QUERY_ENGINES] = describe_engines,      [XE_QUERY_MEM_REGIONS] = describe_regions,
      [XE_QUERY_CONFIG] = describe_configuration, [XE_QUERY_GT_LIST] = describe_gts,
      [XE_QUERY_HWCONFIG] = describe_nothing,     [XE_QUERY_GT_TOPOLOGY] = describe_topology,
      [XE_QUERY_ENGINE_CYCLES] = reserve_cycles,  [XE_QUERY_UC_FW_VERSION] = describe_firmware,
      [XE_QUERY_OA_UNITS] = describe_oa_units,
   };
   struct xe_query *args = data;
   struct reply reply = {0};

   if (args->extensions || args->reserved[0] || args->reserved[1] ||
       args->id >= ARRAY_SIZE(describers))
      return -EINVAL;

   describers[args->id](sim_intel_gpu.chip, &reply);
   if (!args->size_B) {
      args->size_B = reply.size_B;
      return 0;
   }

   if (args->size_B != reply.size_B)
      return -EINVAL;
   if (!args->data)
      return -EFAULT;
   if (args->id == XE_QUERY_ENGINE_CYCLES)
      return read_cycles(sim_user_pointer(args->data));
   memcpy(sim_user_pointer(args->data), reply.bytes, reply.size_B);
   return 0;
}
