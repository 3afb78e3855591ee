/* SPDX-License-Identifier: MIT */

/* What a writer holds in memory until it is told which frames to keep.
 *
 * Chunks leave in the order in which they came, into the file or for good. Those of jobs go by
 * their frame (backlog.c). A monitor's reports have none, and go by the time in which the kept jobs
 * ran (backlog_reports.c). Code serves later jobs, so it waits for one that is kept
 * (backlog_code.c).
 */

#ifndef GP_BACKLOG_H
#define GP_BACKLOG_H

#include "common/capture/timeline.h"
#include "common/capture/writer.h"

struct gp_held_chunk {
   struct gp_held_chunk *next;
   /* Counts the chunks of both queues. */
   uint64_t serial;
   /* What places its timestamps on the timeline: for a span, where it ends. */
   uint64_t anchor_ticks;
   uint32_t type;
   uint32_t size_B;
   _Alignas(8) uint8_t payload[];
};

struct gp_chunk_queue {
   struct gp_held_chunk *first;
   struct gp_held_chunk *last;
   uint64_t size_B;
};

/* Frames or ticks. Both ends are included. */
struct gp_stretch {
   uint64_t first;
   uint64_t last;
};

struct gp_held_reports {
   struct gp_chunk_queue queue;
   /* Of the first chunk. */
   uint32_t num_done;
   /* Of struct gp_stretch: the times to keep that the reports have not yet passed. */
   struct gp_array stretches;
   /* No time before this will be added to them. */
   uint64_t settled_ticks;
   /* Up to here, reports were given up for lack of room. */
   uint64_t evicted_ticks;
   uint32_t next_flags;

   /* The last report that is done. The next may make a pair with it that is kept. */
   struct gp_array previous;
   uint64_t previous_ticks;
   bool is_previous_written;
   /* The payload of the chunk that is being put together. */
   struct gp_array batch;
};

struct gp_held_code {
   /* Of struct gp_held_chunk *. */
   struct gp_array chunks;
   uint64_t size_B;
   uint64_t purged_size_B;
   bool has_warned;
};

struct gp_backlog {
   uint64_t max_size_B;
   /* For creating the file. The strings are owned. */
   struct gpuprof_writer_desc desc;

   /* Of struct gp_stretch, ascending. Other frames before settled_frame are dropped. */
   struct gp_array kept_frames;
   uint64_t settled_frame;
   /* The latest frame that lost a job for lack of room. */
   bool has_evicted;
   uint64_t evicted_frame;

   uint64_t num_chunks;
   struct gp_anchor anchor;
   struct gp_chunk_queue jobs;
   /* The newest that have left the queue, until they are written. */
   struct gp_held_chunk *clocks;
   /* How many stretches of frames there were up to that of the last span that was written. */
   size_t span_stretch;

   struct gp_held_reports reports;
   struct gp_held_code code;
};

static inline uint64_t
gp_held_chunk_get_size_B(const struct gp_held_chunk *chunk)
{
   return sizeof(*chunk) + chunk->size_B;
}

/* The caller frees it. */
struct gp_held_chunk *
gp_chunk_queue_pop(struct gp_chunk_queue *queue);

/* Returns NULL if memory ran out. */
struct gp_backlog *
gp_backlog_create(const struct gpuprof_writer_desc *desc);

void
gp_backlog_destroy(struct gp_backlog *backlog);

/* The functions that return int leave a failure in the writer too. */

int
gp_backlog_add(struct gpuprof_writer *writer, enum gp_chunk_type type, const void *head,
               size_t head_B, const void *tail, size_t tail_B);

/* Drop all that is not kept, and write the rest. */
int
gp_backlog_flush(struct gpuprof_writer *writer);

/* Put a chunk into the file or, at the size limit, as much of it as fits. */
int
gp_backlog_write(struct gpuprof_writer *writer, enum gp_chunk_type type, void *payload,
                 size_t size_B);

/* Keep the reports around this time and, if it continues, all since the last such time. */
int
gp_held_reports_keep(struct gpuprof_writer *writer, struct gp_stretch ticks, bool continues);

/* Write or drop the reports whose fate is known. */
int
gp_held_reports_drain(struct gpuprof_writer *writer);

/* Be done with the first chunk, whatever may be asked for later. */
int
gp_held_reports_evict(struct gpuprof_writer *writer);

/* Takes the chunk. */
int
gp_held_code_add(struct gpuprof_writer *writer, struct gp_held_chunk *chunk);

int
gp_held_code_write(struct gpuprof_writer *writer);

void
gp_held_code_finish(struct gp_held_code *code);

#endif
