/* SPDX-License-Identifier: MIT */

#include "amd/decode/ac_timing.h"

#include "registers/amd_shader.h"
#include "util/macros.h"

/* A token can change a step only a few before the last. */
#define RECENT_STEPS 16

/* Where AMD's decoder starts from. */
#define GFX9_FIRST_PHASE 3

void
ac_timing_begin_piece(struct ac_timing *timing, const struct ac_token_format *format)
{
   if (timing->format != format) {
      timing->format = format;
      ac_expand_ops(format, timing->ops);
      ac_timing_prepare_gfx10(timing);
   }

   if (format == &ac_gfx9_tokens)
      timing->add_tokens = timing->keeps_steps ? ac_timing_add_gfx9 : ac_timing_count_gfx9;
   else
      timing->add_tokens = timing->keeps_steps ? ac_timing_add_gfx10 : ac_timing_count_gfx10;

   timing->has_tokens = false;
   timing->dp_rate = timing->dp_derate = 1;
   timing->phase = GFX9_FIRST_PHASE;

   for (uint32_t i = 0; i < AC_NUM_TIMED_WAVES; i++)
      ac_timed_wave_reset(&timing->waves[i], AC_TIMED_OFF, 0);
}

void
ac_timing_finish(struct ac_timing *timing)
{
   for (uint32_t i = 0; i < AC_NUM_TIMED_WAVES; i++)
      gp_array_finish(&timing->waves[i].steps);
}

struct ac_timed_wave *
ac_timing_get_wave(struct ac_timing *timing, uint32_t simd, uint32_t slot)
{
   return &timing->waves[timing->format == &ac_gfx9_tokens ? simd * AC_GFX9_SLOT_NUMBERS + slot
                                                           : slot];
}

void
ac_timed_wave_reset(struct ac_timed_wave *wave, enum ac_timed_state state, uint64_t time)
{
   *wave = (struct ac_timed_wave){.state = state, .steps = wave->steps, .floor = time};
   wave->steps.size_B = 0;
}

bool
ac_timed_wave_reserve_step(struct ac_timed_wave *wave)
{
   if (!gp_array_add_large(&wave->steps, struct ac_step))
      return false;

   wave->steps.size_B -= sizeof(struct ac_step);
   return true;
}

void
ac_timed_wave_set_pc(struct ac_timed_wave *wave, uint64_t address_dw)
{
   if (wave->state != AC_TIMED_RUNNING)
      return;

   const size_t count = ac_timed_wave_count(wave);

   /* The last steps are looked at again, as one may still turn out to be a jump. */
   for (size_t i = wave->next_jump; i < count; i++) {
      struct ac_step *step = gp_array_at(&wave->steps, struct ac_step, i);

      if (step->sets_pc) {
         step->next_address = address_dw * 4 & AMD_ADDRESS_MASK;
         wave->next_jump = i + 1;
         return;
      }
      if (i + RECENT_STEPS < count)
         wave->next_jump = i + 1;
   }
}

void
ac_timed_wave_end_trap(struct ac_timed_wave *wave, uint64_t time)
{
   struct ac_step *last = ac_timed_wave_get_last(wave);

   wave->state = AC_TIMED_RUNNING;
   wave->is_stalled = false;
   if (last) {
      last->sets_pc = true;
      last->duration = MAX2(last->duration, ac_clocks_between(last->time, time));
      wave->next_jump = MIN2(wave->next_jump, ac_timed_wave_count(wave) - 1);
   }
}
