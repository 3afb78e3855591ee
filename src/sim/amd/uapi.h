/* SPDX-License-Identifier: MIT */

/* What Linux 6.12's include/uapi/drm/amdgpu_drm.h has and Debian 12's copy lacks. */

#ifndef SIM_AMD_UAPI_H
#define SIM_AMD_UAPI_H

#include <amdgpu_drm.h>
#include <assert.h>
#include <stddef.h>
#include <stdint.h>

#define SIM_AMDGPU_INFO_MAX_IBS           0x22
#define SIM_AMDGPU_INFO_GPUVM_FAULT       0x23
#define SIM_AMDGPU_CHUNK_ID_CP_GFX_SHADOW 0x0a
#define SIM_AMDGPU_VRAM_TYPE_LPDDR5       12

/* Fields that older headers call padding. */
#define SIM_AMDGPU_DEVICE_PCIE_GEN_B \
   (offsetof(struct drm_amdgpu_info_device, num_hw_gfx_contexts) + 4)
#define SIM_AMDGPU_DEVICE_PCIE_LANES_B \
   (offsetof(struct drm_amdgpu_info_device, max_gs_waves_per_vgt) + 4)
#define SIM_AMDGPU_HW_IP_DISCOVERY_VERSION_B \
   (offsetof(struct drm_amdgpu_info_hw_ip, available_rings) + 4)

/* What follows tcc_disabled_mask in struct drm_amdgpu_info_device. */
#define SIM_AMDGPU_DEVICE_TAIL_B (offsetof(struct drm_amdgpu_info_device, tcc_disabled_mask) + 8)

struct sim_amdgpu_device_tail {
   uint64_t min_engine_clock, min_memory_clock;
   uint32_t tcp_cache_size, num_sqc_per_wgp, sqc_data_cache_size, sqc_inst_cache_size;
   uint32_t gl1c_cache_size, gl2c_cache_size;
   uint64_t mall_size;
   uint32_t enabled_rb_pipes_mask_hi;
   uint32_t shadow_size, shadow_alignment, csa_size, csa_alignment;
   uint32_t padding;
};

static_assert(sizeof(struct sim_amdgpu_device_tail) == 72, "as in Linux");

#endif
