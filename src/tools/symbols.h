/* SPDX-License-Identifier: MIT */

/* What a capture's code objects say about their addresses. Each is read when it is asked for. */

#ifndef TOOLS_SYMBOLS_H
#define TOOLS_SYMBOLS_H

#include <gpuprof/code.h>

#include "tools/disassembler.h"
#include "tools/source_lines.h"

struct code_object {
   /* Its own name, or else its id. */
   char *name;
   const char *target;
   void *bytes;
   /* Empty if it cannot be read. */
   struct gp_elf elf;
   struct source_lines lines;
};

/* The caller sets the capture, and zeroes the rest. */
struct symbols {
   const struct gpuprof_capture *capture;
   struct code_object *objects;
};

/* The index must be that of a code object. */
const struct code_object *
symbols_get(struct symbols *symbols, uint32_t index);

void
symbols_finish(struct symbols *symbols);

/* Returns the instruction's size. What LLVM refuses is written as its dwords: known_size_B of them,
 * or one if that is 0.
 */
uint32_t
read_instruction(const struct code_object *object, uint64_t vaddr, uint32_t known_size_B,
                 char text[INSTRUCTION_TEXT_B]);

#endif
