/* SPDX-License-Identifier: MIT */

/* On gfx9, an issue token says what each wave of a SIMD did in its turn of 4 clocks: stall, issue,
 * or run something in the sequencer. What was issued is told later, by an instruction token, and
 * the later that comes, the longer the instruction took.
 *
 * The definitions are those of ROCm/rocm-systems, projects/rocprof-trace-decoder/source/gfx9/
 * gfx9wave.cpp. Barriers and s_endpgm are as in the results that AMD's decoder has published.
 */

#include "amd/decode/ac_timing_gfx9.h"

#include <errno.h>

#include "util/macros.h"

/* A step has no duration until its instruction token has come. */
static bool
is_pending(const struct ac_step *step)
{
   return !step->duration;
}

/* Steps do not overlap, so the next one cuts this one short. */
static inline void
end_by(struct ac_step *step, uint64_t time)
{
   if (unlikely(time < ac_step_get_end(step))) {
      step->duration = MAX2(ac_clocks_between(step->time, time), AC_GFX9_CLOCKS);
      step->stall = MIN2(step->stall, step->duration);
   }
}

static int
add_immediate(struct ac_timed_wave *wave, uint64_t time)
{
   struct ac_step *step = ac_timed_wave_get_last(wave);
   uint64_t start = time;

   if (step && step->category == AC_STEP_MESSAGE) {
      step->time += step->stall;
      step->category = AC_STEP_IMMED;
      step->includes_message = true;
   } else {
      if (step && !is_pending(step)) {
         end_by(step, time);
         start = MIN2(ac_step_get_end(step), time);
      }
      wave->next_pending += wave->next_pending == ac_timed_wave_count(wave);
      step = ac_timed_wave_add_step(wave, start, AC_STEP_IMMED);
      if (!step)
         return -ENOMEM;
   }

   step->stall = step->duration = ac_clocks_between(step->time, time) + AC_GFX9_CLOCKS;
   return 0;
}

/* The wave has issued an instruction, or else stalled. That cannot be predicted, so a step is made
 * either way, and taken back for a stall. Until it is settled, a step's time is that of its issue,
 * and the stall lies before that.
 */
static inline int
add_attempt(struct ac_timed_wave *wave, uint64_t time, bool is_stalled)
{
   const uint32_t stall = ac_clocks_between(wave->ready_time, time) * wave->is_stalled;
   struct ac_step *step = ac_timed_wave_add_step(wave, time, AC_STEP_UNKNOWN);
   if (!step)
      return -ENOMEM;

   step->stall = stall;
   wave->steps.size_B -= is_stalled * sizeof(*step);
   wave->is_stalled = is_stalled;
   wave->ready_time = time;
   return 0;
}

static int
add_issue(struct ac_timing *timing, const struct ac_token *token)
{
   struct ac_timed_wave *waves = ac_get_issuing_simd(timing, token->bits);
   const uint32_t slots = ac_get_bits(token->bits, ISSUE_SLOTS);
   const uint64_t time = token->time;
   int result = 0;

   for (uint32_t rest = (slots | slots >> 1) & LOWER_BITS; rest && !result; rest &= rest - 1) {
      const uint32_t bit = __builtin_ctz(rest);
      struct ac_timed_wave *wave = &waves[bit / 2];

      if (unlikely(wave->state != AC_TIMED_RUNNING))
         continue;

      if (unlikely((slots >> bit & 3) == 3))
         result = add_immediate(wave, time);
      else
         result = add_attempt(wave, time, slots >> bit & 1);
   }
   return result;
}

/* The oldest step that waits for its instruction token, or NULL. */
static struct ac_step *
take_pending(struct ac_timed_wave *wave)
{
   while (wave->next_pending < ac_timed_wave_count(wave)) {
      struct ac_step *step = gp_array_at(&wave->steps, struct ac_step, wave->next_pending++);

      if (likely(is_pending(step)))
         return step;
   }
   return NULL;
}

/* A memory instruction was issued again. That is no step of its own, but a stall of the first. */
static void
replay(struct ac_timed_wave *wave, struct ac_step *step, uint8_t category, uint64_t time)
{
   struct ac_step *first = wave->steps.data;
   struct ac_step *last = ac_timed_wave_get_last(wave);

   for (ptrdiff_t back = 1; back <= MIN2(step - first, MAX_REPLAY_STEPS); back++) {
      struct ac_step *original = step - back;
      if (original->category != category)
         continue;

      const uint32_t added = ac_clocks_between(ac_step_get_end(original), time + AC_GFX9_CLOCKS);
      original->duration += added;
      original->stall += added;
      break;
   }

   /* No wave is further ahead of its tokens, and this keeps the work bounded. */
   if (last - step > MAX_REPLAY_STEPS) {
      wave->state = AC_TIMED_OFF;
      return;
   }
   for (; step < last; step++)
      step[0] = step[1];
   wave->steps.size_B -= sizeof(*step);
   wave->next_pending--;
}

static void
settle(struct ac_timing *timing, struct ac_timed_wave *wave, struct ac_step *step,
       const struct ac_token *token, const struct ac_op_range *op)
{
   const uint64_t issue = step->time;
   uint64_t earliest = 0;

   if (likely(step != wave->steps.data)) {
      /* An overlap shows that tokens come earlier in the turn than was assumed. */
      timing->phase += issue < ac_step_get_end(ac_timed_wave_get_last(wave) - 1);
      end_by(step - 1, issue);
      earliest = ac_step_get_end(step - 1);
   }

   const uint32_t phase = (timing->phase + ac_get_bits(token->bits, INST_SIMD)) % AC_GFX9_CLOCKS;
   const uint32_t delay = (phase + op->cycles) / AC_GFX9_CLOCKS * AC_GFX9_CLOCKS;
   const uint32_t stall = MIN2(step->stall, MAX2(issue, earliest) - earliest);

   step->category = op->category;
   step->sets_pc = op->traits & AC_OP_SETS_PC;
   step->stall = stall;
   step->time = issue - stall;
   step->duration = stall + AC_GFX9_CLOCKS + ac_clocks_between(issue + delay, token->time);
}

static void
add_instruction(struct ac_timing *timing, struct ac_timed_wave *wave, const struct ac_token *token)
{
   const struct ac_op_range *op = &timing->ops[ac_get_bits(token->bits, INST_OP)];

   if (unlikely(wave->state != AC_TIMED_RUNNING || op->category == AC_OP_IGNORED)) {
      if (wave->state == AC_TIMED_IN_TRAP && op->traits & AC_OP_ENDS_TRAP)
         ac_timed_wave_end_trap(wave, token->time + AC_GFX9_CLOCKS);
      return;
   }

   struct ac_step *step = take_pending(wave);
   if (!step)
      return;

   if (unlikely(op->traits & AC_OP_REPLAY)) {
      replay(wave, step, op->category, token->time);
      return;
   }

   settle(timing, wave, step, token, op);
   if (unlikely(op->category == AC_STEP_TRAP)) {
      /* What was issued since belongs to the handler. */
      wave->steps.size_B = wave->next_pending * sizeof(*step);
      wave->state = AC_TIMED_IN_TRAP;
   }
}

const struct ac_token *
ac_timing_add_gfx9(struct ac_timing *timing, const struct ac_token *token,
                   const struct ac_token *end)
{
   timing->has_tokens = true;

   for (; token < end; token++) {
      const uint64_t bits = token->bits;
      struct ac_timed_wave *wave = &timing->waves[ac_get_bits(bits, INST_WAVE)];

      if (token->kind == AC_TOKEN_INST) {
         add_instruction(timing, wave, token);
      } else if (token->kind == AC_TOKEN_ISSUE) {
         if (add_issue(timing, token))
            return NULL;
      } else if (token->kind == AC_TOKEN_PC) {
         ac_timed_wave_set_pc(wave,
                              ac_get_bits(bits, PC_ERROR) ? 0 : ac_get_bits(bits, PC_ADDRESS));
      } else {
         break;
      }
   }
   return token;
}

/* s_endpgm is issued only when the wave's stores are done, and that wait is counted as its own. */
void
ac_timing_end_gfx9(struct ac_timed_wave *wave)
{
   struct ac_step *last = ac_timed_wave_get_last(wave);

   if (ac_timed_wave_count(wave) > 1 && last->category == AC_STEP_MESSAGE && !last->stall) {
      const uint32_t waited = ac_clocks_between(ac_step_get_end(last - 1), last->time);

      last->time -= waited;
      last->duration = waited + AC_GFX9_CLOCKS;
   }
}
