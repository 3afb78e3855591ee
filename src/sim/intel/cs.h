/* SPDX-License-Identifier: MIT */

/* The command streamers, which execute batches. */

#ifndef SIM_INTEL_CS_H
#define SIM_INTEL_CS_H

#include "sim/drm/job.h"
#include "sim/intel/context.h"

#define SIM_MAX_COMMAND_DW  1025
#define SIM_MAX_BATCH_DEPTH 3

struct sim_intel_job {
   struct sim_job base;
   struct sim_context *context;

   /* For the kernel driver: what keeps base.vm alive, and is released with the job. */
   void *memory;
   void (*release_memory)(void *memory);

   uint64_t address; /* of the next command */
   uint64_t returns[SIM_MAX_BATCH_DEPTH];
   unsigned depth;
   uint64_t num_commands;
   int64_t wait_deadline_ns; /* 0 unless it waits for memory */
   bool is_skipping;         /* by MI_SET_PREDICATE */
   bool has_ended;
};

struct sim_command {
   uint32_t size_dw;
   uint32_t dwords[SIM_MAX_COMMAND_DW];
};

/* Returns NULL if out of memory. */
struct sim_intel_job *
sim_cs_create_job(struct sim_file *file, struct sim_context *context);

/* Takes the job over, and adds its end to the fence. Returns 0, or a negative errno with the job
 * destroyed.
 */
int
sim_cs_submit_job(struct sim_intel_job *job, struct sim_fence *fence);
void
sim_cs_destroy_job(struct sim_job *base);

/* Whether a reset has cancelled one of the context's jobs. */
static inline bool
sim_cs_is_lost(const struct sim_context *context)
{
   return context && context->queue->first_cancelled;
}

/* The dwords of an address, and the address at a place in a command. */
unsigned
sim_cs_get_address_dw(void);
uint64_t
sim_cs_get_address(const uint32_t *dwords);

/* Faults and returns false if the command is shorter. */
bool
sim_cs_require(struct sim_intel_job *job, const struct sim_command *command, unsigned size_dw);

/* Returns false if the command must be tried again. */
bool
sim_cs_execute_mi(struct sim_intel_job *job, const struct sim_command *command);
void
sim_cs_execute_pipe_control(struct sim_intel_job *job, const struct sim_command *command);
void
sim_cs_execute_math(struct sim_intel_job *job, const struct sim_command *command);
void
sim_cs_execute_predicate(struct sim_context *context, uint32_t header);

/* Executes a draw or a dispatch, and ignores state. */
void
sim_cs_execute_gfx(struct sim_intel_job *job, const struct sim_command *command);

#endif
