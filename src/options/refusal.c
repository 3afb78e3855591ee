/* SPDX-License-Identifier: MIT */

#include "options/refusal.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#include "util/ascii.h"

int
gp_refuse(struct gp_option_error *error, const char *format, ...)
{
   va_list arguments;
   va_start(arguments, format);
   vsnprintf(error->text, sizeof(error->text), format, arguments);
   va_end(arguments);

   gp_ascii_mask_controls(error->text);
   return -EINVAL;
}

int
gp_refuse_value(struct gp_option_error *error, int result, const char *text, const char *expected)
{
   if (result == -ERANGE)
      return gp_refuse(error, "'%.200s' is too large", text);
   return gp_refuse(error, "'%.200s' is not %s", text, expected);
}
