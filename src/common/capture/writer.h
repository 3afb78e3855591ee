/* SPDX-License-Identifier: MIT */

#ifndef GP_WRITER_H
#define GP_WRITER_H

#include <gpuprof/writer.h>

#include "common/capture/file.h"
#include "common/capture/result_line.h"
#include "util/new_file.h"

/* What damage to one byte can cost, and what a reader has to hold at a time. */
#define GP_DATA_PER_CHUNK_B (256u << 10)

struct gp_backlog;

struct gpuprof_writer {
   /* NULL for a writer of PC samples. */
   const struct gpuprof_plan *plan;
   const struct gpuprof_log *log;
   struct gpuprof_log own_log;
   bool has_file;
   struct gp_new_file file;
   uint64_t size_B;
   uint64_t max_size_B;
   uint64_t num_samples;
   uint32_t num_traced_jobs;
   uint32_t num_codes;
   struct gp_result_line result_line;

   /* Once the file is full or a write has failed, every later call gives the same error. */
   int error;
   bool full;
   struct gp_array chunk;
   /* NULL unless it is a flight recorder. */
   struct gp_backlog *backlog;

   /* The state of each source of PC samples, and the number of each code object by its hash. */
   struct gp_array pc_sources;
   struct gp_map pc_codes;
};

/* Returns -EINVAL, logged, for a writer of PC samples. */
int
gp_writer_check_plan(const struct gpuprof_writer *writer);

void
gp_writer_finish_pc(struct gpuprof_writer *writer);

/* The bytes that may follow a head of this size in one more chunk; negative if even that is too
 * much. Room is kept for the end.
 */
int64_t
gp_writer_get_room_B(const struct gpuprof_writer *writer, size_t head_B);

/* The same for what goes into the file. What is only held takes no room there. */
int64_t
gp_writer_get_file_room_B(const struct gpuprof_writer *writer, size_t head_B);

int
gp_writer_fail_full(struct gpuprof_writer *writer);

/* What follows could be misread without the chunk that failed, so the file ends here. */
int
gp_writer_fail_no_memory(struct gpuprof_writer *writer);

/* Create the file, and write all that comes before the first job. A failure leaves none. */
int
gp_writer_open_file(struct gpuprof_writer *writer, const struct gpuprof_writer_desc *desc);

int
gp_writer_write_bytes(struct gpuprof_writer *writer, const void *data, size_t size_B);

/* As gp_writer_write_chunk(), but never held back. */
int
gp_writer_put_chunk(struct gpuprof_writer *writer, enum gp_chunk_type type, const void *head,
                    size_t head_B, const void *tail, size_t tail_B);

/* Write a chunk whose payload is a head and a tail, in one piece. */
int
gp_writer_write_chunk(struct gpuprof_writer *writer, enum gp_chunk_type type, const void *head,
                      size_t head_B, const void *tail, size_t tail_B);

/* Write a chunk of a head and a short text, or fail at the size limit. */
int
gp_writer_write_record(struct gpuprof_writer *writer, enum gp_chunk_type type, const void *head,
                       size_t head_B, const char *text);

/* Write the bytes as one or more chunks, each with the head, whose offset this advances. */
int
gp_writer_write_parts(struct gpuprof_writer *writer, enum gp_chunk_type type,
                      struct gp_file_part *head, size_t head_B, const uint8_t *bytes,
                      uint64_t size_B);

/* What that takes in the file, at most. */
static inline uint64_t
gp_writer_get_parts_size_B(size_t head_B, uint64_t size_B)
{
   return size_B + (size_B / GP_DATA_PER_CHUNK_B + 1) * (sizeof(struct gp_chunk_header) + head_B);
}

int
gp_writer_write_trace(struct gpuprof_writer *writer, const struct gpuprof_stream *stream,
                      const struct gp_job *job);

#endif
