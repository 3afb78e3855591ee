/* SPDX-License-Identifier: MIT */

/** For AMD drivers that already know their GPU, or do not reach it through a DRM node. */

#ifndef GPUPROF_AMD_H
#define GPUPROF_AMD_H

#include <gpuprof/chip.h>

GPUPROF_BEGIN_DECLS

#define GPUPROF_AMD_MAX_SE        8
#define GPUPROF_AMD_MAX_SA_PER_SE 2

/** What the kernel reports in struct drm_amdgpu_info_device, under the same meanings. */
struct gpuprof_amd_chip_desc {
   uint32_t struct_size;
   /** AMDGPU_FAMILY_* and external_rev, which together name the chip. */
   uint32_t family;
   uint32_t external_rev;
   uint32_t pci_device_id;
   uint32_t pci_rev;
   /** Shader engines and arrays, harvested ones included. */
   uint32_t num_se;
   uint32_t num_sa_per_se;
   /** The active compute units of each array. An engine with none is harvested. */
   uint32_t cu_mask[GPUPROF_AMD_MAX_SE][GPUPROF_AMD_MAX_SA_PER_SE];
   /** Render backends and L2 channels (num_tcc_blocks), harvested ones included. */
   uint32_t num_rb;
   uint32_t num_l2;
   /** Non-zero on the virtual GPU. */
   uint32_t simulated;
   /** Zero, for either, means that nothing is harvested. */
   uint64_t rb_enabled_mask;
   uint64_t l2_disabled_mask;
   /** AMDGPU_INFO_FW_GFX_PFP and _MEC. On gfx11 they decide which packets are safe. */
   uint32_t pfp_fw_version;
   uint32_t mec_fw_version;
   uint32_t timestamp_khz;
   uint32_t max_shader_clock_khz;
   uint32_t max_memory_clock_khz;
   /** AMDGPU_VRAM_TYPE_*. */
   uint32_t vram_type;
   uint32_t vram_bit_width;
   /** Zero. */
   uint32_t reserved;
   uint64_t vram_size_B;
};

/** Returns -ENODEV for a chip that is not supported, and -EINVAL for an impossible topology. */
GPUPROF_API int
gpuprof_chip_create_amd(const struct gpuprof_amd_chip_desc *desc, const struct gpuprof_log *log,
                        struct gpuprof_chip **out);

/**
 * The 8 bytes, little-endian, that ROCm's .att files and AMD's decoder have before the tokens of a
 * gfx9 engine, for a trace of all four SIMDs of that CU. Returns 0 for any other generation, which
 * has no such header.
 */
GPUPROF_API uint64_t
gpuprof_amd_get_att_header(const struct gpuprof_chip *chip, uint32_t se, uint32_t cu);

GPUPROF_END_DECLS

#endif
