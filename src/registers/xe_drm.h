/* SPDX-License-Identifier: MIT */

/* The queries and the observation interface of the xe kernel driver, which distributions' headers
 * may lack. Source: Linux 6.12, include/uapi/drm/xe_drm.h.
 */

#ifndef XE_DRM_H
#define XE_DRM_H

#include <assert.h>
#include <drm.h>
#include <stdint.h>

#define DRM_XE_DEVICE_QUERY 0x00
#define DRM_XE_OBSERVATION  0x0b

#define DRM_IOCTL_XE_DEVICE_QUERY DRM_IOWR(DRM_COMMAND_BASE + DRM_XE_DEVICE_QUERY, struct xe_query)
#define DRM_IOCTL_XE_OBSERVATION \
   DRM_IOW(DRM_COMMAND_BASE + DRM_XE_OBSERVATION, struct xe_observation)

enum xe_query_id {
   XE_QUERY_ENGINES = 0,
   XE_QUERY_MEM_REGIONS = 1,
   XE_QUERY_CONFIG = 2,
   XE_QUERY_GT_LIST = 3,
   XE_QUERY_HWCONFIG = 4,
   XE_QUERY_GT_TOPOLOGY = 5,
   XE_QUERY_ENGINE_CYCLES = 6,
   XE_QUERY_UC_FW_VERSION = 7,
   XE_QUERY_OA_UNITS = 8,
};

/* With a size of 0 it asks for the size. */
struct xe_query {
   uint64_t extensions;
   uint32_t id;
   uint32_t size_B;
   uint64_t data;
   uint64_t reserved[2];
};

/* The head of the replies on engines, the configuration and GTs. The items follow it. */
struct xe_list {
   uint32_t count;
   uint32_t pad;
};

/* The first item of the configuration has the device in bits 15:0 and its revision in 23:16. */
#define XE_CONFIG_REV_AND_DEVICE_ID 0

enum xe_engine_class {
   XE_ENGINE_RENDER = 0,
   XE_ENGINE_COPY = 1,
   XE_ENGINE_VIDEO_DECODE = 2,
   XE_ENGINE_VIDEO_ENHANCE = 3,
   XE_ENGINE_COMPUTE = 4,
};

struct xe_engine_id {
   uint16_t engine_class;
   uint16_t instance;
   uint16_t gt_id;
   uint16_t pad;
};

struct xe_engine {
   struct xe_engine_id id;
   uint64_t reserved[3];
};

struct xe_gt {
   uint16_t type;
   uint16_t tile_id;
   uint16_t gt_id;
   uint16_t pad[3];
   uint32_t reference_clock_hz;
   uint64_t near_mem_regions;
   uint64_t far_mem_regions;
   uint16_t ip_major;
   uint16_t ip_minor;
   uint16_t ip_revision;
   uint16_t pad2;
   uint64_t reserved[7];
};

enum xe_topology_type {
   XE_TOPOLOGY_DSS_GEOMETRY = 1,
   XE_TOPOLOGY_DSS_COMPUTE = 2,
   XE_TOPOLOGY_L3_BANK = 3,
   XE_TOPOLOGY_EU_PER_DSS = 4,
   XE_TOPOLOGY_SIMD16_EU_PER_DSS = 5,
};

/* The topology is a run of these, each followed by its bits. */
struct xe_topology_mask {
   uint16_t gt_id;
   uint16_t type;
   uint32_t size_B;
};

struct xe_engine_cycles {
   struct xe_engine_id engine;
   int32_t clock_id;
   uint32_t width_bits;
   uint64_t cycles;
   /* When the read of the cycles began, and how long it took. */
   uint64_t cpu_ns;
   uint64_t cpu_delta_ns;
};

enum xe_oa_unit_type {
   XE_OA_UNIT_OAG = 0,
   XE_OA_UNIT_OAM = 1,
};

/* The units follow it. */
struct xe_oa_units {
   uint64_t extensions;
   uint32_t count;
   uint32_t pad;
};

#define XE_OA_CAPS_BASE  (1u << 0)
#define XE_OA_CAPS_SYNCS (1u << 1)

/* A struct xe_engine_id follows it for each engine. */
struct xe_oa_unit {
   uint64_t extensions;
   uint32_t id;
   uint32_t type;
   uint64_t capabilities;
   uint64_t timestamp_hz;
   uint64_t reserved[4];
   uint64_t num_engines;
};

#define XE_OBSERVATION_TYPE_OA 0

enum xe_observation_op {
   /* The parameter points to a chain of properties, a struct xe_oa_config, or a uint64_t id. */
   XE_OBSERVATION_STREAM_OPEN = 0,
   XE_OBSERVATION_ADD_CONFIG = 1,
   XE_OBSERVATION_REMOVE_CONFIG = 2,
};

struct xe_observation {
   uint64_t extensions;
   uint64_t type;
   uint64_t op;
   uint64_t parameter;
};

enum xe_oa_property_id {
   XE_OA_PROPERTY_UNIT_ID = 1,
   XE_OA_PROPERTY_SAMPLE_OA = 2,
   XE_OA_PROPERTY_METRIC_SET = 3,
   XE_OA_PROPERTY_FORMAT = 4,
   XE_OA_PROPERTY_PERIOD_EXPONENT = 5,
   XE_OA_PROPERTY_DISABLED = 6,
   XE_OA_PROPERTY_EXEC_QUEUE_ID = 7,
   XE_OA_PROPERTY_ENGINE_INSTANCE = 8,
   XE_OA_PROPERTY_NO_PREEMPT = 9,
   XE_OA_PROPERTY_NUM_SYNCS = 10,
   XE_OA_PROPERTY_SYNCS = 11,
};

#define XE_EXTENSION_SET_PROPERTY 0

struct xe_property {
   uint64_t next;
   uint32_t extension;
   uint32_t pad;
   uint32_t id;
   uint32_t pad2;
   uint64_t value;
   uint64_t reserved[2];
};

struct xe_oa_config {
   uint64_t extensions;
   char uuid[36];
   uint32_t num_registers;
   /* Pairs of an address and a value. */
   uint64_t registers;
};

/* On a stream's file descriptor. */
#define XE_STREAM_IOCTL_ENABLE  _IO('i', 0x0)
#define XE_STREAM_IOCTL_DISABLE _IO('i', 0x1)
#define XE_STREAM_IOCTL_CONFIG  _IO('i', 0x2)
#define XE_STREAM_IOCTL_STATUS  _IO('i', 0x3)
#define XE_STREAM_IOCTL_INFO    _IO('i', 0x4)

#define XE_OA_STATUS_REPORT_LOST      (1u << 0)
#define XE_OA_STATUS_BUFFER_OVERFLOW  (1u << 1)
#define XE_OA_STATUS_COUNTER_OVERFLOW (1u << 2)
#define XE_OA_STATUS_TRIGGER_FULL     (1u << 3)

/* The replies to STATUS and to INFO, whose value is the size of the kernel's buffer. */
struct xe_oa_stream_value {
   uint64_t extensions;
   uint64_t value;
   uint64_t reserved[3];
};

static_assert(sizeof(struct xe_query) == 40 && sizeof(struct xe_engine) == 32 &&
                 sizeof(struct xe_gt) == 96 && sizeof(struct xe_engine_cycles) == 40 &&
                 sizeof(struct xe_oa_unit) == 72 && sizeof(struct xe_property) == 48 &&
                 sizeof(struct xe_oa_config) == 56,
              "a structure differs from the kernel's");

#endif
