/* SPDX-License-Identifier: MIT */

/* What a route to a GPU's PC samples fills in. Validation, defaults, the life cycle and the thread
 * rules are the same for all of them, and are in sampler.c.
 */

#ifndef GP_SAMPLER_H
#define GP_SAMPLER_H

#include <pthread.h>

#include <gpuprof/sampler.h>

#define GP_PC_NUM_METHODS (GPUPROF_PC_STOCHASTIC + 1)
#define GP_PC_MAX_OFFERS  8
#define GP_PC_REFUSAL_B   200

/* What a GPU can do at one moment. */
struct gp_pc_offers {
   struct gpuprof_pc_config configs[GP_PC_MAX_OFFERS];
   uint32_t num_configs;
   struct {
      /* If this is not empty, the method cannot be used and its configs do not count. */
      char refusal[GP_PC_REFUSAL_B];
      /* The settings of the samplers that exist, in any process. The interval is 0 with none. */
      uint64_t interval;
      enum gpuprof_pc_unit unit;
   } methods[GP_PC_NUM_METHODS];
};

/* Each operation logs its own failure. Those of one sampler are never called at the same time, and
 * only in an order that makes sense: create, then start and stop in turn, then destroy. A flush
 * comes at any time between, and after each stop.
 */
struct gp_pc_route {
   int (*query)(const struct gpuprof_pc_device *device, struct gp_pc_offers *out);
   /* Frees the device. */
   void (*close)(struct gpuprof_pc_device *device);

   /* A route's sampler opens with a struct gpuprof_sampler, and comes zeroed apart from that. */
   size_t sampler_size_B;
   /* Taken when the desc leaves the size open. */
   uint64_t default_buffer_size_B;
   /* The desc is valid and complete, and its buffer size is a multiple of two records. A route may
    * lower that size. A failure leaves nothing to destroy.
    */
   int (*create)(struct gpuprof_sampler *sampler);
   int (*start)(struct gpuprof_sampler *sampler);
   int (*stop)(struct gpuprof_sampler *sampler);
   int (*flush)(struct gpuprof_sampler *sampler);
   /* Does not free the sampler. Returns false if something still refers to it, so it must leak. */
   bool (*destroy)(struct gpuprof_sampler *sampler);
};

struct gpuprof_pc_device {
   const struct gp_pc_route *route;
   struct gpuprof_log log;
   struct gpuprof_pc_device_info info;
   _Atomic bool has_sampler[GP_PC_NUM_METHODS];
};

struct gpuprof_sampler {
   struct gpuprof_pc_device *device;
   struct gpuprof_sampler_desc desc;

   /* The rest is sampler.c's. */
   pthread_mutex_t control_lock;
   pthread_mutex_t delivery_lock;
   bool is_started;
};

/* Hand records to the user, from any thread. With no records and none lost it does nothing. */
void
gp_sampler_deliver(struct gpuprof_sampler *sampler, const void *records, size_t num_records,
                   uint64_t num_lost);

/* For a create that failed: if the GPU's state has changed since the desc was checked, so that it
 * explains the failure, log that and return its code. Otherwise return 0.
 */
int
gp_sampler_recheck(const struct gpuprof_sampler *sampler);

/* "host-trap" or "stochastic". */
const char *
gp_pc_method_get_name(enum gpuprof_pc_method method);

#endif
