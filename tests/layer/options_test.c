/* SPDX-License-Identifier: MIT */

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "options/options.h"
#include "unit.h"
#include "util/macros.h"

static struct gp_options options;
static struct gp_option_error error;

static int
parse(const char *name, const char *text)
{
   const struct gp_option *option;

   gp_options_init(&options);
   for (size_t i = 0; (option = gp_option_get(i)); i++) {
      if (!strcmp(option->name, name))
         return option->parse(text, &options, &error);
   }
   return -ENOENT;
}

/* Takes NAME=VALUE strings, and then NULL. */
static int
read_environment(char **settings)
{
   char **saved = environ;

   environ = settings;
   const int result = gp_options_read_environment(&options, &error);
   environ = saved;
   return result;
}

#define READ(...) read_environment((char *[]){__VA_ARGS__, NULL})

static void
expect_range(const struct gp_range *range, uint64_t first, uint64_t last)
{
   assert_true(range->is_set);
   assert_int_equal(range->first, first);
   assert_int_equal(range->last, last);
}

static void
test_sizes(void **state)
{
   static const struct {
      const char *text;
      uint64_t size_B;
   } cases[] = {
      {"4096", 4096},   {"64k", 65536},          {"64K", 65536},     {"1.5 MiB", 1572864},
      {"2mb", 2097152}, {" 8G\r\n", 8589934592}, {".5GiB", 1 << 29}, {"010B", 10},
   };
   for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
      assert_int_equal(parse("max-size", cases[i].text), 0);
      assert_int_equal(options.max_size_B, cases[i].size_B);
   }
}

static void
test_intervals(void **state)
{
   static const struct {
      const char *text;
      uint64_t clocks, time_ns;
   } cases[] = {
      {"4096", 4096, 0},    {"2us", 0, 2000},      {"2.5 US", 0, 2500},
      {"0.01ms", 0, 10000}, {"3\u00b5s", 0, 3000}, {"0.0015us", 0, 2},
   };
   for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
      assert_int_equal(parse("interval", cases[i].text), 0);
      assert_int_equal(options.interval_clocks, cases[i].clocks);
      assert_int_equal(options.interval_ns, cases[i].time_ns);
   }
}

static void
test_ranges(void **state)
{
   assert_int_equal(parse("frames", "0"), 0);
   expect_range(&options.frames, 0, 0);
   assert_int_equal(parse("frames", " 3 - 4 "), 0);
   expect_range(&options.frames, 3, 4);
   assert_int_equal(parse("submits", "7-"), 0);
   expect_range(&options.submits, 7, GP_RANGE_OPEN_END);
}

static void
test_trace_options(void **state)
{
   assert_int_equal(parse("trace-engines", " 0, 2 - 3,31 "), 0);
   assert_int_equal(options.trace_engines, 0x8000000d);

   assert_int_equal(READ("GPUPROF_TRACE=1", "GPUPROF_NO_INSTRUCTIONS=1"), 0);
   assert_true(options.trace && options.no_instructions);
   assert_int_equal(READ("GPUPROF_TRACE_ENGINES=1"), -EINVAL);
   assert_non_null(strstr(error.text, "needs --trace"));
   assert_int_equal(READ("GPUPROF_TRACE=1", "GPUPROF_PER=frame"), -EINVAL);
}

static void
test_bad_values_change_nothing(void **state)
{
   static const char *const cases[][3] = {
      {"frames", "4-3", "ends before"},
      {"frames", "-1", "not a number or a range"},
      {"frames", "1,2", "not a number or a range"},
      {"frames", "1-2-3", "not a number or a range"},
      {"submits", "18446744073709551616", "too large"},
      {"trace-engines", "32", "too large"},
      {"trace-engines", "3-1", "not a list of engines"},
      {"trace-engines", "0 1", "not a list of engines"},
      {"interval", "0", "above zero"},
      {"interval", "0us", "above zero"},
      {"interval", "40.5", "whole clocks"},
      {"interval", "1,5ms", "2.5us"},
      {"max-size", "0", "above zero"},
      {"max-size", "1 m b", "not a size"},
      {"max-size", "17179869184G", "too large"},
      {"buffer-size", "K", "not a size"},
      {"buffer-size", "1\n2", "'1?2'"},
      {"output", "a.txt", ".gpuprof, .rgp, .record or .mdapi"},
      {"output", "a.rgp/b", "must end in"},
      {"per", "draws", "label or draw"},
      {"counters", "", "empty"},
      {"force", "maybe", "1 or 0"},
   };
   for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
      assert_int_equal(parse(cases[i][0], cases[i][1]), -EINVAL);
      assert_non_null(strstr(error.text, cases[i][2]));
      assert_true(gp_options_is_whole_run(&options));
      assert_int_equal(options.max_size_B, 1 << 30);
      assert_null(options.output);
   }
}

static void
test_outputs(void **state)
{
   assert_int_equal(parse("output", "a.b/C.RGP"), 0);
   assert_true(gp_output_is_export(options.output));
   assert_false(gp_output_is_export("a.rgp.gpuprof"));

   char *name = gp_output_get_default("/usr/bin/vkcube", 42);
   assert_string_equal(name, "vkcube-42.gpuprof");
   free(name);
}

static void
test_environment(void **state)
{
   assert_int_equal(READ("GPUPROF_COUNTERS=Waves", "GPUPROF_FORCE=Yes", "GPUPROF_FRAMES="), 0);
   assert_string_equal(options.counters, "Waves");
   assert_true(options.force);
   assert_true(gp_options_is_whole_run(&options));

   assert_int_equal(READ("GPUPROF_SUBMITS=x"), -EINVAL);
   assert_non_null(strstr(error.text, "GPUPROF_SUBMITS: 'x'"));

   assert_int_equal(READ("GPUPROF_FRAMES=1", "GPUPROF_TRIGGER=go"), -EINVAL);
   assert_non_null(strstr(error.text, "choose one"));
}

static void
test_mesa_variables(void **state)
{
   assert_int_equal(READ("MESA_VK_TRACE_FRAME=3", "MESA_VK_TRACE_TRIGGER=go"), 0);
   expect_range(&options.frames, 3, 3);
   assert_string_equal(options.trigger_file, "go");

   assert_int_equal(READ("MESA_VK_TRACE_PER_SUBMIT=true", "MESA_VK_TRACE_FRAME=3"), 0);
   expect_range(&options.submits, 0, GP_RANGE_OPEN_END);
   assert_false(options.frames.is_set);

   assert_int_equal(READ("MESA_VK_TRACE_PER_SUBMIT=0"), 0);
   assert_true(gp_options_is_whole_run(&options));

   assert_int_equal(READ("GPUPROF_SUBMITS=2", "MESA_VK_TRACE_FRAME=x", "MESA_VK_TRACE_TRIGGER=go"),
                    0);
   expect_range(&options.submits, 2, 2);
   assert_null(options.trigger_file);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_sizes),          cmocka_unit_test(test_intervals),
      cmocka_unit_test(test_ranges),         cmocka_unit_test(test_bad_values_change_nothing),
      cmocka_unit_test(test_outputs),        cmocka_unit_test(test_environment),
      cmocka_unit_test(test_mesa_variables), cmocka_unit_test(test_trace_options),
   };
   return cmocka_run_group_tests(tests, NULL, NULL);
}
