/* SPDX-License-Identifier: MIT */

/* Reads lists of names such as "a, b,c" in place. */

#ifndef GP_COMMA_LIST_H
#define GP_COMMA_LIST_H

#include "util/ascii.h"

/* Take the next name off the list. Returns false at its end. */
static inline bool
gp_comma_list_next(const char **list, const char **name, int *length)
{
   *name = *list + strspn(*list, "," GP_ASCII_SPACES);
   *length = strcspn(*name, ",");
   *list = *name + *length;

   while (*length && strchr(GP_ASCII_SPACES, (*name)[*length - 1]))
      --*length;
   return *length;
}

/* In any letter case. */
static inline bool
gp_comma_list_has(const char *list, const char *wanted)
{
   const char *name;
   int length;

   while (gp_comma_list_next(&list, &name, &length)) {
      if (gp_ascii_matches(name, length, wanted))
         return true;
   }
   return false;
}

#endif
