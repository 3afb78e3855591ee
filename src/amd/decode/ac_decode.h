/* SPDX-License-Identifier: MIT */

#ifndef AC_DECODE_H
#define AC_DECODE_H

#include "common/capture/format.h"
#include "common/capture/trace.h"

gp_decode_func ac_decode_trace;

/* A bit for each of the first 32 engines whose trace has an instruction. Errors are logged. */
int
ac_find_engines_with_instructions(const struct gpuprof_capture *capture, uint32_t *se_mask);

extern const struct gp_format ac_att_format;

#endif
