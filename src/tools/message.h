/* SPDX-License-Identifier: MIT */

#ifndef TOOLS_MESSAGE_H
#define TOOLS_MESSAGE_H

#include <stdarg.h>

#include <gpuprof/base.h>

#include "util/macros.h"

enum status {
   STATUS_DONE = 0,
   STATUS_FAILED = 1,
   STATUS_USAGE = 2,
   STATUS_WORSE = 3,
};

/* Prints the library's messages as the command's own. */
extern const struct gpuprof_log stderr_log;

/* Print one line on stderr, and return the status. */
int
fail(int status, const char *format, ...) PRINTFLIKE(2, 3);

#define say(...) ((void)fail(STATUS_DONE, __VA_ARGS__))

/* The filter sees each later message, which is printed only if it returns true. NULL ends that. */
void
filter_messages(bool (*filter)(void *data, const char *text), void *data);

/* Drop messages, or stop dropping them, around work that may fail unseen. Returns the old state. */
bool
mute_messages(bool muted);

bool
are_messages_muted(void);

/* For a library error that may be the fault of a name or a number on the command line. */
int
status_of_request(int error);

/* Return the allocation, or end the command if there is none. */
void *
must(void *allocation) __attribute__((returns_nonnull));

/* The caller frees the string. */
char *
format_string(const char *format, ...) PRINTFLIKE(1, 2) __attribute__((returns_nonnull));

char *
vformat_string(const char *format, va_list args) PRINTFLIKE(1, 0) __attribute__((returns_nonnull));

/* Append to a string that is NULL or allocated, after the separator unless it was empty. */
void
append_text(char **text, const char *separator, const char *format, ...) PRINTFLIKE(3, 4);

#endif
