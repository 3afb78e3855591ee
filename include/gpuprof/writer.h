/* SPDX-License-Identifier: MIT */

/**
 * A writer appends to a .gpuprof file. What a call has added survives the death of the process.
 * The calls block on I/O, so make them away from the application's threads.
 */

#ifndef GPUPROF_WRITER_H
#define GPUPROF_WRITER_H

#include <gpuprof/stream.h>

GPUPROF_BEGIN_DECLS

struct gpuprof_writer;

struct gpuprof_writer_desc {
   size_t struct_size;
   const char *path;
   /** The name of what is being profiled; may be NULL. */
   const char *program;
   /** The file stops growing here, and is flagged as truncated. 0 is no limit. */
   uint64_t max_size_B;
   /** Replace an existing file, instead of returning -EEXIST. */
   bool force;
};

/** Where a job stands in the program. Frames and submits count from 0. */
struct gpuprof_job_desc {
   size_t struct_size;
   uint64_t frame;
   uint64_t submit;
   enum gpuprof_queue queue;
   /** What the driver knows to be wrong with it, as enum gpuprof_flag bits. */
   uint32_t flags;
};

GPUPROF_API int
gpuprof_writer_create(const struct gpuprof_plan *plan, const struct gpuprof_writer_desc *desc,
                      struct gpuprof_writer **out);

/**
 * Add the samples of a finished job, in the order the jobs ran. The stream must be of the writer's
 * plan. Returns -EFBIG once the size limit is reached, having kept the samples that fit.
 */
GPUPROF_API int
gpuprof_writer_add_stream(struct gpuprof_writer *writer, const struct gpuprof_stream *stream,
                          const struct gpuprof_job_desc *job);

/** Record that num_jobs jobs, starting with this one, ran unmeasured, and why. */
GPUPROF_API int
gpuprof_writer_add_gap(struct gpuprof_writer *writer, const struct gpuprof_job_desc *job,
                       uint64_t num_jobs, const char *reason);

/** Mark the file as complete and free the writer, which is gone even if this fails. */
GPUPROF_API int
gpuprof_writer_close(struct gpuprof_writer *writer);

GPUPROF_END_DECLS

#endif
