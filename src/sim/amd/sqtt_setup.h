/* SPDX-License-Identifier: MIT */

/* The registers of a thread-trace unit on each generation, and what their values ask for. */

#ifndef SIM_AMD_SQTT_SETUP_H
#define SIM_AMD_SQTT_SETUP_H

#include <stdbool.h>
#include <stdint.h>

#include "sim/amd/model.h"
#include "sim/amd/tokens.h"

enum sim_sqtt_register {
   SIM_SQTT_BASE,
   SIM_SQTT_BASE_HI,
   SIM_SQTT_SIZE,
   SIM_SQTT_MASK,
   SIM_SQTT_TOKEN_MASK,
   SIM_SQTT_CTRL,
   SIM_SQTT_MODE,
   SIM_SQTT_WPTR,
   SIM_SQTT_STATUS,
   SIM_SQTT_STATUS2,
   SIM_SQTT_DROPPED_CNTR,
   SIM_SQTT_CNTR,
   SIM_SQTT_NUM_REGISTERS,
};

/* What a unit can be asked to record, as bits. The first are those of enum sim_amd_work_kind. */
enum sim_sqtt_subject {
   SIM_SQTT_USERDATA = SIM_WORK_LEGACY_DRAW + 1,
   SIM_SQTT_COMPUTE_REGISTERS,
   SIM_SQTT_GRAPHICS_REGISTERS,
   SIM_SQTT_EVENTS,
   SIM_SQTT_BOTTOM_EVENTS,
};

struct sim_sqtt_setup {
   bool is_on;
   uint64_t address, size_B;
   struct sim_wave_place traced;
   unsigned subjects;
   uint32_t realtime_period_clk;
   bool sees_all_processes, excludes_barrier_wait;
};

/* SIM_SQTT_NUM_REGISTERS if the offset is not one of the unit's. */
enum sim_sqtt_register
sim_sqtt_find_register(uint32_t offset);

/* NULL if the offset is not one of the unit's. */
const char *
sim_sqtt_get_register_name(uint32_t offset);

struct sim_sqtt_setup
sim_sqtt_read_setup(const uint32_t registers[SIM_SQTT_NUM_REGISTERS]);

#endif
