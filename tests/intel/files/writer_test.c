/* SPDX-License-Identifier: MIT */

/* The writer's calls for monitors and queries, read back through the public API. */

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <gpuprof/gpuprof.h>

#include "unit.h"

#define REPORT_DW   64
#define NUM_REPORTS 3000
#define TIME_DW     1
#define THREADS_DW  8

#define MDAPI_QWORDS  84
#define THREADS_QWORD 6

struct fixture {
   struct gpuprof_chip *chip;
   struct gpuprof_catalog *catalog;
   struct gpuprof_plan *monitored, *queried;
   char path[32];
   uint32_t reports[NUM_REPORTS][REPORT_DW];
};

static int
set_up(void **state)
{
   struct fixture *f = *state = calloc(1, sizeof(*f));
   struct gpuprof_plan_desc desc = {sizeof(desc), "CsThreads"};

   assert_non_null(f);
   assert_int_equal(gpuprof_chip_create_from_name("tgl", NULL, &f->chip), 0);
   assert_int_equal(gpuprof_catalog_create(f->chip, &f->catalog), 0);
   assert_int_equal(gpuprof_plan_create(f->catalog, &desc, &f->monitored), 0);
   desc.for_queries = true;
   assert_int_equal(gpuprof_plan_create(f->catalog, &desc, &f->queried), 0);

   for (uint32_t i = 0; i < NUM_REPORTS; i++) {
      f->reports[i][TIME_DW] = 100 * i;
      f->reports[i][THREADS_DW] = 7 * i;
   }
   snprintf(f->path, sizeof(f->path), "/tmp/gpuprof-test-XXXXXX");
   return close(mkstemp(f->path));
}

static int
tear_down(void **state)
{
   struct fixture *f = *state;

   unlink(f->path);
   gpuprof_plan_destroy(f->monitored);
   gpuprof_plan_destroy(f->queried);
   gpuprof_catalog_destroy(f->catalog);
   gpuprof_chip_destroy(f->chip);
   free(f);
   return 0;
}

static struct gpuprof_writer *
create_writer(const struct fixture *f, const struct gpuprof_plan *plan, uint64_t max_size_B)
{
   const struct gpuprof_writer_desc desc = {sizeof(desc), f->path, "test", max_size_B, true};
   struct gpuprof_writer *writer;

   assert_int_equal(gpuprof_writer_create(plan, &desc, &writer), 0);
   return writer;
}

static struct gpuprof_capture *
reopen(const struct fixture *f, struct gpuprof_writer *writer)
{
   struct gpuprof_capture *capture;

   assert_int_equal(gpuprof_writer_close(writer), 0);
   assert_int_equal(gpuprof_capture_open(f->path, NULL, &capture), 0);
   assert_int_equal(gpuprof_capture_get_info(capture)->num_defects, 0);
   return capture;
}

static void
check_first_row(const struct gpuprof_capture *capture, enum gpuprof_rows rows, uint64_t id,
                uint64_t threads, uint32_t flags)
{
   const struct gpuprof_reader_desc desc = {sizeof(desc), .rows = rows};
   const struct gpuprof_batch *batch;
   struct gpuprof_reader *reader;

   assert_int_equal(gpuprof_reader_create(capture, &desc, &reader), 0);
   assert_int_equal(gpuprof_reader_next(reader, &batch), 0);
   assert_int_equal(batch->ids[0], id);
   assert_int_equal(batch->columns[0].values[0], threads);
   assert_int_equal(batch->columns[0].flags[0], flags);
   gpuprof_reader_destroy(reader);
}

static void
test_reports_pair_up_across_chunks_and_calls(void **state)
{
   const struct fixture *f = *state;
   struct gpuprof_writer *writer = create_writer(f, f->monitored, 0);
   const struct gpuprof_reports first = {sizeof(first), f->reports, NUM_REPORTS - 1, 0, true};
   const struct gpuprof_reports loss = {sizeof(loss), NULL, 0, GPUPROF_FLAG_LOST};
   const struct gpuprof_reports last = {sizeof(last), f->reports[NUM_REPORTS - 1], 1};
   const struct gpuprof_job_desc job = {sizeof(job), .frame = 4, .submit = 9};

   assert_int_equal(gpuprof_writer_add_clocks(writer, &(struct gpuprof_clocks){1000, 0}), 0);
   assert_int_equal(gpuprof_writer_add_span(writer, &job, 1000, 251000), 0);
   assert_int_equal(gpuprof_writer_add_reports(writer, &first), 0);
   assert_int_equal(gpuprof_writer_add_reports(writer, &loss), 0);
   assert_int_equal(gpuprof_writer_add_reports(writer, &last), 0);

   struct gpuprof_capture *capture = reopen(f, writer);
   const struct gpuprof_capture_info *info = gpuprof_capture_get_info(capture);
   assert_int_equal(info->num_samples, NUM_REPORTS - 1);
   assert_int_equal(info->num_losses, 1);
   assert_string_equal(info->set_name, "Basic");
   check_first_row(capture, GPUPROF_ROWS_SAMPLES, 0, 7, 0);
   check_first_row(capture, GPUPROF_ROWS_FRAMES, 4, 17500, 0);
   check_first_row(capture, GPUPROF_ROWS_SUBMITS, 9, 17500, 0);
   check_first_row(capture, GPUPROF_ROWS_CONTEXTS, 0, 20993, GPUPROF_FLAG_LOST);
   gpuprof_capture_close(capture);
}

/* The GPU's clock runs 100 ppm fast, and then as much too slow; its 32 bits wrap many times. */
static void
test_a_clock_that_drifts_for_an_hour(void **state)
{
   const uint64_t start_ns = 1000000000, step_ns = 100000000, num_steps = 36000;
   const struct fixture *f = *state;
   struct gpuprof_writer *writer = create_writer(f, f->monitored, 0);
   const uint64_t step_ticks = gpuprof_chip_get_info(f->chip)->timestamp_hz / 10;
   uint32_t report[REPORT_DW] = {0};
   uint64_t ticks = 1000;

   for (uint64_t i = 0; i <= num_steps + 1; i++) {
      const uint64_t drift_ticks = step_ticks / 10000;
      const uint64_t span_ticks =
         i < num_steps / 2 ? step_ticks + drift_ticks : step_ticks - drift_ticks;
      const struct gpuprof_clocks clocks = {start_ns + i * step_ns, (uint32_t)ticks};
      const struct gpuprof_reports one = {sizeof(one), report, i <= num_steps, 0, !i};

      report[TIME_DW] = ticks + span_ticks / 2;
      assert_int_equal(gpuprof_writer_add_clocks(writer, &clocks), 0);
      assert_int_equal(gpuprof_writer_add_reports(writer, &one), 0);
      ticks += span_ticks;
   }

   struct gpuprof_capture *capture = reopen(f, writer);
   const struct gpuprof_reader_desc desc = {sizeof(desc)};
   const struct gpuprof_batch *batch;
   struct gpuprof_reader *reader;
   uint64_t num_rows = 0;

   assert_int_equal(gpuprof_reader_create(capture, &desc, &reader), 0);
   while (!gpuprof_reader_next(reader, &batch) && batch) {
      for (uint32_t row = 0; row < batch->num_rows; row++) {
         const uint64_t true_ns = start_ns + ++num_rows * step_ns + step_ns / 2;
         assert_in_range(batch->cpu_ns[row], true_ns - 1000, true_ns + 1000);
      }
   }
   assert_int_equal(num_rows, num_steps);
   gpuprof_reader_destroy(reader);
   gpuprof_capture_close(capture);
}

static void
test_of_many_correlations_the_last_is_kept(void **state)
{
   const uint64_t step_ns = 100000000, count = 5050;
   const struct fixture *f = *state;
   struct gpuprof_writer *writer = create_writer(f, f->queried, 0);
   uint32_t last = 0;

   for (uint64_t i = 1; i <= count; i++)
      assert_int_equal(gpuprof_writer_add_clocks(writer, &(struct gpuprof_clocks){i * step_ns, i}),
                       0);

   struct gpuprof_capture *capture = reopen(f, writer);
   while (gpuprof_capture_get_clocks(capture, last + 1))
      last++;
   assert_in_range(last, 4096, 4110);
   assert_int_equal(gpuprof_capture_get_clocks(capture, last)->gpu_ticks, count);
   gpuprof_capture_close(capture);
}

static void
test_the_size_limit_keeps_what_fits(void **state)
{
   const struct fixture *f = *state;
   struct gpuprof_writer *writer = create_writer(f, f->monitored, 100000);
   const struct gpuprof_reports reports = {sizeof(reports), f->reports, NUM_REPORTS};

   assert_int_equal(gpuprof_writer_add_reports(writer, &reports), -EFBIG);
   assert_int_equal(gpuprof_writer_add_clocks(writer, &(struct gpuprof_clocks){0}), -EFBIG);

   struct gpuprof_capture *capture = reopen(f, writer);
   assert_in_range(gpuprof_capture_get_info(capture)->num_samples, 300, 390);
   check_first_row(capture, GPUPROF_ROWS_SAMPLES, 0, 7, GPUPROF_FLAG_TRUNCATED);
   gpuprof_capture_close(capture);
}

static void
test_results(void **state)
{
   const struct fixture *f = *state;
   const uint64_t mdapi[MDAPI_QWORDS] = {1000, [THREADS_QWORD] = UINT64_C(1) << 45};
   const struct gpuprof_range_desc range = {sizeof(range), GPUPROF_RANGE_FRAME, 12,
                                            GPUPROF_FLAG_LOST};
   struct gpuprof_writer *writer = create_writer(f, f->queried, 0);
   struct gpuprof_capture *capture;
   struct gpuprof_result *result;

   assert_int_equal(gpuprof_result_create(f->queried, &result), 0);
   assert_int_equal(gpuprof_result_add_mdapi(result, mdapi, sizeof(mdapi), 0, 0), 0);
   assert_int_equal(gpuprof_writer_add_result(writer, result, &range), 0);
   assert_int_equal(gpuprof_writer_add_clocks(writer, &(struct gpuprof_clocks){0}), 0);

   assert_int_equal(gpuprof_capture_create_from_result(result, &capture), 0);
   gpuprof_result_destroy(result);
   check_first_row(capture, GPUPROF_ROWS_SAMPLES, 0, mdapi[THREADS_QWORD], 0);
   gpuprof_capture_close(capture);

   capture = reopen(f, writer);
   check_first_row(capture, GPUPROF_ROWS_FRAMES, 12, mdapi[THREADS_QWORD], GPUPROF_FLAG_LOST);
   gpuprof_capture_close(capture);
}

static void
test_a_plan_knows_its_exports(void **state)
{
   const struct fixture *f = *state;

   assert_int_equal(gpuprof_plan_check_export(f->monitored, "a.record"), 0);
   assert_int_equal(gpuprof_plan_check_export(f->monitored, "a.mdapi"), -ENOTSUP);
   assert_int_equal(gpuprof_plan_check_export(f->queried, "a.mdapi"), 0);
   assert_int_equal(gpuprof_plan_check_export(f->queried, "a.record"), -ENOTSUP);
   assert_int_equal(gpuprof_plan_check_export(f->queried, "a.txt"), -EINVAL);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_reports_pair_up_across_chunks_and_calls),
      cmocka_unit_test(test_a_clock_that_drifts_for_an_hour),
      cmocka_unit_test(test_of_many_correlations_the_last_is_kept),
      cmocka_unit_test(test_the_size_limit_keeps_what_fits),
      cmocka_unit_test(test_results),
      cmocka_unit_test(test_a_plan_knows_its_exports),
   };

   return cmocka_run_group_tests(tests, set_up, tear_down);
}
