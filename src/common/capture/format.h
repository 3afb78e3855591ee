/* SPDX-License-Identifier: MIT */

#ifndef GP_FORMAT_H
#define GP_FORMAT_H

#include <gpuprof/capture.h>

#include "common/counters/selection.h"
#include "util/array.h"

#define GP_MAGIC_B       8
#define GP_UNKNOWN_TICKS UINT64_MAX

struct gp_new_file;

/* Consecutive samples, as a format hands them to a reader. */
struct gp_rows {
   uint32_t num_rows;
   uint64_t ticks[GP_BATCH_ROWS];
   /* Since the previous sample or the start of the job, or GP_UNKNOWN_TICKS. */
   uint64_t duration_ticks[GP_BATCH_ROWS];
   uint16_t flags[GP_BATCH_ROWS];

   /* A column for each of the capture's signals or each of its series. The other is NULL. */
   uint32_t (*signals)[GP_BATCH_ROWS];
   double (*series)[GP_BATCH_ROWS];

   /* The format's place in the file. It starts as zeroes. */
   struct {
      uint64_t offset_B;
      uint32_t sample;
      uint32_t next_flags;
      struct gp_array buffer;
   } cursor;
};

/* A kind of file. Its functions log their own errors. */
struct gp_format {
   /* Also the extension of its files. */
   const char *name;

   /* Whether a file starts like one of these. A shorter file is padded with zeroes. */
   bool (*matches)(const uint8_t magic[GP_MAGIC_B]);
   /* Fill the capture in from its file. */
   int (*open)(struct gpuprof_capture *capture);
   /* Fetch the next rows, or none after the last. */
   int (*read)(const struct gpuprof_capture *capture, struct gp_rows *rows);
   /* NULL if captures are not exported this way. */
   int (*write)(const struct gpuprof_capture *capture, const struct gp_new_file *file);
};

extern const struct gp_format gp_file_format;

#endif
