/* SPDX-License-Identifier: MIT */

/* Metric sets, for hardware that measures one fixed choice of counters at a time. The same name
 * means other raw counters in each set, so sets never meet in a catalog's index: a plan takes one,
 * and gets a catalog of its own with only that set and the user's files.
 */

#ifndef GP_SETS_H
#define GP_SETS_H

#include "common/counters/counter_file.h"

#define GP_MAX_SETS 2048

/* A set as it is for sampling over time, or for queries. */
struct gp_set_variant {
   /* The text of a counter file, under a header with the set's name. */
   const char *definitions;
   /* The vendor's part. It holds no pointers. */
   const void *hw;
   size_t hw_size_B;
};

struct gp_metric_set {
   struct gpuprof_set_info info;
   /* Indexed by for_queries. */
   struct gp_set_variant variants[2];
   /* It programs nothing, and serves to read recordings. Only its name chooses it. */
   bool only_by_name;

   /* The catalog's own: the variant for queries, parsed, and what the pointers above point into. */
   struct gp_counter_file file;
   void *storage;
};

struct gp_set_choice {
   const struct gp_metric_set *set;
   /* The caller releases these: the set's counters and the user's, and what to select of them. */
   struct gpuprof_catalog *catalog;
   char *list;
};

/* Add a copy of a set. The first is the one that the built-in counters form. */
int
gp_catalog_add_set(struct gpuprof_catalog *catalog, const struct gp_metric_set *original);

/* The line to show for as long as there is only the built-in set. */
void
gp_catalog_set_notice(struct gpuprof_catalog *catalog, const char *notice);

bool
gp_catalog_has_sets(const struct gpuprof_catalog *catalog);

/* NULL past the last. */
const struct gp_metric_set *
gp_catalog_get_set(const struct gpuprof_catalog *catalog, uint32_t index);

/* A merged catalog of some of its sets, as they are for queries, and the user's files. */
int
gp_catalog_merge_sets(const struct gpuprof_catalog *catalog,
                      const struct gp_metric_set *const *sets, uint32_t num_sets,
                      struct gpuprof_catalog **out);

/* The user's counters or, without any, the first set. The caller frees it; NULL if out of memory.
 */
char *
gp_get_default_list(const struct gpuprof_catalog *catalog);

/* In any letter case. NULL if there is none. */
const struct gp_metric_set *
gp_catalog_find_set(const struct gpuprof_catalog *catalog, const char *name);

/* Find the one set for a list as gpuprof_plan_desc describes it, or log why there is none. Unless
 * it is NULL, only the given set will do. */
int
gp_choose_set(const struct gpuprof_catalog *catalog, const char *list, bool for_queries,
              const struct gp_metric_set *set, struct gp_set_choice *choice);

#endif
