/* SPDX-License-Identifier: MIT */

#include "sim/intel/context.h"

#include <stdlib.h>

#include "sim/intel/gpu.h"

/* BLT_RING_BASE in Linux's i915_reg.h. */
#define COPY_ENGINE_BASE 0x22000

#define CONTEXT_ID_STEP 0x20

struct sim_context *
sim_context_create(enum sim_engine engine)
{
   static uint32_t last_id;
   struct sim_queue *queue = sim_queue_create(engine);
   struct sim_context *context = queue ? malloc(sizeof(*context)) : NULL;

   if (context) {
      last_id += CONTEXT_ID_STEP;
      *context =
         (struct sim_context){.references = 1, .id = last_id, .engine = engine, .queue = queue};
      sim_counters_init(&context->counters);
   }
   return context;
}

struct sim_context *
sim_context_ref(struct sim_context *context)
{
   if (context)
      context->references++;
   return context;
}

void
sim_context_unref(struct sim_context *context)
{
   if (context && !--context->references)
      free(context);
}

static uint32_t
to_render_offset(uint32_t offset)
{
   if (offset - COPY_ENGINE_BASE < SIM_ENGINE_REGISTERS_B)
      return offset - COPY_ENGINE_BASE + INTEL_RENDER_ENGINE_BASE;
   return offset;
}

static uint32_t
get_half(uint64_t value, uint32_t offset)
{
   return value >> (offset & 4 ? 32 : 0);
}

static uint32_t
read_global(uint32_t offset)
{
   const uint64_t *values = sim_intel_gpu.counters.values;
   const unsigned ip = sim_intel_gpu.chip->ip;
   const uint32_t first_b = ip >= 1200 ? INTEL_REG_OAG_B(0) : INTEL_REG_OA_B(0);

   if (offset >= INTEL_REG_PERFCNT(0) && offset < INTEL_REG_PERFCNT(2)) {
      const uint64_t value = values[SIM_COUNTER_PERFCNT + (offset - INTEL_REG_PERFCNT(0)) / 8];
      return get_half(value & ((UINT64_C(1) << INTEL_PERFCNT_BITS) - 1), offset);
   }

   /* The C counters follow the B counters. */
   if (offset >= first_b && (offset - first_b) / 4 < SIM_COUNTER_PERFCNT - SIM_COUNTER_B)
      return values[SIM_COUNTER_B + (offset - first_b) / 4];

   switch (offset) {
   case INTEL_REG_RPSTAT:
      return ip < 900 ? REG_FIELD(INTEL_RPSTAT_FREQUENCY_GEN7, SIM_INTEL_MHZ / 50)
                      : REG_FIELD(INTEL_RPSTAT_FREQUENCY_GEN9, SIM_INTEL_RATIO);
   case INTEL_REG_OAG_TICKS:
      return values[SIM_COUNTER_CLOCK];
   case INTEL_REG_OAG_A36:
      return values[36];
   case INTEL_REG_OAG_A37:
      return values[37];
   default:
      return 0;
   }
}

uint32_t
sim_context_read(const struct sim_context *context, uint32_t offset)
{
   offset = to_render_offset(offset);

   if ((offset & ~4u) == INTEL_REG_TIMESTAMP)
      return get_half(sim_intel_get_timestamp(context->engine), offset);
   if (offset - INTEL_RENDER_ENGINE_BASE < SIM_ENGINE_REGISTERS_B)
      return context->registers[(offset - INTEL_RENDER_ENGINE_BASE) / 4];
   return read_global(offset);
}

uint64_t
sim_context_read64(const struct sim_context *context, uint32_t offset)
{
   return sim_context_read(context, offset) | (uint64_t)sim_context_read(context, offset + 4) << 32;
}

void
sim_context_write(struct sim_context *context, uint32_t offset, uint32_t value)
{
   offset = to_render_offset(offset) - INTEL_RENDER_ENGINE_BASE;
   if (offset < SIM_ENGINE_REGISTERS_B)
      context->registers[offset / 4] = value;
}

void
sim_context_write64(struct sim_context *context, uint32_t offset, uint64_t value)
{
   sim_context_write(context, offset, value);
   sim_context_write(context, offset + 4, value >> 32);
}
