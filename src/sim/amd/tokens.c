/* SPDX-License-Identifier: MIT */

/* Sources:
 *  - gfx9: SQ_THREAD_TRACE_WORD_* in Linux's gc_9_0_sh_mask.h, and the types in its vega10_enum.h.
 *  - Later chips, and the meaning of time on all: ROCm, projects/rocprof-trace-decoder/source/,
 *    gfx{9,10,11,12}/gfx*token.{h,cpp} and gfx*parser.h.
 *  - Fields that those leave unexplained are as in tinygrad's recordings of gfx1100 and gfx1201.
 */

#include "sim/amd/tokens.h"

#include <string.h>

#include "util/macros.h"

#define R_SQ_THREAD_TRACE_USERDATA_0 0x30d00
#define USERDATA_REGISTERS_B         0x20
#define R_COMPUTE_DISPATCH_INITIATOR 0xb800
#define COMPUTE_REGISTERS_B          0x200

#define AT(value, bit) ((uint64_t)(value) << (bit))

/* The fixed low bits of a token, its size, and where it has the time since the one before. */
struct form {
   uint32_t tag;
   uint8_t size_bits, delta_bit, delta_bits;
};

/* gfx9 counts time in steps of four clocks. */
#define GFX9_STEP_CLK           4
#define GFX9_REG_TYPE_USERDATA  3
#define GFX9_REG_TYPE_SHDEC     6
#define GFX9_DISPATCHER_GFX_MIN 0x10
#define GFX9_WAVE_TYPE_VS       1
#define GFX9_WAVE_TYPE_CS       6

static const struct form gfx9_time = {0x0, 16, 4, 8}, gfx9_time_reset = {0x2ff0, 16},
                         gfx9_timestamp = {0x1, 64, 16, 48}, gfx9_reg = {0x8002, 64, 4, 1},
                         gfx9_wave_start = {0x3, 32, 4, 1}, gfx9_wave_end = {0x6, 16, 4, 1},
                         gfx9_event = {0x7, 16, 4, 1}, gfx9_event_cs = {0x8, 16, 4, 1},
                         gfx9_reg_cs = {0xf, 48, 4, 1};

/* The shortest time token adds this to its field. */
#define SHORT_TIME_BIAS_CLK 4
#define REG_INIT_DISPATCH   2
#define EVENT_FROM_COMPUTE  2

static const struct form header = {0x11, 64}, short_time = {0x8, 8, 4, 4}, misc = {0x51, 24, 7, 9},
                         reg = {0x9, 64, 4, 3}, reg_init = {0x71, 64, 7, 3},
                         event = {0x61, 24, 8, 3}, wave_start = {0x0c, 32, 5, 2},
                         wave_end = {0x15, 20, 5, 3};

static const struct {
   uint64_t description; /* the header's account of the engine */
   struct form long_time, realtime;
   uint8_t version;
   uint8_t slot_bit, pipe_bit; /* in a wave's start; the ME follows the pipe */
} dialects[SIM_AMD_NUM_GENERATIONS] = {
   [SIM_GFX10_1] = {0x68900000, {0x4001, 64, 16, 48}, {0x8001, 64, 16, 48}, 1, 13, 21},
   [SIM_GFX10_3] = {0x68900000, {0x4001, 64, 16, 48}, {0x8001, 64, 16, 48}, 2, 13, 21},
   [SIM_GFX11] = {0x68900000, {0x001, 48, 12, 36}, {0x201, 48, 12, 36}, 3, 13, 21},
   [SIM_GFX12] = {0x0113100868700000, {0x001, 64, 12, 52}, {0x081, 64, 12, 52}, 4, 15, 20},
};

bool
sim_is_userdata_register(uint32_t offset)
{
   return offset - R_SQ_THREAD_TRACE_USERDATA_0 < USERDATA_REGISTERS_B;
}

bool
sim_is_compute_register(uint32_t offset)
{
   return offset - R_COMPUTE_DISPATCH_INITIATOR < COMPUTE_REGISTERS_B;
}

static void
pass_line_on(struct sim_tokens *tokens)
{
   uint64_t rest = tokens->words[SIM_TOKENS_LINE_B / 8];

   tokens->write_line(tokens, tokens->words);
   memset(tokens->words, 0, sizeof(tokens->words));
   tokens->words[0] = rest;
   tokens->num_bits -= MIN2(tokens->num_bits, 8 * SIM_TOKENS_LINE_B);
}

void
sim_tokens_flush(struct sim_tokens *tokens)
{
   if (tokens->num_bits)
      pass_line_on(tokens);
}

static uint64_t
get_max_delta(const struct form *form)
{
   return AT(1, form->delta_bits) - 1;
}

static void
pack(struct sim_tokens *tokens, const struct form *form, uint64_t delta, uint64_t fields)
{
   uint64_t bits = form->tag | AT(delta & get_max_delta(form), form->delta_bit) | fields;
   unsigned word = tokens->num_bits / 64, shift = tokens->num_bits % 64;

   tokens->words[word] |= bits << shift;
   tokens->words[word + 1] = shift ? bits >> (64 - shift) : 0;
   tokens->num_bits += form->size_bits;
   if (tokens->num_bits >= 8 * SIM_TOKENS_LINE_B)
      pass_line_on(tokens);
}

static void
reset_gfx9_time(struct sim_tokens *tokens)
{
   pack(tokens, &gfx9_time_reset, 0, 0);
   pack(tokens, &gfx9_timestamp, tokens->now_clk, 0);
}

/* These two move time on by a token of its own if `room` is too small. They return what is left. */
static uint64_t
pass_gfx9_time(struct sim_tokens *tokens, uint64_t clk, uint64_t room)
{
   uint64_t steps = (clk - tokens->now_clk) / GFX9_STEP_CLK;

   tokens->now_clk += steps * GFX9_STEP_CLK;
   if (steps <= room)
      return steps;

   if (steps <= get_max_delta(&gfx9_time))
      pack(tokens, &gfx9_time, steps, 0);
   else
      reset_gfx9_time(tokens);
   return 0;
}

static uint64_t
pass_time(struct sim_tokens *tokens, uint64_t clk, uint64_t room)
{
   const struct form *long_time = &dialects[tokens->generation].long_time;
   uint64_t delta = clk - tokens->now_clk;

   tokens->now_clk = clk;
   for (; delta > get_max_delta(long_time); delta -= get_max_delta(long_time))
      pack(tokens, long_time, get_max_delta(long_time), 0);
   if (delta <= room)
      return delta;

   if (delta - SHORT_TIME_BIAS_CLK <= get_max_delta(&short_time))
      pack(tokens, &short_time, delta - SHORT_TIME_BIAS_CLK, 0);
   else
      pack(tokens, delta <= get_max_delta(&misc) ? &misc : long_time, delta, 0);
   return 0;
}

/* A real-time token has no time of its own: it waits for another token to follow. */
static void
put(struct sim_tokens *tokens, uint64_t clk, const struct form *form, uint64_t fields)
{
   if (tokens->generation == SIM_GFX9) {
      pack(tokens, form, pass_gfx9_time(tokens, clk, get_max_delta(form)), fields);
      return;
   }

   pack(tokens, form, pass_time(tokens, clk, get_max_delta(form)), fields);
   if (tokens->realtime_period_clk && clk >= tokens->next_realtime_clk) {
      pack(tokens, &dialects[tokens->generation].realtime, clk / tokens->clocks_per_tick, 0);
      tokens->next_realtime_clk = clk + tokens->realtime_period_clk;
   }
}

void
sim_tokens_begin(struct sim_tokens *tokens, uint64_t clk, struct sim_wave_place traced,
                 bool excludes_barrier_wait)
{
   tokens->now_clk = clk;
   if (tokens->generation == SIM_GFX9)
      reset_gfx9_time(tokens);
   else
      pack(tokens, &header, 0,
           AT(dialects[tokens->generation].version, 7) | AT(traced.simd, 13) | AT(traced.unit, 15) |
              AT(traced.sa, 19) | dialects[tokens->generation].description |
              AT(excludes_barrier_wait, 59));
}

static uint64_t
get_pipe_bits(struct sim_pipe pipe, unsigned bit)
{
   return AT(pipe.pipe, bit) | AT(pipe.me, bit + 2);
}

/* Compute registers are numbered from their first. On gfx10 user data is marked as one of them. */
void
sim_tokens_put_register(struct sim_tokens *tokens, uint64_t clk, struct sim_pipe pipe,
                        uint32_t offset, uint32_t value)
{
   bool is_compute = sim_is_compute_register(offset), is_data = sim_is_userdata_register(offset);
   uint32_t number = (is_compute ? offset - R_COMPUTE_DISPATCH_INITIATOR : offset) / 4;

   if (tokens->generation != SIM_GFX9)
      put(tokens, clk, &reg,
          get_pipe_bits(pipe, 7) |
             AT(is_compute || (is_data && tokens->generation < SIM_GFX11), 15) | AT(number, 16) |
             AT(value, 32));
   else if (is_compute)
      put(tokens, clk, &gfx9_reg_cs, get_pipe_bits(pipe, 5) | AT(number, 9) | AT(value, 16));
   else
      put(tokens, clk, &gfx9_reg,
          get_pipe_bits(pipe, 5) | AT(is_data ? GFX9_REG_TYPE_USERDATA : GFX9_REG_TYPE_SHDEC, 10) |
             AT(number, 16) | AT(value, 32));
}

void
sim_tokens_put_dispatch(struct sim_tokens *tokens, uint64_t clk, struct sim_pipe pipe,
                        uint32_t initiator)
{
   if (tokens->generation == SIM_GFX9)
      sim_tokens_put_register(tokens, clk, pipe, R_COMPUTE_DISPATCH_INITIATOR, initiator);
   else
      put(tokens, clk, &reg_init,
          get_pipe_bits(pipe, 14) | AT(REG_INIT_DISPATCH, 18) | AT(initiator, 20));
}

void
sim_tokens_put_event(struct sim_tokens *tokens, uint64_t clk, struct sim_pipe pipe, unsigned type,
                     bool is_bottom_of_pipe)
{
   if (tokens->generation == SIM_GFX9)
      put(tokens, clk, pipe.me ? &gfx9_event_cs : &gfx9_event, AT(type, 10));
   else
      put(tokens, clk, &event,
          AT(is_bottom_of_pipe, 11) | AT(pipe.me ? EVENT_FROM_COMPUTE : 0, 12) |
             get_pipe_bits(pipe, 14) | AT(type, 18));
}

static uint64_t
get_gfx9_place_bits(struct sim_wave_place place)
{
   return AT(place.sa, 5) | AT(place.unit, 6) | AT(place.slot, 10) | AT(place.simd, 14);
}

void
sim_tokens_put_wave_start(struct sim_tokens *tokens, uint64_t clk, struct sim_pipe pipe,
                          struct sim_wave_place place, unsigned threads, bool is_draw)
{
   if (tokens->generation == SIM_GFX9) {
      unsigned stage = is_draw ? GFX9_WAVE_TYPE_VS : GFX9_WAVE_TYPE_CS;
      unsigned dispatcher = pipe.me ? pipe.pipe : GFX9_DISPATCHER_GFX_MIN + stage;

      put(tokens, clk, &gfx9_wave_start,
          get_gfx9_place_bits(place) | AT(dispatcher, 16) | AT(threads, 22));
   } else {
      put(tokens, clk, &wave_start,
          AT(place.sa, 7) | AT(place.simd, 8) | AT(place.unit, 10) |
             AT(place.slot, dialects[tokens->generation].slot_bit) |
             get_pipe_bits(pipe, dialects[tokens->generation].pipe_bit) | AT(threads, 25));
   }
}

void
sim_tokens_put_wave_end(struct sim_tokens *tokens, uint64_t clk, struct sim_wave_place place)
{
   if (tokens->generation == SIM_GFX9)
      put(tokens, clk, &gfx9_wave_end, get_gfx9_place_bits(place));
   else
      put(tokens, clk, &wave_end,
          AT(place.sa, 8) | AT(place.simd, 9) | AT(place.unit, 11) | AT(place.slot, 15));
}
