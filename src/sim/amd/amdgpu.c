/* SPDX-License-Identifier: MIT */

#include "sim/amd/amdgpu.h"

#include "sim/amd/gpu.h"
#include "sim/amd/spm.h"
#include "sim/amd/sqtt.h"
#include "sim/amd/uapi.h"
#include "sim/drm/tree.h"

static void
close_file(struct sim_file *base)
{
   struct sim_amdgpu_file *file = sim_amdgpu_file(base);

   sim_amdgpu_close_contexts(file);
   sim_amdgpu_close_buffer_lists(file);
   sim_spm_forget_file(base);
   sim_sqtt_forget_file(base);
}

/* The names in drivers/gpu/drm/amd/pm/amdgpu_pm.c. */
static const char *
show_performance_level(void)
{
   static const char *const levels[] = {
      [AMDGPU_CTX_STABLE_PSTATE_NONE] = "auto\n",
      [AMDGPU_CTX_STABLE_PSTATE_STANDARD] = "profile_standard\n",
      [AMDGPU_CTX_STABLE_PSTATE_MIN_SCLK] = "profile_min_sclk\n",
      [AMDGPU_CTX_STABLE_PSTATE_MIN_MCLK] = "profile_min_mclk\n",
      [AMDGPU_CTX_STABLE_PSTATE_PEAK] = "profile_peak\n",
   };

   return levels[sim_amdgpu_get_pstate()];
}

static void
add_paths(void)
{
   sim_tree_add_attribute(sim_tree_get_pci_folder(), "power_dpm_force_performance_level",
                          show_performance_level);
}

static const struct sim_ioctl ioctls[] = {
   {"cs", DRM_IOCTL_AMDGPU_CS, sim_amdgpu_cs},
   {"wait_cs", DRM_IOCTL_AMDGPU_WAIT_CS, sim_amdgpu_wait_cs},
   {"wait_fences", DRM_IOCTL_AMDGPU_WAIT_FENCES, sim_amdgpu_wait_fences},
   {"fence_to_handle", DRM_IOCTL_AMDGPU_FENCE_TO_HANDLE, sim_amdgpu_fence_to_handle},
   {"info", DRM_IOCTL_AMDGPU_INFO, sim_amdgpu_info},
   {"gem_create", DRM_IOCTL_AMDGPU_GEM_CREATE, sim_amdgpu_gem_create},
   {"gem_userptr", DRM_IOCTL_AMDGPU_GEM_USERPTR, sim_amdgpu_gem_userptr},
   {"gem_mmap", DRM_IOCTL_AMDGPU_GEM_MMAP, sim_amdgpu_gem_mmap},
   {"gem_metadata", DRM_IOCTL_AMDGPU_GEM_METADATA, sim_amdgpu_gem_metadata},
   {"gem_op", DRM_IOCTL_AMDGPU_GEM_OP, sim_amdgpu_gem_op},
   {"gem_wait_idle", DRM_IOCTL_AMDGPU_GEM_WAIT_IDLE, sim_amdgpu_gem_wait_idle},
   {"gem_va", DRM_IOCTL_AMDGPU_GEM_VA, sim_amdgpu_gem_va},
   {"bo_list", DRM_IOCTL_AMDGPU_BO_LIST, sim_amdgpu_bo_list},
   {"ctx", DRM_IOCTL_AMDGPU_CTX, sim_amdgpu_ctx},
   {"vm", DRM_IOCTL_AMDGPU_VM, sim_amdgpu_vm},
   {"set_pstate"},
   {"reserve_vmid"},
   {NULL},
};

static const struct sim_driver driver = {
   .name = "amdgpu",
   .major = 3,
   .minor = 61,
   .file_size_B = sizeof(struct sim_amdgpu_file),
   .ioctls = ioctls,
   .add_paths = add_paths,
   .close = close_file,
};

void
sim_amdgpu_describe(const struct sim_amd_chip *chip, struct sim_device *device)
{
   sim_gpu_init(chip);
   *device = (struct sim_device){&driver, SIM_PCI_VENDOR_AMD, chip->id.device, chip->id.revision};
}
