/* SPDX-License-Identifier: MIT */

#ifndef GP_CATALOG_H
#define GP_CATALOG_H

#include <gpuprof/catalog.h>

#include "common/event.h"

struct gp_counter_file;

/* A catalog with no counters. It takes raw events and the chip's constants. */
int
gp_catalog_create_empty(const struct gpuprof_chip *chip, struct gpuprof_catalog **out);

/* Add the counters in the text of a counter file. Messages name it by origin. Formulas are not
 * checked until they are selected.
 */
int
gp_catalog_load_text(struct gpuprof_catalog *catalog, const char *origin, const char *text);

/* All counters as the text of a counter file, which the caller frees; NULL if out of memory.
 * Loading it into an empty catalog gives the same counters and groups.
 */
char *
gp_catalog_to_text(const struct gpuprof_catalog *catalog);

/* The list, perhaps empty, of the counters whose every event covers one of the signals. Nothing is
 * logged. The caller frees it; NULL if out of memory.
 */
char *
gp_catalog_find_computable(const struct gpuprof_catalog *catalog, const struct gp_event *signals,
                           uint32_t num_signals);

const struct gpuprof_chip *
gp_catalog_get_chip(const struct gpuprof_catalog *catalog);

/* In the catalog of a plan with a metric set, that set. */
const struct gp_counter_file *
gp_catalog_get_first_file(const struct gpuprof_catalog *catalog);

#endif
