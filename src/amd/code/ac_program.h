/* SPDX-License-Identifier: MIT */

/* A code object's instructions. Each is disassembled once, when a wave first comes to it. */

#ifndef AC_PROGRAM_H
#define AC_PROGRAM_H

#include <gpuprof/trace.h>

#include "amd/code/ac_isa.h"
#include "util/elf_file.h"
#include "util/macros.h"

/* The caller sets the first four members, and zeroes the rest. */
struct ac_program {
   const struct gp_elf *elf;
   const char *target;
   const struct gpuprof_trace_visitor *visitor;
   void *data;

   /* For each section, NULL or an op for each dword. */
   struct ac_op **ops;
   /* The disassembler has refused the target. Every op is then invalid. */
   bool is_unreadable;
   /* A whole wave has fitted it, and some wave has not. */
   bool has_fit;
   bool has_misfit;
};

/* A position in one section. It may be moved outside, where it finds invalid ops. */
struct ac_cursor {
   struct ac_program *program;
   const struct gp_elf_part *section;
   struct ac_op *ops;
   uint64_t size_dw;
   uint64_t offset_dw;
};

void
ac_program_finish(struct ac_program *program);

/* Returns -ENOMEM, or -EFAULT if no instruction can start there. */
int
ac_program_seek(struct ac_program *program, uint64_t vaddr, struct ac_cursor *cursor);

struct ac_op
ac_cursor_disassemble(const struct ac_cursor *cursor);

static inline struct ac_op
ac_cursor_read(const struct ac_cursor *cursor)
{
   if (likely(cursor->offset_dw < cursor->size_dw && cursor->ops[cursor->offset_dw].kind))
      return cursor->ops[cursor->offset_dw];
   return ac_cursor_disassemble(cursor);
}

static inline uint64_t
ac_cursor_get_vaddr(const struct ac_cursor *cursor)
{
   return cursor->section->vaddr + 4 * cursor->offset_dw;
}

/* For a branch or call that has been read. */
static inline int16_t
ac_cursor_get_branch_dw(const struct ac_cursor *cursor)
{
   const uint8_t *bytes = cursor->section->bytes + 4 * cursor->offset_dw;

   return (int16_t)(bytes[0] | bytes[1] << 8);
}

#endif
