/* SPDX-License-Identifier: MIT */

#include "common/log.h"

#include <stdarg.h>
#include <stdio.h>

#include "util/ascii.h"

#define MAX_MESSAGE_B 2048

void
gp_log(const struct gpuprof_log *log, enum gpuprof_log_level level, const char *format, ...)
{
   if (!log || !log->message)
      return;

   char text[MAX_MESSAGE_B];
   va_list args;
   va_start(args, format);
   vsnprintf(text, sizeof(text), format, args);
   va_end(args);

   gp_ascii_mask_controls(text);
   log->message(log->data, level, text);
}
