/* SPDX-License-Identifier: MIT */

/* A query's commands.
 *
 * Sources: Mesa's src/intel/perf/intel_perf.c for what each generation stores, and
 * src/intel/vulkan/genX_query.c for the order. Haswell's frequency field is from Linux's
 * drivers/gpu/drm/i915/gt/intel_rps.c.
 */

#include "intel/query/intel_query.h"

#include <string.h>

#include "intel/query/intel_batch.h"
#include "intel/query/intel_result.h"
#include "registers/intel_mi.h"

#define MEMORY(member)   offsetof(struct intel_query_memory, member)
#define SNAPSHOT(member) offsetof(struct intel_snapshot, member)

_Static_assert(MEMORY(begin.report) == MI_REPORT_ALIGNMENT_B && MEMORY(end.report) == 768 &&
                  sizeof(struct intel_query_memory) == 1472,
               "the layout is documented, and the same for 32-bit programs");

static const uint32_t oag_registers[INTEL_MAX_OAG_REGISTERS] = {
   INTEL_REG_OAG_A36,  INTEL_REG_OAG_A37,  INTEL_REG_OAG_B(0), INTEL_REG_OAG_B(1),
   INTEL_REG_OAG_B(2), INTEL_REG_OAG_B(3), INTEL_REG_OAG_B(4), INTEL_REG_OAG_B(5),
   INTEL_REG_OAG_B(6), INTEL_REG_OAG_B(7), INTEL_REG_OAG_C(0), INTEL_REG_OAG_C(1),
   INTEL_REG_OAG_C(2), INTEL_REG_OAG_C(3), INTEL_REG_OAG_C(4), INTEL_REG_OAG_C(5),
   INTEL_REG_OAG_C(6), INTEL_REG_OAG_C(7),
};

struct intel_query_sources
intel_query_get_sources(const struct intel_platform *platform)
{
   static const uint8_t oag_registers_by_format[INTEL_OA_NUM_FORMATS] = {
      [INTEL_OA_A32U40_A4U32_B8_C8] = INTEL_NUM_B_AND_C,
      [INTEL_OA_A24U40_A14U32_B8_C8] = INTEL_MAX_OAG_REGISTERS,
   };
   const bool gen9 = platform->verx10 >= 90;
   const bool gen12 = platform->verx10 >= 120;

   struct intel_query_sources sources = {
      .per_context = gen12,
      .num_oag_registers = gen12 ? oag_registers_by_format[platform->format] : 0,
      .has_perfcnt = intel_platform_has_perfcnt(platform),
      .frequency_mask = gen9 ? INTEL_RPSTAT_FREQUENCY_GEN9 : INTEL_RPSTAT_FREQUENCY_GEN7,
      .steps_per_50_mhz = gen9 ? 3 : 1,
   };
   if (!strcmp(platform->family, "chv"))
      sources.frequency_mask = 0;
   return sources;
}

static void
store_registers(struct intel_batch *batch, const struct intel_platform *platform, size_t offset_B)
{
   const struct intel_query_sources sources = intel_query_get_sources(platform);
   const uint32_t *oag = oag_registers + INTEL_MAX_OAG_REGISTERS - sources.num_oag_registers;

   for (uint32_t i = 0; sources.has_perfcnt && i < INTEL_NUM_PERFCNT; i++) {
      intel_batch_store_register64(batch, offset_B + SNAPSHOT(perfcnt) + i * sizeof(uint64_t),
                                   INTEL_REG_PERFCNT(i));
   }
   if (sources.frequency_mask)
      intel_batch_store_register(batch, offset_B + SNAPSHOT(rpstat), INTEL_REG_RPSTAT);
   for (uint32_t i = 0; i < sources.num_oag_registers; i++)
      intel_batch_store_register(batch, offset_B + SNAPSHOT(oag) + i * sizeof(uint32_t), oag[i]);
}

/* The reports are innermost, so that their time and clock leave the register reads out. */
static uint32_t
emit(const struct gpuprof_plan *plan, const struct gpuprof_query_desc *desc,
     enum gpuprof_query_point point, enum gpuprof_queue queue, uint32_t *commands)
{
   const struct intel_platform *platform = intel_chip(plan->chip)->platform;
   struct intel_batch batch = {.verx10 = platform->verx10, .gpu_address = desc->gpu_address};

   batch.commands = commands;
   intel_batch_stall(&batch, queue);
   if (point == GPUPROF_QUERY_BEGIN) {
      intel_batch_store_dword(&batch, MEMORY(available), false);
      store_registers(&batch, platform, MEMORY(begin));
      intel_batch_store_report(&batch, MEMORY(begin.report), desc->id);
   } else {
      intel_batch_store_report(&batch, MEMORY(end.report), desc->id + 1);
      store_registers(&batch, platform, MEMORY(end));
      intel_batch_store_dword(&batch, MEMORY(marker), (uint32_t)desc->marker);
      intel_batch_store_dword(&batch, MEMORY(marker) + 4, desc->marker >> 32);
      intel_batch_store_dword(&batch, MEMORY(available), true);
   }
   return batch.size_dw;
}

/* A set in another format belongs to the media engines' unit, which takes no queries. */
static uint32_t
get_size_B(const struct gpuprof_plan *plan)
{
   const struct intel_plan *hw = intel_plan(plan);

   if (!hw->for_queries || hw->format != &intel_oa_formats[hw->chip->platform->format])
      return 0;
   return sizeof(struct intel_query_memory);
}

const struct gp_query_ops intel_query_ops = {
   .get_size_B = get_size_B,
   .emit = emit,
   .add_query = intel_query_read,
   .add_vendor_data = intel_result_add_info,
};
