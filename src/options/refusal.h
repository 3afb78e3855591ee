/* SPDX-License-Identifier: MIT */

/* How the parsers of options say no. Both return -EINVAL. */

#ifndef GP_OPTION_REFUSAL_H
#define GP_OPTION_REFUSAL_H

#include "options/options.h"
#include "util/macros.h"

PRINTFLIKE(2, 3)
int
gp_refuse(struct gp_option_error *error, const char *format, ...);

/* result is what a parser of options/value.h returned. */
int
gp_refuse_value(struct gp_option_error *error, int result, const char *text, const char *expected);

#endif
