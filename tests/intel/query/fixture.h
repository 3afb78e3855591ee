/* SPDX-License-Identifier: MIT */

/* A chip with a plan and a result, and made-up reports for it. */

#ifndef TESTS_QUERY_FIXTURE_H
#define TESTS_QUERY_FIXTURE_H

#include "fake_gpu.h"
#include "intel/query/intel_result.h"

struct fixture {
   struct gpuprof_chip *chip;
   struct gpuprof_catalog *catalog;
   struct gpuprof_plan *plan;
   struct gpuprof_result *result;
   const struct intel_plan *hw;
   uint16_t verx10;
   /* Without PERFCNT. */
   uint32_t num_signals;
};

struct chip_test {
   void (*run)(struct fixture *fixture);
};

/* A cmocka test that runs on a chip of each kind. */
#define CHIP_TEST(test)                                          \
   {                                                             \
#test, for_each_chip, .initial_state = &(struct chip_test) \
      {                                                          \
         test                                                    \
      }                                                          \
   }

void
for_each_chip(void **state);

void
for_chip(const char *name, void (*test)(struct fixture *fixture));

void
write_report(const struct fixture *fixture, uint8_t *report, uint32_t header, uint32_t context,
             const uint64_t *values);

/* What the GPU shows a query: from Gen12 on, some values are its context's own. */
void
write_moment(const struct fixture *fixture, struct fake_moment *moment, const uint64_t *global,
             const uint64_t *own);

#define OWN_CONTEXT 0x20

#endif
