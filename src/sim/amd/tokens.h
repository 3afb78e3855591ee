/* SPDX-License-Identifier: MIT */

/* The tokens of a thread trace, and their packing into lines of 32 bytes.
 *
 * No recording of gfx10 or of a graphics queue backs these. The model assumes header versions 1 and
 * 2 for gfx10.1 and gfx10.3, one event token for all stages, and no stage in a wave's start after
 * gfx9.
 */

#ifndef SIM_AMD_TOKENS_H
#define SIM_AMD_TOKENS_H

#include <stdbool.h>
#include <stdint.h>

#include "sim/amd/chip.h"

#define SIM_TOKENS_LINE_B 32

/* Where in a shader engine. `unit` is a CU on gfx9, and later a WGP. */
struct sim_wave_place {
   uint8_t sa, unit, simd, slot;
};

/* Who sent something: the graphics queue is ME 0, and the compute queues are pipes of ME 1. */
struct sim_pipe {
   uint8_t me, pipe;
};

struct sim_tokens {
   /* Set by the owner before sim_tokens_begin(), with the rest at 0. */
   void (*write_line)(struct sim_tokens *tokens, const void *line);
   enum sim_amd_generation generation;
   uint32_t clocks_per_tick;
   uint32_t realtime_period_clk; /* 0 for no real-time tokens */

   uint64_t now_clk; /* as far as a reader has been told */
   uint64_t next_realtime_clk;
   uint64_t words[SIM_TOKENS_LINE_B / 8 + 1]; /* a line, and the start of the next */
   unsigned num_bits;
};

/* Writes the header, or on gfx9 the first timestamp. Later tokens must come in order of time. */
void
sim_tokens_begin(struct sim_tokens *tokens, uint64_t clk, struct sim_wave_place traced,
                 bool excludes_barrier_wait);

/* Pads the last line with tokens that say nothing, and writes it. */
void
sim_tokens_flush(struct sim_tokens *tokens);

void
sim_tokens_put_register(struct sim_tokens *tokens, uint64_t clk, struct sim_pipe pipe,
                        uint32_t offset, uint32_t value);
void
sim_tokens_put_dispatch(struct sim_tokens *tokens, uint64_t clk, struct sim_pipe pipe,
                        uint32_t initiator);
void
sim_tokens_put_event(struct sim_tokens *tokens, uint64_t clk, struct sim_pipe pipe, unsigned type,
                     bool is_bottom_of_pipe);
void
sim_tokens_put_wave_start(struct sim_tokens *tokens, uint64_t clk, struct sim_pipe pipe,
                          struct sim_wave_place place, unsigned threads, bool is_draw);
void
sim_tokens_put_wave_end(struct sim_tokens *tokens, uint64_t clk, struct sim_wave_place place);

/* The registers whose writes have tokens of their own kind. */
bool
sim_is_userdata_register(uint32_t offset);
bool
sim_is_compute_register(uint32_t offset);

#endif
