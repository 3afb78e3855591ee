/* SPDX-License-Identifier: MIT */

#ifndef GP_SELECTION_H
#define GP_SELECTION_H

#include <gpuprof/catalog.h>

#include "common/event.h"

/* A selection is a list of counters, compiled once into a program that works on columns. */
struct gp_selection;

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

/* The most rows in one evaluation. */
#define GP_BATCH_ROWS 256

/* An unknown value is NaN. flags are enum gpuprof_flag bits. */
struct gp_column {
   double values[GP_BATCH_ROWS];
   uint16_t flags[GP_BATCH_ROWS];
};

/* Resolve a comma list as gpuprof_plan_desc describes it. A counter named twice appears once. */
int
gp_selection_create(const struct gpuprof_catalog *catalog, const char *list,
                    struct gp_selection **out);

void
gp_selection_destroy(struct gp_selection *selection);

/* NULL past the last. */
const struct gpuprof_counter_info *
gp_selection_get_counter(const struct gp_selection *selection, uint32_t index);

/* NULL past the last. No two inputs are the same. */
const struct gp_input *
gp_selection_get_input(const struct gp_selection *selection, uint32_t index);

/* Compute a column for each counter from a column for each input. A result carries the flags of
 * the inputs that it used.
 */
void
gp_selection_evaluate(struct gp_selection *selection, const struct gp_column *inputs,
                      uint32_t num_rows, struct gp_column *results);

#endif
