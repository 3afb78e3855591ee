/* SPDX-License-Identifier: MIT */

#include "sim/intel/gpu.h"

#include "sim/drm/lock.h"
#include "sim/inject.h"
#include "sim/intel/oa.h"

#define GPU_KHZ (SIM_INTEL_MHZ * UINT64_C(1000))

/* Late enough for the upper half of a timestamp to matter, and far from a wrap of the lower. */
#define POWER_ON_TIMESTAMP UINT64_C(0x310000000)
#define TIMESTAMP_WRAP     (UINT64_C(1) << 36)

struct sim_intel_state sim_intel_gpus[SIM_MAX_DEVICES];

static struct {
   int64_t host_ns;
   uint64_t ticks;
} power_ons[SIM_MAX_DEVICES];
#define power_on SIM_PER_DEVICE(power_ons)

/* The activity under way, whose counts are spread evenly over its clocks. */
static struct {
   uint64_t start_clk, end_clk;
   struct sim_activity activity;
   struct sim_counters totals;
} stretches[SIM_MAX_DEVICES];
#define stretch SIM_PER_DEVICE(stretches)

void
sim_intel_describe(const struct sim_intel_chip *chip, const struct sim_driver *driver,
                   struct sim_device *device)
{
   sim_intel_gpu.chip = chip;
   *device = (struct sim_device){driver, SIM_PCI_VENDOR_INTEL, chip->device_id, chip->revision};
}

void
sim_intel_power_on(void)
{
   const struct sim_intel_chip *chip = sim_intel_gpu.chip;
   const uint64_t until_wrap = (uint64_t)sim_injection.timestamp_wrap_ms * chip->timestamp_khz;

   power_on.host_ns = sim_now_ns();
   power_on.ticks = (until_wrap ? TIMESTAMP_WRAP - until_wrap % TIMESTAMP_WRAP : POWER_ON_TIMESTAMP)
                    << sim_intel_get_time_shift(chip);
   sim_counters_init(&sim_intel_gpu.counters);
}

static uint64_t
get_tick_khz(void)
{
   return (uint64_t)sim_intel_gpu.chip->timestamp_khz
          << sim_intel_get_time_shift(sim_intel_gpu.chip);
}

uint64_t
sim_intel_to_ticks(uint64_t clk)
{
   return power_on.ticks + clk / GPU_KHZ * get_tick_khz() +
          clk % GPU_KHZ * get_tick_khz() / GPU_KHZ;
}

uint64_t
sim_intel_to_clk(uint64_t ticks)
{
   const uint64_t elapsed = ticks - power_on.ticks, khz = get_tick_khz();
   return elapsed / khz * GPU_KHZ + DIV_ROUND_UP(elapsed % khz * GPU_KHZ, khz);
}

static double
get_clocks_per_ns(void)
{
   return SIM_INTEL_MHZ / 1e3 * (1 + (double)sim_injection.drift_ppm / 1e6);
}

static uint64_t
get_host_clk(void)
{
   return (uint64_t)((double)(sim_now_ns() - power_on.host_ns) * get_clocks_per_ns());
}

static uint64_t
to_timestamp(uint64_t clk)
{
   const struct sim_intel_chip *chip = sim_intel_gpu.chip;

   return sim_intel_to_ticks(clk) >> sim_intel_get_time_shift(chip) &
          UINT64_MAX >> (64 - sim_intel_get_timestamp_bits(chip));
}

uint64_t
sim_intel_read_timestamp(void)
{
   return to_timestamp(get_host_clk());
}

uint64_t
sim_intel_get_timestamp(enum sim_engine engine)
{
   return to_timestamp(engine == SIM_ENGINE_RENDER ? sim_intel_gpu.now_clk : get_host_clk());
}

/* What a counter has counted of the stretch by a clock within it. */
static uint64_t
get_count(unsigned counter, uint64_t clk)
{
   const uint64_t elapsed = clk - stretch.start_clk, length = stretch.activity.clocks;
   const uint64_t total = stretch.totals.values[counter];

   if (elapsed == length)
      return total;
   return total / length * elapsed +
          (uint64_t)((double)(total % length) * (double)elapsed / (double)length);
}

static void
count_until(uint64_t clk)
{
   struct sim_context *running = sim_intel_gpu.running;
   const bool counts_own = running && running == sim_oa_get_context();

   for (unsigned i = 0; i < SIM_NUM_COUNTERS; i++) {
      const uint64_t step = get_count(i, clk) - get_count(i, sim_intel_gpu.now_clk);

      sim_intel_gpu.counters.values[i] += step;
      if (counts_own)
         running->counters.values[i] += step;
   }
   sim_intel_gpu.now_clk = clk;
}

/* Goes on within the stretch, stopping for each periodic report. */
static void
advance(uint64_t clk)
{
   while (sim_intel_gpu.now_clk < clk) {
      const uint64_t report_clk = sim_oa_get_next_report_clk();

      count_until(MIN2(report_clk, clk));
      if (report_clk <= clk)
         sim_oa_report(SIM_OA_REASON_TIMER);
   }
}

void
sim_intel_follow_config(void)
{
   const struct sim_oa_config *config = sim_oa_get_config();

   stretch.totals = (struct sim_counters){0};
   if (config)
      sim_counters_measure(config, &stretch.activity, &stretch.totals);
}

int64_t
sim_intel_begin_activity(const struct sim_activity *activity)
{
   stretch.start_clk = sim_intel_gpu.now_clk;
   stretch.end_clk = stretch.start_clk + activity->clocks;
   stretch.activity = *activity;
   sim_intel_follow_config();
   return power_on.host_ns + (int64_t)((double)stretch.end_clk / get_clocks_per_ns()) + 1;
}

void
sim_intel_end_activity(void)
{
   advance(stretch.end_clk);
}

void
sim_intel_spin(void)
{
   const uint64_t host_clk = get_host_clk();
   if (host_clk <= sim_intel_gpu.now_clk)
      return;

   const uint64_t clocks = host_clk - sim_intel_gpu.now_clk;
   sim_intel_begin_activity(&(struct sim_activity){clocks, sim_intel_gpu.running ? clocks : 0});
   sim_intel_end_activity();
}

void
sim_intel_catch_up(void)
{
   const uint64_t host_clk = get_host_clk();

   if (sim_intel_gpu.running)
      advance(MIN2(host_clk, stretch.end_clk));
   else
      sim_intel_spin();
}

void
sim_intel_switch_context(struct sim_context *context)
{
   sim_intel_catch_up();
   sim_intel_gpu.running = context;
   if (sim_intel_gpu.chip->format != SIM_OA_A45)
      sim_oa_report(SIM_OA_REASON_CONTEXT_SWITCH);
}
