/* SPDX-License-Identifier: MIT */

/* Turns the instruction tokens of the traced unit into the steps of its waves. */

#ifndef AC_TIMING_H
#define AC_TIMING_H

#include "amd/decode/ac_token_reader.h"
#include "amd/decode/ac_wave_steps.h"
#include "util/array.h"
#include "util/macros.h"

/* gfx9 traces 4 SIMDs with 16 slot numbers, and later generations one with 32. */
#define AC_NUM_TIMED_WAVES   64
#define AC_GFX9_SLOT_NUMBERS 16
#define AC_GFX9_SLOTS        10

#define AC_STEP_PREFETCH_B 128

/* The wave of a VALU or immediate token, and the waves of a mask or ready token. */
#define AC_GFX10_SHORT_SLOT ((struct ac_bits){7, 5})
#define AC_GFX10_SLOT_MASK  ((struct ac_bits){8, 16})

#define AC_TIMING_TOKENS                                                                   \
   (1u << AC_TOKEN_INST | 1u << AC_TOKEN_PC | 1u << AC_TOKEN_ISSUE | 1u << AC_TOKEN_VALU | \
    1u << AC_TOKEN_IMMED | 1u << AC_TOKEN_IMMED_MASK | 1u << AC_TOKEN_READY)

enum ac_timed_state {
   /* The slot has no wave whose instructions can be followed. */
   AC_TIMED_OFF = 0,
   AC_TIMED_RUNNING = 1,
   AC_TIMED_IN_TRAP = 2,
};

struct ac_timed_wave {
   enum ac_timed_state state;
   /* Of struct ac_step. Unless the timing keeps them, they are only counted. */
   struct gp_array steps;
   uint64_t num_dropped;
   /* The steps before this one need no PC token. */
   size_t next_jump;

   /* The next instruction has been ready since ready_time. */
   bool is_stalled;
   uint64_t ready_time;

   /* From gfx10 on: the earliest time at which the next step, and the last one, could stall. */
   uint64_t floor;
   uint64_t last_floor;
   /* The last step is a barrier, which lasts until the wave's next token. */
   bool is_in_barrier;

   /* On gfx9: the steps from this one on may still wait for their instruction tokens. */
   size_t next_pending;

   /* On gfx9, where steps are only counted. A bit for each of the last, from the newest, says that
    * it has an instruction token. The newest of those still wait for it.
    */
   uint64_t issued_mask;
   uint32_t num_pending;
   /* The number, from 1, of the step after the last message; 0 once a wait has been joined to it.
    */
   uint64_t after_message;
};

struct ac_timing;

/* Take a run of AC_TIMING_TOKENS. Returns the token after it, or NULL if out of memory. */
typedef const struct ac_token *
ac_timing_func(struct ac_timing *timing, const struct ac_token *token, const struct ac_token *end);

/* Where a kind of token has its wave, and which bits of an instruction type it has. */
struct ac_counted_kind {
   uint8_t slot_shift;
   uint8_t op_mask;
};

struct ac_timing {
   ac_timing_func *add_tokens;
   const struct ac_token_format *format;
   struct ac_op_range ops[256];
   bool keeps_steps;
   /* The piece has had an instruction token. */
   bool has_tokens;

   /* For counting from gfx10 on. An instruction type's effect is the state that it leaves a running
    * wave in, or AC_TIMED_OFF if it is ignored. Its bits in common with a state are the count.
    */
   struct ac_counted_kind counted_kinds[AC_NUM_TOKEN_KINDS];
   uint8_t op_effects[256];

   /* From gfx10's header. */
   uint32_t dp_rate;
   uint32_t dp_derate;
   /* On gfx9, which clock of 4 the first SIMD issues in. */
   uint32_t phase;

   struct ac_timed_wave waves[AC_NUM_TIMED_WAVES];
};

void
ac_timing_begin_piece(struct ac_timing *timing, const struct ac_token_format *format);

void
ac_timing_finish(struct ac_timing *timing);

struct ac_timed_wave *
ac_timing_get_wave(struct ac_timing *timing, uint32_t simd, uint32_t slot);

/* Forget what the slot held, and follow a new wave unless the state is AC_TIMED_OFF. */
void
ac_timed_wave_reset(struct ac_timed_wave *wave, enum ac_timed_state state, uint64_t time);

ac_timing_func ac_timing_add_gfx9, ac_timing_add_gfx10;
/* For when no steps are kept, and so no ready or PC tokens are read. */
ac_timing_func ac_timing_count_gfx9, ac_timing_count_gfx10;

/* Fill in the tables for counting, for a new format. */
void
ac_timing_prepare_gfx10(struct ac_timing *timing);

/* Give a wave that has ended its last step. */
void
ac_timing_end_gfx9(struct ac_timed_wave *wave);

int
ac_timing_end_gfx10(struct ac_timed_wave *wave, uint64_t time);

/* The rest is what those share. */

/* Make room for another step. Returns false if out of memory. */
bool
ac_timed_wave_reserve_step(struct ac_timed_wave *wave);

/* Give the address to the first jump that has none. */
void
ac_timed_wave_set_pc(struct ac_timed_wave *wave, uint64_t address_dw);

/* The trap handler has returned, and a PC token will say where to. */
void
ac_timed_wave_end_trap(struct ac_timed_wave *wave, uint64_t time);

static inline size_t
ac_timed_wave_count(const struct ac_timed_wave *wave)
{
   return gp_array_count(&wave->steps, struct ac_step);
}

/* NULL if there is none. */
static inline struct ac_step *
ac_timed_wave_get_last(const struct ac_timed_wave *wave)
{
   const size_t size_B = wave->steps.size_B;

   return size_B ? (struct ac_step *)((char *)wave->steps.data + size_B) - 1 : NULL;
}

/* Pointers to the wave's steps do not survive this. NULL if out of memory. */
static inline struct ac_step *
ac_timed_wave_add_step(struct ac_timed_wave *wave, uint64_t time, enum ac_step_category category)
{
   if (unlikely(wave->steps.size_B + sizeof(struct ac_step) > wave->steps.capacity_B) &&
       !ac_timed_wave_reserve_step(wave))
      return NULL;

   struct ac_step *step = (void *)((char *)wave->steps.data + wave->steps.size_B);

   /* The processor does not follow as many arrays as there are waves. */
   __builtin_prefetch((char *)step + AC_STEP_PREFETCH_B, 1);
   wave->steps.size_B += sizeof(*step);
   *step = (struct ac_step){.time = time, .category = category};
   return step;
}

static inline uint64_t
ac_step_get_end(const struct ac_step *step)
{
   return step->time + step->duration;
}

/* The clocks from one time to another, as far as a step can hold them. */
static inline uint32_t
ac_clocks_between(uint64_t from, uint64_t to)
{
   const uint64_t clocks = MAX2(to, from) - from;

   return MIN2(clocks, INT32_MAX);
}

#endif
