/* SPDX-License-Identifier: MIT */

/* A writer as a flight recorder, fed with made-up frames whose reports are a step apart. */

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <gpuprof/capture.h>
#include <gpuprof/code.h>

#include "unit.h"

#define REPORT_DW  64
#define TIME_DW    1
#define STEP_TICKS 19200
#define STEP_NS    1000000

static struct gpuprof_chip *chip;
static struct gpuprof_catalog *catalog;
static struct gpuprof_plan *plan;
static struct gpuprof_writer *writer;
static char folder[] = "/tmp/backlog_test.XXXXXX", path[64];
static uint64_t num_steps, first_ticks;

static int
set_up(void **state)
{
   const struct gpuprof_plan_desc desc = {.struct_size = sizeof(desc)};

   if (!mkdtemp(folder))
      return -1;
   snprintf(path, sizeof(path), "%s/out.gpuprof", folder);
   return gpuprof_chip_create_from_name("tgl", NULL, &chip) ||
          gpuprof_catalog_create(chip, &catalog) || gpuprof_plan_create(catalog, &desc, &plan);
}

static int
tear_down(void **state)
{
   gpuprof_plan_destroy(plan);
   gpuprof_catalog_destroy(catalog);
   gpuprof_chip_destroy(chip);
   return rmdir(folder);
}

static uint64_t
get_ticks(void)
{
   return first_ticks + num_steps * STEP_TICKS;
}

static void
add_report(void)
{
   const uint32_t report[REPORT_DW] = {[TIME_DW] = (uint32_t)get_ticks()};
   const struct gpuprof_reports reports = {sizeof(reports), report, 1, 0, !num_steps};
   const struct gpuprof_clocks clocks = {(num_steps + 1) * STEP_NS, get_ticks()};

   if (num_steps % 1000 == 0)
      assert_int_equal(gpuprof_writer_add_clocks(writer, &clocks), 0);
   assert_int_equal(gpuprof_writer_add_reports(writer, &reports), 0);
}

static void
start(uint64_t hold_size_B, uint64_t max_size_B, uint64_t ticks)
{
   const struct gpuprof_writer_desc desc = {sizeof(desc), path, .max_size_B = max_size_B,
                                            .hold_size_B = hold_size_B};

   assert_int_equal(gpuprof_writer_create(plan, &desc, &writer), 0);
   num_steps = 0;
   first_ticks = ticks;
   add_report();
}

static void
run_job(uint64_t frame, unsigned length_steps)
{
   const struct gpuprof_job_desc job = {sizeof(job), frame, num_steps};
   const uint64_t begin_ticks = get_ticks();

   while (length_steps--) {
      num_steps++;
      add_report();
   }
   assert_int_equal(gpuprof_writer_add_span(writer, &job, begin_ticks, get_ticks()), 0);
}

static int
keep(uint64_t frame)
{
   const struct gpuprof_slow_frame slow = {sizeof(slow), frame, frame - 1, frame + 1};

   return gpuprof_writer_keep_frames(writer, &slow);
}

static struct gpuprof_capture *
finish(void)
{
   struct gpuprof_capture *capture;

   assert_int_equal(gpuprof_writer_close(writer), 0);
   assert_int_equal(gpuprof_capture_open(path, NULL, &capture), 0);
   assert_int_equal(gpuprof_capture_get_info(capture)->num_defects, 0);
   unlink(path);
   return capture;
}

/* The timestamps wrap in the first slow frame, and twice more before the second. */
static void
no_pair_spans_what_is_left_out(void **state)
{
   start(1 << 20, 0, UINT32_MAX - 505 * STEP_TICKS);
   for (uint64_t frame = 0; frame < 50000; frame++) {
      run_job(frame, 10);
      if (frame == 20) {
         const struct gpuprof_job_desc job = {sizeof(job), frame};
         assert_int_equal(gpuprof_writer_add_gap(writer, &job, 1, "long before"), 0);
         assert_int_equal(access(path, F_OK), -1);
      }
      assert_int_equal(frame == 50 || frame == 49000 ? keep(frame)
                                                     : gpuprof_writer_drop_frames(writer, frame),
                       0);
   }

   struct gpuprof_capture *capture = finish();
   const struct gpuprof_capture_info *info = gpuprof_capture_get_info(capture);
   assert_int_equal(info->num_jobs, 6);
   assert_int_equal(info->num_samples, 60);
   assert_int_equal(info->flags | info->num_unmeasured_jobs, 0);
   assert_int_equal(gpuprof_capture_get_context(capture, 0)->duration_ns, 60 * STEP_NS);
   assert_int_equal(gpuprof_capture_get_slow_frame(capture, 1)->frame, 49000);
   assert_null(gpuprof_capture_get_slow_frame(capture, 2));
   gpuprof_capture_close(capture);
}

static void
an_endless_frame_keeps_its_newest_jobs(void **state)
{
   const uint64_t hold_size_B = 64 << 10;

   start(hold_size_B, 0, 1);
   run_job(0, 10);
   for (unsigned i = 0; i < 1000; i++)
      run_job(1, 10);
   assert_int_equal(keep(1), 0);

   struct gpuprof_capture *capture = finish();
   const struct gpuprof_capture_info *info = gpuprof_capture_get_info(capture);
   assert_in_range(info->num_samples, 100, hold_size_B / (REPORT_DW * sizeof(uint32_t)));
   assert_int_equal(info->flags, GPUPROF_FLAG_WRAPPED);
   assert_int_equal(info->first_frame, 1);
   assert_int_equal(info->last_submit, 10000);
   gpuprof_capture_close(capture);
}

static void
the_slow_frame_comes_first_in_a_small_file(void **state)
{
   start(1 << 20, 100 << 10, 1);
   run_job(0, 1000);
   run_job(1, 1000);
   assert_int_equal(keep(1), -EFBIG);

   struct gpuprof_capture *capture = finish();
   const struct gpuprof_capture_info *info = gpuprof_capture_get_info(capture);
   assert_int_equal(info->first_frame, 1);
   assert_in_range(info->num_samples, 100, 400);
   assert_int_equal(info->flags, GPUPROF_FLAG_TRUNCATED);
   gpuprof_capture_close(capture);
}

static void
code_that_is_loaded_again_and_again_does_not_pile_up(void **state)
{
   static const char elf[1024];

   start(1 << 20, 0, 1);
   for (uint64_t frame = 0; frame < 2000; frame++) {
      const struct gpuprof_code_desc code = {.struct_size = sizeof(code),
                                             .id = frame ? 1 + frame % 2 : 7,
                                             .elf = elf,
                                             .elf_size_B = sizeof(elf)};

      assert_int_equal(gpuprof_writer_add_code(writer, &code), 0);
      run_job(frame, 1);
      assert_int_equal(gpuprof_writer_drop_frames(writer, frame), 0);
   }
   assert_int_equal(keep(1999), 0);

   struct gpuprof_capture *capture = finish();
   assert_int_equal(gpuprof_capture_get_code(capture, 0)->id, 7);
   assert_in_range(gpuprof_capture_get_info(capture)->num_codes, 3, 100);
   gpuprof_capture_close(capture);
}

/* An idle GL program's results are read only at its next flush. */
static void
a_span_may_come_minutes_after_its_job(void **state)
{
   const struct gpuprof_job_desc job = {sizeof(job), 1};
   const uint64_t begin_ticks = UINT64_C(5) << 32;

   start(64 << 20, 0, begin_ticks);
   while (num_steps++ < 130000)
      add_report();
   assert_int_equal(gpuprof_writer_add_span(writer, &job, begin_ticks + STEP_TICKS,
                                            begin_ticks + 11 * STEP_TICKS),
                    0);
   assert_int_equal(keep(1), 0);

   struct gpuprof_capture *capture = finish();
   assert_int_equal(gpuprof_capture_get_info(capture)->num_samples, 10);

   const struct gpuprof_reader_desc desc = {sizeof(desc), .rows = GPUPROF_ROWS_FRAMES};
   const struct gpuprof_batch *batch;
   struct gpuprof_reader *reader;

   assert_int_equal(gpuprof_reader_create(capture, &desc, &reader), 0);
   assert_int_equal(gpuprof_reader_next(reader, &batch), 0);
   assert_int_equal(batch->ranges[0]->flags, 0);
   assert_int_equal(batch->ranges[0]->duration_ns, 10 * STEP_NS);
   gpuprof_reader_destroy(reader);
   gpuprof_capture_close(capture);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(no_pair_spans_what_is_left_out),
      cmocka_unit_test(an_endless_frame_keeps_its_newest_jobs),
      cmocka_unit_test(the_slow_frame_comes_first_in_a_small_file),
      cmocka_unit_test(a_span_may_come_minutes_after_its_job),
      cmocka_unit_test(code_that_is_loaded_again_and_again_does_not_pile_up),
   };
   return cmocka_run_group_tests(tests, set_up, tear_down);
}
