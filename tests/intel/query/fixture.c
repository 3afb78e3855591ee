/* SPDX-License-Identifier: MIT */

#include "fixture.h"

#include <string.h>

#include "intel/metrics/intel_metrics.h"
#include "support.h"

/* Xe2 and later have no Basic. */
static const char *
get_set(struct fixture *fixture)
{
   return fixture->verx10 >= 200 ? INTEL_FIXED_GROUP : INTEL_BASIC_SET;
}

void
for_chip(const char *name, void (*test)(struct fixture *fixture))
{
   struct fixture fixture;

   CHECK(!gpuprof_chip_create_from_name(name, NULL, &fixture.chip));
   CHECK(!gpuprof_catalog_create(fixture.chip, &fixture.catalog));
   fixture.verx10 = intel_chip(fixture.chip)->platform->verx10;
   fixture.plan = create_plan(fixture.catalog, get_set(&fixture));
   fixture.hw = intel_plan(fixture.plan);
   fixture.num_signals = fixture.plan->layout.num_signals - INTEL_NUM_PERFCNT;
   CHECK(!gpuprof_result_create(fixture.plan, &fixture.result));

   test(&fixture);

   gpuprof_result_destroy(fixture.result);
   gpuprof_plan_destroy(fixture.plan);
   gpuprof_catalog_destroy(fixture.catalog);
   gpuprof_chip_destroy(fixture.chip);
}

void
for_each_chip(void **state)
{
   static const char *const names[] = {"hsw", "bdw", "chv", "skl", "cnl", "icl", "tgl",
                                       "dg2", "pvc", "mtl", "lnl", "bmg", "ptl"};

   for (uint32_t i = 0; i < ARRAY_SIZE(names); i++)
      for_chip(names[i], ((const struct chip_test *)*state)->run);
}

static void
write_field(uint8_t *report, struct gp_field field, uint64_t value)
{
   memcpy(report + field.offset_B, &value, field.size_B);
}

void
write_report(const struct fixture *fixture, uint8_t *report, uint32_t header, uint32_t context,
             const uint64_t *values)
{
   memcpy(report, &header, sizeof(header));
   write_field(report, fixture->hw->format->context, context);
   for (uint32_t i = 0; i < fixture->num_signals; i++) {
      const struct gp_signal *signal = &fixture->hw->signals[i];

      write_field(report, signal->low, values[i] << signal->shift);
      write_field(report, signal->high, values[i] >> 32);
   }
}

/* The register that has a signal on Gen12, or 0. */
static uint32_t
get_oag_register(const char *name)
{
   if (name[0] == 'B' || name[0] == 'C')
      return (name[0] == 'B' ? 0xda94 : 0xdab4) + 4 * (name[1] - '0');
   if (!strcmp(name, "A36"))
      return 0xdb20;
   return !strcmp(name, "A37") ? 0xdb28 : 0;
}

void
write_moment(const struct fixture *fixture, struct fake_moment *moment, const uint64_t *global,
             const uint64_t *own)
{
   uint64_t values[GP_MAX_TOTALS];

   memcpy(values, fixture->verx10 >= 120 ? own : global, sizeof(values));
   values[INTEL_SIGNAL_GPU_TIME] = global[INTEL_SIGNAL_GPU_TIME];
   for (uint32_t i = 0; fixture->verx10 >= 120 && i < fixture->num_signals; i++) {
      const uint32_t reg = get_oag_register(fixture->hw->signals[i].event.block);

      if (reg) {
         moment->registers[reg / 4] = global[i];
         values[i] = 0xbad;
      }
   }
   write_report(fixture, moment->report, 0, OWN_CONTEXT, values);
}
