/* SPDX-License-Identifier: MIT */

#include "common/capture/format.h"

extern const struct gp_format *const intel_formats[];
const struct gp_format *const intel_formats[] = {NULL};
