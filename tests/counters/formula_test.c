/* SPDX-License-Identifier: MIT */

#include <locale.h>

#include "catalogs.h"
#include "common/counters/formula.h"

#define NUM_EVENTS 4

static int
define(const char *formula)
{
   char *text;
   assert_true(asprintf(&text, "X = %s", formula) > 0);
   use_chip("navi21");

   const int result = load(text);
   free(text);
   return result ? result : choose("X");
}

static bool
is_same(double a, double b)
{
   return a == b || (isnan(a) && isnan(b));
}

static void
test_values(void **state)
{
   static const struct {
      const char *formula;
      double inputs[2], value;
      uint16_t flags;
   } cases[] = {
      {"2 + 3 * 4", {0}, 14},
      {"(2 + 3) * 4", {0}, 20},
      {"10 - 3 - 2", {0}, 5},
      {"24 / 4 / 2", {0}, 3},
      {"1.5e3 + .25 + 0x10 + 010", {0}, 1526.25},
      {"MIN(1, 2) + max( 3,4 )", {0}, 5},
      {"$se + $cus + $wgps + $SIMDS", {0}, 4 + 80 + 40 + 160},
      {"$wave_slots + $l2_channels", {0}, 2560 + 16},
      {"$clocks / $ns", {4096, 2048}, 2},
      {"TCP:9 / TCP:18", {0, 0}, NAN},
      {"TCP:9 / TCP:18", {5, 0}, NAN},
      {"TCP:9 - TCP:18", {3, 3}, 0},
      {"1 + (TCP:9 - TCP:18)", {3, 4}, 1, GPUPROF_FLAG_CLAMPED},
      {"1 - 2 + TCP:9", {7}, 7, GPUPROF_FLAG_CLAMPED},
      {"min(TCP:9, 100)", {NAN}, NAN},
      {"max(100, TCP:9)", {NAN}, NAN},
      {"1 - TCP:9", {NAN}, NAN},
      {"0 * (1 / 0)", {0}, NAN},
      {"1e308 * TCP:9", {10}, NAN},
      {"2 * l2cachehit", {10, 4}, 120},
   };

   for (unsigned i = 0; i < ARRAY_SIZE(cases); i++) {
      uint16_t flags;
      assert_int_equal(define(cases[i].formula), 0);
      const double value = evaluate(cases[i].inputs, &flags);
      if (!is_same(value, cases[i].value) || flags != cases[i].flags)
         fail_msg("%s is %g with flags 0x%x", cases[i].formula, value, flags);
   }
}

static void
test_inputs_are_distinct(void **state)
{
   assert_int_equal(define("gl2c:3 + sum(GL2C:0x3) + GL2C:3@5 + max(GL2C:3) + min(GL2C : 3) + "
                           "avg(GL2C:3@2:32) + TCP:9 + TCP:9:32 + max(GCEA:55, 1) + $ns + $ns"),
                    0);
   assert_string_equal(describe_inputs(), "GL2C:0x3 GL2C:0x3@5 max(GL2C:0x3) min(GL2C:0x3) "
                                          "avg(GL2C:0x3@2:32) TCP:0x9:32 EA:0x37 $ns");
}

static void
test_nodes_are_shared_and_folded(void **state)
{
   struct gp_program program = {0};
   const int input = gp_program_add_input(&program, 0);
   const int two = gp_program_add_constant(&program, 2);
   const int product = gp_program_add_op(&program, GP_OP_MUL, input, two);

   assert_int_equal(gp_program_add_op(&program, GP_OP_MUL, input, two), product);
   assert_int_not_equal(gp_program_add_op(&program, GP_OP_ADD, input, two), product);
   assert_int_equal(gp_program_add_op(&program, GP_OP_ADD, two, two),
                    gp_program_add_constant(&program, 4));
   gp_program_finish(&program);
}

static void
test_errors(void **state)
{
   static const struct {
      const char *formula;
      int error;
      const char *message;
   } cases[] = {
      {"", -EINVAL, ":1: X: expected a number, a counter or a raw event at the end"},
      {"1 +", -EINVAL, "at the end of the formula"},
      {"-1", -EINVAL, "at '-1'"},
      {"(1", -EINVAL, "')'"},
      {"1)", -EINVAL, "expected an operator at ')'"},
      {"1,5", -EINVAL, "expected an operator at ',5'"},
      {"3x", -EINVAL, "expected a number at '3x'"},
      {"1e999", -EINVAL, "expected a number"},
      {"sqrt(4)", -EINVAL, "sum, avg, min or max"},
      {"sum(Waves)", -EINVAL, "sum() takes one raw event"},
      {"max(TA:15 + 1)", -EINVAL, "one raw event, or two values"},
      {"max(1, 2, 3)", -EINVAL, "')'"},
      {"$simd", -ENOENT, "simds"},
      {"Wavs", -ENOENT, "did you mean Waves"},
      {"cache", -ENOENT, "is a group"},
      {"NOPE:1", -ENOENT, "NOPE"},
      {"TCP:9:16", -EINVAL, "BLOCK:EVENT[@INSTANCE][:32]"},
      {"TCP:0x999", -ERANGE, "out of range"},
      {"X + 1", -EINVAL, "cycle: X -> X"},
      {"A\nA = B\nB = 1 + A", -EINVAL, ":3: B: the counters form a cycle: A -> B -> A"},
   };

   for (unsigned i = 0; i < ARRAY_SIZE(cases); i++) {
      assert_int_equal(define(cases[i].formula), cases[i].error);
      assert_message_has(cases[i].message);
   }
}

/* Each counter uses the one before it twice, so expanding them would take 2^length steps. */
static int
load_chain(unsigned length, bool forwards)
{
   static char text[1 << 16];
   char *end = stpcpy(text, "C0 = TCP:9\n");
   for (unsigned i = 1; i <= length; i++) {
      const unsigned n = forwards ? length + 1 - i : i;
      end += sprintf(end, "C%u = C%u + C%u\n", n, n - 1, n - 1);
   }

   use_chip("navi21");
   return load(text);
}

static void
test_references_nest_to_the_limit(void **state)
{
   for (unsigned forwards = 0; forwards < 2; forwards++) {
      assert_int_equal(load_chain(GP_MAX_NESTING, forwards), 0);
      assert_int_equal(choose("C64"), 0);
      assert_true(evaluate((double[]){3}, NULL) == ldexp(3, 64));

      assert_int_equal(load_chain(GP_MAX_NESTING + 1, forwards), -E2BIG);
      assert_int_equal(load_chain(2000, forwards), -E2BIG);
      assert_message_has("more than 64 deep");
   }
}

static void
test_size_limits(void **state)
{
   static char text[8 * GP_MAX_NODES];

   memset(text, '(', sizeof(text) - 1);
   assert_int_equal(define(text), -E2BIG);
   assert_message_has("more than 64 deep");

   char *end = stpcpy(text, "TCP:9");
   for (unsigned i = 1; i < GP_MAX_NODES; i++)
      end = stpcpy(end, "+TCP:9");
   assert_int_equal(define(text), 0);
   assert_true(evaluate((double[]){2}, NULL) == 2 * GP_MAX_NODES);

   stpcpy(end, "+TCP:9");
   assert_int_equal(define(text), -E2BIG);
   assert_message_has("more than 16384 different terms");
}

static void
test_locale_does_not_matter(void **state)
{
   /* Turkish has a decimal comma, and its lower-case I is not i. */
   if (!setlocale(LC_ALL, "tr_TR"))
      skip();

   const int result = define("MIN(1.5, instructions)");
   setlocale(LC_ALL, "C");
   assert_int_equal(result, 0);
   assert_true(evaluate((double[]){9}, NULL) == 1.5);
}

static void
test_chips_are_found_in_any_locale(void **state)
{
   const char *known;
   uint32_t num_failed = 0;

   if (!setlocale(LC_ALL, "tr_TR"))
      skip();

   for (uint32_t i = 0; (known = gpuprof_chip_get_known_name(i)); i++) {
      struct gpuprof_chip *chip = NULL;
      char name[64] = "";

      for (size_t j = 0; known[j]; j++)
         name[j] = known[j] == 'i' ? 'I' : known[j];
      num_failed += gpuprof_chip_create_from_name(name, NULL, &chip) != 0;
      gpuprof_chip_destroy(chip);
   }
   setlocale(LC_ALL, "C");
   assert_int_equal(num_failed, 0);
}

static struct gp_column event_columns[NUM_EVENTS];

static void
combine_naively(char op, struct gp_column *a, const struct gp_column *b)
{
   for (unsigned row = 0; row < GP_BATCH_ROWS; row++) {
      const double x = a->values[row], y = b->values[row];
      double *value = &a->values[row];

      a->flags[row] |= b->flags[row] | (op == '-' && y > x ? GPUPROF_FLAG_CLAMPED : 0);
      if (isnan(x) || isnan(y) || (op == '/' && y == 0))
         *value = NAN;
      else if (op == '<' || op == '>')
         *value = op == '<' ? fmin(x, y) : fmax(x, y);
      else if (op == '+' || op == '-')
         *value = op == '+' ? x + y : fdim(x, y);
      else
         *value = op == '*' ? x * y : x / y;
   }
}

/* Write a random formula, and work out its column directly. Returns the end of the text. */
static char *
make_formula(char *text, unsigned depth, struct gp_column *out)
{
   const unsigned pick = lrand48() % NUM_EVENTS;
   if (!depth || lrand48() % 5 == 0) {
      *out = event_columns[pick];
      if (lrand48() % 3)
         return text + sprintf(text, "TCP:%u", pick);

      for (unsigned row = 0; row < GP_BATCH_ROWS; row++) {
         out->values[row] = pick;
         out->flags[row] = 0;
      }
      return text + sprintf(text, "%u", pick);
   }

   struct gp_column right;
   const char op = "+-*/<>"[lrand48() % 6];
   text = make_formula(stpcpy(text, op == '<' ? "min(" : op == '>' ? "max(" : "("), depth - 1, out);
   *text++ = strchr("<>", op) ? ',' : op;
   text = stpcpy(make_formula(text, depth - 1, &right), ")");
   combine_naively(op, out, &right);
   return text;
}

static void
test_random_formulas_match_a_naive_evaluator(void **state)
{
   srand48(1);
   for (unsigned i = 0; i < NUM_EVENTS * GP_BATCH_ROWS; i++) {
      struct gp_column *column = &event_columns[i % NUM_EVENTS];
      column->values[i / NUM_EVENTS] = lrand48() % 50 ? (double)(lrand48() % 9) : NAN;
      column->flags[i / NUM_EVENTS] = lrand48() % 4 ? 0 : BITFIELD_BIT(i % NUM_EVENTS);
   }

   for (unsigned round = 0; round < 500; round++) {
      char text[1024];
      struct gp_column expected, result, inputs[NUM_EVENTS];
      make_formula(text, 5, &expected);
      assert_int_equal(define(text), 0);

      const struct gp_input *input;
      for (uint32_t i = 0; (input = gp_selection_get_input(test_selection, i)); i++)
         inputs[i] = event_columns[input->event.id];

      const uint32_t num_rows = round % 2 ? GP_BATCH_ROWS : lrand48() % GP_BATCH_ROWS;
      gp_selection_evaluate(test_selection, inputs, num_rows, &result);
      for (uint32_t row = 0; row < num_rows; row++) {
         /* The x87 rounds differently from one expression to the next. */
         const double value = result.values[row], wanted = expected.values[row];
         if (!(is_same(value, wanted) || fabs(value - wanted) < 1e-9) ||
             result.flags[row] != expected.flags[row])
            fail_msg("%s is %g in row %u, not %g", text, value, row, wanted);
      }
   }
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      CATALOG_TEST(test_values),
      CATALOG_TEST(test_inputs_are_distinct),
      CATALOG_TEST(test_nodes_are_shared_and_folded),
      CATALOG_TEST(test_errors),
      CATALOG_TEST(test_references_nest_to_the_limit),
      CATALOG_TEST(test_size_limits),
      CATALOG_TEST(test_locale_does_not_matter),
      cmocka_unit_test(test_chips_are_found_in_any_locale),
      CATALOG_TEST(test_random_formulas_match_a_naive_evaluator),
   };
   return cmocka_run_group_tests(tests, NULL, NULL);
}
