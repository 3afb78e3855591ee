/* SPDX-License-Identifier: MIT */

/* The part of the interface of /dev/kfd that PC sampling and the virtual GPU need. It stands in
 * for <linux/kfd_ioctl.h>, which lacks PC sampling: include only one of the two.
 *
 * Source: ROCm/rocm-systems, projects/rocr-runtime/libhsakmt/include/hsakmt/linux/kfd_ioctl.h.
 * That calls kfd_ioctl_pc_sample_args.version reserved; its meaning is from the same repository's
 * projects/rocprofiler-sdk/source/lib/rocprofiler-sdk/details/kfd_ioctl.h.
 */

#ifndef GPUPROF_REGISTERS_KFD_IOCTL_H
#define GPUPROF_REGISTERS_KFD_IOCTL_H

#include <assert.h>
#include <linux/ioctl.h>
#include <stdint.h>

#define KFD_DEVICE_PATH   "/dev/kfd"
#define KFD_TOPOLOGY_PATH "/sys/devices/virtual/kfd/kfd/topology"

struct kfd_ioctl_get_version_args {
   uint32_t major_version, minor_version;
};

#define KFD_IOC_QUEUE_TYPE_COMPUTE_AQL 2

struct kfd_ioctl_create_queue_args {
   uint64_t ring_base_address, write_pointer_address, read_pointer_address, doorbell_offset;
   uint32_t ring_size, gpu_id, queue_type, queue_percentage, queue_priority, queue_id;
   uint64_t eop_buffer_address, eop_buffer_size, ctx_save_restore_address;
   uint32_t ctx_save_restore_size, ctl_stack_size, sdma_engine_id, pad;
};

struct kfd_ioctl_destroy_queue_args {
   uint32_t queue_id, pad;
};

struct kfd_ioctl_update_queue_args {
   uint64_t ring_base_address;
   uint32_t queue_id, ring_size, queue_percentage, queue_priority;
};

struct kfd_ioctl_get_clock_counters_args {
   uint64_t gpu_clock_counter, cpu_clock_counter, system_clock_counter, system_clock_freq;
   uint32_t gpu_id, pad;
};

struct kfd_process_device_apertures {
   uint64_t lds_base, lds_limit, scratch_base, scratch_limit, gpuvm_base, gpuvm_limit;
   uint32_t gpu_id, pad;
};

struct kfd_ioctl_get_process_apertures_new_args {
   uint64_t kfd_process_device_apertures_ptr;
   uint32_t num_of_nodes, pad;
};

#define KFD_IOC_EVENT_SIGNAL       0
#define KFD_IOC_EVENT_HW_EXCEPTION 3
#define KFD_IOC_EVENT_DEBUG_EVENT  5
#define KFD_SIGNAL_EVENT_LIMIT     4096

struct kfd_ioctl_create_event_args {
   uint64_t event_page_offset;
   uint32_t event_trigger_data, event_type, auto_reset, node_id, event_id, event_slot_index;
};

/* The arguments of destroy, set and reset. */
struct kfd_ioctl_event_args {
   uint32_t event_id, pad;
};

#define KFD_HW_EXCEPTION_WHOLE_GPU_RESET 0
#define KFD_HW_EXCEPTION_GPU_HANG        0

struct kfd_hsa_hw_exception_data {
   uint32_t reset_type, reset_cause, memory_lost, gpu_id;
};

struct kfd_event_data {
   union {
      uint64_t last_event_age; /* signal events */
      struct kfd_hsa_hw_exception_data hw_exception_data;
      uint64_t memory_exception_data[4];
   };
   uint64_t kfd_event_data_ext;
   uint32_t event_id, pad;
};

#define KFD_IOC_WAIT_RESULT_COMPLETE 0
#define KFD_IOC_WAIT_RESULT_TIMEOUT  1
#define KFD_IOC_WAIT_RESULT_FAIL     2

struct kfd_ioctl_wait_events_args {
   uint64_t events_ptr;
   uint32_t num_events, wait_for_all, timeout /* ms */, wait_result;
};

struct kfd_ioctl_set_trap_handler_args {
   uint64_t tba_addr, tma_addr;
   uint32_t gpu_id, pad;
};

struct kfd_ioctl_acquire_vm_args {
   uint32_t drm_fd, gpu_id;
};

#define KFD_IOC_ALLOC_MEM_FLAGS_USERPTR (1u << 2)

struct kfd_ioctl_alloc_memory_of_gpu_args {
   uint64_t va_addr, size, handle, mmap_offset;
   uint32_t gpu_id, flags;
};

struct kfd_ioctl_free_memory_of_gpu_args {
   uint64_t handle;
};

/* The arguments of map and unmap. */
struct kfd_ioctl_map_memory_to_gpu_args {
   uint64_t handle, device_ids_array_ptr;
   uint32_t n_devices, n_success;
};

struct kfd_ioctl_set_xnack_mode_args {
   int32_t xnack_enabled;
};

struct kfd_ioctl_get_available_memory_args {
   uint64_t available;
   uint32_t gpu_id, pad;
};

enum kfd_ioctl_pc_sample_op {
   KFD_IOCTL_PCS_OP_QUERY_CAPABILITIES,
   KFD_IOCTL_PCS_OP_CREATE,
   KFD_IOCTL_PCS_OP_DESTROY,
   KFD_IOCTL_PCS_OP_START,
   KFD_IOCTL_PCS_OP_STOP,
};

enum kfd_ioctl_pc_sample_method {
   KFD_IOCTL_PCS_METHOD_HOSTTRAP = 1,
   KFD_IOCTL_PCS_METHOD_STOCHASTIC,
};

enum kfd_ioctl_pc_sample_type {
   KFD_IOCTL_PCS_TYPE_TIME_US,
   KFD_IOCTL_PCS_TYPE_CLOCK_CYCLES,
   KFD_IOCTL_PCS_TYPE_INSTRUCTIONS,
};

#define KFD_IOCTL_PCS_FLAG_POWER_OF_2 1u /* in kfd_pc_sample_info.flags */
#define KFD_IOCTL_PCS_QUERY_TYPE_FULL 1u /* in kfd_ioctl_pc_sample_args.flags */

struct kfd_pc_sample_info {
   uint64_t interval, interval_min, interval_max, flags;
   uint32_t method, type;
};

struct kfd_ioctl_pc_sample_args {
   uint64_t sample_info_ptr;
   uint32_t num_sample_info, op, gpu_id, trace_id, flags;
   uint32_t version; /* out of a query: major << 16 | minor */
};

#define AMDKFD_IOCTL_BASE     'K'
#define AMDKFD_IOR(nr, name)  _IOR(AMDKFD_IOCTL_BASE, nr, struct kfd_ioctl_##name##_args)
#define AMDKFD_IOW(nr, name)  _IOW(AMDKFD_IOCTL_BASE, nr, struct kfd_ioctl_##name##_args)
#define AMDKFD_IOWR(nr, name) _IOWR(AMDKFD_IOCTL_BASE, nr, struct kfd_ioctl_##name##_args)

#define AMDKFD_IOC_GET_VERSION               AMDKFD_IOR(0x01, get_version)
#define AMDKFD_IOC_CREATE_QUEUE              AMDKFD_IOWR(0x02, create_queue)
#define AMDKFD_IOC_DESTROY_QUEUE             AMDKFD_IOWR(0x03, destroy_queue)
#define AMDKFD_IOC_GET_CLOCK_COUNTERS        AMDKFD_IOWR(0x05, get_clock_counters)
#define AMDKFD_IOC_UPDATE_QUEUE              AMDKFD_IOW(0x07, update_queue)
#define AMDKFD_IOC_CREATE_EVENT              AMDKFD_IOWR(0x08, create_event)
#define AMDKFD_IOC_DESTROY_EVENT             AMDKFD_IOW(0x09, event)
#define AMDKFD_IOC_SET_EVENT                 AMDKFD_IOW(0x0a, event)
#define AMDKFD_IOC_RESET_EVENT               AMDKFD_IOW(0x0b, event)
#define AMDKFD_IOC_WAIT_EVENTS               AMDKFD_IOWR(0x0c, wait_events)
#define AMDKFD_IOC_SET_TRAP_HANDLER          AMDKFD_IOW(0x13, set_trap_handler)
#define AMDKFD_IOC_GET_PROCESS_APERTURES_NEW AMDKFD_IOWR(0x14, get_process_apertures_new)
#define AMDKFD_IOC_ACQUIRE_VM                AMDKFD_IOW(0x15, acquire_vm)
#define AMDKFD_IOC_ALLOC_MEMORY_OF_GPU       AMDKFD_IOWR(0x16, alloc_memory_of_gpu)
#define AMDKFD_IOC_FREE_MEMORY_OF_GPU        AMDKFD_IOW(0x17, free_memory_of_gpu)
#define AMDKFD_IOC_MAP_MEMORY_TO_GPU         AMDKFD_IOWR(0x18, map_memory_to_gpu)
#define AMDKFD_IOC_UNMAP_MEMORY_FROM_GPU     AMDKFD_IOWR(0x19, map_memory_to_gpu)
#define AMDKFD_IOC_SET_XNACK_MODE            AMDKFD_IOWR(0x21, set_xnack_mode)
#define AMDKFD_IOC_AVAILABLE_MEMORY          AMDKFD_IOWR(0x23, get_available_memory)
#define AMDKFD_IOC_PC_SAMPLE                 AMDKFD_IOWR(0x85, pc_sample)

static_assert(AMDKFD_IOC_CREATE_QUEUE == 0xc0604b02, "96 bytes");
static_assert(AMDKFD_IOC_GET_CLOCK_COUNTERS == 0xc0284b05, "40 bytes");
static_assert(AMDKFD_IOC_CREATE_EVENT == 0xc0204b08, "32 bytes");
static_assert(AMDKFD_IOC_WAIT_EVENTS == 0xc0184b0c, "24 bytes");
static_assert(AMDKFD_IOC_SET_TRAP_HANDLER == 0x40184b13, "24 bytes");
static_assert(AMDKFD_IOC_ALLOC_MEMORY_OF_GPU == 0xc0284b16, "40 bytes");
static_assert(AMDKFD_IOC_MAP_MEMORY_TO_GPU == 0xc0184b18, "24 bytes");
static_assert(AMDKFD_IOC_PC_SAMPLE == 0xc0204b85, "32 bytes");
static_assert(sizeof(struct kfd_pc_sample_info) == 40, "the kernel compares all of it");
static_assert(sizeof(struct kfd_event_data) == 48, "an array element");
static_assert(sizeof(struct kfd_process_device_apertures) == 56, "an array element");

#endif
