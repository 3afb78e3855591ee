/* SPDX-License-Identifier: MIT */

#ifndef GP_UTF8_H
#define GP_UTF8_H

#include <string.h>

/* The length of the longest start of the text that fits, and ends between two characters. */
static inline size_t
gp_utf8_fit(const char *text, size_t max_size_B)
{
   size_t size_B = strnlen(text, max_size_B);

   while (size_B && (text[size_B] & 0xc0) == 0x80)
      size_B--;
   return size_B;
}

#endif
