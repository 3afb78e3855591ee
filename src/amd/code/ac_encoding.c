/* SPDX-License-Identifier: MIT */

#include "amd/code/ac_encoding.h"

#include <endian.h>
#include <stdbool.h>
#include <string.h>

#include "util/macros.h"

/* Source operands that stand for one more dword. */
#define SOURCE_DPP8    233
#define SOURCE_DPP8_FI 234
#define SOURCE_SDWA    249
#define SOURCE_DPP16   250
#define SOURCE_LITERAL 255

#define SCALAR_SOURCE_BITS 8
#define VECTOR_SOURCE_BITS 9

/* How the names of the targets start. A set of generations has a bit for each. */
static const char *const generations[] = {"gfx9", "gfx10", "gfx11", "gfx120"};

enum {
   GFX9 = 1 << 0,
   GFX10 = 1 << 1,
   GFX11 = 1 << 2,
   GFX12 = 1 << 3,
   RDNA = GFX10 | GFX11 | GFX12,
   ALL = GFX9 | RDNA,
};

struct encoding {
   /* The bits of the first dword that tell it. */
   uint32_t mask;
   uint32_t value;
   uint8_t generations;
   struct ac_op op;
   /* How many source operands lie at the bottom of the first dword, and of the second. */
   uint8_t num_sources[2];
};

/* clang-format off */
#define TOP(prefix, bits) ~0u << (32 - (bits)), (uint32_t)(prefix) << (32 - (bits))
#define SOPK(opcode)      TOP(0x160 | (opcode), 9)
#define SOP2(opcode)      TOP(0x100 | (opcode), 9)
#define VOP2(opcode)      TOP(opcode, 7)
#define VOPD_X(opcode)    TOP(0x320 | (opcode), 10)
#define VOPD_Y(opcode)    0xfc3e0000, 0xc8000000 | (opcode) << 17

/* From Mesa, src/amd/compiler/aco_assembler.cpp and aco_opcodes.py, and tinygrad,
 * tinygrad/runtime/autogen/amd. The first that fits counts. SOPP, which may branch, and images,
 * whose size varies, are left to LLVM.
 */
static const struct encoding encodings[] = {
   /* These have a literal that no operand names. */
   {SOPK(0x14),    GFX9,                  {AC_OP_SALU, 2}},         /* s_setreg_imm32_b32 */
   {SOPK(0x15),    GFX10,                 {AC_OP_SALU, 2}},
   {SOPK(0x13),    GFX11 | GFX12,         {AC_OP_SALU, 2}},
   {SOP2(0x45),    GFX11 | GFX12,         {AC_OP_SALU, 2}},         /* s_fmaak_f32 */
   {SOP2(0x46),    GFX11 | GFX12,         {AC_OP_SALU, 2}},         /* s_fmamk_f32 */
   {VOP2(0x17),    GFX9,                  {AC_OP_VALU, 2}},         /* v_madmk_f32 */
   {VOP2(0x18),    GFX9,                  {AC_OP_VALU, 2}},         /* v_madak_f32 */
   {VOP2(0x24),    GFX9,                  {AC_OP_VALU, 2}},         /* v_madmk_f16 */
   {VOP2(0x25),    GFX9,                  {AC_OP_VALU, 2}},         /* v_madak_f16 */
   {VOP2(0x20),    GFX10,                 {AC_OP_VALU, 2}},         /* v_madmk_f32 */
   {VOP2(0x21),    GFX10,                 {AC_OP_VALU, 2}},         /* v_madak_f32 */
   {VOP2(0x2c),    RDNA,                  {AC_OP_VALU, 2}},         /* v_fmamk_f32 */
   {VOP2(0x2d),    RDNA,                  {AC_OP_VALU, 2}},         /* v_fmaak_f32 */
   {VOP2(0x37),    RDNA,                  {AC_OP_VALU, 2}},         /* v_fmamk_f16 */
   {VOP2(0x38),    RDNA,                  {AC_OP_VALU, 2}},         /* v_fmaak_f16 */
   {VOPD_X(1),     GFX11 | GFX12,         {AC_OP_VALU, 3}},         /* v_dual_fmaak_f32 */
   {VOPD_X(2),     GFX11 | GFX12,         {AC_OP_VALU, 3}},         /* v_dual_fmamk_f32 */
   {VOPD_Y(1),     GFX11 | GFX12,         {AC_OP_VALU, 3}},         /* v_dual_fmaak_f32 */
   {VOPD_Y(2),     GFX11 | GFX12,         {AC_OP_VALU, 3}},         /* v_dual_fmamk_f32 */

   {TOP(0x17f, 9), ALL,                   {AC_OP_INVALID}},         /* SOPP */
   {TOP(0x17e, 9), ALL,                   {AC_OP_SALU, 1}, {2}},    /* SOPC */
   {TOP(0x17d, 9), ALL,                   {AC_OP_SALU, 1}, {1}},    /* SOP1 */
   {TOP(0xb, 4),   ALL,                   {AC_OP_SALU, 1}},         /* SOPK */
   {TOP(0x2, 2),   ALL,                   {AC_OP_SALU, 1}, {2}},    /* SOP2 */
   {TOP(0x30, 6),  GFX9,                  {AC_OP_SMEM, 2}},
   {TOP(0x3d, 6),  RDNA,                  {AC_OP_SMEM, 2}},
   {TOP(0x0, 1),   ALL,                   {AC_OP_VALU, 1}, {1}},    /* VOP1, VOP2, VOPC */
   {TOP(0x34, 6),  GFX9,                  {AC_OP_VALU, 2}},         /* VOP3, VOP3P */
   {TOP(0x35, 6),  RDNA,                  {AC_OP_VALU, 2}, {0, 3}}, /* VOP3 */
   {TOP(0xcc, 8),  RDNA,                  {AC_OP_VALU, 2}, {0, 3}}, /* VOP3P */
   {TOP(0xcd, 8),  GFX11 | GFX12,         {AC_OP_VALU, 2}},         /* VINTERP */
   {TOP(0x32, 6),  GFX11 | GFX12,         {AC_OP_VALU, 2}, {1, 1}}, /* VOPD */
   {TOP(0x36, 6),  ALL,                   {AC_OP_LDS, 2}},
   {TOP(0xce, 8),  GFX11 | GFX12,         {AC_OP_LDS, 1}},          /* LDSDIR */
   {TOP(0x37, 6),  GFX9 | GFX10 | GFX11,  {AC_OP_VMEM, 2}},         /* FLAT */
   {TOP(0x38, 6),  GFX9 | GFX10 | GFX11,  {AC_OP_VMEM, 2}},         /* MUBUF */
   {TOP(0x3a, 6),  GFX9 | GFX10 | GFX11,  {AC_OP_VMEM, 2}},         /* MTBUF */
   {TOP(0x31, 6),  GFX12,                 {AC_OP_VMEM, 3}},         /* VBUFFER */
   {TOP(0x3b, 6),  GFX12,                 {AC_OP_VMEM, 3}},         /* VFLAT */
   {TOP(0x31, 6),  GFX9,                  {AC_OP_EXPORT, 2}},
   {TOP(0x3e, 6),  RDNA,                  {AC_OP_EXPORT, 2}},
};
/* clang-format on */

static const struct encoding *
find_encoding(const char *target, uint32_t word)
{
   uint32_t generation = 0;

   for (size_t i = 0; i < ARRAY_SIZE(generations); i++)
      generation |= (strncmp(target, generations[i], strlen(generations[i])) == 0) << i;

   for (const struct encoding *one = encodings; one < encodings + ARRAY_SIZE(encodings); one++) {
      if (one->generations & generation && (word & one->mask) == one->value)
         return one;
   }
   return NULL;
}

static bool
has_extra_dword(uint32_t word, uint32_t num_sources, bool is_vector)
{
   const uint32_t bits = is_vector ? VECTOR_SOURCE_BITS : SCALAR_SOURCE_BITS;

   for (uint32_t i = 0; i < num_sources; i++) {
      const uint32_t source = word >> (i * bits) & BITFIELD_MASK(bits);
      const bool has_modifiers = source == SOURCE_DPP8 || source == SOURCE_DPP8_FI ||
                                 source == SOURCE_SDWA || source == SOURCE_DPP16;

      if (source == SOURCE_LITERAL || (is_vector && !i && has_modifiers))
         return true;
   }
   return false;
}

struct ac_op
ac_encoding_identify(const char *target, const uint8_t *bytes, size_t size_B)
{
   const struct ac_op invalid = {AC_OP_INVALID};
   uint32_t words[2] = {0};

   memcpy(words, bytes, MIN2(size_B, sizeof(words)));

   const struct encoding *encoding = find_encoding(target, le32toh(words[0]));
   if (!encoding)
      return invalid;

   struct ac_op op = encoding->op;
   const bool is_vector = op.kind == AC_OP_VALU;

   op.size_dw += has_extra_dword(le32toh(words[0]), encoding->num_sources[0], is_vector) ||
                 has_extra_dword(le32toh(words[1]), encoding->num_sources[1], is_vector);
   return 4u * op.size_dw <= size_B ? op : invalid;
}
