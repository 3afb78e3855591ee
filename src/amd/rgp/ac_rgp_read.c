/* SPDX-License-Identifier: MIT */

/* Opens an .rgp file as a capture, and fetches its samples. */

#include "amd/rgp/ac_rgp.h"

#include <string.h>

#include "amd/ac_perfcounter.h"
#include "amd/rgp/ac_rgp_private.h"
#include "common/log.h"

/* PAL, src/core/imported/rdf/rdf/src/amdrdf.cpp. */
static bool
is_rdf(const void *magic)
{
   return memcmp(magic, "AMD_RDF ", GP_MAGIC_B) == 0 || memcmp(magic, "RTA_DATA", GP_MAGIC_B) == 0;
}

static bool
matches(const uint8_t magic[GP_MAGIC_B])
{
   return gp_field_read((struct gp_field){0, sizeof(uint32_t)}, magic) == AC_RGP_MAGIC ||
          is_rdf(magic);
}

static int
read_header(struct gpuprof_capture *capture, uint64_t *first_chunk_B)
{
   struct ac_rgp_header header = {0};
   const int result = gp_capture_read(capture, 0, &header, MIN2(sizeof(header), capture->size_B));
   if (result)
      return result;

   if (is_rdf(&header)) {
      return gp_fail(&capture->log, -ENOTSUP,
                     "%s is in AMD's RDF container, which gpuprof does not read; it reads the .rgp "
                     "format that RADV writes",
                     capture->path);
   }
   if (capture->size_B < sizeof(header))
      return gp_fail(&capture->log, -EINVAL, "%s ends inside its header, at offset %u",
                     capture->path, (unsigned)capture->size_B);
   if (header.major_version != AC_RGP_MAJOR_VERSION) {
      return gp_fail(&capture->log, -ENOTSUP, "%s has version %u.%u, and gpuprof reads only %u.x",
                     capture->path, header.major_version, header.minor_version,
                     AC_RGP_MAJOR_VERSION);
   }

   *first_chunk_B = header.first_chunk_offset_B;
   if (*first_chunk_B >= sizeof(header) && *first_chunk_B <= capture->size_B)
      return 0;

   *first_chunk_B = sizeof(header);
   return gp_capture_add_defect(capture, "file header", 0, "it puts the first chunk at offset %u",
                                header.first_chunk_offset_B);
}

/* ASIC info does not say how many L2 channels a board has, but a writer that samples more than one
 * samples them all.
 */
static uint32_t
count_l2_channels(const struct gpuprof_capture *capture, const struct ac_rgp *rgp)
{
   uint32_t last = 0;

   for (uint32_t i = 0; i < capture->layout.num_signals; i++) {
      if (rgp->block_ids[i] == AC_BLOCK_GL2C)
         last = MAX2(last, capture->layout.signals[i].event.instance);
   }
   return last && last < 32 ? last + 1 : 0;
}

static void
create_chip(struct gpuprof_capture *capture, const struct ac_rgp *rgp,
            struct gpuprof_amd_chip_desc *desc)
{
   const struct gpuprof_log *log = &capture->part_log;
   struct gpuprof_chip *chip = NULL;

   if (desc->struct_size) {
      gpuprof_chip_create_amd(desc, log, &chip);
   } else if (!rgp->asic.header.size_B) {
      gp_log(log, GPUPROF_LOG_ERROR, "it has no sound ASIC info");
   } else if (ac_rgp_describe_chip(&rgp->asic, desc)) {
      desc->num_l2 = count_l2_channels(capture, rgp);
      gpuprof_chip_create_amd(desc, log, &chip);
   } else {
      gp_log(log, GPUPROF_LOG_ERROR, "its GPU, of graphics level %u, is not supported",
             rgp->asic.gfx_level);
   }
   gp_capture_set_chip(capture, chip);
}

static void
mark_levels(struct gpuprof_capture *capture, const struct ac_rgp *rgp)
{
   for (uint32_t i = 0; capture->info.chip && i < capture->layout.num_signals; i++) {
      struct gp_signal *signal = &capture->layout.signals[i];
      if (ac_event_is_level(ac_chip(capture->info.chip), rgp->block_ids[i], signal->event.id))
         signal->kind = GP_SIGNAL_LEVEL;
   }
}

/* The format knows four units. Our own files have the others in their catalog. */
static void
restore_units(struct gpuprof_capture *capture)
{
   const struct gpuprof_counter_info *info;

   for (uint32_t i = 0; (info = gpuprof_catalog_get_counter(capture->catalog, i)); i++) {
      gp_array_foreach(&capture->series, struct gp_series, series) {
         if (strcmp(series->info.name, info->name) == 0)
            series->info = *info;
      }
   }
}

static int
describe(struct gpuprof_capture *capture, struct ac_rgp *rgp)
{
   const struct ac_rgp_database *database = capture->layout.num_signals ? &rgp->raw : &rgp->derived;
   struct ac_rgp_notes notes;

   capture->info.gpu_name = gp_capture_copy_text(capture, rgp->asic.name, sizeof(rgp->asic.name));
   if (!capture->info.gpu_name || ac_rgp_read_notes(capture, rgp->notes, &notes))
      return -ENOMEM;

   create_chip(capture, rgp, &notes.chip);
   mark_levels(capture, rgp);

   capture->info.num_samples = database->num_samples;
   capture->layout.interval_clocks = database->interval_clocks;
   capture->partial_instances = !notes.counters;
   capture->timestamp_hz = rgp->asic.timestamp_hz;
   if (!capture->timestamp_hz && capture->info.chip)
      capture->timestamp_hz = capture->info.chip->info.timestamp_hz;
   if (ac_rgp_asic_is_simulated(&rgp->asic))
      capture->row_flags |= GPUPROF_FLAG_SIMULATED;
   if (capture->info.num_defects)
      capture->row_flags |= GPUPROF_FLAG_LOST;

   const int result = gp_capture_set_counters(capture, notes.catalog_text, notes.counters);
   if (!result && capture->has_own_counters && !capture->layout.num_signals)
      restore_units(capture);
   return result;
}

/* What must follow the chunks so far, or NULL. Only our own files have jobs. */
static const char *
find_missing_chunk(const struct ac_rgp *rgp)
{
   const struct ac_rgp_trace *trace = &rgp->trace;

   if (trace->desc.header.size_B || (trace->jobs.size_B && !trace->streams.size_B))
      return "SQTT data";
   if (trace->jobs.size_B && rgp->raw.timestamps_B && !rgp->derived.timestamps_B)
      return "derived SPM DB";
   return NULL;
}

/* The file does not state its size, so a cut between chunks shows only by what is missing. */
static int
check_end(struct gpuprof_capture *capture, const struct ac_rgp *rgp)
{
   const char *missing = capture->info.num_defects ? NULL : find_missing_chunk(rgp);

   return missing
             ? gp_capture_add_defect(capture, missing, capture->size_B, "the file ends before it")
             : 0;
}

static int
open_capture(struct gpuprof_capture *capture, const struct gpuprof_capture_desc *desc)
{
   struct ac_rgp *rgp = gp_capture_allocate(capture, sizeof(*rgp));
   if (!rgp)
      return -ENOMEM;
   capture->data = rgp;

   uint64_t offset_B = 0;
   int result = read_header(capture, &offset_B);
   if (!result)
      result = ac_rgp_load_chunks(capture, rgp, offset_B);
   if (!result)
      result = check_end(capture, rgp);
   if (!result)
      result = describe(capture, rgp);
   if (!result)
      result = ac_rgp_index_trace(capture, &rgp->trace);
   if (!result)
      result = ac_rgp_index_code(capture, &rgp->trace);

   gp_array_finish(&rgp->trace.streams);
   gp_array_finish(&rgp->trace.objects);
   gp_array_finish(&rgp->trace.jobs);
   return result;
}

/* Of all signals together. */
#define BUFFERED_BATCHES 4096

/* Read the rows' part of a column. */
static int
read_column(const struct gpuprof_capture *capture, const struct gp_rows *rows, uint64_t column_B,
            uint32_t value_size_B, void *values)
{
   return gp_capture_read(capture, column_B + (uint64_t)rows->cursor.sample * value_size_B, values,
                          rows->num_rows * value_size_B);
}

/* Each column takes a system call, so the buffer holds several batches of it. */
static int
buffer_signals(const struct gpuprof_capture *capture, const struct ac_rgp *rgp, uint32_t first,
               uint32_t num_samples, struct gp_array *buffer)
{
   const struct gp_layout *layout = &capture->layout;
   const size_t column_B = num_samples * sizeof(uint32_t);
   uint8_t *columns = gp_array_resize(buffer, layout->num_signals * column_B);
   int result = columns ? 0 : gp_fail_no_memory(&capture->log);

   for (uint32_t i = 0; !result && i < layout->num_signals; i++) {
      const struct gp_field field = layout->signals[i].low;

      result = gp_capture_read(capture,
                               rgp->raw.values_B + field.offset_B + (uint64_t)first * field.size_B,
                               columns + i * column_B, (size_t)num_samples * field.size_B);
   }
   return result;
}

static int
read_signals(const struct gpuprof_capture *capture, const struct ac_rgp *rgp, struct gp_rows *rows)
{
   const struct gp_layout *layout = &capture->layout;
   const uint32_t num_rows = rows->num_rows;
   const uint32_t block_rows = GP_BATCH_ROWS * (1 + BUFFERED_BATCHES / (layout->num_signals + 1));
   const uint32_t skipped = rows->cursor.sample % block_rows, first = rows->cursor.sample - skipped;
   const uint32_t num_buffered = MIN2(rgp->raw.num_samples - first, block_rows);

   if (num_rows && !skipped) {
      const int result = buffer_signals(capture, rgp, first, num_buffered, &rows->cursor.buffer);
      if (result)
         return result;
   }

   for (size_t i = 0; num_rows && i < layout->num_signals; i++) {
      const uint32_t *dwords = gp_array_at(&rows->cursor.buffer, uint32_t, i * num_buffered);
      const uint16_t *words = (const void *)dwords;

      if (layout->signals[i].low.size_B == sizeof(*words)) {
         for (size_t row = 0; row < num_rows; row++)
            rows->signals[i][row] = words[skipped + row];
      } else {
         for (size_t row = 0; row < num_rows; row++)
            rows->signals[i][row] = dwords[skipped + row];
      }
   }
   return 0;
}

static int
read_series(const struct gpuprof_capture *capture, const struct ac_rgp *rgp, struct gp_rows *rows)
{
   const uint64_t column_B = (uint64_t)rgp->derived.num_samples * sizeof(double);
   int result = 0;

   for (size_t i = 0; !result && i < gp_array_count(&capture->series, struct gp_series); i++) {
      result = read_column(capture, rows, rgp->derived.values_B + i * column_B, sizeof(double),
                           rows->series[i]);
   }
   return result;
}

/* Only we write anything after the raw database. If that is lost, so is where the jobs began, and
 * the time between them would pass for part of a sample.
 */
static bool
has_lost_durations(const struct gpuprof_capture *capture, const struct ac_rgp *rgp)
{
   gp_array_foreach(&capture->defects, const struct gpuprof_defect, defect) {
      if (defect->offset_B >= rgp->raw.timestamps_B && !rgp->derived.timestamps_B)
         return true;
   }
   return false;
}

/* Other tools' files are one run of samples, which says nothing of when the first began. */
static int
infer_durations(const struct gpuprof_capture *capture, const struct ac_rgp_database *database,
                struct gp_rows *rows)
{
   const bool unknown = has_lost_durations(capture, capture->data);
   uint64_t previous_ticks = 0;
   const int result =
      rows->cursor.sample
         ? gp_capture_read(capture,
                           database->timestamps_B + (rows->cursor.sample - 1) * UINT64_C(8),
                           &previous_ticks, sizeof(previous_ticks))
         : 0;

   for (uint32_t row = 0; row < rows->num_rows; row++) {
      rows->duration_ticks[row] =
         unknown ? GP_UNKNOWN_TICKS : gp_ticks_between(previous_ticks, rows->ticks[row]);
      rows->flags[row] = 0;
      previous_ticks = rows->ticks[row];
   }
   return result;
}

static int
read_durations(const struct gpuprof_capture *capture, const struct ac_rgp *rgp,
               struct gp_rows *rows)
{
   double durations[GP_BATCH_ROWS], flags[GP_BATCH_ROWS];

   int result = read_column(capture, rows, rgp->durations_B, sizeof(double), durations);
   if (!result)
      result = read_column(capture, rows, rgp->flags_B, sizeof(double), flags);

   for (uint32_t row = 0; !result && row < rows->num_rows; row++) {
      const bool timed = durations[row] >= 0 && durations[row] < 0x1p64;
      rows->duration_ticks[row] = timed ? (uint64_t)durations[row] : GP_UNKNOWN_TICKS;
      rows->flags[row] = flags[row] >= 0 && flags[row] <= UINT16_MAX ? (uint16_t)flags[row] : 0;
   }
   return result;
}

static int
read_rows(const struct gpuprof_capture *capture, struct gp_rows *rows)
{
   const struct ac_rgp *rgp = capture->data;
   const struct ac_rgp_database *database = rows->signals ? &rgp->raw : &rgp->derived;
   const bool has_durations =
      rgp->durations_B && rgp->flags_B && rgp->derived.num_samples == database->num_samples;

   rows->num_rows = MIN2(database->num_samples - rows->cursor.sample, GP_BATCH_ROWS);

   int result = read_column(capture, rows, database->timestamps_B, sizeof(uint64_t), rows->ticks);
   if (!result) {
      result = has_durations ? read_durations(capture, rgp, rows)
                             : infer_durations(capture, database, rows);
   }
   if (!result && !rows->wants_only_times)
      result = rows->signals ? read_signals(capture, rgp, rows) : read_series(capture, rgp, rows);
   if (!result)
      rows->cursor.sample += rows->num_rows;
   return result;
}

const struct gp_format ac_rgp_format = {
   .name = "rgp",
   .matches = matches,
   .open = open_capture,
   .read = read_rows,
   .get_refusal = ac_rgp_get_refusal,
   .write = ac_rgp_write,
};
