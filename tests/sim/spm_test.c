/* SPDX-License-Identifier: MIT */

/* The SPM hardware of the chip that GPUPROF_SIM names. Registers and muxsels are spelled out here
 * as PAL would write them, not taken from the block tables.
 */

#include <string.h>

#include "bench.h"
#include "unit.h"

#define GROUPS      100
#define NUM_SAMPLES (SIM_AMD_WORK_UNIT_CLK / BENCH_INTERVAL_CLK)

#define AT(se, sa, instance) ((se) << 16 | (sa) << 8 | (instance))
#define MODE(mode)           REG_FIELD(PERF_CNTR_MODE, SPM_MODE_##mode)

#define GFX10_SE(block, sa, instance, counter) \
   ((instance) << 11 | (sa) << 10 | (block) << 6 | (counter))
#define GFX10_GLOBAL(block, instance, counter) GFX10_SE(block, 0, instance, counter)
#define GFX11(block, sa, instance, counter) \
   ((block) << 11 | (sa) << 10 | (instance) << 5 | (counter))

/* A 16-bit counter: how it is selected and read, and whose event it must then show. */
static const struct wiring {
   const char *chip;
   uint32_t grbm_index;
   uint32_t selects[2][2]; /* register and value */
   unsigned segment;
   uint16_t muxsel;
   const char *block; /* NULL if it must read 0 */
   unsigned se, sa, index, event;
} wirings[] = {
   /* clang-format off */
   /* CU 7 is the second of WGP 3, the first on the far side. A flat index names no CU. */
   {"navi10", AT(1, 1, 0x21), {{0x36d00, MODE(16BIT_CLAMP) | 9}},
    1, GFX10_SE(7, 1, 7, 0), "TCP", 1, 1, 7, 9},
   {"navi10", AT(1, 1, 7), {{0x36d00, MODE(16BIT_CLAMP) | 9}}, 1, GFX10_SE(7, 1, 7, 0)},
   /* The second module has wires 2 and 3. */
   {"navi10", GRBM_SE_BROADCAST | 5, {{0x36e08, MODE(16BIT_CLAMP)}, {0x36e0c, 0x23 << 10}},
    BENCH_GLOBAL, GFX10_GLOBAL(8, 5, 7), "GL2C", 0, 0, 5, 0x23},
   /* The second half of an RMI comes first on gfx10.1, and second later. */
   {"navi10", AT(0, 1, 1), {{0x3740c, MODE(16BIT_CLAMP) | 3}},
    0, GFX10_SE(11, 1, 1, 0), "RMI", 0, 1, 3, 3},
   {"navi21-harvested", AT(0, 1, 1), {{0x3740c, MODE(16BIT_CLAMP) | 3}},
    0, GFX10_SE(11, 1, 1, 4), "RMI", 0, 1, 3, 3},
   {"navi10", GRBM_BROADCAST_ALL, {{0x06330, MODE(16BIT_CLAMP) | 2}},
    BENCH_GLOBAL, GFX10_GLOBAL(9, 1, 4), "SDMA", 0, 0, 1, 2},
   /* Blocks from 16 on need the global muxsel's fifth bit. */
   {"navi21-harvested", AT(3, 0, 0), {{0x362d0, MODE(16BIT_CLAMP) | 1}},
    BENCH_GLOBAL, GFX10_GLOBAL(17, 3, 0), "GE2_SE", 3, 0, 0, 1},
   {"navi21-harvested", GRBM_BROADCAST_ALL, {{0x362d0, MODE(16BIT_CLAMP) | 1}},
    BENCH_GLOBAL, GFX10_GLOBAL(17, 1, 0)},
   {"navi21-harvested", AT(3, 1, 0x11), {{0x36b00, MODE(16BIT_CLAMP) | 0xf << 10}},
    3, GFX10_SE(5, 1, 9, 1), "TA", 3, 1, 9, 0xf},
   /* WGP 2 of this array is missing, and WGP 3 keeps its number. */
   {"navi22-uneven", GRBM_BROADCAST_ALL, {{0x36d00, MODE(16BIT_CLAMP) | 9}},
    0, GFX10_SE(7, 1, 4, 0)},
   {"navi22-uneven", AT(0, 1, 0x0c), {{0x36d00, MODE(16BIT_CLAMP) | 9}},
    0, GFX10_SE(7, 1, 6, 0), "TCP", 0, 1, 6, 9},
   {"navi22-uneven", GRBM_BROADCAST_ALL, {{0x36e00, MODE(16BIT_CLAMP) | 3}},
    BENCH_GLOBAL, GFX10_GLOBAL(8, 4, 0)},
   /* SQ_WGP's muxsel has the WGP one bit higher. SE 2 is missing but keeps its place. */
   {"navi31-harvested", AT(4, 1, 0x0c), {{0x3670c, MODE(16BIT_CLAMP) | 0x10e}},
    4, GFX11(17, 1, 3 << 1, 3), "SQ_WGP", 4, 1, 3, 0x10e},
   {"navi31-harvested", AT(4, 1, 0x0c), {{0x3670c, MODE(16BIT_CLAMP) | 0x10e}},
    4, GFX11(17, 1, 3, 3)},
   {"navi31-harvested", GRBM_BROADCAST_ALL, {{0x36e80, MODE(16BIT_CLAMP) | 0xe}},
    2, GFX11(12, 0, 0, 0)},
   {"gfx1151", AT(1, 0, 0x11), {{0x36c00, MODE(16BIT_CLAMP) | 0x74}},
    1, GFX11(6, 0, 9, 0), "TD", 1, 0, 9, 0x74},
   /* GL1C has two wires before gfx12, and eight there. */
   {"gfx1151", AT(0, 0, 2), {{0x36e98, MODE(16BIT_CLAMP) | 1}}, 0, GFX11(12, 0, 2, 12)},
   {"gfx1201", AT(0, 0, 2), {{0x36e98, MODE(16BIT_CLAMP) | 1}},
    0, GFX11(12, 0, 2, 12), "GL1C", 0, 0, 2, 1},
   {"gfx1201", GRBM_SE_BROADCAST | 31, {{0x36880, MODE(16BIT_CLAMP) | 1}},
    BENCH_GLOBAL, GFX11(19, 0, 31, 0), "EaSe", 0, 0, 31, 1},
   {"gfx1201", AT(2, 0, 0), {{0x36614, MODE(16BIT_CLAMP)}, {0x3662c, 7}},
    2, GFX11(8, 0, 0, 22), "SPI", 2, 0, 0, 7},
   /* clang-format on */
};

static uint64_t
expect(const struct sim_amd_unit *unit, unsigned event, unsigned sample)
{
   const struct sim_amd_work work = sim_amd_make_dispatch(SIM_WORK_DISPATCH, GROUPS, 64, 64);

   return sim_amd_count(bench.chip, unit, event, &work, sample * bench.interval_clk,
                        (sample + 1) * bench.interval_clk);
}

static void
finish_capture(void)
{
   emit_spm_start(&bench.gfx);
   emit_dispatch(&bench.gfx, GROUPS);
   emit_spm_stop(&bench.gfx);
   bench_run(&bench.gfx);
}

static void
capture(uint32_t select_register, uint32_t select)
{
   emit_spm_setup(&bench.gfx);
   emit_register(&bench.gfx, select_register, select);
   finish_capture();
}

static void
check_wiring(const struct wiring *wiring)
{
   const struct sim_amd_unit unit = {wiring->block ? sim_amd_find_block(bench.chip, wiring->block)
                                                   : NULL,
                                     wiring->se, wiring->sa, wiring->index};
   unsigned line = wiring->muxsel % 2;

   bench.muxsels[wiring->segment][line][15] = bench.muxsels[wiring->segment][!line][15] =
      wiring->muxsel;
   emit_spm_setup(&bench.gfx);
   emit_register(&bench.gfx, wiring->selects[0][0], 0);
   for (unsigned i = 0; i < 2 && wiring->selects[i][0]; i++)
      emit_select(&bench.gfx, wiring->grbm_index, wiring->selects[i][0], wiring->selects[i][1]);
   finish_capture();

   for (unsigned sample = 0; sample < NUM_SAMPLES; sample++) {
      uint64_t value = expect(&unit, wiring->event, sample);

      assert_int_equal(value != 0, wiring->block != NULL);
      assert_int_equal(bench_get_value(sample, wiring->segment, line, 15), value);
      if (value)
         assert_int_not_equal(bench_get_value(sample, wiring->segment, !line, 15), value);
   }
}

static void
selects_and_muxsels_lead_to_their_units(void **state)
{
   for (unsigned pass = 0; pass < 2; pass++) {
      bench.flaw = pass ? "extended-sizes" : NULL;
      for (size_t i = 0; i < ARRAY_SIZE(wirings); i++) {
         if (!strcmp(wirings[i].chip, bench.chip->name))
            check_wiring(&wirings[i]);
      }
   }
}

/* Puts both halves of a block's first wire in slot 8 of a segment. */
static void
connect_wire(unsigned segment, unsigned block, unsigned sa, unsigned instance)
{
   for (unsigned half = 0; half < 2; half++)
      bench.muxsels[segment][half][8] =
         bench_is_gfx10() ? GFX10_SE(block, sa, instance, half) : GFX11(block, sa, instance, half);
}

static uint32_t
get_wire(unsigned sample, unsigned segment)
{
   return bench_get_value(sample, segment, 0, 8) | (uint32_t)bench_get_value(sample, segment, 1, 8)
                                                      << 16;
}

static void
modes_clamp_or_run_on(void **state)
{
   const struct sim_amd_unit unit = {sim_amd_find_block(bench.chip, "GL2C")};
   uint64_t first = expect(&unit, SIM_AMD_WIDE_EVENT, 0),
            second = expect(&unit, SIM_AMD_WIDE_EVENT, 1);

   assert_true(second > UINT16_MAX);
   connect_wire(BENCH_GLOBAL, 8, 0, 0);

   capture(0x36e00, MODE(16BIT_CLAMP) | SIM_AMD_WIDE_EVENT | 3 << 10);
   assert_int_equal(get_wire(1, BENCH_GLOBAL), UINT16_MAX | expect(&unit, 3, 1) << 16);
   capture(0x36e00, MODE(16BIT_NO_CLAMP) | SIM_AMD_WIDE_EVENT);
   assert_int_equal((uint16_t)get_wire(1, BENCH_GLOBAL), (uint16_t)(first + second));
   capture(0x36e00, MODE(32BIT_CLAMP) | SIM_AMD_WIDE_EVENT);
   assert_int_equal(get_wire(1, BENCH_GLOBAL), second);
   capture(0x36e00, MODE(32BIT_NO_CLAMP) | SIM_AMD_WIDE_EVENT);
   assert_int_equal(get_wire(1, BENCH_GLOBAL), first + second);
   capture(0x36e00, MODE(OFF) | SIM_AMD_WIDE_EVENT);
   assert_int_equal(get_wire(1, BENCH_GLOBAL), 0);
}

static void
a_level_needs_an_unclamped_mode(void **state)
{
   const struct sim_amd_unit unit = {
      sim_amd_find_block(bench.chip, bench_is_gfx10() ? "SQ" : "SQ_WGP")};

   connect_wire(0, bench_is_gfx10() ? 9 : 17, 0, 0);
   capture(0x36700, MODE(32BIT_NO_CLAMP) | 7);
   for (unsigned sample = 0; sample < NUM_SAMPLES; sample++)
      assert_int_equal(get_wire(sample, 0), expect(&unit, 7, sample));

   capture(0x36700, MODE(32BIT_CLAMP) | 7);
   assert_true(get_wire(5, 0) < expect(&unit, 7, 5));
}

static void
a_counter_sees_only_the_simds_and_banks_selected(void **state)
{
   const struct sim_amd_unit unit = {
      sim_amd_find_block(bench.chip, bench_is_gfx10() ? "SQ" : "SQ_WGP")};
   bool has_banks = bench.chip->platform->generation == SIM_GFX10_1;
   unsigned event = bench_is_gfx10() ? 0x12c : 3;

   connect_wire(0, bench_is_gfx10() ? 9 : 17, 0, 0);
   emit_spm_setup(&bench.gfx);
   emit_register(&bench.gfx, 0x36700, 0);
   emit_select(&bench.gfx, AT(0, 0, 0), 0x36700, MODE(32BIT_CLAMP) | has_banks << 12 | event);
   finish_capture();
   assert_int_equal(get_wire(2, 0),
                    expect(&unit, event, 2) / (bench_is_gfx10() && !has_banks ? 1 : 4));
}

/* Counts an SQ event over whatever `emit_work` sends. The ids are for gfx10, gfx11 and gfx12. */
static uint64_t
count_sq_event(const unsigned ids[3], void (*emit_work)(void))
{
   unsigned generation = bench.chip->platform->generation;
   uint64_t total = 0;

   for (unsigned se = 0; se < bench.chip->count.ses; se++)
      connect_wire(se, 9, 0, 0);
   memset(bench.ring.words, 0, bench.ring.size_B);

   emit_spm_setup(&bench.gfx);
   emit_register(&bench.gfx, bench_is_gfx10() ? 0x36700 : 0x36740,
                 MODE(32BIT_CLAMP) | ids[bench_is_gfx10() ? 0 : generation - SIM_GFX10_3]);
   emit_spm_start(&bench.gfx);
   emit_work();
   emit_spm_stop(&bench.gfx);
   bench_run(&bench.gfx);

   for (unsigned sample = 0; sample < 8 * NUM_SAMPLES; sample++) {
      for (unsigned se = 0; se < bench.chip->count.ses; se++)
         total += sim_amd_count_wgps(bench.chip, se) ? get_wire(sample, se) : 0;
   }
   return total;
}

static const unsigned waves[] = {4, 0x14, 0x13}, threads[] = {8, 0x18, 0x16};

static void
emit_plain_dispatch(void)
{
   emit_dispatch(&bench.gfx, GROUPS);
}

/* 3 x 2 groups of 10 x 10 threads, of which the last column is 3 wide; as wave32. */
static void
emit_partial_groups(void)
{
   EMIT(&bench.gfx, SET_SH_REG, (R_00B81C_COMPUTE_NUM_THREAD_X - SI_SH_REG_OFFSET) / 4,
        10 | 3 << 16, 10 | 10 << 16, 1 | 1 << 16);
   EMIT(&bench.gfx, DISPATCH_DIRECT, 3, 2, 1,
        DISPATCH_COMPUTE_SHADER_EN | DISPATCH_PARTIAL_TG_EN | DISPATCH_CS_W32_EN);
}

/* 5 x 3 x 2 groups of 65 threads, then 2 instances of 100 vertices, both sized in memory. */
static void
emit_indirect_work(void)
{
   memcpy(bench.data.words, (uint32_t[]){5, 3, 2, 0, 100, 2}, 24);
   EMIT(&bench.gfx, SET_BASE, SET_BASE_INDIRECT_ARGUMENTS, HALVES(bench.data.address));
   EMIT(&bench.gfx, SET_SH_REG, (R_00B81C_COMPUTE_NUM_THREAD_X - SI_SH_REG_OFFSET) / 4, 65, 1, 1);
   EMIT(&bench.gfx, DISPATCH_INDIRECT, 0, DISPATCH_COMPUTE_SHADER_EN);
   EMIT(&bench.gfx, DRAW_INDIRECT, 16, 0, 0, 0);
}

static void
waves_and_threads_are_true(void **state)
{
   assert_int_equal(count_sq_event(waves, emit_plain_dispatch), GROUPS);
   assert_int_equal(count_sq_event(threads, emit_plain_dispatch), GROUPS * 64);
   assert_int_equal(count_sq_event(waves, emit_partial_groups), 2 * (4 + 4 + 1));
   assert_int_equal(count_sq_event(threads, emit_partial_groups), 23 * 20);
   assert_int_equal(count_sq_event(waves, emit_indirect_work), 30 * 2 + 4);
   assert_int_equal(count_sq_event(threads, emit_indirect_work), 30 * 65 + 200);
}

static void
each_enable_gates_counting(void **state)
{
   static const char *const flaws[] = {"no-stages", "no-sqg-events", "no-compute-enable",
                                       "no-clock"};

   for (size_t i = 0; i < ARRAY_SIZE(flaws) - !bench_is_gfx10(); i++) {
      bench.flaw = flaws[i];
      assert_int_equal(count_sq_event(waves, emit_plain_dispatch), 0);
   }
}

static uint64_t
get_timestamp(unsigned sample)
{
   uint64_t timestamp = 0;

   for (unsigned i = 0; i < 4; i++)
      timestamp |= (uint64_t)bench_get_value(sample, BENCH_GLOBAL, 0, i) << 16 * i;
   return timestamp;
}

static uint32_t
get_pointer_B(void)
{
   return bench.ring.words[0] * (bench.chip->platform->generation == SIM_GFX11 ? BENCH_LINE_B : 1);
}

static void
samples_come_at_the_interval_with_none_at_the_stop(void **state)
{
   unsigned clocks_per_tick =
      bench.chip->platform->shader_mhz / bench.chip->platform->reference_mhz;

   bench.interval_clk = 10000;
   capture(0x36e00, 0);
   assert_int_equal(get_pointer_B(), 6 * bench_get_sample_lines() * BENCH_LINE_B);
   assert_int_equal(get_timestamp(5) - get_timestamp(0), 50000 / clocks_per_tick);
   assert_int_equal(get_timestamp(6), 0);
}

static void
the_ring_wraps_past_its_header(void **state)
{
   uint32_t sample_B = bench_get_sample_lines() * BENCH_LINE_B;

   bench.ring_size_B = BENCH_LINE_B + 5 * sample_B;
   capture(0x36e00, 0);
   assert_int_equal(get_pointer_B(), NUM_SAMPLES % 5 * sample_B);
   assert_true(get_timestamp(0) > get_timestamp(4) && get_timestamp(4) > get_timestamp(1));

   bench.ring_size_B += BENCH_LINE_B;
   capture(0x36e00, 0);
   assert_int_equal(get_pointer_B(), sample_B - 3 * BENCH_LINE_B);
   assert_int_equal(bench.ring.words[bench.ring_size_B / 4], 0);
}

static void
from_gfx11_on_the_pointer_must_be_reset(void **state)
{
   capture(0x36e00, 0);
   uint32_t once_B = get_pointer_B();

   bench.flaw = "no-pointer-reset";
   capture(0x36e00, 0);
   assert_int_equal(get_pointer_B(), bench_is_gfx10() ? once_B : 2 * once_B);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      BENCH_TEST(selects_and_muxsels_lead_to_their_units),
      BENCH_TEST(modes_clamp_or_run_on),
      BENCH_TEST(a_level_needs_an_unclamped_mode),
      BENCH_TEST(a_counter_sees_only_the_simds_and_banks_selected),
      BENCH_TEST(waves_and_threads_are_true),
      BENCH_TEST(each_enable_gates_counting),
      BENCH_TEST(samples_come_at_the_interval_with_none_at_the_stop),
      BENCH_TEST(the_ring_wraps_past_its_header),
      BENCH_TEST(from_gfx11_on_the_pointer_must_be_reset),
   };

   return cmocka_run_group_tests(tests, NULL, NULL);
}
