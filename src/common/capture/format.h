/* SPDX-License-Identifier: MIT */

#ifndef GP_FORMAT_H
#define GP_FORMAT_H

#include <gpuprof/capture.h>

#include "common/capture/entry.h"
#include "common/counters/selection.h"
#include "util/array.h"

#define GP_MAGIC_B       8
#define GP_UNKNOWN_TICKS UINT64_MAX

/* The flags that a row can have. */
#define GP_FLAGS_MASK UINT16_MAX

/* A doubt that could change a value by less than this share is not flagged. */
#define GP_TOLERANCE 0.05

struct gp_layout;
struct gp_new_file;
struct gpuprof_pc_visitor;

/* Consecutive samples, as a format hands them to a reader. */
struct gp_rows {
   uint32_t num_rows;
   uint64_t ticks[GP_BATCH_ROWS];
   /* Since the previous sample or the start of the job, or GP_UNKNOWN_TICKS. */
   uint64_t duration_ticks[GP_BATCH_ROWS];
   uint16_t flags[GP_BATCH_ROWS];

   /* Only a tally sets these. See struct gpuprof_batch; an unknown row has no values. */
   uint64_t ids[GP_BATCH_ROWS];
   uint64_t cpu_ns[GP_BATCH_ROWS];
   bool unknown[GP_BATCH_ROWS];
   /* When a frame or submit began, and in which frame. */
   uint64_t begin_ticks[GP_BATCH_ROWS];
   uint64_t frames[GP_BATCH_ROWS];

   /* A column for each of the capture's signals or each of its series. The other is NULL. */
   uint64_t (*signals)[GP_BATCH_ROWS];
   double (*series)[GP_BATCH_ROWS];
   /* Those columns need not be filled. */
   bool wants_only_times;

   /* The format's place in the file. It starts as zeroes. */
   struct {
      uint64_t offset_B;
      uint32_t sample;
      uint32_t next_flags;
      struct gp_array buffer;
      struct gp_read_ahead ahead;
   } cursor;
};

/* A kind of file. Its functions log their own errors. */
struct gp_format {
   /* Also the extension of its files. */
   const char *name;
   /* A comma list, or NULL. */
   const char *other_extensions;
   /* What its files consist of, if not chunks. */
   const char *part_name;

   /* Whether a file starts like one of these. A shorter file is padded with zeroes. NULL for a
    * format that only its extension tells.
    */
   bool (*matches)(const uint8_t magic[GP_MAGIC_B]);
   /* For such a format, whether a file whose name does not tell starts like one; may be NULL. */
   bool (*resembles)(const uint8_t *head, size_t size_B, const struct gpuprof_capture_desc *desc);
   /* Fill the capture in from its file. */
   int (*open)(struct gpuprof_capture *capture, const struct gpuprof_capture_desc *desc);
   /* The same from several files, each of one engine; NULL if its captures are single files. */
   int (*open_engines)(struct gpuprof_capture *capture, const char *const *paths,
                       uint32_t num_paths, const struct gpuprof_capture_desc *desc);
   /* Fetch the next rows, or none after the last. */
   int (*read)(const struct gpuprof_capture *capture, struct gp_rows *rows);
   /* For running signals, instead of rows: the next entry of one of these enum gp_entry_kind. */
   int (*next_entry)(const struct gpuprof_capture *capture, struct gp_cursor *cursor,
                     uint32_t kinds, struct gp_entry *entry);
   /* For rows, if it knows their jobs: replace the job with the next and return 1, or return 0. */
   int (*next_job)(const struct gpuprof_capture *capture, struct gp_cursor *cursor,
                   struct gp_span *job);
   /* NULL if it holds no PC samples. It adds to *num_invalid. */
   int (*visit_pc_samples)(const struct gpuprof_capture *capture,
                           const struct gpuprof_pc_visitor *visitor, void *data,
                           uint64_t *num_invalid);

   /* Why it cannot hold what this layout gives, or NULL. The chip is NULL if it is unknown. */
   const char *(*get_refusal)(const struct gpuprof_chip *chip, const struct gp_layout *layout);
   /* Both are NULL if captures are not exported this way. */
   int (*write)(const struct gpuprof_capture *capture, const struct gp_new_file *file);
};

extern const struct gp_format gp_file_format;

/* The read of a format without counters. */
int
gp_read_no_rows(const struct gpuprof_capture *capture, struct gp_rows *rows);

#endif
