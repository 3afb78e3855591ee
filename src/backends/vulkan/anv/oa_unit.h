/* SPDX-License-Identifier: MIT */

/* Has the driver program the OA unit with the plan's registers, so that its raw queries
 * (VK_INTEL_performance_query) count them.
 */

#ifndef GP_ANV_OA_UNIT_H
#define GP_ANV_OA_UNIT_H

#include "backends/vulkan/anv/device.h"

/* Refuse a physical device that is known to have no raw queries. */
int
gp_anv_oa_check_in_advance(const struct gp_intel_gpu *gpu, const struct gp_vk_request *request);

/* Before the device is created: check the driver, and ask for the extension. */
int
gp_anv_oa_prepare(struct gp_anv_device *anv, struct gp_vk_request *request);

/* After it is. This sets query_queue, unless another device of the process has the unit. It may
 * follow a release again.
 */
int
gp_anv_oa_acquire(struct gp_anv_device *anv);

/* Undo both, as far as they went. A query that runs with the unit off can stall the GPU (Mesa
 * src/intel/perf/intel_perf_query.c, dec_n_users()), so no command buffer may be left that has one.
 */
void
gp_anv_oa_release(struct gp_anv_device *anv);

#endif
