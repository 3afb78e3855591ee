/* SPDX-License-Identifier: MIT */

/* Adds a job's thread trace to a .gpuprof file. */

#include "common/capture/writer.h"
#include "common/plan.h"
#include "common/stream.h"

#define HEAD_B sizeof(struct gp_file_piece)

static uint64_t
get_trace_size_B(const struct gpuprof_stream *stream)
{
   uint64_t size_B = 0;

   for (uint32_t i = 0; i < stream->plan->info.num_traced_engines; i++) {
      struct gpuprof_trace_piece piece = {0};

      gp_stream_read_piece(stream, i, &piece);
      size_B += gp_writer_get_parts_size_B(HEAD_B, piece.size_B);
   }
   return size_B;
}

static int
write_piece(struct gpuprof_writer *writer, const struct gpuprof_stream *stream, uint32_t index,
            const struct gp_job *job, uint64_t max_size_B)
{
   struct gpuprof_trace_piece piece = {0};
   const uint8_t *bytes = gp_stream_read_piece(stream, index, &piece);
   struct gp_file_piece head = {
      .part.whole_size_B = piece.size_B,
      .job = *job,
      .begin_ticks = piece.begin_ticks,
      .end_ticks = piece.end_ticks,
      .needed_size_B = piece.needed_size_B,
      .job_index = writer->num_traced_jobs,
      .se = piece.se,
      .unit = piece.unit,
   };

   head.job.flags |= piece.flags;
   return gp_writer_write_parts(writer, GP_CHUNK_TRACE, &head.part, sizeof(head), bytes,
                                MIN2(piece.size_B, max_size_B));
}

/* The engines share what room is left, so that each keeps the start of the job. */
static int
write_what_fits(struct gpuprof_writer *writer, const struct gpuprof_stream *stream,
                const struct gp_job *job)
{
   const uint32_t num_engines = writer->plan->info.num_traced_engines;

   for (uint32_t i = 0; i < num_engines; i++) {
      const uint64_t share_B = MAX2(gp_writer_get_room_B(writer, 0), 0) / (num_engines - i);
      const uint64_t heads_B = gp_writer_get_parts_size_B(HEAD_B, share_B) - share_B;
      if (share_B < heads_B)
         break;

      const int result = write_piece(writer, stream, i, job, share_B - heads_B);
      if (result)
         return result;
   }
   return gp_writer_fail_full(writer);
}

int
gp_writer_write_trace(struct gpuprof_writer *writer, const struct gpuprof_stream *stream,
                      const struct gp_job *job)
{
   if ((int64_t)get_trace_size_B(stream) > gp_writer_get_room_B(writer, 0))
      return write_what_fits(writer, stream, job);

   int result = 0;
   for (uint32_t i = 0; !result && i < writer->plan->info.num_traced_engines; i++)
      result = write_piece(writer, stream, i, job, UINT64_MAX);
   writer->num_traced_jobs++;
   return result;
}
