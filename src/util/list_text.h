/* SPDX-License-Identifier: MIT */

#ifndef GP_LIST_TEXT_H
#define GP_LIST_TEXT_H

#include <stdio.h>
#include <string.h>

/* Add an item to a list for a message, "a, b, c". What does not fit is cut. */
static inline void
gp_list_append(char *list, size_t size_B, const char *item)
{
   const size_t length = strlen(list);
   snprintf(list + length, size_B - length, "%s%s", length ? ", " : "", item);
}

#endif
