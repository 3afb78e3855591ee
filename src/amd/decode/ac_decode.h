/* SPDX-License-Identifier: MIT */

#ifndef AC_DECODE_H
#define AC_DECODE_H

#include "common/capture/format.h"
#include "common/capture/trace.h"

gp_decode_func ac_decode_trace;

extern const struct gp_format ac_att_format;

#endif
