/* SPDX-License-Identifier: MIT */

#ifndef INTEL_LAYOUT_H
#define INTEL_LAYOUT_H

#include "intel/intel_plan.h"

/* A set with only what follows from the reports' format. The platform is NULL if it is unknown. */
struct gp_set
intel_describe_reports(const struct intel_platform *platform, const struct intel_oa_format *format);

/* What a capture needs beside the signals, for a layout's set. */
struct gp_set
intel_describe_set(const struct intel_plan *plan);

#endif
