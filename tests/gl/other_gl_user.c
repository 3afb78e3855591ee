/* SPDX-License-Identifier: MIT */

/* A plug-in that links other_gl.c, and reaches it in both ways. */

#include <GL/gl.h>
#include <dlfcn.h>

#include "util/macros.h"

PUBLIC int
main(int argc, char **argv)
{
   void (*clear)(GLbitfield) = dlsym(RTLD_DEFAULT, "glClear");
   if (!clear)
      return 1;

   glClear(1);
   clear(2);
   return 0;
}
