/* SPDX-License-Identifier: MIT */

/* Boards for looking at counters and plans without a GPU: each family's whole die, and the virtual
 * GPU's harvested parts. Their clocks and firmware are nominal.
 */

#include <errno.h>

#include "amd/ac_family.h"
#include "util/ascii.h"

#define TIMESTAMP_KHZ    100000
#define SHADER_CLOCK_KHZ 2000000
#define FW_VERSION       2400

static const struct harvested_board {
   const char *name;
   const char *family;
   uint32_t missing_cus[GPUPROF_AMD_MAX_SE][GPUPROF_AMD_MAX_SA_PER_SE];
   uint32_t missing_l2;
   uint32_t missing_rbs;
} harvested_boards[] = {
   {"navi21-harvested", "navi21", {[1] = {~0u, ~0u}}},
   {"navi22-uneven", "navi22", {{0x000, 0x030}, {0x3c0, 0x003}}, 0x30},
   {"navi23-harvested", "navi23", {{0x03, 0x00}, {0x00, 0xc0}}, 0, 0x80},
   {"navi31-harvested", "navi31", {[2] = {~0u, ~0u}, [5] = {0x00, 0x0c}}},
};

static const struct ac_family *
find_family(const char *name)
{
   for (uint32_t i = 0; i < ac_num_families; i++) {
      const struct ac_family *family = &ac_families[i];
      if (gp_ascii_equals(name, family->name) || gp_ascii_equals(name, family->target))
         return family;
   }
   return NULL;
}

static const struct harvested_board *
find_harvested_board(const char *name)
{
   for (unsigned i = 0; i < ARRAY_SIZE(harvested_boards); i++) {
      if (gp_ascii_equals(name, harvested_boards[i].name))
         return &harvested_boards[i];
   }
   return NULL;
}

int
ac_chip_from_name(const char *name, const struct gpuprof_log *log, struct gpuprof_chip **out)
{
   const struct harvested_board *board = find_harvested_board(name);
   const struct ac_family *family = find_family(board ? board->family : name);
   if (!family)
      return -ENOENT;

   struct gpuprof_amd_chip_desc desc = {
      .struct_size = sizeof(desc),
      .family = family->kernel_family,
      .external_rev = family->first_rev,
      .pci_device_id = family->pci_device_id,
      .num_se = family->num_se,
      .num_sa_per_se = family->num_sa_per_se,
      .num_rb = family->num_se * family->rbs_per_se,
      .num_l2 = family->num_l2,
      .l2_disabled_mask = board ? board->missing_l2 : 0,
      .pfp_fw_version = FW_VERSION,
      .mec_fw_version = FW_VERSION,
      .timestamp_khz = TIMESTAMP_KHZ,
      .max_shader_clock_khz = SHADER_CLOCK_KHZ,
   };

   if (board && board->missing_rbs)
      desc.rb_enabled_mask = BITFIELD_MASK(desc.num_rb) & ~board->missing_rbs;
   for (uint32_t se = 0; se < desc.num_se; se++) {
      for (uint32_t sa = 0; sa < desc.num_sa_per_se; sa++) {
         desc.cu_mask[se][sa] =
            BITFIELD_MASK(family->cus_per_sa) & ~(board ? board->missing_cus[se][sa] : 0);
      }
   }
   return gpuprof_chip_create_amd(&desc, log, out);
}

const char *
ac_get_chip_name(uint32_t index)
{
   if (index < ac_num_families)
      return ac_families[index].name;

   index -= ac_num_families;
   return index < ARRAY_SIZE(harvested_boards) ? harvested_boards[index].name : NULL;
}
