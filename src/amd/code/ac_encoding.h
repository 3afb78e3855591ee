/* SPDX-License-Identifier: MIT */

/* A GPU runs instructions that LLVM refuses: some that it does not know for that chip, and any with
 * bits set in unused fields. Their encoding still tells their kind and size.
 */

#ifndef AC_ENCODING_H
#define AC_ENCODING_H

#include <stddef.h>

#include "amd/code/ac_isa.h"

/* AC_OP_INVALID if the encoding does not tell, or the instruction is longer than size_B. */
struct ac_op
ac_encoding_identify(const char *target, const uint8_t *bytes, size_t size_B);

#endif
