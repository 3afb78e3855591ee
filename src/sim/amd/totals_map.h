/* SPDX-License-Identifier: MIT */

/* The registers of the blocks' own counters. This shares nothing with the planner's table. */

#ifndef SIM_AMD_TOTALS_MAP_H
#define SIM_AMD_TOTALS_MAP_H

#include "sim/amd/block.h"

/* How a counter is read. But for SIM_CFG, each value lies 8 bytes after the one before. */
enum sim_counter_form {
   SIM_LO_HI,
   SIM_HI_LO,
   SIM_LO_ONLY,
   /* 48 bits, in the registers that `control` lends to one counter at a time. */
   SIM_CFG,
};

/* Counters whose registers are evenly spaced. */
struct sim_counter_run {
   enum sim_amd_block_id block;
   unsigned generations;
   unsigned part; /* which instance of DMA, or half of an RMI */
   unsigned first, count;
   uint32_t select, select_step_B;
   uint32_t low;
   enum sim_counter_form form;
   uint32_t control; /* *_PERFCOUNTER_RSLT_CNTL */
};

extern const struct sim_counter_run sim_counter_runs[];
extern const unsigned sim_num_counter_runs;

#endif
