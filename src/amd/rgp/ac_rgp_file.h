/* SPDX-License-Identifier: MIT */

/* The layout of an .rgp file, from PAL's shared/inc/sqtt_file_format.h and, for the derived
 * database, Mesa's src/amd/common/ac_rgp.c and ac_spm.h. No struct has padding on any ABI.
 */

#ifndef AC_RGP_FILE_H
#define AC_RGP_FILE_H

#include <assert.h>
#include <stdint.h>

#include "amd/code/ac_pack.h"

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the structs are written as they are");

#define AC_RGP_MAGIC         0x50303042
#define AC_RGP_MAJOR_VERSION 1
#define AC_RGP_MINOR_VERSION 6

/* Sizes and offsets are signed 32-bit numbers. */
#define AC_RGP_MAX_SIZE_B INT32_MAX

/* Where a chunk may start. tinygrad's extra/sqtt/rgptool.py refuses any other place. */
#define AC_RGP_CHUNK_ALIGNMENT_B 4

#define AC_RGP_HEADER_ETW_SEMAPHORE_TIMING 1
#define AC_RGP_ASIC_PS1_EVENT_TOKENS       2
#define AC_RGP_GPU_INTEGRATED              1
#define AC_RGP_GPU_DISCRETE                2
#define AC_RGP_API_VULKAN                  1
#define AC_RGP_INSTRUCTIONS_FULL_FRAME     1

enum ac_rgp_chunk_type {
   AC_RGP_ASIC_INFO = 0,
   AC_RGP_SQTT_DESC = 1,
   AC_RGP_SQTT_DATA = 2,
   AC_RGP_API_INFO = 3,
   AC_RGP_QUEUE_TIMINGS = 5,
   AC_RGP_CLOCK_CALIBRATION = 6,
   AC_RGP_CPU_INFO = 7,
   AC_RGP_SPM_DB = 8,
   AC_RGP_CODE_OBJECTS = 9,
   AC_RGP_LOADER_EVENTS = 10,
   AC_RGP_PSO_CORRELATION = 11,
   AC_RGP_DF_SPM_DB = 13,
   AC_RGP_INSTRUMENTATION_TABLE = 14,
   AC_RGP_DERIVED_SPM_DB = 128,
};

enum ac_rgp_usage {
   AC_RGP_USAGE_PERCENT = 1,
   AC_RGP_USAGE_CYCLES = 2,
   AC_RGP_USAGE_BYTES = 4,
   AC_RGP_USAGE_ITEMS = 5,
};

struct ac_rgp_header {
   uint32_t magic;
   uint32_t major_version;
   uint32_t minor_version;
   uint32_t flags;
   uint32_t first_chunk_offset_B;
   /* The first nine members of struct tm. */
   int32_t date[9];
};

struct ac_rgp_chunk_header {
   uint8_t type;
   uint8_t index;
   uint16_t reserved;
   uint16_t minor_version;
   uint16_t major_version;
   /* With this header. */
   uint32_t size_B;
   uint32_t reserved2;
};

struct ac_rgp_cpu_info {
   struct ac_rgp_chunk_header header;
   char vendor[16];
   char brand[48];
   uint32_t reserved[2];
   uint64_t timestamp_hz;
   uint32_t clock_mhz;
   uint32_t num_threads;
   uint32_t num_cores;
   uint32_t memory_MB;
};

/* Version 0.5. Version 0.4 has nothing of use after cu_mask. */
struct ac_rgp_asic_info {
   struct ac_rgp_chunk_header header;
   uint64_t flags;
   uint64_t trace_shader_clock_hz;
   uint64_t trace_memory_clock_hz;
   uint32_t pci_device_id;
   uint32_t pci_rev;
   uint32_t vgprs_per_simd;
   uint32_t sgprs_per_simd;
   uint32_t num_se;
   uint32_t cus_per_se;
   uint32_t simds_per_cu;
   uint32_t waves_per_simd;
   uint32_t min_vgprs;
   uint32_t vgpr_step;
   uint32_t min_sgprs;
   uint32_t sgpr_step;
   uint32_t num_contexts;
   uint32_t gpu_type;
   uint32_t gfx_level;
   uint32_t gpu_index;
   /* GDS, CE RAM and dedicated CUs, which RADV leaves at 0. */
   uint32_t unused[6];
   uint64_t vram_size_B;
   uint32_t vram_bit_width;
   uint32_t l2_size_B;
   uint32_t l0_size_B;
   uint32_t lds_size_B;
   char name[256];
   float alus_per_clock;
   float texels_per_clock;
   float primitives_per_clock;
   float pixels_per_clock;
   uint64_t timestamp_hz;
   uint64_t max_shader_clock_hz;
   uint64_t max_memory_clock_hz;
   uint32_t memory_ops_per_clock;
   uint32_t memory_type;
   uint32_t lds_step_B;
   uint16_t cu_mask[32][2];
   uint8_t reserved[128];
   uint32_t pixel_packer_mask[4];
   uint8_t reserved2[16];
   uint32_t l1_size_B;
   uint32_t instruction_cache_size_B;
   uint32_t scalar_cache_size_B;
   uint32_t mall_size_B;
   uint32_t reserved3;
};

struct ac_rgp_api_info {
   struct ac_rgp_chunk_header header;
   uint32_t api;
   /* All zeroes says: no API version, and profiled by frames. */
   uint8_t profiling[524];
   uint32_t instruction_trace_mode;
   uint32_t reserved;
   /* The engines whose instructions were traced. */
   uint32_t instruction_se_mask;
   uint32_t reserved2;
};

/* The head of the code objects, the loader events and the PSO correlation. Records follow. That of
 * a code object is its size in four bytes, then the ELF file, both padded to a multiple of four.
 */
struct ac_rgp_table {
   struct ac_rgp_chunk_header header;
   /* Of this chunk in the file. */
   uint32_t offset_B;
   uint32_t flags;
   /* For code objects, the size of the chunk. */
   uint32_t record_size_B;
   uint32_t num_records;
};

enum ac_rgp_loader_event_type {
   AC_RGP_LOAD,
   AC_RGP_UNLOAD,
};

struct ac_rgp_loader_event {
   uint32_t type;
   uint32_t reserved;
   uint64_t address;
   struct ac_code_hash hash;
   uint64_t cpu_ns;
};

struct ac_rgp_pso {
   /* What the markers that bind it carry. */
   uint64_t api_hash;
   struct ac_code_hash hash;
   char name[64];
};

/* The queues follow, then the events. */
struct ac_rgp_queue_timings {
   struct ac_rgp_chunk_header header;
   uint32_t num_queues;
   uint32_t queues_size_B;
   uint32_t num_events;
   uint32_t events_size_B;
};

#define AC_RGP_QUEUE_UNIVERSAL 1
#define AC_RGP_QUEUE_COMPUTE   2
#define AC_RGP_EVENT_SUBMIT    0

/* The id and the context are handles that mean something only to their writer. Our context is this,
 * "gpuprof". Then the id's upper half has the capture's flags, and each event is a job.
 */
#define AC_RGP_OWN_CONTEXT UINT64_C(0x666f7270757067)

struct ac_rgp_queue {
   uint64_t id;
   uint64_t context;
   uint8_t queue_type;
   uint8_t engine_type;
   uint8_t reserved[6];
};

struct ac_rgp_queue_event {
   uint32_t type;
   uint32_t command_buffer_id;
   /* From 1. */
   uint64_t frame;
   uint32_t queue;
   uint32_t index_in_submit;
   /* A handle too. Ours is the number of the submit. */
   uint64_t api_id;
   uint64_t cpu_ns;
   uint64_t begin_ticks;
   uint64_t end_ticks;
};

struct ac_rgp_clock_calibration {
   struct ac_rgp_chunk_header header;
   uint64_t cpu_ns;
   uint64_t gpu_ticks;
   uint64_t reserved;
};

/* Version 0.2. */
struct ac_rgp_sqtt_desc {
   struct ac_rgp_chunk_header header;
   uint32_t se;
   uint32_t sqtt_version;
   uint16_t instrumentation_spec_version;
   uint16_t instrumentation_api_version;
   uint32_t unit;
};

struct ac_rgp_sqtt_data {
   struct ac_rgp_chunk_header header;
   /* From the start of the file. */
   uint32_t offset_B;
   uint32_t size_B;
};

#define AC_RGP_PIECE_MAGIC 0x43505047 /* "GPPC" */

/* Our own. Where a stream joins several jobs or has doubts, one of these for each job follows the
 * data in its chunk, where other readers do not look.
 */
struct ac_rgp_piece {
   uint32_t magic;
   /* Its queue event. */
   uint32_t job;
   /* In the stream. */
   uint32_t offset_B;
   uint32_t size_B;
   uint64_t needed_size_B;
   uint32_t flags;
   uint32_t reserved;
};

/* Version 2.0. Timestamps, counter infos and each counter's values follow. */
struct ac_rgp_spm_db {
   struct ac_rgp_chunk_header header;
   uint32_t flags;
   uint32_t preamble_size_B;
   uint32_t num_samples;
   uint32_t num_counters;
   uint32_t info_size_B;
   uint32_t interval_clocks;
};

struct ac_rgp_spm_counter {
   uint32_t block;
   uint32_t instance;
   uint32_t event;
   /* From the end of the preamble, whatever PAL's and Mesa's comments say. */
   uint32_t values_offset_B;
   uint32_t value_size_B;
};

struct ac_rgp_spm_db_v1 {
   struct ac_rgp_chunk_header header;
   uint32_t flags;
   uint32_t num_samples;
   uint32_t num_counters;
   uint32_t interval_clocks;
};

struct ac_rgp_spm_counter_v1 {
   uint32_t block;
   uint32_t instance;
   uint32_t values_offset_B;
   uint32_t event;
};

/* Timestamps follow; then the records of groups, counters and components; then the doubles of each
 * counter and each component.
 */
struct ac_rgp_derived_db {
   struct ac_rgp_chunk_header header;
   uint32_t preamble_size_B;
   uint32_t flags;
   uint32_t num_samples;
   uint32_t num_groups;
   uint32_t num_counters;
   uint32_t num_components;
   uint32_t interval_clocks;
};

/* The fixed part of a record. Its name, description and member indices follow, unaligned. */
struct ac_rgp_record {
   uint32_t size_B;
   uint32_t fixed_size_B;
   uint32_t name_length;
   uint32_t description_length;
   union {
      /* Of a group or a counter. */
      uint32_t num_members;
      uint32_t component_usage;
   };
   /* Only a counter has these. */
   uint8_t counter_usage;
   uint8_t reserved[3];
};

#define AC_RGP_SHORT_RECORD_B 20

static_assert(sizeof(struct ac_rgp_header) == 56 && sizeof(struct ac_rgp_chunk_header) == 16 &&
                 sizeof(struct ac_rgp_cpu_info) == 112 && sizeof(struct ac_rgp_asic_info) == 768 &&
                 sizeof(struct ac_rgp_api_info) == 560 && sizeof(struct ac_rgp_spm_db) == 40 &&
                 sizeof(struct ac_rgp_spm_db_v1) == 32 && sizeof(struct ac_rgp_derived_db) == 44 &&
                 sizeof(struct ac_rgp_record) == 24 && sizeof(struct ac_rgp_table) == 32 &&
                 sizeof(struct ac_rgp_loader_event) == 40 && sizeof(struct ac_rgp_pso) == 88 &&
                 sizeof(struct ac_rgp_queue_timings) == 32 && sizeof(struct ac_rgp_queue) == 24 &&
                 sizeof(struct ac_rgp_queue_event) == 56 &&
                 sizeof(struct ac_rgp_clock_calibration) == 40 &&
                 sizeof(struct ac_rgp_sqtt_desc) == 32 && sizeof(struct ac_rgp_sqtt_data) == 24 &&
                 sizeof(struct ac_rgp_piece) == 32,
              "a struct differs from the format");

#endif
