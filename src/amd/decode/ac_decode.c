/* SPDX-License-Identifier: MIT */

/* Decodes pieces: hands each token to what deals with it, and reports how the piece ended. The
 * fields are from ROCm/rocm-systems, projects/rocprof-trace-decoder/source, gfx9/gfx9token.h and
 * gfx10/gfx10token.h.
 */

#include "amd/decode/ac_decode.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "amd/code/ac_match.h"
#include "amd/decode/ac_decoder.h"
#include "amd/decode/ac_read_ahead.h"
#include "common/capture/capture.h"
#include "common/log.h"

#define HEADER_SIMD      ((struct ac_bits){13, 2})
#define HEADER_SA        ((struct ac_bits){19, 1})
#define HEADER_DP_DERATE ((struct ac_bits){33, 3})

#define COUNTERS_SA   ((struct ac_bits){5, 1})
#define COUNTERS_CU   ((struct ac_bits){6, 4})
#define COUNTERS_BANK ((struct ac_bits){10, 2})
#define COUNTER(i)    ((struct ac_bits){12 + 13 * (i), 13})

#define MAX_WARNED_PIECES 32

static uint32_t
get_needed_kinds(const struct gpuprof_trace_visitor *visitor, bool matches)
{
   /* Waves are always paired, as that is what shows most damage. */
   uint32_t kinds = 1u << AC_TOKEN_HEADER | 1u << AC_TOKEN_LOSS | 1u << AC_TOKEN_WAVE_START |
                    1u << AC_TOKEN_WAVE_END;

   if (matches || visitor->end_wave)
      kinds |= AC_TIMING_TOKENS;
   if (matches)
      kinds |= 1u << AC_TOKEN_REG_CS;
   else
      kinds &= ~(1u << AC_TOKEN_READY | 1u << AC_TOKEN_PC);
   if (matches || visitor->marker || visitor->realtime)
      kinds |= 1u << AC_TOKEN_REG;
   if (visitor->realtime)
      kinds |= 1u << AC_TOKEN_REALTIME;
   if (visitor->counters)
      kinds |= 1u << AC_TOKEN_COUNTERS;
   if (visitor->event)
      kinds |= 1u << AC_TOKEN_EVENT | 1u << AC_TOKEN_EVENT_CS;
   return kinds;
}

static void
decode_header(struct ac_decoder *decoder, uint64_t bits)
{
   const struct ac_token_format *format = decoder->reader.format;
   const uint32_t rate = ac_get_bits(bits, format->header_dp_rate);
   struct ac_piece_state *state = &decoder->state;

   state->traced_unit = ac_get_bits(bits, HEADER_SA) * 16 + ac_get_bits(bits, AC_HEADER_WGP);
   state->traced_simd_mask = 1u << ac_get_bits(bits, HEADER_SIMD);
   state->omits_barrier_wait = bits & format->header_omits_barrier_wait;
   decoder->timing.dp_rate = rate ? 1u << (rate - 1) : 1;
   decoder->timing.dp_derate = 1u << ac_get_bits(bits, HEADER_DP_DERATE);
}

static int
decode_loss(struct ac_decoder *decoder, uint64_t time)
{
   decoder->state.flags |= GPUPROF_FLAG_LOST;
   decoder->state.epoch++;
   for (uint32_t i = 0; i < AC_NUM_TIMED_WAVES; i++)
      decoder->timing.waves[i].state = AC_TIMED_OFF;
   return ac_decode_flush_markers(decoder, time);
}

static int
decode_realtime(struct ac_decoder *decoder, const struct ac_token *token)
{
   const struct ac_bits field = decoder->reader.format->stamp_value;
   const uint64_t begin_ticks = decoder->piece->info.begin_ticks;
   uint64_t ticks = ac_get_bits(token->bits, field);

   /* The token has only the low bits. Take the time with those that is nearest to the piece's. */
   const uint64_t range = UINT64_C(1) << field.count;
   if (begin_ticks > ticks)
      ticks += (begin_ticks - ticks + range / 2) / range * range;

   return decoder->visitor->realtime(decoder->data, token->time, ticks);
}

static int
decode_counters(struct ac_decoder *decoder, const struct ac_token *token)
{
   if (ac_get_bits(token->bits, COUNTERS_SA))
      return 0;

   struct gpuprof_trace_counters counters = {
      .cu = ac_get_bits(token->bits, COUNTERS_CU),
      .bank = ac_get_bits(token->bits, COUNTERS_BANK),
   };

   /* The CUs are sampled at once, and then take turns to send. */
   counters.time = token->time - MIN2(token->time, (uint64_t)counters.cu * AC_GFX9_CLOCKS);
   for (uint32_t i = 0; i < ARRAY_SIZE(counters.values); i++)
      counters.values[i] = ac_get_bits(token->bits, COUNTER(i));

   return decoder->visitor->counters(decoder->data, &counters);
}

static int
decode_token(struct ac_decoder *decoder, const struct ac_token *token)
{
   switch (token->kind) {
   case AC_TOKEN_WAVE_START:
      return ac_decode_wave_start(decoder, token);
   case AC_TOKEN_WAVE_END:
      return ac_decode_wave_end(decoder, token);
   case AC_TOKEN_REG:
   case AC_TOKEN_REG_CS:
      return ac_decode_register(decoder, token);
   case AC_TOKEN_EVENT:
   case AC_TOKEN_EVENT_CS:
      return ac_decode_event(decoder, token);
   case AC_TOKEN_COUNTERS:
      return decode_counters(decoder, token);
   case AC_TOKEN_REALTIME:
      return decode_realtime(decoder, token);
   case AC_TOKEN_LOSS:
      return decode_loss(decoder, token->time);
   default:
      decode_header(decoder, token->bits);
      return 0;
   }
}

static int
decode_batch(void *data)
{
   struct ac_decoder *decoder = data;
   const struct ac_token_reader *reader = &decoder->reader;
   const struct ac_token *token = reader->tokens, *end;
   struct ac_timing *timing = &decoder->timing;
   int result = 0;

   /* Rejecting a token empties the batch. */
   while (!result && token < (end = reader->tokens + reader->num_tokens)) {
      if (!(AC_TIMING_TOKENS >> token->kind & 1))
         result = decode_token(decoder, token++);
      else if (!(token = timing->add_tokens(timing, token, end)))
         result = gp_fail_no_memory(&decoder->capture->log);
   }
   return result;
}

static int
decode_tokens(struct ac_decoder *decoder)
{
   int result = ac_read_ahead(&decoder->reader, decoder->kinds, decode_batch, decoder);

   while (!decoder->reader.is_done && !result) {
      result = ac_token_reader_next(&decoder->reader, decoder->kinds);
      if (!result)
         result = decode_batch(decoder);
   }
   return result;
}

static const char *
get_path(const struct ac_decoder *decoder)
{
   return decoder->piece->path ? decoder->piece->path : decoder->capture->path;
}

/* Why a piece that has run out of bytes must have had more, or NULL. */
static const char *
find_cut(const struct ac_decoder *decoder)
{
   const struct gpuprof_trace_piece *piece = &decoder->piece->info;

   /* Whoever flagged it has said why. */
   if (piece->flags & GPUPROF_FLAG_TRUNCATED)
      return NULL;
   if (piece->size_B % AC_TRACE_BLOCK_B)
      return "it ends inside a block";
   /* A container vouches for its pieces' sizes, so there such waves are work that went on. */
   if (decoder->piece->path && decoder->state.num_running && !decoder->state.has_switches &&
       !(decoder->state.flags & GPUPROF_FLAG_LOST))
      return "it ends while waves are running";
   return NULL;
}

static void
report_damage(struct ac_decoder *decoder)
{
   const struct ac_token_reader *reader = &decoder->reader;
   const struct gp_piece *piece = decoder->piece;
   const char *reason = reader->damage ? reader->damage : find_cut(decoder);
   if (!reason)
      return;

   const uint64_t offset_B =
      reader->damage ? ac_token_reader_get_offset_B(reader) : piece->bytes.size_B;

   decoder->state.flags |= GPUPROF_FLAG_TRUNCATED;
   if (decoder->totals->num_damaged_pieces++ < MAX_WARNED_PIECES) {
      gp_warn(&decoder->capture->log,
              "%s: the trace of engine %u is %s offset %" PRIu64 ": %s; what precedes it is shown",
              get_path(decoder), piece->info.se,
              reader->damage ? "corrupt at or before" : "cut off at",
              gp_extents_get_file_offset_B(&piece->bytes, offset_B), reason);
   } else if (decoder->totals->num_damaged_pieces == MAX_WARNED_PIECES + 1) {
      gp_warn(&decoder->capture->log, "%s: more of the trace is damaged, which is not listed",
              decoder->capture->path);
   }
}

static int
begin_piece(struct ac_decoder *decoder, const struct gp_piece *piece)
{
   const struct gpuprof_capture *capture = decoder->capture;
   struct ac_piece_state *state = &decoder->state;

   int result = ac_token_reader_begin(&decoder->reader, capture, piece);
   if (result)
      return result;

   decoder->piece = piece;
   memset(state, 0, sizeof(*state));
   state->flags = piece->info.flags;
   state->epoch = 1;
   state->traced_unit = piece->info.unit < 16 ? piece->info.unit : UINT32_MAX;
   state->traced_simd_mask = 0xf;
   ac_timing_begin_piece(&decoder->timing, decoder->reader.format);
   ac_decode_prepare_waves(decoder);

   if (*capture->trace.target && !decoder->has_warned_of_target &&
       ac_token_format_from_target(capture->trace.target) != decoder->reader.format) {
      decoder->has_warned_of_target = true;
      gp_warn(&capture->log, "%s: its GPU is given as %s, but its trace is read as one of %s",
              get_path(decoder), capture->trace.target, decoder->reader.format->name);
   }

   if (decoder->match)
      ac_match_begin_piece(decoder->match, &piece->info);
   return decoder->visitor->begin_piece ? decoder->visitor->begin_piece(decoder->data, &piece->info)
                                        : 0;
}

static int
end_piece(struct ac_decoder *decoder)
{
   const uint64_t time = decoder->reader.time;
   struct ac_piece_state *state = &decoder->state;

   report_damage(decoder);
   if (state->num_running && !(state->flags & GPUPROF_FLAG_LOST))
      state->flags |= GPUPROF_FLAG_TRUNCATED;
   decoder->totals->flags |= state->flags;

   int result = ac_decode_flush_markers(decoder, time);
   if (!result)
      result = ac_decode_cut_waves(decoder);
   if (!result && decoder->visitor->end_piece)
      result = decoder->visitor->end_piece(decoder->data, time, state->flags);
   return result;
}

int
ac_decode_trace(const struct gpuprof_capture *capture, uint32_t first, uint32_t end,
                const struct gpuprof_trace_visitor *visitor, void *data,
                struct gpuprof_trace_totals *totals)
{
   struct ac_decoder *decoder = calloc(1, sizeof(*decoder));
   if (!decoder)
      return gp_fail_no_memory(&capture->log);

   const bool matches = visitor->instructions && visitor->disassemble;

   decoder->capture = capture;
   decoder->visitor = visitor;
   decoder->data = data;
   decoder->totals = totals;
   decoder->kinds = get_needed_kinds(visitor, matches);
   decoder->timing.keeps_steps = matches;

   int result = matches ? ac_match_create(capture, visitor, data, totals, &decoder->match) : 0;

   for (uint32_t i = first; i < end && !result; i++) {
      result = begin_piece(decoder, gp_array_at(&capture->trace.pieces, struct gp_piece, i));
      if (!result)
         result = decode_tokens(decoder);
      if (!result)
         result = end_piece(decoder);
   }

   ac_match_destroy(decoder->match);
   ac_timing_finish(&decoder->timing);
   free(decoder);
   return result;
}

int
ac_find_engines_with_instructions(const struct gpuprof_capture *capture, uint32_t *se_mask)
{
   const uint32_t kinds = 1u << AC_TOKEN_INST | 1u << AC_TOKEN_VALU;
   struct ac_token_reader *reader = calloc(1, sizeof(*reader));
   int result = reader ? 0 : gp_fail_no_memory(&capture->log);

   *se_mask = 0;
   gp_array_foreach(&capture->trace.pieces, const struct gp_piece, piece) {
      if (result || piece->info.se >= 32 || *se_mask & BITFIELD_BIT(piece->info.se))
         continue;

      result = ac_token_reader_begin(reader, capture, piece);
      while (!result && !reader->is_done && !reader->num_tokens)
         result = ac_token_reader_next(reader, kinds);
      if (reader->num_tokens)
         *se_mask |= BITFIELD_BIT(piece->info.se);
   }
   free(reader);
   return result;
}
