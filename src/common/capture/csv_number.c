/* SPDX-License-Identifier: MIT */

/* Whole numbers as spreadsheets of any locale write them. */

#include <errno.h>
#include <float.h>
#include <stdlib.h>

#include "common/capture/csv.h"
#include "util/ascii.h"
#include "util/macros.h"

#define DIGITS     "0123456789"
#define GROUP_SIZE 3

/* The last is the narrow no-break space. */
static const char *const group_marks[] = {",", ".", " ", "'", "\xe2\x80\xaf"};

static bool
append_digits(uint64_t *value, const char *digits, size_t count)
{
   for (size_t i = 0; i < count; i++) {
      if (__builtin_mul_overflow(*value, 10, value) ||
          __builtin_add_overflow(*value, digits[i] - '0', value))
         return false;
   }
   return true;
}

static bool
is_decimal_mark(char c)
{
   return c == '.' || c == ',';
}

/* Each parser takes the text after the leading digits, whose value it continues. */
static bool
parse_groups(const char *text, const char *mark, uint64_t *value)
{
   const size_t mark_B = strlen(mark);
   const char *first = text;

   for (; !strncmp(text, mark, mark_B) && strspn(text + mark_B, DIGITS) == GROUP_SIZE;
        text += mark_B + GROUP_SIZE) {
      if (!append_digits(value, text + mark_B, GROUP_SIZE))
         return false;
   }
   if (text > first && is_decimal_mark(*text) && *text != *mark)
      text += 1 + strspn(text + 1, "0");
   return text > first && !*text;
}

/* A number with a decimal mark may have been through a double. A long one is exact only if no
 * double has its value, and an exponent would hide even that.
 */
static bool
is_exact(uint64_t value, bool has_exponent)
{
   if (!(value >> DBL_MANT_DIG))
      return true;
   return !has_exponent && value >> __builtin_ctzll(value) >> DBL_MANT_DIG;
}

static bool
parse_decimal(const char *text, uint64_t *value)
{
   const char *fraction = text + is_decimal_mark(*text);
   const size_t num_digits = strspn(fraction, DIGITS);
   const char *rest = fraction + num_digits;
   uint64_t exponent = 0;

   if (gp_ascii_to_lower(*rest) == 'e') {
      rest += 1 + (rest[1] == '+');

      const size_t length = strspn(rest, DIGITS);
      if (!length || !append_digits(&exponent, rest, length))
         return false;
      rest += length;
   }
   return !*rest && exponent <= num_digits &&
          strspn(fraction + exponent, "0") == num_digits - exponent &&
          append_digits(value, fraction, exponent) && is_exact(*value, exponent);
}

static bool
parse_hex(const char *digits, uint64_t *out)
{
   const size_t length = strspn(digits, DIGITS "abcdefABCDEF");

   errno = 0;
   *out = strtoull(digits, NULL, 16);
   return length && !digits[length] && !errno;
}

bool
gp_csv_parse_count(const char *text, uint64_t *out)
{
   /* An apostrophe is how a user keeps a spreadsheet from rounding. */
   text += *text == '\'' || *text == '+';
   if (text[0] == '0' && gp_ascii_to_lower(text[1]) == 'x')
      return parse_hex(text + 2, out);

   const size_t num_leading = strspn(text, DIGITS);
   const char *rest = text + num_leading;
   uint64_t leading = 0;

   if (!num_leading || !append_digits(&leading, text, num_leading))
      return false;

   *out = leading;
   if (!*rest)
      return true;

   const bool is_decimal = parse_decimal(rest, out);
   for (size_t i = 0; leading && num_leading <= GROUP_SIZE && i < ARRAY_SIZE(group_marks); i++) {
      uint64_t grouped = leading;

      if (parse_groups(rest, group_marks[i], &grouped)) {
         *out = grouped;
         return !is_decimal;
      }
   }
   return is_decimal;
}
