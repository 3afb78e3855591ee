/* SPDX-License-Identifier: MIT */

/* MDAPI's structs on every kind of chip, by the offsets at which Intel's library reads them. */

#include <errno.h>
#include <string.h>

#include "fixture.h"
#include "unit.h"

#define MAX_QWORDS 128
#define UNTOUCHED  0xa5

struct shape {
   uint32_t size_B;
   /* In qwords. */
   uint32_t first_counter;
   uint32_t b0;
   uint32_t begin;
   uint32_t status;
};

/* From the begin time, in qwords. */
enum {
   EVENTS = 3,
   MARKER,
   SLICE_HZ = 6,
   UNSLICE_HZ
};

static struct shape
get_shape(const struct fixture *fixture)
{
   if (fixture->verx10 >= 200)
      return (struct shape){880, 2, 50, 0x290 / 8, 0x2d0 / 8};
   if (fixture->verx10 >= 125)
      return (struct shape){688, 2, 40, 0x1c0 / 8, 0x210 / 8};
   if (fixture->verx10 >= 80)
      return (struct shape){fixture->verx10 >= 90 ? 672 : 536, 2, 38, 0x1b0 / 8, 0x200 / 8};
   return (struct shape){536, 1, 46, 0, 0x200 / 8};
}

static uint64_t
get_hz(const struct fixture *fixture)
{
   return gpuprof_chip_get_info(fixture->chip)->timestamp_hz;
}

static void
add(struct fixture *fixture, const uint64_t *qwords, uint64_t begin_ticks, uint64_t end_ticks)
{
   assert_int_equal(gpuprof_result_add_mdapi(fixture->result, qwords, get_shape(fixture).size_B,
                                             begin_ticks, end_ticks),
                    0);
}

static void
write_struct(const struct fixture *fixture, uint64_t *qwords)
{
   assert_int_equal(gpuprof_result_write_mdapi(fixture->result, qwords, get_shape(fixture).size_B),
                    0);
}

static void
sizes(struct fixture *fixture)
{
   const uint32_t size_B = get_shape(fixture).size_B;
   uint8_t bytes[1024], untouched[1024];

   assert_int_equal(gpuprof_mdapi_get_size_B(fixture->chip), size_B);
   assert_int_equal(gpuprof_mdapi_get_mesa_size_B(fixture->chip), size_B == 688 ? 672 : size_B);

   memset(bytes, UNTOUCHED, sizeof(bytes));
   memset(untouched, UNTOUCHED, sizeof(untouched));
   assert_int_equal(gpuprof_result_write_mdapi(fixture->result, bytes, size_B - 1), -ENOSPC);
   assert_memory_equal(bytes, untouched, sizeof(bytes));
   assert_int_equal(gpuprof_result_add_mdapi(fixture->result, bytes, size_B - 1, 0, 0), -EINVAL);
   assert_int_equal(gpuprof_result_add_mdapi(fixture->result, bytes, size_B + 8, 0, 0), -EINVAL);

   assert_int_equal(gpuprof_result_write_mdapi(fixture->result, bytes + 1, size_B + 8), 0);
   memset(untouched + 1, 0, size_B);
   assert_memory_equal(bytes, untouched, sizeof(bytes));
}

static void
places_and_round_trip(struct fixture *fixture)
{
   const struct shape shape = get_shape(fixture);
   const uint32_t b0 = fixture->num_signals - 16;
   struct gp_totals query = {.values = (uint64_t[GP_MAX_TOTALS]){0},
                             .begin_ticks = 90 * get_hz(fixture) + 1};
   uint64_t first[MAX_QWORDS] = {0}, second[MAX_QWORDS] = {0};

   /* Sums are wider than their counters. */
   for (uint32_t i = 0; i < fixture->num_signals; i++)
      query.values[i] = UINT64_C(1) << 45 | i;
   query.values[INTEL_SIGNAL_GPU_TIME] = 30 * get_hz(fixture) + 7;
   intel_result_add(fixture->result, &query,
                    (struct intel_query_info){.user_marker = FAKE_MARKER,
                                              .core_hz = 900,
                                              .slice_hz = 5,
                                              .context = 3,
                                              .num_intervals = 1000,
                                              .split = true});
   write_struct(fixture, first);

   assert_int_equal(first[0], 30000000000 + 7000000000 / get_hz(fixture));
   for (uint32_t i = INTEL_SIGNAL_COUNTERS; i < fixture->num_signals; i++) {
      assert_int_equal(first[i < b0 ? shape.first_counter + i - 2 : shape.b0 + i - b0],
                       query.values[i]);
   }
   assert_memory_equal(&first[shape.status], ((uint64_t[]){1, 900, UINT64_C(1000) << 32 | 3}), 24);
   if (shape.begin) {
      assert_int_equal(first[1], query.values[INTEL_SIGNAL_GPU_CLOCK]);
      assert_int_equal(first[shape.begin], 90000000000 + 1000000000 / get_hz(fixture));
      assert_int_equal(first[shape.begin + MARKER], FAKE_MARKER);
   }

   gpuprof_result_reset(fixture->result);
   add(fixture, first, 0, 0);
   write_struct(fixture, second);
   assert_memory_equal(first, second, sizeof(first));
   assert_int_equal(fixture->result->totals.duration_ticks, query.values[INTEL_SIGNAL_GPU_TIME]);
   assert_int_equal(gpuprof_result_get_flags(fixture->result), 0);
}

static void
repairs_and_sums(struct fixture *fixture)
{
   const struct shape shape = get_shape(fixture);
   uint64_t stock[MAX_QWORDS] = {UINT64_MAX / 3}, ours[MAX_QWORDS];
   const uint64_t b0 = fixture->verx10 >= 200 ? 77 : 77 - (UINT64_C(1) << 32);

   stock[shape.b0] = b0;
   stock[shape.status + 2] = UINT64_C(1) << 32;
   if (shape.begin)
      stock[shape.begin + SLICE_HZ] = stock[shape.begin + UNSLICE_HZ] = 0x1e547fa0d;

   add(fixture, stock, 1000, 3000);
   add(fixture, stock, (UINT64_C(1) << 36) - 100, 200);
   write_struct(fixture, ours);

   assert_int_equal(ours[0], 2300 * UINT64_C(1000000000) / get_hz(fixture));
   assert_int_equal(ours[shape.b0], 2 * 77);
   assert_int_equal(ours[shape.status + 2], UINT64_C(2) << 32);
   assert_int_equal(fixture->result->totals.begin_ticks, 1000);
   assert_int_equal(gpuprof_result_get_flags(fixture->result), 0);
   if (shape.begin)
      assert_int_equal(ours[shape.begin + SLICE_HZ] | ours[shape.begin + UNSLICE_HZ], 0);

   stock[shape.status + 1] = 300000000;
   add(fixture, stock, 1, 5 * get_hz(fixture));
   assert_int_equal(gpuprof_result_get_flags(fixture->result),
                    GPUPROF_FLAG_UNSTABLE_CLOCK |
                       (fixture->verx10 < 200 ? GPUPROF_FLAG_WRAPPED : 0));
}

static void
results_add_up_as_their_queries(struct fixture *fixture)
{
   const struct intel_query_info infos[] = {
      {.core_hz = 300, .num_intervals = 2, .errors = INTEL_QUERY_REPORT_LOST, .split = true},
      {.core_hz = 900, .num_intervals = 3},
   };
   uint64_t direct[MAX_QWORDS] = {0}, summed[MAX_QWORDS] = {0};
   struct gpuprof_result *part, *sum;

   assert_int_equal(gpuprof_result_create(fixture->plan, &part), 0);
   assert_int_equal(gpuprof_result_create(fixture->plan, &sum), 0);
   for (uint32_t i = 0; i < ARRAY_SIZE(infos); i++) {
      struct gp_totals query = {.values = (uint64_t[GP_MAX_TOTALS]){10, 20, 30}};

      intel_result_add(fixture->result, &query, infos[i]);
      gpuprof_result_reset(part);
      intel_result_add(part, &query, infos[i]);
      assert_int_equal(gpuprof_result_add_result(sum, part), 0);
   }

   write_struct(fixture, direct);
   assert_int_equal(gpuprof_result_write_mdapi(sum, summed, sizeof(summed)), 0);
   assert_memory_equal(direct, summed, sizeof(direct));
   assert_int_equal(summed[get_shape(fixture).status + 2] >> 32, 5);
   assert_int_equal(gpuprof_result_get_flags(sum), GPUPROF_FLAG_LOST | GPUPROF_FLAG_UNSTABLE_CLOCK);
   gpuprof_result_destroy(part);
   gpuprof_result_destroy(sum);
}

static void
stored_doubts(struct fixture *fixture)
{
   const struct shape shape = get_shape(fixture);
   static const struct {
      uint64_t overrun, errors, flags;
   } cases[] = {
      {1, 0, GPUPROF_FLAG_LOST},
      {0, 0x01, GPUPROF_FLAG_LOST},
      {0, 0x02, GPUPROF_FLAG_WRAPPED},
      {0, 0x08, GPUPROF_FLAG_LOST},
      {0, 0x10, 0},
   };

   for (uint32_t i = 0; fixture->verx10 >= 90 && i < ARRAY_SIZE(cases); i++) {
      uint64_t stored[MAX_QWORDS] = {0}, written[MAX_QWORDS] = {0};

      stored[shape.begin + EVENTS] = cases[i].overrun << 32 | 9;
      stored[shape.size_B / 8 - 1] = cases[i].errors << 32;
      gpuprof_result_reset(fixture->result);
      add(fixture, stored, 0, 0);
      write_struct(fixture, written);
      assert_int_equal(gpuprof_result_get_flags(fixture->result), cases[i].flags);
      assert_memory_equal(stored, written, sizeof(stored));
   }
}

static void
read_mesas_struct(struct fixture *fixture)
{
   struct intel_plan *hw = fixture->plan->hw;
   const uint32_t num_mux = hw->config[INTEL_REGISTERS_MUX].count;
   uint64_t stock[672 / 8] = {0}, ours[MAX_QWORDS];

   for (uint32_t i = 2; i < 54; i++)
      stock[i] = i;
   stock[0x208 / 8] = 900;

   for (uint32_t has_mux = 0; has_mux < 2; has_mux++) {
      hw->config[INTEL_REGISTERS_MUX].count = has_mux;
      gpuprof_result_reset(fixture->result);
      assert_int_equal(gpuprof_result_add_mdapi(fixture->result, stock, sizeof(stock), 1, 2), 0);
      write_struct(fixture, ours);

      /* A36 and A37 were in the place of B0 and B1, and C6 and C7 nowhere. */
      for (uint32_t i = 2; i < 56; i++)
         assert_int_equal(ours[i], i < 54 ? i : 0);
      assert_int_equal(ours[0x218 / 8], 900);
      assert_int_equal(gpuprof_result_get_flags(fixture->result), has_mux ? GPUPROF_FLAG_LOST : 0);
   }
   hw->config[INTEL_REGISTERS_MUX].count = num_mux;
}

static void
mesas_struct_on_dg2_and_mtl(void **state)
{
   for_chip("dg2", read_mesas_struct);
   for_chip("mtl", read_mesas_struct);
}

static void
newer_mesa(struct fixture *fixture)
{
   const struct shape shape = get_shape(fixture);
   uint64_t stock[MAX_QWORDS] = {0}, ours[MAX_QWORDS];

   /* On the chips that it misreads, an A counter has carried in a query of 2^30 clocks. */
   stock[1] = 1 << 30;
   stock[shape.b0] = 0x100;
   stock[shape.b0 + 8] = 77;

   for (uint32_t minor = 1; minor <= 2; minor++) {
      const bool misread = minor == 2 && fixture->verx10 >= 80 && fixture->verx10 < 120;

      gpuprof_result_set_mesa_version(fixture->result, 24, minor);
      gpuprof_result_reset(fixture->result);
      add(fixture, stock, 1, 2);
      write_struct(fixture, ours);
      assert_int_equal(ours[shape.b0], misread ? 77 : 0x100);
      assert_int_equal(ours[shape.b0 + 8], misread ? 0 : 77);
      assert_int_equal(gpuprof_result_get_flags(fixture->result),
                       misread ? GPUPROF_FLAG_WRAPPED : 0);
   }
}

static void
run_statistics(const struct gpuprof_chip *chip, enum gpuprof_query_point point,
               struct fake_memory *memory)
{
   static struct fake_moment moment;
   uint32_t commands[256];

   /* Each register advances by 2^34 and four times its offset. */
   for (uint32_t reg = 0x2290; reg < 0x2350; reg += 8) {
      moment.registers[reg / 4] = point == GPUPROF_QUERY_END ? 4 * reg - 1 : UINT32_MAX;
      moment.registers[reg / 4 + 1] = point == GPUPROF_QUERY_END ? 5 : 0;
   }

   const uint32_t size_dw =
      gpuprof_intel_emit_statistics(chip, fake_get_address(chip), point, commands);
   assert_int_equal(gpuprof_intel_emit_statistics(chip, 0, point, NULL), size_dw);
   assert_true(
      fake_run(chip, commands, size_dw, &moment, memory, GPUPROF_INTEL_STATISTICS_QUERY_B));
}

static void
statistics(struct fixture *fixture)
{
   static const uint64_t registers[] = {0x2310, 0x2318, 0x2320, 0x2328, 0x2330, 0x2338,
                                        0x2340, 0x2348, 0x2300, 0x2308, 0x2290, 0x2290};
   const struct gpuprof_chip *chip = fixture->chip;
   const uint32_t size_B = fixture->verx10 >= 100 ? 96 : 88;
   struct fake_memory memory = {0};
   uint64_t values[13] = {0};

   assert_int_equal(gpuprof_mdapi_get_statistics_size_B(chip), size_B);
   run_statistics(chip, GPUPROF_QUERY_BEGIN, &memory);
   assert_int_equal(gpuprof_mdapi_write_statistics(chip, memory.bytes, values, size_B), -ENODATA);
   run_statistics(chip, GPUPROF_QUERY_END, &memory);
   assert_int_equal(gpuprof_mdapi_write_statistics(chip, memory.bytes, values, size_B - 1),
                    -ENOSPC);
   assert_int_equal(values[0], 0);

   assert_int_equal(gpuprof_mdapi_write_statistics(chip, memory.bytes, values, sizeof(values)), 0);
   for (uint32_t i = 0; i < size_B / 8; i++) {
      const uint32_t divisor = i == 7 && fixture->verx10 < 90 ? 4 : 1;

      assert_int_equal(values[i], ((UINT64_C(1) << 34) + 4 * registers[i]) / divisor);
   }
   assert_int_equal(values[size_B / 8], 0);
}

static void
another_vendors_result(void **state)
{
   const struct gpuprof_plan_desc desc = {sizeof(desc), "Waves", .for_queries = true};
   struct fixture amd = {0};
   uint64_t qwords[MAX_QWORDS] = {0};

   if (gpuprof_chip_create_from_name("navi21", NULL, &amd.chip))
      skip();
   assert_int_equal(gpuprof_catalog_create(amd.chip, &amd.catalog), 0);
   assert_int_equal(gpuprof_plan_create(amd.catalog, &desc, &amd.plan), 0);
   assert_int_equal(gpuprof_result_create(amd.plan, &amd.result), 0);

   gpuprof_result_set_mesa_version(amd.result, 25, 0);
   assert_int_equal(gpuprof_result_write_mdapi(amd.result, qwords, sizeof(qwords)), -ENOTSUP);
   assert_int_equal(gpuprof_result_add_mdapi(amd.result, qwords, 672, 0, 0), -ENOTSUP);

   gpuprof_result_destroy(amd.result);
   gpuprof_plan_destroy(amd.plan);
   gpuprof_catalog_destroy(amd.catalog);
   gpuprof_chip_destroy(amd.chip);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      CHIP_TEST(sizes),
      CHIP_TEST(places_and_round_trip),
      CHIP_TEST(repairs_and_sums),
      CHIP_TEST(stored_doubts),
      CHIP_TEST(results_add_up_as_their_queries),
      cmocka_unit_test(mesas_struct_on_dg2_and_mtl),
      CHIP_TEST(newer_mesa),
      CHIP_TEST(statistics),
      cmocka_unit_test(another_vendors_result),
   };

   return cmocka_run_group_tests(tests, NULL, NULL);
}
