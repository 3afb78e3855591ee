/* SPDX-License-Identifier: MIT */

/* The instruction sets that code objects are compiled for, under LLVM's names. */

#ifndef AC_TARGET_H
#define AC_TARGET_H

#include <stdbool.h>

struct gp_elf;

/* NULL if the file is not for an AMD GPU, and "" if it does not say for which. */
const char *
ac_get_code_target(const struct gp_elf *elf);

/* False only if the file says that it is for another. */
bool
ac_code_runs_on(const struct gp_elf *elf, const char *target);

#endif
