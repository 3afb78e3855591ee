/* SPDX-License-Identifier: MIT */

/* Runs one scene on the virtual GPU, for rules_test.py to see what is reported:
 *
 *    provoke SCENE [FLAW]
 */

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#include "bench.h"

#define SQ_WAVES_32_BIT 0x00300004

/* The dwords of bench.data. */
enum {
   GO,
   REACHED,
   SCRATCH,
};

/* Holds the job at this point until release_job(). */
static void
emit_hold(struct commands *commands)
{
   emit_write(commands, bench_get_address(REACHED), 1);
   emit_wait(commands, bench_get_address(GO), 1);
}

static struct drm_amdgpu_fence
submit_and_reach_hold(struct commands *commands)
{
   const struct drm_amdgpu_fence fence = bench_submit(commands);

   bench_await_data(REACHED);
   return fence;
}

static void
release_job(const struct drm_amdgpu_fence *fence)
{
   bench.data.words[GO] = 1;
   bench_wait(fence);
}

static void
emit_capture(struct commands *commands, bool holds)
{
   emit_spm_setup(commands);
   emit_register(commands, 0x36700, SQ_WAVES_32_BIT);
   emit_spm_start(commands);
   if (holds)
      emit_hold(commands);
   emit_dispatch(commands, 3);
   emit_spm_stop(commands);
}

static void
give_up_what_the_flaw_names(void)
{
   if (bench_has_flaw("vmid"))
      BENCH_CHECK(amdgpu_client_vm(&bench.client, AMDGPU_VM_OP_UNRESERVE_VMID));
   if (bench_has_flaw("pstate"))
      BENCH_CHECK(amdgpu_client_set_pstate(&bench.client, bench.client.context,
                                           AMDGPU_CTX_STABLE_PSTATE_NONE));
   if (bench_has_flaw("ring"))
      amdgpu_client_destroy_buffer(&bench.client, &bench.ring);
}

static void
capture(void)
{
   give_up_what_the_flaw_names();
   if (bench_has_flaw("preempt"))
      bench.gfx.job.ib_flags = AMDGPU_IB_FLAG_PREEMPT;
   if (bench_has_flaw("short-interval"))
      bench.interval_clk = 31;
   if (bench_has_flaw("ragged-ring"))
      bench.ring_size_B -= 4;

   emit_capture(&bench.gfx, false);
   bench_run(&bench.gfx);
}

static void
capture_on_compute(void)
{
   emit_capture(&bench.compute, false);
   bench_run(&bench.compute);
}

static void
release_during_capture(void)
{
   emit_capture(&bench.gfx, true);
   const struct drm_amdgpu_fence fence = submit_and_reach_hold(&bench.gfx);
   give_up_what_the_flaw_names();
   release_job(&fence);
}

static void
release_before_capture(void)
{
   emit_hold(&bench.gfx);
   emit_capture(&bench.gfx, false);
   const struct drm_amdgpu_fence fence = submit_and_reach_hold(&bench.gfx);
   give_up_what_the_flaw_names();
   release_job(&fence);
}

/* In the order that suits gfx10, which never stops the counters. */
static void
emit_query(struct commands *commands, bool holds)
{
   const uint32_t start = REG_FIELD(CP_PERFMON_STATE, PERFMON_STATE_START);

   emit_register(commands, R_CP_PERFMON_CNTL, PERFMON_STATE_RESET);
   emit_register(commands, R_CP_PERFMON_CNTL, start);
   if (holds)
      emit_hold(commands);
   emit_dispatch(commands, 3);
   if (!bench_has_flaw("no-idle-before-sample"))
      emit_event(commands, V_028A90_CS_PARTIAL_FLUSH);
   emit_register(commands, R_CP_PERFMON_CNTL, start | CP_PERFMON_SAMPLE_ENABLE);
   if (!bench_has_flaw("no-stop"))
      emit_register(commands, R_CP_PERFMON_CNTL, PERFMON_STATE_RESET);
}

static void
query(void)
{
   give_up_what_the_flaw_names();
   emit_query(&bench.gfx, false);
   bench_run(&bench.gfx);
}

static void
run_on_both_queues(void (*emit)(struct commands *commands, bool holds))
{
   emit(&bench.gfx, true);
   const struct drm_amdgpu_fence first = submit_and_reach_hold(&bench.gfx);
   const struct drm_amdgpu_cs_chunk_dep after = {first.ip_type, 0, 0, first.ctx_id, first.seq_no};
   const struct drm_amdgpu_cs_chunk chunk = {AMDGPU_CHUNK_ID_DEPENDENCIES, sizeof(after) / 4,
                                             (uintptr_t)&after};

   bench.compute.job.chunks = &chunk;
   bench.compute.job.num_chunks = !bench_has_flaw("unordered");
   emit(&bench.compute, false);
   const struct drm_amdgpu_fence second = bench_submit(&bench.compute);
   bench.compute.job.chunks = NULL;

   if (bench_has_flaw("unordered"))
      bench_wait(&second);
   release_job(&first);
   bench_wait(&second);
}

static void
capture_on_both_queues(void)
{
   run_on_both_queues(emit_capture);
}

static void
query_on_both_queues(void)
{
   run_on_both_queues(emit_query);
}

static void
emit_ib(struct commands *from, const struct amdgpu_client_buffer *to, uint32_t control)
{
   EMIT(from, INDIRECT_BUFFER, HALVES(to->address), IB_CONTROL_VALID | control);
}

/* The graphics job calls the compute queue's buffer, which may change under it. */
static void
call_ib(void)
{
   EMIT(&bench.compute, NOP, 0, 0, 0);
   if (bench_has_flaw("nested"))
      emit_ib(&bench.compute, &bench.compute.buffer, 4);

   emit_hold(&bench.gfx);
   emit_ib(&bench.gfx, &bench.compute.buffer, bench.compute.job.size_dw);
   const struct drm_amdgpu_fence fence = submit_and_reach_hold(&bench.gfx);

   if (bench_has_flaw("modified"))
      bench.compute.buffer.words[1] = 1;
   if (bench_has_flaw("freed"))
      amdgpu_client_destroy_buffer(&bench.client, &bench.compute.buffer);
   release_job(&fence);
}

static void
use_compute_queue(void)
{
   EMIT(&bench.gfx, NOP, 0, 0, 0);

   if (bench_has_flaw("context-register"))
      emit_register(&bench.compute, R_028B54_VGT_SHADER_STAGES_EN, 0);
   if (bench_has_flaw("event"))
      emit_event(&bench.compute, V_028A90_PERFCOUNTER_START);
   emit_ib(&bench.compute, &bench.gfx.buffer, bench_has_flaw("call") ? 4 : 4 | IB_CONTROL_CHAIN);
   bench_run(&bench.compute);
}

static void
write_memory(void)
{
   struct amdgpu_client_buffer target;

   BENCH_CHECK(amdgpu_client_create_buffer(&bench.client, 4096, 0, &target));
   struct drm_amdgpu_gem_va read_only = {
      target.handle, 0, AMDGPU_VA_OP_REPLACE, AMDGPU_VM_PAGE_READABLE, target.address, 0, 4096};

   if (bench_has_flaw("unlisted"))
      bench.client.num_listed--;
   if (bench_has_flaw("read-only"))
      BENCH_CHECK(amdgpu_client_ioctl(&bench.client, DRM_IOCTL_AMDGPU_GEM_VA, &read_only));

   emit_hold(&bench.gfx);
   emit_write(&bench.gfx, target.address + (bench_has_flaw("overrun") ? 4096 : 4092), 1);
   const struct drm_amdgpu_fence fence = submit_and_reach_hold(&bench.gfx);

   /* Another buffer at the same address must not hide it. */
   if (bench_has_flaw("replaced")) {
      bench.client.next_address = target.address;
      amdgpu_client_destroy_buffer(&bench.client, &target);
      BENCH_CHECK(amdgpu_client_create_buffer(&bench.client, 4096,
                                              AMDGPU_GEM_CREATE_VM_ALWAYS_VALID, &target));
   }
   release_job(&fence);
}

static void
send_packet(void)
{
   struct commands *gfx = &bench.gfx;

   EMIT(gfx, NOP, 0);
   if (bench_has_flaw("type-0"))
      gfx->buffer.words[0] = 0;
   if (bench_has_flaw("opcode"))
      gfx->buffer.words[0] = PKT3(0x01, 0, 0);
   if (bench_has_flaw("too-long"))
      gfx->buffer.words[0] = PKT3(PKT3_NOP, 100, 0);
   if (bench_has_flaw("too-short"))
      EMIT(gfx, COPY_DATA, 0, 0);
   if (bench_has_flaw("aperture"))
      EMIT(gfx, SET_SH_REG, 0x400, 0);
   if (bench_has_flaw("window") || bench_has_flaw("window-and-work") ||
       bench_has_flaw("window-and-event"))
      EMIT(gfx, PERF_COUNTER_WINDOW, PERF_COUNTER_WINDOW_START);
   if (bench_has_flaw("window-and-work"))
      emit_dispatch(gfx, 1);
   if (bench_has_flaw("window-and-event"))
      emit_event(gfx, V_028A90_CS_PARTIAL_FLUSH);
   if (bench_has_flaw("index"))
      emit_register(gfx, R_GRBM_GFX_INDEX, 0);
   if (bench_has_flaw("memory-wait"))
      emit_wait(gfx, bench_get_address(SCRATCH), 1);
   if (bench_has_flaw("register-wait"))
      EMIT(gfx, WAIT_REG_MEM, WAIT_REG_MEM_EQUAL, R_CP_PERFMON_CNTL / 4, 0, 1, ~0u, 4);
   if (bench_has_flaw("loop"))
      emit_ib(gfx, &gfx->buffer, 8 | IB_CONTROL_CHAIN);
   if (bench_has_flaw("empty"))
      gfx->job.size_dw = 0;
   if (bench_has_flaw("unaligned")) {
      gfx->buffer.address += 8;
      gfx->buffer.words += 2;
      gfx->job.size_dw = 0;
      EMIT(gfx, NOP, 0);
   }
   bench_run(gfx);
}

/* Prints what each of four jobs, and then one in a new context, came to. */
static void
print_outcomes(void)
{
   for (unsigned i = 0; i < 5; i++) {
      if (i == 4)
         BENCH_CHECK(amdgpu_client_create_context(&bench.client, &bench.gfx.job.context));

      bench.gfx.job.size_dw = 0;
      emit_dispatch(&bench.gfx, 1);
      int result = amdgpu_client_run(&bench.client, &bench.gfx.job);
      printf("%s\n", result ? strerrorname_np(-result) : "OK");
   }
}

/* The first job has left broadcast when the second loses the device. */
static void
cut_short(void)
{
   emit_register(&bench.gfx, R_GRBM_GFX_INDEX, 0);
   emit_write(&bench.gfx, bench_get_address(REACHED), 1);
   emit_wait(&bench.gfx, bench_get_address(GO), 1);
   bench_submit(&bench.gfx);
   bench_await_data(REACHED);

   emit_dispatch(&bench.compute, 1);
   amdgpu_client_run(&bench.client, &bench.compute.job);

   BENCH_CHECK(amdgpu_client_create_context(&bench.client, &bench.gfx.job.context));
   emit_dispatch(&bench.gfx, 1);
   bench_run(&bench.gfx);
}

static int64_t
get_host_ns(void)
{
   struct timespec now;

   clock_gettime(CLOCK_MONOTONIC, &now);
   return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

/* Prints how long a job took for the host, and then for the GPU's clock at least. */
static void
print_times(void)
{
   uint64_t ticks[2];

   emit_dispatch(&bench.gfx, 1);
   BENCH_CHECK(amdgpu_client_query(&bench.client, AMDGPU_INFO_TIMESTAMP, &ticks[0], 8));
   int64_t begin_ns = get_host_ns();
   bench_run(&bench.gfx);
   int64_t host_ns = get_host_ns() - begin_ns;
   BENCH_CHECK(amdgpu_client_query(&bench.client, AMDGPU_INFO_TIMESTAMP, &ticks[1], 8));

   printf("%" PRId64 " %" PRIu64 "\n", host_ns,
          (ticks[1] - ticks[0]) * 1000 / bench.chip->platform->reference_mhz);
}

int
main(int argc, char **argv)
{
   static const struct {
      const char *name;
      void (*run)(void);
   } scenes[] = {
      {"capture", capture},
      {"compute-capture", capture_on_compute},
      {"release-during", release_during_capture},
      {"release-before", release_before_capture},
      {"both-queues", capture_on_both_queues},
      {"query", query},
      {"two-queries", query_on_both_queues},
      {"call", call_ib},
      {"compute", use_compute_queue},
      {"write", write_memory},
      {"packet", send_packet},
      {"outcomes", print_outcomes},
      {"cut-short", cut_short},
      {"times", print_times},
   };

   for (size_t i = 0; argc > 1 && i < ARRAY_SIZE(scenes); i++) {
      if (!strcmp(argv[1], scenes[i].name)) {
         bench_open(NULL);
         bench.flaw = argv[2];
         scenes[i].run();
         return 0;
      }
   }
   fputs("usage: provoke SCENE [FLAW]\n", stderr);
   return 2;
}
