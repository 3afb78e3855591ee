/* SPDX-License-Identifier: MIT */

#include "common/capture/writer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/capture/backlog.h"
#include "common/chip.h"
#include "common/desc.h"
#include "common/log.h"
#include "common/plan.h"
#include "common/stream.h"
#include "util/clock.h"

#define CHUNK_SIZE_B(payload_size_B) (sizeof(struct gp_chunk_header) + (payload_size_B))
#define END_CHUNK_B                  CHUNK_SIZE_B(sizeof(struct gp_file_end))

int
gp_writer_write_bytes(struct gpuprof_writer *writer, const void *data, size_t size_B)
{
   writer->error = gp_new_file_write(&writer->file, writer->size_B, data, size_B);
   if (writer->error) {
      return gp_fail(writer->log, writer->error, "cannot write %s: %s", writer->file.path,
                     strerror(-writer->error));
   }

   writer->size_B += size_B;
   return 0;
}

int
gp_writer_fail_no_memory(struct gpuprof_writer *writer)
{
   writer->error = -ENOMEM;
   return gp_fail_no_memory(writer->log);
}

/* What the end chunk counts of it, apart from PC records. */
static uint32_t
count_samples(enum gp_chunk_type type, const void *head)
{
   if (type == GP_CHUNK_SAMPLES)
      return ((const struct gp_file_samples *)head)->num_samples;
   if (type == GP_CHUNK_REPORTS)
      return ((const struct gp_file_reports *)head)->num_reports;
   return type == GP_CHUNK_RANGE;
}

int
gp_writer_put_chunk(struct gpuprof_writer *writer, enum gp_chunk_type type, const void *head,
                    size_t head_B, const void *tail, size_t tail_B)
{
   const size_t size_B = head_B + tail_B;
   if (size_B > GP_MAX_PAYLOAD_B) {
      writer->error = -E2BIG;
      return gp_fail(writer->log, -E2BIG, "cannot write %s: the counters take more than %u MiB",
                     writer->file.path, GP_MAX_PAYLOAD_B >> 20);
   }

   writer->chunk.size_B = 0;
   struct gp_chunk_header *header = gp_array_grow(&writer->chunk, CHUNK_SIZE_B(size_B));
   if (!header)
      return gp_writer_fail_no_memory(writer);

   uint8_t *payload = (uint8_t *)(header + 1);
   memcpy(payload, head, head_B);
   if (tail_B)
      memcpy(payload + head_B, tail, tail_B);

   header->magic = GP_CHUNK_MAGIC;
   header->type = type;
   header->payload_size_B = size_B;
   header->payload_hash = gp_chunk_payload_hash(GP_FILE_VERSION, payload, size_B);
   header->header_hash = gp_chunk_header_hash(header);
   writer->num_samples += count_samples(type, head);
   return gp_writer_write_bytes(writer, header, CHUNK_SIZE_B(size_B));
}

int
gp_writer_write_chunk(struct gpuprof_writer *writer, enum gp_chunk_type type, const void *head,
                      size_t head_B, const void *tail, size_t tail_B)
{
   return writer->backlog ? gp_backlog_add(writer, type, head, head_B, tail, tail_B)
                          : gp_writer_put_chunk(writer, type, head, head_B, tail, tail_B);
}

int64_t
gp_writer_get_room_B(const struct gpuprof_writer *writer, size_t head_B)
{
   return writer->backlog ? INT64_MAX : gp_writer_get_file_room_B(writer, head_B);
}

int64_t
gp_writer_get_file_room_B(const struct gpuprof_writer *writer, size_t head_B)
{
   return (int64_t)writer->max_size_B -
          (int64_t)(writer->size_B + CHUNK_SIZE_B(head_B) + END_CHUNK_B);
}

static int
destroy(struct gpuprof_writer *writer)
{
   const int result = writer->has_file ? gp_new_file_close(&writer->file) : 0;

   gp_backlog_destroy(writer->backlog);
   gp_writer_finish_pc(writer);
   gp_array_finish(&writer->chunk);
   free(writer);
   return result;
}

static int
create(const struct gpuprof_plan *plan, const struct gpuprof_writer_desc *caller_desc,
       const struct gpuprof_log *log, struct gpuprof_writer **out)
{
   struct gpuprof_writer_desc desc;
   gp_copy_desc(&desc, caller_desc);

   if (!desc.path)
      return gp_fail(log, -EINVAL, "a writer needs a path");
   if (desc.hold_size_B && (!plan || plan->info.num_passes > 1))
      return gp_fail(log, -ENOTSUP, "a flight recorder needs a plan of one pass");

   struct gpuprof_writer *writer = calloc(1, sizeof(*writer));
   if (!writer)
      return gp_fail_no_memory(log);

   writer->plan = plan;
   writer->own_log = log ? *log : (struct gpuprof_log){0};
   writer->log = &writer->own_log;
   writer->max_size_B = desc.max_size_B ? MIN2(desc.max_size_B, INT64_MAX) : INT64_MAX;

   int result = 0;
   if (!desc.hold_size_B)
      result = gp_writer_open_file(writer, &desc);
   else if (!(writer->backlog = gp_backlog_create(&desc)))
      result = gp_fail_no_memory(log);
   if (result)
      destroy(writer);
   else
      *out = writer;
   return result;
}

int
gpuprof_writer_create(const struct gpuprof_plan *plan, const struct gpuprof_writer_desc *desc,
                      struct gpuprof_writer **out)
{
   return create(plan, desc, &plan->chip->log, out);
}

int
gpuprof_writer_create_for_pc_samples(const struct gpuprof_writer_desc *desc,
                                     const struct gpuprof_log *log, struct gpuprof_writer **out)
{
   return create(NULL, desc, log, out);
}

int
gp_writer_check_plan(const struct gpuprof_writer *writer)
{
   return writer->plan ? 0 : gp_fail(writer->log, -EINVAL, "the writer takes only PC samples");
}

int
gp_writer_fail_full(struct gpuprof_writer *writer)
{
   writer->full = true;
   writer->error = -EFBIG;
   return gp_fail(writer->log, -EFBIG,
                  "%s reached its size limit of %" PRIu64 " bytes and is truncated; raise "
                  "--max-size or --interval, or capture less",
                  writer->file.path, writer->max_size_B);
}

static struct gp_job
encode_job(const struct gpuprof_job_desc *caller_job)
{
   struct gpuprof_job_desc job;
   gp_copy_desc(&job, caller_job);

   return (struct gp_job){job.frame, job.submit, job.queue, job.flags};
}

static int
write_span(struct gpuprof_writer *writer, struct gp_file_samples *header, struct gp_samples *span)
{
   const struct gp_layout *layout = &writer->plan->layout;
   const uint32_t max_per_chunk = MAX2(GP_DATA_PER_CHUNK_B / layout->sample_size_B, 1);

   while (span->count) {
      const int64_t num_fitting =
         gp_writer_get_room_B(writer, sizeof(*header)) / layout->sample_size_B;
      if (num_fitting <= 0)
         return gp_writer_fail_full(writer);

      header->previous_ticks = span->previous_ticks;
      header->spread = span->spread;
      header->first_sample = span->first_sample;
      header->num_samples = MIN2(MIN2(span->count, max_per_chunk), num_fitting);

      const int result =
         gp_writer_write_chunk(writer, GP_CHUNK_SAMPLES, header, sizeof(*header), span->bytes,
                               (size_t)header->num_samples * layout->sample_size_B);
      if (result)
         return result;

      gp_samples_skip(span, layout, header->num_samples);
   }
   return 0;
}

int
gp_writer_write_record(struct gpuprof_writer *writer, enum gp_chunk_type type, const void *head,
                       size_t head_B, const char *text)
{
   const size_t length = strnlen(text, GP_REASON_B);

   if (gp_writer_get_room_B(writer, head_B + length) < 0)
      return gp_writer_fail_full(writer);
   return gp_writer_write_chunk(writer, type, head, head_B, text, length);
}

int
gp_writer_write_parts(struct gpuprof_writer *writer, enum gp_chunk_type type,
                      struct gp_file_part *head, size_t head_B, const uint8_t *bytes,
                      uint64_t size_B)
{
   int result;

   do {
      const size_t part_B = MIN2(size_B, GP_DATA_PER_CHUNK_B);

      result = gp_writer_write_chunk(writer, type, head, head_B, bytes, part_B);
      head->offset_B += part_B;
      size_B -= part_B;
      if (size_B)
         bytes += part_B;
   } while (!result && size_B);
   return result;
}

static int
write_samples(struct gpuprof_writer *writer, const struct gpuprof_stream *stream,
              const struct gp_job *job)
{
   struct gp_segment segment;
   struct gp_samples spans[2];
   gp_stream_read_segment(stream, &segment);
   gp_segment_get_samples(&segment, writer->plan, spans);

   struct gp_file_samples header = {
      .job = *job,
      .begin_ticks = segment.begin_ticks,
      .end_ticks = segment.end_ticks,
   };
   header.job.flags |= segment.flags;

   if (!spans[0].count && !spans[1].count)
      return gp_writer_write_record(writer, GP_CHUNK_SAMPLES, &header, sizeof(header), "");

   const int result = write_span(writer, &header, &spans[0]);
   return result ? result : write_span(writer, &header, &spans[1]);
}

int
gpuprof_writer_add_stream(struct gpuprof_writer *writer, const struct gpuprof_stream *stream,
                          const struct gpuprof_job_desc *caller_job)
{
   const struct gpuprof_plan *plan = writer->plan;
   const struct gp_job job = encode_job(caller_job);

   if (stream->plan != plan)
      return gp_fail(writer->log, -EINVAL, "the stream is not of the writer's plan");

   int result = writer->error;
   if (!result && plan->layout.sample_size_B)
      result = write_samples(writer, stream, &job);
   if (!result && plan->info.num_traced_engines)
      result = gp_writer_write_trace(writer, stream, &job);
   return result;
}

/* Returns 0 if the writer takes what a monitor gives. */
static int
check_monitored(const struct gpuprof_writer *writer)
{
   if (!writer->plan || !writer->plan->info.needs_monitor)
      return gp_fail(writer->log, -EINVAL, "the writer's plan is not one for a monitor");
   return writer->error;
}

int
gpuprof_writer_add_reports(struct gpuprof_writer *writer,
                           const struct gpuprof_reports *caller_reports)
{
   struct gpuprof_reports rest;
   gp_copy_desc(&rest, caller_reports);

   int result = check_monitored(writer);
   if (result)
      return result;

   const uint32_t report_B = writer->plan->layout.sample_size_B;
   struct gp_file_reports header = {.gap = {rest.flags, rest.starts_run}};

   while (!result && (rest.num_reports || header.gap.flags || header.gap.starts_run)) {
      const int64_t num_fitting = gp_writer_get_room_B(writer, sizeof(header)) / report_B;
      if (num_fitting <= 0)
         return gp_writer_fail_full(writer);

      header.num_reports =
         MIN2(MIN2(rest.num_reports, GP_DATA_PER_CHUNK_B / report_B), num_fitting);
      const size_t size_B = (size_t)header.num_reports * report_B;
      result = gp_writer_write_chunk(writer, GP_CHUNK_REPORTS, &header, sizeof(header), rest.data,
                                     size_B);

      rest.num_reports -= header.num_reports;
      if (rest.num_reports)
         rest.data = (const uint8_t *)rest.data + size_B;
      header = (struct gp_file_reports){0};
   }
   return result;
}

/* A delay between the two readings only lowers their difference. */
static uint64_t
measure_suspended_ns(void)
{
   uint64_t suspended_ns = 0;

   for (unsigned i = 0; i < GP_CLOCK_READINGS; i++) {
      const uint64_t boot_ns = gp_get_time_ns(CLOCK_BOOTTIME);
      const uint64_t awake_ns = gp_get_time_ns(CLOCK_MONOTONIC);

      suspended_ns = MAX2(suspended_ns, boot_ns - MIN2(awake_ns, boot_ns));
   }
   return suspended_ns;
}

int
gpuprof_writer_add_clocks(struct gpuprof_writer *writer, const struct gpuprof_clocks *clocks)
{
   const struct gp_file_clocks stored = {
      {clocks->cpu_ns, gp_result_line_place_clocks(&writer->result_line, clocks, writer->plan)},
      measure_suspended_ns()};

   return writer->error
             ? writer->error
             : gp_writer_write_record(writer, GP_CHUNK_CLOCKS, &stored, sizeof(stored), "");
}

int
gpuprof_writer_add_span(struct gpuprof_writer *writer, const struct gpuprof_job_desc *job,
                        uint64_t begin_ticks, uint64_t end_ticks)
{
   const struct gp_span span = {encode_job(job), begin_ticks, end_ticks};
   const int result = check_monitored(writer);

   return result ? result : gp_writer_write_record(writer, GP_CHUNK_SPAN, &span, sizeof(span), "");
}

int
gpuprof_writer_add_gap(struct gpuprof_writer *writer, const struct gpuprof_job_desc *job,
                       uint64_t num_jobs, const char *reason)
{
   const struct gp_file_gap gap = {encode_job(job), num_jobs};

   if (writer->error)
      return writer->error;
   return gp_writer_write_record(writer, GP_CHUNK_GAP, &gap, sizeof(gap), reason ? reason : "");
}

int
gpuprof_writer_close(struct gpuprof_writer *writer)
{
   if (!writer)
      return 0;
   if (!writer->has_file) {
      const int error = writer->error;
      destroy(writer);
      return error;
   }
   if (writer->backlog && !writer->error)
      gp_backlog_flush(writer);

   const struct gpuprof_log log = *writer->log;
   const struct gp_file_end end = {
      .num_samples = writer->num_samples,
      .flags = writer->full ? GPUPROF_FLAG_TRUNCATED : 0,
   };

   /* After a failed write the file gets no end, so it reads as truncated. */
   const int result = writer->error && !writer->full
                         ? writer->error
                         : gp_writer_put_chunk(writer, GP_CHUNK_END, &end, sizeof(end), NULL, 0);
   const int close_result = destroy(writer);

   if (!result && close_result)
      return gp_fail(&log, close_result, "cannot finish the capture: %s", strerror(-close_result));
   return result;
}
