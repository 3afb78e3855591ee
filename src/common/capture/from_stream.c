/* SPDX-License-Identifier: MIT */

/* A capture that reads a stream's ring in place. */

#include <stdlib.h>
#include <string.h>

#include "common/capture/capture.h"
#include "common/chip.h"
#include "common/log.h"
#include "common/plan.h"
#include "common/stream.h"

static int
read_rows(const struct gpuprof_capture *capture, struct gp_rows *rows)
{
   const struct gp_samples *spans = capture->data;
   struct gp_samples rest = spans[rows->cursor.sample >= spans[0].count];

   gp_samples_skip(&rest, &capture->layout, rows->cursor.sample - rest.first_sample);
   gp_samples_decode(&rest, &capture->layout, rows);
   rows->cursor.sample += rows->num_rows;
   return 0;
}

static const struct gp_format stream_format = {.read = read_rows};

static int
describe(struct gpuprof_capture *capture, const struct gpuprof_stream *stream)
{
   const struct gpuprof_plan *plan = stream->plan;
   const struct gpuprof_chip_info *chip = &plan->chip->info;

   char *list = gp_selection_to_list(plan->selection);
   if (!list)
      return gp_fail_no_memory(&capture->log);
   capture->counters = gp_capture_copy_text(capture, list, strlen(list));
   free(list);

   struct gp_samples *spans = gp_capture_allocate(capture, 2 * sizeof(*spans));
   if (!capture->counters || !spans)
      return -ENOMEM;

   struct gp_segment segment;
   gp_stream_read_segment(stream, &segment);
   gp_segment_get_samples(&segment, plan, spans);

   capture->data = spans;
   capture->layout = plan->layout;
   capture->catalog = plan->catalog;
   capture->has_own_counters = true;
   capture->timestamp_hz = chip->timestamp_hz;
   capture->row_flags = segment.flags | (chip->simulated ? GPUPROF_FLAG_SIMULATED : 0);

   struct gpuprof_capture_info *info = &capture->info;
   info->chip = plan->chip;
   info->gpu_name = chip->name;
   info->num_samples = spans[0].count + spans[1].count;
   info->interval_clocks = plan->layout.interval_clocks;
   info->flags = capture->row_flags;
   info->num_jobs = 1;
   info->num_short_jobs = !info->num_samples && !(segment.flags & GPUPROF_FLAG_LOST);

   struct gp_coverage coverage = {0};
   gp_coverage_add(&coverage, &spans[0], &plan->layout, segment.end_ticks);
   gp_coverage_report(&coverage, info);
   return 0;
}

int
gpuprof_capture_create_from_stream(const struct gpuprof_stream *stream,
                                   struct gpuprof_capture **out)
{
   struct gpuprof_capture *capture;
   int result = gp_capture_create(&stream_format, "the stream", &stream->plan->chip->log, &capture);
   if (result)
      return result;

   result = describe(capture, stream);
   if (result)
      gpuprof_capture_close(capture);
   else
      *out = capture;
   return result;
}
