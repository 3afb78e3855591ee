/* SPDX-License-Identifier: MIT */

/* The chunks of a .gpuprof file that say what its values are: layouts, sets and passes. */

#include <errno.h>
#include <string.h>

#include "common/capture/file.h"
#include "common/counters/recipe.h"

static bool
field_fits(struct gp_field field, uint32_t sample_size_B)
{
   return field.size_B <= sample_size_B && field.offset_B <= sample_size_B - field.size_B;
}

static bool
signal_fits(const struct gp_signal *signal, uint32_t sample_size_B)
{
   const uint32_t size_B = signal->low.size_B + signal->high.size_B;
   const uint32_t max_size_B =
      signal->kind == GP_SIGNAL_RUNNING ? sizeof(uint64_t) : sizeof(uint32_t);

   return signal->low.size_B && size_B <= max_size_B && signal->shift < 8 &&
          field_fits(signal->low, sample_size_B) && field_fits(signal->high, sample_size_B);
}

/* Running signals are checked with their set, since those of queries lie in no sample. */
static bool
decode_signal(const struct gp_file_signal *stored, const struct gp_file_layout *layout,
              struct gp_signal *signal)
{
   *signal = (struct gp_signal){
      .event = {.id = stored->event, .instance = stored->instance},
      .kind = stored->kind,
      .low = {stored->low_offset_B, stored->low_size_B},
      .high = {stored->high_offset_B, stored->high_size_B},
      .shift = stored->shift,
   };
   memcpy(signal->event.block, stored->block, strnlen(stored->block, GP_BLOCK_NAME_B - 1));

   return stored->kind == GP_SIGNAL_RUNNING ||
          (stored->kind <= GP_SIGNAL_LEVEL &&
           (layout->for_queries || signal_fits(signal, layout->sample_size_B)));
}

/* size_B bytes may be read at stored. */
static int
decode_layout(struct gpuprof_capture *capture, struct gp_file_chunk *chunk,
              const struct gp_file_layout *stored, size_t size_B, struct gp_layout *layout)
{
   const struct gp_file_signal *stored_signals = (const void *)(stored + 1);
   /* A trace without counters has no samples. */
   const struct gp_field timestamp = {stored->timestamp_offset_B,
                                      stored->sample_size_B ? sizeof(uint64_t) : 0};

   if (stored->num_signals > GP_MAX_SIGNALS)
      return gp_file_refuse(chunk, "it has more than the limit of 16384 signals");
   if (stored->num_signals * sizeof(*stored_signals) > size_B - sizeof(*stored))
      return gp_file_refuse(chunk, "it is too short for its signals");
   if (!field_fits(timestamp, stored->sample_size_B) || stored->num_signals > stored->sample_size_B)
      return gp_file_refuse(chunk, "its samples are too small for what they hold");

   struct gp_signal *signals = gp_capture_allocate(capture, stored->num_signals * sizeof(*signals));
   if (!signals)
      return -ENOMEM;
   for (uint32_t i = 0; i < stored->num_signals; i++) {
      if (!decode_signal(&stored_signals[i], stored, &signals[i]) ||
          (signals[i].kind == GP_SIGNAL_RUNNING) != (signals[0].kind == GP_SIGNAL_RUNNING))
         return gp_file_refuse(chunk, "a signal is malformed or lies outside the sample");
   }

   *layout = (struct gp_layout){
      .sample_size_B = stored->sample_size_B,
      .timestamp_offset_B = stored->timestamp_offset_B,
      .interval_clocks = stored->interval_clocks,
      .num_signals = stored->num_signals,
      .signals = signals,
      .set.for_queries = stored->for_queries,
   };
   return 0;
}

int
gp_file_load_layout(struct gpuprof_capture *capture, struct gp_file_chunk *chunk,
                    const struct gp_file_layout *stored)
{
   const int result = decode_layout(capture, chunk, stored, chunk->size_B, &capture->layout);

   if (!result && !chunk->damage) {
      capture->timestamp_hz = stored->timestamp_hz;
      capture->row_flags |= stored->flags & GP_FLAGS_MASK;
   }
   return result;
}

static bool
set_fits(const struct gp_set *set, const struct gp_layout *layout)
{
   if (set->clock_signal >= layout->num_signals || set->name[sizeof(set->name) - 1] ||
       set->guid[sizeof(set->guid) - 1] || set->format[sizeof(set->format) - 1])
      return false;
   if (!gp_layout_is_running(layout))
      return set->for_queries;

   for (uint32_t i = 0; !set->for_queries && i < layout->num_signals; i++) {
      if (!signal_fits(&layout->signals[i], layout->sample_size_B))
         return false;
   }
   return layout->num_signals <= GP_MAX_TOTALS && set->time_signal < layout->num_signals &&
          set->context.size_B <= sizeof(uint32_t) &&
          field_fits(set->context, layout->sample_size_B) &&
          signal_fits(&layout->signals[set->clock_signal], layout->sample_size_B);
}

int
gp_file_load_set(struct gpuprof_capture *capture, struct gp_file_chunk *chunk,
                 const struct gp_set *set)
{
   if (!gp_layout_has_entries(&capture->layout) || !capture->timestamp_hz)
      return gp_file_refuse(chunk,
                            "no sound layout chunk of running signals or queries comes before it");
   if (!set->for_queries && capture->layout.sample_size_B > GP_MAX_REPORT_B)
      return gp_file_refuse(chunk, "its reports are larger than the limit of 1024 bytes");
   if (!set_fits(set, &capture->layout))
      return gp_file_refuse(chunk, "it is malformed, or a signal lies outside the sample");

   capture->layout.set = *set;
   return 0;
}

int
gp_file_count_passes(struct gpuprof_capture *capture, struct gp_file_chunk *chunk,
                     uint32_t num_passes)
{
   if (num_passes == capture->info.num_passes)
      return 0;
   if (num_passes > GP_MAX_PASSES)
      return gp_file_refuse(chunk, "it counts more than the limit of 1024 passes");
   if (capture->passes || !num_passes)
      return gp_file_refuse(chunk, "its number of passes is not the capture's");

   capture->passes = gp_capture_allocate(capture, num_passes * sizeof(*capture->passes));
   if (!capture->passes)
      return -ENOMEM;
   capture->info.num_passes = num_passes;
   return 0;
}

int
gp_file_load_pass(struct gpuprof_capture *capture, struct gp_file_chunk *chunk,
                  const struct gp_file_pass *stored)
{
   const struct gp_file_layout *stored_layout = (const void *)(stored + 1);
   struct gp_layout layout = {0};

   if (!capture->layout.set.for_queries || !stored->index || stored->index >= stored->num_passes)
      return gp_file_refuse(chunk, "the capture has no such pass");

   int result = gp_file_count_passes(capture, chunk, stored->num_passes);
   if (!result && !chunk->damage)
      result =
         decode_layout(capture, chunk, stored_layout, chunk->size_B - sizeof(*stored), &layout);
   if (result || chunk->damage)
      return result;

   struct gp_capture_pass *pass = &capture->passes[stored->index];
   if (pass->layout.num_signals || !stored->set.for_queries || !set_fits(&stored->set, &layout))
      return gp_file_refuse(chunk, "it is malformed, or comes twice");

   const char *text =
      (const char *)(stored_layout + 1) + layout.num_signals * sizeof(struct gp_file_signal);
   pass->layout = layout;
   pass->layout.set = stored->set;
   if (*text && !(pass->catalog_text = gp_capture_copy_text(capture, text, strlen(text))))
      return -ENOMEM;
   return 0;
}
