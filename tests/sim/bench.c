/* SPDX-License-Identifier: MIT */

#include "bench.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BUFFER_B   (1 << 20)
#define TIMEOUT_MS 60000

struct bench bench;

void
bench_check(int result, const char *call)
{
   if (result) {
      fprintf(stderr, "%s: %s\n", call, strerror(abs(result)));
      exit(1);
   }
}

static void
open_commands(struct commands *commands, uint32_t ip_type)
{
   BENCH_CHECK(amdgpu_client_create_buffer(&bench.client, BUFFER_B, 0, &commands->buffer));
   commands->job = (struct amdgpu_client_job){.ip_type = ip_type, .ib = &commands->buffer};
}

bool
bench_is_gfx10(void)
{
   return bench.chip->platform->generation < SIM_GFX11;
}

uint64_t
bench_get_address(unsigned index)
{
   return bench.data.address + 4 * index;
}

int
bench_open(void **state)
{
   bench = (struct bench){.ring_size_B = BUFFER_B, .interval_clk = BENCH_INTERVAL_CLK};
   BENCH_CHECK(amdgpu_client_open(&bench.client));
   BENCH_CHECK(amdgpu_client_begin_profiling(&bench.client));
   BENCH_CHECK(amdgpu_client_create_buffer(&bench.client, BUFFER_B,
                                           AMDGPU_GEM_CREATE_VM_ALWAYS_VALID, &bench.ring));
   BENCH_CHECK(amdgpu_client_create_buffer(&bench.client, 4096, 0, &bench.data));
   open_commands(&bench.gfx, AMDGPU_HW_IP_GFX);
   open_commands(&bench.compute, AMDGPU_HW_IP_COMPUTE);

   bench.chip = sim_amd_find_chip(getenv("GPUPROF_SIM"));
   for (unsigned i = 0; i < 4; i++)
      bench.muxsels[BENCH_GLOBAL][0][i] = bench_is_gfx10() ? 0xf0f0 : 0xf840 + i;
   return 0;
}

int
bench_close(void **state)
{
   amdgpu_client_destroy_buffer(&bench.client, &bench.ring);
   amdgpu_client_destroy_buffer(&bench.client, &bench.data);
   amdgpu_client_destroy_buffer(&bench.client, &bench.gfx.buffer);
   amdgpu_client_destroy_buffer(&bench.client, &bench.compute.buffer);
   amdgpu_client_close(&bench.client);
   return 0;
}

bool
bench_has_flaw(const char *flaw)
{
   return bench.flaw && !strcmp(bench.flaw, flaw);
}

void
emit_packet(struct commands *commands, uint32_t header, const uint32_t *body, unsigned size_dw)
{
   uint32_t *words = &commands->buffer.words[commands->job.size_dw];

   words[0] = header | PKT3(0, size_dw - 1, 0);
   memcpy(&words[1], body, 4 * size_dw);
   commands->job.size_dw += 1 + size_dw;
}

void
emit_register(struct commands *commands, uint32_t offset, uint32_t value)
{
   if (offset >= CIK_UCONFIG_REG_OFFSET) {
      uint32_t header =
         PKT3(PKT3_SET_UCONFIG_REG, 0, 0) | PKT3_RESET_FILTER_CAM_S(!bench_has_flaw("filtered"));
      emit_packet(commands, header, (uint32_t[]){(offset - CIK_UCONFIG_REG_OFFSET) / 4, value}, 2);
   } else if (offset >= SI_CONTEXT_REG_OFFSET) {
      EMIT(commands, SET_CONTEXT_REG, (offset - SI_CONTEXT_REG_OFFSET) / 4, value);
   } else if (offset >= SI_SH_REG_OFFSET) {
      EMIT(commands, SET_SH_REG, (offset - SI_SH_REG_OFFSET) / 4, value);
   } else {
      EMIT(commands, COPY_DATA,
           COPY_DATA_SRC_SEL(COPY_DATA_IMM) | COPY_DATA_DST_SEL(COPY_DATA_PERF), value, 0,
           offset / 4, 0);
   }
}

void
emit_event(struct commands *commands, unsigned type)
{
   EMIT(commands, EVENT_WRITE, EVENT_TYPE(type));
}

void
emit_write(struct commands *commands, uint64_t address, uint32_t value)
{
   EMIT(commands, WRITE_DATA, WRITE_DATA_DST_SEL(WRITE_DATA_DST_MEM), HALVES(address), value);
}

void
emit_wait(struct commands *commands, uint64_t address, uint32_t value)
{
   EMIT(commands, WAIT_REG_MEM, WAIT_REG_MEM_EQUAL | WAIT_REG_MEM_MEM_SPACE(WAIT_REG_MEM_SPACE_MEM),
        HALVES(address), value, ~0u, 4);
}

void
emit_dispatch(struct commands *commands, uint32_t groups)
{
   EMIT(commands, SET_SH_REG, (R_00B81C_COMPUTE_NUM_THREAD_X - SI_SH_REG_OFFSET) / 4, 64, 1, 1);
   EMIT(commands, DISPATCH_DIRECT, groups, 1, 1,
        DISPATCH_COMPUTE_SHADER_EN | DISPATCH_FORCE_START_AT_000);
}

/* Of the chips here, the discrete ones from gfx11 on have the firmware for it. */
static void
emit_window(struct commands *commands, uint32_t operation)
{
   if (!bench_is_gfx10() && !bench.chip->platform->is_apu && !bench_has_flaw("no-window"))
      EMIT(commands, PERF_COUNTER_WINDOW, operation);
}

void
emit_index(struct commands *commands, uint32_t grbm_index)
{
   if (grbm_index != GRBM_BROADCAST_ALL)
      emit_window(commands, PERF_COUNTER_WINDOW_START);
   emit_register(commands, R_GRBM_GFX_INDEX, grbm_index);
   if (grbm_index == GRBM_BROADCAST_ALL)
      emit_window(commands, PERF_COUNTER_WINDOW_STOP);
}

void
emit_select(struct commands *commands, uint32_t grbm_index, uint32_t offset, uint32_t value)
{
   emit_index(commands, grbm_index);
   emit_register(commands, offset, value);
   emit_index(commands, GRBM_BROADCAST_ALL);
}

/* On gfx10 a missing SE takes no room. */
static unsigned
get_segment_lines(unsigned se)
{
   return se < bench.chip->count.ses && (!bench_is_gfx10() || sim_amd_count_wgps(bench.chip, se))
             ? BENCH_SEGMENT_LINES
             : 0;
}

/* Where an SE's segment starts; for BENCH_GLOBAL, where the last one ends. */
static unsigned
get_first_line(unsigned segment)
{
   unsigned line = BENCH_SEGMENT_LINES;

   for (unsigned se = 0; se < segment; se++)
      line += get_segment_lines(se);
   return line;
}

unsigned
bench_get_sample_lines(void)
{
   return get_first_line(BENCH_GLOBAL);
}

uint16_t
bench_get_value(unsigned sample, unsigned segment, unsigned line, unsigned slot)
{
   const uint16_t *values = (const uint16_t *)bench.ring.words;

   line += 1 + sample * bench_get_sample_lines() +
           (segment == BENCH_GLOBAL ? 0 : get_first_line(segment));
   return values[16 * line + slot];
}

static void
emit_segment_sizes(struct commands *commands)
{
   unsigned total = bench_get_sample_lines() + bench_has_flaw("wrong-total");

   if (!bench_is_gfx10()) {
      emit_register(commands, R_GFX11_RLC_SPM_PERFMON_SEGMENT_SIZE,
                    total | BENCH_SEGMENT_LINES << 16 | BENCH_SEGMENT_LINES << 24);
   } else if (bench_has_flaw("extended-sizes")) {
      emit_register(commands, R_GFX10_RLC_SPM_PERFMON_SEGMENT_SIZE, 0);
      emit_register(commands, R_GFX10_RLC_SPM_PERFMON_GLB_SEGMENT_SIZE,
                    total | BENCH_SEGMENT_LINES << 8);
      emit_register(commands, R_GFX10_RLC_SPM_PERFMON_SE3TO0_SEGMENT_SIZE,
                    get_segment_lines(0) | get_segment_lines(1) << 8 | get_segment_lines(2) << 16 |
                       get_segment_lines(3) << 24);
   } else {
      emit_register(commands, R_GFX10_RLC_SPM_PERFMON_SEGMENT_SIZE,
                    total | BENCH_SEGMENT_LINES << 11 | get_segment_lines(0) << 16 |
                       get_segment_lines(1) << 21 | get_segment_lines(2) << 26);
   }
}

static void
emit_muxsels(struct commands *commands, unsigned segment, uint32_t address_register)
{
   uint32_t body[3 + sizeof(bench.muxsels[0]) / 4] = {WRITE_DATA_WR_ONE_ADDR,
                                                      address_register / 4 + 1};

   memcpy(&body[3], bench.muxsels[segment], sizeof(bench.muxsels[0]));
   emit_register(commands, address_register, 0);
   emit_packet(commands, PKT3(PKT3_WRITE_DATA, 0, 0), body, ARRAY_SIZE(body));
}

static void
emit_enables(struct commands *commands)
{
   uint32_t stages = bench_has_flaw("no-stages") ? SQ_CTRL_PS_EN : 0x7f;
   bool sqg_events = !bench_has_flaw("no-sqg-events");

   if (bench_is_gfx10())
      emit_register(commands, R_GFX10_RLC_PERFMON_CLK_CNTL, !bench_has_flaw("no-clock"));
   else
      emit_register(commands, R_GFX11_SQG_PERFCOUNTER_CTRL, stages);
   emit_register(commands, R_SQ_PERFCOUNTER_CTRL, stages);

   if (bench.chip->platform->generation == SIM_GFX12)
      emit_register(commands, R_GFX12_SPI_SQG_EVENT_CTL,
                    sqg_events ? SPI_SQG_EVENT_CTL_SQG_EVENTS : 0);
   else
      emit_register(commands, R_SPI_CONFIG_CNTL, sqg_events ? SPI_CONFIG_CNTL_SQG_EVENTS : 0);
}

void
emit_spm_setup(struct commands *commands)
{
   emit_register(commands, R_CP_PERFMON_CNTL, 0);
   emit_enables(commands);
   emit_register(commands, R_RLC_SPM_PERFMON_CNTL,
                 REG_FIELD(RLC_SPM_SAMPLE_INTERVAL, bench.interval_clk));
   emit_register(commands, R_RLC_SPM_PERFMON_RING_BASE_LO, bench.ring.address);
   emit_register(commands, R_RLC_SPM_PERFMON_RING_BASE_HI, bench.ring.address >> 32 & 0xffff);
   emit_register(commands, R_RLC_SPM_PERFMON_RING_SIZE, bench.ring_size_B);
   if (!bench_is_gfx10() && !bench_has_flaw("no-pointer-reset"))
      emit_register(commands, R_GFX11_RLC_SPM_RING_WRPTR, 0);
   emit_segment_sizes(commands);

   for (unsigned se = 0; se < bench.chip->count.ses; se++) {
      emit_index(commands, GRBM_SA_BROADCAST | GRBM_INSTANCE_BROADCAST | se << 16);
      emit_muxsels(commands, se,
                   bench_is_gfx10() ? R_GFX10_RLC_SPM_SE_MUXSEL_ADDR
                                    : R_GFX11_RLC_SPM_SE_MUXSEL_ADDR);
   }
   emit_index(commands, GRBM_BROADCAST_ALL);
   emit_muxsels(commands, BENCH_GLOBAL,
                bench_is_gfx10() ? R_GFX10_RLC_SPM_GLOBAL_MUXSEL_ADDR
                                 : R_GFX11_RLC_SPM_GLOBAL_MUXSEL_ADDR);
}

static void
emit_spm_state(struct commands *commands, unsigned state)
{
   emit_register(commands, R_CP_PERFMON_CNTL, REG_FIELD(CP_SPM_PERFMON_STATE, state));
}

void
emit_spm_start(struct commands *commands)
{
   emit_spm_state(commands, PERFMON_STATE_START);
   if (commands == &bench.gfx)
      emit_event(commands, V_028A90_PERFCOUNTER_START);
   emit_register(commands, R_COMPUTE_PERFCOUNT_ENABLE, !bench_has_flaw("no-compute-enable"));
}

void
emit_spm_stop(struct commands *commands)
{
   if (bench_has_flaw("no-stop"))
      return;

   if (!bench_has_flaw("no-idle-before-stop"))
      emit_event(commands, V_028A90_CS_PARTIAL_FLUSH);
   if (bench_has_flaw("stop-event"))
      emit_event(commands, V_028A90_PERFCOUNTER_STOP);
   emit_register(commands, R_COMPUTE_PERFCOUNT_ENABLE, 0);

   if (bench.chip->platform->generation == SIM_GFX11 && !bench_has_flaw("no-sample-wait"))
      EMIT(commands, WAIT_REG_MEM, WAIT_REG_MEM_EQUAL, R_GFX11_RLC_SPM_STATUS / 4, 0, 4 << 16,
           RLC_SPM_FSM_MASTER_STATE, 4);

   bool stops = bench_is_gfx10() == bench_has_flaw("other-stop-state");
   emit_spm_state(commands, stops ? PERFMON_STATE_STOP : PERFMON_STATE_RESET);
   if (!bench_has_flaw("no-idle-before-reset"))
      emit_event(commands, V_028A90_CS_PARTIAL_FLUSH);
   emit_spm_state(commands, PERFMON_STATE_RESET);
}

struct drm_amdgpu_fence
bench_submit(struct commands *commands)
{
   struct drm_amdgpu_fence fence;

   BENCH_CHECK(amdgpu_client_submit(&bench.client, &commands->job, &fence));
   commands->job.size_dw = 0;
   commands->job.num_chunks = 0;
   return fence;
}

void
bench_wait(const struct drm_amdgpu_fence *fence)
{
   BENCH_CHECK(amdgpu_client_wait(&bench.client, fence, TIMEOUT_MS));
}

void
bench_run(struct commands *commands)
{
   const struct drm_amdgpu_fence fence = bench_submit(commands);
   bench_wait(&fence);
}

void
bench_await_data(unsigned index)
{
   while (!((volatile uint32_t *)bench.data.words)[index])
      usleep(100);
}
