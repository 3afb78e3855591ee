/* SPDX-License-Identifier: MIT */

#ifndef GP_UTIL_THREAD_H
#define GP_UTIL_THREAD_H

#include <pthread.h>
#include <signal.h>

/* Start a thread that takes none of the program's signals. Returns 0 or a negative errno. */
static inline int
gp_thread_create(pthread_t *thread, void *(*run)(void *data), void *data)
{
   sigset_t all, saved;

   sigfillset(&all);
   pthread_sigmask(SIG_SETMASK, &all, &saved);
   const int error = pthread_create(thread, NULL, run, data);
   pthread_sigmask(SIG_SETMASK, &saved, NULL);
   return -error;
}

#endif
