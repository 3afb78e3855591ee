/* SPDX-License-Identifier: MIT */

#ifndef GP_THREAD_H
#define GP_THREAD_H

#include <pthread.h>
#include <signal.h>

#include "backends/message.h"

/* Start a thread that takes none of the program's signals. */
static inline int
gp_start_thread(pthread_t *thread, void *(*run)(void *data))
{
   sigset_t all, saved;

   sigfillset(&all);
   pthread_sigmask(SIG_SETMASK, &all, &saved);
   const int error = pthread_create(thread, NULL, run, NULL);
   pthread_sigmask(SIG_SETMASK, &saved, NULL);

   return error ? gp_set_error(-error, "cannot start a thread: %m") : 0;
}

#endif
