/* SPDX-License-Identifier: MIT */

#include "common/capture/backlog.h"

#include <stdlib.h>
#include <string.h>

#include "common/chip.h"
#include "common/desc.h"
#include "common/log.h"
#include "common/plan.h"
#include "util/clock.h"

/* Well within half a wrap of any report's time. */
#define MAX_CLOCKS_LEAD_S 10

struct gp_backlog *
gp_backlog_create(const struct gpuprof_writer_desc *desc)
{
   struct gp_backlog *backlog = calloc(1, sizeof(*backlog));
   if (!backlog)
      return NULL;

   backlog->max_size_B = desc->hold_size_B;
   backlog->desc = *desc;
   backlog->desc.path = strdup(desc->path);
   backlog->desc.program = strdup(desc->program ? desc->program : "");
   if (backlog->desc.path && backlog->desc.program)
      return backlog;

   gp_backlog_destroy(backlog);
   return NULL;
}

struct gp_held_chunk *
gp_chunk_queue_pop(struct gp_chunk_queue *queue)
{
   struct gp_held_chunk *chunk = queue->first;

   queue->first = chunk->next;
   queue->size_B -= gp_held_chunk_get_size_B(chunk);
   return chunk;
}

static void
push(struct gp_chunk_queue *queue, struct gp_held_chunk *chunk)
{
   if (queue->first)
      queue->last->next = chunk;
   else
      queue->first = chunk;
   queue->last = chunk;
   queue->size_B += gp_held_chunk_get_size_B(chunk);
}

void
gp_backlog_destroy(struct gp_backlog *backlog)
{
   if (!backlog)
      return;

   while (backlog->jobs.first)
      free(gp_chunk_queue_pop(&backlog->jobs));
   while (backlog->reports.queue.first)
      free(gp_chunk_queue_pop(&backlog->reports.queue));
   gp_array_finish(&backlog->reports.stretches);
   gp_array_finish(&backlog->reports.previous);
   gp_array_finish(&backlog->reports.batch);
   gp_held_code_finish(&backlog->code);
   gp_array_finish(&backlog->kept_frames);
   free(backlog->clocks);
   free((char *)backlog->desc.path);
   free((char *)backlog->desc.program);
   free(backlog);
}

/* NULL for a chunk that is of no one job. */
static struct gp_job *
get_job(struct gp_held_chunk *chunk)
{
   void *payload = chunk->payload;

   switch (chunk->type) {
   case GP_CHUNK_SAMPLES:
      return &((struct gp_file_samples *)payload)->job;
   case GP_CHUNK_GAP:
      return &((struct gp_file_gap *)payload)->job;
   case GP_CHUNK_SPAN:
      return &((struct gp_span *)payload)->job;
   case GP_CHUNK_TRACE:
      return &((struct gp_file_piece *)payload)->job;
   case GP_CHUNK_RANGE:
      return &((struct gp_file_range *)payload)->job;
   default:
      return NULL;
   }
}

/* The number, from 1, of the stretch that has the frame; 0 if it is not kept. */
static size_t
find_kept(const struct gp_backlog *backlog, uint64_t frame)
{
   const struct gp_stretch *stretches = backlog->kept_frames.data;
   size_t number = gp_array_count(&backlog->kept_frames, struct gp_stretch);

   while (number && stretches[number - 1].first > frame)
      number--;
   return number && frame <= stretches[number - 1].last ? number : 0;
}

/* Returns the size of what is left of the payload, or 0. */
static size_t
cut_to_fit(const struct gpuprof_writer *writer, enum gp_chunk_type type, void *payload,
           int64_t room_B)
{
   const uint32_t sample_B = writer->plan->layout.sample_size_B;

   if (type == GP_CHUNK_TRACE)
      return room_B > (int64_t)sizeof(struct gp_file_piece) ? room_B : 0;
   if (type != GP_CHUNK_SAMPLES && type != GP_CHUNK_REPORTS)
      return 0;

   const bool is_reports = type == GP_CHUNK_REPORTS;
   const size_t head_B =
      is_reports ? sizeof(struct gp_file_reports) : sizeof(struct gp_file_samples);
   uint32_t *count = is_reports ? &((struct gp_file_reports *)payload)->num_reports
                                : &((struct gp_file_samples *)payload)->num_samples;

   *count = MAX2(room_B - (int64_t)head_B, 0) / sample_B;
   return *count ? head_B + (size_t)*count * sample_B : 0;
}

int
gp_backlog_write(struct gpuprof_writer *writer, enum gp_chunk_type type, void *payload,
                 size_t size_B)
{
   const int64_t room_B = gp_writer_get_file_room_B(writer, 0);
   if ((int64_t)size_B <= room_B)
      return gp_writer_put_chunk(writer, type, payload, size_B, NULL, 0);

   size_B = cut_to_fit(writer, type, payload, room_B);
   const int result = size_B ? gp_writer_put_chunk(writer, type, payload, size_B, NULL, 0) : 0;
   return result ? result : gp_writer_fail_full(writer);
}

static int
write_clocks(struct gpuprof_writer *writer)
{
   struct gp_held_chunk *clocks = writer->backlog->clocks;
   const int result =
      clocks ? gp_backlog_write(writer, GP_CHUNK_CLOCKS, clocks->payload, clocks->size_B) : 0;

   free(clocks);
   writer->backlog->clocks = NULL;
   return result;
}

static struct gp_stretch
get_span_ticks(const struct gp_held_chunk *chunk)
{
   const struct gp_span *span = (const void *)chunk->payload;
   const uint64_t end_ticks = chunk->anchor_ticks;

   return (struct gp_stretch){end_ticks - ((span->end_ticks - span->begin_ticks) & UINT32_MAX),
                              end_ticks};
}

/* Readers place a run of reports by the clocks before it. Those of a span that came late are too
 * far from its reports, so they are carried back to it, and stay for what follows.
 */
static int
write_clocks_for_run(struct gpuprof_writer *writer, uint64_t begin_ticks)
{
   const struct gp_held_chunk *held = writer->backlog->clocks;
   const uint64_t hz = writer->plan->chip->info.timestamp_hz;
   struct gp_file_clocks stored;

   if (!held || held->anchor_ticks < begin_ticks + MAX_CLOCKS_LEAD_S * hz)
      return write_clocks(writer);

   const uint64_t lead_ticks = held->anchor_ticks - begin_ticks;
   memcpy(&stored, held->payload, sizeof(stored));
   stored.clocks.cpu_ns -= gp_ticks_to_ns(lead_ticks, hz);
   stored.clocks.gpu_ticks -= lead_ticks;
   if (stored.clocks.gpu_ticks > INT64_MAX)
      stored.clocks.gpu_ticks &= GP_CLOCKS_MASK;
   return gp_backlog_write(writer, GP_CHUNK_CLOCKS, &stored, sizeof(stored));
}

static int
write_job_chunk(struct gpuprof_writer *writer, struct gp_held_chunk *chunk, size_t stretch)
{
   struct gp_backlog *backlog = writer->backlog;
   struct gp_job *job = get_job(chunk);

   if (backlog->has_evicted && job->frame <= backlog->evicted_frame) {
      job->flags |= GPUPROF_FLAG_WRAPPED;
      if (chunk->type == GP_CHUNK_RANGE)
         ((struct gp_file_range *)chunk->payload)->result.flags |= GPUPROF_FLAG_WRAPPED;
   }

   const bool continues = stretch == backlog->span_stretch;
   int result = chunk->type == GP_CHUNK_SPAN && !continues
                   ? write_clocks_for_run(writer, get_span_ticks(chunk).first)
                   : write_clocks(writer);
   if (!result)
      result = gp_held_code_write(writer);
   if (!result)
      result = gp_backlog_write(writer, chunk->type, chunk->payload, chunk->size_B);
   if (result || chunk->type != GP_CHUNK_SPAN)
      return result;

   backlog->span_stretch = stretch;
   return gp_held_reports_keep(writer, get_span_ticks(chunk), continues);
}

/* Write the first chunk if its frame is kept, and otherwise drop it. */
static int
release_first(struct gpuprof_writer *writer)
{
   struct gp_backlog *backlog = writer->backlog;
   struct gp_held_chunk *chunk = gp_chunk_queue_pop(&backlog->jobs);

   if (chunk->type == GP_CHUNK_CODE)
      return gp_held_code_add(writer, chunk);
   if (chunk->type == GP_CHUNK_CLOCKS) {
      free(backlog->clocks);
      backlog->clocks = chunk;
      return 0;
   }

   const size_t stretch = find_kept(backlog, get_job(chunk)->frame);
   const int result = stretch ? write_job_chunk(writer, chunk, stretch) : 0;
   if (!stretch && chunk->type == GP_CHUNK_SPAN) {
      backlog->reports.settled_ticks =
         MAX2(backlog->reports.settled_ticks, get_span_ticks(chunk).first);
   }
   free(chunk);
   return result;
}

static bool
is_undecided(const struct gp_backlog *backlog, const struct gp_job *job)
{
   return job && job->frame >= backlog->settled_frame && !find_kept(backlog, job->frame);
}

static int
drain(struct gpuprof_writer *writer)
{
   struct gp_backlog *backlog = writer->backlog;
   int result = 0;

   while (!result && backlog->jobs.first && !is_undecided(backlog, get_job(backlog->jobs.first)))
      result = release_first(writer);
   return result ? result : gp_held_reports_drain(writer);
}

/* The later chunks of a job are of little use without its first. */
static bool
continues_job(const struct gp_held_chunk *chunk, uint32_t previous_type, uint32_t previous_se)
{
   const struct gp_file_samples *samples = (const void *)chunk->payload;
   const struct gp_file_piece *piece = (const void *)chunk->payload;

   if (chunk->type == GP_CHUNK_SAMPLES)
      return samples->first_sample;
   return chunk->type == GP_CHUNK_TRACE &&
          (previous_type == GP_CHUNK_SAMPLES || piece->part.offset_B || piece->se > previous_se);
}

/* The queue is drained, so its first chunk is of an undecided frame. */
static void
evict_job(struct gp_backlog *backlog)
{
   uint32_t type, se;

   backlog->has_evicted = true;
   backlog->evicted_frame = MAX2(backlog->evicted_frame, get_job(backlog->jobs.first)->frame);
   do {
      struct gp_held_chunk *chunk = gp_chunk_queue_pop(&backlog->jobs);

      type = chunk->type;
      se = type == GP_CHUNK_TRACE ? ((struct gp_file_piece *)chunk->payload)->se : UINT32_MAX;
      free(chunk);
   } while (backlog->jobs.first && continues_job(backlog->jobs.first, type, se));
}

static int
make_room(struct gpuprof_writer *writer)
{
   struct gp_backlog *backlog = writer->backlog;
   const struct gp_chunk_queue *jobs = &backlog->jobs, *reports = &backlog->reports.queue;
   int result = drain(writer);

   while (!result && jobs->size_B + reports->size_B > backlog->max_size_B) {
      if (!jobs->first || (reports->first && reports->first->serial < jobs->first->serial))
         result = gp_held_reports_evict(writer);
      else
         evict_job(backlog);
      if (!result)
         result = drain(writer);
   }
   return result;
}

int
gp_backlog_add(struct gpuprof_writer *writer, enum gp_chunk_type type, const void *head,
               size_t head_B, const void *tail, size_t tail_B)
{
   struct gp_backlog *backlog = writer->backlog;
   struct gp_held_chunk *chunk = malloc(sizeof(*chunk) + head_B + tail_B);
   if (!chunk)
      return gp_writer_fail_no_memory(writer);

   if (type == GP_CHUNK_CLOCKS)
      gp_anchor_advance(&backlog->anchor, head, writer->plan->chip->info.timestamp_hz);

   *chunk = (struct gp_held_chunk){
      .serial = backlog->num_chunks++,
      .anchor_ticks = backlog->anchor.ticks,
      .type = type,
      .size_B = head_B + tail_B,
   };
   if (type == GP_CHUNK_SPAN) {
      chunk->anchor_ticks =
         gp_anchor_place_span(&backlog->anchor, ((const struct gp_span *)head)->end_ticks);
   }
   memcpy(chunk->payload, head, head_B);
   if (tail_B)
      memcpy(chunk->payload + head_B, tail, tail_B);

   push(type == GP_CHUNK_REPORTS ? &backlog->reports.queue : &backlog->jobs, chunk);
   return make_room(writer);
}

int
gp_backlog_flush(struct gpuprof_writer *writer)
{
   struct gp_backlog *backlog = writer->backlog;

   backlog->settled_frame = UINT64_MAX;
   int result = drain(writer);

   backlog->reports.settled_ticks = UINT64_MAX;
   if (!result)
      result = gp_held_reports_drain(writer);
   return result || !writer->plan->info.needs_monitor ? result : write_clocks(writer);
}

static int
check_holding(const struct gpuprof_writer *writer)
{
   if (!writer->backlog)
      return gp_fail(writer->log, -EINVAL, "the writer holds nothing back; set its hold_size_B");
   return writer->error;
}

int
gpuprof_writer_drop_frames(struct gpuprof_writer *writer, uint64_t end)
{
   const int result = check_holding(writer);
   if (result)
      return result;

   writer->backlog->settled_frame = MAX2(writer->backlog->settled_frame, end);
   return drain(writer);
}

/* What keeping these frames would add to the file, at most. */
static uint64_t
get_held_size_B(const struct gp_backlog *backlog, uint64_t first, uint64_t last)
{
   uint64_t size_B = backlog->code.size_B + backlog->reports.queue.size_B;

   for (struct gp_held_chunk *chunk = backlog->jobs.first; chunk; chunk = chunk->next) {
      const struct gp_job *job = get_job(chunk);

      if (!job || (job->frame >= first && job->frame <= last))
         size_B += gp_held_chunk_get_size_B(chunk);
   }
   return size_B;
}

/* A neighbour is left out if a part of it is gone, or if it would take the slow frame's room. */
static uint64_t
find_first_frame(const struct gpuprof_writer *writer, const struct gpuprof_slow_frame *slow)
{
   const struct gp_backlog *backlog = writer->backlog;
   const int64_t room_B = gp_writer_get_file_room_B(writer, sizeof(struct gp_file_slow_frame));
   uint64_t first = MAX2(slow->first_frame, backlog->settled_frame);

   if (backlog->has_evicted)
      first = MAX2(first, backlog->evicted_frame + 1);
   while (first < slow->frame && (int64_t)get_held_size_B(backlog, first, slow->frame) > room_B)
      first++;
   return MIN2(first, slow->frame);
}

static int
add_kept(struct gp_backlog *backlog, struct gp_stretch frames)
{
   const size_t count = gp_array_count(&backlog->kept_frames, struct gp_stretch);
   struct gp_stretch *latest =
      count ? gp_array_at(&backlog->kept_frames, struct gp_stretch, count - 1) : NULL;

   backlog->settled_frame = MAX2(backlog->settled_frame, frames.first);
   if (!latest || (frames.first && frames.first - 1 > latest->last))
      return gp_array_append(&backlog->kept_frames, &frames, sizeof(frames));

   latest->last = MAX2(latest->last, frames.last);
   return 0;
}

int
gpuprof_writer_keep_frames(struct gpuprof_writer *writer,
                           const struct gpuprof_slow_frame *caller_slow)
{
   struct gp_backlog *backlog = writer->backlog;
   struct gpuprof_slow_frame slow;
   gp_copy_desc(&slow, caller_slow);

   int result = check_holding(writer);
   if (result)
      return result;
   if (slow.first_frame > slow.frame || slow.last_frame < slow.frame)
      return gp_fail(writer->log, -EINVAL, "the frames to keep must include the slow one");
   if (slow.frame < backlog->settled_frame)
      return gp_fail(writer->log, -EINVAL, "a later frame has been kept or dropped already");

   if (!writer->has_file) {
      writer->error = gp_writer_open_file(writer, &backlog->desc);
      if (writer->error)
         return writer->error;
   }

   const uint64_t first = find_first_frame(writer, &slow);
   if (add_kept(backlog, (struct gp_stretch){first, slow.last_frame}))
      return gp_writer_fail_no_memory(writer);

   const struct gp_stretch *kept =
      gp_array_at(&backlog->kept_frames, struct gp_stretch, find_kept(backlog, slow.frame) - 1);
   slow.first_frame = MAX2(slow.first_frame, kept->first);

   struct gp_file_slow_frame stored = gp_slow_frame_encode(&slow);
   result = gp_backlog_write(writer, GP_CHUNK_SLOW_FRAME, &stored, sizeof(stored));
   return result ? result : drain(writer);
}
