/* SPDX-License-Identifier: MIT */

/* Each reference of a mangled name to an earlier part can double its length, and the demangler
 * cannot be given a limit. So a child tries a name that has many.
 */

#include "tools/code/demangle.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tools/message.h"
#include "util/map.h"

#define MAX_UNTRIED_REFERENCES 8
#define MAX_NAME_B             (256u << 10)
/* Many times what a name of that length takes. */
#define MAX_TRIAL_US 200000

/* From the Itanium C++ ABI. */
typedef char *
demangle_func(const char *name, char *buffer, size_t *size_B, int *status);

static demangle_func *
get_demangler(void)
{
   static demangle_func *function;
   static bool has_searched;

   if (!has_searched) {
      void *library = dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_LOCAL);

      function = library ? dlsym(library, "__cxa_demangle") : NULL;
      has_searched = true;
   }
   return function;
}

/* At least the name's substitutions and template parameters. A pack's expansion weighs more. */
static size_t
count_references(const char *name)
{
   size_t count = 0;

   for (bool is_open = false; *name; name++) {
      count += is_open && *name == '_';
      if (strchr("Ds", name[0]) && name[1] == 'p')
         count += MAX_UNTRIED_REFERENCES / 2;
      is_open = *name == 'S' || *name == 'T' ||
                (is_open && strchr("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ", *name));
   }
   return count;
}

static bool
try_name(const char *name)
{
   int status;

   signal(SIGCHLD, SIG_DFL);

   const pid_t child = fork();
   if (!child) {
      signal(SIGPROF, SIG_DFL);
      setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_usec = MAX_TRIAL_US}, NULL);

      const char *readable = get_demangler()(name, NULL, NULL, NULL);
      _exit(readable && strlen(readable) > MAX_NAME_B);
   }
   return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

static bool
stays_short(const char *name)
{
   static struct gp_map passed;
   static bool has_failed;

   if (count_references(name) <= MAX_UNTRIED_REFERENCES ||
       gp_map_find(&passed, name, strlen(name)) >= 0)
      return true;
   if (has_failed)
      return false;

   has_failed = !try_name(name);
   if (has_failed)
      say("a C++ name unfolds to more than %u KiB, so the longer ones stay mangled",
          MAX_NAME_B >> 10);
   else
      gp_map_add(&passed, name, strlen(name), 0);
   return !has_failed;
}

char *
demangle(const char *name)
{
   /* Without the prefix, a name such as "f" would be read as a type. */
   const bool is_mangled = strncmp(name, "_Z", 2) == 0;
   char *readable = is_mangled && get_demangler() && stays_short(name)
                       ? get_demangler()(name, NULL, NULL, NULL)
                       : NULL;

   return readable ? readable : must(strdup(name));
}
