/* SPDX-License-Identifier: MIT */

/* Runs a program as a shell would. */

#ifndef TOOLS_PROCESS_H
#define TOOLS_PROCESS_H

#include <sys/wait.h>

/* Plus the number of the signal that ended a program. */
#define STATUS_SIGNALLED 128

static inline int
to_shell_status(int wait_status)
{
   return WIFSIGNALED(wait_status) ? STATUS_SIGNALLED + WTERMSIG(wait_status)
                                   : WEXITSTATUS(wait_status);
}

/* Become the program. If that fails, returns the status that a shell would give. */
int
become_program(char **argv);

/* Like fork(), but signals are held back until wait_for_program(). */
pid_t
fork_program(void);

/* Pass signals on until it ends. Returns its status, or 128 plus the signal that ended it. */
int
wait_for_program(pid_t pid);

#endif
