/* SPDX-License-Identifier: MIT */

#ifndef GP_TERMS_H
#define GP_TERMS_H

#include "common/counters/program.h"
#include "common/event.h"
#include "util/macros.h"

enum gp_input_kind {
   /* An event's instances, combined. */
   GP_INPUT_SUM,
   GP_INPUT_MAX,
   GP_INPUT_MIN,
   GP_INPUT_AVG,
   /* How long the row lasted. */
   GP_INPUT_CLOCKS,
   GP_INPUT_NS,
   /* In a merged catalog, a metric set's counter. The event's id says which. */
   GP_INPUT_COUNTER,
};

/* A column that the program needs. */
struct gp_input {
   enum gp_input_kind kind;
   /* Unused by GP_INPUT_CLOCKS and GP_INPUT_NS. */
   struct gp_event event;
};

static inline bool
gp_input_is_event(const struct gp_input *input)
{
   return input->kind <= GP_INPUT_AVG;
}

/* Take one more instance into a value. Whole numbers add exactly, up to 2^53. */
static inline double
gp_input_combine(enum gp_input_kind kind, bool first, double so_far, double value)
{
   if (first)
      return value;
   if (kind == GP_INPUT_MAX)
      return MAX2(so_far, value);
   if (kind == GP_INPUT_MIN)
      return MIN2(so_far, value);
   return so_far + value;
}

/* What formulas of any syntax compile to: a program, and the meaning of each of its inputs. All
 * zeroes is empty.
 */
struct gp_terms {
   struct gp_program program;
   /* struct gp_input */
   struct gp_array inputs;
   struct gp_map input_indices;
};

/* Returns the input's node, like gp_program_add_input(). An event that is wanted in both widths is
 * one wide input.
 */
int
gp_terms_add_input(struct gp_terms *terms, const struct gp_input *input);

void
gp_terms_finish(struct gp_terms *terms);

#endif
