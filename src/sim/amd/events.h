/* SPDX-License-Identifier: MIT */

/* What the model knows about particular events. model.h says how it is used. */

#ifndef SIM_AMD_EVENTS_H
#define SIM_AMD_EVENTS_H

#include <stdbool.h>
#include <stdint.h>

#include "sim/amd/block.h"

/* Events that others are a share of. */
enum sim_amd_base {
   SIM_BASE_NONE, /* as a parent: the clock */
   SIM_BASE_BUSY,
   SIM_BASE_WAVE_LEVEL,
   SIM_BASE_VALU,
   SIM_BASE_VALU_CYCLES,
   SIM_BASE_ICACHE,
   SIM_BASE_DCACHE,
   SIM_BASE_L0,
   SIM_BASE_L1,
   SIM_BASE_L2,
   SIM_BASE_L2_MISS,
   SIM_BASE_L2_WRITE,
   SIM_BASE_PRIMITIVES,
   SIM_BASE_TILES,
   SIM_BASE_QUADS,
};

enum sim_amd_measure {
   SIM_SHARE,          /* of the parent */
   SIM_SHARE_PER_WGP,  /* the same, for each WGP that the unit serves */
   SIM_SHARE_PER_WAVE, /* the same, for each wave that the unit holds */
   SIM_LEVEL,          /* how many are in flight, for each WGP */
   /* The rest are true to the work. */
   SIM_GROUPS,
   SIM_WAVES,
   SIM_WAVES_32,
   SIM_WAVES_64,
   SIM_THREADS,
};

struct sim_amd_event {
   enum sim_amd_block_id block;
   int16_t ids[SIM_AMD_NUM_GENERATIONS - SIM_GFX10_1]; /* from gfx10.1 on; -1 where there is none */
   enum sim_amd_measure measure;
   union {
      struct {
         enum sim_amd_base parent;
         uint32_t low, high;     /* thousandths */
         enum sim_amd_base base; /* what this one is to its children */
      };
      unsigned work_kinds; /* as bits, for the events that are true to the work */
   };
};

/* Every event has a description; most share a default one. */
const struct sim_amd_event *
sim_amd_describe_event(enum sim_amd_generation generation, enum sim_amd_block_id block,
                       unsigned id);

/* The event that this one is a share of, or NULL for the clock. */
const struct sim_amd_event *
sim_amd_get_parent(const struct sim_amd_event *event);

/* Whether an event of SQ or SQ_WGP comes from the caches and LDS, not from the SIMDs. */
bool
sim_amd_is_sqc_event(enum sim_amd_generation generation, unsigned id);

#endif
