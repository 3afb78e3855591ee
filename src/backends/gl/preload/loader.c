/* SPDX-License-Identifier: MIT */

/* Loads the backend when it is first needed, and passes the calls on to it. */

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "backends/gl/preload/hooks.h"
#include "backends/owner.h"
#include "options/options.h"

_Atomic enum gp_gl_call_kind gp_gl_last_kind = GP_GL_CALL_SWAP;

static const struct gp_gl_backend *backend;
static _Thread_local bool is_in_call;

enum gp_claimant
gpuprof_claim_process(enum gp_claimant claimant)
{
   static _Atomic enum gp_claimant owner;
   enum gp_claimant found = GP_CLAIMANT_NONE;

   return atomic_compare_exchange_strong(&owner, &found, claimant) ? claimant : found;
}

static bool
has_value(const char *variable, const char *value)
{
   const char *text = secure_getenv(variable);
   return text && !strcmp(text, value);
}

bool
gp_gl_is_enabled(void)
{
   return has_value(GP_ENABLE_VARIABLE, "1") && !has_value(GP_GL_VARIABLE, "0");
}

/* The dynamic linker knows where we were loaded from, even if the program has changed its folder.
 * $ORIGIN would be the folder of whoever wraps dlopen(), as sanitizers and overlays do.
 */
static void *
open_backend(void)
{
   char path[PATH_MAX + sizeof("/" GP_GL_BACKEND_LIBRARY)];
   Dl_info info;
   void *self;

   if (!dladdr1(&backend, &info, &self, RTLD_DL_LINKMAP) || dlinfo(self, RTLD_DI_ORIGIN, path))
      return NULL;
   memcpy(strchr(path, 0), "/" GP_GL_BACKEND_LIBRARY, sizeof("/" GP_GL_BACKEND_LIBRARY));
   return dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

static void
load_backend(void)
{
   if (!gp_gl_is_enabled())
      return;

   void *library = open_backend();
   backend = library ? dlsym(library, GP_GL_BACKEND_SYMBOL) : NULL;
   if (backend)
      gp_gl_last_kind = backend->init(gp_gl_find_in_system);
   else
      dprintf(STDERR_FILENO, "gpuprof: not profiling GL: %s\n", dlerror());
}

static bool
has_backend(void)
{
   static pthread_once_t once = PTHREAD_ONCE_INIT;

   pthread_once(&once, load_backend);
   return backend;
}

bool
gp_gl_wants_hook(const struct gp_gl_hook *hook)
{
   return has_backend() && hook->kind <= gp_gl_last_kind;
}

bool
gp_gl_enter(struct gp_gl_call *call)
{
   if (is_in_call)
      return false;

   const int saved_errno = errno;
   is_in_call = has_backend();
   if (is_in_call)
      backend->before(call);
   errno = saved_errno;
   return is_in_call;
}

void
gp_gl_leave(struct gp_gl_call *call)
{
   const int saved_errno = errno;

   backend->after(call);
   is_in_call = false;
   errno = saved_errno;
}
