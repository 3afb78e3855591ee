/* SPDX-License-Identifier: MIT */

/* For text that people have typed, pasted or saved. */

#ifndef GP_TYPED_TEXT_H
#define GP_TYPED_TEXT_H

#include <stdbool.h>

#define GP_BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Make them ordinary spaces, in place. Text that was pasted from a web page has them. */
void
gp_replace_no_break_spaces(char *text);

/* Also true if the C library cannot tell. */
bool
gp_is_utf8(const char *text);

#endif
