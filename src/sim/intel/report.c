/* SPDX-License-Identifier: MIT */

/* The layouts are those that IGT accumulates, in lib/i915/perf.c and lib/xe/xe_oa.c.
 *
 * Where the sources are silent, an idle GPU's reports are taken to carry the id 0xffffffff, on DG2
 * and on xe too.
 */

#include "sim/intel/report.h"

#include <string.h>

#include "sim/intel/gpu.h"

#define REPORT_B     256
#define HIGH_BYTES_B 160

uint32_t
sim_oa_get_report_size(void)
{
   return sim_intel_gpu.chip->format == SIM_OA_PEC64 ? SIM_MAX_REPORT_B : REPORT_B;
}

static void
put_dwords(uint8_t *report, size_t dword, const uint64_t *values, size_t count)
{
   for (size_t i = 0; i < count; i++)
      memcpy(report + 4 * (dword + i), &(uint32_t){values[i]}, sizeof(uint32_t));
}

static void
put_high_bytes(uint8_t *report, const uint64_t *values, unsigned first, unsigned last)
{
   for (unsigned i = first; i <= last; i++)
      report[HIGH_BYTES_B + i] = values[i] >> 32;
}

void
sim_oa_encode_report(uint32_t id, uint32_t context_id, const struct sim_counters *counters,
                     uint8_t *report)
{
   const uint64_t *values = counters->values;
   const uint64_t header[] = {id, sim_intel_to_ticks(sim_intel_gpu.now_clk), context_id,
                              values[SIM_COUNTER_CLOCK]};

   memset(report, 0, sim_oa_get_report_size());

   switch (sim_intel_gpu.chip->format) {
   case SIM_OA_PEC64:
      memcpy(report, header, sizeof(header));
      memcpy(report + sizeof(header), values, SIM_COUNTER_B * sizeof(*values));
      return;
   case SIM_OA_A45:
      put_dwords(report, 0, header, 2);
      put_dwords(report, 3, values, 45);
      break;
   case SIM_OA_A32U40:
      put_dwords(report, 0, header, 4);
      put_dwords(report, 4, values, 36);
      put_high_bytes(report, values, 0, 31);
      break;
   case SIM_OA_A24U40:
      put_dwords(report, 0, header, 4);
      put_dwords(report, 4, values, 37);
      put_dwords(report, 46, values + 37, 1);
      put_high_bytes(report, values, 4, 23);
      put_high_bytes(report, values, 28, 31);
      break;
   }
   put_dwords(report, 48, values + SIM_COUNTER_B, SIM_COUNTER_PERFCNT - SIM_COUNTER_B);
}
