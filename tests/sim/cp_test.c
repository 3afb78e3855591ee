/* SPDX-License-Identifier: MIT */

/* The packets that decide what else is executed, and the CPU's view of command buffers. */

#include <errno.h>

#include "bench.h"
#include "unit.h"

/* The dwords of bench.data. */
enum {
   STAMPS = 0,
   CONDITION = 4,
   FIRST = 6,
   SECOND,
   ARGUMENTS,
};

#define WRITE_DW 5

static void
emit_predicated_write(unsigned index)
{
   const uint32_t body[] = {WRITE_DATA_DST_SEL(WRITE_DATA_DST_MEM),
                            HALVES(bench_get_address(index)), 1};

   emit_packet(&bench.gfx, PKT3(PKT3_WRITE_DATA, 0, 1), body, ARRAY_SIZE(body));
}

/* Runs the commands, and checks and clears the two dwords that they may have set. */
static void
assert_writes(struct commands *commands, bool first, bool second)
{
   bench_run(commands);
   assert_int_equal(bench.data.words[FIRST], first);
   assert_int_equal(bench.data.words[SECOND], second);
   bench.data.words[FIRST] = bench.data.words[SECOND] = 0;
}

static void
counted_dwords_are_skipped(void **state)
{
   for (unsigned run = 0; run < 6; run++) {
      struct commands *commands = run / 2 == 1 ? &bench.compute : &bench.gfx;
      bool executes = run % 2;

      bench.data.words[CONDITION] = executes;
      if (run / 2 == 2)
         EMIT(commands, PRED_EXEC, (executes ? 3u : 2u) << 24 | WRITE_DW);
      else
         EMIT(commands, COND_EXEC, HALVES(bench_get_address(CONDITION)), 0, WRITE_DW);
      emit_write(commands, bench_get_address(FIRST), 1);
      emit_write(commands, bench_get_address(SECOND), 1);
      assert_writes(commands, executes, true);
   }
}

static void
predication_skips_the_packets_that_ask_for_it(void **state)
{
   for (unsigned run = 0; run < 8; run++) {
      bool is_set = run & 1, draws_if_set = run & 2, is_64_bit = run & 4;

      bench.data.words[CONDITION] = is_set && !is_64_bit;
      bench.data.words[CONDITION + 1] = is_set || !is_64_bit;
      EMIT(&bench.gfx, SET_PREDICATION,
           PREDICATION_OP(is_64_bit ? PREDICATION_OP_BOOL64 : PREDICATION_OP_BOOL32) |
              (draws_if_set ? PREDICATION_DRAW_VISIBLE : 0),
           HALVES(bench_get_address(CONDITION)));
      emit_predicated_write(FIRST);
      EMIT(&bench.gfx, SET_PREDICATION, 0, 0, 0);
      emit_predicated_write(SECOND);
      assert_writes(&bench.gfx, is_set == draws_if_set, true);
   }
}

static void
a_call_returns_and_a_chain_does_not(void **state)
{
   emit_write(&bench.compute, bench_get_address(FIRST), 1);

   for (unsigned chains = 0; chains < 2; chains++) {
      EMIT(&bench.gfx, INDIRECT_BUFFER, HALVES(bench.compute.buffer.address),
           IB_CONTROL_VALID | (chains ? IB_CONTROL_CHAIN : 0) | WRITE_DW);
      emit_write(&bench.gfx, bench_get_address(SECOND), 1);
      assert_writes(&bench.gfx, true, !chains);
   }
}

static void
emit_stamp(unsigned index)
{
   EMIT(&bench.gfx, RELEASE_MEM, V_028A90_BOTTOM_OF_PIPE_TS, EOP_DATA_SEL(EOP_DATA_SEL_TIMESTAMP),
        HALVES(bench_get_address(STAMPS + 2 * index)), 0, 0, 0);
}

/* Work lasts one unit, and one more for every 256 waves. */
static void
indirect_work_has_the_size_in_memory(void **state)
{
   const struct sim_amd_platform *platform = bench.chip->platform;
   const uint64_t *stamps = (const uint64_t *)&bench.data.words[STAMPS];
   uint32_t *arguments = &bench.data.words[ARGUMENTS];

   arguments[0] = 256;
   arguments[1] = 64;
   arguments[2] = 0;
   arguments[4] = 256;
   arguments[5] = 2;
   arguments[6] = 3;
   bench.data.words[CONDITION] = 1;

   emit_dispatch(&bench.gfx, 0);
   EMIT(&bench.gfx, SET_BASE, SET_BASE_INDIRECT_ARGUMENTS, HALVES(bench_get_address(ARGUMENTS)));
   emit_stamp(0);
   EMIT(&bench.gfx, DRAW_INDIRECT, 0, 0, 0, 0);
   EMIT(&bench.gfx, DRAW_INDIRECT_MULTI, 0, 0, 0, DRAW_MULTI_COUNT_INDIRECT_ENABLE, 2,
        HALVES(bench_get_address(CONDITION)), 16, 0);
   EMIT(&bench.gfx, DISPATCH_INDIRECT, 16, DISPATCH_COMPUTE_SHADER_EN);
   emit_stamp(1);
   bench_run(&bench.gfx);

   uint64_t ticks = (uint64_t)(2 + 2 + 7) * SIM_AMD_WORK_UNIT_CLK * platform->reference_mhz /
                    platform->shader_mhz;
   assert_in_range(stamps[1] - stamps[0], ticks, ticks + 1);
}

/* amdgpu_mode_dumb_mmap() in Linux. RADV sets the flag on shaders with RADV_PERFTEST=dmashaders. */
static void
only_a_buffer_without_cpu_access_refuses_a_mapping(void **state)
{
   static const uint64_t flags[] = {0, AMDGPU_GEM_CREATE_CPU_ACCESS_REQUIRED,
                                    AMDGPU_GEM_CREATE_NO_CPU_ACCESS};

   for (unsigned i = 0; i < ARRAY_SIZE(flags); i++) {
      union drm_amdgpu_gem_create create = {.in = {4096, 0, AMDGPU_GEM_DOMAIN_VRAM, flags[i]}};

      assert_int_equal(amdgpu_client_ioctl(&bench.client, DRM_IOCTL_AMDGPU_GEM_CREATE, &create), 0);
      union drm_amdgpu_gem_mmap map = {.in.handle = create.out.handle};
      assert_int_equal(amdgpu_client_ioctl(&bench.client, DRM_IOCTL_AMDGPU_GEM_MMAP, &map),
                       flags[i] == AMDGPU_GEM_CREATE_NO_CPU_ACCESS ? -EPERM : 0);
   }
}

int
main(void)
{
   const struct CMUnitTest tests[] = {
      BENCH_TEST(counted_dwords_are_skipped),
      BENCH_TEST(predication_skips_the_packets_that_ask_for_it),
      BENCH_TEST(a_call_returns_and_a_chain_does_not),
      BENCH_TEST(indirect_work_has_the_size_in_memory),
      BENCH_TEST(only_a_buffer_without_cpu_access_refuses_a_mapping),
   };

   return cmocka_run_group_tests(tests, NULL, NULL);
}
