/* SPDX-License-Identifier: MIT */

#include "sim/amd/gpu.h"

#include "registers/amd_perfmon.h"
#include "sim/drm/lock.h"
#include "sim/drm/scheduler.h"
#include "sim/inject.h"

/* Late enough for every part of a timestamp to matter. */
#define POWER_ON_CLK (UINT64_C(0x0123) << 48)

struct sim_amd_gpu sim_amd_gpus[SIM_MAX_DEVICES];

void
sim_gpu_reset_rings(void)
{
   for (struct sim_amd_ring *ring = sim_gpu.rings; ring < sim_gpu.rings + SIM_AMD_NUM_RINGS;
        ring++) {
      ring->registers[R_GRBM_GFX_INDEX / 4] = GRBM_BROADCAST_ALL;
      ring->draws_are_counted = ring->is_traced = false;
   }
}

void
sim_gpu_init(const struct sim_amd_chip *chip)
{
   sim_gpu.chip = chip;
   sim_gpu.generation = chip->platform->generation;
   sim_gpu.power_on_ns = sim_now_ns();

   sim_gpu_reset_rings();
}

void
sim_gpu_follow_host_clock(void)
{
   double elapsed_us = (double)(sim_now_ns() - sim_gpu.power_on_ns) / 1e3;
   double rate_mhz =
      sim_gpu.chip->platform->shader_mhz * (1 + (double)sim_injection.drift_ppm / 1e6);
   uint64_t host_clk = POWER_ON_CLK + (uint64_t)(elapsed_us * rate_mhz);

   if (sim_scheduler_is_idle())
      sim_gpu.now_clk = MAX2(sim_gpu.now_clk, host_clk);
}

uint32_t
sim_gpu_get_clocks_per_tick(void)
{
   return sim_gpu.chip->platform->shader_mhz / sim_gpu.chip->platform->reference_mhz;
}

void
sim_gpu_wait_for_tick(void)
{
   const uint32_t tick_clk = sim_gpu_get_clocks_per_tick();

   sim_gpu.now_clk = DIV_ROUND_UP(sim_gpu.now_clk, tick_clk) * tick_clk;
}

uint64_t
sim_gpu_get_timestamp(void)
{
   return sim_gpu.now_clk / sim_gpu_get_clocks_per_tick();
}

bool
sim_gpu_has_sqg_events(void)
{
   if (sim_gpu.generation == SIM_GFX12)
      return sim_gpu.registers[R_GFX12_SPI_SQG_EVENT_CTL / 4] & SPI_SQG_EVENT_CTL_SQG_EVENTS;
   return sim_gpu.registers[R_SPI_CONFIG_CNTL / 4] & SPI_CONFIG_CNTL_SQG_EVENTS;
}
