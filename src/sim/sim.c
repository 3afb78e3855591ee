/* SPDX-License-Identifier: MIT */

#include "sim/sim.h"

#include <stddef.h>

#include "sim/amd/chip.h"
#include "sim/intel/chip.h"
#include "sim/kfd/chip.h"

const char *
gpuprof_sim_find_chip(const char *name)
{
   const struct sim_amd_chip *amd = name ? sim_amd_find_chip(name) : NULL;
   const struct sim_intel_chip *intel = name ? sim_intel_find_chip(name) : NULL;
   const struct sim_kfd_chip *kfd = name ? sim_kfd_find_chip(name) : NULL;

   return amd ? amd->name : intel ? intel->name : kfd ? kfd->name : NULL;
}

const char *
gpuprof_sim_get_chip_name(unsigned index)
{
   unsigned num_amd = 0, num_kfd = 0;

   while (sim_amd_get_chip(num_amd))
      num_amd++;
   if (index < num_amd)
      return sim_amd_get_chip(index)->name;

   while (sim_kfd_get_chip(num_kfd))
      num_kfd++;
   if (index < num_amd + num_kfd)
      return sim_kfd_get_chip(index - num_amd)->name;

   const struct sim_intel_chip *chip = sim_intel_get_chip(index - num_amd - num_kfd);
   return chip ? chip->name : NULL;
}

const char *
gpuprof_sim_get_driver_name(const char *name)
{
   if (!gpuprof_sim_find_chip(name))
      return NULL;
   if (sim_kfd_find_chip(name))
      return "kfd";

   const struct sim_intel_chip *intel = sim_intel_find_chip(name);
   return !intel ? "amdgpu" : intel->is_xe ? "xe" : "i915";
}
