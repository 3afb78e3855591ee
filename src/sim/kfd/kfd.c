/* SPDX-License-Identifier: MIT */

#include "sim/kfd/kfd.h"

#include <amdgpu_drm.h>
#include <errno.h>
#include <string.h>

#include "registers/kfd_ioctl.h"
#include "sim/drm/gem.h"
#include "sim/drm/lock.h"
#include "sim/kfd/event.h"
#include "sim/kfd/memory.h"
#include "sim/kfd/queue.h"
#include "sim/kfd/topology.h"
#include "sim/kfd/trap.h"
#include "sim/log.h"

/* A request of which only the number matters. */
#define NUMBER(number) _IO(AMDKFD_IOCTL_BASE, number)

static int
get_version(struct sim_file *file, void *data)
{
   *(struct kfd_ioctl_get_version_args *)data = (struct kfd_ioctl_get_version_args){1, 17};
   return 0;
}

static int
get_clock_counters(struct sim_file *file, void *data)
{
   struct kfd_ioctl_get_clock_counters_args *args = data;

   args->cpu_clock_counter = args->system_clock_counter = sim_now_ns();
   args->gpu_clock_counter = args->system_clock_counter / SIM_KFD_NS_PER_TICK;
   args->system_clock_freq = 1000 * SIM_NS_PER_MS;
   return 0;
}

/* As kfd_init_apertures_v9() in Linux's kfd_flat_memory.c. */
static int
get_apertures(struct sim_file *file, void *data)
{
   struct kfd_ioctl_get_process_apertures_new_args *args = data;
   struct kfd_process_device_apertures *apertures =
      sim_user_pointer(args->kfd_process_device_apertures_ptr);
   unsigned room = args->num_of_nodes;

   if (room && !apertures)
      return -EFAULT;

   args->num_of_nodes = room ? MIN2(room, sim_kfd_count_gpus()) : sim_kfd_count_gpus();
   for (unsigned gpu = 0; room && gpu < args->num_of_nodes; gpu++) {
      apertures[gpu] = (struct kfd_process_device_apertures){
         .lds_base = UINT64_C(1) << 48,
         .lds_limit = UINT64_C(1) << 48 | UINT32_MAX,
         .scratch_base = UINT64_C(2) << 48,
         .scratch_limit = UINT64_C(2) << 48 | UINT32_MAX,
         .gpuvm_base = 0x10000,
         .gpuvm_limit = (UINT64_C(1) << 47) - 1,
         .gpu_id = sim_kfd_get_gpu_id(gpu),
      };
   }
   return 0;
}

/* A negative mode is a question. */
static int
set_xnack_mode(struct sim_file *file, void *data)
{
   struct kfd_ioctl_set_xnack_mode_args *args = data;

   if (args->xnack_enabled > 0)
      return -EPERM;
   args->xnack_enabled = 0;
   return 0;
}

/* For settings that only running shaders would notice. */
static int
accept_setting(struct sim_file *file, void *data)
{
   return 0;
}

static int
create_process(struct sim_file *file, void *data)
{
   sim_report("breach", "KFD ioctl 0x27 is not PC sampling: it moves the file to a new context");
   return -ENOTTY;
}

/* What libdrm_amdgpu needs to open the render node, and what tells a program which chip it is. The
 * kernel gives 0 for firmware that a chip lacks (Linux, drivers/gpu/drm/amd/amdgpu/amdgpu_kms.c).
 */
static int
get_amdgpu_info(struct sim_file *file, void *data)
{
   const struct drm_amdgpu_info *query = data;
   const struct drm_amdgpu_info_device device = {
      .device_id = sim_kfd_chip->device_id,
      .external_rev = sim_kfd_chip->external_rev,
      .family = AMDGPU_FAMILY_AI,
      .gpu_counter_freq = SIM_NS_PER_MS / SIM_KFD_NS_PER_TICK,
      .virtual_address_offset = 0x10000,
      .virtual_address_max = UINT64_C(1) << 47,
      .virtual_address_alignment = SIM_PAGE_B,
   };
   const struct drm_amdgpu_info_vram_gtt memory = {
      .vram_size = (uint64_t)sim_kfd_chip->memory_GiB << 30,
   };
   const uint32_t is_working = 1;
   void *answer = sim_user_pointer(query->return_pointer);

   if (query->query == AMDGPU_INFO_DEV_INFO)
      memcpy(answer, &device, MIN2(sizeof(device), query->return_size));
   else if (query->query == AMDGPU_INFO_ACCEL_WORKING)
      memcpy(answer, &is_working, MIN2(sizeof(is_working), query->return_size));
   else if (query->query == AMDGPU_INFO_VRAM_GTT)
      memcpy(answer, &memory, MIN2(sizeof(memory), query->return_size));
   else if (query->query == AMDGPU_INFO_READ_MMR_REG || query->query == AMDGPU_INFO_FW_VERSION)
      memset(answer, 0, query->return_size);
   else
      return -EINVAL;
   return 0;
}

static const struct sim_ioctl ioctls[] = {
   {"info", DRM_IOCTL_AMDGPU_INFO, get_amdgpu_info},
   {"get_version", AMDKFD_IOC_GET_VERSION, get_version},
   {"create_queue", AMDKFD_IOC_CREATE_QUEUE, sim_kfd_create_queue},
   {"destroy_queue", AMDKFD_IOC_DESTROY_QUEUE, sim_kfd_destroy_queue},
   {"set_memory_policy", NUMBER(0x04), accept_setting},
   {"get_clock_counters", AMDKFD_IOC_GET_CLOCK_COUNTERS, get_clock_counters},
   {"update_queue", AMDKFD_IOC_UPDATE_QUEUE, sim_kfd_update_queue},
   {"create_event", AMDKFD_IOC_CREATE_EVENT, sim_kfd_create_event},
   {"destroy_event", AMDKFD_IOC_DESTROY_EVENT, sim_kfd_destroy_event},
   {"set_event", AMDKFD_IOC_SET_EVENT, sim_kfd_set_event},
   {"reset_event", AMDKFD_IOC_RESET_EVENT, sim_kfd_reset_event},
   {"wait_events", AMDKFD_IOC_WAIT_EVENTS, sim_kfd_wait_events},
   {"set_scratch_backing_va", NUMBER(0x11), accept_setting},
   {"set_trap_handler", AMDKFD_IOC_SET_TRAP_HANDLER, sim_kfd_set_trap_handler},
   {"get_process_apertures_new", AMDKFD_IOC_GET_PROCESS_APERTURES_NEW, get_apertures},
   {"acquire_vm", AMDKFD_IOC_ACQUIRE_VM, accept_setting},
   {"alloc_memory_of_gpu", AMDKFD_IOC_ALLOC_MEMORY_OF_GPU, sim_kfd_allocate},
   {"free_memory_of_gpu", AMDKFD_IOC_FREE_MEMORY_OF_GPU, sim_kfd_free},
   {"map_memory_to_gpu", AMDKFD_IOC_MAP_MEMORY_TO_GPU, sim_kfd_map},
   {"unmap_memory_from_gpu", AMDKFD_IOC_UNMAP_MEMORY_FROM_GPU, sim_kfd_map},
   {"set_cu_mask", NUMBER(0x1a), accept_setting},
   {"set_xnack_mode", AMDKFD_IOC_SET_XNACK_MODE, set_xnack_mode},
   {"available_memory", AMDKFD_IOC_AVAILABLE_MEMORY, sim_kfd_get_available_memory},
   {"runtime_enable", NUMBER(0x25), accept_setting},
   {"create_process", NUMBER(0x27), create_process},
   {"pc_sample", AMDKFD_IOC_PC_SAMPLE, sim_kfd_pc_sample},
   {NULL},
};

/* KFD's state belongs to the process, so there is nothing to close. */
static const struct sim_driver driver = {
   .name = "amdgpu",
   .major = 3,
   .minor = 61,
   .file_size_B = sizeof(struct sim_file),
   .ioctls = ioctls,
   .add_paths = sim_kfd_add_paths,
   .start = sim_kfd_init_samplers,
};

void
sim_kfd_describe(const struct sim_kfd_chip *chip, struct sim_device *device)
{
   sim_kfd_chip = chip;
   *device = (struct sim_device){&driver, SIM_PCI_VENDOR_AMD, chip->device_id};
}
