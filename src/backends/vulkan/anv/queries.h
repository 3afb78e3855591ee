/* SPDX-License-Identifier: MIT */

/* VK_KHR_performance_query on ANV and hasvk. The program's queries become raw queries, so the
 * driver's own equations are never used.
 */

#ifndef GP_ANV_QUERIES_H
#define GP_ANV_QUERIES_H

#include "backends/vulkan/khr/driver.h"

extern const struct gp_khr_driver gp_anv_queries;

#endif
