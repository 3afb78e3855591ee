/* SPDX-License-Identifier: MIT */

#include "sim/intel/i915.h"

#include "sim/drm/tree.h"
#include "sim/intel/gpu.h"
#include "sim/intel/oa.h"

static void
add_frequencies(const char *folder, const char *min, const char *max, const char *actual)
{
   sim_tree_add_file(folder, min, "%u\n", SIM_INTEL_MIN_MHZ);
   sim_tree_add_file(folder, max, "%u\n", SIM_INTEL_MHZ);
   sim_tree_add_file(folder, actual, "%u\n", SIM_INTEL_MHZ);
}

/* The names in Linux's gt/intel_gt_sysfs_pm.c and i915_perf.c. */
static void
add_paths(void)
{
   const char *card = sim_tree_get_card_folder();

   add_frequencies(card, "gt_min_freq_mhz", "gt_max_freq_mhz", "gt_act_freq_mhz");
   add_frequencies(sim_tree_add_folder(sim_tree_add_folder(card, "gt"), "gt0"), "rps_min_freq_mhz",
                   "rps_max_freq_mhz", "rps_act_freq_mhz");
   sim_oa_add_paths("i915", "perf_stream_paranoid");
   sim_tree_add_file("/proc/sys/dev/i915", "oa_max_sample_rate", "%u\n", SIM_I915_MAX_SAMPLE_HZ);
}

/* A request that has an _EXT form has the same number in it. */
static const struct sim_ioctl ioctls[] = {
   {"gem_execbuffer2", DRM_IOCTL_I915_GEM_EXECBUFFER2_WR, sim_i915_execbuffer},
   {"getparam", DRM_IOCTL_I915_GETPARAM, sim_i915_get_parameter},
   {"query", DRM_IOCTL_I915_QUERY, sim_i915_query},
   {"reg_read", DRM_IOCTL_I915_REG_READ, sim_i915_read_register},
   {"get_reset_stats", DRM_IOCTL_I915_GET_RESET_STATS, sim_i915_get_reset_stats},
   {"gem_context_create", DRM_IOCTL_I915_GEM_CONTEXT_CREATE_EXT, sim_i915_create_context},
   {"gem_context_destroy", DRM_IOCTL_I915_GEM_CONTEXT_DESTROY, sim_i915_destroy_context},
   {"gem_context_getparam", DRM_IOCTL_I915_GEM_CONTEXT_GETPARAM, sim_i915_get_context_parameter},
   {"gem_context_setparam", DRM_IOCTL_I915_GEM_CONTEXT_SETPARAM, sim_i915_set_context_parameter},
   {"gem_vm_create", DRM_IOCTL_I915_GEM_VM_CREATE, sim_i915_create_vm},
   {"gem_vm_destroy", DRM_IOCTL_I915_GEM_VM_DESTROY, sim_i915_destroy_vm},
   {"gem_create", DRM_IOCTL_I915_GEM_CREATE, sim_i915_gem_create},
   {"gem_create_ext", DRM_IOCTL_I915_GEM_CREATE_EXT, sim_i915_gem_create},
   {"gem_userptr", DRM_IOCTL_I915_GEM_USERPTR, sim_i915_gem_userptr},
   {"gem_mmap", DRM_IOCTL_I915_GEM_MMAP, sim_i915_gem_mmap},
   {"gem_mmap_offset", DRM_IOCTL_I915_GEM_MMAP_OFFSET, sim_i915_gem_mmap_offset},
   {"gem_busy", DRM_IOCTL_I915_GEM_BUSY, sim_i915_gem_busy},
   {"gem_wait", DRM_IOCTL_I915_GEM_WAIT, sim_i915_gem_wait},
   {"gem_set_domain", DRM_IOCTL_I915_GEM_SET_DOMAIN, sim_i915_gem_set_domain},
   {"gem_madvise", DRM_IOCTL_I915_GEM_MADVISE, sim_i915_gem_madvise},
   {"gem_set_tiling", DRM_IOCTL_I915_GEM_SET_TILING, sim_i915_gem_set_tiling},
   {"gem_get_tiling", DRM_IOCTL_I915_GEM_GET_TILING, sim_i915_gem_get_tiling},
   {"gem_set_caching", DRM_IOCTL_I915_GEM_SET_CACHING, sim_i915_gem_set_caching},
   {"gem_get_caching", DRM_IOCTL_I915_GEM_GET_CACHING, sim_i915_gem_get_caching},
   {"gem_get_aperture", DRM_IOCTL_I915_GEM_GET_APERTURE, sim_i915_gem_get_aperture},
   {"perf_open", DRM_IOCTL_I915_PERF_OPEN, sim_i915_perf_open},
   {"perf_add_config", DRM_IOCTL_I915_PERF_ADD_CONFIG, sim_i915_perf_add_config},
   {"perf_remove_config", DRM_IOCTL_I915_PERF_REMOVE_CONFIG, sim_i915_perf_remove_config},
   {NULL},
};

const struct sim_driver sim_i915_driver = {
   .name = "i915",
   .major = 1,
   .minor = 6,
   .file_size_B = sizeof(struct sim_i915_file),
   .ioctls = ioctls,
   .add_paths = add_paths,
   .start = sim_intel_power_on,
   .close = sim_i915_close_contexts,
};
