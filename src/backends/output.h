/* SPDX-License-Identifier: MIT */

/* The file that a session writes. It is created with the first sampled job, so a run that captures
 * nothing leaves the folder as it was. Functions that fail leave their cause for gp_get_error().
 */

#ifndef GP_OUTPUT_H
#define GP_OUTPUT_H

#include "backends/job.h"
#include "backends/pace.h"
#include "options/options.h"

struct gp_output {
   const struct gp_options *options;
   /* What the user gets, and which of the process's files it is, from 1. */
   char *path;
   unsigned number;
   /* Someone else keeps the path. */
   bool is_path_lent;
   /* It is being completed, and no other will follow. */
   bool is_last;
   /* The file being written: the output itself, or the capture that it is exported from. */
   char *recording_path;
   struct gpuprof_writer *writer;
   bool is_full;
   bool has_failed;
   bool has_lost_reports;
   bool has_wrapped;
   /* The buffer size that would have held every trace; 0 if none overflowed. */
   uint64_t needed_size_B;

   /* NULL without --slow-frame. With it, the writer has no file until a frame is saved. */
   struct gp_pace *pace;

   /* Of the job that is being written. */
   struct gp_horizon horizon;

   uint64_t num_jobs;
   uint32_t job_flags;
   struct gp_range frames;
   struct gp_range submits;
   struct gp_range turns;
   uint32_t num_passes;
   /* The latest correlation goes into the file with the next write. So does the first since the
    * last write, if that was long before.
    */
   struct gpuprof_clocks clocks, earlier_clocks;
   bool has_unwritten_clocks;
   struct gp_gaps unwritten_gaps;
   struct gp_gaps all_gaps;
};

/* Check that options->output, an absolute path, can be written. The options are borrowed. */
int
gp_output_init(struct gp_output *output, const struct gp_options *options);

/* For an output that is not used again. It touches no file. */
void
gp_output_free_paths(struct gp_output *output);

/* Start afresh after gp_output_finish() or gp_output_discard(), with the first free name from that
 * number on.
 */
int
gp_output_renew(struct gp_output *output, unsigned number);

/* These three fail once the file takes no more, being full or broken. Call the first before each
 * use of output->writer, and give the second what the writer returned. PC samples have no plan.
 */
int
gp_output_begin_write(struct gp_output *output, const struct gpuprof_plan *plan);

int
gp_output_end_write(struct gp_output *output, int result);

int
gp_output_add_gaps(struct gp_output *output, const struct gp_gaps *gaps);

/* As the last, for one job. */
int
gp_output_add_gap(struct gp_output *output, enum gp_gap_reason reason,
                  const struct gpuprof_job_desc *job);

/* Whether it is time to read the clocks again, and what they read. */
bool
gp_output_needs_clocks(const struct gp_output *output);

void
gp_output_set_clocks(struct gp_output *output, const struct gpuprof_clocks *clocks);

/* Note a measured job for the closing line. */
void
gp_output_count_job(struct gp_output *output, const struct gpuprof_job_desc *job);

/* Count time for which the GPU ran the job. */
void
gp_output_add_gpu_time(struct gp_output *output, const struct gpuprof_job_desc *job,
                       uint64_t time_ns);

/* After the last job: if no frame was slow, forget all that was measured. */
void
gp_output_drop_unused(struct gp_output *output);

/* Whether gp_output_finish() has a file or a failure to tell of. */
bool
gp_output_has_news(const struct gp_output *output);

/* Close and export a file that has a writer. Only a failure, -EIO, is told to the user. */
int
gp_output_complete(struct gp_output *output);

/* Complete and export the file, and tell the user. Returns -ENODATA if nothing was measured, and
 * -EIO if the file is not as it should be.
 */
int
gp_output_finish(struct gp_output *output, bool has_frames);

/* Remove the file, silently. */
void
gp_output_discard(struct gp_output *output);

#endif
