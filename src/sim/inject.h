/* SPDX-License-Identifier: MIT */

/* Trouble on request: GPUPROF_SIM_INJECT, as docs/virtual-gpu.md describes it. */

#ifndef SIM_INJECT_H
#define SIM_INJECT_H

#include <stdbool.h>
#include <stdint.h>

struct sim_injection {
   long lost_job;      /* the device is lost when this job starts; 0 for never */
   long pstate_job;    /* the profile level is taken away when this job ends; 0 for never */
   long drift_ppm;     /* how much faster than stated the GPU's clocks run */
   long slow_ms;       /* host time that each draw or dispatch takes */
   long slow_wait_ms;  /* how long a caller of amdgpu's WAIT_CS is held up */
   long timeout_ms;    /* how long a job may wait for memory before it counts as hung */
   long forced_pstate; /* non-zero if someone else has already set a profile level */
   long overflow_wave; /* each trace buffer is full at this wave of its engine; 0 for never */

   /* What silicon might do that the documents do not say. All are off at 0. */
   long zero_counters;   /* non-zero if events count nothing */
   long counter_percent; /* events count this share of the truth */
   long swap_wires;      /* non-zero if each counter shows its neighbour's event */
   long dead_engines;    /* as bits: shader engines that count and trace nothing */
   long dead_l2;         /* as bits: L2 channels that count nothing */
   long kept_sample;     /* only one SPM or PC sample in so many is written */
   long dropped_wave;    /* one wave in so many leaves no start in a trace */
   long corrupt_line;    /* this line of each trace buffer is garbage */
   long drop_markers;    /* non-zero if user data does not reach a trace */
   long stuck_pstate;    /* non-zero if a profile level outlasts its owner */
   long no_contexts;     /* non-zero if OA reports name no context */
   long pc_offset_B;     /* added to the address of each PC sample */

   /* Permissions on the nodes. */
   long deny_render, deny_kfd; /* non-zero if they do not open, whoever runs the program */
   long node_group;            /* their group's id */

   /* Intel's OA unit. */
   long paranoid;          /* the sysctl; the program has no privilege, whoever runs it */
   long oa_busy;           /* non-zero if another process has a stream */
   long lost_report;       /* this report of each stream is lost; 0 for none */
   long overflow_report;   /* the buffer overflows at this one; 0 for never */
   long slow_read_ms;      /* how long a reader is held up before each read */
   long counter_wrap;      /* non-zero if the counters start just short of their wraps */
   long timestamp_wrap_ms; /* the timestamp wraps this long after the first open; 0 for not soon */

   /* KFD. */
   long gpus;                                        /* 0 for one */
   long debugger;                                    /* non-zero if one is attached */
   long other_host_trap_us, other_stochastic_cycles; /* of another process's samplers, or 0 */
   long pcs_revision;                                /* 100 * major + minor; 0 for the newest */
   long pcs_overflow; /* non-zero if samples do not wait for their reader */
};

extern struct sim_injection sim_injection;

/* What a counter shows of so many events. */
static inline uint64_t
sim_inject_miscount(uint64_t count)
{
   if (sim_injection.zero_counters)
      return 0;
   return sim_injection.counter_percent ? count * sim_injection.counter_percent / 100 : count;
}

/* Whether the sample of this number, counted from 0, vanishes. */
static inline bool
sim_inject_drops_sample(uint64_t number)
{
   return sim_injection.kept_sample && number % sim_injection.kept_sample;
}

/* Reads the variable. Returns 0, or -EINVAL after saying why. */
int
sim_inject_init(bool (*is_call)(const char *name));

/* Counts one call of this name. Returns the negative errno it must fail with, or 0. */
int
sim_inject_refusal(const char *name);

#endif
