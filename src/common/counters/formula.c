/* SPDX-License-Identifier: MIT */

/* A recursive-descent parser that emits nodes as it goes. Each parse function returns a node, or an
 * error that it has logged.
 *
 *    sum     = product {("+" | "-") product}
 *    product = operand {("*" | "/") operand}
 *    operand = number | event | name | "$" word | "(" sum ")"
 *            | function "(" event ")" | function "(" sum ["," sum] ")"
 */

#include "common/counters/formula.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/counters/syntax.h"
#include "common/log.h"
#include "util/ascii.h"
#include "util/list_text.h"

struct gp_compiled {
   bool started, done;
   /* Its node, or its error. */
   int result;
   /* The levels of nesting inside it. */
   uint32_t height;
};

struct parser {
   struct gp_compiler *compiler;
   /* The formula that refers to this one, or NULL. */
   const struct parser *parent;
   struct gp_reference reference;
   const char *cursor;
   /* The level of nesting, counted from the outermost formula: now, and at its deepest. */
   uint32_t depth, max_depth;
};

static const struct function {
   const char *name;
   /* What it does with values, if it takes any. */
   uint32_t num_values;
   enum gp_op op;
   /* What it is over the instances of a raw event, if it takes one. */
   bool takes_event;
   enum gp_input_kind over_instances;
} functions[] = {
   {"sum", .takes_event = true, .over_instances = GP_INPUT_SUM},
   {"avg", .takes_event = true, .over_instances = GP_INPUT_AVG},
   {"min", 2, GP_OP_MIN, true, GP_INPUT_MIN},
   {"max", 2, GP_OP_MAX, true, GP_INPUT_MAX},
   {"sub", 2, GP_OP_SUB},
   {"fdiv", 2, GP_OP_DIV_OR_ZERO},
   {"udiv", 2, GP_OP_DIV_INTEGER},
   {"trunc", 1, GP_OP_TRUNCATE},
   {"u64", 1, GP_OP_WRAP},
   {"and", 2, GP_OP_AND},
   {"shl", 2, GP_OP_SHIFT_LEFT},
   {"shr", 2, GP_OP_SHIFT_RIGHT},
   {"less", 2, GP_OP_LESS},
};

static int
parse_sum(struct parser *parser);

static int
compile(struct gp_compiler *compiler, struct parser *parent, struct gp_reference reference);

static const struct gp_definition *
get_definition(const struct parser *parser)
{
   return gp_catalog_get_definition(parser->compiler->catalog, parser->reference);
}

/* Log the reason that the compiler holds. */
static int
report(const struct parser *parser, int error)
{
   const struct gp_compiler *compiler = parser->compiler;
   const struct gp_definition *definition = get_definition(parser);

   return gp_fail(compiler->log, error, "%s:%u: %.*s: %s",
                  compiler->catalog->files[parser->reference.file].origin, definition->line,
                  GP_EXCERPT_B, definition->info.name, compiler->reason);
}

#define fail(parser, error, ...) \
   (snprintf((parser)->compiler->reason, GP_REASON_B, __VA_ARGS__), report(parser, error))

static int
fail_expected(const struct parser *parser, const char *what)
{
   if (!*parser->cursor)
      return fail(parser, -EINVAL, "expected %s at the end of the formula", what);
   if (*parser->cursor == ',' && gp_ascii_is_digit(parser->cursor[1])) {
      return fail(parser, -EINVAL,
                  "expected %s at '%.*s'; a number has a decimal point and no commas", what,
                  GP_EXCERPT_B, parser->cursor);
   }
   return fail(parser, -EINVAL, "expected %s at '%.*s'", what, GP_EXCERPT_B, parser->cursor);
}

/* Pass on what adding a node returned. */
static int
check_node(const struct parser *parser, int node)
{
   if (node == -E2BIG)
      return fail(parser, node, "the formulas have more than %u different terms", GP_MAX_NODES);
   return node < 0 ? gp_fail_no_memory(parser->compiler->log) : node;
}

static int
add_constant(const struct parser *parser, double value)
{
   return check_node(parser, gp_program_add_constant(&parser->compiler->terms.program, value));
}

static int
add_input(const struct parser *parser, const struct gp_input *input)
{
   return check_node(parser, gp_terms_add_input(&parser->compiler->terms, input));
}

/* b may be an error. */
static int
add_op(const struct parser *parser, enum gp_op op, int a, int b)
{
   if (b < 0)
      return b;
   return check_node(parser, gp_program_add_op(&parser->compiler->terms.program, op, a, b));
}

static bool
take(struct parser *parser, char mark)
{
   parser->cursor = gp_ascii_skip_spaces(parser->cursor);
   if (*parser->cursor != mark)
      return false;

   parser->cursor = gp_ascii_skip_spaces(parser->cursor + 1);
   return true;
}

static int
reach_depth(struct parser *parser, uint32_t depth)
{
   parser->max_depth = MAX2(parser->max_depth, depth);
   if (depth <= GP_MAX_NESTING)
      return 0;
   return fail(parser, -E2BIG, "parentheses and references nest more than %u deep", GP_MAX_NESTING);
}

static int
parse_nested(struct parser *parser)
{
   int result = reach_depth(parser, ++parser->depth);
   if (!result)
      result = parse_sum(parser);
   parser->depth--;
   return result;
}

static int
close_parenthesis(struct parser *parser, int node)
{
   return node < 0 || take(parser, ')') ? node : fail_expected(parser, "an operator or ')'");
}

static int
parse_number(struct parser *parser)
{
   const locale_t c_locale = newlocale(LC_NUMERIC_MASK, "C", (locale_t)0);
   if (!c_locale)
      return gp_fail_no_memory(parser->compiler->log);

   char *end;
   const double value = strtod_l(parser->cursor, &end, c_locale);
   freelocale(c_locale);
   if (end == parser->cursor || gp_ascii_word_length(end) || !isfinite(value))
      return fail_expected(parser, "a number");

   parser->cursor = end;
   return add_constant(parser, value);
}

static int
parse_event(struct parser *parser, enum gp_input_kind kind)
{
   struct gp_compiler *compiler = parser->compiler;
   struct gp_input input = {.kind = kind};

   const int result =
      gp_read_event(compiler->catalog->chip, &parser->cursor, &input.event, compiler->reason);
   return result ? report(parser, result) : add_input(parser, &input);
}

static int
parse_variable(struct parser *parser)
{
   const struct gpuprof_chip *chip = parser->compiler->catalog->chip;
   const char *name = parser->cursor;
   const size_t length = gp_ascii_word_length(name);
   parser->cursor += length;

   if (gp_ascii_matches(name, length, "clocks"))
      return add_input(parser, &(struct gp_input){.kind = GP_INPUT_CLOCKS});
   if (gp_ascii_matches(name, length, "ns"))
      return add_input(parser, &(struct gp_input){.kind = GP_INPUT_NS});
   if (gp_ascii_matches(name, length, "timestamp_hz"))
      return add_constant(parser, chip->info.timestamp_hz);
   if (gp_ascii_matches(name, length, "max_clock_hz"))
      return add_constant(parser, chip->info.shader_clock_hz);
   if (gp_ascii_matches(name, length, "unknown"))
      return add_constant(parser, NAN);
   for (uint32_t i = 0; i < chip->num_constants; i++) {
      if (gp_ascii_matches(name, length, chip->constants[i].name))
         return add_constant(parser, chip->constants[i].value);
   }

   char *reason = parser->compiler->reason;
   snprintf(reason, GP_REASON_B, "unknown variable $%.*s; the variables are clocks, ns",
            (int)MIN2(length, GP_EXCERPT_B), name);
   for (uint32_t i = 0; i < chip->num_constants; i++)
      gp_list_append(reason, GP_REASON_B, chip->constants[i].name);
   gp_list_append(reason, GP_REASON_B, "timestamp_hz, max_clock_hz, unknown");
   return report(parser, -ENOENT);
}

static char
peek_after_word(const char *text)
{
   return *gp_ascii_skip_spaces(text + gp_ascii_word_length(text));
}

/* Whether a raw event and nothing else stands before the closing parenthesis. */
static bool
is_lone_event(const char *text)
{
   return peek_after_word(text) == ':' && text[strcspn(text, "+-*/(),")] == ')';
}

static int
parse_call(struct parser *parser)
{
   const size_t length = gp_ascii_word_length(parser->cursor);
   const struct function *function = NULL;
   for (unsigned i = 0; i < ARRAY_SIZE(functions); i++) {
      if (gp_ascii_matches(parser->cursor, length, functions[i].name))
         function = &functions[i];
   }
   if (!function)
      return fail_expected(parser, "a function, such as sum, avg, min or max");

   parser->cursor += length;
   take(parser, '(');
   if (function->takes_event && is_lone_event(parser->cursor))
      return close_parenthesis(parser, parse_event(parser, function->over_instances));
   if (!function->num_values)
      return fail(parser, -EINVAL, "%s() takes one raw event", function->name);

   const int a = parse_nested(parser);
   if (a < 0)
      return a;
   if (function->num_values == 1)
      return close_parenthesis(parser, add_op(parser, function->op, a, a));
   if (!take(parser, ',')) {
      return fail(parser, -EINVAL, "%s() takes %stwo values", function->name,
                  function->takes_event ? "one raw event, or " : "");
   }
   return close_parenthesis(parser, add_op(parser, function->op, a, parse_nested(parser)));
}

static int
compile_name(struct parser *parser, const char *name)
{
   struct gp_compiler *compiler = parser->compiler;

   for (uint32_t file = parser->reference.file + 1; file-- > 0;) {
      const int index = gp_map_find_name(&compiler->catalog->files[file].names, name);
      if (index >= 0)
         return compile(compiler, parser, (struct gp_reference){file, index});
   }

   if (compiler->only_checking && gp_catalog_sets_have_counter(compiler->catalog, name))
      return add_constant(parser, NAN);
   if (compiler->log)
      gp_catalog_explain_unknown(compiler->catalog, name, true, compiler->reason);
   return report(parser, -ENOENT);
}

static int
parse_name(struct parser *parser, size_t length)
{
   struct gp_input input = {.kind = GP_INPUT_SUM};
   if (gp_find_raw_counter(parser->compiler->catalog->chip, parser->cursor, length, &input.event)) {
      parser->cursor += length;
      return add_input(parser, &input);
   }

   char *name = strndup(parser->cursor, length);
   if (!name)
      return gp_fail_no_memory(parser->compiler->log);

   parser->cursor += length;
   gp_unquote(name);
   const int result = compile_name(parser, name);
   free(name);
   return result;
}

static int
parse_operand(struct parser *parser)
{
   if (take(parser, '('))
      return close_parenthesis(parser, parse_nested(parser));
   if (take(parser, '$'))
      return parse_variable(parser);

   const char *text = parser->cursor;
   if (gp_ascii_is_digit(*text) || *text == '.')
      return parse_number(parser);
   if (gp_quoted_length(text))
      return parse_name(parser, gp_quoted_length(text));
   if (!gp_ascii_word_length(text))
      return fail_expected(parser, "a number, a counter or a raw event");
   if (peek_after_word(text) == ':')
      return parse_event(parser, GP_INPUT_SUM);
   if (peek_after_word(text) == '(')
      return parse_call(parser);
   return parse_name(parser, gp_ascii_word_length(text));
}

static int
parse_product(struct parser *parser)
{
   int node = parse_operand(parser);
   while (node >= 0) {
      if (take(parser, '*'))
         node = add_op(parser, GP_OP_MUL, node, parse_operand(parser));
      else if (take(parser, '/'))
         node = add_op(parser, GP_OP_DIV_OR_UNKNOWN, node, parse_operand(parser));
      else
         break;
   }
   return node;
}

static int
parse_sum(struct parser *parser)
{
   int node = parse_product(parser);
   while (node >= 0) {
      if (take(parser, '+'))
         node = add_op(parser, GP_OP_ADD, node, parse_product(parser));
      else if (take(parser, '-'))
         node = add_op(parser, GP_OP_SUB_CLAMPED, node, parse_product(parser));
      else
         break;
   }
   return node;
}

/* Write the names from the start of the cycle down to the parser's own. */
static void
append_cycle(const struct parser *parser, const struct gp_definition *start, char *reason)
{
   if (get_definition(parser) != start && parser->parent)
      append_cycle(parser->parent, start, reason);

   const size_t length = strlen(reason);
   snprintf(reason + length, GP_REASON_B - length, "%s -> ", get_definition(parser)->info.name);
}

static int
fail_cycle(const struct parser *parser, const struct gp_definition *start)
{
   char *reason = parser->compiler->reason;
   snprintf(reason, GP_REASON_B, "the counters form a cycle: ");
   append_cycle(parser, start, reason);

   const size_t length = strlen(reason);
   snprintf(reason + length, GP_REASON_B - length, "%s", start->info.name);
   return report(parser, -EINVAL);
}

static struct gp_compiled *
get_compiled(struct gp_compiler *compiler, struct gp_reference reference)
{
   const struct gp_counter_file *file = &compiler->catalog->files[reference.file];
   struct gp_compiled **all = &compiler->compiled[reference.file];

   if (!*all)
      *all = calloc(gp_array_count(&file->definitions, struct gp_definition), sizeof(**all));
   return *all ? &(*all)[reference.index] : NULL;
}

static int
parse_formula(struct parser *parser)
{
   const struct gpuprof_catalog *catalog = parser->compiler->catalog;

   if (catalog->is_merged && parser->reference.file == 0) {
      const char *name = get_definition(parser)->info.name;
      const int first = gp_map_find_name(&catalog->files[0].names, name);
      return add_input(parser, &(struct gp_input){GP_INPUT_COUNTER, {.id = first}});
   }

   const int node = parse_sum(parser);
   return node >= 0 && *parser->cursor ? fail_expected(parser, "an operator") : node;
}

static int
compile(struct gp_compiler *compiler, struct parser *parent, struct gp_reference reference)
{
   const struct gp_definition *definition = gp_catalog_get_definition(compiler->catalog, reference);
   const uint32_t depth = parent ? parent->depth + 1 : 0;

   struct gp_compiled *compiled = get_compiled(compiler, reference);
   if (!compiled)
      return gp_fail_no_memory(compiler->log);
   if (parent && compiled->started && !compiled->done)
      return fail_cycle(parent, definition);
   if (parent && reach_depth(parent, depth))
      return -E2BIG;

   if (!compiled->started) {
      struct parser parser = {compiler, parent, reference, definition->info.formula, depth, depth};
      compiled->started = true;
      compiled->result = parse_formula(&parser);
      compiled->height = parser.max_depth - depth;
      compiled->done = true;
   }

   /* Counting the height of what was compiled before makes the limit the same in any order. */
   if (parent && compiled->result >= 0 && reach_depth(parent, depth + compiled->height))
      return -E2BIG;
   return compiled->result;
}

int
gp_compile(struct gp_compiler *compiler, struct gp_reference reference)
{
   return compile(compiler, NULL, reference);
}

void
gp_compiler_init(struct gp_compiler *compiler, const struct gpuprof_catalog *catalog,
                 const struct gpuprof_log *log)
{
   *compiler = (struct gp_compiler){.catalog = catalog, .log = log};
}

struct gp_terms
gp_compiler_finish_keeping_terms(struct gp_compiler *compiler)
{
   for (unsigned i = 0; i < ARRAY_SIZE(compiler->compiled); i++)
      free(compiler->compiled[i]);
   return compiler->terms;
}

void
gp_compiler_finish(struct gp_compiler *compiler)
{
   struct gp_terms terms = gp_compiler_finish_keeping_terms(compiler);

   gp_terms_finish(&terms);
}
