/* SPDX-License-Identifier: MIT */

/* Labels as a trigger: those that mark frames, and with --label, which submits hold work inside it.
 * Its hooks stand in front of the layer's others, and hook no draw.
 */

#ifndef GP_VK_LABEL_TRIGGER_H
#define GP_VK_LABEL_TRIGGER_H

#include "backends/vulkan/layer.h"
#include "options/options.h"

/* Call this once a profiled device has all its other hooks. The trigger goes with the device. */
int
gp_vk_label_trigger_create(struct gp_vk_device *device, const struct gp_options *options);

/* The hook that goes in front of next, or else next, which may be NULL. The device is NULL for a
 * loader that asks the instance for VK_EXT_debug_utils.
 */
PFN_vkVoidFunction
gp_vk_label_trigger_wrap(const struct gp_vk_device *device, const char *name,
                         PFN_vkVoidFunction next);

#endif
