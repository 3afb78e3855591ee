/* SPDX-License-Identifier: MIT */

/* Indexes the trace pieces and code objects of a .gpuprof file, whose bytes stay in the file. */

#include <errno.h>
#include <string.h>

#include "common/capture/file.h"

static struct gp_extent
get_extent(const struct gpuprof_capture *capture, const struct gp_file_chunk *chunk, size_t head_B)
{
   return (struct gp_extent){
      .fd = capture->fd,
      .offset_B = chunk->offset_B + sizeof(struct gp_chunk_header) + head_B,
      .size_B = chunk->size_B - head_B,
   };
}

static bool
part_fits(const struct gp_file_part *part, uint64_t size_B)
{
   return part->offset_B <= part->whole_size_B && size_B <= part->whole_size_B - part->offset_B;
}

/* NULL if there is none. */
static struct gp_piece *
get_last_piece(const struct gpuprof_capture *capture)
{
   const uint32_t count = capture->info.num_trace_pieces;

   return count ? gp_array_at(&capture->trace.pieces, struct gp_piece, count - 1) : NULL;
}

static void
close_piece(struct gpuprof_capture *capture, const struct gp_file_index *index)
{
   struct gp_piece *piece = get_last_piece(capture);

   if (piece && piece->info.size_B < index->piece.part.whole_size_B) {
      piece->info.flags |= GPUPROF_FLAG_TRUNCATED;
      capture->info.flags |= GPUPROF_FLAG_TRUNCATED;
   }
}

/* Jobs are counted again, since damage may have taken whole ones. */
static int
open_piece(struct gpuprof_capture *capture, struct gp_file_index *index,
           const struct gp_file_piece *stored)
{
   close_piece(capture, index);
   index->num_jobs += !index->num_jobs || stored->job_index != index->piece.job_index;
   index->piece = *stored;

   const struct gpuprof_trace_piece info = {
      .job = index->num_jobs - 1,
      .se = stored->se,
      .frame = stored->job.frame,
      .submit = stored->job.submit,
      .queue = stored->job.queue,
      .flags = (stored->job.flags & GP_FLAGS_MASK) | (capture->row_flags & GPUPROF_FLAG_SIMULATED),
      .needed_size_B = stored->needed_size_B,
      .unit = stored->unit,
      .begin_ticks = stored->begin_ticks,
      .end_ticks = stored->end_ticks,
   };
   return gp_capture_add_piece(capture, &info) ? 0 : -ENOMEM;
}

static uint64_t
get_rank(const struct gp_file_piece *piece)
{
   return (uint64_t)piece->job_index << 32 | piece->se;
}

int
gp_file_index_piece(struct gpuprof_capture *capture, struct gp_file_index *index,
                    struct gp_file_chunk *chunk, const struct gp_file_piece *stored)
{
   const struct gp_extent extent = get_extent(capture, chunk, sizeof(*stored));

   if (!part_fits(&stored->part, extent.size_B))
      return gp_file_refuse(chunk, "its bytes lie outside its piece");
   if (stored->se >= GP_MAX_ENGINES)
      return gp_file_refuse(chunk, "its engine is past the limit of 256");
   if (stored->job.queue > GPUPROF_QUEUE_COMPUTE)
      return gp_file_refuse(chunk, "its queue is impossible");
   if (index->num_jobs && get_rank(stored) < get_rank(&index->piece))
      return gp_file_refuse(chunk, "it is out of order");

   if (!index->num_jobs || get_rank(stored) != get_rank(&index->piece)) {
      const int result = open_piece(capture, index, stored);
      if (result)
         return result;
   }

   /* Tokens cannot be found again after a hole. */
   struct gp_piece *piece = get_last_piece(capture);
   return stored->part.offset_B == piece->info.size_B ? gp_piece_add_bytes(capture, piece, &extent)
                                                      : 0;
}

static struct gp_code *
get_last_code(const struct gpuprof_capture *capture)
{
   return gp_array_at(&capture->codes, struct gp_code, capture->info.num_codes - 1);
}

/* A part of an ELF file is of no use. */
static void
drop_open_code(struct gpuprof_capture *capture, struct gp_file_index *index)
{
   if (!index->code_is_open)
      return;

   gp_extents_finish(&get_last_code(capture)->elf);
   capture->codes.size_B -= sizeof(struct gp_code);
   capture->info.num_codes--;
   index->code_is_open = false;
}

static int
open_code(struct gpuprof_capture *capture, struct gp_file_index *index,
          const struct gp_file_code *stored)
{
   char name[GP_MAX_CODE_NAME_B + 1];
   const struct gpuprof_code_info info = {
      .id = stored->id,
      .name = name,
      .has_load_address = stored->flags & GP_CODE_HAS_ADDRESS,
      .load_address = stored->load_address,
   };

   memcpy(name, stored + 1, stored->name_size_B);
   name[stored->name_size_B] = 0;
   drop_open_code(capture, index);

   struct gp_code *code = gp_capture_add_code(capture, &info);
   if (!code)
      return -ENOMEM;

   code->stored_index = stored->index;
   code->first_job = index->num_jobs;
   code->is_pipeline = stored->flags & GP_CODE_IS_PIPELINE;
   index->code = *stored;
   index->code_is_open = true;
   return 0;
}

int
gp_file_index_code(struct gpuprof_capture *capture, struct gp_file_index *index,
                   struct gp_file_chunk *chunk, const struct gp_file_code *stored)
{
   const uint32_t name_B = stored->part.offset_B ? 0 : stored->name_size_B;
   const uint32_t size_B = chunk->size_B - sizeof(*stored);
   struct gp_file_part *next = &index->code.part;

   if (name_B > GP_MAX_CODE_NAME_B)
      return gp_file_refuse(chunk, "its name is longer than the limit of 4096 bytes");
   if (stored->part.whole_size_B > GP_MAX_CODE_B + GP_MAX_CODE_NAME_B)
      return gp_file_refuse(chunk, "its code object is larger than the limit of 1 GiB");
   if (!part_fits(&stored->part, size_B) || name_B > size_B)
      return gp_file_refuse(chunk, "its sizes are impossible");

   if (!stored->part.offset_B) {
      const int result = open_code(capture, index, stored);
      if (result)
         return result;
   } else if (!index->code_is_open || stored->index != index->code.index ||
              stored->part.offset_B != next->offset_B) {
      return capture->info.num_defects ? 0 : gp_file_refuse(chunk, "the part before it is missing");
   }

   const struct gp_extent extent = get_extent(capture, chunk, sizeof(*stored) + name_B);
   next->offset_B += size_B;
   index->code_is_open = next->offset_B < next->whole_size_B;
   return gp_code_add_bytes(capture, get_last_code(capture), &extent);
}

void
gp_file_index_finish(struct gpuprof_capture *capture, struct gp_file_index *index)
{
   close_piece(capture, index);
   drop_open_code(capture, index);
}
