/* SPDX-License-Identifier: MIT */

/* Pools of performance queries. Each has the handle of an ordinary pool that is never used, so that
 * names, tags and private data need nothing from us. Change them with the device's mutex held.
 */

#ifndef GP_KHR_POOL_H
#define GP_KHR_POOL_H

#include "backends/vulkan/khr/measurement.h"

struct gp_khr_pool {
   struct gp_khr_choice *choice;
   uint32_t family;
   /* For each counter that the program chose, its index in the plan. */
   uint32_t num_counters;
   uint32_t *places;
   /* For each query, then each pass, what was last submitted since its reset; else NULL. */
   uint32_t num_queries;
   struct gp_khr_measurement **slots;
};

/* NULL for a pool of another kind. */
static inline struct gp_khr_pool *
gp_khr_pool_find(struct gp_khr_front *front, VkQueryPool handle)
{
   return gp_vk_table_find(&front->query_pools, GP_VK_KEY(handle));
}

/* Refuse queries that the pool does not have. */
VkResult
gp_khr_pool_check_range(const struct gp_khr_pool *pool, uint32_t first, uint32_t count);

void
gp_khr_pool_reset(struct gp_khr_pool *pool, uint32_t first, uint32_t count);

/* Make a measurement that is still pending the one of its queries for that pass. */
void
gp_khr_pool_store(struct gp_khr_pool *pool, uint32_t pass, struct gp_khr_measurement *measurement);

/* Destroy the pools that are left. */
void
gp_khr_pools_finish(struct gp_khr_front *front);

#endif
