/* SPDX-License-Identifier: MIT */

/* Prints the table of options as the rows that docs/capturing.md must have. */

#include <stdio.h>

#include "options/options.h"

int
main(void)
{
   const struct gp_option *option;

   for (size_t i = 0; (option = gp_option_get(i)); i++) {
      printf("| `");
      if (option->short_name)
         printf("-%c`, `", option->short_name);
      printf("--%s%s%s` | `%s` | %s |\n", option->name, option->argument ? " " : "",
             option->argument ? option->argument : "", option->variable, option->help);
   }
   return 0;
}
