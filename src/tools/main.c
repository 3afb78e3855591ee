/* SPDX-License-Identifier: MIT */

#include <locale.h>
#include <stdio.h>
#include <string.h>

#include "tools/command.h"

static const struct command *const commands[] = {
   &record_command, &report_command,  &export_command, &counters_command,
   &plan_command,   &devices_command, &doctor_command, &sim_command,
};

static void
print_help(FILE *file)
{
   fputs("Usage: gpuprof COMMAND [OPTION...]\n\n"
         "Profile a program with the GPU's performance counters.\n\n",
         file);
   for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
      fprintf(file, "  %-10s%s\n", commands[i]->name, commands[i]->purpose);

   fputs("\nExamples:\n"
         "  gpuprof record --frames 3-4 -c overview -o cube.gpuprof -- vkcube --c 10\n"
         "  gpuprof report cube.gpuprof\n"
         "  gpuprof export cube.gpuprof -o cube.rgp\n"
         "  gpuprof record --sim navi21 -- vkcube --c 10      # on a virtual GPU\n\n"
         "Exit status: 0 done, 1 failed or damaged input, 2 wrong usage.\n"
         "'gpuprof COMMAND --help' describes a command, and 'gpuprof --version' this build.\n",
         file);
}

static int
run(int argc, char **argv)
{
   if (argc == 0) {
      print_help(stderr);
      return STATUS_USAGE;
   }

   for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
      if (strcmp(argv[0], commands[i]->name) == 0)
         return commands[i]->run(argc, argv);
   }

   if (strcmp(argv[0], "--version") == 0) {
      puts("gpuprof " GPUPROF_VERSION);
   } else if (strcmp(argv[0], "help") == 0 && argc == 2 && strcmp(argv[1], "help") != 0) {
      return run(2, (char *[]){argv[1], "--help", NULL});
   } else if (strcmp(argv[0], "--help") == 0 || strcmp(argv[0], "-h") == 0 ||
              strcmp(argv[0], "help") == 0) {
      print_help(stdout);
   } else {
      return fail(STATUS_USAGE, "unknown command '%s'; see 'gpuprof --help'", argv[0]);
   }
   return STATUS_DONE;
}

int
main(int argc, char **argv)
{
   /* Only characters: numbers keep their point everywhere. */
   setlocale(LC_CTYPE, "C.UTF-8");

   const int status = run(MAX2(argc - 1, 0), argv + 1);

   if (fflush(stdout) || ferror(stdout))
      return fail(STATUS_FAILED, "cannot write the output: %m");
   return status;
}
