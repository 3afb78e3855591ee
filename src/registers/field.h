/* SPDX-License-Identifier: MIT */

#ifndef REGISTERS_FIELD_H
#define REGISTERS_FIELD_H

#include <stdint.h>

/* A field is its mask. These move a value into it and out of it. */
#define REG_FIELD(mask, value)   (((uint32_t)(value) << __builtin_ctz(mask)) & (mask))
#define REG_FIELD_GET(mask, reg) (((reg) & (mask)) >> __builtin_ctz(mask))
#define REG_FIELD_MAX(mask)      ((mask) >> __builtin_ctz(mask))

#endif
