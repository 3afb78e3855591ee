/* SPDX-License-Identifier: MIT */

#include "sim/sim.h"

#include <pthread.h>
#include <stdlib.h>

#include "sim/amd/amdgpu.h"
#include "sim/log.h"

static struct sim_device device;

const char *
gpuprof_sim_find_chip(const char *name)
{
   const struct sim_amd_chip *chip = name ? sim_amd_find_chip(name) : NULL;
   return chip ? chip->name : NULL;
}

const char *
gpuprof_sim_get_chip_name(unsigned index)
{
   const struct sim_amd_chip *chip = sim_amd_get_chip(index);
   return chip ? chip->name : NULL;
}

static const char *
get_wanted_chip(void)
{
   const char *name = getenv("GPUPROF_SIM");
   return name ? name : "";
}

bool
sim_is_enabled(void)
{
   return *get_wanted_chip();
}

static void
probe(void)
{
   const struct sim_amd_chip *chip = sim_amd_find_chip(get_wanted_chip());

   if (chip)
      sim_amdgpu_describe(chip, &device);
   else
      sim_report("error", "GPUPROF_SIM: there is no chip \"%s\"; try navi21", get_wanted_chip());
}

const struct sim_device *
sim_get_device(void)
{
   static pthread_once_t once = PTHREAD_ONCE_INIT;

   pthread_once(&once, probe);
   return device.driver ? &device : NULL;
}
