/* SPDX-License-Identifier: MIT */

/* The state of the hardware, and the jobs that change it. */

#ifndef SIM_AMD_GPU_H
#define SIM_AMD_GPU_H

#include <stdbool.h>
#include <stdint.h>

#include "registers/amd_pm4.h"
#include "sim/amd/amdgpu.h"
#include "sim/amd/chip.h"
#include "sim/drm/job.h"

#define SIM_AMD_NUM_REGISTERS (CIK_UCONFIG_REG_END / 4)

/* The longest packet: a header and the largest count. */
#define SIM_AMD_MAX_PACKET_DW (2 + PKT_COUNT_G(~0u))

/* A hardware queue. Its state outlives each job. */
struct sim_amd_ring {
   uint32_t registers[SIM_AMD_NUM_REGISTERS]; /* SH and context ones, and GRBM_GFX_INDEX */
   uint64_t indirect_base;
   bool draws_are_counted; /* between PERFCOUNTER_START and PERFCOUNTER_STOP */
   bool is_traced;         /* between THREAD_TRACE_START and THREAD_TRACE_STOP */
};

struct sim_amd_gpu {
   const struct sim_amd_chip *chip;
   enum sim_amd_generation generation;
   unsigned num_resets;

   uint64_t now_clk; /* the shader clock */
   int64_t power_on_ns;

   uint32_t registers[SIM_AMD_NUM_REGISTERS];
   struct sim_amd_ring rings[SIM_AMD_NUM_RINGS];
};

extern struct sim_amd_gpu sim_amd_gpus[SIM_MAX_DEVICES];
#define sim_gpu SIM_PER_DEVICE(sim_amd_gpus)

struct sim_amd_ib {
   uint64_t address;
   uint32_t size_dw;
   uint32_t flags; /* AMDGPU_IB_FLAG_* */
};

struct sim_filtered_write {
   uint32_t offset, value;
   uint32_t index; /* the GRBM_GFX_INDEX it was made with */
};

/* What rules.c remembers about a job. */
struct sim_amd_conduct {
   uint32_t reported;         /* a bit for each rule */
   bool had_vmid, had_pstate; /* when it was submitted */
   bool has_unfinished_work;
   bool awaits_release; /* an end-of-pipe event is on its way */
   bool is_window_open;
   bool waited_for_sample;
   bool spm_is_draining;                 /* stopped, with no wait for idle yet */
   struct sim_filtered_write filter[16]; /* recent writes, by register */
   struct gp_array snapshots;            /* of its command buffers */
};

struct sim_amd_job {
   struct sim_job base;
   struct sim_amd_ring *ring;
   uint32_t context_id;
   struct gp_array ibs; /* of struct sim_amd_ib */
   struct sim_bo *user_fence;
   uint32_t user_fence_offset_B;

   /* What is left of the IB being run, and of the one that called it. */
   struct sim_amd_ib ib, caller;
   bool is_in_call;
   unsigned num_started_ibs, num_chains;

   bool skips_predicated;
   bool must_retry;          /* set by a packet that cannot finish yet */
   int64_t waiting_since_ns; /* 0 unless this packet has been tried before */

   struct sim_amd_conduct conduct;
};

static inline bool
sim_is_compute_job(const struct sim_amd_job *job)
{
   return job->ring != &sim_gpu.rings[0];
}

void
sim_gpu_init(const struct sim_amd_chip *chip);

/* Undoes what jobs that were cut short have left on their rings. */
void
sim_gpu_reset_rings(void);

/* While jobs run, only their work moves the clock. This catches up with the host in between. */
void
sim_gpu_follow_host_clock(void);

/* Move on to where the timestamp changes, so that equal jobs measure equal times. */
void
sim_gpu_wait_for_tick(void);

/* The time in ticks of the reference clock. */
uint64_t
sim_gpu_get_timestamp(void);
uint32_t
sim_gpu_get_clocks_per_tick(void);

/* Whether events reach the counters and thread traces of the shader engines. */
bool
sim_gpu_has_sqg_events(void);

#endif
