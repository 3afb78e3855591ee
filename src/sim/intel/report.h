/* SPDX-License-Identifier: MIT */

#ifndef SIM_INTEL_REPORT_H
#define SIM_INTEL_REPORT_H

#include <stdint.h>

#include "sim/intel/counters.h"

#define SIM_MAX_REPORT_B 576
#define SIM_NO_CONTEXT   UINT32_MAX

uint32_t
sim_oa_get_report_size(void);

/* Lays out the counters and the render engine's time in the chip's format. */
void
sim_oa_encode_report(uint32_t id, uint32_t context_id, const struct sim_counters *counters,
                     uint8_t *report);

#endif
