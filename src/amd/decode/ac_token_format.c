/* SPDX-License-Identifier: MIT */

/* Sources: ROCm/rocm-systems, projects/rocprof-trace-decoder/source, the token, parser and wave
 * files in gfx9, gfx10, gfx11 and gfx12. For the two tokens that say when an instruction executed:
 * tinygrad, tinygrad/renderer/amd/sqtt.py. For gfx9's instruction types and the registers: Linux,
 * drivers/gpu/drm/amd/include, vega10_enum.h and asic_reg/gc/gc_{9_0,12_0_0}_offset.h, and PAL,
 * src/core/hw/gfxip/gfx9/chip/gfx9_plus_merged_offset.h.
 */

#include "amd/decode/ac_token_format.h"

#include <string.h>

#include "amd/decode/ac_wave_steps.h"
#include "util/ascii.h"
#include "util/macros.h"

#define HEADER_PREFIX  0x11
#define HEADER_VERSION ((struct ac_bits){7, 6})

/* clang-format off */
static const struct ac_encoding gfx9_encodings[] = {
   /* kind            prefix, bits size  delta */
   {AC_TOKEN_MISC,       0x0,  4,  16, {4, 8}},
   {AC_TOKEN_TIMESTAMP,  0x1,  4,  64, {0, 0}},
   {AC_TOKEN_REG,        0x2,  4,  64, {4, 1}},
   {AC_TOKEN_WAVE_START, 0x3,  4,  32, {4, 1}},
   {AC_TOKEN_OTHER,      0x4,  4,  16, {4, 1}}, /* wave allocation */
   {AC_TOKEN_REG_CS,     0x5,  4,  48, {4, 1}},
   {AC_TOKEN_WAVE_END,   0x6,  4,  16, {4, 1}},
   {AC_TOKEN_EVENT,      0x7,  4,  16, {4, 1}},
   {AC_TOKEN_EVENT_CS,   0x8,  4,  16, {4, 1}},
   {AC_TOKEN_EVENT,      0x9,  4,  16, {4, 1}},
   {AC_TOKEN_INST,       0xa,  4,  16, {4, 1}},
   {AC_TOKEN_PC,         0xb,  4,  64, {4, 1}},
   {AC_TOKEN_OTHER,      0xc,  4,  48, {4, 1}}, /* a shader's own data */
   {AC_TOKEN_ISSUE,      0xd,  4,  32, {4, 1}},
   {AC_TOKEN_COUNTERS,   0xe,  4,  64, {4, 1}},
   {AC_TOKEN_REG_CS,     0xf,  4,  48, {4, 1}},
};

static const struct ac_encoding gfx10_encodings[] = {
   {AC_TOKEN_FILLER,     0x00, 4,   4, {0, 0}},
   {AC_TOKEN_FILLER,     0x00, 8,   8, {0, 0}},
   {AC_TOKEN_TIMESTAMP,  0x01, 7,  64, {0, 0}},
   {AC_TOKEN_HEADER,     0x11, 7,  64, {0, 0}},
   {AC_TOKEN_PC,         0x21, 7,  64, {8, 3}},
   {AC_TOKEN_OTHER,      0x31, 7,  64, {7, 2}}, /* utilisation */
   {AC_TOKEN_MISC,       0x51, 7,  24, {7, 9}},
   {AC_TOKEN_EVENT,      0x61, 8,  24, {8, 3}},
   {AC_TOKEN_EVENT,      0xe1, 8,  32, {8, 3}},
   {AC_TOKEN_OTHER,      0x71, 7,  64, {7, 3}}, /* a launch's initiator */
   {AC_TOKEN_INST,       0x02, 3,  20, {4, 3}},
   {AC_TOKEN_VALU,       0x03, 3,  12, {3, 3}},
   {AC_TOKEN_IMMED_MASK, 0x04, 5,  24, {5, 3}},
   {AC_TOKEN_READY,      0x14, 5,  24, {5, 3}},
   {AC_TOKEN_OTHER,      0x05, 5,  20, {5, 3}}, /* wave allocation */
   {AC_TOKEN_WAVE_END,   0x15, 5,  20, {5, 3}},
   {AC_TOKEN_OTHER,      0x06, 5,  52, {5, 3}}, /* a shader's own data, long */
   {AC_TOKEN_OTHER,      0x16, 5,  28, {5, 3}}, /* and short */
   {AC_TOKEN_TIME,       0x08, 4,   8, {4, 4}},
   {AC_TOKEN_REG,        0x09, 4,  64, {4, 3}},
   {AC_TOKEN_WAVE_START, 0x0c, 5,  32, {5, 2}},
   {AC_TOKEN_WAVE_START, 0x1c, 5,  48, {5, 2}},
   {AC_TOKEN_IMMED,      0x0d, 4,  12, {4, 3}},
   {AC_TOKEN_OTHER,      0x0e, 4,   8, {4, 2}}, /* an ALU instruction executed */
   {AC_TOKEN_OTHER,      0x0f, 4,   8, {4, 2}}, /* a memory instruction executed */
};

static const struct ac_encoding gfx11_encodings[] = {
   {AC_TOKEN_TIMESTAMP,  0x01, 7,  48, {0, 0}},
   {AC_TOKEN_OTHER,      0x31, 7,  48, {7, 2}},
};

static const struct ac_encoding gfx12_encodings[] = {
   {AC_TOKEN_TIMESTAMP,  0x01, 7,  64, {0, 0}},
   {AC_TOKEN_PC,         0x21, 7,  72, {8, 3}},
   {AC_TOKEN_INST,       0x02, 3,  20, {3, 3}},
   {AC_TOKEN_OTHER,      0x05, 5,  24, {5, 3}},
   {AC_TOKEN_INVALID,    0x06, 4,   4, {0, 0}},
   {AC_TOKEN_OTHER,      0x06, 7,  56, {7, 3}},
   {AC_TOKEN_OTHER,      0x46, 7,  32, {7, 3}},
   {AC_TOKEN_OTHER,      0x66, 7,  24, {7, 3}}, /* the active lanes of one instruction */
   {AC_TOKEN_OTHER,      0x16, 6,  48, {6, 3}}, /* and of three */
   {AC_TOKEN_WAVE_START, 0x1c, 5,  40, {5, 2}},
};

/* On gfx9, the cycles say how much later than its issue an instruction's token comes. */
static const struct ac_op_range gfx9_ops[] = {
   /* types   category     cycles, increment */
   {  0,   0, AC_STEP_SMEM,     5, 0, 0},
   {  1,   1, AC_STEP_SALU,     5, 0, 0},
   {  2,   3, AC_STEP_VMEM,     0, 0, 0},
   {  4,   4, AC_STEP_FLAT,     0, 0, 0},
   {  5,   5, AC_STEP_VALU,     2, 0, 0},
   {  6,   6, AC_STEP_LDS,      1, 0, 0},
   {  7,   7, AC_STEP_SALU,     0, 0, AC_OP_SETS_PC | AC_OP_ENDS_TRAP},
   {  8,   9, AC_STEP_EXPORT,   0, 0, 0},
   { 10,  11, AC_OP_IGNORED,    0, 0, 0}, /* an export was granted */
   { 12,  12, AC_STEP_JUMP,     1, 0, 0},
   { 13,  13, AC_STEP_NEXT,     1, 0, 0},
   { 14,  14, AC_STEP_FLAT,     0, 0, 0},
   { 15,  15, AC_STEP_MESSAGE,  1, 0, 0},
   { 16,  16, AC_STEP_SMEM,     5, 0, 0},
   { 17,  17, AC_STEP_SALU,     5, 0, 0},
   { 18,  18, AC_STEP_VALU,     2, 0, 0},
   { 19,  20, AC_STEP_SMEM,     0, 0, AC_OP_REPLAY},
   { 21,  22, AC_STEP_VMEM,     0, 0, AC_OP_REPLAY},
   { 23,  24, AC_STEP_FLAT,     0, 0, AC_OP_REPLAY},
   { 28,  28, AC_STEP_VALU,     2, 0, 0},
   { 29,  29, AC_STEP_TRAP,     0, 0, 0},
};

static const struct ac_op_range gfx10_ops[] = {
   {  0,   0, AC_STEP_SALU,     1, 0, 0},
   {  1,   2, AC_STEP_SMEM,     1, 0, 0},
   {  3,   3, AC_STEP_JUMP,     1, 0, 0},
   {  4,   4, AC_STEP_NEXT,     1, 0, 0},
   {  5,   5, AC_STEP_SALU,     1, 0, AC_OP_SETS_PC},
   {  6,   6, AC_STEP_TRAP,     1, 0, 0},
   {  7,   7, AC_STEP_SALU,     1, 0, 0},
   {  8,   8, AC_STEP_TRAP,     1, 0, 0},
   {  9,   9, AC_STEP_MESSAGE,  1, 0, 0},
   { 10,  11, AC_STEP_VALU,     1, 3, 0},
   { 12,  13, AC_STEP_VALU,     1, 1, AC_OP_DP_RATE},
   { 14,  15, AC_STEP_VALU,     4, 12, AC_OP_DP_RATE},
   { 16,  17, AC_STEP_VALU,     1, 0, AC_OP_DP_RATE},
   { 18,  18, AC_STEP_VALU,     1, 0, 0},
   { 19,  19, AC_STEP_MESSAGE,  1, 0, AC_OP_BARRIER},
   { 20,  21, AC_STEP_EXPORT,   1, 0, 0},
   { 30,  34, AC_STEP_FLAT,     1, 1, 0},
   { 35,  35, AC_STEP_VMEM,     1, 0, 0},
   { 36,  40, AC_STEP_VMEM,     1, 1, 0},
   { 41,  41, AC_STEP_LDS,      1, 0, 0},
   { 42,  46, AC_STEP_LDS,      1, 1, 0},
   { 47,  48, AC_STEP_VMEM,     1, 1, 0}, /* buffers */
   { 49,  54, AC_STEP_VMEM,     1, 1, 0},
   { 55,  66, AC_STEP_VMEM,     1, 1, 0}, /* images */
   { 68,  71, AC_STEP_VMEM,     1, 1, 0},
   { 72,  78, AC_STEP_VMEM,     2, 1, 0},
   { 79, 102, AC_OP_IGNORED,    0, 0, 0},
   {103, 104, AC_STEP_BVH,      8, 1, 0},
   {105, 106, AC_STEP_BVH,     11, 1, 0},
   {110, 111, AC_STEP_LDS,      1, 0, 0},
   {112, 113, AC_STEP_SALU,     1, 0, 0},
   {117, 117, AC_STEP_SALU,     1, 0, AC_OP_SETS_PC | AC_OP_ENDS_TRAP},
};

static const struct ac_op_range gfx11_ops[] = {
   { 10,  10, AC_STEP_VALU,     1, 0, AC_OP_DP_RATE},
   { 12,  13, AC_STEP_VALU,     1, 1, 0},
   { 14,  14, AC_STEP_VALU,     4, 0, 0},
   { 15,  15, AC_STEP_VALU,     1, 0, AC_OP_DP_RATE},
   { 16,  17, AC_STEP_VALU,     1, 0, 0},
   { 28,  32, AC_STEP_FLAT,     2, 1, 0},
   { 33,  34, AC_STEP_VMEM,     1, 1, 0},
   { 35,  40, AC_STEP_VMEM,     1, 1, 0},
   {114, 114, AC_STEP_SALU,     1, 0, 0},
   {115, 116, AC_STEP_VALU,     1, 1, 0},
   {118, 118, AC_STEP_LDS,      6, 0, 0},
   {119, 119, AC_OP_IGNORED,    0, 0, 0},
};

static const struct ac_op_range gfx12_ops[] = {
   { 10,  10, AC_STEP_VALU,     1, 0, 0},
   { 15,  15, AC_STEP_VALU,    16, 0, 0},
   { 19,  19, AC_STEP_IMMED,    1, 0, 0},
   {118, 118, AC_STEP_BVH,      6, 0, 0},
   {120, 120, AC_OP_IGNORED,    0, 0, 0},
   {121, 121, AC_STEP_BVH,     10, 0, 0},
   {122, 122, AC_STEP_MESSAGE,  1, 0, 0},
   {135, 137, AC_STEP_SALU,     1, 0, 0},
   {138, 138, AC_STEP_MESSAGE,  1, 0, 0},
   {140, 141, AC_STEP_VALU,     8, 8, 0}, /* matrices */
   {142, 143, AC_STEP_VALU,    32, 32, 0},
   {146, 146, AC_STEP_VALU,     1, 0, AC_OP_DP_RATE},
   {147, 147, AC_STEP_VALU,     1, 0, AC_OP_DP_RATE | AC_OP_DP_DERATED},
   {150, 151, AC_STEP_SMEM,     1, 0, 0},
   {152, 152, AC_STEP_SALU,     3, 0, 0},
   {153, 153, AC_STEP_VALU,     1, 0, 0},
   {155, 156, AC_STEP_SALU,     2, 3, 0},
   {188, 221, AC_OP_IGNORED,    0, 0, 0},
   {222, 255, AC_STEP_VMEM,     1, 1, 0},
};
/* clang-format on */

#define TABLES(generation)                                                       \
   .name = #generation, .encodings = generation##_encodings,                     \
   .num_encodings = ARRAY_SIZE(generation##_encodings), .ops = generation##_ops, \
   .num_ops = ARRAY_SIZE(generation##_ops)

/* The merged stages start at the address of their first half, ES or LS. */
#define PROGRAMS(es_low, es_high, ls_low, ls_high)                                    \
   .programs = {                                                                      \
      [GPUPROF_STAGE_VS] = {0x2c48, 0x2c49},  [GPUPROF_STAGE_HS] = {ls_low, ls_high}, \
      [GPUPROF_STAGE_GS] = {es_low, es_high}, [GPUPROF_STAGE_PS] = {0x2c08, 0x2c09},  \
      [GPUPROF_STAGE_CS] = {0x2e0c, 0x2e0d},                                          \
   }

#define GFX10_FIELDS                                                                             \
   .start = {.sa = {7, 1}, .simd = {8, 2}, .cu = {10, 3}, .slot = {13, 5}},                      \
   .end = {.sa = {8, 1}, .simd = {9, 2}, .cu = {11, 3}, .slot = {15, 5}}, .start_pipe = {21, 2}, \
   .start_me = {23, 1}, .start_count = {25, 7}, .inst_slot = {8, 5}, .inst_op = {13, 7},         \
   .first_switch = 66, .last_switch = 89, .ready_delay = 1,                                      \
   PROGRAMS(0x2cc8, 0x2cc9, 0x2d48, 0x2d49)

const struct ac_token_format ac_gfx9_tokens = {
   TABLES(gfx9),
   .start = {.sa = {5, 1}, .cu = {6, 4}, .slot = {10, 4}, .simd = {14, 2}},
   .end = {.sa = {5, 1}, .cu = {6, 4}, .slot = {10, 4}, .simd = {14, 2}},
   .start_pipe = {16, 2},
   .start_me = {18, 2},
   .start_count = {22, 7},
   .first_switch = 65,
   .last_switch = 127,
   .stamp_value = {16, 48},
   PROGRAMS(0x2c84, 0x2c85, 0x2d04, 0x2d05),
};

static const struct ac_token_format gfx10_tokens = {
   TABLES(gfx10),        GFX10_FIELDS,          .header_dp_rate = {28, 4}, .stamp_value = {16, 48},
   .stamp_mask = 0xc000, .stamp_delta = 0x4000, .stamp_realtime = 0x8000,  .misc_loss = 0x10000,
};

static const struct ac_token_format gfx11_tokens = {
   TABLES(gfx11),           GFX10_FIELDS,        .base = &gfx10_tokens,   .header_dp_rate = {28, 3},
   .stamp_value = {12, 36}, .stamp_mask = 0x200, .stamp_realtime = 0x200, .stamp_loss = 0x100,
};

static const struct ac_token_format gfx12_tokens = {
   TABLES(gfx12),
   .base = &gfx11_tokens,
   .start = {.sa = {7, 1}, .simd = {8, 2}, .cu = {10, 4}, .slot = {15, 5}},
   .end = {.sa = {8, 1}, .simd = {9, 2}, .cu = {11, 4}, .slot = {15, 5}},
   .start_pipe = {20, 2},
   .start_me = {22, 1},
   .start_count = {25, 7},
   .first_switch = 66,
   .last_switch = 89,
   .start_extension = UINT64_C(1) << 32 | 1 << 4,
   .inst_slot = {7, 5},
   .inst_op = {12, 8},
   .header_dp_rate = {28, 3},
   .header_omits_barrier_wait = UINT64_C(1) << 59,
   .stamp_value = {12, 52},
   .stamp_mask = 0x80,
   .stamp_realtime = 0x80,
   .stamp_loss = 0x100,
   PROGRAMS(0x2c89, 0x2c86, 0x2d09, 0x2d06),
};

const struct ac_token_format *
ac_token_format_from_target(const char *target)
{
   static const struct ac_token_format *const formats[] = {&ac_gfx9_tokens, &gfx10_tokens,
                                                           &gfx11_tokens, &gfx12_tokens};

   /* A target is its generation's name, a minor version and a hexadecimal stepping. */
   for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
      const size_t length = strlen(formats[i]->name);

      if (strlen(target) == length + 2 && strncmp(target, formats[i]->name, length) == 0 &&
          gp_ascii_is_digit(target[length]) && strchr("0123456789abcdef", target[length + 1]))
         return formats[i];
   }
   return NULL;
}

uint32_t
ac_get_header_version(uint64_t first_word)
{
   return (first_word & 0x7f) == HEADER_PREFIX ? ac_get_bits(first_word, HEADER_VERSION) : 0;
}

const struct ac_token_format *
ac_token_format_from_version(uint32_t version)
{
   static const struct ac_token_format *const formats[] = {NULL, &gfx10_tokens, &gfx10_tokens,
                                                           &gfx11_tokens, &gfx12_tokens};

   return version < ARRAY_SIZE(formats) ? formats[version] : NULL;
}

/* The format's ancestor that is depth bases up, or NULL. */
static const struct ac_token_format *
get_ancestor(const struct ac_token_format *format, int depth)
{
   for (; format && depth; depth--)
      format = format->base;
   return format;
}

#define MAX_DEPTH 2

void
ac_expand_encodings(const struct ac_token_format *format, struct ac_encoding rows[256])
{
   memset(rows, 0, 256 * sizeof(*rows));

   for (int depth = MAX_DEPTH; depth >= 0; depth--) {
      const struct ac_token_format *ancestor = get_ancestor(format, depth);

      for (size_t i = 0; ancestor && i < ancestor->num_encodings; i++) {
         const struct ac_encoding *encoding = &ancestor->encodings[i];

         for (uint32_t byte = encoding->prefix; byte < 256; byte += 1u << encoding->prefix_bits)
            rows[byte] = *encoding;
      }
   }
}

void
ac_expand_ops(const struct ac_token_format *format, struct ac_op_range rows[256])
{
   for (uint32_t op = 0; op < 256; op++)
      rows[op] = (struct ac_op_range){.category = AC_STEP_UNKNOWN, .cycles = 1};

   for (int depth = MAX_DEPTH; depth >= 0; depth--) {
      const struct ac_token_format *ancestor = get_ancestor(format, depth);

      for (size_t i = 0; ancestor && i < ancestor->num_ops; i++) {
         const struct ac_op_range *range = &ancestor->ops[i];

         for (uint32_t op = range->first; op <= range->last; op++) {
            rows[op] = *range;
            rows[op].cycles += (op - range->first) * range->increment;
         }
      }
   }
}
