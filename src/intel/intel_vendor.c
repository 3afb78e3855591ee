/* SPDX-License-Identifier: MIT */

#include "intel/files/intel_files.h"
#include "intel/intel_chip.h"
#include "intel/intel_kernel.h"
#include "intel/metrics/intel_metrics.h"
#include "intel/query/intel_query.h"

const struct gp_vendor intel_vendor = {
   .name = "intel",
   .kernel_drivers = (const char *const[]){"i915", "xe", NULL},
   .formats = intel_formats,
   .monitor = &intel_monitor_ops,
   .query = &intel_query_ops,

   .chip_from_fd = intel_chip_from_fd,
   .chip_from_name = intel_chip_from_name,
   .chip_from_bytes = intel_chip_from_bytes,
   .get_chip_name = intel_get_chip_name,
   .chip_destroy = intel_chip_destroy,

   .get_counter_definitions = intel_get_basic_definitions,
   .default_counters = INTEL_BASIC_SET,
   .check_event = intel_check_event,
   .can_query_set = intel_can_query_set,
   .find_raw_counter = intel_find_raw_counter,
   .add_builtin_set = intel_add_basic_set,
   .load_sets = intel_load_sets,

   .plan_init = intel_plan_init,
   .plan_finish = intel_plan_finish,
   .plan_print = intel_plan_print,
};
