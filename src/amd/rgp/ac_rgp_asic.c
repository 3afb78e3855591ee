/* SPDX-License-Identifier: MIT */

/* Between a chip and the ASIC info chunk. */

#include <amdgpu_drm.h>
#include <string.h>

#include "amd/ac_generation.h"
#include "amd/rgp/ac_rgp_private.h"

#define KIB 1024

#define SIMULATED_MARK " (simulated)"

/* What Mesa writes for a clock that the kernel does not give, since RGP cannot take 0. */
#define FALLBACK_SHADER_CLOCK_HZ 1300000000
#define FALLBACK_MEMORY_CLOCK_HZ 687000000

/* InitializeGpuChipProperties in PAL's gfx9Device.cpp and gfx12Device.cpp; for gfx9, Mesa's
 * src/amd/common/ac_gpu_info.c. RDNA's VGPRs are counted as for waves of 32. The steps are those of
 * allocation, where RADV writes those in which a shader's registers encode its needs.
 */
static const struct registers {
   uint32_t vgprs_per_simd;
   uint32_t vgpr_steps_per_simd;
   /* 0 where each wave has a step of its own. */
   uint32_t sgprs_per_simd;
   uint32_t sgpr_step;
   uint32_t lds_step_B;
} gcn = {256, 64, 800, 16, 512}, rdna1 = {1024, 128, 0, 128, 512}, rdna2 = {1024, 64, 0, 128, 1024},
  rdna4 = {1536, 64, 0, 128, 512};

/* Levels and versions: PAL, shared/inc/sqtt_file_format.h. Caches: Mesa, as above, which asks the
 * kernel from gfx11.5 on; those stay unknown.
 */
static const struct {
   uint32_t level;
   uint32_t sqtt_version;
   const struct registers *registers;
   uint32_t primitives_per_se;
   uint32_t l0_size_B;
   uint32_t l1_size_B;
   uint32_t l2_channel_size_B;
} generations[] = {
   [AC_GFX9] = {0x5, 0x6, &gcn, 1, 16 * KIB, 0, 256 * KIB},
   [AC_GFX10_1] = {0x7, 0x7, &rdna1, 2, 16 * KIB, 128 * KIB, 256 * KIB},
   [AC_GFX10_3] = {0x9, 0x7, &rdna2, 1, 16 * KIB, 128 * KIB, 256 * KIB},
   [AC_GFX11] = {0xc, 0xb, &rdna2, 1, 32 * KIB, 256 * KIB, 256 * KIB},
   [AC_GFX11_5] = {0xd, 0xb, &rdna2, 1},
   [AC_GFX12] = {0x10, 0xc, &rdna4, 1},
};

/* The chips that depart from their generation; 0 where they do not. VGPRs: PAL, as above. L2:
 * Mesa, as above.
 */
static const struct {
   const char *name;
   uint32_t vgprs_per_simd;
   uint32_t l2_channel_size_B;
} exceptions[] = {
   {"rembrandt", 0, 512 * KIB},   {"raphael", 0, 128 * KIB}, {"mendocino", 0, 128 * KIB},
   {"navi31", 1536, 0},           {"navi32", 1536, 0},       {"phoenix", 0, 512 * KIB},
   {"hawk_point1", 0, 512 * KIB}, {"strix_halo", 1536, 0},   {"raven2", 0, 64 * KIB},
};

/* PAL, as above. */
static const uint32_t memory_types[] = {
   [AMDGPU_VRAM_TYPE_DDR3] = 0x3,   [AMDGPU_VRAM_TYPE_DDR4] = 0x4,   [AMDGPU_VRAM_TYPE_DDR5] = 0x5,
   [AMDGPU_VRAM_TYPE_GDDR5] = 0x12, [AMDGPU_VRAM_TYPE_GDDR6] = 0x13, [AMDGPU_VRAM_TYPE_HBM] = 0x20,
   [AC_VRAM_TYPE_LPDDR4] = 0x30,    [AC_VRAM_TYPE_LPDDR5] = 0x31,
};

static void
fill_topology(const struct ac_chip *chip, struct ac_rgp_asic_info *asic)
{
   const struct gpuprof_amd_chip_desc *desc = &chip->desc;
   uint32_t fewest_cus = UINT32_MAX;

   for (uint32_t se = 0; se < desc->num_se; se++) {
      for (uint32_t sa = 0; sa < desc->num_sa_per_se; sa++) {
         asic->cu_mask[se][sa] = desc->cu_mask[se][sa];
         if (desc->cu_mask[se][sa])
            fewest_cus = MIN2(fewest_cus, (uint32_t)__builtin_popcount(desc->cu_mask[se][sa]));
      }
   }
   asic->num_se = desc->num_se;
   asic->cus_per_se = fewest_cus * desc->num_sa_per_se;
   asic->primitives_per_clock = desc->num_se * generations[chip->gfx_level].primitives_per_se;
}

static void
fill_memory(const struct ac_chip *chip, struct ac_rgp_asic_info *asic)
{
   const struct gpuprof_amd_chip_desc *desc = &chip->desc;
   uint32_t l2_channel_size_B = generations[chip->gfx_level].l2_channel_size_B;

   for (size_t i = 0; i < ARRAY_SIZE(exceptions); i++) {
      if (strcmp(exceptions[i].name, chip->base.info.name) != 0)
         continue;
      if (exceptions[i].vgprs_per_simd)
         asic->vgprs_per_simd = exceptions[i].vgprs_per_simd;
      if (exceptions[i].l2_channel_size_B)
         l2_channel_size_B = exceptions[i].l2_channel_size_B;
   }

   asic->l0_size_B = generations[chip->gfx_level].l0_size_B;
   asic->l1_size_B = generations[chip->gfx_level].l1_size_B;
   asic->l2_size_B =
      l2_channel_size_B * __builtin_popcount(BITFIELD_MASK(desc->num_l2) & ~desc->l2_disabled_mask);
   asic->vram_size_B = desc->vram_size_B;
   asic->vram_bit_width = desc->vram_bit_width;

   if (desc->vram_type < ARRAY_SIZE(memory_types)) {
      asic->memory_type = memory_types[desc->vram_type];
      asic->memory_ops_per_clock = ac_get_memory_ops_per_clock(desc->vram_type);
   }
}

static bool
is_apu(const struct gpuprof_amd_chip_desc *desc)
{
   /* AMDGPU_FAMILY_AI, _NV, _GC_11_0_0 and _GC_12_0_0 in Linux's amdgpu_drm.h are discrete. */
   return desc->family != 141 && desc->family != 143 && desc->family != 145 && desc->family != 152;
}

/* The constants are those that RADV 25 writes for every chip. */
void
ac_rgp_fill_asic_info(const struct ac_chip *chip, struct ac_rgp_asic_info *asic)
{
   const struct gpuprof_chip_info *info = &chip->base.info;
   const struct registers *registers = generations[chip->gfx_level].registers;
   const uint64_t memory_clock_hz = chip->desc.max_memory_clock_khz * UINT64_C(1000);

   *asic = (struct ac_rgp_asic_info){
      .header = {.type = AC_RGP_ASIC_INFO, .minor_version = 5},
      .flags = AC_RGP_ASIC_PS1_EVENT_TOKENS,
      .trace_shader_clock_hz =
         info->shader_clock_hz ? info->shader_clock_hz : FALLBACK_SHADER_CLOCK_HZ,
      .trace_memory_clock_hz = memory_clock_hz ? memory_clock_hz : FALLBACK_MEMORY_CLOCK_HZ,
      .pci_device_id = chip->desc.pci_device_id,
      .pci_rev = chip->desc.pci_rev,
      .vgprs_per_simd = registers->vgprs_per_simd,
      .sgprs_per_simd = registers->sgprs_per_simd ? registers->sgprs_per_simd
                                                  : registers->sgpr_step * chip->waves_per_simd,
      .simds_per_cu = chip->generation->simds_per_cu,
      .waves_per_simd = chip->waves_per_simd,
      .min_sgprs = registers->sgpr_step,
      .sgpr_step = registers->sgpr_step,
      .num_contexts = 8,
      .gpu_type = is_apu(&chip->desc) ? AC_RGP_GPU_INTEGRATED : AC_RGP_GPU_DISCRETE,
      .gfx_level = generations[chip->gfx_level].level,
      .lds_size_B = 64 * KIB,
      .lds_step_B = registers->lds_step_B,
      .timestamp_hz = info->timestamp_hz,
      .max_shader_clock_hz = info->shader_clock_hz,
      .max_memory_clock_hz = memory_clock_hz,
   };
   fill_topology(chip, asic);
   fill_memory(chip, asic);
   asic->min_vgprs = asic->vgpr_step = asic->vgprs_per_simd / registers->vgpr_steps_per_simd;

   snprintf(asic->name, sizeof(asic->name), "%s%s", info->name,
            info->simulated ? SIMULATED_MARK : "");
   for (size_t i = 0; info->name[i]; i++) {
      if (asic->name[i] >= 'a' && asic->name[i] <= 'z')
         asic->name[i] += 'A' - 'a';
   }
}

uint32_t
ac_rgp_get_sqtt_version(const struct ac_chip *chip)
{
   return generations[chip->gfx_level].sqtt_version;
}

bool
ac_rgp_asic_is_simulated(const struct ac_rgp_asic_info *asic)
{
   return memmem(asic->name, sizeof(asic->name), SIMULATED_MARK, strlen(SIMULATED_MARK));
}

bool
ac_rgp_describe_chip(const struct ac_rgp_asic_info *asic, struct gpuprof_amd_chip_desc *desc)
{
   *desc = (struct gpuprof_amd_chip_desc){
      .struct_size = sizeof(*desc),
      .pci_device_id = asic->pci_device_id,
      .pci_rev = asic->pci_rev,
      .num_se = asic->num_se,
      .num_sa_per_se = 1,
      .timestamp_khz = asic->timestamp_hz / 1000,
      .max_shader_clock_khz = asic->max_shader_clock_hz / 1000,
      .max_memory_clock_khz = asic->max_memory_clock_hz / 1000,
      .vram_bit_width = asic->vram_bit_width,
      .vram_size_B = asic->vram_size_B,
      .simulated = ac_rgp_asic_is_simulated(asic),
   };

   for (uint32_t se = 0; se < GPUPROF_AMD_MAX_SE; se++) {
      for (uint32_t sa = 0; sa < GPUPROF_AMD_MAX_SA_PER_SE; sa++) {
         desc->cu_mask[se][sa] = asic->cu_mask[se][sa];
         if (asic->cu_mask[se][sa]) {
            desc->num_se = MAX2(desc->num_se, se + 1);
            desc->num_sa_per_se = MAX2(desc->num_sa_per_se, sa + 1);
         }
      }
   }

   for (uint32_t i = 0; asic->memory_type && i < ARRAY_SIZE(memory_types); i++) {
      if (memory_types[i] == asic->memory_type)
         desc->vram_type = i;
   }

   for (uint32_t level = 0; level < ARRAY_SIZE(generations); level++) {
      if (generations[level].level == asic->gfx_level) {
         ac_chip_desc_set_family(desc, level);
         return true;
      }
   }
   return false;
}

int
ac_rgp_load_asic_info(struct ac_rgp_chunk *chunk)
{
   struct ac_rgp_asic_info *asic = &chunk->rgp->asic;

   if (asic->header.size_B || chunk->header.major_version != 0)
      return 0;

   /* Versions before 0.4 end sooner, but those files have no counters either. */
   int result = ac_rgp_chunk_require(chunk, "the description of the GPU", 0,
                                     chunk->header.minor_version >= 4
                                        ? offsetof(struct ac_rgp_asic_info, reserved)
                                        : sizeof(asic->header));
   if (!result)
      result = ac_rgp_chunk_read(chunk, "", 0, asic, MIN2(chunk->size_B, sizeof(*asic)));
   if (result)
      return result;

   asic->header.size_B = chunk->size_B;
   chunk->used = true;
   return 0;
}
