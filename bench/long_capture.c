/* SPDX-License-Identifier: MIT */

/* Writes a capture that is long in one way, such as in its number of jobs, draws or dispatches.
 *
 * Usage: long_capture KIND FILE BYTES
 */

#include "long_capture.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

#include <gpuprof/pc_samples.h>

#include "common/plan.h"
#include "common/result.h"

#define NUM_CONTEXTS         1000
#define REPORTS_PER_SUBMIT   4
#define REPORT_TICKS         2048
#define DRAWS_PER_TURN       1000
#define SAMPLES_PER_DISPATCH 8
#define RING_SLOTS           16384
#define BUFFER_RECORDS       4096
#define TINY_JOB_B           1000

static const struct gpuprof_log to_stderr = {print_message};

void
open_output(struct output *output, const struct gpuprof_chip *chip,
            const struct gpuprof_plan_desc *desc)
{
   const struct gpuprof_writer_desc file = {sizeof(file), output->path, "bench", .force = true};
   struct gpuprof_catalog *catalog;

   check(gpuprof_catalog_create(chip, &catalog));
   check(gpuprof_plan_create(catalog, desc, &output->plan));
   check(gpuprof_writer_create(output->plan, &file, &output->writer));
}

bool
has_room(const struct output *output)
{
   struct stat status;

   return !stat(output->path, &status) && (uint64_t)status.st_size < output->size_B;
}

struct gpuprof_job_desc
describe_job(uint64_t submit)
{
   return (struct gpuprof_job_desc){sizeof(struct gpuprof_job_desc), submit / SUBMITS_PER_FRAME,
                                    submit};
}

const char *
name_label(uint64_t index, char name[LABEL_B])
{
   snprintf(name, LABEL_B, "pass %" PRIu64, index);
   return name;
}

static void
open_for_chip(struct output *output, const char *name, struct gpuprof_plan_desc desc)
{
   struct gpuprof_chip *chip;

   desc.struct_size = sizeof(desc);
   check(gpuprof_chip_create_from_name(name, &to_stderr, &chip));
   open_output(output, chip, &desc);
}

static void
add_result(const struct output *output, const struct gpuprof_range_desc *range)
{
   static uint64_t ticks = 1000;
   const struct gpuprof_plan *pass =
      gpuprof_plan_get_pass(output->plan, range->job->turn % output->plan->info.num_passes);
   struct gpuprof_result *result;

   check(gpuprof_result_create(pass, &result));
   for (uint32_t i = 0; i < pass->layout.num_signals; i++)
      result->values[i] = 1000 + roll(100);
   result->totals.begin_ticks = ticks += 2000;
   result->totals.duration_ticks = 1000 + roll(100);
   result->totals.num_queries = 1;
   check(gpuprof_writer_add_result(output->writer, result, range));
   gpuprof_result_destroy(result);
}

/* With one pass, they are all of one frame. */
static void
write_draws(struct output *output)
{
   const bool takes_turns = output->plan->info.num_passes > 1;
   char name[LABEL_B];

   for (uint64_t i = 0; i % DRAWS_PER_TURN || has_room(output); i++) {
      const uint64_t submit = i / DRAWS_PER_TURN, turn = takes_turns ? submit : 0;
      const struct gpuprof_job_desc job = {sizeof(job), turn, submit, .turn = turn};
      const struct gpuprof_range_desc range = {
         .struct_size = sizeof(range),
         .kind = GPUPROF_RANGE_DRAW,
         .index = i,
         .job = &job,
         .label = name_label((takes_turns ? i % DRAWS_PER_TURN : i) / DRAWS_PER_LABEL, name),
         .depth = 1,
         .pipeline_hash = 1 + i % DRAWS_PER_TURN,
      };
      add_result(output, &range);
   }
}

static void
write_one_pass(struct output *output)
{
   open_for_chip(output, "tgl", (struct gpuprof_plan_desc){.for_queries = true});
   write_draws(output);
}

static void
write_submits(struct output *output)
{
   open_for_chip(output, "tgl", (struct gpuprof_plan_desc){.for_queries = true});
   for (uint64_t i = 0; has_room(output); i++) {
      const struct gpuprof_job_desc job = describe_job(i);
      const struct gpuprof_range_desc range = {sizeof(range), GPUPROF_RANGE_SUBMIT, i, .job = &job};

      add_result(output, &range);
   }
}

static void
write_passes(struct output *output)
{
   open_for_chip(output, "navi21",
                 (struct gpuprof_plan_desc){
                    .counters = "GL2C:0x1,GL2C:0x2,GL2C:0x3,GL2C:0x4,GL2C:0x5,GL2C:0x6,GL2C:0x7,"
                                "GL2C:0x8,GL2C:0x9",
                    .for_queries = true,
                    .allow_passes = true});
   write_draws(output);
}

static void
write_report(const struct gp_layout *layout, uint64_t *values, uint32_t context, uint8_t *report)
{
   memcpy(report, &layout->set.context_valid_mask, sizeof(uint32_t));
   memcpy(report + layout->set.context.offset_B, &context, layout->set.context.size_B);
   for (uint32_t i = 0; i < layout->num_signals; i++) {
      const struct gp_signal *signal = &layout->signals[i];

      values[i] += i == layout->set.time_signal    ? REPORT_TICKS
                   : i == layout->set.clock_signal ? 60 * REPORT_TICKS
                                                   : roll(60 * REPORT_TICKS);
      memcpy(report + signal->low.offset_B, &values[i], signal->low.size_B);
      memcpy(report + signal->high.offset_B, (const char *)&values[i] + signal->low.size_B,
             signal->high.size_B);
   }
}

static void
write_oa_stream(struct output *output)
{
   open_for_chip(output, "tgl", (struct gpuprof_plan_desc){0});

   const struct gp_layout *layout = &output->plan->layout;
   uint8_t *bytes = calloc(REPORTS_PER_SUBMIT, layout->sample_size_B);
   uint64_t values[GP_MAX_TOTALS] = {0};
   const uint64_t *ticks = &values[layout->set.time_signal];
   const uint64_t hz = gpuprof_chip_get_info(output->plan->chip)->timestamp_hz;

   check(bytes ? 0 : -ENOMEM);
   for (uint64_t i = 0; has_room(output); i++) {
      const struct gpuprof_reports reports = {sizeof(reports), bytes, REPORTS_PER_SUBMIT, 0, !i};
      const struct gpuprof_clocks clocks = {1 + *ticks * 1000000 / hz * 1000, *ticks};
      const struct gpuprof_job_desc job = describe_job(i);
      const uint32_t context = roll(NUM_CONTEXTS);

      for (size_t n = 0; n < REPORTS_PER_SUBMIT; n++)
         write_report(layout, values, context, bytes + n * layout->sample_size_B);
      if (i % 1000 == 0)
         check(gpuprof_writer_add_clocks(output->writer, &clocks));
      check(gpuprof_writer_add_reports(output->writer, &reports));
      check(gpuprof_writer_add_span(output->writer, &job, clocks.gpu_ticks + REPORT_TICKS + 100,
                                    *ticks - 100));
   }
   free(bytes);
}

static void
write_pc_samples(struct output *output)
{
   /* As qwords, ROCr's perf_sample_hosttrap_v1_t (inc/hsa_ven_amd_pc_sampling.h). */
   static struct {
      uint64_t pc, exec_mask, place[4], ticks, slot;
   } records[BUFFER_RECORDS];
   const struct gpuprof_writer_desc file = {sizeof(file), output->path, "bench", .force = true};
   const struct gpuprof_pc_source source = {
      .struct_size = sizeof(source), .target = "gfx942", .interval = 1, .timestamp_hz = 100000000};
   struct gpuprof_pc_dispatch dispatch = {sizeof(dispatch), .grid = {64, 1, 1},
                                          .group = {64, 1, 1}};
   uint64_t ticks = 1000;

   check(gpuprof_writer_create_for_pc_samples(&file, &to_stderr, &output->writer));
   check(gpuprof_writer_add_pc_source(output->writer, &source));
   while (has_room(output)) {
      for (uint32_t i = 0; i < BUFFER_RECORDS; i++) {
         if (i % SAMPLES_PER_DISPATCH == 0) {
            dispatch.slot = dispatch.id++ % RING_SLOTS;
            dispatch.ticks = ticks;
            check(gpuprof_writer_add_pc_dispatch(output->writer, 0, &dispatch));
         }
         records[i].pc = 0x100000 + 4 * roll(1000);
         records[i].exec_mask = UINT64_MAX;
         records[i].ticks = ticks += 100;
         records[i].slot = dispatch.slot;
      }
      check(gpuprof_writer_add_pc_records(output->writer, 0, records, BUFFER_RECORDS, 0));
   }
}

int
main(int argc, char **argv)
{
   check(argc == 4 ? 0 : -EINVAL);

   struct output output = {argv[2], strtoull(argv[3], NULL, 10)};
   const char *kind = argv[1];

   if (strcmp(kind, "spm-job") == 0 || strcmp(kind, "trace-job") == 0)
      write_amd_jobs(&output, output.size_B, *kind == 't');
   else if (strcmp(kind, "spm-jobs") == 0 || strcmp(kind, "trace-jobs") == 0)
      write_amd_jobs(&output, TINY_JOB_B, *kind == 't');
   else if (strcmp(kind, "draws") == 0)
      write_one_pass(&output);
   else if (strcmp(kind, "submits") == 0)
      write_submits(&output);
   else if (strcmp(kind, "passes") == 0)
      write_passes(&output);
   else if (strcmp(kind, "oa") == 0)
      write_oa_stream(&output);
   else if (strcmp(kind, "pc") == 0)
      write_pc_samples(&output);
   else
      check(-EINVAL);
   check(gpuprof_writer_close(output.writer));
   return EXIT_SUCCESS;
}
