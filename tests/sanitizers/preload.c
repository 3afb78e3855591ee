/* SPDX-License-Identifier: MIT */

/* Preloaded ahead of a sanitizer's runtime, to fit it to programs that were built without it. */

#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>

#include "util/macros.h"

static bool is_forked;

static void
note_fork(void)
{
   is_forked = true;
}

__attribute__((weak)) void
__asan_init(void);

__attribute__((weak)) void
__tsan_init(void);

__attribute__((constructor)) static void
start(void)
{
   /* Otherwise a shell's setjmp(), or a library's constructor that reaches our open(), is first. */
   if (__asan_init)
      __asan_init();
   if (__tsan_init)
      __tsan_init();
   pthread_atfork(NULL, NULL, note_fork);
}

PUBLIC int
__lsan_is_turned_off(void);

/* A child lacks its parent's other threads, with the pointers and the locks that they held. */
int
__lsan_is_turned_off(void)
{
   return is_forked;
}

/* What the globals of an unloaded driver pointed to would count as leaked, by nobody. */
PUBLIC int
dlclose(void *handle)
{
   return 0;
}
