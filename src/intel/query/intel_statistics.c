/* SPDX-License-Identifier: MIT */

/* MDAPI's pipeline statistics. Source: Mesa's src/intel/perf/intel_perf_mdapi.c. */

#include <inttypes.h>
#include <string.h>

#include "common/log.h"
#include "intel/query/intel_batch.h"
#include "intel/query/intel_perf_mdapi.h"
#include "registers/intel_mi.h"

/* In the order of struct gpuprof_mdapi_statistics. Mesa, too, puts the last but one last again. */
static const uint32_t registers[] = {
   INTEL_REG_IA_VERTICES,    INTEL_REG_IA_PRIMITIVES,  INTEL_REG_VS_INVOCATIONS,
   INTEL_REG_GS_INVOCATIONS, INTEL_REG_GS_PRIMITIVES,  INTEL_REG_CL_INVOCATIONS,
   INTEL_REG_CL_PRIMITIVES,  INTEL_REG_PS_INVOCATIONS, INTEL_REG_HS_INVOCATIONS,
   INTEL_REG_DS_INVOCATIONS, INTEL_REG_CS_INVOCATIONS, INTEL_REG_CS_INVOCATIONS,
};

struct statistics_memory {
   uint32_t available;
   uint32_t unused;
   uint64_t begin[ARRAY_SIZE(registers)];
   uint64_t end[ARRAY_SIZE(registers)];
};

#define MEMORY(member) offsetof(struct statistics_memory, member)

_Static_assert(sizeof(struct statistics_memory) == GPUPROF_INTEL_STATISTICS_QUERY_B, "its size");
_Static_assert(sizeof(struct gpuprof_mdapi_statistics) == ARRAY_SIZE(registers) * sizeof(uint64_t),
               "each member has a register");

uint32_t
gpuprof_mdapi_get_statistics_size_B(const struct gpuprof_chip *chip)
{
   if (chip->vendor != &intel_vendor)
      return 0;
   return intel_chip(chip)->platform->verx10 >= 100
             ? sizeof(struct gpuprof_mdapi_statistics)
             : offsetof(struct gpuprof_mdapi_statistics, reserved);
}

uint32_t
gpuprof_intel_emit_statistics(const struct gpuprof_chip *chip, uint64_t gpu_address,
                              enum gpuprof_query_point point, uint32_t *commands)
{
   const uint32_t count = gpuprof_mdapi_get_statistics_size_B(chip) / sizeof(uint64_t);
   if (!count)
      return 0;

   const bool end = point == GPUPROF_QUERY_END;
   const size_t offset_B = end ? MEMORY(end) : MEMORY(begin);
   struct intel_batch batch = {
      .verx10 = intel_chip(chip)->platform->verx10,
      .gpu_address = gpu_address,
   };

   batch.commands = commands;
   intel_batch_stall(&batch, GPUPROF_QUEUE_GRAPHICS);
   for (uint32_t i = 0; i < count; i++)
      intel_batch_store_register64(&batch, offset_B + i * sizeof(uint64_t), registers[i]);
   intel_batch_store_dword(&batch, MEMORY(available), end);
   return batch.size_dw;
}

int
gpuprof_mdapi_write_statistics(const struct gpuprof_chip *chip, const void *query_memory,
                               void *data, size_t size_B)
{
   const uint32_t needed_B = gpuprof_mdapi_get_statistics_size_B(chip);
   if (intel_check_mdapi(chip))
      return -ENOTSUP;
   if (size_B < needed_B) {
      return gp_fail(&chip->log, -ENOSPC,
                     "the pipeline statistics of %s need %" PRIu32 " bytes, but the buffer has %zu",
                     chip->info.name, needed_B, size_B);
   }
   if (!intel_query_has_ended(query_memory))
      return -ENODATA;

   struct statistics_memory memory;
   memcpy(&memory, query_memory, sizeof(memory));

   uint64_t deltas[ARRAY_SIZE(registers)];
   for (uint32_t i = 0; i < ARRAY_SIZE(registers); i++) {
      deltas[i] = memory.end[i] - memory.begin[i];
      /* Haswell and Gen8 count each invocation four times. */
      if (registers[i] == INTEL_REG_PS_INVOCATIONS && intel_chip(chip)->platform->verx10 < 90)
         deltas[i] /= 4;
   }
   memcpy(data, deltas, needed_B);
   return 0;
}
