/* SPDX-License-Identifier: MIT */

/* Instructions, by what a thread trace records of them. */

#ifndef AC_ISA_H
#define AC_ISA_H

#include <stdint.h>

enum ac_op_kind {
   /* It has not been disassembled yet. */
   AC_OP_UNREAD,
   /* Not an instruction, or padding. */
   AC_OP_INVALID,

   /* These have one token, and the next instruction follows. The common ones come first. */
   AC_OP_SALU,
   AC_OP_SMEM,
   AC_OP_VALU,
   AC_OP_VMEM,
   AC_OP_LDS,
   AC_OP_EXPORT,
   AC_OP_WAIT,
   AC_OP_CONTROL,
   AC_OP_OTHER,
   AC_OP_LAST_PLAIN = AC_OP_OTHER,

   /* These have no token, or may have none. */
   AC_OP_SILENT,
   AC_OP_ALU_WAIT,
   AC_OP_BARRIER_WAIT,

   AC_OP_BARRIER,
   AC_OP_SCALED_MFMA,
   /* The target of these three is in their low 16 bits: signed dwords from their end. */
   AC_OP_BRANCH,
   AC_OP_CONDITIONAL_BRANCH,
   AC_OP_CALL,
   AC_OP_INDIRECT_JUMP,
   AC_OP_END,
   AC_NUM_OP_KINDS,
};

struct ac_op {
   /* enum ac_op_kind */
   uint8_t kind;
   uint8_t size_dw;
};

/* The text is LLVM's. */
enum ac_op_kind
ac_isa_classify(const char *text);

/* A bit for each enum ac_step_category that the kind's token may have. */
extern const uint16_t ac_isa_categories[AC_NUM_OP_KINDS];

/* From gfx10 on, these kinds may be passed over, as when no lane is active, with AC_STEP_IMMED. */
#define AC_SKIPPABLE_OPS \
   (1u << AC_OP_SMEM | 1u << AC_OP_VALU | 1u << AC_OP_VMEM | 1u << AC_OP_LDS | 1u << AC_OP_EXPORT)

#endif
