/* SPDX-License-Identifier: MIT */

/* Finds the chunks of a .gpuprof file, also after damage. */

#include <string.h>

#include "common/capture/file.h"
#include "common/log.h"

#define SEARCH_WINDOW_B 4096
#define MIN_READ_B      1024

static bool
header_is_sound(const struct gp_chunk_header *header)
{
   return header->magic == GP_CHUNK_MAGIC && header->header_hash == gp_chunk_header_hash(header);
}

/* Move to the first sound header at or after the offset, or to the end of the file. */
static int
find_header(const struct gpuprof_capture *capture, uint64_t *offset_B)
{
   uint8_t window[SEARCH_WINDOW_B];
   struct gp_chunk_header header;

   while (*offset_B + sizeof(header) <= capture->size_B) {
      const size_t size_B = MIN2(sizeof(window), capture->size_B - *offset_B);
      const int result = gp_capture_read(capture, *offset_B, window, size_B);
      if (result)
         return result;

      for (size_t i = 0; i + sizeof(header) <= size_B; i++, ++*offset_B) {
         memcpy(&header, window + i, sizeof(header));
         if (header_is_sound(&header))
            return 0;
      }
   }
   *offset_B = capture->size_B;
   return 0;
}

static void
check_payload(const struct gpuprof_capture *capture, struct gp_file_chunk *chunk,
              const void *payload)
{
   const struct gp_file_state *state = capture->data;

   if (gp_chunk_payload_hash(state->version, payload, chunk->size_B) != chunk->payload_hash)
      chunk->damage = "its checksum is wrong";
}

int
gp_file_read_payload(const struct gpuprof_capture *capture, struct gp_file_chunk *chunk,
                     void *payload)
{
   if (chunk->size_B > GP_MAX_PAYLOAD_B) {
      chunk->damage = "it is larger than the limit of 4 MiB";
      return 0;
   }

   const int result = gp_read_exactly(capture->fd, chunk->offset_B + sizeof(struct gp_chunk_header),
                                      payload, chunk->size_B);
   if (!result)
      check_payload(capture, chunk, payload);
   return result;
}

/* NULL unless all of the bytes have been read ahead. */
static const uint8_t *
find_ahead(const struct gp_read_ahead *ahead, uint64_t offset_B, size_t size_B)
{
   const uint64_t place_B = offset_B - ahead->offset_B;

   return place_B <= ahead->size_B && size_B <= ahead->size_B - place_B ? ahead->bytes + place_B
                                                                        : NULL;
}

/* Reads get longer for as long as they follow each other closely. */
static int
read_header(const struct gpuprof_capture *capture, uint64_t offset_B, struct gp_read_ahead *ahead,
            struct gp_chunk_header *header)
{
   if (!find_ahead(ahead, offset_B, sizeof(*header))) {
      const bool follows = offset_B - ahead->offset_B < 2 * ahead->size_B;
      const size_t wanted_B = follows ? MIN2(2 * ahead->size_B, sizeof(ahead->bytes)) : MIN_READ_B;
      const size_t size_B = MIN2(wanted_B, capture->size_B - offset_B);
      const int result = gp_capture_read(capture, offset_B, ahead->bytes, size_B);

      ahead->offset_B = offset_B;
      ahead->size_B = result ? 0 : size_B;
      if (result)
         return result;
   }
   memcpy(header, ahead->bytes + (offset_B - ahead->offset_B), sizeof(*header));
   return 0;
}

static int
take_payload(const struct gpuprof_capture *capture, const struct gp_read_ahead *ahead,
             struct gp_array *buffer, struct gp_file_chunk *chunk)
{
   const size_t size_B = MIN2(chunk->size_B, GP_MAX_PAYLOAD_B);
   uint8_t *payload = gp_array_resize(buffer, size_B + 1);
   if (!payload)
      return gp_fail_no_memory(&capture->log);

   payload[size_B] = 0;

   const uint8_t *bytes =
      find_ahead(ahead, chunk->offset_B + sizeof(struct gp_chunk_header), size_B);
   if (bytes) {
      check_payload(capture, chunk, memcpy(payload, bytes, size_B));
      return 0;
   }

   const int result = gp_file_read_payload(capture, chunk, payload);
   return result ? gp_capture_fail_read(capture, result) : 0;
}

int
gp_file_read_chunk(const struct gpuprof_capture *capture, uint64_t *offset_B, uint32_t types,
                   struct gp_read_ahead *ahead, struct gp_array *payload,
                   struct gp_file_chunk *chunk)
{
   struct gp_chunk_header header;
   const uint64_t left_B = capture->size_B - *offset_B;

   *chunk = (struct gp_file_chunk){.offset_B = *offset_B};
   if (left_B >= sizeof(header)) {
      const int result = read_header(capture, *offset_B, ahead, &header);
      if (result)
         return result;

      if (!header_is_sound(&header)) {
         chunk->damage = "its header is corrupt";
         return find_header(capture, offset_B);
      }

      chunk->type = header.type;
      chunk->size_B = header.payload_size_B;
      chunk->payload_hash = header.payload_hash;
      if (chunk->size_B <= left_B - sizeof(header)) {
         *offset_B += (uint64_t)sizeof(header) + chunk->size_B;
         chunk->skipped = !(types & BITFIELD_BIT(MIN2(chunk->type, 31)));
         return chunk->skipped ? 0 : take_payload(capture, ahead, payload, chunk);
      }
   }

   chunk->damage = "the file ends inside it";
   chunk->cut = true;
   *offset_B = capture->size_B;
   return 0;
}
