/* SPDX-License-Identifier: MIT */

/* Writes an .rgp file, as a list of parts that each append their chunks. */

#include <inttypes.h>
#include <string.h>
#include <time.h>

#include "amd/rgp/ac_rgp_private.h"
#include "common/log.h"
#include "util/list_text.h"
#include "util/new_file.h"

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

/* For a chunk that is one struct, which starts with its header. */
static int
append_chunk(struct ac_rgp_writer *writer, void *chunk, size_t size_B)
{
   uint64_t offset_B;
   const int result = ac_rgp_reserve_chunk(writer, chunk, size_B, &offset_B);

   return result ? result : ac_rgp_write_at(writer, offset_B, chunk, size_B);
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

   return append_chunk(writer, &cpu, sizeof(cpu));
}

static int
write_asic_info(struct ac_rgp_writer *writer)
{
   struct ac_rgp_asic_info asic;

   ac_rgp_fill_asic_info(ac_chip(writer->capture->info.chip), &asic);
   return append_chunk(writer, &asic, sizeof(asic));
}

static int
write_api_info(struct ac_rgp_writer *writer)
{
   struct ac_rgp_api_info api = {
      .header = {.type = AC_RGP_API_INFO, .minor_version = 2},
      .api = AC_RGP_API_VULKAN,
   };

   return append_chunk(writer, &api, sizeof(api));
}

/* In Mesa's order, which has code objects and thread traces between the API and SPM. */
static int (*const parts[])(struct ac_rgp_writer *writer) = {
   write_header, write_cpu_info, write_asic_info, write_api_info, ac_rgp_write_spm,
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
   if (capture->info.num_chunks) {
      gp_warn(&capture->log, "%s has the counters of %s, and none of its other chunks",
              writer->file->path, capture->path);
   }
}

const char *
ac_rgp_get_refusal(const struct gpuprof_chip *chip, const struct gp_layout *layout)
{
   if (chip && chip->vendor != &ac_vendor)
      return "an .rgp file holds the samples of AMD GPUs only; choose .record, .mdapi or .csv";
   if (!chip || !layout->num_signals)
      return "the capture has no hardware values of a supported AMD GPU; export it as .csv";
   return NULL;
}

int
ac_rgp_write(const struct gpuprof_capture *capture, const struct gp_new_file *file)
{
   struct ac_rgp_writer writer = {.capture = capture, .file = file};

   for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
      const int result = parts[i](&writer);
      if (result)
         return result;
   }
   warn_of_losses(&writer);
   return 0;
}
