/* SPDX-License-Identifier: MIT */

/* What the model promises, on every chip. */

#include <stdlib.h>

#include "sim/amd/model.h"
#include "unit.h"
#include "util/macros.h"

#define INTERVAL_CLK 4096

#define FOR_EACH_CHIP                                                                 \
   for (unsigned chip_index = 0; (chip = sim_amd_get_chip(chip_index)); chip_index++) \
      if (chip->platform->generation > SIM_GFX9)

static const struct sim_amd_chip *chip;
static const struct sim_amd_work work = {SIM_WORK_DISPATCH, 64, 1000, 1000, 63000};

static uint64_t
count(const char *block, unsigned event, uint32_t begin_clk, uint32_t size_clk)
{
   const struct sim_amd_unit unit = {sim_amd_find_block(chip, block)};
   return sim_amd_count(chip, &unit, event, &work, begin_clk, begin_clk + size_clk);
}

/* Steps through all places, there or not. Returns false after the last. */
static bool
next_unit(struct sim_amd_unit *unit)
{
   unit->index = (unit->index + 1) % SIM_AMD_MAX_INSTANCES;
   unit->sa = (unit->sa + !unit->index) % SIM_AMD_MAX_SAS;
   unit->se += !unit->index && !unit->sa;
   return unit->se < SIM_AMD_MAX_SES;
}

static uint64_t
count_everywhere(const char *block, unsigned event, uint32_t begin_clk, uint32_t size_clk)
{
   struct sim_amd_unit unit = {sim_amd_find_block(chip, block)};
   uint64_t total = 0;

   do
      total += sim_amd_count(chip, &unit, event, &work, begin_clk, begin_clk + size_clk);
   while (next_unit(&unit));
   return total;
}

static const char *
get_wave_block(void)
{
   return chip->platform->generation < SIM_GFX11 ? "SQ" : "SQ_WGP";
}

static void
waves_and_threads_add_up_in_the_first_clock(void **state)
{
   FOR_EACH_CHIP
   {
      assert_int_equal(count_everywhere(get_wave_block(), 4, 0, 1), work.waves);
      assert_int_equal(count_everywhere(get_wave_block(), 5, 0, 1), 0);
      assert_int_equal(count_everywhere(get_wave_block(), 8, 0, 1), work.threads);
      assert_int_equal(count_everywhere(get_wave_block(), 4, 1, SIM_AMD_WORK_UNIT_CLK), 0);
   }
}

static void
ranges_add_up_and_parts_fit_their_whole(void **state)
{
   static const unsigned l2_miss[] = {0x23, 0x2b, 0x2b, 0x2a};
   static const unsigned writes[] = {0x4b, 0x53, 0x53, 0x6c},
                         writes_64[] = {0x4c, 0x55, 0x55, 0x72};
   uint32_t duration_clk = sim_amd_get_duration_clk(&work);

   FOR_EACH_CHIP
   {
      unsigned generation = chip->platform->generation - SIM_GFX10_1;
      uint64_t total = 0;

      for (uint32_t at = 0, size = 1; at < duration_clk; at += size, size = size * 7 % 1999) {
         uint64_t busy = count("CPF", 0x18, at, size);

         total += count("GL2C", 3, at, size);
         assert_true(busy <= size && count("TA", 0xf, at, size) <= busy);
         assert_true(count("GL2C", l2_miss[generation], at, size) <= count("GL2C", 3, at, size));
         assert_true(count("GL2C", writes_64[generation], at, size) <=
                     count("GL2C", writes[generation], at, size));
      }
      assert_int_equal(total, count("GL2C", 3, 0, duration_clk));
   }
}

static void
occupancy_and_bandwidth_are_possible(void **state)
{
   static const unsigned first_read[] = {0x59, 0x63, 0x63, 0x92};

   FOR_EACH_CHIP
   {
      const struct sim_amd_platform *platform = chip->platform;
      uint64_t peak_B = (uint64_t)INTERVAL_CLK * chip->size.bus_bits / 8 * platform->memory_mhz *
                        (platform->is_apu ? 4 : 16) / platform->shader_mhz;
      unsigned max_waves = 0;

      for (unsigned se = 0; se < chip->count.ses; se++)
         max_waves += 64 * sim_amd_count_wgps(chip, se);

      for (uint32_t at = 0; at < sim_amd_get_duration_clk(&work); at += 4 * INTERVAL_CLK) {
         uint64_t read_B = 0;

         for (unsigned i = 0; i < 4; i++) {
            unsigned size_B = platform->generation == SIM_GFX12 ? 32u << i : 32 * (i + 1);
            read_B +=
               size_B * count_everywhere("GL2C", first_read[platform->generation - SIM_GFX10_1] + i,
                                         at, INTERVAL_CLK);
         }
         assert_in_range(read_B, 1, peak_B);
         assert_in_range(count_everywhere(get_wave_block(), 7, at, INTERVAL_CLK), 1, max_waves);
      }
   }
}

static int
compare(const void *left, const void *right)
{
   const uint64_t *a = left, *b = right;
   return (*a > *b) - (*a < *b);
}

static uint64_t
hash_samples(const struct sim_amd_unit *unit, unsigned event)
{
   uint64_t hash = 0;

   for (uint32_t at = 0; at < sim_amd_get_duration_clk(&work); at += 4 * INTERVAL_CLK)
      hash = hash * 1000003 + sim_amd_count(chip, unit, event, &work, at, at + INTERVAL_CLK);
   return hash;
}

static void
no_two_counters_look_alike(void **state)
{
   static const unsigned events[] = {1, 3, 0xa, 0x12};
   static uint64_t hashes[8192];

   FOR_EACH_CHIP
   {
      size_t num_hashes = 0;

      for (unsigned id = 0; id < SIM_AMD_NUM_BLOCK_IDS; id++) {
         struct sim_amd_unit unit = {id == SIM_RLC_USER ? NULL : sim_amd_get_block(chip, id)};

         do {
            for (size_t i = 0; sim_amd_has_unit(chip, &unit) && i < ARRAY_SIZE(events); i++)
               hashes[num_hashes++] = hash_samples(&unit, events[i]);
         } while (next_unit(&unit));
      }

      qsort(hashes, num_hashes, sizeof(hashes[0]), compare);
      for (size_t i = 1; i < num_hashes; i++)
         assert_int_not_equal(hashes[i - 1], hashes[i]);
   }
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      cmocka_unit_test(waves_and_threads_add_up_in_the_first_clock),
      cmocka_unit_test(ranges_add_up_and_parts_fit_their_whole),
      cmocka_unit_test(occupancy_and_bandwidth_are_possible),
      cmocka_unit_test(no_two_counters_look_alike),
   };

   return cmocka_run_group_tests(tests, NULL, NULL);
}
