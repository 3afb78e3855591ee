/* SPDX-License-Identifier: MIT */

/* Keeps each pair of held reports that overlaps the time of the kept frames. Where pairs were left
 * out a new run starts, so that readers make no pair across them.
 */

#include <stdlib.h>

#include "common/capture/backlog.h"
#include "common/plan.h"

enum fate {
   FATE_UNKNOWN,
   FATE_KEPT,
   FATE_DROPPED,
};

static size_t
count_stretches(const struct gp_held_reports *reports)
{
   return gp_array_count(&reports->stretches, struct gp_stretch);
}

/* Of the pair from the previous report to one at this time. */
static enum fate
find_fate(struct gp_held_reports *reports, uint64_t ticks)
{
   struct gp_stretch *stretch = reports->stretches.data;

   /* The last one stays, since it may yet be continued. */
   while (count_stretches(reports) > 1 && stretch->last <= reports->previous_ticks)
      gp_array_remove(&reports->stretches, 0, sizeof(*stretch));
   if (count_stretches(reports) && reports->previous_ticks < stretch->last)
      return ticks > stretch->first ? FATE_KEPT : FATE_DROPPED;
   return ticks <= reports->settled_ticks ? FATE_DROPPED : FATE_UNKNOWN;
}

static int
write_batch(struct gpuprof_writer *writer)
{
   struct gp_array *batch = &writer->backlog->reports.batch;
   const size_t size_B = batch->size_B;

   batch->size_B = 0;
   return size_B ? gp_backlog_write(writer, GP_CHUNK_REPORTS, batch->data, size_B) : 0;
}

static int
add_to_batch(struct gpuprof_writer *writer, const void *report, struct gp_break gap)
{
   struct gp_array *batch = &writer->backlog->reports.batch;
   const struct gp_file_reports head = {.gap = gap};

   const int result = gap.flags || gap.starts_run ? write_batch(writer) : 0;
   if (result)
      return result;
   if ((!batch->size_B && gp_array_append(batch, &head, sizeof(head))) ||
       gp_array_append(batch, report, writer->plan->layout.sample_size_B))
      return gp_writer_fail_no_memory(writer);

   ((struct gp_file_reports *)batch->data)->num_reports++;
   return 0;
}

static int
keep_pair(struct gpuprof_writer *writer, const uint8_t *report, struct gp_break gap)
{
   struct gp_held_reports *reports = &writer->backlog->reports;
   int result = 0;

   gap.flags |= reports->next_flags;
   gap.starts_run |= !reports->previous.size_B;
   reports->next_flags = 0;

   if (!reports->is_previous_written && !gap.starts_run)
      result = add_to_batch(writer, reports->previous.data, (struct gp_break){.starts_run = true});
   return result ? result : add_to_batch(writer, report, gap);
}

/* Be done with the first chunk, or with its reports up to one whose fate is unknown. */
static int
sift_first_chunk(struct gpuprof_writer *writer, bool evicts, bool *is_done)
{
   struct gp_held_reports *reports = &writer->backlog->reports;
   const struct gp_layout *layout = &writer->plan->layout;
   const struct gp_signal *time = &layout->signals[layout->set.time_signal];
   const struct gp_held_chunk *chunk = reports->queue.first;
   const struct gp_file_reports *head = (const void *)chunk->payload;

   *is_done = false;
   for (; reports->num_done < head->num_reports; reports->num_done++) {
      const uint8_t *report =
         (const uint8_t *)(head + 1) + (size_t)reports->num_done * layout->sample_size_B;
      const struct gp_break gap = reports->num_done ? (struct gp_break){0} : head->gap;

      /* Reports that waited for a stopped process are far older than the clocks before them. */
      const bool follows_on = reports->previous.size_B && !gap.flags && !gap.starts_run;
      const struct gp_anchor near = {.ticks =
                                        follows_on ? reports->previous_ticks : chunk->anchor_ticks};
      const uint64_t ticks = gp_anchor_unwrap(&near, gp_signal_read(time, report),
                                              gp_signal_get_max(time) & UINT32_MAX);
      const enum fate fate = find_fate(reports, ticks);

      if (fate == FATE_UNKNOWN && !evicts)
         return write_batch(writer);
      if (fate == FATE_UNKNOWN)
         reports->evicted_ticks = ticks;

      const int result = fate == FATE_KEPT ? keep_pair(writer, report, gap) : 0;
      if (result)
         return result;

      reports->previous.size_B = 0;
      if (gp_array_append(&reports->previous, report, layout->sample_size_B))
         return gp_writer_fail_no_memory(writer);
      reports->previous_ticks = ticks;
      reports->is_previous_written = fate == FATE_KEPT;
   }

   /* A break with no report of its own is for the next pair. */
   if (!head->num_reports) {
      reports->next_flags |= reports->is_previous_written ? head->gap.flags : 0;
      if (head->gap.starts_run)
         reports->previous.size_B = 0;
   }

   *is_done = true;
   reports->num_done = 0;
   free(gp_chunk_queue_pop(&reports->queue));
   return write_batch(writer);
}

int
gp_held_reports_drain(struct gpuprof_writer *writer)
{
   bool is_done = true;
   int result = 0;

   while (!result && is_done && writer->backlog->reports.queue.first)
      result = sift_first_chunk(writer, false, &is_done);
   return result;
}

int
gp_held_reports_evict(struct gpuprof_writer *writer)
{
   bool is_done;

   return sift_first_chunk(writer, true, &is_done);
}

int
gp_held_reports_keep(struct gpuprof_writer *writer, struct gp_stretch ticks, bool continues)
{
   struct gp_held_reports *reports = &writer->backlog->reports;
   uint64_t needed_ticks = ticks.first;

   if (continues) {
      struct gp_stretch *latest =
         gp_array_at(&reports->stretches, struct gp_stretch, count_stretches(reports) - 1);

      needed_ticks = latest->last;
      *latest =
         (struct gp_stretch){MIN2(latest->first, ticks.first), MAX2(latest->last, ticks.last)};
   } else if (gp_array_append(&reports->stretches, &ticks, sizeof(ticks))) {
      return gp_writer_fail_no_memory(writer);
   }

   if (needed_ticks < reports->evicted_ticks)
      reports->next_flags |= GPUPROF_FLAG_WRAPPED;
   return gp_held_reports_drain(writer);
}
