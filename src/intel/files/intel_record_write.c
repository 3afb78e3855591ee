/* SPDX-License-Identifier: MIT */

/* Writes a recording as IGT's recorder for the chip's kernel driver would, with our notes in it. */

#include <i915_drm.h>
#include <stdlib.h>

#include "common/capture/file.h"
#include "common/capture/timeline.h"
#include "common/counters/catalog.h"
#include "common/log.h"
#include "intel/files/intel_record.h"
#include "intel/metrics/intel_metrics.h"
#include "util/new_file.h"

#define MAX_TEXT_PIECE_B 32768

struct writer {
   struct intel_output output;
   const struct gpuprof_capture *capture;
   const struct intel_chip *chip;
   bool is_xe;

   struct gp_timeline timeline;
   /* The latest correlation in the file. */
   struct gp_anchor written;
   /* A report follows it, which at the end is the sign of a cut. */
   bool is_open;
};

/* Its number in the recordings of the chip's kernel driver; 0 if it has none. */
static uint32_t
get_format_id(const struct intel_chip *chip, const char *name)
{
   const struct intel_oa_format *format = intel_oa_find_format(name);

   if (!format)
      return 0;
   return chip->desc.kernel == GPUPROF_INTEL_XE ? format->xe_id : format->i915_id;
}

const char *
intel_record_get_refusal(const struct gpuprof_chip *chip, const struct gp_layout *layout)
{
   if (!chip || chip->vendor != &intel_vendor)
      return "a .record file holds the OA streams of supported Intel GPUs only; choose .rgp or .csv";
   if (layout->set.for_queries)
      return "a .record file holds a stream, not the results of queries; record without --per, or choose .mdapi";
   if (!get_format_id(intel_chip(chip), layout->set.format) ||
       layout->sample_size_B > INTEL_OA_MAX_REPORT_B)
      return "the recordings of this kernel driver have no such reports; choose .csv";
   return NULL;
}

/* Returns the payload, zeroed, or NULL after an error. */
static uint8_t *
reserve_record(struct writer *writer, enum intel_record_type type, uint16_t pad, size_t size_B)
{
   const struct intel_record_header header = {
      .code = intel_record_get_code(type, writer->is_xe),
      .pad = pad,
      .size_B = sizeof(header) + ALIGN_UP(size_B, sizeof(uint64_t)),
   };
   uint8_t *bytes = intel_output_reserve(&writer->output, header.size_B);

   return bytes ? (uint8_t *)memcpy(bytes, &header, sizeof(header)) + sizeof(header) : NULL;
}

static void
put_parts(struct writer *writer, enum intel_record_type type, const void *head, size_t head_B,
          const void *tail, size_t tail_B)
{
   uint8_t *payload = reserve_record(writer, type, 0, head_B + tail_B);

   if (payload) {
      memcpy(payload, head, head_B);
      memcpy(payload + head_B, tail, tail_B);
   }
}

static void
put(struct writer *writer, enum intel_record_type type, const void *payload, size_t size_B)
{
   put_parts(writer, type, payload, size_B, "", 0);
}

static void
put_text(struct writer *writer, enum intel_record_type type, const char *text)
{
   for (size_t length; (length = strnlen(text, MAX_TEXT_PIECE_B)); text += length)
      put(writer, type, text, length);
}

static void
put_device(struct writer *writer)
{
   const struct gpuprof_intel_chip_desc *desc = &writer->chip->desc;
   const struct gp_set *set = &writer->capture->layout.set;
   const bool is_media = intel_oa_is_media(intel_oa_find_format(set->format));
   struct intel_record_device device = {
      .timestamp_hz = desc->timestamp_hz,
      .pci_device_id = desc->pci_device_id,
      .pci_rev = desc->pci_rev,
      .min_clock_hz = MIN2(desc->min_clock_hz, UINT32_MAX),
      .max_clock_hz = MIN2(desc->max_clock_hz, UINT32_MAX),
      /* Both drivers number these two alike. */
      .engine_class = is_media ? I915_ENGINE_CLASS_VIDEO : I915_ENGINE_CLASS_RENDER,
      .format = get_format_id(writer->chip, set->format),
   };

   snprintf(device.set_name, sizeof(device.set_name), "%s", set->name);
   snprintf(device.guid, sizeof(device.guid), "%s", set->guid);
   put(writer, INTEL_RECORD_DEVICE, &device, sizeof(device));
}

static void
put_topology(struct writer *writer)
{
   const struct intel_chip *chip = writer->chip;
   const struct gpuprof_intel_chip_desc *desc = &chip->desc;
   struct drm_i915_query_topology_info info = {
      .max_slices = desc->max_slices,
      .max_subslices = desc->max_subslices,
      .max_eus_per_subslice = desc->max_eus_per_subslice,
      .subslice_offset = DIV_ROUND_UP(desc->max_slices, 8),
      .subslice_stride = DIV_ROUND_UP(desc->max_subslices, 8),
      .eu_stride = DIV_ROUND_UP(desc->max_eus_per_subslice, 8),
   };
   info.eu_offset = info.subslice_offset + info.max_slices * info.subslice_stride;

   uint8_t masks[sizeof(chip->slice_mask) + sizeof(chip->subslice_masks) + sizeof(desc->eu_masks)];
   uint8_t *end = mempcpy(masks, &chip->slice_mask, info.subslice_offset);
   for (uint32_t slice = 0; slice < info.max_slices; slice++)
      end = mempcpy(end, &chip->subslice_masks[slice], info.subslice_stride);
   for (uint32_t slice = 0; slice < info.max_slices; slice++) {
      for (uint32_t sub = 0; sub < info.max_subslices; sub++)
         end = mempcpy(end, &desc->eu_masks[slice][sub], info.eu_stride);
   }
   put_parts(writer, INTEL_RECORD_TOPOLOGY, &info, sizeof(info), masks, end - masks);
}

static void
put_notes(struct writer *writer)
{
   const struct gpuprof_capture *capture = writer->capture;
   const struct intel_record_notes notes = {capture->layout.set.interval_ticks, capture->row_flags};

   put_parts(writer, INTEL_RECORD_NOTES, &notes, sizeof(notes), &writer->chip->desc,
             sizeof(writer->chip->desc));
   put_text(writer, INTEL_RECORD_PROGRAM, capture->info.program);

   gp_array_foreach(&capture->gaps, const struct gpuprof_gap, gap) {
      const struct gp_file_gap stored = {{gap->frame, gap->submit}, gap->num_jobs};
      put_parts(writer, INTEL_RECORD_GAP, &stored, sizeof(stored), gap->reason,
                strlen(gap->reason));
   }
   gp_array_foreach(&capture->slow_frames, const struct gpuprof_slow_frame, slow) {
      const struct gp_file_slow_frame stored = gp_slow_frame_encode(slow);
      put_parts(writer, INTEL_RECORD_SLOW_FRAME, &stored, sizeof(stored), "", 0);
   }

   if (!capture->has_own_counters || writer->output.error)
      return;

   char *catalog = gp_catalog_to_text(capture->catalog);
   if (!catalog) {
      writer->output.error = gp_fail_no_memory(&capture->log);
      return;
   }
   put_text(writer, INTEL_RECORD_CATALOG, catalog);
   put_text(writer, INTEL_RECORD_COUNTERS, capture->counters);
   free(catalog);
}

/* Another moment, on the line through two anchors. */
static struct gp_anchor
make_up(const struct writer *writer, const struct gp_anchor *from, const struct gp_anchor *towards,
        uint64_t ticks)
{
   const struct gpuprof_clocks clocks = {
      .cpu_ns = gp_anchor_get_cpu_ns(from, towards, ticks, writer->capture->timestamp_hz),
      .gpu_ticks = from->clocks.gpu_ticks + (ticks - from->ticks),
   };

   return (struct gp_anchor){clocks, ticks};
}

static void
put_clocks(struct writer *writer, const struct gpuprof_clocks *clocks, bool made_up)
{
   uint8_t *payload = reserve_record(writer, INTEL_RECORD_CORRELATION,
                                     made_up ? INTEL_RECORD_MADE_UP : 0, sizeof(*clocks));

   if (payload)
      memcpy(payload, clocks, sizeof(*clocks));
}

/* IGT's reader aborts on a report that lies between no two correlations, judged by the low bits of
 * their timestamps. So one is made up for the last tick before those wrap.
 */
static void
put_correlation(struct writer *writer, const struct gp_anchor *anchor, bool made_up)
{
   const uint64_t mask = UINT32_MAX >> intel_platform_get_time_shift(writer->chip->platform);
   const uint64_t wrap_ticks = writer->written.ticks | mask;

   if (writer->written.ticks && writer->written.ticks < wrap_ticks && wrap_ticks < anchor->ticks) {
      const struct gp_anchor before_wrap = make_up(writer, &writer->written, anchor, wrap_ticks);
      put_clocks(writer, &before_wrap.clocks, true);
   }
   put_clocks(writer, &anchor->clocks, made_up);
   writer->written = *anchor;
   writer->is_open = false;
}

static void
put_entry(struct writer *writer, const struct gp_entry *entry)
{
   const struct gpuprof_capture *capture = writer->capture;
   const struct gp_timeline *timeline = &writer->timeline;
   struct gp_pair pair;

   gp_timeline_add(&writer->timeline, capture, entry, &pair);

   if (entry->kind == GP_ENTRY_REPORT) {
      put(writer, INTEL_RECORD_SAMPLE, entry->report, capture->layout.sample_size_B);
      writer->is_open = true;
   } else if (entry->kind == GP_ENTRY_CLOCKS && timeline->anchor.ticks != writer->written.ticks) {
      put_correlation(writer, &timeline->anchor, false);
   } else if (entry->kind == GP_ENTRY_SPAN) {
      put(writer, INTEL_RECORD_SPAN, &entry->span, sizeof(entry->span));
   } else if (entry->kind == GP_ENTRY_BREAK) {
      const struct gp_break rest = {entry->gap.flags & ~GPUPROF_FLAG_LOST, entry->gap.starts_run};

      if (entry->gap.flags & GPUPROF_FLAG_LOST)
         put(writer, rest.starts_run ? INTEL_RECORD_BUFFER_LOST : INTEL_RECORD_REPORT_LOST, "", 0);
      if (rest.flags || rest.starts_run)
         put(writer, INTEL_RECORD_BREAK, &rest, sizeof(rest));
   }
}

static void
put_entries(struct writer *writer)
{
   const struct gpuprof_capture *capture = writer->capture;
   struct intel_output *output = &writer->output;
   struct gp_cursor cursor = {0};
   struct gp_entry entry;

   gp_timeline_init(&writer->timeline, capture, false);
   const struct gp_anchor first =
      capture->has_clocks
         ? writer->timeline.anchor
         : (struct gp_anchor){{0, capture->first_ticks & UINT32_MAX}, capture->first_ticks};

   /* IGT's reader needs one correlation before the reports, and another after them. */
   if (!capture->has_clocks || first.ticks > capture->first_ticks) {
      const struct gp_anchor opening = make_up(writer, &first, &first, capture->first_ticks);
      put_correlation(writer, &opening, true);
   }

   const uint32_t kinds = GP_TIMELINE_ENTRIES | GP_ENTRY_SPAN;
   while (!output->error &&
          !(output->error = capture->format->next_entry(capture, &cursor, kinds, &entry)) &&
          entry.kind != GP_ENTRY_END)
      put_entry(writer, &entry);
   gp_array_finish(&cursor.buffer);

   if (writer->is_open || writer->written.ticks <= writer->timeline.ticks) {
      const uint64_t needed_ticks = MAX2(writer->timeline.ticks, writer->written.ticks) + 1;
      const struct gp_anchor closing =
         make_up(writer, &writer->written, &writer->written, needed_ticks);
      put_correlation(writer, &closing, true);
   }
}

int
intel_record_write(const struct gpuprof_capture *capture, const struct gp_new_file *file)
{
   const struct intel_chip *chip = intel_chip(capture->info.chip);
   const struct intel_record_version version = {INTEL_RECORD_FILE_VERSION};
   struct writer writer = {{capture, file}, capture, chip, chip->desc.kernel == GPUPROF_INTEL_XE};

   if (!capture->info.num_samples)
      return gp_fail(&capture->log, -ENODATA, "cannot write %s: %s has no samples", file->path,
                     capture->path);

   put(&writer, INTEL_RECORD_VERSION, &version, sizeof(version));
   put_device(&writer);
   put_topology(&writer);
   put_notes(&writer);
   put_entries(&writer);

   const int result = intel_output_finish(&writer.output);
   if (!result && strcmp(capture->layout.set.name, INTEL_BASIC_SET) == 0) {
      gp_log(&capture->log, GPUPROF_LOG_INFO,
             "gpuprof reads %s, but IGT's tools do not know its set, " INTEL_BASIC_SET
             "; for them, record one of theirs with --metrics",
             file->path);
   }
   return result;
}
