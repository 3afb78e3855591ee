/* SPDX-License-Identifier: MIT */

/* The .gpuprof file, which docs/formats.md describes. Its structs have no padding on any ABI. */

#ifndef GP_FILE_H
#define GP_FILE_H

#include <assert.h>

#include "common/capture/capture.h"
#include "common/capture/slow_frames.h"
#include "util/hash.h"

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the structs are written as they are");

#define GP_FILE_MAGIC   "GPUPROF"
#define GP_FILE_VERSION 2
#define GP_CHUNK_MAGIC  0x4b435047 /* "GPCK" */

#define GP_MAX_PAYLOAD_B GP_MAX_TEXT_B
#define GP_VENDOR_NAME_B 16

enum gp_chunk_type {
   /* Text. */
   GP_CHUNK_PROGRAM = 1,
   /* The vendor's name in GP_VENDOR_NAME_B bytes, then the vendor's description of the chip. */
   GP_CHUNK_CHIP,
   /* A counter file. */
   GP_CHUNK_CATALOG,
   /* The comma list of the counters that were asked for. */
   GP_CHUNK_COUNTERS,
   /* A gp_file_layout, then its gp_file_signals. */
   GP_CHUNK_LAYOUT,
   /* A gp_file_samples, then its samples. */
   GP_CHUNK_SAMPLES,
   /* A gp_file_gap, then the reason as text. */
   GP_CHUNK_GAP,
   /* A gp_file_end. */
   GP_CHUNK_END,
   /* A gp_set, after the layout. */
   GP_CHUNK_SET,
   /* A gp_file_reports, then its reports. */
   GP_CHUNK_REPORTS,
   /* A gp_file_clocks, or only its first member. */
   GP_CHUNK_CLOCKS,
   /* A gp_span. */
   GP_CHUNK_SPAN,
   /* A gp_file_result, eight bytes for each signal, then the vendor's data. It is only read. */
   GP_CHUNK_RESULT,
   /* A gp_file_piece, then a part of its bytes. */
   GP_CHUNK_TRACE,
   /* A gp_file_code, then a part of its name and ELF, which follow each other. */
   GP_CHUNK_CODE,
   /* For each pass but the first: a gp_file_pass, what a layout chunk has, then any catalog. */
   GP_CHUNK_PASS,
   /* A gp_file_range, what follows a gp_file_result, then two texts that each end with a zero: the
    * label and the pipeline's name.
    */
   GP_CHUNK_RANGE,
   /* These five each open with the gp_file_pc_* of their name. Only records have more. */
   GP_CHUNK_PC_SOURCE,
   GP_CHUNK_PC_LOAD,
   GP_CHUNK_PC_UNLOAD,
   GP_CHUNK_PC_DISPATCH,
   GP_CHUNK_PC_RECORDS,
   /* A gp_file_slow_frame. */
   GP_CHUNK_SLOW_FRAME,
};

struct gp_file_header {
   char magic[GP_MAGIC_B];
   uint32_t version;
   uint32_t reserved;
};

struct gp_chunk_header {
   uint32_t magic;
   uint32_t type;
   uint64_t payload_hash;
   uint32_t payload_size_B;
   /* With this, a reader can trust the size of a chunk whose payload is damaged. */
   uint32_t header_hash;
};

struct gp_file_layout {
   uint64_t timestamp_hz;
   uint32_t flags;
   uint32_t sample_size_B;
   uint32_t timestamp_offset_B;
   uint32_t interval_clocks;
   uint32_t num_signals;
   /* Non-zero if the signals lie in no sample. */
   uint32_t for_queries;
};

struct gp_file_signal {
   char block[GP_BLOCK_NAME_B];
   uint32_t event;
   uint32_t instance;
   uint32_t low_offset_B;
   uint32_t high_offset_B;
   uint8_t low_size_B;
   uint8_t high_size_B;
   /* enum gp_signal_kind. */
   uint8_t kind;
   uint8_t shift;
};

/* Some of a job's samples. Each such chunk can be read without the others. */
struct gp_file_samples {
   struct gp_job job;
   uint64_t begin_ticks;
   uint64_t end_ticks;
   /* When the first sample here began; 0 if unknown. */
   uint64_t previous_ticks;
   struct gp_spread spread;
   /* Counted from the job's oldest. */
   uint32_t first_sample;
   uint32_t num_samples;
};

struct gp_file_clocks {
   struct gpuprof_clocks clocks;
   /* CLOCK_BOOTTIME less CLOCK_MONOTONIC. */
   uint64_t suspended_ns;
};

struct gp_file_reports {
   /* What lies before the first report. */
   struct gp_break gap;
   uint32_t num_reports;
   uint32_t reserved;
};

struct gp_file_result {
   uint64_t index;
   uint64_t begin_ticks;
   uint64_t duration_ticks;
   /* enum gpuprof_range_kind. */
   uint32_t kind;
   uint32_t flags;
   uint32_t num_queries;
   uint32_t reserved;
};

#define GP_RANGE_HAS_JOB    BITFIELD_BIT(0)
#define GP_RANGE_HAS_GROUPS BITFIELD_BIT(1)

struct gp_file_range {
   struct gp_file_result result;
   struct gp_job job;
   uint64_t turn;
   uint64_t pipeline_hash;
   uint32_t num_passes;
   uint32_t depth;
   uint32_t groups[3];
   uint32_t known;
};

struct gp_file_pass {
   uint32_t index;
   uint32_t num_passes;
   struct gp_set set;
};

/* Which of a whole's bytes a chunk has. The parts of a whole are consecutive chunks. */
struct gp_file_part {
   uint64_t offset_B;
   uint64_t whole_size_B;
};

struct gp_file_piece {
   struct gp_file_part part;
   struct gp_job job;
   uint64_t begin_ticks;
   uint64_t end_ticks;
   uint64_t needed_size_B;
   /* Counts the traced jobs. */
   uint32_t job_index;
   uint32_t se;
   uint32_t unit;
   uint32_t reserved;
};

#define GP_CODE_HAS_ADDRESS BITFIELD_BIT(0)
#define GP_CODE_IS_PIPELINE BITFIELD_BIT(1)
#define GP_MAX_CODE_NAME_B  4096

struct gp_file_code {
   struct gp_file_part part;
   uint64_t id;
   uint64_t load_address;
   /* Counts the code objects. */
   uint32_t index;
   uint32_t flags;
   uint32_t name_size_B;
   uint32_t reserved;
};

struct gp_file_gap {
   struct gp_job job;
   uint64_t num_jobs;
};

struct gp_file_end {
   uint64_t num_samples;
   uint32_t flags;
   uint32_t reserved;
};

static_assert(sizeof(struct gp_file_header) == 16 && sizeof(struct gp_chunk_header) == 24 &&
                 sizeof(struct gp_file_layout) == 32 && sizeof(struct gp_file_signal) == 36 &&
                 sizeof(struct gp_file_samples) == 80 && sizeof(struct gp_file_gap) == 32 &&
                 sizeof(struct gp_file_end) == 16 && sizeof(struct gp_set) == 360 &&
                 sizeof(struct gp_file_reports) == 16 && sizeof(struct gp_span) == 40 &&
                 sizeof(struct gp_file_result) == 40 && sizeof(struct gp_file_piece) == 80 &&
                 sizeof(struct gp_file_code) == 48 && sizeof(struct gp_file_range) == 104 &&
                 sizeof(struct gp_file_pass) == 368,
              "a struct has padding");

static inline uint32_t
gp_chunk_header_hash(const struct gp_chunk_header *header)
{
   return XXH32(header, offsetof(struct gp_chunk_header, header_hash), 0);
}

/* The versions differ in nothing else. */
static inline uint64_t
gp_chunk_payload_hash(uint32_t version, const void *payload, size_t size_B)
{
   return version == 1 ? XXH64(payload, size_B, 0) : gp_hash(payload, size_B);
}

static inline bool
gp_file_samples_fit(const struct gp_layout *layout, const struct gp_file_samples *stored,
                    uint32_t size_B)
{
   return size_B >= sizeof(*stored) &&
          (uint64_t)stored->num_samples * layout->sample_size_B == size_B - sizeof(*stored);
}

static inline struct gp_samples
gp_file_get_samples(const struct gp_file_samples *stored)
{
   return (struct gp_samples){
      .bytes = (const uint8_t *)(stored + 1),
      .count = stored->num_samples,
      .first_sample = stored->first_sample,
      .previous_ticks = stored->previous_ticks,
      .spread = stored->spread,
      .flags = stored->job.flags,
   };
}

/* A chunk as found in a file. Its payload is in the cursor's buffer, followed by a zero. */
struct gp_file_chunk {
   /* 0 if not even that is known. */
   uint32_t type;
   uint32_t size_B;
   uint64_t offset_B;
   uint64_t payload_hash;
   /* Why it cannot be used, or NULL. */
   const char *damage;
   /* The file ends inside it. */
   bool cut;
   /* Its type was not asked for, so its payload was not read. */
   bool skipped;
};

/* Damage is no error, so this returns 0. */
static inline int
gp_file_refuse(struct gp_file_chunk *chunk, const char *damage)
{
   chunk->damage = damage;
   return 0;
}

/* Read the chunk at *offset_B, which is inside the file, and move on to the next. types has a bit
 * for each enum gp_chunk_type that is wanted.
 */
int
gp_file_read_chunk(const struct gpuprof_capture *capture, uint64_t *offset_B, uint32_t types,
                   struct gp_read_ahead *ahead, struct gp_array *payload,
                   struct gp_file_chunk *chunk);

/* Read and check the payload of a chunk that was skipped, unless it is larger than any can be.
 * Any thread may call this. An error is not logged, but is for gp_capture_fail_read().
 */
int
gp_file_read_payload(const struct gpuprof_capture *capture, struct gp_file_chunk *chunk,
                     void *payload);

struct gp_file_state {
   uint32_t version;
   /* Where the samples that can be read begin. */
   uint64_t after_layout_B;
   /* The capture's first code objects are the file's. */
   uint32_t num_codes;
};

/* Gathers the parts of trace pieces and code objects while a file is opened. Starts as zeroes. */
struct gp_file_index {
   /* The heads of the last piece and code object. The latter's offset is that of its next part. */
   struct gp_file_piece piece;
   struct gp_file_code code;
   uint32_t num_jobs;
   /* The capture's last code object still lacks parts. */
   bool code_is_open;
};

/* These set the chunk's damage to refuse it. */
int
gp_file_index_piece(struct gpuprof_capture *capture, struct gp_file_index *index,
                    struct gp_file_chunk *chunk, const struct gp_file_piece *stored);

int
gp_file_index_code(struct gpuprof_capture *capture, struct gp_file_index *index,
                   struct gp_file_chunk *chunk, const struct gp_file_code *stored);

/* Flag a last piece that is incomplete, and drop such a code object. */
void
gp_file_index_finish(struct gpuprof_capture *capture, struct gp_file_index *index);

/* These take a chunk's payload into the capture, or set its damage. */
int
gp_file_load_layout(struct gpuprof_capture *capture, struct gp_file_chunk *chunk,
                    const struct gp_file_layout *stored);

int
gp_file_load_set(struct gpuprof_capture *capture, struct gp_file_chunk *chunk,
                 const struct gp_set *set);

int
gp_file_load_pass(struct gpuprof_capture *capture, struct gp_file_chunk *chunk,
                  const struct gp_file_pass *stored);

/* Take the number of passes from the first chunk that says it. */
int
gp_file_count_passes(struct gpuprof_capture *capture, struct gp_file_chunk *chunk,
                     uint32_t num_passes);

/* Why a chunk of reports, clocks, a span or a result cannot be used, or NULL. */
const char *
gp_file_check_entry(const struct gpuprof_capture *capture, uint32_t type, const void *payload,
                    uint32_t size_B);

int
gp_file_next_entry(const struct gpuprof_capture *capture, struct gp_cursor *cursor, uint32_t kinds,
                   struct gp_entry *entry);

int
gp_file_next_job(const struct gpuprof_capture *capture, struct gp_cursor *cursor,
                 struct gp_span *job);

#endif
