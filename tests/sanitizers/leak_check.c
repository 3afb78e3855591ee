/* SPDX-License-Identifier: MIT */

/* Preloaded ahead of a sanitizer's runtime, so that its check for leaks tells the truth. */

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

__attribute__((constructor)) static void
watch_forks(void)
{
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
