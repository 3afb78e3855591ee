/* SPDX-License-Identifier: MIT */

/* Checks the chunks of PC samples while a file is opened, and lists their sources. */

#include "common/capture/file_pc.h"

#include <errno.h>

static const uint32_t min_sizes_B[] = {
   [GP_CHUNK_PC_SOURCE] = sizeof(struct gp_file_pc_source),
   [GP_CHUNK_PC_LOAD] = sizeof(struct gp_file_pc_load),
   [GP_CHUNK_PC_UNLOAD] = sizeof(struct gp_file_pc_unload),
   [GP_CHUNK_PC_DISPATCH] = sizeof(struct gp_file_pc_dispatch),
   [GP_CHUNK_PC_RECORDS] = sizeof(struct gp_file_pc_records),
};

static bool
describes_source(const struct gp_file_chunk *chunk)
{
   return chunk->type == GP_CHUNK_PC_SOURCE || chunk->type == GP_CHUNK_PC_RECORDS;
}

const char *
gp_file_check_pc_chunk(const struct gp_file_chunk *chunk, const void *payload)
{
   const struct gp_file_pc_head *head = payload;
   const struct gp_file_pc_source *source = payload;
   const struct gp_file_pc_load *load = payload;

   if (chunk->size_B < min_sizes_B[chunk->type])
      return "it is too short";
   if (head->source >= GP_MAX_PC_SOURCES)
      return "its GPU is past the limit of 1024";
   if (describes_source(chunk) &&
       (source->method > GPUPROF_PC_STOCHASTIC || source->unit > GPUPROF_PC_INSTRUCTIONS ||
        source->target[GP_TARGET_NAME_B - 1]))
      return "its GPU, method or unit is impossible";
   if (chunk->type == GP_CHUNK_PC_RECORDS &&
       (chunk->size_B - min_sizes_B[chunk->type]) % GPUPROF_PC_RECORD_B)
      return "its size is not that of whole records";
   if (chunk->type == GP_CHUNK_PC_LOAD && load->size_B > UINT64_MAX - load->start)
      return "its addresses are impossible";
   return NULL;
}

uint32_t
gp_file_decode_pc_hits(const struct gp_file_chunk *chunk, const struct gp_file_pc_records *stored,
                       struct gp_pc_hit *out)
{
   const struct gp_pc_decoder *decoder = gp_find_pc_decoder(stored->source.target);

   return decoder
             ? decoder->decode_hits(decoder, stored->source.method, (const uint8_t *)(stored + 1),
                                    gp_file_count_pc_records(chunk), out)
             : 0;
}

static int
describe_source(struct gpuprof_capture *capture, struct gpuprof_pc_source *source,
                const struct gp_file_pc_source *stored)
{
   if (!*source->target && *stored->target) {
      const char *target = gp_capture_copy_text(capture, stored->target, GP_TARGET_NAME_B);
      if (!target)
         return -ENOMEM;
      source->target = target;
   }
   if (!*capture->info.gpu_name)
      capture->info.gpu_name = source->target;

   source->method = stored->method;
   source->unit = stored->unit;
   source->interval = stored->interval;
   source->timestamp_hz = stored->timestamp_hz;
   source->flags |= stored->flags & GP_FLAGS_MASK;
   return 0;
}

int
gp_file_load_pc_chunk(struct gpuprof_capture *capture, struct gp_file_chunk *chunk,
                      const void *payload, uint64_t *num_stored)
{
   const struct gp_file_pc_head *head = payload;

   chunk->damage = gp_file_check_pc_chunk(chunk, payload);
   if (chunk->damage)
      return 0;

   struct gpuprof_pc_source *source = gp_capture_reach_pc_source(capture, head->source);
   if (!source)
      return -ENOMEM;

   if (chunk->type == GP_CHUNK_PC_RECORDS) {
      const struct gp_file_pc_records *records = payload;

      source->num_lost += MIN2(records->num_lost, UINT64_MAX - source->num_lost);
      source->num_records += gp_file_count_pc_records(chunk);
      *num_stored += gp_file_count_pc_records(chunk);
   }
   return describes_source(chunk) ? describe_source(capture, source, payload) : 0;
}
