/* SPDX-License-Identifier: MIT */

#ifndef GP_MACROS_H
#define GP_MACROS_H

#include <stddef.h>
#include <stdint.h>

#define ARRAY_SIZE(array)         (sizeof(array) / sizeof((array)[0]))
#define MIN2(a, b)                ((a) < (b) ? (a) : (b))
#define MAX2(a, b)                ((a) > (b) ? (a) : (b))
#define DIV_ROUND_UP(value, unit) (((value) + (unit)-1) / (unit))
#define ALIGN_UP(value, unit)     (DIV_ROUND_UP(value, unit) * (unit))

#define BITFIELD_BIT(bit)    (1u << (bit))
#define BITFIELD_MASK(count) ((uint32_t)((UINT64_C(1) << (count)) - 1))

#define container_of(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))

#define likely(condition)   __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)

#define PRINTFLIKE(format_index, first_argument) \
   __attribute__((format(printf, format_index, first_argument)))
#define PUBLIC __attribute__((visibility("default")))

#endif
