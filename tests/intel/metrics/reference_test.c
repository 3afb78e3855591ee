/* SPDX-License-Identifier: MIT */

/* Against Intel's own files, and the values that Mesa computed from them. */

#include <glob.h>
#include <limits.h>
#include <unistd.h>

#include "common/counters/sets.h"
#include "fixtures.h"

#define LINE_B 8192

/* It lasts until the next call. Without the data, the test is skipped. */
static const char *
reference_path(const char *name)
{
   static char path[PATH_MAX];
   const char *folder = getenv("TEST_REFERENCE_DIR");

   if (!folder || !*folder)
      skip();
   snprintf(path, sizeof(path), "%s/reference/intel/%s", folder, name);
   return path;
}

static void
for_each_file(const char *pattern, void (*visit)(const char *path))
{
   glob_t paths;

   assert_int_equal(glob(reference_path(pattern), 0, NULL, &paths), 0);
   for (size_t i = 0; i < paths.gl_pathc; i++)
      visit(paths.gl_pathv[i]);
   globfree(&paths);
}

static void
use_file(const char *path)
{
   char platform[32];
   assert_int_equal(sscanf(strrchr(path, '/'), "/oa-%31[^.]", platform), 1);

   struct gpuprof_intel_chip_desc desc = describe_chip(platform);
   desc.num_compute_engines = desc.num_copy_engines = 1;
   desc.num_l3_banks = 8;
   use_desc(&desc);
   if (gpuprof_catalog_load_metrics(test_catalog, path) || *last_message)
      fail_msg("%s", last_message);
   fill_raw(strlen(path));
}

static void
plan_set(const char *name, bool for_queries)
{
   if (plan_with((struct gpuprof_plan_desc){.counters = name, .for_queries = for_queries}))
      fail_msg("%s: %s", name, last_message);
}

static void
check_set(const struct gpuprof_set_info *set)
{
   plan_set(set->name, false);
   check_round_trip();
   if (!intel_oa_is_media(intel_plan(test_plan)->format))
      plan_set(set->name, true);
   assert_string_equal(test_plan->info.set_name, set->name);

   const struct gpuprof_counter_info *info;
   uint32_t count = 0;
   for (; (info = gpuprof_plan_get_counter(test_plan, count)); count++)
      assert_true(isfinite(value_of(info->name)));
   assert_int_equal(count, set->num_counters);
}

static void
check_every_set(const char *path)
{
   char line[LINE_B];
   uint32_t num_in_file = 0, num_loaded = 0;
   FILE *file = fopen(path, "r");

   assert_non_null(file);
   while (fgets(line, sizeof(line), file))
      num_in_file += !!strstr(line, "<set ");
   fclose(file);

   use_file(path);
   const struct gpuprof_set_info *set;
   for (uint32_t i = 0; (set = gpuprof_catalog_get_set(test_catalog, i)); i++) {
      check_set(set);
      num_loaded += strcmp(set->name, INTEL_BASIC_SET) != 0;
   }
   assert_int_equal(num_loaded, num_in_file);
}

static void
test_every_set_loads_plans_and_evaluates(void **state)
{
   for_each_file("metrics/*/oa-*.xml", check_every_set);
}

/* As on the hardware, what A7 to A20 count depends on the selectors that the plan writes. */
static double
measure(const struct gpuprof_plan *measured, const char *counter)
{
   static const uint32_t addresses[] = {0xe458, 0xe558, 0xe658, 0xe758, 0xe45c, 0xe55c, 0xe65c};
   const struct intel_plan *hw = intel_plan(measured);

   for (uint32_t i = 0; i < hw->config[INTEL_REGISTERS_FLEX].count; i++) {
      const struct intel_register *flex = &hw->config[INTEL_REGISTERS_FLEX].registers[i];

      for (unsigned slot = 0; slot < 2 * ARRAY_SIZE(addresses); slot++) {
         char name[GP_EVENT_NAME_B];
         snprintf(name, sizeof(name), "A%u", 7 + slot);
         if (flex->address == addresses[slot / 2])
            set_raw(name, UINT64_C(1000003) * (1 + (flex->value >> slot % 2 * 12 & 0xfff)));
      }
   }
   return evaluate_in(measured->selection, counter, NULL);
}

/* Returns how many counters the two have in common. */
static uint32_t
compare_with_basic(const char *name)
{
   if (!gp_catalog_find_set(test_catalog, name))
      return 0;

   plan_set(name, false);
   struct gpuprof_plan *own = test_plan;
   test_plan = NULL;
   plan_set(INTEL_BASIC_SET, false);

   const struct gpuprof_counter_info *theirs, *ours;
   uint32_t count = 0;
   for (uint32_t i = 0; (theirs = gpuprof_plan_get_counter(own, i)); i++) {
      char eu_name[INTEL_MAX_SYMBOL_B];
      const bool is_xve = strncmp(theirs->name, "Xve", strlen("Xve")) == 0;
      snprintf(eu_name, sizeof(eu_name), "%s%s", is_xve ? "Eu" : "",
               theirs->name + (is_xve ? strlen("Xve") : 0));

      for (uint32_t j = 0; (ours = gpuprof_plan_get_counter(test_plan, j)); j++) {
         if (strcmp(ours->name, eu_name) != 0)
            continue;
         if (measure(test_plan, ours->name) != measure(own, theirs->name)) {
            fail_msg("%s %s: %s is %s, but in Basic %s", test_chip->info.target, name, eu_name,
                     theirs->formula, ours->formula);
         }
         count++;
      }
   }
   gpuprof_plan_destroy(own);
   return count;
}

static void
check_basic(const char *path)
{
   use_file(path);
   if (!gp_catalog_find_set(test_catalog, INTEL_BASIC_SET))
      return;

   const uint32_t count = compare_with_basic("RenderBasic") + compare_with_basic("ComputeBasic");
   if (count < 10)
      fail_msg("%s has only %u of Basic's counters", path, count);
}

static void
test_basic_equals_intels_own_counters(void **state)
{
   for_each_file("metrics/*/oa-*.xml", check_basic);
}

static void
read_true_line(char *words)
{
   const char *kind = strsep(&words, " ");

   for (unsigned i = 0; words; i++) {
      char name[GP_EVENT_NAME_B];
      if (kind[0] == 'G')
         snprintf(name, sizeof(name), "%s", kind);
      else
         snprintf(name, sizeof(name), "%s%u", kind, i);
      set_raw(name, strtoull(strsep(&words, " "), NULL, 10));
   }
}

static void
check_variable(char *words)
{
   const char *name = strsep(&words, " ");
   uint64_t value;

   assert_int_equal(intel_get_variable(intel_chip(test_chip), true, name, &value), 0);
   assert_int_equal(value, strtoull(words, NULL, 0));
}

static void
check_value(char *words)
{
   const char *set = strsep(&words, " "), *counter = strsep(&words, " ");

   if (!test_plan || strcmp(test_plan->info.set_name, set) != 0)
      plan_set(set, true);

   /* Mesa's floats have 32 bits, also where one counter goes into another. Integers are exact. */
   const double value = value_of(counter), expected = strtod(words, NULL);
   const bool is_float = strpbrk(words, ".e") || value != trunc(value);
   if (!(fabs(value - expected) <= (is_float ? 3e-7 * fabs(expected) : 0)))
      fail_msg("%s %s %s is %.17g, not %s", test_chip->info.name, set, counter, value, words);
}

static void
check_queries(const char *path)
{
   char line[LINE_B], chip[32];
   uint32_t num_values = 0;
   FILE *file = fopen(path, "r");

   assert_non_null(file);
   assert_int_equal(sscanf(strrchr(path, '/'), "/%31[^.]", chip), 1);
   use_chip(chip);
   assert_int_equal(gpuprof_catalog_load_metrics(test_catalog, reference_path("metrics")), 0);

   while (fgets(line, sizeof(line), file)) {
      char *words = line;
      line[strcspn(line, "\n")] = '\0';
      const char *kind = strsep(&words, " ");

      if (strcmp(kind, "var") == 0) {
         check_variable(words);
      } else if (strcmp(kind, "true") == 0) {
         read_true_line(words);
      } else if (strcmp(kind, "gl") == 0 && !strchr(words, '!')) {
         check_value(words);
         num_values++;
      }
   }
   fclose(file);
   assert_true(num_values > 500);
}

static void
test_values_equal_mesas(void **state)
{
   for_each_file("queries/*.txt", check_queries);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      METRICS_TEST(test_every_set_loads_plans_and_evaluates),
      METRICS_TEST(test_basic_equals_intels_own_counters),
      METRICS_TEST(test_values_equal_mesas),
   };
   return cmocka_run_group_tests(tests, NULL, NULL);
}
