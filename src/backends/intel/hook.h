/* SPDX-License-Identifier: MIT */

/* A hook on the ioctl() calls of Mesa's Intel drivers. It acts only on a thread that is having a
 * driver read the clock or open its OA stream, where it tells what came of that and makes up for
 * the driver's faults.
 */

#ifndef GP_INTEL_HOOK_H
#define GP_INTEL_HOOK_H

#include <stdbool.h>
#include <stdint.h>

struct gp_intel_watch {
   /* Linux keeps a configuration after the whole of struct drm_i915_query_perf_config, at byte 48
    * (drivers/gpu/drm/i915/i915_query.c). Some drivers look at byte 44, take a part of the GUID for
    * a number of registers, and crash. This moves it there and back, which would in turn break a
    * driver that is right.
    */
   bool moves_config;
   /* On xe, the stream gets this configuration, whichever the driver asks for. */
   uint64_t xe_config_id;

   /* What the hook saw: any call at all, and the kernel's answer to opening a stream. */
   bool has_seen_call;
   bool has_stream;
   int stream_fd;
   int stream_error;
   /* The descriptor of the last call to a GPU, and the last timestamp that the kernel gave. */
   int drm_fd;
   bool has_ticks;
   uint64_t ticks;
};

/* Hook the loaded libraries whose file names start this way. A failure leaves its cause for
 * gp_get_error().
 */
int
gp_intel_hook_install(const char *name_prefix);

/* Have the watch apply to this thread's calls, until the next call of this. NULL is none. */
void
gp_intel_hook_watch(struct gp_intel_watch *watch);

#endif
