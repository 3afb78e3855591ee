/* SPDX-License-Identifier: MIT */

#ifndef GP_THREAD_H
#define GP_THREAD_H

#include "backends/message.h"
#include "util/thread.h"

/* A failure leaves its cause for gp_get_error(). */
static inline int
gp_start_thread(pthread_t *thread, void *(*run)(void *data))
{
   const int result = gp_thread_create(thread, run, NULL);

   return result ? gp_set_error(result, "cannot start a thread: %m") : 0;
}

#endif
