/* SPDX-License-Identifier: MIT */

/* The instruction sets that code objects are compiled for, under LLVM's names. */

#ifndef AC_TARGET_H
#define AC_TARGET_H

#include <stdbool.h>
#include <stdint.h>

struct gp_elf;

/* NULL if the file is not for an AMD GPU, and "" if it does not say for which. */
const char *
ac_get_code_target(const struct gp_elf *elf);

/* What the flags of an ELF file call it; 0 if it is not known. */
uint32_t
ac_get_target_machine(const char *target);

/* False only if the file says that it is for another. */
bool
ac_code_runs_on(const struct gp_elf *elf, const char *target);

#endif
