/* SPDX-License-Identifier: MIT */

/** A capture is a recording, in any format that gpuprof knows. A reader turns it into values. */

#ifndef GPUPROF_CAPTURE_H
#define GPUPROF_CAPTURE_H

#include <gpuprof/stream.h>

GPUPROF_BEGIN_DECLS

struct gpuprof_capture;
struct gpuprof_reader;

/**
 * Open a .gpuprof or .rgp file, recognised by its content. Damaged chunks are logged as warnings
 * and skipped.
 */
GPUPROF_API int
gpuprof_capture_open(const char *path, const struct gpuprof_log *log, struct gpuprof_capture **out);

/** Read a finished job without a file. The stream must not run again while the capture is open. */
GPUPROF_API int
gpuprof_capture_create_from_stream(const struct gpuprof_stream *stream,
                                   struct gpuprof_capture **out);

/**
 * Write the capture in the format that the path's extension names. Returns -EEXIST if the file
 * exists and force is not set. A failure leaves no file behind.
 */
GPUPROF_API int
gpuprof_capture_export(const struct gpuprof_capture *capture, const char *path, bool force);

GPUPROF_API void
gpuprof_capture_close(struct gpuprof_capture *capture);

struct gpuprof_reader_desc {
   size_t struct_size;
   /** A comma list of counters, groups and raw events; NULL for those that were captured. */
   const char *counters;
   /** Give the hardware's values, one column for each event and instance. */
   bool raw;
};

/** One counter over the rows of a batch. An unknown value is NaN. */
struct gpuprof_column {
   const double *values;
   /** enum gpuprof_flag bits, for each value. */
   const uint16_t *flags;
};

/** Consecutive samples. */
struct gpuprof_batch {
   uint32_t num_rows;
   /** When each sample was taken, counted from the start of the capture. */
   const uint64_t *time_ns;
   /** One for each counter of the reader. */
   const struct gpuprof_column *columns;
};

GPUPROF_API int
gpuprof_reader_create(const struct gpuprof_capture *capture, const struct gpuprof_reader_desc *desc,
                      struct gpuprof_reader **out);

/** NULL past the last counter. */
GPUPROF_API const struct gpuprof_counter_info *
gpuprof_reader_get_counter(const struct gpuprof_reader *reader, uint32_t index);

/** The next samples, valid until the reader is used again. *out is NULL after the last. */
GPUPROF_API int
gpuprof_reader_next(struct gpuprof_reader *reader, const struct gpuprof_batch **out);

/**
 * Each counter over the whole capture, as a batch of one row. A ratio is that of the totals, not
 * an average of ratios. This reads whatever samples are left.
 */
GPUPROF_API int
gpuprof_reader_get_totals(struct gpuprof_reader *reader, const struct gpuprof_batch **out);

GPUPROF_API void
gpuprof_reader_destroy(struct gpuprof_reader *reader);

GPUPROF_END_DECLS

#endif
