/* SPDX-License-Identifier: MIT */

#include "tools/message.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "tools/progress.h"
#include "tools/text.h"

static bool (*message_filter)(void *data, const char *text);
static void *filter_data;

void
filter_messages(bool (*filter)(void *data, const char *text), void *data)
{
   message_filter = filter;
   filter_data = data;
}

static bool is_muted;

bool
mute_messages(bool muted)
{
   const bool was_muted = is_muted;

   is_muted = muted;
   return was_muted;
}

bool
are_messages_muted(void)
{
   return is_muted;
}

static void
print_message(void *data, enum gpuprof_log_level level, const char *text)
{
   if (is_muted || (message_filter && !message_filter(filter_data, text)))
      return;

   char *printable = make_printable(text);

   progress_erase();
   fprintf(stderr, "gpuprof: %s%s\n", level == GPUPROF_LOG_WARNING ? "warning: " : "", printable);
   free(printable);
}

const struct gpuprof_log stderr_log = {print_message};

int
fail(int status, const char *format, ...)
{
   va_list args;

   va_start(args, format);
   char *text = vformat_string(format, args);
   va_end(args);

   print_message(NULL, GPUPROF_LOG_ERROR, text);
   free(text);
   return status;
}

int
status_of_request(int error)
{
   const bool bad_request =
      error == -ENOENT || error == -ERANGE || error == -ENOSPC || error == -EINVAL;

   if (!error)
      return STATUS_DONE;
   return bad_request ? STATUS_USAGE : STATUS_FAILED;
}

void *
must(void *allocation)
{
   if (!allocation) {
      fputs("gpuprof: out of memory\n", stderr);
      exit(STATUS_FAILED);
   }
   return allocation;
}

char *
vformat_string(const char *format, va_list args)
{
   char *text;

   return must(vasprintf(&text, format, args) < 0 ? NULL : text);
}

char *
format_string(const char *format, ...)
{
   va_list args;

   va_start(args, format);
   char *text = vformat_string(format, args);
   va_end(args);
   return text;
}

void
append_text(char **text, const char *separator, const char *format, ...)
{
   va_list args;

   va_start(args, format);
   char *part = vformat_string(format, args);
   va_end(args);

   char *whole =
      format_string("%s%s%s", *text ? *text : "", *text && **text ? separator : "", part);
   free(part);
   free(*text);
   *text = whole;
}
