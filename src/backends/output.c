/* SPDX-License-Identifier: MIT */

#include "backends/output.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <gpuprof/pc_samples.h>
#include <gpuprof/trace.h>

#include "backends/message.h"
#include "util/clock.h"
#include "util/new_file.h"
#include "util/safe_path.h"

/* Clocks that differ by 100 ppm drift by 10 us in this time. */
#define CLOCKS_INTERVAL_NS (100 * NS_PER_MS)

/* For the frames that are not yet known to be slow, or next to a slow one. */
#define HOLD_SIZE_B (256u << 20)

void
gp_output_free_paths(struct gp_output *output)
{
   if (!output->is_path_lent)
      free(output->path);
   free(output->recording_path);
}

static int
init_numbered(struct gp_output *output, const struct gp_options *options, unsigned number)
{
   char *path = gp_output_get_numbered(options->output, number);
   char *recording_path = path ? gp_output_get_recording(path, getpid()) : NULL;

   const int error = recording_path ? gp_new_file_check(path, options->force) : -ENOMEM;
   if (error) {
      gp_set_error(error, "cannot write %s: %s%s", path ? path : options->output,
                   gp_new_file_describe_error(error), error == -EEXIST ? " (GPUPROF_FORCE=1)" : "");
      free(path);
      free(recording_path);
      return error;
   }

   gp_output_free_paths(output);
   *output = (struct gp_output){
      .options = options, .path = path, .number = number, .recording_path = recording_path};
   return 0;
}

int
gp_output_init(struct gp_output *output, const struct gp_options *options)
{
   *output = (struct gp_output){0};
   return init_numbered(output, options, 1);
}

int
gp_output_renew(struct gp_output *output, unsigned number)
{
   int result;

   do
      result = init_numbered(output, output->options, number++);
   while (result == -EEXIST);
   return result;
}

static bool
has_file(const struct gp_output *output)
{
   return output->writer && (!output->pace || output->pace->num_saved);
}

int
gp_output_end_write(struct gp_output *output, int result)
{
   if (result == -EFBIG && output->writer) {
      output->is_full = true;
   } else if (result) {
      output->has_failed = true;
      if (!has_file(output))
         gp_message("nothing was captured: %s", gp_get_error());
   }
   return result;
}

static int
create_writer(struct gp_output *output, const struct gpuprof_plan *plan)
{
   const struct gpuprof_writer_desc desc = {
      .struct_size = sizeof(desc),
      .path = output->recording_path,
      .program = program_invocation_short_name,
      .max_size_B = output->options->max_size_B,
      .force = output->options->force,
      .hold_size_B = output->pace ? HOLD_SIZE_B : 0,
   };

   if (!plan)
      return gpuprof_writer_create_for_pc_samples(&desc, &gp_backend_log, &output->writer);

   output->num_passes = gpuprof_plan_get_info(plan)->num_passes;
   return gpuprof_writer_create(plan, &desc, &output->writer);
}

static int
write_gaps(struct gp_output *output)
{
   const struct gp_gaps *gaps = &output->unwritten_gaps;
   int result = 0;

   for (int i = 0; i < GP_NUM_GAP_REASONS && !result; i++) {
      if (gaps->by_reason[i].num_jobs) {
         result = gpuprof_writer_add_gap(output->writer, &gaps->by_reason[i].first,
                                         gaps->by_reason[i].num_jobs, gp_gap_get_text(i));
      }
   }
   output->unwritten_gaps = (struct gp_gaps){0};
   return result;
}

static void
widen(struct gp_range *range, uint64_t index)
{
   range->first = range->is_set ? MIN2(range->first, index) : index;
   range->last = MAX2(range->last, index);
   range->is_set = true;
}

int
gp_output_begin_write(struct gp_output *output, const struct gpuprof_plan *plan)
{
   if (output->is_full || output->has_failed)
      return -ECANCELED;

   int result = output->writer ? 0 : create_writer(output, plan);
   if (!result && output->earlier_clocks.cpu_ns)
      result = gpuprof_writer_add_clocks(output->writer, &output->earlier_clocks);
   output->earlier_clocks.cpu_ns = 0;
   if (!result && output->has_unwritten_clocks)
      result = gpuprof_writer_add_clocks(output->writer, &output->clocks);
   output->has_unwritten_clocks = false;
   return gp_output_end_write(output, result ? result : write_gaps(output));
}

bool
gp_output_needs_clocks(const struct gp_output *output)
{
   return gp_get_time_ns(CLOCK_MONOTONIC) - output->clocks.cpu_ns >= CLOCKS_INTERVAL_NS;
}

void
gp_output_set_clocks(struct gp_output *output, const struct gpuprof_clocks *clocks)
{
   if (output->has_unwritten_clocks && !output->earlier_clocks.cpu_ns &&
       clocks->cpu_ns >= output->clocks.cpu_ns + CLOCKS_INTERVAL_NS)
      output->earlier_clocks = output->clocks;
   output->clocks = *clocks;
   output->has_unwritten_clocks = true;
}

void
gp_output_count_job(struct gp_output *output, const struct gpuprof_job_desc *job)
{
   output->num_jobs++;
   output->job_flags |= job->flags;
   widen(&output->frames, job->frame);
   widen(&output->submits, job->submit);
   widen(&output->turns, job->turn);
}

void
gp_output_add_gpu_time(struct gp_output *output, const struct gpuprof_job_desc *job,
                       uint64_t time_ns)
{
   if (output->pace)
      gp_pace_add_gpu_time(output->pace, job->frame, time_ns);
}

int
gp_output_add_gaps(struct gp_output *output, const struct gp_gaps *gaps)
{
   if (output->is_full || output->has_failed)
      return -ECANCELED;

   gp_gaps_merge(&output->unwritten_gaps, gaps);
   gp_gaps_merge(&output->all_gaps, gaps);
   return output->writer ? gp_output_end_write(output, write_gaps(output)) : 0;
}

int
gp_output_add_gap(struct gp_output *output, enum gp_gap_reason reason,
                  const struct gpuprof_job_desc *job)
{
   struct gp_gaps gaps = {0};

   gp_gaps_add(&gaps, reason, job, 1);
   return gp_output_add_gaps(output, &gaps);
}

/* What went wrong in the frames that were not saved is of no interest. */
static void
recount(struct gp_output *output, const struct gpuprof_capture *capture)
{
   const struct gpuprof_capture_info *info = gpuprof_capture_get_info(capture);
   const struct gpuprof_gap *gap;

   output->job_flags &= info->flags;
   output->has_lost_reports = info->num_losses;
   output->has_wrapped = info->flags & GPUPROF_FLAG_WRAPPED;
   output->all_gaps = (struct gp_gaps){0};
   for (uint32_t i = 0; (gap = gpuprof_capture_get_gap(capture, i)); i++) {
      for (int reason = 0; reason < GP_NUM_GAP_REASONS; reason++) {
         if (!strcmp(gap->reason, gp_gap_get_text(reason)))
            gp_gaps_add(&output->all_gaps, reason, &(struct gpuprof_job_desc){0}, gap->num_jobs);
      }
   }
}

static void
read_back(struct gp_output *output)
{
   const struct gpuprof_trace_piece *piece;
   struct gpuprof_capture *capture;

   if (gpuprof_capture_open(output->recording_path, NULL, &capture))
      return;
   for (uint32_t i = 0; (piece = gpuprof_capture_get_trace_piece(capture, i)); i++)
      output->needed_size_B = MAX2(output->needed_size_B, piece->needed_size_B);
   if (output->pace)
      recount(output, capture);
   gpuprof_capture_close(capture);
}

static int
export_recording(const struct gp_output *output)
{
   struct gpuprof_capture *capture;
   int result = gpuprof_capture_open(output->recording_path, &gp_backend_log, &capture);
   if (result)
      return result;

   result = gpuprof_capture_export(capture, output->path, output->options->force);
   gpuprof_capture_close(capture);
   if (!result)
      gp_safe_path_remove(output->recording_path);
   return result;
}

static void
describe_range(const char *noun, const struct gp_range *range, char *text, size_t size_B)
{
   if (!range->is_set)
      *text = '\0';
   else if (range->first == range->last)
      snprintf(text, size_B, " of %s %" PRIu64, noun, range->first);
   else
      snprintf(text, size_B, " of %ss %" PRIu64 "-%" PRIu64, noun, range->first, range->last);
}

/* Each frame, or each submit of a program without frames, measures one pass. */
static void
describe_missing_passes(const struct gp_output *output, bool has_frames, char *text, size_t size_B)
{
   const uint64_t num_turns = output->turns.last - output->turns.first + 1;
   const bool by_frame = has_frames || output->options->per == GP_PER_FRAME;
   const struct gp_range *asked = by_frame ? &output->options->frames : &output->options->submits;
   const char *noun = by_frame ? "frames" : "submits";
   char flag[64] = "";

   *text = '\0';
   if (!output->turns.is_set || num_turns >= output->num_passes)
      return;

   if (asked->is_set) {
      snprintf(flag, sizeof(flag), " (--%s %" PRIu64 "-%" PRIu64 ")", noun, asked->first,
               asked->first + output->num_passes - 1);
   }
   snprintf(text, size_B,
            "; the counters need %" PRIu32 " passes and only %" PRIu64
            " ran, so capture at least %" PRIu32 " %s%s",
            output->num_passes, num_turns, output->num_passes, noun, flag);
}

static void
describe_jobs(const struct gp_output *output, bool has_frames, char *text, size_t size_B)
{
   char range[64];

   if (has_frames && !output->options->submits.is_set)
      describe_range("frame", &output->frames, range, sizeof(range));
   else
      describe_range("submit", &output->submits, range, sizeof(range));
   snprintf(text, size_B, "%" PRIu64 " job%s%s", output->num_jobs, output->num_jobs == 1 ? "" : "s",
            range);
}

static void
announce(const struct gp_output *output, bool has_frames)
{
   const struct gp_gaps *gaps = &output->all_gaps;
   char content[512], lost[256] = "", overflow[128] = "", passes[192];

   if (output->pace)
      gp_pace_describe(output->pace, content, sizeof(content));
   else
      describe_jobs(output, has_frames, content, sizeof(content));

   describe_missing_passes(output, has_frames, passes, sizeof(passes));
   if (gaps->total) {
      snprintf(lost, sizeof(lost), "; %" PRIu64 " %s went unmeasured (%s)", gaps->total,
               output->pace ? "of their jobs" : "more",
               gp_gap_get_text(gp_gaps_get_main_reason(gaps)));
   }
   if (output->needed_size_B) {
      snprintf(overflow, sizeof(overflow),
               "; the trace overflowed, so set --buffer-size %" PRIu64 "M",
               DIV_ROUND_UP(output->needed_size_B, 1 << 20));
   }
   gp_message(
      "wrote %s: %s%s%s%s%s%s%s%s", output->path, content, lost, overflow, passes,
      output->has_wrapped
         ? "; a frame outgrew a buffer and lacks its start, so choose a longer --interval or a larger --buffer-size"
         : "",
      output->job_flags & GPUPROF_FLAG_LOST ? "; the GPU failed during the capture" : "",
      output->has_lost_reports ? "; the kernel lost samples" : "",
      output->is_full ? "; the capture stopped at its --max-size" : "");
}

void
gp_output_drop_unused(struct gp_output *output)
{
   if (output->writer && !has_file(output)) {
      gpuprof_writer_close(output->writer);
      output->writer = NULL;
      if (output->num_jobs)
         output->all_gaps = (struct gp_gaps){0};
   }
}

bool
gp_output_has_news(const struct gp_output *output)
{
   return output->writer || output->all_gaps.total || output->has_failed;
}

int
gp_output_complete(struct gp_output *output)
{
   const int result = gpuprof_writer_close(output->writer);
   output->writer = NULL;
   if (output->options->trace || output->pace)
      read_back(output);

   if (result || output->has_failed) {
      gp_message("%s is incomplete: %s", output->recording_path, gp_get_error());
      return -EIO;
   }
   if (gp_output_is_export(output->path) && export_recording(output)) {
      gp_message("%s; the capture is kept as %s", gp_get_error(), output->recording_path);
      return -EIO;
   }
   return 0;
}

int
gp_output_finish(struct gp_output *output, bool has_frames)
{
   if (!output->writer) {
      if (output->all_gaps.total && !output->has_failed) {
         gp_message("nothing was captured: %s",
                    gp_gap_get_text(gp_gaps_get_main_reason(&output->all_gaps)));
      }
      return output->has_failed ? -EIO : -ENODATA;
   }

   const int result = gp_output_complete(output);
   if (!result)
      announce(output, has_frames);
   return result;
}

void
gp_output_discard(struct gp_output *output)
{
   if (output->writer) {
      gpuprof_writer_close(output->writer);
      output->writer = NULL;
      gp_safe_path_remove(output->recording_path);
   }
}
