/* SPDX-License-Identifier: MIT */

/* The file of a Perfetto export, its clocks, and the order of its parts. */

#include "tools/perfetto/perfetto.h"

#include <errno.h>
#include <stdlib.h>

#include <gpuprof/trace.h>

#include "tools/findings/findings.h"
#include "tools/inputs.h"
#include "tools/message.h"
#include "tools/output.h"
#include "tools/text.h"
#include "tools/views/cursor.h"
#include "util/clock.h"

/* Clocks that differ by 100 ppm drift by 1 us in this time. */
#define SNAPSHOT_INTERVAL_NS 10000000

struct trace_file {
   FILE *file;
   uint32_t num_inputs;
   bool has_events;
   /* Of writing, which ends the export. */
   int error;
};

static int
write_report_clocks(struct timeline *timeline)
{
   uint64_t next_ns = 0, time_ns = 0, cpu_ns = 0;
   struct cursor cursor;

   const int status = cursor_open(&cursor, timeline->input, GPUPROF_ROWS_SAMPLES);
   if (status)
      return status;

   while (cursor_next(&cursor) && cursor.batch->cpu_ns && cursor.batch->time_ns) {
      time_ns = cursor.batch->time_ns[cursor.row];
      cpu_ns = cursor.batch->cpu_ns[cursor.row];
      if (time_ns >= next_ns) {
         perfetto_add_clocks(&timeline->writer, time_ns, cpu_ns);
         next_ns = time_ns + SNAPSHOT_INTERVAL_NS;
      }
   }
   if (cpu_ns)
      perfetto_add_clocks(&timeline->writer, time_ns, cpu_ns);
   return cursor_close(&cursor, &timeline->is_damaged);
}

/* Clocks from before the start are carried to it. */
void
perfetto_write_clocks(struct timeline *timeline, uint64_t start_ticks, double ns_per_tick)
{
   const struct gpuprof_clocks *clocks;

   if (!start_ticks || !ns_per_tick)
      return;

   for (uint32_t i = 0; (clocks = gpuprof_capture_get_clocks(timeline->input->capture, i)); i++) {
      const double time_ns = get_time_since_ns(clocks->gpu_ticks, start_ticks, ns_per_tick);

      if (clocks->cpu_ns && clocks->gpu_ticks) {
         perfetto_add_clocks(&timeline->writer, round_time(time_ns),
                             clocks->cpu_ns + round_time(-time_ns));
      }
   }
}

static int
write_timeline(struct timeline *timeline)
{
   const struct gpuprof_capture_info *info = timeline->info;
   int status = STATUS_DONE;

   if (has_pc_samples(timeline->input->capture))
      return perfetto_write_dispatches(timeline);

   if (info->num_samples && *info->report_format && !info->has_results)
      status = write_report_clocks(timeline);
   else
      perfetto_write_clocks(timeline, info->start_ticks, timeline->ns_per_tick);

   if (!status && (info->num_samples || timeline->input->reading.counters))
      status = perfetto_write_samples(timeline);
   if (!status)
      status = perfetto_write_ranges(timeline);
   if (!status && info->num_trace_pieces)
      status = perfetto_write_occupancy(timeline);
   return status;
}

/* Returns a status. */
static int
write_input(struct trace_file *out, const struct view_input *input, const char *prefix)
{
   const struct gpuprof_capture_info *info = gpuprof_capture_get_info(input->capture);
   const uint64_t hz = info->chip ? gpuprof_chip_get_info(info->chip)->timestamp_hz : 0;
   struct timeline timeline = {
      .input = input,
      .info = info,
      .writer = {out->file, out->num_inputs++, prefix, info->has_suspended_ns, info->suspended_ns},
      .failure = explain_zero_counters(input),
      .ns_per_tick = hz ? NS_PER_S / (double)hz : 0,
   };

   int status = write_timeline(&timeline);
   out->error = perfetto_finish(&timeline.writer);
   if (timeline.failure)
      say("%s: failed measurement. %s", input->path, timeline.failure);
   if (!status && (timeline.writer.num_slices || timeline.writer.num_steps)) {
      out->has_events = true;
      if (timeline.is_damaged || timeline.failure || info->num_defects)
         status = STATUS_FAILED;
   } else if (!status && !out->error) {
      status = fail(STATUS_FAILED,
                    "%s has no samples, ranges or waves whose time is known%s, so it has no "
                    "timeline%s",
                    input->path, input->filter ? " among those chosen" : "",
                    input->filter ? "" : "; export a .csv");
   }
   free(timeline.failure);
   return status;
}

static int
write_inputs(struct trace_file *out, char **paths, const struct request *request)
{
   const bool has_several = has_several_inputs(paths);
   struct gp_map names = {0};
   int worst = STATUS_DONE;

   for (char **path = paths; *path && !out->error; path++) {
      struct view_input input;

      if (!starts_input(paths, path))
         continue;

      int status = open_view_input(path, request, &input);
      if (!status) {
         char *name = make_unique(&names, input.path), *prefix = format_string("%s: ", name);

         status = write_input(out, &input, has_several ? prefix : "");
         close_view_input(&input);
         free(prefix);
         free(name);
      }
      worst = path == paths ? status : join_statuses(worst, status);
   }
   gp_map_finish(&names);
   return worst;
}

int
export_perfetto(char **paths, const struct request *request, const char *path, bool force)
{
   struct output output;

   if (output_create(&output, path, force))
      return STATUS_FAILED;

   struct trace_file out = {output.stream};
   int status = write_inputs(&out, paths, request);

   if (out.error == -E2BIG) {
      status = fail(STATUS_FAILED, "cannot write %s: more than %d ranges of one kind overlap", path,
                    PERFETTO_MAX_ROWS);
   } else if (!output.error) {
      output.error = out.error;
   }
   return output_close(&output, out.has_events && !out.error) ? STATUS_FAILED : status;
}
