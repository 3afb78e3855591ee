/* SPDX-License-Identifier: MIT */

#ifndef AC_RGP_H
#define AC_RGP_H

#include "common/capture/format.h"

/* The files of the Radeon GPU Profiler. */
extern const struct gp_format ac_rgp_format;

#endif
