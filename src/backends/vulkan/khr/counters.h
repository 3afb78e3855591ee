/* SPDX-License-Identifier: MIT */

/* The catalog's counters in Vulkan's terms. */

#ifndef GP_KHR_COUNTERS_H
#define GP_KHR_COUNTERS_H

#include "backends/vulkan/khr/gpu.h"

/* Either output may be NULL. Their sType and pNext stay. */
void
gp_khr_describe_counter(const struct gp_khr_board *board, uint32_t index,
                        VkPerformanceCounterKHR *counter,
                        VkPerformanceCounterDescriptionKHR *description);

/* A value of the library's, in the unit and storage that the counter is described with. */
VkPerformanceCounterResultKHR
gp_khr_convert_value(const struct gpuprof_counter_info *counter, double value);

/* Plan a program's choice of counters, which may have repeats. places, unless it is NULL, gets the
 * index in the plan of each. A failure has been told to the user.
 */
VkResult
gp_khr_create_plan(const struct gp_khr_offer *offer,
                   const VkQueryPoolPerformanceCreateInfoKHR *info, uint32_t *places,
                   struct gpuprof_plan **out);

#endif
