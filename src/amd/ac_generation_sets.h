/* SPDX-License-Identifier: MIT */

/* Sets of generations, for the tables of blocks. */

#ifndef AC_GENERATION_SETS_H
#define AC_GENERATION_SETS_H

#include "amd/ac_chip.h"

#define GFX10_1    BITFIELD_BIT(AC_GFX10_1)
#define GFX10_3    BITFIELD_BIT(AC_GFX10_3)
#define GFX10      (GFX10_1 | GFX10_3)
#define GFX11      (BITFIELD_BIT(AC_GFX11) | BITFIELD_BIT(AC_GFX11_5))
#define GFX12      BITFIELD_BIT(AC_GFX12)
#define TO_GFX11   (GFX10 | GFX11)
#define GFX10_3_ON (GFX10_3 | GFX11 | GFX12)
#define ALL        (TO_GFX11 | GFX12)

#endif
