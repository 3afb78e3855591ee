/* SPDX-License-Identifier: MIT */

/* The GPUs that have our version of the extension, and their counters. */

#ifndef GP_KHR_GPU_H
#define GP_KHR_GPU_H

#include "backends/vulkan/khr/driver.h"

/* One for each render node, whichever instances it is in. */
struct gp_khr_board {
   struct gp_khr_gpu base;
   struct gp_khr_board *next;
   /* The device that has the profiling lock. */
   const void *_Atomic holder;
   /* Once the catalog is loaded. */
   struct gpuprof_plan *all_counters;
   uint32_t num_counters;
};

/* What a physical device offers. */
struct gp_khr_offer {
   VkPhysicalDevice physical_device;
   /* NULL if it keeps whatever its driver offers. */
   struct gp_khr_board *board;
   const struct gp_khr_driver *driver;
   /* The queue families that have counters, as bits. */
   uint32_t families;
};

/* This says nothing to the user, and reads no counters. */
struct gp_khr_offer
gp_khr_get_offer(VkPhysicalDevice physical_device);

/* Load the catalog, the first time. A file that is at fault is reported and left out. */
int
gp_khr_board_load(struct gp_khr_board *board);

/* The board must be loaded. */
static inline uint32_t
gp_khr_offer_count_counters(const struct gp_khr_offer *offer, uint32_t family)
{
   return family < GP_VK_MAX_QUEUE_FAMILIES && (offer->families & (1u << family))
             ? offer->board->num_counters
             : 0;
}

#endif
