/* SPDX-License-Identifier: MIT */

#include "backends/intel/hook.h"

#include <errno.h>
#include <i915_drm.h>
#include <stdarg.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>

#include "backends/import_hook.h"
#include "backends/message.h"
#include "registers/xe_drm.h"

#define DRIVER_OFFSET_B offsetof(struct drm_i915_query_perf_config, data)
#define KERNEL_OFFSET_B sizeof(struct drm_i915_query_perf_config)
#define CONFIG_SIZE_B   sizeof(struct drm_i915_perf_oa_config)

static _Thread_local struct gp_intel_watch *thread_watch;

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
handle_query(int fd, unsigned long request, struct drm_i915_query *query)
{
   char *reply = thread_watch->moves_config ? get_config_reply(query) : NULL;
   if (!reply)
      return ioctl(fd, request, query);

   memmove(reply + KERNEL_OFFSET_B, reply + DRIVER_OFFSET_B, CONFIG_SIZE_B);
   const int result = ioctl(fd, request, query);
   memmove(reply + DRIVER_OFFSET_B, reply + KERNEL_OFFSET_B, CONFIG_SIZE_B);
   return result;
}

/* Newer drivers turn a refusal into descriptor 0, report success, and later close the program's
 * standard input (Mesa src/intel/perf/i915/intel_perf.c, i915_perf_stream_open()). So a refused
 * driver gets a descriptor that it may close, and the watch gets the error.
 */
static int
handle_stream_open(int fd, unsigned long request, void *argument)
{
   const int result = ioctl(fd, request, argument);

   thread_watch->has_stream = result >= 0;
   thread_watch->stream_fd = result;
   thread_watch->stream_error = result >= 0 ? 0 : -errno;
   return result >= 0 || errno == EINTR || errno == EAGAIN ? result : eventfd(0, EFD_CLOEXEC);
}

static int
handle_observation(int fd, unsigned long request, struct xe_observation *observation)
{
   if (observation->type != XE_OBSERVATION_TYPE_OA || observation->op != XE_OBSERVATION_STREAM_OPEN)
      return ioctl(fd, request, observation);

   for (struct xe_property *property = (void *)(uintptr_t)observation->parameter; property;
        property = (void *)(uintptr_t)property->next) {
      if (property->id == XE_OA_PROPERTY_METRIC_SET)
         property->value = thread_watch->xe_config_id;
   }
   return handle_stream_open(fd, request, observation);
}

static int
handle_register_read(int fd, unsigned long request, struct drm_i915_reg_read *read)
{
   const int result = ioctl(fd, request, read);

   thread_watch->has_ticks = !result;
   thread_watch->ticks = read->val;
   return result;
}

static int
handle_xe_query(int fd, unsigned long request, struct xe_query *query)
{
   const int result = ioctl(fd, request, query);

   if (!result && query->id == XE_QUERY_ENGINE_CYCLES && query->data) {
      thread_watch->has_ticks = true;
      thread_watch->ticks = ((const struct xe_engine_cycles *)(uintptr_t)query->data)->cycles;
   }
   return result;
}

static int
hooked_ioctl(int fd, unsigned long request, ...)
{
   va_list arguments;
   va_start(arguments, request);
   void *argument = va_arg(arguments, void *);
   va_end(arguments);

   if (likely(!thread_watch))
      return ioctl(fd, request, argument);
   thread_watch->has_seen_call = true;
   if (_IOC_TYPE(request) == DRM_IOCTL_BASE)
      thread_watch->drm_fd = fd;

   switch ((uint32_t)request) {
   case DRM_IOCTL_I915_QUERY:
      return handle_query(fd, request, argument);
   case DRM_IOCTL_I915_PERF_OPEN:
      return handle_stream_open(fd, request, argument);
   case DRM_IOCTL_XE_OBSERVATION:
      if (thread_watch->xe_config_id)
         return handle_observation(fd, request, argument);
      return ioctl(fd, request, argument);
   case DRM_IOCTL_I915_REG_READ:
      return handle_register_read(fd, request, argument);
   case DRM_IOCTL_XE_DEVICE_QUERY:
      return handle_xe_query(fd, request, argument);
   case I915_PERF_IOCTL_ENABLE:
      /* xe's has the same number. In GL, a failure would be an error for the program to find. */
      return thread_watch->stream_error ? 0 : ioctl(fd, request, argument);
   default:
      return ioctl(fd, request, argument);
   }
}

int
gp_intel_hook_install(const char *name_prefix)
{
   const struct gp_import_hook hook = {
      .function = "ioctl",
      .replacement = (void (*)(void))hooked_ioctl,
      .name_prefix = name_prefix,
   };
   const int result = gp_import_hook_install(&hook);

   return result ? gp_set_error(result, "cannot hook the driver's calls to the kernel: %m") : 0;
}

void
gp_intel_hook_watch(struct gp_intel_watch *watch)
{
   thread_watch = watch;
}
