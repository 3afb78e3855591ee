/* SPDX-License-Identifier: MIT */

/* Selects, muxsels and sample layouts, above all where Mesa and PAL disagree. The expected values
 * are worked out by hand from PAL's gfx9PerfExperiment.cpp and gfx12PerfExperiment.cpp.
 */

#include <errno.h>

#include "amd/ac_spm.h"
#include "fixtures.h"
#include "unit.h"

static struct ac_spm spm;

static int
try_plan(const struct ac_chip *chip, const struct gp_event *events, uint32_t num_events)
{
   ac_destroy_spm(&spm);
   return ac_init_spm(chip, events, num_events, 4096, &spm);
}

#define plan(chip, ...) assert_int_equal(try_plan(chip_named(chip), EVENTS(__VA_ARGS__)), 0)

/* Plan a block's events from 1 up. The first num_wide are 32-bit. */
static int
try_many(const char *chip, struct gp_event event, uint32_t count, uint32_t num_wide)
{
   struct gp_event events[32];

   for (uint32_t i = 0; i < count; i++) {
      events[i] = event;
      events[i].id = i + 1;
      events[i].wide = i < num_wide;
   }
   return try_plan(chip_named(chip), events, count);
}

static const struct gp_signal *
signal_at(uint32_t index)
{
   assert_in_range(index, 0, spm.layout.num_signals - 1);
   return &spm.layout.signals[index];
}

static uint16_t
muxsel_of(struct gp_field field)
{
   return spm.muxsels[field.offset_B / 2];
}

static const uint32_t *
selects_of(uint32_t module)
{
   return ac_spm_get_unit(&spm, spm.counters.data)->selects[module];
}

static void
a_second_module_has_its_own_wires(void **state)
{
   assert_int_equal(try_many("navi21", (struct gp_event){"GL2C", .instance = 3}, 8, 0), 0);

   for (uint32_t i = 0; i < 8; i++) {
      assert_int_equal(muxsel_of(signal_at(i)->low), 0x1a00 + i);
      assert_int_equal(signal_at(i)->low.offset_B / AC_SPM_LINE_B, i % 2);
   }
   assert_int_equal(selects_of(1)[0], 0x00101805);
   assert_int_equal(selects_of(1)[1], 0x00002007);
}

static void
a_wgp_starts_at_bit_6_of_its_muxsel(void **state)
{
   plan("navi31", {"SQ_WGP", 4, 7});
   assert_int_equal(muxsel_of(signal_at(0)->low), 17 << 11 | 1 << 10 | 3 << 6);
}

static void
sq_streams_both_halves(void **state)
{
   plan("navi21", {"SQ", 4, 0}, {"SQ", 5, 0});
   assert_int_equal(muxsel_of(signal_at(1)->low), 0x0242);
   assert_int_equal(muxsel_of(signal_at(1)->high), 0x0243);
   assert_int_equal(signal_at(1)->high.offset_B, signal_at(1)->low.offset_B + AC_SPM_LINE_B);
   assert_int_equal(selects_of(0)[0], 0x00300004);

   plan("navi10", {"SQ", 4, 0});
   assert_int_equal(selects_of(0)[0], 0x0030f004);
}

static void
sq_has_its_own_selects_from_gfx11(void **state)
{
   assert_int_equal(ac_chip_get_block(chip_named("navi31"), AC_BLOCK_SQ)->modules[0].select_reg,
                    0x36740);
   assert_int_equal(ac_chip_get_block(chip_named("navi48"), AC_BLOCK_SQ)->modules[7].select_reg,
                    0x3675c);
}

static void
global_blocks_past_15_are_reached(void **state)
{
   plan("navi21", {"GE2_DIST", 1, EVERY});
   assert_int_equal(muxsel_of(signal_at(0)->low), 18 << 6);

   plan("navi48", {"EA_SE", 1, 31});
   assert_int_equal(muxsel_of(signal_at(0)->low), 19 << 11 | 31 << 5);
}

static void
levels_are_not_clamped(void **state)
{
   plan("navi21", {"SQ", 7, 0});
   assert_int_equal(selects_of(0)[0], 0x00400007);
   assert_int_equal(signal_at(0)->kind, GP_SIGNAL_LEVEL);
   assert_false(gp_signal_is_saturated(signal_at(0), UINT32_MAX));

   plan("navi31", {"SQ_WGP", 7, 0}, {"SQ_WGP", 8, 0});
   assert_int_equal(selects_of(0)[0], 0x00200007);
   assert_true(gp_signal_is_saturated(signal_at(1), 0xffff));
   assert_false(gp_signal_is_saturated(signal_at(1), 0xfffe));
}

static void
a_module_never_mixes_widths(void **state)
{
   plan("navi21", {"TCP", 1, 0}, {"TCP", 2, 0, true}, {"TCP", 3, 0}, {"TCP", 4, 0});
   assert_int_equal(selects_of(0)[0], 0x00300002);
   assert_int_equal(selects_of(0)[1], 0x00000001);
   assert_int_equal(selects_of(1)[0], 0x00101003);
   assert_int_equal(signal_at(0)->high.size_B, 2);
   assert_int_equal(signal_at(2)->high.size_B, 0);
}

static void
a_long_interval_widens_wgp_counters_while_there_is_room(void **state)
{
   struct gp_event events[10];
   for (uint32_t i = 0; i < ARRAY_SIZE(events); i++)
      events[i] = (struct gp_event){"SQ_WGP", 0x10 + i, 0};

   static const struct {
      uint32_t interval_clocks, num_events, num_wide;
   } cases[] = {{16383, 6, 0}, {16384, 6, 6}, {32768, 10, 6}};

   for (unsigned i = 0; i < ARRAY_SIZE(cases); i++) {
      ac_destroy_spm(&spm);
      assert_int_equal(ac_init_spm(chip_named("navi31"), events, cases[i].num_events,
                                   cases[i].interval_clocks, &spm),
                       0);
      for (uint32_t j = 0; j < cases[i].num_events; j++)
         assert_int_equal(signal_at(j)->event.wide, j < cases[i].num_wide);
   }
}

static void
repeated_events_share_a_counter(void **state)
{
   plan("navi21", {"GL2C", 3, 5, true}, {"GL2C", 3, EVERY}, {"gl2c", 3, EVERY});
   assert_int_equal(spm.layout.num_signals, 16);
   assert_int_equal(signal_at(4)->high.size_B, 0);
   assert_int_equal(signal_at(5)->high.size_B, 2);
}

static void
each_generation_sizes_its_samples(void **state)
{
   /* One global line, and two for the SE that has a 32-bit counter. */
   plan("navi21", {"SQ", 4, 2});
   assert_int_equal(ac_spm_get_sample_size(&spm), (1 + 2) * 32);
   assert_int_equal(signal_at(0)->low.offset_B, 32);

   plan("navi31", {"SQ", 4, 2});
   assert_int_equal(ac_spm_get_sample_size(&spm), (1 + 6 * 2) * 32);
   assert_int_equal(signal_at(0)->low.offset_B, (1 + 2 * 2) * 32);

   /* With the timestamp, 32 low halves need three even lines. */
   plan("navi48", {"GL2C", 3, EVERY});
   assert_int_equal(ac_spm_get_sample_size(&spm), (5 + 4 * 5) * 32);
}

static void
a_harvested_gfx11_engine_keeps_its_place(void **state)
{
   struct gpuprof_amd_chip_desc desc = chip_named("navi31")->desc;
   desc.cu_mask[1][0] = desc.cu_mask[1][1] = 0;

   assert_int_equal(try_plan(chip_from_desc(&desc), EVENTS({"SQ", 4, EVERY})), 0);
   assert_int_equal(spm.layout.num_signals, 5);
   assert_int_equal(ac_spm_get_sample_size(&spm), (1 + 6 * 2) * 32);
   assert_int_equal(signal_at(1)->low.offset_B, (1 + 2 * 2) * 32);
}

static void
a_full_block_is_refused_with_its_limit(void **state)
{
   static const struct {
      const char *chip;
      struct gp_event event;
      uint32_t fits, num_wide;
      const char *message;
   } cases[] = {
      {"navi21", {"TA"}, 4, 0, "TA streams at most 4 events (2 if 32-bit)"},
      {"navi21", {"TA"}, 2, 1, "need 0x1:32 0x2 0x3;"},
      {"navi21", {"GL2C"}, 6, 2, "GL2C streams at most 8 events"},
      {"navi21", {"SQ"}, 16, 0, "SQ streams at most 16 events on navi21"},
      {"navi31", {"SQ"}, 8, 0, "SQ streams at most 8 events"},
      {"navi31", {"SQ_WGP"}, 16, 0, "SQ_WGP streams at most 16 events (8 if 32-bit)"},
      {"navi31", {"SQ_WGP"}, 13, 3, "SQ_WGP"},
      {"navi48", {"SPI"}, 24, 0, "SPI streams at most 24 events"},
   };

   for (unsigned i = 0; i < ARRAY_SIZE(cases); i++) {
      assert_int_equal(try_many(cases[i].chip, cases[i].event, cases[i].fits, cases[i].num_wide),
                       0);
      assert_int_equal(
         try_many(cases[i].chip, cases[i].event, cases[i].fits + 1, cases[i].num_wide), -ENOSPC);
      assert_message_has(cases[i].message);
   }
}

static void
a_full_muxsel_ram_is_refused(void **state)
{
   /* Sixteen events on the 64 CUs of an engine fill its 64 lines exactly. */
   struct gpuprof_amd_chip_desc desc = chip_named("navi21")->desc;
   desc.cu_mask[0][0] = desc.cu_mask[0][1] = UINT32_MAX;
   const struct ac_chip *chip = chip_from_desc(&desc);

   struct gp_event events[17] = {[16] = {"SQ", 4, EVERY}};
   for (uint32_t i = 0; i < 4; i++) {
      events[4 * i + 0] = (struct gp_event){"TCP", i, EVERY};
      events[4 * i + 1] = (struct gp_event){"TCP", i + 4, EVERY};
      events[4 * i + 2] = (struct gp_event){"TA", i, EVERY};
      events[4 * i + 3] = (struct gp_event){"TD", i, EVERY};
   }

   assert_int_equal(try_plan(chip, events, 16), 0);
   assert_int_equal(spm.segments[0].num_lines, 64);
   assert_int_equal(try_plan(chip, events, 17), -ENOSPC);
   assert_message_has("a shader engine would take 66 lines of 16 values, and navi21 allows 64");
}

static void
the_interval_has_bounds(void **state)
{
   static const struct {
      uint64_t clocks;
      int result;
   } cases[] = {{31, -ERANGE}, {32, 0}, {65535, 0}, {65536, -ERANGE}, {(1ull << 32) + 64, -ERANGE}};

   for (unsigned i = 0; i < ARRAY_SIZE(cases); i++) {
      ac_destroy_spm(&spm);
      assert_int_equal(
         ac_init_spm(chip_named("navi10"), EVENTS({"CPF", 1, 0}), cases[i].clocks, &spm),
         cases[i].result);
   }
   assert_message_has("32 to 65535");
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      CHIP_TEST(a_second_module_has_its_own_wires),
      CHIP_TEST(a_wgp_starts_at_bit_6_of_its_muxsel),
      CHIP_TEST(sq_streams_both_halves),
      CHIP_TEST(sq_has_its_own_selects_from_gfx11),
      CHIP_TEST(global_blocks_past_15_are_reached),
      CHIP_TEST(levels_are_not_clamped),
      CHIP_TEST(a_module_never_mixes_widths),
      CHIP_TEST(a_long_interval_widens_wgp_counters_while_there_is_room),
      CHIP_TEST(repeated_events_share_a_counter),
      CHIP_TEST(each_generation_sizes_its_samples),
      CHIP_TEST(a_harvested_gfx11_engine_keeps_its_place),
      CHIP_TEST(a_full_block_is_refused_with_its_limit),
      CHIP_TEST(a_full_muxsel_ram_is_refused),
      CHIP_TEST(the_interval_has_bounds),
   };
   const int failures = cmocka_run_group_tests(tests, NULL, NULL);

   ac_destroy_spm(&spm);
   return failures;
}
