/* SPDX-License-Identifier: MIT */

/* Parses a command's flags. */

#include <assert.h>
#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "options/value.h"
#include "tools/command.h"

/* getopt_long() returns this plus the index for a flag without a short name. */
#define FIRST_LONG_CODE 256

const struct flag format_flag = {"format", 0, "FORMAT", "text (default), csv or json"};
const struct flag help_flag = {"help", 'h', NULL, "print this help"};

/* While it has somewhere to put them, a command's flags are copied instead of being parsed. */
static struct inquiry {
   struct flag *flags;
   size_t num_flags;
} inquiry;

int
fail_usage(const struct command *command, const char *format, ...)
{
   va_list args;

   va_start(args, format);
   char *text = vformat_string(format, args);
   va_end(args);

   say("%s; see 'gpuprof %s --help'", text, command->name);
   free(text);
   return STATUS_USAGE;
}

char *
format_suggestion(const struct gp_near_names *near, const char *prefix)
{
   if (!near->count)
      return must(strdup(""));
   if (near->count == 1 || near->best[1].distance > near->best[0].distance)
      return format_string(" (did you mean '%s%s'?)", prefix, near->best[0].name);
   return format_string(" (did you mean '%s%s' or '%s%s'?)", prefix, near->best[0].name, prefix,
                        near->best[1].name);
}

size_t
get_flags(const struct command *command, struct flag flags[MAX_FLAGS + 1])
{
   inquiry = (struct inquiry){flags};
   command->run(1, (char *[]){(char *)command->name, NULL});
   inquiry.flags = NULL;

   flags[inquiry.num_flags] = help_flag;
   return inquiry.num_flags + 1;
}

bool
needs_value(const struct flag *flag)
{
   return flag->argument && *flag->argument != '[';
}

/* rocprofv3 takes any next word (rocprofiler-sdk, source/bin/rocprofv3.py), since it needs "--"
 * before the program. Here that may be left out, and the program may even be 'true'.
 */
bool
is_optional_value(const struct flag *flag, char *const *words)
{
   if (!flag->argument || needs_value(flag) || !words[0] || *words[0] == '-' || !words[1])
      return false;
   return strcmp(words[1], "--") == 0 || gp_parse_switch(words[0], &(bool){false}) == 0;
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

   if (!value) {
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
refuse_long_flag(const struct command *command, const struct option *options, const char *word)
{
   const int length = (int)strcspn(word, "=");
   char *name = must(strndup(word, length));
   struct gp_near_names near = {.wanted = name};

   for (; options->name; options++)
      gp_near_names_consider(&near, options->name);

   char *suggestion = format_suggestion(&near, "--");
   const int status = fail_usage(command, "unknown option '%s'%s", name, suggestion);
   free(suggestion);
   free(name);
   return status;
}

static int
refuse_flag(const struct command *command, const struct option *options, int code, char **argv)
{
   const char *word = argv[optind - 1];

   if (code == ':')
      return fail_usage(command, "%s needs a value", word);
   if (!optopt)
      return refuse_long_flag(command, options, word);
   for (const struct option *option = options; option->name; option++) {
      if (option->val == optopt)
         return fail_usage(command, "--%s takes no value", option->name);
   }

   /* Within a word, as when a long flag has lost a dash, getopt_long() has not moved on. */
   word = argv[optind];
   if (word && word[0] == '-' && word[1] == optopt && word[2])
      return refuse_long_flag(command, options, word);
   return fail_usage(command, "unknown option '-%c'", optopt);
}

int
parse_arguments(const struct command *command, int argc, char **argv, struct flag *flags,
                size_t num_flags, char ***operands)
{
   struct option options[MAX_FLAGS + 2] = {{"help", no_argument, NULL, 'h'}};
   char shorts[2 * MAX_FLAGS + 4] = "";
   char *end = stpcpy(shorts, command->runs_program ? "+:h" : ":h");

   assert(num_flags <= MAX_FLAGS);
   *operands = NULL;
   if (inquiry.flags) {
      for (; inquiry.num_flags < num_flags; inquiry.num_flags++)
         inquiry.flags[inquiry.num_flags] = flags[inquiry.num_flags];
      return STATUS_DONE;
   }

   for (size_t i = 0; i < num_flags; i++) {
      const int has_value = needs_value(&flags[i]) ? required_argument
                            : flags[i].argument    ? optional_argument
                                                   : no_argument;

      options[i + 1] = (struct option){flags[i].name, has_value, NULL, get_code(flags, i)};
      if (flags[i].short_name)
         end += sprintf(end, "%c%s", flags[i].short_name, needs_value(&flags[i]) ? ":" : "");
   }

   for (int code; (code = getopt_long(argc, argv, shorts, options, NULL)) != -1;) {
      if (code == 'h') {
         print_command_help(command, flags, num_flags);
         return STATUS_DONE;
      }

      size_t i = 0;
      while (i < num_flags && get_code(flags, i) != code)
         i++;
      if (i == num_flags)
         return refuse_flag(command, options, code, argv);

      const char *value = flags[i].argument ? optarg : NULL;
      if (!value && is_optional_value(&flags[i], argv + optind))
         value = argv[optind++];

      const int status = set_value(command, &flags[i], value);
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
