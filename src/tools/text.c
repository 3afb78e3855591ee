/* SPDX-License-Identifier: MIT */

#include "tools/text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

#include "tools/message.h"

/* These count as printable, but reorder the rest of the line. */
static bool
sets_direction(wchar_t c)
{
   return (c >= 0x202a && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

/* Returns the character's length in bytes. An invalid byte is a character that does not print. */
static size_t
decode(const char *text, wchar_t *c)
{
   mbstate_t state = {0};
   const size_t length = mbrtowc(c, text, strnlen(text, MB_CUR_MAX), &state);

   if (length <= MB_CUR_MAX)
      return length;
   *c = 0;
   return 1;
}

char *
make_printable(const char *text)
{
   char *copy = must(malloc(strlen(text) + 1)), *end = copy;

   while (*text) {
      wchar_t c;
      const size_t length = decode(text, &c);

      if (iswprint(c) && !sets_direction(c))
         end = mempcpy(end, text, length);
      else
         *end++ = '?';
      text += length;
   }
   *end = '\0';
   return copy;
}

bool
looks_like_formula(const char *text)
{
   const char *first = text + strspn(text, " ");

   return *first && strchr("=+-@", *first);
}

size_t
get_text_width(const char *text)
{
   size_t width = 0;

   while (*text) {
      wchar_t c;
      text += decode(text, &c);
      width += MAX2(wcwidth(c), 0);
   }
   return width;
}

static bool
format_whole(double value, char text[VALUE_TEXT_B])
{
   if (fabs(value) >= 0x1p63 || value != trunc(value))
      return false;

   /* A long capture has millions of these, and snprintf() would take most of its time. */
   char digits[sizeof("-9223372036854775808")] = "", *first = &digits[sizeof(digits) - 1];
   uint64_t rest = (uint64_t)fabs(value);

   do
      *--first = (char)('0' + rest % 10);
   while (rest /= 10);
   if (value < 0)
      *--first = '-';
   memcpy(text, first, digits + sizeof(digits) - first);
   return true;
}

const char *
format_exact(double value, char text[VALUE_TEXT_B])
{
   if (format_whole(value, text))
      return text;

   for (int digits = 15; digits <= 17; digits++) {
      snprintf(text, VALUE_TEXT_B, "%.*g", digits, value);
      if (strtod(text, NULL) == value)
         break;
   }
   return text;
}

const char *
format_short(double value, char text[VALUE_TEXT_B])
{
   if (!format_whole(fabs(value) < 1e5 ? value : round(value), text))
      snprintf(text, VALUE_TEXT_B, "%.6g", value);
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

const char *
format_flags(uint32_t flags, char text[VALUE_TEXT_B])
{
   const char *name;
   int length = 0;

   *text = '\0';
   for (uint32_t flag = 1; (name = gpuprof_flag_get_name(flag)) && length < VALUE_TEXT_B;
        flag <<= 1) {
      if (flags & flag)
         length += snprintf(text + length, VALUE_TEXT_B - length, "%s%s", length ? "|" : "", name);
   }
   return text;
}

const char *
format_context(uint32_t id, char text[VALUE_TEXT_B])
{
   snprintf(text, VALUE_TEXT_B, "0x%x", id);
   return text;
}
