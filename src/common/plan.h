/* SPDX-License-Identifier: MIT */

#ifndef GP_PLAN_H
#define GP_PLAN_H

#include <gpuprof/stream.h>

#include "common/layout.h"

#define GP_NUM_PACKETS (GPUPROF_PACKETS_STOP + 1)
#define GP_NUM_QUEUES  (GPUPROF_QUEUE_COMPUTE + 1)

/* What packets are shown with, when there is no real memory. */
#define GP_EXAMPLE_ADDRESS UINT64_C(0x100000000)

struct gp_recipe;
struct gp_selection;
struct gp_metric_set;

struct gpuprof_plan {
   const struct gpuprof_chip *chip;
   /* With a metric set, it is own_catalog: that set's counters and the user's. */
   const struct gpuprof_catalog *catalog;
   struct gpuprof_catalog *own_catalog;
   const struct gp_metric_set *set;
   struct gp_selection *selection;
   /* Only for queries. */
   struct gp_recipe *recipe;
   /* Only with several passes. Such a plan has no layout, set or hw, and its catalog may be merged.
    */
   struct gpuprof_plan **passes;
   struct gpuprof_plan_info info;
   struct gp_layout layout;
   uint32_t packets_size_dw[GP_NUM_PACKETS][GP_NUM_QUEUES];
   /* The vendor's own part. */
   void *hw;
};

/* A plan of one pass, from a desc that has been checked. With NULL, it chooses any set itself. */
int
gp_plan_create_single(const struct gpuprof_catalog *catalog, const struct gpuprof_plan_desc *desc,
                      const struct gp_metric_set *set, struct gpuprof_plan **out);

/* Refuse, with the reason, a plan of several passes. */
int
gp_plan_check_single(const struct gpuprof_plan *plan);

#endif
