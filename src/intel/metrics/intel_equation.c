/* SPDX-License-Identifier: MIT */

/* Rewrites a postfix equation as a formula.
 *
 * Mesa and IGT turn equations into C (src/intel/perf/gen_perf.py,
 * lib/i915/perf-configs/codegen.py), so C's rules decide: two integers combine as uint64_t under
 * any operator but FDIV and FMAX, an F operator yields a double, and a U operator drops the
 * fraction. Types are known here, so the formula spells out each conversion and the engine needs
 * none.
 *
 * We part from them in two places. A product does not overflow, as the clocks in
 * AvgGpuCoreFrequency would after some 15 seconds. And a negative FSUB that UMUL scales, which C
 * leaves undefined, stays negative.
 */

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>

#include "common/counters/syntax.h"
#include "common/log.h"
#include "intel/metrics/intel_xml.h"
#include "util/ascii.h"

#define MAX_STACK 64

enum operation {
   ADD,
   SUBTRACT,
   MULTIPLY,
   DIVIDE,
   MINIMUM,
   MAXIMUM,
   BIT_AND,
   BIT_OR,
   SHIFT_LEFT,
   SHIFT_RIGHT,
   LESS,
   GREATER,
   AT_LEAST,
   AT_MOST,
   EQUAL,
   BOTH,
};

static const struct op {
   const char *name;
   enum operation operation;
   bool yields_float;
   /* What it makes of its operands' texts, and how tightly that binds. */
   const char *pattern;
   int binding;
} ops[] = {
   {"UADD", ADD, false, "%s + %s", INTEL_TERM_SUM},
   {"FADD", ADD, true, "%s + %s", INTEL_TERM_SUM},
   {"UMUL", MULTIPLY, false, "%s * %s", INTEL_TERM_PRODUCT},
   {"FMUL", MULTIPLY, true, "%s * %s", INTEL_TERM_PRODUCT},
   {"USUB", SUBTRACT, false, "sub(%s, %s)", INTEL_TERM_OPERAND},
   {"FSUB", SUBTRACT, true, "sub(%s, %s)", INTEL_TERM_OPERAND},
   {"UDIV", DIVIDE, false, "udiv(%s, %s)", INTEL_TERM_OPERAND},
   {"FDIV", DIVIDE, true, "fdiv(%s, %s)", INTEL_TERM_OPERAND},
   {"UMIN", MINIMUM, false, "min(%s, %s)", INTEL_TERM_OPERAND},
   {"FMAX", MAXIMUM, true, "max(%s, %s)", INTEL_TERM_OPERAND},
   {"AND", BIT_AND, false, "and(%s, %s)", INTEL_TERM_OPERAND},
   {"OR", BIT_OR, false, "%1$s + %2$s - and(%1$s, %2$s)", INTEL_TERM_SUM},
   {"<<", SHIFT_LEFT, false, "shl(%s, %s)", INTEL_TERM_OPERAND},
   {">>", SHIFT_RIGHT, false, "shr(%s, %s)", INTEL_TERM_OPERAND},
   {"ULT", LESS, false, "less(%s, %s)", INTEL_TERM_OPERAND},
   {"UGT", GREATER, false, "less(%2$s, %1$s)", INTEL_TERM_OPERAND},
   {"UGTE", AT_LEAST, false, "1 - less(%s, %s)", INTEL_TERM_SUM},
   {"ULTE", AT_MOST, false, "1 - less(%2$s, %1$s)", INTEL_TERM_SUM},
   {"==", EQUAL, false, "1 - less(%1$s, %2$s) - less(%2$s, %1$s)", INTEL_TERM_SUM},
   {"&&", BOTH, false, "less(0, %s) * less(0, %s)", INTEL_TERM_PRODUCT},
};

struct translator {
   const struct intel_scope *scope;
   const struct gpuprof_log *log;
   /* The words not yet read. */
   char *rest;
   struct intel_term stack[MAX_STACK];
   uint32_t count;
};

static int PRINTFLIKE(2, 3) fail(const struct translator *translator, const char *format, ...)
{
   const struct intel_scope *scope = translator->scope;
   char reason[GP_REASON_B];
   va_list args;
   va_start(args, format);
   vsnprintf(reason, sizeof(reason), format, args);
   va_end(args);

   return gp_fail(translator->log, -EINVAL, "%s:%u: %s: %s", scope->path, scope->line, scope->owner,
                  reason);
}

/* The arguments may include the old text. */
static int
set_text(struct intel_term *term, const char *format, ...)
{
   char *text;
   va_list args;
   va_start(args, format);
   const int length = vasprintf(&text, format, args);
   va_end(args);
   if (length < 0)
      return -ENOMEM;

   free(term->text);
   term->text = text;
   return 0;
}

/* Put a term in a function or, without a name, in parentheses. */
static int
enclose(struct intel_term *term, const char *function)
{
   term->binding = INTEL_TERM_OPERAND;
   term->depth++;
   return set_text(term, "%s(%s)", function, term->text);
}

static int
settle_wrap(struct intel_term *term)
{
   const bool may_wrap = term->may_wrap;

   term->may_wrap = false;
   return may_wrap ? enclose(term, "u64") : 0;
}

static int
drop_fraction(struct intel_term *term)
{
   const bool has_fraction = term->has_fraction;

   term->has_fraction = false;
   return has_fraction ? enclose(term, "trunc") : 0;
}

int
intel_term_convert(struct intel_term *term, bool to_float)
{
   term->is_float = to_float;
   term->is_constant &= !to_float;
   return (!to_float && drop_fraction(term)) || settle_wrap(term) ? -ENOMEM : 0;
}

static int
set_constant(struct intel_term *term, uint64_t value)
{
   *term = (struct intel_term){term->text, INTEL_TERM_OPERAND, .is_constant = true, .value = value};
   return set_text(term, "%" PRIu64, value);
}

/* Masks need all 64 bits, which the engine's doubles do not have. */
static uint64_t
fold(enum operation operation, uint64_t a, uint64_t b)
{
   const uint64_t results[] = {
      [ADD] = a + b,
      [SUBTRACT] = a - b,
      [MULTIPLY] = a * b,
      [DIVIDE] = b ? a / b : 0,
      [MINIMUM] = MIN2(a, b),
      [MAXIMUM] = MAX2(a, b),
      [BIT_AND] = a & b,
      [BIT_OR] = a | b,
      [SHIFT_LEFT] = b < 64 ? a << b : 0,
      [SHIFT_RIGHT] = b < 64 ? a >> b : 0,
      [LESS] = (a < b),
      [GREATER] = (a > b),
      [AT_LEAST] = (a >= b),
      [AT_MOST] = (a <= b),
      [EQUAL] = (a == b),
      [BOTH] = a && b,
   };
   return results[operation];
}

static bool
is_scaled_difference(const struct op *op, const struct intel_term *a, const struct intel_term *b)
{
   return op->operation == MULTIPLY && !op->yields_float && a->is_float && b->value > 1;
}

/* Sums, differences and products of integers are the same modulo 2^64 whether or not an operand has
 * wrapped, so that can wait until something else takes the result.
 */
static int
prepare_operands(const struct op *op, struct intel_term *a, struct intel_term *b, bool modular)
{
   a->may_wrap &= !is_scaled_difference(op, a, b);
   b->may_wrap &= !is_scaled_difference(op, b, a);
   if (!modular && (settle_wrap(a) || settle_wrap(b)))
      return -ENOMEM;

   if (op->operation != ADD && op->operation != MULTIPLY)
      return 0;
   if (((int)a->binding < op->binding && enclose(a, "")) ||
       ((int)b->binding <= op->binding && enclose(b, "")))
      return -ENOMEM;
   return 0;
}

/* The result takes the place of a. */
static int
combine(const struct op *op, struct intel_term *a, struct intel_term *b)
{
   if (a->is_constant && b->is_constant && !op->yields_float)
      return set_constant(a, fold(op->operation, a->value, b->value));

   const bool modular = op->operation <= MULTIPLY && !a->is_float && !b->is_float;
   if (prepare_operands(op, a, b, modular))
      return -ENOMEM;

   const bool is_call = op->operation != ADD && op->operation != MULTIPLY;
   const bool keeps_fraction = op->operation <= MAXIMUM && (a->has_fraction || b->has_fraction);
   *a = (struct intel_term){
      .text = a->text,
      .binding = op->binding,
      .depth = MAX2(a->depth, b->depth) + is_call,
      .is_float = op->yields_float,
      .has_fraction = op->operation == DIVIDE ? op->yields_float : keeps_fraction,
      .may_wrap = a->may_wrap || b->may_wrap ||
                  (op->operation == SUBTRACT && (modular || !op->yields_float)),
      .unreadable = a->unreadable || b->unreadable,
      .unknown = a->unknown || b->unknown,
   };
   if (set_text(a, op->pattern, a->text, b->text))
      return -ENOMEM;
   return op->yields_float ? 0 : drop_fraction(a);
}

static int
apply(struct translator *translator, const struct op *op)
{
   if (translator->count < 2)
      return fail(translator, "%s needs two values before it", op->name);

   struct intel_term *b = &translator->stack[--translator->count], *a = b - 1;
   const int result = combine(op, a, b);
   free(b->text);
   if (result)
      return gp_fail_no_memory(translator->log);
   if (strlen(a->text) > INTEL_MAX_FORMULAS_B)
      return fail(translator, "the formula grows past %u bytes", INTEL_MAX_FORMULAS_B);
   return 0;
}

static const char *
take_word(struct translator *translator)
{
   translator->rest = gp_ascii_skip_spaces(translator->rest);
   char *word = translator->rest;

   translator->rest += strcspn(word, GP_ASCII_SPACES);
   if (*translator->rest)
      *translator->rest++ = '\0';
   return word;
}

bool
intel_parse_number(const char *text, uint64_t *out)
{
   char *end;

   errno = 0;
   *out = strtoull(text, &end, gp_ascii_matches(text, 2, "0x") ? 16 : 10);
   return gp_ascii_is_digit(*text) && !*end && !errno;
}

static int
check_memory(const struct translator *translator, int result)
{
   return result ? gp_fail_no_memory(translator->log) : 0;
}

static int
read_variable(struct translator *translator, const char *name, struct intel_term *term)
{
   const struct intel_scope *scope = translator->scope;
   uint64_t value;

   int result = intel_get_variable(scope->chip, scope->for_queries, name, &value);
   if (result != -ENOENT) {
      term->unknown = result;
      return check_memory(translator,
                          result ? set_text(term, "$unknown") : set_constant(term, value));
   }

   const struct intel_term *counter = NULL;
   if (scope->find_counter)
      result = scope->find_counter(scope->data, name, &counter);
   if (result == -ENOENT) {
      return fail(translator, "$%.*s is not a variable%s", GP_EXCERPT_B, name,
                  scope->find_counter ? ", nor a counter of this set" : "");
   }
   if (result)
      return result;

   *term = *counter;
   term->text = strdup(counter->text);
   return check_memory(translator, !term->text);
}

/* KIND N READ. */
static int
read_raw_counter(struct translator *translator, const char *kind, struct intel_term *term)
{
   const struct intel_scope *scope = translator->scope;
   uint64_t index;

   if (!intel_parse_number(take_word(translator), &index) ||
       !gp_ascii_equals(take_word(translator), "READ"))
      return fail(translator, "'%.*s' is no number, operator or KIND N READ", GP_EXCERPT_B, kind);

   char name[GP_EXCERPT_B];
   if (!index && (gp_ascii_equals(kind, "GPU_TIME") || gp_ascii_equals(kind, "GPU_CLOCK")))
      snprintf(name, sizeof(name), "%s", kind);
   else
      snprintf(name, sizeof(name), "%.*s%" PRIu64, GP_BLOCK_NAME_B, kind, index);

   struct gp_event event;
   if (!intel_find_raw_counter(&scope->chip->base, name, strlen(name), &event))
      return fail(translator, "there is no raw counter %s", name);

   term->unreadable = !intel_has_raw_counter(scope->format, scope->for_queries, event.block);
   return check_memory(translator, set_text(term, "%s", event.block));
}

static int
read_word(struct translator *translator, const char *word)
{
   for (unsigned i = 0; i < ARRAY_SIZE(ops); i++) {
      if (gp_ascii_equals(word, ops[i].name))
         return apply(translator, &ops[i]);
   }

   if (translator->count == MAX_STACK)
      return fail(translator, "more than %u values wait for an operator", MAX_STACK);

   struct intel_term *term = &translator->stack[translator->count++];
   *term = (struct intel_term){.binding = INTEL_TERM_OPERAND};

   uint64_t value;
   if (intel_parse_number(word, &value))
      return check_memory(translator, set_constant(term, value));
   if (gp_ascii_equals(word, "true") || gp_ascii_equals(word, "false"))
      return check_memory(translator, set_constant(term, gp_ascii_equals(word, "true")));
   if (word[0] == '$')
      return read_variable(translator, word + 1, term);
   return read_raw_counter(translator, word, term);
}

static int
read_words(struct translator *translator)
{
   if (strlen(translator->rest) > INTEL_MAX_EQUATION_B)
      return fail(translator, "an equation is at most %u bytes", INTEL_MAX_EQUATION_B);

   for (const char *word; *(word = take_word(translator));) {
      const int result = read_word(translator, word);
      if (result)
         return result;
   }

   if (translator->count != 1)
      return fail(translator, "the equation leaves %u values, not one", translator->count);
   return 0;
}

int
intel_translate(const struct intel_scope *scope, const char *equation, struct intel_term *out)
{
   char *words = strdup(equation);
   struct translator *translator = calloc(1, sizeof(*translator));
   int result = words && translator ? 0 : gp_fail_no_memory(&scope->chip->base.log);

   if (!result) {
      *translator = (struct translator){scope, &scope->chip->base.log, words};
      result = read_words(translator);
   }
   if (!result)
      *out = translator->stack[--translator->count];

   while (translator && translator->count)
      free(translator->stack[--translator->count].text);
   free(translator);
   free(words);
   return result;
}
