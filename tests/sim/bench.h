/* SPDX-License-Identifier: MIT */

/* A client of the virtual GPU that writes its packets by hand. Any failed call ends the program. */

#ifndef TESTS_SIM_BENCH_H
#define TESTS_SIM_BENCH_H

#include <stdbool.h>
#include <stdint.h>

#include "amdgpu_client.h"
#include "registers/amd_perfmon.h"
#include "registers/amd_pm4.h"
#include "sim/amd/model.h"
#include "util/macros.h"

#define BENCH_INTERVAL_CLK 4096
#define BENCH_LINE_B       32

/* Every SPM segment has an even and an odd line. */
#define BENCH_SEGMENT_LINES 2
#define BENCH_GLOBAL        SIM_AMD_MAX_SES

/* An IB being written. */
struct commands {
   struct amdgpu_client_buffer buffer;
   struct amdgpu_client_job job;
};

struct bench {
   const struct sim_amd_chip *chip; /* the one that GPUPROF_SIM names */
   struct amdgpu_client client;
   struct amdgpu_client_buffer ring, data;
   struct commands gfx, compute;

   uint32_t ring_size_B, interval_clk;
   uint16_t muxsels[BENCH_GLOBAL + 1][BENCH_SEGMENT_LINES][16];
   const char *flaw; /* a step of the SPM sequence to leave out or get wrong */
};

extern struct bench bench;

#define BENCH_CHECK(call) bench_check(call, #call)
void
bench_check(int result, const char *call);

/* Opens the device, with the VMID and the pstate that SPM needs. These are cmocka fixtures. */
int
bench_open(void **state);
int
bench_close(void **state);

#define BENCH_TEST(name) cmocka_unit_test_setup_teardown(name, bench_open, bench_close)

bool
bench_is_gfx10(void);

/* The address of a dword of bench.data. */
uint64_t
bench_get_address(unsigned index);

bool
bench_has_flaw(const char *flaw);

#define EMIT(commands, opcode, ...)                                                  \
   emit_packet(commands, PKT3(PKT3_##opcode, 0, 0), (const uint32_t[]){__VA_ARGS__}, \
               ARRAY_SIZE(((const uint32_t[]){__VA_ARGS__})))
#define HALVES(address) (uint32_t)(address), (uint32_t)((address) >> 32)

/* The header's count is filled in. */
void
emit_packet(struct commands *commands, uint32_t header, const uint32_t *body, unsigned size_dw);
void
emit_register(struct commands *commands, uint32_t offset, uint32_t value);
void
emit_event(struct commands *commands, unsigned type);
void
emit_write(struct commands *commands, uint64_t address, uint32_t value);
void
emit_wait(struct commands *commands, uint64_t address, uint32_t value);

/* Groups of 64 threads, as wave64. */
void
emit_dispatch(struct commands *commands, uint32_t groups);

/* Sets GRBM_GFX_INDEX, with the counter window open for as long as it is not broadcast. */
void
emit_index(struct commands *commands, uint32_t grbm_index);

/* Writes a register under a GRBM_GFX_INDEX, then goes back to broadcast. */
void
emit_select(struct commands *commands, uint32_t grbm_index, uint32_t offset, uint32_t value);

/* PAL's sequence. Selects go between the set-up and the start. */
void
emit_spm_setup(struct commands *commands);
void
emit_spm_start(struct commands *commands);
void
emit_spm_stop(struct commands *commands);

/* These leave the commands empty. */
struct drm_amdgpu_fence
bench_submit(struct commands *commands);
void
bench_run(struct commands *commands);

void
bench_wait(const struct drm_amdgpu_fence *fence);

/* Sleeps until a dword of bench.data is not 0. */
void
bench_await_data(unsigned index);

unsigned
bench_get_sample_lines(void);
uint16_t
bench_get_value(unsigned sample, unsigned segment, unsigned line, unsigned slot);

#endif
