/* SPDX-License-Identifier: MIT */

/* Walks the chunks of an .rgp file. They have no checksums, so damage shows only as nonsense. */

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

#include "amd/rgp/ac_rgp_private.h"
#include "common/log.h"

#define HEADER_B        sizeof(struct ac_rgp_chunk_header)
#define SEARCH_WINDOW_B 4096
/* So many plausible headers in a row are taken to be real, even if none is of a known type. */
#define MAX_FOLLOWED_HEADERS 4

#define VERSION(major, minor) ((uint32_t)(major) << 16 | (minor))

/* The versions are those from Mesa 22.3 to today's PAL. They only serve to find the next chunk
 * after damage, as does the size.
 */
static const struct chunk_type {
   const char *name;
   enum ac_rgp_chunk_type type;
   uint32_t first_version;
   uint32_t last_version;
   uint32_t min_size_B;
   ac_rgp_load_func *load;
} chunk_types[] = {
   {"ASIC info", AC_RGP_ASIC_INFO, VERSION(0, 4), VERSION(0, 6), 720, ac_rgp_load_asic_info},
   {"SQTT description", AC_RGP_SQTT_DESC, VERSION(0, 2), VERSION(0, 2), 32, ac_rgp_load_sqtt_desc},
   {"SQTT data", AC_RGP_SQTT_DATA, VERSION(0, 0), VERSION(0, 0), 24, ac_rgp_load_sqtt_data},
   {"API info", AC_RGP_API_INFO, VERSION(0, 1), VERSION(0, 2), 560},
   {"queue timings", AC_RGP_QUEUE_TIMINGS, VERSION(1, 1), VERSION(1, 1), 32,
    ac_rgp_load_queue_timings},
   {"clock calibration", AC_RGP_CLOCK_CALIBRATION, VERSION(0, 0), VERSION(0, 0), 40,
    ac_rgp_load_clock_calibration},
   {"CPU info", AC_RGP_CPU_INFO, VERSION(0, 0), VERSION(0, 0), 112},
   {"SPM DB", AC_RGP_SPM_DB, VERSION(1, 3), VERSION(1, 3), 32, ac_rgp_load_spm_db},
   {"SPM DB", AC_RGP_SPM_DB, VERSION(2, 0), VERSION(2, 0), 40, ac_rgp_load_spm_db},
   {"code objects", AC_RGP_CODE_OBJECTS, VERSION(0, 0), VERSION(0, 0), 32,
    ac_rgp_load_code_objects},
   {"loader events", AC_RGP_LOADER_EVENTS, VERSION(1, 0), VERSION(1, 1), 32,
    ac_rgp_load_loader_events},
   {"PSO correlation", AC_RGP_PSO_CORRELATION, VERSION(0, 0), VERSION(0, 0), 32, ac_rgp_load_psos},
   {"data fabric SPM DB", AC_RGP_DF_SPM_DB, 0, 0, UINT32_MAX},
   {"instrumentation table", AC_RGP_INSTRUMENTATION_TABLE, 0, 0, UINT32_MAX},
   {"derived SPM DB", AC_RGP_DERIVED_SPM_DB, VERSION(0, 0), VERSION(0, 0), 44,
    ac_rgp_load_derived_db},
};

static const struct chunk_type *
find_type(uint32_t type)
{
   static const struct chunk_type unknown = {.name = "unknown"};

   for (size_t i = 0; i < ARRAY_SIZE(chunk_types); i++) {
      if (chunk_types[i].type == type)
         return &chunk_types[i];
   }
   return &unknown;
}

int
ac_rgp_chunk_refuse(struct ac_rgp_chunk *chunk, const char *format, ...)
{
   if (!*chunk->damage) {
      va_list args;
      va_start(args, format);
      vsnprintf(chunk->damage, sizeof(chunk->damage), format, args);
      va_end(args);
   }
   return -EBADMSG;
}

int
ac_rgp_chunk_require(struct ac_rgp_chunk *chunk, const char *what, uint64_t offset_B,
                     uint64_t size_B)
{
   if (offset_B <= chunk->size_B && size_B <= chunk->size_B - offset_B)
      return 0;
   return ac_rgp_chunk_refuse(chunk, "its %u bytes are too few for %s", chunk->size_B, what);
}

int
ac_rgp_chunk_read(struct ac_rgp_chunk *chunk, const char *what, uint64_t offset_B, void *data,
                  size_t size_B)
{
   const int result = ac_rgp_chunk_require(chunk, what, offset_B, size_B);

   return result ? result
                 : gp_capture_read(chunk->capture, chunk->offset_B + offset_B, data, size_B);
}

static bool
size_fits(const struct gpuprof_capture *capture, uint64_t offset_B, uint32_t size_B)
{
   return size_B >= HEADER_B && size_B <= AC_RGP_MAX_SIZE_B && size_B <= capture->size_B - offset_B;
}

static bool
has_clear_padding(const struct ac_rgp_chunk_header *header)
{
   return !header->reserved && !header->reserved2;
}

static bool
looks_familiar(const struct ac_rgp_chunk_header *header)
{
   const uint32_t version = VERSION(header->major_version, header->minor_version);

   for (size_t i = 0; has_clear_padding(header) && i < ARRAY_SIZE(chunk_types); i++) {
      const struct chunk_type *type = &chunk_types[i];
      if (type->type == header->type && version >= type->first_version &&
          version <= type->last_version && header->size_B >= type->min_size_B)
         return true;
   }
   return false;
}

/* Whether a chunk can end here: the headers that follow lead to a familiar one, which may be cut
 * short, or to the end of the file. One size that fits proves little among counter values.
 */
static int
check_boundary(const struct gpuprof_capture *capture, uint64_t offset_B, bool *sound)
{
   *sound = false;

   for (unsigned i = 0; i < MAX_FOLLOWED_HEADERS && offset_B != capture->size_B; i++) {
      struct ac_rgp_chunk_header header;
      if (offset_B + HEADER_B > capture->size_B)
         return 0;

      const int result = gp_capture_read(capture, offset_B, &header, sizeof(header));
      if (result)
         return result;
      if (looks_familiar(&header))
         break;
      if (!has_clear_padding(&header) || !size_fits(capture, offset_B, header.size_B))
         return 0;
      offset_B += header.size_B;
   }

   *sound = true;
   return 0;
}

/* Move to the first likely chunk that starts before the limit, or else to the limit. */
static int
find_chunk(const struct gpuprof_capture *capture, uint64_t limit_B, uint64_t *offset_B)
{
   uint8_t window[SEARCH_WINDOW_B];

   while (*offset_B < limit_B && *offset_B + HEADER_B <= capture->size_B) {
      const size_t size_B = MIN2(sizeof(window), capture->size_B - *offset_B);
      int result = gp_capture_read(capture, *offset_B, window, size_B);

      for (size_t i = 0; !result && i + HEADER_B <= size_B && *offset_B < limit_B; i++) {
         struct ac_rgp_chunk_header header;
         bool found = false;

         memcpy(&header, window + i, sizeof(header));
         if (size_fits(capture, *offset_B, header.size_B) && looks_familiar(&header))
            result = check_boundary(capture, *offset_B + header.size_B, &found);
         if (found)
            return 0;
         ++*offset_B;
      }
      if (result)
         return result;
   }
   *offset_B = limit_B;
   return 0;
}

/* Decide where the chunk ends: where its header says, unless that is wrong. */
static int
measure_chunk(struct ac_rgp_chunk *chunk, uint64_t *end_B)
{
   const struct gpuprof_capture *capture = chunk->capture;
   const uint32_t size_B = chunk->header.size_B;
   const bool fits = size_fits(capture, chunk->offset_B, size_B);
   const uint64_t claimed_end_B = fits ? chunk->offset_B + size_B : capture->size_B;
   bool sound = false;

   int result = fits ? check_boundary(capture, claimed_end_B, &sound) : 0;
   *end_B = sound ? claimed_end_B : chunk->offset_B + 1;
   if (!result && !sound)
      result = find_chunk(capture, claimed_end_B, end_B);
   if (result)
      return result;

   if (size_B < HEADER_B || size_B > AC_RGP_MAX_SIZE_B) {
      ac_rgp_chunk_refuse(chunk,
                          "a size of %" PRId32 " bytes is impossible; a file has at most 2 GiB",
                          (int32_t)size_B);
   } else if (!fits) {
      ac_rgp_chunk_refuse(chunk, "its size is %u bytes, but the file ends after %" PRIu64, size_B,
                          capture->size_B - chunk->offset_B);
   } else if (*end_B != claimed_end_B) {
      ac_rgp_chunk_refuse(chunk, "its size of %u bytes runs into the chunk at offset %" PRIu64,
                          size_B, *end_B);
   }
   chunk->size_B = MIN2(*end_B - chunk->offset_B, AC_RGP_MAX_SIZE_B);
   return 0;
}

static int
load_chunk(struct ac_rgp_chunk *chunk, uint64_t *end_B)
{
   struct gpuprof_capture *capture = chunk->capture;

   int result = gp_capture_read(capture, chunk->offset_B, &chunk->header, HEADER_B);
   if (!result)
      result = measure_chunk(chunk, end_B);
   if (result)
      return result;

   /* A chunk with a wrong size may still have all that its content needs. */
   const struct chunk_type *type = find_type(chunk->header.type);
   result = type->load ? type->load(chunk) : 0;
   if (result && result != -EBADMSG)
      return result;

   const struct gpuprof_chunk listed = {
      .name = type->name,
      .type = chunk->header.type,
      .major_version = chunk->header.major_version,
      .minor_version = chunk->header.minor_version,
      .offset_B = chunk->offset_B,
      .size_B = chunk->size_B,
      .skipped = !chunk->used,
   };
   result = gp_capture_add_chunk(capture, &listed);
   if (!result && *chunk->damage)
      result = gp_capture_add_defect(capture, type->name, chunk->offset_B, "%s", chunk->damage);
   return result;
}

int
ac_rgp_load_chunks(struct gpuprof_capture *capture, struct ac_rgp *rgp, uint64_t offset_B)
{
   while (offset_B + HEADER_B <= capture->size_B) {
      struct ac_rgp_chunk chunk = {.capture = capture, .rgp = rgp, .offset_B = offset_B};
      const int result = load_chunk(&chunk, &offset_B);
      if (result)
         return result;
   }

   if (offset_B < capture->size_B)
      return gp_capture_add_defect(capture, "unknown", offset_B, "the file ends inside its header");
   return 0;
}
