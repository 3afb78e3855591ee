/* SPDX-License-Identifier: MIT */

/* Queries on made-up timelines, for every kind of chip. */

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <gpuprof/capture.h>

#include "fixture.h"
#include "unit.h"

#define MAX_REPORTS   64
#define OTHER_CONTEXT 0x40
#define VALID         (1u << 25 | 1u << 16)
#define SCOREBOARD    (1u << 1)

/* A GPU whose counters run at steady rates, and what the query should make of it. */
struct timeline {
   struct fixture *fixture;
   uint64_t global[GP_MAX_TOTALS];
   uint64_t own[GP_MAX_TOTALS];
   uint64_t expected[GP_MAX_TOTALS];
   bool in_query;
   bool other_runs;

   uint8_t reports[MAX_REPORTS][FAKE_REPORT_B];
   struct gpuprof_reports batches[MAX_REPORTS];
   uint32_t num_reports;
   struct fake_moment moment;
   struct fake_memory memory;
};

static struct timeline timeline;

static void
start(struct fixture *fixture)
{
   memset(&timeline, 0, sizeof(timeline));
   timeline.fixture = fixture;
   gpuprof_result_reset(fixture->result);

   /* Everything is about to wrap. */
   for (uint32_t i = 0; i < GP_MAX_TOTALS; i++) {
      timeline.global[i] = -(uint64_t)(random() % 5000);
      timeline.own[i] = -(uint64_t)(random() % 5000);
   }
}

static void
pass(uint64_t ticks)
{
   const struct fixture *fixture = timeline.fixture;

   for (uint32_t i = 0; i < fixture->num_signals; i++) {
      const struct gp_signal *signal = &fixture->hw->signals[i];
      const bool is_clock = signal->low.offset_B == fixture->hw->format->clock.offset_B;
      const uint64_t rate = is_clock ? 50 : (1 + i % 50) * (signal->high.size_B ? 99 : 1);

      timeline.global[i] += ticks * rate;
      if (!timeline.other_runs)
         timeline.own[i] += ticks * rate;
      if (!timeline.other_runs && timeline.in_query)
         timeline.expected[i] += ticks * rate;
   }
}

static struct gpuprof_reports *
report(uint32_t header)
{
   uint8_t *data = timeline.reports[timeline.num_reports];
   struct gpuprof_reports *batch = &timeline.batches[timeline.num_reports++];

   write_report(timeline.fixture, data, header, timeline.other_runs ? OTHER_CONTEXT : OWN_CONTEXT,
                timeline.global);
   *batch = (struct gpuprof_reports){sizeof(*batch), data, 1};
   return batch;
}

static struct gpuprof_reports *
sample(void)
{
   return report(VALID | INTEL_OA_REASON_TIMER);
}

static void
switch_context(void)
{
   timeline.other_runs = !timeline.other_runs;
   report(VALID | INTEL_OA_REASON_CONTEXT_SWITCH);
}

static void
run_on(enum gpuprof_query_point point, enum gpuprof_queue queue)
{
   const struct fixture *fixture = timeline.fixture;

   write_moment(fixture, &timeline.moment, timeline.global, timeline.own);
   assert_true(fake_run_query(fixture->chip, fixture->plan, point, queue, &timeline.moment,
                              &timeline.memory));
   timeline.in_query = point == GPUPROF_QUERY_BEGIN;
}

static void
run(enum gpuprof_query_point point)
{
   run_on(point, GPUPROF_QUEUE_GRAPHICS);
}

static int
add(void)
{
   return gpuprof_result_add_query(timeline.fixture->result, timeline.memory.bytes,
                                   timeline.batches, timeline.num_reports);
}

static void
expect(uint32_t flags)
{
   const struct gpuprof_result *result = timeline.fixture->result;

   assert_int_equal(add(), 0);
   for (uint32_t i = 0; i < result->plan->layout.num_signals; i++)
      assert_int_equal(result->totals.values[i], timeline.expected[i]);
   assert_int_equal(result->totals.duration_ticks, timeline.expected[INTEL_SIGNAL_GPU_TIME]);
   assert_int_equal(gpuprof_result_get_flags(result), flags);
}

static struct intel_query_info
get_info(void)
{
   return intel_result_get_info(&timeline.fixture->result->totals);
}

static void
both_queues(struct fixture *fixture)
{
   for (uint32_t queue = GPUPROF_QUEUE_GRAPHICS; queue <= GPUPROF_QUEUE_COMPUTE; queue++) {
      start(fixture);
      run_on(GPUPROF_QUERY_BEGIN, queue);
      pass(10000);
      run_on(GPUPROF_QUERY_END, queue);
      expect(0);
      assert_int_equal(get_info().user_marker, FAKE_MARKER);
      assert_int_equal(!(timeline.memory.stall & SCOREBOARD),
                       queue == GPUPROF_QUEUE_COMPUTE && fixture->verx10 >= 125);
   }
}

/* Seconds of work, so that the narrow counters go round many times. */
static void
random_timelines(struct fixture *fixture)
{
   const uint64_t period = MIN2(intel_result_get_wrap_ticks(fixture->hw), 20000000);

   srandom(1);
   for (uint32_t round = 0; round < 40; round++) {
      start(fixture);
      sample();
      for (uint32_t step = 0; step < 40; step++) {
         const uint64_t ticks = random() % period + 2;

         pass(ticks / 2);
         if (step == 3 || step == 36)
            run(step == 3 ? GPUPROF_QUERY_BEGIN : GPUPROF_QUERY_END);
         pass(ticks / 2);
         if (fixture->verx10 > 75 &&
             (step >= 3 && step < 35 ? random() % 3 == 0 : timeline.other_runs))
            switch_context();
         else
            sample();
      }
      expect(0);
   }
}

static void
sums(struct fixture *fixture)
{
   start(fixture);
   const uint64_t begin = timeline.global[0] & gp_signal_get_max(&fixture->hw->signals[0]);

   for (uint32_t i = 1; i <= 3; i++) {
      run(GPUPROF_QUERY_BEGIN);
      pass(7000);
      run(GPUPROF_QUERY_END);
      pass(500);
      expect(0);
      assert_int_equal(fixture->result->totals.num_queries, i);
      assert_int_equal(fixture->result->totals.begin_ticks, begin);
      assert_int_equal(get_info().num_intervals, i);
   }
}

static void
unfinished(struct fixture *fixture)
{
   start(fixture);
   assert_int_equal(add(), -ENODATA);
   run(GPUPROF_QUERY_BEGIN);
   assert_int_equal(add(), -ENODATA);
   run(GPUPROF_QUERY_END);

   /* With no OA stream open, the rest of the commands still run. */
   memset(timeline.memory.bytes + 64, 0, FAKE_MEMORY_B - 64);
   assert_int_equal(add(), -EIO);
   run(GPUPROF_QUERY_BEGIN);
   assert_int_equal(add(), -ENODATA);
   assert_int_equal(fixture->result->totals.num_queries, 0);
}

static void
losses(struct fixture *fixture)
{
   /* Two reports come before the query, two in it and two after it. */
   for (uint32_t lost = 0; lost < 6; lost++) {
      for (uint32_t restart = 0; restart < 2; restart++) {
         const bool matters = lost >= 2 && lost <= 4;

         start(fixture);
         for (uint32_t i = 0; i < 6; i++) {
            if (i == 2 || i == 4)
               run(i == 2 ? GPUPROF_QUERY_BEGIN : GPUPROF_QUERY_END);
            pass(100);
            sample();
            pass(100);
         }
         timeline.batches[lost].flags = GPUPROF_FLAG_LOST;
         timeline.batches[lost].starts_run = restart;
         expect(matters ? GPUPROF_FLAG_LOST : 0);
         assert_int_equal(get_info().overrun, matters && restart);
      }
   }
}

static void
too_long(struct fixture *fixture)
{
   start(fixture);
   run(GPUPROF_QUERY_BEGIN);
   pass(5 * gpuprof_chip_get_info(fixture->chip)->timestamp_hz);
   run(GPUPROF_QUERY_END);
   assert_int_equal(add(), 0);
   assert_int_equal(gpuprof_result_get_flags(fixture->result),
                    fixture->verx10 >= 200 ? 0 : GPUPROF_FLAG_WRAPPED);
}

static void
reports_in_the_same_tick(struct fixture *fixture)
{
   start(fixture);
   sample();
   timeline.global[INTEL_SIGNAL_COUNTERS]++;
   run(GPUPROF_QUERY_BEGIN);
   pass(100);
   run(GPUPROF_QUERY_END);
   timeline.global[INTEL_SIGNAL_COUNTERS]++;
   sample();
   expect(0);
   if (fixture->verx10 == 75)
      return;

   start(fixture);
   run(GPUPROF_QUERY_BEGIN);
   for (uint32_t i = 0; i < 3; i++) {
      switch_context();
      pass(100);
   }
   switch_context();
   run(GPUPROF_QUERY_END);
   expect(0);
   assert_true(get_info().split);
}

static void
reports_from_long_before(struct fixture *fixture)
{
   start(fixture);
   for (uint32_t i = 0; i < 3; i++) {
      sample();
      pass(UINT32_MAX / 8 * (fixture->verx10 == 125 ? 1 : 2));
   }
   run(GPUPROF_QUERY_BEGIN);
   pass(100);
   sample()->flags = GPUPROF_FLAG_LOST;
   pass(100);
   run(GPUPROF_QUERY_END);
   assert_int_equal(add(), 0);
   assert_int_equal(gpuprof_result_get_flags(fixture->result), GPUPROF_FLAG_LOST);
   assert_memory_equal(fixture->result->totals.values, timeline.expected,
                       fixture->result->plan->layout.num_signals * sizeof(uint64_t));
}

static void
missing_return(struct fixture *fixture)
{
   start(fixture);
   run(GPUPROF_QUERY_BEGIN);
   pass(100);
   switch_context();
   timeline.other_runs = false;
   pass(100);
   run(GPUPROF_QUERY_END);
   expect(fixture->verx10 == 75 ? 0 : GPUPROF_FLAG_LOST);
}

static void
frequencies(struct fixture *fixture)
{
   const bool known = strcmp(intel_chip(fixture->chip)->platform->family, "chv") != 0;
   const bool gen9 = fixture->verx10 >= 90;

   start(fixture);
   timeline.moment.registers[0xa01c / 4] = gen9 ? 60u << 23 : 20u << 7;
   run(GPUPROF_QUERY_BEGIN);
   pass(100);
   /* The slices' ratio is 0x81, and the rest's 60. */
   report(VALID | INTEL_OA_REASON_TIMER | 1 << 9 | 60);
   pass(100);
   timeline.moment.registers[0xa01c / 4] = gen9 ? 63u << 23 : 21u << 7;
   run(GPUPROF_QUERY_END);

   expect(known ? GPUPROF_FLAG_UNSTABLE_CLOCK : 0);
   assert_int_equal(get_info().core_hz, known ? 1050000000 : 0);
   assert_int_equal(get_info().unslice_hz, gen9 ? 1000000020 : 0);
   assert_int_equal(get_info().slice_hz, gen9 && fixture->verx10 < 125 ? 2150000043 : 0);
}

static void
plan_for_sampling(struct fixture *fixture)
{
   const struct gpuprof_plan_desc desc = {sizeof(desc), .counters = fixture->hw->set_name};
   struct gpuprof_result *result;
   struct gpuprof_plan *plan;

   assert_int_equal(gpuprof_plan_create(fixture->catalog, &desc, &plan), 0);
   assert_int_equal(gpuprof_plan_get_query_size_B(plan), 0);
   assert_int_equal(
      gpuprof_plan_get_query_packets_size_dw(plan, GPUPROF_QUERY_END, GPUPROF_QUEUE_GRAPHICS), 0);
   assert_int_equal(gpuprof_result_create(plan, &result), -ENOTSUP);
   gpuprof_plan_destroy(plan);
}

#define NUM_STORED 200

/* A query every so often, and the kernel's clocks with each from one of them on. */
struct schedule {
   uint64_t step_s;
   uint32_t first_with_clocks;
};

static void
store_queries(struct fixture *fixture, const char *path, const struct schedule *schedule)
{
   const struct gpuprof_writer_desc desc = {sizeof(desc), path, .force = true};
   const uint64_t hz = gpuprof_chip_get_info(fixture->chip)->timestamp_hz;
   const uint64_t clock_mask = fixture->verx10 >= 200 ? UINT64_MAX : (UINT64_C(1) << 36) - 1;
   struct gpuprof_writer *writer;

   assert_int_equal(gpuprof_writer_create(fixture->plan, &desc, &writer), 0);
   for (uint64_t i = 0; i < NUM_STORED; i++) {
      const uint64_t ticks = UINT64_C(0x3f0000000) + i * schedule->step_s * hz;
      const struct gpuprof_clocks clocks = {1 + i * schedule->step_s * 1000000000,
                                            ticks & clock_mask};
      const struct gpuprof_range_desc range = {sizeof(range), GPUPROF_RANGE_FRAME, i};

      start(fixture);
      timeline.global[INTEL_SIGNAL_GPU_TIME] = timeline.own[INTEL_SIGNAL_GPU_TIME] = ticks;
      run(GPUPROF_QUERY_BEGIN);
      pass(10000);
      run(GPUPROF_QUERY_END);
      assert_int_equal(add(), 0);
      if (i >= schedule->first_with_clocks)
         assert_int_equal(gpuprof_writer_add_clocks(writer, &clocks), 0);
      assert_int_equal(gpuprof_writer_add_result(writer, fixture->result, &range), 0);
   }
   assert_int_equal(gpuprof_writer_close(writer), 0);
}

static void
check_stored_times(const struct gpuprof_capture *capture, uint64_t hz,
                   const struct schedule *schedule)
{
   const struct gpuprof_reader_desc desc = {sizeof(desc), .rows = GPUPROF_ROWS_FRAMES};
   const uint64_t start_ticks = gpuprof_capture_get_info(capture)->start_ticks;
   const struct gpuprof_batch *batch;
   struct gpuprof_reader *reader;
   uint64_t num_rows = 0;

   assert_int_equal(gpuprof_reader_create(capture, &desc, &reader), 0);
   while (!gpuprof_reader_next(reader, &batch) && batch) {
      for (uint32_t row = 0; row < batch->num_rows; row++)
         assert_int_equal(llround(batch->ranges[row]->begin_ns / 1e9),
                          num_rows++ * schedule->step_s);
   }
   assert_int_equal(num_rows, NUM_STORED);
   gpuprof_reader_destroy(reader);

   for (uint32_t i = schedule->first_with_clocks; i < NUM_STORED; i++) {
      assert_int_equal(
         gpuprof_capture_get_clocks(capture, i - schedule->first_with_clocks)->gpu_ticks,
         start_ticks + hz * i * schedule->step_s);
   }
}

/* The reports' time wraps every few minutes, and the clocks' every hour or so. */
static void
hours_in_a_capture(struct fixture *fixture)
{
   static const struct schedule schedules[] = {
      {40, 0}, {40, 7}, {40, NUM_STORED}, {2400, 0}, {9000, 0}};
   char path[] = "/tmp/query_test.XXXXXX";

   close(mkstemp(path));
   for (size_t i = 0; i < ARRAY_SIZE(schedules); i++) {
      struct gpuprof_capture *capture;

      store_queries(fixture, path, &schedules[i]);
      assert_int_equal(gpuprof_capture_open(path, NULL, &capture), 0);
      check_stored_times(capture, gpuprof_chip_get_info(fixture->chip)->timestamp_hz,
                         &schedules[i]);
      gpuprof_capture_close(capture);
   }
   unlink(path);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      CHIP_TEST(both_queues),
      CHIP_TEST(random_timelines),
      CHIP_TEST(sums),
      CHIP_TEST(unfinished),
      CHIP_TEST(losses),
      CHIP_TEST(too_long),
      CHIP_TEST(reports_in_the_same_tick),
      CHIP_TEST(reports_from_long_before),
      CHIP_TEST(missing_return),
      CHIP_TEST(frequencies),
      CHIP_TEST(hours_in_a_capture),
      CHIP_TEST(plan_for_sampling),
   };

   return cmocka_run_group_tests(tests, NULL, NULL);
}
