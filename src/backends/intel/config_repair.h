/* SPDX-License-Identifier: MIT */

/* A repair for the drivers that misread the kernel's description of an OA configuration.
 *
 * Linux keeps it after the whole of struct drm_i915_query_perf_config, at byte 48
 * (drivers/gpu/drm/i915/i915_query.c). These drivers look at that struct's last member, at byte 44,
 * take a part of the GUID for a number of registers, and crash. A hook on their ioctl() calls moves
 * it there and back, which would in turn break a driver that is right.
 */

#ifndef GP_INTEL_CONFIG_REPAIR_H
#define GP_INTEL_CONFIG_REPAIR_H

#include <stdbool.h>

/* Hook Mesa's Intel Vulkan drivers. A failure leaves its cause for gp_get_error(). */
int
gp_intel_repair_install(void);

/* Repair the calling thread's queries between these two. The second returns whether the hook saw
 * any call at all.
 */
void
gp_intel_repair_begin(void);

bool
gp_intel_repair_end(void);

#endif
