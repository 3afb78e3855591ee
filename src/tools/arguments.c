/* SPDX-License-Identifier: MIT */

/* Parses a command's flags, and prints its help from the same list. */

#include <assert.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tools/command.h"

/* getopt_long() returns this plus the index for a flag without a short name. */
#define FIRST_LONG_CODE 256

#define HELP_INDENT 26

const struct flag format_flag = {"format", 0, "FORMAT", "text (default), csv or json"};

int
fail_usage(const struct command *command, const char *format, ...)
{
   char text[1024];
   va_list args;

   va_start(args, format);
   vsnprintf(text, sizeof(text), format, args);
   va_end(args);
   return fail(STATUS_USAGE, "%s; see 'gpuprof %s --help'", text, command->name);
}

static void
print_flag(const struct flag *flag)
{
   int length = flag->short_name ? printf("  -%c, ", flag->short_name) : printf("      ");

   length += printf("--%s %s", flag->name, flag->argument ? flag->argument : "");
   printf("%*s %s\n", MAX2(HELP_INDENT - length, 0), "", flag->help);
}

static void
print_help(const struct command *command, const struct flag *flags, size_t num_flags)
{
   printf("Usage: gpuprof %s %s\n\n%s.\n\n", command->name, command->operands, command->purpose);
   for (size_t i = 0; i < num_flags; i++)
      print_flag(&flags[i]);
   print_flag(&(struct flag){"help", 'h', NULL, "print this help"});
   printf("\n%s", command->details);
}

static int
get_code(const struct flag *flags, size_t index)
{
   return flags[index].short_name ? flags[index].short_name : FIRST_LONG_CODE + (int)index;
}

static int
set_value(const struct command *command, struct flag *flag, const char *value)
{
   /* A list can be given in parts. Being kept here, the joined one is no leak. */
   static char *list;

   if (!flag->argument) {
      flag->value = "1";
   } else if (!*value) {
      return fail_usage(command, "--%s has an empty value", flag->name);
   } else if (flag->values) {
      *(const char **)must(gp_array_add(flag->values, const char *)) = flag->value = value;
   } else if (!flag->value) {
      flag->value = value;
   } else if (strcmp(flag->name, "counters") == 0) {
      char *joined = format_string("%s,%s", flag->value, value);
      free(list);
      flag->value = list = joined;
   } else {
      return fail_usage(command, "--%s is given twice", flag->name);
   }
   return STATUS_DONE;
}

static int
refuse_flag(const struct command *command, int code, const char *word)
{
   if (code == ':')
      return fail_usage(command, "%s needs a value", word);
   if (optopt && strncmp(word, "--", 2) != 0)
      return fail_usage(command, "unknown option '-%c'", optopt);
   return fail_usage(command, "unknown option '%s'", word);
}

int
parse_arguments(const struct command *command, int argc, char **argv, struct flag *flags,
                size_t num_flags, char ***operands)
{
   struct option options[MAX_FLAGS + 2] = {{"help", no_argument, NULL, 'h'}};
   char shorts[2 * MAX_FLAGS + 4] = "";
   char *end = stpcpy(shorts, command->runs_program ? "+:h" : ":h");

   assert(num_flags <= MAX_FLAGS);
   for (size_t i = 0; i < num_flags; i++) {
      const int has_value = flags[i].argument ? required_argument : no_argument;

      options[i + 1] = (struct option){flags[i].name, has_value, NULL, get_code(flags, i)};
      if (flags[i].short_name)
         end += sprintf(end, "%c%s", flags[i].short_name, has_value ? ":" : "");
   }

   *operands = NULL;
   for (int code; (code = getopt_long(argc, argv, shorts, options, NULL)) != -1;) {
      if (code == 'h') {
         print_help(command, flags, num_flags);
         return STATUS_DONE;
      }

      size_t i = 0;
      while (i < num_flags && get_code(flags, i) != code)
         i++;
      const int status = i < num_flags ? set_value(command, &flags[i], optarg)
                                       : refuse_flag(command, code, argv[optind - 1]);
      if (status)
         return status;
   }

   *operands = argv + optind;
   return STATUS_DONE;
}

int
parse_flags(const struct command *command, int argc, char **argv, struct flag *flags,
            size_t num_flags, bool *proceed)
{
   char **operands;
   const int status = parse_arguments(command, argc, argv, flags, num_flags, &operands);

   *proceed = operands && !*operands;
   return operands && *operands ? fail_usage(command, "unexpected '%s'", *operands) : status;
}
