/* SPDX-License-Identifier: MIT */

/* A program without GL. It checks that none seems to be there, and then calls the main() of the
 * plug-in that its arguments name, if they do.
 */

#include <dlfcn.h>
#include <stddef.h>

int
main(int argc, char **argv)
{
   if (dlsym(RTLD_DEFAULT, "glXSwapBuffers") || !dlerror())
      return 3;
   if (!dlsym(RTLD_DEFAULT, "getenv") || dlerror())
      return 4;
   if (argc < 2)
      return 0;

   void *plugin = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
   int (*run)(int, char **) = plugin ? dlsym(plugin, "main") : NULL;
   return run ? run(argc - 1, argv + 1) : 5;
}
