/* SPDX-License-Identifier: MIT */

/* A GPU's memory for the copier to work in, and an interpreter of what decides which packets run.
 */

#ifndef TESTS_WALK_BENCH_H
#define TESTS_WALK_BENCH_H

#include "backends/amdgpu/ib_copier.h"
#include "registers/amd_pm4.h"
#include "util/array.h"

/* The driver's part comes first, then the blocks. Its address has to be sign-extended. */
#define BENCH_ADDRESS   UINT64_C(0xffff800100000000)
#define BENCH_DRIVER_DW (2u << 20)
#define BENCH_SIZE_DW   (6u << 20)

/* Outside that memory. Dword n of the conditions is bit n of those that bench_run() is given. */
#define BENCH_CARRIERS        UINT64_C(0xffff800200000000)
#define BENCH_CARRIERS_SIZE_B 4096
#define BENCH_CONDITIONS      0x1000

struct bench {
   struct gp_amdgpu_copier_desc desc;
   uint32_t *memory;
   /* Where the next of the driver's dwords goes, and where its IB began. */
   uint32_t put_dw;
   uint32_t ib_dw;
   /* The GPU may write to the dwords from here on. */
   uint32_t writable_dw;
   size_t read_B;

   uint32_t block_size_dw;
   uint32_t lent_dw;
   /* A struct gp_amdgpu_work for each launch, and a struct gp_amdgpu_binding without its code. */
   struct gp_array works;
   struct gp_array bindings;
};

extern struct bench bench;

/* For cmocka. A carrier becomes a NOP of as many dwords as its value says, holding its offset. */
int
bench_set_up(void **state);

int
bench_tear_down(void **state);

#define TEST(function) cmocka_unit_test_setup_teardown(function, bench_set_up, bench_tear_down)

void
bench_put(const uint32_t *dwords, uint32_t count);

#define PUT(...) \
   bench_put((const uint32_t[]){__VA_ARGS__}, sizeof((const uint32_t[]){__VA_ARGS__}) / 4)
#define PACKET(op, ...) \
   PUT(PKT3(op, sizeof((const uint32_t[]){__VA_ARGS__}) / 4 - 1, 0), __VA_ARGS__)
#define ADDRESS(address) (uint32_t)(address), (uint32_t)((uint64_t)(address) >> 32)

uint64_t
bench_get_address(uint32_t index_dw);

void
bench_put_carrier(uint32_t offset_B, uint32_t value);

/* Flags are IB_CONTROL_*. */
void
bench_put_jump(struct gp_amdgpu_ib target, uint32_t flags);

/* End the driver's IB, or its shader, and begin the next. */
struct gp_amdgpu_ib
bench_end_ib(void);

/* Copy a job of one IB. */
int
bench_copy(struct gp_amdgpu_ib ib, struct gp_amdgpu_ib *out);

/* Set around each launch what marks it in a run. */
void
bench_mark_work(void);

/* Check that the copy is well formed, and runs what the original does, with the carriers expanded
 * and the work marked. Bit 30 of the conditions is PRED_EXEC's, and bit 31 the predicate. Returns
 * how many dwords ran.
 */
size_t
bench_compare_runs(struct gp_amdgpu_ib original, struct gp_amdgpu_ib copy, uint32_t conditions);

#endif
