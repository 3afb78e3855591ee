/* SPDX-License-Identifier: MIT */

#ifndef INTEL_LAYOUT_H
#define INTEL_LAYOUT_H

#include "intel/intel_plan.h"

/* What a capture needs beside the signals, for a layout's set. */
struct gp_set
intel_describe_set(const struct intel_plan *plan);

#endif
