/* SPDX-License-Identifier: MIT */

#ifndef AC_RGP_PRIVATE_H
#define AC_RGP_PRIVATE_H

#include "amd/ac_chip.h"
#include "amd/rgp/ac_rgp_file.h"
#include "common/capture/capture.h"

/* The format has no place for formulas, jobs or doubts. Our own files keep what holds for the whole
 * capture as notes, in the description of their first derived group, and what differs by sample in
 * these two components.
 */
#define AC_RGP_DURATION_COMPONENT "Sample duration (ticks)"
#define AC_RGP_FLAGS_COMPONENT    "Sample flags"

/* Where a database keeps its samples, as offsets in the file. 0 is nowhere. */
struct ac_rgp_database {
   uint64_t timestamps_B;
   /* In the raw database, what the signals' offsets count from. */
   uint64_t values_B;
   uint32_t num_samples;
   uint32_t interval_clocks;
};

/* Where a chunk keeps records of one size. */
struct ac_rgp_records {
   uint64_t offset_B;
   uint32_t size_B;
   uint32_t count;
};

/* What the chunks of a trace say, until all have been seen. */
struct ac_rgp_trace {
   /* The description that awaits its data, if its size is not 0. */
   struct ac_rgp_sqtt_desc desc;
   /* The loaders' own. */
   struct gp_array streams;
   struct gp_array objects;
   struct ac_rgp_records loader_events;
   struct ac_rgp_records psos;
   /* Of struct ac_rgp_job, if the file is ours. */
   struct gp_array jobs;
};

struct ac_rgp_job {
   /* The members that all of its pieces share. */
   struct gpuprof_trace_piece info;
   /* Rising from job to job. Loader events lie between. */
   uint64_t cpu_ns;
};

/* What an open .rgp file keeps in its capture's data. */
struct ac_rgp {
   struct ac_rgp_asic_info asic;
   struct ac_rgp_database raw;
   struct ac_rgp_database derived;
   /* The block of each signal, by number. */
   uint32_t *block_ids;

   bool tried_derived;
   /* The first derived group's description. */
   char *notes;
   uint64_t durations_B;
   uint64_t flags_B;

   struct ac_rgp_trace trace;
   /* Another writer's queue timings, which an export copies. */
   struct gp_extent queue_timings;
};

/* A chunk being read. */
struct ac_rgp_chunk {
   struct gpuprof_capture *capture;
   struct ac_rgp *rgp;
   struct ac_rgp_chunk_header header;
   uint64_t offset_B;
   /* What the file has of it, which damage can make other than the header says. */
   uint32_t size_B;

   /* Why it cannot be used, or "". */
   char damage[GP_REASON_B];
   bool used;
};

/* Read a chunk's content into the capture. Damage gives -EBADMSG, and leaves the capture as it was.
 */
typedef int
ac_rgp_load_func(struct ac_rgp_chunk *chunk);

ac_rgp_load_func ac_rgp_load_asic_info, ac_rgp_load_spm_db, ac_rgp_load_derived_db;
ac_rgp_load_func ac_rgp_load_code_objects, ac_rgp_load_loader_events, ac_rgp_load_psos;
ac_rgp_load_func ac_rgp_load_queue_timings, ac_rgp_load_clock_calibration;
ac_rgp_load_func ac_rgp_load_sqtt_desc, ac_rgp_load_sqtt_data;

/* After the last chunk, give the capture its pieces and its code objects. */
int
ac_rgp_index_trace(struct gpuprof_capture *capture, struct ac_rgp_trace *trace);

int
ac_rgp_index_code(struct gpuprof_capture *capture, struct ac_rgp_trace *trace);

/* The hash that a code object states or, if *is_stated is false, one of its padded bytes. */
int
ac_rgp_hash_code(const struct gpuprof_capture *capture, const struct gp_extents *elf,
                 struct ac_code_hash *hash, bool *is_stated);

int
ac_rgp_compare_hashes(const struct ac_code_hash *a, const struct ac_code_hash *b);

#define AC_RGP_NO_CODE UINT32_MAX

/* For each code object, the last before it with the same load address. The caller frees the array;
 * NULL, logged, if out of memory.
 */
uint32_t *
ac_rgp_find_replaced_code(const struct gpuprof_capture *capture);

/* Note the damage and return -EBADMSG. */
int
ac_rgp_chunk_refuse(struct ac_rgp_chunk *chunk, const char *format, ...) PRINTFLIKE(2, 3);

/* Refuse the chunk unless it has these bytes, which hold the thing that is named. */
int
ac_rgp_chunk_require(struct ac_rgp_chunk *chunk, const char *what, uint64_t offset_B,
                     uint64_t size_B);

int
ac_rgp_chunk_read(struct ac_rgp_chunk *chunk, const char *what, uint64_t offset_B, void *data,
                  size_t size_B);

/* List and load every chunk from this offset on. */
int
ac_rgp_load_chunks(struct gpuprof_capture *capture, struct ac_rgp *rgp, uint64_t offset_B);

void
ac_rgp_fill_asic_info(const struct ac_chip *chip, struct ac_rgp_asic_info *asic);

uint32_t
ac_rgp_get_sqtt_version(const struct ac_chip *chip);

/* Returns false for a generation that is not supported. */
bool
ac_rgp_describe_chip(const struct ac_rgp_asic_info *asic, struct gpuprof_amd_chip_desc *desc);

bool
ac_rgp_asic_is_simulated(const struct ac_rgp_asic_info *asic);

struct ac_rgp_notes {
   /* struct_size is 0 if they have none. */
   struct gpuprof_amd_chip_desc chip;
   const char *counters;
   const char *catalog_text;
};

/* The caller frees the text; NULL if out of memory. */
char *
ac_rgp_write_notes(const struct gpuprof_capture *capture);

/* Cut the text up, and put what it says of the recording in the capture. Any text that is not ours
 * leaves the notes empty.
 */
int
ac_rgp_read_notes(struct gpuprof_capture *capture, char *text, struct ac_rgp_notes *notes);

struct ac_rgp_writer {
   const struct gpuprof_capture *capture;
   const struct gp_new_file *file;
   uint64_t size_B;
   struct ac_rgp_asic_info asic;
   /* Of struct ac_rgp_job. */
   struct gp_array jobs;
};

/* Take the file's next bytes for a chunk of header->size_B, which a 64-bit size sets. */
int
ac_rgp_reserve_chunk(struct ac_rgp_writer *writer, struct ac_rgp_chunk_header *header,
                     uint64_t size_B, uint64_t *offset_B);

int
ac_rgp_write_at(const struct ac_rgp_writer *writer, uint64_t offset_B, const void *data,
                size_t size_B);

/* For a chunk that is in memory, and starts with its header. */
int
ac_rgp_append_chunk(struct ac_rgp_writer *writer, void *chunk, size_t size_B);

int
ac_rgp_copy_to(const struct ac_rgp_writer *writer, uint64_t offset_B,
               const struct gp_extents *bytes);

/* Fill in the writer's jobs, which the next four need. */
int
ac_rgp_list_jobs(struct ac_rgp_writer *writer);

/* Append the code objects, the loader events and the PSO correlation. */
int
ac_rgp_write_code(struct ac_rgp_writer *writer);

int
ac_rgp_write_queue_timings(struct ac_rgp_writer *writer);

int
ac_rgp_write_clock_calibration(struct ac_rgp_writer *writer);

/* Append a description and the data for each engine. */
int
ac_rgp_write_trace(struct ac_rgp_writer *writer);

/* Append the raw database and the derived one. */
int
ac_rgp_write_spm(struct ac_rgp_writer *writer);

int
ac_rgp_write(const struct gpuprof_capture *capture, const struct gp_new_file *file);

const char *
ac_rgp_get_refusal(const struct gpuprof_chip *chip, const struct gp_layout *layout);

#endif
