/* SPDX-License-Identifier: MIT */

/* What the tokens of a thread trace say about the instructions of one wave, without its code. */

#ifndef AC_WAVE_STEPS_H
#define AC_WAVE_STEPS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <gpuprof/code.h>

/* The categories of AMD's decoder (ROCm/rocm-systems, projects/rocprof-trace-decoder/source,
 * gfx9/gfx9wave.cpp and gfx10/gfx10wave.cpp), and exports, which it leaves out.
 */
enum ac_step_category {
   /* Something was issued, and its token is missing or not known. */
   AC_STEP_UNKNOWN,
   AC_STEP_SMEM,
   AC_STEP_SALU,
   AC_STEP_VMEM,
   AC_STEP_FLAT,
   AC_STEP_LDS,
   AC_STEP_VALU,
   /* A branch that was taken, and one that was not. */
   AC_STEP_JUMP,
   AC_STEP_NEXT,
   /* Done by the sequencer itself, such as s_waitcnt and s_nop. */
   AC_STEP_IMMED,
   /* The wave ran a trap handler, or was switched out. That has no steps. */
   AC_STEP_TRAP,
   /* Messages, barriers and s_endpgm. */
   AC_STEP_MESSAGE,
   AC_STEP_BVH,
   AC_STEP_EXPORT,
};

/* One instruction token. Times are shader clocks from the start of the piece. */
struct ac_step {
   /* The first attempt to issue. It was issued at time + stall, apart from an is_end. */
   uint64_t time;
   /* With sets_pc, the GPU address of the next step; 0 if the trace does not have it. */
   uint64_t next_address;
   uint32_t stall;
   /* Including the stall. */
   uint32_t duration;
   /* enum ac_step_category */
   uint8_t category;
   /* An indirect jump, call or return, which is AC_STEP_SALU, or the return from a trap. */
   bool sets_pc;
   /* From gfx10 on, s_endpgm has no token. It counts as issued at the wave's end. */
   bool is_end;
   /* gfx9's s_barrier is a message and then an AC_STEP_IMMED, which are made one step. If the code
    * has another message here, such as s_sendmsg, that took the first 4 clocks of this step.
    */
   bool includes_message;
};

struct ac_wave_steps {
   /* How the names of the targets that write such tokens start, as "gfx11"; NULL for any. */
   const char *generation;
   /* The GPU address from the PGM registers of the wave's stage; 0 if the trace has none. */
   uint64_t start_address;
   /* Where the tokens do not say the stage, it began at one of these, by enum gpuprof_stage. */
   uint64_t stage_addresses[GPUPROF_STAGE_UNKNOWN];
   /* The trace has the wave's start and end, and lost no token in between. Then the last step is
    * the AC_STEP_MESSAGE of s_endpgm, which lasts from the end of the step before.
    */
   bool is_complete;
   /* The only step is an is_end, and the piece has had no instruction token. Unless the code starts
    * with s_endpgm, instructions were not traced, which is no mismatch.
    */
   bool may_be_untraced;
   /* gfx12 was told to give s_barrier_wait no token. */
   bool omits_barrier_wait;
   const struct ac_step *steps;
   size_t num_steps;
};

#endif
