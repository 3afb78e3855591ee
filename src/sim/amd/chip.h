/* SPDX-License-Identifier: MIT */

/* The AMD chips that the virtual GPU can be. */

#ifndef SIM_AMD_CHIP_H
#define SIM_AMD_CHIP_H

#include <stdbool.h>
#include <stdint.h>

#define SIM_AMD_MAX_SES 6
#define SIM_AMD_MAX_SAS 2

/* Chips of one generation have the same blocks and events. gfx11.5 counts as gfx11. */
enum sim_amd_generation {
   SIM_GFX9, /* has thread trace, but no counters here */
   SIM_GFX10_1,
   SIM_GFX10_3,
   SIM_GFX11,
   SIM_GFX12,
   SIM_AMD_NUM_GENERATIONS,
};

/* What a class of chips has in common. */
struct sim_amd_platform {
   enum sim_amd_generation generation;
   bool is_apu;
   uint32_t gb_addr_config;
   struct {
      uint32_t me, pfp, mec, feature;
   } firmware;
   unsigned shader_mhz, memory_mhz;
   unsigned reference_mhz; /* the clock of GPU timestamps */
};

struct sim_amd_chip {
   const char *name, *target, *alias;
   const struct sim_amd_platform *platform;

   struct {
      uint16_t device;
      uint8_t revision, family, external_revision;
   } id;
   uint8_t gc_version[3];

   /* As designed, before harvesting. gfx9 has no WGPs: a pair of CUs counts as one. */
   struct {
      uint8_t ses, sas_per_se, wgps_per_sa;
      uint8_t near_wgps; /* those on the near side of the SPI */
      uint8_t rbs_per_se, gl2as, gl2cs, eas;
   } count;

   struct {
      uint16_t bus_bits, vgprs_per_simd, l2_KiB, mall_MiB;
   } size;

   /* A set bit is a missing unit. An SE with no WGP left is missing altogether. */
   uint8_t missing_wgps[SIM_AMD_MAX_SES][SIM_AMD_MAX_SAS];
   uint32_t missing_gl2cs, missing_rbs;
};

/* The chips in turn, then NULL. */
const struct sim_amd_chip *
sim_amd_get_chip(unsigned index);

/* By name, target or alias, in any case. NULL if there is none. */
const struct sim_amd_chip *
sim_amd_find_chip(const char *name);

static inline bool
sim_amd_is_gfx11_0(const struct sim_amd_chip *chip)
{
   return chip->gc_version[0] == 11 && chip->gc_version[1] == 0;
}

/* Render backends are numbered across the chip. */
bool
sim_amd_has_rb(const struct sim_amd_chip *chip, unsigned rb);

/* The WGPs that a shader array has; 0 for an array that does not exist. */
uint32_t
sim_amd_get_wgp_mask(const struct sim_amd_chip *chip, unsigned se, unsigned sa);

/* The WGPs that a shader engine has; 0 for a missing one. */
unsigned
sim_amd_count_wgps(const struct sim_amd_chip *chip, unsigned se);

#endif
