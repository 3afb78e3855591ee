/* SPDX-License-Identifier: MIT */

/* A merged catalog has the counters of several metric sets, each name once, under the user's files.
 * Only the set that measures a counter may compute it, so here it compiles to an input.
 */

#ifndef GP_MERGED_H
#define GP_MERGED_H

#include "common/counters/counter_file.h"
#include "common/counters/terms.h"

/* It borrows the sets, and the files of a catalog from first_user_file on. */
int
gp_catalog_create_merged(const struct gp_counter_file *const *sets, uint32_t num_sets,
                         const struct gpuprof_catalog *users, uint32_t first_user_file,
                         struct gpuprof_catalog **out);

/* The place in a set of the counter behind an input, or -ENOENT. A namesake in another unit is
 * another counter.
 */
int
gp_merged_find_in_set(const struct gpuprof_catalog *merged, const struct gp_input *input,
                      const struct gp_counter_file *set);

/* Compile into terms, which start empty, the set's equation for each of the inputs that is one of
 * its counters. nodes gets -ENOENT for the others. Returns 0 or -ENOMEM, in silence.
 */
int
gp_merged_compile_set(const struct gpuprof_catalog *merged, const struct gp_input *inputs,
                      uint32_t num_inputs, const struct gp_counter_file *set,
                      struct gp_terms *terms, int *nodes);

#endif
