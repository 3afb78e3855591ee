/* SPDX-License-Identifier: MIT */

/* Encodings and opcodes: Mesa's src/amd/compiler/aco_assembler.cpp and aco_opcodes.py. */

#include "sim/kfd/code.h"

#include <errno.h>
#include <inttypes.h>

#include "sim/kfd/memory.h"
#include "sim/log.h"

#define MAX_CODE_B (16 << 20)

/* Of so many samples, one falls outside the loop. */
#define ROUND 10

#define BITS(word, high, low) ((word) >> (low)&BITFIELD_MASK((high) - (low) + 1))

#define SOURCE_SDWA    249
#define SOURCE_DPP     250
#define SOURCE_LITERAL 255

#define SOPP(opcode) (0xbf80 | (opcode)) /* the upper half of the word */
#define S_ENDPGM     SOPP(1)
#define S_BRANCH     SOPP(2)

/* The operands that may be followed by a literal. */
enum {
   SCALAR_0 = 1,
   SCALAR_1 = 2,
   VECTOR_0 = 4
};

/* The first that matches counts. */
static const struct encoding {
   uint32_t mask, value;
   enum sim_kfd_type type;
   uint8_t size_B, sources;
} encodings[] = {
   {0xffff0000, 0xbf820000, SIM_KFD_BRANCH_TAKEN, 4},                /* s_branch */
   {0xfffc8000, 0xbf848000, SIM_KFD_BRANCH_TAKEN, 4},                /* back, on SCC or VCC */
   {0xfffe8000, 0xbf888000, SIM_KFD_BRANCH_TAKEN, 4},                /* back, on EXEC */
   {0xfffc0000, 0xbf840000, SIM_KFD_BRANCH_NOT_TAKEN, 4},            /* forward */
   {0xfffe0000, 0xbf880000, SIM_KFD_BRANCH_NOT_TAKEN, 4},            /* forward */
   {0xffff0000, 0xbf8a0000, SIM_KFD_BARRIER, 4},                     /* s_barrier */
   {0xffff0000, 0xbf8c0000, SIM_KFD_WAITCNT, 4},                     /* s_waitcnt */
   {0xfffe0000, 0xbf900000, SIM_KFD_MESSAGE, 4},                     /* s_sendmsg, s_sendmsghalt */
   {0xff800000, 0xbf800000, SIM_KFD_OTHER, 4},                       /* SOPP */
   {0xff800000, 0xbf000000, SIM_KFD_SCALAR, 4, SCALAR_0 | SCALAR_1}, /* SOPC */
   {0xff80ff00, 0xbe801d00, SIM_KFD_JUMP, 4},                        /* s_setpc_b64 */
   {0xff80ff00, 0xbe801e00, SIM_KFD_JUMP, 4},                        /* s_swappc_b64 */
   {0xff800000, 0xbe800000, SIM_KFD_SCALAR, 4, SCALAR_0},            /* SOP1 */
   {0xff800000, 0xba000000, SIM_KFD_SCALAR, 8},                      /* s_setreg_imm32_b32 */
   {0xf0000000, 0xb0000000, SIM_KFD_SCALAR, 4},                      /* SOPK */
   {0xc0000000, 0x80000000, SIM_KFD_SCALAR, 4, SCALAR_0 | SCALAR_1}, /* SOP2 */
   {0xfc000000, 0xc0000000, SIM_KFD_SCALAR, 8},                      /* SMEM */
   {0xfc000000, 0xc4000000, SIM_KFD_EXPORT, 8},                      /* EXP */
   {0xfffe0000, 0xd3d80000, SIM_KFD_VALU, 8},                        /* v_accvgpr_read and _write */
   {0xffc00000, 0xd3c00000, SIM_KFD_MATRIX, 8},                      /* the upper half of VOP3P */
   {0xfc000000, 0xd0000000, SIM_KFD_VALU, 8},                        /* VOP3, VOP3P */
   {0xfc000000, 0xd8000000, SIM_KFD_LDS, 8},                         /* DS */
   {0xfc000000, 0xdc000000, SIM_KFD_FLAT, 8},                        /* FLAT, GLOBAL, SCRATCH */
   {0xe0000000, 0xe0000000, SIM_KFD_TEX, 8},                         /* MUBUF, MTBUF, MIMG */
   {0xfe000000, 0x2e000000, SIM_KFD_VALU, 8},                        /* v_madmk_f32 */
   {0xfe000000, 0x30000000, SIM_KFD_VALU, 8},                        /* v_madak_f32 */
   {0xfc000000, 0x48000000, SIM_KFD_VALU, 8},                        /* v_madmk_f16, v_madak_f16 */
   {0x80000000, 0x00000000, SIM_KFD_VALU, 4, VECTOR_0},              /* VOP1, VOP2, VOPC */
   {0, 0, SIM_KFD_OTHER, 4},
};

static const struct encoding *
find_encoding(uint32_t word)
{
   const struct encoding *encoding = encodings;

   while ((word & encoding->mask) != encoding->value)
      encoding++;
   return encoding;
}

static bool
has_extra_word(const struct encoding *encoding, uint32_t word)
{
   uint32_t vector = BITS(word, 8, 0);

   if (encoding->sources & VECTOR_0)
      return vector == SOURCE_LITERAL || vector == SOURCE_SDWA || vector == SOURCE_DPP;
   return (encoding->sources & SCALAR_0 && BITS(word, 7, 0) == SOURCE_LITERAL) ||
          (encoding->sources & SCALAR_1 && BITS(word, 15, 8) == SOURCE_LITERAL);
}

static uint32_t
count_instructions(const struct sim_kfd_code *code)
{
   return gp_array_count(&code->instructions, struct sim_kfd_instruction);
}

/* The last instruction branches back to this offset. */
static void
note_loop(struct sim_kfd_code *code, int64_t target_B)
{
   const struct sim_kfd_instruction *instructions = code->instructions.data;
   uint32_t end = count_instructions(code), first = end - 1;

   while (first && instructions[first].offset_B > target_B)
      first--;
   if (!code->loop_count || end - first < code->loop_count) {
      code->loop_first = first;
      code->loop_count = end - first;
   }
}

int
sim_kfd_read_code(uint64_t entry, struct sim_kfd_code *code)
{
   int64_t furthest_target_B = 0;

   *code = (struct sim_kfd_code){0};
   for (uint32_t offset_B = 0; offset_B < MAX_CODE_B;) {
      const uint32_t *word = sim_kfd_access(entry + offset_B, sizeof(*word), "kernel code");
      if (!word)
         return -EFAULT;

      const struct encoding *encoding = find_encoding(*word);
      const struct sim_kfd_instruction instruction = {offset_B, encoding->type};
      if (gp_array_append(&code->instructions, &instruction, sizeof(instruction)))
         break;
      offset_B += encoding->size_B + (has_extra_word(encoding, *word) ? 4 : 0);

      if (encoding->type == SIM_KFD_BRANCH_TAKEN || encoding->type == SIM_KFD_BRANCH_NOT_TAKEN) {
         int64_t target_B = offset_B + (int64_t)(int16_t)*word * 4;
         furthest_target_B = MAX2(furthest_target_B, target_B);
         if (target_B < offset_B)
            note_loop(code, target_B);
      }

      /* The kernel ends where nothing falls through, unless a branch leads further. */
      if ((*word >> 16 == S_ENDPGM || *word >> 16 == S_BRANCH) && furthest_target_B < offset_B)
         return 0;
   }

   sim_report("fault", "the kernel at 0x%" PRIx64 " is too long, or has no end", entry);
   return -E2BIG;
}

const struct sim_kfd_instruction *
sim_kfd_place_sample(const struct sim_kfd_code *code, uint64_t sample, uint64_t *visits)
{
   const struct sim_kfd_instruction *instructions = code->instructions.data;
   uint32_t count = count_instructions(code), num_outside = count - code->loop_count;

   if (!code->loop_count || !num_outside) {
      *visits = sample / count;
      return &instructions[sample % count];
   }

   if (sample % ROUND != ROUND - 1) {
      uint64_t turn = sample - sample / ROUND;
      *visits = turn / code->loop_count;
      return &instructions[code->loop_first + turn % code->loop_count];
   }

   uint64_t turn = sample / ROUND, index = turn % num_outside;
   *visits = turn / num_outside;
   return &instructions[index < code->loop_first ? index : index + code->loop_count];
}
