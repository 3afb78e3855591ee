/* SPDX-License-Identifier: MIT */

/* The INFO ioctl: amdgpu_info_ioctl() in Linux's amdgpu_kms.c. */

#include <errno.h>
#include <string.h>

#include "sim/amd/amdgpu.h"
#include "sim/amd/gpu.h"
#include "sim/amd/uapi.h"
#include "sim/drm/gem.h"
#include "util/macros.h"

#define MMR_GB_ADDR_CONFIG 0x263e

#define GiB (UINT64_C(1) << 30)

static int
reply(const struct drm_amdgpu_info *query, const void *data, size_t size_B)
{
   memcpy(sim_user_pointer(query->return_pointer), data, MIN2(size_B, query->return_size));
   return 0;
}

static int
reply_32(const struct drm_amdgpu_info *query, uint32_t value)
{
   return reply(query, &value, sizeof(value));
}

static int
reply_64(const struct drm_amdgpu_info *query, uint64_t value)
{
   return reply(query, &value, sizeof(value));
}

static void
put_32(void *structure, size_t offset_B, uint32_t value)
{
   memcpy((char *)structure + offset_B, &value, sizeof(value));
}

/* Returns the mask of render backends. SEs from the fifth on use the last two columns of the
 * bitmap: gfx_v11_0_get_cu_info().
 */
static uint64_t
describe_engines(const struct sim_amd_chip *chip, struct drm_amdgpu_info_device *info)
{
   uint64_t rb_mask = 0;

   for (unsigned se = 0; se < chip->count.ses; se++) {
      for (unsigned sa = 0; sa < chip->count.sas_per_se; sa++) {
         for (unsigned wgp = 0; wgp < chip->count.wgps_per_sa; wgp++) {
            if (sim_amd_get_wgp_mask(chip, se, sa) >> wgp & 1)
               info->cu_bitmap[se % 4][sa + se / 4 * 2] |= 3u << 2 * wgp;
         }
      }

      info->cu_active_number += 2 * sim_amd_count_wgps(chip, se);
   }

   for (unsigned rb = 0; rb < chip->count.ses * chip->count.rbs_per_se; rb++)
      rb_mask |= (uint64_t)sim_amd_has_rb(chip, rb) << rb;
   return rb_mask;
}

/* The fixed figures are those of Mesa's dumps, src/amd/drm-shim/amdgpu_devices.c. */
static struct drm_amdgpu_info_device
describe_device(const struct sim_amd_chip *chip)
{
   const struct sim_amd_platform *platform = chip->platform;

   return (struct drm_amdgpu_info_device){
      .device_id = chip->id.device,
      .external_rev = chip->id.external_revision,
      .pci_rev = chip->id.revision,
      .family = chip->id.family,
      .num_shader_engines = chip->count.ses,
      .num_shader_arrays_per_engine = chip->count.sas_per_se,
      .gpu_counter_freq = platform->reference_mhz * 1000,
      .max_engine_clock = platform->shader_mhz * 1000,
      .max_memory_clock = platform->memory_mhz * 1000,
      .num_rb_pipes = chip->count.ses * chip->count.rbs_per_se,
      .num_hw_gfx_contexts = 8,
      .ids_flags = platform->is_apu ? AMDGPU_IDS_FLAGS_FUSION : 0,
      .virtual_address_offset = SIM_AMD_VA_BOTTOM,
      .virtual_address_max = SIM_AMD_VA_HOLE_START,
      .virtual_address_alignment = SIM_PAGE_B,
      .pte_fragment_size = 2 << 20,
      .gart_page_size = SIM_PAGE_B,
      .vram_type = platform->is_apu                   ? SIM_AMDGPU_VRAM_TYPE_LPDDR5
                   : platform->generation == SIM_GFX9 ? AMDGPU_VRAM_TYPE_HBM
                                                      : AMDGPU_VRAM_TYPE_GDDR6,
      .vram_bit_width = chip->size.bus_bits,
      .gc_double_offchip_lds_buf = 1,
      .wave_front_size = platform->generation == SIM_GFX9 ? 64 : 32,
      .num_shader_visible_vgprs = chip->size.vgprs_per_simd,
      .num_cu_per_sh = 2 * chip->count.wgps_per_sa,
      .num_tcc_blocks = chip->count.gl2cs,
      .gs_vgt_table_depth = 32,
      .gs_prim_buffer_depth = 1792,
      .max_gs_waves_per_vgt = 32,
      .high_va_offset = SIM_AMD_VA_HOLE_END,
      .high_va_max = SIM_AMD_VA_HOLE_END | SIM_AMD_VA_TOP,
      .tcc_disabled_mask = chip->missing_gl2cs,
   };
}

static int
reply_device(const struct drm_amdgpu_info *query)
{
   const struct sim_amd_chip *chip = sim_gpu.chip;
   struct drm_amdgpu_info_device head = describe_device(chip);
   uint64_t rb_mask = describe_engines(chip, &head);
   struct sim_amdgpu_device_tail tail = {
      .min_engine_clock = head.max_engine_clock / 4,
      .min_memory_clock = head.max_memory_clock / 4,
      .mall_size = (uint64_t)chip->size.mall_MiB << 20,
      .enabled_rb_pipes_mask_hi = rb_mask >> 32,
   };

   head.enabled_rb_pipes_mask = rb_mask;
   put_32(&head, SIM_AMDGPU_DEVICE_PCIE_GEN_B, 4);
   put_32(&head, SIM_AMDGPU_DEVICE_PCIE_LANES_B, 16);

   /* The kernel knows the caches' sizes, in KiB, only from gfx11 on. */
   if (sim_gpu.generation >= SIM_GFX11) {
      tail.tcp_cache_size = 32;
      tail.num_sqc_per_wgp = 1;
      tail.sqc_data_cache_size = 16;
      tail.sqc_inst_cache_size = 32;
      tail.gl1c_cache_size = 256;
      tail.gl2c_cache_size = chip->size.l2_KiB;
   }

   uint8_t whole[SIM_AMDGPU_DEVICE_TAIL_B + sizeof(tail)];
   memcpy(whole, &head, SIM_AMDGPU_DEVICE_TAIL_B);
   memcpy(whole + SIM_AMDGPU_DEVICE_TAIL_B, &tail, sizeof(tail));
   return reply(query, whole, sizeof(whole));
}

static int
reply_hw_ip(const struct drm_amdgpu_info *query)
{
   const uint8_t *version = sim_gpu.chip->gc_version;
   uint32_t type = query->query_hw_ip.type;
   struct drm_amdgpu_info_hw_ip info = {0};

   if (type >= AMDGPU_HW_IP_NUM || query->query_hw_ip.ip_instance)
      return -EINVAL;

   if (sim_amdgpu_get_max_ibs(type)) {
      info.hw_ip_version_major = version[0];
      info.ib_start_alignment = info.ib_size_alignment = SIM_AMD_IB_ALIGNMENT_B;
      info.available_rings =
         BITFIELD_MASK(type == AMDGPU_HW_IP_GFX ? 1 : SIM_AMD_NUM_COMPUTE_RINGS);
      put_32(&info, SIM_AMDGPU_HW_IP_DISCOVERY_VERSION_B,
             version[0] << 16 | version[1] << 8 | version[2]);
   }
   return reply(query, &info, sizeof(info));
}

static int
reply_firmware(const struct drm_amdgpu_info *query)
{
   const struct sim_amd_platform *platform = sim_gpu.chip->platform;
   struct drm_amdgpu_info_firmware info = {0};

   if (query->query_fw.fw_type == AMDGPU_INFO_FW_GFX_ME)
      info.ver = platform->firmware.me;
   else if (query->query_fw.fw_type == AMDGPU_INFO_FW_GFX_PFP)
      info.ver = platform->firmware.pfp;
   else if (query->query_fw.fw_type == AMDGPU_INFO_FW_GFX_MEC)
      info.ver = platform->firmware.mec;
   info.feature = info.ver ? platform->firmware.feature : 0;
   return reply(query, &info, sizeof(info));
}

static struct drm_amdgpu_heap_info
describe_heap(uint64_t size_B)
{
   return (struct drm_amdgpu_heap_info){
      .total_heap_size = size_B,
      .usable_heap_size = size_B,
      .max_allocation = size_B / 4 * 3,
   };
}

static int
reply_memory(const struct drm_amdgpu_info *query)
{
   uint64_t vram_B = sim_gpu.chip->platform->is_apu ? GiB : 8 * GiB, gtt_B = 8 * GiB;
   const struct drm_amdgpu_info_vram_gtt sizes = {vram_B, vram_B, gtt_B};
   const struct drm_amdgpu_memory_info heaps = {describe_heap(vram_B), describe_heap(vram_B),
                                                describe_heap(gtt_B)};

   if (query->query == AMDGPU_INFO_VRAM_GTT)
      return reply(query, &sizes, sizeof(sizes));
   return reply(query, &heaps, sizeof(heaps));
}

static int
reply_sensor(const struct drm_amdgpu_info *query)
{
   switch (query->sensor_info.type) {
   case AMDGPU_INFO_SENSOR_GFX_SCLK:
   case AMDGPU_INFO_SENSOR_STABLE_PSTATE_GFX_SCLK:
      return reply_32(query, sim_gpu.chip->platform->shader_mhz);
   case AMDGPU_INFO_SENSOR_GFX_MCLK:
   case AMDGPU_INFO_SENSOR_STABLE_PSTATE_GFX_MCLK:
      return reply_32(query, sim_gpu.chip->platform->memory_mhz);
   default:
      return -EINVAL;
   }
}

static int
reply_max_ibs(const struct drm_amdgpu_info *query)
{
   uint32_t limits[AMDGPU_HW_IP_NUM];

   for (uint32_t type = 0; type < AMDGPU_HW_IP_NUM; type++)
      limits[type] = sim_amdgpu_get_max_ibs(type);
   return reply(query, limits, sizeof(limits));
}

int
sim_amdgpu_info(struct sim_file *file, void *data)
{
   const struct drm_amdgpu_info *query = data;

   if (!query->return_size || !query->return_pointer)
      return -EINVAL;

   switch (query->query) {
   case AMDGPU_INFO_ACCEL_WORKING:
      return reply_32(query, 1);
   case AMDGPU_INFO_DEV_INFO:
      return reply_device(query);
   case AMDGPU_INFO_HW_IP_INFO:
      return reply_hw_ip(query);
   case AMDGPU_INFO_HW_IP_COUNT:
      return reply_32(query, sim_amdgpu_get_max_ibs(query->query_hw_ip.type) != 0);
   case AMDGPU_INFO_FW_VERSION:
      return reply_firmware(query);
   case AMDGPU_INFO_MEMORY:
   case AMDGPU_INFO_VRAM_GTT:
      return reply_memory(query);
   case AMDGPU_INFO_VRAM_USAGE:
   case AMDGPU_INFO_VIS_VRAM_USAGE:
   case AMDGPU_INFO_GTT_USAGE:
   case AMDGPU_INFO_NUM_BYTES_MOVED:
   case AMDGPU_INFO_NUM_EVICTIONS:
      return reply_64(query, 0);
   case AMDGPU_INFO_VRAM_LOST_COUNTER:
      return reply_32(query, sim_gpu.num_resets);
   case AMDGPU_INFO_TIMESTAMP:
      sim_gpu_follow_host_clock();
      return reply_64(query, sim_gpu_get_timestamp());
   case AMDGPU_INFO_SENSOR:
      return reply_sensor(query);
   case AMDGPU_INFO_READ_MMR_REG:
      if (query->read_mmr_reg.dword_offset != MMR_GB_ADDR_CONFIG || query->read_mmr_reg.count != 1)
         return -EFAULT;
      return reply_32(query, sim_gpu.chip->platform->gb_addr_config);
   case SIM_AMDGPU_INFO_MAX_IBS:
      return reply_max_ibs(query);
   case SIM_AMDGPU_INFO_GPUVM_FAULT:
      return reply(query, (uint64_t[2]){0}, sizeof(uint64_t[2]));
   default:
      return -EINVAL;
   }
}
