/* SPDX-License-Identifier: MIT */

#ifndef GP_PLAN_H
#define GP_PLAN_H

#include <gpuprof/plan.h>

#include "common/layout.h"

struct gp_selection;

struct gpuprof_plan {
   const struct gpuprof_chip *chip;
   const struct gpuprof_catalog *catalog;
   struct gp_selection *selection;
   struct gpuprof_plan_info info;
   struct gp_layout layout;
   /* The vendor's own part. */
   void *hw;
};

#endif
