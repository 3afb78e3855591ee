/* SPDX-License-Identifier: MIT */

#include "backends/intel/tuner.h"

#include <errno.h>
#include <i915_drm.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xf86drm.h>

#include <gpuprof/intel.h>

#include "backends/message.h"
#include "registers/xe_drm.h"

/* i915 keeps a buffer for each configuration that a stream has had, until it is closed (Linux
 * drivers/gpu/drm/i915/i915_perf.c, get_oa_vma()), so they cannot be made anew for each turn. Their
 * names are fixed, so that the next run replaces what a killed one has left. Whoever has the stream
 * has the OA unit, so no other process is using them.
 */
#define GUID_FORMAT "67707570-726f-4660-8000-%012zx"

struct config {
   char *set_name;
   uint64_t id;
};

static int
find_or_add_config(struct gp_intel_tuner *tuner, const struct gpuprof_plan *pass,
                   struct config *out)
{
   const char *set_name = gpuprof_plan_get_info(pass)->set_name;

   gp_array_foreach(&tuner->configs, struct config, config) {
      if (!strcmp(config->set_name, set_name)) {
         *out = *config;
         return 0;
      }
   }

   char guid[64];
   snprintf(guid, sizeof(guid), GUID_FORMAT, gp_array_count(&tuner->configs, struct config));

   const int result = gpuprof_intel_add_config(pass, tuner->drm_fd, guid, &out->id);
   if (result)
      return result;

   out->set_name = strdup(set_name);
   if (out->set_name && !gp_array_append(&tuner->configs, out, sizeof(*out)))
      return 0;

   free(out->set_name);
   gpuprof_intel_remove_config(pass, tuner->drm_fd, out->id);
   gp_set_error(-ENOMEM, "%m");
   return -ENOMEM;
}

static int
configure_stream(const struct gp_intel_tuner *tuner, uint64_t id)
{
   struct xe_property property = {
      .extension = XE_EXTENSION_SET_PROPERTY, .id = XE_OA_PROPERTY_METRIC_SET, .value = id};

   return tuner->is_xe ? drmIoctl(tuner->stream_fd, XE_STREAM_IOCTL_CONFIG, &property)
                       : drmIoctl(tuner->stream_fd, I915_PERF_IOCTL_CONFIG, (void *)(uintptr_t)id);
}

bool
gp_intel_tuner_is_set(const struct gp_intel_tuner *tuner, const struct gpuprof_plan *pass)
{
   return tuner->set_name && !strcmp(tuner->set_name, gpuprof_plan_get_info(pass)->set_name);
}

int
gp_intel_tuner_set(struct gp_intel_tuner *tuner, const struct gpuprof_plan *pass)
{
   struct config config;

   if (gp_intel_tuner_is_set(tuner, pass))
      return 0;

   const int result = find_or_add_config(tuner, pass, &config);
   if (result)
      return result;

   tuner->set_name = NULL;
   if (configure_stream(tuner, config.id) < 0) {
      return gp_set_error(-errno, "the kernel refused to change the metric set to %s: %m",
                          config.set_name);
   }
   tuner->set_name = config.set_name;
   return 0;
}

void
gp_intel_tuner_forget(struct gp_intel_tuner *tuner)
{
   gp_array_foreach(&tuner->configs, struct config, config) {
      gpuprof_intel_remove_config(tuner->lasting_pass, tuner->drm_fd, config->id);
      free(config->set_name);
   }
   gp_array_finish(&tuner->configs);
   tuner->set_name = NULL;
}
