/* SPDX-License-Identifier: MIT */

#include "amd/code/ac_target.h"

#include <string.h>

#include "util/elf_file.h"
#include "util/macros.h"

#define MACHINE_MASK 0xff

struct target {
   uint8_t machine;
   const char *name;
   /* For generic code, how the names of the GPUs that run it start. */
   const char *family;
};

/* EF_AMDGPU_MACH in LLVM's llvm/BinaryFormat/ELF.h. */
static const struct target targets[] = {
   {0x2c, "gfx900"},
   {0x2d, "gfx902"},
   {0x2e, "gfx904"},
   {0x2f, "gfx906"},
   {0x30, "gfx908"},
   {0x31, "gfx909"},
   {0x3f, "gfx90a"},
   {0x32, "gfx90c"},
   {0x4c, "gfx942"},
   {0x4f, "gfx950"},
   {0x33, "gfx1010"},
   {0x34, "gfx1011"},
   {0x35, "gfx1012"},
   {0x42, "gfx1013"},
   {0x36, "gfx1030"},
   {0x37, "gfx1031"},
   {0x38, "gfx1032"},
   {0x39, "gfx1033"},
   {0x3e, "gfx1034"},
   {0x3d, "gfx1035"},
   {0x45, "gfx1036"},
   {0x41, "gfx1100"},
   {0x46, "gfx1101"},
   {0x47, "gfx1102"},
   {0x44, "gfx1103"},
   {0x43, "gfx1150"},
   {0x4a, "gfx1151"},
   {0x55, "gfx1152"},
   {0x58, "gfx1153"},
   {0x48, "gfx1200"},
   {0x4e, "gfx1201"},
   {0x49, "gfx1250"},
   {0x5a, "gfx1251"},
   {0x51, "gfx9-generic", "gfx90"},
   {0x5f, "gfx9-4-generic", "gfx9"},
   {0x52, "gfx10-1-generic", "gfx101"},
   {0x53, "gfx10-3-generic", "gfx103"},
   {0x54, "gfx11-generic", "gfx11"},
   {0x59, "gfx12-generic", "gfx120"},
};

static const struct target *
find_target(const struct gp_elf *elf)
{
   for (size_t i = 0; elf->machine == EM_AMDGPU && i < ARRAY_SIZE(targets); i++) {
      if (targets[i].machine == (elf->flags & MACHINE_MASK))
         return &targets[i];
   }
   return NULL;
}

const char *
ac_get_code_target(const struct gp_elf *elf)
{
   const struct target *target = find_target(elf);

   if (target)
      return target->name;
   return elf->machine == EM_AMDGPU || elf->machine == EM_NONE ? "" : NULL;
}

uint32_t
ac_get_target_machine(const char *target)
{
   for (size_t i = 0; i < ARRAY_SIZE(targets); i++) {
      if (strcmp(targets[i].name, target) == 0)
         return targets[i].machine;
   }
   return 0;
}

bool
ac_code_runs_on(const struct gp_elf *elf, const char *target)
{
   const struct target *own = find_target(elf);

   /* A driver's packed pipeline names some chip of its generation, or of an earlier one. */
   if (!own || elf->type == ET_REL)
      return true;
   return own->family ? strncmp(target, own->family, strlen(own->family)) == 0
                      : strcmp(target, own->name) == 0;
}
