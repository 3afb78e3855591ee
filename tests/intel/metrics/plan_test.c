/* SPDX-License-Identifier: MIT */

#include "fixtures.h"

/* clang-format off */
static const char two_sets[] = METRICS(
   SET("Render", COUNTER("Shared", "A 7 READ") COUNTER("Pixels", "B 0 READ")
                 COUNTER_WITH("Hits", "PERFCNT 1 READ", "availability='true $QueryMode &amp;&amp;'")
                 COUNTER("HitBytes", "$Hits 64 UMUL") CONFIG("NOA", "", "1"))
   SET("Compute", COUNTER("Shared", "A 9 READ") COUNTER("Compute", "B 0 READ") COUNTER("A1", "A 2 READ")
                  COUNTER("unit", "$A1 A 1 READ UADD") CONFIG("NOA", "", "2")));
/* clang-format on */

static void
use_two_sets(void)
{
   use_chip("tgl");
   assert_int_equal(load_xml(two_sets), 0);
   fill_raw(1);
}

static const char *
set_for(const char *counters)
{
   return plan(counters) ? last_message : test_plan->info.set_name;
}

static void
test_basic_is_the_default_before_xe2(void **state)
{
   for (uint32_t i = 0; i < intel_num_platforms; i++) {
      use_chip(intel_platforms[i].name);
      if (intel_platforms[i].verx10 >= 200)
         continue;

      assert_string_equal(set_for(NULL), "Basic");
      assert_string_equal(last_message, "");
      assert_true(test_plan->info.needs_monitor);
      assert_non_null(strstr(test_plan->info.notice, intel_platforms[i].name));
      assert_in_range(test_plan->info.interval_ns, 60000, 125000);

      const struct intel_plan *hw = test_plan->hw;
      assert_int_equal(strlen(hw->guid), INTEL_GUID_B - 1);
      fill_raw(i);
      check_round_trip();
   }
}

static void
test_xe2_has_no_basic_and_says_so(void **state)
{
   static const char *const lists[] = {NULL, "Basic", "GpuTime", "PEC3", "RenderBasic"};

   use_chip("lnl");
   assert_null(gpuprof_catalog_get_set(test_catalog, 0));
   for (unsigned i = 0; i < ARRAY_SIZE(lists); i++) {
      assert_int_equal(plan(lists[i]), -ENOENT);
      assert_logged("no built-in Basic set");
      assert_logged("oa-lnl.xml");
   }

   assert_int_equal(load_xml(METRICS(SET("First", COUNTER("X", "PEC 3 READ")))), 0);
   assert_string_equal(set_for(NULL), "First");
   assert_int_equal(plan("Basic"), -ENOENT);
   assert_logged("no built-in Basic set");
}

static void
test_fixed_counters_read_nothing_that_is_configured(void **state)
{
   for (uint32_t i = 0; i < intel_num_platforms; i++) {
      use_chip(intel_platforms[i].name);
      assert_int_equal(plan("Fixed"), 0);

      const struct gp_input *input;
      for (uint32_t j = 0; (input = gp_selection_get_input(test_plan->selection, j)); j++) {
         const char *name = input->event.block;
         const long number = strtol(name + 1, NULL, 10);

         if (intel_platforms[i].verx10 == 75)
            assert_true(name[0] == 'A' || strcmp(name, "GPU_TIME") == 0);
         else
            assert_true(name[0] == 'G' || (name[0] == 'A' && (number < 7 || number > 20)));
      }
   }
}

static void
test_a_list_chooses_one_set(void **state)
{
   use_two_sets();
   assert_string_equal(set_for(NULL), "Basic");
   assert_null(test_plan->info.notice);
   assert_string_equal(set_for("rENDER"), "Render");
   assert_string_equal(planned_names(), "Shared,Pixels");
   assert_string_equal(set_for("EuActive"), "Basic");
   assert_string_equal(set_for("Shared"), "Render");

   set_raw("A9", 9);
   assert_string_equal(set_for("shared, unit"), "Compute");
   assert_int_equal(intel_plan(test_plan)->config[INTEL_REGISTERS_MUX].registers[0].value, 2);
   assert_true(value_of("Shared") == 9);
}

static void
test_two_sets_are_refused(void **state)
{
   use_two_sets();
   assert_int_equal(plan("Render,Compute"), -ENOSPC);
   assert_logged("Render and Compute are two metric sets");
   assert_int_equal(plan("Pixels,unit"), -ENOSPC);
   assert_logged("unit is in the metric set Compute, but not in Render");
   assert_int_equal(plan("EuActive,Render"), -ENOSPC);
   assert_logged("EuActive is in the metric set Basic, but not in Render, which was asked for");
}

static void
test_an_unknown_set_lists_the_known_ones(void **state)
{
   use_chip("tgl");
   assert_int_equal(plan("Render"), -ENOENT);
   assert_logged("--metrics or GPUPROF_METRICS a folder with oa-tglgt2.xml");

   use_two_sets();
   assert_int_equal(plan("Rendr"), -ENOENT);
   assert_logged("(did you mean Render?); its sets are Basic, Render, Compute");
}

static void
test_a_plan_reads_only_its_own_set(void **state)
{
   struct gp_selection *selection;

   use_two_sets();
   assert_int_equal(plan("Render"), 0);
   assert_int_equal(gp_selection_create(test_plan->catalog, "EuActive", &selection), -ENOENT);
   assert_logged("'EuActive' is not among the counters of the metric set Render");
}

static void
test_counters_may_share_a_name_with_their_set_or_a_raw_counter(void **state)
{
   use_two_sets();
   set_raw("A1", 1);
   set_raw("A2", 20);
   assert_int_equal(plan("Compute"), 0);
   assert_string_equal(planned_names(), "Shared,\"Compute\",\"A1\",unit");
   assert_true(value_of("unit") == 21);
   check_round_trip();
}

static void
test_perfcnt_is_only_in_queries(void **state)
{
   use_chip("tgl");
   assert_int_equal(
      plan_with((struct gpuprof_plan_desc){.counters = "PERFCNT0", .for_queries = true}), -ERANGE);
   assert_logged("tgl has no PERFCNT0");

   use_chip("icl");
   assert_int_equal(load_xml(two_sets), 0);
   fill_raw(1);
   assert_int_equal(plan("HitBytes"), -ENOENT);
   assert_logged("only queries");
   assert_int_equal(plan("PERFCNT0"), -ERANGE);

   set_raw("PERFCNT1", 2);
   assert_int_equal(
      plan_with((struct gpuprof_plan_desc){.counters = "Render", .for_queries = true}), 0);
   assert_false(test_plan->info.needs_monitor);
   assert_true(value_of("HitBytes") == 128);
   assert_string_equal(test_plan->layout.signals[test_plan->info.num_signals - 1].event.block,
                       "PERFCNT1");
}

static void
test_raw_counters_in_a_list(void **state)
{
   use_two_sets();
   assert_string_equal(set_for("a7,gpu_time,A7"), "Basic");
   assert_string_equal(planned_names(), "A7,GPU_TIME");
   check_round_trip();

   assert_string_equal(set_for("B0"), "Basic");
   assert_logged("B and C counters mean nothing");
   assert_string_equal(set_for("B0,Pixels"), "Render");
   assert_string_equal(last_message, "");
   assert_int_equal(plan("A36"), -ERANGE);
   assert_logged("have no A36");

   use_chip("hsw");
   assert_string_equal(set_for("B0"), "Basic");
   assert_logged("B and C counters mean nothing");
}

static void
test_a_counter_file_builds_on_any_set(void **state)
{
   use_two_sets();
   assert_int_equal(gpuprof_catalog_load_file(test_catalog, write_file("bad", "X = Pixles\n")),
                    -ENOENT);
   assert_logged("bad:1: X: unknown counter 'Pixles'; did you mean Pixels?");

   assert_int_equal(
      gpuprof_catalog_load_file(test_catalog, write_file("a", "Mine = Pixels / a3 * $eus\n")), 0);
   set_raw("B0", 10);
   set_raw("A3", 4);
   assert_string_equal(set_for(NULL), "Render");
   assert_true(value_of("Mine") == 240);
   check_round_trip();

   assert_int_equal(
      gpuprof_catalog_load_file(test_catalog, write_file("b", "Both = Pixels + unit\n")), 0);
   assert_int_equal(plan("Both"), -ENOSPC);
   assert_logged("no one metric set has all that Both needs");
   assert_string_equal(set_for("Compute"), "Compute");
}

static int
exponent_for(struct gpuprof_plan_desc desc)
{
   const int result = plan_with(desc);
   return result ? result : (int)intel_plan(test_plan)->exponent;
}

static int
exponent_for_ns(uint64_t interval_ns)
{
   return exponent_for((struct gpuprof_plan_desc){.interval_ns = interval_ns});
}

static void
test_intervals(void **state)
{
   /* A tick is 80 ns, and 20 EUs at 1.3 GHz fill 32 bits in 165 ms. */
   use_chip("hsw");
   assert_int_equal(exponent_for_ns(160), 0);
   assert_int_equal(exponent_for_ns(159), -ERANGE);
   assert_int_equal(exponent_for_ns(81920), 9);
   assert_int_equal(exponent_for_ns(81919), 8);
   assert_int_equal(exponent_for_ns(165000000), 19);
   assert_int_equal(exponent_for_ns(166000000), -ERANGE);
   assert_logged("could wrap twice");
   assert_int_equal(exponent_for_ns(UINT64_MAX), -ERANGE);
   assert_int_equal(exponent_for((struct gpuprof_plan_desc){.interval_clocks = 130000}), 9);
   assert_int_equal(exponent_for((struct gpuprof_plan_desc){.long_run = true}), 12);
   assert_int_equal(exponent_for((struct gpuprof_plan_desc){.for_queries = true}), 19);

   /* One less would be over the kernel's default rate. */
   use_chip("tgl");
   assert_int_equal(exponent_for_ns(10000), 7);
   assert_int_equal(exponent_for_ns(1000000), 13);

   /* Its reports count two for each of the timestamp's ticks. */
   use_chip("dg2");
   assert_int_equal(exponent_for_ns(1000000), 14);
   assert_int_equal(test_plan->info.interval_ns, 853333);
}

static void
test_haswell_takes_the_clock_of_its_set(void **state)
{
   use_chip("hsw");
   assert_int_equal(load_xml(METRICS(SET("S", COUNTER("GpuCoreClocks", "C 7 READ")))), 0);
   assert_int_equal(plan("S"), 0);
   assert_int_equal(test_plan->layout.signals[INTEL_SIGNAL_GPU_CLOCK].low.offset_B, 4 * 63);
   assert_int_equal(plan("Basic"), 0);
   assert_int_equal(test_plan->layout.signals[INTEL_SIGNAL_GPU_CLOCK].low.offset_B, 4 * 58);
}

static void
test_intel_has_no_streams_and_amd_no_sets(void **state)
{
   const struct gpuprof_driver_ops ops = {.struct_size = sizeof(ops)};
   struct gpuprof_stream *stream;

   use_chip("tgl");
   assert_int_equal(plan(NULL), 0);
   assert_int_equal(gpuprof_stream_create(test_plan, 1 << 20, &ops, NULL, &stream), -ENOTSUP);
   assert_logged("use a monitor");

   if (HAVE_AMD) {
      use_chip("navi21");
      assert_int_equal(gpuprof_catalog_load_metrics(test_catalog, "/nonexistent"), 0);
      assert_null(gpuprof_catalog_get_set(test_catalog, 0));
   }
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      METRICS_TEST(test_basic_is_the_default_before_xe2),
      METRICS_TEST(test_xe2_has_no_basic_and_says_so),
      METRICS_TEST(test_fixed_counters_read_nothing_that_is_configured),
      METRICS_TEST(test_a_list_chooses_one_set),
      METRICS_TEST(test_two_sets_are_refused),
      METRICS_TEST(test_an_unknown_set_lists_the_known_ones),
      METRICS_TEST(test_a_plan_reads_only_its_own_set),
      METRICS_TEST(test_counters_may_share_a_name_with_their_set_or_a_raw_counter),
      METRICS_TEST(test_perfcnt_is_only_in_queries),
      METRICS_TEST(test_raw_counters_in_a_list),
      METRICS_TEST(test_a_counter_file_builds_on_any_set),
      METRICS_TEST(test_intervals),
      METRICS_TEST(test_haswell_takes_the_clock_of_its_set),
      METRICS_TEST(test_intel_has_no_streams_and_amd_no_sets),
   };
   return cmocka_run_group_tests(tests, NULL, NULL);
}
