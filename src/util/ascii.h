/* SPDX-License-Identifier: MIT */

/* What <ctype.h> and strcasecmp() do, whatever locale the host program has set. */

#ifndef GP_ASCII_H
#define GP_ASCII_H

#include <stdbool.h>
#include <string.h>

#define GP_ASCII_SPACES " \t\n\v\f\r"

static inline bool
gp_ascii_is_digit(char c)
{
   return c >= '0' && c <= '9';
}

static inline char
gp_ascii_to_lower(char c)
{
   return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

static inline bool
gp_ascii_is_letter(char c)
{
   return gp_ascii_to_lower(c) >= 'a' && gp_ascii_to_lower(c) <= 'z';
}

/* The length of the letters, digits and underscores that text begins with. */
static inline size_t
gp_ascii_word_length(const char *text)
{
   size_t length = 0;
   while (gp_ascii_is_letter(text[length]) || gp_ascii_is_digit(text[length]) ||
          text[length] == '_')
      length++;
   return length;
}

/* Whether the first length characters of text are all of word, in any letter case. */
static inline bool
gp_ascii_matches(const char *text, size_t length, const char *word)
{
   for (size_t i = 0; i < length; i++) {
      if (!word[i] || gp_ascii_to_lower(text[i]) != gp_ascii_to_lower(word[i]))
         return false;
   }
   return !word[length];
}

static inline bool
gp_ascii_equals(const char *text, const char *word)
{
   return gp_ascii_matches(text, strlen(text), word);
}

/* Put '?' for each control character, so that a message which quotes a user stays one line. */
static inline void
gp_ascii_mask_controls(char *text)
{
   for (; *text; text++) {
      if ((unsigned char)*text < ' ' || *text == '\x7f')
         *text = '?';
   }
}

static inline char *
gp_ascii_skip_spaces(const char *text)
{
   return (char *)text + strspn(text, GP_ASCII_SPACES);
}

/* Cut the spaces off both ends, in place. */
static inline char *
gp_ascii_trim(char *text)
{
   text = gp_ascii_skip_spaces(text);

   size_t length = strlen(text);
   while (length && strchr(GP_ASCII_SPACES, text[length - 1]))
      length--;
   text[length] = '\0';
   return text;
}

#endif
