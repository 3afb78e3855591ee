/* SPDX-License-Identifier: MIT */

/* What the layer knows about RADV. */

#ifndef GP_RADV_TRAITS_H
#define GP_RADV_TRAITS_H

#include "backends/amdgpu/hook.h"
#include "backends/vulkan/layer.h"

/* Check that the driver will not use the counters. A failure leaves its cause for gp_get_error().
 */
int
gp_radv_check_tracing(const VkPhysicalDeviceProperties *properties);

/* Say how a queue's jobs reach the kernel. The IP type is AMDGPU_HW_IP_NUM for a family that does
 * not take PM4.
 */
void
gp_radv_describe_lane(const VkPhysicalDeviceProperties *properties, VkQueueFlags family_flags,
                      uint32_t index_in_family, struct gp_amdgpu_lane *lane);

#endif
