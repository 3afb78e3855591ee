/* SPDX-License-Identifier: MIT */

/* The file that a session writes. It is created with the first sampled job, so a run that captures
 * nothing leaves the folder as it was. Functions that fail leave their cause for gp_get_error().
 */

#ifndef GP_OUTPUT_H
#define GP_OUTPUT_H

#include "backends/job.h"
#include "options/options.h"

struct gp_output {
   const struct gp_options *options;
   /* The file being written: the output itself, or the capture that it is exported from. */
   char *recording_path;
   struct gpuprof_writer *writer;
   bool is_full;
   bool has_failed;
   bool has_lost_reports;
   /* The buffer size that would have held every trace; 0 if none overflowed. */
   uint64_t needed_size_B;

   uint64_t num_jobs;
   uint32_t job_flags;
   struct gp_range frames;
   struct gp_range submits;
   struct gp_gaps unwritten_gaps;
   struct gp_gaps all_gaps;
};

/* Check that options->output, an absolute path, can be written. The options are borrowed. */
int
gp_output_init(struct gp_output *output, const struct gp_options *options);

/* These three fail once the file takes no more, being full or broken. Call the first before each
 * use of output->writer, and give the second what the writer returned.
 */
int
gp_output_begin_write(struct gp_output *output, const struct gpuprof_plan *plan);

int
gp_output_end_write(struct gp_output *output, int result);

int
gp_output_add_gaps(struct gp_output *output, const struct gp_gaps *gaps);

/* Note a measured job for the closing line. */
void
gp_output_count_job(struct gp_output *output, const struct gpuprof_job_desc *job);

/* Complete and export the file, and tell the user. Returns false, silently, if there is neither a
 * file nor a failure to tell of.
 */
bool
gp_output_finish(struct gp_output *output, bool has_frames);

#endif
