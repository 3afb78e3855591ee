/* SPDX-License-Identifier: MIT */

#include "amd/code/ac_encoding.h"
#include "unit.h"
#include "util/macros.h"

/* The words and sizes are LLVM 22's. */
static const struct {
   const char *target;
   uint32_t words[3];
   struct ac_op op;
} instructions[] = {
   {"gfx900", {0x2020702}, {AC_OP_VALU, 1}},                      /* v_add_f32 */
   {"gfx900", {0x2e020702, 0x1234}, {AC_OP_VALU, 2}},             /* v_madmk_f32 */
   {"gfx900", {0x4a020702, 0x1234}, {AC_OP_VALU, 2}},             /* v_madak_f16 */
   {"gfx900", {0xba00f801, 0x1234}, {AC_OP_SALU, 2}},             /* s_setreg_imm32_b32 */
   {"gfx1010", {0x42020702, 0x1234}, {AC_OP_VALU, 2}},            /* v_madak_f32 */
   {"gfx1010", {0xba80f801, 0x1234}, {AC_OP_SALU, 2}},            /* s_setreg_imm32_b32 */
   {"gfx1010", {0xd54b0001, 0x3fe0702, 0x1234}, {AC_OP_VALU, 3}}, /* v_fma_f32 */
   {"gfx1100", {0x6e020702, 0x1234}, {AC_OP_VALU, 2}},            /* v_fmamk_f16 */
   {"gfx1100", {0xca100102, 0x103}, {AC_OP_VALU, 2}},             /* mov_b32, mov_b32 */
   {"gfx1100", {0xc8500902, 0x103, 0x1234}, {AC_OP_VALU, 3}},     /* fmaak_f32, mov_b32 */
   {"gfx1100", {0xca020102, 0xb03, 0x1234}, {AC_OP_VALU, 3}},     /* mov_b32, fmaak_f32 */
   {"gfx1201", {0x5a020702, 0x1234}, {AC_OP_VALU, 2}},            /* v_fmaak_f32 */
   {"gfx1201", {0xa3010302, 0x1234}, {AC_OP_SALU, 2}},            /* s_fmamk_f32 */
   {"gfx1201", {0xb980f801, 0x1234}, {AC_OP_SALU, 2}},            /* s_setreg_imm32_b32 */
   {"gfx1201", {0x8001ff02, 0x1234}, {AC_OP_SALU, 2}},            /* s_add_co_u32 */
};

static void
sizes_include_literals(void **state)
{
   for (size_t i = 0; i < ARRAY_SIZE(instructions); i++) {
      const uint8_t *bytes = (const uint8_t *)instructions[i].words;
      const size_t size_B = instructions[i].op.size_dw * sizeof(uint32_t);
      const struct ac_op op = ac_encoding_identify(instructions[i].target, bytes, size_B);

      assert_int_equal(op.kind, instructions[i].op.kind);
      assert_int_equal(op.size_dw, instructions[i].op.size_dw);
      assert_int_equal(ac_encoding_identify(instructions[i].target, bytes, size_B - 4).kind,
                       AC_OP_INVALID);
   }
}

int
main(void)
{
   const struct CMUnitTest tests[] = {cmocka_unit_test(sizes_include_literals)};
   return cmocka_run_group_tests(tests, NULL, NULL);
}
