/* SPDX-License-Identifier: MIT */

/* Ranges as render stages, with their counters as arguments. */

#include <inttypes.h>
#include <stdlib.h>

#include "tools/message.h"
#include "tools/perfetto/perfetto.h"
#include "tools/text.h"
#include "tools/views/cursor.h"

struct span {
   double begin_ns, end_ns;
};

/* With the time that its ranges cover, which is NaN until there is one. */
struct slow_frame {
   const struct gpuprof_slow_frame *info;
   struct span span;
};

struct stages {
   struct timeline *timeline;
   uint64_t num_untimed;
   /* Of struct slow_frame, in their order. */
   struct gp_array slow_frames;
};

static void
list_slow_frames(struct stages *stages)
{
   const struct gpuprof_capture *capture = stages->timeline->input->capture;
   const struct gpuprof_slow_frame *info;

   for (uint32_t i = 0; (info = gpuprof_capture_get_slow_frame(capture, i)); i++) {
      struct slow_frame *slow = must(gp_array_add(&stages->slow_frames, struct slow_frame));

      *slow = (struct slow_frame){info, {NAN, NAN}};
   }
}

static int
compare_frames(const void *key, const void *item)
{
   const uint64_t frame = *(const uint64_t *)key;
   const struct slow_frame *slow = item;

   return (frame > slow->info->frame) - (frame < slow->info->frame);
}

static void
widen_slow_frame(struct stages *stages, const struct gpuprof_range *range, struct span span)
{
   const bool is_frame = range->kind == GPUPROF_RANGE_FRAME;
   const size_t count = gp_array_count(&stages->slow_frames, struct slow_frame);

   if (!count || !(is_frame || range->has_frame))
      return;

   struct slow_frame *slow =
      bsearch(is_frame ? &range->index : &range->frame, stages->slow_frames.data, count,
              sizeof(*slow), compare_frames);
   if (slow) {
      slow->span.begin_ns = fmin(slow->span.begin_ns, span.begin_ns);
      slow->span.end_ns = fmax(slow->span.end_ns, span.end_ns);
   }
}

static void
add_slow_frames(struct stages *stages)
{
   struct perfetto *writer = &stages->timeline->writer;
   char name[VALUE_TEXT_B];

   gp_array_foreach(&stages->slow_frames, const struct slow_frame, slow) {
      if (isnan(slow->span.begin_ns))
         continue;

      perfetto_add_number(writer, "frame", (double)slow->info->frame);
      perfetto_add_number(writer, "gpu_ns", (double)slow->info->gpu_ns);
      perfetto_add_number(writer, "cpu_ns", slow->info->cpu_ns ? (double)slow->info->cpu_ns : NAN);
      perfetto_add_number(writer, "limit_ns", (double)slow->info->limit_ns);
      snprintf(name, sizeof(name), "slow frame %" PRIu64, slow->info->frame);
      perfetto_add_slice(writer, "Slow frames", name, round_time(slow->span.begin_ns),
                         round_time(slow->span.end_ns));
   }
}

static void
describe_range(struct perfetto *writer, const struct gpuprof_range *range)
{
   char text[VALUE_TEXT_B];

   perfetto_add_text(writer, "kind", get_range_kind_name(range->kind));
   perfetto_add_number(writer, "index", (double)range->index);
   perfetto_add_number(writer, "depth", range->depth);
   perfetto_add_number(writer, "duration_ns", round(range->duration_ns));
   if (range->has_frame)
      perfetto_add_number(writer, "frame", (double)range->frame);
   if (range->has_submit)
      perfetto_add_number(writer, "submit", (double)range->submit);
   if (range->has_trace) {
      perfetto_add_number(writer, "clocks", (double)range->duration_clocks);
      perfetto_add_number(writer, "waves", (double)range->num_waves);
   }
   if (range->has_pipeline) {
      snprintf(text, sizeof(text), "0x%016" PRIx64, range->pipeline_hash);
      perfetto_add_text(writer, "pipeline", text);
   }
   if (range->has_groups) {
      perfetto_add_number(writer, "groups_x", range->groups[0]);
      perfetto_add_number(writer, "groups_y", range->groups[1]);
      perfetto_add_number(writer, "groups_z", range->groups[2]);
   }
}

static void
describe_counters(struct perfetto *writer, const struct cursor *cursor)
{
   for (uint32_t i = 0; i < cursor->num_counters; i++) {
      char *name =
         format_string("counters.%s", gpuprof_reader_get_counter(cursor->reader, i)->name);

      perfetto_add_number(writer, name, cursor->batch->columns[i].values[cursor->row]);
      free(name);
   }
}

static void
add_range(struct stages *stages, const struct cursor *cursor)
{
   static const char *const tracks[] = {
      [GPUPROF_RANGE_FRAME] = "Frames",        [GPUPROF_RANGE_SUBMIT] = "Submits",
      [GPUPROF_RANGE_LABEL] = "Labels",        [GPUPROF_RANGE_DRAW] = "Draws",
      [GPUPROF_RANGE_DISPATCH] = "Dispatches",
   };
   const struct gpuprof_range *range = cursor->range;
   const double begin_ns =
      isnan(range->begin_ns) ? range->end_ns - range->duration_ns : range->begin_ns;
   struct timeline *timeline = stages->timeline;
   char text[VALUE_TEXT_B];

   if (isnan(begin_ns)) {
      stages->num_untimed++;
      return;
   }

   /* The ends of results are kept in order, and so may be later than their own. */
   const bool is_whole = timeline->info->has_results && range->kind > GPUPROF_RANGE_SUBMIT;
   const double end_ns =
      is_whole || isnan(range->end_ns) ? begin_ns + range->duration_ns : range->end_ns;

   shader_clock_add(&timeline->shader_clock, range);

   widen_slow_frame(stages, range, (struct span){begin_ns, end_ns});
   describe_range(&timeline->writer, range);
   uint32_t flags = range->flags;
   if (!timeline->failure) {
      describe_counters(&timeline->writer, cursor);
      flags |= cursor_get_flags(cursor);
   }
   perfetto_add_text(&timeline->writer, "flags", format_flags(flags, text));

   snprintf(text, sizeof(text), "%s %" PRIu64, get_range_kind_name(range->kind), range->index);
   char *name = format_string("%s%s", *range->name ? range->name : text,
                              range->flags & GPUPROF_FLAG_TRUNCATED ? " (truncated)" : "");
   perfetto_add_slice(&timeline->writer, tracks[range->kind], name, round_time(begin_ns),
                      round_time(end_ns));
   free(name);
}

static int
add_ranges(struct stages *stages, enum gpuprof_rows rows)
{
   struct timeline *timeline = stages->timeline;
   struct cursor cursor;

   const int status = cursor_open(&cursor, timeline->input, rows);
   if (status)
      return status;

   while (!timeline->writer.error && cursor_next(&cursor) && cursor.range)
      add_range(stages, &cursor);
   return cursor_close(&cursor, &timeline->is_damaged);
}

int
perfetto_write_ranges(struct timeline *timeline)
{
   const struct gpuprof_capture_info *info = timeline->info;
   struct stages stages = {timeline};
   int status = STATUS_DONE;

   list_slow_frames(&stages);
   if (info->has_results) {
      status = add_ranges(&stages, GPUPROF_ROWS_SAMPLES);
   } else {
      if (info->has_submits)
         status = add_ranges(&stages, GPUPROF_ROWS_SUBMITS);
      if (!status && info->has_frames)
         status = add_ranges(&stages, GPUPROF_ROWS_FRAMES);
      if (!status && info->num_trace_pieces)
         status = add_ranges(&stages, GPUPROF_ROWS_MARKED);
   }
   add_slow_frames(&stages);

   if (stages.num_untimed) {
      say("%s: left out %" PRIu64 " range%s whose time is not known; see --view ranges",
          timeline->input->path, stages.num_untimed, plural(stages.num_untimed));
   }
   gp_array_finish(&stages.slow_frames);
   return status;
}
