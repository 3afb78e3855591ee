/* SPDX-License-Identifier: MIT */

#ifndef INTEL_PLAN_H
#define INTEL_PLAN_H

#include "common/plan.h"
#include "intel/intel_chip.h"

#define INTEL_GUID_B 37

/* What a query has beside its reports: PERFCNT0 and PERFCNT1, of 44 bits. */
#define INTEL_NUM_PERFCNT 2

enum intel_register_kind {
   INTEL_REGISTERS_MUX,
   INTEL_REGISTERS_BOOLEAN,
   INTEL_REGISTERS_FLEX,
   INTEL_NUM_REGISTER_KINDS,
};

/* As both kernels take them. */
struct intel_register {
   uint32_t address;
   uint32_t value;
};

/* A plan is one metric set. This is its hw. */
struct intel_plan {
   const struct intel_chip *chip;
   const char *set_name;
   char guid[INTEL_GUID_B];
   const struct intel_oa_format *format;

   struct {
      const struct intel_register *registers;
      uint32_t count;
   } config[INTEL_NUM_REGISTER_KINDS];

   /* Reports come every 2^(exponent + 1) ticks of their own time. */
   uint32_t exponent;
   bool for_queries;

   /* The layout's: those of intel_oa_get_signals(), then for queries PERFCNT0 and PERFCNT1,
    * which a sample holds as two qwords after its report.
    */
   struct gp_signal signals[INTEL_OA_MAX_SIGNALS + INTEL_NUM_PERFCNT];
};

/* NULL for another vendor's plan. */
static inline const struct intel_plan *
intel_plan(const struct gpuprof_plan *plan)
{
   return plan->chip->vendor == &intel_vendor ? plan->hw : NULL;
}

#endif
