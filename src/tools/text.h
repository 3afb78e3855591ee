/* SPDX-License-Identifier: MIT */

/* Values as text. All text is UTF-8, whatever the user's locale. */

#ifndef TOOLS_TEXT_H
#define TOOLS_TEXT_H

#include <gpuprof/catalog.h>

#include "util/map.h"

#define VALUE_TEXT_B 112

/* A copy, which the caller frees, with '?' for each control character and each invalid byte. */
char *
make_printable(const char *text);

/* The text itself if it is printable, or else such a copy, which is also left in *copy. */
const char *
get_printable(const char *text, char **copy);

static inline bool
is_printable_ascii(char c)
{
   return c >= ' ' && c <= '~';
}

/* A printable copy, with " #2" and so on after a name that has been taken. */
char *
make_unique(struct gp_map *taken, const char *text);

/* What a field of CSV needs at most, for a text of this length. */
#define CSV_FIELD_B(length) (2 * (length) + sizeof("\"'\""))

/* A printable text as a field, which no spreadsheet would run. Returns its end, unterminated. */
char *
put_csv_field(char *at, const char *text, bool always_quoted);

/* In a terminal's columns. The text must be printable. */
size_t
get_text_width(const char *text);

/* A printable copy that ends in dots if it was wider, as the name of a C++ template may be. */
char *
cut_to_width(const char *text, size_t width);

/* Returns the end of the flags' names, which need not be terminated. */
char *
put_flags(char *at, uint32_t flags, const char *separator);

/* Each of these returns its buffer, and takes only finite numbers. */

/* The digits that read back as the same number. A whole number has no point and no exponent. */
const char *
format_exact(double value, char text[VALUE_TEXT_B]);

/* Three or four digits and a unit, such as "12.3 GB/s". */
const char *
format_human(double value, enum gpuprof_unit unit, char text[VALUE_TEXT_B]);

/* In hex, as --context takes it. */
const char *
format_context(uint32_t id, char text[VALUE_TEXT_B]);

/* The names, joined by '|'. */
const char *
format_flags(uint32_t flags, char text[VALUE_TEXT_B]);

/* Decimal, or hex after "0x". Returns false for any other text, and for a number that is too large.
 */
bool
parse_unsigned(const char *text, uint64_t *out);

static inline const char *
plural(uint64_t count)
{
   return count == 1 ? "" : "s";
}

#endif
