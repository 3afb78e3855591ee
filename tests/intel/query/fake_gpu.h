/* SPDX-License-Identifier: MIT */

/* Runs a query's commands on given reports and registers, which the virtual GPU cannot be given. */

#ifndef TESTS_FAKE_GPU_H
#define TESTS_FAKE_GPU_H

#include <gpuprof/intel.h>

#define FAKE_REPORT_B 576
#define FAKE_MEMORY_B 2048
#define FAKE_MARKER   UINT64_C(0x1122334455667788)

/* The GPU at one end of a query. */
struct fake_moment {
   uint8_t report[FAKE_REPORT_B];
   uint32_t registers[0x10000 / 4];
};

struct fake_memory {
   _Alignas(64) uint8_t bytes[FAKE_MEMORY_B];
   /* The flags of the latest PIPE_CONTROL. */
   uint32_t stall;
};

uint64_t
fake_get_address(const struct gpuprof_chip *chip);

/* Returns false for a malformed command, a store outside size_B, or one without a stall before. */
bool
fake_run(const struct gpuprof_chip *chip, const uint32_t *commands, uint32_t size_dw,
         const struct fake_moment *moment, struct fake_memory *memory, uint32_t size_B);

/* Emit one end of a query, and run it. */
bool
fake_run_query(const struct gpuprof_chip *chip, const struct gpuprof_plan *plan,
               enum gpuprof_query_point point, enum gpuprof_queue queue,
               const struct fake_moment *moment, struct fake_memory *memory);

#endif
