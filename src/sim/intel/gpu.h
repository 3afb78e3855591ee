/* SPDX-License-Identifier: MIT */

/* The GPU's time, and the counters that move with it.
 *
 * The timestamp that the kernel reads follows the host's clock. The render engine has a time of its
 * own, in which a job takes the same clocks in every run: it never leads the host's, falls behind
 * if the host is slow, and catches up when the engine is idle.
 */

#ifndef SIM_INTEL_GPU_H
#define SIM_INTEL_GPU_H

#include "registers/intel_mi.h"
#include "sim/drm/device.h"
#include "sim/intel/chip.h"
#include "sim/intel/context.h"
#include "util/macros.h"

#define SIM_INTEL_MHZ     1200
#define SIM_INTEL_MIN_MHZ 300

/* The frequency in units of 50/3 MHz. */
#define SIM_INTEL_RATIO (SIM_INTEL_MHZ * 3 / 50)

/* 10 us, which is a whole number of every chip's ticks. All that a job does takes a multiple. */
#define SIM_INTEL_STEP_CLK UINT64_C(12000)

#define SIM_INTEL_LOCAL_PAGE_B    0x10000
#define SIM_INTEL_SYSTEM_MEMORY_B (UINT64_C(16) << 30)

struct sim_intel_state {
   const struct sim_intel_chip *chip;
   uint64_t now_clk; /* the render engine's, from power-on */
   struct sim_counters counters;
   struct sim_context *running; /* on the render engine; NULL if it is idle */
};

extern struct sim_intel_state sim_intel_gpus[SIM_MAX_DEVICES];
#define sim_intel_gpu SIM_PER_DEVICE(sim_intel_gpus)

void
sim_intel_describe(const struct sim_intel_chip *chip, const struct sim_driver *driver,
                   struct sim_device *device);
void
sim_intel_power_on(void);

/* The time of OA reports at a clock, and the first clock at such a time. */
uint64_t
sim_intel_to_ticks(uint64_t clk);
uint64_t
sim_intel_to_clk(uint64_t ticks);

/* The timestamp register, as the kernel and as an engine read it. */
uint64_t
sim_intel_read_timestamp(void);
uint64_t
sim_intel_get_timestamp(enum sim_engine engine);

/* Brings the render engine's time as near to the host's as its job allows. */
void
sim_intel_catch_up(void);

/* Counts the rest of the activity under way by the OA unit's present config. */
void
sim_intel_follow_config(void);

/* Gives the render engine to a context, or to none. */
void
sim_intel_switch_context(struct sim_context *context);

/* Starts a stretch of the running context's time. Returns the host's time at its end, after which
 * sim_intel_end_activity() must come before anything else of the job.
 */
int64_t
sim_intel_begin_activity(const struct sim_activity *activity);
void
sim_intel_end_activity(void);

/* Lets the running context spin until now. */
void
sim_intel_spin(void);

#endif
