/* SPDX-License-Identifier: MIT */

/* Opens a recording: checks and surveys it in one pass, and makes a chip and a layout of its
 * first records.
 */

#include <inttypes.h>
#include <math.h>

#include "common/capture/file.h"
#include "common/capture/read_ahead.h"
#include "common/capture/survey.h"
#include "common/log.h"
#include "intel/files/intel_layout.h"
#include "intel/files/intel_record.h"
#include "util/clock.h"

struct loader {
   struct gpuprof_capture *capture;
   struct intel_recording *recording;
   struct gp_cursor cursor;
   struct intel_record record;

   struct intel_record_device device;
   const struct intel_oa_format *format;
   uint8_t time_shift;
   struct gpuprof_intel_chip_desc chip;
   bool has_topology;

   bool has_notes;
   struct intel_record_notes notes;
   struct gp_array program, catalog, counters;

   uint64_t num_reports;
   uint64_t num_correlations;
   struct gpuprof_clocks first_clocks, last_clocks;
   /* No correlation follows the latest report. */
   bool is_open;

   /* It begins at the first entry, and has no capture before. */
   struct gp_survey survey;
};

static bool
starts_with_version(const uint8_t magic[GP_MAGIC_B], bool is_xe)
{
   const struct intel_record_header header = {
      .code = intel_record_get_code(INTEL_RECORD_VERSION, is_xe),
      .size_B = sizeof(header) + sizeof(struct intel_record_version),
   };

   return memcmp(magic, &header, sizeof(header)) == 0;
}

static bool
matches(const uint8_t magic[GP_MAGIC_B])
{
   return starts_with_version(magic, false) || starts_with_version(magic, true);
}

static int
check_version(struct loader *loader)
{
   const struct gpuprof_capture *capture = loader->capture;
   struct {
      uint8_t magic[GP_MAGIC_B];
      struct intel_record_version content;
   } first;

   if (capture->size_B < sizeof(first))
      return gp_fail(&capture->log, -EINVAL, "%s ends inside its first record", capture->path);

   const int result = gp_capture_read(capture, 0, &first, sizeof(first));
   if (result)
      return result;
   if (first.content.version != INTEL_RECORD_FILE_VERSION) {
      return gp_fail(&capture->log, -ENOTSUP,
                     "%s has recording version %u, and this gpuprof reads version %u",
                     capture->path, first.content.version, INTEL_RECORD_FILE_VERSION);
   }
   loader->recording->is_xe = starts_with_version(first.magic, true);
   return 0;
}

/* Without this record not even the size of a report is known. */
static int
find_device(struct loader *loader)
{
   const struct gpuprof_capture *capture = loader->capture;
   const struct intel_record *record = &loader->record;
   const struct intel_record_device *device = &loader->device;

   while (record->type != INTEL_RECORD_DEVICE || record->damage) {
      if (loader->cursor.place.offset_B == capture->size_B) {
         return gp_fail(&capture->log, -EINVAL,
                        "%s has no sound device record, so its reports cannot be read",
                        capture->path);
      }
      const int result = intel_record_read(capture, &loader->cursor, &loader->record);
      if (result)
         return result;
   }
   memcpy(&loader->device, record->payload, sizeof(loader->device));

   for (uint32_t i = 0; device->format && i < INTEL_OA_NUM_FORMATS; i++) {
      const struct intel_oa_format *format = &intel_oa_formats[i];
      if (device->format == (loader->recording->is_xe ? format->xe_id : format->i915_id))
         loader->format = format;
   }
   if (!loader->format) {
      return gp_fail(&capture->log, -ENOTSUP,
                     "%s has reports in %s's format %u, which is not supported", capture->path,
                     loader->recording->is_xe ? "xe" : "i915", device->format);
   }
   if (!device->timestamp_hz)
      return gp_fail(&capture->log, -EINVAL, "%s gives its timestamps a rate of zero",
                     capture->path);

   loader->recording->report_size_B = loader->format->size_B;
   return 0;
}

/* The text keeps a terminator. */
static int
add_text(struct loader *loader, struct gp_array *text)
{
   struct intel_record *record = &loader->record;
   const size_t length = strnlen((const char *)record->payload, record->size_B);

   if (text->size_B + length > GP_MAX_TEXT_B) {
      record->damage = "its text is longer than the limit of 4 MiB";
      return 0;
   }

   text->size_B -= text->size_B > 0;
   char *end = gp_array_grow(text, length + 1);
   if (!end)
      return gp_fail_no_memory(&loader->capture->log);
   memcpy(end, record->payload, length);
   return 0;
}

static int
add_gap(struct loader *loader)
{
   const struct intel_record *record = &loader->record;
   char reason[GP_REASON_B] = "";
   struct gp_file_gap stored;

   memcpy(&stored, record->payload, sizeof(stored));
   memcpy(reason, record->payload + sizeof(stored),
          MIN2(record->size_B - sizeof(stored), sizeof(reason) - 1));

   const struct gpuprof_gap gap = {reason, stored.num_jobs, stored.job.frame, stored.job.submit};
   return gp_capture_add_gap(loader->capture, &gap);
}

static int
add_slow_frame(struct loader *loader)
{
   struct gp_file_slow_frame stored;

   memcpy(&stored, loader->record.payload, sizeof(stored));
   return gp_capture_add_slow_frame(loader->capture, &stored);
}

static void
add_notes(struct loader *loader)
{
   const struct intel_record *record = &loader->record;
   struct gpuprof_intel_chip_desc chip = {0};

   loader->has_notes = true;
   memcpy(&loader->notes, record->payload, sizeof(loader->notes));
   memcpy(&chip, record->payload + sizeof(loader->notes),
          MIN2(record->size_B - sizeof(loader->notes), sizeof(chip)));

   /* What IGT's own records say is left to them. */
   loader->chip.simulated = chip.simulated;
   loader->chip.num_compute_engines = chip.num_compute_engines;
   loader->chip.num_copy_engines = chip.num_copy_engines;
   loader->chip.num_l3_banks = chip.num_l3_banks;
   loader->chip.num_l3_nodes = chip.num_l3_nodes;
   loader->capture->row_flags |= loader->notes.flags & GP_FLAGS_MASK;
}

static void
add_correlation(struct loader *loader)
{
   loader->is_open = false;
   if (loader->record.made_up)
      return;

   memcpy(&loader->last_clocks, loader->record.payload, sizeof(loader->last_clocks));
   if (loader->num_correlations++ == 0)
      loader->first_clocks = loader->last_clocks;
}

static int
load_record(struct loader *loader)
{
   struct intel_record *record = &loader->record;

   switch (record->type) {
   case INTEL_RECORD_CORRELATION:
      add_correlation(loader);
      return 0;
   case INTEL_RECORD_DEVICE:
      /* What follows would be read with the equations of the wrong set. */
      if (memcmp(record->payload, &loader->device, sizeof(loader->device)) != 0) {
         record->damage = "it starts a recording of another GPU or set, which is left out";
         loader->capture->size_B = loader->cursor.place.offset_B = record->offset_B;
      }
      return 0;
   case INTEL_RECORD_TOPOLOGY:
      if (intel_chip_desc_set_topology(&loader->chip, record->payload, record->size_B))
         loader->has_topology = true;
      else
         record->damage = "it is malformed";
      return 0;
   case INTEL_RECORD_NOTES:
      add_notes(loader);
      return 0;
   case INTEL_RECORD_PROGRAM:
      return add_text(loader, &loader->program);
   case INTEL_RECORD_CATALOG:
      return add_text(loader, &loader->catalog);
   case INTEL_RECORD_COUNTERS:
      return add_text(loader, &loader->counters);
   case INTEL_RECORD_GAP:
      return add_gap(loader);
   case INTEL_RECORD_SLOW_FRAME:
      return add_slow_frame(loader);
   default:
      return 0;
   }
}

static void
name_what_is_missing(const struct loader *loader)
{
   struct gpuprof_capture *capture = loader->capture;

   if (loader->num_reports < 2) {
      gp_warn(&capture->log, "%s has no samples: it holds %s, and a sample takes two",
              capture->path, loader->num_reports ? "one report" : "no reports");
   }

   if (!loader->num_correlations) {
      gp_warn(&capture->log, "%s has no timestamp correlation, so its CPU times are unknown",
              capture->path);
   }
   if (loader->is_open && (loader->num_correlations || loader->has_notes)) {
      capture->row_flags |= GPUPROF_FLAG_TRUNCATED;
      gp_warn(
         &capture->log,
         "%s has no closing correlation, so it is cut off or its recorder did not finish; its last CPU times are extrapolated",
         capture->path);
   }
}

/* Where the reports' time counts double, IGT's recorders give that rate and not the command
 * streamer's (get_device_oa_timestamp_frequency). Only correlations can show a file to differ.
 */
static uint64_t
get_timestamp_hz(const struct loader *loader, const struct gpuprof_clocks *first,
                 const struct gpuprof_clocks *last)
{
   const uint64_t stated_hz = loader->device.timestamp_hz;
   const double ticks = (double)((last->gpu_ticks - first->gpu_ticks) & GP_CLOCKS_MASK);
   const double seconds = (double)(last->cpu_ns - first->cpu_ns) / NS_PER_S;

   if (loader->has_notes || fabs(ticks - (double)stated_hz * seconds) < 0.1 * ticks)
      return stated_hz;
   return MAX2(stated_hz >> loader->time_shift, 1);
}

/* The first two correlations nearly always give the same rate as the first and the last. */
static int
begin_survey(struct loader *loader)
{
   struct gpuprof_capture *capture = loader->capture;
   struct gp_entry clocks[2] = {0};
   struct gp_cursor cursor = {0};
   int result = 0;

   for (size_t i = 0; !result && loader->time_shift && i < ARRAY_SIZE(clocks); i++)
      result = intel_record_next_entry(capture, &cursor, GP_ENTRY_CLOCKS, &clocks[i]);
   gp_array_finish(&cursor.buffer);

   capture->timestamp_hz =
      get_timestamp_hz(loader, &clocks[0].clocks, &clocks[clocks[1].kind ? 1 : 0].clocks);
   return result ? result : gp_survey_begin(&loader->survey, capture, loader->device.max_clock_hz);
}

static int
survey_record(struct loader *loader)
{
   struct gp_entry entry;

   intel_record_get_entry(loader->capture, &loader->cursor, &loader->record, GP_ENTRY_REPORTS,
                          &entry);
   if (entry.kind == GP_ENTRY_END)
      return 0;
   if (entry.kind == GP_ENTRY_REPORTS) {
      loader->num_reports += entry.reports.count;
      loader->is_open = true;
   }

   const int result = loader->survey.capture ? 0 : begin_survey(loader);
   return result ? result : gp_survey_add(&loader->survey, &entry, loader->cursor.place);
}

static int
take_record(void *data)
{
   struct loader *loader = data;
   struct gpuprof_capture *capture = loader->capture;
   const struct intel_record *record = &loader->record;

   int result = intel_record_read(capture, &loader->cursor, &loader->record);
   if (!result)
      result = survey_record(loader);
   if (!result && !record->damage)
      result = load_record(loader);
   if (result || !record->damage)
      return result;

   capture->row_flags |= record->cut ? GPUPROF_FLAG_TRUNCATED : GPUPROF_FLAG_LOST;
   return gp_capture_add_defect(capture, intel_record_get_name(record->type), record->offset_B,
                                "%s", record->damage);
}

static int
describe_layout(struct loader *loader)
{
   struct gpuprof_capture *capture = loader->capture;
   const struct intel_record_device *device = &loader->device;
   const struct intel_platform *platform = intel_platform_find(device->pci_device_id);

   struct gp_signal *signals =
      gp_capture_allocate(capture, INTEL_OA_MAX_SIGNALS * sizeof(*signals));
   if (!signals)
      return -ENOMEM;

   loader->time_shift = platform ? intel_platform_get_time_shift(platform) : 0;
   capture->layout = (struct gp_layout){
      .sample_size_B = loader->format->size_B,
      .num_signals = intel_oa_get_signals(loader->format, loader->time_shift, signals),
      .signals = signals,
      .set = intel_describe_reports(platform, loader->format),
   };

   struct gp_set *set = &capture->layout.set;
   memcpy(set->name, device->set_name, strnlen(device->set_name, sizeof(set->name) - 1));
   memcpy(set->guid, device->guid, strnlen(device->guid, sizeof(set->guid) - 1));
   return 0;
}

static void
create_chip(struct loader *loader)
{
   struct gpuprof_capture *capture = loader->capture;
   struct gpuprof_intel_chip_desc *desc = &loader->chip;
   struct gpuprof_chip *chip = NULL;

   desc->struct_size = sizeof(*desc);
   desc->pci_device_id = loader->device.pci_device_id;
   desc->pci_rev = loader->device.pci_rev;
   desc->kernel = loader->recording->is_xe ? GPUPROF_INTEL_XE : GPUPROF_INTEL_I915;
   desc->timestamp_hz = capture->timestamp_hz;
   desc->min_clock_hz = loader->device.min_clock_hz;
   desc->max_clock_hz = loader->device.max_clock_hz;

   if (loader->has_topology)
      gpuprof_chip_create_intel(desc, &capture->part_log, &chip);
   else
      gp_log(&capture->part_log, GPUPROF_LOG_ERROR, "it has no sound topology record");
   gp_capture_set_chip(capture, chip);
}

static int
keep_text(struct gpuprof_capture *capture, const struct gp_array *text, const char **out)
{
   const char *copy = gp_capture_copy_text(capture, text->size_B ? text->data : "", text->size_B);
   if (!copy)
      return -ENOMEM;

   *out = copy;
   return 0;
}

static int
find_counters(const struct loader *loader, const char *metrics)
{
   struct gpuprof_capture *capture = loader->capture;
   const char *list;

   if (!capture->own_chip)
      return 0;
   if (!loader->catalog.size_B || !loader->counters.size_B)
      return intel_capture_find_counters(capture, metrics);

   int result = keep_text(capture, &loader->counters, &list);
   if (!result)
      result = gp_capture_load_counters(capture, loader->catalog.data, list);
   return result && result != -ENOMEM ? intel_capture_find_counters(capture, metrics) : result;
}

static int
load(struct loader *loader, const char *metrics)
{
   struct gpuprof_capture *capture = loader->capture;

   int result = check_version(loader);
   if (!result)
      result = find_device(loader);
   if (!result)
      result = describe_layout(loader);
   if (!result)
      result = gp_capture_walk(capture, &loader->cursor, take_record, loader);
   if (!result)
      result = keep_text(capture, &loader->program, &capture->info.program);
   if (result)
      return result;

   capture->timestamp_hz = get_timestamp_hz(loader, &loader->first_clocks, &loader->last_clocks);
   capture->layout.set.interval_ticks = loader->notes.interval_ticks;
   name_what_is_missing(loader);
   create_chip(loader);
   result = find_counters(loader, metrics);
   if (result)
      return result;
   return loader->survey.capture ? gp_survey_finish(&loader->survey) : gp_capture_survey(capture);
}

static int
open_capture(struct gpuprof_capture *capture, const struct gpuprof_capture_desc *desc)
{
   struct loader loader = {capture, gp_capture_allocate(capture, sizeof(*loader.recording))};
   if (!loader.recording)
      return -ENOMEM;
   capture->data = loader.recording;

   const int result = load(&loader, desc->metrics);
   gp_array_finish(&loader.cursor.buffer);
   gp_array_finish(&loader.program);
   gp_array_finish(&loader.catalog);
   gp_array_finish(&loader.counters);
   return result;
}

const struct gp_format intel_record_format = {
   .name = "record",
   .part_name = "record",
   .matches = matches,
   .open = open_capture,
   .next_entry = intel_record_next_entry,
   .get_refusal = intel_record_get_refusal,
   .write = intel_record_write,
};
