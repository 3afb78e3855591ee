/* SPDX-License-Identifier: MIT */

#include <locale.h>

#include <gpuprof/plan.h>

#include "catalogs.h"
#include "common/counters/catalog_private.h"
#include "common/counters/sets.h"

/* One bit for each of the chips below. */
enum {
   GFX10_1 = 1 << 0,
   GFX10_3 = 1 << 1,
   GFX11 = 1 << 2 | 1 << 3,
   GFX12 = 1 << 4,
   GFX10 = GFX10_1 | GFX10_3,
   ALL = GFX10 | GFX11 | GFX12,
};

static const char *const chips[] = {"navi10", "navi21", "gfx1100", "gfx1151", "gfx1201"};

/* The ids are those of Mesa's src/amd/common/ac_spm.c and src/amd/vulkan/radv_perfcounter.c, or of
 * GPUPerfAPI where Mesa has none. Where a divisor is given, the result is divided by that constant.
 */
static const struct expectation {
   const char *name;
   unsigned chips;
   const char *inputs;
   double values[6], result;
   const char *divisor;
} expectations[] = {
   {"InstCacheHit", GFX10, "SQ:0x12c SQ:0x12d SQ:0x12e", {60, 15, 5}, 75},
   {"InstCacheHit", GFX11, "SQ_WGP:0x10e SQ_WGP:0x10f SQ_WGP:0x110", {60, 15, 5}, 75},
   {"InstCacheHit", GFX12, "SQ_WGP:0x12e SQ_WGP:0x12f SQ_WGP:0x130", {60, 15, 5}, 75},
   {"ScalarCacheHit", GFX10, "SQ:0x14f SQ:0x150 SQ:0x151", {1, 2, 7}, 10},
   {"ScalarCacheHit", GFX11, "SQ_WGP:0x126 SQ_WGP:0x127 SQ_WGP:0x128", {1, 2, 7}, 10},
   {"ScalarCacheHit", GFX12, "SQ_WGP:0x146 SQ_WGP:0x147 SQ_WGP:0x148", {1, 2, 7}, 10},
   {"L0CacheHit", GFX10, "TCP:0x9 TCP:0x12", {50, 10}, 80},
   {"L0CacheHit", GFX11 | GFX12, "TCP:0x9 TCP:0x11", {50, 10}, 80},
   {"L1CacheHit", GFX10 | GFX11, "GL1C:0xe GL1C:0x12", {8, 6}, 25},
   {"L1CacheHit", GFX12},
   {"L2CacheHit", GFX10_1, "GL2C:0x3 GL2C:0x23", {200, 2}, 99},
   {"L2CacheHit", GFX10_3 | GFX11, "GL2C:0x3 GL2C:0x2b", {200, 2}, 99},
   {"L2CacheHit", GFX12, "GL2C:0x3 GL2C:0x2a", {200, 2}, 99},
   {"CSLDSBankConflict", GFX10, "SQ:0x11d CPF:0x18", {640, 10}, 6400, "simds"},
   {"CSLDSBankConflict", GFX11, "SQ_WGP:0x100:32 CPF:0x18", {640, 10}, 6400, "simds"},
   {"CSLDSBankConflict", GFX12, "SQ_WGP:0x120:32 CPF:0x18", {640, 10}, 6400, "simds"},
   {"FetchSize", GFX10_1, "GL2C:0x59 GL2C:0x5a GL2C:0x5b GL2C:0x5c", {1, 2, 3, 4}, 960},
   {"FetchSize", GFX10_3 | GFX11, "GL2C:0x63 GL2C:0x64 GL2C:0x65 GL2C:0x66", {1, 2, 3, 4}, 960},
   {"FetchSize",
    GFX12,
    "GL2C:0x92 GL2C:0x93 GL2C:0x94 GL2C:0x96 GL2C:0x95 GL2C:0x97",
    {1, 2, 3, 4, 5, 6},
    3872},
   {"WriteSize", GFX10_1, "GL2C:0x4b GL2C:0x4c", {10, 3}, 416},
   {"WriteSize", GFX10_3 | GFX11, "GL2C:0x53 GL2C:0x55", {10, 3}, 416},
   {"WriteSize",
    GFX12,
    "GL2C:0x71 GL2C:0x72 GL2C:0x73 GL2C:0x75 GL2C:0x74 GL2C:0x76",
    {1, 2, 3, 4, 5, 6},
    3872},
   {"ReadBandwidth",
    GFX10_3,
    "GL2C:0x63 GL2C:0x64 GL2C:0x65 GL2C:0x66 $ns",
    {1, 2, 3, 4, 2000},
    480e6},
   {"WriteBandwidth", GFX10_3, "GL2C:0x53 GL2C:0x55 $ns", {10, 3, 2000}, 208e6},
   {"LocalVidMemBytes", GFX10 | GFX11, "EA:0x37:32", {3}, 96},
   {"LocalVidMemBytes", GFX12, "EA_CPWD:0x3:32 EA_CPWD:0x4:32", {3, 1}, 128},
   {"PcieBytes", GFX10 | GFX11, "EA:0x39:32", {3}, 96},
   {"PcieBytes", GFX12, "EA_SE:0x1:32 EA_SE:0x2:32", {3, 1}, 128},
   {"MemUnitBusy", ALL, "max(TA:0xf) CPF:0x18", {30, 120}, 25},
   {"MemUnitStalled", GFX10, "max(TCP:0x24) CPF:0x18", {30, 120}, 25},
   {"MemUnitStalled", GFX11 | GFX12, "max(TCP:0x27) CPF:0x18", {30, 120}, 25},
   {"WriteUnitStalled", GFX10_1, "max(GL2C:0x4f) CPF:0x18", {30, 120}, 25},
   {"WriteUnitStalled", GFX10_3 | GFX11, "max(GL2C:0x58) CPF:0x18", {30, 120}, 25},
   {"WriteUnitStalled", GFX12, "max(GL2C:0x7a) CPF:0x18", {30, 120}, 25},
   {"RayBoxTests", ALL & ~GFX10_1, "TD:0x74 TD:0x75", {3, 4}, 7},
   {"RayTriTests", ALL & ~GFX10_1, "TD:0x76", {3}, 3},
   {"RayTriTests", GFX10_1},

   {"WaveOccupancy", GFX10, "SQ:0x7", {640}, 64000, "wave_slots"},
   {"WaveOccupancy", GFX11 | GFX12, "SQ_WGP:0x7", {640}, 64000, "wave_slots"},
   {"Waves", GFX10, "SQ:0x4", {5}, 5},
   {"Waves", GFX11, "SQ:0x14", {5}, 5},
   {"Waves", GFX12, "SQ:0x13", {5}, 5},
   {"GPUBusy", ALL, "CPF:0x18 CPF:0x0", {1024, 4096}, 25},
   {"VALUBusy", GFX10, "SQ:0x75 CPF:0x18", {800, 10}, 8000, "simds"},
   {"SALUBusy", GFX10, "SQ:0x3c CPF:0x18", {400, 10}, 4000, "cus"},
   {"shader",
    GFX10,
    "SQ:0x4 SQ:0x31 SQ:0x40 SQ:0x3c SQ:0x45 SQ:0x46 SQ:0x3d SQ:0x3b SQ:0x37",
    {5},
    5},
   {"GDSInstructions", GFX12},
};

static double
get_constant(const char *name)
{
   const struct gpuprof_chip *chip = gp_catalog_get_chip(test_catalog);

   for (uint32_t i = 0; name && i < chip->num_constants; i++) {
      if (strcmp(chip->constants[i].name, name) == 0)
         return chip->constants[i].value;
   }
   return 1;
}

static void
check_expectation(const struct expectation *expected)
{
   assert_int_equal(choose(expected->name), expected->inputs ? 0 : -ENOENT);
   if (!expected->inputs)
      return;
   assert_string_equal(describe_inputs(), expected->inputs);

   double values[16] = {0};
   memcpy(values, expected->values, sizeof(expected->values));
   const double result = evaluate(values, NULL) * get_constant(expected->divisor);
   if (!(fabs(result / expected->result - 1) < 1e-12))
      fail_msg("%s is %g, not %g", expected->name, result, expected->result);
}

static void
test_events_and_formulas(void **state)
{
   for (unsigned chip = 0; chip < ARRAY_SIZE(chips); chip++) {
      use_chip(chips[chip]);
      for (unsigned i = 0; i < ARRAY_SIZE(expectations); i++) {
         if (expectations[i].chips & BITFIELD_BIT(chip))
            check_expectation(&expectations[i]);
      }
   }
}

static void
test_cache_group_is_what_radv_streams(void **state)
{
   use_chip("navi21");
   assert_int_equal(choose("cache"), 0);
   assert_string_equal(describe_inputs(), "SQ:0x12c SQ:0x12d SQ:0x12e SQ:0x14f SQ:0x150 SQ:0x151 "
                                          "TCP:0x9 TCP:0x12 GL1C:0xe GL1C:0x12 GL2C:0x3 GL2C:0x2b");

   use_chip("gfx1201");
   assert_string_equal(resolve("cache"), "InstCacheHit,ScalarCacheHit,L0CacheHit,L2CacheHit");
}

static void
assert_fits(const char *list)
{
   const struct gpuprof_plan_desc desc = {.struct_size = sizeof(desc), .counters = list};
   struct gpuprof_plan *plan = NULL;

   if (gpuprof_plan_create(test_catalog, &desc, &plan))
      fail_msg("%s on %s: %s", list, gp_catalog_get_chip(test_catalog)->info.name, last_message);
   gpuprof_plan_destroy(plan);
}

static void
test_every_counter_and_group_fits_every_chip(void **state)
{
   const char *chip;
   for (uint32_t i = 0; (chip = gpuprof_chip_get_known_name(i)); i++) {
      use_chip(chip);

      const struct gpuprof_counter_info *info;
      uint32_t count = 0;
      for (; (info = gpuprof_catalog_get_counter(test_catalog, count)); count++) {
         assert_string_not_equal(info->description, "");
         if (!gp_catalog_has_sets(test_catalog) || gpuprof_catalog_get_set(test_catalog, 0))
            assert_fits(info->name);
      }
      if (gp_catalog_get_chip(test_catalog)->info.trace_only)
         assert_int_equal(count, 0);
      else
         assert_true(count >= (gp_catalog_has_sets(test_catalog) ? 3 : 40));

      gp_array_foreach(&test_catalog->index.groups, const struct gp_group, group) {
         /* A counter of the same name would hide the group. */
         assert_int_equal(gp_map_find_name(&test_catalog->index.counter_names, group->name),
                          -ENOENT);
         assert_fits(group->name);
      }
   }
}

static void
test_names_ignore_the_locale(void **state)
{
   /* In Turkish, the lower-case I is not i. */
   if (!setlocale(LC_ALL, "tr_TR"))
      skip();

   use_chip("NAVI21");
   assert_fits("spi:0x2d");
   setlocale(LC_ALL, "C");
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      CATALOG_TEST(test_events_and_formulas),
      CATALOG_TEST(test_cache_group_is_what_radv_streams),
      CATALOG_TEST(test_every_counter_and_group_fits_every_chip),
      CATALOG_TEST(test_names_ignore_the_locale),
   };
   return cmocka_run_group_tests(tests, NULL, NULL);
}
