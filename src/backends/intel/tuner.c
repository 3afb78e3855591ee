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

/* A stream keeps its configuration alive, so that can be taken back at once, and a killed process
 * leaves none. But i915 keeps a buffer for each that a stream has had, until it is closed (Linux
 * drivers/gpu/drm/i915/i915_perf.c, get_oa_vma()). So after this many, they stay and are reused.
 */
#define MAX_PASSING_CONFIGS 256

/* The names are fixed, so that the next run replaces what a killed one has left. Whoever has the
 * stream has the OA unit, so no other process is using them.
 */
#define GUID_FORMAT "67707570-726f-4660-8000-%012tx"

struct config {
   char *set_name;
   /* 0 while it is not with the kernel. */
   uint64_t id;
};

static struct config *
find_config(struct gp_intel_tuner *tuner, const char *set_name)
{
   gp_array_foreach(&tuner->configs, struct config, config) {
      if (!strcmp(config->set_name, set_name))
         return config;
   }

   char *copy = strdup(set_name);
   struct config *config = copy ? gp_array_add(&tuner->configs, struct config) : NULL;
   if (config)
      config->set_name = copy;
   else
      free(copy);
   return config;
}

static int
add_config(struct gp_intel_tuner *tuner, const struct gpuprof_plan *pass, struct config *config)
{
   char guid[64];

   snprintf(guid, sizeof(guid), GUID_FORMAT, config - (struct config *)tuner->configs.data);
   tuner->num_added_configs++;
   return gpuprof_intel_add_config(pass, tuner->drm_fd, guid, &config->id);
}

static void
remove_config(const struct gp_intel_tuner *tuner, struct config *config)
{
   if (config->id)
      gpuprof_intel_remove_config(tuner->lasting_pass, tuner->drm_fd, config->id);
   config->id = 0;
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
   if (gp_intel_tuner_is_set(tuner, pass))
      return 0;

   struct config *config = find_config(tuner, gpuprof_plan_get_info(pass)->set_name);
   if (!config)
      return gp_set_error(-ENOMEM, "%m");

   int result = config->id ? 0 : add_config(tuner, pass, config);
   if (!result && configure_stream(tuner, config->id) < 0) {
      result = gp_set_error(-errno, "the kernel refused to change the metric set to %s: %m",
                            config->set_name);
   }
   if (tuner->num_added_configs <= MAX_PASSING_CONFIGS)
      remove_config(tuner, config);
   tuner->set_name = result ? NULL : config->set_name;
   return result;
}

void
gp_intel_tuner_forget(struct gp_intel_tuner *tuner)
{
   gp_array_foreach(&tuner->configs, struct config, config) {
      remove_config(tuner, config);
      free(config->set_name);
   }
   gp_array_finish(&tuner->configs);
   tuner->set_name = NULL;
}
