/* SPDX-License-Identifier: MIT */

/* A chip as the amdgpu kernel driver describes it. */

#include <amdgpu_drm.h>
#include <xf86drm.h>

#include "amd/ac_chip.h"
#include "common/log.h"

/* cu_bitmap has four rows. Later engines use its third and fourth columns. */
#define CU_BITMAP_ROWS 4

static int
query(int drm_fd, uint32_t what, uint32_t firmware, void *answer, uint32_t size_B)
{
   struct drm_amdgpu_info request = {
      .return_pointer = (uintptr_t)answer,
      .return_size = size_B,
      .query = what,
      .query_fw.fw_type = firmware,
   };

   return drmIoctl(drm_fd, DRM_IOCTL_AMDGPU_INFO, &request);
}

int
ac_chip_from_fd(int drm_fd, bool simulated, const struct gpuprof_log *log,
                struct gpuprof_chip **out)
{
   struct drm_amdgpu_info_device device = {0};
   struct drm_amdgpu_info_firmware pfp = {0}, mec = {0};
   struct drm_amdgpu_info_vram_gtt memory = {0};

   if (query(drm_fd, AMDGPU_INFO_DEV_INFO, 0, &device, sizeof(device)) ||
       query(drm_fd, AMDGPU_INFO_FW_VERSION, AMDGPU_INFO_FW_GFX_PFP, &pfp, sizeof(pfp)) ||
       query(drm_fd, AMDGPU_INFO_FW_VERSION, AMDGPU_INFO_FW_GFX_MEC, &mec, sizeof(mec)) ||
       query(drm_fd, AMDGPU_INFO_VRAM_GTT, 0, &memory, sizeof(memory))) {
      const int error = errno;
      return gp_fail(log, -error, "amdgpu would not describe the GPU: %m");
   }

   struct gpuprof_amd_chip_desc desc = {
      .struct_size = sizeof(desc),
      .family = device.family,
      .external_rev = device.external_rev,
      .pci_device_id = device.device_id,
      .pci_rev = device.pci_rev,
      .num_se = device.num_shader_engines,
      .num_sa_per_se = device.num_shader_arrays_per_engine,
      .num_rb = device.num_rb_pipes,
      .num_l2 = device.num_tcc_blocks,
      .simulated = simulated,
      .rb_enabled_mask = device.enabled_rb_pipes_mask,
      .l2_disabled_mask = device.tcc_disabled_mask,
      .pfp_fw_version = pfp.ver,
      .mec_fw_version = mec.ver,
      .timestamp_khz = device.gpu_counter_freq,
      .max_shader_clock_khz = device.max_engine_clock,
      .max_memory_clock_khz = device.max_memory_clock,
      .vram_type = device.vram_type,
      .vram_bit_width = device.vram_bit_width,
      .vram_size_B = memory.vram_size,
   };

   for (uint32_t se = 0; se < MIN2(desc.num_se, GPUPROF_AMD_MAX_SE); se++) {
      for (uint32_t sa = 0; sa < MIN2(desc.num_sa_per_se, GPUPROF_AMD_MAX_SA_PER_SE); sa++) {
         const uint32_t column = se / CU_BITMAP_ROWS * GPUPROF_AMD_MAX_SA_PER_SE + sa;
         desc.cu_mask[se][sa] = device.cu_bitmap[se % CU_BITMAP_ROWS][column];
      }
   }

   return gpuprof_chip_create_amd(&desc, log, out);
}
