/* SPDX-License-Identifier: MIT */

/* The part of the summary that says what was captured, and how far to trust it. */

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "tools/message.h"
#include "tools/text.h"
#include "tools/views/view.h"

#define MAX_LISTED_SLOW_FRAMES 32
#define MAX_LISTED_CONTEXTS    16

#define CAPTURE "Capture"

void
summary_add_fact(struct table *table, const char *section, const char *name, const char *format,
                 ...)
{
   va_list args;

   va_start(args, format);
   char *text = vformat_string(format, args);
   va_end(args);

   const struct cell cells[NUM_SUMMARY_COLUMNS] = {
      [SUMMARY_SECTION] = text_cell(section),
      [SUMMARY_NAME] = text_cell(name),
      [SUMMARY_VALUE] = text_cell(text),
      [SUMMARY_FLAGS] = flags_cell(0),
   };
   table_add_row(table, cells);
   free(text);
}

static void
add_range(struct table *table, const char *name, uint64_t first, uint64_t last)
{
   if (first == last)
      summary_add_fact(table, CAPTURE, name, "%" PRIu64, first);
   else
      summary_add_fact(table, CAPTURE, name, "%" PRIu64 "-%" PRIu64, first, last);
}

static void
add_gpu(struct table *table, const struct gpuprof_capture_info *info)
{
   if (!info->chip) {
      summary_add_fact(table, CAPTURE, "GPU", "%s", *info->gpu_name ? info->gpu_name : "unknown");
      return;
   }

   const struct gpuprof_chip_info *chip = gpuprof_chip_get_info(info->chip);
   summary_add_fact(table, CAPTURE, "GPU", "%s (%s, device 0x%04x), %s", chip->name, chip->target,
                    chip->pci_device_id, chip->topology);
}

static void
add_jobs(struct table *table, const struct gpuprof_capture_info *info)
{
   if (info->has_frames)
      add_range(table, "Frames", info->first_frame, info->last_frame);
   if (info->has_submits)
      add_range(table, "Submits", info->first_submit, info->last_submit);

   if (info->num_short_jobs) {
      summary_add_fact(table, CAPTURE, "Jobs",
                       "%" PRIu64 ", of which %" PRIu64
                       " ended before a sample was taken; lower --interval to see them",
                       info->num_jobs, info->num_short_jobs);
   } else if (info->num_jobs) {
      summary_add_fact(table, CAPTURE, "Jobs", "%" PRIu64, info->num_jobs);
   }
}

/* NULL unless the report is of one context, and the capture lists it. */
static const struct gpuprof_context *
find_chosen_context(const struct view_input *input)
{
   const struct gpuprof_context *context;

   for (uint32_t i = 0; (context = gpuprof_capture_get_context(input->capture, i)); i++) {
      if (input->reading.one_context && context->id == input->reading.context)
         break;
   }
   return context;
}

static void
add_sample_count(struct table *table, const struct view_input *input)
{
   const struct gpuprof_capture_info *info = gpuprof_capture_get_info(input->capture);
   const struct gpuprof_context *context = find_chosen_context(input);
   char interval[VALUE_TEXT_B];

   if (info->has_results) {
      summary_add_fact(table, CAPTURE, "Ranges", "%" PRIu64 "; --view ranges shows each",
                       info->num_samples);
   } else if (context) {
      summary_add_fact(table, CAPTURE, "Samples", "%" PRIu64 " of %" PRIu64, context->num_samples,
                       info->num_samples);
   } else if (info->interval_ns > 0) {
      summary_add_fact(table, CAPTURE, "Samples", "%" PRIu64 ", one every %s", info->num_samples,
                       format_human(info->interval_ns, GPUPROF_UNIT_NANOSECONDS, interval));
   } else if (*info->report_format) {
      summary_add_fact(table, CAPTURE, "Samples", "%" PRIu64, info->num_samples);
   } else {
      summary_add_fact(table, CAPTURE, "Samples", "%" PRIu64 ", one every %u clocks",
                       info->num_samples, info->interval_clocks);
   }
}

static void
add_samples(struct table *table, const struct view_input *input, const struct gpuprof_batch *totals)
{
   const struct gpuprof_capture_info *info = gpuprof_capture_get_info(input->capture);
   char sampled[VALUE_TEXT_B], span[VALUE_TEXT_B];

   if (!totals) {
      summary_add_fact(table, CAPTURE, "Samples", "none%s",
                       info->num_trace_pieces && !info->interval_clocks ? ": only a thread trace"
                                                                        : "");
      return;
   }

   add_sample_count(table, input);
   if (!totals->time_ns || !isfinite(totals->duration_ns[0]))
      return;

   format_human(totals->duration_ns[0], GPUPROF_UNIT_NANOSECONDS, sampled);
   format_human((double)totals->time_ns[0], GPUPROF_UNIT_NANOSECONDS, span);
   if (!input->filter && info->num_jobs > 1 && (double)totals->time_ns[0] > totals->duration_ns[0])
      summary_add_fact(table, CAPTURE, "GPU time", "%s sampled, over %s", sampled, span);
   else
      summary_add_fact(table, CAPTURE, "GPU time", "%s sampled", sampled);

   const double unsampled_percent = 100 * info->unsampled_share;
   if (unsampled_percent >= 1) {
      summary_add_fact(table, CAPTURE, "Unsampled",
                       "%.0f %% of the jobs' time came after their last samples; lower --interval",
                       unsampled_percent);
   }
}

static void
add_doubts(struct table *table, uint32_t flags, const struct gpuprof_capture_info *info)
{
   static const struct {
      enum gpuprof_flag flag;
      const char *meaning;
      /* If it differs where counters are never reset. */
      const char *with_set;
      const char *with_trace;
   } doubts[] = {
      {GPUPROF_FLAG_SIMULATED, "these values come from the virtual GPU, not from hardware"},
      {GPUPROF_FLAG_SATURATED, "a counter stopped at its maximum; lower --interval"},
      {GPUPROF_FLAG_WRAPPED, "a job's oldest samples were overwritten; raise --buffer-size",
       "a counter may have wrapped unseen, or an equation went below zero"},
      {GPUPROF_FLAG_LOST, "some of the work, or of the GPU, is missing from the values",
       "reports or work are missing, so a value may be wrong or in the wrong place"},
      {GPUPROF_FLAG_TRUNCATED, "the capture stopped early: at --max-size, or with its process",
       .with_trace =
          "the capture stopped early: at --max-size, with its process, or at a full buffer"},
      {GPUPROF_FLAG_MULTIPASS, "a value, or some of its terms, comes from another run of the work"},
      {GPUPROF_FLAG_CLAMPED, "a difference was negative, and counts as 0"},
      {GPUPROF_FLAG_UNSTABLE_CLOCK, "the GPU's clocks were free to change"},
   };

   for (size_t i = 0; i < ARRAY_SIZE(doubts); i++) {
      const char *special = *info->report_format || info->has_results ? doubts[i].with_set
                            : info->num_trace_pieces                  ? doubts[i].with_trace
                                                                      : NULL;

      if (flags & doubts[i].flag) {
         summary_add_fact(table, "Notice", gpuprof_flag_get_name(doubts[i].flag), "%s",
                          special ? special : doubts[i].meaning);
      }
   }
}

static void
add_gaps(struct table *table, const struct gpuprof_capture *capture)
{
   uint64_t num_unlisted = gpuprof_capture_get_info(capture)->num_unmeasured_jobs;
   const struct gpuprof_gap *gap;
   char name[VALUE_TEXT_B];

   for (uint32_t i = 0; (gap = gpuprof_capture_get_gap(capture, i)); i++) {
      snprintf(name, sizeof(name), "%" PRIu64 " job%s", gap->num_jobs, plural(gap->num_jobs));
      summary_add_fact(table, "Gaps", name, "%s (from frame %" PRIu64 ", submit %" PRIu64 ")",
                       gap->reason, gap->frame, gap->submit);
      num_unlisted -= MIN2(gap->num_jobs, num_unlisted);
   }

   if (num_unlisted) {
      snprintf(name, sizeof(name), "%" PRIu64 " job%s", num_unlisted, plural(num_unlisted));
      summary_add_fact(table, "Gaps", name, "other reasons");
   }
}

static void
add_unlisted(struct table *table, const char *section, uint64_t count, uint32_t num_listed)
{
   if (count > num_listed)
      summary_add_fact(table, section, "...", "%" PRIu64 " more", count - num_listed);
}

static uint64_t
get_slow_time_ns(const struct gpuprof_slow_frame *slow)
{
   return MAX2(slow->gpu_ns, slow->cpu_ns);
}

/* Keep the slowest, in the order of their frames. Returns the number of all. */
static uint32_t
choose_slow_frames(const struct gpuprof_capture *capture,
                   const struct gpuprof_slow_frame *chosen[MAX_LISTED_SLOW_FRAMES + 1])
{
   const struct gpuprof_slow_frame *slow;
   uint32_t count;

   for (count = 0; (slow = gpuprof_capture_get_slow_frame(capture, count)); count++) {
      chosen[MIN2(count, MAX_LISTED_SLOW_FRAMES)] = slow;
      if (count < MAX_LISTED_SLOW_FRAMES)
         continue;

      uint32_t fastest = 0;
      for (uint32_t i = 1; i <= MAX_LISTED_SLOW_FRAMES; i++) {
         if (get_slow_time_ns(chosen[i]) <= get_slow_time_ns(chosen[fastest]))
            fastest = i;
      }
      for (uint32_t i = fastest; i < MAX_LISTED_SLOW_FRAMES; i++)
         chosen[i] = chosen[i + 1];
   }
   return count;
}

static void
add_slow_frames(struct table *table, const struct gpuprof_capture *capture)
{
   const struct gpuprof_slow_frame *chosen[MAX_LISTED_SLOW_FRAMES + 1];
   const uint32_t count = choose_slow_frames(capture, chosen);
   char name[VALUE_TEXT_B], gpu[VALUE_TEXT_B], cpu[VALUE_TEXT_B], limit[VALUE_TEXT_B];

   for (uint32_t i = 0; i < MIN2(count, MAX_LISTED_SLOW_FRAMES); i++) {
      const struct gpuprof_slow_frame *slow = chosen[i];

      snprintf(name, sizeof(name), "frame %" PRIu64, slow->frame);
      summary_add_fact(table, "Slow frames", name, "%s on the GPU, %s on the CPU; the limit was %s",
                       format_human((double)slow->gpu_ns, GPUPROF_UNIT_NANOSECONDS, gpu),
                       slow->cpu_ns
                          ? format_human((double)slow->cpu_ns, GPUPROF_UNIT_NANOSECONDS, cpu)
                          : "an unknown time",
                       format_human((double)slow->limit_ns, GPUPROF_UNIT_NANOSECONDS, limit));
   }
   add_unlisted(table, "Slow frames", count, MAX_LISTED_SLOW_FRAMES);
}

static void
add_defects(struct table *table, const struct gpuprof_capture *capture)
{
   const struct gpuprof_defect *defect;
   uint32_t i;

   for (i = 0; (defect = gpuprof_capture_get_defect(capture, i)); i++) {
      summary_add_fact(table, "Damage", defect->chunk, "at offset %" PRIu64 ": %s",
                       defect->offset_B, defect->reason);
   }
   add_unlisted(table, "Damage", gpuprof_capture_get_info(capture)->num_defects, i);
}

static void
add_oa_facts(struct table *table, const struct view_input *input)
{
   const struct gpuprof_capture_info *info = gpuprof_capture_get_info(input->capture);
   char text[VALUE_TEXT_B];

   if (input->reading.one_context) {
      summary_add_fact(table, CAPTURE, "Context", "only %s",
                       format_context(input->reading.context, text));
   } else if (info->mean_clock_hz > 0) {
      summary_add_fact(table, CAPTURE, "GPU clock", "%s on average",
                       format_human(info->mean_clock_hz, GPUPROF_UNIT_HERTZ, text));
   }
   if (info->num_losses) {
      summary_add_fact(table, CAPTURE, "Lost reports", "in %" PRIu64 " place%s", info->num_losses,
                       plural(info->num_losses));
   }
}

void
summary_list_contexts(struct table *table, const struct gpuprof_capture *capture)
{
   const uint32_t count = gpuprof_capture_get_info(capture)->num_contexts;
   const uint32_t num_listed = MIN2(count, MAX_LISTED_CONTEXTS);
   char name[VALUE_TEXT_B], duration[VALUE_TEXT_B];

   if (!count || gpuprof_capture_get_context(capture, 0)->id == GPUPROF_NO_CONTEXT)
      return;

   for (uint32_t i = 0; i < num_listed; i++) {
      const struct gpuprof_context *context = gpuprof_capture_get_context(capture, i);

      summary_add_fact(table, "Contexts", format_context(context->id, name),
                       "%s in %" PRIu64 " sample%s%s",
                       format_human(context->duration_ns, GPUPROF_UNIT_NANOSECONDS, duration),
                       context->num_samples, plural(context->num_samples),
                       context->id == GPUPROF_NO_CONTEXT ? " (idle)" : "");
   }
   add_unlisted(table, "Contexts", count, num_listed);
}

void
summary_list_doubts(struct table *table, const struct gpuprof_capture *capture, uint32_t flags)
{
   add_doubts(table, flags, gpuprof_capture_get_info(capture));
   add_gaps(table, capture);
   add_defects(table, capture);
}

void
summary_describe_capture(struct table *table, const struct view_input *input,
                         const struct gpuprof_batch *totals, uint32_t num_counters)
{
   const struct gpuprof_capture_info *info = gpuprof_capture_get_info(input->capture);
   uint32_t flags = info->flags;

   for (uint32_t i = 0; i < num_counters; i++)
      flags |= totals->columns[i].flags[0];

   if (strcmp(info->format, "att") == 0 && info->num_trace_pieces > 1) {
      summary_add_fact(table, CAPTURE, "File", "%s and %u more", input->path,
                       info->num_trace_pieces - 1);
   } else {
      summary_add_fact(table, CAPTURE, "File", "%s", input->path);
   }
   if (input->filter)
      summary_add_fact(table, CAPTURE, "Only", "%s", input->filter);
   if (*info->program)
      summary_add_fact(table, CAPTURE, "Program", "%s", info->program);
   add_gpu(table, info);
   if (info->num_passes > 1) {
      summary_add_fact(table, CAPTURE, "Passes",
                       "%u, in turn; totals are estimates, scaled up from each pass's turns",
                       info->num_passes);
   } else if (*info->report_format) {
      summary_add_fact(table, CAPTURE, "Metric set", "%s (%s, %s)", info->set_name, info->set_guid,
                       info->report_format);
   }
   if (info->has_labels)
      summary_add_fact(table, CAPTURE, "Totals",
                       "of the outermost labels; work outside any is left out");
   add_jobs(table, info);
   add_samples(table, input, totals);
   add_oa_facts(table, input);
   if (gpuprof_capture_get_slow_frame(input->capture, 0))
      summary_add_fact(table, CAPTURE, "Saved", "only the slow frames and their neighbours");
   add_slow_frames(table, input->capture);
   summary_list_doubts(table, input->capture, flags);
}

void
summary_list_chunks(struct table *table, const struct gpuprof_capture *capture)
{
   const struct gpuprof_chunk *chunk;
   uint32_t i;

   for (i = 0; (chunk = gpuprof_capture_get_chunk(capture, i)); i++) {
      summary_add_fact(table, "Chunks", chunk->name,
                       "type %u, version %u.%u, %" PRIu64 " bytes at offset %" PRIu64 "%s",
                       chunk->type, chunk->major_version, chunk->minor_version, chunk->size_B,
                       chunk->offset_B, chunk->skipped ? ", skipped" : "");
   }
   add_unlisted(table, "Chunks", gpuprof_capture_get_info(capture)->num_chunks, i);
}
