/* SPDX-License-Identifier: MIT */

#include "amd/code/ac_isa.h"

#include <string.h>

#include "amd/decode/ac_wave_steps.h"
#include "util/macros.h"

/* Which instruction gives which token is taken from ROCm/rocm-systems, projects/
 * rocprof-trace-decoder/source/trie.cpp and stitch/stitch.cpp, and from real traces. The first
 * prefix that fits counts.
 */
static const struct {
   const char *prefix;
   enum ac_op_kind kind;
} mnemonics[] = {
   {"v_illegal", AC_OP_INVALID},
   {"v_mfma_scale_", AC_OP_SCALED_MFMA},
   {"v_", AC_OP_VALU},

   {"buffer_nop", AC_OP_SILENT},
   {"buffer_", AC_OP_VMEM},
   {"flat_", AC_OP_VMEM},
   {"global_", AC_OP_VMEM},
   {"image_", AC_OP_VMEM},
   {"scratch_", AC_OP_VMEM},
   {"tbuffer_", AC_OP_VMEM},
   {"ds_", AC_OP_LDS},
   {"lds_", AC_OP_LDS},
   {"exp", AC_OP_EXPORT},

   {"s_branch", AC_OP_BRANCH},
   {"s_cbranch_g_fork", AC_OP_INDIRECT_JUMP},
   {"s_cbranch_join", AC_OP_INDIRECT_JUMP},
   {"s_cbranch", AC_OP_CONDITIONAL_BRANCH},
   {"s_call", AC_OP_CALL},
   {"s_setpc", AC_OP_INDIRECT_JUMP},
   {"s_set_pc", AC_OP_INDIRECT_JUMP},
   {"s_swappc", AC_OP_INDIRECT_JUMP},
   {"s_swap_pc", AC_OP_INDIRECT_JUMP},
   {"s_endpgm", AC_OP_END},
   {"s_code_end", AC_OP_INVALID},

   {"s_delay_alu", AC_OP_SILENT},
   {"s_set_vgpr", AC_OP_SILENT},
   {"s_wait_alu", AC_OP_SILENT},
   {"s_waitcnt_depctr", AC_OP_ALU_WAIT},
   {"s_wait", AC_OP_WAIT},
   {"s_nop", AC_OP_WAIT},
   {"s_clause", AC_OP_WAIT},
   {"s_barrier_wait", AC_OP_BARRIER_WAIT},
   {"s_barrier_", AC_OP_CONTROL},
   {"s_barrier", AC_OP_BARRIER},

   {"s_decperflevel", AC_OP_CONTROL},
   {"s_denorm_mode", AC_OP_CONTROL},
   {"s_get_barrier", AC_OP_CONTROL},
   {"s_icache_inv", AC_OP_CONTROL},
   {"s_incperflevel", AC_OP_CONTROL},
   {"s_inst_prefetch", AC_OP_CONTROL},
   {"s_round_mode", AC_OP_CONTROL},
   {"s_sendmsg", AC_OP_CONTROL},
   {"s_set", AC_OP_CONTROL},
   {"s_sleep", AC_OP_CONTROL},
   {"s_trap", AC_OP_CONTROL},
   {"s_ttracedata", AC_OP_CONTROL},
   {"s_version", AC_OP_CONTROL},
   {"s_wakeup", AC_OP_CONTROL},

   {"s_atc_probe", AC_OP_SMEM},
   {"s_atomic", AC_OP_SMEM},
   {"s_buffer", AC_OP_SMEM},
   {"s_dcache", AC_OP_SMEM},
   {"s_gl1_inv", AC_OP_SMEM},
   {"s_load", AC_OP_SMEM},
   {"s_mem", AC_OP_SMEM},
   {"s_prefetch", AC_OP_SMEM},
   {"s_scratch", AC_OP_SMEM},
   {"s_store", AC_OP_SMEM},
   {"s_", AC_OP_SALU},
};

#define STEP(category) BITFIELD_BIT(AC_STEP_##category)

const uint16_t ac_isa_categories[AC_NUM_OP_KINDS] = {
   [AC_OP_SALU] = STEP(SALU),
   [AC_OP_SMEM] = STEP(SMEM),
   [AC_OP_VALU] = STEP(VALU),
   [AC_OP_VMEM] = STEP(VMEM) | STEP(FLAT) | STEP(BVH),
   /* GDS is reached through the export bus. */
   [AC_OP_LDS] = STEP(LDS) | STEP(BVH) | STEP(EXPORT),
   [AC_OP_EXPORT] = STEP(EXPORT),
   [AC_OP_WAIT] = STEP(IMMED),
   [AC_OP_CONTROL] = STEP(IMMED) | STEP(MESSAGE) | STEP(SALU),
   [AC_OP_OTHER] = UINT16_MAX & ~(STEP(JUMP) | STEP(NEXT) | STEP(TRAP)),
   [AC_OP_ALU_WAIT] = STEP(IMMED),
   [AC_OP_BARRIER_WAIT] = STEP(IMMED) | STEP(MESSAGE),
   [AC_OP_BARRIER] = STEP(IMMED) | STEP(MESSAGE),
   [AC_OP_SCALED_MFMA] = STEP(VALU),
   /* A branch to the next instruction may count as not taken. */
   [AC_OP_BRANCH] = STEP(JUMP) | STEP(NEXT),
   [AC_OP_CONDITIONAL_BRANCH] = STEP(JUMP) | STEP(NEXT),
   [AC_OP_CALL] = STEP(SALU) | STEP(JUMP),
   [AC_OP_INDIRECT_JUMP] = STEP(SALU) | STEP(JUMP),
   [AC_OP_END] = STEP(MESSAGE) | STEP(IMMED),
};

enum ac_op_kind
ac_isa_classify(const char *text)
{
   text += strspn(text, " \t");

   for (size_t i = 0; i < ARRAY_SIZE(mnemonics); i++) {
      if (strncmp(text, mnemonics[i].prefix, strlen(mnemonics[i].prefix)) == 0)
         return mnemonics[i].kind;
   }
   return AC_OP_OTHER;
}
