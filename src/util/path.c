/* SPDX-License-Identifier: MIT */

#include "util/path.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

char *
gp_path_make_absolute(const char *path)
{
   if (*path == '/')
      return strdup(path);

   char *folder = getcwd(NULL, 0), *absolute;
   if (!folder || asprintf(&absolute, "%s/%s", folder, path) < 0)
      absolute = NULL;
   free(folder);
   return absolute;
}
