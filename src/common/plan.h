/* SPDX-License-Identifier: MIT */

#ifndef GP_PLAN_H
#define GP_PLAN_H

#include <gpuprof/stream.h>

#include "common/layout.h"

#define GP_NUM_PACKETS (GPUPROF_PACKETS_STOP + 1)
#define GP_NUM_QUEUES  (GPUPROF_QUEUE_COMPUTE + 1)

struct gp_selection;
struct gp_metric_set;

struct gpuprof_plan {
   const struct gpuprof_chip *chip;
   /* With a metric set, it is own_catalog: that set's counters and the user's. */
   const struct gpuprof_catalog *catalog;
   struct gpuprof_catalog *own_catalog;
   const struct gp_metric_set *set;
   struct gp_selection *selection;
   struct gpuprof_plan_info info;
   struct gp_layout layout;
   uint32_t packets_size_dw[GP_NUM_PACKETS][GP_NUM_QUEUES];
   /* The vendor's own part. */
   void *hw;
};

#endif
