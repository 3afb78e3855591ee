/* SPDX-License-Identifier: MIT */

#include "tools/text.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tools/message.h"
#include "tools/number.h"
#include "util/ascii.h"
#include "util/printable.h"

#define ELLIPSIS "..."

char *
make_printable(const char *text)
{
   return gp_make_printable(must(strdup(text)));
}

const char *
get_printable(const char *text, char **copy)
{
   for (const char *next = text; *next;) {
      wchar_t c;

      if (is_printable_ascii(*next)) {
         next++;
         continue;
      }
      next += gp_decode_character(next, &c);
      if (!gp_is_printable(c))
         return *copy = make_printable(text);
   }
   return text;
}

char *
make_unique(struct gp_map *taken, const char *text)
{
   char *printable = make_printable(text), *name = must(strdup(printable));

   for (unsigned number = 2; gp_map_find(taken, name, strlen(name)) >= 0; number++) {
      free(name);
      name = format_string("%s #%u", printable, number);
   }
   free(printable);
   return must(gp_map_add(taken, name, strlen(name), 0) < 0 ? NULL : name);
}

/* Spreadsheets may trim what cannot be seen, and in East Asian locales take the wide signs too. */
static bool
looks_like_formula(const char *text)
{
   if (is_printable_ascii(*text) && *text != ' ')
      return strchr("=+-@", *text);

   while (*text) {
      wchar_t c;

      text += gp_decode_character(text, &c);
      if (!iswspace(c) && !wcschr(L"\u00a0\u2007\u202f", c) && wcwidth(c) != 0)
         return wcschr(L"=+-@\uff1d\uff0b\uff0d\uff20", c);
   }
   return false;
}

char *
put_csv_field(char *at, const char *text, bool always_quoted)
{
   const bool quoted = always_quoted || strpbrk(text, ",;\"");

   if (quoted)
      *at++ = '"';
   if (looks_like_formula(text))
      *at++ = '\'';
   for (; *text; text++) {
      if (*text == '"')
         *at++ = '"';
      *at++ = *text;
   }
   if (quoted)
      *at++ = '"';
   return at;
}

size_t
get_text_width(const char *text)
{
   size_t width = 0;

   for (; is_printable_ascii(*text); text++)
      width++;
   while (*text) {
      wchar_t c;
      text += gp_decode_character(text, &c);
      width += MAX2(wcwidth(c), 0);
   }
   return width;
}

char *
cut_to_width(const char *text, size_t width)
{
   char *copy = make_printable(text);
   size_t length = MIN2(strlen(copy), width * MB_CUR_MAX);

   if (get_text_width(copy) <= width)
      return copy;
   do {
      while (length && (copy[--length] & 0xc0) == 0x80)
         continue;
      copy[length] = '\0';
   } while (get_text_width(copy) + strlen(ELLIPSIS) > width);

   char *cut = format_string("%s" ELLIPSIS, copy);
   free(copy);
   return cut;
}

const char *
format_exact(double value, char text[VALUE_TEXT_B])
{
   *put_exact(text, value) = '\0';
   return text;
}

static const char *
format_scaled(double value, const char *const *prefixes, const char *symbol,
              char text[VALUE_TEXT_B])
{
   const bool whole = value == trunc(value) && fabs(value) < 1000;

   while (fabs(value) >= 999.5 && prefixes[1]) {
      value /= 1000;
      prefixes++;
   }

   const double size = fabs(value);
   const char *space = **prefixes || *symbol ? " " : "";
   if (size >= 1e9 || (size < 0.1 && size > 0)) {
      snprintf(text, VALUE_TEXT_B, "%.2g%s%s%s", value, space, *prefixes, symbol);
   } else {
      const int decimals = whole ? 0 : (size < 9.995) + (size < 99.95);
      snprintf(text, VALUE_TEXT_B, "%.*f%s%s%s", decimals, value, space, *prefixes, symbol);
   }
   return text;
}

const char *
format_human(double value, enum gpuprof_unit unit, char text[VALUE_TEXT_B])
{
   static const char *const none[] = {"", NULL};
   static const char *const large[] = {"", "k", "M", "G", "T", "P", NULL};
   static const char *const small[] = {"n", "u", "m", "", NULL};
   static const struct {
      const char *const *prefixes;
      const char *symbol;
   } units[] = {
      [GPUPROF_UNIT_ITEMS] = {large, ""},
      [GPUPROF_UNIT_PERCENT] = {none, "%"},
      [GPUPROF_UNIT_CYCLES] = {large, "cycles"},
      [GPUPROF_UNIT_BYTES] = {large, "B"},
      [GPUPROF_UNIT_BYTES_PER_SECOND] = {large, "B/s"},
      [GPUPROF_UNIT_NANOSECONDS] = {small, "s"},
      [GPUPROF_UNIT_HERTZ] = {large, "Hz"},
      [GPUPROF_UNIT_RATIO] = {none, ""},
      [GPUPROF_UNIT_MICROSECONDS] = {small + 1, "s"},
      [GPUPROF_UNIT_GIGABYTES_PER_SECOND] = {large + 3, "B/s"},
   };

   /* Threads, pixels and the like are items. */
   if (unit >= ARRAY_SIZE(units))
      unit = GPUPROF_UNIT_ITEMS;

   /* A count is worth its last digit for as long as it is easy to read. */
   if (unit == GPUPROF_UNIT_ITEMS && fabs(value) < 1e6)
      return format_scaled(value, none, "", text);
   return format_scaled(value, units[unit].prefixes, units[unit].symbol, text);
}

char *
put_flags(char *at, uint32_t flags, const char *separator)
{
   const char *start = at, *name;

   for (; flags && (name = gpuprof_flag_get_name(flags & -flags)); flags &= flags - 1)
      at = stpcpy(at == start ? at : stpcpy(at, separator), name);
   return at;
}

const char *
format_flags(uint32_t flags, char text[VALUE_TEXT_B])
{
   *put_flags(text, flags, "|") = '\0';
   return text;
}

/* It is in every row of an OA stream, where snprintf() would cost more than several counters do. */
const char *
format_context(uint32_t id, char text[VALUE_TEXT_B])
{
   char *at = stpcpy(text, "0x");

   for (int shift = (31 - __builtin_clz(id | 1)) / 4 * 4; shift >= 0; shift -= 4)
      *at++ = "0123456789abcdef"[id >> shift & 0xf];
   *at = '\0';
   return text;
}

bool
parse_unsigned(const char *text, uint64_t *out)
{
   char *end;

   errno = 0;
   *out = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
   return gp_ascii_is_digit(*text) && !*end && !errno;
}
