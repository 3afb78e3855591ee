/* SPDX-License-Identifier: MIT */

/* How each generation encodes the tokens of a thread trace. A stream is a run of little-endian bit
 * fields. The first byte of a token tells its kind and size, and most carry the clocks since the
 * token before.
 */

#ifndef AC_TOKEN_FORMAT_H
#define AC_TOKEN_FORMAT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <gpuprof/code.h>

/* The hardware writes whole blocks, and the last one may end inside a token. */
#define AC_TRACE_BLOCK_B 32

enum ac_token_kind {
   AC_TOKEN_INVALID,
   AC_TOKEN_FILLER,
   AC_TOKEN_HEADER,
   /* Of these, only the time is used. */
   AC_TOKEN_TIME,
   AC_TOKEN_MISC,
   AC_TOKEN_TIMESTAMP,
   AC_TOKEN_OTHER,
   /* The reader gives these two for the timestamp and misc tokens that say so. */
   AC_TOKEN_LOSS,
   AC_TOKEN_REALTIME,

   AC_TOKEN_WAVE_START,
   AC_TOKEN_WAVE_END,
   AC_TOKEN_EVENT,
   AC_TOKEN_REG,
   AC_TOKEN_INST,
   AC_TOKEN_PC,

   /* gfx9 only. */
   AC_TOKEN_REG_CS,
   AC_TOKEN_EVENT_CS,
   AC_TOKEN_ISSUE,
   AC_TOKEN_COUNTERS,

   /* From gfx10 on. */
   AC_TOKEN_VALU,
   AC_TOKEN_IMMED,
   AC_TOKEN_IMMED_MASK,
   AC_TOKEN_READY,
   AC_NUM_TOKEN_KINDS,
};

struct ac_bits {
   uint8_t first;
   uint8_t count;
};

static inline uint64_t
ac_get_bits(uint64_t word, struct ac_bits bits)
{
   return (word >> bits.first) & ((UINT64_C(1) << bits.count) - 1);
}

/* The tokens whose lowest bits are the prefix. */
struct ac_encoding {
   uint8_t kind;
   uint8_t prefix;
   uint8_t prefix_bits;
   uint8_t size_bits;
   struct ac_bits delta;
};

/* The instruction types from first to last. Each takes increment cycles more than the one before.
 */
struct ac_op_range {
   uint8_t first;
   uint8_t last;
   /* enum ac_step_category, or AC_OP_IGNORED. */
   uint8_t category;
   uint8_t cycles;
   uint8_t increment;
   /* AC_OP_* bits. */
   uint8_t traits;
};

/* It is not an instruction of the traced SIMD. */
#define AC_OP_IGNORED UINT8_MAX

#define AC_OP_SETS_PC   0x01
#define AC_OP_BARRIER   0x02
#define AC_OP_ENDS_TRAP 0x04
#define AC_OP_REPLAY    0x08
/* The cycles are multiplied by the header's rate of 64-bit arithmetic, and by its derating. */
#define AC_OP_DP_RATE    0x10
#define AC_OP_DP_DERATED 0x20

struct ac_wave_fields {
   struct ac_bits sa;
   struct ac_bits cu;
   struct ac_bits simd;
   struct ac_bits slot;
};

/* The dword addresses of the registers that hold a stage's address, in units of 256 bytes. */
struct ac_program_regs {
   uint16_t low;
   uint16_t high;
};

struct ac_token_format {
   const char *name;

   /* A format has all of its base's encodings and instruction types. Later rows win. */
   const struct ac_token_format *base;
   const struct ac_encoding *encodings;
   size_t num_encodings;
   const struct ac_op_range *ops;
   size_t num_ops;

   struct ac_wave_fields start;
   struct ac_wave_fields end;
   struct ac_bits start_pipe;
   struct ac_bits start_me;
   struct ac_bits start_count;
   /* A start token with such a count tells of a context switch instead. */
   uint8_t first_switch;
   uint8_t last_switch;
   /* In a start token, it adds a byte. */
   uint64_t start_extension;

   struct ac_bits inst_slot;
   struct ac_bits inst_op;
   struct ac_bits header_dp_rate;
   uint64_t header_omits_barrier_wait;
   /* A ready token comes this many clocks after the waves became ready. */
   uint32_t ready_delay;

   /* A timestamp's value is a delta if its bits under the mask are stamp_delta. */
   struct ac_bits stamp_value;
   uint16_t stamp_mask;
   uint16_t stamp_delta;
   uint16_t stamp_realtime;
   /* The bits of a timestamp or a misc token that report lost tokens. */
   uint16_t stamp_loss;
   uint32_t misc_loss;

   struct ac_program_regs programs[GPUPROF_STAGE_UNKNOWN];
};

/* gfx9 counts time in units of 4 clocks. When a delta would overflow, a misc token resets the time,
 * and the timestamp of that moment follows within a few tokens.
 */
#define AC_GFX9_CLOCKS     4
#define AC_GFX9_MISC_TYPE  ((struct ac_bits){13, 3})
#define AC_GFX9_MISC_RESET 1
#define AC_GFX9_MISC_LOSS  2

#define AC_TIMESTAMP_PREFIX 0x01
#define AC_MISC_PREFIX      0x51

/* In the header token, the WGP whose instructions are traced. */
#define AC_HEADER_WGP ((struct ac_bits){15, 3})

extern const struct ac_token_format ac_gfx9_tokens;

/* For a target such as "gfx1100"; NULL if it is of no known generation. */
const struct ac_token_format *
ac_token_format_from_target(const char *target);

/* The version in the header token that gfx10 and later begin with; 0 if this is none. */
uint32_t
ac_get_header_version(uint64_t first_word);

/* NULL if the version is not known. */
const struct ac_token_format *
ac_token_format_from_version(uint32_t version);

/* Fill in one row for every first byte, and one for every instruction type. */
void
ac_expand_encodings(const struct ac_token_format *format, struct ac_encoding rows[256]);

void
ac_expand_ops(const struct ac_token_format *format, struct ac_op_range rows[256]);

#endif
