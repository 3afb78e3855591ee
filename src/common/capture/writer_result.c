/* SPDX-License-Identifier: MIT */

/* Writes the totals of ranges. */

#include <string.h>

#include <gpuprof/marker.h>

#include "common/capture/writer.h"
#include "common/desc.h"
#include "common/log.h"
#include "common/plan.h"

static struct gp_file_range
encode_range(const struct gpuprof_range_desc *range, const struct gp_totals *totals)
{
   struct gpuprof_job_desc job = {0};
   if (range->job)
      gp_copy_desc(&job, range->job);

   struct gp_file_range head = {
      .result.index = range->index,
      .result.duration_ticks = totals->duration_ticks,
      .result.kind = range->kind,
      .result.flags = range->flags | job.flags | totals->flags,
      .result.num_queries = totals->num_queries,
      .job = {job.frame, job.submit, job.queue, job.flags},
      .turn = job.turn,
      .pipeline_hash = range->pipeline_hash,
      .depth = range->depth,
      .known = (range->job ? GP_RANGE_HAS_JOB : 0) | (range->has_groups ? GP_RANGE_HAS_GROUPS : 0),
   };
   if (range->has_groups)
      memcpy(head.groups, range->groups, sizeof(head.groups));
   return head;
}

static int
append_text(struct gp_array *tail, const char *text)
{
   const size_t length = text ? strnlen(text, GPUPROF_MAX_LABEL_B) : 0;
   char *copy = gp_array_grow(tail, length + 1);

   if (copy && length)
      memcpy(copy, text, length);
   return copy ? 0 : -ENOMEM;
}

static int
write_range(struct gpuprof_writer *writer, const struct gp_file_range *head,
            const struct gpuprof_result *result, const struct gpuprof_range_desc *range,
            struct gp_array *tail)
{
   const struct gp_totals *totals = &result->totals;

   if (gp_array_append(tail, totals->values,
                       result->plan->layout.num_signals * sizeof(totals->values[0])) ||
       gp_array_append(tail, totals->vendor_data, sizeof(totals->vendor_data)) ||
       append_text(tail, range->label) || append_text(tail, range->pipeline_name))
      return gp_writer_fail_no_memory(writer);
   if (gp_writer_get_room_B(writer, sizeof(*head) + tail->size_B) < 0)
      return gp_writer_fail_full(writer);

   return gp_writer_write_chunk(writer, GP_CHUNK_RANGE, head, sizeof(*head), tail->data,
                                tail->size_B);
}

int
gpuprof_writer_add_result(struct gpuprof_writer *writer, const struct gpuprof_result *result,
                          const struct gpuprof_range_desc *caller_range)
{
   struct gpuprof_range_desc range;
   gp_copy_desc(&range, caller_range);

   if (gp_writer_check_plan(writer))
      return -EINVAL;

   struct gp_file_range head = encode_range(&range, &result->totals);
   head.num_passes = writer->plan->info.num_passes;

   if (head.num_passes > 1 && !range.job)
      return gp_fail(writer->log, -EINVAL, "with several passes, a range needs its job");
   if (writer->backlog && !range.job)
      return gp_fail(writer->log, -EINVAL, "in a flight recorder, a range needs its job");
   if (result->plan != gpuprof_plan_get_pass(writer->plan, head.turn % head.num_passes)) {
      return gp_fail(writer->log, -EINVAL, "the result is not of the writer's plan%s",
                     head.num_passes > 1 ? ", or not of the pass whose turn it is" : "");
   }
   if ((uint32_t)range.kind > GPUPROF_RANGE_DISPATCH)
      return gp_fail(writer->log, -EINVAL, "%d is not a kind of range", range.kind);
   if (writer->error)
      return writer->error;

   head.result.begin_ticks = gp_result_line_place_result(&writer->result_line, &result->totals);

   struct gp_array tail = {0};
   const int error = write_range(writer, &head, result, &range, &tail);
   gp_array_finish(&tail);
   return error;
}
