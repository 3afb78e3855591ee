/* SPDX-License-Identifier: MIT */

/* Results through the writer and the reader. X and Y are the same raw counter of two sets. */

#include <gpuprof/capture.h>

#include "support.h"

#define LABEL(text, number, level)                                                      \
   (struct gpuprof_range_desc)                                                          \
   {                                                                                    \
      .kind = GPUPROF_RANGE_LABEL, .index = (number), .label = (text), .depth = (level) \
   }
#define DISPATCH(number, size)                                                           \
   (struct gpuprof_range_desc)                                                           \
   {                                                                                     \
      .kind = GPUPROF_RANGE_DISPATCH, .index = (number), .has_groups = true, .groups = { \
         size,                                                                           \
         1,                                                                              \
         1                                                                               \
      }                                                                                  \
   }

static struct gpuprof_writer *writer;
static struct gpuprof_capture *capture;

static void
begin_capture(const char *counters)
{
   use_chip("tgl");
   assert_int_equal(
      load_xml(METRICS(SET("One", COUNTER("X", "B 0 READ") COUNTER("Z", "A 1 READ"))
                          SET("Two", COUNTER("Y", "B 0 READ") COUNTER("Z", "A 1 READ")))),
      0);
   load_counters("Both = X + Y\n");
   plan_passes((struct gpuprof_plan_desc){.counters = counters});

   const struct gpuprof_writer_desc desc = {sizeof(desc), scratch_path("a.gpuprof")};
   assert_int_equal(gpuprof_writer_create(test_plan, &desc, &writer), 0);
}

static void
add(uint64_t turn, struct gpuprof_range_desc range, uint64_t value)
{
   const struct gpuprof_job_desc job = {sizeof(job), .frame = turn, .submit = turn, .turn = turn};
   struct gpuprof_result *result = create_result(turn % test_plan->info.num_passes, value);

   range.struct_size = sizeof(range);
   range.job = &job;
   assert_int_equal(gpuprof_writer_add_result(writer, result, &range), 0);
   gpuprof_result_destroy(result);
}

static void
end_capture(void)
{
   assert_int_equal(gpuprof_writer_close(writer), 0);
   assert_int_equal(gpuprof_capture_open(scratch_path("a.gpuprof"), NULL, &capture), 0);
   assert_int_equal(gpuprof_capture_get_info(capture)->flags, 0);
}

/* A value that is multipass has a star, and an unknown one is a dash. */
static char *
print_row(char *end, const struct gpuprof_reader *reader, const struct gpuprof_batch *batch,
          uint32_t row)
{
   for (uint32_t i = 0; gpuprof_reader_get_counter(reader, i); i++) {
      const struct gpuprof_column *column = &batch->columns[i];
      const char *star = column->flags[row] & GPUPROF_FLAG_MULTIPASS ? "*" : "";

      end += isnan(column->values[row]) ? sprintf(end, " -")
                                        : sprintf(end, " %g%s", column->values[row], star);
   }
   return stpcpy(end, "; ");
}

static const char *
read_table(struct gpuprof_reader_desc desc)
{
   static char text[1024];
   struct gpuprof_reader *reader;
   const struct gpuprof_batch *batch;
   char *end = text;

   desc.struct_size = sizeof(desc);
   assert_int_equal(gpuprof_reader_create(capture, &desc, &reader), 0);
   while (gpuprof_reader_next(reader, &batch) == 0 && batch) {
      for (uint32_t row = 0; row < batch->num_rows; row++) {
         const char *name = batch->ranges[row]->name;

         end -= !*name && end > text;
         end = print_row(stpcpy(end, name), reader, batch, row);
      }
   }
   assert_int_equal(gpuprof_reader_get_totals(reader, &batch), 0);
   print_row(stpcpy(end, "total"), reader, batch, 0);
   gpuprof_reader_destroy(reader);
   return text;
}

#define assert_table(text, ...) \
   assert_string_equal(read_table((struct gpuprof_reader_desc){__VA_ARGS__}), text)

static int
release(void **state)
{
   gpuprof_capture_close(capture);
   capture = NULL;
   return release_all(state);
}

static void
test_labels_come_as_they_began_and_count_once(void **state)
{
   begin_capture("X");
   add(0, LABEL("inner", 1, 1), 1);
   add(1, LABEL("deepest", 3, 2), 2);
   add(1, LABEL("later", 2, 1), 4);
   add(0, LABEL("outer", 0, 0), 10);
   add(2, LABEL("last", 4, 0), 20);
   end_capture();

   assert_table("outer 10; inner 1; later 4; deepest 2; last 20; total 30; ",
                .rows = GPUPROF_ROWS_MARKED);
   assert_table("total -; ", .rows = GPUPROF_ROWS_DRAWS);
   assert_int_equal(gpuprof_capture_export(capture, scratch_path("a.mdapi"), false), 0);
}

static void
test_a_draw_is_named_by_its_label_or_pipeline(void **state)
{
   struct gpuprof_range_desc draw = {.kind = GPUPROF_RANGE_DRAW};

   begin_capture("X");
   add(0, draw, 1);
   draw.pipeline_hash = 0xab;
   add(0, draw, 2);
   draw.pipeline_name = "sky";
   add(0, draw, 3);
   draw.label = "shadows";
   draw.depth = 1;
   add(0, draw, 4);
   end_capture();

   assert_table(" 1; 0x00000000000000ab 2; sky 3; shadows 4; total 10; ",
                .rows = GPUPROF_ROWS_DRAWS);
}

static void
test_rows_borrow_from_neighbouring_turns(void **state)
{
   begin_capture("X,Y,Z,Both");
   add(0, DISPATCH(0, 1), 1);
   add(0, DISPATCH(1, 2), 2);
   add(1, DISPATCH(2, 1), 10);
   add(1, DISPATCH(3, 3), 20);
   add(2, DISPATCH(4, 1), 5);
   end_capture();

   /* The second dispatches differ in size, and the last turn has only one before it. */
   assert_table(" 1 10* 1 11*; 2 - 2 -; 1* 10 10 11*; - 20 20 -; 5 10* 5 15*; "
                "total 12* 90* 12* 102*; ",
                .rows = GPUPROF_ROWS_DRAWS);
   assert_table(" 10*; -; 10; 20; 10*; total 90*; ", .counters = "Y");
   assert_table(" 1 10*; 2 -; 1* 10; - 20; 5 10*; total 12* 90*; ", .counters = "X,Y", .raw = true);
   assert_int_equal(gpuprof_capture_export(capture, scratch_path("a.mdapi"), false), -ENOTSUP);
   assert_int_equal(gpuprof_plan_check_export(test_plan, "a.mdapi"), -ENOTSUP);
   assert_logged("these counters take several");
}

static void
test_a_distant_turn_lends_nothing(void **state)
{
   begin_capture("X,Y");
   add(1, DISPATCH(0, 1), 1);
   add(4, DISPATCH(1, 1), 2);
   end_capture();

   assert_table(" - 1; 2 -; total 4* 2*; ", .rows = GPUPROF_ROWS_DRAWS);
}

static void
test_an_extra_submit_lends_nothing(void **state)
{
   const uint64_t turns[] = {0, 0, 1, 2, 3};

   begin_capture("X,Y");
   for (uint64_t i = 0; i < ARRAY_SIZE(turns); i++)
      add(turns[i], (struct gpuprof_range_desc){.kind = GPUPROF_RANGE_SUBMIT, .index = i}, i);
   end_capture();

   assert_table(" 0 -; 1 -; - 2; 3 4*; 3* 4; total 8* 12*; ", .rows = GPUPROF_ROWS_SUBMITS);
}

static void
test_a_label_around_all_turns_shifts_no_place(void **state)
{
   begin_capture("X,Y");
   add(0, LABEL("sky", 1, 1), 1);
   add(1, LABEL("sky", 2, 1), 2);
   add(0, LABEL("level", 0, 0), 3);
   end_capture();

   assert_table("level 3 -; sky 1 2*; sky 1* 2; total 6* -; ", .rows = GPUPROF_ROWS_LABELS);
}

static void
test_a_result_has_to_be_of_its_turn(void **state)
{
   const struct gpuprof_job_desc job = {sizeof(job), .turn = 1};

   begin_capture("X,Y");
   struct gpuprof_result *result = create_result(0, 1);
   struct gpuprof_range_desc range = {sizeof(range)};

   assert_int_equal(gpuprof_writer_add_result(writer, result, &range), -EINVAL);
   range.job = &job;
   assert_int_equal(gpuprof_writer_add_result(writer, result, &range), -EINVAL);
   gpuprof_result_destroy(result);
   end_capture();
   assert_table("total - -; ", .rows = GPUPROF_ROWS_FRAMES);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test_teardown(test_labels_come_as_they_began_and_count_once, release),
      cmocka_unit_test_teardown(test_a_draw_is_named_by_its_label_or_pipeline, release),
      cmocka_unit_test_teardown(test_rows_borrow_from_neighbouring_turns, release),
      cmocka_unit_test_teardown(test_a_distant_turn_lends_nothing, release),
      cmocka_unit_test_teardown(test_an_extra_submit_lends_nothing, release),
      cmocka_unit_test_teardown(test_a_label_around_all_turns_shifts_no_place, release),
      cmocka_unit_test_teardown(test_a_result_has_to_be_of_its_turn, release),
   };

   return cmocka_run_group_tests(tests, NULL, NULL);
}
