/* SPDX-License-Identifier: MIT */

/* Pairs the start and end tokens of waves. */

#include "amd/code/ac_match.h"
#include "amd/decode/ac_decoder.h"
#include "common/capture/capture.h"
#include "common/log.h"

/* Linux, drivers/gpu/drm/amd/include: the dispatcher in asic_reg/gc/gc_9_0_sh_mask.h is
 * SQ_DISPATCHER_GFX_MIN or more on a graphics queue, with one for each SQ_WAVE_TYPE of
 * vega10_enum.h.
 */
#define GFX9_IS_GRAPHICS ((struct ac_bits){20, 1})
#define GFX9_RING        ((struct ac_bits){19, 1})
#define GFX9_WAVE_TYPE   ((struct ac_bits){16, 3})

/* Inferred from the kernel's register headers. */
static const uint8_t gfx9_stages[8] = {
   GPUPROF_STAGE_PS, GPUPROF_STAGE_VS, GPUPROF_STAGE_GS, GPUPROF_STAGE_GS,
   GPUPROF_STAGE_HS, GPUPROF_STAGE_HS, GPUPROF_STAGE_CS, GPUPROF_STAGE_PS,
};

static uint32_t
gather_slot_index(const struct ac_wave_fields *fields, uint64_t bits)
{
   return ac_get_bits(bits, fields->sa) << 11 | ac_get_bits(bits, fields->cu) << 7 |
          ac_get_bits(bits, fields->simd) << 5 | ac_get_bits(bits, fields->slot);
}

static void
fill_slot_table(const struct ac_wave_fields *fields, struct ac_slot_table *table)
{
   for (uint64_t byte = 0; byte < 256; byte++) {
      table->low[byte] = gather_slot_index(fields, byte << 4);
      table->high[byte] = gather_slot_index(fields, byte << 12);
   }
}

static uint32_t
get_slot_index(const struct ac_slot_table *table, uint64_t bits)
{
   return table->low[bits >> 4 & 0xff] | table->high[bits >> 12 & 0xff];
}

void
ac_decode_prepare_waves(struct ac_decoder *decoder)
{
   if (decoder->slot_format == decoder->reader.format)
      return;

   decoder->slot_format = decoder->reader.format;
   fill_slot_table(&decoder->slot_format->start, &decoder->start_slots);
   fill_slot_table(&decoder->slot_format->end, &decoder->end_slots);
}

static bool
is_traced(const struct ac_piece_state *state, uint32_t index)
{
   return index >> 7 == state->traced_unit && state->traced_simd_mask >> (index >> 5 & 3) & 1;
}

static inline struct gpuprof_wave
describe_wave(const struct ac_decoder *decoder, uint32_t index)
{
   const struct ac_piece_state *state = &decoder->state;
   const struct ac_wave_slot *slot = &state->slots[index];
   const bool has_lost_tokens = slot->epoch != state->epoch || slot->is_interrupted;

   return (struct gpuprof_wave){
      .sa = index >> 11,
      .cu = (index >> 7) & 15,
      .simd = (index >> 5) & 3,
      .slot = index & 31,
      .stage = slot->stage,
      .pipe = slot->pipe,
      .begin = slot->begin,
      .end = GPUPROF_UNKNOWN_TIME,
      .is_traced = is_traced(state, index),
      /* A piece that was cut short still has the whole of this wave. */
      .flags = (decoder->piece->info.flags & ~(GPUPROF_FLAG_TRUNCATED | GPUPROF_FLAG_LOST)) |
               (has_lost_tokens ? GPUPROF_FLAG_LOST : 0),
   };
}

static int
report_occupancy(const struct ac_decoder *decoder, uint64_t time)
{
   const struct gpuprof_trace_visitor *visitor = decoder->visitor;

   return visitor->occupancy ? visitor->occupancy(decoder->data, time, decoder->state.num_running)
                             : 0;
}

/* Count the wave's instructions, and have them matched if that is asked for. */
static int
finish_steps(struct ac_decoder *decoder, struct gpuprof_wave *wave)
{
   struct ac_timing *timing = &decoder->timing;
   struct ac_timed_wave *timed = ac_timing_get_wave(timing, wave->simd, wave->slot);
   struct ac_wave_steps *steps = &decoder->starts[timed - timing->waves];

   steps->is_complete = timed->state == AC_TIMED_RUNNING && wave->end != GPUPROF_UNKNOWN_TIME;
   if (steps->is_complete && ac_decoder_is_gfx9(decoder))
      ac_timing_end_gfx9(timed);
   else if (steps->is_complete && ac_timing_end_gfx10(timed, wave->end))
      return gp_fail_no_memory(&decoder->capture->log);

   steps->steps = timed->steps.data;
   steps->num_steps = ac_timed_wave_count(timed);
   steps->omits_barrier_wait = decoder->state.omits_barrier_wait;
   steps->may_be_untraced = !timing->has_tokens;

   wave->num_instructions = timing->has_tokens ? timed->num_dropped + steps->num_steps : 0;
   wave->is_traced = wave->num_instructions;

   const int result =
      decoder->match && steps->num_steps ? ac_match_wave(decoder->match, wave, steps) : 0;
   ac_timed_wave_reset(timed, AC_TIMED_OFF, 0);
   return result;
}

static int
finish_wave(struct ac_decoder *decoder, uint32_t index, uint64_t end)
{
   struct ac_piece_state *state = &decoder->state;
   struct ac_wave_slot *slot = &state->slots[index];
   struct gpuprof_wave wave = describe_wave(decoder, index);

   wave.end = end;
   if ((wave.begin == GPUPROF_UNKNOWN_TIME || end == GPUPROF_UNKNOWN_TIME) &&
       !(wave.flags & GPUPROF_FLAG_LOST))
      wave.flags |= GPUPROF_FLAG_TRUNCATED;

   state->num_running -= slot->is_running;
   slot->is_running = false;
   slot->epoch = state->epoch;

   const int result = wave.is_traced ? finish_steps(decoder, &wave) : 0;
   if (result)
      return result;

   decoder->totals->num_waves++;
   decoder->totals->num_traced_waves += wave.is_traced;
   decoder->totals->flags |= wave.flags;
   return decoder->visitor->end_wave ? decoder->visitor->end_wave(decoder->data, &wave) : 0;
}

static void
identify_launcher(const struct ac_decoder *decoder, uint64_t bits, struct ac_wave_slot *slot)
{
   const struct ac_token_format *format = decoder->reader.format;
   const uint32_t pipe = ac_get_bits(bits, format->start_pipe);
   const uint32_t me = ac_get_bits(bits, format->start_me);

   if (!ac_decoder_is_gfx9(decoder)) {
      slot->pipe = me * 4 + pipe;
      slot->stage = me ? GPUPROF_STAGE_CS : GPUPROF_STAGE_UNKNOWN;
   } else if (ac_get_bits(bits, GFX9_IS_GRAPHICS)) {
      slot->pipe = ac_get_bits(bits, GFX9_RING);
      slot->stage = gfx9_stages[ac_get_bits(bits, GFX9_WAVE_TYPE)];
   } else {
      slot->pipe = (me % 2 + 1) * 4 + pipe;
      slot->stage = GPUPROF_STAGE_CS;
   }
}

static void
begin_steps(struct ac_decoder *decoder, const struct gpuprof_wave *wave)
{
   struct ac_timed_wave *timed = ac_timing_get_wave(&decoder->timing, wave->simd, wave->slot);
   struct ac_wave_steps *steps = &decoder->starts[timed - decoder->timing.waves];

   ac_timed_wave_reset(timed, AC_TIMED_RUNNING, wave->begin);
   *steps = (struct ac_wave_steps){.generation = decoder->reader.format->name};

   for (uint32_t stage = 0; stage < GPUPROF_STAGE_UNKNOWN; stage++) {
      const uint32_t *halves = decoder->state.pipes[wave->pipe].programs[stage];
      const uint64_t address = (uint64_t)(halves[1] & 0xff) << 40 | (uint64_t)halves[0] << 8;

      if (wave->stage == stage)
         steps->start_address = address;
      else if (wave->stage == GPUPROF_STAGE_UNKNOWN)
         steps->stage_addresses[stage] = address;
   }
}

/* A wave may go on in another slot after a switch, so its instructions are followed no further. */
static void
interrupt_wave(struct ac_decoder *decoder, uint32_t index)
{
   const struct gpuprof_wave wave = describe_wave(decoder, index);

   decoder->state.has_switches = true;
   decoder->state.slots[index].is_interrupted = true;
   if (wave.is_traced)
      ac_timing_get_wave(&decoder->timing, wave.simd, wave.slot)->state = AC_TIMED_OFF;
}

/* Whether the slot may have had tokens that the piece lacks. */
static bool
may_be_unpaired(const struct ac_piece_state *state, const struct ac_wave_slot *slot)
{
   return slot->epoch != state->epoch || state->has_switches;
}

static inline bool
check_slot(struct ac_decoder *decoder, const struct ac_token *token, uint32_t index,
           bool is_running, const char *damage)
{
   const struct ac_wave_slot *slot = &decoder->state.slots[index];

   if (ac_decoder_is_gfx9(decoder) && (index & 31) >= AC_GFX9_SLOTS)
      damage = "a wave is in a slot that does not exist";
   else if (slot->is_running == is_running || may_be_unpaired(&decoder->state, slot))
      return true;

   ac_token_reader_reject(&decoder->reader, token, damage);
   return false;
}

int
ac_decode_wave_start(struct ac_decoder *decoder, const struct ac_token *token)
{
   const struct ac_token_format *format = decoder->reader.format;
   const uint32_t index = get_slot_index(&decoder->start_slots, token->bits);
   struct ac_piece_state *state = &decoder->state;
   struct ac_wave_slot *slot = &state->slots[index];

   const uint32_t count = ac_get_bits(token->bits, format->start_count);
   if (count >= format->first_switch && count <= format->last_switch) {
      interrupt_wave(decoder, index);
      return 0;
   }
   if (!check_slot(decoder, token, index, false, "a wave starts in a slot that is in use"))
      return 0;

   int result = slot->is_running ? finish_wave(decoder, index, GPUPROF_UNKNOWN_TIME) : 0;
   if (result)
      return result;

   *slot = (struct ac_wave_slot){.begin = token->time, .epoch = state->epoch, .is_running = true};
   identify_launcher(decoder, token->bits, slot);
   state->num_running++;
   if (!is_traced(state, index) && !decoder->visitor->begin_wave)
      return report_occupancy(decoder, token->time);

   const struct gpuprof_wave wave = describe_wave(decoder, index);
   if (wave.is_traced)
      begin_steps(decoder, &wave);

   result = decoder->visitor->begin_wave ? decoder->visitor->begin_wave(decoder->data, &wave) : 0;
   return result ? result : report_occupancy(decoder, token->time);
}

int
ac_decode_wave_end(struct ac_decoder *decoder, const struct ac_token *token)
{
   const uint32_t index = get_slot_index(&decoder->end_slots, token->bits);
   struct ac_wave_slot *slot = &decoder->state.slots[index];

   if (!check_slot(decoder, token, index, true, "a wave ends in a slot that is empty"))
      return 0;

   if (!slot->is_running) {
      slot->begin = GPUPROF_UNKNOWN_TIME;
      slot->stage = GPUPROF_STAGE_UNKNOWN;
      slot->pipe = 0;
      /* Unless tokens were lost, it began before the trace. */
      slot->epoch = MAX2(slot->epoch, 1);
      return finish_wave(decoder, index, token->time);
   }

   const int result = finish_wave(decoder, index, token->time);
   return result ? result : report_occupancy(decoder, token->time);
}

int
ac_decode_cut_waves(struct ac_decoder *decoder)
{
   int result = 0;

   for (uint32_t index = 0; decoder->state.num_running && !result; index++) {
      if (decoder->state.slots[index].is_running)
         result = finish_wave(decoder, index, GPUPROF_UNKNOWN_TIME);
   }
   return result;
}
