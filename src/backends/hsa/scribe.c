/* SPDX-License-Identifier: MIT */

#include "backends/hsa/scribe.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "backends/message.h"

/* result is what the rings last returned. */
static int
write_due_dispatches(struct gp_hsa_scribe *scribe, uint32_t index, int result)
{
   struct gp_array *due = &scribe->sources[index].rings.due;

   if (result)
      return gp_set_error(result, "%m");
   gp_array_foreach(due, struct gpuprof_pc_dispatch, dispatch) {
      if (!result)
         result = gpuprof_writer_add_pc_dispatch(scribe->output.writer, index, dispatch);
   }
   due->size_B = 0;
   return result;
}

static int
write_run(struct gp_hsa_scribe *scribe, uint32_t index, const char *begin, const char *end,
          uint64_t num_lost)
{
   const size_t count = (end - begin) / GPUPROF_PC_RECORD_B;
   if (!count && !num_lost)
      return 0;

   scribe->sources[index].has_samples = true;
   scribe->num_records += count;
   scribe->num_lost += num_lost;
   return gpuprof_writer_add_pc_records(scribe->output.writer, index, begin, count, num_lost);
}

static int
write_records(struct gp_hsa_scribe *scribe, const struct gp_hsa_event *event)
{
   struct gp_hsa_source *source = &scribe->sources[event->source];
   const char *run = event->payload, *end = run + event->payload_size_B;
   int result = 0;

   for (const char *record = run; record < end && !result; record += GPUPROF_PC_RECORD_B) {
      struct gpuprof_pc_sample sample;

      if (gpuprof_pc_decode(source->target, source->method, record, &sample, sizeof(sample)))
         continue;

      const int passed = gp_hsa_rings_pass_sample(&source->rings, &sample);
      if (passed || source->rings.due.size_B) {
         result = write_run(scribe, event->source, run, record, 0);
         if (!result)
            result = write_due_dispatches(scribe, event->source, passed);
         run = record;
      }
   }
   return result ? result : write_run(scribe, event->source, run, end, event->num_lost);
}

/* A code object that the file cannot hold is no reason to lose the others. */
static int
write_code(struct gpuprof_writer *writer, const struct gp_hsa_event *event)
{
   const int result = gpuprof_writer_load_pc_code(writer, event->source, &event->code);
   if (result != -EINVAL)
      return result;

   gp_message("the samples of %s will count as unknown: %s", event->code.name, gp_get_error());
   return 0;
}

static int
write_event(struct gp_hsa_scribe *scribe, const struct gp_hsa_event *event)
{
   struct gp_hsa_source *source = &scribe->sources[event->source];
   struct gpuprof_writer *writer = scribe->output.writer;
   int result;

   switch (event->kind) {
   case GP_HSA_SOURCE:
      snprintf(source->target, sizeof(source->target), "%s", event->settings.target);
      source->method = event->settings.method;
      return gpuprof_writer_add_pc_source(writer, &event->settings);
   case GP_HSA_LOAD:
      return write_code(writer, event);
   case GP_HSA_UNLOAD:
      /* A dispatch gets its kernel's name from the code that is loaded when it is written. */
      result = write_due_dispatches(scribe, event->source, gp_hsa_rings_settle(&source->rings));
      return result ? result : gpuprof_writer_unload_pc_code(writer, event->source, event->code.id);
   case GP_HSA_DISPATCH:
      scribe->num_unsampled += source->is_down;
      return gp_hsa_rings_add(&source->rings, &event->dispatch) ? gp_set_error(-ENOMEM, "%m") : 0;
   case GP_HSA_RECORDS:
      source->is_down = false;
      return write_records(scribe, event);
   case GP_HSA_FLUSHED:
      result = gp_hsa_rings_pass_time(&source->rings, event->ticks);
      if (!result && event->ticks == UINT64_MAX)
         result = gp_hsa_rings_settle(&source->rings);
      return write_due_dispatches(scribe, event->source, result);
   case GP_HSA_FAILED:
      source->is_down = true;
      scribe->gap_reason = "ROCr did not deliver its samples";
      return 0;
   }
   return -EINVAL;
}

int
gp_hsa_scribe_write(struct gp_hsa_scribe *scribe, const struct gp_hsa_event *event)
{
   if (event->clocks.gpu_ticks && gp_output_needs_clocks(&scribe->output))
      gp_output_set_clocks(&scribe->output, &event->clocks);

   const int result = gp_output_begin_write(&scribe->output, NULL);
   return result ? result : gp_output_end_write(&scribe->output, write_event(scribe, event));
}

/* At the size limit only the file knows how many of the last records fitted. */
static void
count_kept_records(struct gp_hsa_scribe *scribe)
{
   const struct gpuprof_pc_source *source;
   struct gpuprof_capture *capture;

   if (gpuprof_capture_open(scribe->output.path, NULL, &capture))
      return;
   scribe->num_records = 0;
   for (uint32_t i = 0; (source = gpuprof_capture_get_pc_source(capture, i)); i++)
      scribe->num_records += source->num_records;
   gpuprof_capture_close(capture);
}

static void
announce(const struct gp_hsa_scribe *scribe)
{
   char gpus[32] = "", lost[128] = "none lost";
   unsigned num_gpus = 0;

   for (size_t i = 0; i < ARRAY_SIZE(scribe->sources); i++)
      num_gpus += scribe->sources[i].has_samples;
   if (num_gpus > 1)
      snprintf(gpus, sizeof(gpus), " on %u GPUs", num_gpus);
   if (scribe->num_lost) {
      snprintf(lost, sizeof(lost), "at least %" PRIu64 " lost, so set a longer --interval",
               scribe->num_lost);
   } else if (scribe->gap_reason) {
      snprintf(lost, sizeof(lost), "the rest are lost, as %s", scribe->gap_reason);
   }
   gp_message("wrote %s: %" PRIu64 " sample%s of %" PRIu64 " dispatch%s%s; %s%s",
              scribe->output.path, scribe->num_records, scribe->num_records == 1 ? "" : "s",
              scribe->num_dispatches, scribe->num_dispatches == 1 ? "" : "es", gpus, lost,
              scribe->output.is_full ? "; the capture stopped at its --max-size" : "");
}

void
gp_hsa_scribe_finish(struct gp_hsa_scribe *scribe)
{
   struct gp_output *output = &scribe->output;

   for (size_t i = 0; i < ARRAY_SIZE(scribe->sources); i++)
      gp_hsa_rings_finish(&scribe->sources[i].rings);

   if (!output->writer) {
      if (scribe->num_dispatches && !output->has_failed) {
         gp_message("nothing was captured: no sample fell in the %" PRIu64
                    " dispatch%s; set a shorter --interval",
                    scribe->num_dispatches, scribe->num_dispatches == 1 ? "" : "es");
      }
      return;
   }
   if (scribe->gap_reason) {
      const struct gpuprof_job_desc job = {.struct_size = sizeof(job)};
      gp_output_end_write(
         output,
         gpuprof_writer_add_gap(output->writer, &job, scribe->num_unsampled, scribe->gap_reason));
   }
   if (gp_output_complete(output))
      return;
   if (output->is_full)
      count_kept_records(scribe);
   announce(scribe);
}
