/* SPDX-License-Identifier: MIT */

/* Finds the real functions, and gives our hooks to programs that look functions up. */

#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <string.h>

#include "backends/gl/preload/hooks.h"
#include "util/macros.h"

/* dlsym() finds RTLD_NEXT and RTLD_DEFAULT from its return address, so ours must jump to it. Where
 * that cannot be demanded, the build asks for the optimisation, and a test checks it.
 */
#if __has_attribute(musttail)
#define TAIL_CALL __attribute__((musttail))
#else
#define TAIL_CALL
#endif

typedef void *(*dlsym_function)(void *, const char *);

/* Those with other names, such as a browser's own libEGL.so, are built on these or on Vulkan. */
static const char *const system_libraries[] = {
   "libEGL.so.1",    "libGLX.so.0",       "libGL.so.1",  "libOpenGL.so.0",
   "libGLESv2.so.2", "libGLESv1_CM.so.1", "libgbm.so.1",
};

static dlsym_function
get_real_dlsym(void)
{
   /* The version since it is in libc, then the first on x86-64, AArch64 and i386. */
   static const char *const versions[] = {"GLIBC_2.34", "GLIBC_2.2.5", "GLIBC_2.17", "GLIBC_2.0"};
   static _Atomic dlsym_function real;

   for (size_t i = 0; !real && i < ARRAY_SIZE(versions); i++)
      real = dlvsym(RTLD_NEXT, "dlsym", versions[i]);
   return real;
}

static void *
open_loaded(const char *file)
{
   return dlopen(file, RTLD_LAZY | RTLD_NOLOAD);
}

/* NULL unless the program has loaded it. It then stays loaded, since hooks lead into it. */
static void *
get_library(size_t index)
{
   static _Atomic(void *) handles[ARRAY_SIZE(system_libraries)];

   if (!handles[index])
      handles[index] = open_loaded(system_libraries[index]);
   return handles[index];
}

/* The first of the system's definitions, or with `wanted`, that one if it is among them. */
static void *
find_export(const char *name, const void *wanted)
{
   const int saved_errno = errno;
   void *found = NULL;

   for (size_t i = 0; !found && i < ARRAY_SIZE(system_libraries); i++) {
      void *library = get_library(i);
      void *function = library ? get_real_dlsym()(library, name) : NULL;

      if (!wanted || function == wanted)
         found = function;
   }
   dlerror();
   errno = saved_errno;
   return found;
}

void *
gp_gl_find_in_system(bool is_egl, const char *name)
{
   void *(*getter)(const char *) =
      find_export(is_egl ? "eglGetProcAddress" : "glXGetProcAddressARB", NULL);

   return getter ? getter(name) : NULL;
}

/* GLX makes up a function for any name, so it is asked last. */
void *
gp_gl_find_direct(const char *name)
{
   void *function = find_export(name, NULL);

   if (!function && strncmp(name, "glX", 3) != 0)
      function = gp_gl_find_in_system(true, name);
   if (!function && strncmp(name, "egl", 3) != 0)
      function = gp_gl_find_in_system(false, name);
   return function;
}

/* What a plug-in links is not among the libraries that RTLD_NEXT searches, and may be a GL of its
 * own, such as OSMesa. The library that has the function stays loaded.
 */
static void *
find_for_caller(const char *name, const void *caller)
{
   Dl_info info;
   void *library = caller && dladdr(caller, &info) ? open_loaded(info.dli_fname) : NULL;
   if (!library)
      return NULL;

   void *function = get_real_dlsym()(library, name);
   if (function == gp_gl_find_hook(name)->exported)
      function = NULL;
   if (function && dladdr(function, &info))
      open_loaded(info.dli_fname);
   dlclose(library);
   return function;
}

void *
gp_gl_find_next(const char *name, const void *caller)
{
   const int saved_errno = errno;
   void *function = get_real_dlsym()(RTLD_NEXT, name);
   if (!function)
      function = find_for_caller(name, caller);

   void *direct = gp_gl_find_direct(name);
   errno = saved_errno;
   return function ? function : direct;
}

void *
gp_gl_get_proc_address(const char *getter_name, void *(*getter)(const char *), const char *name)
{
   void *function = getter(name);
   const struct gp_gl_hook *hook = function ? gp_gl_find_hook(name) : NULL;
   const int saved_errno = errno;

   if (hook && gp_gl_wants_hook(hook)) {
      if (find_export(getter_name, getter))
         function = hook->direct;
      else if (function == gp_gl_find_next(name, NULL))
         function = hook->exported;
   }
   errno = saved_errno;
   return function;
}

/* Returns false if the answer is the real dlsym()'s. Not inlined, to leave its caller no frame. */
__attribute__((noinline)) static bool
is_ours_to_answer(void *handle, const char *name)
{
   const struct gp_gl_hook *hook = handle == RTLD_NEXT ? NULL : gp_gl_find_hook(name);
   if (!hook)
      return false;

   void *function = get_real_dlsym()(handle, name);
   if (function == hook->exported)
      return true;
   return function && gp_gl_is_enabled() && find_export(name, function) && gp_gl_wants_hook(hook);
}

__attribute__((noinline)) static void *
answer(void *handle, const char *name)
{
   const struct gp_gl_hook *hook = gp_gl_find_hook(name);

   if (get_real_dlsym()(handle, name) != hook->exported)
      return hook->direct;

   /* Our export must not pass for a GL that is not there. The failure is left for dlerror(). */
   void *own = find_for_caller(name, __builtin_return_address(0));
   const bool is_in_system = find_export(name, own);
   if (!get_real_dlsym()(RTLD_NEXT, name) && !is_in_system && !own)
      return NULL;
   dlerror();
   return own && !is_in_system ? own : (void *)hook->exported;
}

/* A build for coverage or PGO would count something after the call. */
__attribute__((no_profile_instrument_function)) PUBLIC void *
dlsym(void *handle, const char *name)
{
   const int saved_errno = errno;
   const dlsym_function function = is_ours_to_answer(handle, name) ? answer : get_real_dlsym();

   errno = saved_errno;
   TAIL_CALL return function(handle, name);
}
