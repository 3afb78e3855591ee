/* SPDX-License-Identifier: MIT */

/* What a backend tells the user: single lines on stderr. */

#ifndef GP_MESSAGE_H
#define GP_MESSAGE_H

#include <stdbool.h>

#include <gpuprof/base.h>

#include "util/macros.h"

#define GP_MESSAGE_SIZE_B 2048

/* Print "gpuprof: " and the text. */
PRINTFLIKE(1, 2)
void
gp_message(const char *format, ...);

/* Drop the calling thread's messages, or print them again. */
void
gp_message_mute(bool is_on);

/* Keep the cause of a failure for the caller that knows its consequence, and return result. In the
 * format, %m describes result.
 */
PRINTFLIKE(2, 3)
int
gp_set_error(int result, const char *format, ...);

/* The calling thread's last error, from gp_set_error() or gp_backend_log. */
const char *
gp_get_error(void);

/* Print that error as the reason for leaving the program alone, unless it was just printed. */
void
gp_message_refusal(void);

/* Prints the library's warnings, and keeps its errors for gp_get_error(). */
extern const struct gpuprof_log gp_backend_log;

#endif
