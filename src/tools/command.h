/* SPDX-License-Identifier: MIT */

#ifndef TOOLS_COMMAND_H
#define TOOLS_COMMAND_H

#include "tools/message.h"
#include "util/array.h"

#define MAX_FLAGS 32

/* Strings live as long as the command. */
struct flag {
   const char *name;
   char short_name;
   /* NULL for a switch, whose value is "1" when it is given. */
   const char *argument;
   const char *help;
   /* NULL unless it is given. */
   const char *value;
   /* Of const char *. With it, the flag may be repeated, and every value is added. */
   struct gp_array *values;
};

struct command {
   const char *name;
   const char *operands;
   const char *purpose;
   /* Lines that follow the flags in the help. */
   const char *details;
   /* The first operand ends the flags, as the rest are a program's own. */
   bool runs_program;
   /* Returns a status. argv[0] is the command's name. */
   int (*run)(int argc, char **argv);
};

extern const struct command record_command, report_command, export_command, counters_command,
   plan_command, devices_command, doctor_command, sim_command;

/* Set the flags' values, and find the operands, which end with NULL. Returns a status. With --help
 * it prints the help, and leaves *operands NULL.
 */
int
parse_arguments(const struct command *command, int argc, char **argv, struct flag *flags,
                size_t num_flags, char ***operands);

/* The same for a command without operands. */
int
parse_flags(const struct command *command, int argc, char **argv, struct flag *flags,
            size_t num_flags, bool *proceed);

/* Say what is wrong and where the help is. Returns STATUS_USAGE. */
int
fail_usage(const struct command *command, const char *format, ...) PRINTFLIKE(2, 3);

extern const struct flag format_flag;

#endif
