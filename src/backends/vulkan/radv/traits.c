/* SPDX-License-Identifier: MIT */

#include "backends/vulkan/radv/traits.h"

#include <errno.h>
#include <stdlib.h>

#include "backends/message.h"
#include "backends/vulkan/driver.h"

static bool
lists_rgp(const char *list)
{
   return gp_mesa_lists_flag(list, "rgp");
}

/* Mesa 22.3 src/amd/vulkan/radv_device.c, radv_thread_trace_enabled(). */
static bool
is_frame_number(const char *text)
{
   char *end;
   return strtol(text, &end, 0) >= 0 && end != text;
}

static bool
is_anything(const char *text)
{
   return true;
}

/* The variables that turn RADV's own tracing on, each with the versions that obey it. */
static const struct {
   const char *variable;
   uint32_t since;
   uint32_t until;
   bool (*turns_on)(const char *text);
} tracing_switches[] = {
   {"MESA_VK_TRACE", MESA_VERSION(23, 2), UINT32_MAX, lists_rgp},
   {"RADV_THREAD_TRACE", 0, MESA_VERSION(23, 2), is_frame_number},
   {"RADV_THREAD_TRACE_TRIGGER", 0, MESA_VERSION(25, 0), is_anything},
};

int
gp_radv_check_tracing(const VkPhysicalDeviceProperties *properties)
{
   for (size_t i = 0; i < ARRAY_SIZE(tracing_switches); i++) {
      const char *text = secure_getenv(tracing_switches[i].variable);

      if (text && properties->driverVersion >= tracing_switches[i].since &&
          properties->driverVersion < tracing_switches[i].until &&
          tracing_switches[i].turns_on(text)) {
         return gp_set_error(-EBUSY,
                             "RADV's own tracing is on and uses the same hardware; unset %s",
                             tracing_switches[i].variable);
      }
   }
   return 0;
}

void
gp_radv_describe_lane(const VkPhysicalDeviceProperties *properties, VkQueueFlags family_flags,
                      uint32_t index_in_family, struct gp_amdgpu_lane *lane)
{
   if (family_flags & VK_QUEUE_GRAPHICS_BIT)
      lane->ip_type = AMDGPU_HW_IP_GFX;
   else if (family_flags & VK_QUEUE_COMPUTE_BIT)
      lane->ip_type = AMDGPU_HW_IP_COMPUTE;
   else
      lane->ip_type = AMDGPU_HW_IP_NUM;
   lane->ring = index_in_family;

   /* The counters must start after the preamble, which on gfx12 clears COMPUTE_PERFCOUNT_ENABLE.
    * It is always an IB of its own in Mesa 24.1 (src/amd/vulkan/radv_queue.c). That is not known of
    * older versions, which have no gfx12.
    */
   lane->has_preamble = properties->driverVersion >= MESA_VERSION(24, 1);
}
