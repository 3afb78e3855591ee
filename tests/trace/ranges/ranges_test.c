/* SPDX-License-Identifier: MIT */

/* Ranges from traces in which work overlaps, engines disagree and labels do not balance. */

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "script.h"
#include "unit.h"

#define PIECES(...)  ((const struct script_piece[]){__VA_ARGS__, {NULL}})
#define SAMPLES(...) ((const struct script_sample[]){__VA_ARGS__, {0}})
#define JOB(number, begin, end)                                                       \
   {                                                                                  \
      .job = (number), .submit = (number), .begin_ticks = (begin), .end_ticks = (end) \
   }

typedef void
print_func(FILE *file, const struct gpuprof_batch *batch, uint32_t row);

static void
print_flags(FILE *file, uint32_t flags)
{
   for (uint32_t flag = 1; flag <= flags; flag <<= 1) {
      if (flags & flag)
         fprintf(file, " %s", gpuprof_flag_get_name(flag));
   }
}

/* Such as "dispatch 0 'name' 2 waves in 100 estimated", after a '>' for each label around it. */
static void
print_range(FILE *file, const struct gpuprof_batch *batch, uint32_t row)
{
   static const char *const kinds[] = {"frame", "submit", "label", "draw", "dispatch"};
   const struct gpuprof_range *range = batch->ranges[row];

   fprintf(file, "%.*s%s %" PRIu64, (int)range->depth, ">>>>", kinds[range->kind], range->index);
   if (*range->name)
      fprintf(file, " '%s'", range->name);
   fprintf(file, " %" PRIu64 " waves in %" PRIu64, range->num_waves, range->duration_clocks);
   print_flags(file, range->flags);
}

static void
print_time(FILE *file, const struct gpuprof_batch *batch, uint32_t row)
{
   const struct gpuprof_range *range = batch->ranges[row];

   fprintf(file, "%g in %g-%g", range->duration_ns, range->begin_ns, range->end_ns);
   print_flags(file, range->flags);
}

static void
print_counters(FILE *file, const struct gpuprof_batch *batch, uint32_t row)
{
   for (uint32_t i = 0; i < 2; i++) {
      const double value = batch->columns[i].values[row];

      fprintf(file, isnan(value) ? "%s?" : "%s%g", i ? " / " : "", value);
      print_flags(file, batch->columns[i].flags[row]);
   }
}

/* This closes the capture. */
static void
expect(struct gpuprof_capture *capture, enum gpuprof_rows rows, print_func *print,
       const char *expected)
{
   const struct gpuprof_reader_desc desc = {sizeof(desc), .rows = rows};
   const struct gpuprof_batch *batch;
   struct gpuprof_reader *reader;
   char *text;
   size_t size_B;
   FILE *file = open_memstream(&text, &size_B);

   assert_int_equal(gpuprof_reader_create(capture, &desc, &reader), 0);
   do {
      assert_int_equal(gpuprof_reader_next(reader, &batch), 0);
      for (uint32_t row = 0; batch && row < batch->num_rows; row++) {
         fputs(ftell(file) ? "; " : "", file);
         print(file, batch, row);
      }
   } while (batch);

   fclose(file);
   assert_string_equal(text, expected);
   free(text);
   gpuprof_reader_destroy(reader);
   gpuprof_capture_close(capture);
}

static void
expect_ranges(const struct script_piece *pieces, const char *expected)
{
   expect(script_open(pieces, NULL), GPUPROF_ROWS_MARKED, print_range, expected);
}

static void
engines_with_their_own_clocks_are_merged(void **state)
{
   expect_ranges(PIECES({"10 dispatch, 20 cs 60, 100 dispatch"},
                        {"9010 dispatch, 9020 cs 9090, 9100 dispatch, 9110 cs 9130"},
                        {"0 dispatch, 90 dispatch, 95 cs 190"}),
                 "dispatch 0 2 waves in 80; dispatch 1 2 waves in 100");
}

static void
an_engine_that_goes_on_for_longer_adds_ranges(void **state)
{
   expect_ranges(PIECES({"10 dispatch, 20 cs 60", {.flags = GPUPROF_FLAG_TRUNCATED}},
                        {"510 dispatch, 600 dispatch, 610 cs 630"}),
                 "dispatch 0 1 waves in 50 truncated; dispatch 1 1 waves in 30 truncated");
}

static void
an_engine_that_lost_a_marker_finds_its_place_again(void **state)
{
   expect_ranges(PIECES({"0 draw, 5 vs 10, 100 dispatch"}, {"100 dispatch, 110 cs 150"}),
                 "draw 0 1 waves in 10 lost; dispatch 1 1 waves in 50 lost");
   expect_ranges(PIECES({"5 vs 10"}, {"0 draw, 5 vs 20"}), "draw 0 1 waves in 20 lost");
}

static void
events_part_dispatches_whose_markers_ran_ahead(void **state)
{
   expect_ranges(PIECES({"0 dispatch, 10 dispatch, 20 cs 90, 30 cs 100, 40 event, 50 cs 70, "
                         "60 event, 80 cs 500"}),
                 "dispatch 0 2 waves in 100; dispatch 1 1 waves in 60");
}

static void
without_events_overlap_is_a_guess(void **state)
{
   expect_ranges(PIECES({"0 dispatch, 5 cs 50, 10 dispatch, 20 cs 90, 100 dispatch, 105 cs 110"}),
                 "dispatch 0 1 waves in 50 estimated; dispatch 1 1 waves in 80 estimated; "
                 "dispatch 2 1 waves in 10");
   expect_ranges(PIECES({"0 draw, 10 draw, 20 wave 90"}),
                 "draw 0 0 waves in 0 estimated; draw 1 1 waves in 80 estimated");
}

static void
late_pixel_waves_stay_with_a_draw(void **state)
{
   expect_ranges(PIECES({"0 draw, 5 vs 20, 30 dispatch, 40 cs 60, 50 ps 200"}),
                 "draw 0 2 waves in 200; dispatch 1 1 waves in 30");
   expect_ranges(PIECES({"0 draw, 5 vs 20, 30 draw, 35 vs 40, 50 ps 200"}),
                 "draw 0 1 waves in 20 estimated; draw 1 2 waves in 170 estimated");
   expect_ranges(PIECES({"0 draw, 5 vs 20, 25 barrier, 30 draw, 35 vs 40, 50 ps 200"}),
                 "draw 0 1 waves in 20; draw 1 2 waves in 170");
}

static void
internal_work_counts_only_in_labels(void **state)
{
   expect_ranges(PIECES({"0 push pass, 0 draw, 5 wave 20, 30 copy, 35 wave 80, 40 pop"}),
                 "label 0 'pass' 2 waves in 80; >draw 0 'pass' 1 waves in 20");
}

static void
names_come_from_labels_then_pipelines_then_hashes(void **state)
{
   const struct script_piece *pieces =
      PIECES({"0 dispatch, 1 bind 7, 2 dispatch, 3 bind 0xab, 4 dispatch, 5 push a, 6 push b, "
              "7 dispatch, 8 pop, 9 dispatch, 10 pop, 11 draw"});
   struct gpuprof_capture *capture = script_open(pieces, NULL);

   assert_non_null(gp_capture_add_code(capture, &(struct gpuprof_code_info){.id = 9, .name = "x"}));
   assert_non_null(
      gp_capture_add_code(capture, &(struct gpuprof_code_info){.id = 7, .name = "blur"}));
   expect(capture, GPUPROF_ROWS_DRAWS, print_range,
          "dispatch 0 0 waves in 0; dispatch 1 'blur' 0 waves in 0; "
          "dispatch 2 '0x00000000000000ab' 0 waves in 0; >>dispatch 3 'b' 0 waves in 0; "
          ">dispatch 4 'a' 0 waves in 0; draw 5 0 waves in 0");
   expect(script_open(pieces, NULL), GPUPROF_ROWS_LABELS, print_range,
          "label 0 'a' 0 waves in 5; >label 1 'b' 0 waves in 2");
}

static void
a_label_spans_the_jobs_of_its_queue(void **state)
{
   expect_ranges(PIECES({"0 push a, 10 draw, 15 vs 30"},
                        {"0 dispatch, 5 cs 10", {.job = 1, .queue = GPUPROF_QUEUE_COMPUTE}},
                        {"100 draw, 105 vs 120, 110 pop", {.job = 2}}),
                 "label 0 'a' 2 waves in 50; >draw 0 'a' 1 waves in 20; dispatch 1 1 waves in 10; "
                 ">draw 2 'a' 1 waves in 20");
   assert_string_equal(script_get_log(), "");
}

static void
a_label_that_is_reopened_between_command_buffers_goes_on(void **state)
{
   expect_ranges(PIECES({"0 begin, 0 push a, 0 push b, 10 end, 10 pop, 10 pop"},
                        {"0 push a, 0 push b, 0 begin, 5 pop, 20 pop, 20 end", {.job = 1}},
                        {"0 push a, 0 begin, 7 end, 7 pop", {.job = 2}},
                        {"0 begin, 0 push a, 9 end, 9 pop", {.job = 3}}),
                 "label 0 'a' 0 waves in 30; >label 1 'b' 0 waves in 15; label 2 'a' 0 waves in 7; "
                 "label 3 'a' 0 waves in 9");
}

static void
unbalanced_labels_are_reported(void **state)
{
   expect_ranges(PIECES({"0 pop, 5 push open, 10 draw, 15 vs 30"}),
                 "label 0 'open' 1 waves in 25 truncated; >draw 0 'open' 1 waves in 20");
   assert_non_null(strstr(script_get_log(), "lacks the end of the label 'open'"));
   assert_non_null(strstr(script_get_log(), "not the beginnings, of 1 of its labels"));

   expect_ranges(PIECES({"0 push a, 5 cut"}, {"0 draw", {.job = 1}}),
                 "label 0 'a' 0 waves in 0 lost truncated; draw 0 0 waves in 0");
}

/* Returns the rows before the first label. */
static uint64_t
count_rows(struct gpuprof_capture *capture, uint64_t expected)
{
   const struct gpuprof_reader_desc desc = {sizeof(desc), .rows = GPUPROF_ROWS_MARKED};
   uint64_t count = 0, first_label = UINT64_MAX;
   const struct gpuprof_batch *batch;
   struct gpuprof_reader *reader;

   assert_int_equal(gpuprof_reader_create(capture, &desc, &reader), 0);
   while (!gpuprof_reader_next(reader, &batch) && batch) {
      for (uint32_t row = 0; row < batch->num_rows; row++, count++) {
         if (batch->ranges[row]->kind == GPUPROF_RANGE_LABEL)
            first_label = MIN2(first_label, count);
      }
   }
   assert_int_equal(count, expected);
   gpuprof_reader_destroy(reader);
   gpuprof_capture_close(capture);
   return first_label;
}

static void
labels_that_never_end_take_bounded_memory(void **state)
{
   const uint32_t count = 40000;
   struct script_piece *pieces = calloc(count + 1, sizeof(*pieces));
   char long_label[GPUPROF_MAX_LABEL_B];

   for (uint32_t i = 0; i < 300; i++)
      pieces[i] = (struct script_piece){"0 push a", {.job = i}};
   assert_int_equal(count_rows(script_open(pieces, NULL), 256), 0);
   assert_non_null(strstr(script_get_log(), "more than 256 deep, so 44 have no rows"));

   snprintf(long_label, sizeof(long_label), "0 push %01000d", 0);
   for (uint32_t i = 0; i < count; i++)
      pieces[i] = (struct script_piece){i ? "0 draw" : long_label, {.job = i}};
   assert_int_not_equal(count_rows(script_open(pieces, NULL), count), 0);
   free(pieces);
}

static void
stamps_give_the_time(void **state)
{
   expect(script_open(PIECES({"100 stamp 5050, 100 draw, 110 vs 200, 300 stamp 5150, 300 draw, "
                              "310 vs 400, 500 stamp 5550",
                              JOB(0, 5000, 6000)}),
                      NULL),
          GPUPROF_ROWS_DRAWS, print_time, "50 in 50-100; 200 in 150-350");
}

static void
without_stamps_samples_or_the_job_give_the_time(void **state)
{
   const char *text = "500 draw, 510 vs 1500";

   expect(script_open(PIECES({text, JOB(0, 5000, 9000)}), SAMPLES({5400, 400}, {6200, 800})),
          GPUPROF_ROWS_DRAWS, print_time, "600 in 200-800");
   expect(script_open(PIECES({text, JOB(0, 5000, 305000)}), NULL), GPUPROF_ROWS_DRAWS, print_time,
          "200000 in 100000-300000");
   expect(script_open(PIECES({text, JOB(0, 5000, 8000)}), NULL), GPUPROF_ROWS_DRAWS, print_time,
          "2000 in 1000-3000 estimated");
}

static const struct script_sample samples[] = {
   {5500, 500, 10, 100}, {6000, 500, 290, 300}, {6500, 500, 40, 80},
   {7000, 500, 40, 80},  {9500, 500, 7, 20},    {0},
};

static void
expect_counters(const struct script_piece *pieces, enum gpuprof_rows rows, const char *expected)
{
   expect(script_open(pieces, samples), rows, print_counters, expected);
}

static void
a_ratio_is_that_of_the_totals(void **state)
{
   expect_counters(PIECES({"0 draw, 8 vs 1999, 2000 draw, 2008 vs 4000", JOB(0, 5000, 7000)}),
                   GPUPROF_ROWS_DRAWS, "300 / 75; 80 / 50");
}

static void
partial_samples_are_shared_and_flagged_where_it_matters(void **state)
{
   expect_counters(
      PIECES({"500 draw, 508 vs 2000, 2000 draw, 2008 vs 3250, 3500 draw, 3508 vs 3750",
              JOB(0, 5000, 7000)}),
      GPUPROF_ROWS_DRAWS,
      "295 / 84.2857 estimated; 50 estimated / 50; 10 estimated / 50 estimated");
}

static void
what_no_sample_covers_is_unknown(void **state)
{
   expect_counters(PIECES({"3000 draw, 3008 vs 5000, 5000 draw, 5008 vs 6000", JOB(0, 5000, 8000)},
                          {"0 draw, 8 vs 100", JOB(1, 8500, 8600)}),
                   GPUPROF_ROWS_DRAWS,
                   "40 lost / 50 lost; ? lost / ? lost; ? lost estimated / ? lost estimated");
}

static void
work_that_overlaps_has_estimates(void **state)
{
   expect_counters(
      PIECES({"0 push a, 0 draw, 8 vs 2000, 1000 dispatch, 1008 cs 4000, 1100 pop",
              JOB(0, 5000, 7000)}),
      GPUPROF_ROWS_MARKED,
      "380 / 67.8571; 300 estimated / 75 estimated; 370 estimated / 80.4348 estimated");
}

static void
frames_and_labels_add_up_their_jobs(void **state)
{
   const struct script_piece *pieces =
      PIECES({"3000 push a, 3000 draw, 3008 vs 4000", JOB(0, 5000, 7000)},
             {"0 draw, 8 vs 1000, 1000 pop", JOB(1, 9000, 9500)});

   expect_counters(pieces, GPUPROF_ROWS_LABELS, "47 / 47");
   expect_counters(pieces, GPUPROF_ROWS_SUBMITS, "380 / 67.8571; 7 / 35");
   expect_counters(pieces, GPUPROF_ROWS_FRAMES, "387 / 66.7241");
   expect(script_open(pieces, samples), GPUPROF_ROWS_LABELS, print_time, "1000 in 1500-4500");
   expect(script_open(pieces, samples), GPUPROF_ROWS_FRAMES, print_time, "2500 in 0-4500");
}

static void
samples_of_an_untraced_job_are_passed_over(void **state)
{
   expect_counters(PIECES({"0 draw, 8 vs 1000", JOB(0, 9000, 9500)}), GPUPROF_ROWS_DRAWS, "7 / 35");
}

static void
a_trace_without_timestamps_starts_with_the_samples(void **state)
{
   expect(script_open(PIECES({"0 draw, 8 vs 2000"}), SAMPLES({5500, GP_UNKNOWN_TICKS, 1, 4},
                                                             {6000, 500, 2, 4}, {6500, 500, 4, 4})),
          GPUPROF_ROWS_DRAWS, print_counters, "3 estimated / 37.5 estimated");
}

static void
stamps_with_fewer_bits_find_their_samples(void **state)
{
   const uint64_t high = UINT64_C(5) << 48;
   const struct script_sample *wide = SAMPLES({high + 5500, GP_UNKNOWN_TICKS, 1, 4},
                                              {high + 6000, 500, 2, 4}, {high + 6500, 500, 4, 4});

   expect(script_open(PIECES({"0 stamp 1000, 9000 stamp 5500, 9000 draw, 9008 vs 11000"}), wide),
          GPUPROF_ROWS_DRAWS, print_counters, "6 / 75");
   expect(script_open(PIECES({"0 stamp 0x7700000000000, 0 draw, 8 vs 1000"}), wide),
          GPUPROF_ROWS_DRAWS, print_counters, "1 estimated / 25 estimated");
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(engines_with_their_own_clocks_are_merged),
      cmocka_unit_test(an_engine_that_goes_on_for_longer_adds_ranges),
      cmocka_unit_test(an_engine_that_lost_a_marker_finds_its_place_again),
      cmocka_unit_test(events_part_dispatches_whose_markers_ran_ahead),
      cmocka_unit_test(without_events_overlap_is_a_guess),
      cmocka_unit_test(late_pixel_waves_stay_with_a_draw),
      cmocka_unit_test(internal_work_counts_only_in_labels),
      cmocka_unit_test(names_come_from_labels_then_pipelines_then_hashes),
      cmocka_unit_test(a_label_spans_the_jobs_of_its_queue),
      cmocka_unit_test(a_label_that_is_reopened_between_command_buffers_goes_on),
      cmocka_unit_test(unbalanced_labels_are_reported),
      cmocka_unit_test(labels_that_never_end_take_bounded_memory),
      cmocka_unit_test(stamps_give_the_time),
      cmocka_unit_test(without_stamps_samples_or_the_job_give_the_time),
      cmocka_unit_test(a_ratio_is_that_of_the_totals),
      cmocka_unit_test(partial_samples_are_shared_and_flagged_where_it_matters),
      cmocka_unit_test(what_no_sample_covers_is_unknown),
      cmocka_unit_test(work_that_overlaps_has_estimates),
      cmocka_unit_test(frames_and_labels_add_up_their_jobs),
      cmocka_unit_test(samples_of_an_untraced_job_are_passed_over),
      cmocka_unit_test(a_trace_without_timestamps_starts_with_the_samples),
      cmocka_unit_test(stamps_with_fewer_bits_find_their_samples),
   };

   return cmocka_run_group_tests(tests, NULL, NULL);
}
