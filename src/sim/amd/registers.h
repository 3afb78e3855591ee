/* SPDX-License-Identifier: MIT */

/* Register reads and writes, as a job makes them. Offsets are in bytes. */

#ifndef SIM_AMD_REGISTERS_H
#define SIM_AMD_REGISTERS_H

#include <stdint.h>

#include "sim/amd/gpu.h"

/* `how` names the packet, for the trace. */
void
sim_register_write(struct sim_amd_job *job, uint32_t offset, uint32_t value, const char *how);
uint32_t
sim_register_read(const struct sim_amd_job *job, uint32_t offset);

/* The GRBM_GFX_INDEX in force. */
uint32_t
sim_register_get_index(const struct sim_amd_job *job);

/* Stands for memory in sim_register_trace(). */
#define SIM_NO_REGISTER 0

/* Traces "VERB NAME offset value target how". */
void
sim_register_trace(const struct sim_amd_job *job, const char *verb, uint32_t offset, uint32_t value,
                   const char *how);

#endif
