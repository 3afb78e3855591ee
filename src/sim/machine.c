/* SPDX-License-Identifier: MIT */

#include "sim/machine.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/amd/amdgpu.h"
#include "sim/intel/gpu.h"
#include "sim/intel/i915.h"
#include "sim/intel/xe.h"
#include "sim/kfd/kfd.h"
#include "sim/log.h"

_Thread_local unsigned sim_current_device;

static struct sim_device devices[SIM_MAX_DEVICES];
static unsigned num_devices;

static const char *
get_wanted_chips(void)
{
   const char *names = secure_getenv("GPUPROF_SIM");
   return names ? names : "";
}

bool
sim_is_enabled(void)
{
   return *get_wanted_chips();
}

/* Makes the current device this chip. Returns false after saying why not. */
static bool
describe(const char *name, bool is_alone)
{
   const struct sim_amd_chip *amd = sim_amd_find_chip(name);
   const struct sim_intel_chip *intel = sim_intel_find_chip(name);
   const struct sim_kfd_chip *kfd = sim_kfd_find_chip(name);
   struct sim_device *device = &SIM_PER_DEVICE(devices);

   if (amd)
      sim_amdgpu_describe(amd, device);
   else if (intel)
      sim_intel_describe(intel, intel->is_xe ? &sim_xe_driver : &sim_i915_driver, device);
   else if (kfd && is_alone)
      sim_kfd_describe(kfd, device);
   else if (kfd)
      sim_report("error", "GPUPROF_SIM: %s goes with no other chip; inject gpus=N for more", name);
   else
      sim_report("error", "GPUPROF_SIM: there is no chip \"%s\"; try navi21", name);
   return device->driver;
}

static void
probe(void)
{
   char list[256];
   unsigned count = 0;

   snprintf(list, sizeof(list), "%s", get_wanted_chips());
   for (char *rest = list; rest; count++) {
      const char *name = strsep(&rest, ",");

      if (count == SIM_MAX_DEVICES) {
         sim_report("error", "GPUPROF_SIM: name at most %d chips", SIM_MAX_DEVICES);
         return;
      }
      sim_current_device = count;
      if (!describe(name, !count && !rest))
         return;
   }
   num_devices = count;
}

unsigned
sim_count_devices(void)
{
   static pthread_once_t once = PTHREAD_ONCE_INIT;

   pthread_once(&once, probe);
   return num_devices;
}

const struct sim_device *
sim_get_device(unsigned index)
{
   return &devices[index];
}
