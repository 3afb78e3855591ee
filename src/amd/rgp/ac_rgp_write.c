/* SPDX-License-Identifier: MIT */

/* Writes an .rgp file, as a list of parts that each append their chunks. */

#include <inttypes.h>
#include <string.h>
#include <time.h>

#include "amd/decode/ac_decode.h"
#include "amd/rgp/ac_rgp_private.h"
#include "common/log.h"
#include "util/list_text.h"
#include "util/new_file.h"

#define COPY_BUFFER_B (16u << 10)

int
ac_rgp_write_at(const struct ac_rgp_writer *writer, uint64_t offset_B, const void *data,
                size_t size_B)
{
   const int result = gp_new_file_write(writer->file, offset_B, data, size_B);

   if (result) {
      return gp_fail(&writer->capture->log, result, "cannot write %s: %s", writer->file->path,
                     strerror(-result));
   }
   return 0;
}

int
ac_rgp_reserve_chunk(struct ac_rgp_writer *writer, struct ac_rgp_chunk_header *header,
                     uint64_t size_B, uint64_t *offset_B)
{
   if (size_B > AC_RGP_MAX_SIZE_B - writer->size_B) {
      return gp_fail(&writer->capture->log, -EFBIG,
                     "cannot write %s: an .rgp file ends at 2 GiB, and this one would pass %" PRIu64
                     " MiB; capture less, or keep it as .gpuprof",
                     writer->file->path, (writer->size_B + size_B) >> 20);
   }

   header->size_B = size_B;
   *offset_B = writer->size_B;
   writer->size_B += size_B;
   return 0;
}

int
ac_rgp_append_chunk(struct ac_rgp_writer *writer, void *chunk, size_t size_B)
{
   uint64_t offset_B;
   const int result = ac_rgp_reserve_chunk(writer, chunk, size_B, &offset_B);

   return result ? result : ac_rgp_write_at(writer, offset_B, chunk, size_B);
}

int
ac_rgp_copy_to(const struct ac_rgp_writer *writer, uint64_t offset_B,
               const struct gp_extents *bytes)
{
   uint8_t buffer[COPY_BUFFER_B];
   int result = 0;

   for (uint64_t done_B = 0; !result && done_B < bytes->size_B; done_B += sizeof(buffer)) {
      const size_t size_B = MIN2(sizeof(buffer), bytes->size_B - done_B);

      result = gp_extents_read(writer->capture, bytes, done_B, buffer, size_B);
      if (!result)
         result = ac_rgp_write_at(writer, offset_B + done_B, buffer, size_B);
   }
   return result;
}

static int
check_content(struct ac_rgp_writer *writer)
{
   const struct gpuprof_capture *capture = writer->capture;
   const bool has_trace = capture->info.num_trace_pieces;
   const char *refusal = NULL;

   if (!has_trace && (!capture->info.chip || !capture->layout.num_signals)) {
      refusal = "the capture has no hardware values of a supported AMD GPU; export it as .csv";
   } else if (!capture->info.chip) {
      refusal =
         *capture->trace.target
            ? "an .rgp file describes a graphics chip of gfx9 to gfx12, and the trace is not "
              "of one that gpuprof knows; RGP does not read those of CDNA"
            : "an .rgp file describes the chip, which the trace does not; name it with --chip";
   }
   if (refusal)
      return gp_fail(&capture->log, -ENOTSUP, "cannot write %s: %s", writer->file->path, refusal);

   /* Refuse a trace that is too large before any of it is copied. */
   struct ac_rgp_writer trial = *writer;
   struct ac_rgp_chunk_header header;
   uint64_t size_B = 0, offset_B;

   gp_array_foreach(&capture->trace.pieces, const struct gp_piece, piece)
      size_B += piece->bytes.size_B;
   return ac_rgp_reserve_chunk(&trial, &header, size_B, &offset_B);
}

static int
write_header(struct ac_rgp_writer *writer)
{
   const time_t now = time(NULL);
   struct tm date = {0};
   localtime_r(&now, &date);

   const struct ac_rgp_header header = {
      .magic = AC_RGP_MAGIC,
      .major_version = AC_RGP_MAJOR_VERSION,
      .minor_version = AC_RGP_MINOR_VERSION,
      .flags = AC_RGP_HEADER_ETW_SEMAPHORE_TIMING,
      .first_chunk_offset_B = sizeof(header),
      .date = {date.tm_sec, date.tm_min, date.tm_hour, date.tm_mday, date.tm_mon, date.tm_year,
               date.tm_wday, date.tm_yday, date.tm_isdst},
   };

   writer->size_B = sizeof(header);
   return ac_rgp_write_at(writer, 0, &header, sizeof(header));
}

/* A capture does not say which CPU it was made on, and the one that exports it may be another.
 * This is what RADV writes when it cannot tell.
 */
static int
write_cpu_info(struct ac_rgp_writer *writer)
{
   struct ac_rgp_cpu_info cpu = {
      .header = {.type = AC_RGP_CPU_INFO},
      .vendor = "Unknown",
      .brand = "Unknown",
      .timestamp_hz = 1000000000,
   };

   return ac_rgp_append_chunk(writer, &cpu, sizeof(cpu));
}

static int
write_asic_info(struct ac_rgp_writer *writer)
{
   ac_rgp_fill_asic_info(ac_chip(writer->capture->info.chip), &writer->asic);
   return ac_rgp_append_chunk(writer, &writer->asic, sizeof(writer->asic));
}

/* Mesa always says that no instructions were traced. This is as in PAL's gpaSession.cpp. */
static int
write_api_info(struct ac_rgp_writer *writer)
{
   struct ac_rgp_api_info api = {
      .header = {.type = AC_RGP_API_INFO, .minor_version = 2},
      .api = AC_RGP_API_VULKAN,
   };

   const int result = ac_find_engines_with_instructions(writer->capture, &api.instruction_se_mask);

   if (api.instruction_se_mask)
      api.instruction_trace_mode = AC_RGP_INSTRUCTIONS_FULL_FRAME;
   return result ? result : ac_rgp_append_chunk(writer, &api, sizeof(api));
}

/* The chunks are in Mesa's order. */
static int (*const parts[])(struct ac_rgp_writer *writer) = {
   check_content,
   write_header,
   write_cpu_info,
   write_asic_info,
   write_api_info,
   ac_rgp_list_jobs,
   ac_rgp_write_code,
   ac_rgp_write_queue_timings,
   ac_rgp_write_clock_calibration,
   ac_rgp_write_trace,
   ac_rgp_write_spm,
};

static void
warn_of_losses(const struct ac_rgp_writer *writer)
{
   const struct gpuprof_capture *capture = writer->capture;
   const uint32_t flags = capture->info.flags & ~GPUPROF_FLAG_SIMULATED;
   char names[GP_REASON_B] = "";

   for (uint32_t flag = 1; gpuprof_flag_get_name(flag); flag <<= 1) {
      if (flags & flag)
         gp_list_append(names, sizeof(names), gpuprof_flag_get_name(flag));
   }
   if (*names) {
      gp_warn(&capture->log, "%s: .rgp has no flags, so other tools will not show these: %s",
              writer->file->path, names);
   }

   *names = 0;
   gp_array_foreach(&capture->chunks, const struct gpuprof_chunk, chunk) {
      if (chunk->skipped && chunk->type != AC_RGP_CPU_INFO && chunk->type != AC_RGP_API_INFO)
         gp_list_append(names, sizeof(names), chunk->name);
   }
   if (*names) {
      gp_warn(&capture->log, "%s lacks these chunks of %s: %s", writer->file->path, capture->path,
              names);
   }
}

const char *
ac_rgp_get_refusal(const struct gpuprof_chip *chip, const struct gp_layout *layout)
{
   if (chip && chip->vendor != &ac_vendor)
      return "an .rgp file holds the samples of AMD GPUs only; choose .record, .mdapi or .csv";
   if (layout->set.for_queries)
      return "an .rgp file holds a stream, not the results of queries; record without --per, or choose .csv";
   return NULL;
}

int
ac_rgp_write(const struct gpuprof_capture *capture, const struct gp_new_file *file)
{
   struct ac_rgp_writer writer = {.capture = capture, .file = file};
   int result = 0;

   for (size_t i = 0; !result && i < ARRAY_SIZE(parts); i++)
      result = parts[i](&writer);
   if (!result)
      warn_of_losses(&writer);
   gp_array_finish(&writer.jobs);
   return result;
}
