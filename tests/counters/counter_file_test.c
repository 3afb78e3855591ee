/* SPDX-License-Identifier: MIT */

#include "catalogs.h"
#include "common/counters/catalog_private.h"

/* Mesa accepts every line of this. */
static const char mesa_file[] = "# A comment.\n"
                                "[Cache]\n"
                                "L2CacheRequestCount=GL2C,0x2b,ALL,sum\n"
                                "  ta busy = TA , 017 , all , MAX  # Octal.\n"
                                "/* Gone=GL2C,1,ALL,sum\n"
                                "*/ unit=TCP,9,3,avg,ignored\n"
                                "[empty]\n"
                                "[\"Reads, [writes] = (%)\"] ignored\n"
                                "TA BUSY=TA,/* Here too. */16,0x1,sum\n"
                                "ta busy=GCEA,+55,ALL,avg\n"
                                "a,\"b\"=CPF,,,sum\n"
                                "[ 'cache' ]\n"
                                "GL2C:0x3=GL2C,4,ALL,sum\n";

#define MESA_NAMES \
   "L2CacheRequestCount,ta busy,unit,TA BUSY (2),ta busy (3),\"a,\"\"b\"\"\",\"GL2C:0x3\""

static void
assert_info(const struct gpuprof_counter_info *info, const struct gpuprof_counter_info *expected)
{
   assert_non_null(info);
   assert_string_equal(info->name, expected->name);
   assert_string_equal(info->description, expected->description);
   assert_string_equal(info->groups, expected->groups);
   assert_string_equal(info->formula, expected->formula);
   assert_int_equal(info->unit, expected->unit);
}

static void
test_own_syntax_however_it_is_saved(void **state)
{
   static const char *const files[] = {
      "[mine]\nMisses = 100 * \"All misses\" / TCP:9\n unit: percent\n groups: memory, extra\n"
      " description: Misses, a=b, per request\n\"All misses\" = TCP:18\n",

      "\xef\xbb\xbf[mine]\r\n\r\nMisses=100 * \"All misses\" / TCP:9 \r\n\tUNIT = Percent\r\n"
      "Groups : MEMORY,,extra,\r\nDescription=Misses, a=b, per request\r\n\"All misses\"=TCP:18",

      "[mine]\rMisses =\r100 * # Why.\r\"All misses\"\r\r/ TCP:9\runit: percent\r"
      "description: Misses, a=b, per request\rgroups: memory, extra\rAll misses = TCP:18\r",
   };
   static const struct gpuprof_counter_info expected = {
      "Misses",
      "Misses, a=b, per request",
      "memory,mine,extra",
      "100 * \"All misses\" / TCP:9",
      GPUPROF_UNIT_PERCENT,
   };

   for (unsigned i = 0; i < ARRAY_SIZE(files); i++) {
      use_chip("navi21");
      assert_int_equal(load(files[i]), 0);
      assert_string_equal(resolve("extra"), "Misses");
      assert_string_equal(resolve(NULL), "Misses,All misses");
      assert_info(gp_selection_get_counter(test_selection, 0), &expected);
      assert_true(evaluate((double[]){1, 4}, NULL) == 25);
   }
}

static void
test_mesa_syntax(void **state)
{
   use_chip("navi21");
   assert_int_equal(load(mesa_file), 0);
   assert_string_equal(resolve(NULL), MESA_NAMES);
   assert_string_equal(describe_inputs(), "GL2C:0x2b max(TA:0xf) avg(TCP:0x9@3) TA:0x10@1 "
                                          "avg(EA:0x37) CPF:0x0@0 GL2C:0x4");

   assert_string_equal(resolve("cache"), "L2CacheRequestCount,ta busy,unit,\"GL2C:0x3\"");
   assert_string_equal(resolve("\"reads, [writes] = (%)\""),
                       "TA BUSY (2),ta busy (3),\"a,\"\"b\"\"\"");
   assert_string_equal(resolve("GL2C:0x3"), "GL2C:0x3");
}

static void
test_syntaxes_mix(void **state)
{
   use_chip("navi21");
   assert_int_equal(load("[g]\nTwice = 2 * Req\nReq=GL2C,3,ALL,sum\nunit: bytes"), 0);
   assert_string_equal(resolve("g"), "Twice,Req");
   assert_int_equal(gp_selection_get_counter(test_selection, 1)->unit, GPUPROF_UNIT_BYTES);
   assert_true(evaluate((double[]){4}, NULL) == 8);
}

static void
test_open_comment_is_reported(void **state)
{
   use_chip("navi21");
   assert_int_equal(load("A = TCP:9\n# src/*.c\nB = TCP:18\n"), 0);
   assert_message_has(":2: this /* comment is not closed");
   assert_string_equal(resolve(NULL), "A");
}

static void
test_later_file_leaves_earlier_formulas_alone(void **state)
{
   use_chip("navi21");
   assert_int_equal(load("L2CacheRequestCount = TCP:1\nRayTriTests = TCP:2"), 0);
   assert_int_equal(load("Mine = L2CacheRequestCount"), 0);

   assert_int_equal(choose("L2CacheHit,Mine,raytracing"), 0);
   assert_string_equal(describe_inputs(),
                       "GL2C:0x3 GL2C:0x2b TCP:0x1 TD:0x74 TD:0x75 TCP:0x2 TD:0x76");
}

static void
test_group_named_like_a_counter(void **state)
{
   use_chip("navi21");
   assert_int_equal(load("[waves]\nw32=SQ,5,ALL,sum\n[w64]\nw64=SQ,6,ALL,sum\nb=SQ,8,0,sum"), 0);
   assert_string_equal(resolve("Waves"), "w32");
   assert_string_equal(resolve("\"Waves\""), "\"Waves\"");
   assert_string_equal(resolve("w64"), "w64");
}

static void
test_round_trip(void **state)
{
   use_chip("navi21");
   assert_int_equal(load(mesa_file), 0);
   assert_int_equal(load("Waves = 2 *\n\"ta busy\"\nunit: cycles\ngroups: \"x,y\""), 0);

   struct gpuprof_catalog *original = test_catalog;
   char *text = gp_catalog_to_text(original);
   assert_int_equal(gp_catalog_create_empty(gp_catalog_get_chip(original), &test_catalog), 0);
   assert_int_equal(gp_catalog_load_text(test_catalog, "capture", text), 0);

   uint32_t count = 0;
   for (const struct gpuprof_counter_info *info;
        (info = gpuprof_catalog_get_counter(original, count)); count++)
      assert_info(gpuprof_catalog_get_counter(test_catalog, count), info);
   assert_null(gpuprof_catalog_get_counter(test_catalog, count));

   assert_string_equal(resolve(MESA_NAMES), MESA_NAMES);
   assert_string_equal(resolve("L2CacheHit,\"x,y\""), "L2CacheHit,Waves");
   assert_string_equal(describe_inputs(), "GL2C:0x3 GL2C:0x2b max(TA:0xf)");

   char *again = gp_catalog_to_text(test_catalog);
   assert_string_equal(again, text);
   free(again);
   free(text);
   gpuprof_catalog_destroy(original);
}

static void
test_errors_name_their_line_and_add_nothing(void **state)
{
   static const char *const cases[][2] = {
      {"[g", ".counters:3: the group header has no closing"},
      {"[\"\"]", ":3: the group has no name"},
      {"groups: \"\"", ":3: the group has no name"},
      {"@include x", ":3: a line cannot start with '@'"},
      {"=GL2C,3,ALL,sum", ":3: the counter has no name"},
      {"B", ":3: cannot read 'B'"},
      {"waves = 2", ":3: waves is already defined on line 2"},
      {"unit: furlongs", ":3: unknown unit 'furlongs'; the units are items, percent"},
      {"unit: bytes\nunit: bytes", ":4: Waves already has its unit"},
      {"[h]\nunit: bytes", ":4: 'unit' must follow a counter"},
      {"B=GL2C,3,ALL", ":3: too few fields"},
      {"B=GL2C,09,ALL,sum", ":3: the event '09' is not a number"},
      {"B=GL2C,3,-1,sum", ":3: the instance '-1'"},
      {"B=GL2C,3,ALL,mean", ":3: the operation 'mean'"},
      {"B=GL2C,3,16,sum", ":3: B: instance 16 is out of range"},
      {"B=GL2C,0x999,0,sum", ":3: B: event 0x999 is out of range"},
      {"/*\n*/\n\nB=NOPE,3,ALL,sum", ":6: B: "},
      {"---\nB = Missing", ":4: B: unknown counter 'Missing'"},
      {"Longer = 1\nB = Lnger", ":4: B: unknown counter 'Lnger'; did you mean Longer?"},
   };

   use_chip("navi21");
   char *before = gp_catalog_to_text(test_catalog);
   for (unsigned i = 0; i < ARRAY_SIZE(cases); i++) {
      char text[128];
      snprintf(text, sizeof(text), "[cache]\nWaves = 1\n%s\n", cases[i][0]);
      assert_true(load(text) < 0);
      assert_message_has(cases[i][1]);

      char *after = gp_catalog_to_text(test_catalog);
      assert_string_equal(after, before);
      free(after);
   }
   free(before);

   assert_int_equal(choose(NULL), 0);
   assert_string_equal(gp_selection_get_counter(test_selection, 0)->name, "InstCacheHit");
}

static void
test_files_that_are_not_counter_files(void **state)
{
   use_chip("navi21");
   assert_int_equal(gpuprof_catalog_load_file(test_catalog, "/nonexistent/file"), -ENOENT);
   assert_message_has("/nonexistent/file");
   assert_int_equal(gpuprof_catalog_load_file(test_catalog, "/"), -EISDIR);

   assert_int_equal(load("# Nothing.\n[group]\n"), -EINVAL);
   assert_message_has("defines no counters");

   static const uint16_t utf16[] = {0xfeff, 'A', '=', '1'};
   assert_int_equal(load_bytes(utf16, sizeof(utf16)), -EINVAL);
   assert_message_has("UTF-16");
}

static void
test_limits(void **state)
{
   static char text[GP_MAX_COUNTER_FILE_B + 1];
   use_chip("navi21");

   memset(text, 'a', sizeof(text));
   assert_int_equal(load_bytes(text, sizeof(text)), -E2BIG);
   assert_message_has("at most 1048576 bytes");

   stpcpy(text + GP_MAX_NAME_B + 1, "=1");
   assert_int_equal(load(text), -EINVAL);
   assert_message_has("at most 1024 bytes");
   assert_int_equal(load(text + 1), 0);

   char *end = text;
   for (unsigned i = 0; i < GP_MAX_DEFINITIONS; i++)
      end = stpcpy(end, "a=TA,1,0,sum\n");
   assert_int_equal(load(text), -E2BIG);
   assert_message_has("at most 4096 counters");

   for (unsigned i = 2; i < GP_MAX_FILES; i++)
      assert_int_equal(load("A = 1"), 0);
   assert_int_equal(load("A = 1"), -E2BIG);
   assert_message_has("at most 32 files");
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      CATALOG_TEST(test_own_syntax_however_it_is_saved),
      CATALOG_TEST(test_mesa_syntax),
      CATALOG_TEST(test_syntaxes_mix),
      CATALOG_TEST(test_open_comment_is_reported),
      CATALOG_TEST(test_later_file_leaves_earlier_formulas_alone),
      CATALOG_TEST(test_group_named_like_a_counter),
      CATALOG_TEST(test_round_trip),
      CATALOG_TEST(test_errors_name_their_line_and_add_nothing),
      CATALOG_TEST(test_files_that_are_not_counter_files),
      CATALOG_TEST(test_limits),
   };
   return cmocka_run_group_tests(tests, NULL, NULL);
}
