/* SPDX-License-Identifier: MIT */

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tools/command.h"
#include "util/printable.h"

static const struct command *const commands[] = {
   &record_command, &report_command,  &export_command, &diff_command,     &counters_command,
   &plan_command,   &devices_command, &doctor_command, &selftest_command, &sim_command,
};

static const char examples[] =
   "Examples:\n"
   "  # See what works on this machine\n"
   "  gpuprof doctor\n"
   "  # Capture two frames, and see where their time went\n"
   "  gpuprof record --frames 3-4 -c overview -o cube.gpuprof -- vkcube --c 10\n"
   "  gpuprof report cube.gpuprof\n"
   "  # Make a page to attach to a bug report\n"
   "  gpuprof export cube.gpuprof -o report.html\n"
   "  # See what a change did\n"
   "  gpuprof diff old.gpuprof new.gpuprof\n"
   "  # Try it without a GPU, on a virtual one\n"
   "  gpuprof record --sim navi21 -- vkcube --c 10\n";

const struct command *
get_command(size_t index)
{
   return index < ARRAY_SIZE(commands) ? commands[index] : NULL;
}

const struct command *
find_command(const char *name)
{
   for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
      if (strcmp(name, commands[i]->name) == 0)
         return commands[i];
   }
   return NULL;
}

static void
print_help(FILE *file)
{
   fputs("Usage: gpuprof COMMAND [OPTION...]\n\n"
         "Profile a program with the GPU's performance counters.\n\n",
         file);
   for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
      fprintf(file, "  %-10s%s\n", commands[i]->name, commands[i]->purpose);

   fprintf(file,
           "\n%s\n"
           "Exit status: 0 done, 1 failed or damaged input, 2 wrong usage, 3 over diff's limit.\n"
           "'gpuprof COMMAND --help' and 'man gpuprof-COMMAND' describe a command, and\n"
           "'gpuprof --version' this build.\n",
           examples);
}

static int
refuse_command(const char *word)
{
   struct gp_near_names near = {.wanted = word};

   for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
      gp_near_names_consider(&near, commands[i]->name);
   gp_near_names_consider(&near, "--help");
   gp_near_names_consider(&near, "--version");

   char *suggestion = format_suggestion(&near, "");
   const int status = fail(STATUS_USAGE, "unknown %s '%s'%s; see 'gpuprof --help'",
                           *word == '-' ? "option" : "command", word, suggestion);
   free(suggestion);
   return status;
}

static int
run(int argc, char **argv)
{
   if (argc == 0) {
      print_help(stderr);
      return STATUS_USAGE;
   }

   const struct command *command = find_command(argv[0]);
   if (command)
      return command->run(argc, argv);

   if (strcmp(argv[0], "--version") == 0) {
      puts("gpuprof " GPUPROF_VERSION);
   } else if (strcmp(argv[0], "--describe") == 0) {
      describe_commands(examples);
   } else if (strcmp(argv[0], "--complete") == 0) {
      complete_words(argc - 1, argv + 1);
   } else if (strcmp(argv[0], "help") == 0 && argc == 2 && strcmp(argv[1], "help") != 0) {
      return run(2, (char *[]){argv[1], "--help", NULL});
   } else if (strcmp(argv[0], "--help") == 0 || strcmp(argv[0], "-h") == 0 ||
              strcmp(argv[0], "help") == 0) {
      print_help(stdout);
   } else {
      return refuse_command(argv[0]);
   }
   return STATUS_DONE;
}

int
main(int argc, char **argv)
{
   /* Only characters: numbers keep their point everywhere. */
   setlocale(LC_CTYPE, GP_TEXT_LOCALE);

   const int status = run(MAX2(argc - 1, 0), argv + 1);

   if (fflush(stdout) || ferror(stdout))
      return fail(STATUS_FAILED, "cannot write the output: %m");
   return status;
}
