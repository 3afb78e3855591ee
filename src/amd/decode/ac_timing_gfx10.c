/* SPDX-License-Identifier: MIT */

/* From gfx10 on, a token comes when an instruction is issued, and its type tells how long that
 * takes. A ready token before it says since when the wave has been stalled.
 *
 * The definitions are those of ROCm/rocm-systems, projects/rocprof-trace-decoder/source/gfx10/
 * gfx10wave.cpp and rdna_sqtt.cpp.
 */

#include <errno.h>

#include "amd/decode/ac_timing.h"
#include "util/macros.h"

#define PC_SLOT    ((struct ac_bits){11, 5})
#define PC_ADDRESS ((struct ac_bits){16, 46})

static inline void
leave_barrier(struct ac_timed_wave *wave, uint64_t time)
{
   if (likely(!wave->is_in_barrier))
      return;

   struct ac_step *barrier = ac_timed_wave_get_last(wave);
   barrier->duration = MAX2(ac_clocks_between(barrier->time, time), barrier->stall);
   wave->floor = MAX2(wave->floor, time + 1);
   wave->is_in_barrier = false;
}

/* What the sequencer does itself has waited since the step before. */
static inline int
add_wait(struct ac_timed_wave *wave, uint64_t time, enum ac_step_category category)
{
   if (wave->state != AC_TIMED_RUNNING)
      return 0;
   leave_barrier(wave, time);

   const struct ac_step *last = ac_timed_wave_get_last(wave);
   const uint32_t stall = last ? ac_clocks_between(ac_step_get_end(last), time) : 0;
   struct ac_step *step = ac_timed_wave_add_step(wave, time - stall, category);
   if (!step)
      return -ENOMEM;

   step->stall = stall;
   step->duration = stall + 1;
   wave->is_stalled = false;
   wave->is_in_barrier = category == AC_STEP_MESSAGE;
   wave->floor = wave->last_floor = time + 1;
   return 0;
}

static inline int
add_issue(struct ac_timing *timing, struct ac_timed_wave *wave, uint64_t time,
          const struct ac_op_range *op)
{
   if (wave->state != AC_TIMED_RUNNING)
      return 0;
   leave_barrier(wave, time);

   const uint32_t stall = wave->is_stalled ? ac_clocks_between(wave->ready_time, time) : 0;
   struct ac_step *step = ac_timed_wave_add_step(wave, time - stall, op->category);
   if (!step)
      return -ENOMEM;

   step->stall = stall;
   step->duration = stall + op->cycles * (op->traits & AC_OP_DP_RATE ? timing->dp_rate : 1) *
                               (op->traits & AC_OP_DP_DERATED ? timing->dp_derate : 1);
   step->sets_pc = op->traits & AC_OP_SETS_PC;

   wave->is_stalled = false;
   wave->last_floor = wave->floor;
   wave->floor = MAX2(wave->floor, time);
   if (op->category == AC_STEP_TRAP)
      wave->state = AC_TIMED_IN_TRAP;
   return 0;
}

static int
add_instruction(struct ac_timing *timing, const struct ac_token *token)
{
   const struct ac_token_format *format = timing->format;
   const struct ac_op_range *op = &timing->ops[ac_get_bits(token->bits, format->inst_op)];
   struct ac_timed_wave *wave = &timing->waves[ac_get_bits(token->bits, format->inst_slot)];

   if (wave->state == AC_TIMED_IN_TRAP && op->traits & AC_OP_ENDS_TRAP)
      ac_timed_wave_end_trap(wave, token->time + 1);
   else if (op->category == AC_STEP_IMMED || op->traits & AC_OP_BARRIER)
      return add_wait(wave, token->time, op->category);
   else if (op->category != AC_OP_IGNORED)
      return add_issue(timing, wave, token->time, op);
   return 0;
}

static void
set_ready(const struct ac_timing *timing, struct ac_timed_wave *wave, uint64_t token_time)
{
   if (wave->state != AC_TIMED_RUNNING)
      return;

   const uint64_t time = token_time - MIN2(token_time, timing->format->ready_delay);
   struct ac_step *last = ac_timed_wave_get_last(wave);

   if (last && last->time + last->stall > time) {
      /* The token is late, and is about the instruction that has just been issued. */
      const uint32_t stall = ac_clocks_between(MAX2(time, wave->last_floor), token_time);

      if (wave->last_floor <= token_time) {
         last->duration += stall - last->stall;
         last->stall = stall;
         last->time = token_time - stall;
      }
      return;
   }

   leave_barrier(wave, time - MIN2(time, 1));
   wave->is_stalled = true;
   wave->ready_time = MAX2(time, wave->floor);
}

static int
add_to_many(struct ac_timing *timing, const struct ac_token *token)
{
   int result = 0;

   for (uint32_t slots = ac_get_bits(token->bits, AC_GFX10_SLOT_MASK); slots && !result;
        slots &= slots - 1) {
      struct ac_timed_wave *wave = &timing->waves[__builtin_ctz(slots)];

      if (token->kind == AC_TOKEN_READY)
         set_ready(timing, wave, token->time);
      else
         result = add_wait(wave, token->time, AC_STEP_IMMED);
   }
   return result;
}

static inline int
add_token(struct ac_timing *timing, const struct ac_token *token)
{
   static const struct ac_op_range valu = {.category = AC_STEP_VALU, .cycles = 1};
   struct ac_timed_wave *wave = &timing->waves[ac_get_bits(token->bits, AC_GFX10_SHORT_SLOT)];

   /* Ready tokens come also from engines whose instructions are not traced. */
   timing->has_tokens |= token->kind != AC_TOKEN_READY;

   switch (token->kind) {
   case AC_TOKEN_VALU:
      return add_issue(timing, wave, token->time, &valu);
   case AC_TOKEN_INST:
      return add_instruction(timing, token);
   case AC_TOKEN_IMMED:
      return add_wait(wave, token->time, AC_STEP_IMMED);
   case AC_TOKEN_PC:
      wave = &timing->waves[ac_get_bits(token->bits, PC_SLOT)];
      ac_timed_wave_set_pc(wave, ac_get_bits(token->bits, PC_ADDRESS));
      return 0;
   default:
      return add_to_many(timing, token);
   }
}

const struct ac_token *
ac_timing_add_gfx10(struct ac_timing *timing, const struct ac_token *token,
                    const struct ac_token *end)
{
   for (; token < end && AC_TIMING_TOKENS >> token->kind & 1; token++) {
      if (add_token(timing, token))
         return NULL;
   }
   return token;
}

int
ac_timing_end_gfx10(struct ac_timed_wave *wave, uint64_t time)
{
   const struct ac_step *last = ac_timed_wave_get_last(wave);
   const uint32_t duration = last ? ac_clocks_between(ac_step_get_end(last), time) : 0;
   struct ac_step *step = ac_timed_wave_add_step(wave, time - duration, AC_STEP_MESSAGE);
   if (!step)
      return -ENOMEM;

   step->duration = duration;
   step->is_end = true;
   return 0;
}
