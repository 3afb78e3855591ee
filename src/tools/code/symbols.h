/* SPDX-License-Identifier: MIT */

/* What a capture's code objects say about their addresses. Each is read when it is asked for. */

#ifndef TOOLS_CODE_SYMBOLS_H
#define TOOLS_CODE_SYMBOLS_H

#include <gpuprof/pc_samples.h>

#include "tools/code/disassembler.h"
#include "tools/code/kernels.h"
#include "tools/code/source_lines.h"
#include "util/map.h"

/* In place of a code object's index: addresses outside all of them, which are the GPU's; and
 * instructions that came as text, whose addresses count them.
 */
#define CODE_UNKNOWN GPUPROF_NO_CODE
#define CODE_TEXT    (GPUPROF_NO_CODE - 1)

#define UNKNOWN_SYMBOL "(unknown)"

struct code_object {
   /* Its own name, or else its id. */
   char *name;
   const char *target;
   void *bytes;
   /* Empty if it cannot be read. */
   struct gp_elf elf;
   struct source_lines lines;
   /* Both of struct kernel, in order of their entries and of their descriptors. */
   struct gp_array kernels, descriptors;
   /* Of const char *, for CODE_TEXT. */
   struct gp_array texts;
};

/* The caller sets the capture, and zeroes the rest. */
struct symbols {
   const struct gpuprof_capture *capture;
   struct code_object *objects;
   /* These have no name, and no bytes. */
   struct code_object unknown;
   struct code_object text;
   /* From an index and an address to a name, which is a char *. */
   struct gp_map name_keys;
   struct gp_array names;
};

/* The index must be that of a code object, CODE_UNKNOWN or CODE_TEXT. */
const struct code_object *
symbols_get(struct symbols *symbols, uint32_t index);

/* Add an instruction to CODE_TEXT, at the next address. The text must outlive the symbols. */
void
symbols_add_text(struct symbols *symbols, const char *text, const char *path, size_t path_length,
                 uint32_t line_number);

/* The demangled name of the function at an address, or of the kernel whose descriptor is there; ""
 * if there is none. It lasts with the symbols.
 */
const char *
symbols_get_name(struct symbols *symbols, uint32_t index, uint64_t vaddr);

void
symbols_finish(struct symbols *symbols);

/* Returns the instruction's size. What LLVM refuses is written as its dwords: known_size_B of them,
 * or one if that is 0.
 */
uint32_t
read_instruction(const struct code_object *object, uint64_t vaddr, uint32_t known_size_B,
                 char text[INSTRUCTION_TEXT_B]);

#endif
