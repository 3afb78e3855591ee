/* SPDX-License-Identifier: MIT */

/* LLVM's disassembler for AMD GPUs. It is loaded when it is first needed, and then stays. */

#ifndef TOOLS_CODE_DISASSEMBLER_H
#define TOOLS_CODE_DISASSEMBLER_H

#include <stddef.h>
#include <stdint.h>

#define INSTRUCTION_TEXT_B 256

/* As a trace visitor's disassemble, without using data. The first failure for a target is told. */
int
disassemble(void *data, const char *target, const uint8_t *bytes, size_t size_B, char *text,
            size_t text_size_B);

/* Loading LLVM takes tens of milliseconds, so a thread may do it between these two calls. Nothing
 * else here may be called meanwhile.
 */
void
disassembler_begin_preload(void);

void
disassembler_end_preload(void);

/* Why a target cannot be disassembled, for the caller to free; NULL if it can. */
char *
find_disassembler_problem(const char *target);

#endif
