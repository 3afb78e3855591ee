/* SPDX-License-Identifier: MIT */

#include "backends/intel/config_repair.h"

#include <i915_drm.h>
#include <stdarg.h>
#include <string.h>
#include <sys/ioctl.h>

#include "backends/import_hook.h"
#include "backends/message.h"

#define DRIVER_OFFSET_B offsetof(struct drm_i915_query_perf_config, data)
#define KERNEL_OFFSET_B sizeof(struct drm_i915_query_perf_config)
#define CONFIG_SIZE_B   sizeof(struct drm_i915_perf_oa_config)

static _Thread_local bool is_repairing;
static _Thread_local bool has_seen_call;

/* The reply's memory, if this asks for one configuration and has room for it. */
static char *
get_config_reply(const struct drm_i915_query *query)
{
   const struct drm_i915_query_item *item = (const void *)(uintptr_t)query->items_ptr;

   if (query->num_items != 1 || item->query_id != DRM_I915_QUERY_PERF_CONFIG ||
       item->flags != DRM_I915_QUERY_PERF_CONFIG_DATA_FOR_UUID ||
       item->length < (int32_t)(KERNEL_OFFSET_B + CONFIG_SIZE_B))
      return NULL;
   return (char *)(uintptr_t)item->data_ptr;
}

static int
hooked_ioctl(int fd, unsigned long request, ...)
{
   va_list arguments;
   va_start(arguments, request);
   void *argument = va_arg(arguments, void *);
   va_end(arguments);

   has_seen_call = true;
   char *reply =
      is_repairing && (uint32_t)request == DRM_IOCTL_I915_QUERY ? get_config_reply(argument) : NULL;
   if (likely(!reply))
      return ioctl(fd, request, argument);

   memmove(reply + KERNEL_OFFSET_B, reply + DRIVER_OFFSET_B, CONFIG_SIZE_B);
   const int result = ioctl(fd, request, argument);
   memmove(reply + DRIVER_OFFSET_B, reply + KERNEL_OFFSET_B, CONFIG_SIZE_B);
   return result;
}

int
gp_intel_repair_install(void)
{
   static const struct gp_import_hook hook = {
      .function = "ioctl",
      .replacement = (void (*)(void))hooked_ioctl,
      .name_prefix = "libvulkan_intel",
   };
   const int result = gp_import_hook_install(&hook);

   return result ? gp_set_error(result, "cannot hook the driver's calls to the kernel: %m") : 0;
}

void
gp_intel_repair_begin(void)
{
   is_repairing = true;
   has_seen_call = false;
}

bool
gp_intel_repair_end(void)
{
   is_repairing = false;
   return has_seen_call;
}
