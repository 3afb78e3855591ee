/* SPDX-License-Identifier: MIT */

#ifndef GP_TERMS_H
#define GP_TERMS_H

#include "common/counters/program.h"
#include "common/event.h"

enum gp_input_kind {
   /* An event's instances, combined. */
   GP_INPUT_SUM,
   GP_INPUT_MAX,
   GP_INPUT_MIN,
   GP_INPUT_AVG,
   /* How long the row lasted. */
   GP_INPUT_CLOCKS,
   GP_INPUT_NS,
};

/* A column that the program needs. */
struct gp_input {
   enum gp_input_kind kind;
   /* Unused by GP_INPUT_CLOCKS and GP_INPUT_NS. */
   struct gp_event event;
};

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
