/* SPDX-License-Identifier: MIT */

#include "sim/intel/xe.h"

#include "sim/drm/tree.h"
#include "sim/intel/gpu.h"
#include "sim/intel/oa.h"

/* The names in Linux's xe_gt_freq.c and xe_observation.c. */
static void
add_paths(void)
{
   const char *tile = sim_tree_add_folder(sim_tree_get_pci_folder(), "tile0");
   const char *folder = sim_tree_add_folder(sim_tree_add_folder(tile, "gt0"), "freq0");

   sim_tree_add_file(folder, "min_freq", "%u\n", SIM_INTEL_MIN_MHZ);
   sim_tree_add_file(folder, "max_freq", "%u\n", SIM_INTEL_MHZ);
   sim_tree_add_file(folder, "act_freq", "%u\n", SIM_INTEL_MHZ);
   sim_oa_add_paths("xe", "observation_paranoid");
}

static void
close_file(struct sim_file *file)
{
   sim_xe_close_queues(file);
   sim_xe_close_vms(file);
}

static const struct sim_ioctl ioctls[] = {
   {"exec", XE_IOCTL_EXEC, sim_xe_exec},
   {"device_query", DRM_IOCTL_XE_DEVICE_QUERY, sim_xe_query},
   {"gem_create", XE_IOCTL_GEM_CREATE, sim_xe_gem_create},
   {"gem_mmap_offset", XE_IOCTL_GEM_MMAP_OFFSET, sim_xe_gem_mmap_offset},
   {"vm_create", XE_IOCTL_VM_CREATE, sim_xe_create_vm},
   {"vm_destroy", XE_IOCTL_VM_DESTROY, sim_xe_destroy_vm},
   {"vm_bind", XE_IOCTL_VM_BIND, sim_xe_bind},
   {"exec_queue_create", XE_IOCTL_EXEC_QUEUE_CREATE, sim_xe_create_queue},
   {"exec_queue_destroy", XE_IOCTL_EXEC_QUEUE_DESTROY, sim_xe_destroy_queue},
   {"exec_queue_get_property", XE_IOCTL_EXEC_QUEUE_GET_PROPERTY, sim_xe_get_queue_property},
   {"observation", DRM_IOCTL_XE_OBSERVATION, sim_xe_observe},
   {"perf_open"},
   {"perf_add_config"},
   {"perf_remove_config"},
   {NULL},
};

const struct sim_driver sim_xe_driver = {
   .name = "xe",
   .major = 1,
   .minor = 1,
   .fakes_window_fences = true,
   .file_size_B = sizeof(struct sim_xe_file),
   .ioctls = ioctls,
   .add_paths = add_paths,
   .start = sim_intel_power_on,
   .close = close_file,
};
