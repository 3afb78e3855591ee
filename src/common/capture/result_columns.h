/* SPDX-License-Identifier: MIT */

/* The columns of a reader of results: counters, or the signals of every pass. */

#ifndef GP_RESULT_COLUMNS_H
#define GP_RESULT_COLUMNS_H

#include "common/capture/capture.h"
#include "common/counters/recipe.h"

/* It starts as zeroes. */
struct gp_result_columns {
   const struct gpuprof_capture *capture;
   /* NULL for raw values without a list. */
   struct gp_selection *selection;
   struct gp_recipe *recipe;
   struct gp_value *scratch;

   /* For raw values: each pass's list has the column of each signal, or one past any. */
   struct gp_lists raw_columns;
   /* Of char *. */
   struct gp_array raw_names;
};

/* Append a struct gpuprof_counter_info for each column to infos. Finish it even on error. */
int
gp_result_columns_init(struct gp_result_columns *self, const struct gpuprof_capture *capture,
                       const struct gpuprof_reader_desc *desc, struct gp_array *infos);

/* As gp_recipe_evaluate(). */
const struct gp_value *
gp_result_columns_evaluate(struct gp_result_columns *self,
                           const struct gp_measurement *measurements, uint32_t own_pass);

void
gp_result_columns_finish(struct gp_result_columns *self);

#endif
