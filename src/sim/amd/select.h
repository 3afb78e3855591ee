/* SPDX-License-Identifier: MIT */

/* The blocks' select registers, and the way from a muxsel to the counter that it reads.
 *
 * Source: PAL, AddSpmCounter(), BuildGrbmGfxIndex(), BuildMuxselEncoding() and
 * WriteSelectRegisters() in src/core/hw/gfxip/gfx9/gfx9PerfExperiment.cpp and its gfx12 twin.
 *
 * Where PAL is silent or disagrees with itself, the model assumes:
 *  - Harvested units keep their numbers, in GRBM_GFX_INDEX and in muxsels, and count 0.
 *  - GE2_SE's muxsel instance is the physical SE. PAL uses the virtual SE on gfx10.3, and 0 later.
 *  - Navi32 and Strix Halo have five WGPs on the near side of the SPI, as PAL's chip constants say.
 *    Its Linux back end sets four for all of gfx11.
 */

#ifndef SIM_AMD_SELECT_H
#define SIM_AMD_SELECT_H

#include <stdbool.h>
#include <stdint.h>

#include "registers/amd_perfmon.h"
#include "sim/amd/block.h"

/* Stands for the global segment where a function takes an SE. */
#define SIM_GLOBAL_SEGMENT SIM_AMD_MAX_SES

struct sim_muxsel {
   unsigned block, sa, instance;
   unsigned counter; /* twice the wire, plus 1 for its high half */
};

/* What half of a wire carries. */
struct sim_selection {
   struct sim_amd_unit unit;
   unsigned event;
   unsigned mode;     /* SPM_MODE_* */
   unsigned quarters; /* how many of the four SIMDs or cache banks feed the counter */
};

static inline bool
sim_mode_is_32_bit(unsigned mode)
{
   return mode == SPM_MODE_32BIT_CLAMP || mode == SPM_MODE_32BIT_NO_CLAMP;
}

/* The block that this register selects events of, or NULL. */
const struct sim_amd_block *
sim_select_get_block(uint32_t offset);

/* Writes a select register in the units that GRBM_GFX_INDEX names. Ignores other registers. */
void
sim_select_write(uint32_t offset, uint32_t value, uint32_t grbm_index);

typedef void
sim_unit_visitor(const struct sim_amd_unit *unit, unsigned simds, void *data);

/* Visits the units that GRBM_GFX_INDEX names, missing ones too, each with the SIMDs that are
 * reached. `part` is the instance of DMA, or the half of an RMI, that a register belongs to.
 */
void
sim_select_visit(const struct sim_amd_block *block, unsigned part, uint32_t grbm_index,
                 sim_unit_visitor *visit, void *data);

/* How many of the four SIMDs or cache banks feed a counter of SQ or SQ_WGP. */
unsigned
sim_select_count_quarters(uint32_t select, unsigned simds);

struct sim_muxsel
sim_muxsel_decode(unsigned segment, uint16_t bits);

/* Returns false if no counter is there, or it is off. */
bool
sim_select_resolve(unsigned segment, struct sim_muxsel muxsel, struct sim_selection *selection);

#endif
