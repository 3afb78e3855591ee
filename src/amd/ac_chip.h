/* SPDX-License-Identifier: MIT */

#ifndef AC_CHIP_H
#define AC_CHIP_H

#include <gpuprof/amd.h>

#include "common/chip.h"

enum ac_gfx_level {
   AC_GFX9,
   AC_GFX10_1,
   AC_GFX10_3,
   AC_GFX11,
   AC_GFX11_5,
   AC_GFX12,
};

#define AC_CUS_PER_WGP   2
#define AC_SIMDS_PER_CU  2
#define AC_SIMDS_PER_WGP (AC_CUS_PER_WGP * AC_SIMDS_PER_CU)

#define AC_NUM_CONSTANTS 6

/* The kernel's types of memory that older headers do not name. */
#define AC_VRAM_TYPE_LPDDR4 11
#define AC_VRAM_TYPE_LPDDR5 12

struct ac_family;
struct ac_generation;

struct ac_chip {
   struct gpuprof_chip base;
   struct gpuprof_amd_chip_desc desc;
   const struct ac_family *family;
   const struct ac_generation *generation;
   enum ac_gfx_level gfx_level;

   uint32_t se_mask;
   uint32_t num_cus;
   /* The places for CUs in an array, harvested ones included. */
   uint32_t cus_per_sa;
   uint32_t waves_per_simd;

   struct gp_constant constants[AC_NUM_CONSTANTS];
   char topology[48];
};

static inline const struct ac_chip *
ac_chip(const struct gpuprof_chip *chip)
{
   return (const struct ac_chip *)chip;
}

/* Set the family and external_rev of a description that has only its pci_device_id and its CUs, as
 * files from other tools do. Of the chips with that id, or else of all in the generation, it gets
 * the smallest that has room for those CUs, or else the largest.
 */
void
ac_chip_desc_set_family(struct gpuprof_amd_chip_desc *desc, enum ac_gfx_level gfx_level);

/* Transfers in each memory clock, for one of the kernel's types of memory; 0 if unknown. */
uint32_t
ac_get_memory_ops_per_clock(uint32_t vram_type);

int
ac_chip_from_fd(int drm_fd, bool simulated, const struct gpuprof_log *log,
                struct gpuprof_chip **out);

int
ac_chip_from_name(const char *name, const struct gpuprof_log *log, struct gpuprof_chip **out);

int
ac_chip_from_bytes(const void *bytes, size_t size_B, const struct gpuprof_log *log,
                   struct gpuprof_chip **out);

const char *
ac_get_chip_name(uint32_t index);

void
ac_chip_destroy(struct gpuprof_chip *chip);

extern const struct gp_vendor ac_vendor;

#endif
