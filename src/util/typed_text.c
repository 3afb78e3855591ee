/* SPDX-License-Identifier: MIT */

#include "util/typed_text.h"

#include <locale.h>

#include "util/printable.h"

#define NO_BREAK_SPACE "\xc2\xa0"

void
gp_replace_no_break_spaces(char *text)
{
   char *out = strstr(text, NO_BREAK_SPACE);

   if (!out)
      return;
   for (const char *in = out; *in; in++) {
      const bool is_space = !strncmp(in, NO_BREAK_SPACE, strlen(NO_BREAK_SPACE));

      *out++ = is_space ? ' ' : *in;
      in += is_space;
   }
   *out = '\0';
}

bool
gp_is_utf8(const char *text)
{
   while (*text && (unsigned char)*text < 0x80)
      text++;

   const locale_t utf8 = *text ? newlocale(LC_CTYPE_MASK, GP_TEXT_LOCALE, (locale_t)0) : NULL;
   if (!utf8)
      return true;

   const locale_t previous = uselocale(utf8);
   const bool is_valid = mbstowcs(NULL, text, 0) != (size_t)-1;

   uselocale(previous);
   freelocale(utf8);
   return is_valid;
}
