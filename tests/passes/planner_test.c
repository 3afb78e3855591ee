/* SPDX-License-Identifier: MIT */

/* The planner against exhaustive searches. A random formula is the sum of some terms, and term i is
 * made to count 2^i where it should be read, so a formula's value is the mask of its terms.
 */

#include "support.h"

#define NUM_CASES    300
#define MAX_FORMULAS 9
#define NUM_TERMS    16
#define NUM_SETS     8
#define WRONG        (1u << NUM_TERMS)

/* The terms of each block, as bits. Term i is its event i + 1. */
static const struct {
   const char *name;
   uint32_t terms;
} blocks[] = {{"TA", 0x000f}, {"GL2C", 0x0ff0}, {"TD", 0xf000}};

struct example {
   uint32_t formulas[MAX_FORMULAS];
   uint32_t num_formulas;
   /* Whether no one pass can have the formula. */
   bool is_split[MAX_FORMULAS];
   /* The terms of each metric set. */
   uint32_t sets[NUM_SETS];
};

static unsigned seed;

static uint32_t
pick_terms(uint32_t most, uint32_t among)
{
   uint32_t terms = 0;

   for (uint32_t count = 1 + rand_r(&seed) % most; count;) {
      const uint32_t term = BITFIELD_BIT(rand_r(&seed) % NUM_TERMS) & among;
      terms |= term;
      count -= term != 0;
   }
   return terms;
}

static const char *
get_block(uint32_t term)
{
   size_t i = 0;

   while (!(blocks[i].terms & BITFIELD_BIT(term)))
      i++;
   return blocks[i].name;
}

static void
load_formulas(const struct example *example, bool of_events)
{
   char text[4096], *end = text;

   for (uint32_t i = 0; i < example->num_formulas; i++) {
      end += sprintf(end, "F%u = 0", i);
      for (uint32_t term = 0; term < NUM_TERMS; term++) {
         if (example->formulas[i] & BITFIELD_BIT(term))
            end += of_events ? sprintf(end, " + max(%s:0x%x)", get_block(term), term + 1)
                             : sprintf(end, " + Term%u", term);
      }
      end = stpcpy(end, "\n");
   }
   load_counters(text);
}

/* Each set has its terms in other raw counters. */
static uint32_t
get_raw_counter(uint32_t set, uint32_t term)
{
   return (term + 3 * set) % 32;
}

static struct gpuprof_result *
measure(uint32_t pass)
{
   struct gpuprof_result *result = create_result(pass, WRONG);
   const char *set = gpuprof_plan_get_info(result->plan)->set_name;
   char raw[8];

   for (uint32_t term = 0; term < NUM_TERMS; term++) {
      if (set)
         sprintf(raw, "A%u", get_raw_counter(set[strlen("Set")] - '0', term));
      set_signals(result, set ? raw : get_block(term), term + 1, BITFIELD_BIT(term));
   }
   return result;
}

static void
check_plan(const struct example *example, uint32_t num_passes)
{
   struct gpuprof_result *results[NUM_TERMS];
   double values[MAX_FORMULAS];
   uint32_t flags[MAX_FORMULAS];

   assert_int_equal(plan_passes((struct gpuprof_plan_desc){0}), num_passes);
   for (uint32_t i = 0; i < num_passes; i++)
      results[i] = measure(i);

   assert_int_equal(
      gpuprof_plan_evaluate(test_plan, (const struct gpuprof_result **)results, values, flags), 0);
   for (uint32_t i = 0; i < example->num_formulas; i++) {
      assert_int_equal(values[i], example->formulas[i]);
      assert_int_equal(flags[i], example->is_split[i] ? GPUPROF_FLAG_MULTIPASS : 0);
   }
   for (uint32_t i = 0; i < num_passes; i++)
      gpuprof_result_destroy(results[i]);
}

/* As a plan of one pass has it. */
static int
find_capacity(const char *block)
{
   char list[256], *end = list;

   for (int count = 0;; count++) {
      end += sprintf(end, "%s:0x%x,", block, count + 1);
      if (plan_with((struct gpuprof_plan_desc){.counters = list, .for_queries = true}))
         return count;
   }
}

static bool
fits(uint32_t terms, const int *capacities)
{
   for (size_t i = 0; i < ARRAY_SIZE(blocks); i++) {
      if (__builtin_popcount(terms & blocks[i].terms) > capacities[i])
         return false;
   }
   return true;
}

/* Try every way to divide the bundles. */
static uint32_t
count_fewest_passes(const uint32_t *bundles, uint32_t count, const int *capacities,
                    uint32_t *passes, uint32_t num_passes)
{
   uint32_t fewest = count ? UINT32_MAX : num_passes;

   for (uint32_t i = 0; count && i <= num_passes; i++) {
      const uint32_t before = passes[i];

      passes[i] |= *bundles;
      if (fits(passes[i], capacities)) {
         const uint32_t found = count_fewest_passes(bundles + 1, count - 1, capacities, passes,
                                                    MAX2(num_passes, i + 1));
         fewest = MIN2(fewest, found);
      }
      passes[i] = before;
   }
   return fewest;
}

static void
test_events_take_the_fewest_passes(void **state)
{
   int capacities[ARRAY_SIZE(blocks)];

   use_chip("navi21");
   for (size_t i = 0; i < ARRAY_SIZE(blocks); i++) {
      capacities[i] = find_capacity(blocks[i].name);
      assert_in_range(capacities[i], 2, __builtin_popcount(blocks[i].terms) - 1);
   }

   seed = 1;
   for (int round = 0; round < NUM_CASES; round++) {
      const uint32_t among = round % 2 ? UINT16_MAX : blocks[1].terms;
      uint32_t bundles[MAX_FORMULAS + NUM_TERMS], passes[ARRAY_SIZE(bundles) + 1] = {0}, count = 0;
      struct example example = {0};

      for (const uint32_t wanted = 2 + rand_r(&seed) % (MAX_FORMULAS - 1); count < wanted;) {
         const uint32_t terms = pick_terms(round % 10 < 2 ? 6 : 3, among);
         const bool is_split = !fits(terms, capacities);

         example.is_split[example.num_formulas] = is_split;
         example.formulas[example.num_formulas++] = terms;
         for (uint32_t rest = terms; rest; rest &= ~bundles[count++])
            bundles[count] = is_split ? rest & -rest : rest;
      }

      use_chip("navi21");
      load_formulas(&example, true);
      check_plan(&example, count_fewest_passes(bundles, count, capacities, passes, 0));
   }
}

static void
load_sets(const struct example *example)
{
   char text[16384], *end = stpcpy(text, "<metrics>");

   for (uint32_t set = 0; set < NUM_SETS; set++) {
      end += sprintf(end, "<set symbol_name='Set%u' " GUID ">", set);
      for (uint32_t term = 0; term < NUM_TERMS; term++) {
         if (example->sets[set] & BITFIELD_BIT(term))
            end += sprintf(end, COUNTER("Term%u", "A %u READ"), term, get_raw_counter(set, term));
      }
      end = stpcpy(end, "</set>");
   }
   stpcpy(end, "</metrics>");
   assert_int_equal(load_xml(text), 0);
}

/* Whether one of the chosen sets has all of the terms or, if they may be split, one has each. */
static bool
covers(const struct example *example, uint32_t chosen, uint32_t terms, bool may_split)
{
   uint32_t had = 0;

   for (uint32_t set = 0; set < NUM_SETS; set++) {
      if (chosen & BITFIELD_BIT(set))
         had = (may_split ? had : 0) | example->sets[set];
      if (!(terms & ~had))
         return true;
   }
   return false;
}

static uint32_t
count_fewest_sets(const struct example *example)
{
   int fewest = NUM_SETS;

   for (uint32_t chosen = 0; chosen < BITFIELD_BIT(NUM_SETS); chosen++) {
      bool is_enough = true;

      for (uint32_t i = 0; i < example->num_formulas; i++)
         is_enough &= covers(example, chosen, example->formulas[i], example->is_split[i]);
      if (is_enough)
         fewest = MIN2(fewest, __builtin_popcount(chosen));
   }
   return fewest;
}

static void
test_sets_take_the_fewest_passes(void **state)
{
   seed = 2;
   for (int round = 0; round < NUM_CASES; round++) {
      struct example example = {.num_formulas = MAX_FORMULAS};
      uint32_t known = 0;

      for (uint32_t set = 0; set < NUM_SETS; set++)
         known |= example.sets[set] = pick_terms(NUM_TERMS, UINT16_MAX);
      for (uint32_t i = 0; i < example.num_formulas; i++) {
         example.formulas[i] = pick_terms(1 + round % 3, known);
         example.is_split[i] = !covers(&example, UINT32_MAX, example.formulas[i], false);
      }

      use_chip("tgl");
      load_sets(&example);
      load_formulas(&example, false);
      check_plan(&example, count_fewest_sets(&example));
   }
}

static void
test_fixed_equations_keep_to_the_first_set(void **state)
{
   const struct gpuprof_plan_desc desc = {.counters = "Shared,Same,OnlySecond"};
   struct gpuprof_plan_desc fixed = desc;
   double values[3];

   use_chip("tgl");
   assert_int_equal(
      load_xml(METRICS(SET("First", COUNTER("Shared", "B 0 READ") COUNTER("Same", "A 1 READ"))
                          SET("Second", COUNTER("Shared", "B 1 READ") COUNTER("Same", "A 1 READ")
                                           COUNTER("OnlySecond", "A 2 READ")))),
      0);
   assert_int_equal(plan_passes(desc), 1);

   fixed.fixed_equations = true;
   assert_int_equal(plan_passes(fixed), 2);

   struct gpuprof_result *second = create_result(1, 7);
   assert_int_equal(gpuprof_plan_evaluate(
                       test_plan, (const struct gpuprof_result *[]){NULL, second}, values, NULL),
                    0);
   assert_true(isnan(values[0]) && values[1] == 7 && values[2] == 7);
   assert_int_equal(gpuprof_plan_evaluate(
                       test_plan, (const struct gpuprof_result *[]){second, NULL}, values, NULL),
                    -EINVAL);
   gpuprof_result_destroy(second);
   assert_int_equal(gpuprof_result_create(test_plan, &second), -ENOTSUP);

   fixed.counters = "Same,OnlySecond";
   assert_int_equal(plan_passes(fixed), 1);
   assert_int_equal(plan_passes((struct gpuprof_plan_desc){.counters = "Second,First"}), 2);
   assert_string_equal(gpuprof_plan_get_info(gpuprof_plan_get_pass(test_plan, 0))->set_name,
                       "Second");
}

static void
test_whole_catalogs_fit(void **state)
{
   static const char *const chips[] = {"navi10", "navi21", "gfx1100", "gfx1201", "hsw",
                                       "skl",    "tgl",    "dg2",     "mtl",     "lnl"};
   const char *reference = getenv("TEST_REFERENCE_DIR");
   char metrics[4096];

   if (!reference || !*reference)
      skip();
   snprintf(metrics, sizeof(metrics), "%s/reference/intel/metrics", reference);

   for (size_t i = 0; i < ARRAY_SIZE(chips); i++) {
      use_chip(chips[i]);
      assert_int_equal(gpuprof_catalog_load_metrics(test_catalog, metrics), 0);
      assert_true(plan_passes((struct gpuprof_plan_desc){.all_counters = true,
                                                         .fixed_equations = true}) > 0);

      const struct gpuprof_counter_info *info;
      struct gp_map names = {0};
      int count = 0;
      for (; (info = gpuprof_plan_get_counter(test_plan, count)); count++)
         assert_int_equal(gp_map_add_name(&names, info->name, count), count);
      gp_map_finish(&names);
      assert_true(count >= 50);
   }
}

/* Far too many for the search to finish, so it has to stop by itself. */
static void
test_a_hard_case_ends_with_the_same_answer(void **state)
{
   char text[16384], *end = text;

   seed = 3;
   for (int i = 0; i < 200; i++) {
      const int first = rand_r(&seed) % 40;
      end += sprintf(end, "F%d = GL2C:%#x@0 + GL2C:%#x@0\n", i, 1 + first, 1 + rand_r(&seed) % 40);
   }
   use_chip("navi21");
   load_counters(text);

   const uint32_t num_passes = plan_passes((struct gpuprof_plan_desc){0});
   assert_in_range(num_passes, 10, 100);
   assert_int_equal(plan_passes((struct gpuprof_plan_desc){0}), num_passes);
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      METRICS_TEST(test_events_take_the_fewest_passes),
      METRICS_TEST(test_sets_take_the_fewest_passes),
      METRICS_TEST(test_fixed_equations_keep_to_the_first_set),
      METRICS_TEST(test_whole_catalogs_fit),
      METRICS_TEST(test_a_hard_case_ends_with_the_same_answer),
   };

   return cmocka_run_group_tests(tests, NULL, NULL);
}
