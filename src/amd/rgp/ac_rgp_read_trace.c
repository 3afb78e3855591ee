/* SPDX-License-Identifier: MIT */

/* Loads the engines' streams, and splits those of our own files into the pieces of their jobs. */

#include <stdlib.h>

#include "amd/rgp/ac_rgp_private.h"
#include "common/log.h"
#include "common/plan.h"

struct stream {
   uint32_t se;
   uint32_t unit;
   uint32_t flags;
   uint64_t chunk_offset_B;
   struct gp_extent data;
   /* What its chunk has after the data. */
   uint64_t rest_B;
};

/* A piece that is yet to be put in order. */
struct found_piece {
   struct gpuprof_trace_piece info;
   struct gp_extent data;
};

int
ac_rgp_load_clock_calibration(struct ac_rgp_chunk *chunk)
{
   struct ac_rgp_clock_calibration stored;
   const int result = ac_rgp_chunk_read(chunk, "its clocks", 0, &stored, sizeof(stored));
   if (result)
      return result;

   const struct gpuprof_clocks clocks = {stored.cpu_ns, stored.gpu_ticks};
   chunk->used = true;
   return gp_capture_add_clocks(chunk->capture, &clocks);
}

static int
load_jobs(struct ac_rgp_chunk *chunk, const struct ac_rgp_queue_timings *timings,
          const struct ac_rgp_queue *queues)
{
   struct gp_array *jobs = &chunk->rgp->trace.jobs;
   uint64_t offset_B = sizeof(*timings) + timings->queues_size_B;

   for (uint32_t i = 0; i < timings->num_events; i++) {
      struct ac_rgp_queue_event event;
      const int result = ac_rgp_chunk_read(chunk, "its events", offset_B, &event, sizeof(event));
      if (result)
         return result;
      if (event.queue >= timings->num_queues)
         return ac_rgp_chunk_refuse(chunk, "event %u is of a queue that it does not have", i);

      const bool is_compute = queues[event.queue].queue_type == AC_RGP_QUEUE_COMPUTE;
      const struct ac_rgp_job job = {
         .info = {.job = i,
                  .frame = event.frame - 1,
                  .submit = event.api_id,
                  .queue = is_compute ? GPUPROF_QUEUE_COMPUTE : GPUPROF_QUEUE_GRAPHICS,
                  .begin_ticks = event.begin_ticks,
                  .end_ticks = event.end_ticks},
         .cpu_ns = event.cpu_ns,
      };
      if (gp_array_append_large(jobs, &job, sizeof(job)))
         return gp_fail_no_memory(&chunk->capture->log);
      offset_B += sizeof(event);
   }
   chunk->capture->info.flags |= queues[0].id >> 32 & GP_FLAGS_MASK;
   return 0;
}

int
ac_rgp_load_queue_timings(struct ac_rgp_chunk *chunk)
{
   struct ac_rgp *rgp = chunk->rgp;
   struct ac_rgp_queue_timings timings;
   struct ac_rgp_queue queues[GP_NUM_QUEUES] = {0};

   if (rgp->trace.jobs.size_B || rgp->queue_timings.size_B || chunk->header.major_version != 1)
      return 0;

   int result = ac_rgp_chunk_read(chunk, "its preamble", 0, &timings, sizeof(timings));
   if (result)
      return result;
   if (timings.queues_size_B != (uint64_t)timings.num_queues * sizeof(*queues) ||
       timings.events_size_B != (uint64_t)timings.num_events * sizeof(struct ac_rgp_queue_event))
      return ac_rgp_chunk_refuse(chunk, "the sizes of its tables are not those of their records");

   result = ac_rgp_chunk_require(chunk, "its queues and events", sizeof(timings),
                                 (uint64_t)timings.queues_size_B + timings.events_size_B);
   if (!result && timings.num_queues <= ARRAY_SIZE(queues))
      result = ac_rgp_chunk_read(chunk, "", sizeof(timings), queues, timings.queues_size_B);
   if (result)
      return result;

   if (queues[0].context == AC_RGP_OWN_CONTEXT) {
      result = load_jobs(chunk, &timings, queues);
   } else if (!*chunk->damage) {
      rgp->queue_timings = (struct gp_extent){
         .fd = chunk->capture->fd, .offset_B = chunk->offset_B, .size_B = chunk->size_B};
   }
   if (result)
      gp_array_finish(&rgp->trace.jobs);
   chunk->used = !result;
   return result;
}

int
ac_rgp_load_sqtt_desc(struct ac_rgp_chunk *chunk)
{
   struct ac_rgp_sqtt_desc desc;
   const int result = ac_rgp_chunk_read(chunk, "the description", 0, &desc, sizeof(desc));
   if (result)
      return result;
   if (desc.se >= GP_MAX_ENGINES)
      return ac_rgp_chunk_refuse(chunk, "engine %u is past the limit of %u", desc.se,
                                 GP_MAX_ENGINES);

   desc.header.size_B = sizeof(desc);
   chunk->rgp->trace.desc = desc;
   chunk->used = true;
   return 0;
}

/* Without its description, a stream is taken to be of the engine that its index says. */
static void
take_desc(struct ac_rgp_chunk *chunk, struct stream *stream)
{
   struct ac_rgp_sqtt_desc *desc = &chunk->rgp->trace.desc;

   if (desc->header.size_B && desc->header.index == chunk->header.index) {
      stream->se = desc->se;
      stream->unit = desc->unit;
   } else {
      stream->se = chunk->header.index;
      ac_rgp_chunk_refuse(chunk, "no sound description comes before it");
   }
   desc->header.size_B = 0;
}

int
ac_rgp_load_sqtt_data(struct ac_rgp_chunk *chunk)
{
   struct gp_array *streams = &chunk->rgp->trace.streams;
   struct stream stream = {.chunk_offset_B = chunk->offset_B};
   struct ac_rgp_sqtt_data data;

   const int result = ac_rgp_chunk_read(chunk, "its preamble", 0, &data, sizeof(data));
   if (result)
      return result;

   const uint64_t start_B = chunk->offset_B + sizeof(data), end_B = chunk->offset_B + chunk->size_B;
   uint64_t offset_B = data.offset_B;
   if (offset_B < start_B || offset_B > end_B) {
      ac_rgp_chunk_refuse(chunk, "it puts its data outside itself, at offset %u", data.offset_B);
      offset_B = start_B;
   }
   if (ac_rgp_chunk_require(chunk, "its data", offset_B - chunk->offset_B, data.size_B))
      stream.flags = GPUPROF_FLAG_TRUNCATED;

   stream.data = (struct gp_extent){
      .fd = chunk->capture->fd,
      .offset_B = offset_B,
      .size_B = MIN2(data.size_B, end_B - offset_B),
   };
   stream.rest_B = end_B - offset_B - stream.data.size_B;

   take_desc(chunk, &stream);
   gp_array_foreach(streams, const struct stream, other) {
      if (other->se == stream.se)
         return ac_rgp_chunk_refuse(chunk, "engine %u has a stream already", stream.se);
   }

   chunk->used = true;
   return gp_array_append(streams, &stream, sizeof(stream))
             ? gp_fail_no_memory(&chunk->capture->log)
             : 0;
}

static int
add_found(const struct gpuprof_capture *capture, const struct ac_rgp_trace *trace,
          const struct stream *stream, const struct ac_rgp_piece *stored, struct gp_array *found)
{
   struct found_piece *piece = gp_array_add_large(found, struct found_piece);
   if (!piece)
      return gp_fail_no_memory(&capture->log);

   if (trace->jobs.size_B)
      piece->info = gp_array_at(&trace->jobs, struct ac_rgp_job, stored->job)->info;
   piece->info.se = stream->se;
   piece->info.unit = stream->unit;
   piece->info.needed_size_B = stored->needed_size_B;
   piece->info.flags =
      (stored->flags & GP_FLAGS_MASK) | (capture->row_flags & GPUPROF_FLAG_SIMULATED);
   piece->data = stream->data;
   piece->data.offset_B += stored->offset_B;
   piece->data.size_B = stored->size_B;
   return 0;
}

/* Returns -EBADMSG if the list of pieces does not fit the stream and the jobs. */
static int
split_stream(const struct gpuprof_capture *capture, const struct ac_rgp_trace *trace,
             const struct stream *stream, struct gp_array *found)
{
   const size_t num_jobs = MAX2(gp_array_count(&trace->jobs, struct ac_rgp_job), 1);
   const uint64_t list_B = stream->data.offset_B + stream->data.size_B;
   uint64_t next_job = 0, end_B = 0;
   struct ac_rgp_piece piece;

   for (uint64_t i = 0; i < stream->rest_B / sizeof(piece); i++) {
      int result = gp_capture_read(capture, list_B + i * sizeof(piece), &piece, sizeof(piece));
      if (result)
         return result;
      if (piece.magic != AC_RGP_PIECE_MAGIC && !i && !trace->jobs.size_B)
         return 0;
      if (piece.magic != AC_RGP_PIECE_MAGIC || piece.job < next_job || piece.job >= num_jobs ||
          piece.offset_B < end_B || (uint64_t)piece.offset_B + piece.size_B > stream->data.size_B)
         return -EBADMSG;

      next_job = piece.job + 1;
      end_B = piece.offset_B + piece.size_B;
      result = add_found(capture, trace, stream, &piece, found);
      if (result)
         return result;
   }
   return 0;
}

static int
find_pieces(struct gpuprof_capture *capture, const struct ac_rgp_trace *trace,
            const struct stream *stream, struct gp_array *found)
{
   struct ac_rgp_piece whole = {.size_B = stream->data.size_B, .flags = stream->flags};
   const size_t found_B = found->size_B;

   int result = split_stream(capture, trace, stream, found);
   if (result == -EBADMSG) {
      found->size_B = found_B;
      whole.flags |= GPUPROF_FLAG_LOST;
      result = gp_capture_add_defect(capture, "SQTT data", stream->chunk_offset_B,
                                     "its list of jobs does not fit, so they are read as one");
   }
   return result || found->size_B > found_B ? result
                                            : add_found(capture, trace, stream, &whole, found);
}

static int
compare_pieces(const void *a, const void *b)
{
   const struct gpuprof_trace_piece *left = a, *right = b;

   if (left->job != right->job)
      return left->job > right->job ? 1 : -1;
   return (int)left->se - (int)right->se;
}

/* Without counters, there are no notes to say this. */
static void
describe_jobs(struct gpuprof_capture_info *info, const struct gp_array *jobs)
{
   info->num_jobs = gp_array_count(jobs, struct ac_rgp_job);
   info->has_frames = info->has_submits = true;
   info->first_frame = info->first_submit = UINT64_MAX;

   gp_array_foreach(jobs, const struct ac_rgp_job, job) {
      info->first_frame = MIN2(info->first_frame, job->info.frame);
      info->last_frame = MAX2(info->last_frame, job->info.frame);
      info->first_submit = MIN2(info->first_submit, job->info.submit);
      info->last_submit = MAX2(info->last_submit, job->info.submit);
   }
}

int
ac_rgp_index_trace(struct gpuprof_capture *capture, struct ac_rgp_trace *trace)
{
   struct gp_array found = {0};
   int result = 0;

   gp_array_foreach(&trace->streams, const struct stream, stream) {
      if (!result)
         result = find_pieces(capture, trace, stream, &found);
   }
   if (!result && gp_sort_large(found.data, gp_array_count(&found, struct found_piece),
                                sizeof(struct found_piece), compare_pieces))
      result = gp_fail_no_memory(&capture->log);

   gp_array_foreach(&found, const struct found_piece, next) {
      struct gp_piece *piece = result ? NULL : gp_capture_add_piece(capture, &next->info);
      if (!result)
         result = piece ? gp_piece_add_bytes(capture, piece, &next->data) : -ENOMEM;
   }
   gp_array_finish(&found);

   gp_capture_set_decoder(capture);
   if (trace->jobs.size_B && !capture->info.num_jobs)
      describe_jobs(&capture->info, &trace->jobs);
   return result;
}
