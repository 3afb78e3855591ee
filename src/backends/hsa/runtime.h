/* SPDX-License-Identifier: MIT */

/* The parts of the backend that last from hsa_init() to hsa_shut_down(). */

#ifndef GP_HSA_RUNTIME_H
#define GP_HSA_RUNTIME_H

#include <pthread.h>

#include "backends/hsa/event.h"
#include "options/options.h"
#include "registers/rocr.h"

/* The functions that were in ROCr's table before ours: its own, or an earlier tool's. */
extern struct gp_hsa_next {
   struct rocr_core_table core;
   struct rocr_amd_table amd;
   struct rocr_loader_table loader;
} gp_hsa_next;

struct gp_hsa_gpu {
   /* Its number in the capture, which it keeps if ROCr is started again. */
   uint32_t source;
   uint32_t gpu_id;
   uint64_t interval;
   /* 0 while it is not sampled. */
   _Atomic uint64_t agent;
   struct gpuprof_pc_device *device;
   struct gpuprof_sampler *sampler;
   /* Records have come without a flush. */
   _Atomic bool is_flowing;
};

/* Sample each GPU that can be, and say why any other is not. Returns whether there is one. */
bool
gp_hsa_start_gpus(const struct gp_options *options);

/* The last samples go to the journal. */
void
gp_hsa_stop_gpus(void);

/* In a forked child, forget the parent's. */
void
gp_hsa_disown_gpus(void);

/* NULL if the agent is not sampled. It takes no lock. */
struct gp_hsa_gpu *
gp_hsa_find_gpu(uint64_t agent);

/* Give the journal every sample taken so far. */
void
gp_hsa_flush_gpu(struct gp_hsa_gpu *gpu);

/* The time, on the clock of the records. */
uint64_t
gp_hsa_get_ticks(void);

void
gp_hsa_hook_code(struct rocr_api_table *table);

/* A shutdown takes the executables with it. */
void
gp_hsa_unload_all_code(void);

void
gp_hsa_disown_code(void);

void
gp_hsa_hook_queues(struct rocr_api_table *table);

#endif
