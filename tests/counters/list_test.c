/* SPDX-License-Identifier: MIT */

#include "catalogs.h"

#define HIT_RATES "InstCacheHit,ScalarCacheHit,L0CacheHit,L1CacheHit,L2CacheHit"

static void
test_names_and_groups(void **state)
{
   use_chip("navi21");
   assert_string_equal(resolve(NULL), HIT_RATES);
   assert_string_equal(resolve("CACHE,cache,L0CacheHit"), HIT_RATES);
   assert_string_equal(resolve(" ,waves ,,\tl2cachehit,\"Waves\",\n"), "Waves,L2CacheHit");
   assert_string_equal(resolve("L2CacheHit,cache"),
                       "L2CacheHit,InstCacheHit,ScalarCacheHit,L0CacheHit,L1CacheHit");
   assert_string_equal(gp_selection_get_counter(test_selection, 0)->groups, "cache,overview");
   assert_null(gp_selection_get_counter(test_selection, 5));
}

static void
test_raw_events(void **state)
{
   use_chip("navi21");
   assert_string_equal(resolve("gl2c:3,GL2C:0X3,GL2C:3@5,gcea:055,L2CacheRequestCount"),
                       "GL2C:0x3,GL2C:0x3@5,EA:0x37,L2CacheRequestCount");
   assert_string_equal(describe_inputs(), "GL2C:0x3 GL2C:0x3@5 EA:0x37");

   assert_string_equal(resolve("TCP:9@2,TCP:9@2:32,TCP:9@2"), "TCP:0x9@2:32");
   assert_string_equal(describe_inputs(), "TCP:0x9@2:32");
   assert_string_equal(gp_selection_get_counter(test_selection, 0)->name, "TCP:0x9@2");
   assert_true(evaluate((double[]){12}, NULL) == 12);
}

static void
test_errors(void **state)
{
   static const struct {
      const char *chip, *list;
      int error;
      const char *message;
   } cases[] = {
      {"navi21", " , ", -EINVAL, "empty"},
      {"navi21", "Waves,L2CachHit", -ENOENT, "'L2CachHit'; did you mean L2CacheHit, "},
      {"navi21", "cahce", -ENOENT, "did you mean cache"},
      {"navi21", "VALU Instructions", -ENOENT, "did you mean VALUInstructions"},
      {"navi21", "bandwidth", -ENOENT, "did you mean ReadBandwidth, WriteBandwidth?"},
      {"navi21", "xyzzy", -ENOENT, "'gpuprof counters --chip navi21' lists them"},
      {"navi21", "\"Waves", -ENOENT, "did you mean Waves"},
      {"gfx1201", "l1cachehit", -ENOENT, "have it are gfx10.1 (navi10, ...), gfx10.3 (navi21"},
      {"navi10", "raytracing", -ENOENT, "have it are gfx10.3 (navi21, ...), gfx11 "},
      {"navi21", "GL2C:", -EINVAL, "BLOCK:EVENT"},
      {"navi21", ":3", -EINVAL, "BLOCK:EVENT"},
      {"navi21", "GL2C:2b", -EINVAL, "BLOCK:EVENT"},
      {"navi21", "GL2C:0x", -EINVAL, "BLOCK:EVENT"},
      {"navi21", "GL2C:3@-1", -EINVAL, "BLOCK:EVENT"},
      {"navi21", "GL2C:3 GL2C:4", -EINVAL, "expected a comma"},
      {"navi21", "SQ_WGP:3", -ENOENT, "SQ_WGP"},
      {"navi21", "A_BLOCK_WITH_A_VERY_LONG_NAME:3", -ENOENT, "A_BLOCK_WITH_A_VERY_LONG_NAME"},
      {"navi21", "GL2C:0x999", -ERANGE, "event 0x999"},
      {"navi21", "GL2C:3@16", -ERANGE, "instance 16"},
      {"navi21", "GL2C:0x100000003", -ERANGE, "out of range"},
      {"navi21", "GL2C:3@4294967295", -ERANGE, "out of range"},
   };

   for (unsigned i = 0; i < ARRAY_SIZE(cases); i++) {
      use_chip(cases[i].chip);
      assert_int_equal(choose(cases[i].list), cases[i].error);
      assert_null(test_selection);
      assert_message_has(cases[i].message);
   }
}

static void
assert_computable(const struct gp_event *signals, uint32_t num_signals, const char *expected)
{
   char *list = gp_catalog_find_computable(test_catalog, signals, num_signals);
   assert_string_equal(list, expected);
   assert_string_equal(last_message, "");
   free(list);
}

static void
test_computable_counters(void **state)
{
   use_chip("navi21");
   assert_int_equal(load("Second = TCP:9@1 / $ns\nThird = TCP:9@2"), 0);
   assert_int_equal(gp_catalog_load_text(test_catalog, "text", "Broken = 1 +\nUser = Broken"), 0);

   assert_computable(NULL, 0, "");
   assert_computable(EVENTS({"TCP", 9, 1}), "L0CacheRequestCount,Second");
   assert_computable(EVENTS({"GL2C", 3, 0}, {"GL2C", 0x2b, 7}),
                     "L2CacheHit,L2CacheMiss,L2CacheRequestCount,L2CacheHitCount,L2CacheMissCount");
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      CATALOG_TEST(test_names_and_groups),
      CATALOG_TEST(test_raw_events),
      CATALOG_TEST(test_errors),
      CATALOG_TEST(test_computable_counters),
   };
   return cmocka_run_group_tests(tests, NULL, NULL);
}
