/* SPDX-License-Identifier: MIT */

/* The blocks that have counters. These tables are read from PAL on their own, and
 * share nothing with the planner's.
 */

#ifndef SIM_AMD_BLOCK_H
#define SIM_AMD_BLOCK_H

#include <stdbool.h>
#include <stdint.h>

#include "sim/amd/chip.h"

#define SIM_AMD_MAX_MODULES 6

/* The muxsel's instance field has five bits. */
#define SIM_AMD_MAX_INSTANCES 32

enum sim_amd_block_id {
   SIM_ATC_L2,
   SIM_CB,
   SIM_CHA,
   SIM_CHC,
   SIM_CHCG,
   SIM_CPC,
   SIM_CPF,
   SIM_CPG,
   SIM_DB,
   SIM_DMA,
   SIM_EA,
   SIM_EA_CPWD,
   SIM_EA_SE,
   SIM_GCR,
   SIM_GDS,
   SIM_GE,
   SIM_GE_DIST,
   SIM_GE_SE,
   SIM_GL1A,
   SIM_GL1C,
   SIM_GL1XA,
   SIM_GL1XC,
   SIM_GL2A,
   SIM_GL2C,
   SIM_GUS,
   SIM_MC_VM_L2,
   SIM_PA,
   SIM_PC,
   SIM_PH,
   SIM_RLC_USER,
   SIM_RMI,
   SIM_SC,
   SIM_SPI,
   SIM_SQ,
   SIM_SQ_WGP,
   SIM_SX,
   SIM_TA,
   SIM_TCP,
   SIM_TD,
   SIM_WGS,
   SIM_GRBM, /* it cannot stream */
   SIM_AMD_NUM_BLOCK_IDS,
};

enum sim_amd_scope {
   SIM_SCOPE_GLOBAL,
   SIM_SCOPE_SE,
   SIM_SCOPE_SA,
};

/* Instance counts that depend on the chip. Smaller numbers stand for themselves. */
enum {
   SIM_PER_CU = 100,
   SIM_PER_WGP,
   SIM_PER_RB,
   SIM_PER_RMI_HALF,
   SIM_PER_GL2A,
   SIM_PER_GL2C,
   SIM_PER_EA,
   SIM_PER_SDMA,
};

struct sim_amd_block {
   enum sim_amd_block_id id;
   unsigned chips; /* generations, as bits, and the kinds of chip that lack it */
   enum sim_amd_scope scope;
   unsigned instances; /* in each scope */
   unsigned muxsel_block;
   unsigned num_wires;
   /* SELECT and SELECT1 of each module. SQ and SQ_WGP have a run of single selects instead, of
    * which this is the first. The instances of DMA and RMI take the modules in turn.
    */
   uint32_t selects[SIM_AMD_MAX_MODULES][2];
};

/* One instance of a block, by its physical place: missing units keep their numbers. `se` and `sa`
 * are 0 outside the block's scope. `index` is the CU for TA, TD and TCP and the WGP for SQ_WGP.
 * Each half of an RMI counts as an instance, as in PAL.
 */
struct sim_amd_unit {
   const struct sim_amd_block *block;
   unsigned se, sa, index;
};

/* These return NULL if the chip has no such block. Names are PAL's or those of the registers
 * ("SqWgp", "SQ_WGP", "GCEA"), without regard to case or underscores.
 */
const struct sim_amd_block *
sim_amd_get_block(const struct sim_amd_chip *chip, enum sim_amd_block_id id);
const struct sim_amd_block *
sim_amd_find_block(const struct sim_amd_chip *chip, const char *name);

/* How many there are in each scope, missing ones included. */
unsigned
sim_amd_count_instances(const struct sim_amd_chip *chip, const struct sim_amd_block *block);

bool
sim_amd_has_unit(const struct sim_amd_chip *chip, const struct sim_amd_unit *unit);

/* Whether the block's values go in the global segment of a sample, not in their SE's. */
bool
sim_amd_streams_globally(const struct sim_amd_block *block);

#endif
