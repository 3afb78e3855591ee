/* SPDX-License-Identifier: MIT */

/* Follows one wave through its code. Every token must fit its instruction, and a complete wave
 * must end on s_endpgm.
 */

#ifndef AC_WALK_H
#define AC_WALK_H

#include "amd/code/ac_program.h"
#include "amd/decode/ac_wave_steps.h"

/* Positive results. */
enum ac_walk_stop {
   AC_WALK_DONE = 1,
   AC_WALK_MISFIT,
   /* The last step has set the PC. Move the cursor there, and run on. */
   AC_WALK_JUMP,
};

/* The caller sets the members up to busy_until, and zeroes the rest. */
struct ac_walk {
   const struct ac_wave_steps *wave;
   /* Of struct gpuprof_instruction. They are appended. */
   struct gp_array *rows;
   /* When the wave ended. */
   uint64_t end;
   uint32_t code;
   struct ac_cursor cursor;
   /* When all instructions so far had ended; at first, the wave's begin. */
   uint64_t busy_until;

   size_t num_taken;
};

/* Returns an enum ac_walk_stop, or -ENOMEM. */
int
ac_walk_run(struct ac_walk *walk);

#endif
