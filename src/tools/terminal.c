/* SPDX-License-Identifier: MIT */

#include "tools/terminal.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "tools/environment.h"
#include "tools/text.h"
#include "util/macros.h"

#define USUAL_WIDTH 100
#define MIN_WIDTH   40
#define MAX_WIDTH   120

const char *
get_style(FILE *file, enum style style)
{
   static const char *const sequences[] = {
      [STYLE_PLAIN] = "\033[0m",  [STYLE_BOLD] = "\033[1m",      [STYLE_FAINT] = "\033[2m",
      [STYLE_RED] = "\033[1;31m", [STYLE_YELLOW] = "\033[1;33m",
   };

   if (get_variable("NO_COLOR", NULL) || strcmp(get_variable("TERM", ""), "dumb") == 0 ||
       !isatty(fileno(file)))
      return "";
   return sequences[style];
}

size_t
get_line_width(FILE *file)
{
   struct winsize size;

   if (ioctl(fileno(file), TIOCGWINSZ, &size) || !size.ws_col)
      return USUAL_WIDTH;
   return MIN2(MAX2(size.ws_col, MIN_WIDTH), MAX_WIDTH);
}

/* A number stays with the unit that follows it. */
static char *
find_word_end(char *word)
{
   char *end = strchrnul(word, ' ');
   const bool is_number = end > word && strspn(word, "0123456789.") == (size_t)(end - word);

   return is_number && *end ? strchrnul(end + 1, ' ') : end;
}

void
print_wrapped(FILE *file, enum style style, int indent, const char *text)
{
   const size_t room = get_line_width(file) - indent;
   char *copy = make_printable(text);
   size_t used = 0;

   fprintf(file, "%*s%s", indent, "", style ? get_style(file, style) : "");
   for (char *word = copy, *next; *word; word = next) {
      char *end = find_word_end(word);

      next = end + strspn(end, " ");
      *end = '\0';

      const size_t width = get_text_width(word);
      if (used && used + 1 + width > room) {
         fprintf(file, "\n%*s", indent, "");
         used = 0;
      }
      fprintf(file, "%s%s", used ? " " : "", word);
      used += (used > 0) + width;
   }
   fprintf(file, "%s\n", style ? get_style(file, STYLE_PLAIN) : "");
   free(copy);
}
