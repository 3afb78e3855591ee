/* SPDX-License-Identifier: MIT */

/* What the scenarios of vk_queries share. They run on the stage of vk_scenes. */

#ifndef KIT_H
#define KIT_H

#include <stddef.h>

#include "layer/vk_stage.h"
#include "util/clock.h"
#include "util/macros.h"

#define CHECK(condition)       check(condition, #condition, __FILE__, __LINE__)
#define EXPECT(call, expected) check((call) == (expected), #call, __FILE__, __LINE__)

#define MAX_COUNTERS 4096
#define WAIT         VK_QUERY_RESULT_WAIT_BIT

/* A unit of work: one group of 64 threads, or this many vertices. */
#define VERTICES_PER_UNIT 192

struct kit {
   uint32_t family;
   uint32_t num_counters;
   VkPerformanceCounterKHR counters[MAX_COUNTERS];
   VkPerformanceCounterDescriptionKHR descriptions[MAX_COUNTERS];
   bool has_multiple_pools;
   /* Keep to what the validation layer can follow. It objects to a look at a query that it has not
    * seen finish, takes a reset for one pass only, and does not count the lock.
    */
   bool is_patient;

   /* The usual pool's counters. A query's answer is the sum of the first num_known. */
   uint32_t chosen[MAX_COUNTERS];
   uint32_t num_chosen;
   uint32_t num_known;
   VkPipeline compute;
};

extern struct kit kit;

struct pool {
   VkQueryPool handle;
   uint32_t num_counters;
   uint32_t num_passes;
};

/* A list of these ends with one that is all zeroes. */
struct scenario {
   const char *name;
   void (*run)(void);
};

extern const struct scenario work_scenarios[];
extern const struct scenario rule_scenarios[];

void
check(bool holds, const char *text, const char *file, int line);

void
create_kit(uint32_t family);

/* With the extension or without. Its feature is in the middle of a read-only chain. */
VkDevice
create_query_device(bool has_extension);

VkResult
acquire_lock(VkDevice device, uint64_t timeout_ns);

void
release_lock(VkDevice device);

uint32_t
count_passes(const uint32_t *counters, uint32_t count);

VkResult
try_pool(const uint32_t *counters, uint32_t count, uint32_t num_queries, VkQueryPool *out);

/* These two come reset. */
struct pool
create_pool_of(const uint32_t *counters, uint32_t count, uint32_t num_queries);

struct pool
create_pool(uint32_t num_queries);

/* Also frees every command buffer. */
void
destroy_pool(const struct pool *pool);

/* inheritance is NULL for a primary command buffer. */
VkCommandBuffer
begin_commands(const VkCommandBufferInheritanceInfo *inheritance, VkCommandBufferUsageFlags usage);

void
dispatch(VkCommandBuffer commands, uint32_t units);

/* A query around a dispatch, after one that it must not count. */
void
measure_dispatch(VkCommandBuffer commands, const struct pool *pool, uint32_t query, uint32_t units);

/* A complete primary command buffer of that. */
VkCommandBuffer
record_dispatch(const struct pool *pool, uint32_t query, uint32_t units);

VkResult
try_submit(const VkCommandBuffer *buffers, uint32_t count, uint32_t pass);

/* Submit, and wait until the queue is idle. */
void
run_pass(const VkCommandBuffer *buffers, uint32_t count, uint32_t pass);

/* Every pass, in an order that differs each time. */
void
run_passes(const VkCommandBuffer *buffers, uint32_t count, const struct pool *pool);

/* One query's values, by the storage of each counter. */
VkResult
read_values(const struct pool *pool, const uint32_t *counters, uint32_t query,
            VkQueryResultFlags flags, double *out);

VkResult
get_status(const struct pool *pool, uint32_t query);

/* Print the answers of queries in one of the usual pools. */
void
print_answers(const struct pool *pool, uint32_t first, uint32_t count);

#endif
