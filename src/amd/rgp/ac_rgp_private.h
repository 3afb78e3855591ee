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
};

/* Take the file's next bytes for a chunk of header->size_B, which a 64-bit size sets. */
int
ac_rgp_reserve_chunk(struct ac_rgp_writer *writer, struct ac_rgp_chunk_header *header,
                     uint64_t size_B, uint64_t *offset_B);

int
ac_rgp_write_at(const struct ac_rgp_writer *writer, uint64_t offset_B, const void *data,
                size_t size_B);

/* Append the raw database and the derived one. */
int
ac_rgp_write_spm(struct ac_rgp_writer *writer);

int
ac_rgp_write(const struct gpuprof_capture *capture, const struct gp_new_file *file);

const char *
ac_rgp_get_refusal(const struct gpuprof_chip *chip, const struct gp_layout *layout);

#endif
