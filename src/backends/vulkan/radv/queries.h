/* SPDX-License-Identifier: MIT */

#ifndef GP_RADV_QUERIES_H
#define GP_RADV_QUERIES_H

#include "backends/vulkan/khr/driver.h"

extern const struct gp_khr_driver gp_radv_queries;

#endif
