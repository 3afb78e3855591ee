/* SPDX-License-Identifier: MIT */

/* A hardware context: the registers that one run of jobs keeps on one engine. */

#ifndef SIM_INTEL_CONTEXT_H
#define SIM_INTEL_CONTEXT_H

#include <stdint.h>

#include "sim/drm/fence.h"
#include "sim/intel/counters.h"

/* They are also the scheduler's rings, and the engine classes of both kernel drivers. */
enum sim_engine {
   SIM_ENGINE_RENDER,
   SIM_ENGINE_COPY,
   SIM_NUM_ENGINES,
};

#define SIM_ENGINE_REGISTERS_B 0x800

struct sim_context {
   unsigned references;
   uint32_t id; /* in reports */
   enum sim_engine engine;
   struct sim_queue *queue;
   uint32_t registers[SIM_ENGINE_REGISTERS_B / 4];
   struct sim_counters counters; /* its own, from Gen12 on */
};

/* Returns NULL if out of memory. */
struct sim_context *
sim_context_create(enum sim_engine engine);

/* These accept NULL. */
struct sim_context *
sim_context_ref(struct sim_context *context);
void
sim_context_unref(struct sim_context *context);

/* Registers as the context's commands see them. Those that are not modelled read 0. */
uint32_t
sim_context_read(const struct sim_context *context, uint32_t offset);
uint64_t
sim_context_read64(const struct sim_context *context, uint32_t offset);
void
sim_context_write(struct sim_context *context, uint32_t offset, uint32_t value);
void
sim_context_write64(struct sim_context *context, uint32_t offset, uint64_t value);

#endif
