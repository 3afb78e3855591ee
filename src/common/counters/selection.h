/* SPDX-License-Identifier: MIT */

#ifndef GP_SELECTION_H
#define GP_SELECTION_H

#include <gpuprof/catalog.h>

#include "common/counters/counter_file.h"
#include "common/counters/terms.h"

/* A selection is a list of counters, compiled once into a program that works on columns. */
struct gp_selection;

/* Resolve a comma list as gpuprof_plan_desc describes it. A counter named twice appears once. */
int
gp_selection_create(const struct gpuprof_catalog *catalog, const char *list,
                    struct gp_selection **out);

/* One without counters. */
int
gp_selection_create_empty(const struct gpuprof_log *log, struct gp_selection **out);

/* How far a list resolves. */
struct gp_probe {
   uint32_t num_resolved;
   /* The item after those, as the list has it; "" if there is none. */
   char failed_item[GP_MAX_NAME_B + sizeof("\"\"")];
};

/* Try a list in silence. Returns 0 or -ENOMEM. */
int
gp_selection_probe(const struct gpuprof_catalog *catalog, const char *list, struct gp_probe *probe);

void
gp_selection_destroy(struct gp_selection *selection);

/* NULL past the last. */
const struct gpuprof_counter_info *
gp_selection_get_counter(const struct gp_selection *selection, uint32_t index);

/* A list that gives the same counters, also in a catalog reloaded from gp_catalog_to_text(). The
 * caller frees it; NULL if out of memory.
 */
char *
gp_selection_to_list(const struct gp_selection *selection);

/* NULL past the last. No two inputs are the same, even apart from their width. */
const struct gp_input *
gp_selection_get_input(const struct gp_selection *selection, uint32_t index);

const struct gp_terms *
gp_selection_get_terms(const struct gp_selection *selection);

/* A counter's node in those terms. */
uint32_t
gp_selection_get_node(const struct gp_selection *selection, uint32_t index);

/* Compute a column for each counter from a column for each input. A result carries the flags of
 * the inputs that it used.
 */
void
gp_selection_evaluate(struct gp_selection *selection, const struct gp_column *inputs,
                      uint32_t num_rows, struct gp_column *results);

#endif
