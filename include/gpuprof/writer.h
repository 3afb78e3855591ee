/* SPDX-License-Identifier: MIT */

/**
 * A writer appends to a .gpuprof file. What a call has added survives the death of the process.
 * The calls block on I/O, so make them away from the application's threads.
 *
 * Once the file is full, or a chunk could not be made or written, every later call returns the same
 * error in silence, and the file reads as truncated. A refused argument changes nothing.
 */

#ifndef GPUPROF_WRITER_H
#define GPUPROF_WRITER_H

#include <gpuprof/query.h>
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
   /**
    * If not 0, the writer is a flight recorder: what is added stays in this much memory until
    * gpuprof_writer_keep_frames() or gpuprof_writer_drop_frames(), and code in a quarter as much
    * again. Beyond that the oldest is lost, and the rest of its frame flagged as wrapped. There is
    * no file until a frame is kept. It needs a plan of one pass, and each range's job.
    */
   uint64_t hold_size_B;
};

/** A frame that took too long. Members may be added at the end. */
struct gpuprof_slow_frame {
   size_t struct_size;
   uint64_t frame;
   /** Its neighbours, which are kept too. The program may have ended before the last. */
   uint64_t first_frame;
   uint64_t last_frame;
   /** The time since the frame before it ended, or 0 if unknown; and that of its GPU work. */
   uint64_t cpu_ns;
   uint64_t gpu_ns;
   /** What one of them exceeded. */
   uint64_t limit_ns;
};

/** Where a job stands in the program. Frames and submits count from 0. */
struct gpuprof_job_desc {
   size_t struct_size;
   uint64_t frame;
   uint64_t submit;
   enum gpuprof_queue queue;
   /** What the driver knows to be wrong with it, as enum gpuprof_flag bits. */
   uint32_t flags;
   /**
    * Counts the runs of the work that passes take turns over, such as the captured frames. The
    * job's pass is this modulo the plan's num_passes.
    */
   uint64_t turn;
};

enum gpuprof_range_kind {
   GPUPROF_RANGE_FRAME,
   GPUPROF_RANGE_SUBMIT,
   GPUPROF_RANGE_LABEL,
   GPUPROF_RANGE_DRAW,
   GPUPROF_RANGE_DISPATCH,
};

struct gpuprof_range_desc {
   size_t struct_size;
   enum gpuprof_range_kind kind;
   /** A frame's or submit's number. Labels count from 0, as do draws and dispatches together. */
   uint64_t index;
   /** What the driver knows to be wrong with it, as enum gpuprof_flag bits. */
   uint32_t flags;

   /** The job in which it began. It may be NULL for a plan of one pass. */
   const struct gpuprof_job_desc *job;
   /** Its own label or the innermost around it, and how many are around it. May be NULL. */
   const char *label;
   uint32_t depth;
   /** For a draw or a dispatch, as far as they are known; otherwise zero. */
   const char *pipeline_name;
   uint64_t pipeline_hash;
   bool has_groups;
   uint32_t groups[3];
};

/**
 * Returns -EEXIST if the file exists and force is not set, -EBUSY if another process is writing it,
 * and -ERANGE for a size limit with no room for one sample. A failure leaves no file behind.
 */
GPUPROF_API int
gpuprof_writer_create(const struct gpuprof_plan *plan, const struct gpuprof_writer_desc *desc,
                      struct gpuprof_writer **out);

/**
 * Add the samples and the trace of a finished job, in the order the jobs ran. The stream must be of
 * the writer's plan. Returns -EFBIG once the size limit is reached, having kept what fits.
 */
GPUPROF_API int
gpuprof_writer_add_stream(struct gpuprof_writer *writer, const struct gpuprof_stream *stream,
                          const struct gpuprof_job_desc *job);

/** Add what a monitor of the writer's plan has read, in order. Likewise returns -EFBIG. */
GPUPROF_API int
gpuprof_writer_add_reports(struct gpuprof_writer *writer, const struct gpuprof_reports *reports);

/**
 * Add these before a run of reports, after it, and at least once a minute during it. Other captures
 * need them only to line up with the CPU's time, and once is enough unless the clocks drift. For PC
 * samples, gpu_ticks is a timestamp of the sources.
 */
GPUPROF_API int
gpuprof_writer_add_clocks(struct gpuprof_writer *writer, const struct gpuprof_clocks *clocks);

/**
 * Say when, in the GPU's timestamps, a job ran among a monitor's reports. The job must have ended
 * within a minute of the last clocks that were added, or within a quarter of an hour if end_ticks
 * is above 32 bits and agrees with those clocks in 36.
 */
GPUPROF_API int
gpuprof_writer_add_span(struct gpuprof_writer *writer, const struct gpuprof_job_desc *job,
                        uint64_t begin_ticks, uint64_t end_ticks);

/** Add the totals of one range, as it ends. The result must be of a pass of the writer's plan. */
GPUPROF_API int
gpuprof_writer_add_result(struct gpuprof_writer *writer, const struct gpuprof_result *result,
                          const struct gpuprof_range_desc *range);

/** Record that num_jobs jobs, starting with this one, ran unmeasured, and why. */
GPUPROF_API int
gpuprof_writer_add_gap(struct gpuprof_writer *writer, const struct gpuprof_job_desc *job,
                       uint64_t num_jobs, const char *reason);

/**
 * For a flight recorder: record a slow frame, and write what is held and what will be added of it
 * and its neighbours. Earlier frames are dropped, and so are neighbours that would leave it no room
 * in the file. Frames must come in order. The first call creates the file. Likewise returns -EFBIG.
 */
GPUPROF_API int
gpuprof_writer_keep_frames(struct gpuprof_writer *writer, const struct gpuprof_slow_frame *slow);

/** For a flight recorder: forget the frames before this one that were not kept. They are no gap. */
GPUPROF_API int
gpuprof_writer_drop_frames(struct gpuprof_writer *writer, uint64_t end);

/**
 * Mark the file as complete and free the writer, which is gone even if this fails. Having reached
 * the size limit is no failure here.
 */
GPUPROF_API int
gpuprof_writer_close(struct gpuprof_writer *writer);

GPUPROF_END_DECLS

#endif
